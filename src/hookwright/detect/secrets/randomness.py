"""Tells what a generator made from what a person wrote."""

from __future__ import annotations

import re
from itertools import pairwise

# For each letter, those that often follow it in English words and in identifiers.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxyz b:abceijloprstuy c:acdehiklmoprstuy d:abcdefilmnoprstuy e:abcdefghiklmnopqrstuvwxy "
    "f:acdefilorstuy g:aeghilmnorstu h:aeiortu i:abcdefglmnoprstvxz j:aeiou k:aeilnosuwy l:acdefilnopstuvy "
    "m:abdeilmopstuy n:acdefghiklmnopstuvy o:abcdfgiklmnoprstuvwxz p:acdefhiloprstuy q:u r:abcdefgiklmnoprstuvwy "
    "s:acdefghiklmnoprstuwy t:abcdefhilmnoprstuvwy u:abcdefgilmnoprst v:aeio w:adehinors x:aceipt y:eimnpst "
    "z:aeio "
)
_COMMON_PAIRS = frozenset((entry[0], follower) for entry in _FOLLOWERS.split() for follower in entry[2:])
_VOWELS = frozenset("aeiouy")


def words(text: str) -> list[str]:
    """Split an identifier or phrase into its runs of letters, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)]


def looks_random(value: str) -> bool:
    if re.fullmatch(r"[0-9a-f-]{12,}|[0-9A-F-]{12,}", value):
        return True
    pieces = words(value)
    letters = sum(map(len, pieces))
    spoken = sum(len(piece) for piece in pieces if _is_pronounceable(piece))
    numbers = len(re.findall(r"[0-9]+(?=[A-Za-z])", value))
    if numbers == 0 and all(len(part) <= 10 for part in re.split(r"[-_. /:]", value)) and value.islower():
        return False
    return letters >= 5 and spoken < 0.6 * (letters + 2 * numbers)


def is_patterned(value: str) -> bool:
    """Say whether a value is mostly repeats and runs, as typed to fill a space."""
    steps = [ord(second) - ord(first) for first, second in pairwise(value.lower())]
    if sum(step in (0, 1) for step in steps) > 0.6 * len(steps):
        return True
    triples = {value[start : start + 3] for start in range(min(len(value), 100) - 2)}
    return len(triples) < 0.55 * (min(len(value), 100) - 2)


def _is_pronounceable(word: str) -> bool:
    rare = sum(pair not in _COMMON_PAIRS for pair in pairwise(word))
    return len(word) >= 3 and rare <= len(word) // 7 and not _VOWELS.isdisjoint(word)
