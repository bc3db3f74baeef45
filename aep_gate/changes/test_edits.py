"""The edits to tests, whether they lie in files of their own or inside source files."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from aep_gate.changes.file_classes import holds_tests
from aep_gate.changes.source_edits import SourceEdit, SyntaxBudget, parse_side
from aep_gate.git.change import Change, FileChange
from aep_gate.languages.registry import language_of

if TYPE_CHECKING:
    from aep_gate.languages.syntax.source import Source
    from aep_gate.languages.syntax.test_units import TestReader, Unit

_MOST_TEXT = 4 * 2**20


class SpeltTest(NamedTuple):
    """A test, as its source spells it."""

    path: str
    name: str
    """Empty if it is not known, which stands for every test of the file."""
    line: int
    uses: frozenset[str]
    """The identifiers in it and in its helpers."""
    identity: Callable[[], object]
    """Equal for two tests that differ only in their names and places. It takes long to work out."""
    inherited_from: str = ""
    """Its class, if it runs only in the classes that inherit from that."""


@dataclass(frozen=True)
class TestEdit:
    file: FileChange
    """It has only the sides that hold tests."""
    is_support: bool = False
    """Whether it is a helper, a fixture or data, and not a file of tests."""
    is_inline: bool = False
    own: tuple[str, ...] = ()
    """The names of the tests that the branch adds or changes. An empty name stands for every test of the file."""
    inherited: tuple[str, ...] = ()
    """The names of the new and changed tests that run only where they are inherited, which may be in any file."""
    tests_after: tuple[SpeltTest, ...] = ()
    """All that the file holds once the branch has changed it."""
    extended: tuple[str, ...] = ()
    """The tests of the base that the edit's additions may affect. An empty name stands for every test of the file."""
    rewritten: tuple[SpeltTest, ...] = ()
    """The tests of the base that were removed or changed in any other way, or whose helpers were."""
    changed_helpers: frozenset[str] | None = frozenset()
    """The helpers of the base that changed. None if the edit may act on tests that do not name what it changed."""
    may_reach_its_users: bool = False
    """Whether it may affect the files that import this one, or inherit from it."""
    may_reach_other_files: bool = False

    @property
    def path(self) -> str:
        return self.file.paths[-1]


def read_test_edit(change: Change, file: FileChange, budget: SyntaxBudget) -> TestEdit | None:
    """None if the edit is inert."""
    path = file.paths[-1]
    is_support = not any(map(holds_tests, file.paths))
    old, new = (parse_side(change, side, path) for side in file)
    if old is None or new is None or not (old.is_well_formed and new.is_well_formed):
        return _unread_edit(change, file, is_support=is_support)
    old, new = old.as_tests(), new.as_tests()
    is_in_place = len(file.paths) == 1 and bool(file.old and file.new)
    if is_in_place and new.behaves_like(old) and old.examples() == new.examples():
        return None
    if not budget.has_room_for(old, new):
        return _unread_edit(change, file, is_support=is_support)
    edit = _compared(file, old, new, is_support=is_support, is_inline=False)
    # A new helper can hide a module of the same name, and a new fixture can hide another fixture.
    if is_support and (not is_in_place or path.endswith("conftest.py")):
        return replace(edit, may_reach_other_files=True)
    return edit


def _unread_edit(change: Change, file: FileChange, *, is_support: bool) -> TestEdit:
    """For data, and for a language with no grammar, all that is known is whether anything was taken away."""
    own = ("",) if file.new and not is_support else ()
    # A file that the gate has a grammar for, and could not read, may patch the code under test for every other file.
    may_reach = is_support or (file.new is not None and language_of(file.new.path) is not None)
    if file.old is None:
        return TestEdit(file, is_support, own=own, may_reach_other_files=may_reach)
    if is_support:
        only_grows = file.new is not None and not change.lines(file, "-")
        return TestEdit(file, True, changed_helpers=frozenset() if only_grows else None, may_reach_other_files=True)
    text = change.content(file.old)[:_MOST_TEXT].decode(errors="replace")
    everything = SpeltTest(file.old.path, "", 1, frozenset(re.findall(r"\w+", text)), object)
    return TestEdit(file, own=own, rewritten=(everything,), may_reach_other_files=may_reach)


def read_inline_test_edit(edit: SourceEdit) -> TestEdit | None:
    """None if the source file's own tests and examples are as they were."""
    if not edit.old or not edit.new or edit.old.inline_tests() == edit.new.inline_tests():
        return None
    found = _compared(edit.file, edit.old.test_code(), edit.new.test_code(), is_support=False, is_inline=True)
    own, rewritten = list(found.own), list(found.rewritten)
    before, after = edit.old.examples(), edit.new.examples()
    for owner in {**before, **after}:
        old_examples, new_examples = before.get(owner, []), after.get(owner, [])
        if new_examples and new_examples != old_examples:
            own.append(example_test(edit.path, owner, new_examples).name)
        # An example that is put before the others could change what they see.
        if old_examples != new_examples[: len(old_examples)] and edit.file.old:
            rewritten.append(example_test(edit.file.old.path, owner, old_examples))
    if not (own or rewritten or found.extended or found.may_reach_other_files or found.changed_helpers):
        return None
    return TestEdit(
        edit.file,
        is_inline=True,
        own=tuple(own),
        tests_after=found.tests_after,
        extended=found.extended,
        rewritten=tuple(rewritten),
        changed_helpers=found.changed_helpers or frozenset(),
        may_reach_its_users=found.may_reach_its_users,
        may_reach_other_files=found.may_reach_other_files,
    )


def _compared(
    file: FileChange, old: "Source | None", new: "Source | None", *, is_support: bool, is_inline: bool
) -> TestEdit:
    from aep_gate.languages.syntax.test_units import Reach, Role, compare

    old_path, new_path = file.paths[0], file.paths[-1]
    old_reader = reader_of(old_path, old) if old and file.old else None
    new_reader = reader_of(new_path, new) if new and file.new else None
    edits = compare(old_reader, new_reader)
    rewritten = edits.rewritten
    is_renamed = len(file.paths) > 1 and not is_inline
    if old_reader and is_renamed:
        # Under another name, the runner may not find the file, or may give it other fixtures.
        rewritten = [*old_reader.tests, *(unit for unit in rewritten if unit.role is not Role.TEST)]
    # A changed table or helper can turn any test of the file red.
    every_test_may_differ = edits.changed_helpers != frozenset() or edits.extends_helpers
    reach = Reach.ITS_USERS if is_renamed else edits.reach
    changes_shared_helpers = is_support and edits.changed_helpers != frozenset()
    return TestEdit(
        file,
        is_support,
        is_inline,
        own=("",) if every_test_may_differ and file.new else tuple(unit.name for unit in edits.own),
        inherited=_inherited(new_reader, edits.own, is_support=is_support) if new_reader else (),
        tests_after=tuple(spelt_test(new_path, new_reader, unit) for unit in new_reader.tests) if new_reader else (),
        extended=("",) if reach is not Reach.NONE else (),
        rewritten=tuple(spelt_test(old_path, old_reader, unit) for unit in rewritten if old_reader),
        changed_helpers=edits.changed_helpers,
        may_reach_its_users=reach is Reach.ITS_USERS,
        may_reach_other_files=edits.reach is Reach.ANY_FILE or changes_shared_helpers,
    )


def _inherited(reader: "TestReader", own: Sequence["Unit"], *, is_support: bool) -> tuple[str, ...]:
    """The names of those own tests that do not run in their file, with an empty name if none of its tests does."""
    names = tuple(unit.name for unit in own if is_support or reader.runs_only_in_heirs(unit))
    return (*names, "") if reader.tests and all(map(reader.runs_only_in_heirs, reader.tests)) else names


def reader_of(path: str, source: "Source") -> "TestReader | None":
    language = language_of(path)
    return language.test_reader(source) if language else None


def spelt_test(path: str, reader: "TestReader", unit: "Unit") -> SpeltTest:
    """Describes a test, or a possible one. The name that a runner gives a possible test is not known."""
    from aep_gate.languages.syntax.test_units import Role

    def identity() -> object:
        # The folder decides which fixtures and which package a test gets.
        return posixpath.dirname(path), reader.with_all_it_needs(unit)

    name = unit.name if unit.role is Role.TEST else ""
    uses = frozenset(reader.names_used_by([unit]))
    inherited_from = unit.scope[0] if reader.runs_only_in_heirs(unit) else ""
    return SpeltTest(path, name, unit.shape.lines.start, uses, cache(identity), inherited_from)


def example_test(path: str, owner: str, examples: Sequence[bytes]) -> SpeltTest:
    """The examples in the documentation of one item. A runner names them after the item, or after its file."""
    name = "".join(re.findall(r"\w+$", owner)) or posixpath.basename(path).removesuffix(".py")
    uses = frozenset(re.findall(r"\w+", b" ".join(examples).decode(errors="replace")))
    return SpeltTest(path, name, 1, uses, object)
