"""The examples in tests/data/test_quality. Each starts `=== what it shows: the rule expected, or quiet`."""

import re
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "data/test_quality"
FILE_NAMES = {
    "python": "test_a.py",
    "typescript": "a.test.ts",
    "go": "a_test.go",
    "java": "ATest.java",
    "ruby": "a_spec.rb",
    "rust": "a_test.rs",
}


def examples():
    """Yield the title, the file's name, the text or diff, and what is expected."""
    for language, path in FILE_NAMES.items():
        _, *parts = re.split(r"^=== (.*): (\S+)\n", (FOLDER / f"{language}.txt").read_text(), flags=re.MULTILINE)
        for title, expected, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            yield f"{language}: {title}", path, text, expected
