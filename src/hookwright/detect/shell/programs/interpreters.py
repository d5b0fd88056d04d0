"""Python, Node, Ruby, Perl and PHP: code that is given inline, on the input or as a file."""

from __future__ import annotations

import posixpath
import re

from hookwright.detect.effects import HOLE, RunsInlineCode, shown
from hookwright.detect.shell import catalogue, paths
from hookwright.detect.shell.call import ProgramCall
from hookwright.detect.shell.programs.guard import through_python
from hookwright.detect.shell.programs.network import contact
from hookwright.detect.shell.programs.shells import load_script, record_run, report_untrusted_code
from hookwright.detect.shell.state import MAX_SCRIPT_BYTES, ShellScope
from hookwright.detect.shell.values import Value, joined
from hookwright.model.finding import UninspectableError

_FORK_BOMB = re.compile(
    r"\s*(?:import os\W+)?(?:fork while (?:fork|1)|(?:while (?:True|1):|loop \{)\s*(?:os\.)?fork\b)"
)
_WORTH_READING = re.compile(
    r"rm|unlink|[rR]emove|system|[eE]xec|eval|spawn|subprocess|open|[wW]rite|rename|move|copy|truncate|http|socket|`"
    r"|File\.delete|FileUtils|appendFile|chmod|flush|drop|query|delete_?[mM]any"
)


def interpreter(call: ProgramCall) -> Value:
    scope, operands = call.scope.child(), call.operands
    scope.shared.files_unknown = True
    if module := _module(call):
        record_run(scope, scope.absolute(module[0].text.replace(".", "/") + ".py"))
        record_run(scope, scope.cwd)
        return call.shell.run_command(module, scope)
    inline = operands[:1] if call.subcommands == ("eval",) else call.arguments.values("code")
    if inline or not operands or operands[0].text == "-":
        code = joined(inline, "\n") if inline else call.scope.stdin
        scope.parameters = (Value("-"), *operands[0 if inline else 1 :])
        if code and code.text.strip(HOLE + "\n") and not scope.script:
            scope.emit(RunsInlineCode(shown(code.text), call.program.language))
        for file in operands if call.has("in_place") else ():
            paths.touch(scope, file)
    elif program := _known_program(operands[0].text):
        record_run(scope, scope.absolute(operands[0].text))
        return call.shell.run_command([Value(program), *operands[1:]], scope)
    elif re.match(r"https?://", operands[0].text):
        code = contact(call, operands[0])
    else:
        code = load_script(call, operands[0], scope)
        scope.parameters = tuple(operands)
    return call.output(_follow(call, scope.loaded(code), scope)) if code else call.output()


def _known_program(script: str) -> str:
    """Return the program that a script is: `manage.py` by its name, `node_modules/typeorm/cli.js` by its package."""
    _, installed, below = script.rpartition("node_modules/")
    names = (posixpath.basename(script), below.partition("/")[0] if installed else "")
    return next(filter(catalogue.is_known, names), "")


def _module(call: ProgramCall) -> list[Value]:
    """Return the command that `python -m` runs. All that follows the module's name is its own."""
    module = call.arguments.value("module")
    if module is None:
        return []
    start = next(index for index, word in enumerate(call.words) if word.text.endswith(module.text))
    return [module.with_text(module.text.removesuffix(".__main__").removesuffix(".cli")), *call.words[start + 1 :]]


def _follow(call: ProgramCall, code: Value, scope: ShellScope) -> Value:
    """Record the effects of the code, and return what it may print."""
    through_python(code, scope)
    if not code.text.strip(HOLE + "\n"):
        report_untrusted_code(scope, code)
    elif _FORK_BOMB.match(code.text):
        scope.hazard("system/fork-bomb")
    elif _WORTH_READING.search(code.text):
        if len(code.text) > MAX_SCRIPT_BYTES:
            raise UninspectableError(f"the code that it runs is longer than {MAX_SCRIPT_BYTES:,} characters")
        from hookwright.detect.shell.inline import follow

        return follow(code.text, call, scope)
    return Value(HOLE)
