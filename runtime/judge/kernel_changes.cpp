#include "judge/kernel_changes.hpp"

#include <fmt/format.h>

#include <set>

#include "base/quantity.hpp"
#include "judge/instruction_rules.hpp"
#include "judge/kernel_rules.hpp"
#include "judge/kernel_targets.hpp"

namespace perfband {

std::set<std::string> case_names(const Baseline& baseline) {
  std::set<std::string> names;
  for (const auto& entry : baseline.cases) names.insert(names.end(), entry.first);
  return names;
}

std::map<std::string, Predecessors> retuned_cases(const Baseline& before, const Baseline& after) {
  const auto figures_in = [](const Baseline& baseline) {
    KernelFigures figures;
    for (const auto& [name, entry] : baseline.cases)
      figures.emplace_hint(figures.end(), name, &entry.expected.metrics);
    return figures;
  };
  std::vector<std::string> appeared;
  for (const auto& entry : after.cases) {
    if (before.cases.count(entry.first) == 0) appeared.push_back(entry.first);
  }
  if (appeared.empty()) return {};
  return predecessors_of(appeared, figures_in(before), figures_in(after));
}

const char* succession_of(const std::string& before, const std::string& now) {
  if (kinship_of(before, now) == Kinship::retuned) return "kernel retuned";
  const auto was = split_case_name(before);
  const auto is = split_case_name(now);
  return was && is && was->kernel == is->kernel ? "architecture changed" : "kernel renamed";
}

std::vector<BaselineChange> losses_to_rivals(const Baseline& before, const Baseline& after,
                                             const std::string& name, const Predecessors& found) {
  std::vector<BaselineChange> losses;
  std::set<std::string> listed;
  for (const std::string& rival : found.rivals) {
    for (const KernelMove& move :
         gated_moves(policy_for_case(after.policy, name), name, before.cases.at(rival).expected,
                     after.cases.at(name).expected.metrics, kinship_of(rival, name))) {
      if (move.position != Position::worse || !listed.insert(move.metric).second) continue;
      losses.push_back({Effect::loosens, fmt::format("{} worse than in {}", move.metric, rival),
                        format_number(move.before), format_number(move.now),
                        relative_change(move.before, move.now), name});
    }
  }
  return losses;
}

std::vector<BaselineChange> instruction_rule_changes(const Policy& before, const Policy& after) {
  std::vector<BaselineChange> changes;
  const auto add = [&](const Policy& off, const Policy& on, Effect effect, const char* words) {
    for (const std::string& metric : off.ungated) {
      if (instruction_direction(metric) && on.ungated.count(metric) == 0)
        changes.push_back({effect, metric + words});
    }
  };
  add(after, before, Effect::loosens, " no longer gated");
  add(before, after, Effect::tightens, " now gated");
  return changes;
}

std::vector<BaselineChange> limit_changes(const Policy& before, const Policy& after) {
  std::vector<BaselineChange> changes;
  if (before.limits.empty() && !after.limits.empty()) {
    changes.push_back({Effect::loosens, "kernels may now come and go within LIMITS"});
  }
  for (const auto& [metric, was] : before.limits) {
    const auto is = after.limits.find(metric);
    if (is == after.limits.end()) {
      changes.push_back({Effect::loosens, metric + " limit removed", format_number(was)});
    } else if (is->second != was) {
      const bool raised = is->second > was;
      changes.push_back({raised ? Effect::loosens : Effect::tightens,
                         metric + (raised ? " limit raised" : " limit lowered"), format_number(was),
                         format_number(is->second)});
    }
  }
  for (const auto& [metric, is] : after.limits) {
    if (before.limits.count(metric) != 0) continue;
    changes.push_back({Effect::tightens, metric + " limit added", "", format_number(is)});
  }
  return changes;
}

std::vector<BaselineChange> new_exceptions(const Policy& before, const Expectation* earlier,
                                           const Policy& after, const std::string& name,
                                           const Expectation& expected) {
  std::vector<BaselineChange> exceptions;
  for (const auto& [metric, limit] : after.limits) {
    if (!is_past_limit(after, metric, expected.metrics)) continue;
    const double figure = expected.metrics.at(metric);
    const bool had_one = earlier != nullptr && is_past_limit(before, metric, earlier->metrics);
    const double allowed = had_one ? earlier->metrics.at(metric) : limit;
    if (figure <= allowed) continue;
    exceptions.push_back({Effect::loosens,
                          "exception to the limit on " + metric,
                          format_number(allowed),
                          format_number(figure),
                          {},
                          name});
  }
  return exceptions;
}

}  // namespace perfband
