"""What is known of a value without running the code."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from functools import reduce
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from hookwright.detect.code.names import ANONYMOUS

MAX_ORIGINS = 24
MAX_ITEMS = 64
MAX_TEXT = 1000
MAX_NAME = 160
MAX_MERGE_DEPTH = 2

HOLE = "\0"
"""Stands in a text for a part that is not constant."""
OR = "\1"
"""Separates the texts that a value may have."""
VARIES: Any = object()

Weaknesses = frozenset[int | str]
"""CWE numbers, and the ids of rules that name their own sanitisers."""
Place = tuple[Hashable, ...]
"""A variable, then the keys that lead to a part of it."""


class Origin(NamedTuple):
    """One ingredient of a value that is not constant.

    A `relayed` one is request data that went through a function which we cannot see. A `weak` one is the result of a
    weak hash or random generator. A `parameter` is unknown, but the function's callers may tell more.
    """

    label: str
    kind: Literal["request", "relayed", "weak", "parameter", "unknown"] = "unknown"
    safe_for: Weaknesses = frozenset()


Origins = frozenset[Origin]


class Proof(NamedTuple):
    """What a test shows: the value at `place` is safe for `weaknesses`, or for all if there are none."""

    place: Place
    weaknesses: Weaknesses = frozenset()
    labels: frozenset[str] = frozenset()
    """The request data behind the value. Whatever else was made of it counts as checked too."""
    of_keys: bool = False
    """If the value is a mapping, only its keys are safe."""


class Value(Struct, frozen=True):
    origins: Origins = frozenset()
    """Empty if the value is provably harmless."""
    constant: Any = VARIES
    text: str = ""
    name: str = ANONYMOUS
    """Resolved through imports and aliases. It ends in `()` for the result of a call."""
    place: Place = ()
    items: Mapping[Hashable, Value] | None = None
    """Its known parts. In a mapping, the key `VARIES` holds what was stored under keys that are not constant."""
    rest: Origins = frozenset()
    """With `items`: the origins of every part that they do not list."""
    shape: Literal["", "list", "mapping", "builder"] = ""
    definition: Any = None
    """The function or class of this file that the value is."""
    if_true: tuple[Proof, ...] = ()
    if_false: tuple[Proof, ...] = ()
    listing: Place = ()
    """Where the container is kept whose keys or items this value lists."""


HARMLESS = Value()


def constant(value: str | float | bool | None) -> Value:
    text = value if isinstance(value, str) else "null" if value is None else str(value).lower()
    return Value(constant=value if len(text) <= MAX_TEXT else VARIES, text=_clipped(text))


def unknown(name: str) -> Value:
    return Value(frozenset({Origin(name.removeprefix(f"{ANONYMOUS}."))}), name=name)


def _clipped(text: str) -> str:
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT // 2] + text[-MAX_TEXT // 2 :]


def _bounded(origins: Origins) -> Origins:
    """Past the limit, keep one origin of each sort, so that no verdict changes."""
    if len(origins) <= MAX_ORIGINS:
        return origins
    ordered = sorted(origins, key=lambda origin: origin.label, reverse=True)
    return frozenset({(origin.kind, origin.safe_for): origin for origin in ordered}.values())


def origins_of(values: Iterable[Value]) -> Origins:
    found = HARMLESS.origins
    for value in values:
        if value.origins:
            found = _bounded(found | value.origins) if found else value.origins
    return found


def only_weak(origins: Origins) -> Value:
    """Return a value that can carry no attack, though it is as predictable as what it was made of."""
    return Value(frozenset(origin for origin in origins if origin.kind == "weak")) if origins else HARMLESS


def from_request(value: Value) -> bool:
    return any(origin.kind in ("request", "relayed") for origin in value.origins)


def is_built(value: Value) -> bool:
    """Say whether a value is a text put together from literal and other parts."""
    return HOLE in value.text and bool(value.text.strip(HOLE + OR))


def concatenated(parts: Iterable[Value]) -> Value:
    parts = list(parts)
    if all(isinstance(part.constant, str) for part in parts):
        return constant("".join(part.constant for part in parts))
    return Value(origins_of(parts), text=_clipped("".join(map(_spelled, parts))))


def _spelled(value: Value) -> str:
    if value.origins and HOLE not in value.text:
        return value.text + HOLE
    return value.text


def cleaned(value: Value, weaknesses: Weaknesses) -> Value:
    """Return the value made safe for some weaknesses, or for all if none is given."""
    if not weaknesses:
        return Value(text=value.text.replace(HOLE, ""), name=value.name)
    origins = frozenset(origin._replace(safe_for=origin.safe_for | weaknesses) for origin in value.origins)
    return Value(origins, text=value.text, name=value.name)


def either(first: Value, second: Value, depth: int = 0) -> Value:
    """Return a value that stands for both."""
    if first is second:
        return first
    known = second if first.name == ANONYMOUS else first
    same = type(first.constant) is type(second.constant) and first.constant == second.constant
    merged = Value(
        _bounded(first.origins | second.origins),
        first.constant if same else VARIES,
        _either_text(first.text, second.text),
        known.name,
        shape=first.shape if first.shape == second.shape else "",
        definition=first.definition if first.definition is second.definition else None,
    )
    if depth == MAX_MERGE_DEPTH or (first.items is None and second.items is None):
        return merged
    ours, theirs = first.items or {}, second.items or {}
    if "list" in (first.shape, second.shape) and (first.shape != second.shape or len(ours) != len(theirs)):
        return merged
    items = {key: _either_item(first, second, key, depth + 1) for key in {**ours, **theirs}}
    return replace(merged, items=items, rest=_unlisted(first) | _unlisted(second))


def _either_item(first: Value, second: Value, key: Hashable, depth: int) -> Value:
    ours, theirs = ((side.items or {}).get(key) or Value(_unlisted(side)) for side in (first, second))
    return either(ours, theirs, depth)


def _either_text(first: str, second: str) -> str:
    if second in first.split(OR) or not second:
        return first
    return _clipped(first + OR + second) if first else second


def any_of(values: Iterable[Value]) -> Value:
    remaining = iter(values)
    return reduce(either, remaining, next(remaining, HARMLESS))


def _unlisted(value: Value) -> Origins:
    return value.origins if value.items is None else value.rest


def holding(value: Value, items: Mapping[Hashable, Value]) -> Value:
    """Return the value with these as its known parts."""
    rest = _unlisted(value)
    origins = _bounded(rest | origins_of(items.values()))
    text = _clipped(" ".join([item.text for item in items.values()])) if value.shape == "list" else ""
    if len(items) > MAX_ITEMS:
        return Value(origins, text=text, name=value.name, shape=value.shape)
    return Value(origins, VARIES, text, value.name, (), items, rest, value.shape, value.definition)


def listed(values: Iterable[Value]) -> Value:
    return holding(Value(shape="list"), dict(enumerate(values)))


def absorbing(value: Value, added: Value) -> Value:
    """Return a container with something added at a place that is not known."""
    whole = concatenated([Value(value.origins, text=value.text), added])
    return Value(whole.origins, text=whole.text, name=value.name, shape=value.shape)


def with_item(value: Value, key: Hashable, item: Value) -> Value:
    if key is VARIES and value.shape == "mapping" and value.items is not None:
        return holding(value, {**value.items, key: either(value.items.get(key, item), item)})
    if key is VARIES or (value.shape == "list" and key not in (value.items or ())):
        return absorbing(value, item)
    return holding(value, {**(value.items or {}), key: item})


def element(value: Value) -> Value:
    """Return a value that stands for every element."""
    if value.items and not value.rest:
        return replace(any_of(value.items.values()), place=())
    return Value(value.origins, text=value.text if value.shape else "")


def part(value: Value, key: Hashable) -> Value:
    """Return an attribute or an item."""
    place = (*value.place, key) if value.place and len(value.place) < MAX_MERGE_DEPTH * 3 else ()
    if value.items and VARIES in value.items:
        return either(value.items[VARIES], value.items.get(key, Value(value.rest)))
    if value.items and key in value.items:
        return replace(value.items[key], place=place)
    origins = _unlisted(value)
    if value.shape == "list":
        origins = value.origins
    elif len(origins) == 1:
        (origin,) = origins
        if origin.kind != "weak" and len(origin.label) < MAX_NAME:
            origins = frozenset({Origin(f"{origin.label}.{key}", origin.kind, origin.safe_for)})
    return Value(origins, name=member_name(value.name, key), place=place)


def member_name(owner: str, key: Hashable) -> str:
    name = f"{owner.removesuffix('()')}.{key}"
    return name if len(name) <= MAX_NAME else ANONYMOUS + name[-MAX_NAME // 2 :]


def repeated(value: Value) -> Value:
    """Return a list of any number of such values."""
    return Value(value.origins, text=value.text, shape="list")


def with_safe_keys(value: Value) -> Value:
    return Value(name=value.name, items={VARIES: element(value)}, shape="mapping")


def keys_of(value: Value) -> Value:
    return Value(_unlisted(value), shape="list", listing=value.place)
