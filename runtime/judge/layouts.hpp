#pragma once

#include <array>
#include <variant>
#include <vector>

#include "judge/evidence.hpp"
#include "judge/sequential.hpp"

namespace perfband {

/// How far moving code, or merely the pages of its file, commonly moves a host loop's time.
constexpr double largest_layout_effect = 0.1;

/// A pair's ratios on fresh copies of its files.
struct LayoutEvidence {
  std::array<std::vector<double>, layout_count> ratios{};  ///< For each layout, oldest first.
  /// In every layout, the partner's copy came near its original's speed. One that does more or
  /// less work would water a slowdown down.
  bool is_faithful = true;
  bool out_of_budget = false;
  /// Some case of the test needs them. What has moved that one may hide a slowdown in this one.
  bool is_begun = false;
};

struct AwaitsLayouts {};
struct StandsAsBuilt {};
using LayoutAnswer = std::variant<double, StandsAsBuilt, AwaitsLayouts>;

/// The figure over all layouts, where it lies elsewhere in relation to the band than the pair's
/// figures as built. The ratios are of `anchor`.
LayoutAnswer figure_over_layouts(const LayoutEvidence& evidence, const Series& as_built,
                                 double anchor, const Bounds& bounds);

}  // namespace perfband
