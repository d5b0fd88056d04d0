"""Seconds for each moment: ours to answer in, and the longer ones that the host is told to wait."""

from hookwright.model.event import Moment

_DEADLINES = {Moment.BEFORE_TOOL: 6.0, Moment.SESSION_START: 11.0, Moment.AFTER_TOOL: 25.0}
_DEFAULT_DEADLINE = 11.0
_HOST_TIMEOUTS = {Moment.BEFORE_TOOL: 10, Moment.AFTER_TOOL: 300}
_DEFAULT_HOST_TIMEOUT = 15
_SAFETY_MARGIN = 4.0


def host_timeout(moment: Moment) -> int:
    return _HOST_TIMEOUTS.get(moment, _DEFAULT_HOST_TIMEOUT)


def allowed_seconds(moment: Moment, script_seconds: float = 0) -> float:
    """Users' scripts add their own timeouts after a tool call, but never up to the host's."""
    wanted = _DEADLINES.get(moment, _DEFAULT_DEADLINE) + (script_seconds if moment is Moment.AFTER_TOOL else 0)
    return min(wanted, host_timeout(moment) - _SAFETY_MARGIN)
