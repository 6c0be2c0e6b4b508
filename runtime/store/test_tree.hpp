#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/spec.hpp"
#include "os/files.hpp"

namespace perfband {

/// The perfband files of a build folder or a bundle, for one configuration:
///
///     perfband/manifest.json
///     perfband/specs/[<configuration>/]<test>.json
///     perfband/results/[<configuration>/]<test>.json
///
/// In the manifest and the specs, "{perfband_root}" stands for the folder, so a bundle can move.
class TestTree {
 public:
  /// `configuration` is "" under single-config generators and in bundles.
  explicit TestTree(const Path& root, std::string configuration = "");

  /// Checks that `root` has a manifest. Keeps `configuration` only if the tree has several, and
  /// then requires it to be one of them.
  static TestTree open(const Path& root, const std::string& configuration);

  [[nodiscard]] const Path& root() const { return root_; }
  [[nodiscard]] const std::string& configuration() const { return configuration_; }
  [[nodiscard]] Path manifest_path() const { return root_ / "perfband" / "manifest.json"; }
  [[nodiscard]] Path results_dir() const;
  [[nodiscard]] Path result_path(const std::string& test) const;
  [[nodiscard]] Path spec_path(const std::string& test) const;

  [[nodiscard]] Manifest manifest() const;
  /// These two are for one test's run, which must not parse a list of all the others. The head
  /// may lack `tests`.
  [[nodiscard]] Manifest manifest_head() const;
  [[nodiscard]] bool lists(const std::string& test, TestKind kind) const;
  /// Throws Error unless it has a test of that name.
  void require_test(const std::string& test) const;
  [[nodiscard]] TestSpec spec(const std::string& test) const;

 private:
  [[nodiscard]] Manifest parse_manifest(std::string text) const;
  [[nodiscard]] std::string resolve(const std::string& text) const;

  Path root_;
  std::string configuration_;
};

}  // namespace perfband
