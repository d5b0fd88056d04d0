from pathlib import Path

from hookwright.install import capabilities


def test_the_page_is_current():
    page = (Path(__file__).parents[2] / "docs/hosts.md").read_text()
    generated = page.partition("<!-- generated: make docs -->\n\n")[2].partition("\n<!-- end of generated -->")[0]
    assert generated == capabilities.as_markdown(), "run `make docs`"


def test_providers_shows_the_table_and_every_blind_spot(machine):
    printed = machine.run("providers")
    assert "Clean a result" in printed
    assert all(spot in printed for host in capabilities.declared().values() for spot in host.blind_spots)
