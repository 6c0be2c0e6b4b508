#pragma once

#include "formats/formats.hpp"
#include "model/verdict.hpp"

namespace perfband {

struct ComparisonOptions {
  Policy policy;
  bool allow_different_gpus = false;
  bool states_direction = false;  ///< `policy.better` was given, and is no mere default.
};

struct Comparison {
  std::vector<CaseResult> cases;  ///< In the new file's order, then those that it lacks.
  std::vector<std::string> notes;
};

/// Judges one result file against another. Throws Error if they cannot be compared.
Comparison compare_results(const ResultFile& old_file, const ResultFile& new_file,
                           ComparisonOptions options);

}  // namespace perfband
