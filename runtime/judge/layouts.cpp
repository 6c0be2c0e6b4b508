#include "judge/layouts.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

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

bool is_within_reach_of_layout(const Series& as_built, Bounds bounds) {
  double& tolerance = bounds.band.tolerance;
  tolerance = std::max(tolerance + largest_layout_effect, rare_layout_effect);
  return as_built.rule == StoppingRule::paired &&
         position_of(median(as_built.values), bounds) == Position::inside;
}

bool is_about_to_leave_band(const Series& as_built, const Bounds& bounds) {
  if (const auto verdict = decide(as_built, bounds)) return verdict != Verdict::pass;
  return as_built.values.size() >= rounds_before_layouts &&
         position_of(median(as_built.values), bounds) != Position::inside;
}

bool ends_a_cycle(const LayoutEvidence& evidence) {
  const auto is_like_first = [&](const std::vector<double>& ratios) {
    return !ratios.empty() && ratios.size() == evidence.ratios[0].size();
  };
  return std::all_of(evidence.ratios.begin(), evidence.ratios.end(), is_like_first);
}

// What whole cycles say of the suspicion that a figure lies on one side of the band.
struct Suspicion {
  double figure = 0;
  bool holds = false;
  bool is_clear = false;
  bool is_last = false;
};

Suspicion weigh(Position suspected, const LayoutEvidence& evidence, double anchor,
                const Bounds& bounds) {
  const std::size_t cycles = evidence.ratios[0].size();
  const auto holds = [&](double figure) { return position_of(figure, bounds) == suspected; };
  const auto combined = [&](const auto& ratio_from) {
    std::vector<double> figures;
    for (const auto& ratios : evidence.ratios) figures.push_back(anchor * ratio_from(ratios));
    return over_layouts(figures, suspected, bounds);
  };
  const double figure = combined([](const auto& ratios) { return median(ratios); });
  std::vector<double> of_cycles;
  for (std::size_t cycle = 0; cycle < cycles; ++cycle)
    of_cycles.push_back(combined([&](const auto& ratios) { return ratios[cycle]; }));
  const Interval interval = quantile_interval(of_cycles, 0.5);
  const auto always_holds = [&](const std::vector<double>& ratios) {
    return holds(anchor * quantile(ratios, 0)) && holds(anchor * quantile(ratios, 1));
  };
  const bool is_unanimous =
      cycles >= fewest_unanimous_cycles &&
      std::all_of(evidence.ratios.begin(), evidence.ratios.end(), always_holds);
  const bool cycles_agree =
      holds(interval.low) == holds(figure) && holds(interval.high) == holds(figure) &&
      cycles >= (holds(figure) ? fewest_cycles_to_confirm : fewest_cycles_to_overturn);
  return {figure, holds(figure), is_unanimous || cycles_agree,
          cycles >= most_cycles || (evidence.out_of_budget && cycles >= fewest_cycles_to_overturn)};
}

LayoutAnswer confirm(Position suspected, const LayoutEvidence& evidence, double anchor,
                     const Bounds& bounds) {
  const Suspicion found = weigh(suspected, evidence, anchor, bounds);
  const bool is_settled = found.is_clear && (found.holds || evidence.is_faithful);
  if (!is_settled && !found.is_last) return AwaitsLayouts{};
  if (found.holds || !evidence.is_faithful) return StandsAsBuilt{};
  return position_of(found.figure, bounds) == Position::inside ? found.figure : bounds.limit;
}

// The case passes as built, so one cycle inside the band is enough, and doubt is in its favour.
std::optional<LayoutAnswer> hidden_slowdown(const LayoutEvidence& evidence, double anchor,
                                            const Bounds& bounds) {
  const Suspicion found = weigh(Position::worse, evidence, anchor, bounds);
  if (found.holds && found.is_clear && evidence.is_faithful) return found.figure;
  const bool is_last = found.is_last && evidence.ratios[0].size() >= fewest_cycles_to_confirm;
  if (found.holds && !is_last) return AwaitsLayouts{};
  return std::nullopt;
}

}  // namespace

LayoutAnswer figure_over_layouts(const LayoutEvidence& evidence, const Series& as_built,
                                 double anchor, const Bounds& bounds) {
  if (!is_within_reach_of_layout(as_built, bounds)) return StandsAsBuilt{};
  const bool is_suspect = is_about_to_leave_band(as_built, bounds);
  if (!is_suspect && !evidence.is_begun) return StandsAsBuilt{};
  if (!ends_a_cycle(evidence)) return AwaitsLayouts{};
  for (const auto& ratios : evidence.ratios) {
    if (!(anchor * median(ratios) > 0)) return StandsAsBuilt{};
  }
  LayoutAnswer answer = StandsAsBuilt{};
  if (is_suspect) {
    const Position leaning = leaning_of(median(as_built.values), bounds);
    answer = confirm(leaning, evidence, anchor, bounds);
    if (leaning == Position::worse) return answer;
  }
  return hidden_slowdown(evidence, anchor, bounds).value_or(answer);
}

}  // namespace perfband
