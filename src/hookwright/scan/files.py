"""Scans files, in parallel when there are many."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from hookwright.checks import suppression
from hookwright.config.settings import Settings
from hookwright.detect import detector
from hookwright.detect.code import baseline
from hookwright.detect.hidden import is_document
from hookwright.detect.paths import is_test_code
from hookwright.detect.tests import introduced
from hookwright.model.finding import Family, Finding, Lines, Severity, UninspectableError, added, at_least
from hookwright.results.documents.worker import Worker
from hookwright.scan.report import Hit, Report, Skipped, relative
from hookwright.scan.stand_ins import without_stand_ins
from hookwright.scan.targets import Target
from hookwright.system.faults import Fault, attempt, raise_deadline_exceeded
from hookwright.system.files import read_regular
from hookwright.system.parallel import map_on_all_cores
from hookwright.system.paths import is_inside
from hookwright.system.posix import alarm
from hookwright.system.text import decode, is_binary, to_bytes, well_formed
from hookwright.workspace.exceptions import Exceptions
from hookwright.workspace.moved_code import without_moved
from hookwright.workspace.project import Workspace

_BINARY, _LINK = NEVER_SCANNED = ("binary", "symbolic link")
_SECONDS_PER_FILE = 120
_BYTES_PER_STRAY_NUL = 20
_FILES_PER_BATCH = 48
_MIN_BATCHES_FOR_POOL = 3


class Scanner(Struct, frozen=True):
    families: tuple[Family, ...]
    settings: Settings
    workspace: Workspace
    cwd: Path
    floor: Severity | None = None
    """`--severity`. Unlike the setting, it applies to every family and is not reported as a suppression."""
    only_refused: bool = False
    """Leave out what the gate would let through with a note."""
    exceptions: Exceptions | None = None
    since: str = "HEAD"
    """Code that this revision has anywhere is not reported."""

    def scan_all(self, targets: Sequence[Target]) -> Iterator[Report]:
        """Yield a report for each batch, in order."""
        batches = [targets[start : start + _FILES_PER_BATCH] for start in range(0, len(targets), _FILES_PER_BATCH)]
        return map_on_all_cores(self._scan_batch, batches, worthwhile=len(batches) >= _MIN_BATCHES_FOR_POOL)

    def _scan_batch(self, targets: Sequence[Target]) -> Report:
        report = Report(files=len(targets))
        with Worker() as documents:
            for target in targets:
                self._scan(target, report, documents)
        return report

    def _scan(self, target: Target, report: Report, documents: Worker) -> None:
        shown = relative(target.path, self.cwd)
        data = _content(target)
        if isinstance(data, str):
            report.skipped.append(Skipped(shown, data))
            return
        project = self.workspace.root
        name = relative(target.path, project if is_inside(target.path, project) else self.cwd)
        families, text = self.families, _source_text(data)
        if "hidden" in families and is_document(name, data[:1024]):
            families, text = ("hidden",), None
        elif text is None:
            report.skipped.append(Skipped(shown, _BINARY))
            return
        before = [_source_text(version or b"") or "" for version in target.before]
        findings: list[Finding] = []
        for family in families:
            with alarm(_SECONDS_PER_FILE, raise_deadline_exceeded):
                found = attempt(
                    partial(_hidden_in, data, name, documents)
                    if text is None
                    else partial(self._find, family, target.path, name, text, before)
                )
            if isinstance(found, Fault):
                report.skipped.append(Skipped(shown, f"not inspected for {family} because {found.cause}"))
            else:
                findings += found
        report.judged.update(_digest(finding, text or "") for finding in findings)
        if self.exceptions:
            findings = self.exceptions.uncovered(findings, text or "", str(target.path))
        mandatory = [finding for finding in findings if self.settings.policy_of(finding.rule)]
        if findings := list(dict.fromkeys([*without_stand_ins(findings, target.path), *mandatory])):
            self._report(findings, text or "", name, shown, target.commit, report)

    def _find(self, family: Family, path: Path, name: str, text: str, before: list[str]) -> list[Finding]:
        config = self.settings.config
        extra = config.rules_of(family)
        if family == "tests":
            since = (introduced(old, text, name, extra, max_mocks=config.tests.max_mocks) for old in before or [""])
            return min(since, key=len)
        find = partial(detector(family).find, path=name, extra=extra)
        found = find(text)
        if family == "code" and found and before:
            return self._new_code(found, path, name, text, {old: find(old) if old else [] for old in before})
        for old in before:
            found = added(find(old), found) if found and old else found
        return found

    def _new_code(
        self, found: list[Finding], path: Path, name: str, text: str, before: dict[str, list[Finding]]
    ) -> list[Finding]:
        """Judge a change to code as the gate does."""
        custom = self.settings.config.rules_of("code")

        def new_among(findings: list[Finding]) -> list[Finding]:
            for old_text, old in before.items():
                findings = baseline.introduced(old, old_text, findings, text)
            return findings

        fresh = new_among(found)
        if fresh and (repository := self.workspace.repository_of(path)):
            find = partial(detector("code").find, extra=custom)
            unmoved = set(without_moved(found, text, path, repository, find, self.since))
            # Of equal findings the last count as new, so the committed ones must come first.
            fresh = [f for f in new_among(sorted(found, key=unmoved.__contains__)) if f in unmoved]
        if not self.only_refused:
            return fresh
        # A suppression comment accepts one use, not the pattern.
        kept = (suppression.filter_findings(old, old_text, name, self.settings) for old_text, old in before.items())
        return baseline.repeats_as_notes(fresh, [finding for each in kept for finding in each.reported], custom)

    def _report(self, findings: list[Finding], text: str, name: str, shown: str, commit: str, report: Report) -> None:
        settings = self.settings
        if self.only_refused:
            in_test = is_test_code(name, text)
            findings = [f for f in findings if not (f.advisory or (in_test and f.rule.family == "code"))]
        if self.floor:
            findings = [finding for finding in findings if at_least(finding.rule.severity, self.floor)]
            settings = replace(settings, config=replace(settings.config, severity="low"))
        triaged = suppression.filter_findings(sorted(findings, key=lambda finding: finding.start), text, name, settings)
        report.suppressed += [finding.rule.label for finding in triaged.suppressed + triaged.commented]
        lines = Lines(text)
        for finding in triaged.reported:
            rule = finding.rule
            position = lines.position(finding.start if text else 0)
            hit = Hit(rule.id, rule.cwe, rule.severity, shown, *position, finding.message, _digest(finding, text))
            report.findings.append(hit if commit == "HEAD" else replace(hit, commit=commit))


def _digest(finding: Finding, text: str) -> bytes:
    """Baselines depend on this. The identity of a code finding names only its sink, so its source text is used."""
    matched = finding.identity
    if finding.rule.family == "code":
        matched = "".join(text[finding.start : finding.end].split()) + " (advisory)" * finding.advisory
    return sha256(to_bytes(matched)).digest()


def _content(target: Target) -> bytes | str:
    """Return the file's bytes, or the reason for skipping it."""
    if target.content is not None:
        return target.content
    if target.commit:
        return "too large, or missing from this clone"
    if target.path.is_symlink() and not target.named:
        return _LINK
    try:
        return read_regular(target.path)
    except OSError as error:
        return (error.strerror or "cannot be read").lower()
    except UninspectableError as error:
        return str(error)


def _source_text(data: bytes) -> str | None:
    """Return a file's text with LF line endings, or None if it is binary. A stray NUL does not make it so."""
    has_few_nuls = data.count(0) * _BYTES_PER_STRAY_NUL < len(data)
    try:
        # One among the first two bytes would pass for UTF-16, and hide every secret behind it.
        text = decode(data[:2].replace(b"\0", b" ") + data[2:] if has_few_nuls and 0 in data[:2] else data)
    except UnicodeDecodeError:
        return None
    if is_binary(text) and not (has_few_nuls and well_formed(text) == text):
        return None
    return text.replace("\r\n" if "\n" in text else "\r", "\n") if "\r" in text else text


def _hidden_in(document: bytes, name: str, worker: Worker) -> list[Finding]:
    return list(worker.inspect(document, name).findings)
