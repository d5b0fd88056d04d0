"""`hook`, `hook-run` and `record`: the commands that an agent runs."""

import os
import sys


def run(arguments: list[str]) -> int:
    from hookwright.engine.command_line import answer_command
    from hookwright.system.paths import working_directory

    reply = answer_command(arguments, sys.stdin.buffer.read(), os.environ, working_directory())
    sys.stdout.buffer.write(reply.stdout.encode(errors="replace"))
    sys.stderr.buffer.write(reply.stderr.encode(errors="replace"))
    return reply.exit_code
