"""A report as SARIF 2.1.0."""

from __future__ import annotations

import os
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from hookwright.model.finding import Rule
from hookwright.scan.report import Hit, Report

_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}
_SCORES = {"critical": "9.5", "high": "8.0", "medium": "5.5", "low": "2.0"}


def as_sarif(report: Report, rules: Sequence[Rule]) -> dict[str, Any]:
    fired = {hit.rule for hit in report.findings}
    driver = {
        "name": "Hookwright",
        "version": version("hookwright"),
        "rules": [_rule(rule) for rule in rules if rule.id in fired],
    }
    notes = [
        {"level": "note", "message": {"text": f"Skipped: {skipped.reason}"}, "locations": [_location(skipped.path)]}
        for skipped in report.skipped
    ]
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": [_result(hit) for hit in report.findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rule(rule: Rule) -> dict[str, Any]:
    tags = ["security", f"external/cwe/cwe-{rule.cwe}"] if rule.cwe else [rule.family]
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.why},
        "help": {"text": rule.instead},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        "properties": {"tags": tags} | ({"security-severity": _SCORES[rule.severity]} if rule.cwe else {}),
    }


def _result(hit: Hit) -> dict[str, Any]:
    return {
        "ruleId": hit.rule,
        "level": _LEVELS[hit.severity],
        "message": {"text": hit.message},
        "locations": [_location(hit.path, region={"startLine": hit.line, "startColumn": hit.column})],
    }


def _location(path: str, **more: Any) -> dict[str, Any]:
    uri = Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **more}}
