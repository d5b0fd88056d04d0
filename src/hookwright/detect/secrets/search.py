"""Runs each rule where its keywords occur, and resolves overlapping matches."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import translate
from functools import cache, lru_cache
from itertools import pairwise
from typing import get_args

from msgspec import convert

from hookwright.detect.patterns import Offsets, compiled
from hookwright.detect.secrets.prefilter import Prefilter, may_hold_token
from hookwright.detect.secrets.source import ScanText, Span
from hookwright.detect.secrets.terminal import views
from hookwright.model.finding import SEVERITIES, Finding
from hookwright.rules.loader import read_folder
from hookwright.rules.secrets import BuiltInSecretRule, Kind, SecretRule
from hookwright.system.text import to_bytes

_Hit = tuple[Span, SecretRule]

_KIND_ORDER = get_args(Kind)


def built_in_rules() -> tuple[SecretRule, ...]:
    return (*_load("vendors"), *_load("general"), *_load("files"))


@cache
def _load(folder: str) -> list[BuiltInSecretRule]:
    """A long pattern is written as a list of commented pieces."""
    entries = (entry for file in read_folder(f"secrets/{folder}") for entry in file["rule"])
    return [convert(entry | {"pattern": "".join(entry["pattern"])}, BuiltInSecretRule) for entry in entries]


def search(text: str, path: str, extra: tuple[SecretRule, ...]) -> list[Finding]:
    data = to_bytes(text)
    hits = [(original(span), rule) for view, original in views(data) for span, rule in _hits(view, path, extra)]
    if not hits:
        return []
    built_in = _without_overlaps([hit for hit in hits if isinstance(hit[1], BuiltInSecretRule)], len(data))
    custom = _without_overlaps([hit for hit in hits if not isinstance(hit[1], BuiltInSecretRule)], len(data))
    offset = Offsets(text, data)
    findings = []
    for span, rule in _merge_custom(built_in, custom) if custom else built_in:
        start, end = map(offset, span)
        findings.append(Finding(rule, start, end, identity=text[start:end].replace("\r\n", "\n")))
    return findings


def _hits(data: bytes, path: str, extra: tuple[SecretRule, ...]) -> Iterator[_Hit]:
    source = ScanText(data, path)
    for rule, regions in _prefilter(extra, may_hold_token(data)).regions(data):
        yield from ((span, rule) for span in _secrets(rule, source, regions))
    for rule in file_rules(path) if path and not source.is_code else ():
        yield from ((span, rule) for span in _secrets(rule, source, [(0, len(data))]))


def file_rules(path: str) -> list[BuiltInSecretRule]:
    """Return the rules that apply to a file because of its name."""
    path = f"/{path.lower()}"
    return [
        rule for rule, endings, globs in _file_names() if path.endswith(endings) or (globs and re.match(globs, path))
    ]


@cache
def _file_names() -> list[tuple[BuiltInSecretRule, tuple[str, ...], str]]:
    """Return each rule with its plain names and a pattern for its globs, which is far slower to compile."""
    table = []
    for rule in _load("files"):
        names = [f"/{name}" for name in rule.files.lower().split()]
        globs = [name for name in names if "*" in name or "[" in name]
        plain = tuple(name for name in names if name not in globs)
        table.append((rule, plain, "|".join(translate(f"*{glob}") for glob in globs)))
    return table


def matches(rule: SecretRule, text: str) -> bool:
    """Whether a rule matches on its own, even where another rule would take precedence."""
    source = ScanText(to_bytes(text), "")
    return any(any(_secrets(rule, source, spans)) for _, spans in Prefilter((rule,)).regions(source.data))


@lru_cache(maxsize=16)
def _prefilter(extra: tuple[SecretRule, ...], vendors: bool) -> Prefilter:
    return Prefilter((*extra, *(_load("vendors") if vendors else ()), *_load("general")))


def _secrets(rule: SecretRule, source: ScanText, regions: list[Span]) -> Iterator[Span]:
    from hookwright.detect.secrets.validators import VALIDATORS

    pattern, validate = compiled(rule.pattern), VALIDATORS[rule.kind]
    checked_until = 0
    for region in regions:
        for match in pattern.finditer(source.data, *region):
            if match.end() <= checked_until:
                continue
            for span in validate(rule, source, match):
                checked_until = span[1]
                if span[0] < span[1] and not source.overlaps_mask(span) and not source.in_download_link(span):
                    yield span


def _without_overlaps(hits: list[_Hit], size: int) -> list[_Hit]:
    if all(first[1] <= second[0] for (first, _), (second, _) in pairwise(hits)):
        return hits
    taken = bytearray(size)
    kept = []
    for (start, end), rule in sorted(hits, key=_precedence):
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            kept.append(((start, end), rule))
    return sorted(kept, key=lambda hit: hit[0])


def _merge_custom(built_in: list[_Hit], custom: list[_Hit]) -> list[_Hit]:
    """A user's rule may come from a cloned repository, so it can widen our finding but not narrow or demote it."""
    joined: list[_Hit] = []
    for (start, end), rule in sorted((*custom, *built_in), key=lambda hit: hit[0][0]):
        if joined and start < joined[-1][0][1]:
            (start, last_end), last = joined.pop()
            end, rule = max(end, last_end), max(last, rule, key=_merge_priority)
        joined.append(((start, end), rule))
    return joined


def _merge_priority(rule: SecretRule) -> tuple[int, int, int]:
    """At equal severity, a custom rule outranks a built-in fallback, and any other built-in rule outranks it."""
    # A rule that only warns, or that a user can ignore, must not hide one that refuses.
    firmness = -1 if rule.decision == "warn" else rule.mandatory is True
    return firmness, SEVERITIES.index(rule.severity), (-1 if rule.fallback else 1) * isinstance(rule, BuiltInSecretRule)


def _precedence(hit: _Hit) -> tuple[int, bool, int, str]:
    """A JWT ranks as a token, since either may hold the other: then the longer wins."""
    (start, end), rule = hit
    return _KIND_ORDER.index("token" if rule.kind == "jwt" else rule.kind), rule.fallback, start - end, rule.id
