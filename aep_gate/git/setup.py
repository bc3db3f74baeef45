"""How a clone is set up: its files, its hooks and its remote."""

from pathlib import Path

from aep_gate.git.repository import Repository


def project_files(repository: Repository) -> list[str]:
    """What is tracked, or would be after `git add -A`."""
    return repository.git.paths("ls-files", "-z", "--cached", "--others", "--exclude-standard")


def hooks_folder(repository: Repository) -> Path:
    """Honours `core.hooksPath`."""
    return Path(repository.git.run("rev-parse", "--path-format=absolute", "--git-path", "hooks"))


def remote_url(repository: Repository) -> str:
    if not repository.remote:
        return ""
    return repository.git.ask("config", f"remote.{repository.remote}.url") or ""


def is_published(repository: Repository, commit: str) -> bool:
    """Whether a branch of the remote holds a commit, as far as this clone knows."""
    return bool(repository.git.ask("for-each-ref", "--contains", commit, f"refs/remotes/{repository.remote}"))


def user_email(repository: Repository) -> str:
    return repository.git.ask("config", "user.email") or ""
