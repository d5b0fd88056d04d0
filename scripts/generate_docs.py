"""Rewrites the parts of the docs that come from the code. A test checks that they are current."""

import json
import re
from pathlib import Path
from typing import Literal, get_args, get_origin

import msgspec

from hookwright.config import keys
from hookwright.detect import detector
from hookwright.install import capabilities
from hookwright.model.finding import FAMILIES
from hookwright.rules.checks import check_rules

DOCS = Path(__file__).parent.parent / "docs"


def cell(text):
    """Escape Markdown, outside code spans."""
    pieces = " ".join(text.split()).replace("|", "\\|").split("`")
    return "`".join(piece if n % 2 else re.sub(r"([<*_])", r"\\\1", piece) for n, piece in enumerate(pieces))


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(map(cell, line))} |\n" for line in lines)


def outcome(rule):
    return rule.decision or ("note" if getattr(rule, "advisory", False) else "")


def rules():
    sections = []
    for family in FAMILIES:
        rows = [
            [f"`{rule.id}`", str(rule.cwe or ""), f"{rule.severity} {outcome(rule)}", rule.why, rule.instead]
            for rule in detector(family).rules()
        ]
        sections.append(f"## {family}\n\n{table(['Rule', 'CWE', 'Severity', 'Why', 'Instead'], rows)}")
    rows = [[f"`{rule.id}`", rule.why, rule.instead] for rule in check_rules()]
    sections.append(f"## Checks\n\n{table(['Rule', 'Why', 'Instead'], rows)}")
    return "\n".join(sections)


def settings():
    rows = []
    for key, annotated in keys.TYPES.items():
        kind, meta = get_args(annotated)
        item = get_args(kind)[0] if get_origin(kind) is tuple else kind
        choices = get_args(item) if get_origin(item) is Literal else ()
        listed = f" Out of {', '.join(f'`{choice}`' for choice in choices)}." if len(choices) > 1 else ""
        default = json.dumps(msgspec.to_builtins(keys.value_of(keys.DEFAULTS, key)))
        rows.append([f"`{key}`", f"`{default}`", meta.description + listed])
    return table(["Key", "Default", "Meaning"], rows)


def hosts():
    heading, *rows = capabilities.table()
    blind_spots = [
        f"### Blind spots: {capabilities.label(host)}\n\n" + "".join(f"- {spot}\n" for spot in host.blind_spots)
        for host in capabilities.declared().values()
    ]
    tools = [
        [title, "; ".join(f"`{name}`: " + ", ".join(f"`{each}`" for each in own) for name, own in names.items())]
        for title, names in capabilities.tool_names().items()
    ]
    protection = table([f"`{heading[0]}`", *heading[1:]], [[f"`{name}`", *cells] for name, *cells in rows])
    return "\n".join([protection, *blind_spots, "## Tool names\n", table(["Host", "Canonical name: its own"], tools)])


def pages():
    """Yield each page with the text that it should have."""
    for name, generate in (("rules.md", rules), ("configuration.md", settings), ("hosts.md", hosts)):
        before, start, rest = (DOCS / name).read_text(encoding="utf-8").partition("<!-- generated: make docs -->\n")
        _, end, after = rest.partition("<!-- end of generated -->")
        yield DOCS / name, f"{before}{start}\n{generate()}\n{end}{after}"


if __name__ == "__main__":
    for page, text in pages():
        page.write_text(text, encoding="utf-8")
