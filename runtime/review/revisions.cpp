#include "review/revisions.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "judge/changes.hpp"
#include "review/snapshot.hpp"

namespace perfband {
namespace {

using Trails = std::map<std::string, std::vector<FileRevision>>;  // By profile.

// Where a trail goes on: the newest commit to look at, the baseline folder and the file's name.
using Lead = std::tuple<std::string, std::string, std::string>;

Trails trails_from(const Repository& repository, const Lead& lead) {
  const auto& [start, folder, name] = lead;
  Trails trails;
  for (const Commit& commit : repository.log(start, folder, name)) {
    for (const FileChange& change : commit.files) {
      trails[Path(change.path).parent_path().filename()].push_back(
          {commit.id, commit.date, commit.subject, change});
    }
  }
  return trails;
}

// From 0 to 1. A case counts in full where its figure is the same, under whatever name.
double likeness(const Baseline& before, const Baseline& after) {
  auto score = static_cast<double>(renamed_cases(before, after).size());
  for (const auto& [name, entry] : after.cases) {
    const auto old = before.cases.find(name);
    if (old == before.cases.end()) continue;
    const Expectation& was = old->second.expected;
    const Expectation& is = entry.expected;
    score +=
        std::tie(was.median, was.ratio, was.metrics) == std::tie(is.median, is.ratio, is.metrics)
            ? 1
            : 0.5;
  }
  return score /
         static_cast<double>(std::max({before.cases.size(), after.cases.size(), std::size_t{1}}));
}

// Tells which file, if any, became a file that a commit added. Git's own --follow takes one file
// at a time, and compares it with those of every other profile.
class RenameFinder {
 public:
  RenameFinder(const Repository& repository, const Trails& trails) {
    std::set<std::string> commits;
    for (const auto& [profile, trail] : trails) {
      for (const FileRevision& revision : trail) {
        if (revision.change.old_blob.empty()) commits.insert(revision.commit);
      }
    }
    for (const Commit& commit : repository.deletions_in(commits)) {
      for (const FileChange& file : commit.files) {
        deleted_[{commit.id, Path(file.path).parent_path().filename()}].push_back(file);
      }
    }
    std::set<std::string> ids;
    for (const auto& [profile, trail] : trails) {
      for (const FileRevision& revision : trail) {
        const auto files = candidates(revision);
        if (!files.empty()) ids.insert(revision.change.blob);
        for (const FileChange& file : files) ids.insert(file.old_blob);
      }
    }
    repository.read_blobs(ids, max_baseline_bytes, [&](const auto& id, const auto& text) {
      baselines_[id] = read_version(text, id).baseline.value_or(Baseline());
    });
  }

  [[nodiscard]] std::optional<Path> source_of(const FileRevision& revision) const {
    std::optional<Path> best;
    double best_score = 0;
    for (const FileChange& file : candidates(revision)) {
      if (has_same_name(file, revision)) return file.path;
      const double score =
          likeness(baselines_.at(file.old_blob), baselines_.at(revision.change.blob));
      if (score < 0.5 || score <= best_score) continue;
      best = file.path;
      best_score = score;
    }
    return best;
  }

 private:
  static bool has_same_name(const FileChange& file, const FileRevision& revision) {
    return Path(file.path).filename() == Path(revision.change.path).filename();
  }

  // The files of its profile that the commit deleted, or only the one of its name.
  [[nodiscard]] std::vector<FileChange> candidates(const FileRevision& revision) const {
    const auto files =
        deleted_.find({revision.commit, Path(revision.change.path).parent_path().filename()});
    if (!revision.change.old_blob.empty() || files == deleted_.end()) return {};
    for (const FileChange& file : files->second) {
      if (has_same_name(file, revision)) return {file};
    }
    return files->second;
  }

  std::map<std::pair<std::string, std::string>, std::vector<FileChange>> deleted_;
  std::map<std::string, Baseline> baselines_;  // By blob.
};

// Ends each trail at its latest rename, and returns the profiles that go on from each lead.
std::map<Lead, std::vector<std::string>> cut_at_renames(const Repository& repository,
                                                        Trails& trails) {
  const RenameFinder finder(repository, trails);
  std::map<Lead, std::vector<std::string>> leads;
  for (auto& [profile, trail] : trails) {
    for (auto revision = trail.begin(); revision != trail.end(); ++revision) {
      const auto source = finder.source_of(*revision);
      if (!source) continue;
      leads[{revision->commit + "^", source->parent_path().parent_path(), source->filename()}]
          .push_back(profile);
      trail.erase(revision + 1, trail.end());
      break;
    }
  }
  return leads;
}

}  // namespace

Trails revisions_by_profile(const Repository& repository, const std::string& folder,
                            const std::string& test) {
  Trails all;
  Trails stretch = trails_from(repository, {repository.commit_of("HEAD"), folder, test + ".json"});
  while (!stretch.empty()) {
    const auto leads = cut_at_renames(repository, stretch);
    for (const auto& [profile, trail] : stretch) {
      all[profile].insert(all[profile].end(), trail.begin(), trail.end());
    }
    stretch.clear();
    for (const auto& [lead, profiles] : leads) {
      Trails older = trails_from(repository, lead);
      for (const auto& profile : profiles) stretch[profile] = std::move(older[profile]);
    }
  }
  return all;
}

}  // namespace perfband
