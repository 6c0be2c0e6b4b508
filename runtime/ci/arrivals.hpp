#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ci/build.hpp"
#include "ci/shard.hpp"
#include "judge/gate.hpp"

namespace perfband {

/// A job's latest attempt, which measured this run's bundles.
struct ArrivedShard {
  CiJob job;
  Path folder;
  ShardRecord record;
};

/// What the jobs of a run left in a workspace, and what they did not.
struct Arrivals {
  std::optional<CiPlan> plan;
  std::optional<BuildRecord> build;  ///< Only with a plan.
  std::vector<ArrivedShard> shards;
  JobEvidence jobs;
  std::vector<std::string> notes;
};

/// The files are only data, and whatever is wrong with them becomes a finding.
Arrivals read_arrivals(const Workspace& workspace);

}  // namespace perfband
