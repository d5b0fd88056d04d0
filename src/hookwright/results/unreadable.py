"""Drops from a search's or a diff's output the lines of files that a path rule forbids reading."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from hookwright.analysis.accesses import accesses
from hookwright.model.finding import Rule
from hookwright.results.stage import StageContext, StageResult
from hookwright.system.files import read_text
from hookwright.system.paths import absolute
from hookwright.system.text import pluralize

_COLOUR = r"\x1b\[[\d;]*[mK]"
_AFTER_NAME = r"[:\0-]|$"
_LINE_NUMBER = r"^\s*(?:L|Line )?\d+[:-](?:\d+:)?"
_DIFF_HEADER = r'diff --(?:git "?a/.* "?b/|cc "?)(.*?)"?$'
_IN_DIFF = r"[-+ @\\]|(?:index|new|old|deleted|similarity|rename|copy|Binary) "
_MAX_NAME = 300
_MAX_NAME_ENDS = 12
_MIN_QUOTE = 6
"""A shorter line is found in any file."""


def apply(ctx: StageContext) -> StageResult | None:
    if not ctx.read_rules:
        return None
    lines = _Lines(ctx)
    if not (lines.searched or (ctx.call.runs_a_program and not _shows_only_named_files(ctx))):
        return None
    texts = tuple("".join(lines.readable(text)) for text in ctx.result.texts)
    if not lines.dropped:
        return None
    rules = tuple(dict.fromkeys(lines.dropped))
    ids = ", ".join(dict.fromkeys(rule.id for rule in rules))
    what = f"{pluralize(len(lines.dropped), 'line')} of files that the agent may not read ({ids})"
    return StageResult(
        texts=texts,
        rules=rules,
        context=(f"Hookwright left out {what}. Do not look for another way to read them.",),
        notices=(f"Hookwright left out {what}.",),
    )


def _shows_only_named_files(ctx: StageContext) -> bool:
    """The gate has judged those, and their own text may mention any file."""
    origin, named = ctx.origin, ctx.analysis.files_read
    return origin.only_files and bool(named) and all(file in named and os.path.isfile(file) for file in origin.files)


class _Lines:
    def __init__(self, ctx: StageContext) -> None:
        self._ctx = ctx
        self._known: dict[str, tuple[bool, Rule | None]] = {}
        self.dropped: list[Rule] = []
        reads = (access for access in accesses(ctx.analysis) if access.kind == "read")
        self.searched = [access.path for access in reads if access.pattern is not None and os.path.isdir(access.path)]

    def readable(self, text: str) -> Iterator[str]:
        diff_of: Rule | None = None
        for line in re.findall(r".*\n|.+", text):
            plain = re.sub(_COLOUR, "", line).rstrip("\r\n")
            if header := re.match(_DIFF_HEADER, plain):
                diff_of = self._rule_for([folder / header[1] for folder in self._repositories])
                yield line
            elif rule := (diff_of if diff_of and re.match(_IN_DIFF, plain) else self._source_of(plain)):
                self.dropped.append(rule)
            else:
                yield line

    def _source_of(self, line: str) -> Rule | None:
        """Go by the file's name at the start of a line, or else by its text, as after `grep -h` or a heading."""
        for end in islice(re.finditer(_AFTER_NAME, line[:_MAX_NAME]), _MAX_NAME_ENDS):
            is_file, rule = self._file(line[: end.start()].removeprefix("File: "))
            if is_file:
                return rule if end.start() < len(line) else None  # A name by itself shows nothing of the file.
        if len(quote := re.sub(_LINE_NUMBER, "", line).strip()) < _MIN_QUOTE:
            return None
        return next((rule for rule, text in self._texts if quote in text), None)

    def _file(self, name: str) -> tuple[bool, Rule | None]:
        if name not in self._known:
            files = [path for folder in self._folders if os.path.isfile(path := absolute(name, folder))]
            self._known[name] = bool(files), self._rule_for(files)
        return self._known[name]

    def _rule_for(self, files: list[Path]) -> Rule | None:
        return next((paths.rule for paths in self._ctx.read_rules if any(map(paths.covers, files))), None)

    @cached_property
    def _folders(self) -> list[Path]:
        """What the names in the output may be relative to."""
        analysis = self._ctx.analysis
        return list(dict.fromkeys([self._ctx.event.cwd, *map(analysis.cwd_of, analysis.commands), *self.searched]))

    @cached_property
    def _repositories(self) -> set[Path]:
        return {found.root for found in map(self._ctx.workspace.repository_of, self._folders) if found}

    @cached_property
    def _texts(self) -> list[tuple[Rule, str]]:
        return [
            (paths.rule, "\n".join(read_text(file) or "" for top in self.searched for file in paths.files_below(top)))
            for paths in self._ctx.read_rules
        ]
