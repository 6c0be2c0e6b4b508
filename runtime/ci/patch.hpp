#pragma once

#include <set>
#include <string>
#include <vector>

#include "ci/arrivals.hpp"
#include "review/diff.hpp"

namespace perfband {

/// The one patch that accepts a run's figures, on every profile.
struct RunPatch {
  std::string text;  ///< Empty where no baseline needs to change.
  std::vector<std::string> refusals;
  std::set<std::string> unrecorded_profiles;  ///< Those of machines whose model may vary.
};

/// Changes nothing in the checkout. Needs the build.
RunPatch patch_of_run(const Workspace& workspace, const Arrivals& arrivals,
                      const std::set<std::string>& excused_tests);

/// The baseline diff that a patch would make on top of HEAD.
BaselineDiff diff_of_patch(const Path& patch);

}  // namespace perfband
