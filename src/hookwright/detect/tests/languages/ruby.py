"""RSpec, Minitest, Rails' test cases and Mocha."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ast_grep_py import SgNode
from msgspec.structs import replace

from hookwright.detect.tests.chains import Chain, Link, Path, chain_of, children, field_text, flat, path_of, word
from hookwright.detect.tests.conditions import condition, failure, xunit
from hookwright.detect.tests.matchers import call_strength, matched, meaning, opaque
from hookwright.detect.tests.model import Assertion, Mock, Role, Site, Skip, Strength, Stub, Unit

DEFINITIONS = frozenset({"method", "singleton_method", "class", "module"})

_TESTS = ("it", "specify", "example", "scenario", "test", "its")
_GROUPS = ("describe", "context", "feature", "shared_examples", "shared_examples_for", "shared_context")
_OPENERS = {
    **{prefix + name: Role.TEST for name in _TESTS for prefix in ("", "x", "f")},
    **{prefix + name: Role.GROUP for name in _GROUPS for prefix in ("", "x", "f")},
    **dict.fromkeys(("skip", "pending"), Role.TEST),
    **dict.fromkeys(("before", "setup", "let", "let!", "subject"), Role.SET_UP),
    **dict.fromkeys(("after", "teardown"), Role.TEAR_DOWN),
}
_DOUBLES = re.compile(r"((instance|class|object)_)?(double|spy)|mock|stub")
_STUBBERS = ("allow", "expect", "allow_any_instance_of", "expect_any_instance_of")
_RECEIVES = ("receive", "receive_messages", "receive_message_chain")
_COUNTS = frozenset({"once", "twice", "exactly"})


def declare(site: Site, parent: Unit) -> Unit | None:
    if parent.role is not Role.GROUP:
        return None
    if site.kind in DEFINITIONS:
        name = field_text(site.node, "name")
        if site.kind in ("class", "module"):
            return Unit(Role.GROUP, name, site)
        hook = _OPENERS[name] if name in ("setup", "teardown") else Role.HELPER
        return Unit(Role.TEST if name.startswith("test_") and not site.node.field("parameters") else hook, name, site)
    call = site.chain.last
    if call.block and call.name in _OPENERS and site.chain.names[:-1] in ((), ("RSpec",)):
        return Unit(_OPENERS[call.name], word(call.argument(0)) or call.name, site)
    return None


def assertions(site: Site, unit: Unit) -> Iterable[Assertion]:
    chain, call = site.chain, site.chain.last
    if site.kind == "binary":
        left = site.node.field("left")
        compares = left and chain_of(left).last.name in ("should", "should_not")
        return condition(site.node, site.node) if compares else ()
    if call.name in ("to", "not_to", "to_not", "should", "should_not") and call.arguments:
        return () if chain.names[0].startswith("allow") else _expectation(site)
    if "should" in chain.names[:-1] or call.name in ("must", "wont"):
        return [opaque(site.node)]
    if call.name.startswith(("must_", "wont_")):
        return [matched(site.node, chain.first.argument(0) or site.node, call)]
    if _checks_calls(site):
        return [opaque(site.node, on_calls=True)]
    if chain.names in (("flunk",), ("fail",)):
        return failure(site)
    return _minitest(site) if re.match(r"(assert|refute)($|_)", call.name) else ()


def _checks_calls(site: Site) -> bool:
    call = site.chain.last
    verifies = call.name == "verify" and site.discarded and not call.arguments
    return verifies or call.name in ("assert_mock", "should_receive") or "expects" in site.chain.names


def _minitest(site: Site) -> list[Assertion]:
    call = site.chain.last
    kind = meaning(call.name)[0]
    return xunit(site.node, call, expected_first=kind in ("equal", "near", "type")) if kind else [opaque(site.node)]


def _expectation(site: Site) -> list[Assertion]:
    chain = site.chain
    subject, negated = chain.first.argument(0) or chain.first.block, "not" in chain.last.name
    given = chain.last.arguments[0]
    if given.kind() == "binary":  # `be > 3`
        return [replace(each, subject=subject) for each in condition(site.node, given, negated=negated)]
    matcher = chain_of(given)
    if matcher.names[0] in (*_RECEIVES, "have_received"):
        pinned = matcher.link("with")
        name = "with" * bool(pinned) + "once" * (not _COUNTS.isdisjoint(matcher.names))
        strength = call_strength(name, pinned.values if pinned else (), negated=negated)
        return [replace(opaque(site.node, on_calls=True), strength=strength)]
    if matcher.names[0] == "be_within":
        near = Link("in_delta", arguments=(*matcher.last.arguments, *matcher.first.arguments))
        return [matched(site.node, subject, near, negated=negated)]
    if matcher.names[0] == "change":
        exact = negated or matcher.link("by", "to")
        return [replace(opaque(site.node), subject=subject, strength=Strength.EXACT if exact else Strength.LOOSE)]
    link = matcher.first
    if link.name in ("be", "be_a", "be_an"):
        link = replace(link, name="kind_of" if link.name != "be" else "equal" if link.arguments else "truthy")
    return [matched(site.node, subject, link if link.name else Link("custom", arguments=(given,)), negated=negated)]


def may_assert(site: Site, unit: Unit) -> bool:
    return site.chain.names in (("raise",), ("pass",), ("super",)) or site.chain.last.name in ("find", "run_test!")


def mock(site: Site, unit: Unit) -> Mock | None:
    chain = site.chain
    named = _DOUBLES.fullmatch(chain.first.name) and all(name.startswith("as_") for name in chain.names[1:])
    if (named and (chain.first.called or site.bound)) or chain.names[-2:] == ("Mock", "new"):
        return Mock()
    if not (stubbed := _stubbed(chain)):
        return None
    owner, method = stubbed
    # Each method of a class is a thing of its own; a double is one thing, whatever it answers.
    return Mock((*owner, method) if owner[0][:1].isupper() else owner, creates=False)


def stubs(site: Site, unit: Unit) -> Iterator[Stub]:
    chain = site.chain
    if site.bound and _DOUBLES.fullmatch(chain.first.name):
        yield from (Stub((*site.bound, name), value) for name, value in chain.first.keywords.items())
    if not (stubbed := _stubbed(chain)):
        return
    owner, method = stubbed
    told = chain_of(chain.last.arguments[0]) if chain.last.name == "to" else chain
    if told.first.name == "receive_messages":
        yield from (Stub((*owner, name), value) for name, value in told.first.keywords.items())
    elif value := _returned(told):
        yield Stub((*owner, method), value)


def _stubbed(chain: Chain) -> tuple[Path, str] | None:
    """Return the object and the name of the method that a chain stubs."""
    if chain.names[0] in _STUBBERS and chain.first.arguments and chain.last.arguments:
        matcher = chain_of(chain.last.arguments[0]).first
        return (path_of(chain.first.arguments[0]), word(matcher.argument(0))) if matcher.name in _RECEIVES else None
    index = chain.index("stub", "stubs", "expects", "expect")
    method = chain.links[index].argument(0) if index else None
    return (chain.names[:index], word(method)) if method and flat(method).startswith(":") else None


def _returned(told: Chain) -> SgNode | None:
    if returned := told.link("and_return", "returns"):
        return returned.argument(0)
    if told.last.name in ("stub", "expect"):
        return told.last.argument(1)
    return next(iter(children(told.last.block)), None) if told.last.block else None


def skip(site: Site, unit: Unit) -> Skip | None:
    call = site.chain.last
    if site is not unit.site:
        stops = site.chain.names in (("skip",), ("pending",), ("omit",)) and site.discarded
        return Skip(call.argument(0)) if stops else None
    flags = {word(argument) for argument in call.arguments[1:]}
    if option := call.keywords.get("skip") or call.keywords.get("pending"):
        return None if option.text() == "false" else Skip(option) if option.kind() == "string" else Skip(None, option)
    if call.name.startswith("x") or not {"skip", "pending"}.isdisjoint({call.name, *flags}):
        return Skip()
    return Skip(others=True) if call.name in ("fit", "fdescribe", "fcontext") else None
