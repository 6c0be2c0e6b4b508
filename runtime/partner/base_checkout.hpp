#pragma once

#include <string>
#include <vector>

#include "partner/checkout.hpp"

namespace perfband {

/// Checks `revision` out under `<build>/perfband-base`, configures it with `options`
/// and builds its perf tests. Returns its build folder. The user's work tree and repository are
/// only read, and a second call rebuilds only what changed.
Path build_base(const TestTree& tree, const std::string& revision, const CMakeCache& options);

/// The commit at which the work tree's branch left `revision`, whose later gains it lacks. With no
/// history in common, as in a shallow clone, that is `revision` itself.
std::string fork_point(const TestTree& tree, const std::string& revision);

/// Builds a tree's perf tests, and all that they may load.
void build_programs(const TestTree& tree);

/// The ctest that belongs to the CMake that configured the tree.
std::string ctest_of(const TestTree& tree);

}  // namespace perfband
