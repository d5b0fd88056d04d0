"""Locks, identities and stops for the workflow tests."""

import json

from tests.support.sandbox import Answer

IDENTITY = '[identity]\nowner = "me"\nscope = "api"\nhost = "desk"\ntarget = "main"\n'
GUARD = IDENTITY + "[action_guard]\nenabled = true\n"
LOCK_GATE = IDENTITY + "[reminder]\nenabled = false\n[stop_gate]\nenabled = true\n"
SESSION_GATE = LOCK_GATE + 'ownership = "session"\n'
FOREIGN = "OWNER: someone-else\n"
PAST, FUTURE = "2001-01-01T00:00:00", "2999-01-01T00:00:00"


def own_lock(sandbox, **changed):
    fields = {"owner": "me", "scope": "api", "host": "desk", "session": sandbox.session, "target": "main"} | changed
    return "".join(f"{key.upper()}: {value}\n" for key, value in fields.items())


def mode(*checks, **settings):
    lines = [f"{key} = {value}" for key, value in ({"cooldown_minutes": 0} | settings).items()]
    return "\n".join(["[mode]", f"checks = {json.dumps(checks)}", *lines, ""])


def advising(*checks, **settings):
    return "[reminder]\nenabled = false\n" + mode(*checks, **settings)


def blocks(answer: Answer):
    return answer.json.get("decision") == "block"


def add_worktree(sandbox, folder):
    sandbox.commit()
    sandbox.git("worktree", "add", "-q", str(folder))
    return folder


def in_process(sandbox):
    """Return a way to run commands that gives the exit code, stdout and stderr."""

    def run(*arguments, cwd=None):
        done = sandbox.invoke(*arguments, cwd=cwd)
        return done.returncode, done.stdout, done.stderr

    return run
