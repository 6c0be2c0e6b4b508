#include "ci/check.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ci/since_base.hpp"
#include "git/repository.hpp"
#include "review/diff.hpp"

namespace perfband {
namespace {

std::string some_of(std::vector<std::string> names) {
  constexpr std::size_t most = 10;
  if (names.size() <= most) return join(names, ", ");
  const std::size_t others = names.size() - most;
  names.resize(most);
  return fmt::format("{} and {} more", join(names, ", "), others);
}

Review review_shards(const Workspace& workspace, const Arrivals& arrivals, JobEvidence jobs) {
  const CiPlan& plan = *arrivals.plan;
  CollectOptions options;
  options.folders = {workspace.build()};
  for (const ArrivedShard& shard : arrivals.shards) options.folders.push_back(shard.folder);
  options.labels = plan.labels;
  GateOptions gate;
  gate.run_id = arrivals.build->run_id;
  for (const CiRunner& runner : plan.settings.runners) {
    gate.profiles.insert(gate.profiles.end(), runner.profiles.begin(), runner.profiles.end());
  }
  return review_results(options,
                        plan.is_filtered() ? FilteredRun{!plan.cases.empty()} : GateScope(gate),
                        std::move(jobs));
}

void note_uncovered_tests(const Manifest& manifest, const CiSettings& settings, Review& review) {
  std::vector<std::string> left_out;
  std::vector<std::string> untaken;
  for (const ListedTest& test : manifest.tests) {
    const auto takes = [&](const CiRunner& runner) { return runner.takes(test); };
    if (!settings.labels.empty() && !has_labels(test, {settings.labels})) {
      left_out.push_back(test.name);
    } else if (std::none_of(settings.runners.begin(), settings.runners.end(), takes)) {
      untaken.push_back(test.name);
    }
  }
  if (!left_out.empty()) {
    review.notes.push_back(
        fmt::format("The input labels leaves these tests out of the check: {}", some_of(left_out)));
  }
  if (!untaken.empty()) {
    review.notes.push_back(
        fmt::format("Add a runner for these tests, or leave them out with the input labels: {}",
                    some_of(untaken)));
  }
}

// The loader's own words are in the test's error, but do not say that the build is to blame.
void note_older_systems(const Arrivals& arrivals, Review& review) {
  const auto is_error = [](const TestResult& result) { return result.verdict == Verdict::error; };
  if (std::none_of(review.results.begin(), review.results.end(), is_error)) return;
  std::set<std::string> told;
  for (const auto& [job, folder, record] : arrivals.shards) {
    if (record.passed || !is_older_version(record.glibc, arrivals.build->glibc)) continue;
    if (!told.insert(job.runner.name).second) continue;
    review.notes.push_back(fmt::format(
        "The runner {} has glibc {}, and the build had {}, so programs may not start there. "
        "Build in a container that is no newer than the runner.",
        job.runner.name, record.glibc, arrivals.build->glibc));
  }
}

// A change runs under its own copy of the workflow, so this is all that makes an edit visible.
void note_edited_workflow(const ReviewedChange& change, Review& review) {
  const auto changed = Repository::holding(".").changed_paths(review.diff->merge_base, change.head);
  std::vector<std::string> edited;
  for (const auto& file : change.workflow_files) {
    if (changed.count(file) != 0) edited.push_back(file);
  }
  if (edited.empty()) return;
  review.notes.insert(
      review.notes.begin(),
      "This change edits the check itself, and ran under its own version: " + some_of(edited));
}

void note_newer_project(const BuildRecord& build, const std::string& judge_version,
                        Review& review) {
  if (!is_older_version(judge_version, build.perfband_version)) return;
  review.notes.push_back(fmt::format(
      "The project uses perfband {}, but the pinned {} judged it, without what was added since. "
      "Move the pin.",
      build.perfband_version, judge_version));
}

// The results are still worth reading when git cannot tell what changed.
void add_diff(const ReviewedChange& change, Review& review) {
  if (change.base.empty()) return;
  try {
    review.diff = diff_baselines(change.base, change.head, {}, review.results);
  } catch (const Error& error) {
    review.diff_failure = error.what();
  }
}

Review review_built_run(const Workspace& workspace, const Arrivals& arrivals,
                        const ReviewedChange& change, const std::string& judge_version) {
  // The verdict needs the acceptances, and the whole diff needs the results.
  Review unjudged;
  add_diff(change, unjudged);
  JobEvidence jobs = arrivals.jobs;
  add_evidence_of_base(workspace, arrivals, change.head, unjudged.diff, jobs);
  Review review = review_shards(workspace, arrivals, std::move(jobs));
  add_diff(change, review);
  note_newer_project(*arrivals.build, judge_version, review);
  describe_base(workspace, arrivals, review);
  note_older_systems(arrivals, review);
  note_uncovered_tests(TestTree(workspace.build()).manifest(), arrivals.plan->settings, review);
  return review;
}

}  // namespace

Review check_run(const Workspace& workspace, const Arrivals& arrivals, const ReviewedChange& change,
                 const std::string& judge_version) {
  GateEvidence nothing_measured;
  nothing_measured.jobs = arrivals.jobs;
  Review review;
  try {
    if (arrivals.build) {
      review = review_built_run(workspace, arrivals, change, judge_version);
    } else {
      review = judge_gate(nothing_measured, GateOptions());
      add_diff(change, review);
    }
    if (review.diff) note_edited_workflow(change, review);
  } catch (const std::runtime_error& error) {
    nothing_measured.unreadable = {{Finding::Kind::corrupt, "", "", error.what()}};
    review = judge_gate(nothing_measured, GateOptions());
  }
  review.notes.insert(review.notes.end(), arrivals.notes.begin(), arrivals.notes.end());
  return review;
}

}  // namespace perfband
