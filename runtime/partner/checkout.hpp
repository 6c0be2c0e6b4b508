#pragma once

#include <string>
#include <vector>

#include "partner/cmake_cache.hpp"
#include "store/test_tree.hpp"

namespace perfband {

/// Throws Error for a bundle.
Path source_of(const TestTree& tree);

/// A commit of a build's repository in `<home>/source`, to be configured in `<home>/build`.
class Checkout {
 public:
  /// The user's work tree and repository are only read.
  Checkout(const TestTree& tree, const std::string& commit, Path home);

  [[nodiscard]] Path source() const { return (move_.checkout / below_top_).parent_path(); }
  [[nodiscard]] Path build() const { return home_ / "build"; }
  [[nodiscard]] const CheckoutMove& move() const { return move_; }

  /// Forgets the last configuration, and returns the command for one with these entries of the
  /// build's cache. Object files stay.
  [[nodiscard]] std::vector<std::string> prepare_configuring(CMakeCache options) const;

 private:
  Path home_;
  Path below_top_;
  CMakeCache cache_;
  CheckoutMove move_;
};

}  // namespace perfband
