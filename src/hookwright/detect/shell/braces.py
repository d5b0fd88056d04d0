"""Brace expansion: `a{b,c}` and `{1..3}`."""

from __future__ import annotations

import re
from itertools import pairwise

from hookwright.detect.shell.syntax.tree import Arithmetic, Part, Text, Word
from hookwright.model.finding import UninspectableError

MAX_PIECES = 500_000
MAX_RANGE = 32
"""A longer range is taken as one number that is not known."""

_OPEN, _COMMA, _CLOSE = Text("{"), Text(","), Text("}")


def expand_braces(word: Word) -> list[Word]:
    pending = [[piece for part in word for piece in _pieces(part)]]
    words: list[Word] = []
    work = 0
    while pending:
        pieces = pending.pop()
        marks = _first_group(pieces)
        if not marks:
            words.append(tuple(pieces))
            continue
        choices = [pieces[a + 1 : b] for a, b in pairwise(marks)] if len(marks) > 2 else _range(pieces[marks[0] + 1])
        work += len(pieces) * len(choices)
        if work > MAX_PIECES:
            raise UninspectableError("braces in the command expand to too many words")
        pending += ([*pieces[: marks[0]], *choice, *pieces[marks[-1] + 1 :]] for choice in reversed(choices))
    return words


def _pieces(part: Part) -> list[Part]:
    if isinstance(part, Text) and not part.quoted:
        return [Text(piece) for piece in re.split(r"([{,}])", part.text) if piece]
    return [part]


def _first_group(pieces: list[Part]) -> list[int]:
    """Return where the braces and commas of the leftmost group are."""
    opened: list[list[int]] = []
    groups = []
    for index, piece in enumerate(pieces):
        if piece == _OPEN:
            opened.append([index])
        elif piece == _COMMA and opened:
            opened[-1].append(index)
        elif piece == _CLOSE and opened:
            marks = [*opened.pop(), index]
            if len(marks) > 2 or (index == marks[0] + 2 and _range(pieces[index - 1])):
                groups.append(marks)
    return min(groups, default=[])


def _range(piece: Part) -> list[list[Part]]:
    text = piece.text if isinstance(piece, Text) and not piece.quoted else ""
    if letters := re.fullmatch(r"([A-Za-z])\.\.([A-Za-z])", text):
        return [[Text(chr(code), quoted=True)] for code in _between(ord(letters[1]), ord(letters[2]), 1)]
    numbers = re.fullmatch(r"(-?\d{1,15})\.\.(-?\d{1,15})(?:\.\.-?(\d{1,15}))?", text)
    if not numbers:
        return []
    steps = _between(int(numbers[1]), int(numbers[2]), int(numbers[3] or 1) or 1)
    if len(steps) > MAX_RANGE:
        return [[Arithmetic(())]]
    width = max(len(numbers[1]), len(numbers[2])) if re.match(r"0\d", numbers[1]) else 0
    return [[Text(str(number).zfill(width))] for number in steps]


def _between(first: int, last: int, step: int) -> range:
    return range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
