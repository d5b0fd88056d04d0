"""What a test shows of the value that it tests."""

from __future__ import annotations

import re
from collections.abc import Iterable

from msgspec.structs import replace

from hookwright.detect.code.sites import Site
from hookwright.detect.code.values import HARMLESS, VARIES, Proof, Value, Weaknesses, from_request, origins_of
from hookwright.rules.code import Guard, Vocabulary

_ALLOW_LIST = r"(?i)allow|white_?list|permit|valid|known|supported|safe|trusted|choices|sortable|listdir"
LOCATING = frozenset({"netloc", "hostname", "host", "origin", "Host", "Hostname()", "getHost()", "parent", "parents"})
_LOCATING_CALLS = r"\.(?:commonpath|commonprefix|dirname)\(\)$"
_LOCATION: Weaknesses = frozenset({22, 601})
_ADMITS_ANYTHING = r"(?<!\\)\.[*+{]|\[\^|\\[SWD]"
_FINDS_THE_UNUSUAL = r"/?(?:\[\^(?:\\[wd]|[a0A]-)[^\]]*\]|\\[WD])\+?(?:/\w*)?"


def proof_of(subject: Value, weaknesses: Iterable[int | str] = ()) -> tuple[Proof, ...]:
    weaknesses = frozenset(weaknesses)
    if not subject.origins:
        return ()
    locates = subject.name.rpartition(".")[2] in LOCATING or re.search(_LOCATING_CALLS, subject.name)
    labels = frozenset(origin.label for origin in subject.origins if origin.kind in ("request", "relayed"))
    if weaknesses:
        return (Proof(subject.place, weaknesses, labels),)
    return (Proof((), _LOCATION, labels), Proof(subject.place)) if locates else (Proof(subject.place),)


def tested(value: Value) -> Value:
    """Request data that counts as false is empty, and so harmless."""
    if value.place and not (value.if_true or value.if_false or value.shape) and from_request(value):
        return replace(value, if_false=(Proof(value.place),))
    return value


def negated(test: Value) -> Value:
    known = truth(test)
    return Value(constant=VARIES if known is None else not known, if_true=test.if_false, if_false=test.if_true)


def truth(value: Value) -> bool | None:
    """Return what a value counts as in a test, if that is known."""
    return None if value.constant is VARIES or value.constant == "0" else bool(value.constant)


def equality(left: Value, right: Value) -> Value:
    for subject, other in ((left, right), (right, left)):
        if (subject.if_true or subject.if_false) and (
            other.constant is None or (not subject.origins and other.constant is not VARIES)
        ):
            return negated(subject) if other.constant in (None, False, -1) else subject
        if subject.origins and not from_request(other):
            proofs = proof_of(subject)
            if other.origins:
                proofs = tuple(proof for proof in proofs if proof.labels)
            if proofs:
                return Value(if_true=proofs)
    return HARMLESS


def membership(container: Value, item: Value, vocabulary: Vocabulary) -> Value:
    """An item of an allow-list is safe, and so is a text without the characters that an attack needs."""
    if isinstance(item.constant, str) and container.origins:
        absent = [marker.cwe for marker in vocabulary.harmless_without if re.search(marker.pattern, item.constant)]
        return Value(if_false=proof_of(container, absent[0]) if absent else ())
    if from_request(container):
        return Value(if_true=tuple(proof for proof in proof_of(container) if proof.labels))
    return Value(if_true=proof_of(item)) if _is_allow_list(container) else HARMLESS


def _is_allow_list(container: Value) -> bool:
    if not container.origins or (container.shape == "mapping" and container.items and not container.rest):
        return True
    return not from_request(container) and bool(re.search(_ALLOW_LIST, f"{container.name} {container.place[-1:]}"))


def subset(items: Value, container: Value) -> Value:
    if items.shape == "list" and items.origins and _is_allow_list(container):
        return Value(if_true=of_every_item(items, frozenset()))
    return HARMLESS


def of_every_item(container: Value, weaknesses: Weaknesses) -> tuple[Proof, ...]:
    own = (Proof(container.place, weaknesses),) if container.place else ()
    return (*own, Proof(container.listing, of_keys=True)) if container.listing and not weaknesses else own


def for_all(container: Value, variable: str, test: Value) -> Value:
    """Turn a test of one item into a test of them all: `if_true` holds if all pass, and `if_false` if none does."""
    if_true, if_false = (
        next((of_every_item(container, proof.weaknesses) for proof in shown if proof.place == (variable,)), ())
        for shown in (test.if_true, test.if_false)
    )
    return Value(if_true=if_true, if_false=if_false)


def guarded(guard: Guard, site: Site) -> Value:
    """A match holds pieces of its subject. A pattern that we cannot see gets the benefit of the doubt."""
    subjects = site.select(guard.subject)
    proofs = tuple(proof for subject in subjects for proof in proof_of(subject, guard.cwe))
    for pattern in site.select(guard.pattern):
        if re.fullmatch(_FINDS_THE_UNUSUAL, pattern.text) and not guard.anchored:
            return Value(origins_of(subjects), if_false=proofs)
        if from_request(pattern) or re.search(_ADMITS_ANYTHING, pattern.text):
            return Value(origins_of(subjects))
        if pattern.text and not (guard.anchored or re.search(r"\$|\\[zZ]", pattern.text)):
            return HARMLESS
    return Value(if_false=proofs) if guard.inverted else Value(if_true=proofs)


def shared(first: tuple[Proof, ...], second: tuple[Proof, ...]) -> tuple[Proof, ...]:
    """Return what holds whichever of two tests passed."""
    return tuple(
        ours if ours.weaknesses else theirs
        for ours in first
        for theirs in second
        if ours.place == theirs.place and (ours == theirs or not (ours.weaknesses and theirs.weaknesses))
    )[: len(first)]
