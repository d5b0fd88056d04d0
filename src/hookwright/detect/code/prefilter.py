"""Tells from the text alone which sinks a file may use. Most files use none, and are never parsed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from hookwright.detect.code.names import alternatives, words_of
from hookwright.rules.code import USES, Sink, Use, Vocabulary

_INERT = r"(?:(?!QUOTE)[^\\$#]|\\.|\$(?=\d)|#(?![{@])){0,4000}+"
_PLAIN_STRING = "|".join(f"{quote}{_INERT.replace('QUOTE', quote)}{quote}" for quote in ('"""', "'''", '"', "'", "`"))
_LITERAL = rf"(?:(?>{_PLAIN_STRING})\s*+){{1,40}}+"
_GIVEN_A_LITERAL = rf"\s*(?:\(\s*(?:{_LITERAL}|text\(\s*{_LITERAL}\)\s*)[,)]|=\s*{_LITERAL};)"
_CALLED = r"\s*[(<?]|\{"
_RENAMED = r"""\)| as |: |(?<=[.= ]{word})[;\n]|(?<=\[["']{word})["']"""
_RETURNS_TEXT = r"""return +(?:[fr]{0,2}["'(]|request\.|[\w.]+(?: *[+%,\r\n#]|$|\.(?:format|join|getvalue)\())"""
_ASSIGNED = r"""["'\]]*\s*[+|?]*=(?!=)"""
_EQUALS = r"\s*(?:[!=]==?|\.equals\w*\()\s*"
_COMPARED = rf"""WORD["'\]()]{{0,4}}{_EQUALS}(?:["'`][^"'`]|[A-Z_]{{3}})|["']{_EQUALS}[\w.$:>\[("'-]{{0,60}}WORD"""
_SET = r"""["'\]]*\s*(?:[+|?]*=(?!=)|[:,}])"""


class _Usage(NamedTuple):
    """A piece of text that a finding needs, such as a word where it is called."""

    pattern: str = ""
    unless_given_a_literal: bool = False
    """Apart from `pattern`, because it is long, and would be compiled again for each word."""

    def occurs_in(self, text: str) -> bool:
        uses = _compiled(self.pattern).finditer(text)
        if not self.unless_given_a_literal:
            return any(uses)
        return any(not _compiled(_GIVEN_A_LITERAL).match(text, use.end()) for use in uses)


class _Trigger(NamedTuple):
    sink: Sink
    owners: tuple[frozenset[bytes], ...]
    """One word of each set must be in the file too, in any letter case."""
    usage: _Usage
    context: tuple[_Usage, ...]
    """Patterns that must be found somewhere in the file too."""
    pieces: tuple[tuple[str, ...], ...]
    """And one text of each group, in any letter case."""


class Prefilter:
    def __init__(self, sinks: Iterable[Sink], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._triggers: defaultdict[bytes, list[_Trigger]] = defaultdict(list)
        for sink in sinks:
            context = tuple(map(_Usage, self._context(sink)))
            for use in USES:
                for pattern in sink.names(use):
                    *parts, own = _required_words(pattern)
                    owners = tuple(frozenset(map(bytes.lower, words)) for words in parts)
                    pieces = tuple(_required_pieces(sink, pattern))
                    for word in own:
                        usage = self._usage(word.decode(), sink, use, pattern)
                        self._triggers[word].append(_Trigger(sink, owners, usage, context, pieces))

    def _context(self, sink: Sink) -> Iterator[str]:
        for condition in sink.when:
            if all(isinstance(choice, str) and choice.isidentifier() for choice in condition.argument):
                yield f"(?:{'|'.join(map(str, condition.argument))}){_SET}"
        if sink.needs == "literal" and all(isinstance(key, str) and key.isidentifier() for key in sink.argument):
            yield rf"""(?:{"|".join(map(str, sink.argument))})["']?\s*(?:=>?|:)\s*(?:["'`]|[A-Z_]{{3}})"""
        if sink.needs == "request":
            yield self._vocabulary.request_hint
        if resemblance := "secret" if sink.needs == "secret" else sink.resembles:
            yield self._vocabulary.resembles[resemblance].hint

    def _usage(self, word: str, sink: Sink, use: Use, pattern: str) -> _Usage:
        if word in self._vocabulary.spellings.values():
            return _Usage()
        if word == "return":
            return _Usage(_RETURNS_TEXT)
        usage = rf"{word}\b(?<!\w{word})(?<!def {word})"
        if use == "mention" and sink.needs == "literal":
            return _Usage(_COMPARED.replace("WORD", word))
        if use == "option":
            usage += f"(?={_SET})"
        elif use == "assign":
            usage += r"""(?=["'\]]*[.\[])""" if pattern.endswith("*") else f"(?={_ASSIGNED})"
        elif use == "call" and self._vocabulary.calls_need_brackets:
            usage += "" if "." in pattern else rf"(?<!\.{word})"
            is_method = pattern.startswith("*") and not pattern.startswith("**")
            usage += f"(?={_CALLED})" if is_method or sink.resembles else f"(?={_CALLED}|{_RENAMED.format(word=word)})"
        return _Usage(usage, _checks_first_argument(sink))

    def words(self, text: str) -> set[bytes]:
        for symbol, word in self._vocabulary.spellings.items():
            text = text.replace(symbol, f" {word} ")
        return words_of(text)

    def watchlist(self, text: str) -> Watchlist:
        words = self.words(text)
        file = _File(text, words)
        usages = {
            word: {trigger.usage for trigger in self._triggers[word] if file.meets(trigger)}
            for word in self._triggers.keys() & words
        }
        return Watchlist(self, {word: patterns for word, patterns in usages.items() if patterns})


class Watchlist:
    """The words that may name a sink in one file. Code that uses none of them needs no analysis."""

    def __init__(self, prefilter: Prefilter, usages: dict[bytes, set[_Usage]]) -> None:
        self._prefilter = prefilter
        self._usages = usages
        self._of_sinks = dict(usages)

    def __len__(self) -> int:
        return len(self._usages)

    def __contains__(self, name: str) -> bool:
        return not self._usages.keys().isdisjoint(_words_of_name(name))

    def add(self, name: str) -> None:
        """Watch another name: an alias of a sink, or a function that wraps one."""
        self._usages.update({word: {_Usage()} for word in words_of(name)})

    def used_in(self, text: str, *, directly: bool = False) -> bool:
        usages = self._of_sinks if directly else self._usages
        present = usages.keys() & self._prefilter.words(text)
        return any(usage.occurs_in(text) for word in present for usage in usages[word])


class _File:
    def __init__(self, text: str, words: set[bytes]) -> None:
        self.text = text
        self._words = words
        self._found: dict[_Usage, bool] = {}

    @cached_property
    def lower_words(self) -> set[bytes]:
        return set(b" ".join(self._words).lower().split())

    @cached_property
    def lower_text(self) -> str:
        return self.text.lower()

    def meets(self, trigger: _Trigger) -> bool:
        if any(self.lower_words.isdisjoint(words) for words in trigger.owners):
            return False
        if not (self._has(trigger.usage) and trigger.sink.applies_to(self.text)):
            return False
        present = (any(piece in self.lower_text for piece in group) for group in trigger.pieces)
        return all(present) and all(map(self._has, trigger.context))

    def _has(self, usage: _Usage) -> bool:
        if usage not in self._found:
            self._found[usage] = usage.occurs_in(self.text)
        return self._found[usage]


_compiled = cache(re.compile)
_words_of_name = lru_cache(maxsize=4096)(words_of)


def _checks_first_argument(sink: Sink) -> bool:
    positions = [choice for choice in sink.argument if not (isinstance(choice, str) and choice.isidentifier())]
    return sink.needs in ("unsafe", "built", "request") and positions == [0] and not sink.mention


def _required_pieces(sink: Sink, pattern: str) -> Iterator[tuple[str, ...]]:
    """Yield what an owner with a wildcard must hold, and what each condition looks for. Truth can be computed."""
    groups = [alternatives(part) for part in pattern.split(".")[:-1] if "*" in part]
    groups += [list(condition.globs) for condition in sink.when]
    for globs in groups:
        pieces = tuple(max(re.split(r"\[.*\]|\W", glob.lower()), key=len) for glob in globs)
        if all(len(piece) > 1 and piece not in ("true", "false", "null") for piece in pieces):
            yield pieces


def _required_words(pattern: str) -> list[frozenset[bytes]]:
    """Return, for each part of a pattern that has no wildcard, the words of which a file must hold one."""
    required = []
    for part in pattern.split("."):
        spellings = [words_of(choice) for choice in alternatives(part)]
        if "*" not in part and all(spellings):
            required.append(frozenset(max(sorted(words), key=len) for words in spellings))
    return required
