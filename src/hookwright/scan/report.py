"""What a scan found. The fields of `Hit` and `Skipped` are those of `scan --format json`."""

from __future__ import annotations

from msgspec import Struct

from hookwright.model.finding import Severity


class Hit(Struct, frozen=True):
    rule: str
    cwe: int | None
    severity: Severity
    path: str
    line: int
    column: int
    message: str


class Skipped(Struct, frozen=True):
    path: str
    reason: str


class Report(Struct):
    findings: list[Hit] = []
    skipped: list[Skipped] = []
    suppressed: list[str] = []
    """The rule's label, for each suppressed finding."""
    files: int = 0

    def add(self, other: Report) -> None:
        self.findings += other.findings
        self.skipped += other.skipped
        self.suppressed += other.suppressed
        self.files += other.files
