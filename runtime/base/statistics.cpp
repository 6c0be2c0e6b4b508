#include "base/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace perfband {
namespace {

void sort_values(std::vector<double>& values) {
  if (values.empty()) throw std::invalid_argument("a statistic needs at least one value");
  std::sort(values.begin(), values.end());
}

// How many of the lowest values lie below the true quantile with 97.5% certainty, less one.
std::size_t values_to_trim(std::size_t count, double fraction) {
  const auto n = static_cast<double>(count);
  double tail = 0;
  for (std::size_t below = 0; below < count; ++below) {
    const auto k = static_cast<double>(below);
    tail += std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) +
                     k * std::log(fraction) + (n - k) * std::log(1 - fraction));
    if (tail > 0.025) return below > 0 ? below - 1 : 0;
  }
  return count - 1;
}

}  // namespace

double quantile(std::vector<double> values, double fraction) {
  sort_values(values);
  const double rank = fraction * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  const auto above = std::min(below + 1, values.size() - 1);
  return values[below] + (values[above] - values[below]) * (rank - std::floor(rank));
}

double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

Interval quantile_interval(std::vector<double> values, double fraction) {
  sort_values(values);
  const double estimate = quantile(values, fraction);
  const double low = values[values_to_trim(values.size(), fraction)];
  const double high = values[values.size() - 1 - values_to_trim(values.size(), 1 - fraction)];
  return {std::min(low, estimate), std::max(high, estimate)};
}

double quietest_block(const std::vector<double>& samples, std::size_t block_size) {
  if (samples.size() < block_size) return median(samples);
  const auto size = static_cast<std::ptrdiff_t>(block_size);
  double quietest = HUGE_VAL;
  for (auto first = samples.begin(); samples.end() - first >= size; first += size) {
    quietest = std::min(quietest, median({first, first + size}));
  }
  return quietest;
}

}  // namespace perfband
