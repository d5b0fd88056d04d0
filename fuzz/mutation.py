"""What the fuzzers share: inputs that stay close enough to a real sample to get past its parser."""

import copy
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from tests.support.sandbox import Sandbox

_ODD_VALUES = [None, True, 0, -1, 2**70, 1.5, float("inf"), float("nan"), "", "\0", "\ud800", [], {}, [[]], [None]]


def text_of(given, words, pieces=None):
    """Mix the grammar's own words with anything at all."""
    chosen = []
    while given.remaining_bytes() and len(chosen) != pieces:
        chosen.append(given.PickValueInList(words) if given.ConsumeIntInRange(0, 7) else given.ConsumeUnicode(3))
    return "".join(chosen)


def mutated(given, sample, words):
    """Return JSON data in which a few members are removed, renamed or replaced."""
    sample = copy.deepcopy(sample)
    for _ in range(given.ConsumeIntInRange(1, 4)):
        if not (places := list(_places(sample))):
            break
        (parent, key), (other, other_key) = given.PickValueInList(places), given.PickValueInList(places)
        match given.ConsumeIntInRange(0, 4):
            case 0:
                del parent[key]
            case 1:
                parent[key] = copy.deepcopy(given.PickValueInList(_ODD_VALUES))
            case 2:
                parent[key] = copy.deepcopy(other[other_key])
            case 3 if isinstance(parent, dict):
                parent[text_of(given, words, 1)] = parent.pop(key)
            case _:
                parent[key] = text_of(given, words, given.ConsumeIntInRange(1, 12))
    return sample


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def damaged(given, data):
    """Return the bytes, now and then with a part replaced or the end cut off."""
    if given.ConsumeIntInRange(0, 3):
        return data
    start, end = sorted(given.ConsumeIntInRange(0, len(data)) for _ in range(2))
    return data[:start] + given.ConsumeBytes(4) + data[end:]


@contextmanager
def scratch_home():
    with tempfile.TemporaryDirectory() as folder:
        yield Sandbox(Path(folder).resolve())


def raise_crashes():
    """Let an internal error through the engine's error boundary, which would hide it from the fuzzer."""

    def raise_again(error):
        raise error

    return patch("hookwright.system.faults._origin", raise_again)
