"""A result that is dense with credentials, in CPU time."""

import json

from bench.growth import numbered
from bench.stress import cost
from hookwright.detect.secrets import expand

CSV_BYTES = 4_000_000
CSV_SECONDS = 2
CSV_ROW = "#,user#@example.net,Customer number #,2024-05-17T09:30:00Z,active,AKIA{{base32:16}}\n"


def measure(harness):
    def cat(rows):
        table = "id,email,name,created,state,access_key\n" + rows
        return json.loads(harness.payload("Bash", {"command": "cat users.csv"}, table))

    rows = expand(numbered(CSV_ROW, CSV_BYTES // len(CSV_ROW)))[:CSV_BYTES].rpartition("\n")[0]
    cost(harness, cat(expand(numbered(CSV_ROW, 10))))  # Loads the rules.
    seconds, reply = cost(harness, cat(rows))
    count = len(rows.splitlines())
    is_whole = f"masked {count:,} credentials" in reply
    shown = f"{seconds:.1f} s" + ("" if is_whole else ", not all masked")
    yield f"a 4 MB CSV with {count:,} credentials", shown, f"{CSV_SECONDS} s", is_whole and seconds <= CSV_SECONDS
