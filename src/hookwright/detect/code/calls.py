"""Evaluates calls: their arguments, their sinks and their results."""

from __future__ import annotations

from collections.abc import Generator, Sequence

from msgspec.structs import replace

from hookwright.detect.code import functions, guards, ir, library, values
from hookwright.detect.code.call_sites import CallSite, names_of
from hookwright.detect.code.catalogue import Meaning
from hookwright.detect.code.expressions import check_option, member_of
from hookwright.detect.code.interpreter import ClassInfo, Closure, Interpreter, Step
from hookwright.detect.code.names import ANONYMOUS, last_part
from hookwright.detect.code.values import SAFE, Taint, Value
from hookwright.rules.code import Sanitizer, Validator

_CALLBACK_ROLES = ("each", "map", "fold", "then", "every", "runs")


def call(interp: Interpreter, node: ir.Call) -> Step:
    target = interp.read(node.callee)
    receiver = None
    if isinstance(target, ir.Member):
        receiver = yield target.owner
        callee = member_of(interp, receiver, target.name)
        names = names_of(receiver, callee, target.name)
    else:
        callee = yield target
        names = (callee.name,)
    arguments, keywords = yield from _arguments(interp, node.arguments)
    site = CallSite(names, node.at, arguments, keywords, receiver)
    weak = interp.checker.check("call", site)
    result = yield from _result(interp, callee, site)
    if rule_ids := interp.catalogue.sanitized_rules.lookup(*names):
        result = replace(result, taints=values.sanitized(result, frozenset(rule_ids)).taints)
    if weak:
        result = replace(result, taints=result.taints | weak)
    if interp.checker.tracks_weak:
        _check_secret_use(interp, site, result)
    return result


def _arguments(
    interp: Interpreter, given: Sequence[ir.Code]
) -> Generator[ir.Code | Step, Value, tuple[list[Value], dict[str, Value]]]:
    arguments: list[Value] = []
    keywords: dict[str, Value] = {}
    for argument in map(interp.read, given):
        if isinstance(argument, ir.Pair):
            key, value = (yield argument.key), (yield argument.value)
            check_option(interp, key.constant, value, argument.at)
            keywords[key.text] = value
        elif isinstance(argument, ir.Spread):
            value = yield argument.value
            if value.shape == "mapping" and value.items:
                keywords.update({str(key): item for key, item in value.items.items()})
            else:
                arguments += value.items.values() if value.shape == "list" and value.items else [values.element(value)]
        else:
            arguments.append((yield argument))
    return arguments, keywords


def _check_secret_use(interp: Interpreter, site: CallSite, result: Value) -> None:
    given = site.inputs
    labels = [taint.label for value in given for taint in value.taints if taint.kind != "weak"]
    variables = [value.place[-1] for value in given if value.place]
    interp.checker.check_secret_use(values.taints_of([result, *given]), [last_part(site.names[0]), *labels, *variables])


def _result(interp: Interpreter, callee: Value, site: CallSite) -> Step:
    meanings = interp.meanings(*site.names)
    if "equals" in meanings and len(site.inputs) > 1:
        interp.checker.check_comparison(site.inputs[-2], site.inputs[-1], site.at)
    for meaning in meanings:
        if isinstance(meaning, Sanitizer | Validator) and _applies(meaning, site):
            return _sanitize_or_validate(interp, meaning, site)
    definition = callee.definition
    if isinstance(definition, Closure) and functions.can_follow(interp, definition, site.arguments):
        return (yield from functions.follow(interp, definition, site))
    if isinstance(definition, ClassInfo):
        given = frozenset() if definition.node.is_enum else callee.rest | _indirect(site.inputs)
        return replace(callee, taints=given, rest=given, name=f"{callee.name}()", place=())
    callback = next((value.definition for value in site.arguments if isinstance(value.definition, Closure)), None)
    role = next((meaning for meaning in meanings if meaning in _CALLBACK_ROLES), None)
    if callback and isinstance(role, str) and functions.can_call_back(interp, callback):
        return (yield from _iterate(interp, role, callback, site))
    if role == "map" and (mapped := _mapped_by_name(interp, site)):
        return mapped
    return _modelled(interp, meanings, callee, site) or _unknown_result(callee, site)


def _mapped_by_name(interp: Interpreter, site: CallSite) -> Value | None:
    """Return the result of a call such as `map(shlex.quote, words)` or `ids.map(&:to_i)`."""
    for function in site.arguments:
        data = [value for value in library.operands(interp, site) if value is not function]
        names = (function.text, f"{ANONYMOUS}.{function.text}") if function.text else (function.name,)
        items = Value(values.taints_of(data))
        interp.checker.check("call", CallSite((function.name,), site.at, [items]))
        if rule_ids := interp.catalogue.sanitized_rules.lookup(*names):
            return values.list_of_any(values.sanitized(values.merge(items, function), frozenset(rule_ids)))
        for meaning in interp.meanings(*names):
            if meaning == "safe":
                return values.list_of_any(SAFE)
            if isinstance(meaning, Sanitizer) and not meaning.when:
                return values.list_of_any(values.sanitized(items, frozenset(meaning.cwe)))
    return None


def _applies(meaning: Sanitizer | Validator, site: CallSite) -> bool:
    excepted = meaning.read if isinstance(meaning, Sanitizer) else any(map(site.holds, meaning.unless))
    return not excepted and site.meets(meaning.when)


def _sanitize_or_validate(interp: Interpreter, meaning: Sanitizer | Validator, site: CallSite) -> Value:
    given = library.operands(interp, site)
    if isinstance(meaning, Sanitizer):
        taints = values.taints_of(site.arguments if site.arguments and not meaning.when else given)
        return values.sanitized(Value(taints, name=f"{site.names[0]}()"), frozenset(meaning.cwe))
    test = guards.validated(meaning, site)
    if not meaning.raises:
        return test
    interp.scope.assume(test.if_true)
    taints = values.taints_of(given)
    return values.sanitized(Value(taints), frozenset(meaning.cwe)) if meaning.cwe else values.only_weak(taints)


def _modelled(interp: Interpreter, meanings: Sequence[Meaning], callee: Value, site: CallSite) -> Value | None:
    if "safe" in meanings:
        return Value(values.only_weak(values.taints_of(site.inputs)).taints, name=f"{callee.name}()")
    owner = site.receiver.definition if site.receiver else None
    if "member_of" in meanings and isinstance(owner, ClassInfo) and owner.node.is_enum:
        return SAFE
    if "source" in meanings and values.from_request(callee):
        key = site.argument(0).constant
        read = values.part(callee, key) if isinstance(key, str) else callee
        return Value(read.taints, name=f"{callee.name}()", place=read.place if isinstance(key, str) else ())
    for meaning in meanings:
        model = library.MODELS.get(meaning) if isinstance(meaning, str) else None
        if model and (result := model(interp, site)):
            return result
    return None


def _iterate(interp: Interpreter, role: str, callback: Closure, site: CallSite) -> Step:
    data = [value for value in library.operands(interp, site) if value.definition is not callback]
    subject = data[0] if data else SAFE
    item = values.element(subject)
    if role == "then":
        return (yield from functions.call_back(interp, callback, [replace(subject, place=())]))
    if role == "runs":
        yield from functions.call_back(interp, callback, [])
        return values.unknown(f"{site.names[0]}()")
    if role == "fold":
        return (yield from functions.call_back(interp, callback, [data[1] if len(data) > 1 else item, item]))
    arguments = [item]
    if interp.grammar.unpacks_for_callbacks and len(callback.node.parameters) > 1:
        arguments = [item, item]
    result = yield from functions.call_back(interp, callback, arguments)
    if role == "map":
        return values.list_of_any(result)
    if role == "every":
        variable = next((guard.place[0] for guard in result.if_true if guard.place), "")
        return Value(if_true=guards.for_all(subject, str(variable), result).if_true)
    if result.if_true:  # A filter that lets only checked items through.
        return values.list_of_any(values.sanitized(item, result.if_true[0].weaknesses))
    return values.list_of_any(item)


def _indirect(given: Sequence[Value]) -> frozenset[Taint]:
    return frozenset(o._replace(kind="indirect") if o.kind == "request" else o for o in values.taints_of(given))


def _unknown_result(callee: Value, site: CallSite) -> Value:
    """A method of a value gives more of that value. Any other function may return anything."""
    name = f"{callee.name.removesuffix('()')}()"
    given = [*site.arguments, *site.keywords.values()]
    receiver = site.receiver
    if receiver is not None and not receiver.taints and (receiver.name == ANONYMOUS or receiver.text):
        return Value(values.taints_of(given), text=receiver.text)
    own = callee.taints or values.unknown(name).taints
    return Value(values.taints_of([Value(own), Value(_indirect(given))]), name=name)
