# perfband's required check, as a GitLab CI/CD component. docs/ci.md describes it.
spec:
  component: [sha]
  inputs:
    project:
      description: The path of the project that holds this component, which GitLab does not tell it
      regex: ^[A-Za-z0-9_./-]+$
    runners:
      description: The machines that measure, as a JSON list
      default: ""
    matrix:
      description: Each runner and shard of that list, as for parallel:matrix
      type: array
      default: [{PERF_RUNNER: cpu, PERF_SHARD: "1"}]
    labels:
      description: Check only the tests with a CTest label that matches this regular expression
      default: ""
    setup:
      description: A shell command that runs in each side's checkout before its build
      default: ""
    cmake-options:
      description: Options for CMake, as words for a shell
      default: ""
    source:
      description: The folder of the top CMakeLists.txt
      default: ""
    baseline-folders:
      description: All the baseline folders, one a line, if any lies outside the source folder
      default: ""
    smoke-label:
      description: The CTest label that merge requests run
      default: ""
    full-run-label:
      description: The merge request label that asks for every test
      default: perf-full
    creep-days:
      description: The age of the commit that the weekly run compares with
      type: number
      default: 30
    image:
      description: Every job's image; its glibc must be no newer than any shell runner's
      default: ubuntu:24.04
    image-setup:
      description: A shell command that gives that image git, CMake and a C++ compiler
      default: command -v ctest || { apt-get update && apt-get install -y ca-certificates git cmake make g++; }
    stage:
      description: One of the project's stages; the jobs wait for no earlier one
      default: test
    perfband-package:
      description: A release's package to use in place of compiling, as URL#sha256=HASH
      default: ""
    schedule:
      description: Which run a pipeline schedule asks for
      options: ["", nightly, weekly]
      default: ""
    tests:
      description: On demand, only the tests that match this regular expression
      default: ""
    cases:
      description: On demand, only the cases that match this regular expression
      default: ""
    base:
      description: On demand, a revision to measure in pairs with
      default: ""
    baselines:
      description: On demand, what to do with the baselines
      options: [check, refresh, force]
      default: check
---
.perfband:
  stage: $[[ inputs.stage ]]
  image: $[[ inputs.image ]]
  interruptible: true
  inherit:
    default: [tags]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "schedule" && ($PERF_INPUT_SCHEDULE || $PERF_SCHEDULE)
    - if: $CI_PIPELINE_SOURCE == "web"
  variables:
    GIT_DEPTH: "0"
    PERF_INPUT_SCHEDULE: $[[ inputs.schedule ]]
    PERF_IMAGE_SETUP: {value: "$[[ inputs.image-setup ]]", expand: false}
  before_script:
    - sh -ec "$PERF_IMAGE_SETUP"
    - export PERF_ATTEMPT=$CI_JOB_ID

# Runs none of the change's code.
perf-plan:
  extends: .perfband
  needs: []
  variables:
    PERF_RUNNERS: {value: "$[[ inputs.runners ]]", expand: false}
    PERF_LABELS: {value: "$[[ inputs.labels ]]", expand: false}
    PERF_SETUP: {value: "$[[ inputs.setup ]]", expand: false}
    PERF_CMAKE_OPTIONS: {value: "$[[ inputs.cmake-options ]]", expand: false}
    PERF_SOURCE: $[[ inputs.source ]]
    PERF_BASELINE_FOLDERS: $[[ inputs.baseline-folders ]]
    PERF_SMOKE_LABEL: $[[ inputs.smoke-label ]]
    PERF_FULL_RUN_LABEL: $[[ inputs.full-run-label ]]
    PERF_CREEP_DAYS: $[[ inputs.creep-days ]]
    PERF_PACKAGE: $[[ inputs.perfband-package ]]
    PERF_TESTS: {value: "$[[ inputs.tests ]]", expand: false}
    PERF_CASES: {value: "$[[ inputs.cases ]]", expand: false}
    PERF_BASE: {value: "$[[ inputs.base ]]", expand: false}
    PERF_BASELINES: $[[ inputs.baselines ]]
  cache:
    key: perfband-$[[ component.sha ]]
    paths: [perf-ci/judges/]
    when: always
  script:
    - pinned_project=$[[ inputs.project ]]
    - pinned_commit=$[[ component.sha ]]
    - judge=perf-ci/judges/$({ uname -m && getconf GNU_LIBC_VERSION; } | tr -cd 'a-z0-9.').tar
    - if [ -n "$PERF_PACKAGE" ]; then judge=perf-ci/package.tar; fi
    - |
      if [ ! -f "$judge" ] || [ -n "$PERF_PACKAGE" ] || [ -n "$(git ls-files perf-ci)" ]; then
        rm -rf perf-ci/pinned && git init -q perf-ci/pinned
        git -C perf-ci/pinned fetch -q --depth 1 \
          "$CI_SERVER_PROTOCOL://gitlab-ci-token:$CI_JOB_TOKEN@$CI_SERVER_FQDN/$pinned_project.git" "$pinned_commit" ||
          { echo "If $pinned_project is not public, add $CI_PROJECT_PATH to its CI/CD job token allowlist." && exit 1; }
        git -C perf-ci/pinned checkout -q FETCH_HEAD
        perf-ci/pinned/ci/pack-judge "$judge"
      fi
    - mkdir -p perf-ci/plan && cp "$judge" perf-ci/plan/judge.tar
    - tar -xf perf-ci/plan/judge.tar -C perf-ci
    - PERF_SCHEDULE=${PERF_INPUT_SCHEDULE:-${PERF_SCHEDULE:-}} perf-ci/judge/bin/perfband ci plan
  artifacts:
    when: always
    paths: [perf-ci/plan/]
    expire_in: 3 days

perf-build:
  extends: .perfband
  needs: [perf-plan]
  variables:
    GIT_SUBMODULE_STRATEGY: recursive
  script:
    - tar -xf perf-ci/plan/judge.tar -C perf-ci
    - perf-ci/judge/bin/perfband ci build
  artifacts:
    when: always
    paths: [perf-ci/build/, perf-ci/bundles.tar]
    expire_in: 3 days

perf-measure:
  extends: .perfband
  needs: [perf-plan, perf-build]
  parallel:
    matrix: $[[ inputs.matrix ]]
  variables:
    GIT_STRATEGY: empty
  script:
    - tar -xf perf-ci/plan/judge.tar -C perf-ci
    - perf-ci/judge/share/perfband/ci/measure "$PERF_RUNNER" "$PERF_SHARD"
  artifacts:
    when: always
    paths: [perf-ci/shards/]
    reports:
      junit: perf-ci/shards/*/*/junit.xml
    expire_in: 3 days

perf-gate:
  extends: .perfband
  needs: [perf-plan, perf-build, perf-measure]
  when: always
  script:
    - tar -xf perf-ci/plan/judge.tar -C perf-ci
    - perf-ci/judge/bin/perfband ci gate
  artifacts:
    name: perf-report
    expose_as: perf report
    when: always
    paths: [perf-ci/report/]
