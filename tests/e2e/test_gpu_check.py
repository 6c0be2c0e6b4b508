"""A rehearsal of ci/gpu-check's own logic. Its figures come from the fake card."""

import os
import tarfile

from fake_gpu import FakeGpuTest
from pair_support import forbidding_ptrace
from support import BUILD, SOURCE

# Stands in for compute-sanitizer: runs the program. If told to, it finds a race in one, or ends the
# script that started it.
SANITIZER = """#!/bin/sh
case "$1 $3" in --tool=racecheck*"/perf_$RACE_IN") exit 1 ;; esac
case "$1 $3" in --tool=memcheck*"/perf_$TERMINATE_IN") kill "$PPID" ;; esac
shift 2
exec "$@"
"""


class GpuCheck(FakeGpuTest):
    def setUp(self):
        super().setUp()
        self.output = self.project.root / "output folder"

    def check(self, *options, steps=(), **env):
        options += tuple(f"--step={step}" for step in steps)
        self.project.write("tools/compute-sanitizer", SANITIZER).chmod(0o755)
        path = f"{self.project.source / 'tools'}{os.pathsep}{os.environ['PATH']}"
        return self.project.run(SOURCE / "ci" / "gpu-check", self.output, "--quick", "--reuse",
                                BUILD, *options, PATH=path, **env)

    def failed_rows(self, mark="FAILED"):
        lines = (self.output / "summary.md").read_text().splitlines()
        return [line.split("|")[1].strip() for line in lines if f"| {mark}" in line]

    def test_a_sound_card_meets_every_target(self):
        self.assert_passes(self.check(**self.shared_card()), "Fake GPU, quick run: 0 failed",
                           "false alarms, with a base | 0 of 4", "caught, with a base | 4 of 4",
                           "caught, baseline alone | 4 of 4", "caught, plain events | 4 of 4",
                           "false alarms, with a reference | 0 of 4",
                           "caught, with a reference | 4 of 4",
                           "+5% beside a kept reference | regressed regressed reference reference",
                           "audit beside the driver | watched", "escape the hold | 1 noted",
                           "set-ups a case and process | 1", "beside a busy process | unsteady")
        self.assertEqual(sorted(path.name for path in self.output.iterdir()),
                         ["gpu-check.tar.gz", "summary.md"])
        with tarfile.open(self.output / "gpu-check.tar.gz") as archive:
            self.assertLessEqual({"gpu-check/fixtures/attribution.records.jsonl",
                                  "gpu-check/logs/gate.log"}, set(archive.getnames()))

    def test_one_run_shows_every_fault(self):
        steps = ("accuracy", "attribution", "cache", "graphs", "records", "gate", "sanitizer")
        self.assert_fails(self.check(steps=steps, FAKE_CUDA_SCALE=1.1, FAKE_NVML_OTHERS=1,
                                     FAKE_CUDA_BAD_BATCHES=2, RACE_IN="gemm"))
        self.assertEqual(self.failed_rows(), [
            "CUPTI: 10 us spin", "CUPTI: 100 us spin", "CUPTI: 1000 us spin",
            "CUPTI: 10000 us spin", "several kinds", "overlapping streams",
            "non blocking/0", "non blocking/1", "graph", "driver launch", "synchronising",
            "with set up", "NVML", "batches taken again", "compute-sanitizer racecheck", "gate"])

    def test_what_is_known_survives_a_crash_at_exit_and_an_interruption(self):
        self.assert_fails(self.check(steps=("attribution", "cache", "sanitizer"),
                                     FAKE_CUDA_FAULT="bad-exit", TERMINATE_IN="copy"),
                          "sanitizer | interrupted", "graph | 303.0 us in 3")
        self.assertEqual(self.failed_rows(), ["attribution: exit", "cache: exit"])
        self.assertEqual(self.failed_rows("unfinished"), ["sanitizer"])
        self.assertTrue((self.output / "gpu-check.tar.gz").exists())

    def test_an_unusable_output_folder_is_refused_at_once(self):
        self.output.touch()
        self.assert_fails(self.check(), "name another output folder")

    def test_steps_with_no_time_left_neither_fail_nor_pass(self):
        self.assertEqual(self.check("--seconds", 0).returncode, 3)
        self.assertEqual(self.failed_rows(), [])
        self.assertEqual(self.failed_rows("unfinished"), [
            "install", "accuracy", "attribution", "cache", "graphs", "refusals", "records", "turns",
            "reference", "sharing", "sanitizer", "gate", "turn-lengths"])

    def test_a_policy_against_watching_is_reported_and_is_no_fault(self):
        self.project.restrict = forbidding_ptrace()
        self.assert_passes(self.check(steps=("reference",)), "could not be watched")

    def test_no_gpu(self):
        self.assert_fails(self.check(FAKE_CUDA_INIT=100), "no usable NVIDIA GPU")
        self.assertFalse(self.output.exists())
