#include "run/against.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "os/process.hpp"
#include "partner/base_checkout.hpp"
#include "partner/chosen_options.hpp"
#include "partner/origin.hpp"
#include "partner/recording_commits.hpp"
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
  const std::string fork = fork_point(tree, revision);
  const Path base = build_base(tree, fork, chosen_options(tree));
  return passes_ctest(tree, tests, {"PERFBAND_BASE=" + base.string()});
}

bool passes_against_recordings(const TestTree& tree, const NameFilter& chosen) {
  const auto commits = recording_commits(tree, chosen);
  const CMakeCache options = chosen_options(tree);
  bool passes = true;
  for (const auto& [commit, tests] : commits) {
    fmt::print("perfband: {:.10} recorded the baselines of {}\n", commit,
               count_of(tests.size(), "test"));
    const Path base = build_base(tree, commit, options);
    const std::string sources = sources_digest(TestTree(base));
    for (const TestSelection& selection : ctest_selections(tests)) {
      passes = passes_ctest(tree, selection.pattern,
                            {"PERFBAND_BASE=" + base.string(), "PERFBAND_KEEP_BASE=1",
                             fmt::format("{}={}", sources_variable, sources)}) &&
               passes;
    }
  }
  return passes;
}

}  // namespace

Verdict test_against(const TestTree& tree, const std::string& revision, const std::string& tests) {
  const NameFilter chosen = name_filter(tests, "--tests");
  source_of(tree);       // Refuses a bundle.
  build_programs(tree);  // First, since that may configure it anew.
  const bool passes = revision.empty() ? passes_against_recordings(tree, chosen)
                                       : passes_against_revision(tree, revision, tests);
  if (!passes) return Verdict::error;
  return all_skipped(tree, chosen) ? Verdict::skipped : Verdict::pass;
}

}  // namespace perfband
