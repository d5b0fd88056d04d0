"""Where findings point, what makes two the same, and input that is broken or built to be slow."""

import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright.detect import code
from hookwright.model.finding import UninspectableError, added

SAMPLES = {file.stem: file.read_text() for file in sorted((Path(__file__).parents[2] / "data/code").glob("*.cases"))}


def excerpts(text, path):
    return [text[finding.start : finding.end] for finding in code.find(text, path)]


def notebook(*cells, **options):
    return json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}, **options)


@pytest.mark.parametrize("path", ["", "notes.md", "a.rs", "ipynb", "Makefile"])
def test_other_files_are_not_analysed(path):
    assert code.find("eval(text)", path) == []


def test_offsets_count_characters():
    assert excerpts("\ufeffa = 'é😀\ud800'\r\nb = eval(a + c)\r\n", "a.py") == ["eval(a + c)"]


def test_a_call_that_is_not_closed_is_located_in_the_text_as_given():
    assert excerpts("f(1\ndef g(x):\n    return eval(x", "a.py") == ["eval(x"]


def test_a_page_is_analysed_by_its_scripts_alone():
    page = """<p>eval(a)</p><!-- <script>eval(b)</script> -->
    <script type="application/json">eval(c)</script>
    <script data-x="a>b">const d = "1"</script><SCRIPT type=module>eval(d); eval(e)</SCRIPT>"""
    assert excerpts(page, "a.html") == ["eval(e)"]


@pytest.mark.parametrize(("path", "markup"), [("a.vue", '<p v-html="%s"></p>'), ("a.svelte", "<p>{@html %s}</p>")])
def test_raw_markup_in_a_component_sees_the_script(path, markup):
    script = '<script lang="ts">const clean: string = DOMPurify.sanitize(post.body);</script>'
    (excerpt,) = excerpts(markup % "clean" + markup % "post.body" + script, path)
    assert "post.body" in excerpt
    assert "clean" not in excerpt


def test_raw_markup_is_followed_into_a_computed_property():
    script = "<script>export default { computed: { a() { return sanitize(this.x) }, b() { return this.x } } }</script>"
    assert excerpts('<p v-html="a"></p><p v-html="b"></p>' + script, "a.vue") == ['v-html="b"']


@pytest.mark.parametrize("options", [{}, {"indent": 1, "ensure_ascii": False}])
def test_a_notebook_is_one_program(options):
    text = notebook(
        ("markdown", ["eval(a)"]),
        ("code", "%pip install x\n!ls\nfrom pickle import loads as read  # é"),
        ("code", ["%%bash\n", "eval(b)"]),
        ("code", ['print("é")\n', "%time read(data)"]),
        **options,
    )
    assert excerpts(text, "a.ipynb") == ["read(data)"]


@pytest.mark.parametrize("text", ["[]", '{"cells": [{"source": 1}]}'])
def test_a_damaged_notebook_is_uninspectable(text):
    with pytest.raises(UninspectableError, match="notebook"):
        code.find(text, "a.ipynb")


BEFORE = 'def f(db, name, other):\n    sql = f"SELECT a FROM t WHERE b = {name}"\n    db.execute(sql)\n'


@pytest.mark.parametrize(
    ("after", "count"),
    [
        ("import os\n\n\n" + BEFORE, 0),
        (BEFORE.replace("def f", "def g").replace("sql", "query"), 0),
        (BEFORE.replace("SELECT a", "SELECT a, c").replace("(sql)", "(\n        sql,\n    )"), 0),
        (BEFORE.replace("{name}", "{other}"), 1),
        (BEFORE.replace("{name}", "{name} AND c = {other}"), 1),
        (BEFORE + BEFORE, 1),
    ],
    ids=["moved", "renamed", "reworded", "another value", "one more value", "copied"],
)
def test_only_a_new_finding_counts_as_added(after, count):
    assert len(added(code.find(BEFORE, "a.py"), code.find(after, "a.py"))) == count


def test_a_method_keeps_its_identity_when_its_class_is_renamed():
    text = "class %s:\n    def f(self):\n        eval(self.rule)\n"
    assert added(code.find(text % "Old", "a.py"), code.find(text % "New(Base)", "a.py")) == []


def test_a_sink_in_a_wrapper_is_reported_at_the_call_that_misuses_it():
    text = "def run(sql):\n    db.execute(sql)\ndef a(x):\n    run(f'DELETE FROM {x}')\ndef b(x):\n    a(x)\n"
    assert excerpts(text, "a.py") == ["run(f'DELETE FROM {x}')"]


@pytest.mark.parametrize(
    "text",
    [
        "eval(" + "a + " * sys.getrecursionlimit() * 2 + "a)",
        "eval(a" + ".b()" * sys.getrecursionlimit() * 2 + ")",
        "eval(" + "[" * 1500 + "a" + "]" * 1500 + "[0])",
    ],
    ids=["sum", "chain", "lists"],
)
def test_deep_code_needs_no_deep_stack(text):
    assert len(code.find(text, "a.js")) == 1


def test_padding_does_not_stop_a_helper_from_being_followed():
    helpers = "def name():\n    return request.args['a']\ndef pad(x):\n    return [" + "x, " * 700 + "]\n"
    assert excerpts(helpers + "def show():\n" + "    pad(1)\n" * 30 + "    open(name())", "a.py") == ["open(name())"]


def test_branches_past_the_limit_are_refused():
    with pytest.raises(UninspectableError, match="branches"):
        code.find("if (a) b(); else " * 1200 + "eval(a)", "a.js")


@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_damaged_code_is_analysed_without_a_crash(path, data):
    sample = SAMPLES[path]
    start, cut = data.draw(st.integers(0, len(sample))), data.draw(st.integers(0, 400))
    text = "<?php " * path.endswith("php") + sample[start : start + cut] + sample[start + cut + 7 : start + 600]
    assert all(0 <= finding.start < finding.end <= len(text) for finding in code.find(text, path))


def test_a_finding_in_a_php_template_points_at_its_tag():
    text = "<h1>Café's menu</h1>\r\n<?php $dish = $_GET['dish'] ?>\r\n<p><?= $dish ?></p>\r\n"
    (found,) = code.find(text, "menu.php")
    assert text[found.start : found.end].startswith("<?= $dish")
