#pragma once

// What the commands that read results and edit baselines have in common.

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "os/environment.hpp"
#include "report/console.hpp"
#include "review/diff.hpp"
#include "review/review.hpp"
#include "run/edits.hpp"

namespace perfband {

/// The arguments that say which results to read.
class ResultArguments {
 public:
  explicit ResultArguments(Arguments& arguments)
      : folders_(arguments.list("DIR", "Builds, bundles or shards, or folders that hold them")),
        labels_(arguments.list("--label",
                               "Only tests with a whole label that matches this regular "
                               "expression; repeat to require several")),
        baselines_(arguments.list(
            "--baselines",
            "A baseline folder to use instead of the build's or bundle's; may be repeated")),
        configuration_(
            arguments.optional("--config", "The configuration of a multi-config build")) {}

  [[nodiscard]] CollectOptions options() const {
    return {folders_, configuration_, labels_, baselines_, {}};
  }

 private:
  const std::vector<std::string>& folders_;
  const std::vector<std::string>& labels_;
  const std::vector<std::string>& baselines_;
  const std::string& configuration_;
};

/// The arguments that say what the gate expects.
class GateArguments {
 public:
  explicit GateArguments(Arguments& arguments)
      : profiles_(arguments.list(
            "--profile", "A profile that must have results; may be repeated. Default: those seen")),
        run_id_(arguments.optional("--run-id",
                                   "Refuse other runs' results. Default: $PERFBAND_RUN_ID")) {}

  [[nodiscard]] bool any_given() const { return !profiles_.empty() || !run_id_.empty(); }
  [[nodiscard]] GateOptions options() const {
    return {profiles_, run_id_.empty() ? environment("PERFBAND_RUN_ID") : run_id_};
  }

 private:
  const std::vector<std::string>& profiles_;
  const std::string& run_id_;
};

/// The results are still worth reading when git cannot tell what changed.
inline void add_baseline_diff(const std::string& base, Review& review) {
  try {
    review.diff = diff_baselines(base, "", {}, review.results);
  } catch (const Error& error) {
    review.diff_failure = error.what();
    fmt::print(stderr, "perfband: no baseline diff: {}\n", error.what());
  }
}

inline int exit_status_of(const Review& review) {
  if (review.unusable_input) return exit_status::unusable;
  return review.gated && review.outcome != Outcome::passed ? exit_status::failed
                                                           : exit_status::passed;
}

/// To standard output if `file` is empty. Not by renaming, since it may be a pipe or a device.
inline void write_report(const std::string& file, const std::string& text) {
  if (file.empty()) return fmt::print("{}", text);
  std::error_code shown_below;
  std::filesystem::create_directories(Path(file).parent_path(), shown_below);
  std::ofstream stream(file, std::ios::binary);
  if (!(stream << text << std::flush)) {
    throw Error("{}: cannot be written: {}", file, std::strerror(errno));
  }
}

/// Makes a plan, applies it and tells of it. Returns the exit status.
inline int carry_out(const std::function<EditPlan()>& make_plan) {
  const EditPlan plan = edit_baselines(make_plan);
  std::set<Path> folders;
  for (const BaselineEdit& edit : plan.edits) folders.insert(edit.file.parent_path().parent_path());
  for (const Path& folder : folders) remove_stale_drafts(folder);
  fmt::print("{}{}\n", plan_text(plan),
             plan.edits.empty() ? "No baseline changed."
                                : "Changed " + count_of(plan.edits.size(), "baseline file") + ".");
  return plan.fails() ? exit_status::failed : exit_status::passed;
}

}  // namespace perfband
