#include "judge/layouts.hpp"

#include <algorithm>
#include <cmath>

namespace perfband {
namespace {

// A cycle is one round in each layout.
constexpr std::size_t fewest_cycles_to_overturn = 3;
// Layouts scatter so widely that fewer would confirm moved code by chance.
constexpr std::size_t fewest_unanimous_cycles = 2;
constexpr std::size_t fewest_cycles_to_confirm = 5;
constexpr std::size_t most_cycles = 25;
// A figure at the band's edge would use up the whole budget.
constexpr std::size_t rounds_before_layouts = 9;
// Calls into a shared library move by nearly this much, however tight the band is.
constexpr double rare_layout_effect = 0.2;

// Moved code gains in one layout what it loses in another, so the mean is what the edit costs.
double over_layouts(const std::vector<double>& figures, Position suspected, const Bounds& bounds) {
  double logarithms = 0;
  std::size_t outside = 0;
  for (const double figure : figures) {
    logarithms += std::log(figure);
    if (position_of(figure, bounds) == suspected) ++outside;
  }
  const double mean = std::exp(logarithms / static_cast<double>(figures.size()));
  return outside == 1 && position_of(mean, bounds) == suspected ? median(figures) : mean;
}

Position leaning_of(double figure, Bounds bounds) {
  bounds.band.tolerance = bounds.band.floor = 0;
  return position_of(figure, bounds);
}

}  // namespace

bool may_be_layout(const Series& as_built, const Bounds& bounds) {
  Bounds wide = bounds;
  wide.band.tolerance = std::max(wide.band.tolerance + largest_layout_effect, rare_layout_effect);
  if (as_built.rule != StoppingRule::paired ||
      position_of(median(as_built.values), wide) != Position::inside)
    return false;
  const auto verdict = decide(as_built, bounds);
  if (verdict) return verdict != Verdict::pass;
  return as_built.values.size() >= rounds_before_layouts &&
         position_of(median(as_built.values), bounds) != Position::inside;
}

std::variant<double, HoldsInLayouts, AwaitsLayouts> figure_over_layouts(
    const LayoutEvidence& evidence, double anchor, double as_built, const Bounds& bounds) {
  const std::size_t cycles = evidence.ratios[0].size();
  std::vector<double> medians;
  for (const auto& ratios : evidence.ratios) {
    if (ratios.empty() || ratios.size() != cycles) return AwaitsLayouts{};
    medians.push_back(anchor * median(ratios));
    if (!(medians.back() > 0)) return HoldsInLayouts{};
  }
  const Position suspected = leaning_of(as_built, bounds);
  const auto holds = [&](double figure) { return position_of(figure, bounds) == suspected; };
  const auto always_holds = [&](const std::vector<double>& ratios) {
    return holds(anchor * quantile(ratios, 0)) && holds(anchor * quantile(ratios, 1));
  };
  if (cycles >= fewest_unanimous_cycles &&
      std::all_of(evidence.ratios.begin(), evidence.ratios.end(), always_holds))
    return HoldsInLayouts{};
  if (cycles < fewest_cycles_to_overturn) return AwaitsLayouts{};

  const double figure = over_layouts(medians, suspected, bounds);
  std::vector<double> of_cycles;
  for (std::size_t cycle = 0; cycle < cycles; ++cycle) {
    std::vector<double> figures;
    for (const auto& ratios : evidence.ratios) figures.push_back(anchor * ratios[cycle]);
    of_cycles.push_back(over_layouts(figures, suspected, bounds));
  }
  const Interval interval = quantile_interval(of_cycles, 0.5);
  const bool is_clear = holds(interval.low) == holds(figure) &&
                        holds(interval.high) == holds(figure) &&
                        (holds(figure) ? cycles >= fewest_cycles_to_confirm : evidence.is_faithful);
  if (!is_clear && cycles < most_cycles && !evidence.out_of_budget) return AwaitsLayouts{};
  if (holds(figure) || !evidence.is_faithful) return HoldsInLayouts{};
  return position_of(figure, bounds) == Position::inside ? figure : bounds.limit;
}

}  // namespace perfband
