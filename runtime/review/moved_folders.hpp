#pragma once

#include <set>
#include <string>
#include <vector>

#include "judge/changes.hpp"
#include "model/test_result.hpp"
#include "review/snapshot.hpp"

// A test that reads another folder escapes its baselines with no change to any of them.
namespace perfband {

/// One line for each changed CMake or CI file that gives BASELINE_DIR other values than before.
std::vector<BaselineChange> changed_folder_settings(const Snapshot& base, const Snapshot& head,
                                                    const std::set<std::string>& changed_paths);

/// One line for each result that was judged by none of the baselines that its test has on its
/// profile in either snapshot. CI measures a merge with the base branch, so the files in
/// `changed_on_base_branch` may have had a third content, and are left out.
std::vector<BaselineChange> bypassed_baselines(const Snapshot& base, const Snapshot& head,
                                               const std::set<std::string>& changed_on_base_branch,
                                               const std::vector<TestResult>& results);

}  // namespace perfband
