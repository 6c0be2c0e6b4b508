#pragma once

#include <string>

#include "model/verdict.hpp"
#include "store/test_tree.hpp"

namespace perfband {

/// Builds both sides and runs the tests that match `tests` through CTest. With no `revision`, each
/// test's base is the commit that recorded its figures. Returns pass, skipped or error.
Verdict test_against(const TestTree& tree, const std::string& revision, const std::string& tests);

}  // namespace perfband
