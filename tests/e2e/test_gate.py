"""The required check is green only when everything was measured and passed."""

import json
import os
import shutil

from review_support import TIMINGS, ReviewTest
from support import PROFILE


class GateTest(ReviewTest):
    def setUp(self):
        super().setUp()
        self.start_project("other-host")
        self.build = self.project.build_dir
        self.artifacts = self.project.root / "artifacts"

    def gate(self, *arguments, **env):
        return self.project.perfband("gate", *arguments, **env)

    def assert_red(self, done, *texts):
        self.assertEqual(done.returncode, 1, done.stdout)
        self.assert_says(done, "gate failed", *texts)

    def test_a_lost_shard(self):
        first = self.shard("1", "-R", "gemm")
        second = self.shard("nested/2", "-R", "scan")
        self.assert_passes(self.gate(self.artifacts), "gate passed: 3 pass in 2 tests")
        shutil.rmtree(second)
        self.assert_red(self.gate(self.artifacts), "absent scan")
        self.assert_red(self.gate(first, second), "does not exist", "absent scan")
        self.assert_red(self.project.perfband("report", first, "--gate", "--since", "gemm.timings"),
                        "absent scan")

    def test_a_shard_lost_on_one_profile(self):
        self.shard("a")
        self.shard("b", "-R", "gemm", PERFBAND_HOST_PROFILE="other-host")
        self.assert_red(self.gate(self.artifacts), "absent scan other-host")

    def test_a_shard_lost_on_a_profile_that_only_pairs_judge(self):
        base = self.project.root / "base"
        self.project.check("cmake", "--install", self.build, "--component", "perf-bundle",
                           "--prefix", base)
        paired = {"PERFBAND_BASE": base, "PERFBAND_HOST_PROFILE": "rented"}
        self.shard("a")
        self.shard("b", "-R", "gemm", **paired)
        self.assert_red(self.gate(self.artifacts, "--profile", "rented"), "absent scan rented")
        self.shard("c", "-R", "scan", **paired)
        self.assert_passes(self.gate(self.artifacts, "--profile", "rented"),
                           "6 pass in 2 tests on 2 profiles")

    def test_a_lost_job(self):
        both = ("--profile", PROFILE, "--profile", "other-host")
        self.shard("a")
        self.assert_red(self.gate(self.artifacts, *both), "lost other-host")
        self.shard("b", PERFBAND_HOST_PROFILE="other-host")
        self.assert_passes(self.gate(self.artifacts, *both))

    def test_all_tests_skipped(self):
        self.assert_passes(self.project.ctest(PERFBAND_HOST_PROFILE="unknown"), "Skipped")
        self.assert_red(self.gate(self.build), "2 skipped")

    def test_nothing_selected(self):
        self.shard("a")
        self.assert_red(self.gate(self.artifacts, "--label", "smok"), "no test is labelled smok")
        self.assertEqual(self.gate(self.project.source).returncode, 2)

    def test_labels_narrow_what_is_expected(self):
        self.shard("a", "-L", "smoke")
        self.assert_passes(self.gate(self.artifacts, "--label", "smoke", "--label", "gpu|host"))
        self.assert_red(self.gate(self.artifacts), "absent scan")
        smoke = (self.artifacts, "--label", "smoke", "--profile", "other-host")
        self.assert_red(self.gate(*smoke), "lost other-host")
        self.project.baseline_path("gemm", "other-host").unlink()
        self.assert_passes(self.gate(*smoke))

    def test_results_of_another_run(self):
        self.shard("1", "-R", "gemm", PERFBAND_RUN_ID="7")
        self.shard("2", "-R", "scan", PERFBAND_RUN_ID="8")
        self.assert_red(self.gate(self.artifacts, "--run-id", "8"), "stale gemm", "run '7'")
        self.assert_red(self.gate(self.artifacts, PERFBAND_RUN_ID="7"), "stale scan")
        self.assert_red(self.gate(self.artifacts), "1 stale")
        self.shard("1", "-R", "gemm", PERFBAND_RUN_ID="8")
        self.assert_passes(self.gate(self.artifacts, "--run-id", "8"))

    def test_results_judged_against_another_baseline(self):
        self.shard("a")
        path = self.project.baseline_path("scan")
        path.write_text(json.dumps(self.project.baseline("scan"), indent=8))
        self.assert_passes(self.gate(self.artifacts))
        path.write_text(path.read_text().replace("20.00 us", "10.00 us"))
        self.assert_red(self.gate(self.artifacts), "stale scan", "another baseline")

    def test_results_older_than_the_program(self):
        self.project.ctest()
        self.assert_passes(self.gate(self.build), "No run id")
        later = (self.build / "perfband/results/scan.json").stat().st_mtime + 5
        os.utime(self.project.source / "scripted.sh", (later, later))
        self.assert_red(self.gate(self.build), "2 stale", "scripted.sh has changed")

    def test_results_of_an_update(self):
        self.assert_red(self.gate(self.build), "2 recording")

    def test_a_partial_run(self):
        self.assert_passes(self.project.ctest(PERFBAND_CASES="64|scan"))
        self.assert_red(self.gate(self.build), "partial gemm")

    def test_a_deleted_test_whose_baseline_remains(self):
        self.project.ctest()
        self.list_tests(gemm="LABELS smoke")
        self.assert_passes(self.project.ctest())
        self.assert_red(self.gate(self.build), "orphan scan")
        self.assert_red(self.gate(self.build, "--label", "smoke"), "orphan scan")
        self.assert_red(self.gate(self.build, "--profile", "other-host"), f"orphan scan {PROFILE}")
        self.project.baseline_path("scan").unlink()
        self.assert_passes(self.gate(self.build), "this build reads other-host/scan.json")
        self.write_baseline("fft", {"a": {"median": "1 us"}}, folder="own")
        self.assert_red(self.gate(self.build, "--baselines", "baselines", "--baselines", "own"),
                        "orphan fft")

    def test_a_baseline_left_behind_by_a_new_baseline_dir(self):
        shutil.copytree(self.project.source / "baselines" / PROFILE,
                        self.project.source / "own" / PROFILE)
        self.list_tests(gemm="", scan="BASELINE_DIR own")
        self.assert_passes(self.gate(self.shard("a")))
        self.write_baseline("scan", {"scan/1": {"median": "90 us"}}, folder="own")
        self.assert_red(self.gate(self.shard("a")), "orphan scan", "the test's BASELINE_DIR")

    def test_a_corrupt_result(self):
        path = self.shard("a") / "perfband/results/gemm.json"
        self.shard("sound duplicate")
        whole = path.read_text()
        for text in (whole[:len(whole) // 2], "", "[]", whole.replace('"pass"', '"fine"')):
            path.write_text(text)
            self.assert_red(self.gate(self.artifacts), "corrupt gemm", "gemm.json:")
        result = json.loads(whole)
        del result["cases"][0]
        path.write_text(json.dumps(result))
        self.assert_red(self.gate(self.artifacts), "no verdict for gemm/")

    def test_the_worst_duplicate_wins(self):
        self.project.script("scan", {"scan/1": 40})
        slow = self.shard("slow")
        self.project.script("scan", TIMINGS["scan"])
        retry = self.shard("retry")
        self.assert_red(self.gate(slow, retry), "regressed scan")
        self.assert_red(self.gate(retry, slow), "regressed scan")

    def test_a_multi_config_build_needs_a_choice_only_when_several_ran(self):
        shutil.rmtree(self.build)
        self.project.configure(generator="Ninja Multi-Config")
        self.project.ctest("-C", "Release")
        self.assert_passes(self.gate(self.build))
        self.project.ctest("-C", "Debug")
        self.assert_fails(self.gate(self.build), "choose one with --config")
        self.assert_passes(self.gate(self.build, "--config", "Release"))
        self.assert_red(self.gate(self.build, "--config", "Debug"), "2 skipped")

    def test_a_crash(self):
        (self.project.source / "scan.timings").unlink()
        self.assert_red(self.gate(self.shard("a")), "error scan")

    def test_advisory_passes_only_once_the_baseline_says_so(self):
        self.list_tests(gemm="", scan="ADVISORY")
        self.project.script("scan", {"scan/1": 40})
        self.assert_red(self.gate(self.shard("a")), "regressed scan")
        self.assert_passes(self.project.perfband("policy", self.build))
        self.assert_passes(self.gate(self.shard("a")), "1 regressed (advisory)")
