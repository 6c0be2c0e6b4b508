#include "review/history.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"
#include "judge/changes.hpp"
#include "judge/kernel_changes.hpp"
#include "review/revisions.hpp"
#include "review/snapshot.hpp"

namespace perfband {
namespace {

struct Revision {
  HistoryPoint origin;  ///< Its commit, date and subject.
  Baseline baseline;    ///< With no cases where the file was deleted.
};

using BlobTexts = std::map<std::string, std::optional<std::string>>;

// Oldest first, ending with the work tree.
std::vector<Revision> revisions_of(const std::vector<FileRevision>& trail, const BlobTexts& blobs,
                                   const Path& file, std::vector<std::string>& notes) {
  std::vector<Revision> revisions;
  for (auto step = trail.rbegin(); step != trail.rend(); ++step) {
    const FileChange& change = step->change;
    FileVersion version;
    if (!change.blob.empty()) {
      version = read_version(blobs.at(change.blob), step->commit.substr(0, 8) + ":" + change.path);
    }
    if (version.error.empty()) {
      revisions.push_back({{step->commit, step->date, step->subject, "", {}, "", {}},
                           std::move(version.baseline).value_or(Baseline())});
    } else {
      notes.push_back("left out " + version.error);
    }
  }
  revisions.push_back(
      {{"", "", "not committed", "", {}, "", {}}, load_baseline(file).value_or(Baseline())});
  return revisions;
}

using Figures = std::map<std::string, std::vector<HistoryPoint>>;  // By metric.

void add_if_changed(std::vector<HistoryPoint>& points, HistoryPoint point) {
  const auto state = [](const HistoryPoint& item) {
    const Band band = item.band.value_or(Band{-1});
    return std::tuple(item.case_name, item.value, item.unit, band.tolerance, band.floor,
                      band.better);
  };
  if (points.empty() || state(points.back()) != state(point)) points.push_back(std::move(point));
}

void add_revision(Figures& figures, const std::string& name, const Revision& revision) {
  std::map<std::string, HistoryPoint> now;
  const auto put = [&](const std::string& metric, std::optional<double> value,
                       const std::string& unit, std::optional<Band> band) {
    const HistoryPoint& origin = revision.origin;
    now[metric] = {origin.commit, origin.date, origin.subject, name, value, unit, band};
  };
  for (const auto& [metric, points] : figures) put(metric, {}, "", {});
  const Policy policy = policy_for_case(revision.baseline.policy, name);
  if (const auto entry = revision.baseline.cases.find(name);
      entry != revision.baseline.cases.end()) {
    const Expectation& expected = entry->second.expected;
    if (expected.median) put("", expected.median, expected.unit, main_band(policy, expected));
    if (expected.ratio) put("", expected.ratio, "x", main_band(policy, expected));
    for (const auto& [metric, value] : expected.metrics) {
      const auto rule = policy.metrics.find(metric);
      put(metric, value, "",
          rule == policy.metrics.end()
              ? std::nullopt
              : std::optional(metric_band(policy, expected, rule->second)));
    }
  }
  for (auto& [metric, point] : now) add_if_changed(figures[metric], std::move(point));
}

// Each case's figures, under its latest name.
std::map<std::string, Figures> follow_cases(const std::vector<Revision>& revisions) {
  std::map<std::string, Figures> cases;
  const Baseline* previous = nullptr;
  for (const Revision& revision : revisions) {
    if (previous != nullptr) {
      auto old_name_of = renamed_cases(*previous, revision.baseline);
      for (const auto& [name, found] : retuned_cases(*previous, revision.baseline)) {
        if (!found.replaced.empty()) old_name_of[name] = found.replaced;
      }
      for (const auto& [name, old_name] : old_name_of) {
        cases[name] = std::move(cases[old_name]);
        cases.erase(old_name);
      }
    }
    for (const auto& [name, entry] : revision.baseline.cases) cases.try_emplace(name);
    for (auto& [name, figures] : cases) add_revision(figures, name, revision);
    previous = &revision.baseline;
  }
  return cases;
}

// Of the chosen profiles, or else of those that have the test now or ever had it.
std::map<std::string, std::vector<FileRevision>> trails_of_test(
    const Repository& repository, const Path& folder, const std::string& test,
    const std::vector<std::string>& chosen) {
  const std::string inside = repository.path_of(folder);
  auto trails = revisions_by_profile(repository, inside == "." ? "" : inside, test);
  for (const auto& profile : list_profiles(folder)) {
    if (std::filesystem::exists(baseline_path(folder, profile, test))) trails.try_emplace(profile);
  }
  if (chosen.empty()) return trails;
  decltype(trails) kept;
  for (const auto& profile : chosen) kept[profile] = trails[profile];
  return kept;
}

}  // namespace

History baseline_history(const Path& folder, const std::string& test, const std::string& case_name,
                         const std::vector<std::string>& profiles) {
  check_name(test, "test");
  const Repository repository = Repository::holding(folder);
  History history{test, {}, {}};
  if (repository.is_shallow()) {
    history.notes.emplace_back(
        "this is a shallow clone, so the history is cut short; run 'git fetch --unshallow'");
  }
  const auto is_wanted = [&](const HistoryPoint& point) {
    return case_name.empty() || is_in_family(point.case_name, case_name);
  };
  const auto trails = trails_of_test(repository, folder, test, profiles);
  std::set<std::string> ids;
  for (const auto& [profile, trail] : trails) {
    for (const FileRevision& step : trail) ids.insert(step.change.blob);
  }
  ids.erase("");
  BlobTexts blobs;
  repository.read_blobs(ids, max_baseline_bytes,
                        [&](const auto& id, const auto& text) { blobs[id] = text; });
  for (const auto& [profile, trail] : trails) {
    const Path file = baseline_path(folder, profile, test);
    for (auto& [name, figures] : follow_cases(revisions_of(trail, blobs, file, history.notes))) {
      for (auto& [metric, points] : figures) {
        if (std::none_of(points.begin(), points.end(), is_wanted)) continue;
        history.series.push_back({profile, name, metric, std::move(points)});
      }
    }
  }
  if (history.series.empty()) {
    throw Error("{} has never held a baseline for {}the test '{}'{}; correct the name",
                folder.string(), case_name.empty() ? "" : "'" + case_name + "' in ", test,
                profiles.empty() ? "" : " on " + join(profiles, " or "));
  }
  return history;
}

}  // namespace perfband
