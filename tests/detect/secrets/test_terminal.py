import pytest

from hookwright.detect.secrets import expand, find, rules
from tests.support.tokens import token

ESCAPES = [
    *(f"\x1b{rest}" for rest in ("[0m", "[2J", "[H", "[1G", "[?25h", "[38:5:196m", "[2 q", "(B", "7", "M", "c")),
    "\x1b]0;title\x07",
    "\x1b]8;;https://example.com\x1b\\",
    "\x1b[38;2;255;255;255;48;2;100;100;100m",
    "\x9b1G",
    *(r"\u001b[1G", r"\033[2J", r"\x1b(B", r"\e[H", "^[[1A"),
]


def found(text):
    return [text[finding.start : finding.end] for finding in find(text)]


@pytest.fixture(scope="module")
def examples():
    """An example of each kind of token, with what is found in it."""
    texts = (expand(rule.stops[0]) for rule in rules() if rule.kind == "token")
    return {text: found(text) for text in texts}


@pytest.mark.parametrize("escape", ESCAPES, ids=ascii)
def test_an_escape_hides_no_secret(escape, examples):
    for example, secrets in examples.items():
        assert found(f"é {escape}{example}{escape}\n") == secrets
        assert secrets[0] in "".join(found(f"done{escape}{example}{escape}\n"))


def test_colours_may_stand_between_a_name_and_its_value():
    password = expand("{{password}}")
    assert found(f'\x1b[34;1m"password"\x1b[0m: \x1b[32m"{password}"\x1b[0m') == [password]
    assert found(f"DB_\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K={password}\n") == [password]


def test_a_token_that_grep_has_coloured_in_part_is_found_whole():
    secret = token("github-token")
    coloured = f"{secret[:4]}\x1b[m\x1b[K{secret[4:]}"
    assert found(f"a.txt:\x1b[01;31m\x1b[K{coloured}\n") == [coloured]


def test_the_address_of_a_link_is_searched():
    secret = token("github-token")
    assert found(f"\x1b]8;;https://example.com/?t={secret}\x1b\\here\x1b]8;;\x1b\\") == [secret]


def test_a_colour_is_not_a_password():
    assert found('PASSWORD = "\\033[38;5;196m"\nPassword: \x1b[?25l\x1b[1;32m\x1b[0m\n') == []
