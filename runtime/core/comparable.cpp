#include "core/comparable.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/quantity.hpp"
#include "core/text.hpp"

namespace perfband {
namespace {

std::string kind_of_figure(const Expectation& figure) {
  if (figure.ratio) return "a ratio";
  if (!figure.median) return "only metrics";
  return figure.unit == "s" ? "a time" : fmt::format("a value in '{}'", figure.unit);
}

// A median from samples and one that the program reported differ by less than a sample.
bool are_alike_statistics(const std::string& before, const std::string& after) {
  return before.empty() || after.empty() ||
         (ends_with(before, "median") && ends_with(after, "median"));
}

}  // namespace

bool is_rate(const Case& measured) { return ends_with(measured.unit, "/s"); }

std::string incomparable_because(const Expectation& old, const Expectation& now,
                                 const std::string& old_side) {
  if (kind_of_figure(old) != kind_of_figure(now)) {
    return fmt::format("{} holds {}, but this run gives {}", old_side, kind_of_figure(old),
                       kind_of_figure(now));
  }
  for (const std::string key : {"timer", "cache", "statistic"}) {
    const std::string before = fact(old.method, key);
    const std::string after = fact(now.method, key);
    if (before == after || (key == "statistic" && are_alike_statistics(before, after))) continue;
    return fmt::format("{} was measured with {} '{}', but this run with '{}'", old_side, key,
                       before.empty() ? "none" : before, after.empty() ? "none" : after);
  }
  return "";
}

std::string ungateable_because(const Case& measured, const Policy& policy) {
  if (measured.median && !std::isfinite(*measured.median)) return "its value is not finite";
  if (!measured.median && policy.metrics.empty()) return "it has no value to gate";
  for (const auto& [name, rule] : policy.metrics) {
    const auto found = measured.metrics.find(name);
    if (found != measured.metrics.end() && std::isfinite(found->second)) continue;
    if (found != measured.metrics.end()) return fmt::format("the metric '{}' is not finite", name);
    std::vector<std::string> known;
    known.reserve(measured.metrics.size());
    for (const auto& metric : measured.metrics) known.push_back(metric.first);
    return fmt::format(
        "the gated metric '{}' is absent (it reports: {}); correct METRICS and update the baseline",
        name, known.empty() ? "none" : join(known, ", "));
  }
  return "";
}

std::string describe_cycles(double seconds, double clock_hz) {
  return fmt::format("{} at {:.0f} MHz is {:.0f} cycles", format_quantity(seconds, "s"),
                     clock_hz / 1e6, seconds * clock_hz);
}

}  // namespace perfband
