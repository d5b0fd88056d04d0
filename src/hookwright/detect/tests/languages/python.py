"""pytest, unittest, unittest.mock and pytest-mock."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ast_grep_py import SgNode
from msgspec.structs import replace

from hookwright.detect.tests.chains import STRINGS, Link, Path, children, field_text, flat, path_of, word
from hookwright.detect.tests.conditions import condition, failure, xunit
from hookwright.detect.tests.matchers import matched, meaning, opaque
from hookwright.detect.tests.model import Assertion, Mock, Role, Site, Skip, Stub, Unit

DEFINITIONS = frozenset({"function_definition", "class_definition"})

_HOOKS = {
    **dict.fromkeys(("setUp", "asyncSetUp", "setup", "setup_method"), Role.SET_UP),
    **dict.fromkeys(("tearDown", "asyncTearDown", "teardown", "teardown_method"), Role.TEAR_DOWN),
}
_NOT_TESTS = frozenset({"fixture", "abstractmethod", "property", "route", "task", "command", "contextmanager"})
_PLAIN_DECORATORS = re.compile(r"patch|parametri[sz]e|parameterized|skip|asyncio|anyio|django_db|settings|freeze")
_MOCK_CLASSES = re.compile(r"(NonCallable)?(Magic|Async|Property)?Mock|create_autospec|mock_open|stub|mock|flexmock")
_MOCK_MODULES = frozenset({"mock", "unittest", "mocker", "class_mocker", "module_mocker", "session_mocker", "patch"})
_CONFIGURATION = ("return_value", "side_effect")
_CONSTRUCTOR_OPTIONS = frozenset({"spec", "spec_set", "wraps", "name", "side_effect", "autospec", "new_callable"})
_PYTEST_CHECKS = frozenset({"raises", "warns", "deprecated_call", "RaisesGroup"})
_MAX_DECORATORS = 30


def declare(site: Site, parent: Unit) -> Unit | None:
    if site.kind not in DEFINITIONS or parent.role is not Role.GROUP:
        return None
    name = field_text(site.node, "name")
    if site.kind == "class_definition":
        return Unit(Role.GROUP, name, site)
    listed = site.node.field("parameters")
    parameters = [re.split(r"[:=]", each.text())[0].strip() for each in children(listed)] if listed else []
    role = Role.TEST if _is_test(name, site, parent) else _HOOKS.get(name, Role.HELPER)
    return Unit(role, name, site, tuple(each for each in parameters if each not in ("self", "cls")))


def _is_test(name: str, site: Site, parent: Unit) -> bool:
    collected = not parent.name or re.search(
        "(?i)test|mixin", parent.name + field_text(parent.site.node, "superclasses")
    )
    excluded = any(decorator.chain.last.name in _NOT_TESTS for decorator in site.decorators)
    return bool(re.match(r"test($|[_A-Z0-9])", name) and collected and not excluded)


def assertions(site: Site, unit: Unit) -> Iterable[Assertion]:
    chain, call = site.chain, site.chain.last
    if site.kind == "assert_statement":
        return condition(site.node, next(iter(children(site.node)), None))
    if site.kind == "raise_statement":
        return failure(site) if "AssertionError" in site.node.text() else ()
    if not call.called:
        return ()
    if call.name == "fail" and chain.names[0] in ("pytest", "self", "fail"):
        return failure(site)
    if call.name in _PYTEST_CHECKS:
        return [matched(site.node, None, call)]
    if not call.name.lstrip("_").startswith(("assert", "failUnless", "failIf")):
        fluent = chain.first.name in ("assert_that", "expect") and chain.first.called and len(chain.links) > 1
        return [matched(site.node, chain.first.argument(0), call)] if fluent else ()
    if meaning(call.name)[0] == "calls":
        return [replace(matched(site.node, site.node, call), expected=None)]
    return xunit(site.node, call) if meaning(call.name)[0] and call.name != "assert_that" else [opaque(site.node)]


def may_assert(site: Site, unit: Unit) -> bool:
    chain = site.chain
    if site.kind == "decorator":
        return not _PLAIN_DECORATORS.search(".".join(chain.names))
    calls_fixture = chain.first.called and chain.first.name in unit.parameters
    survives_error = site.bound[-1:] == ("side_effect",) and chain.last.name.endswith(("Error", "Exception"))
    waits = site.discarded and "timeout" in chain.last.keywords and chain.last.name in ("get", "result", "wait_for")
    by_plugin = chain.first.name == "benchmark" or chain.last.name.endswith("match_lines")
    checks_exit = flat(chain.last.keywords.get("check")) == "True"
    return calls_fixture or survives_error or waits or by_plugin or checks_exit


def mock(site: Site, unit: Unit) -> Mock | None:
    if patch := _patch(site):
        target, replacement = patch
        return Mock(target, replacement=path_of(replacement) or _injected(site, unit))
    if _is_mock_class(site):
        return Mock()
    if site.bound and site.bound[-1] in _CONFIGURATION:
        return Mock(site.bound[:1], creates=False)
    return None


def stubs(site: Site, unit: Unit) -> Iterator[Stub]:
    if site.bound[-1:] == ("return_value",):
        yield Stub(_as_called(site.bound), site.node)
    elif site.bound[-1:] == ("side_effect",) and site.kind == "list":
        yield Stub(_as_called(site.bound[:-1]), site.node)
    elif len(site.bound) > 1:
        yield Stub(site.bound, site.node, attribute=True)
    call, patch = site.chain.last, _patch(site)
    if not (patch or _is_mock_class(site)):
        return
    targets = [site.bound, _injected(site, unit), patch[0] if patch else ()]
    for name, value in call.keywords.items():
        if name == "return_value":
            yield from (Stub(target, value) for target in targets if target)
        elif name not in _CONSTRUCTOR_OPTIONS and site.bound:
            yield Stub((*site.bound, name), value, attribute=True)
    if patch and patch[1] and patch[1].kind() == "lambda":
        yield Stub(patch[0], children(patch[1])[-1])


def skip(site: Site, unit: Unit) -> Skip | None:
    names, call = site.chain.names, site.chain.last
    if site.kind != "decorator" and not (names[0] in ("pytest", "self", "unittest", "SkipTest") and _in_force(site)):
        return None
    reason = call.keywords.get("reason") or call.keywords.get("msg")
    if call.name in ("skipif", "skipIf", "skipUnless") or (call.name == "xfail" and "mark" in names):
        return Skip(reason or call.argument(1), call.argument(0) or call.keywords.get("raises"))
    if call.name in ("skip", "skipTest", "SkipTest", "xfail", "expectedFailure"):
        return Skip(reason or call.argument(0))
    return None


def _in_force(site: Site) -> bool:
    """A mark that is only stored, or an exception that is only named, skips nothing."""
    return site.bound == ("pytestmark",) if "mark" in site.chain.names else site.chain.last.called


def _is_mock_class(site: Site) -> bool:
    path, call = site.chain.path, site.chain.last
    return bool(call.called and _MOCK_CLASSES.fullmatch(call.name) and _MOCK_MODULES.issuperset(path[:-1]))


def _patch(site: Site) -> tuple[Path, SgNode | None] | None:
    """Return what a patch replaces, and with what. `client.patch(url)` is a request, not a patch."""
    chain = site.chain
    links = chain.links[:-1] if chain.last.name == "start" and len(chain.links) > 1 else chain.links
    call, owners = links[-1], [link.name for link in links[:-1] if link.name != "self"]
    if not call.arguments:
        return None
    patches = call.name == "patch" or (call.name in ("object", "multiple") and owners[-1:] == ["patch"])
    if (patches or (call.name == "spy" and owners)) and _MOCK_MODULES.issuperset(owners):
        return _patched(call)
    return _patched(call) if call.name == "setattr" and owners == ["monkeypatch"] else None


def _patched(call: Link) -> tuple[Path, SgNode | None] | None:
    first, new = call.arguments[0], call.keywords.get("new")
    if first.kind() in STRINGS:
        return None if "/" in first.text() else (tuple(word(first).split(".")), new or call.argument(1))
    if call.name in ("patch", "multiple"):
        return (first.text(),), new or call.argument(1)
    return (*path_of(first), word(call.argument(1))), new or call.argument(2)


def _injected(site: Site, unit: Unit) -> Path:
    """Return the parameter that a patch decorator fills. The decorator nearest to the function fills the first."""
    if site.kind != "decorator":
        return ()
    nearest_first = unit.site.decorators[:-_MAX_DECORATORS:-1]
    injecting = [each for each in nearest_first if (patch := _patch(each)) and patch[1] is None]
    return next(((name,) for name, each in zip(unit.parameters, injecting, strict=False) if each is site), ())


def _as_called(path: Path) -> Path:
    return tuple(name for name in path if name != "return_value")
