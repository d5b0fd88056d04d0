"""Compares a file's text before and after a write: what is dropped, and what only pretends to be kept."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import filterfalse

from msgspec import Struct

from hookwright.rules.loader import read_data

_REFORMATTED_SHARE = 0.8
_LONG_FILE_LINES = 30
_STUB_SHARE = 0.25
_MIN_ELIDED_LINES = 2
_MAX_PLACEHOLDER_CHARACTERS = 160
_HAS_WORD = re.compile(r"\w").search
_COMMENT = r"(?:^|[\s{])(?:#+|//+|/\*+|<!--|--|;+|%+)(.*)|^(\.{3}\s.*|….*|[\[(].*[\])]|\*.*)$"


class Placeholder(Struct, frozen=True):
    """A comment such as `// ... rest unchanged`, written in place of real lines."""

    line: int
    replaced: tuple[str, ...]


def lines_of(text: str) -> list[str]:
    """Return the lines that say something, without their indentation."""
    return list(filter(_HAS_WORD, _stripped(text)))


def missing_from(text: str, lines: Iterable[str]) -> list[str]:
    return list(filterfalse(set(_stripped(text)).__contains__, lines))


def dropped_lines(before: str, after: str) -> list[str]:
    return list(filter(_HAS_WORD, missing_from(after, _stripped(before))))


def _stripped(text: str) -> list[str]:
    return list(map(str.strip, text.split("\n")))


def drops_most(lines: Sequence[str], after: str) -> bool:
    """Lines whose words are nearly all still there were only reformatted."""
    if 2 * len(missing_from(after, lines)) <= len(lines):
        return False
    words = Counter(re.findall(r"\w+", "\n".join(lines)))
    return (words & Counter(re.findall(r"\w+", after))).total() < _REFORMATTED_SHARE * words.total()


def is_stub_of(before: str, after: str) -> bool:
    lines = lines_of(before)
    return len(lines) >= _LONG_FILE_LINES and len(after) <= _STUB_SHARE * len(before) and drops_most(lines, after)


def placeholders(before: str, after: str) -> Iterator[Placeholder]:
    old, new = _stripped(before), _stripped(after)
    gone = set(filter(_HAS_WORD, set(old).difference(new)))
    if len(gone) < _MIN_ELIDED_LINES or not (found := set(filter(_is_placeholder, set(new).difference(old)))):
        return
    from difflib import SequenceMatcher

    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(1):
        replaced = [line for line in old[group[0][1] : group[-1][2]] if line in gone and not _is_comment(line)]
        at = next((number for number in range(group[0][3], group[-1][4]) if new[number] in found), None)
        if at is not None and len(replaced) >= _MIN_ELIDED_LINES:
            yield Placeholder(at + 1, tuple(replaced))


def _is_comment(line: str) -> bool:
    return line.startswith(("# ", "//", "/*", "* ", "<!--"))


def _is_placeholder(line: str) -> bool:
    comment = re.search(_COMMENT, line) if len(line) <= _MAX_PLACEHOLDER_CHARACTERS else None
    if comment is None:
        return False
    text = (comment[1] or comment[2] or "").lower().replace("…", "...")
    text = re.sub(r"[\[\]()*]|/\}?$|-->", "", text).strip()
    return any(re.search(pattern, text) for pattern in _wordings())


@cache
def _wordings() -> list[str]:
    data = read_data("placeholders.toml")
    terms = {name: f"(?:{'|'.join(words.split()).replace('_', ' ')})" for name, words in data["terms"].items()}
    return [re.sub(r"<(\w+)>", lambda name: terms[name[1]], pattern) for pattern in data["wordings"]]
