#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/name_filter.hpp"
#include "model/band.hpp"
#include "model/case.hpp"

namespace perfband {

struct MetricRule {
  Better better = Better::lower;
  std::optional<double> tolerance;  ///< Replaces the test's and the case's; 0 gates it exactly.
  double floor = 0;                 ///< In the metric's own unit.
  bool across_retuning = false;     ///< METRICS names a figure that retuning could otherwise trade.
};

/// The tolerance of the cases whose names match a pattern.
struct CaseTolerance {
  std::string pattern;
  double tolerance = 0;
  NameFilter matches;
};

/// From and to "/64$=20%". Throws Error with the fix.
CaseTolerance parse_case_tolerance(std::string_view text);
std::string format_case_tolerance(const CaseTolerance& rule);

constexpr double default_max_drift = 0.5;

/// All that can loosen a test's gate.
struct Policy {
  double tolerance = 0.05;
  std::optional<double> floor;  ///< Seconds; the timer's step where absent.
  bool advisory = false;
  Better better = Better::lower;  ///< For a median that is not a time.
  std::map<std::string, MetricRule> metrics;
  std::string reference;                       ///< The family that RELATIVE_TO names.
  Metrics limits;                              ///< A static test's ceilings.
  std::vector<CaseTolerance> case_tolerances;  ///< The first that matches replaces `tolerance`.
  /// How much worse than its record a partner may be at its best. Earlier releases stored none.
  std::optional<double> max_drift;
  bool shared_gpu = false;        ///< Other processes' work spoils no round.
  std::set<std::string> ungated;  ///< Metrics of a static test whose default check is off.
};

/// A host's speed, as earlier releases stored it. It is written back as it was, and has no effect.
struct Yardstick {
  double from = 0;
  double to = 0;
  double sensitivity = 0;
};

/// What a baseline holds for one case.
struct Expectation {
  std::optional<double> median;
  std::string unit = "s";
  std::optional<double> ratio;
  Metrics metrics;
  Facts method;  ///< As Case::method.
  double step = 0;
  std::optional<double> clock_hz;
  std::optional<Yardstick> yardstick;
  std::vector<Activity> breakdown;
  std::optional<double> tolerance;  ///< The case's own, which wins over the policy's.
  std::optional<Better> better;     ///< The same.
};

/// A program's own figures over the recorded ones, where it passed at a distance from them. The
/// keys are metrics' names, and "median" for the median or ratio.
using Standing = Metrics;

bool operator==(const MetricRule& left, const MetricRule& right);
bool operator==(const CaseTolerance& left, const CaseTolerance& right);
bool operator==(const Policy& left, const Policy& right);

/// In a trace, the longer of a case's times on the host and on the device.
constexpr const char* elapsed_metric = "elapsed";

/// Work that moves to the CPU shortens a trace's times on the device. So `elapsed` is gated too,
/// with room for a slower host.
Policy with_trace_defaults(Policy policy);

/// The policy as it applies to one case, with no patterns left.
Policy policy_for_case(Policy policy, const std::string& name);

/// The policy that applies while CMake's and the baseline's differ. Both are those for one case.
Policy stricter(const Policy& configured, const Policy& committed, double step);

/// The band of a case's median or ratio, and of one of its gated metrics.
Band main_band(const Policy& policy, const Expectation& expected);
Band metric_band(const Policy& policy, const Expectation& expected, const MetricRule& rule);

}  // namespace perfband
