"""Setting up: `init`, `uninstall`, `doctor` and the Claude Code plugin."""
