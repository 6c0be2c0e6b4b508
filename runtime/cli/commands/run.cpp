#include <cstdio>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "os/clock.hpp"
#include "os/environment.hpp"
#include "os/supervision.hpp"
#include "report/test_output.hpp"
#include "run/ctest_run.hpp"
#include "run/run_test.hpp"
#include "store/result_file.hpp"

namespace perfband {
namespace {

std::string update_command_for(const TestTree& tree, const TestResult& result, Update update) {
  const std::string root = shell_word(tree.root().string());
  const std::string target = tree.manifest_head().update_target;
  const std::string only = shell_word("^" + regex_literal(result.test) + "$");
  if (target.empty()) {
    const std::string measure =
        fmt::format("PERFBAND_FORCE=1 PERFBAND_RECORD=1 ctest --test-dir {} -R {}; ", root, only);
    return fmt::format("{}{} accept {} --baselines baselines",
                       update == Update::anew ? measure : "",
                       shell_word((tree.root() / "perfband/bin/perfband").string()), root);
  }
  std::vector<std::string> words;
  if (update == Update::anew) words.emplace_back("PERFBAND_FORCE=1");
  for (const std::string& setting : result.preset_settings) {
    const std::size_t value = setting.find('=') + 1;
    words.push_back(setting.substr(0, value) + shell_word(setting.substr(value)));
  }
  // Recording one test would create the profile, and all its other tests would then fail as new.
  if (result.has_profile) {
    // Only an update with the base records the very slowdown that the pair will ask for.
    if (!result.base.empty() && update == Update::as_paired)
      words.push_back("PERFBAND_BASE=" + shell_word(result.base));
    words.push_back("PERFBAND_TESTS=" + only);
  }
  words.push_back("cmake --build " + root);
  if (!tree.configuration().empty())
    words.push_back("--config " + shell_word(tree.configuration()));
  return join(words, " ") + " --target " + target;
}

// CTest hides measurement tags only in a dashboard run. Under a bare `-T Test`, older releases set
// no variable, but have written the tag file.
bool is_dashboard_run(const TestTree& tree) {
  return !environment("DASHBOARD_TEST_FROM_CTEST").empty() ||
         std::filesystem::exists(tree.root() / "Testing" / "TAG");
}

// Only an update reads progress; in a test's own output, the verdict has to come first.
Progress progress_printer(bool recording) {
  return [recording, last = -HUGE_VAL](const std::string& text) mutable {
    if (!recording || monotonic_seconds() - last < 1) return;
    last = monotonic_seconds();
    fmt::print("{}{}\n", progress_marker, text);
    std::fflush(stdout);
  };
}

int run_one_test(const TestTree& tree, const std::string& test) {
  std::filesystem::remove(tree.result_path(test));
  if (!std::filesystem::exists(tree.spec_path(test))) {
    throw Error("{} has no perf test '{}'; `ctest -N -L perf` lists them", tree.root().string(),
                test);
  }
  // A cancelled job is killed as a group, which the benchmark's children are not in.
  continue_in_guarded_child();
  const double start = monotonic_seconds();
  TestResult result;
  result.test = test;
  int status = exit_status::failed;
  // A result is an error until the judge has said otherwise.
  const auto end_with = [&](const std::exception& error) {
    kill_leftover_processes(0);
    result.message = error.what();
  };
  try {
    const RunSettings settings = RunSettings::from_environment();
    run_test(tree, settings, progress_printer(settings.purpose != Purpose::check), result);
    if (!fails(result)) status = exit_status::passed;
    if (result.verdict == Verdict::skipped) status = exit_status::skipped;
  } catch (const Interrupted&) {
    kill_leftover_processes(0);
    throw;
  } catch (const RunFailure& failure) {
    end_with(failure);
  } catch (const std::exception& error) {
    end_with(error);
    status = exit_status::unusable;
  }
  result.seconds = monotonic_seconds() - start;
  fmt::print("{}", test_output(result, [&](Update update) {
               return update_command_for(tree, result, update);
             }));
  if (is_dashboard_run(tree)) fmt::print("{}", cdash_measurements(result));
  write_file_atomically(tree.result_path(test), result_text(result));
  return status;
}

const Command run_command("run", "Measure and judge one test; CTest calls this",
                          [](Arguments& arguments) -> Action {
                            auto& build = arguments.required("BUILD", "A build folder or a bundle");
                            auto& test = arguments.required("TEST", "The test's name");
                            auto& config =
                                arguments.optional("--config", "For multi-config builds");
                            return
                                [&] { return run_one_test(TestTree::open(build, config), test); };
                          });

}  // namespace
}  // namespace perfband
