"""One local guard for every hook of a coding agent. Importing it loads nothing until a name is used."""

TYPE_CHECKING = False  # Importing `typing` for this would cost every hook call several milliseconds.
if TYPE_CHECKING:
    from hookwright.api import respond
    from hookwright.model.verdict import Reply

__all__ = ["Reply", "respond"]

_MODULES = {"Reply": "hookwright.model.verdict", "respond": "hookwright.api"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(__import__(_MODULES[name], fromlist=[name]), name)
