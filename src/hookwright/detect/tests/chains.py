"""Reads `a.b(c).d` the same way in every language, so that the rest of the package needs little grammar."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ast_grep_py import SgNode
from msgspec import Struct

from hookwright.model.finding import UninspectableError

Path = tuple[str, ...]

MAX_LINKS = 400

COMMENTS = frozenset({"comment", "line_comment", "block_comment"})
FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function", "func_literal"})
STRINGS = frozenset({
    "string", "template_string", "concatenated_string", "string_literal", "raw_string_literal",
    "interpreted_string_literal",
})  # fmt: skip

# By kind of node: the fields that hold what is called, or the owner and the name of a member.
_CALLEES = {
    "call": "function",
    "call_expression": "function",
    "new_expression": "constructor",
    "object_creation_expression": "type",
    "composite_literal": "type",
    "macro_invocation": "macro",
    "annotation": "name",
    "marker_annotation": "name",
}
_MEMBERS = {
    "attribute": ("object", "attribute"),
    "member_expression": ("object", "property"),
    "selector_expression": ("operand", "field"),
    "field_expression": ("value", "field"),
    "field_access": ("object", "field"),
    "qualified_type": ("package", "name"),
    "scoped_identifier": ("path", "name"),
    "scope_resolution": ("scope", "name"),
    "method_invocation": ("object", "name"),
    "call": ("receiver", "method"),
}
_INDEXES = frozenset({"subscript", "subscript_expression", "index_expression", "element_reference", "array_access"})
_WRAPPERS = frozenset({
    "await", "await_expression", "parenthesized_expression", "parenthesized_statements", "non_null_expression",
    "as_expression", "satisfies_expression", "generic_function", "generic_type", "reference_expression",
    "as_pattern_target", "decorator", "attribute_item",
})  # fmt: skip
_NAMES = frozenset({
    "identifier", "type_identifier", "package_identifier", "constant", "instance_variable", "this", "self", "super",
})  # fmt: skip
_ARGUMENT_LISTS = frozenset({"argument_list", "arguments", "annotation_argument_list"})
_KEYWORDS = frozenset({"keyword_argument", "pair", "element_value_pair"})
_CONSTANT = re.compile(r"""[-+]?\d[\w.]*|[Tt]rue|[Ff]alse|None|nil|null|undefined|"[^"{]*"|:\w+|\[\]|\{\}""")

CHAINS = frozenset({*_CALLEES, *_MEMBERS, *_INDEXES, *_NAMES, "try_expression"})


class Link(Struct, frozen=True):
    """One step of a chain. The name is empty where the result of a call is itself called, and `[]` for an index."""

    name: str
    called: bool = False
    arguments: tuple[SgNode, ...] = ()
    keywords: dict[str, SgNode] = {}
    block: SgNode | None = None

    def argument(self, index: int) -> SgNode | None:
        return self.arguments[index] if index < len(self.arguments) else None

    @property
    def values(self) -> tuple[SgNode, ...]:
        return (*self.arguments, *self.keywords.values())


class Chain(Struct, frozen=True):
    links: tuple[Link, ...]
    names: Path
    base: SgNode | None = None
    """What the chain starts from, if that is no name. The first link then stands for it, and has no name."""

    @property
    def first(self) -> Link:
        return self.links[0]

    @property
    def last(self) -> Link:
        return self.links[-1]

    @property
    def path(self) -> Path:
        """The names, without the `self` that only some uses of a field spell out."""
        return self.names[1:] if self.names[0] in ("self", "this") and len(self.names) > 1 else self.names

    def index(self, *names: str) -> int | None:
        return next((index for index, name in enumerate(self.names) if name in names), None)

    def link(self, *names: str) -> Link | None:
        return next((link for link in self.links if link.name in names), None)

    def parts(self) -> Iterator[SgNode]:
        """Yield the expressions that the chain holds."""
        if self.base:
            yield self.base
        for link in self.links:
            yield from link.values
            if link.block:
                yield link.block


def chain_of(node: SgNode) -> Chain:
    links: list[Link] = []
    call: SgNode | None = None
    base = None
    current: SgNode | None = node
    while current:
        if len(links) > MAX_LINKS:
            raise UninspectableError(f"a chain of calls has more than {MAX_LINKS} links")
        current = unwrapped(current)
        kind = current.kind()
        if kind in _CALLEES and (callee := current.field(_CALLEES[kind])):
            if call:
                links.append(_link("", call))
            call, current = current, callee
        elif kind in _MEMBERS and (name := current.field(_MEMBERS[kind][1])):
            links.append(_link(name.text(), current if kind in ("call", "method_invocation") else call))
            call, current = None, current.field(_MEMBERS[kind][0])
        elif kind in _INDEXES or kind == "try_expression":
            current, *index = children(current)
            links.append(Link("[]" if index else "?", arguments=(*index, *_link("", call).values)))
            call = None
        elif kind == "attribute":  # Rust's, as Python's has been taken for a member.
            call, current = current, current.child(0)
        else:
            base = None if kind in _NAMES else current
            links.append(_link("" if base else current.text(), call))
            break
    links.reverse()
    return Chain(tuple(links), tuple(link.name for link in links), base)


def _link(name: str, call: SgNode | None) -> Link:
    if call is None:
        return Link(name)
    if call.kind() == "macro_invocation":
        return Link(f"{name}!", True, tuple(children(call)[1:]))
    listed = call.field("arguments") or call.field("value")
    arguments, keywords = [], {}
    for item in [] if listed is None else children(listed) if listed.kind() in _ARGUMENT_LISTS else [listed]:
        if item.kind() in _KEYWORDS and (value := item.field("value")):
            keywords[word(children(item)[0])] = value
        else:
            arguments.append(item)
    block = call.field("block") or call.field("body")
    if call.kind() == "object_creation_expression":
        block = next((child for child in children(call) if child.kind() == "class_body"), None)
    return Link(name, True, tuple(arguments), keywords, block)


def unwrapped(node: SgNode) -> SgNode:
    """Look through parentheses, casts, `await` and `&`."""
    while (kind := node.kind()) in _WRAPPERS or (kind == "unary_expression" and operator(node) == "&"):
        inner = [child for child in children(node) if child.kind() != "mutable_specifier"]
        if not inner or (kind == "parenthesized_statements" and len(inner) > 1):
            break
        node = inner[0]
    return node


def children(node: SgNode) -> list[SgNode]:
    return [child for child in node.named_children() if child.kind() not in COMMENTS]


def operator(node: SgNode) -> str:
    return " ".join(child.text() for child in node.children() if not child.is_named())


def field_text(node: SgNode, name: str) -> str:
    return field.text() if (field := node.field(name)) else ""


def path_of(node: SgNode | None) -> Path:
    return chain_of(node).path if node else ()


def word(node: SgNode | None) -> str:
    """Return the content of a string or a symbol."""
    return node.text().strip("\"'`:") if node else ""


def flat(node: SgNode | None) -> str:
    """Return a node's text without the differences that a formatter makes."""
    if node is None:
        return ""
    return re.sub(r",(?=[)\]}])", "", "".join(unwrapped(node).text().split()).replace("'", '"'))


def is_constant(node: SgNode | None) -> bool:
    return _CONSTANT.fullmatch(flat(node)) is not None


def number(node: SgNode | None) -> float | None:
    try:
        return float(flat(node).rstrip("fFdDL"))
    except ValueError:
        return None


def tokens(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+(?:\.\d+)?", text))
