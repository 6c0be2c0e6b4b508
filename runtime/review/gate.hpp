#pragma once

#include <string>
#include <vector>

#include "review/collection.hpp"

namespace perfband {

struct GateOptions {
  std::vector<std::string> profiles;  ///< Each must have left results. Empty: those seen.
  std::string run_id;
};

/// Results that, by their own account, are not a whole measurement.
std::vector<Finding> unmeasured_results(const Collection& all);

/// Chosen tests of the manifests that left no result at all.
std::vector<Finding> absent_results(const Collection& all);

/// Stale results, lost profiles, and baselines with no result or no test.
std::vector<Finding> gate_findings(const Collection& all, const GateOptions& options);

/// What a pass does not vouch for.
std::vector<std::string> gate_notes(const Collection& all, const GateOptions& options);

}  // namespace perfband
