"""How the gate talks to GitHub: rate limits, redirects, proxies and certificates."""

import ssl

import pytest

from support.adoption import needs
from support.github import PREFIX, SECONDARY_LIMIT, TOKEN, GitHub
from support.repos import run, write

# Loaded at the gate's start-up: it writes down each wait in place of waiting.
CLOCK = """
    import os, time
    time.sleep = lambda seconds: print(seconds, file=open(os.environ["WAITS"], "a"), flush=True)
"""


@pytest.fixture
def approved(pull, github):
    github.review("rae")
    return pull


@pytest.mark.parametrize(
    ("failures", "waits", "saying"),
    [
        ([(403, {"X-RateLimit-Remaining": "900"}, SECONDARY_LIMIT)], [60], None),
        ([(429, {})], [60], None),
        ([(403, {"Retry-After": "7"}, SECONDARY_LIMIT)], [7], None),
        ([(403, {}, SECONDARY_LIMIT)] * 3, [60, 60], "secondary rate limit"),
        ([(403, {}, "Resource not accessible by integration")], [], "not accessible by integration"),
        ([(403, {"Retry-After": "61"}, SECONDARY_LIMIT)], [], "secondary rate limit"),
    ],
)
def test_waiting_for_a_rate_limit(approved, github, tmp_path, failures, waits, saying):
    write(tmp_path, {"clock/sitecustomize.py": CLOCK, "waits": ""})
    github.failures = list(failures)
    answer = approved.check(PYTHONPATH=str(tmp_path / "clock"), WAITS=str(tmp_path / "waits"))
    assert answer.blocks("no-objection", "unknown", saying) if saying else answer.passes()
    assert list(map(float, (tmp_path / "waits").read_text().split())) == waits


def test_every_request_names_the_api_version(approved, github):
    approved.action(comment="true")
    assert {headers["X-GitHub-Api-Version"] for headers in github.headers} == {"2022-11-28"}


def test_a_redirect_on_the_same_host_keeps_the_token(approved, github, tmp_path):
    write(tmp_path, {"netrc": "machine 127.0.0.1 login other password other\n"})
    github.failures = [(301, {"Location": f"{PREFIX}pulls/7/reviews"})]
    approved.check(NETRC=str(tmp_path / "netrc")).passes()


def test_a_redirect_to_another_host_is_not_followed(approved, github):
    with GitHub() as other:
        github.failures = [(302, {"Location": f"{other.url}{PREFIX}pulls/7/reviews"})]
        approved.check().blocks("no-objection", "unknown", "302")
        assert other.requests == []


def test_a_next_page_on_another_host_is_not_followed(approved, github):
    for _ in range(100):
        github.review("boss", "COMMENTED")
    environment = github.job(approved.folder)
    with GitHub() as other:
        github.url = other.url
        approved.repo.check(env=environment).blocks("no-objection", "unknown", "another host")
        assert other.requests == []


def test_a_write_that_a_redirect_turns_into_a_read_has_failed(approved, github):
    github.failures = [(301, {"Location": f"{PREFIX}pulls/7"})]
    assert "nothing was written" in approved.action().err


def test_a_proxy_from_the_environment(approved, github):
    with GitHub() as gone:
        pass
    approved.check(GITHUB_API_URL=f"{gone.url}/api/v3", http_proxy=github.url, no_proxy="", NO_PROXY="").passes()


@needs("openssl")
def test_a_private_certificate_authority(approved, tmp_path):
    words = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=ghe"
    assert run([*words.split(), "-addext", "subjectAltName=IP:127.0.0.1"], tmp_path).status == 0
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    enterprise = GitHub()
    enterprise.server.socket = context.wrap_socket(enterprise.server.socket, server_side=True)
    enterprise.url, enterprise.head = enterprise.url.replace("http:", "https:"), approved.repo.head
    enterprise.review("rae")
    with enterprise:
        environment = {**enterprise.job(tmp_path), "REQUESTS_CA_BUNDLE": "", "CURL_CA_BUNDLE": ""}
        approved.repo.check(env={**environment, "SSL_CERT_FILE": str(tmp_path / "cert")}).passes()
        approved.repo.check(env=environment).blocks("no-objection", "unknown", "certificate verify failed")


def test_a_token_that_is_no_valid_header_is_not_shown(approved):
    answer = approved.check(GITHUB_TOKEN=f"{TOKEN}\nsecond-line").blocks("no-objection", "unknown")
    assert TOKEN not in answer.out
    assert "second-line" not in answer.out


def test_the_http_library_is_imported_only_to_ask_github(approved):
    def imports_it(answer):
        return " requests\n" in answer.err

    assert not imports_it(approved.repo.check(env={"PYTHONPROFILEIMPORTTIME": "1"}))
    assert not imports_it(approved.check(PYTHONPROFILEIMPORTTIME="1", GITHUB_TOKEN=""))
    assert imports_it(approved.check(PYTHONPROFILEIMPORTTIME="1"))
