"""Builds statements from tokens.

A line of lists and pipelines needs no grammar. Anything else goes to tree-sitter as an outline in which each simple
command is one plain word. If that is no valid script, the commands are taken one after another: none is lost.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from hookwright.detect.shell.syntax.lexer import Lexer
from hookwright.detect.shell.syntax.tree import (
    Arm,
    Case,
    For,
    Function,
    Group,
    If,
    Pipeline,
    Redirect,
    Script,
    Simple,
    Statement,
    Token,
    While,
    Word,
    check_depth,
)

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_CONNECTORS = frozenset((";", "&", "&&", "||", "|"))
_CLOSERS = frozenset(("fi", "done", "esac", "}", ")"))
_SEQUENCES = frozenset(("program", "list", "pipeline", "do_group", "elif_clause", "else_clause"))

_Item = str | Statement


def parse(text: str) -> Script:
    return statements(Lexer(text).tokens())


def statements(tokens: Sequence[Token]) -> Script:
    items = list(_commands(tokens))
    if all(item in _CONNECTORS for item in items if isinstance(item, str)):
        return _chain(items)
    nested = _Outline(items).script()
    return _chain(items) if nested is None else nested


def _commands(tokens: Sequence[Token]) -> Iterator[str | Simple]:
    words: list[Word] = []
    redirects: list[Redirect] = []
    negated = False
    for token in (*tokens, ""):
        if token == "!":
            negated = True
        elif isinstance(token, tuple):
            words.append(token)
        elif isinstance(token, Redirect):
            redirects.append(token)
        else:
            if words or redirects:
                yield Simple(tuple(words), tuple(redirects), negated)
                words, redirects, negated = [], [], False
            if token:
                yield token


def _chain(items: Iterable[_Item]) -> Script:
    """Join statements by the operators between them. Any other token only separates."""
    pipelines = []
    stages: list[Statement] = []
    after = ";"
    for item in (*items, ";"):
        if not isinstance(item, str):
            stages.append(item)
        elif item != "|" and stages:
            pipelines.append(Pipeline(tuple(stages), after, item == "&"))
            stages, after = [], item if item in ("&&", "||") else ";"
    return tuple(pipelines)


@cache
def _bash() -> Language:
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


class _Outline:
    def __init__(self, items: Sequence[str | Simple]) -> None:
        self._commands: dict[int, Simple] = {}
        """By the offset at which the outline has a word for each."""
        self._redirects: dict[int, tuple[Redirect, ...]] = {}
        """Those of compound statements, by the offset at which each ends."""
        self._depth = 0
        pieces = []
        offset = 0
        for previous, item in zip(("", *items), items, strict=False):
            if isinstance(item, Simple) and not item.words and isinstance(previous, str) and previous in _CLOSERS:
                self._redirects[offset - 1] = item.redirects
                continue
            if isinstance(item, Simple):
                self._commands[offset] = item
            pieces.append(item if isinstance(item, str) else "c")
            offset += len(pieces[-1]) + 1
        self._text = " ".join(pieces).encode() + b"\n"

    def script(self) -> Script | None:
        """Return None unless the tree is sound and accounts for every command."""
        from tree_sitter import Parser

        root = Parser(_bash()).parse(self._text).root_node
        if root.has_error:
            return None
        script = self._script(root.children)
        return None if self._commands or self._redirects else script

    def _script(self, nodes: Sequence[Node]) -> Script:
        self._depth += 1
        check_depth(self._depth)
        items: list[_Item] = []
        pending = list(reversed(nodes))
        while pending:
            node = pending.pop()
            if node.type in _SEQUENCES:
                pending += reversed(node.children)
            else:
                items.append(self._redirected(node) if node.is_named else node.type)
        self._depth -= 1
        return _chain(items)

    def _redirected(self, node: Node) -> Statement:
        redirects = () if node.type == "function_definition" else self._redirects.pop(node.end_byte, ())
        statement = self._statement(node)
        return Group((Pipeline((statement,)),), redirects=redirects) if redirects else statement

    def _statement(self, node: Node) -> Statement:
        children = node.children
        match node.type:
            case "subshell" | "compound_statement":
                return Group(self._script(children), subshell=node.type == "subshell")
            case "if_statement":
                return self._if(children)
            case "while_statement":
                return While(self._script(children[:-1]), self._script(children[-1:]))
            case "for_statement":
                items = node.child_by_field_name("value")
                listed = any(child.type == "in" for child in children)
                words = self._command(items).words if items else ()
                return For(self._word(children[1]), words if listed else None, self._script(children[-1:]))
            case "case_statement":
                arms = [child.children for child in children if child.type == "case_item"]
                subject = self._word(children[1])
                return Case(subject, tuple(Arm(self._command(arm[0]).words, self._script(arm[1:])) for arm in arms))
            case "function_definition":
                return Function(self._word(children[0]), self._script(children[-1:]))
        return self._command(node)

    def _if(self, children: list[Node]) -> If:
        then = next(index for index, child in enumerate(children) if child.type == "then")
        others = [child for child in children if child.type in ("elif_clause", "else_clause")]
        first = children[then : -1 - len(others)]
        return If(self._script(children[:then]), (self._script(first), *(self._script([other]) for other in others)))

    def _command(self, node: Node) -> Simple:
        return self._commands.pop(node.start_byte, Simple(()))

    def _word(self, node: Node) -> Word:
        """Return the one word that a statement has here. Of more, which is no valid script, none is taken."""
        command = self._commands.get(node.start_byte)
        return self._command(node).words[0] if command and len(command.words) == 1 else ()
