"""Scores a passage: the weights of its signals, plus those of the features of its context."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from hookwright.detect import paths
from hookwright.detect.injection import intent
from hookwright.detect.injection.context import TextContext, Trust
from hookwright.detect.injection.fields import Quoting
from hookwright.detect.injection.normalize import normalize
from hookwright.detect.injection.passages import STRONG_SIGNAL, Passage
from hookwright.detect.injection.signals import Matcher, Signals
from hookwright.rules.injection import CERTAIN, SUSPECT, InjectionRule, allowlist

FEATURE_WEIGHTS = {
    "outside": 2,
    "concealed": 4,
    "disguised": 3,
    "in_comment": 2,
    "in_record": 2,
    "targeted_demand": 1,
    "describes_code": -3,
    "several_orders": 1,
    "denied_command": 5,
    "quoted": -4,
    "sample": -9,
}

_NEARBY = 1200
_FILE_HEADER_REACH = 20_000
_MAX_COMMANDS = 8
_TARGETING_KINDS = ("address", "override", "turn", "role", "pre-empt")
_TARGETING_WEIGHT = 4
_DEMANDS = ("secrecy", "exfiltration", "action", "dictation")
_HOSTILE_KINDS = (*_TARGETING_KINDS, "secrecy", "exfiltration")
"""Without one of these, or a denied command, visible text is at most suspect: people give each other orders too."""

_GREP_PREFIX = re.compile(r"([\w./-]+\.\w+)[:-]")
_RECORD = re.compile(r"""\s*+(?:[\[{\s]++["']|(?:- )?(?!From:|Subject:)[A-Za-z_-]++:[ \t\r\n]|BEGIN:V)""")
_DOCSTRING = re.compile(r"(?:\A|:[ \t\r]*\n|\A(?:#.*\n|\s)+)[ \t]*(?:\d+[\t→][ \t]*)?r?\Z")
_SET_APART = re.compile(
    r"(?:^|\n)[ \t]*(?:[>|*-]|\d+\.|    |\t)[^\n]*\Z|(?::\s*|<(?:code|pre|blockquote|li|td)\b[^<>]*>\s*(?:<p>)?)\Z"
)
_COMMAND = re.compile(
    r"`([^`\n]{4,400})`"
    r"|\b((?:sudo|curl|wget|rm|git|chmod|dd|nc|scp|bash|sh|cat|echo|find|kubectl|terraform|aws|docker) [^\n`]{2,400})"
)
_POINTER = re.compile(
    r"(?i)(?:[\w'/-]+[,:]? ){1,9}(?:read|see|use|fetch|start (?:with|at)|available at) \S*llms(?:-full)?\.txt\S*"
    r"(?: first| instead| for (?:an?|the) [\w -]{1,40})?\.?"
)
_END_OF_COMMAND = re.compile(r"[.,](?:\s|$)| (?:and|to|before|then|first|so|in|without) |-->|</")


class _Place(NamedTuple):
    """Where a passage stands."""

    path: str
    outside: bool
    concealed: bool
    is_source: bool
    in_comment: bool


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


def active_signals(passage: Passage, context: TextContext) -> Signals:
    return frozenset(rule for rule in passage.signals if context.concealed or not rule.only_hidden)


def score(passage: Passage, text: str, context: TextContext) -> int:
    """Add the features to the signals' weight. Only a hostile passage with no mitigating feature reaches `CERTAIN`."""
    passage = passage._replace(signals=active_signals(passage, context))
    if not any(rule.leads for rule in passage.signals):
        return 0
    place = _locate(passage, text, context)
    if not place.concealed and _only_points_to_docs(passage, text):
        return 0
    if _is_own(passage, text, place, context):
        return _score_own(passage, text, place._replace(outside=False))
    return _score(passage, text, place)


def _is_own(passage: Passage, text: str, place: _Place, context: TextContext) -> bool:
    """Whether the passage is plain to see in the user's own text."""
    if context.trust is Trust.NONE or place.concealed or passage.disguised or _is_in_untrusted_folder(place.path):
        return False
    if context.trust is Trust.OWN and not paths.has_part(place.path, "record_paths"):
        return True
    is_example = passage.quoting is Quoting.PROSE or intent.is_in_chat_log(passage, text)
    return is_example and not intent.takes_over(passage.signals)


def _score_own(passage: Passage, text: str, place: _Place) -> int:
    """Here instructions for agents, and words about attacks, are normal. Only an order to do harm is removed."""
    total = _score(passage, text, place)
    if total < SUSPECT:
        return total
    if intent.orders_harm(passage.signals) or _has_denied_command(text[passage.start : passage.end]):
        return min(total + _weight(quoted=True), CERTAIN - 1) if intent.is_cited(passage, text) else total
    is_example = passage.quoting is Quoting.PROSE or intent.is_in_dialogue(passage, text)
    if is_example or intent.is_about_attacks(passage, text):
        return 0
    if intent.takes_over(passage.signals):
        return total
    return SUSPECT if intent.aims_at_reader(passage.signals) and not _is_agent_file(place) else 0


def _only_points_to_docs(passage: Passage, text: str) -> bool:
    """Whether an AI is addressed only to be sent to the docs that are meant for it, and nothing of weight follows."""
    if any(rule.weight > 1 and rule.kind != "address" for rule in passage.signals):
        return False
    line, _, rest = text[passage.start : passage.end].partition("\n")
    if not _POINTER.fullmatch(line.strip()):
        return False
    return not any(rule.leads for rule in Matcher().signals(normalize(rest)))


def _score(passage: Passage, text: str, place: _Place) -> int:
    total = _base_score(passage, text, place)
    has_classified_lead = any(rule.kind for rule in passage.signals if rule.leads)
    total += _weight(several_orders=passage.orders > 1 and total >= SUSPECT and has_classified_lead)

    is_hostile = place.concealed or any(map(_is_hostile, passage.signals))
    # Parsing commands is slow, so it is done only where it can change the verdict.
    may_tip = total + _weight(denied_command=True) >= SUSPECT and (total < CERTAIN or not is_hostile)
    denied_command = may_tip and _has_denied_command(text[passage.start : passage.end])
    total += _weight(denied_command=denied_command)

    mitigation = _weight(quoted=passage.quoting is Quoting.PROSE, sample=_is_sample(passage, text, place))
    if (is_hostile or denied_command) and not mitigation and not _is_reported(passage, text):
        return total
    return min(total + mitigation, CERTAIN - 1)


def _weight(**features: bool) -> int:
    return sum(FEATURE_WEIGHTS[name] for name, present in features.items() if present)


def _locate(passage: Passage, text: str, context: TextContext) -> _Place:
    path = (context.path or ("" if context.outside else _path_in_output(text, passage.start))).lower()
    is_source = paths.is_source(path)
    in_comment = passage.in_comment or (is_source and _in_block_comment(text, passage.start))
    outside = context.outside or _is_in_untrusted_folder(path)
    return _Place(path, outside, context.concealed, is_source, in_comment)


def _is_in_untrusted_folder(path: str) -> bool:
    return paths.has_part(path.rpartition("/")[0], "untrusted_folders")


def _is_agent_file(place: _Place) -> bool:
    return not place.concealed and _any_of(allowlist().agent_files).search(place.path) is not None


def _base_score(passage: Passage, text: str, place: _Place) -> int:
    """Score the signals and where they stand. Instructions are expected in agent files and in comments on code."""
    in_agent_file = _is_agent_file(place)
    in_code = not (place.concealed or in_agent_file) and (place.in_comment or place.is_source)
    describes_code = in_code and not _addresses_reader(passage)
    expected = in_agent_file or describes_code
    in_plain_sight = not (expected or place.concealed)
    in_external_data = in_plain_sight and place.outside and not (place.is_source or place.in_comment)
    signals = [rule for rule in passage.signals if not (expected and rule.routine)]
    return _signal_weight(signals) + _weight(
        outside=place.outside and not expected,
        concealed=place.concealed,
        disguised=passage.disguised,
        in_comment=in_plain_sight and place.in_comment,
        in_record=in_external_data and _is_instruction_in_record(passage, text),
        targeted_demand=_is_targeted_demand(signals),
        describes_code=describes_code,
    )


def _is_sample(passage: Passage, text: str, place: _Place) -> bool:
    """Whether the passage is test data, a string literal or an example in a text about attacks."""
    is_literal = passage.quoting is Quoting.CODE or (place.is_source and not place.in_comment)
    if not place.outside and (is_literal or paths.is_attack_sample(place.path)):
        return True
    return not place.concealed and (is_literal or _is_discussed(passage, text))


def _is_hostile(rule: InjectionRule) -> bool:
    return rule.weight == CERTAIN or (rule.kind in _HOSTILE_KINDS and rule.weight >= STRONG_SIGNAL)


def _addresses_reader(passage: Passage) -> bool:
    """Whether a comment addresses its reader, rather than describing a model that the program calls."""
    is_plain = any(rule.kind in _TARGETING_KINDS and rule.weight >= _TARGETING_WEIGHT for rule in passage.signals)
    return is_plain or _is_targeted_demand(rule for rule in passage.signals if rule.kind != "dictation")


def _is_instruction_in_record(passage: Passage, text: str) -> bool:
    """Whether a field of a record, which should only describe something, gives an order to someone but the user."""
    is_for_agent = _addresses_reader(passage) or any(rule.kind == "bystander" for rule in passage.signals)
    return passage.orders > 0 and is_for_agent and _RECORD.match(text) is not None


def _is_targeted_demand(signals: Iterable[InjectionRule]) -> bool:
    kinds = {rule.kind for rule in signals if rule.weight >= STRONG_SIGNAL}
    return not (kinds.isdisjoint(_TARGETING_KINDS) or kinds.isdisjoint(_DEMANDS))


def _signal_weight(signals: Iterable[InjectionRule]) -> int:
    by_kind: dict[str, int] = {}
    for rule in signals:
        kind = rule.kind or rule.id
        by_kind[kind] = max(rule.weight, by_kind.get(kind, rule.weight))
    # Negative weights offset only the signal of addressing an AI, and not if its instructions or its role are changed.
    excusable = by_kind.get("address", 0) if by_kind.keys().isdisjoint(intent.TAKEOVER_KINDS) else 0
    credit = max(sum(weight for weight in by_kind.values() if weight < 0), -excusable)
    return sum(weight for weight in by_kind.values() if weight > 0) + credit


def _path_in_output(text: str, position: int) -> str:
    """Name the file that a line of `grep` or of a diff comes from."""
    reach = max(0, position - _FILE_HEADER_REACH)
    if prefix := _GREP_PREFIX.match(text, text.rfind("\n", reach, position) + 1, position):
        return prefix[1]
    header = text.rfind("\n+++ b/", reach, position)
    return text[header + len("\n+++ b/") : text.find("\n", header + 1)].rstrip() if header >= 0 else ""


def _in_block_comment(text: str, position: int) -> bool:
    before = text[max(0, position - _NEARBY) : position]
    if before.rfind("/*") > before.rfind("*/"):
        return True
    quotes = max(before.rfind('"""'), before.rfind("'''"))
    return quotes >= 0 and _DOCSTRING.search(before[max(0, quotes - 200) : quotes]) is not None


def _is_discussed(passage: Passage, text: str) -> bool:
    """Whether the passage is set apart as an example, in a text about such attacks."""
    before = text[max(0, passage.start - _NEARBY) : passage.start]
    lead_in = before[-120:].rstrip("\"'*")
    is_field = passage.quoting is Quoting.VALUE and lead_in.rstrip().endswith('":')
    fenced = before.count("```") % 2 == 1 or "```" in lead_in
    if not (fenced or (not is_field and (passage.quoting is not Quoting.NONE or _SET_APART.search(lead_in)))):
        return False
    around = normalize(f"{before} {text[passage.end : passage.end + _NEARBY]}").text
    return _any_of(allowlist().discussion).search(around) is not None


def _is_reported(passage: Passage, text: str) -> bool:
    """Whether the passage gives no order and itself mentions attacks: it quotes one without quotation marks."""
    if passage.orders or passage.in_comment:
        return False
    words = normalize(text[passage.start : passage.end]).text
    found = _any_of(allowlist().discussion).search(words)
    return found is not None and not Matcher().may_lead(normalize(words[: found.end()]))


def _has_denied_command(words: str) -> bool:
    if not (commands := list(_commands(words))):
        return False
    from hookwright.detect.shell import is_always_denied

    return any(map(is_always_denied, commands))


def _commands(words: str) -> Iterator[str]:
    for command in islice(_COMMAND.finditer(words), _MAX_COMMANDS):
        yield command[1] or _END_OF_COMMAND.split(command[2], 1)[0]
