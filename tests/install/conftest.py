import json
import os
import shutil
import subprocess
from unittest import mock

import pytest

from hookwright.cli.app import run
from hookwright.install.doctor import pre_commit, probes
from hookwright.system import jsonc


class Machine:
    """A sandbox on which the set-up commands run in this process, which is ten times as fast."""

    def __init__(self, sandbox, capsys, monkeypatch):
        self.sandbox, self.home, self.project = sandbox, sandbox.home, sandbox.project
        self._capsys, self._monkeypatch = capsys, monkeypatch
        # Only what the tests need, so that no agent of the real machine is found.
        programs = sandbox.home.parent / "bin"
        programs.mkdir()
        for name in ("git", "sh", "hookwright"):
            (programs / name).symlink_to(shutil.which(name, path=sandbox.env["PATH"]))
        sandbox.env["PATH"] = str(programs)

    def run(self, *arguments, exits=0):
        self._monkeypatch.chdir(self.project)
        with mock.patch.dict(os.environ, self.sandbox.env, clear=True):
            code = run([*map(str, arguments)])
        printed = "".join(self._capsys.readouterr())
        assert code == exits, printed
        return printed

    def take_off_path(self):
        (self.home.parent / "bin/hookwright").unlink()

    def shell(self, command, payload=None):
        given = json.dumps(payload or {})
        options = {"cwd": self.project, "env": self.sandbox.env, "capture_output": True, "text": True}
        # hookwright: ignore[code/python-shell] it runs an installed command as the host would
        return subprocess.run(["sh", "-c", command], input=given, **options)

    def json(self, name):
        return jsonc.loads((self.project / name).read_text("utf-8-sig"))

    def edit(self, name, change):
        settings = self.json(name)
        change(settings)
        self.sandbox.write({name: json.dumps(settings)})

    def handler(self, name, event):
        (group,) = self.json(name)["hooks"][event]
        (handler,) = group["hooks"]
        return handler

    def snapshot(self):
        """Every file and folder that is the user's, with its content and mode."""
        paths = (path for path in self.home.rglob("*") if not path.is_relative_to(self.home / ".local"))
        return {
            str(path.relative_to(self.home)): (path.is_file() and path.read_bytes(), path.lstat().st_mode)
            for path in paths
        }

    def seen_by_git(self):
        return self.sandbox.git("ls-files", "--others", "--modified", "--exclude-standard").stdout.splitlines()


@pytest.fixture
def without_probes(monkeypatch):
    """For a test of what `doctor` reads in the settings. Its probes start up to four processes for each host."""
    monkeypatch.setattr(probes, "run_probes", lambda *_: (True, []))
    monkeypatch.setattr(pre_commit, "_probe", lambda *_: None)


@pytest.fixture
def machine(sandbox, capsys, monkeypatch):
    return Machine(sandbox, capsys, monkeypatch)
