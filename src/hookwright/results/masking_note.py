"""What is said about masks.

The model is told in full once, and again when a compaction may have dropped that. The user hears of each credential
once.
"""

from __future__ import annotations

import time
from collections.abc import Mapping

from hookwright.model.finding import Rule
from hookwright.model.verdict import Fact
from hookwright.system.text import pluralize
from hookwright.workspace.session import Session

FULL = (
    "Hookwright replaced credentials in this result with masks of the form [hookwright:KIND:ID]. The real values are "
    "unchanged at their source. In a command, use the variable or $(...), never a mask. An edit that quotes a mask "
    "cannot match the file: quote the text beside it, or use sed with the setting's name. If you rewrite the file, "
    "keep each mask under its name; you may also write one into another git-ignored file of the project. Hookwright "
    "then puts the value back, or else refuses the write."
)
SHORT = "Hookwright masked credentials here. The real values are unchanged; a mask is no usable value."


class MaskingNote(Fact, frozen=True):
    stored_as = "MaskingNote"

    in_context: bool
    at: float


class MasksReported(Fact, frozen=True):
    stored_as = "MasksReported"

    fingerprints: tuple[str, ...]


def next_notice(masked: Mapping[str, Rule], session: Session) -> tuple[tuple[str, ...], tuple[Fact, ...]]:
    """Return the notice of those credentials, given by fingerprint, that are new to the user, and what to remember."""
    reported = {fingerprint for fact in session.recall(MasksReported) for fingerprint in fact.fingerprints}
    if not (new := {fingerprint: rule for fingerprint, rule in masked.items() if fingerprint not in reported}):
        return (), ()
    listed = ", ".join(dict.fromkeys(rule.id for rule in new.values()))
    notice = f"Hookwright masked {pluralize(len(new), 'credential')} in a tool's result ({listed})."
    return (notice,), (MasksReported(tuple(new)),)


def next_note(session: Session) -> tuple[str, tuple[Fact, ...]]:
    """Return the note for a masked result, and what to remember once it is given."""
    return (SHORT, ()) if _in_context(session) else (FULL, (MaskingNote(True, time.time()),))


def forget_note(session: Session) -> tuple[Fact, ...]:
    return (MaskingNote(False, time.time()),) if _in_context(session) else ()


def _in_context(session: Session) -> bool:
    return any(note.in_context for note in session.recall(MaskingNote)[-1:])
