#pragma once

#include <string>
#include <vector>

#include "judge/changes.hpp"
#include "model/test_result.hpp"

namespace perfband {

/// Compares `head`, or the work tree if it is empty, with its merge base with `base`.
/// With no `folders`, every changed file of the current repository that is a baseline counts.
/// The change's `results`, where there are any, show which tests no longer read their baselines.
BaselineDiff diff_baselines(const std::string& base, const std::string& head,
                            const std::vector<std::string>& folders,
                            const std::vector<TestResult>& results = {});

}  // namespace perfband
