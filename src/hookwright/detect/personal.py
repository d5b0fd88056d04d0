"""Personal data: patterns find the candidates, and checksums and surroundings tell them from other numbers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from hookwright.detect.patterns import Offsets, compiled
from hookwright.model.finding import Finding, Rule
from hookwright.rules.personal import Check, PersonalRule, builtin_rules
from hookwright.system.text import to_bytes

_SURROUNDINGS = 40
_PHONE_DIGITS = range(7, 16)
_TRUNK_ZERO_REGIONS = ("GB", "FR", "DE", "NL", "CH", "SE", "AU", "IN", "JP", "ZA")

_ESCAPED_GAP = re.compile(r"\\[nrt]")
"""In JSON, the letter of an escape is no part of the value after it. Its stand-in has the same length."""
_NOT_A_DOMAIN = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|[cm]?js|tsx?|jsx|json|css|map|html|py|rb|md|txt|ya?ml|lock|patch|t?gz|zip|"
    r"service|socket|timer|target|slice|local|internal|[a-z]+[A-Z]\w*)$"
)
_NOT_A_MAILBOX = re.compile(
    r"(?://[^\s/]*|(?i:message-id|in-reply-to|references): *<|\b(?:ssh|scp|sftp|rsync)\b[^\n]* )$"
)
_CARD_ISSUERS = re.compile(
    r"4\d{15}(?:\d{3})?|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}|(?:35|6[0245])\d{14}(?:\d{3})?"
)
_NAMES_AN_ID = re.compile(
    r"(?i:(?:\b|_)(?:id|order|sku|trace|seq|inode|size|time(?:stamp)?|ts)|Id)[\"']?[ :=#]+[\"']?$"
)
_NAMES_A_PHONE = re.compile(r"(?i:\btel\b|phone|telefon|mobil|cell|fax|whatsapp|call (?:me|us|on|at))[^\d\n]{0,16}$")
_DATE_OR_DECIMAL = re.compile(
    r"\d{4}[.-]\d\d[.-]\d\d\b.*|\d\d[.-]\d\d[.-]\d{4}\b.*|\+?\d+\.\d+|(?:\d{1,3}\.){3}\d{1,3}"
)
_JOINED_BEFORE = re.compile(r"\w[./-]?$")
_JOINED_AFTER = re.compile(r"\w|[./:-]\d|-\w")


class _Candidate(NamedTuple):
    value: str
    before: str
    after: str

    @property
    def digits(self) -> str:
        return re.sub(r"\D", "", self.value)

    @property
    def stands_alone(self) -> bool:
        """Whether it is more than a part of a longer number, name or path."""
        return not _JOINED_BEFORE.search(self.before) and not _JOINED_AFTER.match(self.after)

    def shortened(self) -> Iterator[_Candidate]:
        """Yield itself, and then itself without its last groups, which may be the next word or number."""
        value, after = self.value, self.after
        while value:
            yield _Candidate(value, self.before, after)
            value, _, group = value.rpartition(" ")
            after = f" {group}"


def _is_email(found: _Candidate) -> bool:
    is_remote = found.value.startswith("git@") or re.match(r"\(|:[\w~/]", found.after)
    return not (is_remote or _NOT_A_DOMAIN.search(found.value) or _NOT_A_MAILBOX.search(found.before))


def _is_phone(found: _Candidate) -> bool:
    value = found.value
    if len(found.digits) not in _PHONE_DIGITS or not found.stands_alone or _DATE_OR_DECIMAL.fullmatch(value):
        return False
    if _NAMES_A_PHONE.search(found.before):
        return True
    if "+" in value:
        # A number that is merely possible will do if it is grouped like one. A bare one may be a line of a diff.
        return _is_dialable(value, None, assigned=value[1:].isdigit() or bool(re.search(r"\b\d \d \d\b", value)))
    if _NAMES_AN_ID.search(found.before):
        return False
    in_table = re.search(r"\d $", found.before) or re.match(r" \d{2,}\b(?!:)", found.after)
    if re.fullmatch(r"[1-9]\d\d \d{3} \d{4}", value):
        return not in_table and _is_dialable(value, "US")
    if not value.lstrip("(").startswith("0"):
        return re.fullmatch(r"1?[2-9]\d\d[2-9]\d{6}", found.digits) is not None
    return not in_table and len(found.digits) > 9 and any(_is_dialable(value, home) for home in _TRUNK_ZERO_REGIONS)


def _is_dialable(value: str, region: str | None, *, assigned: bool = True) -> bool:
    import phonenumbers

    try:
        number = phonenumbers.parse(value, region)
    except phonenumbers.NumberParseException:
        return False
    if assigned:
        return phonenumbers.is_valid_number(number)
    return phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE


def _is_card(found: _Candidate) -> bool:
    from stdnum import luhn

    plausible = found.stands_alone and _CARD_ISSUERS.fullmatch(found.digits) and not _NAMES_AN_ID.search(found.before)
    return bool(plausible and luhn.is_valid(found.digits))


def _is_iban(found: _Candidate) -> bool:
    from stdnum import iban

    return bool(iban.is_valid(found.value.replace("\xa0", " "), check_country=False))


def _is_ssn(found: _Candidate) -> bool:
    from stdnum.us import ssn

    return found.stands_alone and bool(ssn.is_valid(found.digits))


_CHECKS: dict[Check, Callable[[_Candidate], bool]] = {
    "email": _is_email,
    "phone": _is_phone,
    "card": _is_card,
    "iban": _is_iban,
    "ssn": _is_ssn,
}


def rules() -> tuple[PersonalRule, ...]:
    return builtin_rules()


def find(text: str, path: str = "", extra: tuple[Rule, ...] = ()) -> list[Finding]:
    return find_by((*builtin_rules(), *extra), text)


def find_by(chosen: tuple[Rule, ...], text: str) -> list[Finding]:
    """Return what just these rules find, in order. Findings that overlap become one."""
    plain = _ESCAPED_GAP.sub(" \n", text) if "\\" in text else text
    rules = (rule for rule in chosen if isinstance(rule, PersonalRule))
    found = [finding for rule in rules for finding in _matches(rule, plain if rule.check else text)]
    kept: list[Finding] = []
    for finding in sorted(found, key=lambda finding: (finding.start, -finding.end)):
        if not kept or finding.start >= kept[-1].end:
            kept.append(finding)
        elif finding.end > kept[-1].end:
            kept[-1] = replace(kept[-1], end=finding.end, identity=text[kept[-1].start : finding.end])
    return kept


def fires(rule: Rule, example: str) -> bool:
    return bool(find_by((rule,), example))


def _matches(rule: PersonalRule, text: str) -> Iterator[Finding]:
    data = to_bytes(text)
    offset = Offsets(text, data)
    for match in compiled(rule.pattern).finditer(data):
        group = next((index for index, part in enumerate(match.groups(), 1) if part is not None), 0)
        if not match[group]:
            continue
        start, end = map(offset, match.span(group))
        value = text[start:end]
        if rule.check:
            whole = _Candidate(value, text[max(0, start - _SURROUNDINGS) : start], text[end : end + _SURROUNDINGS])
            value = next((found.value for found in whole.shortened() if _CHECKS[rule.check](found)), "")
        if value:
            yield Finding(rule, start, start + len(value), identity=value)
