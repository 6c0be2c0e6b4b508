"""What can happen to one pull request."""

from github_support import CALLER, ActTest
from scratch import RUNNERS


class GitHubTest(ActTest):
    def test_every_change(self):
        self.write_callers()
        self.commit()
        self.play_every_change(CALLER)

    def list_runners(self):
        self.edit(CALLER, "    with:\n", f"    with:\n      runners: '{RUNNERS}'\n")

    def finish(self, passed):
        self.assertRegex(self.log.read_text(), r"\[perf/.*/gate *\]")
        return [*super().finish(passed), self.comment(passed)]
