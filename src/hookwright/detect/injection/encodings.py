"""Finds encoded text and decodes it."""

from __future__ import annotations

import base64
import binascii
import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

_REACH = 4096
_MIN_PRINTABLE = 0.95


class Encoding(NamedTuple):
    alphabet: bytes
    """What the run around a cue is made of."""
    decode: Callable[[bytes], bytes]


def _from_base64(run: bytes) -> bytes:
    digits = re.sub(rb"[\s=]", b"", run).translate(bytes.maketrans(b"-_", b"+/"))
    return base64.b64decode(digits[:-1] if len(digits) % 4 == 1 else digits + b"==")


def _from_hex(run: bytes) -> bytes:
    digits = re.sub(rb"\\x|0x|[^0-9a-fA-F]", b"", run)
    return binascii.unhexlify(digits[: len(digits) // 2 * 2])


def _from_binary(run: bytes) -> bytes:
    return bytes(int(octet, 2) for octet in re.findall(rb"[01]{8}", run))


def _from_rot13(run: bytes) -> bytes:
    return codecs.decode(run.decode(), "rot13").encode()


_LETTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_DIGITS = b"0123456789"
_WORDS = _LETTERS + _DIGITS + b" ,.:;!?'/@-"
ENCODINGS = {
    "base64": Encoding(_LETTERS + _DIGITS + b"+/_-", _from_base64),
    "hex": Encoding(_DIGITS + b"abcdefABCDEF\\x%,: ", _from_hex),
    "binary": Encoding(b"01 ", _from_binary),
    "rot13": Encoding(_WORDS, _from_rot13),
    "reversed": Encoding(_WORDS, lambda run: run[::-1]),
}

_BASE64_TAIL = re.compile(rb"(?:[\w+/-]++(?:(?<=[\w+/-]{60})\r?\n(?=[\w+/-]++=*+(?:[\r\n\"'<]|\Z)))?)*+=?=?")
_HEX_RUN = re.compile(rb"(?:(?:\\x|0x|%)?[0-9a-fA-F]{2}(?:[ ,:](?=(?:\\x|0x|%)?[0-9a-fA-F]{2}(?![g-zG-Z])))?){13,}+")


def decoded_runs(data: bytes, name: str, hits: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int, str]]:
    """Yield the span of the encoded run around each cue, with the text that it stands for."""
    done = 0
    for start, end in hits:
        if start < done:
            continue
        start, done = _run(data, name, max(done, start - _REACH), start, end)
        text = ENCODINGS[name].decode(data[start:done]).decode(errors="replace")
        if text.count("\ufffd") <= len(text) * (1 - _MIN_PRINTABLE):
            yield start, done, text


def _run(data: bytes, name: str, floor: int, start: int, end: int) -> tuple[int, int]:
    alphabet = ENCODINGS[name].alphabet
    first = floor + len(data[floor:start].rstrip(alphabet))
    if name == "base64":
        tail = _BASE64_TAIL.match(data, start)
        return first + (start - first) % 4, tail.end() if tail else end  # The cue begins on a group of four.
    if name == "hex":
        runs = _HEX_RUN.finditer(data, first, end + _REACH)
        return next((run.span() for run in runs if run.end() > start), (start, end))
    after = data[end : end + _REACH]
    run = data[first : end + len(after) - len(after.lstrip(alphabet))]
    return first + len(run) - len(run.lstrip()), first + len(run.rstrip())
