"""Runs the real demo and saves its screen as the README's picture."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

from rich.console import Console
from rich.text import Text

COLUMNS = 118

env = {**os.environ, "FORCE_COLOR": "1", "COLUMNS": str(COLUMNS), "TERM": "xterm-256color", "NO_COLOR": ""}
screen = subprocess.check_output([sys.executable, "-m", "hookwright", "demo"], env=env, text=True)
console = Console(record=True, width=COLUMNS, file=io.StringIO())
console.print(Text.from_ansi(screen.rstrip()))
picture = console.export_svg(title="hookwright demo", unique_id="demo")
# Without its web fonts, so that looking at the picture fetches nothing.
Path("docs/demo.svg").write_text(re.sub(r"(?s)\s*@font-face \{.*?\}", "", picture), encoding="utf-8")
