#!/usr/bin/env python3
"""A transformer that blocks a result: the model does not get text that is marked as confidential.

[[results.transform]]
matcher = "Read|WebFetch|mcp__*"
command = "python3 examples/transformers/block_confidential.py"
timeout = 5
fail_mode = "block"
"""

import json
import re
import sys

result = json.load(sys.stdin)["tool_result"]
if result.get("encoding") != "base64" and re.search(r"(?im)^\W*(strictly )?confidential\W*$", result["content"]):
    print(json.dumps({"action": "block", "reason": "The text is marked as confidential."}))
else:
    print(json.dumps({"action": "pass"}))
