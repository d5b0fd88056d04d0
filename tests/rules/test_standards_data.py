import msgspec
import pytest

from hookwright.rules import standards, tests

TOPICS = {
    "core": "security architecture root-cause-analysis code-quality error-handling testing dependency-management"
    " secure-defaults api-design-security attack-surface data-flow-security concurrency-security",
    "web-frontend": "security structure performance accessibility",
    "web-backend": "security structure data-access api-design realtime caching",
    "database": "encryption schema-security",
    "mobile": "security platform-configuration",
    "desktop": "security",
    "cli": "security-and-quality",
    "devops": "container-security cicd-security iac-security kubernetes-security",
    "agentic-ai": "agent-security tool-security permissions supply-chain communication",
    "compliance": "gdpr pci-dss hipaa accessibility",
}


def test_every_id_that_an_ignore_list_may_hold_has_a_handful_of_rules():
    found = standards.built_in(standards.SCOPES, standards.COMPLIANCE)
    assert [each.id for each in found] == [f"{scope}-{t}" for scope, topics in TOPICS.items() for t in topics.split()]
    assert all(4 <= len(each.rules) <= 7 for each in found)


@pytest.mark.parametrize(
    ("smell", "number", "words"),
    [
        ("no-assertion", 1, "can fail"),
        ("tautology", 3, "told to return"),
        ("too-many-mocks", 4, "external services"),
        ("mock-only", 5, "not on calls"),
        ("weakened-assertion", 6, "weaken"),
        ("deleted-assertion", 6, "delete"),
        ("unexplained-skip", 7, "skip"),
    ],
)
def test_a_rule_on_tests_cites_the_standard_that_says_so(smell, number, words):
    testing = next(each for each in standards.built_in() if each.id == "core-testing")
    assert tests.rule_for(smell).standard == standards.citation("core-testing", number)
    assert words in testing.rules[number - 1].text


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"id": "Team Rules", "rules": [{"text": "a"}]}, "lower-case"),
        ({"id": "team", "rules": []}, "at least one rule"),
        ({"id": "team", "rules": [{"text": " "}]}, "characters"),
        ({"id": "team", "rules": [{"text": "a" * 1001}]}, "characters"),
    ],
)
def test_a_bad_standard_is_refused_with_its_cause(table, cause):
    with pytest.raises(msgspec.ValidationError, match=cause):
        msgspec.convert(table, standards.Standard)
