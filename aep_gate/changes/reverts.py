"""Whether a change's source edits exactly undo a commit of the base."""

from aep_gate.changes.contents import Contents
from aep_gate.changes.file_classes import FileClass
from aep_gate.documents.project import SIGNED
from aep_gate.git.change import Change
from aep_gate.git.repository import Repository

_COMMITS_SEARCHED = 2000
_COMMITS_COMPARED = 30


def reverted_commit(repository: Repository, base: str, landed: str, contents: Contents) -> str | None:
    # Fetching history is slow, so a shallow clone gets more only for a branch that calls itself a revert.
    if repository.is_shallow and any("revert" in each.lower() for each in repository.subjects(base, landed, SIGNED)):
        repository.deepen(base, _COMMITS_SEARCHED)
    files = contents.files(FileClass.SOURCE)
    paths = {path for file in files for path in file.paths}
    digest = contents.change.digest(files)
    for commit in repository.recent_commits_touching(base, min(paths), _COMMITS_SEARCHED)[:_COMMITS_COMPARED]:
        undoing = Change(repository, commit, repository.objects.parents(commit)[0])
        if not paths.issubset(undoing.paths):
            continue
        undone = Contents(undoing, contents.classes).files(FileClass.SOURCE)
        if len(undone) == len(files) and undoing.digest(undone) == digest:
            return commit
    return None
