"""Runs the stages in order, each on the output of the one before."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, partial
from importlib import import_module

from msgspec.structs import replace

from hookwright.config.schema import Transform
from hookwright.model.verdict import SILENCE, Evidence, Replacement, Verdict, combine
from hookwright.results.sightings import seen
from hookwright.results.stage import Outcome, Reading, Stage, not_inspected
from hookwright.system.faults import Fault, attempt

MASKING = ("secrets", "personal")
BEFORE_SCRIPTS = ("documents", *MASKING)
AFTER_SCRIPTS = ("injection",)


def clean(reading: Reading) -> Verdict:
    return Chain(reading).inspect().shorten().verdict()


class Chain:
    """One result on its way through the stages. After a block, no further stage runs."""

    def __init__(self, reading: Reading) -> None:
        self._original = self._reading = reading
        self._verdicts: list[Verdict] = []
        self._failed: list[str] = []
        self._whole = self._blocked = False

    def inspect(self) -> Chain:
        """Scripts get no credentials, and what they return is inspected like any other text."""
        self._run_built_in(BEFORE_SCRIPTS)
        masked = self._reading
        for number, script in enumerate(masked.config.results.transform, 1):
            self._run("transform", partial(_run_script, script, number), script.fail_mode)
        if self._reading is not masked:
            self._run_built_in(MASKING)
        self._run_built_in(AFTER_SCRIPTS)
        return self

    def shorten(self) -> Chain:
        long, failed = self._reading, [name for name in self._failed if name in (*MASKING, *AFTER_SCRIPTS)]
        self._run_built_in(("budget",))
        if self._reading is not long:  # What was too much for a stage may not be any more.
            self._run_built_in(failed)
        return self

    def verdict(self) -> Verdict:
        texts = self._reading.result.texts
        if self._whole or texts != self._original.result.texts:
            return replace(combine(self._verdicts), replacement=Replacement(texts, self._whole, hide_spill=True))
        return combine(self._verdicts) if self._verdicts else SILENCE

    def _run_built_in(self, names: Iterable[str]) -> None:
        for name in names:
            self._run(name, partial(_run_module, name), self._reading.config.results.fail_mode)

    def _run(self, name: str, stage: Stage, fail_mode: str) -> None:
        if self._blocked:
            return
        outcome = attempt(partial(stage, self._reading), self._reading.workspace.deadline)
        if isinstance(outcome, Fault):
            self._failed.append(name)
            label = f"failure/{name} {outcome.origin}".strip()
            outcome = not_inspected(f"the {name} stage stopped because {outcome.cause}", fail_mode, label)
        if outcome is None:
            return
        if outcome.blocked:  # What earlier stages said of the text no longer applies.
            self._verdicts = [replace(verdict, context=()) for verdict in self._verdicts]
            outcome = replace(outcome, remember=seen("withheld", self._reading))
        self._verdicts.append(verdict_of(outcome))
        self._whole, self._blocked = self._whole or outcome.whole, outcome.blocked
        if outcome.texts is not None:
            self._reading = self._reading.with_texts(outcome.texts, whole=self._whole)


@cache
def _stage(name: str) -> Stage:
    stage: Stage = import_module(f"hookwright.results.{name}").apply
    return stage


def _run_module(name: str, reading: Reading) -> Outcome | None:
    return _stage(name)(reading)


def _run_script(script: Transform, number: int, reading: Reading) -> Outcome | None:
    from hookwright.results import scripts

    return scripts.apply(script, number, reading)


def verdict_of(outcome: Outcome) -> Verdict:
    return Verdict(
        evidence=Evidence.FINDING if outcome.rules else Evidence.CLEAN,
        rules=outcome.rules,
        context=outcome.context,
        notices=outcome.notices,
        remember=outcome.remember,
    )
