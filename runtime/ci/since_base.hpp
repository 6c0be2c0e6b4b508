#pragma once

#include <string>

#include "ci/arrivals.hpp"

namespace perfband {

/// Adds what the base's list of tests and the diff show: baselines that were left behind, and the
/// tests that need no comparison. Needs the build.
void add_evidence_of_base(const Workspace& workspace, const Arrivals& arrivals,
                          const std::string& head, const std::optional<BaselineDiff>& diff,
                          JobEvidence& jobs);

/// Says which commit served as the base, and which of its tests are gone.
void describe_base(const Workspace& workspace, const Arrivals& arrivals, Review& review);

}  // namespace perfband
