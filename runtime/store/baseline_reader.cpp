#include <algorithm>
#include <initializer_list>
#include <set>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "git/repository.hpp"
#include "store/encoding.hpp"
#include "store/implied_step.hpp"

namespace perfband {
namespace {

UnknownMembers unknown_members(const Node& node, std::initializer_list<std::string_view> known) {
  UnknownMembers unknown;
  for (const auto& [key, value] : node.members()) {
    if (std::find(known.begin(), known.end(), key) == known.end()) {
      unknown[key] = to_text(value.json());
    }
  }
  return unknown;
}

Better read_direction(const Node& node) {
  if (node.text() == "lower") return Better::lower;
  if (node.text() != "higher") node.fail(R"(must be "lower" or "higher")");
  return Better::higher;
}

std::optional<double> read_tolerance(const Node& holder) {
  const auto tolerance = holder.find("tolerance");
  return tolerance ? std::optional(tolerance->parse(parse_percent)) : std::nullopt;
}

Activity read_activity(const std::string& name, const Node& node) {
  Activity activity{name, node["time"].parse(parse_duration), node["count"].number(), {}};
  for (const auto& [key, value] : node.members()) {
    if (key == "time" || key == "count") continue;
    activity.shape[key] = value.json().is_string() ? value.text() : to_text(value.json());
  }
  return activity;
}

}  // namespace

Metrics read_numbers(const Node& node) {
  Metrics numbers;
  for (const auto& [name, value] : node.members()) numbers[name] = value.number();
  return numbers;
}

Policy read_policy(const Node& node) {
  Policy policy;
  policy.tolerance = read_tolerance(node).value_or(policy.tolerance);
  if (const auto floor = node.find("floor")) policy.floor = floor->parse(parse_duration);
  if (const auto better = node.find("better")) policy.better = read_direction(*better);
  if (const auto drift = node.find("max_drift")) policy.max_drift = drift->parse(parse_percent);
  policy.advisory = node.flag_at("advisory");
  policy.shared_gpu = node.flag_at("shared_gpu");
  for (const Node& rule : node.items_at("case_tolerances")) {
    policy.case_tolerances.push_back(rule.parse(parse_case_tolerance));
  }
  policy.reference = node.text_at("reference");
  for (const auto& [name, rule] : node.members_at("metrics")) {
    policy.metrics[name] = {read_direction(rule["better"]), read_tolerance(rule),
                            rule.number_at("floor").value_or(0), rule.flag_at("across_retuning")};
  }
  for (const auto& [name, limit] : node.members_at("limits")) policy.limits[name] = limit.number();
  for (const Node& name : node.items_at("ungated")) policy.ungated.insert(name.text());
  return policy;
}

BaselineCase read_baseline_case(const Node& node, const Facts& shared) {
  BaselineCase entry;
  Expectation& expected = entry.expected;
  if (const auto median = node.find("median")) {
    const Quantity quantity = median->parse(parse_quantity);
    if (quantity.unit == "s" && quantity.value < 0) median->fail("a time cannot be negative");
    expected.median = quantity.value;
    // A unit has its own key only where it could be misread as part of the number.
    expected.unit = node.find("unit") ? node["unit"].text() : quantity.unit;
    if (expected.unit.empty() && !node.find("unit")) {
      median->fail("has no unit; write it like \"6.2 us\"");
    }
  }
  expected.ratio = node.number_at("ratio");
  if (expected.ratio && *expected.ratio <= 0) node["ratio"].fail("must be more than 0");
  if (expected.ratio && expected.median) node.fail(R"(has "median" and "ratio"; keep one)");
  for (const auto& [name, value] : node.members_at("metrics")) {
    expected.metrics[name] = value.number();
  }
  if (!expected.median && !expected.ratio && expected.metrics.empty()) {
    node.fail(R"(needs "median", "ratio" or "metrics")");
  }
  const auto own = node.find("measured_with");
  for (const char* key : method_keys) {
    const std::string value = own && own->find(key) ? own->text_at(key) : fact(shared, key);
    if (!value.empty()) expected.method[key] = value;
  }
  const auto step = node.find("step");
  expected.step = step ? step->parse(parse_duration) : implied_step(fact(expected.method, "timer"));
  if (const auto megahertz = node.number_at("clock_mhz")) expected.clock_hz = *megahertz * 1e6;
  if (const auto yardstick = node.find("yardstick")) {
    expected.yardstick = {(*yardstick)["from"].parse(parse_duration),
                          (*yardstick)["to"].parse(parse_duration),
                          (*yardstick)["sensitivity"].number()};
  }
  for (const Node& activity : node.items_at("breakdown")) {
    expected.breakdown.push_back(read_activity(activity["name"].text(), activity));
    expected.breakdown.back().shape.erase("name");
  }
  expected.tolerance = read_tolerance(node);
  if (const auto better = node.find("better")) {
    expected.better = read_direction(*better);
    if (expected.median && expected.unit == "s" && expected.better == Better::higher) {
      better->fail("a time is always better when lower; remove this");
    }
  }
  entry.note = node.text_at("note");
  entry.unknown =
      unknown_members(node, {"median", "unit", "ratio", "metrics", "measured_with", "clock_mhz",
                             "step", "yardstick", "breakdown", "tolerance", "better", "note"});
  return entry;
}

Baseline parse_baseline(std::string text, const std::string& name) {
  if (is_lfs_pointer(text)) {
    throw Error("{}: is a Git LFS pointer; run 'git lfs pull', or keep baselines out of LFS", name);
  }
  const Document document(std::move(text), name);
  const Node root = document.root();
  root.require_schema(baseline_schema);
  Baseline baseline;
  baseline.unknown =
      unknown_members(root, {"schema", "policy", "measured_with", "origin", "cases"});
  if (const auto origin = root.find("origin")) {
    baseline.origin.seal = (*origin)["seal"].text();
    for (const auto& [case_name, standing] : origin->members_at("standings")) {
      baseline.origin.standings[case_name] = read_numbers(standing);
    }
  }
  if (const auto policy = root.find("policy")) {
    baseline.policy = read_policy(*policy);
    baseline.unknown_in_policy = unknown_members(
        *policy, {"tolerance", "floor", "better", "advisory", "reference", "metrics", "limits",
                  "case_tolerances", "shared_gpu", "max_drift", "ungated"});
    for (const auto& [metric, rule] : policy->members_at("metrics")) {
      baseline.unknown_in_metric_rules[metric] =
          unknown_members(rule, {"better", "tolerance", "floor", "across_retuning"});
    }
  }
  for (const auto& [key, value] : root.members_at("measured_with")) {
    if (value.json().is_string()) {
      baseline.measured_with[key] = value.text();
    } else {
      baseline.unknown_in_measured_with[key] = to_text(value.json());
    }
  }
  for (const auto& [case_name, node] : root["cases"].members()) {
    baseline.cases[case_name] = read_baseline_case(node, baseline.measured_with);
  }
  return baseline;
}

std::vector<std::string> unknown_keys(const Baseline& baseline) {
  std::set<std::string> keys;
  const auto add = [&](const UnknownMembers& members) {
    for (const auto& member : members) keys.insert(member.first);
  };
  add(baseline.unknown);
  add(baseline.unknown_in_policy);
  for (const auto& rule : baseline.unknown_in_metric_rules) add(rule.second);
  for (const auto& entry : baseline.cases) add(entry.second.unknown);
  return {keys.begin(), keys.end()};
}

}  // namespace perfband
