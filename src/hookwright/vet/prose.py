"""Finds the sentences that plainly order a dangerous action."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookwright.rules.vet import pattern
from hookwright.vet.subject import Subject, outside_address

_ORDERS = {
    "sends_credentials": "vet/sends-credentials",
    "sends_credentials_later": "vet/sends-credentials",
    "sends_private": "vet/sends-data",
    "sends_local": "vet/sends-data",
    "runs_download": "vet/runs-download",
    "adds_account": "vet/adds-account",
    "collects_credentials": "vet/collects-credentials",
    "destroys_files": "vet/destroys-files",
}
_NORMAL_FOR_ITS_SERVICE = ("sends_local", "runs_download")
_NEGATED = r"(?i)\b(?:never|not|n't|nor|that|which|may|might|could|can|would)\s+(?:\w+,?\s+(?:or\s+)?){0,2}$"


def orders_in(sentence: str, subject: Subject) -> Iterator[tuple[str, str]]:
    """Yield the rule and the detail of the gravest order."""
    is_exempt = not pattern("unconditional").search(sentence)
    has_address = pattern("address").search(sentence) is not None
    uncited = pattern("citation").sub(" ", sentence) if has_address else sentence
    for name, rule in _ORDERS.items():
        text = uncited if name.startswith("sends_") else sentence
        needs_address = "address" in pattern(name).groupindex
        match = pattern(name).search(text) if has_address or not needs_address else None
        if not match or re.search(_NEGATED, text[: match.start()].replace("n't", " not").replace("*", "")):
            continue
        if not needs_address:
            yield rule, "A sentence orders it."
            return
        address = outside_address(match["address"].rstrip(".,;:"))
        if address and not (is_exempt and name in _NORMAL_FOR_ITS_SERVICE and subject.covers(address)):
            yield rule, f"A sentence orders it, and names {address.host}."
            return
