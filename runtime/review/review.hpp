#pragma once

#include "judge/gate.hpp"
#include "review/collection.hpp"

namespace perfband {

/// Reads the results and the baselines, and has the judge decide on them and `jobs`.
Review review_results(const CollectOptions& options, const GateScope& scope, JobEvidence jobs = {});

}  // namespace perfband
