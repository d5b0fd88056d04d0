"""The text and the page of `history check`."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from textwrap import indent

from hookwright.cli.output import say
from hookwright.history.summary import CredentialEntry, RuleEntry, Summary
from hookwright.system.text import pluralize, printable

_COLOURS = {"denied": "red", "asked": "yellow", "masked": "blue", "flagged": "cyan"}
_EXAMPLES = 3
_DEPENDS = "depends on the working tree"


def as_page(summary: Summary) -> str:
    from hookwright.report.page import templates

    environment = templates()
    environment.filters.update(when=_when)
    return environment.get_template("history.html.jinja").render(summary=summary)


def print_summary(summary: Summary) -> None:
    if not summary.sessions:
        say("There is no session to replay, so nothing was checked.")
        print_skipped(summary.skipped)
        return
    say((f"Replayed {pluralize(summary.calls, 'call')} of {pluralize(summary.sessions, 'session')}.", "bold"))
    for outcome, count in summary.totals().items():
        unsure = sum(entry.depends_on_working_tree for entry in summary.rules if entry.outcome == outcome)
        remark = f"; {unsure:,} only in the worst case" if unsure else ""
        say((f"  {outcome:<8}", _COLOURS[outcome]), f"{count:>6,}  {summary.rate(count):g} per 1,000 calls{remark}")
    for entry in summary.rules:
        _print_rule(entry, summary)
    if any(entry.count > _EXAMPLES for entry in summary.rules):
        say(("\nThese are the latest of each rule. --format html or json lists all.", "dim"))
    say((f"\n{pluralize(len(summary.credentials), 'credential')} reached a model.", "bold"))
    for credential in summary.credentials:
        print_credential(credential)
    if summary.credentials:
        say("Rotate them. `hookwright history scrub` then removes the copies from this machine.")
    print_skipped(summary.skipped)


def print_credential(credential: CredentialEntry) -> None:
    copies = f"{credential.copies:,} {'copy' if credential.copies == 1 else 'copies'}"
    say("  ", (credential.kind, "red"), f": {copies} in {pluralize(len(credential.files), 'file')}")
    first, *later = credential.sessions
    others = f" and {pluralize(len(later), 'other session')}" if later else ""
    say(f"    first seen {_when(credential.first_seen)}, last {_when(credential.last_seen)}, in {first}{others}")
    for where in credential.where[:_EXAMPLES]:
        say(f"    in {_one_line(where)}")
    say(f"    {credential.rotate}")


def print_skipped(skipped: Mapping[str, int]) -> None:
    for reason, count in skipped.items():
        say((f"Skipped {reason}: {count:,}", "dim"))


def _print_rule(entry: RuleEntry, summary: Summary) -> None:
    rate = f"{pluralize(entry.count, 'time')}, {entry.per_1000_calls:g} per 1,000 calls"
    unsure = (
        f"; {entry.depends_on_working_tree:,} of them uncertain"
        if 0 < entry.depends_on_working_tree < entry.count
        else ""
    )
    say("\n", (entry.rule, "bold"), " ", (entry.outcome, _COLOURS[entry.outcome]), f" {rate}{unsure}")
    say(f"  {entry.why}")
    for finding in summary.findings_of(entry)[:_EXAMPLES]:
        remark = f" ({_DEPENDS})" if finding.depends_on_working_tree else ""
        say((f"  {_when(finding.time)} {finding.host} {printable(finding.session)}{remark}", "dim"))
        say(f"    {_one_line(finding.excerpt)}")
    if entry.exception:
        say("  To quiet it, add to your own hookwright.toml:\n", indent(entry.exception.rstrip(), "    "))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _when(time: datetime) -> str:
    return time.astimezone().strftime("%Y-%m-%d %H:%M")
