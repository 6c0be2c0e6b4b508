#include "judge/rule.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "judge/kernel_rules.hpp"

namespace perfband {
namespace {

// Each with its profile. With no baseline anywhere, only the base's has been reviewed.
std::vector<std::pair<std::string, const Policy*>> reviewed_policies(const Situation& situation) {
  std::vector<std::pair<std::string, const Policy*>> policies;
  if (situation.baseline) policies.emplace_back(situation.profile, &situation.baseline->policy);
  for (const auto& [profile, baseline] : situation.other_profiles) {
    policies.emplace_back(profile, &baseline.policy);
  }
  const auto* base = std::get_if<BaseBuild>(&situation.partner);
  if (policies.empty() && base != nullptr) policies.emplace_back("", &base->policy);
  return policies;
}

}  // namespace

Policy policy_in_force(const Situation& situation, const Case& measured) {
  Policy policy = policy_for_case(situation.policy, measured.name);
  // An update judges by the policy that it is about to write.
  if (situation.is_recording()) return policy;
  for (const auto& [profile, reviewed] : reviewed_policies(situation)) {
    if (!(*reviewed == situation.policy)) {
      policy = stricter(policy, policy_for_case(*reviewed, measured.name), measured.step);
    }
    // No update can declare that a metric is gone, so a change that drops one could never pass.
    if (!profile.empty()) continue;
    policy.ungated = situation.policy.ungated;
    for (const auto& metric : reviewed->metrics) {
      if (situation.policy.metrics.count(metric.first) == 0) policy.metrics.erase(metric.first);
    }
  }
  return policy;
}

bool is_advisory(const Situation& situation) {
  const auto policies = reviewed_policies(situation);
  return situation.policy.advisory &&
         std::all_of(policies.begin(), policies.end(),
                     [](const auto& reviewed) { return reviewed.second->advisory; });
}

bool welcomes_new_kernels(const Situation& situation) {
  if (situation.is_recording()) return false;
  const auto policies = reviewed_policies(situation);
  const auto has_limits = [](const auto& reviewed) { return !reviewed.second->limits.empty(); };
  return is_advisory(situation) || (!situation.policy.limits.empty() && !policies.empty() &&
                                    std::all_of(policies.begin(), policies.end(), has_limits));
}

Policy with_earlier_defaults(Policy configured, const Policy& committed) {
  if (!committed.max_drift && configured.max_drift == default_max_drift)
    configured.max_drift.reset();
  for (const auto& [metric, rule] : committed.metrics) {
    const bool was_default = is_size_within_tolerance(metric, rule) && rule.floor > 0;
    if (was_default && configured.ungated.count(metric) == 0)
      configured.metrics.try_emplace(metric, rule);
  }
  return configured;
}

Reasons unreviewed_changes(const Situation& situation) {
  Reasons reasons;
  if (situation.is_recording()) return reasons;
  for (const auto& [profile, reviewed] : reviewed_policies(situation)) {
    if (*reviewed == with_earlier_defaults(situation.policy, *reviewed)) continue;
    if (profile.empty()) {
      reasons.emplace_back(reason::PolicyLoosened{*reviewed, situation.policy});
    } else {
      reasons.emplace_back(reason::PolicyDiffers{profile});
    }
  }
  const std::string call = fact(situation.built_with, "call");
  const auto* base = std::get_if<BaseBuild>(&situation.partner);
  if (base != nullptr && !base->accepted.is_empty()) {
    reasons.emplace_back(reason::Accepted{base->accepted});
  }
  for (const std::string& before :
       {base != nullptr ? base->call : "",
        situation.baseline ? fact(situation.baseline->measured_with, "call") : ""}) {
    if (before.empty() || before == call) continue;
    reasons.emplace_back(reason::CallChanged{before, call});
    break;
  }
  return reasons;
}

}  // namespace perfband
