"""At Stop, remind the user to review what the agent changed: once until the next commit."""

from __future__ import annotations

from hookwright.checks.context import CheckContext
from hookwright.model.verdict import NO_VERDICT, Fact, Verdict
from hookwright.system.text import pluralize

MAX_FILES_READ = 500


class Reminded(Fact, frozen=True):
    stored_as = "Reminded"

    files: tuple[str, ...]
    """For each file, a fingerprint of its name and content."""
    head: str | None = None
    """The commit that the changes were made on."""


def check(ctx: CheckContext) -> Verdict:
    repository, reminders = ctx.workspace.repository, ctx.session.recall(Reminded)
    if not (repository and (paths := ctx.authorship.agents_changes())):
        return NO_VERDICT
    head = repository.head()
    if any(reminder.head == head for reminder in reminders):
        return NO_VERDICT
    known = {state for reminder in reminders for state in reminder.files}
    states = {ctx.authorship.version_of(path, by_content=len(paths) <= MAX_FILES_READ) for path in paths}
    if states <= known:
        return NO_VERDICT
    notice = (
        f"Hookwright: the agent changed {pluralize(len(paths), 'file')}. Review its work before you commit: "
        "`hookwright scan --changed --only secrets,code,tests`."
    )
    return Verdict(notices=(notice,), remember=(Reminded(tuple(sorted(states - known)), head),))
