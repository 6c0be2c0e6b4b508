#pragma once

#include <optional>
#include <string>

#include "model/kernel_metric.hpp"
#include "model/policy.hpp"

namespace perfband {

struct AccessMetrics {
  const char* count;
  const char* bits;
  const char* widest;
};

constexpr AccessMetrics access_metrics[] = {
    {kernel_metric::loads, kernel_metric::load_bits, kernel_metric::widest_loads},
    {kernel_metric::stores, kernel_metric::store_bits, kernel_metric::widest_stores}};

/// Which way is better, for a metric that an instruction rule reads.
std::optional<Better> instruction_direction(const std::string& metric);

/// What that metric's rule makes of a change. Counts move with every unrolled loop, so most rules
/// take only a kind of instruction that comes or goes.
Position locate_instructions(const std::string& metric, const Metrics& before, const Metrics& now);

}  // namespace perfband
