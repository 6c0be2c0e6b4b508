#include "run/ctest_run.hpp"

#include "base/text.hpp"

namespace perfband {

std::vector<std::string> ctest_command(const std::string& ctest, const TestTree& tree) {
  std::vector<std::string> command{ctest, "--test-dir", tree.root(), "--no-tests=error",
                                   "-L",  "^perf$"};
  if (!tree.configuration().empty()) command.insert(command.end(), {"-C", tree.configuration()});
  return command;
}

std::vector<TestSelection> ctest_selections(const std::vector<std::string>& tests) {
  constexpr std::size_t longest_pattern = 8000;  // Compiled, CTest allows it 32,767 bytes.
  std::vector<TestSelection> selections;
  for (const auto& test : tests) {
    if (selections.empty() || selections.back().pattern.size() > longest_pattern) {
      selections.emplace_back();
    }
    TestSelection& last = selections.back();
    last.pattern += (last.tests.empty() ? "^(" : "|") + regex_literal(test);
    last.tests.push_back(test);
  }
  for (TestSelection& selection : selections) selection.pattern += ")$";
  return selections;
}

}  // namespace perfband
