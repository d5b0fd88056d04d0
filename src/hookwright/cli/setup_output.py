"""What the set-up commands share: their hosts, their errors, and the way they show plans and problems."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from hookwright.cli.invocation import CommandError
from hookwright.cli.output import say
from hookwright.install.errors import SetupError
from hookwright.install.plan import Plan, name_of

Wireable = Literal["claude", "codex", "kimi", "gemini", "git"]

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


@contextmanager
def refusals_as_errors() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise CommandError(f"{error}. Nothing was changed.") from None


def carry_out(plan: Plan, *, dry_run: bool) -> None:
    changes = plan.changes
    if not dry_run:
        plan.apply()
    for target, source in plan.moves.items():
        verb = "Would move" if dry_run else "Moved"
        say((f"{verb} ", "bold"), f"{name_of(source, plan.workspace)} to {name_of(target, plan.workspace)}")
    for change in changes:
        name = name_of(change.path, plan.workspace)
        say((f"Would {change.verb} " if dry_run else f"{change.verb.capitalize()}d ", "bold"), name)
        for line in change.diff(name) if dry_run else ():
            say((line, _DIFF_STYLES.get(line[:1], "")))
    if not (changes or plan.moves):
        say("Nothing to change.")
    for note in plan.notes:
        say(("Note: ", "yellow"), note)
