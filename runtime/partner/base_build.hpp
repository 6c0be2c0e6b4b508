#pragma once

#include <map>
#include <optional>
#include <string>

#include "store/test_tree.hpp"

namespace perfband {

/// A test's counterpart in the base build or bundle.
struct Counterpart {
  std::optional<TestSpec> spec;  ///< Nothing if the base lacks the test or cannot run it.
  /// The base lacks the test, has others of its kind, and has none that is gone. So this is
  /// neither a renamed test nor an unrelated build.
  bool is_added = false;
  Path root{};  ///< Of the build or bundle that holds `spec`.
};

/// New name to old, for tests that only `tree` has and that are called as one that is gone was.
std::map<std::string, std::string> renamed_tests(const TestTree& base, const TestTree& tree);

/// Throws Error for a base that holds no perf tests, or that is `tree` itself.
Counterpart counterpart_in(const Path& base, const TestTree& tree, const TestSpec& spec);

}  // namespace perfband
