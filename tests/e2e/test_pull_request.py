"""A pull request's life, and the commands that edit baselines."""

import shutil

from review_support import ReviewTest
from support import PROFILE, SOURCE

BOTH = (PROFILE, "other-host")


class PullRequestTest(ReviewTest):
    def setUp(self):
        super().setUp()
        self.start_project("other-host")
        self.artifacts = self.project.root / "artifacts"
        self.perfband = self.project.perfband

    def run_ci(self, run_id):
        for profile in BOTH:
            self.shard(profile, PERFBAND_HOST_PROFILE=profile, PERFBAND_RUN_ID=run_id,
                       PERFBAND_STRICT=1, PERFBAND_BASE="none")
        return self.perfband("report", self.artifacts, "--gate", "--run-id", run_id,
                             "--profile", BOTH[0], "--profile", BOTH[1], "--diff", "main",
                             "--format", "markdown")

    def medians(self, test, profile=PROFILE):
        cases = self.project.baseline(test, profile)["cases"]
        return {name: case["median"] for name, case in cases.items()}

    def test_regression_red_patch_green(self):
        self.git("switch", "-q", "-c", "change")
        self.project.script("gemm", {"gemm/64": 10, "gemm/1024": 125})
        self.commit("Trade speed for accuracy")
        self.assert_fails(self.run_ci("1"), "gate failed: 2 regressed", "+25.0%", "no changes")

        patch = self.project.root / "baselines.patch"
        self.assert_passes(self.perfband("accept", self.artifacts, "--patch", patch), "git apply")
        self.assertEqual(self.git("status", "--porcelain"), "")
        self.git("apply", patch)
        self.commit("Accept the slowdown")
        self.assert_fails(self.perfband("gate", self.artifacts, "--run-id", "1"), "2 stale")

        self.assert_passes(self.run_ci("2"), "gate passed", "2 baseline changes loosen the gate")
        self.assert_passes(self.perfband("diff", "main"), *(
            f"| median raised | `gemm/1024`<br>in `gemm` on `{profile}` | 100.0 us | 125.0 us |"
            for profile in BOTH))
        self.assert_passes(self.perfband("accept", self.artifacts, "--patch", patch))
        self.assertEqual(patch.read_text(), "")

    def test_a_patch_can_create_a_profile_and_follow_a_reformatted_file(self):
        path = self.project.baseline_path("scan")
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n").rstrip())
        self.git("config", "color.ui", "always")
        self.project.script("scan", {"scan/1": 30})
        self.shard("old")
        self.shard("new", PERFBAND_HOST_PROFILE="third")
        patch = self.project.root / "baselines.patch"
        self.assert_passes(self.perfband("accept", self.artifacts, "--patch", patch,
                                         cwd=self.project.root), "the profile third is new")
        self.git("apply", patch)
        for profile in (PROFILE, "third"):
            self.assertEqual(self.medians("scan", profile), {"scan/1": "30.00 us"})

    def test_accept_in_steps(self):
        self.project.script("gemm", {"gemm/64": 20, "gemm/1024": 200, "gemm/8": 1})
        shard = self.shard("a")
        self.assert_passes(self.perfband("accept", shard, "--only", "new"))
        self.assertEqual(self.medians("gemm"),
                         {"gemm/64": "10.00 us", "gemm/1024": "100.0 us", "gemm/8": "1.000 us"})
        self.assert_passes(self.perfband("accept", shard, "--cases", "/64$"))
        self.assertEqual(self.medians("gemm")["gemm/1024"], "100.0 us")
        self.assert_passes(self.perfband("accept", shard))
        self.assertEqual(self.medians("gemm"),
                         {"gemm/64": "20.00 us", "gemm/1024": "200.0 us", "gemm/8": "1.000 us"})
        self.assert_passes(self.perfband("accept", shard), "No baseline changed")
        self.assert_fails(self.perfband("accept", shard, "--cases", "gemn"), "matches no case")

    def test_ratios_counters_and_own_tolerances_survive_the_round_trip(self):
        def script(ratio, flops):
            self.project.script("scan", {"mine/1": {"real_time": 10 * ratio, "flops": flops},
                                         "ref/1": {"real_time": 10, "flops": 1}})

        self.list_tests(gemm="", scan="RELATIVE_TO ref METRICS flops:higher")
        script(0.5, 200)
        self.assert_passes(self.project.update())
        path = self.project.baseline_path("scan")
        path.write_text(path.read_text().replace('"ratio"', '"tolerance": "20%", "ratio"'))
        self.commit("Gate a ratio")
        script(0.75, 100)
        shard = self.shard("a")
        self.assert_says(self.perfband("report", shard), "0.5000x 0.7500x +50.0% 20%",
                         "200 100 -50.0% 20%, higher is better")
        self.assert_passes(self.perfband("accept", shard))
        changes = self.json_of("diff", "HEAD", "--json")["changes"]
        self.assertCountEqual([(item["effect"], item["what"]) for item in changes],
                              [("loosens", "ratio raised"), ("loosens", "flops lowered")])

    def test_an_old_run_does_not_undo_a_newer_baseline(self):
        self.project.script("scan", {"scan/1": 40})
        old = self.shard("old")
        self.project.script("scan", {"scan/1": 5})
        self.project.update()
        self.assert_fails(self.perfband("accept", old), "has changed since this run")
        self.assertEqual(self.medians("scan"), {"scan/1": "5.000 us"})
        self.assert_passes(self.perfband("accept", old, "--force"))
        self.assertEqual(self.medians("scan"), {"scan/1": "40.00 us"})

    def test_accept_records_the_rest_beside_a_crash(self):
        self.project.script("scan", {"scan/1": 40})
        (self.project.source / "gemm.timings").unlink()
        self.assert_fails(self.perfband("accept", self.shard("a")), "not recorded: gemm")
        self.assertEqual(self.git("diff", "--name-only", "baselines"),
                         f"baselines/{PROFILE}/scan.json")

    def test_results_of_a_bundle_go_to_the_sources_not_the_snapshot(self):
        self.project.script("scan", {"scan/1": 40})
        shard = self.shard("a", "-R", "scan")
        shutil.copytree(self.project.source / "baselines", shard / "perfband/baselines")
        manifest = ('{"schema": 1, "tests": [{"name": "scan", "kind": "host", "baseline_dir": '
                    '"{perfband_root}/perfband/baselines", "baseline_origin": "%s"}]}')
        (shard / "perfband/manifest.json").write_text(manifest % "../elsewhere")
        self.assert_fails(self.perfband("accept", shard), "--baselines")
        (shard / "perfband/manifest.json").write_text(manifest % "baselines")
        self.assert_passes(self.perfband("accept", shard))
        self.assertEqual(self.medians("scan"), {"scan/1": "40.00 us"})
        self.assertIn("20.00 us", (shard / f"perfband/baselines/{PROFILE}/scan.json").read_text())

    def test_policy_is_rewritten_in_every_profile_without_measuring(self):
        self.project.script("gemm", {"gemm/64": 99, "gemm/1024": 999})
        self.list_tests(gemm="TOLERANCE 8% FLOOR 1us", scan="RELATIVE_TO other")
        self.assert_fails(self.perfband("policy", self.project.build_dir), "needs a measurement")
        changes = self.json_of("diff", "main", "--json")["changes"]
        self.assertCountEqual([(item["profile"], item["test"], item["what"]) for item in changes],
                              [(profile, "gemm", what + " widened") for profile in BOTH
                               for what in ("tolerance", "floor")])

    def test_policy_keeps_a_static_tests_default_metrics(self):
        self.project.cmake_lists("""
            add_library(kernels STATIC IMPORTED)
            set_target_properties(kernels PROPERTIES IMPORTED_LOCATION /unread.a)
            add_perf_test(NAME k KERNELS_OF kernels TOLERANCE 9%)""")
        self.project.configure()
        self.write_baseline("k", {"fill [sm_90]": {"metrics": {"registers": 8}}})
        self.assert_passes(self.perfband("policy", self.project.build_dir))
        policy = self.project.baseline("k")["policy"]
        self.assertEqual(policy["tolerance"], "9%")
        self.assertIn("spills", policy["metrics"])

    def test_renames_keep_the_gate_green_and_loosen_nothing(self):
        self.assert_passes(self.perfband("rename", "gemm", "gemm", "matmul"))
        self.assert_passes(self.perfband("rename", "scan", "prefix"))
        self.assert_passes(self.perfband("rename", "prefix", "scan", "prefix"))
        self.project.script("gemm", {"matmul/64": 10, "matmul/1024": 100})
        self.project.script("prefix", {"prefix/1": 20})
        self.list_tests(gemm="", prefix="")
        self.assert_passes(self.run_ci("1"), "8 changes, and nothing loosens the gate")

    def test_a_rename_that_would_overwrite_changes_no_profile(self):
        self.write_baseline("gemm", {"gemm/64": {"median": "1 us"}, "new": {"median": "2 us"}})
        self.write_baseline("taken", {"a": {"median": "1 us"}})
        self.commit("Differ between profiles")
        self.assert_fails(self.perfband("rename", "gemm", "gemm/64", "new"), "already")
        self.assert_fails(self.perfband("rename", "gemm", "taken"), "already")
        self.assert_fails(self.perfband("rename", "gemm", "../up"), "cannot name a test")
        self.assert_fails(self.perfband("rename", "gemm", "gemm/6", "x"), "gemm/6")
        self.assertEqual(self.git("status", "--porcelain"), "")

    def test_bisect_finds_a_slowdown_that_raised_its_baseline(self):
        good = self.git("rev-parse", "HEAD")
        fixed = self.project.root / "good baselines"
        shutil.copytree(self.project.source / "baselines", fixed)
        for subject, microseconds in (("a", 20), ("b", 20), ("crashes", None), ("c", 20),
                                      ("culprit", 30), ("d", 30)):
            self.project.script("scan", {"scan/1": microseconds} if microseconds else {})
            if subject == "culprit":
                self.assert_passes(self.project.update())
            self.commit(subject)
        self.project.configure(f"-DPERFBAND_BASELINE_DIR={fixed}")
        self.git("bisect", "start", "HEAD", good)
        self.git("bisect", "run", SOURCE / "ci/bisect.sh", self.project.build_dir, "scan")
        self.assertEqual(self.git("log", "-1", "--format=%s", "refs/bisect/bad"), "culprit")
        self.assertRegex(self.git("bisect", "log"), r"# skip: \[\w+\] crashes")
