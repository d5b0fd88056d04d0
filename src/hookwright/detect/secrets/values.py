"""Decides whether a value is a real credential, given how strongly its surroundings say so."""

from __future__ import annotations

import re

from hookwright.detect.secrets.randomness import is_patterned, looks_random, words

_FILLER = r"(?i)x{6}|\*{3}|\.{3}|example|placeholder|redacted|change_?me|0{8}|12345678|abcdefgh|your[-_]"
_REFERENCE = r"^[$%@&*!<{\[(~/]|\$[{(]|\{\{|\{\w*\}|%[s(]|<\w+>|://|\s"
_MARKERS = frozenset({"test", "dummy", "fake", "your", "wrong", "sample", "password", "secret", "token", "key"})


def is_filler(value: str) -> bool:
    return bool(re.search(_FILLER, value)) or is_patterned(value)


def is_generated(value: str) -> bool:
    return len(value) >= 16 and is_password(value) and looks_random(value)


def is_password(value: str) -> bool:
    if len(value) < 8 or re.search(_REFERENCE, value) or is_filler(value) or _MARKERS.intersection(words(value)):
        return False
    return looks_random(value) or bool(re.search(r"[0-9]", value) and re.search("[A-Za-z]", value))
