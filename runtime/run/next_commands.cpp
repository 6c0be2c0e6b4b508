#include "run/next_commands.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "os/own_program.hpp"

namespace perfband {
namespace {

using CommandWords = std::vector<std::string>;

std::string only_this_test(const TestResult& result) {
  return shell_word("^" + regex_literal(result.test) + "$");
}

CommandWords preset_words(const TestResult& result) {
  CommandWords words;
  for (const std::string& setting : result.preset_settings) {
    const std::size_t value = setting.find('=') + 1;
    words.push_back(setting.substr(0, value) + shell_word(setting.substr(value)));
  }
  return words;
}

std::string with_config(CommandWords words, const TestTree& tree) {
  if (!tree.configuration().empty())
    words.push_back("--config " + shell_word(tree.configuration()));
  return join(words, " ");
}

std::string accept_command(NextStep step, const TestTree& tree, const TestResult& result) {
  const std::string root = shell_word(tree.root().string());
  const bool measures_again = step == NextStep::look_at_shared || step == NextStep::record_compiler;
  const std::string measure =
      fmt::format("PERFBAND_FORCE=1 PERFBAND_RECORD=1 ctest --test-dir {} -R {}; ", root,
                  only_this_test(result));
  return fmt::format("{}{} accept {} --baselines baselines", measures_again ? measure : "",
                     shell_word((tree.root() / "perfband/bin/perfband").string()), root);
}

std::string update_command(NextStep step, const TestTree& tree, const TestResult& result) {
  const std::string target = tree.manifest_head().update_target;
  if (target.empty()) return accept_command(step, tree, result);
  const bool is_anew = step == NextStep::look_at_shared;
  CommandWords words = preset_words(result);
  if (is_anew) words.insert(words.begin(), "PERFBAND_FORCE=1");
  // Recording one test would create the profile, and all its other tests would then fail as new.
  if (result.has_profile && step != NextStep::record_compiler) {
    // Only an update with the base records the very slowdown that the pair will ask for.
    if (!result.base.empty() && !is_anew)
      words.push_back("PERFBAND_BASE=" + shell_word(result.base));
    words.push_back("PERFBAND_TESTS=" + only_this_test(result));
  }
  words.push_back("cmake --build " + shell_word(tree.root().string()));
  return with_config(words, tree) + " --target " + target;
}

}  // namespace

std::string command_for(NextStep step, const TestTree& tree, const TestResult& result) {
  if (step == NextStep::accept && !tree.manifest_head().update_target.empty()) {
    return with_config({own_command(), "accept", shell_word(tree.root().string())}, tree);
  }
  if (!pairs(step) && step != NextStep::explain) return update_command(step, tree, result);
  if (pairs(step) && tree.manifest_head().source_dir.empty()) return "";
  CommandWords words = preset_words(result);
  if (step == NextStep::explain) {
    words.push_back(own_command() + " explain " + result.test);
  } else {
    words.push_back(own_command() +
                    (step == NextStep::pair_with_main ? " against main" : " against"));
  }
  words.push_back("--build " + shell_word(tree.root().string()));
  return with_config(words, tree);
}

}  // namespace perfband
