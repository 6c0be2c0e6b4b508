#include "run/update_plan.hpp"

#include <algorithm>
#include <cmath>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "judge/evidence.hpp"
#include "judge/rule.hpp"
#include "model/release.hpp"
#include "store/encoding.hpp"

namespace perfband {
namespace {

std::string outdated_because(const char* event, const UpdateOptions& options) {
  return fmt::format("the baseline has {} since this run; run the test again, or use {}", event,
                     options.force_switch);
}

std::string refusal_of_test(const std::optional<Baseline>& old, const TestResult& result,
                            const UpdateOptions& options, bool is_outdated) {
  if (!result.measured) return result.message;
  if (options.force) return "";
  const std::string build_type = fact(result.measured_with, "build_type");
  if (is_debug_build(build_type)) {
    return fmt::format("a {} build is not recorded; use an optimised build, or {}", build_type,
                       options.force_switch);
  }
  if (is_outdated && !old) return outdated_because("been deleted or renamed", options);
  if (is_outdated && old->policy.reference != result.policy.reference) {
    return outdated_because("changed", options);
  }
  const std::string conflict = old ? build_type_conflict(old->measured_with, build_type) : "";
  return conflict.empty() ? "" : conflict + "; use " + options.force_switch + " to replace it";
}

// What holds for all of a file's figures, and so cannot change for only some of them.
std::string changed_footing(const Baseline& old, const TestResult& result) {
  if (old.policy.reference != result.policy.reference) return "RELATIVE_TO has changed";
  return build_type_conflict(old.measured_with, fact(result.measured_with, "build_type"));
}

// For results from before cases had digests.
bool judged_against(const CaseResult& item, const Expectation& expected) {
  const auto holds = [&](const Check& check) {
    std::optional<double> figure = expected.ratio ? expected.ratio : expected.median;
    if (!check.metric.empty()) {
      const auto found = expected.metrics.find(check.metric);
      figure = found == expected.metrics.end() ? std::nullopt : std::optional(found->second);
    }
    if (!figure || !check.baseline) return !figure && !check.baseline;
    return std::abs(*figure - *check.baseline) <= 1e-9 * std::abs(*figure);
  };
  return !item.checks.empty() && std::all_of(item.checks.begin(), item.checks.end(), holds);
}

bool is_as_at_the_run(const CaseResult& item, const std::optional<Baseline>& now) {
  if (!item.baseline_digest.empty()) return item.baseline_digest == case_digest(now, item.name);
  if (!now || now->cases.count(item.name) == 0) return item.verdict == Verdict::new_case;
  return judged_against(item, now->cases.at(item.name).expected);
}

// As after accepting a run in several steps.
bool is_recorded_already(const CaseResult& item, const Baseline& now) {
  const auto entry = now.cases.find(item.name);
  if (entry == now.cases.end()) return item.gone || item.verdict == Verdict::missing;
  return item.record && describe(*item.record) == describe(entry->second.expected);
}

// The file states the most common method once, and the other cases state their differences.
void share_method(Baseline& baseline) {
  for (const char* key : method_keys) {
    std::map<std::string, int> uses;
    for (const auto& [name, entry] : baseline.cases) ++uses[fact(entry.expected.method, key)];
    const auto most = std::max_element(uses.begin(), uses.end(),
                                       [](auto& a, auto& b) { return a.second < b.second; });
    baseline.measured_with.erase(key);
    if (most == uses.end() || most->first.empty() || (most->second == 1 && uses.size() > 2)) {
      continue;
    }
    baseline.measured_with[key] = most->first;
  }
}

// Returns the line that tells of the change.
std::string record_case(Baseline& baseline, const CaseResult& result) {
  std::string origin;
  if (!result.replaces.empty() && baseline.cases.count(result.replaces) != 0) {
    auto retuned = baseline.cases.extract(result.replaces);
    origin = "in place of " + result.replaces + ", ";
    retuned.key() = result.name;
    baseline.cases.insert(std::move(retuned));
  }
  const auto old = baseline.cases.find(result.name);
  if (old == baseline.cases.end()) {
    baseline.cases[result.name].expected = *result.record;
    return "new, " + describe(*result.record);
  }
  Expectation& expected = old->second.expected;
  const std::string before = describe(expected);
  const auto own_tolerance = expected.tolerance;
  expected = *result.record;
  expected.tolerance = own_tolerance;
  return origin + before + " to " + describe(expected);
}

// The program is the figures' origin only if it stands for all of them.
Origin origin_of_figures(Baseline baseline, const TestResult& result) {
  baseline.origin = {};
  std::size_t stood_for = 0;
  for (const CaseResult& item : result.cases) {
    const auto entry = baseline.cases.find(item.name);
    if (!item.standing || entry == baseline.cases.end()) continue;
    if (item.record && !same_figures(*item.record, entry->second.expected)) continue;
    ++stood_for;
    if (!item.standing->empty()) baseline.origin.standings[item.name] = *item.standing;
  }
  if (result.origin.empty() || stood_for < baseline.cases.size()) return {};
  return {origin_seal(result.origin, baseline), baseline.origin.standings};
}

}  // namespace

BaselineUpdate plan_update(const std::optional<Baseline>& old, const TestResult& result,
                           const UpdateOptions& options) {
  BaselineUpdate update;
  const bool is_outdated = !options.force && baseline_digest(old) != result.baseline_digest;
  if (std::string refusal = refusal_of_test(old, result, options, is_outdated); !refusal.empty()) {
    update.refusals.push_back(std::move(refusal));
    return update;
  }
  Baseline next = old.value_or(Baseline());
  // Beside a base, a figure is the committed one times a ratio, and stays its compiler's.
  const bool is_other_compilers = old && !options.force && result.kind != TestKind::kernels &&
                                  has_other_compiler(old->measured_with, result.measured_with);
  std::size_t recorded = 0;
  for (const CaseResult& item : result.cases) {
    if (options.chooses_case && !options.chooses_case(item.name)) continue;
    const bool is_known = next.cases.count(item.name) + next.cases.count(item.replaces) != 0;
    if (options.only_new && is_known) continue;
    const bool removes =
        !result.partial && (item.gone || (options.force && item.verdict == Verdict::missing));
    if (!removes && !item.record) {
      if (!fails(item.verdict, false)) continue;
      const bool keeps_figure = item.verdict == Verdict::unsteady && is_known && !options.force;
      (keeps_figure ? update.undecided : update.refusals)
          .push_back(fmt::format("{}: {}{}", item.name, name_of(item.verdict),
                                 item.notes.empty() ? "" : ": " + item.notes[0].text));
    } else if (is_outdated && !is_as_at_the_run(item, old)) {
      if (is_recorded_already(item, next)) continue;
      update.refusals.push_back(item.name + ": " + outdated_because("changed", options));
    } else if (!removes && is_other_compilers && item.pairing != Pairing::paired) {
      update.refusals.push_back(fmt::format(
          "{}: it was measured with {}, and the baseline holds the figures of {}; an update with "
          "this compiler records its own",
          item.name, fact(result.measured_with, "compiler"), fact(old->measured_with, "compiler")));
    } else if (!removes) {
      update.changes.push_back(item.name + ": " + record_case(next, item));
      ++recorded;
    } else if (next.cases.erase(item.name) != 0) {
      update.changes.push_back(item.name + ": removed");
    }
  }
  const std::string footing = old ? changed_footing(*old, result) : "";
  if (!footing.empty() && recorded < next.cases.size()) {
    update.changes.clear();
    update.refusals.push_back(footing + ", so every case has to be recorded at once");
    return update;
  }
  // A baseline from before calls were stored gains one with its next figure.
  const std::string call = fact(result.measured_with, "call");
  const std::string old_call = fact(next.measured_with, "call");
  if (!old_call.empty() && !call.empty() && call != old_call &&
      (recorded > 0 || (!options.only_new && !is_outdated))) {
    next.measured_with["call"] = call;
    update.changes.push_back("call: " + call);
  }
  if (recorded > 0) {
    for (const auto& [key, value] : result.measured_with) next.measured_with[key] = value;
    if (is_other_compilers) next.measured_with["compiler"] = fact(old->measured_with, "compiler");
    share_method(next);
  }
  // The patch for one test's slowdown leaves the older baselines of the others alone.
  const bool is_renewed = !old || result.recording || recorded > 0;
  const Policy policy =
      is_renewed ? result.policy : with_earlier_defaults(result.policy, old->policy);
  if (!old) {
    next.policy = policy;
  } else if (!options.only_new && !(old->policy == policy)) {
    if (is_outdated) {
      update.refusals.push_back("policy: " + outdated_because("changed", options));
    } else {
      next.policy = policy;
      update.changes.push_back("policy: " + policy_text(policy));
    }
  }
  if (old ? baseline_text(next) == baseline_text(*old) : recorded == 0) return update;
  if (recorded > 0 || next.cases.size() != old->cases.size() || next.origin.seal.empty()) {
    next.origin = is_outdated ? Origin() : origin_of_figures(next, result);
  }
  update.baseline = next;
  return update;
}

}  // namespace perfband
