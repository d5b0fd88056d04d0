"""`demo`."""

from __future__ import annotations

import textwrap

from hookwright.cli.output import console, say

_COLOURS = {"refused": "bold red", "asked you": "bold yellow", "warned": "yellow", "silent": "dim"}
_MARGIN = 11


def demo() -> None:
    """See the whole product at work on bundled payloads, in a scratch repository. Nothing of yours is touched."""
    from hookwright.demo import play

    for outcome in play():
        verdict = (f"{outcome.verdict:<{_MARGIN}}", _COLOURS.get(outcome.verdict, "bold green"))
        say(verdict, (f"{outcome.scene.title}: ", "bold"), (outcome.scene.shown, "cyan"))
        for line in outcome.lines:
            for piece in textwrap.wrap(line, max(console().width - _MARGIN, _MARGIN), break_on_hyphens=False):
                say(" " * _MARGIN, piece)
        say()
    say("To guard a project, run ", ("hookwright init", "bold"), " in it.")
