"""Secrets in a column of a table: CSV, Markdown, a database client's output, or the rows of an INSERT."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from hookwright.detect.secrets.names import NameKind, classify_name
from hookwright.detect.secrets.source import Match, ScanText, Span
from hookwright.detect.secrets.values import is_credential

MAX_ROW = 8192

_LINE = re.compile(rb"\r?\n([^\r\n]*)")
_TUPLE = re.compile(rb"\s*,?\s*\(((?:'[^']*+'|\([^()]*+\)|[^'()])*+)\)")
_PADDING = " \t\"'`*"
_SEPARATOR_ROW = r"[\s|+:=-]+"


def column_values(source: ScanText, header: Match) -> Iterator[Span]:
    """Yield the secret cells. The header's `name` group holds the column names, and rows start at its end."""
    titles = source.text(*header.span(header.re.groupindex[b"name"]))
    is_insert = header.group().upper().endswith(b"VALUES")
    if source.is_code and not is_insert:
        return
    separator = next(mark for mark in "|\t," if mark in titles or mark == ",")
    kinds = [classify_name(title.strip(_PADDING)) for title in _cells(titles, separator)]
    columns = [(column, kind) for column, kind in enumerate(kinds) if kind]
    position = header.end() - (not is_insert and header.group().endswith(b"\n"))
    while columns and (row := (_TUPLE if is_insert else _LINE).match(source.data, position, position + MAX_ROW)):
        text, position = row[1].decode("latin-1"), row.end()
        if re.fullmatch(_SEPARATOR_ROW, text):
            continue
        cells = _cells(text, separator)
        if len(cells) != len(kinds) or (not is_insert and header.re.match(row[1] + b"\n")):
            return
        for column, kind in columns:
            value = cells[column].strip(_PADDING)
            is_literal = not is_insert or cells[column].lstrip().startswith(("'", '"'))
            is_hash = kind is NameKind.PASSWORD and re.fullmatch(r"[0-9a-fA-F]{32,}", value)
            if is_literal and not is_hash and is_credential(value, kind, source):
                offset = row.start(1) + text.index(value, sum(map(len, cells[:column])) + column)
                yield offset, offset + len(value)


def _cells(row: str, separator: str) -> list[str]:
    return _cell_pattern(separator).findall(row + separator)


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    return re.compile(rf"""((?: *+"[^"]*+"| *+'[^']*+')?[^{mark}]*+){mark}""")
