#include "judge/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "model/baseline.hpp"

namespace perfband {
namespace {

// A loop that the compiler removed reports 0, or a time like this.
constexpr double least_real_seconds = 1e-13;

bool are_alike(const std::string& key, const std::string& before, const std::string& after) {
  if (before == after) return true;
  if (key == "timer" || key == "cache") return false;
  // A median from samples and one that the program reported differ by less than a sample.
  return before.empty() || after.empty() ||
         (key == "statistic" && ends_with(before, "median") && ends_with(after, "median"));
}

}  // namespace

Expectation expectation_of(const Case& measured) {
  Expectation expected;
  if (measured.is_ratio) {
    expected.ratio = measured.median;
  } else {
    expected.median = measured.median;
    expected.unit = measured.unit;
  }
  expected.better = measured.better;
  expected.metrics = measured.metrics;
  expected.method = measured.method;
  expected.step = measured.step;
  expected.clock_hz = measured.clock_hz;
  expected.breakdown = measured.breakdown;
  return expected;
}

std::optional<double> figure_in(const std::optional<Expectation>& holder,
                                const std::string& metric) {
  if (!holder) return std::nullopt;
  if (metric.empty()) return holder->ratio ? holder->ratio : holder->median;
  const auto found = holder->metrics.find(metric);
  return found == holder->metrics.end() ? std::nullopt : std::optional(found->second);
}

Standing standing_of(const Expectation& entry, const Expectation& own) {
  Standing standing;
  const auto add = [&](const std::string& key, const std::string& metric) {
    const double recorded = figure_in(entry, metric).value_or(0);
    const double factor = recorded == 0 ? 1 : figure_in(own, metric).value_or(recorded) / recorded;
    if (std::abs(factor - 1) >= 0.005) standing[key] = as_stored(factor, "");
  };
  add("median", "");
  for (const auto& metric : entry.metrics) add(metric.first, metric.first);
  return standing;
}

Expectation at_standing(Expectation entry, const Standing& standing) {
  for (const auto& [key, factor] : standing) {
    auto& main = entry.ratio ? entry.ratio : entry.median;
    if (key == "median" && main) *main *= factor;
    if (entry.metrics.count(key) != 0) entry.metrics[key] *= factor;
  }
  return entry;
}

bool same_figures(const Expectation& left, const Expectation& right) {
  return !mismatch_of(left, right, {}) && same_number(left.median, right.median) &&
         same_number(left.ratio, right.ratio) &&
         std::equal(left.metrics.begin(), left.metrics.end(), right.metrics.begin(),
                    right.metrics.end(), [](const auto& one, const auto& other) {
                      return one.first == other.first && same_number(one.second, other.second);
                    });
}

std::optional<reason::Flaw> flaw_of(const Case& measured, const Policy& policy) {
  if (measured.status != Status::ok) return reason::Said{measured.message};
  if (measured.median && !std::isfinite(*measured.median)) return reason::NotFinite{};
  if (measured.median && measured.unit == "s" && *measured.median < least_real_seconds) {
    return reason::ImpossibleTime{*measured.median};
  }
  if (!measured.median && policy.metrics.empty()) return reason::NoValue{};
  for (const auto& [name, rule] : policy.metrics) {
    const auto found = measured.metrics.find(name);
    if (found != measured.metrics.end() && std::isfinite(found->second)) continue;
    if (found != measured.metrics.end()) return reason::NotFinite{name};
    reason::MetricAbsent absent{name, {}};
    for (const auto& metric : measured.metrics) absent.reported.push_back(metric.first);
    return absent;
  }
  return std::nullopt;
}

std::optional<reason::Flaw> mismatch_of(const Expectation& before, const Expectation& now,
                                        const Policy& policy) {
  if (before.ratio.has_value() != now.ratio.has_value() ||
      before.median.has_value() != now.median.has_value() ||
      (now.median && before.unit != now.unit)) {
    return reason::OtherFigure{before, now};
  }
  if (const Better was = main_band(policy, before).better; was != main_band(policy, now).better) {
    return reason::OtherDirection{was};
  }
  for (const std::string key : method_keys) {
    const std::string was = fact(before.method, key);
    const std::string is = fact(now.method, key);
    if (!are_alike(key, was, is)) return reason::OtherMethod{key, was, is};
  }
  return std::nullopt;
}

}  // namespace perfband
