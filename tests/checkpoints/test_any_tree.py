"""Random trees and random destruction, with kills during the save and the restore."""

import json
import os
import random
import shutil
import signal
import sys
from pathlib import Path

import pytest

from hookwright import checkpoints
from tests.support.turns import prompt, run_opaque, tree

NAMES = ["a", "b.txt", "sp ace", 'q"uote', "back\\slash", "new\nline", "-dash", "ünï", "*", ".env", ".gitattributes"]
NAMES += ["n" * 250] + ([os.fsdecode(b"latin\xe9")] if sys.platform == "linux" else [])
CONTENTS = [b"", b"a\r\nb\n", b"* text eol=crlf ident\n$Id: x $\n", b"\xef\xbb\xbfbom", b"done\ndata 3\n"]


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def make_room(rng, root):
    """Return a random path, with whatever was in its way removed. It never leads through a link."""
    path = root
    for _ in range(rng.randrange(3)):
        path /= rng.choice(NAMES[:8])
        if path.is_symlink() or path.is_file():
            path.unlink()
    path.mkdir(parents=True, exist_ok=True)
    remove(path := path / rng.choice(NAMES))
    return path


def create(rng, root):
    path = make_room(rng, root)
    if rng.random() < 0.2:
        path.symlink_to(rng.choice(NAMES))
    else:
        path.write_bytes(rng.choice([*CONTENTS, rng.randbytes(rng.randrange(20_000))]))
        path.chmod(rng.choice([0o644, 0o755, 0o600, 0o444]))


def destroy(rng, root):
    for _ in range(12):
        names = sorted(tree(root))
        path = root / rng.choice(names) if names else None
        match rng.choice(["create", "remove", "folder", "rewrite", "chmod", "move"]) if path else "create":
            case "remove":
                remove(path)
            case "folder" if path.parent != root:
                remove(path.parent)
            case "rewrite" if not path.is_symlink():  # With the same size and the same mtime.
                old = path.stat()
                path.chmod(0o644)
                path.write_bytes(rng.randbytes(old.st_size))
                os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
            case "chmod" if not path.is_symlink():
                path.chmod(path.stat().st_mode ^ 0o100)
            case "move":
                (root / path.relative_to(root).parts[0]).rename(root / f"moved{rng.random()}")
            case _:
                create(rng, root)


def killed_in(modules, after_lines, work):
    """Do the work in a child that is killed at a line of some of the package's modules. Return whether it was."""
    files = {str(Path(checkpoints.__file__).with_name(f"{module}.py")) for module in modules}

    def trace(frame, event, _):
        nonlocal after_lines
        if frame.f_code.co_filename not in files:
            return None
        after_lines -= 1
        if after_lines < 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    if (child := os.fork()) == 0:
        try:
            sys.settrace(trace)
            work()
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("seed", range(int(os.environ.get("UNDO_SEEDS", "8"))))
def test_every_byte_comes_back(sandbox, seed):
    rng, root = random.Random(seed), sandbox.project
    if seed % 2:
        shutil.rmtree(root / ".git")
    for _ in range(25):
        create(rng, root)
    original = tree(root)
    sandbox.invoke("undo", "--help")  # So that each child need not import it all.
    saving, writing = ("save", "objects", "index", "store"), ("objects", "index", "store")

    assert killed_in(saving, rng.randrange(200), lambda: prompt(sandbox))
    prompt(sandbox)
    run_opaque(sandbox, lambda: destroy(rng, root))
    call = sandbox.call("Bash", command="./more")
    sandbox.send("PreToolUse", **call)
    destroy(rng, root)
    killed_in(writing, rng.randrange(50, 450), lambda: sandbox.send("PostToolUse", **call, tool_response={}))
    sandbox.send("Stop")
    destroyed = tree(root)
    assert destroyed != original
    latest = json.loads(sandbox.invoke("checkpoints", "--json").stdout)[-1]["id"]

    assert killed_in(["restore"], rng.randrange(120), lambda: sandbox.invoke("undo", "--yes"))
    done = sandbox.invoke("undo", "--yes")
    assert (done.returncode, tree(root)) == (0, original), done

    done = sandbox.invoke("undo", "--yes", "--to", latest)
    assert (done.returncode, tree(root)) == (0, destroyed), done
