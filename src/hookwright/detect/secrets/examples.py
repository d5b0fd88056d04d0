"""Expands the templates in rules' examples, so that nothing shaped like a credential is stored."""

from __future__ import annotations

import re
from collections.abc import Callable
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits
from typing import TYPE_CHECKING, cast, get_args

from hookwright.detect.secrets.checksums import checksum_of
from hookwright.rules.secrets import Checksum

if TYPE_CHECKING:
    from random import Random

_ALNUM = ascii_letters + digits
_ALPHABETS = {
    "alnum": _ALNUM,
    "letters": ascii_letters,
    "digits": digits,
    "lower": ascii_lowercase + digits,
    "upper": ascii_uppercase + digits,
    "hex": digits + "abcdef",
    "HEX": digits + "ABCDEF",
    "base32": ascii_uppercase + "234567",
    "base64": _ALNUM + "+/",
    "url64": _ALNUM + "-_",
}
_UNCHECKED = rf"(?a)\b(\w+)\{{\{{({'|'.join(get_args(Checksum))})\}}\}}"
_WORDS = ("Harbour", "Lantern", "Thistle", "Copper", "Walnut", "Heron", "Glacier", "Saffron", "Meadow", "Pepper")


def expand(template: str, seed: int = 0) -> str:
    """Fill in each `{{alphabet:length}}`, `{{shape}}` and `{{checksum}}`. Equal arguments give equal texts."""
    from random import Random

    random = Random(f"{seed} {template}")

    def fill(match: re.Match[str]) -> str:
        name, length = match.groups()
        if length and name in _ALPHABETS:
            return _draw(random, name, int(length))
        return _SHAPES[name](random) if name in _SHAPES else match[0]

    text = re.sub(r"\{\{([\w-]+)(?::(\d{1,4}))?\}\}", fill, template)
    return re.sub(_UNCHECKED, lambda token: token[1] + checksum_of(token[1], cast(Checksum, token[2])), text)


def encode(text: str) -> str:
    from base64 import b64encode

    return b64encode(text.encode()).decode()


def _draw(random: Random, alphabet: str, length: int) -> str:
    return "".join(random.choices(_ALPHABETS[alphabet], k=length))


def _password(random: Random) -> str:
    return "".join(map(random.choice, (ascii_uppercase, ascii_lowercase, digits) * 6))


def _jwt(random: Random) -> str:
    parts = '{"alg":"HS256","typ":"JWT"}', f'{{"sub":"{_draw(random, "hex", 12)}"}}'
    return ".".join((*(encode(part).rstrip("=") for part in parts), _draw(random, "url64", 43)))


_SHAPES: dict[str, Callable[[Random], str]] = {
    "password": _password,
    "chosen-password": lambda random: "{}!{}-{}".format(*random.sample(_WORDS, 2), random.randrange(2100, 9900)),
    "uuid": lambda random: "-".join(_draw(random, "hex", length) for length in (8, 4, 4, 4, 12)),
    "words": lambda random: " ".join((*random.sample(_WORDS, 10), "orbit", "canyon")).lower(),
    "jwt": _jwt,
    "basic": lambda random: encode(f"deploy:{_password(random)}"),
    "key-body": lambda random: "\n".join(_draw(random, "base64", length) for length in (64, 64, 64, 22)) + "==",
    "private-key": lambda _: "PRIVATE KEY",
}
