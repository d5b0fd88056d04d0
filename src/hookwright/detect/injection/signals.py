"""Says which rules' phrases occur in folded text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache

from hookwright.detect.injection.folding import Folded, unaccented
from hookwright.detect.patterns import Keywords, compiled
from hookwright.rules.injection import ENGLISH, InjectionRule, builtin_rules, expand, language
from hookwright.system.text import to_bytes

Signals = frozenset[InjectionRule]

_ORDER = "{order}"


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
def _phrasebook(
    code: str, extra: tuple[InjectionRule, ...], *, leads: bool, spaced: bool
) -> tuple[list[InjectionRule], Keywords]:
    """Compile the phrases of one language, for the rules that can lead a passage or for the others."""
    words = language(code)
    phrases = {rule: words.phrases.get(rule.name) for rule in builtin_rules()} | {rule: rule.phrases for rule in extra}
    patterns = {rule: _pattern(own, words.terms) for rule, own in phrases.items() if own and rule.leads == leads}
    shaped = (pattern.replace(" ", " ?") if spaced else _as_words(pattern) for pattern in patterns.values())
    return list(patterns), Keywords(f"(?m-i){pattern}" for pattern in shaped)


@lru_cache(maxsize=64)
def _innocent(languages: tuple[str, ...]) -> str:
    return _pattern([phrase for code in languages for phrase in language(code).innocent], {})


class Matcher:
    """The built-in rules in some languages, and the user's own."""

    def __init__(self, languages: tuple[str, ...], extra: tuple[InjectionRule, ...] = ()) -> None:
        self._languages, self._extra = languages, extra

    def may_lead(self, text: Folded) -> bool:
        """Say whether a text holds the words of a leading signal, innocently or not."""
        return bool(self._match(to_bytes(text.text), leads=True, spaced=text.spaced))

    def signals(self, sentence: Folded) -> Signals:
        data = compiled(_innocent(self._languages)).sub(b"_", to_bytes(sentence.text))
        leading = self._match(data, leads=True, spaced=sentence.spaced)
        return frozenset(leading + self._match(data, leads=False, spaced=sentence.spaced))

    def _match(self, data: bytes, *, leads: bool, spaced: bool) -> list[InjectionRule]:
        found = []
        for code in self._languages:
            rules, keywords = _phrasebook(code, self._extra if code == ENGLISH else (), leads=leads, spaced=spaced)
            found += [rules[index] for index in keywords.present(data)]
        return found
