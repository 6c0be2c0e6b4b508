#include "review/accepted.hpp"

#include "base/error.hpp"
#include "judge/acceptance.hpp"
#include "store/acceptances.hpp"

namespace perfband {

void add_acceptances(const Snapshot& base, const Snapshot& head,
                     const std::set<std::string>& changed, BaselineDiff& diff) {
  std::set<std::string> files;
  for (const std::string& path : changed) {
    if (test_of_acceptance(path)) files.insert(path);
  }
  std::set<std::string> older;
  base.read(files, [&](const std::string& path, const auto& /*text*/) { older.insert(path); });
  const auto add = [&](const std::string& path, BaselineChange change) {
    change.test = test_of_acceptance(path).value();
    change.file = path;
    diff.changes.push_back(std::move(change));
  };
  std::set<std::string> deleted = older;
  head.read(files, [&](const std::string& path, const std::optional<std::string>& text) {
    deleted.erase(path);
    try {
      if (!text) throw Error("{}: is too large for an acceptance", path);
      const Acceptance acceptance = parse_acceptance(*text, path);
      // An edit does nothing for this change, but a run with an older base reads it.
      for (BaselineChange& change : changes_in(acceptance)) add(path, std::move(change));
      if (older.count(path) == 0) diff.added_acceptances.emplace(path, acceptance);
    } catch (const Error& error) {
      diff.errors.emplace_back(error.what());
      add(path, {Effect::loosens, "file unreadable", "", error.what()});
    }
  });
  for (const std::string& path : deleted) add(path, {Effect::neutral, "acceptance deleted"});
}

}  // namespace perfband
