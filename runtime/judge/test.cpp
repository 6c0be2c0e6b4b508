#include "judge/test.hpp"

#include <algorithm>
#include <set>

#include "judge/gated_value.hpp"
#include "judge/rule.hpp"
#include "judge/settlement.hpp"
#include "model/relative.hpp"
#include "model/release.hpp"
#include "model/test_result.hpp"

namespace perfband {
namespace {

constexpr double crowded_share = 0.25;

using Cases = std::vector<CaseJudgement>;

template <typename Test>
std::size_t count_cases(const Cases& cases, Test test) {
  return static_cast<std::size_t>(std::count_if(cases.begin(), cases.end(), test));
}

// The baseline's cases, and the base's that any other profile lists.
std::set<std::string> expected_names(const Situation& situation, const TestEvidence& evidence) {
  std::set<std::string> names;
  if (situation.baseline) {
    for (const auto& entry : situation.baseline->cases) names.insert(entry.first);
  }
  for (const auto& [profile, baseline] : situation.other_profiles) {
    for (const auto& name : evidence.partner_names) {
      if (baseline.cases.count(name) != 0) names.insert(name);
    }
  }
  return names;
}

void add_missing_cases(const Situation& situation, const TestEvidence& evidence, Cases& cases) {
  std::set<std::string> unseen = expected_names(situation, evidence);
  for (CaseJudgement& item : cases) {
    if (!item.result.replaces.empty()) unseen.erase(item.result.replaces);
    const bool was_expected = unseen.erase(item.result.name) != 0;
    if (item.result.verdict == Verdict::skipped) {
      item.result.verdict = verdict_without_figure(Status::skipped, was_expected);
    }
  }
  for (const auto& name : unseen) {
    if (evidence.chosen && !evidence.chosen(name)) continue;
    CaseJudgement& item = cases.emplace_back();
    item.result.name = name;
    item.result.verdict = verdict_without_figure(std::nullopt, true);
    item.result.gone = true;
    item.reasons = {reason::NotMeasured{}};
  }
}

// With no baselines, a case that the base lacks has nothing to be slower than, so it is skipped.
// One that the base has, but that could not be paired, stays new and fails until it is accepted.
void settle_by_pair_alone(const Situation& situation, const TestEvidence& evidence,
                          TestJudgement& judged) {
  std::set<std::string> only_in_base(evidence.partner_names.begin(), evidence.partner_names.end());
  const auto* base = std::get_if<BaseBuild>(&situation.partner);
  for (CaseJudgement& item : judged.cases) {
    const bool in_base = only_in_base.erase(item.result.name) != 0;
    if (item.result.verdict != Verdict::new_case) continue;
    item.reasons.insert(item.reasons.begin(), in_base ? Reason(reason::UnpairedWithoutProfile{})
                                                      : Reason(reason::NothingToCompareWith{}));
    if (in_base && (base == nullptr || base->accepted.uncompared.count(item.result.name) == 0))
      continue;
    item.result.verdict = Verdict::skipped;
    for (Check& check : item.result.checks) check.verdict = Verdict::skipped;
  }
  const References references(situation.policy.reference, evidence.partner_names);
  reason::OnlyInBase dropped{{}, situation.other_profiles.empty()};
  for (const auto& name : only_in_base) {
    if (evidence.chosen && !evidence.chosen(name)) continue;
    if (!references.includes(name)) dropped.names.push_back(name);
  }
  if (!dropped.names.empty()) judged.reasons.emplace_back(dropped);
}

bool rules_out_layout(const CaseJudgement& item) {
  if (item.result.verdict != Verdict::regressed) return false;
  const Check& check = item.result.checks[0];
  return item.was_shifted || !is_paired(item.result) || check.verdict != Verdict::regressed ||
         !check.metric.empty() || check.unit != "s" || change_of(check) >= largest_layout_effect;
}

// A mistyped pattern that was meant to tighten a band would otherwise go unnoticed.
void note_unused_patterns(const Policy& policy, TestJudgement& judged) {
  const auto& rules = policy.case_tolerances;
  for (auto rule = rules.begin(); rule != rules.end(); ++rule) {
    const auto is_its = [&](const CaseJudgement& item) {
      const auto matches = [&](const CaseTolerance& each) {
        return each.matches(item.result.name);
      };
      return std::find_if(rules.begin(), rules.end(), matches) == rule;
    };
    if (std::none_of(judged.cases.begin(), judged.cases.end(), is_its)) {
      judged.reasons.emplace_back(reason::UnusedPattern{rule->pattern});
    }
  }
}

void add_remarks(const Situation& situation, const TestEvidence& evidence, TestJudgement& judged) {
  if (!evidence.chosen) note_unused_patterns(situation.policy, judged);
  Reasons& reasons = judged.reasons;
  for (const std::string key : {"device", "driver", "compiler"}) {
    if (!situation.baseline || situation.purpose == Purpose::record_anew) break;
    const std::string before = fact(situation.baseline->measured_with, key);
    const std::string now = fact(situation.built_with, key);
    if (!before.empty() && !now.empty() && before != now) {
      const bool is_other_release =
          key == "compiler" && situation.kind != TestKind::kernels &&
          judged.against != Against::base &&
          has_other_compiler(situation.baseline->measured_with, situation.built_with);
      const reason::FactChanged change{key, before, now};
      reasons.push_back(is_other_release ? Reason(reason::UnrecordedCompiler{change}) : change);
    }
  }
  if (situation.device == DeviceKind::unnamed && situation.is_recording()) {
    reasons.emplace_back(reason::DeviceUnconfirmed{situation.profile});
  }
  if (situation.kind == TestKind::host && !evidence.named_device.empty() &&
      evidence.named_device != cpu_device) {
    reasons.emplace_back(reason::DeviceOfHostTest{evidence.named_device});
  }
  const bool has_partner = judged.against > Against::baseline;
  if (has_partner && situation.likeness == Likeness::identical && !fails(judged.verdict, false)) {
    reasons.emplace_back(reason::Identical{});
  }
  if (judged.against == Against::baseline && situation.is_keepable && !situation.is_recording() &&
      !situation.has_base()) {
    reasons.emplace_back(reason::NoReference{});
  }
  if (situation.kind != TestKind::host || judged.verdict != Verdict::regressed) return;
  if (!has_partner && evidence.crowding >= crowded_share) {
    reasons.emplace_back(reason::Crowded{evidence.crowding});
  }
  if (situation.likeness != Likeness::identical &&
      count_cases(judged.cases, rules_out_layout) == 0) {
    reasons.emplace_back(reason::MaybeLayout{});
  }
}

void skip(const Situation& situation, Reason obstacle, TestJudgement& judged) {
  judged.verdict = situation.skips == Skips::fail ? Verdict::error : Verdict::skipped;
  judged.cause = {std::move(obstacle)};
  if (situation.skips == Skips::fail) judged.cause.emplace_back(reason::StrictSkip{});
}

}  // namespace

TestJudgement judge_skipped(const Situation& situation, Reason obstacle) {
  TestJudgement judged;
  judged.advisory = is_advisory(situation);
  skip(situation, std::move(obstacle), judged);
  return judged;
}

std::optional<Reason> baseline_obstacle(const Situation& situation) {
  // Where a card's driver is broken, both sides of a pair fall back alike, and would pass.
  if (situation.device == DeviceKind::software && !situation.has_profile()) {
    return reason::UnrecordedSoftware{fact(situation.built_with, "device"), situation.profile};
  }
  if (situation.device == DeviceKind::unnamed && !situation.has_profile()) {
    return reason::UnrecordedDevice{situation.profile};
  }
  if (!situation.baseline || situation.purpose == Purpose::record_anew) return std::nullopt;
  const Facts& recorded = situation.baseline->measured_with;
  if (situation.device == DeviceKind::unnamed &&
      recorded.count("device") + recorded.count("driver") != 0) {
    return reason::DeviceGone{situation.profile};
  }
  const std::string build_type = fact(situation.built_with, "build_type");
  if (build_type_conflict(recorded, build_type).empty()) return std::nullopt;
  return reason::OtherBuildType{fact(recorded, "build_type"), build_type};
}

TestJudgement judge_test(const Situation& situation, TestEvidence evidence) {
  if (evidence.cases.empty() && evidence.chosen) {
    return judge_skipped(situation, reason::NoCaseChosen{});
  }
  TestJudgement judged;
  judged.advisory = is_advisory(situation);
  judged.reasons = unreviewed_changes(situation);
  Cases& cases = judged.cases = std::move(evidence.cases);
  const auto was_run = [](const CaseJudgement& item) {
    return item.result.rounds > 0 || fails(item.result.verdict, false);
  };
  if (count_cases(cases, was_run) == 0) {
    const reason::MeasuredNothing nothing{evidence.has_filter, !situation.policy.reference.empty()};
    judged.cause = {cases.empty() ? Reason(nothing) : Reason(reason::SkippedEveryCase{})};
    return judged;
  }
  judged.measured = true;
  for (const CaseJudgement& item : cases) {
    if (!item.result.checks.empty()) judged.against = std::max(judged.against, item.against);
  }
  const auto* lacking = std::get_if<BaseWithoutTest>(&situation.partner);
  const bool pair_alone = !situation.has_profile() && (judged.against == Against::base ||
                                                       (lacking != nullptr && lacking->is_added));
  if (pair_alone) settle_by_pair_alone(situation, evidence, judged);
  add_missing_cases(situation, evidence, cases);

  judged.verdict = Verdict::skipped;
  for (const CaseJudgement& item : cases) {
    judged.verdict = worse_of(judged.verdict, verdict_for_test(item.result), judged.advisory);
  }
  if (pair_alone && situation.likeness == Likeness::doubtful &&
      !fails(judged.verdict, judged.advisory)) {
    judged.verdict = Verdict::error;
    judged.cause = {reason::NoIndependentBase{}};
  } else if (!situation.has_profile() && !pair_alone && judged.verdict == Verdict::new_case) {
    skip(situation, reason::NoProfile{situation.absent_folder, situation.kind == TestKind::kernels},
         judged);
  }
  add_remarks(situation, evidence, judged);
  return judged;
}

}  // namespace perfband
