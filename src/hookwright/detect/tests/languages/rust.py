"""Rust's `#[test]` and its kin, the assertion macros, and mockall."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from hookwright.detect.syntax import parse
from hookwright.detect.tests.chains import Link, chain_of, field_text
from hookwright.detect.tests.conditions import failure, xunit
from hookwright.detect.tests.matchers import matched, meaning, opaque
from hookwright.detect.tests.model import Assertion, Mock, Role, Site, Skip, Strength, Stub, Unit

DEFINITIONS = frozenset({"function_item", "mod_item", "impl_item"})

_TEST_ATTRIBUTES = frozenset({"test", "rstest", "test_case", "wasm_bindgen_test"})
_PLAIN_MACROS = re.compile(
    r"(e?print(ln)?|format|vec|dbg|json|write(ln)?|info|debug|trace|warn|error|matches|assert\w*)!"
)
_UNWRAPS = frozenset({"?", "unwrap", "expect"})


def declare(site: Site, parent: Unit) -> Unit | None:
    if site.kind not in DEFINITIONS or parent.role is not Role.GROUP:
        return None
    is_test = any(decorator.chain.last.name in _TEST_ATTRIBUTES for decorator in site.decorators)
    role = Role.GROUP if site.kind != "function_item" else Role.TEST if is_test else Role.HELPER
    return Unit(role, field_text(site.node, "name") or field_text(site.node, "type"), site)


def assertions(site: Site, unit: Unit) -> Iterable[Assertion]:
    chain, call = site.chain, site.chain.last
    if site.kind == "decorator":
        strength = Strength.EXACT if call.arguments else Strength.LOOSE
        return [replace(opaque(site.node), strength=strength)] if call.name == "should_panic" else ()
    if call.name in ("panic!", "unreachable!"):
        return failure(site)
    if call.name.endswith("!") and "assert" in call.name:
        return xunit(site.node, _with_arguments(call)) if meaning(call.name)[0] else [opaque(site.node)]
    if call.name in ("unwrap_err", "expect_err") and site.discarded:
        return [matched(site.node, site.node, Link("is_err"))]
    if _expectation(site):
        return [opaque(site.node, on_calls=True)] if chain.link("times", "once", "never") else ()
    return [opaque(site.node)] if "assert" in chain.names[1:] else ()


def _with_arguments(macro: Link) -> Link:
    """A macro's arguments are bare tokens: parse them as those of a call."""
    inside = macro.arguments[0].text()[1:-1] if macro.arguments else ""
    call = parse(f"fn f() {{ f({inside}\n) }}", "rust").find(kind="call_expression")
    return replace(macro, arguments=chain_of(call).last.arguments) if call else macro


def may_assert(site: Site, unit: Unit) -> bool:
    """Unwrapping a result that is not used checks it. A test that is there to compile names its types."""
    chain = site.chain
    if site.kind == "decorator":
        return "=>" in site.node.text()
    if chain.last.name == "compile_fail" or (site is not unit.site and site.node.field("type_parameters")):
        return True
    if any(name.endswith("!") and not _PLAIN_MACROS.fullmatch(name) for name in chain.names):
        return True
    unwraps = site.discarded and chain.last.name in _UNWRAPS and chain.names[0] != "Ok"
    return unwraps or bool(chain.link("unwrap_err", "expect_err")) or (site.discarded and "::<" in site.node.text())


def mock(site: Site, unit: Unit) -> Mock | None:
    names = site.chain.names
    if len(names) > 1 and names[-1] in ("new", "default") and re.match(r"Mock[A-Z]", names[-2]):
        return Mock()
    return Mock(names[:1], creates=False) if _expectation(site) else None


def stubs(site: Site, unit: Unit) -> Iterator[Stub]:
    returned = site.chain.link("return_const", "returning", "return_once")
    if returned and returned.arguments and (method := _expectation(site)):
        yield Stub((site.chain.names[0], method), returned.arguments[0])


def _expectation(site: Site) -> str:
    """Return the method that `mock.expect_method()` sets up."""
    links = site.chain.links
    sets_up = len(links) > 1 and links[1].name.startswith("expect_") and links[1].called and not links[1].arguments
    return links[1].name.removeprefix("expect_") if sets_up else ""


def skip(site: Site, unit: Unit) -> Skip | None:
    return Skip(site.chain.last.argument(0)) if site.kind == "decorator" and site.chain.names == ("ignore",) else None
