"""A project under git, and runs of `perfband ci` on it."""

import json
import shutil

from support import PERFBAND, ProjectTest, google_json

SMALL = {"name": "small", "profiles": "small", "environment": {"PERFBAND_HOST_PROFILE": "small"}}
BIG = {"name": "big", "profiles": "big", "shards": 2,
       "environment": {"PERFBAND_HOST_PROFILE": "big"}}
CLOUD = {"name": "cloud", "environment": {"PERFBAND_HOST_PROFILE": "any"}}
TIMINGS = {"gemm": {"gemm/64": 100, "gemm/128": 400}, "scan": {"scan/1": 10}}


class RepositoryTest(ProjectTest):
    """main has the tests gemm and scan, with baselines for the profiles big and small."""

    def setUp(self):
        super().setUp()
        project = self.project
        project.cmake_lists(project.scripted("gemm", "LABELS smoke") + project.scripted("scan"))
        for test, cases in TIMINGS.items():
            project.write(f"{test}.timings", google_json(cases))
            medians = {name: {"median": f"{time} us"} for name, time in cases.items()}
            for profile in ("big", "small"):
                project.write(f"baselines/{profile}/{test}.json",
                              json.dumps({"schema": 1, "policy": {"tolerance": "5%"},
                                          "cases": medians}))
        self.git("init", "-q", "-b", "main")
        self.first = self.commit(GIT_COMMITTER_DATE="2001-01-01T00:00:00Z")

    def git(self, *arguments, **env):
        return self.project.check("git", *arguments, **env).stdout.strip()

    def commit(self, **env):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Change", **env)
        return self.git("rev-parse", "HEAD")

    def slow_down(self, microseconds=130):
        self.project.script("gemm", {**TIMINGS["gemm"], "gemm/64": microseconds})
        return self.commit()

    def comment(self, run):
        return run.step("comment", run.report, "--base", "HEAD^", "--head", "HEAD",
                        "--workflow", ".github/workflows/perf.yml").stdout

    def assert_ends(self, run, status, *texts, **env):
        """The summary and the comment both say it."""
        actual, summary = run.gate(**env)
        self.assertEqual(actual, status, run.log)
        reports = [summary]
        if run.env["GITHUB_EVENT_NAME"] == "pull_request":
            reports.append(self.comment(run))
        for report in reports:
            self.assertEqual("gate failed" in report or "perfband failed" in report, bool(status))
            for text in texts:
                self.assertRegex(report, text)


class Run:
    """One run, with every job in the checkout. Inputs are named as their variables, less PERF_."""

    def __init__(self, project, event="pull_request", payload=None, runners=(SMALL,), **inputs):
        self.project = project
        self.work = project.source / "perf-ci"
        self.report = self.work / "report"
        shutil.rmtree(self.work, ignore_errors=True)
        (project.root / "event.json").write_text(json.dumps(payload or {"pull_request": {}}))
        (project.root / "output").write_text("")
        self.env = {"GITHUB_ACTIONS": "true", "GITHUB_RUN_ID": 1, "GITHUB_EVENT_NAME": event,
                    "GITHUB_EVENT_PATH": project.root / "event.json",
                    "GITHUB_OUTPUT": project.root / "output",
                    "GITHUB_STEP_SUMMARY": project.root / "summary",
                    "GITHUB_WORKFLOW_REF": "o/r/.github/workflows/perf.yml@refs/pull/7/merge",
                    "CMAKE_GENERATOR": "Ninja",
                    "PERF_RUNNERS": runners if isinstance(runners, str) else json.dumps(runners),
                    **{f"PERF_{name.upper()}": value for name, value in inputs.items()}}
        self.log = ""

    def step(self, *arguments, **env):
        done = self.project.run(PERFBAND, "ci", *arguments, **{**self.env, **env})
        self.log += done.stdout
        return done

    def plan(self):
        self.step("plan")
        return json.loads((self.work / "plan/plan.json").read_text())

    def measure_all(self):
        if self.step("plan").returncode == 0 and self.step("build").returncode == 0:
            for job in json.loads((self.project.root / "output").read_text().split("jobs=")[1]):
                self.step("measure", job["name"], job["shard"])
        return self

    def gate(self, **env):
        """The exit status and the summary."""
        (self.project.root / "summary").write_text("")
        return self.step("gate", **env).returncode, (self.project.root / "summary").read_text()

    def results(self):
        """{(job, test): result}"""
        return {(path.parents[3].name, path.stem): json.loads(path.read_text())
                for path in self.work.glob("shards/*/*/perfband/results/*.json")}
