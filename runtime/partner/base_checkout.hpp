#pragma once

#include <string>
#include <vector>

#include "store/test_tree.hpp"

namespace perfband {

/// Checks `revision` out under `<build>/perfband-base`, configures it with the build's own options
/// and builds its perf tests. Returns its build folder. The user's work tree and repository are
/// only read, and a second call rebuilds only what changed.
Path build_base(const TestTree& tree, const std::string& revision);

/// The commit at which the work tree's branch left `revision`, whose later gains it lacks. With no
/// history in common, as in a shallow clone, that is `revision` itself.
std::string fork_point(const TestTree& tree, const std::string& revision);

/// Builds a tree's perf tests.
void build_programs(const TestTree& tree);

/// Throws Error for a bundle.
Path source_of(const TestTree& tree);

/// The ctest that belongs to the CMake that configured the tree.
std::string ctest_of(const TestTree& tree);

}  // namespace perfband
