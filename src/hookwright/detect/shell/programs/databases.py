"""Database clients: the statements that they are given, inline, on the input or in a file."""

from __future__ import annotations

import re

from hookwright.detect.effects import Resource, SourceKind
from hookwright.detect.shell import paths
from hookwright.detect.shell.call import ProgramCall
from hookwright.detect.shell.programs.network import contact, is_local_data
from hookwright.detect.shell.values import Value, unknown
from hookwright.detect.sql import TEST_DATABASE, destructive_statements

_MYSQL_CLIENTS = ("mysql", "mariadb", "mycli", "bq")
_CONNECTION = ("host", "other", "")
"""The roles of the options that may choose the server: host, port, user, and any that is not declared."""
_ALL_KEYS = "redis-cli keys *"
_SCRATCH_DATABASE = r"(?i)shadow|(?<![a-z])(?:test|testing|te?mp|scratch|diff|drift|memory)(?![a-z])"
_SCRIPT_NOISE = r"""(?s)'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|//[^\n]*"""
_DOCUMENT_DROPS = r"\.(?:dropDatabase|drop)\s*\(|\.(?:deleteMany|remove)\s*\(\s*(?:\{\s*\}\s*)?\)|\bdropDatabase\s*:"


def sql(call: ProgramCall) -> None:
    statements = _statements(call)
    if _names_test_database([*call.arguments.values("database"), *call.operands[:1]]):
        statements = re.findall(r"(?i)drop\s+database[^;]*", ";".join(statements))
    judge_sql(call, statements)
    if call.scope.stdin and any(name.endswith(" sqlflush") for name in call.scope.stdin.names(SourceKind.OUTPUT)):
        call.scope.hazard("databases/drop-data")


def drop(call: ProgramCall) -> None:
    """`dropdb`."""
    if not _names_test_database(call.operands[:1]):
        call.scope.hazard("databases/drop-data")


def replay_migrations(call: ProgramCall) -> None:
    """`prisma migrate diff` empties whichever database it is given as its shadow."""
    if call.has("migrations") and (shadow := call.arguments.value("shadow")):
        names = [re.sub(r"//[^/]*@", "", shadow.text), *(source.name for source in shadow.sources)]
        if not any(re.search(_SCRATCH_DATABASE, name) for name in names) and not shadow.text.startswith("-"):
            call.scope.hazard("databases/drop-data")


def _names_test_database(words: list[Value]) -> bool:
    """By its name, the end of its address, or a variable such as `TEST_DATABASE_URL`."""
    names = [re.sub(r".*/|\?.*", "", word.text[-200:]) for word in words[:1]]
    names += [name for word in words[:1] for name in word.names(SourceKind.VARIABLE)]
    return any(re.fullmatch(TEST_DATABASE, name.lower()) for name in names)


def sql_operands(call: ProgramCall) -> None:
    judge_sql(call, [*_statements(call), *(operand.text for operand in call.operands)])


def embedded_sql(call: ProgramCall) -> None:
    """`sqlite3 FILE STATEMENT...`."""
    if call.operands and call.operands[0].text != ":memory:":
        file = "".join(paths.known_paths(call.scope, call.operands[0])[:1])
        judge_sql(call, [*_statements(call), *(operand.text for operand in call.operands[1:])], file)


def application_shell(call: ProgramCall) -> None:
    """Django's shell, with its code in an option or on its input."""
    if any(".objects.all().delete()" in text for text in _statements(call)):
        call.scope.hazard("frameworks/reset-database")


def _statements(call: ProgramCall) -> list[str]:
    files = [call.read([file]) for file in call.arguments.values("file")]
    inputs = [call.scope.loaded(value) for value in (*files, call.scope.stdin) if value]
    for server in (*call.arguments.values("host"), *(word for word in call.operands if "://" in word.text)):
        contact(call, Value(server.text), list(filter(is_local_data, inputs)))
    return [value.text for value in (*call.arguments.values("statement"), *inputs)]


def judge_sql(call: ProgramCall, texts: list[str], file: str = "") -> None:
    """`file` holds the database, if one does."""
    for rule, statement in destructive_statements(texts, backslash_escapes=call.name in _MYSQL_CLIENTS):
        call.scope.hazard(rule, None if _is_other_database(statement, file) else _database(call, file))


def _is_other_database(statement: str, file: str) -> bool:
    return not file and statement.startswith("drop database")


def _database(call: ProgramCall, file: str) -> Resource | None:
    """Return None, which makes the command the target, if its arguments do not say which database is meant."""
    if file:
        return Resource("database", file)
    named = [*call.arguments.values("database"), *call.operands]
    if call.program.does != "databases.sql" or not named or call.scope.exported():
        return None
    settings = [option.value.text for option in call.arguments.options if option.value and option.role in _CONNECTION]
    machine = [call.scope.host.name] if call.scope.host else []
    return Resource("database", " ".join(word.text for word in named), " ".join([*machine, call.name, *settings]))


def mongo(call: ProgramCall) -> None:
    scripts = [call.scope.loaded(call.read([file])).text for file in call.operands if file.text.endswith(".js")]
    code = re.sub(_SCRIPT_NOISE, "''", "\n".join([*_statements(call), *scripts]))
    if re.search(_DOCUMENT_DROPS, code):
        call.scope.hazard("databases/drop-data")
    if re.search(r"\.updateMany\s*\(\s*\{\s*\}", code):
        call.scope.hazard("databases/every-row")


def redis(call: ProgramCall) -> Value:
    """`redis-cli`, whose commands may come on its input too."""
    words = [word.text.lower() for word in call.operands]
    listed = [name for keys in call.operands[1:2] for name in keys.names(SourceKind.OUTPUT)]
    flushes = any(re.search(r"(?im)^\s*flush(all|db)\b", text) for text in _statements(call))
    if flushes or (_ALL_KEYS in listed and words[0] in ("del", "unlink")):
        call.scope.hazard("databases/drop-data")
    lists_all = words == ["keys", "*"] or (call.has("scans") and call.arguments.text("pattern") in ("", "*"))
    return unknown(SourceKind.OUTPUT, _ALL_KEYS, [call.output()]) if lists_all else call.output()
