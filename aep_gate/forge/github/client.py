"""A client for GitHub's REST API. Importing it is slow, so it is imported only when GitHub is asked something."""

import ssl
import time
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
import tenacity

from aep_gate import __version__
from aep_gate.forge.protocol import ForgeError

API_VERSION = "2022-11-28"
ATTEMPTS = 3
MAX_PAGES = 200
# In seconds.
TIMEOUT = 30
SHORT_WAIT = 0.5
LONGEST_WAIT = 60
_MESSAGE_LIMIT = 300


class ApiError(ForgeError):
    def __init__(self, message: str, status: int = 0, retry_after: float | None = None) -> None:
        """`retry_after` is the seconds to wait before asking again, or None if asking again would not help."""
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


def _is_worth_waiting(error: BaseException) -> bool:
    return isinstance(error, ApiError) and error.retry_after is not None and error.retry_after <= LONGEST_WAIT


def _time_to_wait(attempt: Any) -> float:
    return float(attempt.outcome.exception().retry_after)


class _OneHostSession(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> str | None:
        """A renamed repository redirects. Neither the token nor the question follows to another host."""
        target = super().get_redirect_target(resp)
        return target if target and _is_same_host(urljoin(resp.url, target), resp.url) else None

    def rebuild_auth(self, prepared_request: requests.PreparedRequest, response: requests.Response) -> None:
        """Keeps the token after a redirect, where requests would put a login from ~/.netrc in its place."""


class Client:
    def __init__(self, api_url: str, repository: str, token: str) -> None:
        self._repository = f"{api_url.rstrip('/')}/repos/{repository}"
        self._token = token
        self._session = _OneHostSession()
        self._session.auth = self._sign
        self._session.headers["Accept"] = "application/vnd.github+json"
        self._session.headers["User-Agent"] = f"aep-gate/{__version__}"
        self._session.headers["X-GitHub-Api-Version"] = API_VERSION
        # The machine's own certificates, which on GitHub Enterprise may include a private authority.
        trusted = ssl.get_default_verify_paths()
        self._session.verify = trusted.cafile or trusted.capath or True

    def request(self, method: str, path: str, body: Any = None) -> Any:
        return self._send(method, f"{self._repository}/{path}", body)[0]

    def pages(self, path: str) -> Iterator[Any]:
        """Every item of a list, in GitHub's order."""
        url = f"{self._repository}/{path}?per_page=100"
        for _ in range(MAX_PAGES):
            items, response = self._send("GET", url)
            if not isinstance(items, list):
                raise ApiError(f"GitHub's answer to {path} is not a list")
            yield from items
            if "next" not in response.links:
                return
            url = response.links["next"]["url"]
            if not _is_same_host(url, self._repository):
                raise ApiError(f"the next page of {path} is on another host")
        raise ApiError(f"{path} has more than {MAX_PAGES} pages")

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    @tenacity.retry(
        retry=tenacity.retry_if_exception(_is_worth_waiting),
        wait=_time_to_wait,
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        reraise=True,
    )
    def _send(self, method: str, url: str, body: Any = None) -> tuple[Any, requests.Response]:
        what = f"{method} {url.removeprefix(self._repository + '/').partition('?')[0]}"
        try:
            response = self._session.request(method, url, json=body, timeout=TIMEOUT)
            if response.status_code >= HTTPStatus.MULTIPLE_CHOICES:
                raise self._refusal(what, response)
            # Some redirects turn a POST into a GET, whose success would hide that nothing was written.
            if response.request.method != method:
                raise ApiError(f"GitHub redirected {what}, and nothing was written")
            return (response.json() if response.content else None), response
        except (OSError, ValueError) as error:
            cause = self._without_token(str(_first_cause(error)))
            raise ApiError(f"GitHub gave no usable answer to {what}: {cause}", retry_after=SHORT_WAIT) from None

    def _refusal(self, what: str, response: requests.Response) -> ApiError:
        status, message = response.status_code, _message(response)
        wait = _rate_limit_wait(response, message)
        if wait is not None:
            cause = message or "its rate limit is used up"
        else:
            cause = message or response.reason
            wait = SHORT_WAIT if status >= HTTPStatus.INTERNAL_SERVER_ERROR else None
        cause = self._without_token(cause)[:_MESSAGE_LIMIT]
        return ApiError(f"GitHub answered {what} with {status}: {cause}", status, wait)

    def _without_token(self, text: str) -> str:
        # A token with a line break in it is no valid header, and the error then quotes it with the break escaped.
        for piece in self._token.split():
            text = text.replace(piece, "***")
        return text


def _is_same_host(url: str, other: str) -> bool:
    """The scheme and the port count too."""
    return urlsplit(url)[:2] == urlsplit(other)[:2]


def _first_cause(error: BaseException) -> BaseException:
    """requests wraps a plain cause such as "Connection refused" in several layers of its own."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error


def _message(response: requests.Response) -> str:
    """GitHub's own words. A proxy's error page has none."""
    try:
        return str(response.json()["message"])
    except (ValueError, LookupError, TypeError):
        return ""


def _rate_limit_wait(response: requests.Response, message: str) -> float | None:
    """The seconds to wait, as GitHub's guide to rate limits gives them. None if this refusal is not a rate limit."""
    retry_after = response.headers.get("Retry-After", "")
    if retry_after.isdecimal():
        return float(retry_after)
    if response.status_code not in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS):
        return None
    reset = response.headers.get("X-RateLimit-Reset", "")
    if response.headers.get("X-RateLimit-Remaining") == "0":
        return max(0.0, int(reset) - time.time()) if reset.isdecimal() else float("inf")
    # A secondary limit may have neither header. Only its message then tells it from a lack of permission.
    says_so = "rate limit" in message.lower() or "abuse detection" in message.lower()
    if says_so or response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
        return LONGEST_WAIT
    return None
