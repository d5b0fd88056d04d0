"""The state of one agent session: an append-only journal per kind of fact, safe under parallel calls."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import msgspec

from hookwright.model.limits import MEGABYTE
from hookwright.model.verdict import Fact
from hookwright.system.files import append_capped, append_private, prune, read_bytes, write_private
from hookwright.system.text import to_bytes

F = TypeVar("F", bound=Fact)

MAX_JOURNAL_BYTES = MEGABYTE
MAX_AGE_SECONDS = 14 * 24 * 3600
_FOLDER = "sessions-v1"
_START_FOLDER = "start-folder-v1"
_CLAIMS = "claims-v1"
_MAX_CLAIMS_BYTES = 64 * 1024


class Session:
    def __init__(self, state: Path, session_id: str) -> None:
        self._state = state
        # A digest, so that no id can name a path.
        self._folder = f"{state}/{_FOLDER}/{sha256(to_bytes(session_id)).hexdigest()[:32]}"

    def recall(self, kind: type[F], *, about: str = "", distinct: bool = True) -> list[F]:
        """Return the facts of a kind, oldest first. A fact that a retried call saved twice comes once, if `distinct`.

        With `about`, only those that have this text as the value of some field are decoded.
        """
        journal = self._journal(kind)
        data = b"".join(read_bytes(file) or b"" for file in (f"{journal}.1", journal))
        if data and about:
            data = b"\n".join(_lines_with(json.dumps(about).encode(), data))
        if not data:
            return []
        if distinct:
            data = b"\n".join(dict.fromkeys(data.split(b"\n")))
        decoder = msgspec.json.Decoder(kind)
        with suppress(msgspec.DecodeError):  # Much faster than guarding each line.
            return decoder.decode_lines(data)
        facts = []
        for line in data.splitlines():
            with suppress(msgspec.DecodeError):  # Half a line, left by a full disk.
                facts.append(decoder.decode(line))
        return facts

    def remember(self, facts: Iterable[Fact]) -> None:
        """Best effort. The oldest facts of a kind go once it has passed twice `MAX_JOURNAL_BYTES`."""
        lines: dict[type[Fact], list[str]] = {}
        for fact in facts:
            lines.setdefault(type(fact), []).append(json.dumps(msgspec.to_builtins(fact)) + "\n")
        for kind, batch in lines.items():
            with suppress(OSError):
                if append_private(self._journal(kind), "".join(batch).encode()) > MAX_JOURNAL_BYTES:
                    append_capped(Path(self._journal(kind)), b"", MAX_JOURNAL_BYTES)

    def claim(self, occurrence: str, hook: str) -> bool:
        """Say whether a hook is the first to handle an event. In doubt it is: twice is better than never."""
        file, line = Path(self._folder, _CLAIMS), f"{occurrence} {hook}".encode(errors="replace")
        with suppress(OSError):
            append_capped(file, line + b"\n", _MAX_CLAIMS_BYTES)
        claims = b"".join(read_bytes(each) or b"" for each in (f"{file}.1", file)).split(b"\n")[:-1]
        prefix = f"{occurrence} ".encode()
        return next((claim for claim in claims if claim.startswith(prefix)), line) == line

    def start_folder(self) -> Path | None:
        """Return the folder in which the session was last started or resumed, if that was noted."""
        name = read_bytes(f"{self._folder}/{_START_FOLDER}")
        return Path(os.fsdecode(name)) if name else None

    def save_start_folder(self, folder: Path) -> None:
        with suppress(OSError, UnicodeError):
            write_private(Path(self._folder, _START_FOLDER), os.fsencode(folder))

    def prune_old_sessions(self) -> None:
        prune(self._state / _FOLDER, MAX_AGE_SECONDS)

    def _journal(self, kind: type[Fact]) -> str:
        return f"{self._folder}/{kind.stored_as or kind.__name__}.jsonl"


def _lines_with(text: bytes, data: bytes) -> Iterator[bytes]:
    end = 0
    while (found := data.find(text, end)) >= 0:
        end = data.find(b"\n", found) + 1 or len(data)
        yield data[data.rfind(b"\n", 0, found) + 1 : end].rstrip()
