#include <algorithm>

#include "judge/kernel_rules.hpp"
#include "judge/rule.hpp"
#include "run/edits.hpp"
#include "store/encoding.hpp"

namespace perfband {
namespace {

void plan_policy_of(const Path& file, const Baseline& old, const Policy& policy, EditPlan& plan) {
  Baseline next = old;
  next.policy = with_earlier_defaults(policy, old.policy);
  // The stored figures mean something only against the reference that they were measured with.
  if (policy.reference != old.policy.reference) {
    next.policy.reference = old.policy.reference;
    plan.refusals.push_back(file.string() +
                            ": RELATIVE_TO has changed, which needs a measurement on this profile");
  }
  if (next.policy == old.policy) return;
  for (const auto& rule : policy.metrics) {
    const auto lacks_it = [&](const auto& entry) {
      return entry.second.expected.metrics.count(rule.first) == 0;
    };
    if (std::all_of(old.cases.begin(), old.cases.end(), lacks_it)) {
      plan.notes.push_back(fmt::format("{} has no figures for {}; record them on this profile",
                                       file.string(), rule.first));
    }
  }
  plan.edits.push_back({{file, baseline_text(next)}, {"policy: " + policy_text(next.policy)}});
}

}  // namespace

EditPlan plan_policy(const TestTree& tree) {
  const Manifest manifest = tree.manifest();
  if (manifest.update_target.empty()) {
    throw Error("{} is a bundle, whose baselines are only a copy; name a build folder",
                tree.root().string());
  }
  EditPlan plan;
  for (const ListedTest& test : manifest.tests) {
    Policy policy = tree.spec(test.name).policy;
    if (test.kind == TestKind::kernels) policy = with_kernel_defaults(policy);
    for (const auto& profile : list_profiles(test.baseline_dir)) {
      const Path file = baseline_path(test.baseline_dir, profile, test.name);
      if (const auto old = load_baseline(file)) plan_policy_of(file, *old, policy, plan);
    }
  }
  return plan;
}

}  // namespace perfband
