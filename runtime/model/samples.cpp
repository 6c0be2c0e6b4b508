#include "model/samples.hpp"

#include <numeric>

#include "base/statistics.hpp"

namespace perfband {

bool is_sample_statistic(const std::string& metric) { return metric == "mean" || metric == "p95"; }

double tail_of(const std::vector<double>& samples) { return quantile(samples, 0.95); }

void add_sample_statistics(Case& measured) {
  const auto& samples = measured.samples;
  if (samples.empty() || measured.metrics.count("mean") + measured.metrics.count("p95") != 0)
    return;
  measured.tail = measured.metrics["p95"] = tail_of(samples);
  measured.metrics["mean"] =
      std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

}  // namespace perfband
