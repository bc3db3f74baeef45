"""Reads a test file as tests and what surrounds them, and says what an edit did to each.

This only decides which tests are worth running. What they show when they run decides the verdict.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import ClassVar, NamedTuple

from aep_gate.languages.syntax.shapes import Key, Shape, text_of
from aep_gate.languages.syntax.source import Source

_TABLES = frozenset({"list", "array", "literal_value", "array_expression", "array_initializer", "dictionary"})
_BLOCKS = frozenset({"block", "statement_block", "statement_list"})
_ASSERTION = re.compile(r"(await |self\.|t\.)?(assert|expect|require\.)")


class Role(Enum):
    TEST = "test"
    GROUP = "group"
    """The heading of a class, a module or a `describe`."""
    IMPORT = "import"
    DEFINITION = "definition"
    OTHER = "other"


class Unit(NamedTuple):
    role: Role
    name: str
    scope: tuple[str, ...]
    """The groups around it."""
    shape: Shape

    @property
    def body(self) -> Key:
        """What stays the same when a test is moved or renamed."""
        return tuple((each.kind, each.text) for each in self.shape.walk() if not _spells(each.text, self.name))


def _spells(token: bytes, name: str) -> bool:
    return token.strip(b"'`").decode(errors="replace") == name


class TestReader:
    """Each language has a subclass."""

    hooks: ClassVar[re.Pattern[str]] = re.compile("")
    """The names of definitions that the runner uses without any test naming them."""
    reaches_out: ClassVar[re.Pattern[str]] = re.compile("(?!)")
    """Code in a test that may change what other tests see, or stop them from running."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.units = list(self._units(source.shape.children, ()))
        self._surroundings = [unit for unit in self.units if unit.role is not Role.TEST]
        self._helpers = {unit.name: unit for unit in self.units if unit.role is Role.DEFINITION}
        self._hooks = [unit for unit in self._helpers.values() if self.hooks.fullmatch(unit.name)]

    @property
    def tests(self) -> list[Unit]:
        return [unit for unit in self.units if unit.role is Role.TEST]

    def test_name(self, item: Shape) -> str | None:
        raise NotImplementedError

    def group(self, item: Shape) -> tuple[str, Shape] | None:
        """If the item is a group of tests, its name and the shape whose children are its members."""
        return None

    def defined_by(self, item: Shape) -> list[str]:
        return self.source.defined_by(item)

    def imported_by(self, item: Shape) -> Sequence[tuple[str, Shape]]:
        """Each name that an import binds, with a shape that says where it comes from."""
        return [(text_of(item.node), item)]

    def _units(self, items: Sequence[Shape], scope: tuple[str, ...]) -> Iterator[Unit]:
        for item in items:
            if not item.children:
                if item.kind in self.source.comments:
                    yield Unit(Role.OTHER, "", scope, item)
            elif (name := self.test_name(item)) is not None:
                yield Unit(Role.TEST, name, scope, item)
            elif group := self.group(item):
                name, body = group
                yield Unit(Role.GROUP, name, scope, _without(item, body))
                yield from self._units(body.children, (*scope, name))
            elif item.kind in self.source.import_kinds:
                yield from (Unit(Role.IMPORT, name, scope, shape) for name, shape in self.imported_by(item))
            elif names := self.defined_by(item):
                yield Unit(Role.DEFINITION, names[0], scope, item)
            else:
                yield Unit(Role.OTHER, "", scope, item)

    def names_used_by(self, tests: Sequence[Unit]) -> set[str]:
        """The identifiers in some tests, and in the helpers and tables of this file that they use."""
        pending = [*tests, *self._hooks]
        found: set[str] = set()
        while pending:
            new = pending.pop().shape.names() - found
            found |= new
            pending += [self._helpers[name] for name in new if name in self._helpers]
        return found

    def with_all_it_needs(self, test: Unit) -> frozenset[Key]:
        """Equal for two tests that differ only in their names and their places, and so catch the same faults."""
        used = self.names_used_by([test])
        keys = {test.body}
        for unit in self._surroundings:
            is_used = unit.name in used or (unit.role is Role.IMPORT and not used.isdisjoint(unit.shape.names()))
            if unit.role is Role.GROUP:
                if test.scope[: len(unit.scope) + 1] == (*unit.scope, unit.name):
                    keys.add(unit.body)
            elif is_used or unit.role is Role.OTHER or self.hooks.fullmatch(unit.name):
                keys.add(unit.shape.key)
        return frozenset(keys)


def _without(shape: Shape, inner: Shape) -> Shape:
    children = [_without(child, inner) for child in shape.children if child is not inner]
    return Shape(shape.kind, shape.node, children, shape.text)


class TestEdits(NamedTuple):
    """What an edit did to one file of tests."""

    added: list[Unit]
    extended: list[Unit]
    """As they are now. Each only gained assertions, or rows of a table."""
    rewritten: list[Unit]
    """As they were. Each was changed or removed, or may be affected by a change around it."""
    changed_helpers: frozenset[str] | None
    """The names whose meaning changed. None if something changed that may act on a test without being named."""
    extends_helpers: bool
    may_reach_other_tests: bool
    sharing_a_variable: list[Unit]
    """The old tests that use a variable of the file which a new test uses too, and may change."""


def compare(old: TestReader | None, new: TestReader | None) -> TestEdits:
    """Either side is None for a file that is not there."""
    before, after = old.units if old else [], new.units if new else []
    unmatched: dict[tuple[Role, str, tuple[str, ...]], list[Unit]] = {}
    for unit in before:
        unmatched.setdefault(unit[:3], []).append(unit)
    gained, extended, lost = [], [], []
    for unit in after:
        earlier = unmatched.get(unit[:3])
        was = earlier.pop(0) if earlier else None
        if was and was.shape.key == unit.shape.key:
            continue
        if was and _extends(was.shape, unit.shape):
            extended.append(unit)
        else:
            gained.append(unit)
            lost += [was] if was else []
    lost += [unit for units in unmatched.values() for unit in units]

    old_tests = old.tests if old else []
    reader = new or old
    surroundings_changed = reader is not None and _surroundings_changed(before, gained, lost, reader)
    rewritten = old_tests if surroundings_changed else _affected(old, lost, gained)
    reaches_out = bool(new) and any(_reaches_out(unit, new) for unit in (*gained, *extended))
    return TestEdits(
        added=[unit for unit in gained if unit.role is Role.TEST],
        extended=[unit for unit in extended if unit.role is Role.TEST],
        rewritten=rewritten,
        changed_helpers=None if surroundings_changed else _changed_helpers(before, lost, gained),
        extends_helpers=any(unit.role is not Role.TEST for unit in extended),
        may_reach_other_tests=reaches_out,
        sharing_a_variable=_sharing_a_variable(old, gained),
    )


def _sharing_a_variable(old: TestReader | None, gained: Sequence[Unit]) -> list[Unit]:
    if old is None:
        return []
    used = {name for unit in gained for name in unit.shape.names()}
    shared = set()
    for unit in old.units:
        is_a_variable = any(shape.kind in old.source.value_kinds for shape in (unit.shape, *unit.shape.children))
        # In CommonJS, an import looks like any other variable.
        if unit.role is Role.DEFINITION and unit.name in used and is_a_variable and "require" not in unit.shape.names():
            shared.add(unit.name)
    return [test for test in old.tests if shared and not shared.isdisjoint(old.names_used_by([test]))]


def _surroundings_changed(
    before: Sequence[Unit], gained: Sequence[Unit], lost: Sequence[Unit], reader: TestReader
) -> bool:
    """Whether something changed that may act on every test of the file, such as a hook or a skip mark."""
    old_scopes = {unit.scope for unit in before} | {()}
    for unit in (*gained, *lost):
        is_hook = unit.role is Role.DEFINITION and reader.hooks.fullmatch(unit.name)
        if unit.scope in old_scopes and (unit.role is Role.OTHER or is_hook):
            return True
    return False


def _changed_helpers(before: Sequence[Unit], lost: Sequence[Unit], gained: Sequence[Unit]) -> frozenset[str]:
    """A new helper counts if the file used its name before, for something else."""
    named = (Role.DEFINITION, Role.IMPORT)
    new = {unit.name for unit in gained if unit.role in named}
    if new:
        new &= {name for unit in before for name in (unit.name, *unit.shape.names())}
    return frozenset(new | {unit.name for unit in lost if unit.role in named})


def _affected(old: TestReader | None, lost: Sequence[Unit], gained: Sequence[Unit]) -> list[Unit]:
    """The old tests that were changed, or that use a name whose meaning was."""
    if old is None:
        return []
    # An import of every name may hide any name that a test uses.
    if any(unit.role is Role.IMPORT and unit.name.rstrip(";").endswith("*") for unit in gained):
        return old.tests
    renamed = {unit.name for unit in (*lost, *gained) if unit.role in (Role.DEFINITION, Role.IMPORT)}
    # In Python and Ruby, a second test of one name replaces the first.
    replaced = {(unit.name, unit.scope) for unit in (*lost, *gained) if unit.role is Role.TEST}
    old_groups = {(*unit.scope, unit.name) for unit in old.units if unit.role is Role.GROUP}
    groups = {(*unit.scope, unit.name) for unit in (*lost, *gained) if unit.role is Role.GROUP} & old_groups
    affected = []
    for test in old.tests:
        in_changed_group = any(test.scope[: len(group)] == group for group in groups)
        uses_changed_name = bool(renamed) and not renamed.isdisjoint(old.names_used_by([test]))
        if (test.name, test.scope) in replaced or in_changed_group or uses_changed_name:
            affected.append(test)
    return affected


def _reaches_out(unit: Unit, reader: TestReader | None) -> bool:
    if unit.role is Role.OTHER and not unit.scope:
        return True
    text = " ".join(each.text.decode(errors="replace") for each in unit.shape.walk() if each.text)
    return reader is not None and bool(reader.reaches_out.search(text))


def _extends(old: Shape, new: Shape) -> bool:
    """Whether `new` is `old` with more rows in its tables, more assertions, or more statements at the end."""
    if (old.kind, old.text) != (new.kind, new.text):
        return False
    if old.key == new.key:
        return True
    if old.kind not in _TABLES and old.kind not in _BLOCKS:
        return len(old.children) == len(new.children) and all(map(_extends, old.children, new.children))
    remaining = [child for child in old.children if child.children or child.node.is_named]
    for child in new.children:
        if not child.children and not child.node.is_named:
            continue
        if remaining and _extends(remaining[0], child):
            remaining.pop(0)
        elif old.kind in _BLOCKS and not _is_harmless_statement(child, is_at_the_end=not remaining):
            return False
    return not remaining


def _is_harmless_statement(statement: Shape, *, is_at_the_end: bool) -> bool:
    """A skip or a `return` ends a test early, and in an inner block the end of the block is not the test's."""
    text = text_of(statement.node)
    if re.search(r"(?i)\b(return|break|continue|skip\w*|xfail|exit|yield)\b", text):
        return False
    return is_at_the_end or bool(_ASSERTION.match(text))
