"""Says which rules' phrases occur in normalized text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from hookwright.detect.injection.normalize import Normalized, unaccented
from hookwright.detect.injection.prefilter import languages_of
from hookwright.detect.patterns import Keywords, compiled
from hookwright.rules.injection import ENGLISH, InjectionRule, builtin_rules, expand, language
from hookwright.system.text import to_bytes

Signals = frozenset[InjectionRule]

_ORDER = "{order}"
_ENGLISH_RULES_PER_AUTOMATON = 3


def _pattern(phrases: Sequence[str], terms: Mapping[str, str]) -> str:
    """Join phrases into one pattern. The long prefix that many share is written once, which halves the work."""
    orders = [phrase.removeprefix(_ORDER) for phrase in phrases if phrase.startswith(_ORDER)]
    others = [phrase for phrase in phrases if not phrase.startswith(_ORDER)]
    if orders:
        others.append(f"{_ORDER}(?:{'|'.join(orders)})")
    return unaccented(expand("|".join(others), terms))


def _as_words(pattern: str) -> str:
    return r"(?:^|\b)\W*(?:" + pattern.replace(" ", r"\s") + r")\W*(?:$|\b)"


@lru_cache(maxsize=128)
def _phrase_sets(
    code: str, extra: tuple[InjectionRule, ...], *, leads: bool, spaced: bool
) -> list[tuple[list[InjectionRule], Keywords]]:
    """Compile the phrases of one language, for the rules that can lead a passage or for the others.

    RE2 builds an automaton's states as it reads, and those of its patterns multiply. English has so many phrases
    that building states costs far more than reading a text several times.
    """
    words = language(code)
    phrases = {rule: words.phrases.get(rule.name) for rule in builtin_rules()}
    if code == ENGLISH:
        phrases |= {rule: rule.phrases for rule in extra}
    patterns: dict[InjectionRule, str] = {}
    for rule, own in phrases.items():
        if own and rule.leads == leads:
            pattern = _pattern(own, words.terms)
            shaped = pattern.replace(" ", " ?") if spaced else _as_words(pattern)
            patterns[rule] = f"(?m-i){shaped}"
    rules, size = list(patterns), _ENGLISH_RULES_PER_AUTOMATON if code == ENGLISH else len(phrases)
    groups = (rules[start : start + size] for start in range(0, len(rules), size))
    return [(group, Keywords(patterns[rule] for rule in group)) for group in groups]


@cache
def _innocent(code: str) -> str:
    return _pattern(language(code).innocent, {})


class Matcher:
    """The built-in rules in whichever languages a text may be in, and the user's own."""

    def __init__(self, extra: tuple[InjectionRule, ...] = ()) -> None:
        self._extra = extra

    def may_lead(self, text: Normalized, *, may_be_hidden: bool = True) -> bool:
        """Say whether a text holds the words of a leading signal, innocently or not."""
        leading = self._match(to_bytes(text.text), languages_of(text.text), leads=True, spaced=text.spaced)
        return any(may_be_hidden or not rule.only_hidden for rule in leading)

    def signals(self, sentence: Normalized) -> Signals:
        languages, spaced = languages_of(sentence.text), sentence.spaced
        data = to_bytes(sentence.text)
        for code in languages:
            data = compiled(_innocent(code)).sub(b"_", data) if _innocent(code) else data
        leading = self._match(data, languages, leads=True, spaced=spaced)
        return frozenset(leading + self._match(data, languages, leads=False, spaced=spaced))

    def _match(self, data: bytes, languages: tuple[str, ...], *, leads: bool, spaced: bool) -> list[InjectionRule]:
        return [
            rules[index]
            for code in languages
            for rules, keywords in _phrase_sets(code, self._extra, leads=leads, spaced=spaced)
            for index in keywords.present(data)
        ]
