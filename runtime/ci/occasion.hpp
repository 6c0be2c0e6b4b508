#pragma once

#include <string>
#include <vector>

#include "ci/settings.hpp"

namespace perfband {

enum class RunKind { smoke, full, nightly, weekly, manual };

RunKind run_kind_named(const std::string& name);

/// Why a run takes place.
struct Occasion {
  RunKind kind = RunKind::manual;
  std::string run_id{};
  std::string base{};  ///< A revision, as it was typed.
  /// What a manual run asks for: two patterns, and "check", "refresh" or "force".
  std::string tests{};
  std::string cases{};
  std::string baselines{};
  /// The files of the repository that set the check up.
  std::vector<std::string> workflow_files{};
  std::string queue_branch{};  ///< What a merge queue merges into.
};

/// What GitHub Actions or GitLab CI says of this run.
Occasion occasion_from_service(const CiSettings& settings);

/// For any other service. A manual run reads PERF_TESTS, PERF_CASES and PERF_BASELINES.
Occasion occasion_of(RunKind kind, const std::string& run_id, const std::string& base);

}  // namespace perfband
