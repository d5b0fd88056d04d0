"""Sends a tool's result through the pipeline."""

from __future__ import annotations

from fnmatch import fnmatchcase

from hookwright.checks.situation import Situation
from hookwright.model.verdict import SILENCE, Verdict
from hookwright.results.pipeline import clean
from hookwright.results.stage import Reading


def check(situation: Situation) -> Verdict:
    event, config = situation.event, situation.config
    if not (event.call and event.result) or any(fnmatchcase(event.call.name, t) for t in config.results.skip_tools):
        return SILENCE
    return clean(Reading(event, event.call, event.result, config, situation.workspace))
