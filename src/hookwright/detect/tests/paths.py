"""Which files hold tests, and where."""

from __future__ import annotations

import re

_INFIXES = (".test.", ".spec.", ".e2e-spec.")
_ENDINGS = ("_test.go", "_test.py", "_test.rb", "_spec.rb", "_test.rs", "_tests.rs", "_tests.py")
_JAVA_ENDINGS = ("Test.java", "Tests.java", "TestCase.java")
_WHOLE_NAMES = ("tests.py", "tests.rs", "test.js", "test.ts", "test.mjs")
_FOLDER_CONVENTIONS = (
    # The runner takes every such file in the folder, whatever its name.
    ("/tests/", (".rs",)),
    ("/src/test/", (".java",)),
    ("/test/", (".js", ".mjs", ".cjs", ".ts")),
)
_RUST_TEST_MODULE = r"#\[cfg\(test\)\]\s*(?:#\[.{,200}\]\s*){,5}(?:pub )?mod \w+\s*\{"


def is_test_file(path: str) -> bool:
    """Say whether a path, with forward slashes, follows a test runner's naming convention."""
    name = path.rpartition("/")[2]
    rooted = f"/{path}"
    return (
        any(infix in name for infix in _INFIXES)
        or (name.startswith("test_") and "." in name)
        or name.endswith(_ENDINGS + _JAVA_ENDINGS)
        or name in _WHOLE_NAMES
        or "/__tests__/" in rooted
        or any(folder in rooted and name.endswith(endings) for folder, endings in _FOLDER_CONVENTIONS)
    )


def may_hold_tests(path: str) -> bool:
    return path.endswith(".rs") or is_test_file(path)


def tests_in(text: str, path: str) -> str:
    """Return a file's test code, at its own offsets. In Rust source that is the test module, which comes last."""
    if is_test_file(path):
        return text
    module = re.search(_RUST_TEST_MODULE, text) if path.endswith(".rs") else None
    return " " * module.start() + text[module.start() :] if module else ""
