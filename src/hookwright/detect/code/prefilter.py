"""Tells from the text alone which sinks a file may use. Most files use none, and are never parsed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from hookwright.detect.code.names import alternatives, words_of
from hookwright.rules.code import USES, Sink, Use, Vocabulary

_PLAIN_STRING = r"""(?:"{3}[^"\\{$]*+"{3}|"[^"\\\n{$]*+"|'[^'\\\n{]*+'|`[^`\\$]*+`)"""
_GIVEN_A_LITERAL = rf"\s*(?:\(\s*{_PLAIN_STRING}\s*[,)]|=\s*{_PLAIN_STRING};)"
_CALLED = r"\s*[(<?]|\{"
_RENAMED = r"""\)| as |: |(?<=[.= ]{word})[;\n]|(?<=["']{word})["']"""
_ASSIGNED = r"""["'\]]*\s*[+|?]*=(?!=)"""
_SET = r"""["'\]]*\s*(?:[+|?]*=(?!=)|[:,}])"""


class _Trigger(NamedTuple):
    sink: Sink
    owners: tuple[frozenset[bytes], ...]
    """One word of each set must be in the file too, in any letter case."""
    patterns: tuple[str, ...]
    """All must be found in the file."""


class Prefilter:
    def __init__(self, sinks: Iterable[Sink], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._triggers: defaultdict[bytes, list[_Trigger]] = defaultdict(list)
        for sink in sinks:
            context = tuple(self._context(sink))
            for use in USES:
                for pattern in sink.names(use):
                    *parts, own = _required_words(pattern)
                    owners = tuple(frozenset(map(bytes.lower, words)) for words in parts)
                    for word in own:
                        usage = self._usage(word.decode(), sink, use, pattern)
                        self._triggers[word].append(_Trigger(sink, owners, (usage, *context)))

    def _context(self, sink: Sink) -> Iterator[str]:
        for condition in sink.when:
            if all(isinstance(choice, str) and choice.isidentifier() for choice in condition.argument):
                yield f"(?:{'|'.join(map(str, condition.argument))}){_SET}"
        if sink.needs == "request":
            yield self._vocabulary.request_hint
        if resemblance := "secret" if sink.needs == "secret" else sink.resembles:
            yield self._vocabulary.resembles[resemblance].hint

    def _usage(self, word: str, sink: Sink, use: Use, pattern: str) -> str:
        """Return the pattern of a word where it is used in a way that could be a finding."""
        if word in self._vocabulary.spellings.values() or word == "return":
            return ""
        usage = rf"{word}\b(?<!\w{word})(?<!def {word})"
        if use == "option":
            usage += f"(?={_SET})"
        elif use == "assign":
            usage += r"""(?=["'\]]*[.\[])""" if pattern.endswith("*") else f"(?={_ASSIGNED})"
        elif use == "call" and self._vocabulary.calls_need_brackets:
            usage += "" if "." in pattern else rf"(?<!\.{word})"
            is_method = pattern.startswith("*") and not pattern.startswith("**")
            usage += f"(?={_CALLED})" if is_method else f"(?={_CALLED}|{_RENAMED.format(word=word)})"
        return usage + (f"(?!{_GIVEN_A_LITERAL})" if _judges_first_argument(sink) else "")

    def words(self, text: str) -> set[bytes]:
        for symbol, word in self._vocabulary.spellings.items():
            text = text.replace(symbol, f" {word} ")
        return words_of(text)

    def triggers(self, text: str) -> set[bytes]:
        """Return the words of a text that may name a sink. Code without any of them needs no analysis."""
        words = self.words(text)
        file = _File(text, words)
        return {word for word in self._triggers.keys() & words if any(map(file.meets, self._triggers[word]))}


class _File:
    def __init__(self, text: str, words: set[bytes]) -> None:
        self.text = text
        self._words = words
        self._found: dict[str, bool] = {}

    @cached_property
    def lower_words(self) -> set[bytes]:
        return set(b" ".join(self._words).lower().split())

    def meets(self, trigger: _Trigger) -> bool:
        if any(self.lower_words.isdisjoint(words) for words in trigger.owners):
            return False
        return all(map(self._has, trigger.patterns)) and trigger.sink.applies_to(self.text)

    def _has(self, pattern: str) -> bool:
        if pattern not in self._found:
            self._found[pattern] = _compiled(pattern).search(self.text) is not None
        return self._found[pattern]


_compiled = cache(re.compile)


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
