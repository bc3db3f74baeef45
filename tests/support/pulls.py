"""A branch of a real repository, with the simulator's pull request for it."""

REVIEWED = {
    ".engineering/profiles/house.yaml": "{id: house, title: H, protocol: adp/1, extends: gate.docs,"
    " principles: peer-approval}"
}
"""The profile `house`, which asks for an approval and runs no check."""


class Pull:
    def __init__(self, repo, github, folder):
        self.repo, self.github, self.folder = repo, github, folder
        github.head = repo.head

    def push(self, files=None, message="More"):
        self.github.head = self.repo.commit(files, message).head
        return self

    def check(self, *words, name="pull_request", payload=None, repo=None, **variables):
        return (repo or self.repo).check(*words, env={**self.github.job(self.folder, name, payload), **variables})

    def action(self, name="pull_request", payload=None, repo=None, env=None, **inputs):
        inputs = {f"AEP_GATE_{key.upper()}": value for key, value in inputs.items()}
        environment = {**self.github.job(self.folder, name, payload), **inputs, **(env or {})}
        return (repo or self.repo).gate("action", env=environment)

    def checkout(self, onto="main", *options):
        """A job's clone, at a test merge that GitHub has made now."""
        repo, branch = self.repo, self.repo.git("branch", "--show-current")
        repo.git("switch", "-qC", "test-merge", onto)
        repo.git("merge", "-q", "--no-ff", "-m", "Test merge", self.github.head)
        repo.git("switch", "-q", branch)
        clone = repo.clone(self.folder / "clone", "--branch=test-merge", *options)
        clone.git("switch", "-q", "--detach")
        return clone

    @property
    def status(self):
        last = self.github.statuses[-1]
        return last["context"], last["state"], last["sha"]


def merge_group(repo):
    """Squashes `work` onto a base that has moved, and gives the event for that entry of the queue."""
    base = repo.on_main({"other.py": ""}).git("rev-parse", "main")
    repo.git("switch", "-q", "--detach", "main")
    repo.git("merge", "-q", "--squash", "work")
    group = {"head_sha": repo.commit().head, "base_sha": base, "base_ref": "refs/heads/main"}
    group["head_ref"] = f"refs/heads/gh-readonly-queue/main/pr-7-{base}"
    return {"merge_group": group, "repository": {"default_branch": "main"}}
