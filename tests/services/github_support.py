"""The reusable workflows under act, with stand-ins for GitHub's actions and a mock of its API."""

import json
import re
from pathlib import Path

from mock_github import TOKEN, MockGitHub
from scratch import ServiceTest
from support import SOURCE

HERE = Path(__file__).resolve().parent
CALLER = ".github/workflows/perf.yml"
COMMENT_CALLER = ".github/workflows/perf-comment.yml"
ACTIONS = set(re.findall(r"uses: actions/([\w-]+)[\w/]*@(\w+)",
                         (SOURCE / ".github/workflows/check.yml").read_text()))


class ActTest(ServiceTest):
    def setUp(self):
        super().setUp()
        (self.store / "owner").mkdir()
        (self.store / "owner/project").symlink_to(self.project.source)
        self.github = MockGitHub(self)

    def write_callers(self):
        self.assert_passes(self.project.perfband("ci", "init", "github", "--from",
                                                 "acme/perfband@v1"))
        # act has no job.workflow_sha, so these say it.
        pin = "    with:\n      perfband-repository: acme/perfband\n      perfband-ref: v1\n"
        self.edit(CALLER, "    with:\n", pin)
        self.edit(COMMENT_CALLER, "write}\n", "write}\n" + pin)

    def act(self, event_name, event, commit, **env):
        self.run_id += 1
        payload = self.project.root / "event.json"
        payload.write_text(json.dumps(event))
        env = {"STAND_INS": HERE / "stand_ins.py", "STAND_IN_STORE": self.store,
               "STAND_IN_COMMIT": commit, "GITHUB_RUN_ID": self.run_id, **self.github.env(),
               "GITHUB_WORKFLOW_REF": f"owner/project/{CALLER}@refs/heads/main", **env}
        return self.launch(
            "act", event_name, "--eventpath", payload, "--secret", f"GITHUB_TOKEN={TOKEN}",
            "-P", "ubuntu-24.04=-self-hosted", "-P", "big=-self-hosted", "--no-skip-checkout",
            "--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-",
            *(f"--local-repository=acme/perfband@{tag}={self.pinned}" for tag in ("v1", "v2")),
            *(f"--local-repository=actions/{name}@{pin}={HERE}/actions/{name}"
              for name, pin in ACTIONS),
            *(f"--env={name}={value}" for name, value in env.items()),
            ACT_DISABLE_VERSION_CHECK="1")

    def start(self, lose="nothing"):
        """The checked-out branch, as a pull request."""
        tree = self.git("merge-tree", "--write-tree", "main", "HEAD")
        merge = self.git("commit-tree", tree, "-p", "main", "-p", "HEAD", "-m", "Merge")
        self.git("update-ref", "refs/heads/merge", merge)
        self.git("update-ref", "refs/pull/7/head", "HEAD")
        return self.act("pull_request", {"action": "opened", "pull_request": {"number": 7}}, merge,
                        STAND_IN_LOSE=f"perf-shard-{lose}-*")

    def finish(self, passed):
        self.report = self.store / f"artifacts/{self.run_id}/perf-report-1"
        self.assertTrue(self.report.exists(), self.log.read_text())
        return [(self.report / "report.md").read_text()]

    def comment(self, passed):
        """On the run that has just ended."""
        github = self.github
        github.head = github.pulls[0]["head"]["sha"] = self.git("rev-parse", "HEAD")
        github.pulls[0]["base"]["sha"] = self.git("rev-parse", "main")
        event = github.event("success" if passed else "failure")
        event["workflow_run"]["id"] = self.run_id
        self.assertEqual(self.act("workflow_run", event, github.pulls[0]["base"]["sha"]).wait(), 0,
                         self.log.read_text())
        [comment] = github.own_comments()
        return comment
