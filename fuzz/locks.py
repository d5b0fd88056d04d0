"""Fuzzes the readers of lock files, plans and the stop gate's state.

uv pip install atheris
python -m fuzz.locks -max_total_time=120
"""

import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["hookwright", "markdown_it"]):
    import markdown_it  # noqa: F401 - imported lazily later, which would leave it uninstrumented

    from hookwright.system.text import decode
    from hookwright.workspace import gate_state, lock_format, plan

NOW = datetime(2030, 1, 1, tzinfo=UTC)
NAMES = ("LOCK.txt", "LOCK.until.txt", "LOCK.user.txt")
KEYS = ("", "EXPIRES: ", "EXPIRES: 2030-01-01", "NOT_BEFORE: 0001-01-01T", "OWNER: ", "OPERATIONS: ")
IDENTITY = gate_state.GateIdentity(lock_format.Holder("me"), "/project", "folder", "/project")
STATE = tempfile.TemporaryDirectory()


def read_lock(given):
    name = given.PickValueInList([*NAMES, f"LOCK.{given.ConsumeUnicode(12).replace('/', '')}.txt"])
    text = given.PickValueInList(list(KEYS)) + (decode(given.ConsumeBytes(4096)) or "")
    if not (kind := lock_format.kind_of(name)):
        return
    lock = lock_format.parse(Path("/project", name), kind, text)
    assert lock_format.Coverage([lock.path]).locks_over(lock.path)
    assert lock.is_active(NOW) or not lock.protected or kind is lock_format.Kind.UNTIL
    try:
        written = lock_format.render(lock.holder, lock.ends)
    except ValueError:
        return
    assert lock_format.parse(lock.path, kind, written).holder == lock.holder


def read_plan(given):
    text = "- [ ] first\n" + (decode(given.ConsumeBytes(4096)) or "")
    assert 0 <= plan.open_items(text) <= text.count("[")


def read_state(given):
    file = gate_state.state_file(Path(STATE.name), IDENTITY)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(given.PickValueInList([b"", b'{"version":1,"identity":"']) + given.ConsumeBytes(4096))
    assert gate_state.claim_round(Path(STATE.name), IDENTITY, "", may_grant=True) is not gate_state.Round.GRANTED


def one_input(data):
    given = atheris.FuzzedDataProvider(data)
    given.PickValueInList([read_lock, read_plan, read_state])(given)


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
