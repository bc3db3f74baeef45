"""One small client for GitHub's REST API: paging, retries and rate limits."""

import json
import re
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from email.message import Message
from http.client import HTTPException
from typing import Any

from aep_gate import __version__
from aep_gate.errors import GateError

ATTEMPTS = 3
LONGEST_WAIT = 60
MAX_PAGES = 200


class ApiError(GateError):
    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message, "check the job's token and `permissions`, then re-run it")
        self.status = status


class _StayOnHost(urllib.request.HTTPRedirectHandler):
    """A renamed repository redirects. The token follows only within the API's own host."""

    def redirect_request(self, req: Any, fp: Any, code: int, msg: str, headers: Any, newurl: str) -> Any:
        same_host = newurl.split("/")[:3] == req.full_url.split("/")[:3]
        return super().redirect_request(req, fp, code, msg, headers, newurl) if same_host else None


class Client:
    def __init__(self, api_url: str, repository: str, token: str) -> None:
        self._api = api_url.rstrip("/")
        self._repository = f"{self._api}/repos/{repository}"
        self._token = token.strip()
        self._opener = urllib.request.build_opener(_StayOnHost)

    def request(self, method: str, path: str, body: object = None) -> Any:
        return self._send(method, f"{self._repository}/{path}", body)[0]

    def pages(self, path: str) -> Iterator[Any]:
        """Every item of a list, in GitHub's order."""
        url = f"{self._repository}/{path}?per_page=100"
        for _ in range(MAX_PAGES):
            items, headers = self._send("GET", url)
            if not isinstance(items, list):
                raise ApiError(f"GitHub's answer to {path} is not a list")
            yield from items
            following = re.search(r'<([^>]+)>;\s*rel="next"', headers.get("Link", ""))
            if not following:
                return
            url = following[1]
            if not url.startswith(self._api + "/"):
                raise ApiError(f"the next page of {path} is on another host")
        raise ApiError(f"{path} has more than {MAX_PAGES} pages")

    def _send(self, method: str, url: str, body: object = None) -> tuple[Any, Message]:
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {self._token}",
            "Content-Type": "application/json",
            "User-Agent": f"aep-gate/{__version__}",
        }
        data = None if body is None else json.dumps(body).encode()
        what = f"{method} {url.removeprefix(self._repository + '/').partition('?')[0]}"
        for attempt in range(1, ATTEMPTS + 1):
            wait: float | None = 0.5 * attempt
            try:
                with self._opener.open(urllib.request.Request(url, data, headers, method=method), timeout=30) as reply:
                    return json.loads(reply.read() or b"null"), reply.headers
            except urllib.error.HTTPError as error:
                limited = _rate_limit_wait(error)
                cause = "its rate limit is used up" if limited is not None else error.reason
                failure = ApiError(f"GitHub answered {what} with {error.code}: {cause}", error.code)
                wait = limited if limited is not None else wait if error.code >= 500 or error.code == 429 else None
            except (OSError, HTTPException, ValueError) as error:
                cause = str(getattr(error, "reason", error)).replace(self._token, "***")
                failure = ApiError(f"GitHub gave no usable answer to {what}: {cause}")
            if wait is None or wait > LONGEST_WAIT or attempt == ATTEMPTS:
                break
            time.sleep(wait)
        raise failure


def _rate_limit_wait(error: urllib.error.HTTPError) -> float | None:
    if (after := error.headers.get("Retry-After", "")).isdecimal():
        return float(after)
    reset = error.headers.get("X-RateLimit-Reset", "")
    if error.code in (403, 429) and error.headers.get("X-RateLimit-Remaining") == "0":
        return max(0.0, int(reset) - time.time()) if reset.isdecimal() else LONGEST_WAIT + 1
    return None
