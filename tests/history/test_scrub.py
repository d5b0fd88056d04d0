import json
import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from urllib.parse import quote

import pytest

from hookwright.detect import secrets
from tests.support.tokens import token
from tests.support.transcripts import ClaudeSession, check, install_sample, save, snapshot

TOKEN = token("github-token")


@pytest.fixture
def session(sandbox):
    return ClaudeSession(sandbox, "session-one").run("cat build.log", f"signing in with {TOKEN}\n")


def scrub(sandbox, *arguments):
    return sandbox.invoke("history", "scrub", "--yes", *arguments)


def holders(sandbox, value=TOKEN):
    return {path.name for path, data in snapshot(sandbox.home.parent).items() if value.encode() in data}


@contextmanager
def running(*argv, **options):
    with subprocess.Popen(argv, stdin=subprocess.PIPE, **options):
        yield


def test_every_other_byte_the_permissions_and_the_time_stay(sandbox, session):
    file = session.save()
    file.write_bytes(before := file.read_bytes().replace(b"\n", b"\r\n") + b'\xff\n{"cut": "' + TOKEN.encode())
    file.chmod(0o640)
    os.utime(file, ns=(10**18, 10**18))
    done = scrub(sandbox)
    assert (done.returncode, done.stdout.startswith("Scrubbing cannot be undone")) == (0, True)
    assert (file.stat().st_mode & 0o777, file.stat().st_mtime_ns) == (0o640, 10**18)
    cover = file.read_bytes()[-len(TOKEN) :]
    assert file.read_bytes() == before.replace(TOKEN.encode(), cover)
    assert not holders(sandbox)
    assert sandbox.before("Write", file_path="a.ini", content=f"token = {cover.decode()}\n").decision == "deny"


def test_the_hosts_copies_are_scrubbed_and_the_users_files_are_not(sandbox, session):
    session.save()
    for name in ("history.jsonl", "file-history/s/a@v1", "projects/project/s/tool-results/b.txt", ".credentials.json"):
        save(sandbox, f".claude/{name}", json.dumps({"text": TOKEN}))
    sandbox.write({".env": TOKEN})
    (sandbox.home / ".claude/file-history/s/link").symlink_to(sandbox.project / ".env")
    scrub(sandbox, sandbox.project)
    assert len(holders(sandbox)) == 7
    scrub(sandbox)
    assert holders(sandbox) == {".credentials.json", ".env", "link"}


@pytest.mark.parametrize(("arguments", "status"), [(["--dry-run"], 0), ([], 2)])
def test_nothing_changes_without_a_yes(sandbox, session, arguments, status):
    file = session.save()
    before = file.read_bytes()
    done = sandbox.invoke("history", "scrub", *arguments)
    assert (done.returncode, file.read_bytes()) == (status, before)
    assert str(file) in done.stdout
    assert TOKEN not in done.stdout


def test_escaped_forms_and_the_lines_of_a_private_key_go_too(sandbox, session):
    key, secret = (
        secrets.expand(next(r for r in secrets.rules() if r.name == "private-key").stops[0]),
        f"{TOKEN[4:14]}/é+{TOKEN[14:24]}",
    )
    session.call("Read", f"DB_PASSWORD={secret}\n", file_path=".env").run("cat id", key)
    file = session.add(
        "assistant", [json.dumps(json.dumps(secret)), quote(secret, safe=""), key.splitlines()[2]]
    ).save()
    size = file.stat().st_size
    assert scrub(sandbox).returncode == 0
    assert not holders(sandbox, TOKEN[14:24]) | holders(sandbox, key.splitlines()[2])
    assert (file.stat().st_size, check(sandbox)["skipped"], check(sandbox)["credentials"]) == (size, {}, [])


def test_a_short_password_goes_only_where_it_is_a_password(sandbox):
    session = ClaudeSession(sandbox).call("Read", "DB_PASSWORD=Zq7x9k2\n", file_path=".env").run("ls", "Zq7x9k2/")
    file = session.save()
    before = file.read_text()
    scrub(sandbox)
    assert file.read_text() == before.replace("=Zq7x9k2", "=*******")


def test_signed_reasoning_is_left_whole_and_reported(sandbox, session):
    thinking = {"type": "thinking", "thinking": f"It is {TOKEN}.", "signature": "c2lnbmVk"}
    file = session.add("assistant", [thinking, {"type": "text", "text": f"Found {TOKEN}."}]).save()
    done = scrub(sandbox)
    assert (done.returncode, "1 in signed reasoning" in done.stdout) == (1, True)
    assert json.dumps(thinking) in file.read_text()
    assert file.read_text().count(TOKEN) == 1


def test_a_transcript_that_a_process_has_open_is_skipped_and_named(sandbox, session):
    file = session.save()
    with file.open("a") as held, running("cat", stdout=held):
        done = scrub(sandbox)
    assert (done.returncode, f"{file}: still in use" in done.stdout, holders(sandbox)) == (1, True, {file.name})


def test_only_the_session_of_a_running_agent_is_skipped(sandbox, session):
    old = ClaudeSession(sandbox, "session-old").run("cat build.log", TOKEN).save()
    os.utime(old, (0, time.time() - 60))
    (agent := sandbox.home / "claude").symlink_to(shutil.which("cat"))
    with running(agent, cwd=sandbox.project):
        file = session.save()
        os.utime(file, (0, time.time() + 1))
        save(sandbox, ".claude/file-history/session-one/backup", TOKEN)
        scrub(sandbox)
    assert holders(sandbox) == {file.name, "backup"}


def test_a_scrubbed_cell_keeps_the_bytes_that_are_not_utf8(sandbox):
    install_sample(sandbox, "codex", TOKEN)
    file, cell = sandbox.home / ".codex/thread_history_1.sqlite", b"caf\xe9 %b \0\xff" % TOKEN.encode()
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("CREATE TABLE items AS SELECT CAST(? AS TEXT) AS item", [cell])
    assert scrub(sandbox).returncode == 0
    with closing(sqlite3.connect(file)) as database:
        ((kind, left),) = database.execute("SELECT typeof(item), CAST(item AS BLOB) FROM items")
    assert (kind, left[:5], left[-3:], len(left)) == ("text", cell[:5], cell[-3:], len(cell))
    assert not holders(sandbox)


def test_a_database_is_scrubbed_with_its_index_and_its_deleted_rows(sandbox):
    install_sample(sandbox, "codex", TOKEN)
    file = sandbox.home / ".codex/thread_history_1.sqlite"
    with closing(sqlite3.connect(file)) as database, database:
        database.executescript(
            "PRAGMA journal_mode = WAL; CREATE TABLE items (id, item); CREATE VIRTUAL TABLE search USING fts5(text)"
        )
        database.executemany("INSERT INTO items VALUES (?, ?)", [(n, json.dumps({"output": TOKEN})) for n in (1, 2)])
        database.execute("INSERT INTO search VALUES (?)", [f"kept {TOKEN}"])
        database.execute("DELETE FROM items WHERE id = 2")
    assert scrub(sandbox).returncode == 0
    assert not holders(sandbox) | holders(sandbox, TOKEN[4:].lower())
    with closing(sqlite3.connect(file)) as database:
        ((item,),) = database.execute("SELECT item FROM items")
        assert len(json.loads(item)["output"]) == len(TOKEN)
        assert database.execute("SELECT count(*) FROM search WHERE search MATCH 'kept'").fetchone() == (1,)
