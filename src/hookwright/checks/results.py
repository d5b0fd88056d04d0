"""Sends a tool's result through the pipeline."""

from __future__ import annotations

from fnmatch import fnmatchcase
from functools import partial

from hookwright.checks.situation import Situation
from hookwright.checks.suppression import is_ignored
from hookwright.model.event import Result
from hookwright.model.verdict import SILENCE, Verdict, combine
from hookwright.results.origin import common_name
from hookwright.results.sightings import Sighting, written
from hookwright.results.spill import clean_with_spill
from hookwright.results.stage import Reading


def check(situation: Situation) -> Verdict:
    call, results = situation.event.call, situation.config.results
    if not (call and situation.event.result):
        return SILENCE
    reading = reading_of(situation)
    skipped = any(fnmatchcase(name, glob) for glob in results.skip_tools for name in (call.name, common_name(call)))
    verdict = SILENCE if skipped else clean_with_spill(reading)
    if call.changes_files and situation.session.recall(Sighting):
        return combine([verdict, Verdict(remember=written(reading))])
    return verdict


def reading_of(situation: Situation) -> Reading:
    event, ignores = situation.event, partial(is_ignored, settings=situation.settings)
    assert event.call is not None
    return Reading(event, event.call, event.result or Result(), situation.config, situation.workspace, ignores)
