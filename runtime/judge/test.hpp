#pragma once

#include <string>
#include <vector>

#include "base/name_filter.hpp"
#include "judge/case.hpp"

namespace perfband {

/// What measuring found, once every case has been judged.
struct TestEvidence {
  std::vector<CaseJudgement> cases;
  std::vector<std::string> partner_names{};  ///< All that the partner's program has.
  NameFilter chosen{};                       ///< PERFBAND_CASES, if it is set.
  bool has_filter = false;
  std::string named_device{};  ///< In its results.
  double crowding = 0;         ///< The share of the cores that other programs took.
};

struct TestJudgement {
  Verdict verdict = Verdict::error;
  bool measured = false;
  bool advisory = false;
  Against against = Against::nothing;  ///< The most exact basis of any case.
  Reasons cause{};                     ///< Of a skip or a failure that no case explains.
  Reasons reasons{};
  std::vector<CaseJudgement> cases{};
};

/// A test that cannot be measured on this machine or in this build.
TestJudgement judge_skipped(const Situation& situation, Reason obstacle);

/// Why the baseline does not apply to this build, so that measuring would be in vain.
std::optional<Reason> baseline_obstacle(const Situation& situation);

TestJudgement judge_test(const Situation& situation, TestEvidence evidence);

}  // namespace perfband
