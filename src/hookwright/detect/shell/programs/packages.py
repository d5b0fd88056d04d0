"""Package managers and build tools, which run the code that they fetch or find."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from hookwright.detect.effects import HOLE, Contacts, DataSource, Hazard, RunsRemoteCode, Sends, SourceKind
from hookwright.detect.shell import catalogue
from hookwright.detect.shell.call import ProgramCall
from hookwright.detect.shell.programs import wrappers
from hookwright.detect.shell.programs.shells import record_run
from hookwright.detect.shell.state import ShellScope
from hookwright.detect.shell.values import Value
from hookwright.model.finding import UninspectableError

_ADDRESS = re.compile(r"(?:git\+)?((?:https?|ssh|git|oci)://\S+|git@\S+:\S+)")
_PACKAGE_FILES = (".go", ".whl", ".tgz", ".tar.gz", ".gem", ".deb", ".rpm")
_FORGES = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}
_ROUTINE_SCRIPTS = r"(test|e2e|build|lint|check|dev|start|all|ci)\b"
"""If one of these resets a database or drops a volume, that is how the project means it to work."""
_SOURCE_VARIABLES = r"(?i)(pip|uv)_(extra_|default_)?index(_url)?|pip_find_links|(npm_config|yarn)_registry|goproxy"


def install(call: ProgramCall) -> None:
    scope = wrappers.own_scope(call)
    scope.shared.files_unknown = True
    record_registries(call, call.operands)
    local = [*(word for word in call.operands if _is_local(call, word)), *call.arguments.values("local")]
    local = [word for word in local if not _ADDRESS.search(word.text)]
    for path in local or ([] if call.operands else [Value(".")]):
        record_run(scope, scope.absolute(path.text.partition("[")[0]))
        for address in scope.content(scope.absolute(path.text)).names(SourceKind.DOWNLOAD):
            scope.emit(RunsRemoteCode(address, "install"))


def _is_local(call: ProgramCall, word: Value) -> bool:
    return (
        word.text.startswith((".", "/"))
        or word.text.endswith(_PACKAGE_FILES)
        or call.scope.absolute(word.text) in call.scope.shared.files
    )


def record_registries(call: ProgramCall, packages: list[Value]) -> None:
    variables = [value for name, value in call.scope.variables.items() if re.fullmatch(_SOURCE_VARIABLES, name)]
    for value in (*packages, *call.arguments.values("source"), *call.arguments.values("local"), *variables):
        if address := _address(call, value.text):
            call.scope.emit(Contacts(address))
            call.scope.emit(RunsRemoteCode(address, "install"))


def _address(call: ProgramCall, text: str) -> str:
    if spelled := _ADDRESS.search(text):
        return spelled[1]
    forge, _, path = text.partition(":")
    if forge in _FORGES:
        return f"https://{_FORGES[forge]}/{path}"
    if call.name in ("npm", "pnpm", "yarn", "bun", "gh") and re.fullmatch(r"\w[\w-]*/[\w.-]+(#.*)?", text):
        return f"https://{_FORGES['github']}/{text.partition('#')[0]}"
    names_host = call.name in ("go", "docker", "podman") and re.match(r"[\w-]+(\.[\w-]+)+(:\d+)?/", text)
    return text.partition("@")[0] if names_host else ""


def add_source(call: ProgramCall) -> None:
    """Sets where later installs fetch from, as `npm config set registry` does."""
    record_registries(call, call.operands)


def run_package(call: ProgramCall) -> Value | None:
    """`npx`, `uvx` and the like: fetch a package if need be, and run its program."""
    record_registries(call, call.operands[:1])
    record_run(call.scope, call.scope.cwd)
    if not call.operands or call.has("script"):
        return wrappers.run(call)
    program = re.sub(r"(?<=.)(@|==|>=|\[)[^/]*$", "", call.operands[0].text)
    program = program.rpartition("/")[2] if program.startswith("@") else program
    runner = [Value("python")] if program.endswith(".py") or program == "-" or call.has("module") else []
    runner += [Value("-m")] if call.has("module") else []
    words = [*runner, call.operands[0].with_text(program), *call.operands[1:]]
    return call.shell.run_command(words, wrappers.own_scope(call))


def run_script(call: ProgramCall) -> Value | None:
    """`npm run NAME` runs a script of `package.json`. `yarn NAME` does too, or else a package's program."""
    build(call)
    scope, operands = wrappers.own_scope(call), call.operands
    record_registries(call, [])
    if call.name == "yarn" and len(operands) > 2 and operands[0].text == "workspace":
        operands = operands[2:]
    named = operands[1:] if operands and operands[0].text in ("run", "run-script") else operands
    if not named or scope.host:
        return None
    manifest = scope.absolute("package.json")
    scripts, name = _scripts(scope.loaded(scope.content(manifest)).text), named[0].text
    if name not in scripts:
        is_program = call.name != "npm" and catalogue.is_known(name)
        return call.shell.run_command(named, scope) if is_program else None
    scope.parameters = (Value("sh"), *(word for word in named[1:] if word.text != "--"))
    steps = [scripts.get("pre" + name, ""), scripts[name] + ' "$@"', scripts.get("post" + name, "")]
    return run_task(call, scope, manifest, name, steps)


def run_task(call: ProgramCall, scope: ShellScope, file: str, name: str, steps: list[str]) -> Value | None:
    """Walk a task that a file of the project defines, each step in a shell of its own."""
    if f"{file}#{name}" in scope.calling:
        return None
    scope = scope.child()
    scope.script, scope.calling = file, (*scope.calling, f"{file}#{name}")
    effects = scope.shared.effects
    first = len(effects)
    outputs = [call.shell.run_text(step, scope.child()) for step in steps if step]
    if re.match(_ROUTINE_SCRIPTS, name):
        effects[first:] = [e for e in effects[first:] if not (isinstance(e, Hazard) and e.rule.decision == "ask")]
    return call.output(*outputs)


@contextmanager
def within_limits(scope: ShellScope, file: str) -> Iterator[None]:
    """Like a script, a task file of the disk is judged as far as the limits allow, unless the line wrote it."""
    try:
        yield
    except UninspectableError:
        if file in scope.shared.files:
            raise


def _scripts(manifest: str) -> dict[str, str]:
    import json

    try:
        return {name: text.replace(HOLE, "") for name, text in json.loads(manifest)["scripts"].items()}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return {}


def build(call: ProgramCall) -> None:
    """Runs the build files of its folder, or the file that an option names."""
    call.scope.shared.files_unknown = True
    record_run(call.scope, wrappers.own_scope(call).absolute(call.arguments.text("file")))


def run_archive(call: ProgramCall) -> Value | None:
    """`java -jar NAME.jar` is the program of that name."""
    build(call)
    name = catalogue.program_name(call.arguments.text("file")).removesuffix(".jar")
    start = next((index + 2 for index, word in enumerate(call.words) if word.text == "-jar"), 0)
    return call.shell.run_command([Value(name), *call.words[start:]], call.scope) if catalogue.is_known(name) else None


def build_image(call: ProgramCall) -> None:
    contexts = call.operands[-1:] if "compose" not in call.name + call.subcommands[0] else []
    record_registries(call, contexts)
    for context in contexts or [Value(".")]:
        if not _ADDRESS.search(context.text):
            record_run(call.scope, call.scope.absolute(context.text))


def publish(call: ProgramCall) -> None:
    for value in (*call.arguments.values("source"), *call.operands):
        if address := _address(call, value.text):
            call.scope.emit(
                Sends(address, frozenset((DataSource(SourceKind.OUTPUT, f"{call.name} {call.subcommands[0]}"),)))
            )
