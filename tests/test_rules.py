import re

import pytest

from hookwright.cli.rules import failures_of
from hookwright.detect import detector
from hookwright.model.finding import FAMILIES


@pytest.mark.parametrize("family", FAMILIES)
def test_every_rule_stops_and_allows_its_examples(family):
    rules = detector(family).rules()
    assert len({rule.id for rule in rules}) == len(rules) > 0
    assert all(re.fullmatch(rf"{family}/[a-z0-9-]+", rule.id) and rule.why and rule.instead for rule in rules)
    assert [f"{rule.id}: {failure}" for rule in rules for failure in failures_of(rule)] == []


def test_rules_explains_one_and_suggests_a_name(sandbox):
    assert "Instead: " in sandbox.invoke("rules", "secrets/github-token").stdout
    assert "did you mean secrets/github-token?" in sandbox.invoke("rules", "secrets/githb-token").stderr


def test_rules_test_runs_a_users_examples(sandbox):
    rule = '[[rule]]\nid = "secrets/shop"\npattern = "shopkey_[a-z0-9]{12}"\nstops = ["shopkey_{{lower:12}}"]\n'
    sandbox.write({"hookwright.toml": rule + 'allows = ["shopkey_"]'})
    assert sandbox.invoke("rules", "test").returncode == 0
    sandbox.write({"hookwright.toml": rule + 'allows = ["shopkey_{{lower:12}}"]'})
    failed = sandbox.invoke("rules", "test")
    assert failed.returncode == 1
    assert "secrets/shop: does not allow" in failed.stdout
