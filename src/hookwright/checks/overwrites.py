"""Asks before a write drops content that has no other copy, and warns of one that drops content by mistake."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from hookwright.checks.context import CheckContext
from hookwright.detect import rewrites
from hookwright.detect.effects import Writes
from hookwright.detect.paths import has_suffix, is_build_output, is_credential, is_regenerable, is_source
from hookwright.model.verdict import NO_VERDICT, Verdict, combine
from hookwright.system.paths import is_inside, native_path
from hookwright.system.text import pluralize
from hookwright.workspace.disk import status_of
from hookwright.workspace.edits import FileChange, modest_text
from hookwright.workspace.lines_read import is_read_in_full

_MIN_LOST_CHARACTERS = 30
"""Less is a version number or a flag, and not work."""


def check(ctx: CheckContext) -> Verdict:
    changes = [*ctx.analysis.file_changes, *_replaced_by_output(ctx)]
    return combine(_judge(change, change.before, ctx) for change in changes if change.before)


def only_edits(write: Writes, ctx: CheckContext) -> bool:
    """Whether a whole-file write makes a file in the project or keeps most of one, and so replaces nothing."""
    path = native_path(write.target.path)
    change = next((change for change in ctx.analysis.file_changes if change.path == path), None)
    if change is None or not write.edits or write.source or ".git" in path.parts:
        return False
    is_inside_project = ctx.workspace.contains(path)
    if change.before is None:
        return is_inside_project and status_of(path) is None
    lines = rewrites.lines_of(change.before)
    if rewrites.drops_most(lines, change.after) and not _has_markers(change.after, ctx):
        return False
    return is_inside_project or not rewrites.missing_from(change.after, lines) or _is_read(path, ctx)


def _replaced_by_output(ctx: CheckContext) -> Iterator[FileChange]:
    """`generate > notes.md` keeps nothing of the file. Logs and data files are where output is meant to go."""
    for write in ctx.analysis.effects_of(Writes):
        if write.replaces and not (write.edits or write.source):
            for path in write.target.paths:
                is_handwritten = is_source(path.name) or has_suffix(path.name, "markdown_suffixes")
                if is_handwritten and (text := modest_text(path)) and not ctx.workspace.is_ignored(path):
                    yield FileChange(path, text, "")


def _judge(change: FileChange, before: str, ctx: CheckContext) -> Verdict:
    dropped = rewrites.dropped_lines(before, change.after)
    if not dropped or _is_disposable(change.path, ctx):
        return NO_VERDICT
    from hookwright.checks.overwritten_file import OverwrittenFile

    file = OverwrittenFile(change.path, ctx)
    if (count := _lost_credentials(change, before, ctx)) and file.is_users and file.unsaved(dropped):
        return file.ask("overwrite/credentials", f"It loses {pluralize(count, 'credential')}.")
    if _has_markers(change.after, ctx):
        return NO_VERDICT
    if found := list(rewrites.placeholders(before, change.after)):
        replaced = [line for placeholder in found for line in placeholder.replaced]
        detail = f"The comment on line {found[0].line} replaces {pluralize(len(found[0].replaced), 'line')}."
        return (file.ask if file.unsaved(replaced) else file.warn)("overwrite/placeholder", detail)
    # An edit quotes the lines that it removes, so the agent has seen them.
    writes = [
        write for write in ctx.analysis.effects_of(Writes) if write.replaces and change.path in write.target.paths
    ]
    if not writes or writes[0].source or _is_read(change.path, ctx) or not file.is_users:
        return NO_VERDICT
    work = file.unsaved(rewrites.lines_of(before))
    lost = rewrites.missing_from(change.after, work)
    if rewrites.drops_most(work, change.after) and sum(map(len, lost)) >= _MIN_LOST_CHARACTERS:
        return file.ask("overwrite/unread-work", f"It drops {len(lost):,} of {pluralize(len(work), 'unsaved line')}.")
    if writes[0].edits and rewrites.is_stub_of(before, change.after) and not file.is_copied:
        return file.warn("overwrite/stub", f"It drops {pluralize(len(dropped), 'line')}.")
    return NO_VERDICT


def _is_read(path: Path, ctx: CheckContext) -> bool:
    return is_read_in_full(path, ctx.workspace, ctx.session, ctx.authorship)


def _is_disposable(path: Path, ctx: CheckContext) -> bool:
    workspace = ctx.workspace
    if workspace.contains(path):
        name = workspace.name_of(path)
        return is_regenerable(name) or (is_build_output(name) and workspace.is_ignored(path))
    from hookwright.hosts.locations import agent_notes

    is_note = any(is_inside(path, folder) for folder in agent_notes(workspace))
    return is_note or workspace.is_temporary(path) or is_regenerable(path.name)


def _has_markers(text: str, ctx: CheckContext) -> bool:
    """`checks/restore.py` puts back what a marker stands for, or refuses the write."""
    from hookwright.results.markers import markers_in

    return bool(markers_in(text, ctx.workspace.fingerprint))


def _lost_credentials(change: FileChange, before: str, ctx: CheckContext) -> int:
    """Count those that are gone with no new one under the same name. Taking one out of source code is a fix."""
    from hookwright.detect import secrets
    from hookwright.detect.stand_ins import PREFIX

    name = ctx.workspace.name_of(change.path)

    def named(text: str) -> dict[str, str]:
        return {text[found.start : found.end]: _name_before(text, found.start) for found in secrets.find(text, name)}

    lost = {value: key for value, key in named(before).items() if value not in change.after}
    home = str(ctx.workspace.folders.home)
    if not lost or not (is_credential(str(change.path), home) or ctx.workspace.is_ignored(change.path)):
        return 0
    renewed = {key for value, key in named(change.after).items() if value not in before}
    masked = [line for line in change.after.split("\n") if _has_markers(line, ctx)]
    if any(line.lstrip().startswith(PREFIX) for line in masked):  # It stands for whole lines, which may hold them.
        return 0
    return sum(key not in renewed and not any(key in line for line in masked) for key in lost.values())


def _name_before(text: str, offset: int) -> str:
    return text[text.rfind("\n", 0, offset) + 1 : offset].partition("=")[0].partition(":")[0].strip()
