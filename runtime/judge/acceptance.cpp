#include "judge/acceptance.hpp"

#include <algorithm>

#include "base/quantity.hpp"
#include "judge/settlement.hpp"
#include "model/reason.hpp"

namespace perfband {
namespace {

void add_unless_covered(const AcceptedSlowdown& found, Better better, Acceptance& acceptance) {
  for (AcceptedSlowdown& known : acceptance.slower) {
    if (known.case_name != found.case_name || known.metric != found.metric) continue;
    const double covered = moved_like(found.from, known.from, known.to);
    if (locate(covered, found.to, {0, 0, better}) == Position::worse) known = found;
    return;
  }
  acceptance.slower.push_back(found);
}

}  // namespace

double after_accepted(const std::vector<AcceptedSlowdown>& slower, const std::string& case_name,
                      const std::string& metric, double base) {
  for (const AcceptedSlowdown& step : slower) {
    if (step.case_name != case_name || step.metric != metric) continue;
    base = base == step.from ? step.to : moved_like(base, step.from, step.to);
  }
  return base;
}

void accept_what_failed(const TestResult& result, Acceptance& acceptance) {
  for (const CaseResult& item : result.cases) {
    if (!fails(item.verdict, result.advisory)) continue;
    if (has_code(item.notes, reason::UnpairedWithoutProfile::code)) {
      acceptance.uncompared.insert(item.name);
    }
    if (!has_code(item.notes, reason::CannotDeclare::code)) continue;
    for (const Check& check : item.checks) {
      if (check.verdict != Verdict::regressed || !check.baseline || !check.judged()) continue;
      add_unless_covered({item.name, check.metric, check.unit, *check.baseline, *check.judged()},
                         check.band.better, acceptance);
    }
  }
}

bool is_uncompared(const TestResult& result) {
  return result.measured && result.verdict == Verdict::skipped &&
         result.message_code == reason::NoProfile::code;
}

std::set<std::string> uncompared_cases(const TestResult& result) {
  std::set<std::string> names;
  for (const CaseResult& item : result.cases) {
    if (item.verdict == Verdict::new_case) names.insert(item.name);
  }
  return names;
}

std::vector<BaselineChange> changes_in(const Acceptance& acceptance) {
  std::vector<BaselineChange> changes;
  changes.reserve(acceptance.slower.size() + acceptance.uncompared.size());
  for (const auto& [name, metric, unit, from, to] : acceptance.slower) {
    changes.push_back(
        {Effect::loosens, metric.empty() ? "slowdown accepted" : "worse " + metric + " accepted",
         format_quantity(from, unit), format_quantity(to, unit), relative_change(from, to), name});
  }
  for (const std::string& name : acceptance.uncompared) {
    changes.push_back({Effect::loosens, "accepted with no comparison", "", "", {}, name});
  }
  return changes;
}

}  // namespace perfband
