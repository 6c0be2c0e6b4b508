#pragma once

#include <map>
#include <string>
#include <vector>

#include "ci/plan.hpp"

namespace perfband {

/// What the later jobs must know of the build.
struct BuildRecord {
  std::string run_id;  ///< The plan's, with the attempt, so that it names these very bundles.
  std::string glibc;
  std::string perfband_version;  ///< Of the CMake code that the project uses.
  std::string base_failure;      ///< Why the plan's base did not serve.
  std::string stand_in;          ///< The commit that was built in its place, if any.
  std::vector<std::string> base_notes;
  std::map<std::string, std::string> renamed_tests;  ///< New name to old.

  [[nodiscard]] bool has_base() const { return base_failure.empty() || !stand_in.empty(); }
};

/// Builds and bundles the checkout, and the plan's base or the nearest commit that serves.
void build_both_sides(const Workspace& workspace, const CiPlan& plan);

BuildRecord load_build_record(const Workspace& workspace);

inline Path base_manifest_file(const Workspace& workspace) {
  return workspace.build() / "base-manifest.json";
}

}  // namespace perfband
