"""Whole runs of `perfband ci`. tests/services runs the workflow files that call it."""

import json
import os
import re
import shutil
import tarfile

from ci_support import BIG, CLOUD, SMALL, RepositoryTest, Run
from support import PREFIX, SOURCE


class RunTest(RepositoryTest):
    def test_a_slowdown_is_red_until_its_patch_is_committed(self):
        self.slow_down()
        run = Run(self.project, runners=[BIG, SMALL]).measure_all()
        self.assert_ends(run, 1, "regressed.*gemm/64", "git apply baselines.patch")
        self.assertEqual(set(run.results()), {("big-1", "gemm"), ("big-2", "scan"),
                                              ("small-1", "gemm"), ("small-1", "scan")})
        self.assertTrue(all(result["paired"] for result in run.results().values()))
        self.assertIn("::error", run.log)
        self.assertIn("gemm/64", (run.report / "report.html").read_text())
        self.assertIn("<failure", (run.work / "shards/big-1/1/junit.xml").read_text())

        self.git("apply", run.report / "baselines.patch")
        self.assertEqual(self.git("diff", "--name-only").split(),
                         ["baselines/big/gemm.json", "baselines/small/gemm.json"])
        self.project.write(".github/workflows/perf.yml", "edited")
        self.git("reset", "--soft", "HEAD^")
        self.commit()
        run = Run(self.project).measure_all()
        self.assert_ends(run, 0, r"gemm/64.*100\.0 us.*130\.0 us", "edits the check.*perf.yml")
        self.assertFalse((run.report / "baselines.patch").exists())

    def test_whatever_goes_missing_is_red(self):
        self.commit()
        run = Run(self.project, runners=[BIG]).measure_all()
        self.assert_ends(run, 0, "3 pass in 2 tests")
        whole = shutil.copytree(run.work, self.project.root / "whole",
                                ignore=shutil.ignore_patterns("scratch", "report"))
        shard = run.work / "shards/big-2/1"
        result = shard / "perfband/results/scan.json"

        def edit(file, old, new):
            return lambda: file.write_text(file.read_text().replace(old, new))

        for damage, text in (
                (lambda: shutil.rmtree(shard.parent), "no results arrived from the job big-2"),
                (edit(result, '"run_id":"1', '"run_id":"0'), "stale.*scan"),
                (edit(result, '"pass"', '"fine"'), "corrupt.*scan"),
                (result.unlink, "absent.*scan"),
                (edit(shard / "shard.json", "true", "false"), "a test failed in the job big-2"),
                (edit(shard / "shard.json", "true", "?"), "shard.json"),
                (edit(run.work / "build/build.json", '"1-', '"0-'), "build comes from another"),
                (edit(run.work / "build/perfband/manifest.json", "[", ""), "manifest.json"),
                (lambda: shutil.rmtree(run.work / "build"), "nothing was built"),
                (lambda: shutil.rmtree(run.work / "plan"), "there is no plan")):
            with self.subTest(text):
                damage()
                self.assert_ends(run, 1, text)
            shutil.copytree(whole, run.work, dirs_exist_ok=True)
        for ending in ("cancelled", "skipped", "failure"):
            self.assert_ends(run, 1, f"the job measure ended as {ending}",
                             PERF_JOBS=json.dumps({"measure": {"result": ending}}))

        # A re-run of one job keeps the others' results, and a new build keeps none.
        edit(shard / "shard.json", "true", "false")()
        run.step("measure", "big", 2, PERF_ATTEMPT=10)
        shutil.copytree(shard, shard.with_name("9"))
        self.assert_ends(run, 0, "big-2 ran 3 times")
        run.step("build", PERF_ATTEMPT=11)
        self.assert_ends(run, 1, "big-1 come from another run or attempt")

        edit(run.work / "build/build.json", '_version":"0.', '_version":"9.')()
        self.assert_ends(run, 1, "but the pinned [0-9.]+ judged it")
        (run.report / "build/failure.txt").write_text("@everyone [forged](https://a.invalid) <b>")
        self.assertNotRegex(re.sub("`.*?`", "", self.comment(run)), "@everyone|forged|<b>")

    def test_a_runner_that_is_too_old_is_named(self):
        self.project.write("scripted.sh", "#!/bin/sh\necho 'version GLIBC_9.9 not found'; exit 1")
        self.commit()
        run = Run(self.project, runners=[BIG]).measure_all()
        record = run.work / "build/build.json"
        record.write_text(json.dumps({**json.loads(record.read_text()), "glibc": "9.9"}))
        launcher = self.project.write("perf-ci/judge/share/perfband/ci/measure",
                                      (PREFIX / "share/perfband/ci/measure").read_text())
        self.project.write("perf-ci/judge/bin/perfband",
                           (self.project.source / "scripted.sh").read_text()).chmod(0o755)
        self.assert_fails(self.project.run("sh", launcher, "big", 2))
        self.assert_ends(run, 1, "The runner big has glibc 2.*the build had 9.9",
                         "big-2 failed: perfband does not start.*container.*GLIBC_9.9")

    def test_the_change_cannot_bring_its_own_judge(self):
        lenient = self.project.write("lenient", "#!/bin/sh\n")
        lenient.chmod(0o755)
        self.slow_down()
        run = Run(self.project, cmake_options=f"'-DPERFBAND_RUNNER={lenient}' # a comment\n-DA=1")
        self.assert_ends(run.measure_all(), 1, "regressed.*gemm/64")

    def test_runners_with_another_profile_or_none(self):
        self.commit()
        other = {**SMALL, "environment": {"PERFBAND_HOST_PROFILE": "other"}}
        self.assert_ends(Run(self.project, runners=[other]).measure_all(), 1, "lost.*small")
        run = Run(self.project, runners=[CLOUD], smoke_label="smoke").measure_all()
        self.assert_ends(run, 0)
        self.assertEqual(set(run.results()), {("cloud-1", "gemm")})
        self.assertFalse((run.report / "baselines.patch").exists())

    def test_a_test_that_no_runner_takes_is_red_unless_left_out(self):
        self.commit()
        runners = [{**SMALL, "labels": "smoke"}]
        self.assert_ends(Run(self.project, "push", runners=runners).measure_all(), 1,
                         "Add a runner for these tests.*: scan")
        self.assert_ends(Run(self.project, "push", runners=runners, labels="smoke").measure_all(),
                         0, "out of the check: scan")

    def test_a_deleted_test_whose_baseline_remains_is_red(self):
        project = self.project
        project.cmake_lists(project.scripted("gemm") + project.scripted("scan", "BASELINE_DIR own"))
        for profile in ("big", "small"):
            project.write(f"own/{profile}/scan.json",
                          project.baseline_path("scan", profile).read_text())
            project.baseline_path("scan", profile).unlink()
        self.commit()
        project.cmake_lists(project.scripted("gemm"))
        self.commit()
        run = Run(project, runners=[BIG]).measure_all()
        self.assertIn("This shard has no tests", run.log)
        self.assert_ends(run, 1, "own/small/scan.json` remains", "test deleted.*scan")

    def test_a_broken_change_is_red_and_its_repair_is_green(self):
        self.project.cmake_lists("message(FATAL_ERROR broken)")
        self.commit()
        self.assert_ends(Run(self.project).measure_all(), 1, "build failed: configuring failed")
        self.assert_ends(Run(self.project, setup="exit 3").measure_all(), 1, "setup.*status 3")
        self.git("revert", "--no-edit", "HEAD")
        self.assert_ends(Run(self.project).measure_all(), 0,
                         f"The base is {self.first[:10]}.*configuring failed")

    def test_the_base_has_its_own_submodules_and_shares_no_file(self):
        project = self.project
        library = project.root / "library"
        project.check("git", "clone", "-q", project.source, library)
        self.git("-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
        project.write("weights", os.urandom(300_000))
        project.cmake_lists('add_perf_test(NAME sub COMMAND ./scripted.sh BUDGET 0 DATA weights '
                            'ARGS "${PROJECT_SOURCE_DIR}/lib/scan.timings")')
        self.git("rm", "-qr", "baselines")
        self.commit()
        project.script("lib/scan", {"scan/1": 20})
        self.git("-C", "lib", "commit", "-qam", "Slower")
        self.commit()
        shutil.rmtree(library)  # As good as private.
        run = Run(project, runners=[CLOUD]).measure_all()
        self.assert_ends(run, 1, r"regressed.*scan/1.*10\.00 us.*20\.00 us")
        with tarfile.open(run.work / "bundles.tar") as archive:
            self.assertLess(sum(member.size for member in archive), 400_000)
        copies = list(run.work.glob("scratch/bundles/*/perfband/files/source/weights"))
        self.assertEqual([copy.stat().st_nlink for copy in copies], [1, 1])
        self.assertEqual(len({copy.stat().st_mtime_ns for copy in copies}), 2)
        self.assertIn((project.source / "weights").stat().st_mtime_ns,
                      [copy.stat().st_mtime_ns for copy in copies])

    def on_demand(self, runners=(SMALL,), **inputs):
        return Run(self.project, "workflow_dispatch", {"inputs": inputs}, runners).measure_all()

    def test_on_demand_runs_filter(self):
        self.slow_down()
        self.assert_ends(self.on_demand(cases="/128"), 0, "This run was filtered")
        self.assert_ends(self.on_demand(tests="^ge|$(exit 1)"), 1, "regressed")
        self.assert_ends(self.on_demand(tests="none"), 1, "no test ran")
        self.assert_ends(self.on_demand(cases="none"), 1, "no case matches")
        self.assert_ends(self.on_demand([{**CLOUD, "profiles": "any"}], cases="/64"), 1,
                         "skipped, and not by the filter")
        self.project.baseline_path("scan", "small").write_text(json.dumps(
            {**self.project.baseline("scan", "small"), "measured_with": {"build_type": "Debug"}}))
        self.assert_ends(self.on_demand(cases="/128|scan"), 1, "scan.*not by the filter")

    def test_on_demand_runs_refresh(self):
        self.slow_down(101)
        run = self.on_demand(baselines="refresh")
        self.assert_ends(run, 0, "drift limit added")
        self.git("apply", run.report / "baselines.patch")
        self.commit()
        self.assert_ends(self.on_demand(baselines="refresh"), 0, "No baseline needs to change")
        new = {"name": "new", "profiles": "new", "environment": {"PERFBAND_HOST_PROFILE": "new"}}
        run = self.on_demand([SMALL, new, CLOUD], baselines="force", cases="/64")
        self.assert_ends(run, 0, r"gemm/64.*100\.0 us.*101\.0 us", "`any` is not recorded")
        self.assertEqual(self.git("status", "--short"), "")
        self.git("apply", run.report / "baselines.patch")
        self.assertEqual(self.git("status", "--short").split(),
                         ["M", "baselines/small/gemm.json", "??", "baselines/new/"])


class FirstScriptsTest(RepositoryTest):
    """The scripts that the first release had projects copy, with today's program."""

    def play(self, plan, **env):
        return self.project.run("bash", "-c", f""".perfband/plan {plan} && .perfband/build &&
            tar -xf perf-ci/bundles.tar; perf-ci/scripts/measure small 1; .perfband/gate""", **env)

    def test_they_check_accept_and_filter(self):
        shutil.copytree(SOURCE / "tests/fixtures/first_ci_scripts",
                        self.project.source / ".perfband")
        self.project.write(".perfband/config.json", json.dumps(
            {"cmake_options": ["-GNinja", f"-DCMAKE_PREFIX_PATH={PREFIX}"], "runners": [SMALL]}))
        base = self.commit()
        self.slow_down()
        self.assert_fails(self.play(f"full 1 {base}"), "regressed gemm")
        self.git("apply", "perf-ci/report/baselines.patch")
        self.commit()
        self.assert_passes(self.play(f"full 2 {base}"), "gate passed")
        self.assertIn("130.0 us", (self.project.source / "perf-ci/report/report.md").read_text())
        self.assert_passes(self.play("manual 3", PERF_CASES="/64"), "This run was filtered")
