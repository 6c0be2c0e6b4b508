#pragma once

#include <string>

#include "store/test_tree.hpp"

namespace perfband {

/// Runs one case on both sides of the test's pair, and tells where their times differ. With no
/// name, it takes the case that regressed most in the last run. It judges and stores nothing.
std::string explain_case(const TestTree& tree, const std::string& test, std::string name);

}  // namespace perfband
