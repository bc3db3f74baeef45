"""Python's imports, and which of them only serve type annotations."""

import re
import sys

from tree_sitter import Node

from aep_gate.languages.syntax.shapes import Shape, bytes_of, field_text, sort_runs, text_of

_TYPING_MODULES = frozenset({"typing", "typing_extensions", "collections.abc"})
_ACT_WHEN_IMPORTED = frozenset({"this", "antigravity", "readline", "rlcompleter", "site", "__future__"})
_STANDARD = "standard_import"


def shape_of_import(node: Node) -> Shape:
    """Its children are the module, which is empty for a plain `import`, and then a `binding` for each name."""
    is_future = node.type == "future_import_statement"
    module = b"__future__" if is_future else b"".join(bytes_of(node.child_by_field_name("module_name")).split())
    names = [*node.children_by_field_name("name"), *(each for each in node.children if each.type == "wildcard_import")]
    bindings = [Shape("binding", name, text=b" ".join(bytes_of(name).split())) for name in names]
    # `from m import a, b` loads one module whatever the order, unless both bind one name.
    if module and len({bound_name(binding) for binding in bindings}) == len(bindings):
        bindings.sort(key=lambda binding: binding.text)
    return Shape("import", node, [Shape("module", node.children[0], text=module), *bindings])


def bound_name(binding: Shape) -> str:
    return binding.text.decode(errors="replace").rpartition(" ")[2].partition(".")[0]


def without_typing_imports(top_level: list[Shape], in_annotations: set[str], annotations_run: bool) -> list[Shape]:
    """Drops the names that only annotations use. A module outside the standard library still counts as loaded."""
    running = [item for item in top_level if item.kind != "import"]
    used = {name for item in running for name in item.names()}
    for item in running:
        if item.node.text and item.node.text.startswith(b"__all__"):
            used.update(re.findall(r"\w+", text_of(item.node)))
    statements = [item for item in top_level if item.kind == "import"]
    bound = [bound_name(binding) for item in statements for binding in item.children[1:]]
    order_matters = "*" in bound or len(set(bound)) < len(bound)

    result = []
    for item in top_level:
        if item.kind != "import":
            result.append(item)
            continue
        module, *bindings = item.children
        kept = []
        for binding in bindings:
            origin = (module.text or binding.text.partition(b" ")[0]).decode(errors="replace")
            name = bound_name(binding)
            if origin == "__future__":
                is_for_types = name == "annotations" and not annotations_run
            else:
                is_for_types = (
                    name not in used and name != "*" and (origin in _TYPING_MODULES or name in in_annotations)
                )
            if _is_standard(origin) and not order_matters and not is_for_types:
                result.append(Shape(_STANDARD, item.node, [module, binding]))
            elif not is_for_types or not (module.text or _is_standard(origin)):
                kept.append(binding)
        loaded = module.text.decode(errors="replace")
        if kept or (loaded and loaded != "__future__" and not _is_standard(loaded)):
            result.append(Shape("import", item.node, [module, *kept]))
    ordered = sort_runs(result, frozenset({_STANDARD}))
    return [Shape("import", each.node, each.children) if each.kind == _STANDARD else each for each in ordered]


def is_idle(item: Shape) -> bool:
    """`from json import loads` is not: other modules may import `loads` from here."""
    module, *bindings = item.children
    if module.text:
        return module.text.decode(errors="replace") in _TYPING_MODULES
    return all(_is_standard(binding.text.partition(b" ")[0].decode(errors="replace")) for binding in bindings)


def _is_standard(module: str) -> bool:
    package = module.partition(".")[0]
    return module in _TYPING_MODULES or (package in sys.stdlib_module_names and package not in _ACT_WHEN_IMPORTED)


def spellings_of(root: Node, module: str, name: str) -> set[str]:
    """How a file that imports `module` at its top level may write `module.name`."""
    found = set()
    for statement in root.named_children:
        for imported in statement.children_by_field_name("name"):
            original, _, alias = " ".join(text_of(imported).split()).partition(" as ")
            if statement.type == "import_statement" and original == module:
                found.add(f"{alias or module}.{name}")
            elif field_text(statement, "module_name") == module and original == name:
                found.add(alias or name)
    return found
