#include "ci/arrivals.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "json/document.hpp"

namespace perfband {
namespace {

Finding about_job(Finding::Kind kind, std::string message) {
  return {kind, "", "", std::move(message)};
}

void throw_recorded_failure(const Path& step_folder, const std::string& step) {
  if (!std::filesystem::exists(failure_file(step_folder))) return;
  throw Error("{} failed: {}", step, trim(read_file(failure_file(step_folder), mebibyte)));
}

// GitHub counts a skipped job as a success, so each job's own result is checked.
void read_job_results(const Workspace& workspace, Arrivals& all) {
  if (!std::filesystem::exists(workspace.job_results())) return;
  const Document document(workspace.job_results(), Document::Origin::program);
  for (const auto& [name, job] : document.root().members()) {
    const std::string result = job["result"].text();
    if (result == "success") continue;
    (result == "cancelled" ? all.jobs.findings : all.jobs.symptoms)
        .push_back(about_job(Finding::Kind::lost,
                             fmt::format("the job {} ended as {}; see its log", name, result)));
  }
}

// Oldest first.
std::vector<Path> attempts_of(const Path& job_folder) {
  std::vector<Path> attempts;
  std::error_code none;
  for (const auto& entry : std::filesystem::directory_iterator(job_folder, none)) {
    attempts.push_back(entry.path());
  }
  std::sort(attempts.begin(), attempts.end(), [](const Path& left, const Path& right) {
    return is_older_version(left.filename(), right.filename());
  });
  return attempts;
}

void read_shard(const Workspace& workspace, const CiJob& job, Arrivals& all) {
  const std::string name = job.name();
  const auto attempts = attempts_of(workspace.shards() / name);
  if (attempts.empty()) {
    all.jobs.findings.push_back(about_job(
        Finding::Kind::lost, "no results arrived from the job " + name + "; run it again"));
    return;
  }
  throw_recorded_failure(attempts.back(), "the job " + name);
  const ShardRecord record = load_shard_record(attempts.back());
  if (record.run_id != all.build->run_id) {
    all.jobs.findings.push_back(about_job(
        Finding::Kind::stale,
        "the results of the job " + name + " come from another run or attempt; run it again"));
    return;
  }
  if (attempts.size() > 1) {
    all.notes.push_back(
        fmt::format("The job {} ran {} times, and only the last counts.", name, attempts.size()));
  }
  if (!record.passed) {
    all.jobs.symptoms.push_back(
        about_job(Finding::Kind::error, "a test failed in the job " + name + "; see its log"));
  }
  all.shards.push_back({job, attempts.back(), record});
}

}  // namespace

Arrivals read_arrivals(const Workspace& workspace) {
  Arrivals all;
  const auto or_finding = [&](const std::function<void()>& read) {
    try {
      read();
    } catch (const std::runtime_error& error) {
      all.jobs.findings.push_back(about_job(Finding::Kind::error, error.what()));
    }
  };
  or_finding([&] { read_job_results(workspace, all); });
  or_finding([&] {
    throw_recorded_failure(workspace.plan(), "planning");
    all.plan = load_plan(workspace);
    throw_recorded_failure(workspace.build(), "the build");
    BuildRecord build = load_build_record(workspace);
    if (!starts_with(build.run_id, all.plan->run_id + "-")) {
      throw Error("the build comes from another run; run all the jobs again");
    }
    all.build = std::move(build);
  });
  if (!all.build) return all;
  for (const CiJob& job : all.plan->jobs()) or_finding([&] { read_shard(workspace, job, all); });
  return all;
}

}  // namespace perfband
