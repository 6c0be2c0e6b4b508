#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/name_filter.hpp"
#include "model/test_result.hpp"
#include "store/baselines.hpp"

namespace perfband {

struct UpdateOptions {
  /// Accept a debug build, another build type or an outdated run, and drop skipped cases.
  bool force = false;
  /// Add cases that have no baseline, and change nothing else.
  bool only_new = false;
  /// Limits the update to the cases that it returns true for.
  NameFilter chooses_case;
  /// How the user sets `force`, for messages.
  std::string force_switch = "--force";
};

struct BaselineUpdate {
  std::optional<Baseline> baseline;    ///< Absent where the file needs no rewriting.
  std::vector<std::string> changes;    ///< One line each: "gemm/64: 2.080 us to 2.510 us".
  std::vector<std::string> refusals;   ///< What could not be recorded, and why.
  std::vector<std::string> undecided;  ///< Unsteady cases that keep their committed figures.
};

/// The baseline that makes `result` pass, with as few changed lines as that takes. It leaves
/// whatever has changed in the baseline since the run.
BaselineUpdate plan_update(const std::optional<Baseline>& old, const TestResult& result,
                           const UpdateOptions& options);

}  // namespace perfband
