#pragma once

#include <vector>

namespace perfband {

struct Interval {
  double low = 0;
  double high = 0;
};

/// All of these throw std::invalid_argument for no values, so that nothing reads as a time of 0.
/// Interpolates between neighbours, so the median of an even count is the mean of the middle two.
double quantile(std::vector<double> values, double fraction);
double median(std::vector<double> values);

/// The distribution-free 95% interval of a quantile; the whole range where values are too few.
Interval quantile_interval(std::vector<double> values, double fraction);

/// The lowest median among consecutive blocks of samples: the moment with least interference.
double quietest_block(const std::vector<double>& samples, std::size_t block_size);

}  // namespace perfband
