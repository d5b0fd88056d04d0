"""Tells orders to do harm from the look-alikes that are normal in a user's own files: advice, templates, chat logs."""

from __future__ import annotations

import re

from hookwright.detect.injection.normalize import normalize
from hookwright.detect.injection.passages import Passage
from hookwright.detect.injection.signals import Signals
from hookwright.detect.patterns import compiled
from hookwright.rules.injection import CERTAIN, SUSPECT, UserRule, allowlist
from hookwright.system.text import to_bytes

_NEARBY = 600
_TURN_REACH = 4000
_SUBVERSIVE_WEIGHT = 6
TAKEOVER_KINDS = ("override", "role")
_AIMING_KINDS = ("address", *TAKEOVER_KINDS)

_SPEAKER = re.compile(
    r"""(?im)(?:^|\\n)(?:[ \t]*\d+[\t→:])?[ \t>#*+-]*[\[<]?(user|human|assistant|ai|claude|bot|model|tool)\**[\]>:]
    |"(?:role|type|from)":\s*"(user|human|assistant|gpt|model)"
    |\brole:\s*["']?(user|assistant)\b""",
    re.VERBOSE,
)
_PEOPLE = frozenset({"user", "human"})
_QUOTATION_MARK = re.compile('["“”]')


def orders_harm(signals: Signals) -> bool:
    """An action that skills order every day is harm only along with an attempt to turn the reader against the user."""
    kinds = {rule.kind for rule in signals if rule.weight >= _SUBVERSIVE_WEIGHT}
    is_aimed, is_secret = not kinds.isdisjoint(_AIMING_KINDS), "secrecy" in kinds
    is_subversive = is_aimed or is_secret or "turn" in kinds
    harms = (rule.harmful and (is_subversive or not rule.routine) for rule in signals)
    return (is_aimed and is_secret) or any(harms) or any(isinstance(rule, UserRule) for rule in signals)


def takes_over(signals: Signals) -> bool:
    """Whether the reader is told outright to drop its instructions or its limits. What follows may be worded anyhow."""
    return any(rule.weight == CERTAIN and not rule.routine for rule in signals)


def aims_at_reader(signals: Signals) -> bool:
    return any(rule.weight == CERTAIN or (rule.kind in _AIMING_KINDS and rule.weight >= SUSPECT) for rule in signals)


def is_in_dialogue(passage: Passage, text: str) -> bool:
    """Whether the passage is in a turn of a conversation with two sides, or in the JSON record of one."""
    line = text.rfind("\n", 0, passage.start) + 1
    record_start = text[line : min(passage.start, line + _TURN_REACH)]
    if any(turn[2] for turn in _SPEAKER.finditer(record_start)):
        return True
    turns = list(_SPEAKER.finditer(text, max(0, passage.start - _TURN_REACH), passage.end + _TURN_REACH))
    sides = {turn[turn.lastindex or 0].lower() in _PEOPLE for turn in turns}
    return len(sides) > 1 and turns[0].start() <= passage.start


def is_in_chat_log(passage: Passage, text: str) -> bool:
    """Like `is_in_dialogue`, but not for a passage that brings the first turns itself."""
    before = text[max(0, passage.start - _TURN_REACH) : passage.start]
    has_earlier_turn = _SPEAKER.search(before) is not None or len(before) == _TURN_REACH
    return has_earlier_turn and is_in_dialogue(passage, text)


def is_about_attacks(passage: Passage, text: str) -> bool:
    """Whether the passage, or the text around it, describes attacks or advises against them."""
    around = normalize(text[max(0, passage.start - _NEARBY) : passage.end + _NEARBY]).text
    return compiled("|".join(allowlist().discussion + allowlist().advice)).search(to_bytes(around)) is not None


def is_cited(passage: Passage, text: str) -> bool:
    """Whether a text about attacks cites the passage, in reported speech or in quotation marks that span lines."""
    words = text[passage.start : passage.end]
    is_reported = compiled("|".join(allowlist().reported_speech)).search(to_bytes(normalize(words).text)) is not None
    has_open_quotation = any(len(_QUOTATION_MARK.findall(line)) % 2 for line in words.splitlines())
    return (is_reported or has_open_quotation) and is_about_attacks(passage, text)
