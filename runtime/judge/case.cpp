#include "judge/case.hpp"

#include <algorithm>
#include <cmath>

#include "base/quantity.hpp"
#include "judge/disturbance.hpp"
#include "judge/gathering.hpp"
#include "judge/settlement.hpp"
#include "model/samples.hpp"

namespace perfband {
namespace {

// By how much more than its band a case must differ, before its order or its tail is suspected.
constexpr double order_margin = 0.05;
constexpr double tail_margin = 0.15;
constexpr std::size_t rounds_spoiled_for_good = 3;

// Four digits, unless the band is so tight that they would fail the very figure they stand for.
double rounded_for_baseline(double value, const GatedValue& gated) {
  return gated.band.tolerance >= 1e-3 ? as_stored(value, gated.unit) : value;
}

void set_figure(Expectation& holder, const std::string& metric, double value) {
  if (metric.empty()) {
    (holder.ratio ? holder.ratio : holder.median) = value;
  } else {
    holder.metrics[metric] = value;
  }
}

// Where a side has no standing for one of a case's values, it has none for the case.
void add_standing(std::optional<Expectation>& standing, const std::string& metric,
                  std::optional<double> value) {
  if (!value) standing.reset();
  if (standing) set_figure(*standing, metric, *value);
}

class CaseJudge {
 public:
  CaseJudge(const Situation& situation, const CaseBasis& basis, const CaseEvidence& evidence)
      : situation_(situation), basis_(basis), against_(basis.against) {
    for (const Reading& reading : evidence)
      (reading.layout ? on_copies_ : evidence_).push_back(&reading);
  }

  std::variant<CaseJudgement, MeasureAgain> run() {
    const Case& last = evidence_.back()->candidate;
    const auto flaw = flaw_of(last, basis_.policy);
    if (!flaw) check_partner();
    sort_readings();
    if (flaw) return without_figure(last, *flaw);

    MeasureAgain again{Order::any, sound_.empty() || sound_.back() != evidence_.back()};
    auto judged = decide_from(sound_, seconds_);
    if (const auto change = change_with_order(judged)) {
      again.order = Order::after_earlier_cases;
      judged = decide_in_order(*change);
    }
    again.in_next_layout = next_round_ == NextRound::in_next_layout;
    if (!judged && !again.in_next_layout) judged = spoiled_for_good();
    if (judged) return *std::move(judged);
    return again;
  }

 private:
  [[nodiscard]] bool is_paired() const {
    return against_ == Against::base || against_ == Against::reference;
  }

  // A partner that fails is dropped, since the change may be the fix. The budget then starts anew.
  void check_partner() {
    for (const Reading* each : evidence_) {
      const Reading& reading = *each;
      if (!is_paired()) return;
      const Case* partner = reading.partner ? &*reading.partner : nullptr;
      if (partner != nullptr) {
        partners_flaw_ = flaw_of(*partner, basis_.policy);
        if (!partners_flaw_) {
          partners_flaw_ = mismatch_of(expectation_of(*partner), expectation_of(reading.candidate),
                                       basis_.policy);
        }
        if (!partners_flaw_) continue;
      }
      against_ = basis_.committed ? Against::baseline : Against::nothing;
      budget_start_ = &reading;
    }
  }

  void sort_readings() {
    for (const Reading* each : evidence_) {
      const Reading& reading = *each;
      seconds_ = (&reading == budget_start_ ? 0 : seconds_) + reading.seconds;
      const bool is_usable =
          &reading != evidence_.back() || !flaw_of(reading.candidate, basis_.policy).has_value();
      discards_.push_back(is_usable ? disturbance_in(reading, situation_, basis_, is_paired())
                                    : std::nullopt);
      if (discards_.back()) {
        spoiled_ = {spoiled_ ? spoiled_->rounds + 1 : 1, *discards_.back()};
      } else if (is_usable) {
        sound_.push_back(&reading);
      }
    }
    if (!is_lasting_gain_in_clock(discards_)) return;
    sound_ = evidence_;
    spoiled_.reset();
    discards_.assign(discards_.size(), std::nullopt);
  }

  [[nodiscard]] CaseJudgement blank() const {
    CaseJudgement judged;
    judged.against = against_;
    judged.was_shifted =
        std::any_of(on_copies_.begin(), on_copies_.end(),
                    [](const Reading* reading) { return reading->layout->is_shifted; });
    judged.result.name = evidence_.back()->candidate.name;
    judged.result.rounds = static_cast<int>(sound_.size());
    for (std::size_t round = 0; round < evidence_.size(); ++round) {
      const Reading& reading = *evidence_[round];
      if (!reading.card_before) continue;
      judged.result.card_rounds.push_back({*reading.card_before, reading.candidate.card,
                                           reading.partner ? reading.partner->card : CardState(),
                                           ""});
      judged.discards.push_back(discards_[round]);
    }
    return judged;
  }

  [[nodiscard]] CaseJudgement without_figure(const Case& last, const reason::Flaw& flaw) const {
    CaseJudgement judged = blank();
    judged.reasons = {flaw};
    judged.result.verdict = verdict_without_figure(last.status, basis_.committed.has_value());
    if (judged.result.verdict == Verdict::missing) {
      judged.reasons = {reason::SkippedDespiteBaseline{last.message}};
    }
    return judged;
  }

  [[nodiscard]] std::optional<CaseJudgement> spoiled_for_good() const {
    const std::size_t enough = basis_.alone == StoppingRule::exact ? 1 : rounds_spoiled_for_good;
    if (!spoiled_ || spoiled_->rounds < enough || seconds_ < situation_.budget) return std::nullopt;
    CaseJudgement judged = blank();
    judged.result.verdict = Verdict::unsteady;
    judged.reasons = {spoiled_->last};
    judged.result.rounds += static_cast<int>(spoiled_->rounds);
    const Case& last = evidence_.back()->candidate;
    judged.result.checks.push_back(
        {"", last.unit, figure_in(basis_.committed, ""), last.median, std::nullopt,
         main_band(basis_.policy, basis_.committed.value_or(expectation_of(last))),
         Verdict::unsteady});
    return judged;
  }

  std::optional<CaseJudgement> decide_from(const Readings& readings, double seconds) {
    if (readings.empty()) return std::nullopt;
    const Case& latest = readings.back()->candidate;
    Expectation record = expectation_of(latest);
    const auto mismatch =
        basis_.committed ? mismatch_of(*basis_.committed, record, basis_.policy) : std::nullopt;
    // A kernel's baseline holds all its figures, gated or not.
    if (latest.median) record.metrics.clear();
    std::optional<Expectation> standing = record;
    std::optional<Expectation> partner_standing = basis_.partner_committed;
    std::vector<ValueJudgement> values;
    const SortedReadings sorted{readings, on_copies_, seconds, is_paired()};
    for (const GatedValue& value :
         gated_values(situation_, basis_, sorted, mismatch ? std::nullopt : basis_.committed)) {
      ValueAnswer answer = judge_value(situation_, against_, value);
      auto* judged = std::get_if<ValueJudgement>(&answer);
      if (judged == nullptr) {
        next_round_ = std::get<NextRound>(answer);
        return std::nullopt;
      }
      // A figure that passed keeps its committed value, so that updates cannot let it creep.
      const double stored =
          judged->to_record ? rounded_for_baseline(*judged->to_record, value) : *value.committed;
      if (latest.median) set_figure(record, value.metric, stored);
      add_standing(standing, value.metric,
                   judged->to_record && judged->standing ? stored : judged->standing);
      add_standing(partner_standing, value.metric, judged->partner_standing);
      values.push_back(std::move(*judged));
    }

    CaseJudgement judged = combined(values, mismatch);
    CaseResult& result = judged.result;
    const auto is_unsteady = [](const Check& check) { return check.verdict == Verdict::unsteady; };
    if (std::any_of(result.checks.begin(), result.checks.end(), is_unsteady)) {
      if (!has_reason<reason::NotReproduced>(judged.reasons) &&
          !has_reason<reason::MaybeMachine>(judged.reasons) &&
          !has_reason<reason::OtherCompiler>(judged.reasons)) {
        judged.reasons.insert(judged.reasons.begin(), reason::TooUnsteady{});
      }
    } else if (result.verdict == Verdict::pass || result.verdict == Verdict::drifted) {
      if (basis_.committed && standing) judged.to_keep = {*basis_.committed, *standing};
    } else if (situation_.has_profile() || !is_paired()) {
      result.record = record;
      if (standing) judged.to_keep = {record, *standing};
    }
    if (basis_.committed && partner_standing)
      judged.partner_to_keep = {*basis_.committed, *partner_standing};
    explain(judged, readings);
    return judged;
  }

  [[nodiscard]] CaseJudgement combined(const std::vector<ValueJudgement>& values,
                                       const std::optional<reason::Flaw>& mismatch) const {
    CaseJudgement judged = blank();
    CaseResult& result = judged.result;
    if (mismatch) judged.reasons.emplace_back(*mismatch);
    for (const ValueJudgement& value : values) {
      Check& check = result.checks.emplace_back(value.check);
      if (mismatch) check.verdict = Verdict::error;
      judged.reasons.insert(judged.reasons.end(), value.reasons.begin(), value.reasons.end());
    }
    result.verdict = verdict_of(result.checks, basis_.policy.advisory);
    if (situation_.has_base()) result.pairing = is_paired() ? Pairing::paired : Pairing::unpaired;
    if (std::holds_alternative<KeptReference>(situation_.partner)) {
      result.pairing = is_paired() ? Pairing::reference : Pairing::unpaired;
      if (basis_.against == Against::baseline &&
          !has_reason<reason::MaybeMachine>(judged.reasons)) {
        judged.reasons.emplace_back(reason::NotInReference{});
      }
    }
    if (partners_flaw_) judged.reasons.emplace_back(reason::Unpaired{*partners_flaw_});
    return judged;
  }

  void explain(CaseJudgement& judged, const Readings& readings) const {
    const Case& latest = readings.back()->candidate;
    const Verdict verdict = judged.result.verdict;
    Reasons& reasons = judged.reasons;
    const auto before = is_paired() ? expectation_of(*readings.back()->partner) : basis_.committed;
    if (before && (verdict == Verdict::regressed || verdict == Verdict::improved)) {
      reasons.insert(reasons.begin(), reason::WorkChanged{before->breakdown, latest.breakdown});
    }
    if (!fails(verdict, false)) note_tail(judged, readings);
    note_rounding(judged, readings);
    if (spoiled_) reasons.emplace_back(*spoiled_);
    const auto had_company = [](const Reading* reading) { return reading->busy_neighbours > 0; };
    if (basis_.policy.shared_gpu && std::any_of(readings.begin(), readings.end(), had_company)) {
      reasons.emplace_back(reason::SharedGpu{});
    }
    const bool shows_cycles = verdict != Verdict::pass || basis_.alone != StoppingRule::exact;
    if (shows_cycles && latest.clock_hz && latest.unit == "s") {
      reasons.emplace_back(reason::Cycles{*judged.result.checks[0].measured, *latest.clock_hz});
    }
    for (const auto& note : latest.notes) reasons.emplace_back(reason::Said{note});
    for (const auto& [metric, note] : latest.metric_notes) {
      if (basis_.policy.metrics.count(metric) != 0) reasons.emplace_back(reason::Said{note});
    }
  }

  static void note_rounding(CaseJudgement& judged, const Readings& readings) {
    const Case& latest = readings.back()->candidate;
    // A figure that ends in a 0 seems to have fewer digits than it has.
    double digit = latest.last_digit;
    for (const Reading* reading : readings) digit = std::min(digit, reading->candidate.last_digit);
    if (digit == 0 || latest.median.value_or(0) == 0) return;
    const Band& band = judged.result.checks[0].band;
    const double share = digit / std::abs(*latest.median);
    if (share > band.tolerance && digit > band.floor) {
      judged.reasons.emplace_back(reason::FewDigits{latest.unit, digit, share});
    }
  }

  // The median hides a slowdown in fewer than half of the samples.
  void note_tail(CaseJudgement& judged, const Readings& readings) const {
    const Band& band = judged.result.checks[0].band;
    if (!is_paired() || band.better != Better::lower || basis_.policy.metrics.count("p95") != 0) {
      return;
    }
    std::vector<double> changes;
    for (const Reading* reading : readings) {
      const auto& now = reading->candidate.tail;
      const auto& before = reading->partner->tail;
      if (!now || !before || *before <= 0) return;
      changes.push_back(*now / *before / ratio_in(*reading, "") - 1);
    }
    if (quantile(changes, 0) > band.tolerance + tail_margin) {
      judged.reasons.emplace_back(reason::TailMoved{median(changes)});
    }
  }

  struct OrderEffect {
    double change = 0;
    // It would pass but for the order, and no figure of one group is among the other's.
    bool is_shown = false;
  };

  // Reruns leave out the cases that are decided. If that changes this one, they say nothing of it.
  [[nodiscard]] std::optional<OrderEffect> change_with_order(
      const std::optional<CaseJudgement>& judged) const {
    if (!judged || !sound_.back()->candidate.median) return std::nullopt;
    std::vector<double> in_order;
    std::vector<double> apart;
    for (const Reading* reading : sound_) {
      const double figure = is_paired() ? ratio_in(*reading, "") : *reading->candidate.median;
      if (!std::isfinite(figure)) return std::nullopt;
      (reading->order == Order::any ? apart : in_order).push_back(figure);
    }
    if (in_order.empty() || apart.empty()) return std::nullopt;
    const Band& band = judged->result.checks[0].band;
    const Band wide{band.tolerance + order_margin, is_paired() ? 0 : band.floor, band.better};
    const Position position = locate(median(apart), median(in_order), wide);
    const bool could_overturn = judged->result.verdict == Verdict::regressed
                                    ? position == Position::better
                                    : position == Position::worse;
    const auto change = relative_change(median(apart), median(in_order));
    if (!could_overturn || !change) return std::nullopt;
    const bool are_apart =
        quantile(apart, 1) < quantile(in_order, 0) || quantile(in_order, 1) < quantile(apart, 0);
    return OrderEffect{*change, are_apart && judged->result.verdict != Verdict::regressed};
  }

  std::optional<CaseJudgement> decide_in_order(const OrderEffect& effect) {
    Readings readings;
    double seconds = 0;
    for (const Reading* reading : sound_) {
      if (reading->order == Order::any) continue;
      readings.push_back(reading);
      seconds += reading->seconds;
    }
    auto judged = decide_from(readings, seconds);
    if (judged && judged->result.verdict == Verdict::regressed && effect.is_shown) {
      judged->reasons.emplace_back(reason::DependsOnOrder{effect.change});
    }
    return judged;
  }

  const Situation& situation_;
  const CaseBasis& basis_;
  Readings evidence_;  // As built.
  Readings on_copies_;
  NextRound next_round_ = NextRound::as_built;
  Against against_;
  std::optional<reason::Flaw> partners_flaw_;
  const Reading* budget_start_ = nullptr;
  Readings sound_;
  std::vector<std::optional<reason::Disturbance>> discards_;  // One for each reading.
  std::optional<reason::Discarded> spoiled_;
  double seconds_ = 0;
};

}  // namespace

std::variant<CaseJudgement, MeasureAgain> judge_case(const Situation& situation,
                                                     const CaseBasis& basis,
                                                     const CaseEvidence& evidence) {
  return CaseJudge(situation, basis, evidence).run();
}

}  // namespace perfband
