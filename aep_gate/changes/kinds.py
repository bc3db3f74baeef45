"""What kind of change it is, in a few words for the report."""

import posixpath
import re

from aep_gate.changes.contents import Contents
from aep_gate.changes.file_classes import FileClass
from aep_gate.changes.other_files import is_lock_file, is_prose
from aep_gate.documents.project import SIGNED
from aep_gate.git.change import FileChange
from aep_gate.languages.registry import LANGUAGES

_MANIFESTS = {name for language in LANGUAGES for name in language.manifests}
_SETS_THE_VERSION = re.compile(rb"""\s*("?version"?\s*[:=]\s*["']?v?[0-9])""")


def kind_of_change(contents: Contents) -> str:
    if contents.acting_edits:
        return "a change to source, with tests" if contents.test_edits else "a change to source"
    others = [file for file in contents.files(FileClass.OTHER) if not file.paths[-1].startswith(SIGNED)]
    if any(edit.changes_the_version for edit in contents.source_edits):
        return "a release"
    if any(_changes_the_version(contents, file) for file in others):
        return "a release"
    inline_tests = {edit.path for edit in contents.test_edits if edit.is_inline}
    parts = {
        "comments, types or formatting": any(edit.path not in inline_tests for edit in contents.source_edits),
        "tests": bool(contents.files(FileClass.TESTS) or inline_tests),
        "check settings": bool(contents.settings_edits),
        "rules": bool(contents.files(FileClass.RULES)),
    }
    of_settings = [edit.file for edit in contents.settings_edits]
    for file in others:
        if file not in of_settings:
            parts[_kind_of_other(file.paths[-1])] = True
    found = [words for words, is_there in parts.items() if is_there]
    return f"{' and '.join(found)} only" if found else ""


def _changes_the_version(contents: Contents, file: FileChange) -> bool:
    if not file.old or posixpath.basename(file.paths[-1]) not in _MANIFESTS:
        return False
    return any(map(_SETS_THE_VERSION.match, contents.change.lines(file, "+").values()))


def _kind_of_other(path: str) -> str:
    if is_prose(path):
        return "prose"
    if is_lock_file(path) or posixpath.basename(path) in _MANIFESTS:
        return "manifests or dependencies"
    return "configuration or data"
