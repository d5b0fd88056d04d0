"""Results that are dense with credentials, in CPU time."""

import json
from typing import NamedTuple

from bench.growth import numbered
from bench.stress import cost
from hookwright.detect.secrets import expand

BYTES = 4_000_000
SECONDS = 2


class Shape(NamedTuple):
    file: str
    header: str
    row: str
    """Holds one credential."""


SHAPES = {
    "CSV": Shape(
        "users.csv",
        "id,email,name,created,state,access_key\n",
        "#,user#@example.net,Customer number #,2024-05-17T09:30:00Z,active,AKIA{{base32:16}}\n",
    ),
    "CSV with a `password` column": Shape(
        "users.csv",
        "id,email,name,created,state,password\n",
        "#,user#@example.net,Customer number #,2024-05-17T09:30:00Z,active,{{alnum:20}}\n",
    ),
    "file of JSON lines": Shape(
        "users.jsonl",
        "",
        '{"id": #, "email": "user#@example.net", "state": "active", "api_key": "{{alnum:32}}"}\n',
    ),
    "env file": Shape(".env", "", "TENANT_#_CLIENT_SECRET={{alnum:40}}\n"),
}


def measure(harness):
    for name, shape in SHAPES.items():
        rows = expand(numbered(shape.row, BYTES // len(shape.row)))[:BYTES].rpartition("\n")[0]
        cost(harness, cat(harness, shape, expand(numbered(shape.row, 10))))  # Loads the rules.
        seconds, reply = cost(harness, cat(harness, shape, rows))
        count = len(rows.splitlines())
        is_whole = f"masked {count:,} credentials" in reply
        shown = f"{seconds:.1f} s" + ("" if is_whole else ", not all masked")
        yield f"a 4 MB {name} with {count:,} credentials", shown, f"{SECONDS} s", is_whole and seconds <= SECONDS


def cat(harness, shape, rows):
    return json.loads(harness.payload("Bash", {"command": f"cat {shape.file}"}, shape.header + rows))
