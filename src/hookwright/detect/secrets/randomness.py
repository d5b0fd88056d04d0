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
_SHORT_WORDS = frozenset(
    re.findall(
        r"\w+",
        "db id to of is in by my on js pwd jwt ssl ssh tls http https html xml sql str cfg ctx src msg aws gcp smtp",
    )
)
_SAMPLE = 120


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


def words(text: str) -> list[str]:
    """Split an identifier or phrase into its runs of letters, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)]


def looks_random(value: str) -> bool:
    value = value[:_SAMPLE]
    if re.search(r"[0-9a-f]{16}|[0-9A-F]{16}|[0-9a-f]{4}-[0-9a-f]{12}", value):
        return not value.isdigit()
    if re.fullmatch(r"[A-Z][a-z]+(?:[-_.](?:[A-Z]?[a-z]+|\d+))+", value):
        return False
    pieces = words(value)
    letters = sum(map(len, pieces))
    inner_numbers = len(re.findall(r"[A-Za-z][0-9]+(?=[A-Za-z])", value))
    if letters < 5 or (not inner_numbers and _is_abbreviated(value)):
        return False
    spoken = sum(map(_spoken_letters, pieces))
    is_camel_case = len(pieces) > 1 and not inner_numbers and 5 * len(pieces) <= letters < 2 * spoken
    if not value.islower() and not value.isupper() and (is_camel_case or spoken > 3.3 * len(pieces)):
        return False  # Chance changes case every other letter.
    is_unbroken = value.isalnum() and len(value) >= 16
    return spoken < (0.75 if is_unbroken else 0.62) * (letters + 2 * inner_numbers)


def is_scrambled(word: str) -> bool:
    """A generated password has digits and, between its letters, symbols that code seldom puts there."""
    has_symbol = re.search(r"[A-Za-z0-9][!@#$%^&*;][A-Za-z0-9]|[!@#$%^*]{2}\w", word)
    return len(word) >= 10 and bool(has_symbol and re.search(r"[0-9]", word)) and looks_random(word)


def is_unspeakable(value: str) -> bool:
    """Say whether a word that is too short for `looks_random` is yet none that a person would choose as a name."""
    if re.fullmatch(r"(?:[a-f]*\d+[a-f]){2}[0-9a-f]*|(?:[A-F]*\d+[A-F]){2}[0-9A-F]*", value):
        return True
    rare = sum(pair not in _COMMON_PAIRS for pair in pairwise(value))
    return value.isalpha() and value.islower() and rare >= max(3, len(value) // 3)


def is_wordy(value: str) -> bool:
    """Say whether a value is surely made of words. Far stricter than `not looks_random`, since a miss leaks a token."""
    value = value[-_SAMPLE:]
    spoken = [length for length in map(_spoken_letters, words(value)) if 0 < length < 14]
    return (
        not value.isupper()
        and len(spoken) >= 3
        and sum(spoken) > 0.8 * sum(map(str.isalnum, value))
        and len(re.findall(r"[0-9]+", value)) < 3
    )


def is_patterned(value: str) -> bool:
    """Say whether a value is mostly repeats and runs, as typed to fill a space."""
    value = value[-_SAMPLE:].lower()
    if _counts_up(value) or (
        len(value) >= 12 and all(map(_counts_up, (re.sub(r"\d", "", value), re.sub(r"\D", "", value))))
    ):
        return True
    triples = [value[start : start + 3] for start in range(len(value) - 2)]
    return len(set(triples)) < 0.55 * len(triples)


def _counts_up(text: str) -> bool:
    steps = [ord(second) - ord(first) for first, second in pairwise(text)]
    return sum(step in (0, 1) for step in steps) > 0.6 * len(steps)


def _is_abbreviated(value: str) -> bool:
    """Short parts in one letter case, such as `db_pwd_cfg`, are a name even though nobody can say it."""
    is_one_case = value.islower() or value.isupper()
    return is_one_case and not re.search(r"[A-Za-z]{12}|(?:[!#^&*+@]+[A-Za-z0-9]+){2}", value)


def _spoken_letters(word: str) -> int:
    if word in _SHORT_WORDS:
        return len(word)
    rare = sum(pair not in _COMMON_PAIRS for pair in pairwise(word))
    return len(word) if len(word) >= 3 and rare <= (len(word) - 1) // 5 and not _VOWELS.isdisjoint(word) else 0
