#include "ci/since_base.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "git/repository.hpp"
#include "json/document.hpp"
#include "store/acceptances.hpp"

namespace perfband {
namespace {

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

struct TestOrigins {
  std::map<std::string, std::string> before;  // Empty where no base was built.
  std::map<std::string, std::string> now;
};

TestOrigins origins_of_both(const Workspace& workspace) {
  TestOrigins origins{{}, baseline_origins(TestTree(workspace.build()).manifest_path())};
  const Path base = base_manifest_file(workspace);
  if (std::filesystem::exists(base)) origins.before = baseline_origins(base);
  return origins;
}

std::vector<std::string> deleted_tests(const TestOrigins& origins, const BuildRecord& build) {
  auto gone = origins.before;
  for (const auto& entry : origins.now) gone.erase(entry.first);
  for (const auto& [name, old] : build.renamed_tests) gone.erase(old);
  std::vector<std::string> names;
  names.reserve(gone.size());
  for (const auto& entry : gone) names.push_back(entry.first);
  return names;
}

ExcusedTests excused_tests(const TestOrigins& origins, const Arrivals& arrivals,
                           const std::optional<BaselineDiff>& diff) {
  const BuildRecord& build = *arrivals.build;
  const BaseRole role = arrivals.plan->base_role;
  ExcusedTests excused;
  excused.all = role == BaseRole::earlier_in_history ||
                (role == BaseRole::before_adoption && !build.has_base());
  const auto& [before, now] = origins;
  if (!before.empty() && deleted_tests(origins, build).empty()) {
    for (const auto& [test, origin] : now) {
      if (before.count(test) + build.renamed_tests.count(test) == 0) excused.added.insert(test);
    }
  }
  if (!diff) return excused;
  for (const auto& [file, acceptance] : diff->added_acceptances) {
    const auto test = now.find(test_of_acceptance(file).value());
    if (test == now.end()) continue;
    // Anywhere else, the owners of the baselines would not have to review it.
    const Path folder = arrivals.plan->settings.source / test->second / acceptance_folder;
    if (folder.lexically_normal() != Path(file).parent_path()) continue;
    excused.accepted[test->first].insert(acceptance.uncompared.begin(),
                                         acceptance.uncompared.end());
  }
  return excused;
}

bool is_listed_in_diff(const std::string& test, const Review& review) {
  if (!review.diff) return false;
  const auto& changes = review.diff->changes;
  return std::any_of(changes.begin(), changes.end(), [&](const BaselineChange& change) {
    return !change.profile.empty() && change.case_name.empty() &&
           (change.effect == Effect::renames ? change.before : change.test) == test;
  });
}

}  // namespace

void add_evidence_of_base(const Workspace& workspace, const Arrivals& arrivals,
                          const std::string& head, const std::optional<BaselineDiff>& diff,
                          JobEvidence& jobs) {
  const TestOrigins origins = origins_of_both(workspace);
  jobs.excused = excused_tests(origins, arrivals, diff);
  const auto& [before, now] = origins;
  if (before.empty()) return;
  // Only the base knows of a folder that no test names any more.
  const auto files = Repository::holding(".").files_in(head);
  for (const auto& [test, origin] : before) {
    if (now.count(test) != 0 && now.at(test) == origin) continue;
    for (const Path& file : baselines_among(files, arrivals.plan->settings.source / origin, test)) {
      jobs.left_behind.push_back(
          {file.parent_path().filename(), test, BaselineFile::Reader::no_test, file});
    }
  }
}

void describe_base(const Workspace& workspace, const Arrivals& arrivals, Review& review) {
  const BuildRecord& build = *arrivals.build;
  const std::string base = arrivals.plan->base.substr(0, 10);
  const std::string stand_in = build.stand_in.substr(0, 10);
  if (!build.has_base()) {
    review.notes.push_back(fmt::format(
        "No case was measured in pairs, since no commit near the base serves. As for {}, {}", base,
        build.base_failure));
  } else if (!stand_in.empty()) {
    review.notes.push_back(
        fmt::format("The base is {}, the nearest commit that serves. As for {}, {}", stand_in, base,
                    build.base_failure));
    if (arrivals.plan->base_role != BaseRole::earlier_in_history) {
      review.loosened_by_run.push_back(
          {Effect::loosens, "compared with an earlier commit than the base", base, stand_in});
    }
  }
  review.notes.insert(review.notes.end(), build.base_notes.begin(), build.base_notes.end());
  // It may have fallen back to slower code, which would hide a slowdown.
  if (!build.base_notes.empty()) {
    review.loosened_by_run.push_back({Effect::loosens, "compared with an incomplete base"});
  }
  for (const auto& [name, old] : build.renamed_tests) {
    review.notes.push_back(
        fmt::format("The test {} is new and {} is gone, so the two were paired.", name, old));
  }
  for (const std::string& test : deleted_tests(origins_of_both(workspace), build)) {
    if (is_listed_in_diff(test, review)) continue;
    review.loosened_by_run.push_back({Effect::loosens, "test deleted", "", "", {}, "", test});
  }
}

}  // namespace perfband
