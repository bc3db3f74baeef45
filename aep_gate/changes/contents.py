"""One change, sorted by the classes of its files. Each part is read when it is first asked for."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from aep_gate.changes.file_classes import FileClass, FileClasses
from aep_gate.changes.source_edits import SourceEdit, SyntaxBudget, read_source_edit
from aep_gate.changes.test_edits import TestEdit, read_inline_test_edit, read_test_edit
from aep_gate.git.change import Change, FileChange
from aep_gate.languages.registry import LANGUAGES, language_of
from aep_gate.verdict import Finding

_NAMES_A_VERSION = re.compile(r"(?i)change|history|news|release|version|package\.json|\.toml|\.xml|\.gradle|setup\.")


class SettingsEdit(NamedTuple):
    file: FileChange
    affects_tests: bool
    restored: bytes | None = None
    """For a manifest, its new content with the base's settings. Any other file is put back whole."""


class Contents:
    def __init__(self, change: Change, classes: FileClasses) -> None:
        """`change` leads from the base's tip to what would land."""
        self.change = change
        self.classes = classes
        self._budget = SyntaxBudget()

    @cached_property
    def _files(self) -> dict[FileClass, list[FileChange]]:
        """A file that is renamed into another class is removed from one and added to the other."""
        found: dict[FileClass, list[FileChange]] = {file_class: [] for file_class in FileClass}
        for file in self.change.files:
            classes = [self.classes.of(path) for path in file.paths]
            if classes[0] is classes[-1]:
                found[classes[0]].append(file)
            else:
                found[classes[0]].append(FileChange(file.old, None))
                found[classes[-1]].append(FileChange(None, file.new))
        return found

    def files(self, file_class: FileClass) -> list[FileChange]:
        return self._files[file_class]

    @cached_property
    def source_edits(self) -> list[SourceEdit]:
        files = self.files(FileClass.SOURCE)
        return [read_source_edit(self.change, file, self._is_released, self._budget) for file in files]

    @cached_property
    def acting_edits(self) -> list[SourceEdit]:
        """The source edits that are not inert."""
        return [edit for edit in self.source_edits if not edit.is_inert]

    @property
    def beyond_limits(self) -> list[SourceEdit]:
        """The acting edits in which no fault can be planted, because their syntax is not kept."""
        return [edit for edit in self.acting_edits if edit.is_beyond_limits]

    def _is_released(self, version: str) -> bool:
        pattern = re.compile(rb"(?<![0-9.])" + re.escape(version.encode()) + rb"(?![0-9]|\.[0-9])")
        for file in self.files(FileClass.OTHER):
            if _NAMES_A_VERSION.search(posixpath.basename(file.paths[-1])):
                added = self.change.lines(file, "+").values()
                if any(map(pattern.search, added)):
                    return True
        return False

    @cached_property
    def test_edits(self) -> list[TestEdit]:
        inline = [read_inline_test_edit(edit) for edit in self.source_edits]
        in_own_files = [read_test_edit(self.change, file, self._budget) for file in self.files(FileClass.TESTS)]
        return [edit for edit in (*in_own_files, *inline) if edit]

    @cached_property
    def settings_edits(self) -> list[SettingsEdit]:
        found = []
        for file in self.files(FileClass.SETTINGS):
            only_linters = all(map(self.classes.only_sets_up_linters, file.paths))
            found.append(SettingsEdit(file, affects_tests=not only_linters))
        for file in self.files(FileClass.OTHER):
            if edit := self._settings_in_manifest(file):
                found.append(edit)
        return found

    def _settings_in_manifest(self, file: FileChange) -> SettingsEdit | None:
        name = posixpath.basename(file.paths[-1])
        for language in LANGUAGES:
            if name not in language.mixed_manifests:
                continue
            if not file.new or len(file.paths) > 1:
                return SettingsEdit(file, affects_tests=True)
            try:
                restored = language.with_settings_of(name, self.change.content(file.new), self.change.content(file.old))
            except (ValueError, RecursionError):
                # Its settings cannot be told from the rest, so all of it is put back.
                return SettingsEdit(file, affects_tests=True)
            return SettingsEdit(file, restored.affects_tests, restored.content) if restored else None
        return None

    def suppressions(self) -> Iterator[Finding]:
        """The marks that the change adds to silence a linter, a type checker or a coverage meter."""
        for file in (*self.files(FileClass.SOURCE), *self.files(FileClass.TESTS)):
            language = language_of(file.paths[-1])
            if not file.new or not language:
                continue
            mark = re.compile(f"(?:{language.suppression}).{{0,60}}".encode())
            had = [found[0].strip() for found in map(mark.search, self.change.lines(file, "-").values()) if found]
            for number, line in self.change.lines(file, "+").items():
                found = mark.search(line[:2000])
                if found and found[0].strip() in had:
                    had.remove(found[0].strip())
                elif found:
                    yield Finding(found[0].strip().decode(errors="replace"), file.new.path, number)
