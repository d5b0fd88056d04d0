"""Finds the values of the user's own secret variables in a text, whatever stands around them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from hookwright.detect import paths
from hookwright.detect.secrets.known import MIN_LENGTH, Haystack
from hookwright.model.finding import Finding
from hookwright.results.stage import StageContext
from hookwright.workspace.env_files import Variable, secret_variables
from hookwright.workspace.project import Workspace


def known_values_in(texts: Sequence[str], ctx: StageContext) -> list[list[Finding]]:
    variables = secret_variables(ctx.workspace, ctx.event.cwd) if any(len(text) >= MIN_LENGTH for text in texts) else []
    found: list[list[Finding]] = [[] for _ in texts]
    if not variables:
        return found
    is_private = cache(lambda file: file is None or _is_private(file, ctx.workspace))
    for findings, text in zip(found, texts, strict=True):
        haystack = Haystack(text)
        for variable in variables:
            spans = list(haystack.find(variable.secret))
            if spans and holds_secret(variable) and is_private(variable.file):
                from hookwright.rules.checks import check_rule

                rule = check_rule("secrets/known-value")
                findings += [Finding(rule, start, end, identity=variable.secret) for start, end in spans]
    return found


def holds_secret(variable: Variable) -> bool:
    from hookwright.detect.secrets.names import classify_name
    from hookwright.detect.secrets.values import is_secret_value

    kind = classify_name(variable.label)
    return kind is not None and is_secret_value(variable.secret, kind)


def _is_private(file: Path, workspace: Workspace) -> bool:
    """A committed env file holds defaults. It could also make us mask any text that its author chose."""
    return not paths.has_name(file.name, "public_files") if workspace.repository is None else workspace.is_ignored(file)
