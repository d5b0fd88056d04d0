"""Runs the stages in order, each on the output of the one before."""

from __future__ import annotations

from functools import partial
from importlib import import_module
from importlib.util import find_spec

from msgspec.structs import replace

from hookwright.model.verdict import SILENCE, Evidence, Replacement, Verdict, combine
from hookwright.results.stage import Outcome, Reading, not_inspected
from hookwright.system.faults import Fault, attempt

STAGES = tuple(name for name in ("documents", "secrets") if find_spec(f"hookwright.results.{name}"))


def clean(reading: Reading) -> Verdict:
    original = reading.result
    verdicts: list[Verdict] = []
    whole = hide_spill = False
    for name in STAGES:
        outcome = attempt(partial(_apply, name, reading), reading.workspace.deadline)
        if isinstance(outcome, Fault):
            outcome = failed(name, outcome, reading.config.results.fail_mode)
        if outcome is None:
            continue
        if outcome.blocked:  # What earlier stages said of the text no longer applies.
            verdicts = [replace(verdict, context=()) for verdict in verdicts]
        verdicts.append(verdict_of(outcome))
        whole, hide_spill = whole or outcome.whole, hide_spill or outcome.hide_spill
        if outcome.texts is not None:
            attachments = () if whole else original.attachments
            reading = replace(reading, result=replace(reading.result, texts=outcome.texts, attachments=attachments))
        if outcome.blocked:
            break
    if whole or hide_spill or reading.result.texts != original.texts:
        return replace(combine(verdicts), replacement=Replacement(reading.result.texts, whole, hide_spill))
    return combine(verdicts) if verdicts else SILENCE


def _apply(name: str, reading: Reading) -> Outcome | None:
    outcome: Outcome | None = import_module(f"hookwright.results.{name}").apply(reading)
    return outcome


def failed(stage: str, fault: Fault, fail_mode: str) -> Outcome:
    label = f"failure/{stage} {fault.origin}".strip()
    return not_inspected(f"the {stage} stage stopped because {fault.cause}", fail_mode, label)


def verdict_of(outcome: Outcome) -> Verdict:
    return Verdict(
        evidence=Evidence.FINDING if outcome.rules else Evidence.CLEAN,
        rules=outcome.rules,
        context=outcome.context,
        notices=outcome.notices,
        remember=outcome.remember,
    )
