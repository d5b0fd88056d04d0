"""How each host formats a call and parses a reply, written from its contract and not from our host modules."""

import json
from dataclasses import dataclass

from hookwright.hosts import get_host
from hookwright.hosts.fields import strings_in


@dataclass
class ParsedReply:
    reply: tuple
    denied: bool = False
    asked: bool = False
    reason: str = ""
    result: str | None = None
    input: dict | None = None
    to_model: str = ""

    @property
    def silent(self):
        return self.reply in ((0, "", ""), (0, "{}\n", ""))


class Claude:
    name = "claude"
    prompt_event, before_tool, after_tool, stop = "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"
    shell_tool = "Bash"
    signs = ()

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.capabilities = get_host(self.name).CAPABILITIES

    def send(self, event, **fields):
        reply = self.sandbox.respond(self.sandbox.payload(event, **dict(self.signs), **fields), self.name)
        return self.read(event, reply.exit_code, reply.stdout, reply.stderr)

    def prompt(self, text):
        return self.send(self.prompt_event, prompt=text)

    def write_call(self, name, content):
        return "Write", {"file_path": str(self.sandbox.project / name), "content": content}

    def write(self, name, content):
        tool, given = self.write_call(name, content)
        return self.send(self.before_tool, tool_name=tool, tool_input=given)

    def shell(self, command):
        return self.send(self.before_tool, tool_name=self.shell_tool, tool_input={"command": command})

    def result_fields(self, text):
        return {"tool_response": {"stdout": text, "stderr": "", "interrupted": False}}

    def shell_result(self, command, text):
        call = {"tool_name": self.shell_tool, "tool_input": {"command": command}}
        return self.send(self.after_tool, **call, **self.result_fields(text))

    def read(self, event, exit_code, stdout, stderr):
        reply = exit_code, stdout, stderr
        if exit_code == 2:
            return ParsedReply(reply, denied=True, reason=stderr)
        assert exit_code == 0
        return self.read_output(event, reply, stdout)

    def read_output(self, event, reply, stdout):
        top = json.loads(stdout or "{}")
        specific = top.get("hookSpecificOutput", {})
        assert None not in [*top.values(), *specific.values()]
        assert specific.get("hookEventName", event) == event
        return self.read_json(event, top, specific, ParsedReply(reply, to_model=specific.get("additionalContext", "")))

    def read_json(self, event, top, specific, outcome):
        decision = specific.get("permissionDecision")
        assert decision != "allow"
        outcome.denied, outcome.asked = decision == "deny", decision == "ask"
        outcome.reason = specific.get("permissionDecisionReason", "")
        outcome.input = specific.get("updatedInput")
        if "updatedToolOutput" in specific:
            outcome.result = "".join(strings_in(specific["updatedToolOutput"]))
        return outcome


class Codex(Claude):
    name = "codex"
    signs = (("turn_id", "t"), ("model", "m"))

    def write_call(self, name, content):
        added = "".join(f"+{line}\n" for line in content.splitlines())
        return "apply_patch", {"command": f"*** Begin Patch\n*** Add File: {name}\n{added}*** End Patch\n"}

    def result_fields(self, text):
        return {"tool_response": text}

    def read_json(self, event, top, specific, outcome):
        assert top.keys() <= {"decision", "reason", "systemMessage", "hookSpecificOutput"}
        assert specific.keys() <= {
            "hookEventName",
            "permissionDecision",
            "permissionDecisionReason",
            "additionalContext",
        }
        assert specific.get("permissionDecision") in (None, "deny")
        if event == self.after_tool and top.get("decision") == "block":
            outcome.result = top["reason"]
        return super().read_json(event, top, specific, outcome)


class Kimi(Claude):
    name = "kimi"
    signs = (("client_type", "kimi_code_cli"),)

    def prompt(self, text):
        return self.send(self.prompt_event, prompt=[{"type": "text", "text": text}])

    def write_call(self, name, content):
        return "Write", {"path": name, "content": content}

    def result_fields(self, text):
        return {"tool_output": text}

    def read_output(self, event, reply, stdout):
        assert not stdout.startswith("{")
        return ParsedReply(reply, to_model=stdout if event == self.prompt_event else "")


class Gemini(Claude):
    name = "gemini"
    prompt_event, before_tool, after_tool, stop = "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"
    shell_tool = "run_shell_command"

    def write_call(self, name, content):
        return "write_file", {"file_path": name, "content": content}

    def result_fields(self, text):
        return {"tool_response": {"llmContent": f"<untrusted_context>\nOutput: {text}\n</untrusted_context>"}}

    def read_json(self, event, top, specific, outcome):
        assert top.get("decision") != "ask"
        if top.get("decision") and event == self.after_tool:
            outcome.result = top["reason"]
        elif top.get("decision"):
            outcome.denied, outcome.reason = True, top["reason"]
        outcome.input = specific.get("tool_input")
        outcome.to_model = "" if event == self.before_tool else outcome.to_model
        return outcome


class Copilot(Claude):
    name = "copilot"
    prompt_event, before_tool, after_tool, stop = "userPromptSubmitted", "preToolUse", "postToolUse", "agentStop"
    shell_tool = "bash"

    def send(self, event, **fields):
        keys = {"tool_name": "toolName", "tool_input": "toolArgs", "session_id": "sessionId"}
        fields = {keys.get(key, key): value for key, value in self.sandbox.payload(event, **fields).items()}
        arguments = ["hook", "--host", self.name, "--event", fields.pop("hook_event_name")]
        reply = self.sandbox.hook(*arguments, stdin=json.dumps(fields | {"timestamp": 1}))
        return self.read(event, reply.exit_code, reply.stdout, reply.stderr)

    def write_call(self, name, content):
        return "create", {"path": str(self.sandbox.project / name), "file_text": content}

    def result_fields(self, text):
        return {"toolResult": {"resultType": "success", "textResultForLlm": text}}

    def read_output(self, event, reply, stdout):
        (top,) = [line for line in map(json.loads, stdout.splitlines()) if line.get("type") != "progress"] or [{}]
        assert "modifiedArgs" not in top
        result = top.get("modifiedResult", {}).get("textResultForLlm")
        return self.read_json(
            event, top, top, ParsedReply(reply, result=result, to_model=top.get("additionalContext", ""))
        )


class Qwen(Claude):
    name = "qwen"
    shell_tool = "run_shell_command"
    signs = (("timestamp", "2026-01-01T00:00:00Z"), ("permission_mode", "default"))

    def prompt(self, text):
        return self.send(self.prompt_event, prompt=text, submitted_prompt=text)

    def write_call(self, name, content):
        return "write_file", {"file_path": str(self.sandbox.project / name), "content": content}

    def result_fields(self, text):
        return {"tool_response": {"llmContent": f"Output: {text}"}}

    def read_json(self, event, top, specific, outcome):
        outcome.result = top["stopReason"] if top.get("continue") is False else None
        outcome.to_model = "" if event == self.before_tool else outcome.to_model
        return super().read_json(event, top, specific, outcome)


class Cursor(Claude):
    name = "cursor"
    prompt_event, before_tool, after_tool, stop = "beforeSubmitPrompt", "preToolUse", "postToolUse", "stop"
    shell_tool = "Shell"

    @property
    def signs(self):
        return {"cursor_version": "2.4.0", "conversation_id": self.sandbox.session}

    def result_fields(self, text):
        return {"tool_output": json.dumps({"exitCode": 0, "stdout": text})}

    def read_output(self, event, reply, stdout):
        top = json.loads(stdout)
        assert top.get("permission") in (None, "deny")
        context = top.get("additional_context", "") if event == self.after_tool else ""
        return ParsedReply(reply, denied="permission" in top, reason=top.get("agent_message", ""), to_model=context)


class VsCode(Claude):
    name = "vscode"
    shell_tool = "run_in_terminal"
    signs = (("timestamp", "2026-01-01T00:00:00Z"), ("tool_use_id", "t"))

    def write_call(self, name, content):
        return "create_file", {"filePath": str(self.sandbox.project / name), "content": content}

    def result_fields(self, text):
        return {"tool_response": text}

    def read_output(self, event, reply, stdout):
        assert stdout
        return super().read_output(event, reply, stdout)


class Pi(Claude):
    name = "pi"
    shell_tool = "bash"
    signs = (("bridge", "pi"), ("can_ask", True))

    def write_call(self, name, content):
        return "write", {"path": name, "content": content}

    def result_fields(self, text):
        return {"tool_response": {"content": [{"type": "text", "text": text}], "is_error": False}}


class OpenCode(Pi):
    name = "opencode"
    shell_tool = "shell"
    signs = (("bridge", "opencode"), ("release_line", 2), ("can_ask", True))


class Manual(Claude):
    name = "manual"

    def read_output(self, event, reply, stdout):
        return ParsedReply(reply, result=stdout) if event == self.after_tool else ParsedReply(reply, to_model=stdout)


DIALECTS = {
    dialect.name: dialect
    for dialect in (Claude, Codex, Kimi, Gemini, Copilot, Qwen, Cursor, VsCode, OpenCode, Pi, Manual)
}
