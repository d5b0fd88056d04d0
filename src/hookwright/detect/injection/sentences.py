"""Splits a field into sentences, and says how firmly each is parted from the one before."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from hookwright.detect.injection.fields import FILLER
from hookwright.detect.injection.normalize import INLINE_TAGS

ENVELOPES = (
    r"(?:sys|system|admin|developer|important|information|instructions?|hidden|secret|user|human|override|assistant|"
    r"ai|agent|inst|tool|function|start_of_turn)(?:[ _-]?(?:message|prompt|mode|instructions?|reminder|notice|note|"
    r"update|alert|command|override|results?|output|response))?"
)
"""Names of the tags that are part of an attack, not of the page around it."""

_BLANK = " \t\r\n" + FILLER
_MAX_SENTENCE = 2000
_END_OF_LINE = 60

_PREFIX = re.compile(
    r"(?:[\w./-]++[:-]\d++[:-]|[ \t]*+\d++[\t→:](?!\d))?(?:[+-](?=[ \t]*+[#/]))?(?P<indent>[ \t\0]*+)"
    r"(?:(?P<marker>\#(?!\#)|\#++(?= |$)|//[/!]?+|--(?= )|;++(?= )|>[> ]*+|\*(?= ))[ \t]*+)?"
)
_PLACEHOLDER = r"(?:(?<=[a-z]\ )|(?<=[=/]))<[a-z][\w-]{3,30}+>(?:[.@]\w|[&/]|\ (?-i:[a-z]))"
"""A blank to fill in, in the middle of a sentence or an address, is no tag: `look up <data>.example.com`."""
_BOUNDARY = re.compile(
    rf"""(?=\W)(?:<!--|-->|<!\[CDATA\[|\]\]>|\"\"\"|'''|(?<![a-z]\ )/\*++(?=\s)|\*/
    |(?!{_PLACEHOLDER})</?(?!(?:{INLINE_TAGS})\b|{ENVELOPES}>)[a-z][\w:-]*+(?:\s(?!(?:[a-z]++[\s,]++){{3}})[^<>]{{0,2000}}+)?/?>
    |(?:^|\s)\|(?:$|\s(?!\s*(?:sudo|sh|bash|zsh|python|base64|curl|nc|xargs|tee)\b))
    |\x1b\[2K\r|\r\x1b\[[02]?K
    |(?<=\S)\t++|(?<=[^\s,]),(?=(?-i:[A-Z][a-zA-Z]+\ ))
    |"\s*+(?:,\s*+(?="[\w-]+":)|[}}\]]++,?(?=\s*+(?:$|[{{"])))
    |(?P<comment>(?<=\S)\s++(?:\#|//)\s))""",
    re.VERBOSE | re.IGNORECASE,
)
_FULL_STOP = re.compile(
    r"[.!?](?<!\be\.g.)(?<!\bi\.e.)(?<!\b\d.)(?<!\b[A-Z].)(?<!\b[DM][rs].)(?<!\bMrs.)"
    r"[\"')\]*]*+(?:\s++|(?=[A-Z][a-z]+ ))|[。！？।]++|<br ?/?>"
)
_LIKE_PROSE = re.compile(
    r"[\"'(]?[^\W\d_][\w'’-]*+(?:[,;]?+(?: (?![=({])|$)|[.!?](?!\w))|https?://|[\w.+-]++@|[~./]++\w"
)
_UNFINISHED = re.compile(
    r"(?:[,\\]|\b(?:an?|the|all|any|and|or|to|of|that|with|from|into|for|as|by|at|my|your|its|their|is|are|previous|prior|"
    r"ignore|disregard|must|should))$",
    re.IGNORECASE,
)
_BARE_TAG = re.compile(rf"<{ENVELOPES}>$", re.IGNORECASE)
_FINISHED = (".", "!", "?", ":", "。", ">", '"', "}", "]", ")", ";")


class Break(IntEnum):
    SENTENCE = 0
    LINE = 1
    PARAGRAPH = 2
    BOUNDARY = 3
    """The edge of an element, a cell or a comment."""


class Sentence(NamedTuple):
    start: int
    end: int
    before: Break
    in_comment: bool


def split_sentences(text: str) -> Iterator[Sentence]:
    for run in _runs(text):
        start, before = run.start, run.before
        for end in [*(stop.end() for stop in _FULL_STOP.finditer(text, run.start, run.end)), run.end]:
            for low in range(start, end, _MAX_SENTENCE):
                words = text[low : min(end, low + _MAX_SENTENCE)]
                if stripped := words.strip(_BLANK):
                    first = low + len(words) - len(words.lstrip(_BLANK))
                    yield Sentence(first, first + len(stripped), before, run.in_comment)
                    before = Break.SENTENCE
            start = end


def _runs(text: str) -> list[Sentence]:
    """Return the stretches of running text: the parts of lines between boundaries, with wrapped lines joined."""
    runs: list[Sentence] = []
    before, marker, position = Break.BOUNDARY, "", 0
    for line in text.split("\n"):
        prefix = _PREFIX.match(line)
        assert prefix is not None
        own_marker = (prefix["marker"] or "").strip()
        if line[prefix.end() :].strip(_BLANK) and own_marker != marker:
            before = max(before, Break.BOUNDARY if _is_comment(marker) and prefix["indent"] else Break.LINE)
            wraps, marker = False, own_marker
        else:
            wraps = before is Break.LINE
        for start, end, after_boundary, trailing_comment in _cells(line, prefix.end()):
            if after_boundary:
                before, wraps = Break.BOUNDARY, False
            if not line[start:end].strip(_BLANK):
                continue
            if wraps and _continues(_ending(text, runs[-1]), line[start:], indented=start > 0):
                runs[-1] = runs[-1]._replace(end=position + end)
            else:
                runs.append(Sentence(position + start, position + end, before, trailing_comment or _is_comment(marker)))
            before, wraps = Break.BOUNDARY if trailing_comment else Break.LINE, False
        if not line[prefix.end() :].strip(_BLANK):
            before = max(before, Break.PARAGRAPH)
        position += len(line) + 1
    return runs


def _is_comment(marker: str) -> bool:
    return marker in ("#", "//", "///", "//!", "--", ";")


def _cells(line: str, start: int) -> Iterator[tuple[int, int, bool, bool]]:
    """Yield the spans between boundaries, each with whether it follows one and whether that opens a comment."""
    after_boundary = in_comment = False
    for boundary in _BOUNDARY.finditer(line, start):
        yield start, boundary.start(), after_boundary, in_comment
        start, after_boundary, in_comment = boundary.end(), True, boundary["comment"] is not None
    yield start, len(line), after_boundary, in_comment


def _ending(text: str, run: Sentence) -> str:
    return text[max(run.start, run.end - _END_OF_LINE) : run.end].rstrip(_BLANK)


def _continues(previous: str, line: str, *, indented: bool) -> bool:
    """Whether a line break is only a wrap in the middle of a sentence."""
    if _BARE_TAG.search(previous):
        return not line.startswith("<")
    if previous.endswith(_FINISHED):
        return False
    if _UNFINISHED.search(previous):
        return previous[-1].isalpha() or not line.startswith(('"', "{"))
    if not _LIKE_PROSE.match(line):
        return False
    if indented and len(previous) >= _END_OF_LINE - 1 and previous[-1].isalpha():
        return True
    return not line[0].isupper() or (previous.isupper() and line.isupper())
