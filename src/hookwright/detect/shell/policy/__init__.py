"""Decides on effects, by what would be lost. It sees no syntax, and learns of the machine only through `Facts`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from hookwright.detect.shell import effects
from hookwright.detect.shell.policy import files, git, network
from hookwright.detect.shell.policy.facts import Facts, Objection


def judge(found: Iterable[effects.Effect], facts: Facts) -> list[Objection]:
    """Return the objections to a command's effects, each once."""
    return list(dict.fromkeys(objection for effect in dict.fromkeys(found) for objection in _judge(effect, facts)))


def _judge(effect: effects.Effect, facts: Facts) -> Iterator[Objection]:
    match effect:
        case effects.Hazard():
            yield Objection(effect.rule)
        case effects.Deletes():
            yield from files.deletes(effect, facts)
        case effects.Overwrites():
            yield from files.overwrites(effect, facts)
        case effects.MovesAway() | effects.ChangesAccess():
            yield from files.disturbs(effect, facts)
        case effects.Discards():
            yield from git.discards(effect, facts)
        case effects.DeletesBranch():
            yield from git.deletes_branch(effect, facts)
        case effects.RewritesRemote():
            yield from git.rewrites_remote(effect, facts)
        case effects.Sends():
            yield from network.sends(effect, facts)
        case effects.RunsRemoteCode():
            yield from network.runs(effect)
