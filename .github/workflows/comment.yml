# Keeps one comment on each pull request, forks included. Call it on `workflow_run`: GitHub runs
# that from the default branch, so a pull request can change neither the call nor the pin.
name: perfband comment

on:
  workflow_call:
    inputs:
      runner:
        description: The label of the runner for both jobs
        type: string
        default: ubuntu-24.04
      perfband-repository:
        description: Where to take perfband from, if not from this workflow's repository
        type: string
      perfband-ref:
        description: The perfband to use, if not this workflow's commit
        type: string
      perfband-package:
        description: A release's package to use in place of compiling, as URL#sha256=HASH
        type: string
    secrets:
      token:
        description: Reads a private copy of perfband

# One at a time for each pull request, so that two cannot both add a comment.
concurrency:
  group: perfband-comment-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}

jobs:
  # Reads the change's results as data, and cannot write.
  draw:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 30
    permissions:
      actions: read
      contents: read
      pull-requests: read
    outputs:
      artifact: ${{ steps.upload.outputs.artifact-id }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
      - id: pinned
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ inputs.perfband-repository || job.workflow_repository }}
          ref: ${{ inputs.perfband-ref || job.workflow_sha }}
          token: ${{ secrets.token || github.token }}
          path: perf-ci/pinned
          persist-credentials: false
      # This event can only read caches, so it takes what a run on the default branch has built.
      - id: cache
        if: inputs.perfband-package == ''
        uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: perf-ci/plan/judge.tar
          key: perfband-${{ steps.pinned.outputs.commit }}-${{ runner.arch }}-${{ inputs.runner }}
          restore-keys: perfband-${{ steps.pinned.outputs.commit }}-${{ runner.arch }}-
      - if: steps.cache.outputs.cache-matched-key == ''
        run: perf-ci/pinned/ci/pack-judge perf-ci/plan/judge.tar
        env:
          PERF_PACKAGE: ${{ inputs.perfband-package }}
      - continue-on-error: true
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: perf-report-${{ github.event.workflow_run.run_attempt }}
          path: ${{ runner.temp }}/untrusted
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - run: |
          tar -xf perf-ci/plan/judge.tar -C perf-ci
          perf-ci/pinned/ci/github/draw-comment perf-ci/judge/bin/perfband "$RUNNER_TEMP/untrusted" >perf-ci/comment.md
        env:
          GH_TOKEN: ${{ github.token }}
      - id: upload
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: perf-comment-${{ github.run_attempt }}
          path: perf-ci/comment.md
          retention-days: 1

  # Can write, and sees nothing that the change made. It also runs if drawing failed, so that an
  # older verdict is never left standing.
  post:
    needs: draw
    if: ${{ !cancelled() && needs.draw.result != 'skipped' }}
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ inputs.perfband-repository || job.workflow_repository }}
          ref: ${{ inputs.perfband-ref || job.workflow_sha }}
          token: ${{ secrets.token || github.token }}
          sparse-checkout: ci/github
          persist-credentials: false
      - if: needs.draw.outputs.artifact != ''
        continue-on-error: true
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          artifact-ids: ${{ needs.draw.outputs.artifact }}
          path: ${{ runner.temp }}/drawn
      - run: ci/github/post-comment "$RUNNER_TEMP/drawn/comment.md"
        env:
          GH_TOKEN: ${{ github.token }}
