"""Real wheels in real environments, with and without a compiler."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from functools import cache
from pathlib import Path

import pytest

from hookwright.resident import control
from tests.support.sandbox import Answer
from tests.support.server import Server, eventually
from tests.support.tokens import token

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    @cache
    def built_with(compiler):
        dist = tmp_path_factory.mktemp("dist")
        build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", dist]
        subprocess.run(build, cwd=ROOT, env={**os.environ, "CC": compiler}, check=True, capture_output=True)
        return next(dist.glob("*.whl"))

    return built_with


def install(environment, wheel):
    """The wheel's dependencies are borrowed from this environment, so nothing is downloaded."""
    venv.create(environment, symlinks=True)
    options = ["--quiet", "--offline", "--no-cache", "--no-deps", "--reinstall", "--python", environment]
    subprocess.run([UV, "pip", "install", *options, wheel], check=True)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return packages


def installed_command(sandbox, environment):
    subprocess.run([environment / "bin/hookwright", "init", "--host", "claude"], cwd=sandbox.project, env=sandbox.env)
    return json.loads(sandbox.read(".claude/settings.local.json"))["hooks"]["PreToolUse"][0]["hooks"][0]["command"]


def test_a_wheel_holds_each_file_of_rules_ready_parsed(tmp_path, wheel):
    rules = install(tmp_path / "env", wheel("no-such-compiler")) / "hookwright/rules/data"
    sources = {file.with_suffix(""): tomllib.loads(file.read_text("utf-8")) for file in rules.rglob("*.toml")}
    parsed = {file.with_suffix(""): json.loads(file.read_text()) for file in rules.rglob("*.json")}
    assert sources
    assert parsed == sources


@pytest.mark.parametrize("compiler", ["cc", "no-such-compiler"])
def test_an_install_guards_through_its_relay_and_follows_an_upgrade_and_a_removal(sandbox, wheel, compiler):
    if compiler == "cc" and not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    environment = sandbox.home / "my tools/env"
    install(environment, wheel(compiler))
    command = installed_command(sandbox, environment)
    assert ("hookwright-relay" in command) is (compiler == "cc")
    sandbox.write({"json.py": "raise SystemExit(7)", "hookwright/__init__.py": "raise SystemExit(7)"})
    leak = sandbox.payload("PreToolUse", **sandbox.call("Write", file_path="a", content=token("github-token")))
    server = Server(sandbox, ["sh", "-c", command])
    try:
        assert Answer(server.start().call(leak)).reason.startswith("Hookwright refused")

        packages = install(environment, wheel("no-such-compiler"))
        wording = packages / "hookwright/engine/refusals.py"
        wording.write_text(wording.read_text().replace("Hookwright refused", "The upgrade refused"))
        assert Answer(server.call(leak)).reason.startswith("The upgrade refused")

        eventually(lambda: server.call({}) and server.workers)
        # A server that is still warming up writes bytecode there meanwhile.
        eventually(lambda: shutil.rmtree(environment, ignore_errors=True) or not environment.exists())
        assert server.call(leak).exit_code not in (0, 2)
        eventually(lambda: not control.is_alive(server.socket))
    finally:
        server.close()
