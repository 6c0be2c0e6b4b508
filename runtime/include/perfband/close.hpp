// Compares a kernel's output with the right one. The manual is docs/cuda.md.
#pragma once

#include <cmath>
#include <cstddef>
#include <iterator>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace perfband {

/// A value is close if it is within `absolute + relative * |expected|`.
struct Tolerance {
  double relative = 1e-5;
  double absolute = 0;
};

/// For Options::check. It returns true, or throws std::runtime_error that says where the two
/// differ. They are containers or arrays on the host, of values that convert to double. A NaN is
/// never close.
template <typename Actual, typename Expected>
bool require_close(const Actual& actual, const Expected& expected, Tolerance tolerance = {}) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(9);
  const auto size = static_cast<std::size_t>(std::size(actual));
  if (size == 0 || size != static_cast<std::size_t>(std::size(expected))) {
    text << "the correctness check got " << size << " values to compare with "
         << std::size(expected);
    throw std::runtime_error(text.str());
  }
  const auto pair_at = [&](std::size_t index) {
    return std::pair(static_cast<double>(actual[index]), static_cast<double>(expected[index]));
  };
  std::size_t wrong = 0, first = 0, worst = 0;
  double worst_gap = 0;
  for (std::size_t index = 0; index < size; ++index) {
    const auto [got, right] = pair_at(index);
    const double gap = std::abs(got - right);
    const double allowed = tolerance.absolute + tolerance.relative * std::abs(right);
    if (got == right || (std::isfinite(gap) && gap <= allowed)) continue;
    if (wrong++ == 0) first = worst = index;
    if (!std::isnan(worst_gap) && !(gap <= worst_gap)) {
      worst = index;
      worst_gap = gap;
    }
  }
  if (wrong == 0) return true;
  const auto describe = [&](std::size_t index) {
    text << '[' << index << "] is " << pair_at(index).first << " and not " << pair_at(index).second;
  };
  text << "the correctness check failed for " << wrong << " of " << size << " values: ";
  describe(first);
  if (worst != first) {
    text << ", and at worst ";
    describe(worst);
  }
  throw std::runtime_error(text.str());
}

}  // namespace perfband
