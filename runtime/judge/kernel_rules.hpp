#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/policy.hpp"

namespace perfband {

std::uint64_t warp_threads_in(const Metrics& figures);

/// How a kernel relates to the one that it is compared with.
enum class Kinship { same, retuned };
Kinship kinship_of(const std::string& before, const std::string& now);

/// Adds the default rules of a static test to those that METRICS gave.
Policy with_kernel_defaults(Policy configured);

/// Drops the default rule on occupancy where that is not known. One that METRICS names stays.
Policy fitted_to(const Metrics& figures, Policy policy);

/// Whether this is the rule that a stated TOLERANCE brings. Earlier releases gave it to every test.
bool is_size_within_tolerance(const std::string& metric, const MetricRule& rule);

/// The metrics that may show a loss, but not surely enough to fail.
std::vector<std::string> noted_losses(const Policy& policy, const Metrics& before,
                                      const Metrics& now);

/// What an update records of a kernel that passes. It keeps its figures, so that they cannot creep.
/// It gains those that it lacks, and those that would otherwise be noted again.
Metrics figures_to_keep(const Policy& policy, const Metrics& before, const Metrics& now);

/// The policy's rule for a metric, unless retuning may trade that metric.
const MetricRule* kernel_rule(const Policy& policy, const std::string& metric, Kinship kinship);

/// Whether a declared launch tells two kernels apart. One that was only assumed does not.
bool is_launched_otherwise(const Metrics& before, const Metrics& now);

struct KernelMove {
  std::string metric;
  double before = 0;
  double now = 0;
  Band band;
  Position position = Position::inside;
};

/// Each figure that the policy gates and both have, and each instruction rule that applies.
std::vector<KernelMove> gated_moves(const Policy& policy, const std::string& name,
                                    const Expectation& before, const Metrics& now, Kinship kinship);

/// Whether the policy limits this metric, and the figure is above that.
bool is_past_limit(const Policy& policy, const std::string& metric, const Metrics& figures);

}  // namespace perfband
