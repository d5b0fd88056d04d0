"""A reader writes down each piece of text with the way in which it is concealed; this judges the whole."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct, structs

from hookwright.detect.hidden import prose
from hookwright.detect.hidden.document import Document, Splinter
from hookwright.detect.hidden.letters import Shown, letters
from hookwright.model.finding import Finding, Rule, UninspectableError
from hookwright.rules.hidden import Technique, rule_for

MAX_CHARACTERS = 32_000_000
MAX_PIECES_OF_A_SENTENCE = 80
CONTEXT_CHARACTERS = 24

_SENTENCES = re.compile(r"(?<=[.!?。])(?=\s)|(?<=\n\n)")


class Concealment(Struct, frozen=True):
    technique: Technique
    how: str = ""
    """The format's own name for it, such as "hidden row"."""
    doubtful: bool = False
    """It may be visible, or is routine, so it is a finding only if it steers the reader."""
    aside: bool = False
    """No part of the visible text, even when it is no finding."""


def doubtful(concealment: Concealment | None) -> Concealment | None:
    return concealment and structs.replace(concealment, doubtful=True)


def surest(*concealments: Concealment | None) -> Concealment | None:
    """Return the first that is certain, or else the first."""
    return min(filter(None, concealments), key=lambda found: found.doubtful, default=None)


def aside(how: str) -> Concealment:
    """Describe text that is kept out of sight as a matter of course, such as a picture's description."""
    return Concealment("comment", how, doubtful=True, aside=True)


class _Stretch(Struct, gc=False):
    pieces: list[str]
    concealment: Concealment | None
    place: str
    tabular: bool = False

    @property
    def text(self) -> str:
        return "".join(self.pieces)


class Transcript:
    def __init__(self) -> None:
        self.place = ""
        """Where the next text lies, in words that are safe to show."""
        self._stretches = [_Stretch([], None, "")]
        self._characters = 0

    def add(self, text: str, concealment: Concealment | None = None, *, tabular: bool = False) -> None:
        """Add running text, which continues the last if it is concealed alike, or a `tabular` cell."""
        self._characters += len(text)
        if self._characters > MAX_CHARACTERS:
            raise UninspectableError("the document holds too much text")
        last = self._stretches[-1]
        if not text.strip() or (
            concealment == last.concealment and not (concealment and (tabular or self.place != last.place))
        ):
            last.pieces.append(text)
        else:
            self._stretches.append(_Stretch([text], concealment, self.place, tabular))

    def finish(self) -> Document:
        stretches = [part for stretch in self._stretches for part in _settled(stretch)]
        visible = _tidy("".join(map(_shown_part, stretches)))
        hidden = [index for index, stretch in enumerate(stretches) if stretch.concealment]
        if not hidden:
            return Document(visible)
        shown = Shown(visible)
        findings: dict[tuple[str, str], Finding] = {}
        splinters: list[Splinter] = []
        for indexes in _passages(stretches, hidden):
            first = stretches[indexes[0]]
            passage = " ".join(word for index in indexes for word in stretches[index].text.split())
            if first.concealment and (first.place, passage) not in findings and letters(passage) not in shown:
                finding = findings[first.place, passage] = _finding(passage, first.concealment, first.place)
                splinters += (_splinter(finding.rule, stretches, index) for index in indexes if len(indexes) > 1)
        return Document(visible, tuple(findings.values()), tuple(splinters))


def _settled(stretch: _Stretch) -> Iterator[_Stretch]:
    """Settle doubt sentence by sentence: one that steers the reader is hidden, and any other is not."""
    concealment = stretch.concealment
    if not (concealment and concealment.doubtful):
        yield stretch
        return
    for steering, sentences in groupby(_SENTENCES.split(stretch.text), key=prose.steers):
        if steering or not concealment.aside:
            yield _Stretch(list(sentences), concealment if steering else None, stretch.place)
    if concealment.aside:
        yield _Stretch([_gap(stretch.text)], None, stretch.place)


def _gap(text: str) -> str:
    """Return the white space at the end of a text, which parts it from the next."""
    return text[len(text.rstrip()) :]


def _shown_part(stretch: _Stretch) -> str:
    text = stretch.text
    return text if stretch.concealment is None else _gap(text) or (" " if text[0].isspace() else "")


def _tidy(text: str) -> str:
    lines = (re.sub(r"(?<=\S)  +", " ", line.rstrip()) for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")


def _passages(stretches: list[_Stretch], hidden: list[int]) -> list[list[int]]:
    """Return the indexes of each hidden passage: one stretch of prose, or several that make a sentence together."""
    passages: list[list[int]] = []
    pieces: list[int] = []
    for index, following in zip(hidden, [*hidden[1:], None], strict=True):
        stretch = stretches[index]
        text = stretch.text
        if not prose.has_letters(text) and not pieces:
            continue
        whole = prose.is_prose(text, tabular=stretch.tabular)
        if prose.has_letters(text) or not stretch.tabular:
            pieces.append(index)
        if whole or prose.ends_sentence(text) or following is None or stretches[following].place != stretch.place:
            passages += _assembled(stretches, pieces, ends_in_prose=whole)
            pieces = []
    return passages


def _assembled(stretches: list[_Stretch], pieces: list[int], *, ends_in_prose: bool) -> list[list[int]]:
    if len(pieces) > 1 and len(pieces) <= MAX_PIECES_OF_A_SENTENCE:
        loose = pieces[:-1] if ends_in_prose and stretches[pieces[-1]].tabular else pieces
        if prose.reads_as_sentence(" ".join(stretches[index].text for index in loose)):
            return [pieces]
    return [pieces[-1:]] if ends_in_prose else []


def _splinter(rule: Rule, stretches: list[_Stretch], index: int) -> Splinter:
    before = "".join(stretch.text[-CONTEXT_CHARACTERS:] for stretch in stretches[max(index - 3, 0) : index])
    after = "".join(stretch.text[:CONTEXT_CHARACTERS] for stretch in stretches[index + 1 : index + 4])
    return Splinter(rule, before[-CONTEXT_CHARACTERS:], stretches[index].text.strip(), after[:CONTEXT_CHARACTERS])


def _finding(passage: str, concealment: Concealment, place: str) -> Finding:
    detail = f"{place} ({concealment.how})." if concealment.how else f"{place}."
    return Finding(rule_for(concealment.technique), identity=passage, detail=detail)
