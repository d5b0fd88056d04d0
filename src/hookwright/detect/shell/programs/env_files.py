"""Programs that replace a local env file with the variables that a service keeps."""

from __future__ import annotations

from hookwright.detect.shell import paths
from hookwright.detect.shell.call import ProgramCall
from hookwright.detect.shell.programs.wrappers import own_scope
from hookwright.detect.shell.values import Value

_DEFAULT_FILE = Value(".env.local")
_VERCEL_HEADER = "# Created by Vercel CLI"
_EXPO_HEADER = "# Environment: "


def pull(call: ProgramCall) -> None:
    """Unless told to overwrite, they ask first. A file that an earlier pull wrote can be pulled again."""
    scope = own_scope(call)
    is_expo = call.name.startswith("eas")
    named = call.arguments.values("file") if is_expo else call.operands
    file = named[0] if named else _DEFAULT_FILE
    present = scope.loaded(scope.content(scope.absolute(file.text)))
    if call.has("overwrites") and not present.text.startswith(_EXPO_HEADER if is_expo else _VERCEL_HEADER):
        paths.write(scope, file, call.output())
    else:
        paths.touch(scope, file)
