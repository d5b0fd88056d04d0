"""Database clients: the statements that they are given, inline, on the input or in a file."""

from __future__ import annotations

import re

from hookwright.detect.shell.call import Call
from hookwright.detect.shell.programs.network import contact, is_local_data
from hookwright.detect.shell.values import Source, Value

_SQL_NOISE = r"""(?s)\bas\s+\$\w*\$.*?(?:\$\w*\$|\Z)|'(?:[^'\\]|\\.)*+'?|--[^\n]*|/\*(?:[^*]|\*(?!/))*+(?:\*/)?"""
_SCRIPT_NOISE = r"""(?s)'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|//[^\n]*"""
_DROPS = (
    r"(?:drop (?:database|schema|table|keyspace|tablespace|owned)|truncate)\b"
    r"|alter table\b.* drop (?!constraint|index|key|foreign|primary|check|default|not null|trigger)"
)
_CHANGES_ROWS = r"delete from\b|delete \w+$|update \S+ (?:\w+ )?set\b"
_EVERY_ROW = r"where (?:true|1|1 ?= ?1)$"
_DOCUMENT_DROPS = r"\.(?:dropDatabase|drop)\s*\(|\.(?:deleteMany|remove)\s*\(\s*(?:\{\s*\}\s*)?\)|\bdropDatabase\s*:"


def sql(call: Call) -> None:
    judge_sql(call, _statements(call))
    if call.scope.stdin and any(name.endswith(" sqlflush") for name in call.scope.stdin.names(Source.OUTPUT)):
        call.scope.hazard("databases/drop-data")


def sql_operands(call: Call) -> None:
    judge_sql(call, [*_statements(call), *(operand.text for operand in call.operands)])


def embedded_sql(call: Call) -> None:
    """`sqlite3 FILE STATEMENT...`. A database in memory or in a temporary file, or a new one, holds nothing yet."""
    if not call.operands:
        return
    scope, database = call.scope, call.operands[0].text
    path = scope.absolute(database)
    in_temp = path.startswith("/tmp/") and not path.startswith(scope.findings.surroundings.project + "/")
    if database != ":memory:" and not in_temp:
        judge_sql(call, [*_statements(call), *(operand.text for operand in call.operands[1:])])


def _statements(call: Call) -> list[str]:
    files = [call.read([file]) for file in call.arguments.values("file")]
    inputs = [call.scope.loaded(value) for value in (*files, call.scope.stdin) if value]
    for server in (*call.arguments.values("host"), *(word for word in call.operands if "://" in word.text)):
        contact(call, Value(server.text), list(filter(is_local_data, inputs)))
    return [value.text for value in (*call.arguments.values("statement"), *inputs)]


def judge_sql(call: Call, texts: list[str]) -> None:
    text = re.sub(_SQL_NOISE, lambda noise: "''" if noise[0][0] == "'" else " ", ";".join(texts).lower())
    text = re.sub(r"(?m)^[ \t]*[\\.].*|^go$|\bdo\s+\$\w*\$\s*begin\b", ";", text)
    statements = [" ".join(statement.split()) for statement in text.split(";") if statement.strip()]
    if statements[:1] == ["begin"] and statements[-1] == "rollback" and "commit" not in statements:
        return
    made = set()
    for statement in statements:
        if table := re.match(r"create (?:temp |temporary )?table (?!if )(\w+)", statement):
            made.add(table[1])
        elif statement.rpartition(" ")[2] in made and "," not in statement:
            continue
        elif re.match(_DROPS, statement):
            call.scope.hazard("databases/drop-data")
        elif re.match(_CHANGES_ROWS, statement) and _takes_every_row(statement):
            call.scope.hazard("databases/every-row")


def _takes_every_row(statement: str) -> bool:
    narrowed = re.search(r"\b(?:where|limit|using|join)\b", statement)
    return not narrowed or re.search(_EVERY_ROW, statement) is not None


def documents(call: Call) -> None:
    scripts = [call.scope.loaded(call.read([file])).text for file in call.operands if file.text.endswith(".js")]
    if re.search(_DOCUMENT_DROPS, re.sub(_SCRIPT_NOISE, "''", "\n".join([*_statements(call), *scripts]))):
        call.scope.hazard("databases/drop-data")


def keys(call: Call) -> Value:
    """`redis-cli`, whose commands may come on its input too."""
    if any(re.search(r"(?im)^\s*flush(all|db)\b", text) for text in _statements(call)) or (
        len(call.operands) > 1 and call.operands[0].text.lower() in ("del", "unlink") and _is_listed(call.operands[1])
    ):
        call.scope.hazard("databases/drop-data")
    return call.output()


def _is_listed(keys: Value) -> bool:
    """Say whether the keys are all those that a search for `*` finds."""
    return any(re.fullmatch(r"(?i)\S+ (keys \*|--scan( --pattern \*)?)", name) for name in keys.names(Source.OUTPUT))
