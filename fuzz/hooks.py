"""Fuzzes what a hook call passes through: Codex's patches, shell lowering, addresses and the relay's framing.

uv pip install atheris
python -m fuzz.hooks -max_total_time=120
"""

import io
import sys
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["hookwright"]):
    from hookwright.detect import destinations, shell
    from hookwright.detect.shell import policy  # noqa: F401 - imported lazily later, and so not instrumented
    from hookwright.hosts.fields import MalformedError
    from hookwright.hosts.patch import parse_patch
    from hookwright.model.action import Write
    from hookwright.model.finding import UninspectableError
    from hookwright.resident import frames, relay
    from hookwright.workspace.edits import change_of

from fuzz.mutation import text_of

PATCH_WORDS = ["*** Begin Patch\n", "*** End Patch\n", "*** Add File: ", "*** Update File: ", "*** Delete File: "]
PATCH_WORDS += ["*** Move to: ", "@@", "\n", "\n+", "\n-", "\n ", "a", "b"]
SHELL_NAMES = (
    "if then fi for in do done case esac while rm -rf git push reset --hard sh -c eval sudo env xargs find -exec cd "
    "cat echo printf curl -d ssh tar python3 node -e tee sed -i mv cp psql docker exec npx pip install"
)
SHELL_WORDS = [*" \n;|&<>(){}[]'\"`\\$*~=#-/", "$(", "${", "<<E\n", "\nE\n", "<<<", "<(", "&&", "{1..3}", "$((", "x="]
SHELL_WORDS += ["a", *(f"{name} " for name in SHELL_NAMES.split())]
ADDRESS_WORDS = ["https://", "github.com", "a.example", "@", ":", "/", ".", "?", "=", "[", "]", "%2f", " ", "\0"]


def read_patch(given):
    with suppress(MalformedError):
        for action in parse_patch(text_of(given, PATCH_WORDS), Path("/project")):
            if isinstance(action, Write):
                assert change_of(action, "a\nb\n").path.is_absolute()


def lower_command(given):
    with suppress(UninspectableError):
        shell.find(text_of(given, SHELL_WORDS))


def read_addresses(given):
    text = text_of(given, ADDRESS_WORDS)
    for found in filter(None, [destinations.destination_of(text), *destinations.destinations_in({text})]):
        assert found.covering_keys


def read_frame(given):
    sizes = [given.ConsumeIntInRange(0, 40) for _ in range(3)]
    stream = io.BytesIO(relay.header(given.PickValueInList([relay.CALL, 0]), *sizes) + given.ConsumeBytes(80))
    with suppress(ValueError):
        assert frames.read_call(stream.read).cwd.is_absolute()


def one_input(data):
    given = atheris.FuzzedDataProvider(data)
    given.PickValueInList([read_patch, lower_command, lower_command, read_addresses, read_frame])(given)


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
