"""Splits a text into the words and the package names that it mentions, so that a later call can be traced to it."""

from __future__ import annotations

import re

_NAME = r"@?\w[\w.-]{0,100}+(?:/[\w.-]{1,100}+){0,2}"
_FETCHES = r"(?i)\b(?:install\w*|add|require|get|npx|pnpx|bunx|uvx|dlx|exec|run|create|init|i|x)[ \t]+([^\n;&|]{1,200})"
_INSTALL_COMMAND = (
    r"(?i)\b(?:npx|pnpx|bunx|uvx|(?:npm|pnpm|yarn|bun|pip[3x]?|uv(?: pip| tool)?|poetry|pdm|pipenv|conda|cargo|gem"
    r"|bundle|go|composer|brew|dotnet) (?:install|i|add|get|require|dlx|exec|run|create))[ \t]+([^\n;&|`]{1,200})"
)
_SET_OFF = (
    rf"[`'\"*]({_NAME})[`'\"*@=]|(?<![\w.-])({_NAME})(?:==|@\d| (?:package|library|module|gem|crate|plugin|tool)\b)"
    rf"|\b(?:package|library|module|gem|crate|dependency|called|named):? ({_NAME})"
)
_GROUPED_NUMBER = r"\b[A-Z]{2}\d\d(?:[ -][A-Z\d]{1,4}\b){2,8}|\b\d{2,6}(?:[ -]\d{2,10}\b){1,8}"


def package_key(name: str) -> str:
    """One spelling for all registries. It cannot be taken for a word."""
    return "package " + re.sub(r"[-_.]+", "-", name.lower()).strip("-")


def packages_installed_in(text: str) -> list[str]:
    """Return the keys of the names that follow an install command."""
    return _keys(re.findall(_NAME, " ".join(re.findall(_INSTALL_COMMAND, text))))


def packages_in(text: str) -> list[str]:
    """Return the keys of all that may be meant as a package, the likeliest first. A plain word in prose is not."""
    compound = [name for name in dict.fromkeys(re.findall(_NAME, text)) if re.search(r"\w[-_./]\w", name)]
    set_off = ["".join(groups) for groups in re.findall(_SET_OFF, text)]
    fetched = [name for rest in re.findall(_FETCHES, text) for name in re.findall(_NAME, rest)[:2]]
    return list(dict.fromkeys([*packages_installed_in(text), *_keys([*fetched, *compound, *set_off])]))


def all_names_in(text: str) -> list[str]:
    """Return the key of every word: in a prompt or a manifest, any of them may be a package."""
    return _keys(re.findall(_NAME, text))


def _keys(names: list[str]) -> list[str]:
    return [package_key(name) for name in dict.fromkeys(names)]


def words_in(text: str) -> list[str]:
    """Return the words, each once. Those with digits come first, and an account number also without its spaces."""
    words = dict.fromkeys([*map(_compact, re.findall(_GROUPED_NUMBER, text)), *re.findall(r"\w+", text.casefold())])
    return sorted(words, key=str.isalpha)


def spellings_of(value: str) -> list[list[str]]:
    """Return the sets of words of which a text must hold one to have mentioned the value."""
    words = re.findall(r"\w+", value.casefold())
    if value.startswith(("ssh-", "ecdsa-")):  # The comment after a public key is free text.
        return [[max(words, key=len)]]
    return [words, [_compact(value)]] if words else []


def _compact(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())
