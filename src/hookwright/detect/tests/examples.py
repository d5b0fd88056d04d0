"""The form of the examples that a rule carries."""


def sides(example: str) -> tuple[str, str]:
    """Return the text before and after. An example with lines that start with `-` or `+` is a diff; others are new."""
    lines = example.split("\n")
    if not any(line.startswith(("-", "+")) for line in lines):
        return "", example
    before = "\n".join(line[1:] for line in lines if not line.startswith("+"))
    return before, "\n".join(line[1:] for line in lines if not line.startswith("-"))
