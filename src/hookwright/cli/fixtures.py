"""`fixtures` and `fixtures approve`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from cyclopts import App

from hookwright.cli.invocation import CommandError, InjectedInvocation, Invocation
from hookwright.cli.output import print_exactly, say, warn
from hookwright.detect import secrets
from hookwright.fixtures import export, folder
from hookwright.fixtures.loading import Fixture, MalformedFixture, files_in, load
from hookwright.model.finding import Finding, Lines
from hookwright.model.limits import MAX_PAYLOAD_BYTES
from hookwright.scan.stand_ins import list_stand_ins, without_stand_ins
from hookwright.system.files import read_regular, text_of, write_user_file
from hookwright.system.text import pluralize

_DEFAULT_MODULE = Path("tests/fixtures.ts")

app = App("fixtures")


@app.default
def export_module(
    directory: Path, /, *, out: Path | None = None, helpers: bool = False, invocation: InjectedInvocation
) -> int:
    """Export or approve recorded fixtures.

    Given a folder, it writes the fixtures as a TypeScript module, for the tests of a Claude Code plugin.

    Example: `hookwright fixtures .claude/fixtures --out tests/fixtures.ts --helpers`

    Parameters
    ----------
    directory
        The fixtures folder.
    out
        The module's file. By default it is printed, or with `--helpers` written to `tests/fixtures.ts`.
    helpers
        Also write `kit-testing/index.ts`, with `replayAll`, beside the module.
    """
    source = _existing(directory, invocation)
    fixtures = list(_fixtures(source))
    if not fixtures:
        warn(f"No fixtures in {directory}.")
        return 1
    module = export.module_of(fixtures, source)
    out = out or (_DEFAULT_MODULE if helpers else None)
    if out is None:
        print_exactly(module)
        return 0
    file = invocation.path(out)
    write_user_file(file, module.encode())
    list_stand_ins(_stand_ins_in(module, file, fixtures, invocation), file.parent)
    say(f"Wrote {pluralize(len(fixtures), 'fixture')} to {out}.")
    if helpers:
        write_user_file(file.parent / export.HELPERS, export.helpers())
        say(f"Wrote {out.parent / export.HELPERS}.")
    if folder.awaits_approval(source):
        warn(f"{directory} is not approved yet, and the module holds all that it does: read it before you commit it.")
    return 0


@app.command
def approve(directory: Path | None = None, /, *, invocation: InjectedInvocation) -> int:
    """Let git see a recorded folder, once you have read it. Exits 1 if it holds a real secret.

    Example: `hookwright fixtures approve`

    Parameters
    ----------
    directory
        The fixtures folder. By default `.claude/fixtures` in the project.
    """
    source = _existing(directory or invocation.project / folder.DEFAULT_FOLDER, invocation)
    name, files = invocation.workspace.name_of(source), files_in(source)
    if locations := [location for file in files for location in _real_secrets(file, invocation)]:
        warn("\n".join(locations))
        warn(f"{name} is not approved. Delete these files or take the secrets out, then approve again.")
        return 1
    if not folder.awaits_approval(source):
        say(f"{name} needs no approval: Hookwright does not hide it from git.")
        return 0
    folder.approve(source)
    say(f"Approved {pluralize(len(files), 'fixture')} in {name}. Git now sees them, and any that are recorded later.")
    return 0


def _existing(directory: Path, invocation: Invocation) -> Path:
    path = invocation.path(directory)
    if not path.is_dir():
        raise CommandError(f"{directory}: no such folder; `hookwright init --record` records fixtures")
    return path


def _fixtures(source: Path) -> Iterator[Fixture]:
    for loaded in map(load, files_in(source)):
        if isinstance(loaded, MalformedFixture):
            raise CommandError(f"{loaded.path}: {loaded.cause}")
        yield loaded


def _secrets(text: str, file: Path, invocation: Invocation) -> list[Finding]:
    return secrets.find(text, invocation.workspace.name_of(file), invocation.settings.config.rules_of("secrets"))


def _real_secrets(file: Path, invocation: Invocation) -> list[str]:
    text = text_of(read_regular(file, MAX_PAYLOAD_BYTES)) or ""
    found, lines = without_stand_ins(_secrets(text, file, invocation), file), Lines(text)
    return [f"{invocation.workspace.name_of(file)}:{lines.position(f.start)[0]} {f.rule.label}" for f in found]


def _stand_ins_in(module: str, file: Path, fixtures: list[Fixture], invocation: Invocation) -> list[Finding]:
    """Return the module's findings that a fixture folder lists as stand-ins."""
    found = real = _secrets(module, file, invocation)
    for fixture in {fixture.path.parent: fixture for fixture in fixtures}.values():
        real = without_stand_ins(real, fixture.path)
    return list(set(found) - set(real))
