#include "model/policy.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "model/kernel_name.hpp"

namespace perfband {
bool operator==(const MetricRule& left, const MetricRule& right) {
  return left.better == right.better && same_number(left.tolerance, right.tolerance) &&
         same_number(left.floor, right.floor) && left.across_retuning == right.across_retuning;
}

CaseTolerance parse_case_tolerance(std::string_view text) {
  const std::size_t equals = text.rfind('=');  // NVBench's names, and so patterns, hold others.
  if (equals == std::string_view::npos || trim(text.substr(0, equals)).empty()) {
    throw Error("'{}' needs a pattern and a tolerance; write it like \"/64$=20%\"", text);
  }
  const std::string pattern(trim(text.substr(0, equals)));
  return {pattern, parse_percent(text.substr(equals + 1)), kernel_filter(pattern, "the pattern")};
}

std::string format_case_tolerance(const CaseTolerance& rule) {
  return rule.pattern + "=" + format_percent(rule.tolerance);
}

bool operator==(const CaseTolerance& left, const CaseTolerance& right) {
  return left.pattern == right.pattern && same_number(left.tolerance, right.tolerance);
}

bool operator==(const Policy& left, const Policy& right) {
  return same_number(left.tolerance, right.tolerance) && same_number(left.floor, right.floor) &&
         left.advisory == right.advisory && left.better == right.better &&
         left.metrics == right.metrics && left.reference == right.reference &&
         left.limits == right.limits && left.case_tolerances == right.case_tolerances &&
         same_number(left.max_drift, right.max_drift) && left.shared_gpu == right.shared_gpu &&
         left.ungated == right.ungated;
}

Policy with_trace_defaults(Policy policy) {
  policy.metrics.try_emplace(elapsed_metric, MetricRule{Better::lower, 2.0, 20e-6});
  return policy;
}

Policy policy_for_case(Policy policy, const std::string& name) {
  const auto& rules = policy.case_tolerances;
  const auto rule = std::find_if(rules.begin(), rules.end(),
                                 [&](const CaseTolerance& each) { return each.matches(name); });
  if (rule != rules.end()) policy.tolerance = rule->tolerance;
  policy.case_tolerances.clear();
  return policy;
}

Policy stricter(const Policy& configured, const Policy& committed, double step) {
  Policy result = committed;
  result.tolerance = std::min(configured.tolerance, committed.tolerance);
  if (configured.floor.value_or(step) < committed.floor.value_or(step)) {
    result.floor = configured.floor;
  }
  if (configured.max_drift) result.max_drift = std::min(configured.max_drift, committed.max_drift);
  result.advisory = configured.advisory && committed.advisory;
  result.shared_gpu = configured.shared_gpu && committed.shared_gpu;
  for (const std::string& name : committed.ungated) {
    if (configured.ungated.count(name) == 0) result.ungated.erase(name);
  }
  for (const auto& [name, limit] : configured.limits) {
    double& kept = result.limits.try_emplace(name, limit).first->second;
    kept = std::min(kept, limit);
  }
  for (const auto& [name, rule] : configured.metrics) {
    MetricRule& kept = result.metrics.try_emplace(name, rule).first->second;
    kept.across_retuning = rule.across_retuning || kept.across_retuning;
    kept.floor = std::min(rule.floor, kept.floor);
    if (rule.tolerance || kept.tolerance) {
      kept.tolerance = std::min(rule.tolerance.value_or(configured.tolerance),
                                kept.tolerance.value_or(committed.tolerance));
    }
  }
  return result;
}

Band main_band(const Policy& policy, const Expectation& expected) {
  const bool is_time = !expected.ratio && expected.unit == "s";
  return {expected.tolerance.value_or(policy.tolerance),
          is_time ? policy.floor.value_or(expected.step) : 0,
          expected.better.value_or(expected.unit == "s" ? Better::lower : policy.better)};
}

Band metric_band(const Policy& policy, const Expectation& expected, const MetricRule& rule) {
  return {rule.tolerance.value_or(expected.tolerance.value_or(policy.tolerance)), rule.floor,
          rule.better};
}

}  // namespace perfband
