"""The list of made-up credentials in a folder of fixtures. It is committed with them, so it holds on every machine."""

from __future__ import annotations

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from hookwright.model.finding import Finding
from hookwright.system.files import append_private, create_private, read_text
from hookwright.system.text import to_bytes

LIST_NAME = ".hookwright-stand-ins"

_HEADER = "# Version 1. Digests of the made-up values in these fixtures, which Hookwright's scan lets through."
_SUFFIXES = (".json", ".ts")


def without_stand_ins(findings: list[Finding], file: Path) -> list[Finding]:
    """Leave out the findings of a fixture, or of an exported module, whose very value was made up by the recorder."""
    if not findings or file.suffix not in _SUFFIXES:
        return findings
    listed = _read(file.parent) | _read(file.parent.parent)
    return [f for f in findings if f.rule.family != "secrets" or _digest(f) not in listed]


def list_stand_ins(findings: Iterable[Finding], folder: Path) -> None:
    if fresh := sorted(set(map(_digest, findings)) - _read(folder)):
        create_private(folder / LIST_NAME, f"{_HEADER}\n".encode())
        append_private(folder / LIST_NAME, "".join(f"{digest}\n" for digest in fresh).encode())


def _digest(finding: Finding) -> str:
    return sha256(to_bytes(finding.identity)).hexdigest()


def _read(folder: Path) -> set[str]:
    lines = (read_text(folder / LIST_NAME) or "").splitlines()
    return set(lines[1:]) if lines[:1] == [_HEADER] else set()
