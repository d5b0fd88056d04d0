// A settings hook cannot replace the output of a failed call, so this mod hands that output to Hookwright.

const COMMAND: string[] = @COMMAND@;
const TIMEOUT_MS = @TIMEOUT_MS@;

// A refusal, by a hook or by the user, also comes back as an error. Only a call that ran raises PostToolUseFailure.
const failed = new Set<string>();

export function register(on: any) {
  on("classic.PostToolUseFailure", ($: any, failure: any, next: any) => {
    failed.add(failure.tool_use_id);
    return next(failure);
  });

  on("tool.call", async ($: any, call: any, next: any) => {
    const result = await next(call);
    const { tool, tool_use_id, ...input } = call;
    if (!failed.delete(tool_use_id) || !result.isError) return result;
    try {
      const payload = {
        hook_event_name: "ModToolFailure",
        session_id: await $.session.id(),
        cwd: await $.session.cwd(),
        tool_name: tool,
        tool_input: input,
        error: result.text,
      };
      const { stdout } = await $.process.run(COMMAND, {
        stdin: JSON.stringify(payload),
        env: { CLAUDE_PROJECT_DIR: await $.session.root() },
        timeoutMs: TIMEOUT_MS,
      });
      const cleaned = stdout.trim() && JSON.parse(stdout).text;
      return cleaned ? { deny: cleaned } : result;
    } catch {
      $.ui.log("Hookwright did not answer, so this output was not cleaned. Run `hookwright doctor`.");
      return result;
    }
  });
}
