"""The rules and vocabulary of one language, indexed by name, and the test that spares most files a parse."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from hookwright.detect.code.names import NameTable, alternatives, words_of
from hookwright.rules.code import USES, CodeLanguage, CodeRule, Guard, Sanitiser, Sink, Use, load_vocabulary

Meaning = str | Sanitiser | Guard
"""What a name stands for. A string is a role."""

_PLAIN_STRING = r'''(?:"""[^"\\{$]*"""|"[^"\\\n{$]*"|'[^'\\\n]*'|`[^`\\$]*`)'''
_GIVEN_A_LITERAL = rf"\s*(?:\(\s*{_PLAIN_STRING}\s*[,)]|=\s*{_PLAIN_STRING};)"


class Entry(NamedTuple):
    rule: CodeRule
    sink: Sink


class _Trigger(NamedTuple):
    entry: Entry
    also: tuple[frozenset[bytes], ...]
    """One word of each set must be in the file too."""


class Catalogue:
    def __init__(self, language: CodeLanguage, rules: tuple[CodeRule, ...]) -> None:
        self.language = language
        self.vocabulary = load_vocabulary(language)
        self._rules = rules
        self._request_words = frozenset(word.lower().encode() for word in self.vocabulary.request_words)
        self._triggers: defaultdict[bytes, list[_Trigger]] = defaultdict(list)
        for use in USES:
            for pattern, entry in self._entries(use):
                *owners, own = _required_words(pattern)
                for word in own:
                    self._triggers[word].append(_Trigger(entry, (*owners, *self._context_words(entry.sink))))

    def _entries(self, use: Use) -> Iterator[tuple[str, Entry]]:
        for rule in self._rules:
            for sink in rule.sinks:
                for pattern in sink.names(use):
                    yield pattern, Entry(rule, sink)

    def _context_words(self, sink: Sink) -> Iterator[frozenset[bytes]]:
        if sink.needs == "request":
            yield self._request_words
        for condition in sink.when:
            keywords = [choice for choice in condition.argument if isinstance(choice, str) and choice.isidentifier()]
            if len(keywords) == len(condition.argument):
                yield frozenset(keyword.lower().encode() for keyword in keywords)

    @cached_property
    def sinks(self) -> dict[Use, NameTable[Entry]]:
        return {use: NameTable(self._entries(use)) for use in USES}

    @cached_property
    def meanings(self) -> NameTable[Meaning]:
        """The first meaning that applies counts: a rule's own sanitiser, any other, a guard, then a role."""
        own = [Sanitiser(rule.sanitisers, (rule.id,)) for rule in self._rules]
        described: list[Sanitiser | Guard] = [*own, *self.vocabulary.sanitiser, *self.vocabulary.guard]
        entries: list[tuple[str, Meaning]] = [(name, entry) for entry in described for name in entry.names]
        entries += [(name, role) for role, names in self.vocabulary.roles.items() for name in names]
        return NameTable(entries)

    def words(self, text: str) -> set[bytes]:
        for symbol, word in self.vocabulary.spellings.items():
            text = text.replace(symbol, f" {word} ")
        return words_of(text)

    def triggers(self, text: str) -> set[bytes]:
        """Return the words of a text that may name a sink. Code without any of them needs no analysis."""
        words = self.words(text)
        possible: dict[int, bool] = {}
        found = set()
        for word in self._triggers.keys() & words:
            sinks = [entry.sink for entry, also in self._triggers[word] if not any(map(words.isdisjoint, also))]
            for sink in sinks:
                if id(sink) not in possible:
                    possible[id(sink)] = self.applies(sink, text) and self._hinted(sink, text)
            sinks = [sink for sink in sinks if possible[id(sink)]]
            if sinks and not (all(map(_judges_first_argument, sinks)) and self._only_literals(word, text)):
                found.add(word)
        return found

    @staticmethod
    def applies(sink: Sink, text: str) -> bool:
        if sink.file_has and not any(piece in text for piece in sink.file_has):
            return False
        return not any(piece in text for piece in sink.file_lacks)

    def _hinted(self, sink: Sink, text: str) -> bool:
        resemblance = "secret" if sink.needs == "secret" else sink.resembles
        return resemblance is None or bool(re.search(self.vocabulary.resembles[resemblance].hint, text))

    def _only_literals(self, word: bytes, text: str) -> bool:
        """Say whether every use of a name is followed by a plain string, as in `execute("... ?", values)`."""
        name = word.decode()
        if name in self.vocabulary.spellings.values():
            return False
        return not re.search(rf"{name}\b(?<!\w{name})(?!{_GIVEN_A_LITERAL})", text.lower())


def _judges_first_argument(sink: Sink) -> bool:
    positions = [choice for choice in sink.argument if not (isinstance(choice, str) and choice.isidentifier())]
    return sink.needs in ("unsafe", "built", "request") and positions == [0] and not sink.mention


def _required_words(pattern: str) -> list[frozenset[bytes]]:
    """Return, for each part of a pattern that has no wildcard, the words of which a file must hold one."""
    required = []
    for part in pattern.split("."):
        spellings = [words_of(choice) for choice in alternatives(part)]
        if "*" not in part and all(spellings):
            required.append(frozenset(max(sorted(words), key=len) for words in spellings))
    return required


@lru_cache(maxsize=64)
def catalogue_of(language: CodeLanguage, rules: tuple[CodeRule, ...]) -> Catalogue:
    return Catalogue(language, rules)
