"""Puts our entries into one settings file of an agent, and takes them out again."""

from __future__ import annotations

from pathlib import Path

from hookwright.hosts import host_named
from hookwright.install import claude_plugin, tracking
from hookwright.install.documents import Document, Hook, Table, open_document
from hookwright.install.plan import Plan
from hookwright.install.sites import Site
from hookwright.install.spelling import Spelling, role_of


def read_site(plan: Plan, site: Site) -> Document:
    return open_document(site.file, plan.read(site.file))


def our_hooks(document: Document, role: str = "hook") -> list[Hook]:
    return [hook for hook in document.hooks() if role_of(hook.command) == role]


def set_entries(document: Document, role: str, wanted: dict[str, Table]) -> None:
    """Leave exactly the wanted entries of a role. Those that are right stay put: Codex ties its review to the place."""
    right = {hook.event: hook.address for hook in our_hooks(document, role) if hook.entry == wanted.get(hook.event)}
    document.remove(lambda hook: role_of(hook.command) == role and right.get(hook.event) != hook.address)
    for event, entry in wanted.items():
        if event not in right:
            document.add(event, entry)


def wire_guard(plan: Plan, site: Site, spelling: Spelling) -> None:
    document = read_site(plan, site)
    set_entries(
        document, "hook", {event: spelling.guard_entry(site.host, event) for event in host_named(site.host).EVENTS}
    )
    save(plan, site, document)
    tracking.set_hidden(plan, site.file, hidden=not spelling.portable)


def wire_plugin(plan: Plan, folder: Path, spelling: Spelling) -> None:
    for name, text in claude_plugin.plugin_files(spelling).items():
        plan.wire(folder / name, text.encode(errors="surrogateescape"))
    tracking.set_hidden(plan, folder, hidden=not spelling.portable)


def save(plan: Plan, site: Site, document: Document) -> None:
    plan.wire(site.file, document.to_bytes(), _without_us(plan, site))


def _without_us(plan: Plan, site: Site) -> bytes | None:
    current, document, receipt = plan.read(site.file), read_site(plan, site), plan.receipts.get(site.file)
    if not document.remove(lambda hook: role_of(hook.command) is not None):
        return current
    for event, entry in receipt.displaced if receipt else ():
        if not any((hook.event, hook.entry) == (event, entry) for hook in document.hooks()):
            document.add(event, entry)
    is_our_file = receipt is None or receipt.was is None
    return None if is_our_file and document.text.strip() in ("", "{}") else document.to_bytes()
