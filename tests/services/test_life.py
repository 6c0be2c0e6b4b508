"""A repository's whole life, with the callers as `ci init` writes them and no baselines."""

import re

from github_support import CALLER, COMMENT_CALLER, ActTest
from support import google_json

UNCOMPARED = "ran with nothing to be compared with"
OLD = {"GIT_COMMITTER_DATE": "2001-01-01T00:00:00Z"}


class LifeTest(ActTest):
    def list_tests(self, **programs):
        self.project.cmake_lists("".join(
            self.project.scripted(program).replace(f"NAME {program}", f"NAME {name}")
            for name, program in programs.items()))

    def set_time(self, microseconds):
        self.project.write("gemm.timings", google_json({"gemm/64": microseconds}))

    def propose(self, passes, *texts):
        """Commits the edits to the open pull request, and returns its summary."""
        if self.git("branch", "--show-current") == "main":
            self.git("switch", "-qC", "change")
        self.commit()
        self.assert_ends(self.start(), passes, *texts)
        return (self.report / "report.md").read_text()

    def merge(self):
        self.git("switch", "-q", "main")
        self.git("merge", "-q", "--no-ff", "--no-edit", "change")
        return self.git("rev-parse", "HEAD")

    def scheduled(self, which, passes, *texts):
        nightly, weekly = re.findall('cron: "(.*?)"', (self.project.source / CALLER).read_text())
        event = {"schedule": {"nightly": nightly, "weekly": weekly}[which]}
        self.assert_ends(self.act("schedule", event, self.git("rev-parse", "main")), passes, *texts)

    def queue(self, passes, *texts):
        """The last of two entries, which itself changes nothing."""
        self.git("switch", "-qC", "queue")
        ahead = self.commit()
        event = {"merge_group": {"base_sha": ahead, "base_ref": "refs/heads/main"}}
        self.assert_ends(self.act("merge_group", event, self.commit()), passes, *texts)
        self.git("switch", "-q", "main")

    def test_from_adoption_to_an_upgrade(self):
        self.git("rm", "-qr", "baselines")
        self.project.cmake_lists("", bring_in="")
        self.git("add", "-A")
        self.git("commit", "-q", "--amend", "-m", "Before perfband", **OLD)

        # Adoption, and the first scheduled runs.
        self.write_callers()
        self.set_time(100)
        self.list_tests(gemm="gemm")
        self.propose(True, f"1 test {UNCOMPARED}", "it has no perf tests")
        self.assertIn(UNCOMPARED, self.comment(True))
        self.assertFalse((self.report / "baselines.patch").exists())
        adoption = self.merge()[:10]
        self.scheduled("nightly", True, UNCOMPARED)

        # Tests come, change their names and go.
        self.list_tests(gemm="gemm", scan="scan")
        self.assertNotIn("loosen", self.propose(True, "1 pass, 1 skipped in 2 tests"))
        self.merge()
        self.scheduled("weekly", True, "1 pass, 1 skipped", f"The base is {adoption}")
        self.list_tests(matmul="gemm", scan="scan")
        self.set_time(130)
        self.propose(False, "regressed.*gemm/64.*matmul")
        self.set_time(100)
        self.assertNotIn("loosen", self.propose(True, "2 pass", "matmul is new and gemm is gone"))
        self.merge()
        self.list_tests(matmul="gemm")
        self.propose(True, "1 change loosens the gate", "test deleted.*scan")
        sound = self.merge()[:10]

        # Main breaks twice over, and is mended.
        self.project.cmake_lists("message(FATAL_ERROR broken)")
        self.commit()
        self.commit()
        self.list_tests(matmul="gemm")
        self.set_time(130)
        self.propose(False, "regressed.*gemm/64")
        self.set_time(100)
        self.propose(True, "1 pass", f"compared with an earlier commit.*{sound}")
        self.merge()

        # A slowdown, accepted once.
        self.set_time(130)
        self.queue(False, "regressed.*gemm/64")
        self.set_time(130)
        self.propose(False, "regressed.*gemm/64", "git apply baselines.patch")
        self.git("apply", self.report / "baselines.patch")
        self.assertRegex(self.git("status", "--short", "-uall"),
                         r"^\?\? baselines/accepted/matmul@\w+\.json$")
        accepted = r"slowdown accepted.*gemm/64.*100\.0 us.*130\.0 us"
        self.propose(True, "1 baseline change loosens the gate", accepted)
        self.assertRegex(self.comment(True), accepted)
        self.queue(True, accepted)
        self.merge()
        self.scheduled("weekly", True, "1 pass", f"The base is {adoption}")
        self.set_time(169)
        self.propose(False, r"regressed.*130\.0 us.*169\.0 us")
        self.merge()  # As an administrator can.
        self.scheduled("weekly", False, r"regressed.*130\.0 us.*169\.0 us")

        # A new pin.
        self.project.check("sh", "-c", "git commit -q --allow-empty -m next && git tag v2",
                           cwd=self.pinned)
        for caller in (CALLER, COMMENT_CALLER):
            self.edit(caller, "v1", "v2")
        self.propose(True, "1 pass", "edits the check itself")
        self.assertEqual(self.builds.read_text(), "\n\n", "each pin's judge is built once")
