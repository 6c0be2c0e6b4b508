"""The part of GitHub's REST API that the comment scripts use, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

BOT = "github-actions[bot]"
TOKEN = "mock-token"
BRANCH = "fix/a&b#c$(touch${IFS}pwned)"


class MockGitHub(HTTPServer):
    def __init__(self, test, head="a" * 40, base="b" * 40):
        super().__init__(("127.0.0.1", 0), Handler)
        self.head = head
        self.pulls = [{"number": 7, "head": {"sha": head, "repo": {"id": 22}},
                       "base": {"sha": base}}]
        self.comments = []
        self.requests = []
        self.faults = []  # (method, status, headers, whether the request still takes effect)
        self.fault_message = "A scripted fault"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        test.addCleanup(self.server_close)
        test.addCleanup(self.shutdown)

    def env(self):
        return {"GITHUB_API_URL": f"http://127.0.0.1:{self.server_port}",
                "GITHUB_REPOSITORY": "owner/project", "no_proxy": "127.0.0.1"}

    def event(self, conclusion):
        return {"workflow_run": {
            "conclusion": conclusion, "html_url": "https://example.invalid/runs/1",
            "id": 1, "run_attempt": 1, "event": "pull_request",
            "path": ".github/workflows/perf.yml",
            "head_sha": self.head, "head_branch": BRANCH, "pull_requests": [],
            "head_repository": {"id": 22, "owner": {"login": "fork"}}}}

    def add_comment(self, author, body):
        self.comments.append({"id": 5_000_000_000 + len(self.comments), "user": {"login": author},
                              "body": body})

    def own_comments(self):
        return [comment["body"] for comment in self.comments if comment["user"]["login"] == BOT]

    def answer(self, method, path, query, body):
        if len(body.get("body", "")) > 65536:
            return 422, {}, {"message": "Body is too long (maximum is 65536 characters)"}
        if (method, path) == ("GET", "pulls"):
            return page_of(self.pulls if query["head"] == [f"fork:{BRANCH}"] else [], query)
        if (method, path) == ("GET", "issues/7/comments"):
            return page_of(self.comments, query)
        if (method, path) == ("POST", "issues/7/comments"):
            self.add_comment(BOT, body["body"])
            return 201, {}, self.comments[-1]
        for comment in self.comments:
            if (method, path) == ("PATCH", f"issues/comments/{comment['id']}"):
                comment["body"] = body["body"]
                return 200, {}, comment
        return 404, {}, {"message": "Not Found"}


def page_of(items, query):
    size = min(int(query.get("per_page", [30])[0]), 100)
    end = size * int(query.get("page", [1])[0])
    return 200, {"Link": '<next>; rel="next"'} if end < len(items) else {}, items[end - size:end]


class Handler(BaseHTTPRequestHandler):
    def reply(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        request = (self.command, url.path.removeprefix("/repos/owner/project/"),
                   parse_qs(url.query), body)
        self.server.requests.append(request[:2])
        faults = self.server.faults
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            status, headers, content = 401, {}, {"message": "Bad credentials"}
        elif faults and faults[0][0] == self.command:
            _, status, headers, takes_effect = faults.pop(0)
            content = {"message": self.server.fault_message}
            if takes_effect:
                self.server.answer(*request)
        else:
            status, headers, content = self.server.answer(*request)
        if status is None:
            return  # The connection drops.
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    do_GET = do_POST = do_PATCH = reply

    def log_message(self, *arguments):
        pass
