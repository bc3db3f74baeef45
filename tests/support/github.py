"""A stateful stand-in for GitHub's REST API, on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

TOKEN = "ghs_simulated0123456789"
PREFIX = "/api/v3/repos/team/calc/"


class GitHub:
    """One pull request, number 7, opened by ann. Its URLs have GitHub Enterprise's shape."""

    def __init__(self):
        self.head = ""
        self.reviews, self.events, self.statuses, self.comments, self.requests = [], [], [], [], []
        self.commits = [{"author": {"login": "ann"}, "parents": [{}]}]
        self.permissions = {"ann": "write", "rae": "write", "sam": "write", "boss": "admin", "viewer": "read"}
        self.failures = []
        """Replies to give first, each a status and its headers."""
        self.read_only = False
        self._clock = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _now(self):
        self._clock += 1
        return f"2026-01-01T00:{self._clock // 60:02}:{self._clock % 60:02}Z"

    def review(self, login, state="APPROVED"):
        user = {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}
        self.reviews.append({"user": user, "state": state, "commit_id": self.head, "submitted_at": self._now()})

    def force_push(self, head, moves_reviews):
        self.head = head
        self.happen("head_ref_force_pushed", commit_id=head)
        for review in self.reviews if moves_reviews else ():
            review["commit_id"] = head

    def happen(self, event, **more):
        self.events.append({"event": event, "created_at": self._now(), **more})

    def pull_request(self, branch="work", base="main"):
        pull = {"number": 7, "head": {"sha": self.head, "ref": branch}, "base": {"ref": base, "sha": "0" * 40}}
        return {"pull_request": {**pull, "user": {"login": "ann"}}, "repository": {"default_branch": "main"}}

    def job(self, folder, name="pull_request", payload=None):
        """The environment of a job that this event started."""
        (folder / "event.json").write_text(json.dumps(payload or self.pull_request()))
        return {
            "CI": "true",
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_REPOSITORY": "team/calc",
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_STEP_SUMMARY": str(folder / "summary.md"),
            "GITHUB_OUTPUT": str(folder / "outputs"),
            "RUNNER_TEMP": str(folder),
        }

    def answer(self, method, path, body):
        pull = self.pull_request()["pull_request"]
        if method == "GET":
            if asked := re.fullmatch("collaborators/(.+)/permission", path):
                permission = self.permissions.get(unquote(asked[1]))
                return (200, {"permission": permission}) if permission else (404, {})
            pages = {
                "pulls/7": pull,
                "pulls/7/reviews": self.reviews,
                "pulls/7/commits": self.commits,
                "issues/7/timeline": self.events,
                "issues/7/comments": self.comments,
            }
            if path.startswith("commits/"):
                return 200, [pull] if self.head in path else []
            return (200, pages[path]) if path in pages else (404, {})
        if self.read_only:
            return 403, {"message": "Resource not accessible by integration"}
        if path.startswith("statuses/"):
            self.statuses.append({"sha": path.removeprefix("statuses/"), **body})
        elif len(body["body"]) > 65_536:
            return 422, {}
        elif method == "POST":
            self.comments.append({"id": len(self.comments), "user": {"type": "Bot"}, **body})
        else:
            self.comments[int(path.rpartition("/")[2])].update(body)
        return 201, {}


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        github, url = self.server.github, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        github.requests.append(url.path.removeprefix(PREFIX))
        headers = {}
        if github.failures:
            (status, headers), value = github.failures.pop(0), {}
        elif self.headers["Authorization"] != f"Bearer {TOKEN}":
            status, value = 401, {}
        else:
            status, value = github.answer(self.command, url.path.removeprefix(PREFIX), body)
        if isinstance(value, list):
            query = parse_qs(url.query)
            page, size = int(query.get("page", [1])[0]), min(100, int(query.get("per_page", [30])[0]))
            if page * size < len(value):
                headers = {"Link": f'<{github.url}{url.path}?per_page={size}&page={page + 1}>; rel="next"'}
            value = value[(page - 1) * size : page * size]
        self.send_response(status)
        for name, text in headers.items():
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *_):
        pass
