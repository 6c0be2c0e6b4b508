#pragma once

#include <string>
#include <vector>

#include "store/test_tree.hpp"

namespace perfband {

/// How a test marks the lines that tell of its progress.
constexpr const char* progress_marker = "perfband progress: ";

/// `ctest`, with the arguments that point it at this tree and configuration.
std::vector<std::string> ctest_command(const std::string& ctest, const TestTree& tree);

struct TestSelection {
  std::vector<std::string> tests;
  std::string pattern;  ///< For -R.
};

/// The fewest ctest runs that take exactly these tests. Each run reads the whole project.
std::vector<TestSelection> ctest_selections(const std::vector<std::string>& tests);

}  // namespace perfband
