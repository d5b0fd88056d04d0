"""Evaluates Python, JavaScript, Ruby and PHP in source order, over the IR of `detect.code`, to find library calls.

Every branch and every function body is evaluated, whether or not it would run.
"""

from __future__ import annotations

import posixpath
from collections import deque
from collections.abc import Sequence

from ast_grep_py import SgNode

from hookwright.detect import syntax
from hookwright.detect.code import ir
from hookwright.detect.code.grammars import grammar_of
from hookwright.detect.code.names import module_name
from hookwright.detect.effects import HOLE
from hookwright.detect.shell.inline.calls import Library, bounded, kind_of
from hookwright.detect.shell.state import ShellScope
from hookwright.detect.shell.syntax.escapes import unescape
from hookwright.detect.shell.values import UNKNOWN, Value, joined, sources_of

MAX_ITEMS = 64
MAX_NAME_PARTS = 8
MAX_DEPTH = 40
"""Deeper code is evaluated afterwards, so that it neither exhausts the stack nor goes unseen."""
MAX_REPEATS = 32
"""How often in all a function body or a loop body is evaluated again with known values."""

_LANGUAGES: dict[str, syntax.Language] = {".py": "python", ".js": "typescript", ".rb": "ruby", ".php": "php"}
_CALL_KINDS = {"python": "call", "typescript": "call_expression", "ruby": "call", "php": "function_call_expression"}
_PLACEHOLDER = "__unknown__"
_ENVIRONMENT = ("os.environ", "process.env", "Bun.env", "ENV", "$_ENV", "$_SERVER")
_IMPORTERS = ("require", "import", "__import__")
_CREDENTIAL_KEYWORDS = ("headers", "auth", "cert", "verify", "cookies", "env")
_OPERAND_KEYWORDS = ("mode", "url", "path", "args")


class Reader:
    def __init__(self, library: Library, scope: ShellScope, suffix: str) -> None:
        self._library = library
        self._scope = scope
        self._language = _LANGUAGES[suffix]
        self._grammar = grammar_of(self._language)
        script = scope.parameters[0]
        self._variables = {"__file__": script, "__dirname": Value(posixpath.dirname(script.text) or ".")}
        self._aliases: dict[str, str] = {}
        self._functions: dict[str, ir.Function] = {}
        self._pending: deque[ir.Code] = deque()
        self._seen_calls: set[SgNode] = set()
        self._starts_processes = False
        self._depth = 0
        self._repeats = 0

    def run(self, source: str) -> None:
        self._starts_processes = "child_process" in source
        root = self._parse(source)
        # The IR leaves out some syntax that can hold a call, such as a base class or a default value.
        for node in [root, *root.find_all(kind=_CALL_KINDS[self._language])]:
            if node not in self._seen_calls:
                self._pending.append(node)
            while self._pending:
                self._evaluate(self._pending.popleft())

    def _parse(self, source: str) -> SgNode:
        opening = "<?php " if self._language == "php" and "<?" not in source else ""
        return syntax.parse(opening + source.replace(HOLE, _PLACEHOLDER), self._language)

    def _evaluate(self, code: ir.Code) -> Value:
        if self._depth == MAX_DEPTH:
            self._pending.append(code)
            return UNKNOWN
        self._depth += 1
        value = self._compute(self._grammar.read(code))
        self._depth -= 1
        return bounded(value)

    def _compute(self, node: ir.Node) -> Value:
        match node:
            case ir.Constant(value=str(text)):
                return Value((unescape(text) if node.escaped else text).replace(_PLACEHOLDER, HOLE))
            case ir.Name() | ir.Member() | ir.Index():
                return self._look_up(node)
            case ir.Call():
                return self._call(node)
            case ir.Assign():
                return self._assign(node.target, node.value)
            case ir.Loop():
                values = []
                for item in self._items(self._evaluate(node.over)):
                    self._bind(node.target, item)
                    values.append(self._evaluate(node.body))
                return _derived(values)
            case ir.Import():
                self._aliases |= node.names
            case ir.Function():
                self._functions[node.name] = node
                self._enter(node, [])
        return self._combine(node, [self._evaluate(child) for child in _children(node)])

    def _combine(self, node: ir.Node, values: list[Value]) -> Value:
        match node:
            case ir.Block() if values:
                return values[-1]
            case ir.Collection(keyed=False) | ir.Collection([]):
                return Value(HOLE, sources_of(values), items=tuple(values))
            case ir.Text() | ir.Operation(operator="+" | "."):
                return joined(values)
            case ir.Operation(operator="/") if self._grammar.overloads_operators:
                return self._library.apply("join", values)
            case ir.Operation(operator="%") if values[0].text.count("%s") == 1:
                return Value(values[0].text.replace("%s", values[1].text), sources_of(values))
        return _derived(values)

    def _look_up(self, node: ir.Name | ir.Member | ir.Index) -> Value:
        if self._name(node) in _ENVIRONMENT:
            return self._library.apply("environment", [])
        if isinstance(node, ir.Name):
            return self._variables.get(node.identifier, UNKNOWN)
        key = Value(node.name) if isinstance(node, ir.Member) else self._evaluate(node.key)
        owner = self._name(node.owner)
        if owner in _ENVIRONMENT:
            return self._library.apply("variable", [key])
        match self._grammar.read(node.key) if isinstance(node, ir.Index) else node:
            case ir.Constant(value=int(position)) if owner == "sys.argv":
                return self._scope.lookup(str(position))
            case ir.Member(name="parent"):
                return self._library.apply("parent", [self._evaluate(node.owner)])
        return _derived([self._evaluate(node.owner)])

    def _name(self, code: ir.Code, parts: int = MAX_NAME_PARTS) -> str:
        """Return an expression's dotted name, resolved through imports and aliases. An unnamed owner is left out."""
        match self._grammar.read(code):
            case ir.Name(identifier):
                return self._aliases.get(identifier, identifier)
            case ir.Member(owner, name) if parts:
                return f"{self._name(owner, parts - 1)}.{name}"
            case ir.Call(callee, [argument]) if parts and self._name(callee, 0) in _IMPORTERS:
                module = self._grammar.read(argument)
                return module_name(str(module.value)) if isinstance(module, ir.Constant) else ""
        return ""

    def _assign(self, target: ir.Code, source: ir.Code) -> Value:
        pattern, node = self._grammar.read(target), self._grammar.read(source)
        name, value = self._name(node), self._evaluate(node)
        self._bind(pattern, value)
        is_alias = bool(name) and not name.startswith(".")
        if isinstance(pattern, ir.Name) and isinstance(node, ir.Function):
            self._functions[pattern.identifier] = node
        elif isinstance(pattern, ir.Name) and is_alias:
            self._aliases[pattern.identifier] = name
        elif isinstance(pattern, ir.Collection) and is_alias:
            for key, entry in self._options(pattern.entries).items():
                self._assign(entry, ir.Member(ir.Name(name), key))
        return value

    def _bind(self, target: ir.Code, value: Value) -> None:
        match self._grammar.read(target):
            case ir.Name(identifier):
                self._variables[identifier] = value
                self._aliases.pop(identifier, None)
            case ir.Collection(entries):
                items = iter(value.items or ())
                for entry in map(self._grammar.read, entries):
                    if isinstance(name := entry.value if isinstance(entry, ir.Pair) else entry, ir.Name):
                        self._bind(name, next(items, _derived([value])))

    def _options(self, entries: Sequence[ir.Code]) -> dict[str, ir.Code]:
        """Return the entries that have a constant key."""
        pairs = [entry for entry in map(self._grammar.read, entries) if isinstance(entry, ir.Pair)]
        return {str(key.value): p.value for p in pairs if isinstance(key := self._grammar.read(p.key), ir.Constant)}

    def _items(self, iterable: Value) -> Sequence[Value]:
        """Return a loop variable's values: each item of a short list, or else one value that stands for them all."""
        if iterable.items and self._may_repeat(len(iterable.items) - 1):
            return iterable.items
        return [iterable if iterable.pattern or 0 < len(iterable.items or ()) <= MAX_ITEMS else _derived([iterable])]

    def _may_repeat(self, times: int) -> bool:
        allowed = self._repeats + times <= MAX_REPEATS
        self._repeats += times if allowed else 0
        return allowed

    def _enter(self, function: ir.Function, arguments: Sequence[Value]) -> Value:
        """Evaluate a function's body. Only an anonymous one changes the variables around it."""
        targets = [self._grammar.read(self._grammar.parameter(code).target) for code in function.parameters]
        outer = self._variables.copy() if function.name else self._variables
        hidden = {t.identifier: outer.get(t.identifier, UNKNOWN) for t in targets if isinstance(t, ir.Name)}
        for position, target in enumerate(targets):
            self._bind(target, arguments[position] if position < len(arguments) else UNKNOWN)
        value = self._evaluate(function.body)
        self._variables = outer
        self._variables.update(hidden)
        return value

    def _call(self, node: ir.Call) -> Value:
        callee, given = self._grammar.read(node.callee), list(map(self._grammar.read, node.arguments))
        name = self._name(callee)
        self._seen_calls.add(node.at)
        receiver = self._evaluate(callee.owner if isinstance(callee, ir.Member) else callee)
        arguments, options = self._arguments([part for part in given if not isinstance(part, ir.Function)])
        if any(argument.known for argument in arguments):
            self._follow(name, arguments)
        result = self._apply(name, receiver, arguments, options)
        results = [result]
        for callback in given:
            if isinstance(callback, ir.Function):
                items = self._items(receiver) if receiver.items or receiver.pattern else [_derived([result])]
                results += [self._enter(callback, [item, _derived([result])]) for item in items]
            elif self._name(callback) == "eval":  # As in `.then(eval)`.
                self._library.apply("evaluate", [receiver])
        return result if len(results) == 1 else _derived(results)

    def _arguments(self, given: Sequence[ir.Node]) -> tuple[list[Value], dict[str, Value]]:
        """Return a call's operands, and its options: keyword arguments, or the entries of an object."""
        arguments: list[Value] = []
        options: dict[str, Value] = {}
        for node in given:
            if isinstance(node, ir.Pair):
                key, value = self._evaluate(node.key).text, self._evaluate(node.value)
                options[key] = value
                if key not in _CREDENTIAL_KEYWORDS and (value.sources or key in _OPERAND_KEYWORDS):
                    arguments.append(value)
            elif isinstance(node, ir.Collection) and node.keyed and node.entries:
                entries = [self._grammar.read(entry) for entry in node.entries]
                keyed = [(self._evaluate(e.key), self._evaluate(e.value)) for e in entries if isinstance(e, ir.Pair)]
                options |= {key.text: value for key, value in keyed}
                rest = [self._evaluate(entry) for entry in entries if not isinstance(entry, ir.Pair)]
                arguments.append(_derived([*(value for pair in keyed for value in pair), *rest]))
            else:
                arguments.append(self._evaluate(node))
        return arguments, options

    def _follow(self, name: str, arguments: list[Value]) -> None:
        """Evaluate a call of one of the code's own functions, or the source that it gives to `eval`."""
        if name and name in self._functions:
            if self._may_repeat(1):
                self._enter(self._functions[name], arguments)
        elif kind_of(name, self._language) == "evaluate" and self._may_repeat(1):
            self._evaluate(self._parse(arguments[0].text))

    def _apply(self, name: str, receiver: Value, arguments: list[Value], options: dict[str, Value]) -> Value:
        kind = kind_of(name, self._language) or kind_of(f"{self._aliases.get('*')}.{name}", self._language)
        if name.endswith(".exec") and self._language == "typescript" and (receiver.known or not self._starts_processes):
            kind = ""  # Regular expressions and databases have an `exec` too.
        filters = list(options.values()) or arguments
        if not kind:
            kind = kind_of(name, self._language, method=True)
            arguments = [receiver, *arguments]
        if kind == "delete" and "recursive" in options:
            kind = "delete_tree"
        if kind == "delete_rows" and any(value.items != () for value in filters):
            kind = ""
        if kind != "shell":
            return self._library.apply(kind, arguments) if kind else _derived(arguments)
        if self._language == "ruby" and len(arguments) > 1 and all(argument.known for argument in arguments):
            arguments = [Value(HOLE, items=tuple(arguments))]
        return self._library.run_in(options.get("cwd") or options.get("chdir", UNKNOWN), arguments)


def _derived(values: Sequence[Value]) -> Value:
    """Return an unknown value that is made of these."""
    return Value(HOLE, sources_of(values))


def _children(node: ir.Node) -> Sequence[ir.Code]:
    match node:
        case ir.Block(parts) | ir.Opaque(parts) | ir.Text(parts) | ir.Collection(parts):
            return parts
        case ir.Pair(left, right) | ir.Operation(_, left, right):
            return left, right
        case ir.Spread(inner) | ir.Exit(_, inner) | ir.Class(_, inner):
            return (inner,)
        case ir.Choice():
            return node.condition, node.then, node.otherwise
        case ir.Try():
            return node.body, *node.handlers, node.cleanup
        case ir.Switch():
            return node.subject, *(part for case in node.cases for part in (*case.tests, case.body))
    return ()
