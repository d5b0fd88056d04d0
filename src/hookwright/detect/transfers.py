"""Heuristics for where code sends data, and where a build file installs from.

`shell/inline` follows known libraries on syntax trees. These patterns are the fallback for any other language, library
or file, and for text whose language is unknown. Where there is a grammar, it says what is a comment.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from hookwright.detect import syntax
from hookwright.detect.cache import cache_by_digest
from hookwright.detect.destinations import destinations_in, words_of
from hookwright.detect.effects import RunsRemoteCode, Sends
from hookwright.detect.patterns import compiled
from hookwright.model.finding import UninspectableError
from hookwright.system.text import to_bytes

_COMMENT = r"(?m)(?:^|\s)(?:#|//) .*|^[ \t]*\*.*"
_TRIPLE_QUOTED = r"(?s)(\"\"\"|''').*?(?:\1|\Z)"
"""Documentation, or code that is only being written to a file."""
_NOT_A_CLIENT = r"(?i)(?:@\w+|\b(?:app|router|routes?|server|res|resp|response|reply|r|q|queue|cache|map))\.\w+\("
"""A route, an answer or a container, whose `post`, `send` or `put` reaches no other machine."""
_SENDS = (
    r"(?i)\.(?:post|postform|post_form|postasync|put|patch|send(?:all|to|mail|_message|beacon)?|stor\w+|upload\w*)\s*\("
    r"|[\"'](?:POST|PUT|PATCH)[\"']|-Method\s+P(?:ost|ut)|MethodP(?:ost|ut)|CURLOPT_POST|\bP(?:OST|UT)\("
    r"|[{,]\s*body(?:\s*:|=)"
)
_USES_THE_NETWORK = (
    r"(?i)http(?!s?:)|request|urllib|fetch|axios|socket|smtp|ftp|curl|mail|client|session|beacon|lwp|invoke-"
    r"|\b(?:got|ky|net|superagent|undici|faraday|ur[il])\b"
)
_SENDING_COMMAND = (
    r"\b(?:curl|wget)\b.{0,500}\s(?:-[a-zA-Z]{0,4}[dFT]\b|--(?:data|form|json|upload|post))|-Method\s+P(?:ost|ut)"
)
_STRING = r"f?[\"'`]([^\"'`\s]{4,500})[\"'`]"
_DIRECT_SEND = r"(?i)\.(?:post|put|patch)\(\s*f?[\"'`](\w+://[\w.:-]++(?![{$])[^\"'`\s]{0,500})[\"'`]"
_RELATIVE_SEND = r"\.(?:post|put|patch)\(\s*f?[\"'`]/"
_ONLY_FETCHED = rf"(?:\.get|\bfetch|urlopen)\({_STRING}\)"
_OPERAND = rf"[(=,]\s*{_STRING}"
_ADDRESS_FIELD = rf"(?i)(?:ur[li]|endpoint|hook|target|\bto)[\"']?\s*(?::|=>)\s*{_STRING}"
_HOST = (
    r"(?i)(?:(?:connect(?:ion)?|smtp|ftp|_ssl|_tls|socket\.new)\(+|(?:host(?:name)?|server|domain)[\"']?\s*[=:])"
    r"\s*[\"']([\w.-]+)"
)
_READS_LOCAL_DATA = (
    r"\bopen\([^()\n]{0,200}\)\.read|readFile|read_(?:text|bytes)|File\.read|file_get_contents"
    r"|environ\b|getenv|process\.env|getcwd|gethostname|b64encode"
)
_INTERPOLATED_ADDRESS = (
    r"(://[^\"'`\s]{1,500})=(?:\$?\{|%s|[\"']\s*[+.])(.{0,200})|(?:\+\s*[\"']|\})\.([\w.-]+\.[a-z]{2,24})[\"'`/]"
)
"""An address to whose query, or before whose host, the code adds something."""
_RUNS_ADDRESS = rf"\b(?:source|eval|exec|import|install_github|install_url|iex)\b[\w .(]{{0,60}}\({_STRING}"
_FAKES_NETWORK = (
    r"\b(?:respx|requests_mock|httpx_mock|httpretty|aioresponses|vcr|nock|msw|fetchMock|MockAdapter|MockTransport"
    r"|httptest|httpmock|gock|WebMock|stub_request|WireMock|responses\.(?:activate|add|post)|Http::fake)\b"
    r"|\b(?:patch(?:\.object)?|setattr|mock|spyOn|stubGlobal)\([^)\n]{0,100}(?:requests|http|urlopen|fetch|axios)"
)

_PACKAGE_SOURCE = (
    r"(?i)git\+|github:|\.(?:whl|tgz|tar\.gz|zip)\b|registry|index[-_]url|find-links|/simple\b|\bgit\s*[=:]"
    r"|\burl\s*="
    r"|^\s*(?:source|from|- repo:)\s|\|\s*(?:ba)?sh\b|\w @ \w+://"
)
_PROJECT_LINKS = r"(?m)^\[[\w.]*urls\]\n(?:[^\[\n].*\n?)*"
_NPM_SOURCES = r"(?i)\w*dependencies|overrides|resolutions"


@cache_by_digest
def transfers_in(text: str, language: syntax.Language | None) -> tuple[Sends | RunsRemoteCode, ...]:
    """Return where code seems to send data, and from where it seems to run more code."""
    code = without_comments(text, language)
    return (*map(Sends, _sent_to(code)), *(RunsRemoteCode(address, "download") for address in _run_from(code)))


def without_comments(code: str, language: syntax.Language | None) -> str:
    if language and (language != "php" or "<?" in code):  # To the parser, PHP without its opening tag is HTML.
        with suppress(UninspectableError):
            return syntax.without_comments(code, language)
    return re.sub(_COMMENT, "", code)


def _sent_to(code: str) -> list[str]:
    code = re.sub(_NOT_A_CLIENT, "(", code)
    # A script in a string has comments of its own.
    lines = re.sub(_COMMENT, "", code).splitlines() if re.search(_SENDING_COMMAND, code) else ()
    targets = [line for line in lines if re.search(_SENDING_COMMAND, line)]
    code = re.sub(_TRIPLE_QUOTED, "", code)
    direct_sends = re.findall(_DIRECT_SEND, code)
    if _has(_SENDS, re.sub(_DIRECT_SEND, "", code)) and re.search(_USES_THE_NETWORK, code):
        operands = _links(re.findall(_OPERAND, re.sub(_ONLY_FETCHED, "", code))) + re.findall(_HOST, code)
        # Where the code shows another target, an address in a field is only a part of the data.
        has_target = operands or direct_sends or re.search(_RELATIVE_SEND, code)
        targets += operands if has_target else _links(re.findall(_ADDRESS_FIELD, code))
    return _addresses([*targets, *direct_sends, *_addresses_with_local_data(code)])


def _addresses_with_local_data(code: str) -> Iterator[str]:
    if not _has(_READS_LOCAL_DATA, code):
        return
    reading = [line for line in re.split(r"[\n;]", code) if re.search(_READS_LOCAL_DATA, line)]
    if any("searchParams" in line for line in reading):
        yield from _links(re.findall(_OPERAND, code))
    variables = {name[1] for line in reading if (name := re.search(r"\b(\w++)\s*+=", line))}
    for link, inserted, host in re.findall(_INTERPOLATED_ADDRESS, code):
        if host or re.search(_READS_LOCAL_DATA, inserted) or not variables.isdisjoint(re.findall(r"\w+", inserted)):
            yield host or f"https{link}"


def fakes_network(test: str) -> bool:
    return _has(_FAKES_NETWORK, test)


def _run_from(code: str) -> list[str]:
    return _addresses([text for text in re.findall(_RUNS_ADDRESS, code) if "://" in text])


def installed_from(name: str, build_file: str) -> list[str]:
    if name == "package.json":
        lines = [line.replace('"', " ") for line in _npm_sources(build_file)]
    else:
        lines = re.sub(_PROJECT_LINKS, "", re.sub(_COMMENT, "", build_file)).splitlines()
        lines = [line for line in lines if re.search(_PACKAGE_SOURCE, line)]
    return _addresses([line.replace("github:", "github.com/") for line in lines])


def _npm_sources(manifest: str) -> list[str]:
    with suppress(ValueError, AttributeError, RecursionError):
        sections = json.loads(manifest).items()
        sources = [json.dumps(section) for name, section in sections if re.fullmatch(_NPM_SOURCES, name)]
        return [source for text in sources for source in re.findall(r': "([^"]*[:@][^"]*)"', text)]
    return []


def _has(pattern: str, text: str) -> bool:
    """RE2 tries many alternatives in one pass, where `re` tries each at every position."""
    return compiled(pattern).search(to_bytes(text)) is not None


def _links(texts: list[str]) -> list[str]:
    return [text for text in texts if "@" in text or "://" in text]


def _addresses(texts: list[str]) -> list[str]:
    return [found.key for found in destinations_in(words_of("\n".join(texts)))]
