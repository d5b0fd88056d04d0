"""Secrets in a column of a table: CSV, Markdown, a database client's output, or the rows of an INSERT."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookwright.detect.secrets.names import Claim, claim_of
from hookwright.detect.secrets.source import Match, Source, Span
from hookwright.detect.secrets.values import is_credential

MAX_ROW = 8192

_LINE = re.compile(rb"\r?\n([^\r\n]*)")
_TUPLE = re.compile(rb"\s*,?\s*\(((?:'[^']*+'|\([^()]*+\)|[^'()])*+)\)")
_PADDING = " \t\"'`*"
_RULER = r"[\s|+:=-]+"


def column_values(source: Source, header: Match) -> Iterator[Span]:
    """The header's `name` group holds the names of the columns, and the rows start where the match ends."""
    titles = source.text(*header.span(header.re.groupindex[b"name"]))
    is_insert = header.group().upper().endswith(b"VALUES")
    if source.is_code and not is_insert:
        return
    separator = next(mark for mark in "|\t," if mark in titles or mark == ",")
    claims = [claim_of(titles[start:end].strip(_PADDING)) for start, end in _cells(titles, separator)]
    position = header.end() - (not is_insert and header.group().endswith(b"\n"))
    while any(claims) and (row := (_TUPLE if is_insert else _LINE).match(source.data, position, position + MAX_ROW)):
        text, position = source.text(*row.span(1)), row.end()
        if re.fullmatch(_RULER, text):
            continue
        cells = _cells(text, separator)
        if len(cells) != len(claims) or (not is_insert and header.re.match(row[1] + b"\n")):
            return
        for claim, (start, end) in zip(claims, cells, strict=True):
            value = text[start:end].strip(_PADDING)
            is_literal = not is_insert or text[start:end].lstrip().startswith(("'", '"'))
            is_hash = claim is Claim.PASSWORD and re.fullmatch(r"[0-9a-fA-F]{32,}", value)
            if claim and is_literal and not is_hash and is_credential(value, claim, source):
                offset = row.start(1) + text.index(value, start)
                yield offset, offset + len(value)


def _cells(row: str, separator: str) -> list[Span]:
    mark = re.escape(separator)
    cell = rf"""((?: *+"[^"]*+"| *+'[^']*+')?[^{mark}]*+){mark}"""
    return [match.span(1) for match in re.finditer(cell, row + separator)]
