#pragma once

#include <string>

#include "report/advice.hpp"
#include "store/test_tree.hpp"

namespace perfband {

/// The shell command that takes a step for one test of this build; "" where a bundle has none.
std::string command_for(NextStep step, const TestTree& tree, const TestResult& result);

}  // namespace perfband
