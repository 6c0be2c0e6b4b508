"""`perfband ci init` and `perfband ci plan`."""

import json
import re

import yaml
from ci_support import CLOUD, SMALL, RepositoryTest, Run
from support import SOURCE


class InitTest(RepositoryTest):
    def init(self, service, origin="acme/perfband@v1"):
        return self.project.perfband("ci", "init", service, "--from", origin,
                                     cwd=self.project.source / "baselines")

    def written(self):
        names = self.git("ls-files", "--others", "*.yml").split()
        return {name: (self.project.source / name).read_text() for name in names}

    def assert_fits(self, caller, called, heading):
        declared = (SOURCE / called).read_text()
        for name in re.findall(r"^ {6}([\w-]+):", caller.split("workflow:")[0].partition(
                f"    {heading}:\n")[2], re.MULTILINE):
            self.assertRegex(declared, rf"\n +{name}:\n +description")

    def test_github_gets_two_short_callers_that_fit_the_workflows(self):
        self.project.write("kernel.cu", "")
        self.assert_passes(self.init("github"), 'require the status check "perf / gate"')
        files = self.written()
        self.assertEqual(len(self.git("ls-files", "--others").split()), 3)
        self.assertLessEqual(sum(text.count("\n") for text in files.values()), 30)
        for text in files.values():
            self.assert_fits(text, re.search("uses: acme/perfband/(.*)@v1", text)[1], "with")
        self.assertIn("container: nvidia/cuda", files[".github/workflows/perf.yml"])

    def test_gitlab_gets_one_and_keeps_the_projects_own_jobs(self):
        self.project.write("kernel.cu", "")
        self.assert_passes(self.init("gitlab", "a/b/perfband@1.0"), '"perf-gate"')
        text = self.written()[".gitlab-ci.yml"]
        self.assertLessEqual(text.count("\n"), 30)
        self.assertIn("component: $CI_SERVER_FQDN/a/b/perfband/check@1.0\n", text)
        self.assert_fits(text.split("---")[1], "templates/check.yml", "inputs")
        self.assertRegex(text, "(?s)\nworkflow:.*merge_request_event.*- when: always\n$")
        self.assert_passes(self.init("gitlab"), "- local: .gitlab/perf.yml")
        self.assertEqual(self.written()[".gitlab-ci.yml"], text)

    def test_gitlab_jobs_get_a_stage_that_the_project_has(self):
        for main, stage in (("stages: [build, 'ship it'] # test\nown: {stage: test}", "ship it"),
                            ("a: 1\r\nstages:\r\n- build\r\n# x\r\n- .post\r\nb: 2", "build"),
                            ("stages: [\n  a,\n  b\n]\n", "b"),
                            ("stages:\n  - test\n  - ship\n", None), ("own: {stage: x}", None)):
            with self.subTest(main):
                self.project.write(".gitlab-ci.yml", main)
                self.assert_passes(self.init("gitlab"), "acme/perfband is not public", "allowlist")
                written = self.project.source / ".gitlab/perf.yml"
                _, body = yaml.safe_load_all(written.read_text())
                written.unlink()
                self.assertEqual(body["include"][0]["inputs"].get("stage"), stage)

    def test_every_action_is_pinned_by_commit(self):
        for workflow in (SOURCE / ".github/workflows").iterdir():
            for action in re.findall(r"uses: ([^.].*)", workflow.read_text()):
                self.assertRegex(action, r"@[0-9a-f]{40} # v\d", workflow)

    def test_nothing_is_overwritten_and_mistakes_are_named(self):
        self.project.write(".github/workflows/perf.yml", "mine")
        self.assert_fails(self.init("github"), "perf.yml exists")
        for origin in ("acme/perfband", "perfband@v1", "a/b/c@v1", "a/b@v1\nx: y", "a/b@v1 #"):
            self.assert_fails(self.init("github", origin), "is not OWNER/REPO@REF")
        self.assert_fails(self.init("jenkins"), "not github or gitlab")
        self.assert_fails(self.project.perfband("ci"), "name a command", "init")
        self.assertEqual(self.written(), {".github/workflows/perf.yml": "mine"})


class PlanTest(RepositoryTest):
    def test_each_event_has_its_base_and_its_tier(self):
        recent = self.commit()
        self.commit()
        self.git("update-ref", "refs/remotes/origin/other", recent)
        self.git("update-ref", "refs/remotes/origin/main", self.first)

        def queued(branch):
            return {"merge_group": {"base_sha": recent, "base_ref": f"refs/heads/{branch}"}}

        def labelled(*names):
            return {"pull_request": {"labels": [{"name": name} for name in names]}}

        merge_request = {"GITHUB_EVENT_NAME": "", "CI_PIPELINE_ID": 9,
                         "CI_PIPELINE_SOURCE": "merge_request_event",
                         "CI_MERGE_REQUEST_DIFF_BASE_SHA": self.first}
        schedule = {**merge_request, "CI_PIPELINE_SOURCE": "schedule"}
        for event, payload, env, base, labels in (
                ("pull_request", labelled("bug"), {}, recent, ["a\\+"]),
                ("pull_request", labelled("bug", "perf-full"), {}, recent, []),
                ("merge_group", queued("main"), {}, self.first, []),
                ("merge_group", queued("other"), {}, recent, []),
                ("schedule", {"schedule": "17 2 * * 1-6"}, {}, "", []),
                ("schedule", {"schedule": "17 2 * * 0"}, {}, self.first, []),
                ("workflow_dispatch", {"inputs": {"base": "other"}}, {}, recent, []),
                ("", None, merge_request, self.first, ["a\\+"]),
                ("", None, {**merge_request, "CI_MERGE_REQUEST_LABELS": "bug,perf-full",
                            "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": recent}, recent, []),
                ("", None, {**merge_request, "CI_MERGE_REQUEST_EVENT_TYPE": "merge_train"},
                 self.first, []),
                ("", None, {**schedule, "PERF_SCHEDULE": "weekly"}, self.first, []),
                ("", None, {**schedule, "PERF_SCHEDULE": "nightly"}, "", [])):
            with self.subTest(event=event, payload=payload, env=env):
                run = Run(self.project, event, payload, smoke_label="a+")
                run.env.update(env)
                plan = run.plan()
                self.assertEqual((plan["base"], plan["labels"]), (base, labels))

    def test_at_night_only_runners_with_no_profiles_are_paired(self):
        done = Run(self.project, "push", runners=[SMALL, CLOUD]).step("plan")
        self.assertEqual(done.stdout, f"small 1\ncloud 1, paired with {self.first}\n")

    def test_mistakes_are_named_in_the_summary(self):
        for inputs, text in (
                ({"runners": "[]"}, "is empty"),
                ({"runners": '[\n{"name": "a"},]'}, "runners:2"),
                ({"runners": [{"name": "a", "shard": 2}]}, "is no key of a runner"),
                ({"runners": [{"name": "a", "shards": 0}]}, "write a whole number"),
                ({"runners": [{"name": "../b"}]}, "cannot name a runner"),
                ({"runners": [{"name": "a"}, {"name": "a"}]}, "another runner's"),
                ({"runners": [{"name": n, "shards": 200} for n in "ab"]}, "over 256 jobs"),
                ({"runners": [{"name": "a", "container": {"options": ""}}]}, "image"),
                ({"source": "../elsewhere"}, "inside the repository"),
                ({"labels": "("}, "not a regular expression"),
                ({"creep_days": "soon"}, "creep-days")):
            with self.subTest(text):
                run = Run(self.project, "push", **inputs)
                self.assert_fails(run.step("plan"), text)
                status, summary = run.gate()
                self.assertEqual(status, 1)
                self.assertIn(text, summary)

    def test_a_committed_work_folder_is_refused(self):
        self.project.write("perf-ci/shards/small-1/9/shard.json", json.dumps({}))
        self.commit()
        self.assert_fails(Run(self.project).step("plan"), "must not be committed")
