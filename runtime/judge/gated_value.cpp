#include "judge/gated_value.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "judge/acceptance.hpp"
#include "judge/settlement.hpp"
#include "model/release.hpp"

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
double passing_figure(const Series& series, Better better) {
  if (series.rule != StoppingRule::quiet) return estimate(series, better);
  return quantile(series.values, better == Better::lower ? 0 : 1);
}

double own_figure(const GatedValue& value) { return passing_figure(value.own, value.band.better); }

// Whether a program's time shows that it is no slower than the one that gave `figure`.
bool confirms(double figure, const Series& series, Band band) {
  band.tolerance = std::min(band.tolerance, least_move_between_runs);
  return !is_worse(figure, passing_figure(series, band.better), band);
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
  if (situation.is_keepable && value.takes_turns && value.own.rule == StoppingRule::quiet) return;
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

ValueAnswer judge_alone(const Situation& situation, const GatedValue& value) {
  const auto verdict = value.committed
                           ? decide(value.own, {*value.committed, *value.committed, value.band})
                           : settle(Verdict::pass, Record::absent);
  const bool needs_figure = !value.committed || needs_standing(situation);
  if (!verdict || (needs_figure && !enough_to_record(value.own))) return NextRound::as_built;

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
  if (series.rule != StoppingRule::exact) series.rule = StoppingRule::paired;
  for (std::size_t round = 0; round < series.values.size(); ++round) {
    const double ratio = value.ratios[round];
    series.values[round] = std::isfinite(ratio) && anchor > 0
                               ? anchor * ratio
                               : anchor + series.values[round] - value.partner.values[round];
  }
  // The same bytes are no slower. They are still measured, in case they read something else too.
  const double middle = median(series.values);
  const bool is_counter = value.unit.empty() && !value.metric.empty();
  if (situation.likeness == Likeness::identical &&
      (is_counter ? locate(anchor, middle, value.band) == Position::inside
                  : measure_alike(anchor, middle, value.band))) {
    return {StoppingRule::exact, {anchor}};
  }
  return series;
}

// Takes out of a pair's figures what holds only in the layout that it was built in. False while
// that needs more rounds in other layouts.
bool correct_for_layout(const GatedValue& value, double anchor, const Bounds& bounds,
                        Series& series, Reasons& reasons) {
  if (!value.layouts) return true;
  const double as_built = median(series.values);
  const auto answer = figure_over_layouts(*value.layouts, series, anchor, bounds);
  if (const auto* figure = std::get_if<double>(&answer)) {
    for (double& each : series.values) each *= *figure / as_built;
    if (position_of(as_built, bounds) != position_of(*figure, bounds)) {
      reasons.emplace_back(
          reason::LayoutOnly{value.metric, as_built / anchor - 1, *figure / anchor - 1});
    }
  }
  return !std::holds_alternative<AwaitsLayouts>(answer);
}

Check paired_check(const GatedValue& value, const Series& series, double baseline,
                   Verdict verdict) {
  Check check = check_of(value, series, baseline, verdict);
  check.scaled = std::exchange(check.measured, median(value.own.values));
  check.partner = median(value.partner.values);
  return check;
}

void mark_drift(const GatedValue& value, double own, const Band& band, ValueJudgement& judged) {
  const bool is_past = is_worse(*value.committed, own, band);
  judged.check.verdict = settle(judged.check.verdict, is_past ? Record::exceeded : Record::holds);
  if (is_past) judged.reasons.emplace_back(reason::Drifted{value.unit, own, *value.committed});
}

// Where a rebuilt commit stands, as far as its time shows. A figure that it cannot hold is not its.
std::optional<double> standing_by_time(const GatedValue& value) {
  if (confirms(*value.committed, value.partner, value.band)) return value.committed;
  const double figure = passing_figure(value.partner, value.band.better);
  const bool holds =
      has_waited_enough(value.partner) && !is_worse(*value.committed, figure, value.band);
  return holds ? std::optional(figure) : std::nullopt;
}

ValueAnswer judge_by_reference(const Situation& situation, const GatedValue& value) {
  if (!value.committed || !value.partner_committed) return judge_alone(situation, value);
  const auto standing = value.partner_is_proven ? value.partner_committed : standing_by_time(value);
  if (!standing && !has_waited_enough(value.partner)) return NextRound::as_built;
  const double anchor = standing.value_or(*value.committed);
  const Bounds bounds{*value.committed, *value.committed, value.band};
  Series series = paired_series(situation, value, anchor);
  Reasons reasons;
  if (!correct_for_layout(value, anchor, bounds, series, reasons)) return NextRound::in_next_layout;
  const auto verdict = decide(series, bounds);
  if (!verdict || (situation.is_recording() && !enough_to_record(series)))
    return NextRound::as_built;

  ValueJudgement judged{paired_check(value, series, *value.committed, *verdict)};
  judged.reasons = reasons;
  judged.standing = judged.check.scaled;
  judged.partner_standing = standing;
  if (verdict == Verdict::pass) {
    mark_drift(value, value.own_best.value_or(own_figure(value)),
               widened(value.band, drift_beside_reference), judged);
  } else {
    judged.to_record = judged.standing;
  }
  return judged;
}

ValueAnswer judge_by_base(const Situation& situation, const GatedValue& value) {
  const double base = median(value.partner.values);
  Series series = paired_series(situation, value, base);
  Bounds bounds = bounds_around_base(base, value.partner_committed, value.committed, value.band);
  Reasons reasons;
  if (bounds.limit != base) {
    reasons.emplace_back(reason::Allowance{value.unit, *value.partner_committed, *value.committed,
                                           base, bounds.limit});
  } else if (!value.partner_committed) {
    const double accepted = after_accepted(std::get<BaseBuild>(situation.partner).accepted.slower,
                                           value.case_name, value.metric, base);
    if (is_worse(base, accepted, {0, 0, value.band.better})) {
      bounds.limit = accepted;
      reasons.emplace_back(reason::AcceptedAllowance{value.unit, base, accepted});
    }
  }
  if (!correct_for_layout(value, base, bounds, series, reasons)) return NextRound::in_next_layout;
  const auto verdict = decide(series, bounds);
  const bool is_new = !value.committed && situation.has_profile();
  if (!verdict || (is_new && !enough_to_record(value.own))) return NextRound::as_built;

  ValueJudgement judged{paired_check(value, series, bounds.limit, *verdict)};
  judged.reasons = reasons;
  if (verdict == Verdict::regressed && !value.partner_committed) {
    judged.reasons.emplace_back(reason::CannotDeclare{});
  }
  // Scaling the base's baseline keeps this machine's drift out of the file, and gives exactly the
  // allowance that the pair needs.
  const bool scales =
      value.committed && value.partner_committed && value.own.rule != StoppingRule::exact;
  double standing = scales ? moved_like(*value.partner_committed, base, *judged.check.scaled)
                           : estimate(value.own, value.band.better);
  if (!value.committed || verdict != Verdict::pass) {
    if (is_new) judged.check.verdict = settle(*verdict, Record::absent);
    judged.to_record = standing;
  } else {
    // What passed beside its base must also pass beside itself, once it is kept.
    if (!scales || locate(*value.committed, standing, value.band) != Position::inside) {
      standing = *value.committed;
    }
    mark_drift(value, own_figure(value), value.band, judged);
  }
  // The base may be slower than its own baseline says, so the pair does not show where this stands.
  if (confirms(standing, value.own, value.band)) judged.standing = standing;
  const bool waits =
      !judged.standing && needs_standing(situation) && !has_waited_enough(value.partner);
  if (waits) return NextRound::as_built;
  return judged;
}

// Why the partner's time does not let the pair vouch for the committed figure, if it does not.
std::optional<reason::NotReproduced> distance_from_record(const GatedValue& value, Against against,
                                                          const ValueJudgement& paired) {
  if (!value.partner_is_proven && value.partner_committed && !paired.partner_standing) {
    return reason::NotReproduced{value.unit, passing_figure(value.partner, value.band.better),
                                 *value.committed, value.band.tolerance, true};
  }
  if (!value.partner_best) return std::nullopt;
  double record = value.partner_committed.value_or(*value.committed);
  // A change may record the machine anew, which its diff shows.
  if (against == Against::base && is_worse(record, *value.committed, {0, 0, value.band.better})) {
    record = *value.committed;
  }
  Band limit = value.band;
  limit.tolerance = std::max(limit.tolerance, value.max_drift.value_or(default_max_drift));
  if (!is_worse(record, *value.partner_best, limit)) return std::nullopt;
  return reason::NotReproduced{value.unit, *value.partner_best, record, limit.tolerance};
}

// The committed figure decides, and the partner is only shown.
ValueAnswer judge_despite_partner(const Situation& situation, const GatedValue& value) {
  ValueAnswer answer = judge_alone(situation, value);
  if (auto* judged = std::get_if<ValueJudgement>(&answer))
    judged->check.partner = median(value.partner.values);
  return answer;
}

ValueAnswer judge_pair(const Situation& situation, Against against, const GatedValue& value) {
  const bool is_in_doubt = situation.likeness == Likeness::doubtful && value.committed;
  if (is_in_doubt && situation.is_recording()) return judge_despite_partner(situation, value);
  ValueAnswer by_pair = against == Against::base ? judge_by_base(situation, value)
                                                 : judge_by_reference(situation, value);
  auto* paired = std::get_if<ValueJudgement>(&by_pair);
  if (paired == nullptr || !value.committed || fails(paired->check.verdict, false)) return by_pair;
  const auto distance = distance_from_record(value, against, *paired);
  if (!is_in_doubt && !distance) return by_pair;
  if (!is_in_doubt && !value.max_drift) {
    paired->reasons.emplace_back(reason::NotReproducedYet{*distance});
    return by_pair;
  }

  // Both sides may have slowed down together, which only the committed figure can show.
  ValueAnswer by_record = judge_despite_partner(situation, value);
  if (auto* alone = std::get_if<ValueJudgement>(&by_record)) {
    alone->partner_standing = paired->partner_standing;
    if (!fails(alone->check.verdict, false)) {
      const bool pair_agrees = !distance && paired->check.verdict != Verdict::improved;
      return pair_agrees ? by_pair : by_record;
    }
    if (is_in_doubt) alone->reasons.emplace_back(reason::DriftNotForgiven{});
  }
  if (is_in_doubt) return by_record;
  if (!has_waited_enough(value.partner)) return NextRound::as_built;
  ValueJudgement unvouched{check_of(value, value.own, value.committed, Verdict::unsteady)};
  unvouched.check.partner = paired->check.partner;
  unvouched.partner_standing = paired->partner_standing;
  unvouched.reasons = {*distance};
  return unvouched;
}

// A count that repeats exactly, or a ratio within one program, does not follow the machine.
bool follows_machine(const GatedValue& value) {
  const auto [low, high] = std::minmax_element(value.own.values.begin(), value.own.values.end());
  return value.own.rule != StoppingRule::paired && (value.unit == "s" || *low != *high);
}

// What else than the code may have moved a figure out of its band.
std::optional<Reason> other_cause(const Situation& situation, Against against,
                                  const GatedValue& value) {
  if (against == Against::base || !value.committed) return std::nullopt;
  const Facts& recorded = situation.baseline->measured_with;
  if (has_other_compiler(recorded, situation.built_with)) {
    return reason::OtherCompiler{fact(recorded, "compiler"),
                                 fact(situation.built_with, "compiler")};
  }
  if (value.lacks_reference && situation.kind == TestKind::host && follows_machine(value) &&
      !is_past_any_machine(value.own, {*value.committed, *value.committed, value.band})) {
    return reason::MaybeMachine{};
  }
  return std::nullopt;
}

bool is_borderline(const Check& check) {
  if (check.verdict != Verdict::pass && check.verdict != Verdict::drifted) return false;
  return check.interval && check.baseline &&
         (is_worse(*check.baseline, check.interval->low, check.band) ||
          is_worse(*check.baseline, check.interval->high, check.band));
}

}  // namespace

bool measure_alike(double partner, double own, Band band) {
  band.tolerance = std::max(band.tolerance, largest_layout_effect);
  return locate(partner, own, band) == Position::inside;
}

ValueAnswer judge_value(const Situation& situation, Against against, const GatedValue& value) {
  const bool is_pair = against == Against::base || against == Against::reference;
  ValueAnswer answer =
      is_pair ? judge_pair(situation, against, value) : judge_alone(situation, value);
  auto* judged = std::get_if<ValueJudgement>(&answer);
  if (judged == nullptr) return answer;
  Verdict& verdict = judged->check.verdict;
  if (verdict == Verdict::regressed || verdict == Verdict::improved) {
    if (auto cause = other_cause(situation, against, value)) {
      judged->reasons.insert(judged->reasons.begin(), *std::move(cause));
      // An update is asked to record what it finds, unless the program is known to be unchanged.
      const bool needs_proof = !situation.is_recording() || situation.is_origin;
      if (verdict == Verdict::regressed && needs_proof) verdict = Verdict::unsteady;
    }
  }
  if (is_borderline(judged->check)) judged->reasons.emplace_back(reason::Borderline{value.metric});
  // A counter that falls to 0 has usually stopped counting.
  const double before = value.committed.value_or(is_pair ? median(value.partner.values) : 0);
  if (before > 0 && median(value.own.values) == 0) {
    judged->reasons.emplace_back(reason::FellToZero{value.metric, before});
  }
  return answer;
}

}  // namespace perfband
