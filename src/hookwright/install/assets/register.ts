// A settings hook cannot replace the output of a failed call, so this mod hands that output to Hookwright.

const COMMAND: string[] = @COMMAND@;
const TIMEOUT_MS = @TIMEOUT_MS@;

export function register(on: any) {
  on("tool.call", async ($: any, call: any, next: any) => {
    const result = await next(call);
    if (!result?.isError || typeof result.text !== "string") return result;
    const { tool, tool_use_id, ...input } = call;
    try {
      const payload = {
        hook_event_name: "ModToolFailure",
        session_id: await $.session.id(),
        cwd: await $.session.cwd(),
        tool_name: tool,
        tool_input: input,
        error: result.text,
      };
      const { stdout } = await $.process.run(COMMAND, { stdin: JSON.stringify(payload), timeoutMs: TIMEOUT_MS });
      const cleaned = stdout.trim() && JSON.parse(stdout).text;
      return cleaned ? { deny: cleaned } : result;
    } catch {
      return result;
    }
  });
}
