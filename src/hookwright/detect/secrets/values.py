"""Decides whether a value is a real credential, given how strongly its surroundings say so."""

from __future__ import annotations

import re

from hookwright.detect.secrets.harmless import decoded, is_harmless
from hookwright.detect.secrets.names import Claim
from hookwright.detect.secrets.randomness import looks_random, vocabulary, words
from hookwright.detect.secrets.source import Source

MIN_PASSWORD = 6
MIN_GENERATED = 16
MAX_JUDGED = 1024

_MADE_UP = vocabulary(
    "test testing tests dummy fake mock stub sample demo your wrong invalid incorrect bad change replace todo fixme "
    "foo bar baz foobar not insecure dev development local insert enter here some xxx tbd unset unused none null"
)
_MADE_UP_PART = r"test(?!a)|dummy|fake|wrong|changeit|yourpass|notreal"
# The words of which every tutorial's passwords are made.
_FEEBLE = (
    "password|passwort|passwd|pass|pwd|pw|word|secret|token|key|api|my|super|very|top|strong|secure|admin|root|user|new|old"
    "|db|postgres|mysql|redis|guest|default|hunter|qwerty|abcd?|letmein|welcome|hello|world|app|valid|good|the|minio"
    "|asdf|alice|bob|john|jane|doe"
)
_TERMS = (
    r"(?i)v?\d+\.\d+\.\d.*|0x[0-9a-f]+"
    r"|(?:sha|md|base|utf|argon|pbkdf|aes|rsa|[hre]s|u?int|float|x|oauth|varchar|string|v)[-_(]?\d+\w{0,5}\)?"
)
_NAMES_A_SECRET = r"(?i)pass(?:word|wd)|secret|token|credential|(?:^|[-_.])(?:key|pass|pwd)(?:$|[-_.])"
_PASSPHRASE = r"\d\d|(?:-[a-z]+){3}|^[a-z]{20}|^[a-z]+\d$"
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_LOOK_ALIKES = str.maketrans("0134@$5", "oieaass")


def is_credential(value: str, claim: Claim, source: Source) -> bool:
    if len(value) < (MIN_PASSWORD if claim in (Claim.PASSWORD, Claim.SECRET) else MIN_GENERATED):
        return False
    if re.search(r"\s", value, re.ASCII):
        return False
    value = value[:MAX_JUDGED]
    return (_is_generated(value, claim) or _is_chosen(value, claim, source)) and not _is_excused(value, source)


def _is_generated(value: str, claim: Claim) -> bool:
    if len(value) < {Claim.PASSWORD: 8, Claim.SECRET: 12}.get(claim, MIN_GENERATED) or not _is_ascii_random(value):
        return False
    if claim is not Claim.PASSWORD and re.fullmatch(r"(?:0x)?[0-9a-fA-F]{,19}", value):
        return False
    if claim in (Claim.PASSWORD, Claim.SECRET):
        return not re.search(r"a-z|A-Z", value) or "[" not in value
    if re.fullmatch(_UUID, value) or not re.fullmatch(r"[\w+/=.:|~%-]+", value):
        return False
    unbroken = max(re.split(r"[.:|]", value), key=len)
    return len(unbroken) >= MIN_GENERATED and (claim is Claim.TOKEN or not re.search(r"[0-9a-fA-F]{16}", value))


def _is_ascii_random(value: str) -> bool:
    return value.isascii() and looks_random(value)


def _is_chosen(value: str, claim: Claim, source: Source) -> bool:
    """Say whether a person may have thought this value up, and not as a name or a label."""
    if claim not in (Claim.PASSWORD, Claim.SECRET) or source.is_illustration:
        return False
    if value.isdigit():
        return claim is Claim.PASSWORD and source.is_shipped
    if not re.search(r"[A-Za-z]{2}", value) or re.fullmatch(_TERMS, value):
        return False
    if re.fullmatch(r"[A-Z0-9]+(?:_[A-Z0-9]+)+", value) or _is_pattern_or_markup(value):
        return False
    has_digit = bool(re.search(r"[0-9]", value))
    has_symbol = bool(re.search(r"[A-Za-z0-9][!@#$%^&*+?~]+[A-Za-z0-9]", value))
    if claim is Claim.SECRET:
        is_name = re.fullmatch(r"[a-z0-9_./:-]+|[a-z][\w:]*|[\w.-]*[A-Za-z]\d?|[0-9A-F]+", value)
        return has_digit and len(value) >= 10 and not is_name
    if re.fullmatch(r"[a-z0-9]+(?:[-_.][a-z0-9]+)+|[a-z]+(?:[A-Z][a-z]+)*\d?", value):
        return not re.search(_NAMES_A_SECRET, value) and bool(re.search(_PASSPHRASE, value))
    return has_digit or (has_symbol and len(value) >= 8) or bool(re.fullmatch(r"(?:[A-Z][a-z]+-){2,}[A-Za-z]+", value))


def _is_pattern_or_markup(value: str) -> bool:
    return bool(
        re.search(
            r"\\[wdsSbux]|\[\^|[a-z0-9]-[a-z9]\]|\.[*+]|\(\?|\]\(|</|/>|&\w+;|\w\([\w.,]*\)|\|\w+:\d|\[\w+=|^[#.][a-z-]+\d?$",
            value,
        )
    )


def _is_excused(value: str, source: Source) -> bool:
    if is_harmless(value):
        return True
    plain = decoded(value) if len(value) % 4 == 0 else None
    if plain and len(value) >= 8 and (value.endswith("=") or len(value) >= 12):
        return (not re.search(r"[0-9]", plain) and not looks_random(plain)) or _is_made_up(plain.strip(), source)
    return _is_made_up(value, source)


def _is_made_up(value: str, source: Source) -> bool:
    if re.match(r"(?i)(?:sk-)?(?:test|fake|dummy|mock|sample)[-_]", value):
        return True
    spellings = words(value), words(value.rstrip("0123456789!@#$").translate(_LOOK_ALIKES))
    if not source.is_shipped and any(not re.sub(_FEEBLE, "", "".join(parts)) for parts in spellings):
        return True
    if looks_random(value) and len(value) >= MIN_GENERATED:
        return False
    return any(not _MADE_UP.isdisjoint(parts) or re.search(_MADE_UP_PART, "".join(parts)) for parts in spellings)
