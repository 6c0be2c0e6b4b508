"""ci/github/post-comment against a mock of GitHub's API."""

import json

from mock_github import BOT, TOKEN, MockGitHub
from support import SOURCE, ProjectTest


class CommentTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.github = MockGitHub(self)
        self.project.write("bin/sleep", '#!/bin/sh\necho "$1" >>pauses\n').chmod(0o755)

    def post(self, report="the report", conclusion="success", **env):
        project = self.project
        if report is not None:
            project.write("comment.md", report)
        event = project.write("event.json", json.dumps(self.github.event(conclusion)))
        return project.run(SOURCE / "ci/github/post-comment", "comment.md", **{
            **self.github.env(), "GITHUB_EVENT_PATH": event, "GH_TOKEN": TOKEN,
            "PATH": f"{project.source}/bin:{project.env['PATH']}", **env})

    def pauses(self):
        path = self.project.source / "pauses"
        return [int(line) for line in path.read_text().split()] if path.exists() else []

    def test_one_comment_is_updated_in_place(self):
        self.assert_passes(self.post("first", "failure"), "Commented on #7")
        self.assertIn("**did not pass**.\n\nfirst", self.github.own_comments()[0])
        text = 'second "$HOME" `id` \\n µs\n'
        self.assert_passes(self.post(text), "Updated the comment on #7")
        [body] = self.github.own_comments()
        self.assertTrue(body.endswith(f"{self.github.head} **passed**.\n\n{text}"), body)
        self.assertFalse((self.project.source / "pwned").exists())

    def test_finds_its_comment_on_a_later_page_and_leaves_lookalikes(self):
        self.github.add_comment("someone", "<!-- perfband -->\nforged")
        self.github.add_comment(BOT, "another workflow quotes <!-- perfband -->")
        for _ in range(230):
            self.github.add_comment("someone", None)
        self.github.add_comment(BOT, "<!-- perfband -->\nold")
        before = json.dumps(self.github.comments[:-1])
        self.assert_passes(self.post("new"))
        self.assertEqual(json.dumps(self.github.comments[:-1]), before)
        self.assertTrue(self.github.comments[-1]["body"].endswith("new"))

    def test_says_nothing_unless_one_pull_request_ends_in_the_commit(self):
        pull = self.github.pulls[0]
        for pulls in ([], [{**pull, "head": {"sha": "c" * 40, "repo": {"id": 22}}}],
                      [{**pull, "head": {"sha": self.github.head, "repo": {"id": 23}}}],
                      [pull, {**pull, "number": 8}]):
            self.github.pulls = pulls
            self.assert_passes(self.post(), "nothing to comment on")
        self.assertEqual({method for method, _ in self.github.requests}, {"GET"})

    def test_a_missing_or_oversized_report_still_gives_the_verdict(self):
        for report, text in ((None, "no report"), ("x" * 65500, "too long")):
            self.assert_passes(self.post(report, "failure"))
            self.assertRegex(self.github.own_comments()[0], f"(?s)did not pass.*{text}")
        self.assert_passes(self.post("x" * 65100))
        self.assertTrue(self.github.own_comments()[0].endswith("x" * 65100))

    def test_waits_out_rate_limits_and_errors(self):
        self.github.faults = [
            ("GET", 429, {"Retry-After": "17"}, False),
            ("GET", 403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1"}, False),
            ("GET", None, {}, False),
            ("POST", 403, {"retry-after": "60"}, False)]
        self.assert_passes(self.post())
        self.assertEqual(self.pauses(), [17, 1, 8, 60])
        self.assertEqual(len(self.github.own_comments()), 1)

    def test_a_secondary_rate_limit_is_known_by_its_words(self):
        self.github.fault_message = "You have exceeded a secondary rate limit."
        self.github.faults = [("POST", 403, {"X-RateLimit-Remaining": "99"}, False)] * 6
        done = self.post()
        self.assert_fails(done, "secondary rate limit", "re-run this job later")
        self.assertNotIn("permissions", done.stdout)
        self.assertEqual(self.pauses(), [60, 120, 180, 240])
        self.assert_passes(self.post(), "Commented on #7")

    def test_a_failed_request_that_took_effect_is_not_repeated(self):
        self.github.faults = [("POST", 502, {}, True), ("PATCH", 404, {}, False)]
        self.assert_passes(self.post(), "Updated")
        self.assertEqual(len(self.github.own_comments()), 1)

    def test_a_lost_page_is_not_taken_for_the_last(self):
        self.github.add_comment(BOT, "<!-- perfband -->\nold")
        self.github.faults = [("GET", 500, {}, False)] * 5
        self.assert_fails(self.post(), "HTTP 500", "failed 5 times")
        self.assertEqual(self.github.own_comments(), ["<!-- perfband -->\nold"])

    def test_gives_up_at_once_where_waiting_cannot_help(self):
        done = self.post(GH_TOKEN="wrong-token")
        self.assert_fails(done, "HTTP 401", "Bad credentials", "permissions")
        self.assertNotIn("wrong-token", done.stdout)
        self.github.faults = [("POST", 403, {"X-RateLimit-Remaining": "99"}, False)]
        self.assert_fails(self.post(), "HTTP 403", "permissions")
        self.github.faults = [("GET", 429, {"Retry-After": "3600"}, False)]
        self.assert_fails(self.post(), "lasts 3600 s")
        self.assertEqual((self.pauses(), self.github.comments), ([], []))

    def test_has_no_address_of_its_own(self):
        self.assert_fails(self.post(GITHUB_API_URL=""), "GITHUB_API_URL")
