"""Puts back what markers stand for. Nothing is stored for this: the values are found again in the file itself."""

from __future__ import annotations

import re
from collections import Counter

from hookwright.config.schema import Config
from hookwright.model.action import Write
from hookwright.results.markers import apply_cuts, markers_in
from hookwright.results.secrets import cuts_for, secrets_in
from hookwright.workspace.edits import apply, current_text
from hookwright.workspace.project import Workspace

_DECLARATIONS = frozenset({"export", "const", "let", "var", "val", "final", "static", "private", "public", "readonly"})
_REACH = 400


class NotRestorableError(Exception):
    """The message says why, in fixed words."""


def values_for(write: Write, config: Config, workspace: Workspace) -> dict[str, str]:
    """Return the value of each marker that a write brings back to where it came from."""
    text = current_text(write.path) or ""
    literal = {match[0] for match in markers_in(text, workspace.fingerprint)}
    failure = NotRestorableError("it is not from this file as it is now")
    # The model may have seen the file by itself or through a command, in which its name is not known.
    for name in (workspace.name_of(write.path), ""):
        cuts = cuts_for(secrets_in(text, name, config), workspace.fingerprint)
        values = {cut.marker: text[cut.start : cut.end] for cut in cuts}
        masked = apply_cuts(text, cuts)
        after = _after(write, masked)
        if after is None or not {match[0] for match in markers_in(after, workspace.fingerprint)} <= {*values, *literal}:
            continue
        if _places(after, values, workspace) <= _places(masked, values, workspace):
            return values
        failure = NotRestorableError("it stands under another name, or more often, than in the file")
    raise failure


def _after(write: Write, text: str) -> str | None:
    for edit in write.edits:
        if (applied := apply(edit, text)) is None:
            return None
        text = applied
    return text


def _places(text: str, values: dict[str, str], workspace: Workspace) -> Counter[tuple[object, ...]]:
    matches = [match for match in markers_in(text, workspace.fingerprint) if match[0] in values]
    return Counter((match[0], _name_before(text, match), _hosts_around(text, match)) for match in matches)


def _name_before(text: str, marker: re.Match[str]) -> tuple[str, ...]:
    """Return the words of the nearest field that has any: `db_password` in `{"port": 1, "db_password": "`."""
    fields = re.split(r"[\n,;{(]", text[max(marker.start() - _REACH, 0) : marker.start()])
    named = (tuple(word for word in re.findall(r"\w+", field) if word not in _DECLARATIONS) for field in fields[::-1])
    return next(filter(None, named), ())


def _hosts_around(text: str, marker: re.Match[str]) -> tuple[str, ...]:
    """A value in a URL must keep going to the same server."""
    left = re.split(r"[\s\"']", text[max(marker.start() - _REACH, 0) : marker.start()])[-1]
    right = re.split(r"[\s\"']", text[marker.end() : marker.end() + _REACH])[0]
    return tuple(re.findall(r"(?://|@)([\w.-]+)", left + right))
