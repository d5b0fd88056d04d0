"""`just`: the recipes that it is asked for. Imports, modules and expressions other than strings are not followed."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from textwrap import dedent

from msgspec import Struct

from hookwright.detect.effects import HOLE
from hookwright.detect.shell.call import ProgramCall
from hookwright.detect.shell.programs import packages
from hookwright.detect.shell.syntax.tree import check_depth
from hookwright.detect.shell.values import check_size
from hookwright.system.paths import folders_above

_DEFAULT_FILES = ("justfile", "Justfile", ".justfile")
_STRING = r""""[^"\n]*+"|'[^'\n]*+'"""
_TERM = rf"{_STRING}|`[^`\n]*+`|\([^()\n]*+\)|[\w-]++"
_ASSIGNMENT = re.compile(rf"(?m)^(?:(export|alias|set) +)?([\w-]++) *+:= *+((?:{_STRING}|[^#\n])*+)")
_RECIPE = re.compile(rf"@?([\w-]++)((?:{_TERM}|[ +*$=])*+):(?!=)([^#\n]*+).*+\n?((?s:.*))")
_PARAMETER = re.compile(rf"([+*]?)\$?([\w-]++)(?: *+= *+({_TERM}))?")
_INTERPOLATION = re.compile(r"\{\{((?:[^{}\n])*+)\}\}")


class _Recipe(Struct, frozen=True):
    attributes: str
    parameters: list[tuple[str, str, str]]
    """Each with its `+` or `*` if it takes all further arguments, its name, and its default."""
    dependencies: str
    body: str

    def arguments_in(self, words: Sequence[str]) -> Sequence[str]:
        return words if self.parameters and self.parameters[-1][0] else words[: len(self.parameters)]

    def bind(self, arguments: Sequence[str], variables: Mapping[str, str]) -> dict[str, str]:
        bound = dict(variables)
        for index, (variadic, name, default) in enumerate(self.parameters):
            given = arguments[index:] if variadic else arguments[index : index + 1]
            bound[name] = " ".join(given) if given or not default else _evaluate(default, bound)
        return bound


class _Justfile(Struct, frozen=True):
    variables: dict[str, str]
    recipes: dict[str, _Recipe]
    directory: str


def just(call: ProgramCall) -> None:
    packages.build(call)
    scope = call.scope.child()
    named = [scope.absolute(file.text) for file in call.arguments.values("file")]
    found = named or (posixpath.join(folder, name) for folder in folders_above(scope.cwd) for name in _DEFAULT_FILES)
    if not (file := next((path for path in found if scope.kind(path) == "file"), "")):
        return
    justfile = _read(scope.loaded(scope.content(file)).text)
    words = [word.text for word in call.operands]
    variables = dict(justfile.variables)
    while words and "=" in words[0]:
        name, _, variables[name] = words.pop(0).partition("=")
    top = call.arguments.text("directory") or posixpath.dirname(file)
    scope.cwd = scope.absolute(posixpath.join(top, justfile.directory))
    scope.variables_unknown = True
    words = words or list(justfile.recipes)[:1]
    while words and (recipe := justfile.recipes.get(words[0])):
        arguments = recipe.arguments_in(words[1:])
        with packages.within_limits(scope, file):
            steps = [
                f"cd {shlex.quote(_directory(each, call.scope.cwd))}\n{step}"
                for each, bound in _in_order(justfile, [words[0], *arguments], variables, set())
                for step in _steps(each, bound)
            ]
            packages.run_task(call, scope, file, words[0], steps)
        words = words[1 + len(arguments) :]


@lru_cache(maxsize=4)
def _read(text: str) -> _Justfile:
    text = re.sub(r"\\\n[ \t]*", "", text.replace("\r\n", "\n"))
    recipes: dict[str, _Recipe] = {}
    attributes: list[str] = []
    for item in re.split(r"\n(?=\S)", text):
        if header := _RECIPE.match(item):
            recipe = _Recipe("".join(attributes), _PARAMETER.findall(header[2]), header[3], dedent(header[4]))
            recipes |= {} if "[windows]" in recipe.attributes else {header[1]: recipe}
        if item.startswith("["):
            attributes.append(item)
        elif not item.startswith("#"):
            attributes = []
    variables: dict[str, str] = {}
    directory = ""
    for keyword, name, expression in _ASSIGNMENT.findall(text):
        if keyword == "alias" and expression.strip() in recipes:
            recipes[name] = recipes[expression.strip()]
        elif keyword == "set" and name == "working-directory":
            directory = _evaluate(expression, variables)
        elif keyword in ("", "export"):
            variables[name] = _evaluate(expression, variables)
    return _Justfile(variables, recipes, directory)


def _evaluate(expression: str, variables: Mapping[str, str]) -> str:
    expression = expression.strip()
    return expression[1:-1] if re.fullmatch(_STRING, expression) else variables.get(expression, HOLE)


def _in_order(
    justfile: _Justfile, words: list[str], variables: Mapping[str, str], seen: set[tuple[str, ...]], depth: int = 0
) -> Iterator[tuple[_Recipe, dict[str, str]]]:
    """Yield a recipe and those that it depends on, each with its variables."""
    check_depth(depth)
    if tuple(words) in seen or words[0] not in justfile.recipes:
        return
    seen.add(tuple(words))
    check_size(0, len(seen))
    recipe = justfile.recipes[words[0]]
    bound = recipe.bind(words[1:], variables)

    def follow(dependencies: str) -> Iterator[tuple[_Recipe, dict[str, str]]]:
        for dependency in re.findall(_TERM, dependencies):
            name, *terms = re.findall(_TERM, dependency.strip("()")) or [""]
            arguments = [_evaluate(term, bound) for term in terms]
            yield from _in_order(justfile, [name, *arguments], variables, seen, depth + 1)

    before, _, after = recipe.dependencies.partition("&&")
    yield from follow(before)
    yield recipe, bound
    yield from follow(after)


def _directory(recipe: _Recipe, invoked_in: str) -> str:
    if named := re.search(rf"working-directory[:( ]+({_STRING})", recipe.attributes):
        return named[1][1:-1]
    return invoked_in if "no-cd" in recipe.attributes else "."


def _steps(recipe: _Recipe, variables: Mapping[str, str]) -> list[str]:
    """Each line has a shell of its own, unless the recipe is a script. One in another language is left out."""
    parts = _INTERPOLATION.split(recipe.body)
    parts[1::2] = [_evaluate(expression, variables) for expression in parts[1::2]]
    check_size(sum(map(len, parts)))
    body = "".join(parts)
    if body.startswith("#!") or re.search(r"[\[, ]script[\],(]", recipe.attributes):
        interpreter = body.partition("\n")[0] if body.startswith("#!") else recipe.attributes
        return [body] if re.search(r"\b(ba|z|da)?sh\b|script[\],]", interpreter) else []
    return [line.lstrip("@-") for line in body.splitlines() if line.strip()]
