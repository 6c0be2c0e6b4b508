#pragma once

#include <string>
#include <vector>

#include "ci/occasion.hpp"
#include "ci/settings.hpp"
#include "ci/workspace.hpp"
#include "judge/situation.hpp"

namespace perfband {

/// Which runners measure beside the base. At night, those with baselines go by those instead.
enum class PairedRunners { all, those_with_no_profiles };

/// What the base is to the run.
enum class BaseRole {
  target,              ///< The change must be no slower than it.
  before_adoption,     ///< The same, but it has no perf tests or no check.
  earlier_in_history,  ///< A scheduled run looks back at changes that have passed already.
};

/// One shard of one runner.
struct CiJob {
  CiRunner runner;
  int shard = 1;

  [[nodiscard]] std::string name() const { return runner.name + "-" + std::to_string(shard); }
};

/// What one run measures. It is made before any of the change's code runs.
struct CiPlan {
  explicit CiPlan(const CiInputs& typed) : inputs(typed), settings(typed) {}

  CiInputs inputs;
  CiSettings settings;
  std::string run_id;
  Purpose purpose = Purpose::check;
  std::string base;  ///< A commit, or empty.
  BaseRole base_role = BaseRole::target;
  PairedRunners paired = PairedRunners::all;
  std::vector<std::string> labels;  ///< Patterns. A test must have a whole label that matches each.
  std::string tests;
  std::string cases;
  std::vector<std::string> workflow_files;

  [[nodiscard]] bool is_filtered() const { return !tests.empty() || !cases.empty(); }
  [[nodiscard]] bool pairs(const CiRunner& runner) const;
  [[nodiscard]] std::vector<CiJob> jobs() const;
};

/// Whether the test has a whole label that matches each pattern.
bool has_labels(const ListedTest& test, const std::vector<std::string>& patterns);

/// Plans a run of the checkout in the current folder.
CiPlan make_plan(const CiInputs& inputs, const Occasion& occasion);

void save_plan(const Workspace& workspace, const CiPlan& plan);
CiPlan load_plan(const Workspace& workspace);

/// The jobs as the `include` of a GitHub matrix, on one line.
std::string github_matrix(const CiPlan& plan);

}  // namespace perfband
