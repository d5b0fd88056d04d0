"""At Stop, remind the user to review what the agent changed: once for each set of changes."""

from __future__ import annotations

from hookwright.checks.context import CheckContext
from hookwright.model.verdict import NO_VERDICT, Fact, Verdict
from hookwright.system.text import pluralize

MAX_FILES_READ = 500


class Reminded(Fact, frozen=True):
    stored_as = "Reminded"

    files: tuple[str, ...]
    """For each file, a fingerprint of its name and content."""


def check(ctx: CheckContext) -> Verdict:
    paths = ctx.authorship.agents_changes()
    if not paths:
        return NO_VERDICT
    known = {state for fact in ctx.session.recall(Reminded) for state in fact.files}
    states = {ctx.authorship.version_of(path, by_content=len(paths) <= MAX_FILES_READ) for path in paths}
    if states <= known:
        return NO_VERDICT
    notice = (
        f"Hookwright: the agent changed {pluralize(len(paths), 'file')}. Review its work before you commit: "
        "`hookwright scan --changed --only secrets,code,tests`."
    )
    return Verdict(notices=(notice,), remember=(Reminded(tuple(sorted(states - known))),))
