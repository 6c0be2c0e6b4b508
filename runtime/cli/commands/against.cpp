#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/name_filter.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "os/process.hpp"
#include "partner/base_checkout.hpp"
#include "partner/recording_commits.hpp"
#include "partner/reference_store.hpp"
#include "run/ctest_run.hpp"
#include "store/result_file.hpp"

namespace perfband {
namespace {

// ctest counts a skip as a pass.
bool all_skipped(const TestTree& tree, const NameFilter& chosen) {
  const auto tests = tree.manifest().tests;
  return std::none_of(tests.begin(), tests.end(), [&](const ListedTest& test) {
    const Path result = tree.result_path(test.name);
    return chosen(test.name) && std::filesystem::exists(result) &&
           load_result(result).verdict != Verdict::skipped;
  });
}

bool passes_ctest(const TestTree& tree, const std::string& tests,
                  std::vector<std::string> settings) {
  Launch launch{ctest_command(ctest_of(tree), tree)};
  launch.command.emplace_back("--output-on-failure");
  if (!tests.empty()) launch.command.insert(launch.command.end(), {"-R", tests});
  launch.environment = std::move(settings);
  launch.show_output = true;
  Process process(launch);
  process.wait();
  return process.exit_status() == 0;
}

bool passes_against_revision(const TestTree& tree, const std::string& revision,
                             const std::string& tests) {
  const Path base = build_base(tree, fork_point(tree, revision));
  build_programs(tree);
  return passes_ctest(tree, tests, {"PERFBAND_BASE=" + base.string()});
}

bool passes_against_recordings(const TestTree& tree, const NameFilter& chosen) {
  build_programs(tree);  // Some are asked for their device.
  const auto commits = recording_commits(tree, chosen);
  bool passes = true;
  for (const auto& [commit, tests] : commits) {
    fmt::print("perfband: {:.10} recorded the baselines of {}\n", commit,
               count_of(tests.size(), "test"));
    const Path base = build_base(tree, commit);
    for (const TestSelection& selection : ctest_selections(tests)) {
      passes = passes_ctest(tree, selection.pattern,
                            {"PERFBAND_BASE=" + base.string(), "PERFBAND_KEEP_BASE=1"}) &&
               passes;
    }
  }
  drop_references_of_removed_tests(tree);
  return passes;
}

int test_against(const TestTree& tree, const std::string& revision, const std::string& tests) {
  const NameFilter chosen = name_filter(tests, "--tests");
  const bool passes = revision.empty() ? passes_against_recordings(tree, chosen)
                                       : passes_against_revision(tree, revision, tests);
  if (!passes) return exit_status::failed;
  return all_skipped(tree, chosen) ? exit_status::skipped : exit_status::passed;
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
      return [&] { return test_against(TestTree::open(build, config), revision, tests); };
    });

}  // namespace
}  // namespace perfband
