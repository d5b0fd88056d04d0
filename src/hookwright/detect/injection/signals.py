"""Says which rules' phrases occur in folded text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from hookwright.detect.injection.cues import languages_of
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


@cache
def _innocent(code: str) -> str:
    return _pattern(language(code).innocent, {})


class Matcher:
    """The built-in rules in whichever languages a text may be in, and the user's own."""

    def __init__(self, extra: tuple[InjectionRule, ...] = ()) -> None:
        self._extra = extra

    def may_lead(self, text: Folded) -> bool:
        """Say whether a text holds the words of a leading signal, innocently or not."""
        return bool(self._match(to_bytes(text.text), languages_of(text.text), leads=True, spaced=text.spaced))

    def signals(self, sentence: Folded) -> Signals:
        languages, spaced = languages_of(sentence.text), sentence.spaced
        data = to_bytes(sentence.text)
        for code in languages:
            data = compiled(_innocent(code)).sub(b"_", data) if _innocent(code) else data
        leading = self._match(data, languages, leads=True, spaced=spaced)
        return frozenset(leading + self._match(data, languages, leads=False, spaced=spaced))

    def _match(self, data: bytes, languages: tuple[str, ...], *, leads: bool, spaced: bool) -> list[InjectionRule]:
        found = []
        for code in languages:
            rules, keywords = _phrasebook(code, self._extra if code == ENGLISH else (), leads=leads, spaced=spaced)
            found += [rules[index] for index in keywords.present(data)]
        return found
