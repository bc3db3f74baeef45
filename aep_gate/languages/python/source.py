"""What runs in a Python file."""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import cached_property

import tree_sitter_python
from tree_sitter import Node

from aep_gate.languages.python import imports, literals
from aep_gate.languages.syntax.shapes import Shape, ancestors, bytes_of, field_text, parent_type, text_of
from aep_gate.languages.syntax.source import Source, replaced

_ENCODING_LINE = re.compile(rb"coding[:=]")
_HARMLESS_DECORATOR = re.compile(r"@(property|staticmethod|classmethod|(abc\.)?abstractmethod|\w+\.(setter|deleter))")
# Frameworks read `Annotated` from any function that they are handed, and a call in an annotation is evaluated.
_ANNOTATION_RUNS = re.compile(rb"Annotated|[\w\])]\s*\(|:=|\b(lambda|await|yield|for)\b")
_REBINDS_OBJECT = re.compile(rb"(?m)^(object\b|class object\b|from .*\bobject\b)")
_TYPE_VARIABLE = re.compile(r"(\w+\.)?(TypeVar|ParamSpec|TypeVarTuple)\([^()]*\)")


class PythonSource(Source):
    acting_comment = re.compile(rb"\A#\s*(cython|distutils):")
    strings = frozenset({"string"})
    never_run = frozenset({";", "line_continuation", "pass_statement"})
    comma_may_trail = frozenset({"argument_list", "parameters", "list", "set", "dictionary", "list_pattern"})
    function_kinds = frozenset({"function_definition"})
    class_kinds = frozenset({"class_definition"})
    import_kinds = frozenset({"import"})
    mark_kinds = frozenset({"decorator", "type"})
    value_kinds = frozenset({"assignment", "augmented_assignment"})

    def __init__(self, content: bytes) -> None:
        self._left_out: list[bytes] = []
        """The text of the annotations that do not run."""
        self._has_running_annotations = False
        super().__init__(content)

    @staticmethod
    def grammar() -> object:
        return tree_sitter_python.language()

    def comment_acts(self, node: Node) -> bool:
        row, _ = node.start_point
        text = bytes_of(node)
        is_special = (row == 0 and text.startswith(b"#!")) or (row < 2 and bool(_ENCODING_LINE.search(text)))
        return is_special or super().comment_acts(node)

    def shape_of(self, node: Node) -> Shape | None:
        match node.type:
            case "identifier":
                return self.leaf(node, bytes_of(node))
            case "string" | "concatenated_string" | "integer" | "float":
                return literals.shape_of_literal(node)
            case "expression_statement" if self._is_docstring(node):
                return None
            case "expression_statement":
                inner = self.shapes_of(node)
                does_nothing = all(shape.kind == "ellipsis" for shape in inner)
                return None if does_nothing else Shape(node.type, node, inner)
            case "tuple" | "expression_list":
                return Shape("tuple", node, _without(self.shapes_of(node), "(", ",", ")"))
            case "with_clause":
                return Shape(node.type, node, _without(self.shapes_of(node), "(", ",", ")"))
            case "argument_list" if parent_type(node) == "class_definition" and self._names_no_base(node):
                return None
            case "import_statement" | "import_from_statement" | "future_import_statement":
                return imports.shape_of_import(node)
            case "function_definition":
                return self._function(node)
            case "decorated_definition" if self._is_overload(node):
                self._leave_out(node)
                return None
            case "assignment":
                return self._assignment(node)
            case "if_statement" if self._is_for_type_checkers(node):
                self._leave_out(node)
                return None
            case "call" if self._is_cast(node):
                kind, value = _named(node.child_by_field_name("arguments"))
                self._leave_out(kind)
                return self.shape_of(value)
        return super().shape_of(node)

    def brackets_are_redundant(self, node: Node) -> bool:
        """Unlike Python, the grammar binds `**` tighter than `await`, and `^` tighter than `&`."""
        if parent_type(node) == "binary_operator":
            return b"^" not in bytes_of(node.parent)
        return parent_type(node) != "await" or b"**" not in bytes_of(node)

    def behaves_like(self, other: Source) -> bool:
        """The grammar accepts some code that Python refuses, such as uneven indentation."""
        return super().behaves_like(other) and (_compiles(self.content) or not _compiles(other.content))

    def finish(self, top_level: list[Shape]) -> list[Shape]:
        top_level = _without_unused_type_variables(top_level)
        annotations = set(re.findall(r"\w+", b" ".join(self._left_out).decode(errors="replace")))
        return imports.without_typing_imports(top_level, annotations, self._has_running_annotations)

    def _leave_out(self, node: Node) -> None:
        self._left_out.append(bytes_of(node))

    def _names_no_base(self, bases: Node) -> bool:
        is_only_object = bytes_of(bases) == b"(object)" and not _REBINDS_OBJECT.search(self.content)
        return is_only_object or not bases.named_child_count

    def _is_docstring(self, statement: Node) -> bool:
        """Any plain string that stands alone does nothing. A module's can be read back through `__doc__`."""
        inner = statement.named_children
        if len(statement.children) != 1 or not inner or inner[0].type != "string":
            return False
        if not re.match(rb"(?i)[ur]?[\"']", bytes_of(inner[0])):
            return False
        return parent_type(statement) != "module" or not re.search(rb"(?<![\w.])__doc__", self.content)

    def _function(self, node: Node) -> Shape:
        decorators = _named(node.parent)[:-1] if parent_type(node) == "decorated_definition" else []
        if not all(_HARMLESS_DECORATOR.fullmatch(text_of(each).strip()) for each in decorators):
            self._has_running_annotations = True
            return Shape(node.type, node, self.shapes_of(node))
        shapes = []
        for child in node.children:
            if child.type == "parameters":
                parameters = [self._parameter(each) for each in _named(child)]
                shapes.append(Shape(child.type, child, parameters, text=b"()"))
            elif child.type != "->" and (child.type != "type" or self._runs(child)):
                shapes += self.shapes_of(node, [child])
        return Shape(node.type, node, shapes)

    def _parameter(self, node: Node) -> Shape:
        is_compound = node.type in ("typed_parameter", "typed_default_parameter", "default_parameter")
        parts = [part for part in node.children if part.type != ":"] if is_compound else [node]
        running = [part for part in parts if part.type != "type" or self._runs(part)]
        return Shape("parameter", node, self.shapes_of(node, running))

    def _runs(self, annotation: Node) -> bool:
        if _ANNOTATION_RUNS.search(bytes_of(annotation)):
            self._has_running_annotations = True
            return True
        self._leave_out(annotation)
        return False

    def _assignment(self, node: Node) -> Shape | None:
        name, value = field_text(node, "left"), node.child_by_field_name("right")
        annotation = node.child_by_field_name("type")
        if name == "TYPE_CHECKING" and text_of(value) == "False":
            return None
        scopes = [each.type for each in ancestors(node) if each.type in ("class_definition", "function_definition")]
        if annotation and scopes[:1] == ["class_definition"]:
            # Dataclasses and pydantic make fields out of a class's annotations.
            self._has_running_annotations = True
        elif version := self.version_shape(node, name, value):
            return version
        elif annotation and value and not self._runs(annotation):
            parts = [part for part in node.children if part.type not in (":", "type")]
            return Shape(node.type, node, self.shapes_of(node, parts))
        return Shape(node.type, node, self.shapes_of(node))

    def _is_for_type_checkers(self, node: Node) -> bool:
        """Inside a function such a block would act without running, by a `yield` or by making a name local."""
        condition = field_text(node, "condition")
        if node.child_by_field_name("alternative") or parent_type(node) != "module" or "TYPE_CHECKING" not in condition:
            return False
        values = set(re.findall(rb"TYPE_CHECKING\s*=\s*(\S*)|\bas\s+TYPE_CHECKING", self.content))
        if values:
            return values == {b"False"} and condition == "TYPE_CHECKING"
        return condition in imports.spellings_of(self.root, "typing", "TYPE_CHECKING")

    def _is_overload(self, node: Node) -> bool:
        """A signature for type checkers, which a later definition of the same name replaces."""
        if not _has_overload_decorator(node) or len(_named(node)) != 2:
            return False
        later = node.next_named_sibling
        while later and (later.type == "comment" or _has_overload_decorator(later)):
            later = later.next_named_sibling
        return later is not None and _defined_name(later) == _defined_name(node)

    def _is_cast(self, node: Node) -> bool:
        if field_text(node, "function") not in self._spellings_of_cast:
            return False
        arguments = _named(node.child_by_field_name("arguments"))
        is_plain = all(not each.type.endswith(("splat", "keyword_argument")) for each in arguments)
        return len(arguments) == 2 and is_plain and not _ANNOTATION_RUNS.search(bytes_of(arguments[0]))

    @cached_property
    def _spellings_of_cast(self) -> set[str]:
        """SQLAlchemy and ctypes have a `cast` too, which does run."""
        return imports.spellings_of(self.root, "typing", "cast")

    def defined_by(self, item: Shape) -> list[str]:
        assignment = item.child("assignment")
        if assignment and assignment.children[0].kind == "identifier":
            is_a_plain_value = all(shape.kind != "call" for shape in assignment.walk())
            names = [assignment.children[0].text.decode()] if is_a_plain_value else []
        else:
            names = super().defined_by(item)
        return [name for name in names if not name.startswith("__")]

    def is_a_mark(self, shape: Shape, parent: Shape) -> bool:
        is_its_bases = shape.kind == "argument_list" and parent.kind == "class_definition"
        return is_its_bases or super().is_a_mark(shape, parent)

    def import_is_idle(self, item: Shape) -> bool:
        return imports.is_idle(item)

    def inline_tests(self) -> dict[str, bytes]:
        if b">>>" not in self.content:
            return {}
        docstrings = {owner: bytes_of(docstring) for owner, _, docstring in self._documented(self.root, "")}
        return {owner: text for owner, text in docstrings.items() if b">>>" in text}

    def examples(self) -> dict[str, list[bytes]]:
        found = {}
        for owner, docstring in self.inline_tests().items():
            text = re.sub(rb"(?m)^[ \t]+|\r", b"", docstring.rstrip(b"\"'"))
            found[owner] = [each.strip() for each in re.findall(rb"(?s)>>>.*?(?=\n>>>|\n\n|\n```|\Z)", text)]
        return found

    def with_tests_of(self, other: Source) -> bytes:
        own, others = self.inline_tests(), other.inline_tests()
        edits = []
        for owner, first_statement, docstring in self._documented(self.root, ""):
            if owner not in own and owner not in others:
                continue
            text = others.get(owner, b'""')
            if docstring:
                edits.append((docstring.start_byte, docstring.end_byte, text))
            else:
                start = first_statement.start_byte
                edits.append((start, start, text + b"\n" + indentation(self.content, start)))
        return replaced(self.content, edits)

    def _documented(self, body: Node, owner: str) -> Iterator[tuple[str, Node, Node | None]]:
        """Each module, class and function, with its first statement and its docstring."""
        statements = _named(body)
        if statements and not self.content[_line_start(self.content, statements[0]) : statements[0].start_byte].strip():
            first = statements[0]
            is_docstring = first.type == "expression_statement" and first.children[0].type == "string"
            yield owner, first, first if is_docstring else None
        for statement in statements:
            definition = statement.child_by_field_name("definition") or statement
            inner = definition.child_by_field_name("body")
            if inner and definition.type.endswith("_definition"):
                yield from self._documented(inner, f"{owner}.{field_text(definition, 'name')}")


def _compiles(content: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(content)
    except (SyntaxError, ValueError, RecursionError):
        return False
    return True


def _line_start(content: bytes, node: Node) -> int:
    return content.rfind(b"\n", 0, node.start_byte) + 1


def indentation(content: bytes, offset: int) -> bytes:
    """Of the line that holds `offset`."""
    line = content[content.rfind(b"\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(b" \t"))]


def _named(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra] if node else []


def _without(shapes: list[Shape], *kinds: str) -> list[Shape]:
    """An empty tuple keeps its brackets, so that it stays a token of its line."""
    return [shape for shape in shapes if shape.kind not in kinds] or shapes


def _has_overload_decorator(node: Node) -> bool:
    return node.type == "decorated_definition" and bool(re.match(r"@(\w+\.)?overload\s", text_of(node)))


def _defined_name(node: Node) -> str:
    return field_text(node.child_by_field_name("definition") or node, "name")


def _without_unused_type_variables(top_level: list[Shape]) -> list[Shape]:
    variables = {}
    for item in top_level:
        assignment = item.child("assignment")
        if assignment and _TYPE_VARIABLE.fullmatch(field_text(assignment.node, "right")):
            variables[item] = field_text(assignment.node, "left")
    if not variables:
        return top_level
    others = [item for item in top_level if item not in variables]
    used = {name for item in others for name in item.names()}
    return [item for item in top_level if item not in variables or variables[item] in used]
