#!/usr/bin/env python3
"""A transformer that changes a result: it takes terminal colours out, since they only cost tokens.

[[results.transform]]
matcher = "Bash"
command = "python3 examples/transformers/strip_colours.py"
"""

import json
import re
import sys

result = json.load(sys.stdin)["tool_result"]
plain, count = re.subn(r"\x1b\[[0-9;]*m", "", result["content"])
if count:
    note = {"type": "info", "message": f"Removed {count} colour codes."}
    print(json.dumps({"action": "transform", "transformed_content": plain, "annotations": [note]}))
else:
    print(json.dumps({"action": "pass"}))
