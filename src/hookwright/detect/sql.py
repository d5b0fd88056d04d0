"""Finds the statements that destroy data in SQL, whichever client sends them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

_SQL_NOISE = r"""(?s)\bas\s+\$\w*\$.*?(?:\$\w*\$|\Z)|%s|--[^\n]*|/\*(?:[^*]|\*(?!/))*+(?:\*/)?"""
_STANDARD_STRING = r"""\be'(?:[^'\\]|\\.)*+'?|'[^']*+'?"""
_MYSQL_STRING = r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?"""
TEST_DATABASE = r"test_\w+|[\w-]+[_-]test(?:ing)?"
_DROPS_TEST = rf"drop database (?:if exists )?\W?(?:{TEST_DATABASE})\W?(?: with.*)?"
_MAX_NESTING = 3
_DROPS = (
    r"(?:drop (?:database|schema|table|keyspace|tablespace|owned)|truncate)\b"
    r"|alter table\b.* drop (?!constraint|index|key|foreign|primary|check|default|not null|trigger)"
)
_CHANGES_ROWS = r"delete from\b|delete \w+$|update \S+ (?:\w+ )?set\b"
_EVERY_ROW = r"where (?:true|1|1 ?= ?1)$"
_JSON_FIELD = r'''"(?:query|sql|statement)"\s*+:\s*+"((?:[^"\\]|\\.)*+)"'''


def statements_of_request(address: str, bodies: Sequence[str]) -> list[str]:
    """Return the SQL in an HTTP request: a field of JSON or of a form, or else `?query=` continued by the body."""
    from urllib.parse import parse_qs

    fields = [text for body in bodies if body.lstrip().startswith("{") for text in re.findall(_JSON_FIELD, body)]
    statements = [re.sub(r"\\[nrt]", "\n", text).replace('\\"', '"') for text in fields]
    statements += [body.partition("=")[2] for body in bodies if body.startswith(("query=", "sql="))]
    return statements or ["\n".join([*parse_qs(address.partition("?")[2]).get("query", []), *bodies])]


def destructive_statements(texts: Sequence[str], *, backslash_escapes: bool) -> Iterator[tuple[str, str]]:
    """Yield the reference of a shell rule, and the statement that breaks it."""
    noise = _SQL_NOISE % (_MYSQL_STRING if backslash_escapes else _STANDARD_STRING)
    text = re.sub(noise, lambda found: "''" if found[0][0] in "e'\"" else " ", ";".join(texts).lower())
    for _ in range(_MAX_NESTING):  # The WHERE of a subquery narrows nothing.
        text = re.sub(r"\(\s*select\b[^();]*+\)", " subquery ", text)
    text = re.sub(r"\bwith(?:[\s,]+\w+\s+as\s+subquery\b)++", ";", text)
    text = re.sub(r"(?m)^[ \t]*[\\.].*|^go$|\bdo\s+\$\w*\$\s*begin\b", ";", text)
    statements = [" ".join(statement.split()) for statement in text.split(";") if statement.strip()]
    if statements[:1] == ["begin"] and statements[-1] == "rollback" and "commit" not in statements:
        return
    made = set()
    for statement in statements:
        if table := re.match(r"create (?:temp |temporary )?table (?!if )(\w+)", statement):
            made.add(table[1])
        elif (statement.rpartition(" ")[2] in made and "," not in statement) or re.fullmatch(_DROPS_TEST, statement):
            continue
        elif re.match(_DROPS, statement):
            yield "databases/drop-data", statement
        elif re.match(_CHANGES_ROWS, statement) and _takes_every_row(statement):
            yield "databases/every-row", statement


def _takes_every_row(statement: str) -> bool:
    narrowed = re.search(r"\b(?:where|limit|using|join)\b", statement)
    return not narrowed or re.search(_EVERY_ROW, statement) is not None
