"""Counts and overwrites the copies of credentials in the hosts' files and databases."""

from __future__ import annotations

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from msgspec import Struct

from hookwright.history.discovery import HostFile
from hookwright.history.records import decoded
from hookwright.history.redaction import Redactor, Tally
from hookwright.model.limits import MEGABYTE

_JSON_SUFFIXES = (".json", ".jsonl")
_BUSY_SECONDS = 2


class ScrubError(Exception):
    """A file was not scrubbed. The message says why."""


class Survey(Struct, frozen=True):
    file: HostFile
    tally: Tally
    problem: str = ""


def survey(redactor: Redactor, file: HostFile) -> Survey:
    """Count what `scrub` would do. A database is read as bytes, because opening it would change its side files."""
    tally = Tally()
    try:
        for path in filter(os.path.exists, (file.path, Path(f"{file.path}-wal"))) if file.is_database else [file.path]:
            for _ in _redacted(path, redactor, tally):
                pass
    except OSError as error:
        return Survey(file, tally, _cause(error))
    return Survey(file, tally)


def scrub(redactor: Redactor, file: HostFile) -> Tally:
    """Raises `ScrubError`."""
    tally = Tally()
    try:
        status = file.path.stat()
        if file.is_database:
            _scrub_database(file.path, redactor, tally)
            os.utime(file.path, ns=(status.st_atime_ns, status.st_mtime_ns))
        else:
            _scrub_file(file.path, status, redactor, tally)
    except OSError as error:
        raise ScrubError(_cause(error)) from None
    except sqlite3.Error as error:
        raise ScrubError(f"SQLite refused ({getattr(error, 'sqlite_errorname', 'an error')})") from None
    if file.is_database and survey(redactor, file).tally.replaced:
        raise ScrubError("a copy is left in a part of the database that is not text")
    return tally


def _cause(error: OSError) -> str:
    return (error.strerror or "it cannot be read").lower()


def _redacted(path: Path, redactor: Redactor, tally: Tally) -> Iterator[bytes]:
    is_json = path.suffix in _JSON_SUFFIXES
    with path.open("rb") as file:
        while lines := file.readlines(MEGABYTE):
            if redactor.may_hold(block := b"".join(lines)):
                block = b"".join(redactor.redact(line, tally, is_json=is_json and _is_json(line)) for line in lines)
            yield block


def _is_json(line: bytes) -> bool:
    """Saved output may be named like JSON, and be any text."""
    return line.lstrip(b"\xef\xbb\xbf \t").startswith((b"{", b"[", b'"'))


def _scrub_file(path: Path, status: os.stat_result, redactor: Redactor, tally: Tally) -> None:
    """The draft only ever holds scrubbed text, so an interruption leaves no further copy."""
    descriptor, draft = tempfile.mkstemp(prefix=f".{path.name}.", suffix=".tmp", dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.writelines(_redacted(path, redactor, tally))
            file.flush()
            os.fsync(descriptor)
        shutil.copystat(path, draft)
        with suppress(AttributeError, PermissionError):
            os.chown(draft, status.st_uid, status.st_gid)
        now = path.stat()
        if (now.st_ino, now.st_size, now.st_mtime_ns) != (status.st_ino, status.st_size, status.st_mtime_ns):
            raise ScrubError("it changed meanwhile, so it is in use")
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _scrub_database(path: Path, redactor: Redactor, tally: Tally) -> None:
    """Update in one transaction, then rebuild the file and empty its log, which both keep old rows."""

    def redact(data: bytes) -> bytes:
        is_json = data.startswith((b"{", b"[")) and decoded(b'{"": %b}' % data) is not None
        return redactor.redact(data, tally, is_json=is_json)

    with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)) as database:
        database.create_function("may_hold", 1, lambda data: redactor.may_hold(data or b""))
        database.create_function("redact", 1, redact)
        database.execute("PRAGMA secure_delete = ON")
        with database:
            for table, is_index in _tables(database):
                for (column,) in database.execute("SELECT name FROM pragma_table_info(?)", [table]).fetchall():
                    name, data = _quoted(column), f"CAST({_quoted(column)} AS BLOB)"
                    where = f"typeof({name}) = 'text' AND may_hold({data})"
                    scrubbed = f"CAST(redact({data}) AS TEXT)"  # Bytes, because a cell need not be valid UTF-8.
                    database.execute(f"UPDATE {_quoted(table)} SET {name} = {scrubbed} WHERE {where}")
                if is_index:
                    database.execute(f"INSERT INTO {_quoted(table)}({_quoted(table)}) VALUES ('rebuild')")
        database.execute("VACUUM")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _tables(database: sqlite3.Connection) -> list[tuple[str, bool]]:
    """Return each table, and whether it is a full-text index. The tables that back an index are left to it."""
    tables = database.execute("SELECT name, lower(sql) FROM sqlite_master WHERE type = 'table'").fetchall()
    indexes = {name for name, definition in tables if "using fts" in definition}
    own = [name for name, _ in tables if not name.startswith("sqlite_") and name.rpartition("_")[0] not in indexes]
    return sorted(((name, name in indexes) for name in own), key=lambda table: table[1])


def _quoted(identifier: str) -> str:
    return '"{}"'.format(identifier.replace('"', '""'))
