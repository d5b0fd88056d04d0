"""A marker must neither destroy data nor leak it: it is put back where it came from, and refused anywhere else."""

from __future__ import annotations

from hookwright.checks.situation import Situation
from hookwright.checks.wording import shown
from hookwright.hosts.fields import map_strings, strings_in
from hookwright.model.action import Fetch, McpCall, Run, Write
from hookwright.model.event import ToolCall
from hookwright.model.verdict import SILENCE, Decision, Evidence, Verdict
from hookwright.results.markers import PREFIX, markers_in
from hookwright.workspace.edits import current_text, texts_of

_RULE = "marker"
_INSTEAD = (
    "A marker stands for text that Hookwright kept from you, and is no usable value. Leave that line as it is and "
    "edit around it, or refer to the value by name (an environment variable, for one)."
)


def check(situation: Situation) -> Verdict:
    call = situation.event.call
    if call is None or not any(PREFIX in text for text in strings_in(call.input)):
        return SILENCE
    if any(isinstance(action, Run | Fetch | McpCall) for action in call.actions):
        stray = _markers("\n".join(strings_in(call.input)), situation)
        return _refusal("This call holds a marker, outside the file that it came from.") if stray else SILENCE
    writes = [write for write in situation.event.actions(Write) if _brings_markers(write, situation)]
    return _restore(call, writes, situation) if writes else SILENCE


def _markers(text: str, situation: Situation) -> set[str]:
    return {match[0] for match in markers_in(text, situation.workspace.fingerprint)}


def _texts(write: Write) -> list[str]:
    return [text for edit in write.edits for text in texts_of(edit)]


def _brings_markers(write: Write, situation: Situation) -> bool:
    """Markers that stand in the file as they are, in a saved log for one, are ordinary text."""
    return bool(_markers("\n".join(_texts(write)), situation) - _markers(current_text(write.path) or "", situation))


def _restore(call: ToolCall, writes: list[Write], situation: Situation) -> Verdict:
    from hookwright.results.restoring import NotRestorableError, values_for

    write = writes[0]
    name = shown(situation.workspace.name_of(write.path))
    if len(writes) > 1 or not situation.host.rewrites_input:
        return _refusal(f"This write to {name} holds a marker, and on this host the real text cannot be put back.")
    try:
        values = values_for(write, situation.config, situation.workspace)
    except NotRestorableError as error:
        return _refusal(f"This write to {name} holds a marker that cannot be put back: {error}.")
    edited = set(_texts(write))

    def put_back(text: str) -> str:
        if text in edited:
            for marker in _markers(text, situation) & values.keys():
                text = text.replace(marker, values[marker])
        return text

    return Verdict(rewritten_input=map_strings(call.input, put_back), rules=(_RULE,))


def _refusal(reason: str) -> Verdict:
    # Final: letting the call through would overwrite the real text with its marker.
    reasons = (f"{reason} {_INSTEAD}",)
    return Verdict(decision=Decision.DENY, final=True, evidence=Evidence.FINDING, reasons=reasons, rules=(_RULE,))
