"""Classifies a variable's name by how strongly it suggests a credential."""

from __future__ import annotations

from enum import Enum, auto
from functools import lru_cache

from hookwright.detect.secrets.words import word_list, word_lists, words


class NameKind(Enum):
    """Decides which values count as a secret under a name."""

    PASSWORD = auto()
    """Whatever a person might choose counts."""
    SECRET = auto()
    """A generated value counts, UUIDs included, and so does a complex password."""
    SETTING = auto()
    """As `TOKEN`, but a UUID counts too: many services issue them, and a constant is not a request id."""
    TOKEN = auto()
    """A generated value counts, except a UUID."""
    KEY = auto()
    """A generated value counts, except a UUID or what has the length of a SHA digest."""


_SWITCHES = (["no"], ["ask"], ["skip"], ["prompt"])
"""`--no-password` takes no value."""


@lru_cache(maxsize=4096)
def classify_name(name: str) -> NameKind | None:
    return _classify_words(tuple(words(name)), name.isupper())


@lru_cache(maxsize=4096)
def _classify_words(name: tuple[str, ...], is_constant: bool) -> NameKind | None:
    """Names that differ only in their numbers are classified once."""
    parts = list(name)
    while parts and parts[-1] in word_list("ignored_suffixes"):
        parts.pop()
    if parts and parts[-1] in word_list("plurals"):
        parts[-1] = parts[-1].removesuffix("s")
    if not parts or not word_list("fake_names").isdisjoint(parts) or parts[:-1] in _SWITCHES:
        return None
    kind = _classify(parts, is_constant)
    return NameKind.TOKEN if kind is NameKind.PASSWORD and "test" in parts else kind


def _classify(parts: list[str], is_constant: bool) -> NameKind | None:
    last = parts[-1]
    if last.endswith(tuple(word_list("passwords"))):
        return NameKind.PASSWORD
    if last in word_list("look_alikes"):
        return None
    if last.endswith("secret"):
        return NameKind.SECRET
    if (qualifier := _qualifier(parts, "pass")) is not None or (qualifier := _qualifier(parts, "pw")) is not None:
        return NameKind.PASSWORD if qualifier in word_list("password_qualifiers") or is_constant else NameKind.SECRET
    if not word_list("public_names").isdisjoint(parts) and "secret" not in parts and "private" not in parts:
        return None
    if (qualifier := _qualifier(parts, "token")) is not None:
        return _token_kind(qualifier, is_constant)
    if (qualifier := _qualifier(parts, "key")) is not None:
        return _key_kind(qualifier, is_constant)
    if last in word_list("generic_credentials"):
        return NameKind.KEY if parts == ["auth"] else NameKind.TOKEN
    if (
        last == "pepper"
        or (is_constant and last in word_list("credentials_in_constants"))
        or " ".join(parts[-2:]) in word_lists()["credential_phrases"]
    ):
        return NameKind.TOKEN
    is_qualified = not word_list("credentials").isdisjoint(parts[-2:-1]) and last not in word_list("attributes")
    base_kind = _classify(parts[:-1], is_constant) if is_qualified else None
    return NameKind.TOKEN if base_kind and (is_constant or base_kind in (NameKind.PASSWORD, NameKind.SECRET)) else None


def _token_kind(qualifier: str, is_constant: bool) -> NameKind | None:
    if qualifier in word_list("secret_token_qualifiers"):
        return NameKind.SECRET
    if qualifier.endswith(("csrf", "csrfmiddleware", "page")) or qualifier in word_list("plain_token_qualifiers"):
        return None
    return NameKind.SETTING if is_constant and qualifier else NameKind.TOKEN


def _key_kind(qualifier: str, is_constant: bool) -> NameKind | None:
    if qualifier in word_list("secret_key_qualifiers") or qualifier.endswith("api"):
        return NameKind.SECRET
    if (
        qualifier in word_list("plain_key_qualifiers")
        or qualifier in word_list("public_names")
        or not (qualifier or is_constant)
    ):
        return None
    return NameKind.TOKEN if is_constant else NameKind.KEY


def _qualifier(parts: list[str], noun: str) -> str | None:
    """Return the word before the noun that ends a name, `api` in both `api_key` and `apikey`."""
    if not parts[-1].endswith(noun):
        return None
    return parts[-1].removesuffix(noun) or "".join(parts[-2:-1])
