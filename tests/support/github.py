"""A stateful stand-in for GitHub's REST API, on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

TOKEN = "ghs_simulated0123456789"
REPOSITORY = "team/calc"
PREFIX = f"/api/v3/repos/{REPOSITORY}/"
SECONDARY_LIMIT = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."


def account(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") or login == "Copilot" else "User"}


class GitHub:
    """One pull request, number 7, opened by ann. Its URLs have GitHub Enterprise's shape."""

    def __init__(self):
        self.head, self.branch, self.base = "", "work", "main"
        self.title, self.opener = "Double numbers", "ann"
        self.trunk = None
        """The branch that its stack lands on, if it is in one."""
        self.is_from_fork = False
        self.may_write = True
        """Whether the job has `statuses: write`. A job for a fork's pull request cannot write either way."""
        self.reviews, self.events, self.statuses, self.comments, self.other_pulls = [], [], [], [], []
        self.commits = [{"author": {"login": "ann"}, "parents": [{}]}]
        self.permissions = {"ann": "write", "rae": "write", "sam": "write", "boss": "admin", "viewer": "read"}
        self.files = {}
        """What the contents API gives, by branch and path."""
        self.failures = []
        """Replies to give first, each a status, its headers and perhaps a message. None lets one request through."""
        self.requests, self.headers = [], []
        """The path and the headers of each request."""
        self._clock = 0
        self._updated_at = self._now()
        self._event = "pull_request"
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.github = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def _now(self):
        self._clock += 1
        self._updated_at = f"2026-01-01T00:{self._clock // 60:02}:{self._clock % 60:02}Z"
        return self._updated_at

    def review(self, login, state="APPROVED"):
        review = {"user": account(login), "state": state, "commit_id": self.head, "submitted_at": self._now()}
        self.reviews.append(review)

    def force_push(self, head, moves_reviews):
        self.head = head
        self.happen("head_ref_force_pushed", commit_id=head)
        for review in self.reviews if moves_reviews else ():
            review["commit_id"] = head

    def retarget(self, base):
        """GitHub does not rebuild the test merge for this."""
        self.base, self.trunk = base, None
        self.happen("base_ref_changed")

    def rename(self, title):
        self.happen("renamed", rename={"from": self.title, "to": title})
        self.title = title

    def ask_copilot(self, login, app="copilot-swe-agent"):
        self.happen("copilot_work_started", actor=account(login), performed_via_github_app={"slug": app})

    def opened_by_copilot(self, asked_by):
        """Neither the opener nor any commit's author is then the person behind it."""
        self.opener = "Copilot"
        self.commits = [{"author": account("Copilot"), "parents": [{}]}]
        self.ask_copilot(asked_by)

    def happen(self, event, **more):
        self.events.append({"event": event, "created_at": self._now(), **more})

    def pull_request(self, branch=None):
        """An event's payload, as it would be sent now."""
        # The repository is itself a fork of some other, so `fork` says nothing about the pull request.
        own = {"full_name": REPOSITORY, "fork": True}
        source = {"full_name": "ann/calc", "fork": True} if self.is_from_fork else own
        pull = {
            "number": 7,
            "state": "open",
            "title": self.title,
            "user": account(self.opener),
            "updated_at": self._updated_at,
            "head": {"sha": self.head, "ref": branch or self.branch, "repo": source},
            "base": {"ref": self.base, "sha": "0" * 40, "repo": own},
            "stack": {"base": {"ref": self.trunk}} if self.trunk else None,
        }
        return {"pull_request": pull, "repository": {"default_branch": "main", "full_name": REPOSITORY}}

    def job(self, folder, name="pull_request", payload=None):
        """The environment of a job that this event started."""
        self._event = name
        (folder / "event.json").write_text(json.dumps(payload or self.pull_request()))
        return {
            "CI": "true",
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": "1",
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_STEP_SUMMARY": str(folder / "summary.md"),
            "GITHUB_OUTPUT": str(folder / "outputs"),
            "RUNNER_TEMP": str(folder),
        }

    def states(self):
        """What GitHub shows for the head: the newest state under each name."""
        return {status["context"]: status["state"] for status in self.statuses if status["sha"] == self.head}

    def read(self, path, query):
        pull = self.pull_request()["pull_request"]
        if asked := re.fullmatch("collaborators/(.+)/permission", path):
            permission = self.permissions.get(unquote(asked[1]))
            return permission and {"permission": permission}
        if asked := re.fullmatch("contents/(.+)", path):
            return self.files.get((query["ref"][0], asked[1]))
        if asked := re.fullmatch("commits/(.+)/pulls", path):
            return [each for each in (pull, *self.other_pulls) if each["head"]["sha"] == asked[1]]
        pages = {
            "pulls/7": pull,
            "pulls/7/reviews": self.reviews,
            "pulls/7/commits": self.commits,
            "issues/7/timeline": self.events,
            "issues/7/comments": self.comments,
        }
        return pages.get(path)

    def write(self, method, path, body):
        has_a_forks_token = self.is_from_fork and self._event in ("pull_request", "pull_request_review")
        if has_a_forks_token or not self.may_write:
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
        path, query = url.path.removeprefix(PREFIX), parse_qs(url.query)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        github.requests.append(path)
        github.headers.append(self.headers)
        headers = {}
        if failure := github.failures and github.failures.pop(0):
            status, headers, *message = failure
            value = {"message": message[0]} if message else {}
        elif self.headers["Authorization"] != f"Bearer {TOKEN}":
            status, value = 401, {"message": "Bad credentials"}
        elif self.command != "GET":
            status, value = github.write(self.command, path, body)
        elif (value := github.read(path, query)) is None:
            status, value = 404, {"message": "Not Found"}
        else:
            status = 200
        if isinstance(value, list):
            page, size = int(query.get("page", [1])[0]), min(100, int(query.get("per_page", [30])[0]))
            if page * size < len(value):
                headers = {"Link": f'<{github.url}{url.path}?per_page={size}&page={page + 1}>; rel="next"'}
            value = value[(page - 1) * size : page * size]
        self.send_response(status)
        for name, text in headers.items():
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(value if isinstance(value, bytes) else json.dumps(value).encode())

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *_):
        pass
