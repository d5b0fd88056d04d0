"""A thin module per command. `app` lists them."""

import sys


def main() -> None:
    from hookwright.system.options import is_agent_command

    arguments = sys.argv[1:]
    # These run inside the agent: they cannot afford to load the argument parser, or to exit with its code 2.
    if is_agent_command(arguments):
        from hookwright.cli.hook import run
    else:
        import gc

        gc.disable()  # Imports make no garbage, and looking for it costs a tenth of the start.
        from hookwright.cli.app import run

        gc.freeze()
        gc.enable()
    sys.exit(run(arguments))
