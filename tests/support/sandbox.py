"""A scratch home with a git repository in it, and the ways to call Hookwright there."""

import io
import json
import os
import re
import subprocess
import sys
import time
import uuid
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

import hookwright
from hookwright.cli import app
from hookwright.engine.command_line import answer_command

PROGRAM = Path(sys.executable).with_name("hookwright")
PAYLOADS = Path(__file__).parent.parent / "data/payloads"
FILE_CLOCK_TICK = 0.011  # Older kernels give all changes within one tick the same stamp.
GIT_CONFIG = "[user]\nname = Dev\nemail = dev@example.invalid\n[maintenance]\nauto = false\n"


class Answer:
    """A parsed reply to Claude Code."""

    def __init__(self, reply):
        self.reply = reply
        self.json = json.loads(reply.stdout) if reply.stdout.startswith("{") else {}
        specific = self.json.get("hookSpecificOutput", {})
        self.decision = "deny" if reply.exit_code == 2 else specific.get("permissionDecision")
        self.reason = specific.get("permissionDecisionReason") or self.json.get("reason") or reply.stderr
        self.context = specific.get("additionalContext", "")
        self.notice = self.json.get("systemMessage", "")
        self.input = specific.get("updatedInput")
        self.output = specific.get("updatedToolOutput")
        self.silent = reply == hookwright.Reply()

    def __repr__(self):
        return repr(self.reply)


class Sandbox:
    def __init__(self, root):
        self.home = root / "home"
        self.project = self.home / "project"
        self.state = self.home / ".local/state/hookwright"
        self.session = str(uuid.uuid4())
        self.env = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join([str(PROGRAM.parent), os.defpath, "/usr/local/bin"]),
            "GIT_CONFIG_NOSYSTEM": "1",
            "HOOKWRIGHT_SERVER": "off",
        }
        self._init_repository()

    def _init_repository(self):
        """Write what `git init` would, without starting a process for each test."""
        for folder in ("objects/info", "refs/heads"):
            (self.project / ".git" / folder).mkdir(parents=True)
        core = "[core]\nrepositoryformatversion = 0\nfilemode = true\nbare = false\nlogallrefupdates = true\n"
        self.write({".git/HEAD": "ref: refs/heads/main\n", ".git/config": core, "../.gitconfig": GIT_CONFIG})

    def git(self, *arguments, check=True, cwd=None):
        return subprocess.run(
            ["git", *arguments], cwd=cwd or self.project, env=self.env, check=check, capture_output=True, text=True
        )

    def write(self, files):
        """Save files, named relative to the project."""
        for name, content in files.items():
            path = self.project / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode(errors="replace"))

    def read(self, name):
        return (self.project / name).read_bytes().decode()

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-qm", "Work", "--allow-empty")

    def with_own_temp(self, text):
        """Move the `/tmp` of a command to an empty folder, because the gate would look at the machine's files there."""
        temp = self.home.with_name("tmp")
        temp.mkdir(exist_ok=True)
        self.env["TEMP"] = str(temp)  # Not TMPDIR, which some commands need unset.
        return re.sub(r"(?<![\w./-])(?:/tmp\b(?!/\.\.)|/var/tmp(?=/\w))", str(temp), text)

    def configure(self, text):
        """Set the user's own config, which needs no trust."""
        self.write({"../.config/hookwright/hookwright.toml": text})

    def cli(self, *arguments, stdin="", cwd=None, env=None):
        """Run the real command."""
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)],
            cwd=cwd or self.project,
            env={**self.env, **(env or {})},
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            timeout=120,
        )
        return subprocess.CompletedProcess(done.args, done.returncode, done.stdout.decode(), done.stderr.decode())

    def invoke(self, *arguments, cwd=None, env=None):
        """Like `cli`, but without the cost of a new interpreter. Not for the commands that an agent runs."""
        stdin, stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(3))
        with (
            chdir(cwd or self.project),
            patch.dict(os.environ, self.env | (env or {}), clear=True),
            patch.multiple(sys, stdin=stdin, stdout=stdout, stderr=stderr),
        ):
            exit_code = app.run(list(map(str, arguments)))
        printed = (stream.buffer.getvalue().decode() for stream in (stdout, stderr))
        return subprocess.CompletedProcess(arguments, exit_code, *printed)

    def hook(self, *arguments, stdin=b""):
        """Answer a `hook` or `hook-run` command line in this process."""
        payload = stdin if isinstance(stdin, bytes) else stdin.encode()
        return answer_command(list(map(str, arguments)), payload, self.env, self.project)

    def payload(self, event, **fields):
        return {"hook_event_name": event, "session_id": self.session, "cwd": str(self.project), **fields}

    def recorded(self, name):
        """Load a real payload, such as `codex/PreToolUse/add`, as if it came from this project."""
        return json.loads((PAYLOADS / f"{name}.json").read_text().replace("/home/dev", str(self.home)))

    def respond(self, payload, host="claude"):
        return hookwright.respond(payload, host=host, env=self.env)

    def send(self, event, **fields):
        return Answer(self.respond(self.payload(event, **fields)))

    def call(self, tool, **given):
        for key in given.keys() & {"file_path", "notebook_path"}:
            given[key] = str(self.project / given[key])
        return {"tool_name": tool, "tool_input": given, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}

    def before(self, tool, **given):
        return self.send("PreToolUse", **self.call(tool, **given))

    def after(self, tool, text, **given):
        """Report that a tool returned a text."""
        call = self.call(tool, **given)
        return self.send("PostToolUse", **call, tool_response=response_of(call, text))

    def agent_writes(self, name, content):
        """Simulate a whole Write as the host would, and return the answer before it."""
        call = self.call("Write", file_path=name, content=content)
        answer = self.send("PreToolUse", **call)
        if not answer.decision:
            self.write({name: (answer.input or call["tool_input"])["content"]})
            self.send("PostToolUse", **call, tool_response={"type": "create", "filePath": name})
        return answer

    def agent_runs(self, command, output=""):
        """Simulate a whole Bash call, and really run the command: it must be harmless."""
        call = self.call("Bash", command=command)
        time.sleep(FILE_CLOCK_TICK)
        self.send("PreToolUse", **call)
        subprocess.run(["sh"], input=command.encode(), cwd=self.project, env=self.env, check=True)
        answer = self.send("PostToolUse", **call, tool_response=response_of(call, output))
        time.sleep(FILE_CLOCK_TICK)
        return answer


def response_of(call, text):
    given, lines = call["tool_input"], text.count("\n") + 1
    match call["tool_name"]:
        case "Bash":
            return {"stdout": text, "stderr": "", "interrupted": False, "isImage": False}
        case "Read":
            extent = {"numLines": lines, "startLine": 1, "totalLines": lines}
            return {"type": "text", "file": {"filePath": given["file_path"], "content": text, **extent}}
        case "WebFetch":
            return {"bytes": len(text), "code": 200, "codeText": "OK", "result": text, "url": given["url"]}
    return [{"type": "text", "text": text}]
