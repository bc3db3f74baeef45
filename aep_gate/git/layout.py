"""Where a work tree keeps its git directory, found without starting git, for callers that cannot afford to."""

import os
from typing import NamedTuple


class Layout(NamedTuple):
    root: str
    git_dir: str
    common_dir: str

    def ref_files(self, branches: set[str], remote: str | None) -> list[str]:
        """The files of which one changes whenever HEAD or one of these branches moves."""
        homes = ["refs/heads", *([f"refs/remotes/{remote}"] if remote else [])]
        refs = [f"{home}/{name}" for home in homes for name in sorted({*branches, "HEAD"}) if name]
        shared = [f"{self.common_dir}/{name}" for name in (*refs, "config", "packed-refs", "reftable/tables.list")]
        return [f"{self.git_dir}/HEAD", f"{self.git_dir}/reftable/tables.list", *shared]


def _pointed_at(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            named = os.fsdecode(file.read(4096)).removeprefix("gitdir: ").rstrip("\r\n")
    except OSError:
        return None
    return os.path.realpath(os.path.join(os.path.dirname(path), named))


def find_layout(path: str, holding: str = ".engineering") -> Layout | None:
    """The nearest work tree at or above `path` that has the folder `holding`, or a run under way."""
    folder = os.path.realpath(path)
    while True:
        marker = os.path.join(folder, ".git")
        git_dir = os.path.realpath(marker) if os.path.isdir(marker) else _pointed_at(marker)
        if git_dir and (os.path.isdir(f"{folder}/{holding}") or os.path.exists(f"{git_dir}/aep-gate/runs/current")):
            return Layout(folder, git_dir, _pointed_at(f"{git_dir}/commondir") or git_dir)
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
