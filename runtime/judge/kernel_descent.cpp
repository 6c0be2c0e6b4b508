#include "judge/kernel_descent.hpp"

#include <string>
#include <utility>

#include "judge/kernel_rules.hpp"
#include "judge/settlement.hpp"
#include "model/architecture.hpp"
#include "model/kernel_metric.hpp"
#include "model/kernel_name.hpp"

namespace perfband {
namespace {

Verdict verdict_of_move(const KernelMove& move) {
  if (move.position == Position::inside) return Verdict::pass;
  return move.position == Position::worse ? Verdict::regressed : Verdict::improved;
}

}  // namespace

Verdict worst_of_checks(const std::vector<Check>& checks) { return verdict_of(checks, false); }

Descent descent_in(const KernelLineage& lineage, const Case& kernel, const Policy& policy,
                   std::optional<double> own_tolerance) {
  Descent descent;
  for (const Forerunner& old : lineage.forerunners_of(kernel.name)) {
    Expectation before = *old.figures;
    if (own_tolerance) before.tolerance = own_tolerance;
    std::vector<Check> checks;
    for (const KernelMove& move : gated_moves(policy, kernel.name, before, kernel.metrics,
                                              kinship_of(old.name, kernel.name))) {
      checks.push_back(
          {move.metric, "", move.before, move.now, {}, move.band, verdict_of_move(move)});
    }
    if (old.role != Forerunner::Role::rival) descent.partner = old;
    if (old.role == Forerunner::Role::rival && worst_of_checks(checks) != Verdict::regressed)
      continue;
    descent.decisive = old;
    descent.checks = std::move(checks);
    if (descent.is_worse()) break;
  }
  return descent;
}

void explain_descent(const Case& kernel, const Policy& policy, const Descent& descent,
                     CaseJudgement& judged) {
  if (!descent.decisive) return;
  const Metrics& before = descent.decisive->figures->metrics;
  Reasons first;
  if (descent.decisive->role == Forerunner::Role::rival) {
    const auto kernel_in = [](const std::string& name) {
      return split_case_name(name).value_or(KernelOnArchitecture()).kernel;
    };
    const std::string& rival = descent.decisive->name;
    first.emplace_back(reason::WorseThanRival{rival, kernel_in(rival) == kernel_in(kernel.name)});
  }
  // A name whose hint alone has changed needs no word.
  if (without_hint(descent.decisive->name) != without_hint(kernel.name) ||
      worst_of_checks(descent.checks) != Verdict::pass ||
      !noted_losses(policy, before, kernel.metrics).empty()) {
    first.emplace_back(reason::KernelChanged{before, kernel.metrics});
  }
  std::vector<std::string> worse;
  for (const Check& check : judged.result.checks) {
    if (check.verdict != Verdict::regressed) continue;
    worse.push_back(check.metric);
    if (check.measured != kernel.metrics.at(check.metric)) {
      first.emplace_back(reason::WorseAtOldLaunch{});
    }
  }
  if (worse == std::vector<std::string>{kernel_metric::code}) {
    first.emplace_back(reason::OnlyLarger{});
  }
  judged.reasons.insert(judged.reasons.begin(), first.begin(), first.end());
}

std::optional<Expectation> to_record(const Case& kernel, const Policy& policy,
                                     const Descent& recorded, const CaseResult& result) {
  Expectation record = expectation_of(kernel);
  if (!recorded.is_same()) return record;
  const Metrics& before = recorded.partner->figures->metrics;
  if (result.verdict != Verdict::drifted &&
      (result.verdict != Verdict::pass || worst_of_checks(recorded.checks) != Verdict::pass ||
       is_launched_otherwise(before, kernel.metrics))) {
    return record;
  }
  record.metrics = figures_to_keep(policy, before, kernel.metrics);
  return record.metrics == before ? std::nullopt : std::optional(record);
}

}  // namespace perfband
