#include "ci/callers.hpp"

#include "base/error.hpp"
#include "base/name_filter.hpp"
#include "base/text.hpp"
#include "git/repository.hpp"
#include "json/document.hpp"

namespace perfband {
namespace {

// Hosted runners have no nvcc, which static tests need.
constexpr const char* cuda_image = "nvidia/cuda:13.0.2-devel-ubuntu24.04";

constexpr const char* github_check = R"(name: perf
on:
  pull_request: {types: [opened, synchronize, reopened, labeled]}
  merge_group:
  schedule: [{cron: "17 2 * * 1-6"}, {cron: "17 2 * * 0"}] # nightly, weekly
  workflow_dispatch:
    inputs:
      tests: {description: Only the tests that match this regular expression}
      cases: {description: Only the cases that match this regular expression}
      base: {description: A revision to measure in pairs with}
      baselines: {description: Baselines, type: choice, options: [check, refresh, force]}
jobs:
  perf:
    uses: <project>/.github/workflows/check.yml@<ref>
    permissions: {contents: read}
    with:
      labels: host|static # Remove this once the input `runners` lists a GPU.
)";

constexpr const char* github_comment = R"(name: perf comment
on:
  workflow_run: {workflows: [perf], types: [completed]}
jobs:
  comment:
    uses: <project>/.github/workflows/comment.yml@<ref>
    permissions: {actions: read, contents: read, pull-requests: write}
)";

constexpr const char* github_steps =
    R"(- Commit both files. The comment starts once they are on the default branch.
- In the default branch's ruleset, require the status check "perf / gate".
- In CODEOWNERS, give /.github/ and /baselines/ an owner, and require their review.
- For GPU tests, list your machines in the input `runners`; see perfband's docs/ci.md.
)";

// A new namespace on GitLab.com forbids pipeline variables, and only the main file has inputs.
constexpr const char* gitlab_inputs = R"(spec:
  inputs:
    perf-schedule: {description: For a pipeline schedule, options: ["", nightly, weekly], default: ""}
    perf-tests: {description: Only the tests that match this regular expression, default: ""}
    perf-cases: {description: Only the cases that match this regular expression, default: ""}
    perf-base: {description: A revision to measure in pairs with, default: ""}
    perf-baselines: {description: Baselines, options: [check, refresh, force], default: check}
---
)";

constexpr const char* gitlab_check = R"(include:
  - component: $CI_SERVER_FQDN/<project>/check@<ref>
    inputs:
      project: <project>
<inputs>      labels: host|static # Remove this once the input `runners` lists a GPU.
)";

std::string gitlab_inputs_passed_on(const std::string& prefix) {
  std::string lines;
  for (const char* name : {"schedule", "tests", "cases", "base", "baselines"}) {
    lines += fmt::format("      {0}{1}: $[[ inputs.perf-{1} ]]\n", prefix, name);
  }
  return lines;
}

// The project's last stage, if its list lacks the one that the component assumes.
std::string gitlab_stage_input(const std::string& main_file) {
  std::string listed;
  bool is_in_list = false;
  for (const std::string& line : split_lines(main_file)) {
    const std::string content = line.substr(0, line.find('#'));
    if (content.find_first_not_of(" -]\r") == 0) is_in_list = starts_with(content, "stages:");
    if (is_in_list) listed += content + ",";
  }
  std::string last;
  for (const std::string& item : split(listed.substr(listed.find(':') + 1), ',')) {
    const std::size_t start = item.find_first_not_of(" \r-[]'\"");
    if (start == std::string::npos) continue;
    const std::string stage = item.substr(start, item.find_last_not_of(" \r]'\"") + 1 - start);
    if (stage == "test") return "";
    if (stage != ".pre" && stage != ".post") last = stage;
  }
  return last.empty() ? "" : fmt::format("      stage: {}\n", to_text(last));
}

// Without these rules, a job that has none of its own stays out of merge request pipelines.
constexpr const char* gitlab_workflow =
    R"(workflow: # A merge request gets one pipeline, with your own jobs in it too.
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: always
)";

constexpr const char* gitlab_include_step =
    R"(- Start .gitlab-ci.yml with these lines, joining them to any `spec:` and `include:` that it has:

{}include:
  - local: .gitlab/perf.yml
    inputs:
{}
- If your `stages` are listed in another file and lack `test`, name one in the input `stage`.
- If .gitlab-ci.yml has `workflow: rules`, they replace ours and must allow merge request pipelines.
- So must each of your jobs that has `rules` or `only`, or it stops blocking merges.
)";

constexpr const char* gitlab_steps = R"(- Commit the change.
- In the merge request settings, turn on "Pipelines must succeed". The check is the job "perf-gate".
- Add two pipeline schedules, with the input perf-schedule set to nightly and weekly.
- If <project> is not public, add this project to its CI/CD job token allowlist.
- In CODEOWNERS, give /.gitlab-ci.yml, /.gitlab/ and /baselines/ an owner, and require approval.
- For GPU tests, list your machines in the input `runners`; see perfband's docs/ci.md.
)";

}  // namespace

Callers callers_for(const std::string& service, const std::string& from, const Path& repository) {
  if (service != "github" && service != "gitlab") {
    throw Error("'{}' is not github or gitlab; for other services see docs/ci.md", service);
  }
  const std::string part = "[A-Za-z0-9_][A-Za-z0-9_.-]*";
  const std::string pattern = fmt::format("^{0}(/{0}){1}@[A-Za-z0-9_][A-Za-z0-9_./+-]*$", part,
                                          service == "gitlab" ? "+" : "");
  if (!name_filter(pattern, "--from")(from)) {
    throw Error(
        "--from '{}' is not OWNER/REPO@REF; name perfband's repository on that service, and a "
        "commit or a tag",
        from);
  }
  const auto filled = [&](const char* text) {
    return replace_all(replace_all(text, "<ref>", from.substr(from.find('@') + 1)), "<project>",
                       from.substr(0, from.find('@')));
  };
  const bool has_cuda =
      !run_git(repository, {"ls-files", "--cached", "--others", "--exclude-standard", "*.cu"})
           .empty();
  const auto image_as = [&](const char* input) {
    return has_cuda ? fmt::format("      {}: {}\n", input, cuda_image) : "";
  };
  if (service == "github") {
    return {{{".github/workflows/perf.yml", filled(github_check) + image_as("container")},
             {".github/workflows/perf-comment.yml", filled(github_comment)}},
            github_steps};
  }
  const std::string start =
      gitlab_inputs + replace_all(filled(gitlab_check), "<inputs>", gitlab_inputs_passed_on("")) +
      image_as("image");
  if (!exists(repository / gitlab_main_file)) {
    return {{{gitlab_main_file, start + gitlab_workflow}}, filled(gitlab_steps)};
  }
  const std::string stage = gitlab_stage_input(read_file(repository / gitlab_main_file));
  return {{{gitlab_included_file, start + stage + gitlab_workflow}},
          fmt::format(gitlab_include_step, gitlab_inputs, gitlab_inputs_passed_on("perf-")) +
              filled(gitlab_steps)};
}

}  // namespace perfband
