"""Programs that change the files which a patch names."""

from __future__ import annotations

import re

from hookwright.detect.shell import paths
from hookwright.detect.shell.call import Call
from hookwright.detect.shell.effects import Patch
from hookwright.detect.shell.state import Scope
from hookwright.detect.shell.values import EMPTY, HOLE, Value, shown


def patch(call: Call) -> Value:
    """`patch [FILE [PATCH]]`."""
    if call.operands:
        paths.touch(call.scope, call.operands[0])
    else:
        touch_patched(call.scope, call.read(call.arguments.values("input")))
    return EMPTY


def touch_patched(scope: Scope, diff: Value) -> None:
    for name in dict.fromkeys(re.findall(r"(?m)^(?:---|\+\+\+) (?:[ab]/)?([^\t\n]+)", scope.loaded(diff).text)):
        if name != "/dev/null":
            paths.touch(scope, Value(name))


def agents_patch(call: Call) -> Value:
    """Codex takes `apply_patch` in a command as it takes its tool of that name."""
    text = (call.operands[0] if call.operands else call.read(())).text
    if not call.scope.host and HOLE not in call.scope.cwd:
        call.scope.findings.patches.append(Patch(shown(text), call.scope.cwd))
    return EMPTY
