#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "model/edit_plan.hpp"
#include "review/collection.hpp"
#include "run/update_plan.hpp"

namespace perfband {

/// What only a CI run knows of its results.
struct AcceptScope {
  std::set<std::string> unrecorded_profiles;  ///< These get no baselines.
  std::set<std::string> uncompared_tests;     ///< Those that fail the gate for lack of a base.
};

/// Records results measured elsewhere, and accepts the failures that no baseline can declare.
EditPlan plan_accept(const CollectOptions& sources, const UpdateOptions& options,
                     const AcceptScope& scope = {});

/// Writes CMake's policy to every profile.
EditPlan plan_policy(const TestTree& tree);

EditPlan plan_test_rename(const Path& folder, const std::string& from, const std::string& to);
/// `from` is a case, or a family: "gemm" also renames "gemm/64".
EditPlan plan_case_rename(const Path& folder, const std::string& test, const std::string& from,
                          const std::string& to);

/// Makes a plan and carries out all of it or none, while no other perfband edits baselines.
EditPlan edit_baselines(const std::function<EditPlan()>& make_plan);

/// Removes the drafts that a crash left among the baselines, so that nobody commits them.
void remove_stale_drafts(const Path& folder);

/// The edits as one patch, with paths from the top of the repository that holds the files.
std::string patch_of(const EditPlan& plan);

/// `named`, or else "baselines" here or at the top of the repository.
Path find_baseline_folder(const std::string& named);

}  // namespace perfband
