"""`rules` and `rules test`."""

from __future__ import annotations

from collections.abc import Iterator
from textwrap import indent

from cyclopts import App

from hookwright.checks.suppression import is_ignored, names_rule
from hookwright.cli.invocation import CommandError, Here, Invocation
from hookwright.cli.output import say, warn_of_config
from hookwright.config.keys import suggestion
from hookwright.detect import detector
from hookwright.model.finding import FAMILIES, Rule
from hookwright.system.text import counted

app = App("rules", help="List the rules, or explain one.")


def _all_rules(here: Invocation) -> list[Rule]:
    return [*(rule for family in FAMILIES for rule in detector(family).rules()), *here.settings.config.rule]


@app.default
def show(name: str = "", /, *, here: Here) -> None:
    """List the rules, or explain one.

    Examples: `hookwright rules shell`, `hookwright rules CWE-502`, `hookwright rules code/python-yaml`

    Parameters
    ----------
    name
        A rule's id, a family or a CWE.
    """
    rules = _all_rules(here)
    chosen = [rule for rule in rules if not name or names_rule(name, rule)]
    if not chosen:
        raise CommandError(f"no rule is called {name}{suggestion(name, [*FAMILIES, *(rule.id for rule in rules)])}")
    for rule in chosen:
        cwe, ignored = f"CWE-{rule.cwe}" if rule.cwe else "", " (ignored)" * is_ignored(rule, here.settings)
        say((f"{rule.id:<44}", "bold"), f" {rule.severity:<8} {cwe:<8} {rule.why}", (ignored, "yellow"))
    if len(chosen) == 1:
        _explain(chosen[0])


def _explain(rule: Rule) -> None:
    say(("\nInstead: ", "bold"), rule.instead)
    for title, examples in (("Stops", rule.stops), ("Allows", rule.allows)):
        say((f"\n{title}:", "bold"))
        for example in examples:
            say("  - ", indent(example.strip("\n"), "    ").lstrip())


@app.command(name="test")
def run_examples(*, built_in: bool = False, here: Here) -> int:
    """Run your own rules' examples: each of `stops` must match, and none of `allows`.

    Parameters
    ----------
    built_in
        Run the built-in rules' examples too.
    """
    warn_of_config(here.settings)
    rules = _all_rules(here) if built_in else here.settings.config.rule
    failures = [f"{rule.id}: {failure}" for rule in rules for failure in failures_of(rule)]
    for failure in failures:
        say(("failed ", "red"), failure)
    invalid = [problem for problem in here.settings.problems if ": rule" in problem]
    say(f"{counted(len(rules) + len(invalid), 'rule')}, {counted(len(failures) + len(invalid), 'failure')}.")
    return 1 if failures or invalid else 0


def failures_of(rule: Rule) -> Iterator[str]:
    fires = detector(rule.family).fires
    if not (rule.stops and rule.allows):
        yield "a rule needs examples in both `stops` and `allows`"
    yield from (f"does not stop {example!r}" for example in rule.stops if not fires(rule, example))
    yield from (f"does not allow {example!r}" for example in rule.allows if fires(rule, example))
