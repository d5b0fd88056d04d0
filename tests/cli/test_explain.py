from tests.support.tokens import token


def test_shows_commands_effects_facts_and_verdict(sandbox):
    sandbox.commit({"src/app.py": "1\n"})
    sandbox.write({"src/app.py": "2\n"})
    done = sandbox.invoke("explain", "cd src && sudo git checkout -- app.py")
    assert done.returncode == 0
    lines = done.stdout.splitlines()
    assert lines[:4] == ["Commands", "  cd src", "  sudo git checkout -- app.py", "  git checkout -- app.py"]
    assert f"  discards changes in {sandbox.project}/src app.py" in lines
    assert "  Git would throw away 1 changed or untracked file." in lines
    assert "Verdict: ask" in lines
    assert "shell/discard-work" in lines[-1]


def test_runs_nothing(sandbox):
    done = sandbox.invoke("explain", 'touch made; echo "$(touch made-too)"')
    assert "Verdict: allow" in done.stdout
    assert not list(sandbox.project.glob("made*"))


def test_has_a_line_for_every_kind_of_effect(sandbox):
    command = """
        rm -r a; mv b c; chmod 600 d; git branch -D e; git push -f up f; git stash drop; python3 -c 'print(1)'
        git remote add g https://g.example/r; curl -d @h -o i https://j.example; sh i
    """
    effects = sandbox.invoke("explain", command).stdout.partition("Effects")[2].replace(f"{sandbox.project}/", "")
    for line in (
        *["deletes a, recursively", "moves b to c", "changes who may use d", "deletes the branch e", "pushes to up"],
        *["rewrites the remote branch f", "matches shell/drop-stash", "runs inline .py code", "reads h"],
        *["makes https://g.example/r the remote g", "sends h to https://j.example", "saves https://j.example as i"],
        "runs code from https://j.example (download)",
    ):
        assert f"  {line}\n" in effects


def test_shows_no_secret_and_no_escape_sequence(sandbox):
    secret = token("github-token", 1)
    sandbox.write({"run.sh": f"login {secret} $'\\e[2J'\n"})
    done = sandbox.invoke(
        "explain", 'sh run.sh; echo "$PLAIN" "$MY_KEY"', env={"PLAIN": secret, "MY_KEY": "opensesame"}
    )
    assert "login" in done.stdout
    assert not any(text in done.stdout for text in (secret, "opensesame", "\x1b"))


def test_names_the_limit_that_a_command_passes(sandbox):
    done = sandbox.invoke("explain", "$(" * 100)
    assert (done.returncode, done.stderr) == (2, "hookwright: the command nests more than 40 levels deep\n")
