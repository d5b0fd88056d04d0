"""Values that stand where a secret might, and are none."""

from __future__ import annotations

import re
from binascii import a2b_base64

from hookwright.detect.secrets.randomness import is_patterned

_FILLER = (
    r"x{6}|X{6}|\*{3}|\.{3}|\xe2\x80[\xa2\xa6]|0{8}|123456789|(?i:abcdefgh|example|placeholder|redacted|changeme"
    r"|notareal|deadbeefdead|(?<![a-z])(?:your|fake|dummy)[-_]|[-_]here$)|FAKE[A-Z]{3}|YOUR[A-Z]{3}|DUMMY"
)
# A piece of each credential that a vendor or a standard prints as its example.
_DOCUMENTED = (
    *("4eC39HqLyjWD", "BQokikJOvBiI", "26PHem9AhJZv"),  # Stripe
    *("Eby8vdM02xNO", "C2y6yDjf5/R+"),  # Azure's emulators
    *("16C7e42F292c", "1B4a2e778383"),  # GitHub
    *("2YotnFZFEjr1", "tGzv3JOkF0XG", "7Fjfp0ZBr1Kt", "gX1fBat3bV", "mF_9.B5f-4", "dBjftJeZ4CVP"),  # OAuth, JWT
    *("SflKxwRJSMeK", "AAHdqTcvCH1v", "bAqhcVzrhy5c", "q6TGTJyvoIz7"),  # jwt.io, Telegram, Doppler, Paddle
    *("6LeIxAcTAAAA", "ac0974bec39a", "JBSWY3DPEHPK", "e89b-12d3-a456", "e29b-41d4-a716"),  # reCAPTCHA, Hardhat, others
    *("dpf43f3p2l4k", "kd94hf93k423", "9djdj82h48dj", "kkk9d7dh3k39", "hh5s93j4hdid", "h480djs93hd8"),  # OAuth 1
    *("45ghiukldjah", "ST2EY72KQINM", "AALJCYR7SRzP", "57dce771-afad"),  # OAuth, Dynatrace, Heroku
    *("nnch734d00sl", "0685bd9184jf", "ad180jjd733k", "192b9bdd22ab", "_5#y2L"),  # OAuth 1, Flask
)
_REFERENCE = (
    r"^\{\\+\x22|\$\{|\{\{|\{%|<%|#\{|\$\([\w.-]+(?:\)|$)|\{[\w.\[\]()!:]*\}|%\(\w+\)s"
    r"|(?<![A-Za-z0-9])<[\w .:/-]+>|<[a-z_-]+>|\[[A-Za-z_ -]+\]$"
    r"|^\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+\d?|[a-z]+(?:[A-Z][a-z]+)+|env:\w+)(?:$|[-./:\[$])|\$[A-Z]+_[A-Z_]+"
    r"|^%\w+%$|^%env\(|^%[sv]|[-_:=]%[sd]|^@\w+@$|^__\w+__$|^[@:*&!][a-z]+(?:[_/.-][a-z]+)*\d?$"
)
_LOCATION = (
    r"://|^(?:arn|urn|vault|op|ref|env|file|secrets?|ssm|kms):|^(?:~|\.\.?|[A-Za-z]:)[/\\]"
    r"|^/?(?:[a-z._][a-z0-9._-]*/)+(?:[a-z0-9._-]*|[A-Z_][A-Z0-9_]+)$|^/[a-z][a-z0-9_-]*(?:$|/[a-z])|^/(?:Users|Library)/"
    r"|\.(?:txt|json|ya?ml|pem|key|crt|p12|jks|env|html?|py|js|ts|png|jpe?g|svg|com|org|net|io)$"
)
_DIGEST = (
    r"^\$(?:2[abxy]?|[156y]|apr1|argon2\w*|scrypt|pbkdf2[\w-]*|P|H)\$|^(?:pbkdf2|argon2|bcrypt|scrypt|sha\d|md5)\w*[$:]"
    r"|SHA-?(?:1|256|384|512)(?:$|[A-Z][a-z]{2})"  # An algorithm's name.
    r"|^\d+\.\d+\.\d+[-_+(]"  # A version with its build's digest.
    r"|^sha\d+-|^md5[0-9a-f]{32}$|^\*[0-9A-F]{40}$|^SCRAM-SHA|^\{[\w-]+\}|^ENC[\[(]|^encrypted:|^\$ANSIBLE_VAULT"
    r"|^Ag[A-D][A-Za-z0-9+/]{300}|^AQICAH"  # A sealed Kubernetes Secret; what AWS KMS encrypted.
)
_PUBLIC = (
    r"^(?:pk[_.]|pk-lf-|phc_|sb_publishable_|pub(?:key-|[0-9a-f]{32})|age1|ssh-|AAAA[BCE][23]|MII[BC]IjAN|MIGfMA0|MFkw)"
    r"|^LS0tLS1CRUdJTi|^0x[0-9a-fA-F]{40}$|^AC[0-9a-f]{32}$"
    r"|^eyJ(?:hbGci|0eXAi)[\w-]*(?:\.[\w-]*)?(?:\.[\w-]{,19})?$"  # A JWT without its signature.
)
_PUBLIC_CLAIMS = r'"role": ?"anon"|"iss": ?"supabase-demo"|"sub": ?"1234567890"|"name": ?"J(?:ohn|ane) Doe"'


def is_filler(value: str) -> bool:
    """Say whether a value was typed or printed to show a shape."""
    return bool(re.search(_FILLER, value)) or any(piece in value for piece in _DOCUMENTED) or is_patterned(value)


def is_harmless(value: str) -> bool:
    """Say whether a value is filler, points to something kept elsewhere, is a digest, or is meant to be public."""
    kinds = _REFERENCE, _LOCATION, _DIGEST, _PUBLIC
    return any(re.search(kind, value) for kind in kinds) or is_filler(value) or is_public_jwt(value)


def is_public_jwt(value: str) -> bool:
    parts = value.split(".")
    return len(parts) == 3 and value.startswith("eyJ") and bool(re.search(_PUBLIC_CLAIMS, decoded(parts[1]) or ""))


def decoded(value: str) -> str | None:
    """Return the text that a value spells in either base64 alphabet, if it does spell plain text."""
    padded = value.rstrip("=").replace("-", "+").replace("_", "/")
    try:
        text = a2b_base64(padded + "=" * (-len(padded) % 4), strict_mode=True).decode("ascii")
    except ValueError:
        return None
    return text if "".join(text.split()).isprintable() else None
