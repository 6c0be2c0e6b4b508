#pragma once

#include <string>
#include <vector>

#include "ci/arrivals.hpp"
#include "review/review.hpp"

namespace perfband {

/// The change under review, in the repository of the current folder.
struct ReviewedChange {
  std::string base;  ///< Empty where the run has none.
  std::string head;
  std::vector<std::string> workflow_files;
};

/// The required check of a CI run: the gate on the shards that arrived, and all that went wrong
/// around them. The summary and the comment both come from here.
Review check_run(const Workspace& workspace, const Arrivals& arrivals, const ReviewedChange& change,
                 const std::string& judge_version);

}  // namespace perfband
