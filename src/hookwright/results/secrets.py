"""The stage that masks credentials."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

from hookwright.analysis.origin import OriginKind, search_hits
from hookwright.config.custom_rules import CustomRules, Rules
from hookwright.config.schema import Config
from hookwright.config.settings import Settings
from hookwright.detect import paths, secrets
from hookwright.model.action import Run
from hookwright.model.finding import Finding
from hookwright.model.verdict import Fact
from hookwright.results.known_values import known_values_in
from hookwright.results.markers import Splice, apply_splices, redact
from hookwright.results.masking_note import next_note, next_notice
from hookwright.results.printed_values import ENCODED_TEXT, encodes_credential, named_values_in
from hookwright.results.stage import StageContext, StageResult, withheld
from hookwright.system.files import read_text
from hookwright.system.paths import absolute, exists, to_portable

_SHORTEST_REPEAT = 8
_MAX_REPEATED_VALUES = 64
_MAX_CONFIG_FILES = 16
_MAX_CONFIG_BYTES = 256 * 1024
_BARE_VALUE = r"""(?m)^[ \t]*+["']?([^\r\n"']++)["']?\r?$"""
"""A line that is only a value, as `cut -d= -f2` leaves it."""


class MaskedFile(Fact, frozen=True):
    """A file of the project whose secrets were masked, and in which a copied mask's value can be found again."""

    stored_as = "MaskedFile"

    name: str


def apply(ctx: StageContext) -> StageResult | None:
    if not ctx.config.results.redact.secrets:
        return None
    if _shows_encoded_credential(ctx):
        from hookwright.rules.checks import check_rule

        rule = check_rule("secrets/encoded-output")
        return replace(withheld("it is a credential in encoded form", rule), context=(rule.instead,))
    found = secrets_of_result(ctx)
    if not any(found):
        return None
    pairs = zip(ctx.result.texts, found, strict=True)
    texts = tuple(redact(text, findings, ctx.workspace.fingerprint) for text, findings in pairs)
    distinct = {finding.identity: finding.rule for findings in found for finding in findings}
    rules = tuple(dict.fromkeys(distinct.values()))
    if ctx.call.changes_files:  # An echo of the file, about which the model was told when it read it.
        return StageResult(texts=texts, rules=rules)
    note, noted = next_note(ctx.session)
    masked = {ctx.workspace.fingerprint(value): rule for value, rule in distinct.items()}
    notices, reported = next_notice(masked, ctx.session)
    facts = (*noted, *reported, *_sources(ctx))
    return StageResult(texts=texts, rules=rules, context=(note,), notices=notices, remember=facts)


def secrets_of_result(ctx: StageContext) -> list[list[Finding]]:
    """Return the secrets in each of the result's texts."""
    found = ctx.custom_rules.run(ctx.config.rules_of("secrets"), partial(_find, ctx))
    return _without_excepted(found, ctx) if any(found) else found


def _sources(ctx: StageContext) -> Iterator[MaskedFile]:
    for file in islice(chain(ctx.origin.files, _config_files(ctx)), _MAX_CONFIG_FILES):
        if ctx.workspace.contains(file) and os.path.isfile(file):
            yield MaskedFile(ctx.workspace.name_of(file))


def _is_analysed_command(ctx: StageContext) -> bool:
    return bool(ctx.event.actions(Run)) and any(ctx.result.texts) and ctx.origin.kind is not OriginKind.UNKNOWN


def _shows_encoded_credential(ctx: StageContext) -> bool:
    if not (_is_analysed_command(ctx) and encodes_credential(ctx.analysis)):
        return False
    return any(re.search(ENCODED_TEXT, text) for text in ctx.result.texts)


def _without_excepted(found: list[list[Finding]], ctx: StageContext) -> list[list[Finding]]:
    """What a managed policy's own rule finds is always masked."""
    from hookwright.workspace.exceptions import Exceptions, target_of

    covers = Exceptions.of_session(Settings(ctx.config), ctx.workspace, ctx.event.session).covers
    return [
        [f for f in findings if f.rule.mandatory is True or not covers(f.rule, target_of(f, text, ""))]
        for text, findings in zip(ctx.result.texts, found, strict=True)
    ]


def secrets_in(text: str, names: Sequence[str], config: Config, known: Sequence[Finding] = ()) -> list[Finding]:
    """Return the secrets that a text holds under any of some file names, together with those that are `known`."""

    def find(custom: Rules) -> list[list[Finding]]:
        found = [finding for name in names for finding in secrets.find(text, name, custom)]
        return _with_repeats([text], [found], [known])

    return CustomRules().run(config.rules_of("secrets"), find)[0]


def _find(ctx: StageContext, custom: Rules) -> list[list[Finding]]:
    texts, name = ctx.result.texts, ctx.file_name
    found = [secrets.find(text, name, custom) if text else [] for text in texts]
    for file in islice(_config_files(ctx), _MAX_CONFIG_FILES):
        for findings, more in zip(found, _secrets_from(file, ctx, custom), strict=False):
            findings += more
    for findings, text in zip(found, texts if _is_analysed_command(ctx) else (), strict=False):
        findings += [named for named in named_values_in(text, ctx.analysis) if not _overlaps(named, findings)]
    return _with_repeats(texts, found, known_values_in(texts, ctx))


def _overlaps(finding: Finding, others: list[Finding]) -> bool:
    return any(other.start < finding.end and finding.start < other.end for other in others)


def _config_files(ctx: StageContext) -> Iterator[Path]:
    """Yield the settings files that the output may quote. Their names make a bare word after `password=` a secret."""
    if not any(ctx.result.texts) or (ctx.file_name and not ctx.event.actions(Run)):
        return
    files = dict.fromkeys(ctx.origin.files)
    if folder := next(filter(os.path.isdir, files), None):  # A search names its files in its output.
        hits = [hit for text in ctx.result.texts for hit in search_hits(text) if _is_config(hit, ctx)]
        starts = (folder, folder.parent, ctx.event.cwd)
        files |= dict.fromkeys(filter(exists, (absolute(hit, start) for hit in hits for start in starts)))
    yield from (file for file in files if _is_config(to_portable(file), ctx) and not os.path.isdir(file))


def _is_config(path: str, ctx: StageContext) -> bool:
    home = to_portable(ctx.workspace.folders.home)
    return paths.is_config(path) or paths.is_credential(path, home) or secrets.is_login_file(path)


def _secrets_from(file: Path, ctx: StageContext, custom: Rules) -> Iterator[list[Finding]]:
    """Yield for each text the secrets that came from a file. Other output keeps its words, even if they look alike."""
    name, content = ctx.workspace.name_of(file), read_text(file, _MAX_CONFIG_BYTES)
    values = {content[f.start : f.end]: f for f in secrets.find(content, name, custom)} if content else {}
    for text in ctx.result.texts if values or content is None else ():
        more = secrets.find(text, name, custom) if text and name != ctx.file_name else []
        named = [f for f in more if content is None or text[f.start : f.end] in values]
        lines = re.finditer(_BARE_VALUE, text) if values else ()
        yield named + [replace(values[m[1]], start=m.start(1), end=m.end(1)) for m in lines if m[1] in values]


def _with_repeats(
    texts: Sequence[str], found: list[list[Finding]], known: Sequence[Sequence[Finding]]
) -> list[list[Finding]]:
    """Add every other place where one of the values is repeated, then the known values, and join overlaps."""
    if not (any(found) or any(known)):
        return found
    pairs = list(zip(texts, found, strict=True))
    long = {
        text[f.start : f.end]: f for text, findings in pairs for f in findings if f.end - f.start >= _SHORTEST_REPEAT
    }
    values = list(long.items())[:_MAX_REPEATED_VALUES]
    return [
        _joined([*findings, *_repeats(text, values), *more])
        for (text, findings), more in zip(pairs, known, strict=True)
    ]


def _repeats(text: str, values: list[tuple[str, Finding]]) -> Iterator[Finding]:
    for value, finding in values:
        start = text.find(value)
        while start >= 0:
            yield replace(finding, start=start, end=start + len(value))
            start = text.find(value, start + len(value))


def _joined(findings: list[Finding]) -> list[Finding]:
    kept: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: (finding.start, -finding.end)):
        if not kept or finding.start >= kept[-1].end:
            kept.append(finding)
        elif finding.end > kept[-1].end:
            kept[-1] = replace(kept[-1], end=finding.end)
    return kept


def redact_secrets(text: str, config: Config) -> str:
    """Replace each secret with the name of its rule, for a log or a message."""
    return apply_splices(text, (Splice(f.start, f.end, f"[{f.rule.name}]") for f in secrets_in(text, [""], config)))
