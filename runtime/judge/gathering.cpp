#include "judge/gathering.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "model/samples.hpp"

namespace perfband {
namespace {

constexpr double faithful_copy_margin = 0.25;

double value_of(const Case& measured, const std::string& metric) {
  return metric.empty() ? measured.median.value() : measured.metrics.at(metric);
}

double quickest(const Case& measured) { return measured.quickest_turn.value_or(*measured.median); }

void keep_best(const Case& measured, Better better, std::optional<double>& best) {
  const double figure = quickest(measured);
  if (!best || (figure < *best) == (better == Better::lower)) best = figure;
}

void add_partner(const Situation& situation, const CaseBasis& basis, const Readings& readings,
                 GatedValue& value) {
  value.partner.rule = basis.alone;
  value.partner_is_proven = basis.partner_is_proven;
  value.max_drift = basis.policy.max_drift;
  for (const Reading* reading : readings) {
    value.partner.values.push_back(value_of(*reading->partner, value.metric));
    value.partner.seconds += std::max(reading->seconds, reading->waited_seconds);
    value.ratios.push_back(ratio_in(*reading, value.metric));
    if (!value.metric.empty()) continue;
    keep_best(reading->candidate, value.band.better, value.own_best);
    keep_best(*reading->partner, value.band.better, value.partner_best);
  }
  value.partner.out_of_budget =
      value.own.out_of_budget || value.partner.seconds >= situation.budget;
}

// Nothing if a copy gave no figure, or if the value is a count that repeats exactly.
std::optional<LayoutEvidence> layouts_of(const Situation& situation, const CaseBasis& basis,
                                         const Readings& on_copies, const GatedValue& value,
                                         const GatedValue& main) {
  const auto& own = value.own.values;
  if (!main.partner_best || (!value.metric.empty() && quantile(own, 0) == quantile(own, 1)))
    return std::nullopt;
  LayoutEvidence layouts;
  std::array<std::vector<double>, layout_count> partners;
  double seconds = 0;
  for (const Reading* reading : on_copies) {
    if (!reading->partner || flaw_of(reading->candidate, basis.policy) ||
        flaw_of(*reading->partner, basis.policy))
      return std::nullopt;
    const double ratio = ratio_in(*reading, value.metric);
    if (!std::isfinite(ratio)) return std::nullopt;
    layouts.ratios.at(reading->layout->index).push_back(ratio);
    partners.at(reading->layout->index).push_back(quickest(*reading->partner));
    seconds += reading->seconds;
  }
  layouts.is_begun = basis.other_layouts == OtherLayouts::begun;
  layouts.out_of_budget = seconds >= situation.budget;
  // The machine's speed varies, so a copy's times need only overlap its original's.
  const Band margin{faithful_copy_margin, 0, main.band.better};
  const auto is_like_original = [&](const std::vector<double>& figures) {
    const auto always_is = [&](Position side, double original) {
      return std::all_of(figures.begin(), figures.end(),
                         [&](double figure) { return locate(original, figure, margin) == side; });
    };
    return !always_is(Position::worse, median(main.partner.values)) &&
           !(always_is(Position::better, *main.partner_best) &&
             always_is(Position::better, main.partner_committed.value_or(*main.partner_best)));
  };
  layouts.is_faithful = std::all_of(partners.begin(), partners.end(), is_like_original);
  return layouts;
}

}  // namespace

double ratio_in(const Reading& reading, const std::string& metric) {
  if (metric.empty() && reading.ratio) return *reading.ratio;
  const double partner = value_of(*reading.partner, metric);
  return partner > 0 ? value_of(reading.candidate, metric) / partner : NAN;
}

std::vector<GatedValue> gated_values(const Situation& situation, const CaseBasis& basis,
                                     const SortedReadings& readings,
                                     const std::optional<Expectation>& committed) {
  const Case& latest = readings.as_built.back()->candidate;
  Expectation shape = expectation_of(latest);
  if (basis.committed) shape.tolerance = basis.committed->tolerance;
  // A coarser timer widens the band only once a review has seen it.
  if (basis.committed) {
    shape.step = std::min(shape.step, basis.committed->step);
  } else if (readings.are_paired) {
    shape.step = std::min(shape.step, readings.as_built.back()->partner->step);
  }
  std::vector<GatedValue> values;
  const Band main = main_band(basis.policy, shape);
  if (latest.median) values.push_back({"", latest.unit, main});
  for (const auto& [name, rule] : basis.policy.metrics) {
    values.push_back({name, "", metric_band(basis.policy, shape, rule)});
    if (name == elapsed_metric && starts_with(fact(latest.method, "timer"), "trace-"))
      values.back().unit = "s";
    if (!is_sample_statistic(name) || !latest.tail) continue;
    values.back().unit = latest.unit;
    values.back().band.floor = main.floor;
  }
  const bool is_on_scale =
      basis.partner_committed && !mismatch_of(*basis.partner_committed, shape, basis.policy);
  for (GatedValue& value : values) {
    value.case_name = latest.name;
    value.committed = figure_in(committed, value.metric);
    if (is_on_scale) value.partner_committed = figure_in(basis.partner_committed, value.metric);
    value.lacks_reference = situation.is_keepable && basis.against == Against::baseline;
    value.takes_turns = latest.quickest_turn.has_value();
    value.own = {
        basis.alone, {}, readings.seconds, readings.seconds >= situation.budget, basis.suite_size};
    for (const Reading* reading : readings.as_built) {
      value.own.values.push_back(value_of(reading->candidate, value.metric));
    }
    if (!readings.are_paired) continue;
    add_partner(situation, basis, readings.as_built, value);
    if (basis.other_layouts != OtherLayouts::impossible)
      value.layouts = layouts_of(situation, basis, readings.on_copies, value, values[0]);
  }
  return values;
}

}  // namespace perfband
