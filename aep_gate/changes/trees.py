"""The trees that the proofs run on. Each is a commit that no ref points at.

|                   | the base's tests   | the branch's tests |
|-------------------|--------------------|--------------------|
| the base's code   | the base           | the red tree       |
| the branch's code | the old-tests tree | what would land    |
"""

from collections.abc import Iterable
from functools import cached_property

from aep_gate.changes.contents import Contents
from aep_gate.changes.file_classes import FileClass
from aep_gate.changes.source_edits import SourceEdit
from aep_gate.git.change import FileChange, Side
from aep_gate.git.repository import Repository
from aep_gate.git.tree_edits import TreeEdits
from aep_gate.languages.registry import parse


class Trees:
    def __init__(self, repository: Repository, base: str, landed: str, contents: Contents) -> None:
        self._repository = repository
        self._contents = contents
        self.base = base
        self.landed = landed

    @cached_property
    def red(self) -> str:
        """The base's tip with the tests as they would land."""
        edits = _replacing(self._contents.files(FileClass.TESTS))
        for edit in self._with_changed_inline_tests():
            if edit.file.old and edit.file.new and edit.old and edit.new:
                edits.update(self._with_content(edit.file.old, edit.old.with_tests_of(edit.new)))
        return self._commit(self.base, edits)

    @cached_property
    def old_tests(self) -> str:
        """What would land, with the base's tests and check settings put back."""
        edits = {**self._settings_put_back(), **_replacing(map(_undone, self._contents.files(FileClass.TESTS)))}
        for edit in self._with_changed_inline_tests():
            if edit.file.new and edit.old and edit.new:
                edits.update(self._with_content(edit.file.new, edit.new.with_tests_of(edit.old)))
        return self._commit(self.landed, edits)

    @cached_property
    def old_settings(self) -> str:
        """What would land, with only the base's check settings put back."""
        return self._commit(self.landed, self._settings_put_back())

    def with_old_inline_tests(self, path: str, content: bytes) -> bytes:
        """A version of a source file that would land, as it would be in the old-tests tree."""
        for edit in self._with_changed_inline_tests():
            source = parse(path, content) if edit.path == path else None
            if source and edit.old:
                return source.with_tests_of(edit.old)
        return content

    def _with_changed_inline_tests(self) -> list[SourceEdit]:
        paths = {edit.path for edit in self._contents.test_edits if edit.is_inline}
        return [edit for edit in self._contents.source_edits if edit.path in paths]

    def _settings_put_back(self) -> TreeEdits:
        edits: TreeEdits = {}
        for file, _, restored in self._contents.settings_edits:
            if file.new and restored is not None:
                edits.update(self._with_content(file.new, restored))
            else:
                edits.update(_replacing([_undone(file)]))
        return edits

    def _with_content(self, side: Side, content: bytes) -> TreeEdits:
        return {side.path: (self._repository.objects.write_blob(content), side.mode)}

    def _commit(self, parent: str, edits: TreeEdits) -> str:
        return self._repository.commit(self._repository.edited_tree(parent, edits), parent) if edits else parent


def _undone(file: FileChange) -> FileChange:
    return FileChange(file.new, file.old)


def _replacing(files: Iterable[FileChange]) -> TreeEdits:
    """The edits that make these changes."""
    edits: TreeEdits = {}
    for old, new in files:
        if old:
            edits.setdefault(old.path, None)
        if new:
            edits[new.path] = (new.id, new.mode)
    return edits
