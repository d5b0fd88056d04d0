import re
from base64 import urlsafe_b64encode
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright.detect.secrets import expand, find
from hookwright.detect.secrets.precedents import RUN
from hookwright.detect.secrets.prefilter import BLOCK
from tests.support.tokens import password, token

CASES = Path(__file__).parents[2] / "data" / "secrets"


def cases(name):
    lines = (CASES / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("# ")]


def parse(case, seed=0):
    """Return a case's path, its text, and the secrets that are marked in it."""
    path, _, template = case.rpartition(" :: ")
    marked = expand(template.replace("⏎", "\n").replace("⇥", "\t"), seed)
    return path, re.sub("[«»]", "", marked), re.findall("«(.*?)»", marked)


def found(text, path=""):
    return [text[finding.start : finding.end] for finding in find(text, path)]


def masked(text):
    for finding in reversed(find(text)):
        text = f"{text[: finding.start]}[hookwright:{finding.rule.name}:3fa9c1d2e4b7]{text[finding.end :]}"
    return text


@pytest.mark.parametrize("case", cases("secrets.txt"))
def test_finds_just_the_secret(case):
    path, text, secrets = parse(case)
    assert found(text, path) == secrets
    assert found(text.replace("\n", "\r\n") + "\r\n", path) == secrets
    assert found(masked(text)) == []


@pytest.mark.parametrize("case", cases("look-alikes.txt"))
def test_a_look_alike_is_not_a_false_positive(case):
    path, text, _ = parse(case)
    assert found(text, path) == []


def test_the_most_specific_rule_wins():
    text = f"curl -H 'Authorization: Bearer {token('github-token')}' https://ci:{token('gitlab-token')}@git.example"
    assert [finding.rule.name for finding in find(text)] == ["github-token", "gitlab-token"]


def test_a_token_with_a_wrong_checksum_still_counts_under_a_secret_name():
    damaged = token("github-token")[:-6] + "Zq81Lm"
    assert find(damaged) == []
    assert [finding.rule.name for finding in find(f"GITHUB_TOKEN={damaged}")] == ["assignment"]


def test_a_token_after_a_colour_code_is_found():
    assert found(f"\x1b[32m{token('github-token')}\x1b[0m") == [token("github-token")]


@pytest.mark.parametrize("padding", range(BLOCK - 30, BLOCK + 10, 4))
def test_a_match_across_the_end_of_a_block_is_found_once(padding):
    text = "\n" * padding + f"- name: DB_PASSWORD\n  value: {password()}\n" + "\n" * BLOCK
    assert found(text) == [password()]


DUMPS = pytest.mark.parametrize(
    ("header", "row", "value"),
    [
        ("", "{}\n", "AKIA{{base32:16}}"),
        ("id,password\n", "7,{}\n", "{{alnum:20}}"),
        ("", "password={}\n", "{{alnum:20}}"),
    ],
)
PLACEHOLDER = "AKIA" + "X" * 16


def values_found(header, row, values):
    return [finding.identity for finding in find(header + "".join(map(row.format, values)), "dump.env")]


@DUMPS
def test_a_placeholder_counts_only_after_a_long_run_of_secrets_like_it(header, row, value):
    run = expand(f"{value} " * RUN).split()
    assert values_found(header, row, [*run, PLACEHOLDER]) == [*run, PLACEHOLDER]
    assert values_found(header, row, [*run[1:], PLACEHOLDER, run[0], PLACEHOLDER]) == [*run[1:], run[0]]


@DUMPS
def test_a_dump_does_not_vouch_for_values_of_another_form(header, row, value):
    run = expand(f"{value} " * (RUN + 1)).split()
    others = ["$DATABASE_PASSWORD_1", "changeme", PLACEHOLDER + "X"]
    assert values_found(header, row, [*run[:-1], *others, run[-1]]) == run


def test_finds_over_a_thousand_on_one_line():
    secrets = [token("github-token"), token("jwt"), password()]
    assert found('{} {} password="{}" '.format(*secrets) * 400) == secrets * 400


@given(st.text(st.characters() | st.sampled_from("\ud800é😀")), st.text())
def test_offsets_count_characters(before, after):
    assert token("github-token") in found(f"{before} {token('github-token')} {after}")


@given(st.lists(st.sampled_from([parse(case)[1] for case in cases("secrets.txt")] + list("\n \"'\\=:é"))))
def test_findings_are_sorted_and_disjoint(pieces):
    edges = [edge for finding in find("".join(pieces)) for edge in (finding.start, finding.end - 1)]
    assert edges == sorted(set(edges))


@pytest.mark.parametrize(
    ("expiry", "path", "counts"),
    [(1, "test/auth.test.ts", False), (1, "src/auth.ts", True), (1, "", True), (2**33, "test/auth.test.ts", True)],
)
def test_an_expired_jwt_passes_only_in_a_test(expiry, path, counts):
    header, _, signature = token("jwt").split(".")
    claims = urlsafe_b64encode(b'{"sub":"7","exp":%d}' % expiry).decode().rstrip("=")
    assert bool(find(f'const accessToken = "{header}.{claims}.{signature}"', path)) == counts
