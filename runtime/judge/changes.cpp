#include "judge/changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <set>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "judge/instruction_rules.hpp"
#include "judge/kernel_changes.hpp"
#include "judge/kernel_rules.hpp"
#include "judge/kernel_targets.hpp"
#include "model/architecture.hpp"
#include "model/kernel_metric.hpp"

namespace perfband {
namespace {

// "1 ms" and "1000 us" may differ in their last bit.
bool exceeds(double left, double right) { return left - right > 1e-9 * std::abs(right); }
bool differ(double left, double right) { return exceeds(left, right) || exceeds(right, left); }

bool is_kernel(const Expectation& expected) { return !expected.median && !expected.ratio; }

std::string or_none(const std::string& text) { return text.empty() ? "none" : text; }

std::string patterns_text(const Policy& policy) {
  std::vector<std::string> rules;
  rules.reserve(policy.case_tolerances.size());
  for (const CaseTolerance& rule : policy.case_tolerances)
    rules.push_back(format_case_tolerance(rule));
  return or_none(join(rules, ", "));
}

std::string direction_text(Better better) {
  return better == Better::lower ? "lower is better" : "higher is better";
}

// A change in the fifth digit must not read as "10.00 us to 10.00 us".
std::pair<std::string, std::string> figure_texts(double before, double after,
                                                 const std::string& unit) {
  const auto brief = [&](double value) {
    return unit == "x" ? format_number(value) + "x" : format_quantity(value, unit);
  };
  const auto exact = [&](double value) {
    return unit == "s" ? format_duration_setting(value) : fmt::format("{} {}", value, unit);
  };
  if (brief(before) != brief(after)) return {brief(before), brief(after)};
  return {exact(before), exact(after)};
}

template <typename Map>
std::set<std::string> keys_of_both(const Map& left, const Map& right) {
  std::set<std::string> keys;
  for (const auto& entry : left) keys.insert(entry.first);
  for (const auto& entry : right) keys.insert(entry.first);
  return keys;
}

class BaselineComparison {
 public:
  BaselineComparison(const Baseline& before, const Baseline& after)
      : before_(before), after_(after), old_(before.policy), new_(after.policy) {}

  std::vector<BaselineChange> run() {
    compare_policy();
    for (const auto& name : keys_of_both(old_.metrics, new_.metrics)) compare_rule(name);
    add_all(instruction_rule_changes(old_, new_));
    add_all(limit_changes(old_, new_));
    compare_facts();
    compare_cases();
    return std::move(changes_);
  }

 private:
  void add(Effect effect, std::string what, std::string before = "", std::string after = "",
           std::optional<double> change = {}) {
    changes_.push_back(
        {effect, std::move(what), std::move(before), std::move(after), change, case_name_});
  }

  void add_all(const std::vector<BaselineChange>& more) {
    changes_.insert(changes_.end(), more.begin(), more.end());
  }

  // A setting may widen the band of one case while it narrows the test's.
  template <typename Width>
  void add_width(const std::string& what, Width width, std::string (*format)(double)) {
    Expectation typical;
    if (!after_.cases.empty()) typical.step = after_.cases.begin()->second.expected.step;
    double was = width(old_, typical);
    double is = width(new_, typical);
    for (const auto& [name, entry] : after_.cases) {
      const double own_was = width(policy_for_case(old_, name), entry.expected);
      const double own_is = width(policy_for_case(new_, name), entry.expected);
      if (!exceeds(is, was) && exceeds(own_is, own_was)) {
        was = own_was;
        is = own_is;
      }
    }
    add_setting(what, was, is, format);
  }

  void add_setting(const std::string& what, double was, double is, std::string (*format)(double)) {
    if (exceeds(is, was)) add(Effect::loosens, what + " widened", format(was), format(is));
    if (exceeds(was, is)) add(Effect::tightens, what + " narrowed", format(was), format(is));
  }

  void compare_policy() {
    add_setting("tolerance", old_.tolerance, new_.tolerance, format_percent);
    add_width(
        "floor",
        [](const auto& policy, const auto& expected) { return main_band(policy, expected).floor; },
        format_duration_setting);
    if (old_.max_drift && new_.max_drift) {
      add_setting("drift limit", *old_.max_drift, *new_.max_drift, format_percent);
    } else if (old_.max_drift) {
      add(Effect::loosens, "drift limit removed", format_percent(*old_.max_drift));
    } else if (new_.max_drift) {
      add(Effect::tightens, "drift limit added", "", format_percent(*new_.max_drift));
    }
    if (new_.advisory && !old_.advisory) add(Effect::loosens, "advisory turned on");
    if (old_.advisory && !new_.advisory) add(Effect::tightens, "advisory turned off");
    if (new_.shared_gpu && !old_.shared_gpu) add(Effect::loosens, "shared GPU allowed");
    if (old_.shared_gpu && !new_.shared_gpu) add(Effect::tightens, "shared GPU no longer allowed");
    if (old_.case_tolerances != new_.case_tolerances) compare_patterns();
    if (old_.better != new_.better) {
      add(Effect::loosens, "direction reversed", direction_text(old_.better),
          direction_text(new_.better));
    }
    if (old_.reference != new_.reference) {
      add(Effect::loosens, "denominator changed", or_none(old_.reference), or_none(new_.reference));
    }
  }

  // A pattern also covers cases that are yet to be added, so a wide one loosens with no case.
  void compare_patterns() {
    bool widens = false;
    for (const CaseTolerance& rule : new_.case_tolerances) {
      const auto is_as_wide = [&](const CaseTolerance& old) {
        return old.pattern == rule.pattern && !exceeds(rule.tolerance, old.tolerance);
      };
      widens |= exceeds(rule.tolerance, new_.tolerance) &&
                std::none_of(old_.case_tolerances.begin(), old_.case_tolerances.end(), is_as_wide);
    }
    for (const auto& [name, entry] : after_.cases) {
      widens |=
          exceeds(policy_for_case(new_, name).tolerance, policy_for_case(old_, name).tolerance);
    }
    add(widens ? Effect::loosens : Effect::tightens, "case tolerances changed", patterns_text(old_),
        patterns_text(new_));
  }

  void compare_rule(const std::string& name) {
    if (new_.metrics.count(name) == 0) return add(Effect::loosens, name + " no longer gated");
    if (old_.metrics.count(name) == 0) return add(Effect::tightens, name + " now gated");
    const MetricRule& was = old_.metrics.at(name);
    const MetricRule& is = new_.metrics.at(name);
    if (was.better != is.better) {
      add(Effect::loosens, name + " direction reversed", direction_text(was.better),
          direction_text(is.better));
    }
    if (was.across_retuning != is.across_retuning) {
      add(is.across_retuning ? Effect::tightens : Effect::loosens,
          name + (is.across_retuning ? " now" : " no longer") + " gated across retuning");
    }
    add_setting(name + " floor", was.floor, is.floor, format_number);
    if (!was.tolerance && !is.tolerance) return;
    const auto width = [&](const Policy& policy, const Expectation& expected) {
      return metric_band(policy, expected, policy.metrics.at(name)).tolerance;
    };
    add_width(name + " tolerance", width, format_percent);
  }

  // The method is compared case by case, since each may have its own.
  void compare_facts() {
    for (const auto& key : keys_of_both(before_.measured_with, after_.measured_with)) {
      const std::string was = fact(before_.measured_with, key);
      const std::string is = fact(after_.measured_with, key);
      if (was == is || std::count(method_keys.begin(), method_keys.end(), key) != 0) continue;
      const bool loosens =
          !was.empty() && (key == "call" || (key == "build_type" && !equal_ignoring_case(was, is)));
      add(loosens ? Effect::loosens : Effect::neutral, replace_all(key, "_", " ") + " changed",
          or_none(was), or_none(is));
    }
  }

  void compare_cases() {
    const auto renamed = renamed_cases(before_, after_);
    const auto retuned = retuned_cases(before_, after_);
    std::map<std::string, std::string> old_name_of = renamed;
    for (const auto& [name, found] : retuned) {
      if (!found.replaced.empty()) old_name_of[name] = found.replaced;
      add_all(losses_to_rivals(before_, after_, name, found));
    }
    std::optional<KernelTargets> targets;
    std::set<std::string> old_names;
    for (const auto& [name, old_name] : old_name_of) old_names.insert(old_name);
    for (const auto& name : keys_of_both(before_.cases, after_.cases)) {
      case_name_ = name;
      const auto was = before_.cases.find(old_name_of.count(name) != 0 ? old_name_of[name] : name);
      const auto is = after_.cases.find(name);
      if (is == after_.cases.end()) {
        if (old_names.count(name) != 0) continue;
        add_deletion(name, was->second.expected, targets);
        continue;
      }
      const Expectation& expected = is->second.expected;
      const bool is_added = was == before_.cases.end();
      add_all(
          new_exceptions(old_, is_added ? nullptr : &was->second.expected, new_, name, expected));
      if (is_added) {
        const std::string own =
            expected.tolerance ? ", tolerance " + format_percent(*expected.tolerance) : "";
        add(Effect::adds, "case added", "", describe(expected) + own);
      } else if (renamed.count(name) != 0) {
        add(Effect::renames, "case renamed", was->first, name);
        // The new name may match another pattern.
        add_setting("tolerance", main_band(policy_for_case(new_, was->first), expected).tolerance,
                    main_band(policy_for_case(new_, name), expected).tolerance, format_percent);
      } else {
        kinship_ = kinship_of(was->first, name);
        if (was->first != name) {
          add(Effect::renames, succession_of(was->first, name), was->first, name);
        }
        compare_case(was->second, is->second);
      }
    }
    case_name_.clear();
    if (gained_instructions_ > 0) {
      add(Effect::tightens, "instructions now gated in " + count_of(gained_instructions_, "case"));
    }
    for (const auto& [change, names] : method_changes_) {
      const auto& [key, was, is] = change;
      case_name_ = names.size() == 1 ? names[0] : "";
      const std::string extent = names.size() == 1 ? "" : " in " + count_of(names.size(), "case");
      add(Effect::loosens, fmt::format("{} changed{}", key, extent), or_none(was), or_none(is));
    }
  }

  void add_deletion(const std::string& name, const Expectation& was,
                    std::optional<KernelTargets>& left) {
    if (is_of_harness(name)) return add(Effect::neutral, "perfband's own kernel deleted");
    if (!left) left.emplace(case_names(after_));
    const bool is_dropped = !after_.cases.empty() && left->lacks_architecture_of(name);
    add(Effect::loosens, is_dropped ? "architecture dropped" : "case deleted", describe(was));
  }

  void compare_case(const BaselineCase& before, const BaselineCase& after) {
    const Expectation& was = before.expected;
    const Expectation& is = after.expected;
    if (was.median && is.median && was.unit == is.unit) {
      compare_figure("median", *was.median, *is.median, is.unit, main_band(new_, is).better);
    } else if (was.ratio && is.ratio) {
      compare_figure("ratio", *was.ratio, *is.ratio, "x", main_band(new_, is).better);
    } else if (was.median || was.ratio) {
      add(Effect::loosens, "figure replaced", describe(was), describe(is));
    } else if (is.median || is.ratio) {
      add(Effect::tightens, "figure added", describe(was), describe(is));
    }
    // A reversal of the whole test has its own line.
    const Better was_better = main_band(old_, was).better;
    const Better is_better = main_band(new_, is).better;
    if ((was.better || is.better) && was_better != is_better) {
      add(Effect::loosens, "direction reversed", direction_text(was_better),
          direction_text(is_better));
    }
    const auto is_new_rule = [&](const auto& figure) {
      return instruction_direction(figure.first) && was.metrics.count(figure.first) == 0;
    };
    const bool gains_instructions =
        is_kernel(is) && std::any_of(is.metrics.begin(), is.metrics.end(), is_new_rule);
    if (gains_instructions) ++gained_instructions_;
    for (const auto& name : keys_of_both(was.metrics, is.metrics)) {
      if (!gains_instructions || was.metrics.count(name) != 0) compare_metric(name, was, is);
    }
    if (kinship_ == Kinship::same && was.metrics.count(kernel_metric::dynamic_shared) != 0 &&
        is_launched_otherwise(was.metrics, is.metrics)) {
      add(Effect::loosens, "declared launch changed");
    }
    if (was.tolerance || is.tolerance) {
      add_setting("tolerance", main_band(policy_for_case(old_, case_name_), was).tolerance,
                  main_band(policy_for_case(new_, case_name_), is).tolerance, format_percent);
    }
    if (was.median && is.median && fact(was.method, "timer") == fact(is.method, "timer")) {
      add_setting("floor", main_band(new_, was).floor, main_band(new_, is).floor,
                  format_duration_setting);
    }
    for (const std::string key : method_keys) {
      if (fact(was.method, key) == fact(is.method, key)) continue;
      if (key == "input" && was.method.count(key) == 0) continue;  // It only became known.
      method_changes_[{key, fact(was.method, key), fact(is.method, key)}].push_back(case_name_);
    }
    if (before.note != after.note) add(Effect::neutral, "note changed", before.note, after.note);
  }

  void compare_metric(const std::string& name, const Expectation& was, const Expectation& is) {
    const MetricRule* rule = kernel_rule(new_, name, kinship_);
    const auto direction =
        is_kernel(is) && new_.ungated.count(name) == 0 ? instruction_direction(name) : std::nullopt;
    const bool gated = rule != nullptr || direction;
    if (is.metrics.count(name) == 0) {
      // Where its rule went too, that line tells it for the whole test.
      if (!gated && old_.metrics.count(name) != 0) return;
      add(gated ? Effect::loosens : Effect::neutral, name + " dropped",
          format_number(was.metrics.at(name)));
    } else if (was.metrics.count(name) == 0) {
      add(gated ? Effect::adds : Effect::neutral, name + " added", "",
          format_number(is.metrics.at(name)));
    } else {
      const double from = was.metrics.at(name);
      const double to = is.metrics.at(name);
      const bool is_ruled =
          direction && locate_instructions(name, was.metrics, is.metrics) != Position::inside;
      compare_figure(name, from, to, "",
                     is_ruled          ? direction
                     : rule != nullptr ? std::optional(rule->better)
                                       : std::nullopt);
    }
  }

  void compare_figure(const std::string& what, double was, double is, const std::string& unit,
                      std::optional<Better> better) {
    if (unit == "s" ? !differ(was, is) : was == is) return;
    const bool worse = (is > was) == (better == Better::lower);
    const Effect effect = worse ? Effect::loosens : Effect::tightens;
    auto [before, after] = figure_texts(was, is, unit);
    add(better ? effect : Effect::neutral,
        what + (is > was ? " raised" : " lowered") + (better ? "" : " (not gated)"),
        std::move(before), std::move(after), relative_change(was, is));
  }

  const Baseline& before_;
  const Baseline& after_;
  const Policy& old_;
  const Policy& new_;
  std::string case_name_;
  Kinship kinship_ = Kinship::same;
  std::size_t gained_instructions_ = 0;
  std::map<std::array<std::string, 3>, std::vector<std::string>> method_changes_;
  std::vector<BaselineChange> changes_;
};

// Equal for two cases that hold the same.
std::string content_of(const BaselineCase& entry) {
  const Expectation& held = entry.expected;
  const auto exact = [](std::optional<double> value) {
    return value ? fmt::format("{:.12g}", *value) : "";
  };
  std::vector<std::string> parts{exact(held.median),
                                 held.unit,
                                 exact(held.ratio),
                                 exact(held.tolerance),
                                 exact(held.clock_hz),
                                 exact(held.step),
                                 held.better ? name_of(*held.better) : "",
                                 entry.note};
  for (const auto& [name, value] : held.metrics) parts.push_back(name + "=" + exact(value));
  for (const auto& [key, value] : held.method) parts.insert(parts.end(), {key, value});
  for (const auto& [key, value] : entry.unknown) parts.insert(parts.end(), {key, value});
  for (const Activity& work : held.breakdown)
    parts.push_back(work.name + "=" + exact(work.seconds));
  return join(parts, "\n");
}

// The names that `baseline` has and `other` lacks, by what they hold.
std::map<std::string, std::vector<std::string>> cases_only_in(const Baseline& baseline,
                                                              const Baseline& other) {
  std::map<std::string, std::vector<std::string>> names;
  for (const auto& [name, entry] : baseline.cases) {
    if (other.cases.count(name) == 0) names[content_of(entry)].push_back(name);
  }
  return names;
}

// What follows the family: "/1024" in "gemm/1024".
std::string arguments_in(const std::string& name) {
  return name.substr(std::min(name.find('/'), name.size()));
}

}  // namespace

std::vector<BaselineChange> changes_between(const Baseline& before, const Baseline& after) {
  return BaselineComparison(before, after).run();
}

bool is_in_family(const std::string& name, const std::string& family) {
  if (!starts_with(name, family)) return false;
  const std::string_view rest = std::string_view(name).substr(family.size());
  if (rest.empty() || rest[0] == '/') return true;
  // A kernel's name goes on with template arguments, parameters, a file or an architecture.
  return split_case_name(name) && (rest[0] == '<' || rest[0] == '(' || rest[0] == ' ');
}

std::map<std::string, std::string> renamed_cases(const Baseline& before, const Baseline& after) {
  auto gone = cases_only_in(before, after);
  std::map<std::string, std::string> renamed;
  for (const auto& [content, names] : cases_only_in(after, before)) {
    const auto& old_names = gone[content];
    if (old_names.size() != names.size()) continue;
    for (std::size_t index = 0; index < names.size(); ++index) {
      // A launch-bound family has equal figures, which alone cannot tell its cases apart.
      if (names.size() == 1 || arguments_in(names[index]) == arguments_in(old_names[index])) {
        renamed[names[index]] = old_names[index];
      }
    }
  }
  // Equal figures must not pair instantiations otherwise than the test did.
  std::set<std::string> retuned;
  for (const auto& [name, found] : retuned_cases(before, after)) {
    if (!found.replaced.empty()) retuned.insert({name, found.replaced});
  }
  for (auto pair = renamed.begin(); pair != renamed.end();) {
    const bool is_retuned = retuned.count(pair->first) + retuned.count(pair->second) != 0;
    pair = is_retuned ? renamed.erase(pair) : std::next(pair);
  }
  return renamed;
}

}  // namespace perfband
