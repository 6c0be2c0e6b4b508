#include "judge/sequential.hpp"

#include <algorithm>
#include <cmath>

namespace perfband {
namespace {

constexpr std::size_t fewest_rounds = 3;
constexpr std::size_t confirming_rounds = 5;
constexpr std::size_t fewest_pairs_to_fail = 7;
constexpr std::size_t most_rounds = 1000;
constexpr std::size_t quiet_recording_rounds = 24;
constexpr double quiet_recording_seconds = 8;
constexpr double quiet_fraction = 0.1;

std::ptrdiff_t count_at(Position position, const Series& series, const Bounds& bounds) {
  return std::count_if(series.values.begin(), series.values.end(),
                       [&](double value) { return position_of(value, bounds) == position; });
}

// Counters such as allocations repeat exactly; waiting for a quiet moment cannot change them.
bool repeats_exactly(const Series& series) {
  const auto [low, high] = std::minmax_element(series.values.begin(), series.values.end());
  return series.values.size() >= confirming_rounds && *low == *high;
}

bool exhausted(const Series& series, std::size_t at_least) {
  return (series.out_of_budget && series.values.size() >= at_least) ||
         series.values.size() >= most_rounds;
}

double from_best(double fraction, Better better) {
  return better == Better::lower ? fraction : 1 - fraction;
}

double estimated_fraction(const Series& series, Better better) {
  return series.rule == StoppingRule::quiet ? from_best(quiet_fraction, better) : 0.5;
}

double gap_between(double a, double b) {
  return a == b ? 0 : std::abs(a - b) / std::min(std::abs(a), std::abs(b));
}

std::optional<Verdict> decide_exactly(const Series& series, const Bounds& bounds) {
  const Position position = position_of(series.values[0], bounds);
  if (position == Position::inside) return Verdict::pass;
  return position == Position::worse ? Verdict::regressed : Verdict::improved;
}

std::optional<Verdict> decide_by_quiet_moments(const Series& series, const Bounds& bounds) {
  const Position position = position_of(estimate(series, bounds.band.better), bounds);
  if (position == Position::better) {
    return enough_to_record(series) ? std::optional(Verdict::improved) : std::nullopt;
  }
  const auto count = static_cast<std::ptrdiff_t>(series.values.size());
  if (count_at(Position::worse, series, bounds) < count) return Verdict::pass;
  const bool is_clear =
      series.values.size() >= confirming_rounds && is_past_any_machine(series, bounds);
  if (!is_clear && !has_waited_enough(series)) return std::nullopt;
  return position == Position::worse ? Verdict::regressed : Verdict::pass;
}

// Where the noise is many times the band, an interval can clear the band by chance. So its near end
// must also lie at least two thirds of the way from the limit to the median.
bool stands_out(const Series& series, const Interval& interval, const Bounds& bounds) {
  const double middle = median(series.values);
  const double near = middle > bounds.limit ? interval.low : interval.high;
  return std::log1p(gap_between(near, bounds.limit)) >= 2 * std::log1p(gap_between(near, middle));
}

std::optional<Verdict> decide_by_votes(const Series& series, const Bounds& bounds) {
  const bool paired = series.rule == StoppingRule::paired;
  // Each further vote divides the false-alarm rate by about ten.
  const auto lead_to_fail = static_cast<std::ptrdiff_t>(
      (paired ? 7 : 3) + std::ceil(std::log10(static_cast<double>(series.suite_size))));

  const auto count = static_cast<std::ptrdiff_t>(series.values.size());
  const auto worse = count_at(Position::worse, series, bounds);
  const auto better = count_at(Position::better, series, bounds);
  // Pairs that disagree are noisy, and a slower program could get the usual lead by luck.
  const std::ptrdiff_t lead_to_pass = !paired ? 1 : worse + better == 0 ? 4 : 5;
  const Position middle = position_of(median(series.values), bounds);
  if (count - 2 * worse >= lead_to_pass && middle == Position::inside) return Verdict::pass;
  const bool is_last = exhausted(series, paired ? fewest_pairs_to_fail : confirming_rounds);
  if (!is_last && 2 * std::max(worse, better) - count < lead_to_fail) return std::nullopt;

  // Over many noisy rounds a lead can come by chance, so the interval has to agree.
  const Interval interval = quantile_interval(series.values, 0.5);
  const Position low = position_of(interval.low, bounds);
  const Position high = position_of(interval.high, bounds);
  if (low == high && low != Position::inside && stands_out(series, interval, bounds)) {
    return low == Position::worse ? Verdict::regressed : Verdict::improved;
  }
  if (!is_last) return std::nullopt;

  // The budget is spent. The median decides if it is known well enough; otherwise nothing does.
  if (low != Position::worse && high != Position::worse) return Verdict::pass;
  if (gap_between(interval.low, interval.high) > bounds.band.tolerance) {
    return Verdict::unsteady;
  }
  return middle == Position::worse ? Verdict::regressed : Verdict::pass;
}

}  // namespace

Position position_of(double value, const Bounds& bounds) {
  if (locate(bounds.limit, value, bounds.band) == Position::worse) return Position::worse;
  const bool gained = locate(bounds.target, value, bounds.band) == Position::better;
  return gained ? Position::better : Position::inside;
}

std::optional<Verdict> decide(const Series& series, const Bounds& bounds) {
  if (series.values.empty()) return std::nullopt;
  if (series.rule == StoppingRule::exact) return decide_exactly(series, bounds);
  if (series.rule == StoppingRule::quiet) return decide_by_quiet_moments(series, bounds);
  return decide_by_votes(series, bounds);
}

bool is_past_any_machine(const Series& series, const Bounds& bounds) {
  Band wide = bounds.band;
  wide.tolerance += 2;
  const double best = quantile(series.values, from_best(0, wide.better));
  return locate(bounds.limit, best, wide) == Position::worse;
}

bool has_waited_enough(const Series& series) {
  return repeats_exactly(series) || exhausted(series, confirming_rounds);
}

bool enough_to_record(const Series& series) {
  const std::size_t count = series.values.size();
  if (count == 0) return false;
  if (series.rule == StoppingRule::exact || repeats_exactly(series) ||
      exhausted(series, fewest_rounds)) {
    return true;
  }
  if (series.rule == StoppingRule::quiet) {
    return count >= quiet_recording_rounds && series.seconds >= quiet_recording_seconds;
  }
  return count >= (series.rule == StoppingRule::paired ? 15 : confirming_rounds);
}

double estimate(const Series& series, Better better) {
  return quantile(series.values, estimated_fraction(series, better));
}

Interval estimate_interval(const Series& series, Better better) {
  return quantile_interval(series.values, estimated_fraction(series, better));
}

double tolerance_needed(const Series& series, Better better) {
  const auto at = [&](double fraction) {
    return quantile(series.values, from_best(fraction, better));
  };
  if (series.rule == StoppingRule::quiet) return gap_between(at(quiet_fraction), at(0.4));
  return std::max(gap_between(at(0.5), at(0.25)), gap_between(at(0.5), at(0.75))) * 2;
}

}  // namespace perfband
