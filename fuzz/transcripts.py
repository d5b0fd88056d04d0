"""Fuzzes each host's transcripts: telling the host, reading the steps, and replaying them.

uv pip install atheris
python -m fuzz.transcripts -max_total_time=120
"""

import json
import sys

import atheris

with atheris.instrument_imports(include=["hookwright.history", "hookwright.hosts"]):
    from hookwright.history.discovery import HostFile, host_of
    from hookwright.history.sessions import Selection, Transcript
    from hookwright.hosts.transcripts import hosts_with_transcripts, transcripts_of

    HOSTS = [host for host in hosts_with_transcripts() if transcripts_of(host)]

from fuzz.mutation import damaged, mutated, scratch_home
from tests.support.tokens import token
from tests.support.transcripts import install_sample

WORDS = ["type", "message", "messages", "content", "user", "id", "cwd", "a", "..", "{", "}", '"', "\n", "9999-12-31"]
REPLAY_EVERY = 40


def one_input(data):
    given = atheris.FuzzedDataProvider(data)
    host, replays = given.PickValueInList(HOSTS), given.ConsumeIntInRange(0, REPLAY_EVERY) == 1
    file, lines = samples[host][0], list(samples[host][1])
    for _ in range(given.ConsumeIntInRange(1, 3)):
        number = given.ConsumeIntInRange(0, len(lines) - 1)
        lines[number] = json.dumps(mutated(given, json.loads(lines[number]), WORDS))
    file.write_bytes(damaged(given, "\n".join(lines).encode()))
    host_of(file)
    assert all(step.cwd.is_absolute() for step in Transcript(HostFile(host, file), Selection()).steps())
    if replays:
        done = sandbox.invoke("history", "check", file, "--format", given.PickValueInList(["text", "json", "html"]))
        assert done.returncode in (0, 1), done.stderr


if __name__ == "__main__":
    with scratch_home() as sandbox:
        files = {host: install_sample(sandbox, host, token("github-token")) for host in HOSTS}
        samples = {host: (file, file.read_text().splitlines()) for host, file in files.items()}
        atheris.Setup([*sys.argv, "-len_control=0", "-max_len=256"], one_input)
        atheris.Fuzz()
