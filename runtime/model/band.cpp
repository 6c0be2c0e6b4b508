#include "model/band.hpp"

#include <algorithm>
#include <cmath>

namespace perfband {

Position locate(double baseline, double measured, const Band& band) {
  // Keeps a figure that is exactly on the edge inside, whichever way it was rounded.
  constexpr double rounding = 1 + 1e-9;
  const double gap = std::abs(measured - baseline);
  const double smaller = std::min(std::abs(baseline), std::abs(measured));
  if (gap <= std::max(band.floor, band.tolerance * smaller) * rounding) return Position::inside;
  const bool fell = measured < baseline;
  return fell == (band.better == Better::lower) ? Position::better : Position::worse;
}

std::optional<double> relative_change(double baseline, double measured) {
  if (baseline == 0) return std::nullopt;
  return (measured - baseline) / std::abs(baseline);
}

}  // namespace perfband
