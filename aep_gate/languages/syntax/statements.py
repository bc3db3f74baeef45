"""Which statement each line of a file belongs to. Most coverage tools list only a statement's first line."""

from dataclasses import dataclass, field

from aep_gate.languages.syntax.shapes import Shape
from aep_gate.languages.syntax.source import Source

# The kinds of node of all the grammars. No name means one thing in one grammar and something else in another.
_HOLD_STATEMENTS = frozenset(
    {
        *("block", "statement_block", "statement_list", "constructor_body", "switch_body", "switch_block"),
        *("class_body", "interface_body", "enum_body_declarations", "declaration_list", "match_block"),
    }
)
_BEGIN_A_BRANCH = frozenset(
    {
        *("elif_clause", "else_clause", "except_clause", "catch_clause", "finally_clause", "case_clause"),
        *("expression_case", "type_case", "communication_case", "default_case"),
    }
)
_PUNCTUATION = b"()[]{},;"


@dataclass(eq=False)
class Statement:
    span: range
    """All its lines, with those of the statements inside it."""
    own_lines: set[int] = field(default_factory=set)
    """Those on which it has more than brackets."""
    is_in_a_body: bool = False
    """Whether it lies in the body of a function."""


def statements_by_line(source: Source) -> dict[int, Statement]:
    """Of several on one line, the first that has more than brackets there."""
    found: dict[int, Statement] = {}
    of_brackets: dict[int, Statement] = {}
    pending = [(shape, Statement(shape.lines)) for shape in reversed(source.shape.children)]
    while pending:
        shape, statement = pending.pop()
        if shape.children:
            for child in reversed(shape.children):
                pending.append((child, _statement_of(child, shape, statement, source)))
        elif shape.text.strip(_PUNCTUATION):
            statement.own_lines.update(shape.lines)
            for line in shape.lines:
                found.setdefault(line, statement)
        elif shape.text:
            of_brackets.setdefault(shape.lines.start, statement)
    return {**of_brackets, **found}


def _statement_of(shape: Shape, parent: Shape, outer: Statement, source: Source) -> Statement:
    """A function's body is a statement of its own even where it is one expression, since it may never be called."""
    is_a_body = parent.kind in source.function_kinds and shape.node == parent.node.child_by_field_name("body")
    is_in_a_block = parent.kind in _HOLD_STATEMENTS and shape.node.is_named
    is_a_statement = is_in_a_block or shape.kind.endswith("_statement")
    if is_a_body or is_a_statement or shape.kind in _BEGIN_A_BRANCH:
        return Statement(shape.lines, is_in_a_body=is_a_body or outer.is_in_a_body)
    return outer
