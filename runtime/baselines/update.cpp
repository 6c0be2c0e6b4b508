#include "baselines/update.hpp"

#include <algorithm>

#include "baselines/encoding.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace perfband {
namespace {

std::string refusal_of_test(const std::optional<Baseline>& old, const TestResult& result,
                            const UpdateOptions& options) {
  if (!result.measured) return result.message;
  if (options.force) return "";
  const std::string build_type = fact(result.measured_with, "build_type");
  if (equal_ignoring_case(build_type, "Debug")) {
    return "a Debug build is not recorded; use an optimised build, or set PERFBAND_FORCE=1";
  }
  const std::string conflict = old ? build_type_conflict(old->measured_with, build_type) : "";
  return conflict.empty() ? "" : conflict + "; set PERFBAND_FORCE=1 to replace it";
}

bool needs_recording(const CaseResult& result) {
  // An error has a record only when the sound measurement was made in another way than the old.
  return result.record && (result.verdict == Verdict::new_case ||
                           result.verdict == Verdict::improved || fails(result.verdict, false));
}

// The file states the most common method once, and the other cases state their differences.
void share_method(Baseline& baseline) {
  for (const char* key : method_keys) {
    std::map<std::string, int> uses;
    for (const auto& [name, entry] : baseline.cases) ++uses[fact(entry.expected.method, key)];
    const auto most = std::max_element(uses.begin(), uses.end(),
                                       [](auto& a, auto& b) { return a.second < b.second; });
    baseline.measured_with.erase(key);
    if (most != uses.end() && !most->first.empty()) baseline.measured_with[key] = most->first;
  }
}

// Returns the line that tells of the change, or "" for none.
std::string update_case(Baseline& baseline, const CaseResult& result, bool removes) {
  const auto old = baseline.cases.find(result.name);
  if (removes) return baseline.cases.erase(result.name) != 0 ? "removed" : "";
  if (!needs_recording(result)) return "";
  if (old == baseline.cases.end()) {
    baseline.cases[result.name].expected = *result.record;
    return "new, " + describe(*result.record);
  }
  Expectation& expected = old->second.expected;
  const std::string before = describe(expected);
  const auto own_tolerance = expected.tolerance;
  expected = *result.record;
  expected.tolerance = own_tolerance;
  return before + " to " + describe(expected);
}

}  // namespace

std::string describe(const Expectation& expected) {
  std::vector<std::string> parts;
  if (expected.median) parts.push_back(format_quantity(*expected.median, expected.unit));
  if (expected.ratio) parts.push_back(format_number(*expected.ratio) + "x");
  for (const auto& [name, value] : expected.metrics) {
    parts.push_back(name + " " + format_number(value));
  }
  return join(parts, ", ");
}

BaselineUpdate plan_update(const std::optional<Baseline>& old, const TestResult& result,
                           const UpdateOptions& options) {
  BaselineUpdate update;
  if (std::string refusal = refusal_of_test(old, result, options); !refusal.empty()) {
    update.refusals.push_back(std::move(refusal));
    return update;
  }
  Baseline next = old.value_or(Baseline());
  std::size_t recorded = 0;
  for (const CaseResult& item : result.cases) {
    if (options.chooses_case && !options.chooses_case(item.name)) continue;
    const bool known = next.cases.count(item.name) != 0;
    if (options.only_new && known) continue;
    const bool removes =
        !result.partial && (item.gone || (options.force && item.verdict == Verdict::missing));
    if (const std::string change = update_case(next, item, removes); !change.empty()) {
      update.changes.push_back(item.name + ": " + change);
      if (!removes) ++recorded;
    } else if (!removes && fails(item.verdict, false)) {
      update.refusals.push_back(fmt::format("{}: {}{}", item.name, name_of(item.verdict),
                                            item.notes.empty() ? "" : ": " + item.notes[0]));
    }
  }
  if (old && old->policy.reference != result.policy.reference && recorded < next.cases.size()) {
    update.changes.clear();
    update.refusals.emplace_back(
        "RELATIVE_TO has changed, so every case has to be recorded at once");
    return update;
  }
  if (recorded > 0) {
    for (const auto& [key, value] : result.measured_with) next.measured_with[key] = value;
    share_method(next);
  }
  if (!old || (!options.only_new && !(old->policy == result.policy))) {
    next.policy = result.policy;
    if (old) update.changes.push_back("policy: " + policy_text(result.policy));
  }
  if (old ? baseline_text(next) != baseline_text(*old) : recorded > 0) update.baseline = next;
  return update;
}

}  // namespace perfband
