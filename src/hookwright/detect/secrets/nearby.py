"""Random-looking values without a name, in a statement or a sentence about credentials."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookwright.detect.secrets.names import NameKind, classify_name
from hookwright.detect.secrets.randomness import is_generated_password, looks_random
from hookwright.detect.secrets.source import ScanText, Span
from hookwright.detect.secrets.values import is_credential
from hookwright.detect.secrets.words import word_list, words

CONTEXT_BYTES = 100

_CANDIDATE = re.compile(
    rb"""(["'`]|(?<=[^-=])>)(?:[\w.@-]+:|\{noop\})?(?=[^\s"\x27]{0,40}\d)([\w+/=!@#$%^&*-]{12,130}+)(?=\\*\1|</)"""
    rb"|[ \t\n](?:\w+:)?(?=\w{0,40}\d)([A-Za-z0-9]{14,130}+)\.?(?=[ \r\n\x22]|$)"
)
_LABEL = r"""(?<![\w.-])([\w.-]++)(?:[\\"'\]]* *(?:=>|:=|[:=])|(?=>$)) *[\\"'`>]*$|--?([\w-]+) +["']?$"""
_HEX_KEY = r"[0-9a-f]{32}|[0-9a-f]{64}"


def nearby_values(source: ScanText, region: Span) -> Iterator[Span]:
    for match in _CANDIDATE.finditer(source.data, *region):
        is_quoted = bool(match[1])
        span = match.span(2 if is_quoted else 3)
        value = source.text(*span)
        if (source.is_code and not is_quoted) or not (before := _statement_before(source, match.start() + 1)):
            continue
        is_set_off = is_quoted or (match[0].startswith(b"\n") and source.text(span[1], span[1] + 1) in "\r\n")
        is_hex = is_set_off and not source.is_example and re.fullmatch(_HEX_KEY, value)
        if not (is_hex or _is_clearly_random(value)):
            continue
        has_keyword = _names_credential(before) or (is_quoted and not is_hex and _is_login_call(before, source))
        if has_keyword and is_credential(value, NameKind.SECRET, source):
            yield span


def _is_clearly_random(value: str) -> bool:
    changes = len(re.findall(r"[a-z][A-Z0-9]|[0-9][A-Za-z]", value))
    is_mixed = not value.islower() and not value.isupper() and changes >= len(value) / 6
    return (is_mixed and bool(re.search(r"[0-9]", value)) and looks_random(value)) or is_generated_password(value)


def _statement_before(source: ScanText, position: int) -> str:
    """Return the text that leads up to a value, or "" if the value has a label of its own."""
    lines = source.text(position - CONTEXT_BYTES, position).split("\n")
    if label := re.search(_LABEL, lines[-1].rpartition(",")[2]):  # No label holds a comma.
        name = (label[1] or label[2]).lower()
        is_field = name != "key" and not re.search(r"""(?i)\b(?:name|key|id)["']? *[:=]""", "".join(lines[-2:]))
        return "\n".join(lines[-3 if is_field else -1 :]) if name in word_list("neutral_labels") else ""
    previous = next((line for line in reversed(lines[-3:-1]) if line.strip()), "")
    is_continued = not lines[-1].strip(" \t\"'") and previous.rstrip().endswith((":", "(", "="))
    return previous if is_continued else re.split(r";|\\n", lines[-1])[-1]


def _names_credential(before: str) -> bool:
    """The last relevant name decides: `get_secret(` and `password_hash(` do not introduce a credential."""
    for name in reversed(re.findall(r"[A-Za-z][\w-]*", before)):
        if not word_list("lookup_calls").isdisjoint(words(name)):
            return False
        if classify_name(name) in (NameKind.PASSWORD, NameKind.SECRET) or name.lower().endswith("credentials"):
            return words(name) != ["pass"]
    return False


def _is_login_call(before: str, source: ScanText) -> bool:
    calls = [words(name) for name in re.findall(r"(\w+)[({](?![^()]*\))", before)]
    is_lookup = any(not word_list("lookup_calls").isdisjoint(call[:1]) for call in calls if call != ["get", "bytes"])
    is_login = any(not word_list("login_calls").isdisjoint(call) or call[-1:] == ["token"] for call in calls)
    return is_login and not is_lookup and not source.is_example
