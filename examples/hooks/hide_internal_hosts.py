"""After a tool: the model does not learn the names of internal machines."""

import re

from hookwright.authoring import Answer, Event, hook


@hook
def main(event: Event) -> Answer:
    return Answer(replace=lambda text: re.sub(r"\b[\w-]{1,63}\.corp\.example\b", "[internal host]", text))


if __name__ == "__main__":
    main()
