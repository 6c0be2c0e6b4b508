#pragma once

#include <array>
#include <optional>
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
};

/// Whether a pair's figures differ from their bounds by no more than where its code lies can
/// explain.
bool may_be_layout(const Series& as_built, const Bounds& bounds);

struct AwaitsLayouts {};
struct HoldsInLayouts {};
/// The figure over all layouts, where that is inside the band. The ratios are of `anchor`.
std::variant<double, HoldsInLayouts, AwaitsLayouts> figure_over_layouts(
    const LayoutEvidence& evidence, double anchor, double as_built, const Bounds& bounds);

}  // namespace perfband
