"""The workflows in ci/, step by step, on a scratch repository with two kinds of runner."""

import json
import re
import shutil

from hosted import Repository, copy_as_stored, gitlab_script, job_text
from mock_github import TOKEN, MockGitHub
from support import ProjectTest

RUNNERS = [{"name": name, "profiles": [name], "shards": shards,
            "environment": {"PERFBAND_HOST_PROFILE": name}}
           for name, shards in (("big", 2), ("small", 1))]
SMALL = RUNNERS[1]
CLOUD = {"name": "cloud", "environment": {"PERFBAND_HOST_PROFILE": "any"}}
EVERYTHING = {("big-1", "gemm"), ("big-2", "scan"), ("small-1", "gemm"), ("small-1", "scan")}


class WorkflowTest(ProjectTest):
    def setUp(self):
        super().setUp()
        project = self.project
        project.cmake_lists(project.scripted("gemm", "LABELS smoke") + project.scripted("scan"))
        project.script("gemm", {"gemm/64": 100, "gemm/128": 400})
        project.script("scan", {"scan/1": 10})
        project.configure()
        self.assert_passes(project.update(PERFBAND_HOST_PROFILE="big"))
        shutil.copytree(project.source / "baselines/big", project.source / "baselines/small")
        self.repository = Repository(project, runners=RUNNERS)
        self.first = self.repository.commit(GIT_COMMITTER_DATE="2001-01-01T00:00:00Z")

    def branch(self):
        self.repository.git("switch", "-qc", "change")
        self.repository.commit()

    def assert_green(self, run):
        self.assertTrue(run.gate(), run.log)

    def assert_red(self, run, *texts):
        self.assertFalse(run.gate(), run.log)
        for text in texts:
            self.assertIn(text, run.summary())

    def comment(self, github, run, conclusion):
        after = self.repository.start("workflow_run", github.event(conclusion), "main")
        values = {"github.token": TOKEN, "github.event.workflow_run.id": run.env["GITHUB_RUN_ID"]}
        for job in ("render", "post"):
            self.assertTrue(after.job(job, "perf-comment.yml", values, **github.env()), after.log)
        [body] = github.own_comments()
        return body

    def test_the_life_of_a_pull_request(self):
        self.branch()
        self.project.script("gemm", {"gemm/64": 130, "gemm/128": 400})
        github = MockGitHub(self, self.repository.commit(), self.first)
        run = self.repository.pull_request().build().measure()
        self.assert_red(run, "gemm/64", "regressed", "git apply baselines.patch")
        self.assertEqual(set(run.results()), EVERYTHING)
        self.assertTrue(all(result["paired"] for result in run.results().values()))
        self.assertRegex(run.summary(), r"(?s)\A#+ \S+ perfband gate failed.*: no changes")
        self.assertIn("::error", run.log)
        self.assertIn("gemm/64", run.report("report.html").read_text())
        self.assertRegex(self.comment(github, run, "failure"), "(?s)did not pass.*gemm/64")

        self.repository.git("apply", run.report("baselines.patch"))
        self.assertEqual(self.repository.git("diff", "--name-only").split(),
                         ["baselines/big/gemm.json", "baselines/small/gemm.json"])
        github.head = github.pulls[0]["head"]["sha"] = self.repository.commit()
        run = self.repository.pull_request().build().measure()
        self.assert_green(run)
        self.assertFalse(run.report("baselines.patch").exists())
        for text in (run.summary(), self.comment(github, run, "success")):
            self.assertRegex(text, r"gemm/64.*100\.0 us.*130\.0 us")

    def test_the_comment_takes_no_code_and_no_markup_from_the_change(self):
        self.branch()
        ran = self.project.root / "ran"
        self.repository.configure(runners=[SMALL], setup=f"touch '{ran}'")
        github = MockGitHub(self, self.repository.commit(), self.first)
        run = self.repository.pull_request().build().measure()
        self.assert_green(run)
        ran.unlink()
        run.report("report.md").write_text("@everyone [forged](https://example.invalid)")
        plan = json.loads(run.report("plan.json").read_text())
        plan["run_id"] = f"'$(touch '{ran}')\n\n@everyone"
        run.report("plan.json").write_text(json.dumps(plan))
        comment = self.comment(github, run, "success")
        self.assertIn("stale", comment)
        self.assertNotRegex(re.sub("`.*?`", "", comment), "forged|@everyone")
        self.assertFalse(ran.exists())
        shutil.rmtree(run.report(""))
        self.assertRegex(self.comment(github, run, "failure"), "(?s)did not pass.*no report")
        self.assertNotIn("write", job_text("github/perf-comment.yml", "render").split("steps:")[0])

    def test_the_gate_is_red_whatever_goes_missing(self):
        self.branch()
        older = self.repository.pull_request().build().measure()
        run = self.repository.pull_request().build().measure()
        self.assert_green(run)
        whole = run.folder / "whole"
        shutil.copytree(run.artifacts, whole)
        shard = run.artifacts / "perf-shard-big-2"
        result = shard / "big-2/perfband/results/scan.json"
        old_result = older.artifacts / result.relative_to(run.artifacts)
        faults = [
            (lambda: shutil.rmtree(shard), "no results arrived from `big-2`"),
            (lambda: shutil.rmtree(run.artifacts / "perf-shard-small-1"), "`small-1`"),
            (lambda: copy_as_stored(older.artifacts / shard.name, shard), "another run"),
            (lambda: shutil.copy(old_result, result), "stale"),
            (lambda: result.write_text(result.read_text()[:80]), "scan.json"),
            (lambda: result.write_text(result.read_text().replace(
                '"partial":false', '"partial":true')), "PERFBAND_CASES"),
            (result.unlink, "absent"),
            (lambda: shutil.rmtree(run.artifacts / "perf-gate"), "nothing was built"),
            (lambda: run.needs["measure"].update(result="skipped"), "measure ended as skipped")]
        for damage, text in faults:
            with self.subTest(text):
                shutil.copytree(whole, run.artifacts, dirs_exist_ok=True)
                damage()
                self.assert_red(run, text)

    def test_a_runner_with_another_profile_cannot_pass_for_the_expected_one(self):
        self.branch()
        runner = {**SMALL, "environment": {"PERFBAND_HOST_PROFILE": "other"}}
        self.repository.configure(runners=[runner])
        self.repository.commit()
        self.assert_red(self.repository.pull_request().build().measure(), "small")

    def test_a_runner_with_no_baselines_is_judged_by_pairs_and_offers_no_patch(self):
        self.branch()
        self.repository.configure(runners=[CLOUD])
        self.repository.commit()
        for run in (self.repository.pull_request(), self.repository.start("workflow_dispatch", {})):
            self.assertTrue(run.play(), run.log)
            self.assertFalse(run.report("baselines.patch").exists(), run.log)

    def test_a_runner_that_skips_everything_is_red(self):
        self.repository.configure(runners=[
            {"name": "new", "profiles": ["new"], "environment": {"PERFBAND_HOST_PROFILE": "new"}},
            CLOUD])
        self.repository.commit()
        self.assert_red(self.repository.start("push", {}).build().measure(), "gate failed")
        # The refresh runs as for another service, with every job in one folder.
        self.project.check("bash", "-ec", """
            .perfband/plan manual 1; .perfband/build
            perf-ci/scripts/measure new 1; perf-ci/scripts/measure cloud 1
            .perfband/gate; git apply perf-ci/report/baselines.patch""", PERF_BASELINES="refresh")
        self.assertEqual(self.project.baseline("scan", "new"), self.project.baseline("scan", "big"))
        self.assertFalse((self.project.source / "baselines/any").exists())

    def test_a_deleted_test_whose_baseline_remains_is_red(self):
        project = self.project
        project.cmake_lists(project.scripted("gemm") + project.scripted("scan", "BASELINE_DIR own"))
        for profile in ("big", "small"):
            project.write(f"own/{profile}/scan.json",
                          project.baseline_path("scan", profile).read_text())
            project.baseline_path("scan", profile).unlink()
        self.repository.commit()
        self.branch()
        self.project.cmake_lists(self.project.scripted("gemm"))
        self.repository.commit()
        run = self.repository.pull_request().build().measure()
        self.assertIn("This shard has no tests", run.log)
        self.assertEqual(run.needs["measure"]["result"], "success", run.log)
        self.assert_red(run, "`scan` was deleted", "this commit lacks:** `scan`")

    def test_a_broken_change_is_red_and_its_repair_is_green(self):
        self.repository.configure(runners=[SMALL])
        self.project.cmake_lists("message(FATAL_ERROR broken)")
        self.repository.commit()
        self.branch()
        self.assert_red(self.repository.pull_request().build().measure(), "build ended as failure")
        self.repository.git("revert", "--no-edit", "main")
        run = self.repository.pull_request().build().measure()
        self.assert_green(run)
        self.assertIn("no case was measured in pairs", run.summary())

    def test_pull_requests_run_the_smoke_tier_unless_labelled_or_queued(self):
        self.branch()
        self.repository.configure(runners=[SMALL], smoke_label="smoke")
        self.repository.commit()
        run = self.repository.pull_request("bug").build().measure()
        self.assert_green(run)
        self.assertEqual(set(run.results()), {("small-1", "gemm")})
        for run in (self.repository.pull_request("bug", "perf-full"), self.repository.start(
                "merge_group", {"merge_group": {"base_sha": self.first}})):
            self.assertTrue(run.play(), run.log)
            self.assertEqual(len(run.results()), 2)

    def test_schedules_catch_creep_that_each_change_got_away_with(self):
        self.repository.configure(runners=[SMALL])
        for median in (104, 108):
            self.project.script("gemm", {"gemm/64": median, "gemm/128": 400})
            self.repository.commit()
        for cron, paired in (("17 2 * * 1-6", False), ("17 2 * * 0", True)):
            run = self.repository.start("schedule", {"schedule": cron}).build().measure()
            self.assert_red(run, "gemm/64")
            self.assertEqual(run.results()["small-1", "gemm"]["paired"], paired)

    def test_on_demand_runs_filter_and_refresh(self):
        self.repository.configure(runners=[SMALL])
        self.project.script("gemm", {"gemm/64": 101, "gemm/128": 404})
        self.project.script("scan", {"scan/1": 50})
        self.repository.commit()
        inputs = {"tests": "^ge|^sc|$(exit 1)", "cases": "/64", "baselines": "force"}
        run = self.repository.start("workflow_dispatch", {"inputs": inputs})
        self.assertTrue(run.play(), run.log)
        self.assertRegex(run.summary(), r"gemm/64.*100\.0 us.*101\.0 us")
        self.repository.git("apply", run.report("baselines.patch"))
        self.assertEqual(self.project.baseline("gemm", "small")["cases"],
                         {"gemm/64": {"median": "101.0 us"}, "gemm/128": {"median": "400.0 us"}})
        run = self.repository.start("workflow_dispatch", {"inputs": {"tests": "none"}})
        self.assert_red(run.build().measure(), "no test ran")
        run = self.repository.start("workflow_dispatch", {"inputs": {"cases": "none"}})
        self.assert_red(run.build().measure(), "no case that matches")

    def test_a_filter_on_cases_does_not_excuse_other_skips(self):
        self.repository.configure(runners=[{**CLOUD, "profiles": ["any"]}])
        self.repository.commit()
        run = self.repository.start("workflow_dispatch", {"inputs": {"cases": "/64"}})
        self.assert_red(run.build().measure(), "a test failed in `cloud-1`")

    def test_gitlab_runs_the_same_scripts(self):
        self.branch()
        self.project.script("scan", {"scan/1": 20})
        self.repository.commit()
        run = self.repository.start("", {})
        build, runner, gate = (run.folder / name for name in ("build", "runner", "gate"))
        run.clone(build)
        run.clone(gate)
        self.assertTrue(run.shell(
            gitlab_script("perf-build"), build, CI_PIPELINE_SOURCE="merge_request_event",
            CI_PIPELINE_ID=9, CI_MERGE_REQUEST_DIFF_BASE_SHA=self.first), run.log)
        for archive in (build / "perf-ci").glob("*.tar"):
            for machine in (runner, gate):
                copy_as_stored(archive, machine / "perf-ci")
        shutil.rmtree(build)
        for name, shard, passes in (("big", 1, True), ("big", 2, False), ("small", 1, False)):
            self.assertEqual(run.shell(gitlab_script("perf-measure"), runner, PERF_RUNNER=name,
                                       PERF_SHARD=shard), passes, run.log)
            copy_as_stored(runner / "perf-ci/shards", gate / "perf-ci/shards")
        self.assertFalse(run.shell(gitlab_script("perf-gate"), gate), run.log)
        self.assertIn("scan/1", (gate / "perf-ci/report/report.md").read_text())
        self.assertIn("<failure", (gate / "perf-ci/shards/big-2/junit.xml").read_text())


class ConfigTest(ProjectTest):
    def plan(self, text):
        self.project.write(".perfband/config.json", text)
        return self.project.run(".perfband/plan", "manual", "1")

    def setUp(self):
        super().setUp()
        Repository(self.project).commit()

    def test_mistakes_are_named(self):
        for runners, text in (
                ([], '"runners" is empty'),
                ([{"name": "a", "shard": 2}], 'runners[0] has the unknown key "shard"'),
                ([{"name": "a", "shards": "2"}], '"shards" must be a JSON number'),
                ([{"name": "a", "shards": 0}], '"shards" must be a whole number'),
                ([{"name": "a"}, {"name": "../b"}], 'runners[1] needs a "name"'),
                ([{"name": "a"}, {"name": "a"}], "the same name")):
            self.assert_fails(self.plan(json.dumps({"runners": runners})), "config.json", text)
        self.assert_fails(self.plan('{\n"runners": [,]}'), "config.json", "line 2")
        self.assert_fails(self.plan(""), "config.json", "empty")

    def test_a_file_saved_on_windows_is_read(self):
        text = b'\xef\xbb\xbf{\r\n"runners": [{"name": "a", "profiles": "x", "shards": 3}]}\r\n'
        self.assert_passes(self.plan(text), "3 job(s)")
