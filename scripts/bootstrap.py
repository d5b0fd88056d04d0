"""Makes .venv with the pinned requirements and this project in it. Needs nothing but Python, and no root."""

import importlib.util
import subprocess
import sys
import urllib.request
import venv
from pathlib import Path

ENVIRONMENT = Path(".venv")
PYTHON = ENVIRONMENT / "bin/python"
STANDALONE_PIP = "https://bootstrap.pypa.io/pip/pip.pyz"


def pip_command():
    """Debian and Ubuntu ship Python without `ensurepip`, and may ship it without pip."""
    if importlib.util.find_spec("ensurepip"):
        subprocess.run([PYTHON, "-m", "ensurepip"], check=True, stdout=subprocess.DEVNULL)
        return [PYTHON, "-m", "pip"]
    if pip := importlib.util.find_spec("pip"):
        return [PYTHON, Path(pip.origin).with_name("__pip-runner__.py")]
    urllib.request.urlretrieve(STANDALONE_PIP, ENVIRONMENT / "pip.pyz")
    return [PYTHON, ENVIRONMENT / "pip.pyz"]


def main():
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is how an older Python finds out
        sys.exit("Hookwright needs Python 3.11 or later. Name one: make PYTHON=python3.12")
    print("Setting up .venv", flush=True)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, symlinks=True)
    install = [*pip_command(), "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*install, "--requirement", "requirements-dev.txt"], check=True)
    subprocess.run([*install, "--no-deps", "--no-build-isolation", "--editable", "."], check=True)


if __name__ == "__main__":
    main()
