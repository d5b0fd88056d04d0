"""Models of the library functions that move data about. The vocabulary says which names play each role."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from msgspec.structs import replace

from hookwright.detect.code import operators, proofs, values
from hookwright.detect.code.expressions import item_of
from hookwright.detect.code.machine import Machine
from hookwright.detect.code.names import module_name
from hookwright.detect.code.sites import Site
from hookwright.detect.code.values import HARMLESS, VARIES, Origin, Value

TEMPLATE_INJECTION = 1336

Model = Callable[[Machine, Site], Value | None]
"""Returns the call's result, or None if the call is not of the kind that it models."""


def operands(machine: Machine, site: Site) -> list[Value]:
    """Return the data that a call works on: its arguments, after the receiver unless that is a module or class."""
    receiver = site.receiver
    is_namespace = receiver is not None and "namespace" in machine.meanings(receiver.name)
    return [*([receiver] if receiver and not is_namespace else []), *site.arguments, *site.keywords.values()]


def _result_name(site: Site) -> str:
    return f"{site.names[0]}()"


def _pure(machine: Machine, site: Site) -> Value:
    given = operands(machine, site)
    text = given[0].text if given else ""
    return Value(values.origins_of(given), text=text, name=_result_name(site))


def _same(machine: Machine, site: Site) -> Value | None:
    given = operands(machine, site)
    return given[0] if given else None


def _recased(machine: Machine, site: Site) -> Value | None:
    """The result keeps the place of the original, so that a check of the one counts for the other."""
    given = operands(machine, site)
    return replace(given[0], constant=VARIES) if len(given) == 1 else None


def _first(machine: Machine, site: Site) -> Value | None:
    given = operands(machine, site)
    return Value(given[0].origins, text=given[0].text, name=_result_name(site)) if given else None


def _refill(_machine: Machine, site: Site) -> Value | None:
    return values.repeated(site.arguments[-1]) if site.arguments else None


def _lookup(_machine: Machine, site: Site) -> Value | None:
    if site.receiver and (site.receiver.shape or any(origin.kind == "request" for origin in site.receiver.origins)):
        return None
    return values.unknown(_result_name(site))


def _module(_machine: Machine, site: Site) -> Value | None:
    name = site.argument(0).constant
    return values.unknown(module_name(name)) if isinstance(name, str) else None


def _exit(machine: Machine, _site: Site) -> Value:
    machine.scope.ended = True
    return HARMLESS


def _read_file(machine: Machine, site: Site) -> Value | None:
    if values.origins_of(operands(machine, site)[:1]):
        return None
    return values.cleaned(values.unknown(_result_name(site)), frozenset({TEMPLATE_INJECTION}))


def _new_list(machine: Machine, site: Site) -> Value:
    if len(site.arguments) == 1 and not isinstance(site.arguments[0].constant, str):
        given = machine.iterated(site.arguments[0])
        return (
            replace(given, place=()) if given.shape else values.repeated(given) if given.origins else values.listed([])
        )
    return values.listed(site.arguments)


def _new_mapping(_machine: Machine, site: Site) -> Value:
    if len(site.arguments) == 1 and site.arguments[0].shape == "mapping" and not site.keywords:
        return replace(site.arguments[0], place=())
    return values.holding(Value(values.origins_of(site.arguments), shape="mapping"), dict(site.keywords.items()))


def _new_builder(_machine: Machine, site: Site) -> Value:
    return replace(values.concatenated(site.arguments), constant=VARIES, shape="builder")


def _changed(machine: Machine, target: Value, value: Value) -> Value:
    machine.scope.write(target.place, value)
    return replace(value, place=target.place)


def _append(machine: Machine, site: Site) -> Value | None:
    target, *added = operands(machine, site) or [HARMLESS]
    if target.shape == "list" and target.items is not None and len(added) == 1:
        return _changed(machine, target, values.listed([*target.items.values(), *added]))
    return _merge(machine, site)


def _merge(machine: Machine, site: Site) -> Value | None:
    target, *added = operands(machine, site) or [HARMLESS]
    if not (target.shape or target.text or not target.origins):
        return None
    if target.shape == "mapping" and all(value.items is not None and not value.rest for value in site.arguments):
        entries = [value.items or {} for value in (target, *site.arguments)]
        merged: dict[Hashable, Value] = {key: item for items in entries for key, item in items.items()}
        return _changed(machine, target, values.holding(target, {**merged, **dict(site.keywords.items())}))
    return _changed(machine, target, values.absorbing(target, values.concatenated(added)))


def _key(given: list[Value]) -> Hashable:
    keys = tuple(value.constant for value in given)
    return VARIES if VARIES in keys else keys[0] if len(keys) == 1 else keys


def _put(machine: Machine, site: Site) -> Value | None:
    if site.receiver is None or len(site.arguments) < 2 or not site.receiver.shape:
        return None
    *keys, item = site.arguments
    return _changed(machine, site.receiver, values.with_item(site.receiver, _key(keys), item))


def _get(machine: Machine, site: Site) -> Value | None:
    owner = site.receiver
    if owner is None or not site.arguments:
        return None
    if owner.items and (key := _key(list(site.arguments))) in owner.items:
        return values.part(owner, key)
    if owner.origins and not owner.shape and not any(origin.kind == "request" for origin in owner.origins):
        return None
    key, *defaults = site.arguments
    found = item_of(machine, owner, key) if key.constant is VARIES or owner.text else values.part(owner, key.constant)
    return replace(values.any_of([found, *defaults]), place=found.place, if_true=found.if_true)


def _remove(machine: Machine, site: Site) -> Value | None:
    owner = site.receiver
    if owner is None or owner.shape != "list" or not owner.items:
        return _get(machine, site)
    items = list(owner.items.values())
    position = site.argument(0).constant if site.arguments else 0 if site.names[0].endswith("shift") else -1
    if type(position) is not int or not -len(items) <= position < len(items):
        return values.element(_changed(machine, owner, values.absorbing(owner, HARMLESS)))
    removed = items.pop(position)
    _changed(machine, owner, values.listed(items))
    return removed


def _join(machine: Machine, site: Site) -> Value:
    given = [Value(value.origins, text=value.text) for value in map(machine.iterated, operands(machine, site))] or [
        HARMLESS
    ]
    return replace(operators.joined(machine, given), name=_result_name(site))


def _format(machine: Machine, site: Site) -> Value | None:
    given = operands(machine, site)
    return operators.formatted(machine, given[0], given[1:]) if given else None


def _print_into(machine: Machine, site: Site) -> Value | None:
    target = site.argument(0)
    if target.shape != "builder":
        return None
    return _changed(
        machine, target, values.absorbing(target, operators.formatted(machine, site.argument(1), site.arguments[2:]))
    )


def _keys(machine: Machine, site: Site) -> Value | None:
    given = operands(machine, site)
    return values.keys_of(given[0]) if given else None


def _pairs(key: Value, item: Value) -> Value:
    return values.listed([values.listed([key, item])])


def _entries(machine: Machine, site: Site) -> Value | None:
    given = operands(machine, site)
    return _pairs(values.element(values.keys_of(given[0])), values.element(given[0])) if given else None


def _numbered(_machine: Machine, site: Site) -> Value:
    return _pairs(HARMLESS, values.element(site.argument(0)))


def _contains(machine: Machine, site: Site) -> Value | None:
    given = operands(machine, site)
    return operators.contains(machine, given[0], given[1]) if len(given) > 1 else None


def _within(machine: Machine, site: Site) -> Value | None:
    given = operands(machine, site)
    return operators.contains(machine, given[1], given[0]) if len(given) > 1 else None


def _equals(machine: Machine, site: Site) -> Value | None:
    given = operands(machine, site)
    return proofs.equality(given[0], given[1]) if len(given) == 2 else None


def _decode_into(machine: Machine, site: Site) -> Value | None:
    """Go's way to return data: through pointers."""
    given = values.origins_of(operands(machine, site)) or frozenset({Origin(site.names[0])})
    for target in site.arguments:
        machine.scope.write(target.place, Value(given))
    return HARMLESS


MODELS: dict[str, Model] = {
    "module": _module,
    "exit": _exit,
    "read_file": _read_file,
    "same": _same,
    "list": _new_list,
    "mapping": _new_mapping,
    "builder": _new_builder,
    "append": _append,
    "merge": _merge,
    "put": _put,
    "get": _get,
    "remove": _remove,
    "join": _join,
    "format": _format,
    "print_into": _print_into,
    "decode_into": _decode_into,
    "keys": _keys,
    "entries": _entries,
    "numbered": _numbered,
    "contains": _contains,
    "within": _within,
    "equals": _equals,
    "recased": _recased,
    "first": _first,
    "refill": _refill,
    "pure": _pure,
    "lookup": _lookup,
}
