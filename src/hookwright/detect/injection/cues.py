"""The pre-filter: a quick search that says which kinds of closer look a text needs, if any."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from hookwright.detect.patterns import Keywords, compiled
from hookwright.rules.injection import ENGLISH, cues

DISGUISE, MARKUP, INVISIBLE = "disguise", "markup", "invisible"

_WORD_GAP = r"(?:(?:[^a-z]|\\[nrt])+)"


def loosened(phrases: Iterable[str]) -> str:
    """Join phrases into one pattern for raw text, where words may be parted by line breaks, escapes or markup."""
    return "|".join(phrases).replace(" ", _WORD_GAP)


@cache
def _patterns() -> dict[str, str]:
    data = cues()
    return {
        **{code: loosened(phrases) for code, phrases in data.languages.items()},
        **data.encodings,
        DISGUISE: "|".join(data.disguises),
        MARKUP: "|".join(data.markup),
        INVISIBLE: "|".join(data.invisible),
    }


@cache
def _keywords() -> list[tuple[Keywords, list[str]]]:
    """Two automata have far fewer states between them than one for all cues, and so warm up sooner."""
    tricks = [name for name in _patterns() if name not in cues().languages]
    return [(Keywords(map(pattern_of, names)), names) for names in (list(cues().languages), tricks)]


def present(data: bytes) -> set[str]:
    """Name the languages, encodings and other groups of cues that occur in a text."""
    return {names[index] for keywords, names in _keywords() for index in keywords.present(data)}


def languages_among(names: set[str]) -> tuple[str, ...]:
    return (ENGLISH, *sorted(names & cues().languages.keys() - {ENGLISH}))


def word_patterns(names: set[str]) -> list[str]:
    """Return the patterns of those cues that point at words, plain or disguised."""
    return [pattern_of(name) for name in sorted(names) if name == DISGUISE or name in cues().languages]


def pattern_of(name: str) -> str:
    return _patterns()[name]


def hits(pattern: str, data: bytes) -> Iterator[tuple[int, int]]:
    return (hit.span() for hit in compiled(f"(?i){pattern}").finditer(data))
