"""Finds insecure code by taint analysis of syntax trees. docs/code.md describes how."""

from __future__ import annotations

import re
from bisect import bisect_left

from msgspec.structs import replace

from hookwright.detect import syntax
from hookwright.detect.cache import cache_by_digest
from hookwright.detect.code.catalogue import Catalogue, catalogue_of
from hookwright.detect.code.embedded import extract_code, php_code
from hookwright.model.finding import Finding, Rule
from hookwright.rules.code import LANGUAGES, CodeLanguage, CodeRule, WorkflowRule, load_workflow_rules
from hookwright.rules.loader import load_rules

_WORKFLOW_FILE = r"(?:^|/)(?:\.(?:github|gitea|forgejo)/workflows/[^/]+|action)\.ya?ml$"


def rules() -> tuple[Rule, ...]:
    return (*(rule for language in LANGUAGES for rule in _built_in(language)), *load_workflow_rules())


def find(text: str, path: str = "", extra: tuple[Rule, ...] = ()) -> list[Finding]:
    if path.endswith((".yml", ".yaml")) and re.search(_WORKFLOW_FILE, path):
        return [finding for rule in load_workflow_rules() for finding in _scan_workflow(text, rule)]
    source = extract_code(text, path)
    if source is None or (language := syntax.base_language(source.language)) not in LANGUAGES:
        return []
    own = tuple(rule for rule in extra if isinstance(rule, CodeRule) and rule.language == language)
    # Apart, so that no rule of a project can take anything from the built-in ones.
    catalogues = [catalogue_of(language, group) for group in (_built_in(language), own) if group]
    findings = [found for catalogue in catalogues for found in _scan(source.text, source.language, catalogue)]
    located = [
        replace(finding, start=source.locate(finding.start), end=min(source.locate(finding.end - 1) + 1, len(text)))
        for finding in findings
    ]
    return sorted(located, key=lambda finding: (finding.start, finding.rule.id))


def fires(rule: Rule, example: str) -> bool:
    """An example may be bare statements: PHP needs no opening tag, and JavaScript may have types and JSX."""
    if not isinstance(rule, CodeRule):
        return isinstance(rule, WorkflowRule) and bool(_scan_workflow(example, rule))
    if rule.language == "php":
        example = php_code(example).text
    dialect: syntax.Language = "tsx" if rule.language == "javascript" else rule.language
    return bool(_scan(example, dialect, catalogue_of(rule.language, (rule,))))


def _built_in(language: CodeLanguage) -> tuple[CodeRule, ...]:
    return load_rules(f"code/{language}", CodeRule)


def _scan_workflow(text: str, rule: WorkflowRule) -> list[Finding]:
    from hookwright.detect.code import workflows

    return workflows.find(text, rule)


@cache_by_digest
def _scan(text: str, dialect: syntax.Language, catalogue: Catalogue) -> tuple[Finding, ...]:
    watchlist = catalogue.prefilter.watchlist(text)
    if not watchlist:
        return ()
    from hookwright.detect.code.analysis import analyse
    from hookwright.detect.code.repair import completed, is_unbalanced

    root = syntax.parse(text, dialect)
    added: list[int] = []
    if is_unbalanced(text) and root.find(kind="ERROR") is not None:
        whole, insertions = completed(text, dialect)
        if insertions and (repaired := syntax.parse(whole, dialect)).find(kind="ERROR") is None:
            root, text, added = repaired, whole, insertions
    return tuple(
        replace(
            found, start=found.start - bisect_left(added, found.start), end=found.end - bisect_left(added, found.end)
        )
        for found in analyse(root, text, catalogue, watchlist)
    )
