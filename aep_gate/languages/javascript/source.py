"""What runs in a JavaScript or TypeScript file."""

import re

from tree_sitter import Node

from aep_gate.languages.syntax.shapes import Shape, ancestors, bytes_of, field_text, parent_type, text_of
from aep_gate.languages.syntax.source import Source

_TYPES = frozenset(
    {
        *("type_annotation", "type_predicate_annotation", "asserts_annotation", "type_parameters", "type_arguments"),
        *("interface_declaration", "type_alias_declaration", "ambient_declaration", "implements_clause"),
        *("function_signature", "method_signature", "abstract_method_signature", "index_signature"),
    }
)
_MODIFIERS = frozenset({"accessibility_modifier", "override_modifier", "readonly", "?", "!"})
_CLASSES = frozenset({"class_declaration", "abstract_class_declaration", "class"})
_CHAINS = ("member_expression", "subscript_expression", "call_expression")
_NAMING_FIELDS = {
    "variable_declarator": "name",
    "pair": "key",
    "assignment_expression": "left",
    "field_definition": "property",
    "public_field_definition": "name",
}


class JavaScriptSource(Source):
    acting_comment = re.compile(
        rb"@(jsx|jest-environment|vitest-environment|vite-ignore|ngInject)|__(PURE|NO_SIDE_EFFECTS)__|\bwebpack[A-Z]"
    )
    whole_tokens = frozenset({"regex"})
    strings = frozenset({"string", "string_fragment", "regex", "jsx_text"})
    never_run = frozenset({";"})
    blocks = frozenset({"statement_block"})
    comma_may_trail = frozenset(
        {
            *("arguments", "array", "object", "array_pattern", "object_pattern"),
            *("named_imports", "export_clause", "enum_body"),
        }
    )
    function_kinds = frozenset(
        {
            *("function_declaration", "generator_function_declaration", "function_expression", "generator_function"),
            *("arrow_function", "method_definition"),
        }
    )
    class_kinds = _CLASSES
    import_kinds = frozenset({"import_statement"})
    mark_kinds = frozenset({"decorator", "class_heritage"})
    value_kinds = frozenset({"variable_declarator", "field_definition", "public_field_definition", "enum_declaration"})

    @staticmethod
    def grammar() -> object:
        import tree_sitter_javascript

        return tree_sitter_javascript.language()

    def shape_of(self, node: Node) -> Shape | None:
        match node.type:
            case "identifier" | "property_identifier":
                return self.leaf(node, bytes_of(node))
            case "string":
                return self._string(node)
            case "template_string":
                return Shape(node.type, node, [self.leaf(node, bytes_of(node)), *self.shapes_of(node)])
            case "empty_statement" if parent_type(node) in ("program", "statement_block"):
                return None
            case "empty_statement":
                return self.leaf(node, b";")
            case "for_statement":
                # Its semicolons say which of its three parts are there.
                parts = [self.leaf(part, b";") if part.type == ";" else self.shape_of(part) for part in node.children]
                return Shape(node.type, node, [part for part in parts if part])
            case "formal_parameters":
                return Shape("parameters", node, self.parameters(node), text=b"()")
            case "arrow_function" if only := node.child_by_field_name("parameter"):
                listed = Shape("parameters", only, [self.leaf(only, bytes_of(only))], text=b"()")
                return Shape(node.type, node, [listed if each.node == only else each for each in self.shapes_of(node)])
            case "jsx_element":
                return self._element(node)
            case "variable_declarator":
                version = self.version_shape(node, field_text(node, "name"), node.child_by_field_name("value"))
                return version or super().shape_of(node)
        return super().shape_of(node)

    def parameters(self, node: Node) -> list[Shape]:
        return [shape for shape in self.shapes_of(node) if shape.kind not in ("(", ",", ")")]

    def _string(self, node: Node) -> Shape:
        inside = bytes_of(node)[1:-1]
        is_key = parent_type(node) == "pair" and node.prev_named_sibling is None
        if is_key and re.fullmatch(rb"[A-Za-z_$][\w$]*", inside):
            return Shape("property_identifier", node, text=inside)
        # In a JSX attribute, a backslash is only a backslash.
        if parent_type(node) != "jsx_attribute":
            inside = re.sub(rb"""(?s)\\(["'])|(\\.)""", lambda found: found[1] or found[2], inside)
        return self.leaf(node, b"'" + inside + b"'")

    def _element(self, node: Node) -> Shape:
        """Between tags, the spaces around a line break mean nothing, and any others are text."""
        shapes = []
        position = node.start_byte
        for child in node.children:
            if child.type in ("jsx_text", "html_character_reference", "comment"):
                continue
            lines = re.split(rb"[ \t]*\r?\n[ \t\r\n]*", self.content[position : child.start_byte])
            if text := b" ".join(line for line in lines if line):
                shapes.append(Shape("jsx_text", child.prev_sibling or child, text=text))
            shapes += self.shapes_of(node, [child])
            position = child.end_byte
        return Shape(node.type, node, shapes)

    def brackets_are_redundant(self, node: Node) -> bool:
        """They end an optional chain, and keep a string from being a directive such as "use strict"."""
        ends_a_chain = parent_type(node) in (*_CHAINS, "non_null_expression") and b"?." in bytes_of(node)
        is_no_directive = parent_type(node) == "expression_statement" and node.named_children[0].type == "string"
        return not ends_a_chain and not is_no_directive and parent_type(node) != "new_expression"

    def name_of(self, node: Node) -> str:
        holder = node.parent
        if not node.child_by_field_name("name") and holder and holder.type in _NAMING_FIELDS:
            return field_text(holder, _NAMING_FIELDS[holder.type]).rpartition(".")[2].strip("'\"")
        return field_text(node, "name")

    def defined_by(self, item: Shape) -> list[str]:
        if any(child.kind in ("decorator", "default") for child in item.children):
            return []
        if item.kind == "export_statement":
            return self.defined_by(item.children[-1])
        if item.kind not in ("lexical_declaration", "variable_declaration"):
            return super().defined_by(item)
        names = []
        for declarator in (child for child in item.children if child.kind == "variable_declarator"):
            name, value = declarator.children[0], declarator.children[-1]
            acts = any(shape.kind in ("call_expression", "new_expression") for shape in value.walk())
            if name.kind != "identifier" or (acts and value.kind not in self.function_kinds):
                return []
            names.append(name.text.decode())
        return names


class TypeScriptSource(JavaScriptSource):
    @staticmethod
    def grammar() -> object:
        import tree_sitter_typescript

        return tree_sitter_typescript.language_typescript()

    def shape_of(self, node: Node) -> Shape | None:
        kind = node.type
        if kind in _TYPES:
            return super().shape_of(node) if self._is_read_by_a_decorator(node) else None
        if kind in ("as_expression", "satisfies_expression", "non_null_expression"):
            return self.shape_of(node.children[0])
        if kind == "type_assertion":
            return self.shape_of(node.children[-1])
        if kind in ("import_statement", "export_statement", "import_specifier", "export_specifier"):
            declaration = node.child_by_field_name("declaration")
            if any(child.type == "type" for child in node.children) or (declaration and declaration.type in _TYPES):
                return None
        if kind in ("public_field_definition", "method_definition"):
            if any(child.type in ("declare", "abstract") for child in node.children):
                return None
            return Shape(kind, node, [shape for shape in self.shapes_of(node) if shape.kind not in _MODIFIERS])
        shape = super().shape_of(node)
        if shape and kind in ("named_imports", "export_clause"):
            return Shape(kind, node, [child for child in shape.children if child.kind != ","])
        return None if shape and kind == "class_heritage" and not shape.children else shape

    def parameters(self, node: Node) -> list[Shape]:
        """`private` on a constructor's parameter makes a field, so a parameter's modifiers stay."""
        found = []
        for parameter in super().parameters(node):
            parts = [part for part in parameter.children if part.kind != "?"] or [parameter]
            if parts[0].kind != "this":
                found.append(parts[0] if len(parts) == 1 else Shape("parameter", parameter.node, parts))
        return found

    def _is_read_by_a_decorator(self, node: Node) -> bool:
        """With `emitDecoratorMetadata`, the types in a decorated class are values. Injection depends on them."""
        if node.type != "type_annotation" or b"@" not in self.content:
            return False
        for outer in ancestors(node):
            if outer.type == "statement_block":
                return False
            if outer.type in _CLASSES:
                whole = outer.parent if outer.parent and outer.parent.type == "export_statement" else outer
                return bool(re.search(r"(?m)(^|[(,{;])\s*@\w", text_of(whole)))
        return False

    def finish(self, top_level: list[Shape]) -> list[Shape]:
        """The compiler removes the imports that only types use."""
        running = [item for item in top_level if item.kind != "import_statement"]
        used = {name for item in running for name in item.names()}
        result = []
        for item in top_level:
            clause = item.child("import_clause") if item.kind == "import_statement" else None
            if clause is None:
                result.append(item)
            elif kept := _used_bindings(clause, used, has_jsx=b"</" in self.content or b"/>" in self.content):
                shapes = [
                    Shape("import_clause", clause.node, kept) if each is clause else each for each in item.children
                ]
                result.append(Shape(item.kind, item.node, shapes))
        return result


class TsxSource(TypeScriptSource):
    @staticmethod
    def grammar() -> object:
        import tree_sitter_typescript

        return tree_sitter_typescript.language_tsx()


def _used_bindings(clause: Shape, used: set[str], *, has_jsx: bool) -> list[Shape]:
    """JSX uses its factory, such as `React` or `h`, without naming it."""
    named = clause.child("named_imports")
    bindings = [child for child in clause.children if child.kind in ("identifier", "namespace_import")]
    if named:
        specifiers = [child for child in named.children if child.kind == "import_specifier"]
        bindings += sorted(specifiers, key=lambda specifier: repr(specifier.key))
    wanted = used | {"React", "h", "jsx", "Fragment"} if has_jsx else used
    return [binding for binding in bindings if binding.names() & wanted]
