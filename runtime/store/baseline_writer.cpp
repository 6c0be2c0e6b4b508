#include <cmath>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "store/encoding.hpp"
#include "store/implied_step.hpp"

namespace perfband {
namespace {

// A JSON object on one line, with its members in the order added.
class InlineObject {
 public:
  InlineObject& json(const std::string& key, const std::string& value) {
    members_.push_back(to_text(key) + ": " + value);
    return *this;
  }
  InlineObject& text(const std::string& key, const std::string& value) {
    return json(key, to_text(value));
  }
  InlineObject& object(const std::string& key, const InlineObject& value) {
    return value.members_.empty() ? *this : json(key, value.str());
  }
  InlineObject& keep(const UnknownMembers& unknown) {
    for (const auto& [key, value] : unknown) json(key, value);
    return *this;
  }
  [[nodiscard]] std::string str() const { return "{" + join(members_, ", ") + "}"; }
  [[nodiscard]] const std::vector<std::string>& members() const { return members_; }

 private:
  std::vector<std::string> members_;
};

std::string exact_number(double value) {
  std::string plain = fmt::format("{}", value);
  std::string brief = fmt::format("{:g}", value);
  return std::abs(value) >= 1e9 && parse_number(brief) == value ? brief : plain;
}

// Keeps every digit of a time that somebody typed with more than four.
std::string exact_time(double seconds) {
  const bool is_round = std::abs(as_stored(seconds, "s") - seconds) <= 1e-12 * seconds;
  return is_round ? format_quantity(seconds, "s") : format_duration_setting(seconds);
}

InlineObject policy_object(const Policy& policy,
                           const std::map<std::string, UnknownMembers>& unknown_in_rules) {
  InlineObject object;
  object.text("tolerance", format_percent(policy.tolerance));
  std::vector<std::string> patterns;
  patterns.reserve(policy.case_tolerances.size());
  for (const CaseTolerance& rule : policy.case_tolerances) {
    patterns.push_back(to_text(Json(format_case_tolerance(rule))));
  }
  if (!patterns.empty()) object.json("case_tolerances", "[" + join(patterns, ", ") + "]");
  if (policy.floor) object.text("floor", format_duration_setting(*policy.floor));
  if (policy.max_drift) object.text("max_drift", format_percent(*policy.max_drift));
  if (policy.advisory) object.json("advisory", "true");
  if (policy.shared_gpu) object.json("shared_gpu", "true");
  if (policy.better != Better::lower) object.text("better", name_of(policy.better));
  if (!policy.reference.empty()) object.text("reference", policy.reference);
  if (!policy.ungated.empty()) object.json("ungated", to_text(policy.ungated));
  InlineObject rules;
  for (const auto& [name, rule] : policy.metrics) {
    InlineObject fields;
    fields.text("better", name_of(rule.better));
    if (rule.tolerance) fields.text("tolerance", format_percent(*rule.tolerance));
    if (rule.floor > 0) fields.json("floor", exact_number(rule.floor));
    if (rule.across_retuning) fields.json("across_retuning", "true");
    if (unknown_in_rules.count(name) != 0) fields.keep(unknown_in_rules.at(name));
    rules.object(name, fields);
  }
  InlineObject limits;
  for (const auto& [name, limit] : policy.limits) limits.json(name, exact_number(limit));
  return object.object("metrics", rules).object("limits", limits);
}

void add_median(InlineObject& object, double median, const std::string& unit) {
  const bool reads_back = !unit.empty() && trim(unit) == unit &&
                          (std::isalpha(static_cast<unsigned char>(unit[0])) != 0 || unit == "%");
  if (unit == "s") {
    object.text("median", exact_time(median));
  } else if (reads_back) {
    object.text("median", exact_number(median) + " " + unit);
  } else {
    object.json("median", exact_number(median)).text("unit", unit);
  }
}

std::string breakdown_text(const std::vector<Activity>& breakdown) {
  std::vector<std::string> activities;
  for (const Activity& activity : breakdown) {
    InlineObject object;
    object.text("name", activity.name).text("time", format_quantity(activity.seconds, "s"));
    object.json("count", exact_number(activity.count));
    for (const auto& [key, value] : activity.shape) object.text(key, value);
    activities.push_back(object.str());
  }
  return "[" + join(activities, ", ") + "]";
}

InlineObject origin_object(const Origin& origin) {
  if (origin.seal.empty()) return {};
  InlineObject standings;
  for (const auto& [name, standing] : origin.standings) {
    InlineObject factors;
    for (const auto& [figure, factor] : standing) factors.json(figure, exact_number(factor));
    standings.object(name, factors);
  }
  return InlineObject().text("seal", origin.seal).object("standings", standings);
}

}  // namespace

std::string policy_text(const Policy& policy) { return policy_object(policy, {}).str(); }

std::string baseline_case_text(const BaselineCase& entry, const Facts& shared) {
  const Expectation& expected = entry.expected;
  InlineObject object;
  if (expected.median) add_median(object, *expected.median, expected.unit);
  if (expected.ratio) object.json("ratio", exact_number(*expected.ratio));
  if (expected.better) object.text("better", name_of(*expected.better));
  InlineObject metrics;
  for (const auto& [name, value] : expected.metrics) metrics.json(name, exact_number(value));
  object.object("metrics", metrics);
  if (expected.tolerance) object.text("tolerance", format_percent(*expected.tolerance));
  if (!entry.note.empty()) object.text("note", entry.note);
  InlineObject method;
  for (const char* key : method_keys) {
    const std::string own = fact(expected.method, key);
    if (own != fact(shared, key)) method.text(key, own);
  }
  object.object("measured_with", method).keep(entry.unknown);
  // Stating an implied step would change the digests and seals that earlier releases stored.
  if (!same_number(expected.step, implied_step(fact(expected.method, "timer")))) {
    object.text("step", format_duration_setting(expected.step));
  }
  if (expected.clock_hz) object.json("clock_mhz", fmt::format("{:.0f}", *expected.clock_hz / 1e6));
  if (const auto& yardstick = expected.yardstick) {
    object.object("yardstick", InlineObject()
                                   .text("from", exact_time(yardstick->from))
                                   .text("to", exact_time(yardstick->to))
                                   .json("sensitivity", exact_number(yardstick->sensitivity)));
  }
  if (!expected.breakdown.empty()) object.json("breakdown", breakdown_text(expected.breakdown));
  return object.str();
}

std::string baseline_text(const Baseline& baseline) {
  InlineObject measured_with;
  for (const auto& [key, value] : baseline.measured_with) measured_with.text(key, value);
  InlineObject cases;
  for (const auto& [name, entry] : baseline.cases) {
    cases.json(name, baseline_case_text(entry, baseline.measured_with));
  }
  InlineObject file;
  file.json("schema", std::to_string(baseline_schema))
      .object("policy", policy_object(baseline.policy, baseline.unknown_in_metric_rules)
                            .keep(baseline.unknown_in_policy))
      .object("measured_with", measured_with.keep(baseline.unknown_in_measured_with))
      .object("origin", origin_object(baseline.origin))
      .keep(baseline.unknown)
      .json("cases",
            baseline.cases.empty() ? "{}" : "{\n    " + join(cases.members(), ",\n    ") + "\n  }");
  return "{\n  " + join(file.members(), ",\n  ") + "\n}\n";
}

}  // namespace perfband
