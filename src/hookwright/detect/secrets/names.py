"""How strongly a name says that its value is a credential."""

from __future__ import annotations

from enum import Enum, auto
from functools import lru_cache

from hookwright.detect.secrets.randomness import vocabulary, words


class Claim(Enum):
    PASSWORD = auto()
    """Whatever a person might choose counts."""
    SECRET = auto()
    """A generated value counts, UUIDs included, and so does an elaborate password."""
    SETTING = auto()
    """As `TOKEN`, but a UUID counts too: many a service issues one, and a constant is no request's id."""
    TOKEN = auto()
    """A generated value counts, except a UUID."""
    KEY = auto()
    """A generated value counts, except a UUID or what has the length of a SHA digest."""


_SUFFIXES = vocabulary("value str string base b hex prod production live staging dev old new v")
_PLURALS = vocabulary("passwords secrets tokens keys")
_NOT_REAL = vocabulary(
    "example sample dummy fake mock stub placeholder invalid wrong bad expired hashed encrypted existing"
)
_SWITCHES = (["no"], ["ask"], ["skip"], ["prompt"])
"""`--no-password` takes no value."""
_PASSWORDS = (
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "pwd",
    "psk",
    "passwort",
    "kennwort",
    "senha",
    "contrasena",
)
_PUBLIC = vocabulary("public pub publishable anon site recaptcha")
_CONSTANTS = vocabulary("pat salt jwt bearer")
_PAIRS = ("api hash", "hash salt", "signing salt", "encryption salt", "sonar login", "erlang cookie", "release cookie")
_CREDENTIALS = vocabulary("password secret token key")
_FACTS = vocabulary(
    "id ids sid hash digest sha md checksum fingerprint salt iv nonce name file path dir url uri arn ref version "
    "prefix header field param regex pattern chars charset alphabet address mint account contract program type enc "
    "algorithm alg label env format"
)
"""In `API_KEY_HASH` the last word names a fact about the key. In `API_KEY_BILLING` it says which key."""
_PASSWORD_OWNERS = vocabulary(
    "db database mysql pg postgres redis mongo smtp mail email ftp ssh ldap admin root user proxy store key become "
    "bind wifi sql login"
)
_SECRET_KEYS = vocabulary(
    "api secret access private priv signing encryption master auth app application consumer subscription admin "
    "license licence account service role shared preshared jwt hmac aes crypto cipher deploy webhook write "
    "decryption validation unseal recovery"
)
_SECRET_TOKENS = vocabulary("api access auth refresh bearer bot secret private personal admin oauth service app")
_PLAIN_TOKENS = vocabulary(
    "csrf xsrf page next prev previous continuation pagination cursor sync resume cancel cancellation idempotency "
    "request change lock lease device push fcm key design verification authenticity task upload share"
)
_PLAIN_KEYS = vocabulary(
    "cache idempotency primary foreign partition sort row object file path storage bucket routing group dedup dedupe "
    "index lookup hash unique map dict item node parent ref query state message record entity resource asset build "
    "project issue translation react host ssh gpg pgp verify verification search client instrumentation fingerprint "
    "websocket socket s result component block field content meta data id flag feature event "
    "job task commit lock shard blob image etag price plan product model sheet spreadsheet"
)


@lru_cache(maxsize=4096)
def claim_of(name: str) -> Claim | None:
    parts = words(name)
    while parts and parts[-1] in _SUFFIXES:
        parts.pop()
    if parts and parts[-1] in _PLURALS:
        parts[-1] = parts[-1].removesuffix("s")
    if not parts or not _NOT_REAL.isdisjoint(parts) or parts[:-1] in _SWITCHES:
        return None
    claim = _claim(parts, name.isupper())
    return Claim.TOKEN if claim is Claim.PASSWORD and "test" in parts else claim


def _claim(parts: list[str], is_constant: bool) -> Claim | None:
    last = parts[-1]
    if last.endswith(_PASSWORDS):
        return Claim.PASSWORD
    if last in ("bypass", "compass", "hotkey", "monkey", "signingkey"):  # The last is git's name for a key's id.
        return None
    if last.endswith("secret"):
        return Claim.SECRET
    if (owner := _owner(parts, "pass")) is not None or (owner := _owner(parts, "pw")) is not None:
        return Claim.PASSWORD if owner in _PASSWORD_OWNERS or is_constant else Claim.SECRET
    if not _PUBLIC.isdisjoint(parts) and "secret" not in parts and "private" not in parts:
        return None
    if (owner := _owner(parts, "token")) is not None:
        return _token_claim(owner, is_constant)
    if (owner := _owner(parts, "key")) is not None:
        return _key_claim(owner, is_constant)
    if last in ("auth", "cred", "creds", "credential", "credentials"):
        return Claim.KEY if parts == ["auth"] else Claim.TOKEN
    if last == "pepper" or (is_constant and last in _CONSTANTS) or " ".join(parts[-2:]) in _PAIRS:
        return Claim.TOKEN
    is_qualified = not _CREDENTIALS.isdisjoint(parts[-2:-1]) and last not in _FACTS
    owned = _claim(parts[:-1], is_constant) if is_qualified else None
    return Claim.TOKEN if owned and (is_constant or owned in (Claim.PASSWORD, Claim.SECRET)) else None


def _token_claim(owner: str, is_constant: bool) -> Claim | None:
    if owner in _SECRET_TOKENS:
        return Claim.SECRET
    if owner.endswith(("csrf", "csrfmiddleware", "page")) or owner in _PLAIN_TOKENS:
        return None
    return Claim.SETTING if is_constant and owner else Claim.TOKEN


def _key_claim(owner: str, is_constant: bool) -> Claim | None:
    if owner in _SECRET_KEYS or owner.endswith("api"):
        return Claim.SECRET
    if owner in _PLAIN_KEYS or owner in _PUBLIC or not (owner or is_constant):
        return None
    return Claim.TOKEN if is_constant else Claim.KEY


def _owner(parts: list[str], noun: str) -> str | None:
    """Return the word before the noun that ends a name, `api` in both `api_key` and `apikey`."""
    if not parts[-1].endswith(noun):
        return None
    return parts[-1].removesuffix(noun) or "".join(parts[-2:-1])
