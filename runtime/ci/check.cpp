#include "ci/check.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "git/repository.hpp"
#include "json/document.hpp"
#include "store/baselines.hpp"

namespace perfband {
namespace {

std::string some_of(std::vector<std::string> names) {
  constexpr std::size_t most = 10;
  if (names.size() <= most) return join(names, ", ");
  const std::size_t others = names.size() - most;
  names.resize(most);
  return fmt::format("{} and {} more", join(names, ", "), others);
}

Review review_shards(const Workspace& workspace, const Arrivals& arrivals) {
  const CiPlan& plan = *arrivals.plan;
  CollectOptions options;
  options.folders = {workspace.build()};
  for (const ArrivedShard& shard : arrivals.shards) options.folders.push_back(shard.folder);
  options.labels = plan.labels;
  if (plan.is_filtered()) return review_results(options, std::nullopt);
  GateOptions gate;
  gate.run_id = arrivals.build->run_id;
  for (const CiRunner& runner : plan.settings.runners) {
    gate.profiles.insert(gate.profiles.end(), runner.profiles.begin(), runner.profiles.end());
  }
  return review_results(options, gate);
}

// A test gets as far as its profile and still has no cases in two ways: by the filter, and by a
// baseline from another build type.
bool has_no_chosen_case(const Manifest& manifest, const TestResult& result) {
  if (result.profile.empty() || !result.cases.empty()) return false;
  return std::none_of(manifest.tests.begin(), manifest.tests.end(), [&](const ListedTest& test) {
    if (test.name != result.test) return false;
    const auto baseline =
        load_baseline(baseline_path(test.baseline_dir, result.profile, test.name));
    return baseline &&
           !build_type_conflict(baseline->measured_with, fact(result.measured_with, "build_type"))
                .empty();
  });
}

// With no gate, these are the ways for a run to end well and have measured nothing.
void check_filtered_run(const CiPlan& plan, const Manifest& manifest, Review& review) {
  review.notes.emplace_back("This run was filtered, so what it left out counts as not measured.");
  std::vector<Finding> faults;
  bool any_measured = false;
  for (const TestResult& result : review.results) {
    any_measured = any_measured || result.measured;
    if (result.verdict == Verdict::skipped && !has_no_chosen_case(manifest, result)) {
      faults.push_back({Finding::Kind::error, result.test, result.profile,
                        "it was skipped, and not by the filter"});
    }
  }
  if (review.results.empty()) {
    faults.push_back({Finding::Kind::absent, "", "", "no test ran; correct the filter"});
  } else if (!plan.cases.empty() && !any_measured) {
    faults.push_back({Finding::Kind::absent, "", "", "no case matches the filter; correct it"});
  }
  fail_review(review, faults);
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

// Each test's baseline folder, from the top of the sources.
std::map<std::string, std::string> baseline_origins(const Path& manifest) {
  const Document document(manifest);
  std::map<std::string, std::string> origins;
  for (const Node& test : document.root()["tests"].items()) {
    origins[test["name"].text()] = test.text_at("baseline_origin");
  }
  return origins;
}

// The test's files in any profile of a baseline folder.
std::vector<Path> baselines_among(const std::map<std::string, std::string>& files,
                                  const Path& folder, const std::string& test) {
  std::vector<Path> found;
  const std::string ending = "/" + test + ".json";
  for (const auto& [name, blob] : files) {
    if (!ends_with(name, ending)) continue;
    const Path profile = Path(name).parent_path().filename();
    if (name == (folder / profile).lexically_normal().string() + ending) found.emplace_back(name);
  }
  return found;
}

// Only the base knows of a test that had no baseline, or of a folder that no test names any more.
void check_removed_tests(const Workspace& workspace, const Path& source, const std::string& head,
                         Review& review) {
  if (!std::filesystem::exists(base_manifest_file(workspace))) return;
  const auto now = baseline_origins(TestTree(workspace.build()).manifest_path());
  const auto files = Repository::holding(".").files_in(head);
  std::set<std::pair<std::string, std::string>> known;
  for (const Finding& item : review.findings) {
    if (item.kind == Finding::Kind::orphan) known.emplace(item.test, item.profile);
  }
  std::vector<std::string> removed;
  for (const auto& [test, origin] : baseline_origins(base_manifest_file(workspace))) {
    if (now.count(test) == 0) removed.push_back(test);
    if (now.count(test) != 0 && now.at(test) == origin) continue;
    for (const Path& file : baselines_among(files, source / origin, test)) {
      const std::string profile = file.parent_path().filename();
      if (known.count({test, profile}) != 0) continue;
      fail_review(review, {{Finding::Kind::orphan, test, profile,
                            "the test was deleted or has another BASELINE_DIR, but " +
                                file.string() + " remains; delete or move it"}});
    }
  }
  if (!removed.empty()) {
    review.notes.push_back("Tests that the base has and this commit lacks: " + some_of(removed));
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

// The results are still worth reading when git cannot tell what changed.
void describe_change(const ReviewedChange& change, Review& review) {
  if (change.base.empty()) return;
  try {
    review.diff = diff_baselines(change.base, change.head, {}, review.results);
  } catch (const Error& error) {
    review.diff_failure = error.what();
    return;
  }
  note_edited_workflow(change, review);
}

void note_build(const BuildRecord& build, const std::string& judge_version, Review& review) {
  if (is_older_version(judge_version, build.perfband_version)) {
    review.notes.push_back(fmt::format(
        "The project uses perfband {}, but the pinned {} judged it, without what was added since. "
        "Move the pin.",
        build.perfband_version, judge_version));
  }
  if (!build.base_failure.empty()) {
    review.notes.push_back("No case was measured in pairs, since the base was not built: " +
                           build.base_failure);
  }
}

}  // namespace

void fail_review(Review& review, const std::vector<Finding>& findings) {
  if (findings.empty()) return;
  review.outcome = Outcome::failed;
  review.findings.insert(review.findings.begin(), findings.begin(), findings.end());
}

Review check_run(const Workspace& workspace, const Arrivals& arrivals, const ReviewedChange& change,
                 const std::string& judge_version) {
  Review review;
  review.gated = true;
  try {
    if (arrivals.build) {
      const CiPlan& plan = *arrivals.plan;
      review = review_shards(workspace, arrivals);
      const Manifest manifest = TestTree(workspace.build()).manifest();
      if (plan.is_filtered()) check_filtered_run(plan, manifest, review);
      note_build(*arrivals.build, judge_version, review);
      note_older_systems(arrivals, review);
      note_uncovered_tests(manifest, plan.settings, review);
      check_removed_tests(workspace, plan.settings.source, change.head, review);
    }
    describe_change(change, review);
  } catch (const std::runtime_error& error) {
    fail_review(review, {{Finding::Kind::corrupt, "", "", error.what()}});
  }
  fail_review(review, arrivals.findings);
  if (review.outcome != Outcome::failed) fail_review(review, arrivals.symptoms);
  review.notes.insert(review.notes.end(), arrivals.notes.begin(), arrivals.notes.end());
  return review;
}

}  // namespace perfband
