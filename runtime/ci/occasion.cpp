#include "ci/occasion.hpp"

#include <map>

#include "base/name_filter.hpp"
#include "base/text.hpp"
#include "ci/callers.hpp"
#include "json/document.hpp"
#include "os/environment.hpp"

namespace perfband {
namespace {

RunKind kind_of_pull_request(const Node& pull_request, const CiSettings& settings) {
  for (const Node& label : pull_request.items_at("labels")) {
    if (equal_ignoring_case(label.text_at("name"), settings.full_run_label)) return RunKind::full;
  }
  return RunKind::smoke;
}

Occasion occasion_of_event(const std::string& name, const Node& event, const CiSettings& settings) {
  if (name == "pull_request") {
    // The checkout is GitHub's trial merge, whose first parent is the target branch.
    return {kind_of_pull_request(event["pull_request"], settings), "", "HEAD^1"};
  }
  if (name == "merge_group") {
    Occasion occasion{RunKind::full, "", event["merge_group"]["base_sha"].text()};
    occasion.queue_branch = event["merge_group"]["base_ref"].text();
    return occasion;
  }
  if (name == "push") return {RunKind::nightly};
  if (name == "schedule") {
    const NameFilter names_one_weekday = name_filter(" ([0-7]|[A-Za-z]{3})$", "the pattern");
    return {names_one_weekday(event["schedule"].text()) ? RunKind::weekly : RunKind::nightly};
  }
  if (name != "workflow_dispatch") {
    throw Error(
        "no run is defined for the event {}; use pull_request, merge_group, push, schedule or "
        "workflow_dispatch",
        name);
  }
  const auto inputs = event.find("inputs");
  const auto input = [&](const char* key) { return inputs ? inputs->text_at(key) : ""; };
  return {RunKind::manual, "", input("base"), input("tests"), input("cases"), input("baselines")};
}

Occasion occasion_on_github(const CiSettings& settings) {
  const Document event(Path(environment("GITHUB_EVENT_PATH")), Document::Origin::program);
  Occasion occasion = occasion_of_event(environment("GITHUB_EVENT_NAME"), event.root(), settings);
  occasion.run_id = environment("GITHUB_RUN_ID");
  // It reads "owner/repository/.github/workflows/perf.yml@ref".
  const std::string caller = environment("GITHUB_WORKFLOW_REF");
  const auto start = caller.find(".github/workflows/");
  if (start != std::string::npos) {
    occasion.workflow_files = {caller.substr(start, caller.find('@', start) - start)};
  }
  return occasion;
}

Occasion occasion_on_gitlab(const CiSettings& settings) {
  const std::string source = environment("CI_PIPELINE_SOURCE");
  RunKind kind = RunKind::manual;
  std::string base = environment("PERF_BASE");
  if (source == "merge_request_event") {
    // This is set only where the pipeline tests the result of the merge.
    base = environment("CI_MERGE_REQUEST_TARGET_BRANCH_SHA");
    if (base.empty()) base = environment("CI_MERGE_REQUEST_DIFF_BASE_SHA");
    const bool is_full = environment("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train" ||
                         contains("," + environment("CI_MERGE_REQUEST_LABELS") + ",",
                                  "," + settings.full_run_label + ",");
    kind = is_full ? RunKind::full : RunKind::smoke;
  } else if (source == "schedule") {
    const std::string schedule = environment("PERF_SCHEDULE");
    if (schedule != "nightly" && schedule != "weekly") {
      throw Error("the schedule is '{}'; set its input perf-schedule to nightly or weekly",
                  schedule);
    }
    kind = run_kind_named(schedule);
  }
  Occasion occasion = occasion_of(kind, environment("CI_PIPELINE_ID"), base);
  occasion.workflow_files = {gitlab_main_file, gitlab_included_file};
  const std::string configured = environment("CI_CONFIG_PATH");
  if (!configured.empty()) occasion.workflow_files.front() = configured;
  return occasion;
}

}  // namespace

RunKind run_kind_named(const std::string& name) {
  const std::map<std::string, RunKind> kinds{{"smoke", RunKind::smoke},
                                             {"full", RunKind::full},
                                             {"nightly", RunKind::nightly},
                                             {"weekly", RunKind::weekly},
                                             {"manual", RunKind::manual}};
  if (kinds.count(name) != 0) return kinds.at(name);
  throw Error("'{}' is no kind of run; write smoke, full, nightly, weekly or manual", name);
}

Occasion occasion_from_service(const CiSettings& settings) {
  if (!environment("GITHUB_EVENT_NAME").empty()) return occasion_on_github(settings);
  if (!environment("CI_PIPELINE_SOURCE").empty()) return occasion_on_gitlab(settings);
  throw Error("this is neither GitHub Actions nor GitLab CI; name the kind of run, and --run-id");
}

Occasion occasion_of(RunKind kind, const std::string& run_id, const std::string& base) {
  if (kind != RunKind::manual) return {kind, run_id, base};
  return {kind,
          run_id,
          base,
          environment("PERF_TESTS"),
          environment("PERF_CASES"),
          environment("PERF_BASELINES")};
}

}  // namespace perfband
