"""The component under gitlab-ci-local, fetched from a git server on loopback."""

import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scratch import RUNNERS, ServiceTest

CALLER = ".gitlab-ci.yml"


class GitHandler(BaseHTTPRequestHandler):
    def reply(self):
        path, _, query = self.path.partition("?")
        answer = subprocess.run(
            ["git", "http-backend"], check=True, stdout=subprocess.PIPE,
            input=self.rfile.read(int(self.headers.get("Content-Length", 0))),
            env={"PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": self.server.store,
                 "GIT_HTTP_EXPORT_ALL": "1", "REQUEST_METHOD": self.command,
                 "PATH_INFO": path.replace(".git/", "/"), "QUERY_STRING": query,
                 "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                 "GIT_PROTOCOL": self.headers.get("Git-Protocol", "")})
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer.stdout)

    do_GET = do_POST = reply


class GitLabTest(ServiceTest):
    def setUp(self):
        super().setUp()
        server = ThreadingHTTPServer(("127.0.0.1", 0), GitHandler)
        server.store = str(self.store)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.git("remote", "add", "origin",
                 f"http://127.0.0.1:{server.server_port}/owner/project.git")
        self.project.write(".gitignore", ".gitlab-ci-local\n")

    def init(self):
        done = self.project.perfband("ci", "init", "gitlab", "--from", "acme/perfband@v1")
        self.assert_passes(done)
        return done.stdout

    def test_every_change(self):
        self.init()
        self.commit()
        self.play_every_change(CALLER)

    def test_inputs_reach_a_project_that_has_no_test_stage(self):
        own = "stages:\n  - build\n  - ship\nown:\n  stage: build\n  script: [exit 0]\n"
        self.project.write(CALLER, own)
        self.project.write(CALLER, self.init().split("\n\n")[2] + "\n" + own)
        self.slow_down()
        self.assert_ends(self.pipeline("schedule", "--input=perf-schedule=weekly"), False,
                         "regressed.*gemm/64")
        # Schedules that were made with a variable.
        self.assert_ends(self.pipeline("schedule", "--variable=PERF_SCHEDULE=weekly"), False,
                         "regressed.*gemm/64")
        self.assertEqual(self.pipeline("web", "--input=perf-tests=^s$|^scan$").wait(), 0,
                         self.log.read_text())
        self.assertIn("1 pass in 1 test", self.finish(True)[0])
        self.assertEqual(self.pipeline("schedule").wait(), 0, self.log.read_text())
        self.assertNotIn("perf-plan", self.log.read_text())

    def list_runners(self):
        self.edit(CALLER, "    inputs:\n", f"""    inputs:
      runners: '{RUNNERS}'
      matrix: [{{PERF_RUNNER: big, PERF_SHARD: ["1", "2"]}}]
""")
        self.edit(CALLER, "workflow:", "perf-measure:\n  tags: [$PERF_RUNNER]\nworkflow:")

    def start(self, lose=None):
        if lose:  # The job passes, and its artifact is empty.
            self.edit(CALLER, "  tags:", f"  after_script: [rm -rf perf-ci/shards/{lose}]\n  tags:")
        base = self.git("rev-parse", "main")
        return self.pipeline("merge_request_event",
                             f"--variable=CI_MERGE_REQUEST_DIFF_BASE_SHA={base}")

    def pipeline(self, source, *options):
        self.project.check("rm", "-rf", ".gitlab-ci-local/artifacts", ".gitlab-ci-local/builds")
        return self.launch("gitlab-ci-local", "--force-shell-executor", "--shell-isolation",
                           "--no-artifacts-to-source", f"--variable=CI_PIPELINE_SOURCE={source}",
                           *options, NO_UPDATE_NOTIFIER="1")

    def finish(self, passed):
        self.git("checkout", "-q", CALLER)
        self.report = self.project.source / ".gitlab-ci-local/artifacts/perf-gate/perf-ci/report"
        self.assertTrue(self.report.exists(), self.log.read_text())
        return [(self.report / "report.md").read_text()]
