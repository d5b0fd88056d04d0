"""Completes half-written code, so that a call which is not closed yet is still a call."""

from __future__ import annotations

import re

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_STRINGS = r'''"""[\s\S]*?(?:"""|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`[^`]*+`?'''
_NEW_STATEMENT = r"\n(?=[ \t]{0,80}(?:def|class|return|import|const|let|var|func|export|public|private)\b)"


def is_unbalanced(text: str) -> bool:
    return any(text.count(opener) != text.count(closer) for opener, closer in _CLOSERS.items())


def completed(text: str, language: str) -> tuple[str, list[int]]:
    """Close the brackets that are left open. Return the new text and the offsets in it of the added characters."""
    comment = r"#.*" if language in ("python", "ruby") else r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
    pieces: list[str] = []
    added: list[int] = []
    waiting: list[str] = []
    copied = 0

    def close(position: int, closers: str) -> None:
        nonlocal copied
        pieces.extend((text[copied:position], closers))
        added.extend(range(position + len(added), position + len(added) + len(closers)))
        copied = position

    for token in re.finditer(rf"{comment}|{_STRINGS}|{_NEW_STATEMENT}|[()\[\]{{}}]", text):
        symbol = token[0]
        if symbol in _CLOSERS:
            waiting.append(_CLOSERS[symbol])
        elif symbol in ("\n", "}"):
            while waiting and (waiting[-1] != "}" or (symbol == "\n" and language == "python")):
                close(token.start(), waiting.pop())
            del waiting[len(waiting) - (symbol == "}") :]
        elif waiting and symbol == waiting[-1]:
            waiting.pop()
    if waiting:
        close(len(text.rstrip()), "".join(reversed(waiting)) + ("" if language in ("python", "ruby", "go") else ";"))
    return "".join(pieces) + text[copied:], added
