"""What the set-up commands share: their hosts, their errors, and the way they show plans and problems."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from hookwright.cli.invocation import CommandError
from hookwright.cli.output import say
from hookwright.config.schema import Config
from hookwright.install.errors import SetupError
from hookwright.install.plan import Change, Plan, name_of
from hookwright.results.secrets import without_secrets
from hookwright.workspace.git import GitError

Wireable = Literal["claude", "codex", "kimi", "gemini", "git"]

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


@contextmanager
def refusals_as_errors() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise CommandError(f"{error}. Nothing was changed.") from None
    except GitError as error:
        raise CommandError(f"{error}, so we cannot tell what git tracks. Does `git status` work here?") from None


def carry_out(plan: Plan, *, dry_run: bool) -> None:
    changes = plan.changes
    if not dry_run:
        plan.apply()
    for target, source in plan.moves.items():
        verb = "Would move" if dry_run else "Moved"
        say((f"{verb} ", "bold"), f"{name_of(source, plan.workspace)} to {name_of(target, plan.workspace)}")
    for change in changes:
        _show(change, name_of(change.path, plan.workspace), dry_run=dry_run)
    if not (changes or plan.moves):
        say("Nothing to change.")
    for note in plan.notes:
        say(("Note: ", "yellow"), note)


def _show(change: Change, name: str, *, dry_run: bool) -> None:
    if not dry_run:
        say((f"{change.verb.capitalize()}d ", "bold"), name)
        return
    say((f"Would {change.verb} ", "bold"), name)
    # The lines around ours may hold an agent's API key.
    for line in without_secrets("\n".join(change.diff(name)), Config()).splitlines():
        say((line, _DIFF_STYLES.get(line[:1], "")))
