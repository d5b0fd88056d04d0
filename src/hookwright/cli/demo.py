"""`demo`."""

from __future__ import annotations

from rich.padding import Padding

from hookwright.cli.output import console, say, styled

_COLOURS = {"refused": "bold red", "asked you": "bold yellow", "warned": "yellow", "silent": "dim"}
_MARGIN = 11


def demo() -> None:
    """See the whole product at work on bundled payloads, in a scratch repository. Nothing of yours is touched."""
    from hookwright.demo import play

    for outcome in play():
        verdict = (f"{outcome.verdict:<{_MARGIN}}", _COLOURS.get(outcome.verdict, "bold green"))
        say(verdict, (f"{outcome.scene.title}: ", "bold"), (outcome.scene.shown, "cyan"))
        for line in outcome.lines:
            console().print(Padding(styled(line), (0, 0, 0, _MARGIN), expand=False), soft_wrap=False)
        say()
    say("To guard a project, run ", ("hookwright init", "bold"), " in it.")
