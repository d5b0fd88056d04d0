"""Tells from an API operation's name whether it destroys something whole: an MCP tool, a mutation or a REST path."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import takewhile
from typing import Any

from hookwright.rules.loader import read_data

_MUTATION = r"\bmutation\b[^{}]{0,500}+\{"
_FIELD_WITH_ARGUMENTS = r"(?<!\w)(\w++)\s*+\("


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[. -]", "_", name).lower()


@cache
def _data() -> dict[str, Any]:
    return read_data("operations.toml")


def destroyed_by_name(words: Sequence[str]) -> Iterator[str]:
    """Yield references of shell rules. The last noun is what goes: `delete_project_comment` deletes a comment."""
    verbs, trailing = _data()["destroying_verbs"].split(), _data()["trailing_words"].split()
    at = next((at for at, word in enumerate(words) if word in verbs), None)
    if at is None or words[0] in ("get", "list"):
        return
    objects = list(takewhile(lambda word: word not in trailing, words[at + 1 :])) or words[:at]
    noun = re.sub(r"ies$", "y", objects[-1]).removesuffix("s") if objects else ""
    yield from (rule for rule, nouns in _data()["destroys"].items() if noun in nouns.split())


def destroyed_by_request(method: str, path: str, body: str) -> Iterator[str]:
    """Read `DELETE /v2/volumes/7` as `delete_volumes`, and a GraphQL mutation by the names of its fields."""
    if method.upper() == "DELETE":
        collection = next((step for step in path.strip("/").split("/")[-2:] if step.endswith("s")), "")
        yield from destroyed_by_name(["delete", *snake_case(collection).split("_")])
    elif mutation := re.search(_MUTATION, body):
        fields = re.sub(r"\\[nrt]", " ", body[mutation.end() :])
        for name in re.findall(_FIELD_WITH_ARGUMENTS, fields):
            yield from destroyed_by_name(snake_case(name).split("_"))
