"""`gh` and `glab`. A post to the project's own repository has the bare forge as its destination."""

from __future__ import annotations

import re

from hookwright.detect.shell.call import ProgramCall
from hookwright.detect.shell.programs.network import contact, is_local_data, payload_of
from hookwright.detect.shell.values import EMPTY, Value

_VARIABLES = {"gh": ("GH_HOST", "GH_REPO"), "glab": ("GITLAB_HOST", "GITLAB_REPO")}
_PLACEHOLDERS = ("{owner}/{repo}", ":owner/:repo")
_WITH_HOST = r"[\w-]+(?:\.[\w-]+)+/[^/]+/.+"


def post(call: ProgramCall) -> Value:
    """To an issue or a pull request. Its URL, in place of its number, also chooses the repository."""
    url = next((operand.text for operand in call.operands if "://" in operand.text), "")
    return _send(call, url or call.arguments.text("repository"), payload_of(call))


def release(call: ProgramCall) -> Value:
    assets = [call.read(call.operands)] if call.operands else []
    return _send(call, call.arguments.text("repository"), [*payload_of(call), *assets])


def api(call: ProgramCall) -> Value:
    endpoint = call.operands[0].text if call.operands else ""
    if "://" not in endpoint:
        endpoint = "/".join(endpoint.lstrip("/").removeprefix("repos/").split("/")[:2])
    is_query = call.arguments.text("method").upper() == "GET"
    payload = [value for value in payload_of(call) if not is_query or is_local_data(value)]
    return _send(call, "" if endpoint in _PLACEHOLDERS else endpoint, payload)


def _send(call: ProgramCall, repository: str, payload: list[Value]) -> Value:
    if payload:
        contact(call, Value(_address(call, repository)), payload)
    return call.output()


def _address(call: ProgramCall, repository: str) -> str:
    """`repository` is a URL, `[HOST/]OWNER/NAME` or empty."""
    variables = call.scope.started().variables
    default_host, default_repository = (variables.get(name, EMPTY).text for name in _VARIABLES[call.name])
    repository = repository or default_repository
    if "://" in repository or "@" in repository:
        return repository
    if re.fullmatch(_WITH_HOST, repository):
        return f"https://{repository}"
    host = call.arguments.text("host") or default_host or call.program.destination
    return f"{host}/{repository}" if "://" in host else f"https://{host}/{repository}"
