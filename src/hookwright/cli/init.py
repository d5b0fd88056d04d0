"""`init`."""

from __future__ import annotations

from hookwright.cli.invocation import CommandError, InjectedInvocation
from hookwright.cli.output import say, warn_of_config
from hookwright.cli.setup_output import Target, apply_plan, setup_errors
from hookwright.history.discovery import installed_transcripts
from hookwright.hosts.locations import Scope
from hookwright.hosts.transcripts import hosts_with_transcripts
from hookwright.install.doctor import static_problems, unguarded_in_subfolders
from hookwright.install.installer import InitOptions, plan_init
from hookwright.install.integration import integration_of
from hookwright.install.locations import GIT, title_of


def init(
    *,
    host: list[Target] | None = None,
    user: bool = False,
    shared: bool = False,
    replace: bool = False,
    record: bool = False,
    dry_run: bool = False,
    invocation: InjectedInvocation,
) -> None:
    """Install hooks for the agents on this machine, and for git.

    It is safe to run again.

    Examples: `hookwright init`, `hookwright init --shared --dry-run`

    Parameters
    ----------
    host
        Install for this host, even if it is not detected. May be given several times.
    user
        Install in the user settings, for all projects.
    shared
        Write files to commit, for everyone who clones this project. They call `hookwright` by name.
    replace
        Swap the hooks of VCP, WorkflowHooker and plugin-kit's recorder for ours.
    record
        Also save what the agent sends to each hook, for `hookwright run`.
    dry_run
        Show the diff, and change nothing.
    """
    if user and shared:
        raise CommandError("give --user or --shared, not both")
    invocation.require_named_config()
    scope = Scope.USER if user else Scope.SHARED if shared else Scope.LOCAL
    options = InitOptions(hosts=host or (), scope=scope, overrides=invocation.overrides, replace=replace, record=record)
    with setup_errors():
        plan, hosts = plan_init(options, invocation.workspace)
        apply_plan(plan, dry_run=dry_run)
    if dry_run or not hosts:
        return
    warn_of_config(invocation.settings)
    say(("\nHooks installed: ", "bold green"), ", ".join(map(title_of, hosts)), ".")
    steps = [
        f"{problem.message} {problem.fix}"
        for problem in static_problems(hosts, invocation.workspace, invocation.settings)
    ]
    for name, fix in unguarded_in_subfolders(hosts, invocation.workspace):
        steps.append(
            f"Start {title_of(name)} in {invocation.project}: it is not guarded in a subfolder. To change that: {fix}"
        )
    if shared:
        steps.append("Commit the project's new settings. Teammates without Hookwright get a warning, and no refusal.")
        steps += [step for name in hosts if name != GIT for step in integration_of(name).shared_steps]
    say(("Still to do:", "bold"))
    for step in (*steps, "Restart any agent that is running. `hookwright doctor` then checks that the guard is on."):
        say(f"- {step}")
    if any(installed_transcripts(hosts_with_transcripts(), invocation.workspace)):
        say("\nTo see what it would have done in your past sessions: hookwright history check --since 30d")
