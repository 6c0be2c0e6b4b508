#pragma once

#include <string>
#include <vector>

#include "store/test_tree.hpp"

namespace perfband {

struct BundleOptions {
  std::vector<std::string> excluded_libraries;  ///< Patterns.
  bool keeps_emulator = false;
};

/// Copies every test's side into `<bundle>/perfband/files`, and writes the specs that run it there.
/// It runs nothing. Returns what the bundle's machine has to supply, a line each.
std::vector<std::string> bundle_tests(const TestTree& tree, const Path& bundle,
                                      const BundleOptions& options);

}  // namespace perfband
