"""Finds Hookwright settings that have no effect, or that switch protection off."""

from __future__ import annotations

from collections.abc import Iterator

from hookwright.config.layers import PROJECT_FILES
from hookwright.config.settings import Settings
from hookwright.install.doctor.probes import masks_credentials, text_to_refuse
from hookwright.install.doctor.report import Level, Problem
from hookwright.install.documents import read_values, value_at
from hookwright.install.plan import name_of
from hookwright.model.event import EventType
from hookwright.model.timing import allowed_seconds
from hookwright.system.paths import find_upwards
from hookwright.workspace.project import Workspace

_VCP_FILE = ".vcp/config.json"


def problems(workspace: Workspace, settings: Settings) -> Iterator[Problem]:
    for problem in settings.problems:
        if any(problem.startswith(f"{policy.file} ") for policy in settings.policies):
            yield Problem("", Level.FAULT, "policy-error", f"{problem}.", "Tell your administrator.")
        else:
            fix = "Correct the file; `hookwright config` checks it."
            yield Problem("", Level.FAULT, "config-error", f"{problem}.", fix)
    for notice in settings.overruled:
        yield Problem("", Level.WARNING, "overruled", f"{notice}.", "Remove it, or ask your administrator.")
    for notice in settings.unsupported:
        yield Problem(
            "", Level.WARNING, "not-supported", f"{notice}.", "Remove that from the file to end this warning."
        )
    for request in settings.waiting:
        # A script that does not run leaves a gap. The other settings that wait would only loosen the guard.
        level = Level.FAULT if request.subject == "results.transform" else Level.WARNING
        message = f"{name_of(request.file, workspace)}: `{request.subject}` does not fully apply until you trust it."
        yield Problem("", level, "waits-for-trust", message, "Run `hookwright trust`.")
    yield from _observing(settings) if settings.config.observe else _switched_off(settings)
    yield from _misnamed(workspace)
    yield from _script_timeouts(settings)
    yield from _standards_url(workspace)


def _observing(settings: Settings) -> Iterator[Problem]:
    but = "" if settings.observes(settings.config.rule) else ", except by the policy's mandatory rules"
    message = f"The guard only observes: it logs, and nothing is stopped or changed{but}."
    fix = f"When `hookwright log` looks right, remove `observe` from {settings.origins['observe'][-1]}."
    yield Problem("", Level.WARNING, "observing", message, fix)


def _switched_off(settings: Settings) -> Iterator[Problem]:
    if text_to_refuse(settings) is None:
        message = "Your config lets credentials through, so no refusal was tried."
        yield Problem("", Level.WARNING, "gate-off", message, "See `gate.enabled` and `ignore` in `hookwright config`.")
    if not masks_credentials(settings):
        message = "Your config leaves credentials in results, so no masking was tried."
        yield Problem("", Level.WARNING, "masking-off", message, "See `results` in `hookwright config`.")


def _misnamed(workspace: Workspace) -> Iterator[Problem]:
    """Other letter case, a leading dot, or the suffix that Notepad adds."""
    for folder in (workspace.root, workspace.folders.config):
        for file in sorted(folder.glob("*")):
            meant = file.name.lower().removeprefix(".").removesuffix(".txt")
            if meant in dict(PROJECT_FILES) and not (folder / meant).exists():
                message = f"{name_of(file, workspace)} is not read, because of its name."
                yield Problem("", Level.FAULT, "config-error", message, f"Rename it to {meant}.")


def _script_timeouts(settings: Settings) -> Iterator[Problem]:
    wanted = sum(script.timeout for script in settings.config.results.transform)
    room = allowed_seconds(EventType.AFTER_TOOL, float("inf")) - allowed_seconds(EventType.AFTER_TOOL)
    if wanted > room:
        message = f"The timeouts of your transformer scripts add up to {wanted:g} s, and they get {room:g} s in all."
        yield Problem("", Level.WARNING, "script-timeouts", message, "Lower the timeouts in `results.transform`.")


def _standards_url(workspace: Workspace) -> Iterator[Problem]:
    for folder in dict.fromkeys(filter(None, (find_upwards(workspace.root, [_VCP_FILE]), workspace.folders.home))):
        values = read_values(folder / _VCP_FILE)
        if values.get("standards_url") or value_at(values, "defaults", "standards_url"):
            message = f"{name_of(folder / _VCP_FILE, workspace)} sets `standards_url`, and Hookwright fetches nothing."
            fix = "Add standards of your own as `[[standards.custom]]` in hookwright.toml."
            yield Problem("", Level.WARNING, "standards-url", message, fix)
