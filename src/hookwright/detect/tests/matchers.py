"""How strong an assertion is, from its matcher's name. Frameworks spell the same few matchers in many ways."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import lru_cache

from ast_grep_py import SgNode
from msgspec.structs import replace

from hookwright.detect.tests.chains import Link, chain_of, flat, is_constant, number
from hookwright.detect.tests.model import Assertion, Strength

_FILLERS = frozenset({
    "assert", "to", "be", "is", "have", "has", "been", "must", "should", "a", "an", "that", "debug", "prop", "of",
    "than", "does",
})  # fmt: skip
_NEGATIONS = frozenset({"not", "no", "refute", "wont", "never", "nothing"})
_MEANINGS = re.compile(
    r"(?P<calls>.*(called|awaited|returned).*|calls|anycall|anyawait|awaits|callcount|callorder|numbercalls|received?)"
    r"|(?P<raises>raises?(error|exception|regexp?|message|witherror)?|throws?(error|exactly)?|warns(regex)?|panics|rejects)"
    r"|(?P<near>(is|all)?close|almostequals?|indelta|inepsilon|approximately)"
    r"|(?P<above>greater.*|above|(at)?least|gte?|positive)"
    r"|(?P<below>less.*|below|(at)?most|lte?|negative)"
    r"|(?P<equal>|.*equals?|eql?s?|same(as)?|equal(values|error)|exactly|jsoneq|contains?exactly.*"
    r"|matcharray|elementsmatch|textcontent|text|value)"
    r"|(?P<unequal>ne)"
    r"|(?P<nothing>none|nil|null|undefined|empty|zero|blank)"
    r"|(?P<something>defined|exists?|present|inthedocument|anything|some|ok|err|error)"
    r"|(?P<truthy>truthy|false?y)"
    r"|(?P<truth>true|false)"
    r"|(?P<type>(is)?instance|kind|type|respond|callable|hasattr)"
    r"|(?P<size>length|len|size)"
    r"|(?P<snapshot>.*snapshot)"
    r"|(?P<part>(error|string|str)?contain(s|ing)?.*|includes?|in|match(es)?(object)?|regexp?|search|test|subset|between"
    r"|(starts?|ends?)with|prefix|suffix|property|keys?|members|one)"
)
_STRENGTHS = {
    "nothing": Strength.EXACT,
    "snapshot": Strength.EXACT,
    "part": Strength.PARTIAL,
    "type": Strength.PREDICATE,
    "truth": Strength.PREDICATE,
    "something": Strength.LOOSE,
    "truthy": Strength.LOOSE,
}
_WILDCARD = r"(?:\w{1,30}\.){0,2}(?:ANY\b|[aA]nything\b(?:\(\))?|any[A-Z]?\w*\([\w.]*\)|any_args\b)"
_PARTLY_WILD = re.compile(rf"(?<![\w\"]){_WILDCARD}|Containing\(|stringMatching\(|hash_including\(")
_MEASURES = re.compile(r"len\(.*\)|.*\.(length|size|len|count|Len)(\(\))?")
_TYPES = re.compile(r"type\(.*\)|typeof.*|.*\.(class|getClass\(\))")
_ANY_ERROR = re.compile(r"(Base|Runtime)?Exception(\.class)?|Throwable\.class|(Standard)?Error")
_CALLABLES = frozenset({"lambda", "lambda_expression", "arrow_function", "function_expression", "method_reference"})


@lru_cache(maxsize=1024)
def meaning(matcher: str) -> tuple[str, bool]:
    """Return the kind of a matcher, or nothing if it is unknown, and whether its name negates it."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", matcher)]
    found = _MEANINGS.fullmatch("".join(word for word in words if word not in _FILLERS | _NEGATIONS))
    kind = (found.lastgroup if found else None) or ""
    negated = not _NEGATIONS.isdisjoint(words)
    return ("equal", not negated) if kind == "unequal" else (kind, negated)


def opaque(node: SgNode, *, on_calls: bool = False) -> Assertion:
    """Describe an assertion of which we know only that it is one."""
    return Assertion(node=node, text=flat(node), on_calls=on_calls)


def matched(node: SgNode, subject: SgNode | None, matcher: Link, *, negated: bool = False) -> Assertion:
    """Describe the assertion that `subject` meets a matcher, whose arguments say what is expected."""
    kind, negative = meaning(matcher.name)
    negated ^= negative
    expected = matcher.argument(0)
    text = f"{flat(subject)} {'not ' * negated}{matcher.name} {','.join(map(flat, matcher.values))}"
    base = Assertion(node=node, text=text, subject=subject, expected=expected)
    match kind:
        case "calls":
            return replace(base, on_calls=True, strength=call_strength(matcher.name, matcher.values, negated=negated))
        case "raises":
            return replace(base, raises=not negated, strength=Strength.LOOSE if negated else _error_strength(matcher))
        case "equal" | "near" if not negated:
            return _equality(base, matcher, kind)
        case "above" | "below":
            return _bound(base, upper=(kind == "below") != negated)
        case "size" if not negated:
            return replace(base, strength=Strength.EXACT if flat(expected) == "0" else Strength.PARTIAL)
        case "something" if negated:
            return replace(base, strength=Strength.EXACT)
        case "equal" | "near" | "size" | "nothing" if negated:
            return replace(base, strength=Strength.LOOSE)
    constant = is_constant(subject) and expected is None and kind in ("something", "truthy")
    return replace(base, strength=Strength.NONE if constant else _STRENGTHS.get(kind))


def call_strength(name: str, arguments: Sequence[SgNode], *, negated: bool = False) -> Strength:
    """Rate a check on a mock's calls by whether it pins their number, their arguments, or both."""
    name = name.lower()
    counts = any(word in name for word in ("once", "twice", "times", "count", "number"))
    wild = bool(arguments) and all(re.fullmatch(_WILDCARD, flat(argument)) for argument in arguments)
    pins = any(word in name for word in ("with", "any_", "has_")) and not wild
    if negated or (counts and pins):
        return Strength.EXACT
    return Strength.PARTIAL if counts or pins else Strength.LOOSE


def _error_strength(matcher: Link) -> Strength:
    details = [v for v in matcher.values if v.kind() not in _CALLABLES and not _ANY_ERROR.fullmatch(flat(v))]
    return (Strength.LOOSE, Strength.PARTIAL, Strength.EXACT)[min(len(details), 2)]


def _equality(base: Assertion, matcher: Link, kind: str) -> Assertion:
    subject, expected = base.subject, base.expected
    if is_constant(subject) and expected and not is_constant(expected):
        subject, expected = expected, subject
    actual, wanted = flat(subject), flat(expected)
    if actual == wanted:
        strength = Strength.NONE if is_constant(subject) or actual.isidentifier() else Strength.LOOSE
    elif re.fullmatch(_WILDCARD, wanted):
        strength = Strength.LOOSE
    elif _TYPES.fullmatch(actual):
        strength = Strength.PREDICATE
    elif _PARTLY_WILD.search(wanted) or (_MEASURES.fullmatch(actual) and wanted != "0"):
        strength = Strength.PARTIAL
    else:
        strength = Strength.EXACT
    tolerance = _tolerance(matcher, expected, kind)
    return replace(base, subject=subject, expected=expected, strength=strength, tolerance=tolerance)


def _tolerance(matcher: Link, expected: SgNode | None, kind: str) -> float:
    if expected and (approx := chain_of(expected).link("approx")):
        return max((number(value) or 0 for value in approx.values[1:]), default=1e-6)
    given = number(matcher.values[1]) if len(matcher.values) > 1 else None
    if matcher.name == "toBeCloseTo":
        return _half_digit(2 if given is None else given)
    if "Almost" in matcher.name and "delta" not in matcher.keywords:
        return _half_digit(7 if given is None else given)
    return given or 0 if kind == "near" or matcher.name == "assertEquals" else 0


def _half_digit(places: float) -> float:
    return math.pow(0.1, max(places, -100)) / 2


def _bound(base: Assertion, *, upper: bool) -> Assertion:
    limit = number(base.expected)
    says_little = not upper and (base.expected is None or limit in (0, -1))
    loose = says_little or _MEASURES.fullmatch(flat(base.subject))
    slack = None if limit is None else limit if upper else -limit
    return replace(base, strength=Strength.LOOSE if loose else Strength.PARTIAL, slack=slack)
