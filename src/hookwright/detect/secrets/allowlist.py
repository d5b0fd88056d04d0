"""Common false positives: placeholders, references, hashes and public keys."""

from __future__ import annotations

import re
import time
from binascii import a2b_base64

from hookwright.detect.secrets.randomness import is_repetitive
from hookwright.detect.secrets.words import word_list, word_lists

_DOCUMENTED = " ".join(word_lists()["documented_examples"].values()).split()
_PLACEHOLDER = (
    r"x{6}|X{6}|\*{3}|\.{3}|\xe2\x80[\xa2\xa6]|0{8}|123456789|(?i:abcdefgh|example|placeholder|redacted|changeme"
    r"|notareal|deadbeefdead|(?<![a-z])(?:your|fake|dummy)[-_]|[-_]here$)|FAKE[A-Z]{3}|YOUR[A-Z]{3}|DUMMY"
    r"|(?i:(?:fake|dummy|mock)(?:api)?(?:key|token|secret)|fortest(?:s|ing))"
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
    r"|SHA-?(?:1|256|384|512)(?:$|\(|[A-Z][a-z]{2})"  # An algorithm's name.
    r"|^\d+\.\d+\.\d+[-_+(]"  # A version with its build's digest.
    r"|^(?:[a-z]+[-_])+20\d\d[01]\d[0-3]\d[0-2]\d[0-5]\d[0-5]\d+$"  # A name made unique by a time, as Terraform's are.
    r"|^sha\d+-|^md5[0-9a-f]{32}$|^\*[0-9A-F]{40}$|^SCRAM-SHA|^\{[\w-]+\}|^ENC[\[(]|^encrypted:|^\$ANSIBLE_VAULT"
    r"|^(?:baf[a-z2-7]{56}|Qm[N-Za-f][1-9A-HJ-NP-Za-km-z]{43}|k51qzi5uqu5d[a-z0-9]{50})$"  # IPFS content ids and names.
    r"|^Ag[A-D][A-Za-z0-9+/]{300}|^AQICAH"  # A sealed Kubernetes Secret; what AWS KMS encrypted.
)
_PUBLIC = (
    r"^(?:pk[_.]|pk-lf-|phc_|sb_publishable_|pub(?:key-|[0-9a-f]{32})|age1|ssh-|AAAA[BCE][23]|MII[BC]IjAN|MIGfMA0|MFkw)"
    r"|^LS0tLS1CRUdJTi|^0x[0-9a-fA-F]{40}$|^AC[0-9a-f]{32}$"
    r"|^eyJ(?:hbGci|0eXAi)[\w-]*(?:\.[\w-]*)?(?:\.[\w-]{,19})?$"  # A JWT without its signature.
)
_LONGEST_TEST_VALUE = 100
"""Any word turns up by chance in a token that is long enough."""
_PUBLIC_CLAIMS = r'"role": ?"anon"|"iss": ?"supabase-demo"|"sub": ?"1234567890"|"name": ?"J(?:ohn|ane) Doe"'


def is_placeholder(value: str) -> bool:
    """Whether a value is a placeholder or a documented example."""
    return bool(re.search(_PLACEHOLDER, value)) or any(map(value.__contains__, _DOCUMENTED)) or is_repetitive(value)


def is_allowlisted(value: str) -> bool:
    """Whether a value is a placeholder, a reference, a location, a hash or a public key."""
    kinds = _REFERENCE, _LOCATION, _DIGEST, _PUBLIC
    return any(re.search(kind, value) for kind in kinds) or is_placeholder(value) or is_public_jwt(value)


def is_public_jwt(value: str) -> bool:
    return bool(re.search(_PUBLIC_CLAIMS, _claims(value)))


def is_test_value(value: str) -> bool:
    """Whether a token spells out that it is made up, or has expired. Too weak a sign for a file that is deployed."""
    if claims := _claims(value):
        expiry = re.search(r'"exp": ?(\d{1,12})\b', claims)
        return expiry is not None and int(expiry[1]) < time.time()
    body = re.sub(r"^[a-z]+_test_", "", value)[:_LONGEST_TEST_VALUE]
    return any(spelling in body for word in word_list("made_up") for spelling in (word, word.upper(), word.title()))


def _claims(value: str) -> str:
    parts = value.split(".")
    return (decode_base64(parts[1]) or "") if len(parts) == 3 and value.startswith("eyJ") else ""


def decode_base64(value: str) -> str | None:
    """Decode either base64 alphabet. Return None unless the result is printable ASCII."""
    padded = value.rstrip("=").replace("-", "+").replace("_", "/")
    try:
        text = a2b_base64(padded + "=" * (-len(padded) % 4), strict_mode=True).decode("ascii")
    except ValueError:
        return None
    return text if "".join(text.split()).isprintable() else None
