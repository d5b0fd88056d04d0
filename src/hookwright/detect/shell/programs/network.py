"""Programs that fetch from the network, or send to it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from hookwright.detect.effects import HOLE, Contacts, DataSource, Sends, SourceKind
from hookwright.detect.shell import paths
from hookwright.detect.shell.call import ProgramCall
from hookwright.detect.shell.values import EMPTY, UNKNOWN, Value, joined, sources_of, unknown

_METHOD = r"[A-Z]+|get|head|post|put|patch|delete"
_PUBLIC_URL = (
    r"(?i)https://(?:[^/@]*+@)?(?:[\w-]++\.)++(?!(?:localhost|local|test|internal)\b)[a-z]++(?::\d+)?(/[^?#]*)"
)
_CLICKHOUSE_URL = r"(?i)(?:https?://)?[^/?#]*(?::8123|\.clickhouse\.cloud(?::\d+)?)/?(?:\?|$)"
_SQL_PATH = r"/(?:sql|database/(?:[^/]+/)?query|v1/statement|(?:v2|sql)/statements)/?$"
_NOT_LOCAL = frozenset((SourceKind.DOWNLOAD, SourceKind.UNSET))


def contact(call: ProgramCall, address: Value, payload: Sequence[Value] = ()) -> Value:
    """Record a request, with what it carries in its address and its body, and return the response."""
    call.scope.emit(Contacts(address.text))
    may_be_set = address.has(SourceKind.UNSET) and re.match(r"\w+://[^/?]+[/?]", address.text)  # In the agent's shell.
    if payload or may_be_set or is_local_data(address):
        for receiver in (address, *call.arguments.values("relay")):
            call.scope.emit(Sends(receiver.text, paths.with_enclosed(call.scope, sources_of([address, *payload]))))
    logins = [*call.arguments.values("login"), *filter(_authenticates, call.arguments.values("header"))]
    if any(map(is_local_data, logins)):
        call.scope.emit(Sends(address.text, sources_of(logins), authenticates=True))
    return unknown(SourceKind.DOWNLOAD, address.text)


def is_local_data(value: Value) -> bool:
    return any(origin.kind not in _NOT_LOCAL for origin in value.sources)


def payload_of(call: ProgramCall) -> list[Value]:
    """Gather the options that carry data: as text, as a file, or as text that may name a file with `@` or `<`."""
    payload = [*call.arguments.values("text"), *(call.read([file]) for file in call.arguments.values("upload"))]
    return payload + [_field(call, field) for field in call.arguments.values("field")]


def _field(call: ProgramCall, field: Value) -> Value:
    named = re.match(r"(?:[\w.\[\]-]*(?::?=)?@|[\w.\[\]-]+=<)([^;]+)", field.text)
    return joined([field, call.read([field.with_text(named[1])])]) if named else field


def download(call: ProgramCall) -> Value:
    """`curl`, `wget` and their kin."""
    headers = [header for header in call.arguments.values("header") if not _authenticates(header)]
    payload = [*payload_of(call), *filter(is_local_data, headers)]
    addresses = [address for address in (*_addresses(call), *call.arguments.values("address")) if address.text]
    addresses = addresses or [UNKNOWN] * bool(call.words)  # An unset variable, or a list in a file.
    files, outputs = call.arguments.values("output"), []
    for index, address in enumerate(addresses):
        response = contact(call, address, payload)
        _judge_request(call, call.arguments.text("method"), address, payload)
        file = files[min(index, len(files) - 1)] if files else _default_file(call, address)
        if file.text in ("-", "/dev/stdout"):
            outputs.append(response)
        else:
            paths.write(call.scope, file, response)
    return joined(outputs)


def _judge_request(call: ProgramCall, method: str, address: Value, payload: Sequence[Value]) -> None:
    """Report a request that destroys a resource, unless it may go to a server that is being developed."""
    body = " ".join(value.text for value in payload)
    if (method.upper() == "DELETE" or "mutation" in body) and (public := re.match(_PUBLIC_URL, address.text)):
        from hookwright.detect.operations import destroyed_by_request

        for reference in destroyed_by_request(method, public[1], body):
            call.scope.hazard(reference)
    if (payload or method.upper() == "POST") and _takes_sql(address.text):
        from hookwright.detect.sql import destructive_statements, statements_of_request

        statements = statements_of_request(address.text, _bodies(call, payload))
        for reference, _ in destructive_statements(statements, backslash_escapes=False):
            call.scope.hazard(reference)


def _takes_sql(address: str) -> bool:
    public = re.match(_PUBLIC_URL, address)
    return bool(re.match(_CLICKHOUSE_URL, address) or (public and re.search(_SQL_PATH, public[1])))


def _bodies(call: ProgramCall, payload: Sequence[Value]) -> list[str]:
    """Return the texts that a request carries, with what the file holds in place of `@FILE`."""
    files = [field.with_text(field.text[1:]) for field in call.arguments.values("field") if field.text[:1] == "@"]
    bodies = [*(value for value in payload if value.text[:1] != "@"), *(call.read([file]) for file in files)]
    return [call.scope.loaded(body).text for body in bodies]


def _authenticates(header: Value) -> bool:
    return re.match(r"(?i)[\w-]*(auth|token|key|cookie|secret)[\w-]*:", header.text) is not None


def _addresses(call: ProgramCall) -> list[Value]:
    ambiguous = call.arguments.ambiguous
    return [
        operand
        for index, operand in enumerate(call.operands)
        if index not in ambiguous or re.search(rf"://|[A-Za-z]\.[A-Za-z]|^localhost|\d\.\d+\.\d|^{HOLE}", operand.text)
    ]


def _default_file(call: ProgramCall, address: Value) -> Value:
    if call.name == "curl" and not call.has("named"):
        return Value("-")
    name = posixpath.basename(re.split(r"[?#]", address.text.partition("://")[2] or address.text)[0].partition("/")[2])
    return Value(posixpath.join(call.arguments.text("folder"), name or "index.html"))


def httpie(call: ProgramCall) -> Value:
    operands = [
        operand for index, operand in enumerate(call.operands) if index or not re.fullmatch(_METHOD, operand.text)
    ]
    if not operands:
        return EMPTY
    items = [item for item in operands[1:] if not re.match(r"[\w-]+:(?!=)", item.text)]
    fields = [_field(call, item) for item in items if is_local_data(item) or not re.match(r"[\w-]+==(?!@)", item.text)]
    address = operands[0].with_text("localhost" + operands[0].text) if operands[0].text[:1] == ":" else operands[0]
    payload = [*fields, *payload_of(call), *filter(None, [call.scope.stdin])]
    _judge_request(call, call.operands[0].text, address, payload)
    return contact(call, address, payload)


def socket(call: ProgramCall) -> Value:
    """`nc` and its kin, which join their input and output to a connection."""
    stdin = call.scope.stdin
    texts = [operand.text for operand in (*call.operands, *call.arguments.values("address"))]
    programs = [value.text for value in call.arguments.values("program")]
    if call.name == "socat":
        programs = [text.partition(":")[2] for text in texts if re.match(r"(?i)(exec|system):", text)]
        files = [Value(match[2]) for text in texts if (match := re.match(r"(?i)(file|open):([^,]+)", text))]
        stdin = call.read(files) if files else stdin
        texts = [match[2] for text in texts if (match := re.match(r"(?i)(tcp|udp|ssl|openssl)[\w-]*:([^,]+)", text))]
    if any(re.search(r"\b(ba|z|da|k)?sh\b|cmd|^$", text) for text in programs) or (
        stdin and stdin.has(SourceKind.SHELL)
    ):
        call.scope.hazard("code/reverse-shell")
    address = next((text for text in texts if not text.isdecimal()), HOLE)
    response = contact(call, Value(address, sources_of(call.operands)), [stdin] if stdin and stdin.text.strip() else ())
    return Value(HOLE, response.sources | {DataSource(SourceKind.SOCKET)})


def look_up(call: ProgramCall) -> Value:
    """`dig`, `ping` and their kin: a name can carry data."""
    return joined([contact(call, name) for name in call.operands if "." in name.text and name.text[0] not in "+@"])


def mail(call: ProgramCall) -> Value:
    payload = [*payload_of(call), call.scope.stdin or EMPTY]
    recipients = [*call.operands, *call.arguments.values("address")]
    addresses = [
        address for value in recipients for address in re.findall(r"(?<![\w.+-])[\w.+-]++@[\w.-]+", value.text)
    ]
    if call.has("from_headers") and call.scope.stdin:
        addresses += re.findall(r"(?im)^(?:to|b?cc):[^\n@]*?(?<![\w.+-])([\w.+-]++@[\w.-]+)", call.scope.stdin.text)
    for address in addresses:
        contact(call, Value(address), payload)
    return EMPTY


def share(call: ProgramCall) -> Value:
    """Publishes its files, or its input, at the service that its declaration names."""
    if call.operands or call.scope.stdin:
        contact(call, Value(call.program.destination), [call.read(call.operands)])
    return call.output()
