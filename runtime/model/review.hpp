#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/baseline_diff.hpp"
#include "model/test_result.hpp"

namespace perfband {

/// What stands between a test, a profile or a folder and a measured pass, other than its cases.
struct Finding {
  enum class Kind { corrupt, lost, error, absent, stale, orphan, skipped, partial, recording };
  Kind kind;
  std::string test;     ///< Empty where it concerns a whole profile or folder.
  std::string profile;  ///< Empty where none is known.
  std::string message;
};

std::string_view name_of(Finding::Kind kind);

/// `incomplete`: nothing failed, but not all was measured. The gate counts that as `failed`.
enum class Outcome { passed, incomplete, failed };

std::string_view name_of(Outcome outcome);

/// What every report shows.
struct Review {
  Outcome outcome = Outcome::failed;
  bool gated = false;
  bool unusable_input = false;      ///< A folder or a file could not be read.
  std::vector<TestResult> results;  ///< One for each test and profile.
  std::vector<Finding> findings;    ///< Gravest first.
  std::vector<std::string> notes;
  std::set<std::string> uncompared;  ///< Tests that pass, though they had nothing to compare with.
  std::vector<BaselineChange> loosened_by_run;  ///< What only the jobs of a CI run can tell.
  std::optional<BaselineDiff> diff;
  std::string diff_failure;  ///< Why there is no diff, though one was asked for.
};

/// All that makes the check easier to pass: what the tests found, and then the diff's share.
std::vector<BaselineChange> loosening_of(const Review& review);

/// Whether most paired cases of several tests have drifted, so that it is the machine that has.
bool machine_has_drifted(const std::vector<TestResult>& results);

}  // namespace perfband
