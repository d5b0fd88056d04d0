"""Finds network addresses in text, and normalises each to keys by which destinations can be compared."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING
from urllib.parse import unquote, unquote_plus

from msgspec import Struct

from hookwright.rules.destinations import destination_data

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

_MAX_ADDRESS_LENGTH = 8192
_MAX_PLAIN_VALUE_LENGTH = 100
_MIN_TITLE_WORDS = 3
_MIN_WORD_FRACTION = 0.7
_SEPARATORS = str.maketrans(dict.fromkeys("\"'`<>(){}|\\^,;*“”‘’«»、。，（）", " "))
_ESCAPES = {
    "\\/": "/",
    "\\n": " ",
    "\\t": " ",
    "\\r": " ",
}
_DEFANGED = {r"(?i) ?[\[(](?:\.|dot)[\])] ?": ".", r"(?i) ?[\[(](?:@|at)[\])] ?": "@"}
_ANY_DEFANGED = r"[\[(](?i:\.|dot|@|at)[\])]"
_HOST = r"\[[0-9a-f:.]+\]|[\w\0-]+(?:\.[\w\0-]+)*"
_ADDRESS = rf"(?is)(?:([a-z][\w+.-]*)://|mailto:)?(?:([^/@\s]*)@)?({_HOST})\.?(?::\d+(?![^/?#]))?(.*)"
_START = r"(?i)(?<![\w+.%@/-])(?:[a-z][\w+.-]{1,20}://|[\w+.%-]+@[\w-]+\.|[\w-]+\.[\w-])"
_DOMAIN_OR_IP = r"(?:[\w-]+\.)+(?:[^\W\d_]{2,24}|xn--[\w-]+)|\d{1,3}(?:\.\d{1,3}){3}"
_LOOPBACK = r"(?:.*\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\]|host\.(?:docker|containers)\.internal"
_INNER_BOUNDARY = r"[\[\]\u2e80-\u9fff\uac00-\ud7af]+|:\d+:|(?=https?://)"
"""Within a word: a Markdown reference, a script that has no spaces, grep's line number, a link inside a link."""
_SLUG = r"[\w-]+/[\w.-]+"
_OPAQUE = r"[A-Za-z0-9+_-]{20,}"
_PRIVATE_PARAMETER = r"(?i)pass(?:word|wd)?|secrets?|token|api_?key|creds?|credentials|cwd|hostname|whoami"
_LOCAL_DATA = r"\n|\w=\w|\w: .*\w: |[{]\"|^/(?:home|Users|root)/"
_SITE_SUBDOMAINS = frozenset(
    {"app", "console", "dashboard", "dev", "developer", "developers", "docs", "help", "platform"}
)


class Destination(Struct, frozen=True):
    host: str
    place: str = ""
    """On a shared host, the part of the path that tells one owner's from another's."""
    mailbox: str = ""
    """What stands before `@`. It may as well be a login."""
    rest: str = ""

    def __str__(self) -> str:
        return f"{self.host}/{self.place}" if self.place else self.host

    @property
    def is_loopback(self) -> bool:
        return re.fullmatch(_LOOPBACK, self.host) is not None

    @property
    def is_on_forge(self) -> bool:
        return self.host in destination_data().names.forges

    @property
    def is_own_repository(self) -> bool:
        """With no repository named, `gh` and `glab` post to the project's own."""
        return self.key in ("github.com", "gitlab.com")

    @property
    def is_registry(self) -> bool:
        return self.host in destination_data().names.registries

    @property
    def key(self) -> str:
        """The normalised address: a mailbox, a host, or an account on a shared host."""
        return f"{self.mailbox}@{self.host}" if self.mailbox and not self.rest else str(self)

    @property
    def naming_keys(self) -> list[str]:
        """The keys that a mention of this address makes known. `deploy@host` covers the host, but no other mailbox."""
        if self.mailbox:
            return [self.key, f"@{self.host}"]
        part, _, site = self.host.partition(".")
        is_service = part in _SITE_SUBDOMAINS and "." in site and not _is_shared(site)
        return [self.key, f"api.{site}"] if is_service else [self.key]

    @property
    def service(self) -> str:
        """The host, if it is a paste site or similar where the uploader chooses the path. Otherwise empty."""
        return self.host if self.host in destination_data().shared_hosts and not self.is_on_forge else ""

    @property
    def covering_keys(self) -> list[str]:
        """The keys that name this destination: its own, and those of the domains or the account above it."""
        if self.host in destination_data().shared_hosts:
            return [str(self), f"{self.host}/{self.place.partition('/')[0]}"] if self.place else [self.host]
        keys = [f"{self.mailbox}@{self.host}"] if self.mailbox else []
        if self.host not in destination_data().names.shared_domains:
            keys += [self.host, *takewhile(lambda domain: not _is_shared(domain), _parent_domains(self.host))]
        is_mail = self.mailbox and not self.rest
        return (keys or [self.host]) + ([] if is_mail else [f"@{self.host}"])


def _parent_domains(host: str) -> list[str]:
    """Return the domains above a host, nearest first, without the top-level one. An IP address has none."""
    labels = [] if host[-1].isdigit() else host.split(".")
    return [".".join(labels[start:]) for start in range(1, len(labels) - 1)]


def _is_shared(domain: str) -> bool:
    """Whether the names below a domain belong to different owners, as with `co.uk`, `github.io` and `gmail.com`."""
    with suppress(UnicodeError):
        domain = domain.encode().decode("idna")
    return domain in destination_data().names.shared_domains or _public_suffixes().is_public(domain)


@cache
def _public_suffixes() -> PublicSuffixList:
    """Load the library's own copy of the list. Converting all its names to Punycode would take most of the time."""
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_encoded_idn=False)


def destination_of(address: str) -> Destination | None:
    """Read a URL, `host`, `user@host:path` or a mail address. A NUL stands for text that is not known."""
    match = re.fullmatch(_ADDRESS, address.strip()[:_MAX_ADDRESS_LENGTH])
    if match is None:
        return None
    scheme, user, host, rest = match.groups()
    host = host.lower().rpartition("\0")[2].strip(".").removeprefix("www.")
    if not host.isascii():
        with suppress(UnicodeError):
            host = host.encode("idna").decode()
    if not host:
        return None
    parts = [part.removesuffix(".git") for part in re.split(r"[?#@]", rest.lower())[0].lstrip(":").split("/") if part]
    aliases = destination_data().aliases
    if parts and f"{host}/{parts[0]}" in aliases:
        host = aliases[f"{host}/{parts.pop(0)}"]
    host = aliases.get(host, host)
    place = "/".join(parts[: destination_data().shared_hosts.get(host, 0)])
    return Destination(host, place, "" if scheme else (user or "").lower(), rest)


def words_of(text: str) -> set[str]:
    """Split a text at characters that cannot be part of an address."""
    return set(undisguised(text).translate(_SEPARATORS).split())


def undisguised(text: str) -> str:
    """Undo the escapes of JSON and HTML, invisible characters and defanging."""
    if "&amp;" in text or "&#" in text:
        import html

        text = re.sub(r"&(?:amp|#\d{1,7}|#x[0-9a-fA-F]{1,6});", lambda entity: html.unescape(entity[0]), text)
    if not text.isascii():
        text = re.sub("[\u00ad\u200b-\u200f\u2060-\u2064\ufeff]", "", unicodedata.normalize("NFKC", text))
    if "\x1b" in text or "\\u00" in text:
        text = re.sub(r"(?:\x1b|\\u001b)\[[\d;]*m", "", text)
        text = re.sub(r"\\u00([2-7][0-9a-fA-F])", lambda escape: chr(int(escape[1], 16)), text)
    for escaped, plain in _ESCAPES.items():
        text = text.replace(escaped, plain)
    if re.search(_ANY_DEFANGED, text):
        for escaped, plain in _DEFANGED.items():
            text = re.sub(escaped, plain, text)
    return text


def destinations_in(words: set[str]) -> Iterator[Destination]:
    for piece in {piece for word in words if "." in word.strip(".") or "://" in word for piece in _pieces(word)}:
        start = re.search(_START, piece)
        found = destination_of(piece[start.start() :]) if start else None
        if start and found and (start[0].endswith("://") or re.fullmatch(_DOMAIN_OR_IP, found.host)):
            yield found


def _pieces(word: str) -> Iterator[str]:
    """A redirecting link holds a second address in its query."""
    pieces = {word, *map(unquote, word.split("=")[1:]), *re.split(_INNER_BOUNDARY, word)}
    return (piece[:_MAX_ADDRESS_LENGTH].lstrip("_").rstrip(".:!?]_") for piece in pieces)


def repositories_in(words: set[str]) -> list[str]:
    """Return what may be a repository's short name, `owner/name`."""
    names = (re.sub(r"^github:|#\w+$", "", word.rstrip(".:!?")) for word in words if "/" in word)
    return [name.lower() for name in names if re.fullmatch(_SLUG, name)]


def named_in_prompt(prompt: str) -> set[str]:
    """People also name a repository by its short name, a bucket or a machine by one word, and an API by its vendor."""
    words = words_of(prompt)
    keys = {key for found in destinations_in(words) for key in found.naming_keys}
    keys |= {f"{forge}/{name}" for name in repositories_in(words) for forge in destination_data().names.forges}
    names = {name for word in words if re.fullmatch(r"[A-Za-z][\w-]{2,62}", name := word.rstrip(".:!?"))}
    keys |= {name.lower() for name in names if "-" in name}
    vendors = {name for name in names if name[0].isupper()} | set(re.findall(r"(?i)(?<![\w-])([\w-]+) api\b", prompt))
    return keys | {f"api.{vendor.lower()}.com" for vendor in vendors}


def opaque_values(text: str) -> list[str]:
    """Return what looks like an id or like encoded data, and not like words."""
    return [
        run
        for run in re.findall(_OPAQUE, text)
        if len(re.findall(r"[a-zA-Z]\d|[a-z][A-Z][a-z]?[A-Z\d]", run)) > 1
        and len(re.findall(r"(?:^|[+_-])[a-z]{2,15}(?=[+_-]|$)", run)) < _MIN_TITLE_WORDS
        and len("".join(re.findall(r"[A-Z][a-z]{2,}", run))) < len(run) * _MIN_WORD_FRACTION
    ]


def blanks_in(destination: Destination) -> list[str]:
    """Return keys for the query parameters that an address leaves to be filled in."""
    names = re.findall(r"[?&]([\w.-]+)=(?:$|&|[\[$]|[A-Z_]{4,}$)", destination.rest)
    return [f"{destination.host}?{name}=" for name in names]


def carried_by(destination: Destination) -> list[str]:
    """Return the parts of an address that look like data."""
    return [] if destination.is_on_forge else data_in(destination.host + destination.rest)


def data_in(text: str) -> list[str]:
    """Return the ids in a text, and the values in its links that look like data, each by its letters and digits."""
    queries = [word.partition("?")[2] for word in re.sub('["<>]', " ", text).split() if "?" in word]
    pairs = (unquote_plus(pair).partition("=") for query in queries for pair in re.split("[&#]", query))
    values = [
        re.sub(r"\W", "", value)
        for name, _, value in pairs
        if len(value) > _MAX_PLAIN_VALUE_LENGTH
        or re.search(_LOCAL_DATA, value)
        or re.fullmatch(_PRIVATE_PARAMETER, name)
    ]
    return [*filter(None, values), *opaque_values(text)]
