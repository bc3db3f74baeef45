"""Runs the Action under act against the simulator. Start it in a network namespace of its own: act calls home."""

import fcntl
import json
import re
import socket
import struct
import sys
from pathlib import Path

from support.github import TOKEN, GitHub
from support.repos import Repo, run, write

SIOCSIFFLAGS, UP = 0x8914, 1


def act(github, folder, event, payload, workflow="workflow.yml", *options):
    job = github.job(folder, event, payload)
    variables = {name: job[name] for name in ("GITHUB_API_URL", "GITHUB_SERVER_URL", "GITHUB_REPOSITORY")}
    variables.update(PIP_NO_INDEX="1", PIP_FIND_LINKS=folder / "wheels")
    words = ["act", event, "-W", workflow, "-e", job["GITHUB_EVENT_PATH"], "-s", f"GITHUB_TOKEN={TOKEN}"]
    words += ["-P", "ubuntu-latest=-self-hosted", "--no-cache-server", "--action-offline-mode"]
    words += ["--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"]
    words += ["--container-daemon-socket", "-", *(f"--env={name}={value}" for name, value in variables.items())]
    answer = run([*words, *options], folder / "job", {"ACT_DISABLE_VERSION_CHECK": "1"})
    print(answer.out, answer.err, json.dumps(github.statuses))
    return answer


def start_loopback():
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH14x", b"lo", UP))


def failing_set_up(folder):
    """Runs each workflow in `job` after an objection. Every action but the gate's fails, and so does its install."""
    step = {"shell": "bash", "run": "exit 1"}
    write(folder, {"fails/action.yml": json.dumps({"runs": {"using": "composite", "steps": [step]}})})
    for workflow in sorted((folder / "job").glob("*.yml")):
        options = ["--no-skip-checkout"]
        for action in set(re.findall(r"uses: (\S+)", workflow.read_text())):
            options.append(f"--local-repository={action}={folder / ('source' if 'aep-gate' in action else 'fails')}")
        with GitHub() as github:
            github.head = "1" * 40
            if workflow.stem == "stacked":
                github.base, github.trunk = "lower", "main"
            github.statuses.append({"sha": github.head, "context": "aep-gate", "state": "success"})
            github.review("rae", "CHANGES_REQUESTED")
            payload = {**github.pull_request(), "action": "submitted"}
            assert act(github, folder, "pull_request_review", payload, workflow.name, *options).status != 0
            assert github.states() == {"aep-gate": "pending"}, workflow.name


def reviews_and_queue(folder):
    repo = Repo(folder / "project")
    with GitHub() as github:
        github.head = repo.head
        repo.git("switch", "-qc", "under-test", "main")
        repo.git("merge", "-q", "--no-ff", "-m", "Test merge", "work")

        def status():
            return [github.statuses[-1][key] for key in ("sha", "context", "state")]

        blocked = act(github, folder, "pull_request", github.pull_request())
        assert blocked.status != 0
        assert "outputs false review" in blocked.out
        assert "### ? Blocked" in blocked.out
        assert status() == [github.head, "aep-gate", "failure"]

        github.review("rae")
        approved = act(github, folder, "pull_request_review", github.pull_request())
        assert approved.status == 0
        assert "outputs true complete" in approved.out
        assert status() == [github.head, "aep-gate", "success"]
        assert ["Complete" in comment["body"] for comment in github.comments] == [True]

        base = repo.git("rev-parse", "main")
        group = {"head_sha": repo.head, "base_sha": base, "base_ref": "refs/heads/main"}
        group["head_ref"] = f"refs/heads/gh-readonly-queue/main/pr-7-{base}"
        queued = act(github, folder, "merge_group", {"merge_group": group, "repository": {"default_branch": "main"}})
        assert queued.status == 0
        assert [each["state"] for each in github.statuses if each["sha"] == repo.head] == [
            "pending",
            "pending",
            "success",
        ]
        assert status() == [repo.head, "aep-gate", "success"]

        github.is_from_fork = True
        fork = act(github, folder, "pull_request", github.pull_request())
        assert fork.status == 0
        assert "could not set the commit status" in fork.out


if __name__ == "__main__":
    start_loopback()
    scenario = {"reviews-and-queue": reviews_and_queue, "failing-set-up": failing_set_up}[sys.argv[1]]
    scenario(Path(sys.argv[2]))
