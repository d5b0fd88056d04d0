"""A committed list of accepted findings. Its paths are relative to the repository."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import msgspec

from hookwright.model.finding import Severity, UninspectableError
from hookwright.scan.report import Hit
from hookwright.system import jsonc
from hookwright.system.files import read_regular, write_user_file
from hookwright.system.text import decode

VERSION = 1


class Entry(msgspec.Struct, frozen=True, order=True):
    path: str
    rule: str
    severity: Severity
    fingerprint: str

    @classmethod
    def of(cls, hit: Hit) -> Entry:
        return cls(hit.path, hit.rule, hit.severity, hit.fingerprint())

    @property
    def key(self) -> tuple[str, str, str]:
        """An entry accepts only what its reviewer reads in it. A release may change a rule's severity."""
        return self.path, self.rule, self.fingerprint


class _Header(msgspec.Struct):
    version: int


class _File(_Header):
    accepted: list[Entry]


class Comparison(msgspec.Struct, frozen=True):
    accepted: set[int]
    """Positions among the findings."""
    gone: list[Entry]


def read(file: Path) -> list[Entry]:
    """Raises `UninspectableError` with the cause."""
    try:
        content = jsonc.loads(decode(read_regular(file)))  # Deleting the last entry leaves a comma.
        if (version := msgspec.convert(content, _Header).version) == VERSION:
            return msgspec.convert(content, _File).accepted
    except FileNotFoundError:
        raise UninspectableError(f"{file}: no such baseline. Add --update-baseline to create it") from None
    except (ValueError, RecursionError, msgspec.ValidationError, UninspectableError) as error:
        raise UninspectableError(f"{file} is not a Hookwright baseline: {error}") from None
    raise UninspectableError(f"{file} has format {version}, and this Hookwright reads {VERSION}. Upgrade Hookwright")


def write(file: Path, entries: Iterable[Entry]) -> None:
    """Write a sorted line for each entry, so that a diff shows exactly what was accepted."""
    lines = ",".join(f"\n    {json.dumps(msgspec.to_builtins(entry))}" for entry in sorted(entries))
    write_user_file(file, f'{{\n  "version": {VERSION},\n  "accepted": [{lines}\n  ]\n}}\n'.encode())


def compare(entries: list[Entry], found: Sequence[Entry | None], in_scope: Callable[[Entry], bool]) -> Comparison:
    """Each entry accepts one finding. One that accepts none is gone, if the scan would have found it."""
    left = Counter(entry.key for entry in entries)
    accepted = set()
    for position, finding in enumerate(found):
        if finding and left[finding.key]:
            left[finding.key] -= 1
            accepted.add(position)
    unused = {entry.key: entry for entry in entries}
    return Comparison(accepted, [unused[each] for each in left.elements() if in_scope(unused[each])])
