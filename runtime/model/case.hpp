#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/band.hpp"
#include "model/card_state.hpp"

namespace perfband {

/// Named facts on how a figure was made, stored as a baseline's `measured_with`.
using Facts = std::map<std::string, std::string>;
using Metrics = std::map<std::string, double>;

enum class Status { ok, error, skipped };

/// One kind of GPU work in a case: a kernel, a copy or a memset.
struct Activity {
  std::string name;
  double seconds = 0;  ///< In one sample, over all its launches.
  double count = 0;    ///< Launches in one sample.
  Facts shape;         ///< Grid, block, registers, shared memory or bytes.
};

/// One benchmark case as one process or file reported it. Every source yields this type.
struct Case {
  std::string name;
  Status status = Status::ok;
  std::string message;  ///< Why it failed or was skipped.

  std::optional<double> median;  ///< Absent for failed, skipped and static cases.
  std::string unit = "s";        ///< Times are always converted to "s".
  bool is_ratio = false;         ///< The median is the ratio to a reference; the unit is "x".
  std::optional<Better> better;  ///< The median's own direction, where its source states one.
  std::vector<double> samples;   ///< In the order taken; empty if the source gave only a figure.
  std::size_t sample_count = 0;
  std::optional<double> quickest_turn;  ///< Where its process took turns.
  std::optional<double> tail;           ///< The samples' 95th percentile, which outlasts them.
  Metrics metrics;                      ///< A value that was not finite is NaN.

  /// "timer", "cache", "statistic" and "input": figures that differ in one cannot be compared.
  Facts method;
  double step = 0;          ///< The smallest difference that its timer shows; 0 for a host's.
  double last_digit = 0;    ///< The worth of the median's last digit, where its source rounded it.
  std::string cpu_sign;     ///< What shows that an engine for GPUs ran it on the CPU.
  std::string former_name;  ///< What earlier releases called it, if that differs.
  std::string selector;     ///< What the program's own filter calls this case, for reruns.

  std::string disturbance;         ///< How the machine spoiled the figure; empty if it did not.
  std::optional<double> clock_hz;  ///< The GPU's clock while it was measured.
  CardState card;
  /// From perfband's device harness alone, which warms itself up: the time that its process took to
  /// start, if this case came first, and otherwise 0.
  std::optional<double> start_up_seconds;
  std::vector<Activity> breakdown;
  std::vector<std::string> notes;
  Facts metric_notes;  ///< Each matters only where its metric is gated.

  /// Parameters and formatted figures that `perfband show` prints as extra columns.
  std::vector<std::pair<std::string, std::string>> columns;
};

/// The "device" of a Measurement whose every case has a `cpu_sign`.
constexpr const char* cpu_device = "CPU";

/// All that one process or file reported.
struct Measurement {
  std::vector<Case> cases;
  /// Whichever the source knows of "device", "driver", "compiler", "host" (its name) and "machine"
  /// (the hardware, in words that stay the same from run to run).
  Facts context;
  std::vector<std::string> notes;
};

inline Case failed_case(std::string name, std::string message) {
  Case result;
  result.name = std::move(name);
  result.status = Status::error;
  result.message = std::move(message);
  return result;
}

/// The fact, or "" where it is not known.
inline std::string fact(const Facts& facts, const std::string& key) {
  const auto found = facts.find(key);
  return found == facts.end() ? "" : found->second;
}

}  // namespace perfband
