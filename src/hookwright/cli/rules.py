"""`rules` and `rules test`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from json import JSONDecodeError
from textwrap import indent

from cyclopts import App

from hookwright.checks.suppression import is_ignored, matches_rule
from hookwright.cli.invocation import CommandError, InjectedInvocation, Invocation
from hookwright.cli.output import say, warn, warn_of_config
from hookwright.config.formats import IGNORE_FILE_RULE
from hookwright.config.keys import suggestion
from hookwright.config.settings import Settings
from hookwright.detect import detector, house_rules
from hookwright.model.finding import FAMILIES, HOUSE_FAMILIES, IGNORABLE_FAMILIES, Rule, rule_id_of
from hookwright.rules.checks import check_rule, check_rules
from hookwright.rules.standards import COMPLIANCE, SCOPES, citation
from hookwright.rules.standards import built_in as built_in_standards
from hookwright.system.text import pluralize

app = App("rules")


def _all_rules(settings: Settings) -> list[Rule]:
    return [*(rule for family in FAMILIES for rule in detector(family).rules()), *settings.config.rule]


def _rules_of_standards(settings: Settings) -> Iterator[Rule]:
    for standard in (*built_in_standards(SCOPES, COMPLIANCE), *settings.config.standards.custom):
        for number, rule in enumerate(standard.rules, 1):
            cited = citation(standard.id, number)
            instead = "Follow it, or list its id in `ignore`. The model reads it when a session starts."
            yield Rule(id=cited, severity=rule.severity, why=rule.text, instead=instead)


def _named(name: str, rules: list[Rule], invocation: Invocation) -> list[Rule]:
    """`name` may be a label as the log has it: with a CWE before the id, or the place of a failure after it."""
    name = rule_id_of(name)
    if chosen := [rule for rule in rules if matches_rule(name, rule)]:
        return chosen
    with suppress(KeyError):
        return [check_rule(name.lower())]
    return [rule for rule in _rules_of_standards(invocation.settings) if matches_rule(name, rule)]


def warn_of_unknown_ignores(settings: Settings) -> None:
    """This loads every rule, which is why reading the config does not do it."""
    entries = [entry for entry in settings.config.ignore if not re.fullmatch(r"(?i)\s*cwe-\d+\s*", entry)]
    if not entries:
        return
    rules = [*_all_rules(settings), *_rules_of_standards(settings)]
    rules += [rule for rule in check_rules() if rule.family in IGNORABLE_FAMILIES]
    names = [*IGNORABLE_FAMILIES, *(rule.family for rule in rules), *(rule.id for rule in rules)]
    for entry in entries:
        if entry.strip().lower() not in names and not any(matches_rule(entry, rule) for rule in rules):
            with_family = next((name for name in names if name.partition("/")[2] == entry), entry)
            warn(("config: ", "yellow"), f"ignore: no rule is called {entry}{suggestion(with_family, names)}")


@app.default
def show(name: str = "", /, *, invocation: InjectedInvocation) -> None:
    """List rules or explain one.

    Examples: `hookwright rules shell`, `hookwright rules CWE-502`, `hookwright rules code/python-yaml`

    Parameters
    ----------
    name
        An id from a message or the log, a family, a CWE or a standard.
    """
    rules = [*_all_rules(invocation.settings), *check_rules()]
    chosen = _named(name, rules, invocation) if name.strip() else rules
    if not chosen:
        raise CommandError(f"no rule is called {name}{suggestion(name, [*FAMILIES, *(rule.id for rule in rules)])}")
    for rule in chosen:
        cwe, ignored = f"CWE-{rule.cwe}" if rule.cwe else "", " (ignored)" * _is_disabled(rule, invocation)
        mandatory = " (mandatory)" * bool(invocation.settings.policy_of(rule))
        say((f"{rule.id:<44}", "bold"), f" {rule.severity:<8} {cwe:<8} {rule.why}", (ignored + mandatory, "yellow"))
    if len(chosen) == 1:
        _explain(chosen[0])


def _is_disabled(rule: Rule, invocation: Invocation) -> bool:
    return rule.family in IGNORABLE_FAMILIES and is_ignored(rule, invocation.settings)


def _explain(rule: Rule) -> None:
    say(("\nInstead: ", "bold"), rule.instead)
    for title, examples in (("Stops", rule.stops), ("Allows", rule.allows)):
        if examples:
            say((f"\n{title}:", "bold"))
        for example in examples:
            say("  - ", indent(example.strip("\n"), "    ").lstrip())


@app.command(name="test")
def run_examples(*, built_in: bool = False, invocation: InjectedInvocation) -> int:
    """Test custom rules against their examples.

    Every example in `stops` must match, and none in `allows`.

    Parameters
    ----------
    built_in
        Test the built-in rules too.
    """
    warn_of_config(invocation.settings)
    rules = _all_rules(invocation.settings) if built_in else invocation.settings.config.rule
    rules = [rule for rule in rules if rule.id != IGNORE_FILE_RULE]
    failures = [f"{rule.id}: {failure}" for rule in rules for failure in failures_of(rule)]
    for failure in failures:
        say(("failed ", "red"), failure)
    invalid = [problem for problem in invocation.settings.problems if ": rule" in problem]
    say(f"{pluralize(len(rules) + len(invalid), 'rule')}, {pluralize(len(failures) + len(invalid), 'failure')}.")
    return 1 if failures or invalid else 0


def failures_of(rule: Rule) -> Iterator[str]:
    fires = house_rules.fires if rule.family in HOUSE_FAMILIES else detector(rule.family).fires
    if not (rule.stops and rule.allows):
        yield "a rule needs examples in both `stops` and `allows`"
    try:
        yield from (f"does not stop {example!r}" for example in rule.stops if not fires(rule, example))
        yield from (f"does not allow {example!r}" for example in rule.allows if fires(rule, example))
    except JSONDecodeError as error:
        yield f"the arguments {error.doc!r} of an example are not JSON"
