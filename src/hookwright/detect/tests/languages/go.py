"""Go's testing package, testify and gomock."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from hookwright.detect.tests.chains import Link, field_text, flat, word
from hookwright.detect.tests.conditions import failure, xunit
from hookwright.detect.tests.matchers import meaning, opaque
from hookwright.detect.tests.model import Assertion, Mock, Role, Site, Skip, Strength, Stub, Unit

DEFINITIONS = frozenset({"function_declaration", "method_declaration"})

_HOOKS = {"SetupTest": Role.SET_UP, "TearDownTest": Role.TEAR_DOWN}
_FAILURES = frozenset({"Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"})
_CALL_CHECKS = frozenset({"AssertExpectations", "AssertExpectationsForObjects"})
_MOCK_TYPE = re.compile(r"(?:[nN]ew)?[mM]ock[A-Z]\w*|(?:[nN]ew)?[A-Z]\w*Mock")
_EXPECTED_FIRST = re.compile(r"(Not)?(Equal|EqualValues|Exactly|Same|JSONEq|InDelta|InEpsilon|IsType|Regexp)f?")


def declare(site: Site, parent: Unit) -> Unit | None:
    if site.kind in DEFINITIONS:
        name = field_text(site.node, "name")
        handles = _handles(field_text(site.node, "parameters"))
        receiver = re.findall(r"^\((\w+) ", field_text(site.node, "receiver"))
        runs = bool(handles) if site.kind == "function_declaration" else field_text(site.node, "parameters") == "()"
        role = Role.TEST if runs and re.match(r"Test($|[^a-z])", name) else _HOOKS.get(name, Role.HELPER)
        return Unit(role, name, site, (*handles, *receiver))
    call = site.chain.last
    body = call.argument(1)
    if parent.role is Role.TEST and call.name == "Run" and body and body.kind() == "func_literal":
        handles = _handles(field_text(body, "parameters"))
        if site.chain.names[0] in parent.parameters:
            return Unit(Role.TEST, f"{parent.name}/{word(call.argument(0))}", site, (*handles, *parent.parameters))
    return None


def _handles(parameters: str) -> list[str]:
    return re.findall(r"(\w+) \*?(?:testing\.(?:T|TB)|\w*\.?C)\b", parameters)


def assertions(site: Site, unit: Unit) -> Iterable[Assertion]:
    chain, call = site.chain, site.chain.last
    if not call.called or site is unit.site:
        return ()
    on_handle = chain.names[0] in ("t", "tb", "log", *unit.parameters)
    if call.name in _FAILURES and on_handle and chain.names[1:-1] in ((), ("T",)):
        return failure(site)
    if "EXPECT" in chain.names or call.name in _CALL_CHECKS:
        return [] if "AnyTimes" in chain.names else [opaque(site.node, on_calls=True)]
    if chain.link("Expect", "Eventually", "Consistently") and call.name.startswith(("To", "NotTo", "Should")):
        return [opaque(site.node)]
    is_testify = chain.names[0] in ("assert", "require") and call.name != "New"
    known = site.discarded and (on_handle or len(chain.names[0]) == 1) and len(chain.names) > 1 and call.arguments
    if is_testify or call.name.startswith("Assert") or (known and meaning(call.name)[0]):
        return _testify(site, call, unit)
    return ()


def _testify(site: Site, call: Link, unit: Unit) -> list[Assertion]:
    if call.arguments and _is_handle(flat(call.arguments[0]), unit):
        call = replace(call, arguments=call.arguments[1:])
    if call.name in ("Fail", "FailNow"):
        return failure(site)
    if call.name in ("ErrorIs", "ErrorAs"):
        return [replace(opaque(site.node), subject=call.argument(0), strength=Strength.EXACT)]
    if call.name.startswith("Assert") and meaning(call.name)[0] != "calls":
        return [opaque(site.node)]
    return xunit(site.node, call, expected_first=bool(_EXPECTED_FIRST.fullmatch(call.name)))


def _is_handle(text: str, unit: Unit) -> bool:
    return text == "t" or text in unit.parameters or text.endswith(".T()")


def may_assert(site: Site, unit: Unit) -> bool:
    """Whatever is handed `t` can fail the test, and so can a wait that never ends."""
    handed_on = site.within and len(site.chain.names) < 3 and _is_handle(flat(site.node), unit)
    if handed_on and site.within:
        return site.within.chain.last.name != "NewController" and mock(site.within, unit) is None
    names = site.chain.names
    runs_elsewhere = names[-1] == "Run" and names[0] in unit.parameters and site is not unit.site
    return runs_elsewhere or names == ("panic",) or names[-1] == "Wait"


def mock(site: Site, unit: Unit) -> Mock | None:
    chain, call = site.chain, site.chain.last
    if (index := chain.index("EXPECT", "On")) and "Return" in chain.names:
        return Mock(chain.names[:index], creates=False)
    name = flat(call.argument(0)) if call.name == "new" else ".".join(chain.names)
    package, _, made = name.rpartition(".")
    makes = _MOCK_TYPE.fullmatch(made) or (package == "mocks" and made[:1].isupper())
    constructs = site.kind == "composite_literal" or call.name.lower().startswith("new")
    return Mock() if makes and constructs else None


def stubs(site: Site, unit: Unit) -> Iterator[Stub]:
    chain = site.chain
    index, returned = chain.index("EXPECT", "On"), chain.link("Return")
    if index and returned and returned.arguments and index + 1 < len(chain.links):
        link = chain.links[index]
        method = word(link.argument(0)) if link.name == "On" else chain.names[index + 1]
        yield Stub((*chain.names[:index], method), returned.arguments[0])


def skip(site: Site, unit: Unit) -> Skip | None:
    chain = site.chain
    skips = chain.last.name in ("Skip", "Skipf", "SkipNow") and chain.names[0] in ("t", *unit.parameters)
    return Skip(chain.last.argument(0)) if skips and chain.last.called else None
