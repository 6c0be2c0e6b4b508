#include "partner/recording_commits.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "git/repository.hpp"
#include "judge/evidence.hpp"
#include "measure/call_environment.hpp"
#include "measure/own_device.hpp"
#include "measure/profile.hpp"
#include "measure/reservation.hpp"
#include "partner/base_checkout.hpp"
#include "store/baselines.hpp"

namespace perfband {
namespace {

bool records_figures(const Repository& repository, const FileChange& change) {
  if (change.blob.empty()) return false;
  if (change.old_blob.empty()) return true;
  std::map<std::string, std::string> blobs;
  repository.read_blobs({change.old_blob, change.blob}, max_baseline_bytes,
                        [&](const auto& id, const auto& text) { blobs[id] = text.value_or(""); });
  try {
    const Baseline before = parse_baseline(blobs[change.old_blob], change.path);
    const Baseline after = parse_baseline(blobs[change.blob], change.path);
    if (!after.origin.seal.empty() && after.origin.seal != before.origin.seal) return true;
    return std::any_of(after.cases.begin(), after.cases.end(), [&](const auto& entry) {
      const auto old = before.cases.find(entry.first);
      return old == before.cases.end() ||
             !same_figures(old->second.expected, entry.second.expected);
    });
  } catch (const Error&) {
    return true;
  }
}

std::optional<Commit> recording_commit(const Repository& repository, const Path& file) {
  if (!std::filesystem::exists(file)) return std::nullopt;
  const std::string path = repository.path_of(file);
  for (const Commit& commit :
       repository.log("HEAD", Path(path).parent_path().parent_path(), file.filename())) {
    for (const FileChange& change : commit.files) {
      if (change.path == path && records_figures(repository, change)) return commit;
    }
  }
  return std::nullopt;
}

// "" for a test that has no device here, or that times nothing.
std::string profile_of_machine(const TestTree& tree, const ListedTest& test) {
  if (test.kind != TestKind::gpu) return test.kind == TestKind::host ? host_profile() : "";
  const TestSpec spec = tree.spec(test.name);
  if (!spec.skip_reason.empty()) return "";
  try {
    const Reservation reservation(TestKind::host);
    const DeviceAnswer found = find_device(Program(with_own_environment(spec, spec)));
    return found.gpu || found.own ? device_profile(found) : "";
  } catch (const RunFailure&) {
    return "";  // The test's own run will say why.
  }
}

}  // namespace

std::vector<RecordingCommit> recording_commits(const TestTree& tree, const NameFilter& chosen) {
  const Repository repository = Repository::holding(source_of(tree));
  if (repository.is_shallow()) {
    throw Error(
        "this clone is shallow, so the commit that recorded the baselines may be missing; run "
        "`git fetch --unshallow`, or name a revision");
  }
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> by_date;
  std::vector<std::string> unrecorded;
  for (const ListedTest& test : tree.manifest().tests) {
    if (!chosen(test.name)) continue;
    const std::string machine = profile_of_machine(tree, test);
    std::optional<Commit> commit;
    if (!machine.empty()) {
      const std::string profile = timed_profile(tree.spec(test.name), machine, Purpose::check);
      commit = recording_commit(repository, baseline_path(test.baseline_dir, profile, test.name));
    }
    (commit ? by_date[{commit->date, commit->id}] : unrecorded).push_back(test.name);
  }
  if (by_date.empty()) {
    throw Error(
        "no commit holds timings for this machine ({}); build update-baselines and commit them, or "
        "name a revision such as main",
        host_profile());
  }
  std::vector<RecordingCommit> commits;
  commits.reserve(by_date.size());
  for (auto& [commit, tests] : by_date) commits.push_back({commit.second, std::move(tests)});
  commits.back().tests.insert(commits.back().tests.end(), unrecorded.begin(), unrecorded.end());
  return commits;
}

}  // namespace perfband
