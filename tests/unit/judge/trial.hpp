#pragma once

#include <algorithm>
#include <functional>

#include "judge/test.hpp"
#include "support.hpp"

namespace perfband {

inline Case timed(double seconds, const std::string& name = "case") {
  Case result;
  result.name = name;
  result.median = seconds;
  return result;
}

inline Baseline baseline_of(double seconds) {
  Baseline baseline;
  baseline.cases["case"].expected = expectation_of(timed(seconds));
  return baseline;
}

inline KeptReference reference_at(double entry, double standing) {
  return {{{"case", {expectation_of(timed(entry)), expectation_of(timed(standing))}}}};
}

/// One that is not known to be the figure's origin.
inline KeptReference rebuilt_commit_at(double entry) {
  KeptReference commit = reference_at(entry, entry);
  commit.cases.at("case").is_proven = false;
  return commit;
}

/// A test whose one case has that baseline.
inline Situation situation_with(double baseline, TestKind kind = TestKind::host) {
  Situation situation;
  situation.kind = kind;
  situation.profile = "here";
  situation.budget = 10;
  situation.baseline = baseline_of(baseline);
  situation.policy.max_drift = situation.baseline->policy.max_drift = default_max_drift;
  return situation;
}

using Script = std::function<Reading(int round, Order asked_for)>;

/// Each round is charged 50 ms.
inline CaseJudgement judge_script(const Situation& situation, const Script& script,
                                  std::size_t suite_size = 1) {
  CaseEvidence evidence;
  Order order = Order::after_earlier_cases;
  for (int round = 0; round < 2000; ++round) {
    evidence.push_back(script(round, order));
    evidence.back().seconds = 0.05;
    const auto answer =
        judge_case(situation, basis_of(situation, evidence[0].candidate, suite_size), evidence);
    if (const auto* judged = std::get_if<CaseJudgement>(&answer)) return *judged;
    order = std::get<MeasureAgain>(answer).order;
  }
  throw std::logic_error("the judge never decided");
}

inline CaseJudgement judge_rounds(const Situation& situation,
                                  const std::function<Reading(int)>& reading_of) {
  return judge_script(situation, [&](int round, Order) { return reading_of(round); });
}

inline CaseJudgement judge_pairs(const Situation& situation, double candidate, double partner) {
  return judge_rounds(situation, [&](int) { return Reading{timed(candidate), timed(partner)}; });
}

template <typename Why>
const Why* reason_in(const Reasons& reasons) {
  for (const Reason& why : reasons) {
    if (const Why* held = why.as<Why>()) return held;
  }
  return nullptr;
}

}  // namespace perfband
