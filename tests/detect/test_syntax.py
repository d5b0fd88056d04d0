import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright.detect import syntax
from hookwright.model.finding import UninspectableError

SAMPLES = {
    "a.py": "f(1)",
    "a.jsx": "f(<b/>)",
    "a.ts": "f(<T>x)",
    "a.tsx": "f(<b/> as T)",
    "a.go": "package a\nfunc f() {}\n",
    "A.JAVA": "class A {}",
    "a.rb": "f 1",
    "a.php": "<?php f(1);",
    "a.rs": "fn f() {}",
    "a.kt": "fun f() {}\n",
}


@pytest.mark.parametrize("path", SAMPLES)
def test_each_language_parses(path):
    assert syntax.parse(SAMPLES[path], syntax.language_of(path)).find(kind="ERROR") is None


@pytest.mark.parametrize("path", ["", "py", "notes.md", "a.py/Makefile"])
def test_other_files_have_no_language(path):
    assert syntax.language_of(path) is None


def test_offsets_count_characters_past_a_lone_surrogate():
    text = "a = 'é\ud800😀'; run(a)"
    start, end = syntax.span(syntax.parse(text, "python").find(kind="call"))
    assert text[start:end] == "run(a)"


@pytest.mark.parametrize(
    ("language", "text", "cause"),
    [
        ("python", "#" * (syntax.MAX_SOURCE_CHARACTERS + 1), "longer"),
        ("go", "(" * 3000, "brackets"),
        ("python", "".join(" " * depth + "if 'a':\n" for depth in range(600)), "indentation"),
        ("ruby", "x = <<" + "A" * 300 + "\n", "here-document"),
        ("javascript", "/* " * 10_000, "comments"),
    ],
    ids=["size", "brackets", "indentation", "here-document", "comments"],
)
def test_input_past_a_limit_is_refused(language, text, cause):
    with pytest.raises(UninspectableError, match=cause):
        syntax.parse(text, language)


def test_a_panic_becomes_an_ordinary_error():
    with pytest.raises(UninspectableError, match="parser failed"):
        syntax.parse("a", "no-such-language")


@given(st.text(st.characters(exclude_categories=())), st.sampled_from(sorted(SAMPLES)))
def test_any_text_parses(text, path):
    assert syntax.span(syntax.parse(text, syntax.language_of(path)))[1] <= len(text)
