"""Reads a test file as tests and what surrounds them, and says what an edit did to each.

This only decides which tests are worth running. What they show when they run decides the verdict.

A runner finds tests in more ways than a reader knows: by a setting, by reflection, through a macro or by inheritance.
So a change to any code that the base has calls for a replay, whether or not that code is known to be a test.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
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
    groups_are_classes: ClassVar[bool] = False
    """Whether a group can inherit tests, and hand its own on to a group in another file."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.units = list(self._units(source.shape.children, ()))
        self._surroundings = [unit for unit in self.units if unit.role is not Role.TEST]
        self._helpers = {unit.name: unit for unit in self.units if unit.role is Role.DEFINITION}
        self._hooks = [unit for unit in self._helpers.values() if self.hooks.fullmatch(unit.name)]

    @property
    def tests(self) -> list[Unit]:
        return [unit for unit in self.units if unit.role is Role.TEST]

    @cached_property
    def possible_tests(self) -> list[Unit]:
        """The code that is not known as a test, and that nothing else in the file names. A runner may still call it."""
        names = [unit.shape.names() for unit in self.units]
        users = Counter(name for each in names for name in each)
        found = []
        for unit, own_names in zip(self.units, names, strict=True):
            is_named_elsewhere = users[unit.name] > int(unit.name in own_names)
            is_unused = unit.role is Role.DEFINITION and not is_named_elsewhere and not self.hooks.fullmatch(unit.name)
            if is_unused or (unit.role is Role.OTHER and unit.shape.children):
                found.append(unit)
        return found

    def runs_only_in_heirs(self, test: Unit) -> bool:
        """Whether a test lies in a class that the runner does not run, such as a mixin."""
        return test.scope[:1] in self._abstract_scopes

    @cached_property
    def _abstract_scopes(self) -> set[tuple[str, ...]]:
        outermost = [unit for unit in self.units if unit.role is Role.GROUP and not unit.scope]
        return {(unit.name,) for unit in outermost if self.is_abstract(unit)}

    def is_abstract(self, group: Unit) -> bool:
        return False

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


class Reach(Enum):
    """Which tests of the base an edit could keep from failing."""

    NONE = auto()
    ITS_FILE = auto()
    """In Go, that is its package."""
    ITS_USERS = auto()
    """Its file, and those that import it or inherit from it."""
    ANY_FILE = auto()


class TestEdits(NamedTuple):
    """What an edit did to one file of tests."""

    own: list[Unit]
    """The tests that are new or changed, as they are now, and the new code that may make tests."""
    rewritten: list[Unit]
    """The tests and possible tests, as they were. Each was changed or removed, or may be affected by a change."""
    changed_helpers: frozenset[str] | None
    """The names whose meaning changed. None if something changed that may act on a test without being named."""
    extends_helpers: bool
    reach: Reach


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

    reader = new or old
    surroundings_changed = reader is not None and _surroundings_changed(before, gained, lost, reader)
    changed_helpers = None if surroundings_changed else _changed_helpers(before, lost, gained)
    rewritten = []
    if old:
        rewritten += old.tests if surroundings_changed else _affected(old, old.tests, lost, gained)
        rewritten += _affected(old, old.possible_tests, lost, gained)
    # Another file may import or inherit whatever this one held.
    changes_what_was_there = bool(lost) or (bool(before) and changed_helpers != frozenset())
    reach = Reach.ITS_USERS if changes_what_was_there else _reach_of_additions(old, gained, extended)
    reaches_out = any(_reaches_out(unit, new) for unit in (*gained, *extended))
    return TestEdits(
        own=_own(new, [*gained, *extended]) if new else [],
        rewritten=rewritten,
        changed_helpers=changed_helpers,
        extends_helpers=any(unit.role is not Role.TEST for unit in extended),
        reach=Reach.ANY_FILE if reaches_out else reach,
    )


def _own(new: TestReader, units: Sequence[Unit]) -> list[Unit]:
    """Those of some units that are tests or may make some. A class makes the tests that it inherits."""
    possible = set(new.possible_tests)
    own = []
    for unit in units:
        is_a_class = unit.role is Role.GROUP and new.groups_are_classes
        if unit.role is Role.TEST or is_a_class or (unit.role is Role.DEFINITION and unit in possible):
            own.append(unit)
    return own


def _reach_of_additions(old: TestReader | None, gained: Sequence[Unit], extended: Sequence[Unit]) -> Reach:
    """The reach of an edit that takes nothing away. A longer list may still be a changed expected value."""
    if old is None:
        return Reach.NONE
    classes = {(*unit.scope, unit.name) for unit in old.units if unit.role is Role.GROUP and old.groups_are_classes}
    if any(unit.role is not Role.TEST or unit.scope in classes for unit in extended):
        return Reach.ITS_USERS
    # A new member of a class may override one that the class inherits.
    new_members = [unit for unit in gained if unit.scope in classes]
    if any(unit.role is not Role.TEST or old.runs_only_in_heirs(unit) for unit in new_members):
        return Reach.ITS_USERS
    adds_a_definition = any(unit.role is Role.DEFINITION for unit in gained)
    if extended or new_members or adds_a_definition or _shares_a_variable(old, gained):
        return Reach.ITS_FILE
    return Reach.NONE


def _shares_a_variable(old: TestReader, gained: Sequence[Unit]) -> bool:
    """Whether new code uses a variable that the file had, and so may change it."""
    used = {name for unit in gained for name in unit.shape.names()}
    for unit in old.units:
        is_a_variable = any(shape.kind in old.source.value_kinds for shape in (unit.shape, *unit.shape.children))
        # In CommonJS, an import looks like any other variable.
        if unit.role is Role.DEFINITION and unit.name in used and is_a_variable and "require" not in unit.shape.names():
            return True
    return False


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


def _affected(old: TestReader, tests: Sequence[Unit], lost: Sequence[Unit], gained: Sequence[Unit]) -> list[Unit]:
    """Those of some old tests that were changed, or that use a name whose meaning was."""
    # An import of every name may hide any name that a test uses.
    if any(unit.role is Role.IMPORT and unit.name.rstrip(";").endswith("*") for unit in gained):
        return list(tests)
    renamed = {unit.name for unit in (*lost, *gained) if unit.role in (Role.DEFINITION, Role.IMPORT)}
    # In Python and Ruby, a second test of one name replaces the first.
    replaced = {(unit.name, unit.scope) for unit in (*lost, *gained) if unit.role is Role.TEST}
    old_groups = {(*unit.scope, unit.name) for unit in old.units if unit.role is Role.GROUP}
    groups = {(*unit.scope, unit.name) for unit in (*lost, *gained) if unit.role is Role.GROUP} & old_groups
    affected = []
    changed = set(lost)
    for test in tests:
        in_changed_group = any(test.scope[: len(group)] == group for group in groups)
        uses_changed_name = bool(renamed) and not renamed.isdisjoint(old.names_used_by([test]))
        if test in changed or (test.name, test.scope) in replaced or in_changed_group or uses_changed_name:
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
