#include "judge/gated_value.hpp"

#include <algorithm>
#include <cmath>

#include "judge/settlement.hpp"

namespace perfband {
namespace {

// A machine differs by this much from one day to the next, however steady it is within a run.
constexpr double least_move_between_runs = 0.03;
// A kept reference is there to cancel the machine, so only a large drift is worth a word.
constexpr double drift_beside_reference = 0.25;

bool is_worse(double before, double now, const Band& band) {
  return locate(before, now, band) == Position::worse;
}

Band widened(Band band, double by) {
  band.tolerance += by;
  return band;
}

Check check_of(const GatedValue& value, const Series& series, std::optional<double> baseline,
               Verdict verdict) {
  Check check{value.metric, value.unit, baseline, estimate(series, value.band.better),
              std::nullopt, value.band, verdict};
  if (series.values.size() > 1) check.interval = estimate_interval(series, value.band.better);
  return check;
}

// A pass under the quiet rule rests on the best figure.
double own_figure(const GatedValue& value) {
  if (value.own.rule != StoppingRule::quiet) return estimate(value.own, value.band.better);
  return quantile(value.own.values, value.band.better == Better::lower ? 0 : 1);
}

// A reference's standing is the basis of later runs, so it takes as much evidence as a baseline.
bool needs_standing(const Situation& situation) {
  return situation.is_recording() && situation.is_keepable;
}

void warn_of_noise(const Situation& situation, const GatedValue& value, ValueJudgement& judged) {
  const double needed = tolerance_needed(value.own, value.band.better);
  const double measured = *judged.check.measured;
  if (needed <= value.band.tolerance || needed * std::abs(measured) <= value.band.floor) return;
  // Turns with the reference cancel a host's noise.
  if (needs_standing(situation) && value.own.rule == StoppingRule::quiet) return;
  // Beside a slowdown that dwarfs the noise, advice to widen the band would mislead.
  if (!situation.is_recording() && value.committed &&
      is_worse(*value.committed, measured, widened(value.band, 2 * needed))) {
    return;
  }
  judged.reasons.emplace_back(
      reason::NoisierThanBand{value.metric, value.unit, value.band.tolerance, needed});
}

// With nothing to take turns with, a move within the band counts only if the noise cannot be it.
double standing_alone(const GatedValue& value, double measured) {
  const double noise = tolerance_needed(value.own, value.band.better);
  const Band uncertain{noise == 0 ? 0 : std::max(noise, least_move_between_runs), value.band.floor};
  return locate(*value.committed, measured, uncertain) == Position::inside ? *value.committed
                                                                           : measured;
}

std::optional<ValueJudgement> judge_alone(const Situation& situation, const GatedValue& value) {
  const auto verdict = value.committed
                           ? decide(value.own, {*value.committed, *value.committed, value.band})
                           : settle(Verdict::pass, Record::absent);
  const bool needs_figure = !value.committed || needs_standing(situation);
  if (!verdict || (needs_figure && !enough_to_record(value.own))) return std::nullopt;

  ValueJudgement judged{check_of(value, value.own, value.committed, *verdict)};
  double& measured = *judged.check.measured;
  if (verdict != Verdict::pass) {
    judged.to_record = judged.standing = measured;
    warn_of_noise(situation, value, judged);
    return judged;
  }
  if (is_worse(*value.committed, measured, value.band)) measured = own_figure(value);
  judged.standing = standing_alone(value, measured);
  return judged;
}

// The candidate's figures, had the partner's been `anchor` in every round.
Series paired_series(const Situation& situation, const GatedValue& value, double anchor) {
  Series series = value.own;
  const bool is_exact =
      series.rule == StoppingRule::exact || situation.likeness == Likeness::identical;
  series.rule = is_exact ? StoppingRule::exact : StoppingRule::paired;
  for (std::size_t round = 0; round < series.values.size(); ++round) {
    const double ratio = value.ratios[round];
    series.values[round] = std::isfinite(ratio) && anchor > 0
                               ? anchor * ratio
                               : anchor + series.values[round] - value.partner[round];
  }
  return series;
}

void mark_drift(const GatedValue& value, const Band& band, ValueJudgement& judged) {
  const double own = own_figure(value);
  const bool is_past = is_worse(*value.committed, own, band);
  judged.check.verdict = settle(judged.check.verdict, is_past ? Record::exceeded : Record::holds);
  if (is_past) judged.reasons.emplace_back(reason::Drifted{value.unit, own, *value.committed});
}

std::optional<ValueJudgement> judge_by_reference(const Situation& situation,
                                                 const GatedValue& value) {
  if (!value.committed || !value.partner_committed) return judge_alone(situation, value);
  const Series series = paired_series(situation, value, *value.partner_committed);
  const auto verdict = decide(series, {*value.committed, *value.committed, value.band});
  if (!verdict || (situation.is_recording() && !enough_to_record(series))) return std::nullopt;

  ValueJudgement judged{check_of(value, series, value.committed, *verdict)};
  judged.standing = *judged.check.measured;
  if (verdict == Verdict::pass) {
    mark_drift(value, widened(value.band, drift_beside_reference), judged);
  } else {
    judged.to_record = judged.standing;
  }
  return judged;
}

std::optional<ValueJudgement> judge_by_base(const Situation& situation, const GatedValue& value) {
  const double base = median(value.partner);
  const Series series = paired_series(situation, value, base);
  const Bounds bounds =
      bounds_around_base(base, value.partner_committed, value.committed, value.band);
  const auto verdict = decide(series, bounds);
  const bool is_new = !value.committed && situation.has_profile();
  if (!verdict || (is_new && !enough_to_record(value.own))) return std::nullopt;

  ValueJudgement judged{check_of(value, series, bounds.limit, *verdict)};
  if (bounds.limit != base) {
    judged.reasons.emplace_back(reason::Allowance{value.unit, *value.partner_committed,
                                                  *value.committed, base, bounds.limit});
  }
  if (verdict == Verdict::regressed && !value.partner_committed) {
    judged.reasons.emplace_back(reason::CannotDeclare{});
  }
  // Scaling the base's baseline keeps this machine's drift out of the file, and gives exactly the
  // allowance that the pair needs.
  const bool scales =
      value.committed && value.partner_committed && value.own.rule != StoppingRule::exact;
  judged.standing = scales ? moved_like(*value.partner_committed, base, *judged.check.measured)
                           : estimate(value.own, value.band.better);
  if (!value.committed || verdict != Verdict::pass) {
    if (is_new) judged.check.verdict = settle(*verdict, Record::absent);
    judged.to_record = judged.standing;
    return judged;
  }
  // What passed beside its base must also pass beside itself, once it is kept.
  if (!scales || locate(*value.committed, judged.standing, value.band) != Position::inside) {
    judged.standing = *value.committed;
  }
  mark_drift(value, value.band, judged);
  return judged;
}

std::optional<ValueJudgement> judge_pair(const Situation& situation, Against against,
                                         const GatedValue& value) {
  auto paired = against == Against::base ? judge_by_base(situation, value)
                                         : judge_by_reference(situation, value);
  if (!paired || situation.likeness != Likeness::doubtful || !value.committed ||
      fails(paired->check.verdict, false)) {
    return paired;
  }
  // Both sides may have slowed down together, which only the committed figure can show.
  auto alone = judge_alone(situation, value);
  if (alone && !fails(alone->check.verdict, false)) return paired;
  if (alone) alone->reasons.emplace_back(reason::DriftNotForgiven{});
  return alone;
}

}  // namespace

std::optional<ValueJudgement> judge_value(const Situation& situation, Against against,
                                          const GatedValue& value) {
  const bool is_pair = against == Against::base || against == Against::reference;
  auto judged = is_pair ? judge_pair(situation, against, value) : judge_alone(situation, value);
  // A counter that falls to 0 has usually stopped counting.
  const double before = value.committed.value_or(is_pair ? median(value.partner) : 0);
  if (judged && before > 0 && median(value.own.values) == 0) {
    judged->reasons.emplace_back(reason::FellToZero{value.metric, before});
  }
  return judged;
}

}  // namespace perfband
