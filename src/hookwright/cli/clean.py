"""`clean`."""

from __future__ import annotations

import sys
from pathlib import Path

from hookwright.checks.results import stage_context
from hookwright.cli.invocation import CommandError, InjectedInvocation
from hookwright.cli.output import print_exactly, warn, warn_of_config
from hookwright.detect import hidden
from hookwright.model.action import Read
from hookwright.model.event import EventType, Result, ToolCall
from hookwright.model.finding import UninspectableError
from hookwright.results.documents.worker import Worker
from hookwright.results.pipeline import clean as run_stages
from hookwright.system.files import read_regular, text_of
from hookwright.system.text import pluralize


def clean(file: Path | None = None, /, *, invocation: InjectedInvocation) -> None:
    """Print a file or stdin as the model would receive it.

    For a document or a web page, prints the visible text.

    Examples: `hookwright clean .env`, `make 2>&1 | hookwright clean`, `hookwright clean offer.docx`

    Parameters
    ----------
    file
        By default, standard input.
    """
    path = None if file is None or str(file) == "-" else invocation.path(file)
    try:
        text, is_source = _text_of(read_regular(path) if path else sys.stdin.buffer.read(), path.name if path else "")
    except UninspectableError as error:
        raise CommandError(f"{file or 'standard input'} was not inspected: {error}") from None
    warn_of_config(invocation.settings)
    reads = (Read(path),) if path and is_source else ()
    call, result = ToolCall("Read", "", {"file_path": str(path)} if path else {}, reads), Result((text,))
    ctx = invocation.check_context(EventType.AFTER_TOOL, call, result)
    verdict = run_stages(stage_context(ctx))
    print_exactly("\n".join(verdict.replacement.texts) if verdict.replacement else text)
    for notice in verdict.notices:
        warn(notice)


def _text_of(data: bytes, name: str) -> tuple[str, bool]:
    """Return the text, and whether it is the file's own and not an extract."""
    if hidden.is_document(name, data[:1024]):
        with Worker() as worker:
            document = worker.inspect(data, name)
        if document.findings:
            kinds = ", ".join(dict.fromkeys(finding.rule.id for finding in document.findings))
            warn(f"Hookwright left out {pluralize(len(document.findings), 'hidden passage')} ({kinds}).")
        return document.visible.rstrip("\n") + "\n", False
    text = text_of(data)
    if text is None:
        raise UninspectableError("it is neither text nor a PDF, DOCX, XLSX or PPTX document")
    if name.lower().endswith(hidden.PAGE_SUFFIXES):
        return hidden.visible_text(text).rstrip("\n") + "\n", False
    return text, True
