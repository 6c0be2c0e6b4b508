#include "review/moved_folders.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace perfband {
namespace {

using FolderSettings = std::map<std::string, std::set<std::string>>;  // By file.

bool may_configure(std::string_view path) {
  constexpr std::array<std::string_view, 6> endings{"CMakeLists.txt", ".cmake", "Presets.json",
                                                    ".yml",           ".yaml",  ".sh"};
  return std::any_of(endings.begin(), endings.end(),
                     [&](std::string_view ending) { return ends_with(path, ending); });
}

// The word after each BASELINE_DIR, in a call, a set(), a preset or a -D option.
std::set<std::string> folders_named_in(std::string_view text) {
  constexpr std::string_view keyword = "BASELINE_DIR";
  std::set<std::string> folders;
  for (auto at = text.find(keyword); at != std::string_view::npos; at = text.find(keyword, at)) {
    at += keyword.size();
    const std::string_view rest = text.substr(at, 4096);
    const std::size_t start = rest.find_first_not_of(" \t\r\n\"':=");
    if (start == 0 || start == std::string_view::npos) continue;
    // A preset may give an object with the type and the value.
    const char* ends = rest[start] == '{' ? "}" : " \t\r\n\"')";
    folders.emplace(rest.substr(start, rest.find_first_of(ends, start) - start));
  }
  return folders;
}

FolderSettings folder_settings(const Snapshot& snapshot, const std::set<std::string>& paths) {
  FolderSettings settings;
  snapshot.read(paths, [&](const std::string& path, const std::optional<std::string>& text) {
    if (text) settings[path] = folders_named_in(*text);
  });
  return settings;
}

bool holds_baselines(const Snapshot& snapshot) {
  bool found = false;
  snapshot.read(snapshot.possible_baselines(), [&](const auto& path, const auto& text) {
    found = found || read_version(text, path).kind != FileVersion::Kind::other;
  });
  return found;
}

std::string folders_text(const std::set<std::string>& folders) {
  return folders.empty() ? "none" : join({folders.begin(), folders.end()}, ", ");
}

std::set<std::string> files_on_profile(const Snapshot& snapshot, const TestResult& result) {
  std::set<std::string> paths;
  for (const auto& path : snapshot.files_of_test(result.test)) {
    if (Path(path).parent_path().filename() == result.profile) paths.insert(path);
  }
  return paths;
}

// Of the results' baselines, by path.
std::map<std::string, std::string> digests_in(const Snapshot& snapshot,
                                              const std::vector<const TestResult*>& results) {
  std::set<std::string> paths;
  for (const TestResult* result : results) paths.merge(files_on_profile(snapshot, *result));
  std::map<std::string, std::string> digests;
  snapshot.read(paths, [&](const std::string& path, const std::optional<std::string>& text) {
    const FileVersion version = read_version(text, path);
    if (version.baseline) digests[path] = baseline_digest(version.baseline);
  });
  return digests;
}

// Leaves the results that none of the snapshot's baselines judged.
void drop_judged_by(const Snapshot& snapshot, const std::map<std::string, std::string>& digests,
                    std::vector<const TestResult*>& results) {
  const auto was_judged = [&](const TestResult* result) {
    const auto paths = files_on_profile(snapshot, *result);
    return std::any_of(paths.begin(), paths.end(), [&](const std::string& path) {
      return fact(digests, path) == result->baseline_digest;
    });
  };
  results.erase(std::remove_if(results.begin(), results.end(), was_judged), results.end());
}

}  // namespace

std::vector<BaselineChange> changed_folder_settings(const Snapshot& base, const Snapshot& head,
                                                    const std::set<std::string>& changed_paths) {
  std::set<std::string> paths;
  std::copy_if(changed_paths.begin(), changed_paths.end(), std::inserter(paths, paths.end()),
               may_configure);
  FolderSettings before = folder_settings(base, paths);
  FolderSettings after = folder_settings(head, paths);
  std::vector<BaselineChange> changes;
  for (const auto& path : paths) {
    if (before[path] == after[path]) continue;
    changes.push_back({Effect::loosens, "BASELINE_DIR changed in " + path,
                       folders_text(before[path]), folders_text(after[path])});
    changes.back().file = path;
  }
  // The change that brings perfband in has nothing to escape.
  if (!changes.empty() && !holds_baselines(base)) changes.clear();
  return changes;
}

std::vector<BaselineChange> bypassed_baselines(const Snapshot& base, const Snapshot& head,
                                               const std::set<std::string>& changed_on_base_branch,
                                               const std::vector<TestResult>& results) {
  std::vector<const TestResult*> suspects;
  for (const TestResult& result : results) {
    if (result.measured && !result.recording) suspects.push_back(&result);
  }
  drop_judged_by(head, digests_in(head, suspects), suspects);
  // A result from before `accept` was judged by the base's.
  const auto committed = digests_in(base, suspects);
  drop_judged_by(base, committed, suspects);
  std::vector<BaselineChange> changes;
  for (const TestResult* result : suspects) {
    const auto kept = files_on_profile(head, *result);
    for (const auto& path : files_on_profile(base, *result)) {
      // A deleted file has a line of its own.
      if (committed.count(path) == 0 || kept.count(path) == 0) continue;
      if (changed_on_base_branch.count(path) != 0) break;
      const bool had_none = result->baseline_digest == baseline_digest(std::nullopt);
      changes.push_back({Effect::loosens,
                         "committed baseline not used",
                         path,
                         had_none ? "no baseline" : "one that git does not hold",
                         {},
                         "",
                         result->test,
                         result->profile,
                         path});
      break;
    }
  }
  return changes;
}

}  // namespace perfband
