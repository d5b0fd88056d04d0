"""Before a tool: a migration that exists already may have been applied, so it must not change."""

from hookwright.authoring import Answer, Event, hook


@hook
def main(event: Event) -> Answer | None:
    applied = [path.name for path in event.writes if path.parent.name == "migrations" and path.exists()]
    if event.moment == "before-tool" and applied:
        return Answer(deny=f"{applied[0]} may have been applied already. Add a new migration instead.")
    return None


if __name__ == "__main__":
    main()
