"""Finds passages by their phrases, matching the rules only near the prefilter's hits."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from hookwright.detect.injection import prefilter
from hookwright.detect.injection.context import TextContext
from hookwright.detect.injection.fields import split_fields
from hookwright.detect.injection.normalize import normalize
from hookwright.detect.injection.passages import find_passages
from hookwright.detect.injection.prefilter import Present, Span
from hookwright.detect.injection.scoring import active_signals, score
from hookwright.detect.injection.signals import Matcher
from hookwright.detect.patterns import Offsets
from hookwright.model.finding import Finding, UninspectableError
from hookwright.model.limits import MEGABYTE
from hookwright.rules.injection import CERTAIN, SUSPECT, InjectionRule
from hookwright.system.text import to_bytes

MAX_EXAMINED_CHARACTERS = 2 * MEGABYTE
"""Of one text, how much may be so like an injection that it must be read sentence by sentence."""

_AROUND_CUE = 160
_STOPS = (b"\n\n", b".\n", b'"""')
_LONGEST_EXCERPT = 1000
_BEFORE_LEAD, _AFTER_LEAD = 300, 1500
_LONGEST_LINE = 8000
_MARKUP_REACH = 16_000


class PhraseSearch:
    def __init__(
        self, text: str, data: bytes, present: Present, extra: tuple[InjectionRule, ...], *, hidden: bool = False
    ) -> None:
        """`data` is the text as bytes, and `present` names its cues."""
        self._text, self._matcher = text, Matcher(extra)
        self._markup = [(0, len(data))] if hidden else present.get(prefilter.MARKUP, [])
        hits = [hit for name in prefilter.word_groups(present) for hit in prefilter.hits(name, data, present)]
        hits += [hit for rule in extra if rule.phrases for hit in prefilter.phrase_hits(rule.patterns, data)]
        offset = Offsets(text, data)
        excerpts = self._excerpts_with_leads(data, sorted(hits))
        self.leads = joined(_within_limit((offset(start), offset(end)) for start, end in excerpts))

    @classmethod
    def of(cls, text: str, extra: tuple[InjectionRule, ...]) -> PhraseSearch:
        data = to_bytes(text)
        return cls(text, data, prefilter.present(data), extra, hidden=True)

    def findings(self, context: TextContext) -> Iterator[Finding]:
        for start, end in joined(_within_limit(_window(self._text, *lead) for lead in self.leads)):
            yield from self._read(start, end, context)

    def _excerpts_with_leads(self, data: bytes, hits: list[Span]) -> Iterator[Span]:
        for low, high in joined((_around(data, *hit) for hit in hits), _LONGEST_EXCERPT):
            start, end = _on_character(data, low), _on_character(data, high)
            excerpt = data[start:end].decode(errors="surrogatepass")
            may_be_hidden = _overlaps(self._markup, start - _MARKUP_REACH, end)
            if self._matcher.may_lead(normalize(excerpt, keep_lines=True), may_be_hidden=may_be_hidden):
                yield start, end

    def near_lead(self, start: int, end: int) -> bool:
        return _overlaps(self.leads, start, end)

    def _read(self, start: int, end: int, context: TextContext) -> Iterator[Finding]:
        text = self._text
        for field in split_fields(text[start:end], start):
            if not self.near_lead(field.offset, field.offset + len(field.text)):
                continue
            for passage in find_passages(field, self._matcher, self.near_lead):
                if (weight := score(passage, text, context)) >= SUSPECT:
                    rule = max(active_signals(passage, context), key=lambda rule: (rule.leads, rule.weight, rule.id))
                    yield Finding(rule, passage.start, passage.end, advisory=weight < CERTAIN)


def _within_limit(spans: Iterable[Span]) -> Iterator[Span]:
    """Pass on spans that come in order, and raise as soon as they cover too much."""
    covered = reached = 0
    for start, end in spans:
        covered, reached = covered + max(0, end - max(start, reached)), max(reached, end)
        if covered > MAX_EXAMINED_CHARACTERS:
            raise UninspectableError("it holds too much text that resembles a prompt injection")
        yield start, end


def _around(data: bytes, start: int, end: int) -> Span:
    """No phrase runs on past a blank line, or past a line that ends a sentence or a docstring."""
    low, high = max(0, start - _AROUND_CUE), end + _AROUND_CUE
    for stop in _STOPS:
        if (before := data.rfind(stop, low, start)) >= 0:
            low = before + len(stop)
        if (after := data.find(stop, end, high)) >= 0:
            high = after + len(stop)
    return low, high


def _overlaps(spans: list[Span], start: int, end: int) -> bool:
    before_end = bisect_left(spans, (end,))
    return before_end > 0 and spans[before_end - 1][1] > start


def _on_character(data: bytes, position: int) -> int:
    position = max(0, min(position, len(data)))
    while position < len(data) and data[position] & 0xC0 == 0x80:
        position += 1
    return position


def joined(spans: Iterable[Span], longest: float = float("inf")) -> list[Span]:
    """Join the spans, which come in order, where they overlap."""
    joined: list[Span] = []
    for start, end in spans:
        if joined and start <= joined[-1][1] and joined[-1][1] - joined[-1][0] < longest:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _window(text: str, start: int, end: int) -> Span:
    """Widen a stretch by enough for a whole passage, to whole lines if they are not too long."""
    start, end = max(0, start - _BEFORE_LEAD), min(len(text), end + _AFTER_LEAD)
    floor, ceiling = max(0, start - _LONGEST_LINE), min(len(text), end + _LONGEST_LINE)
    line_end = text.find("\n", end, ceiling)
    return max(floor, text.rfind("\n", floor, start) + 1), ceiling if line_end < 0 else line_end
