#pragma once

#include <string>
#include <vector>

#include "model/case.hpp"

namespace perfband {

/// Whether METRICS takes this from a case's samples: "mean" or "p95".
bool is_sample_statistic(const std::string& metric);

/// The 95th percentile.
double tail_of(const std::vector<double>& samples);

/// Gives a case with samples its `tail`, and the metrics "mean" and "p95" unless it has its own.
void add_sample_statistics(Case& measured);

}  // namespace perfband
