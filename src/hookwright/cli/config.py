"""`config`, `config set` and `config schema`."""

from __future__ import annotations

import json
from typing import Annotated, Any

import msgspec
from cyclopts import App, Parameter

from hookwright.cli.invocation import CommandError, InjectedInvocation
from hookwright.cli.output import print_json, say, warn_of_config
from hookwright.cli.rules import warn_of_unknown_ignores
from hookwright.config import keys
from hookwright.config.layers import FILE_NAME, user_file
from hookwright.config.schema import Config
from hookwright.config.settings import Settings, load_settings
from hookwright.system.paths import find_upwards
from hookwright.system.text import pluralize

app = App("config")


@app.default
def show(*, as_json: Annotated[bool, Parameter(name="--json")] = False, invocation: InjectedInvocation) -> int:
    """Show or change the configuration.

    With no command, it shows each effective setting and its source. Exits 1 if a file or key is invalid.

    Parameters
    ----------
    as_json
        Print JSON.
    """
    settings = invocation.settings
    rows: dict[str, dict[str, Any]] = {
        key: {
            "value": msgspec.to_builtins(keys.value_of(settings.config, key)),
            "from": [str(path) for path in settings.origins.get(key, ())],
        }
        for key in keys.TYPES
    }
    if as_json:
        waiting = [request.key for request in settings.waiting]
        print_json({"settings": rows, "problems": settings.problems, "waiting": waiting} | _policy_report(settings))
    else:
        for policy in settings.policies:
            say((f"# Managed policy: {policy.file}, with {pluralize(len(policy.rules), 'mandatory rule')}", "bold"))
        for key, row in rows.items():
            source = (", ".join(row["from"]) or "default") + " (held by policy)" * any(
                key in p.held for p in settings.policies
            )
            setting = f"{key} = {json.dumps(row['value'], ensure_ascii=False)}"
            say((f"{setting:<60}", "bold" if row["from"] else ""), (f" # {source}", "dim"))
        warn_of_config(settings)
        warn_of_unknown_ignores(settings)
    return 1 if settings.problems else 0


def _policy_report(settings: Settings) -> dict[str, Any]:
    policies = [
        {"file": str(policy.file), "holds": sorted(policy.held), "mandatory": [rule.id for rule in policy.rules]}
        for policy in settings.policies
    ]
    return {"policies": policies, "overruled": settings.overruled}


@app.command(name="set")
def set_value(key: str, value: str, /, *, user: bool = False, invocation: InjectedInvocation) -> None:
    """Set a config value.

    The file's comments are kept. A list is replaced whole.

    Examples: `hookwright config set severity high`, `hookwright config set --user standards.scopes cli,devops`

    Parameters
    ----------
    key
        A dotted key, as `hookwright config` lists them.
    value
        A TOML value, a bare word, or a comma-separated list.
    user
        Write to the user config instead of the project's.
    """
    from hookwright.cli.setup_output import setup_errors
    from hookwright.config.editing import set_key
    from hookwright.install.tracking import require_no_foreign_link

    if not user and keys.covers(keys.USER_ONLY, key):
        raise CommandError(f"only your own config can set {key}: add --user")
    project_file = (
        invocation.overrides.config or (find_upwards(invocation.project, [FILE_NAME]) or invocation.project) / FILE_NAME
    )
    file = user_file(invocation.folders) if user else project_file
    with setup_errors():
        require_no_foreign_link(file, invocation.workspace)
    try:
        parsed = set_key(file, key, value, invocation.settings.policies)
    except ValueError as error:
        raise CommandError(str(error)) from None
    say(f"{file}: {key} = {json.dumps(parsed, ensure_ascii=False)}")
    settings = load_settings(invocation.project, invocation.folders, invocation.overrides.config)
    warn_of_config(settings)
    warn_of_unknown_ignores(settings)


@app.command
def schema() -> None:
    """Print the JSON Schema of hookwright.toml, for editors."""
    document = msgspec.json.schema(Config)
    definitions = document["$defs"]
    definitions["Rule"]["additionalProperties"] = True  # Each family adds how its rules match.
    definitions["Config"]["properties"]["providers"] = {"description": "WorkflowHooker's; not used.", "type": "object"}
    print_json({"$schema": "https://json-schema.org/draft/2020-12/schema", **document})
