#include "run/against.hpp"

#include "cli/command.hpp"

namespace perfband {
namespace {

int exit_status_for(Verdict verdict) {
  if (verdict == Verdict::skipped) return exit_status::skipped;
  return verdict == Verdict::pass ? exit_status::passed : exit_status::failed;
}

const Command against_command(
    "against", "Build a git revision as the base, and run the perf tests paired with it",
    [](Arguments& arguments) -> Action {
      auto& revision = arguments.optional(
          "REVISION",
          "Such as main or HEAD; by default what recorded the baselines, which is kept");
      auto& build = arguments.optional("--build", "The build folder", "build");
      auto& config = arguments.optional("--config", "For multi-config builds");
      auto& tests = arguments.optional("--tests", "Only the tests that match this expression");
      return [&] {
        return exit_status_for(test_against(TestTree::open(build, config), revision, tests));
      };
    });

}  // namespace
}  // namespace perfband
