import pytest

from tests.support.turns import prompt


@pytest.fixture
def project(sandbox):
    sandbox.commit({"app.py": "one\n", "notes.txt": "a\n"})
    return sandbox


def test_one_call_may_stash_and_drop_only_the_agents_saved_work(project):
    project.write({"draft.md": "mine\n"})
    prompt(project)
    project.agent_writes("app.py", "two\n")
    passed = ["git stash push -m try && git stash drop", "cd . && git stash -q; make; git stash drop; git stash list"]
    passed += ["git stash push -u -- app.py && git stash drop"]
    asked = ["git stash -u", "git stash -a", "./generate && git stash", "git stash; make; git stash"]
    asked += ['git stash push -u app.py "$(./more)"', "git stash push -u app.py ':!app.py'", "git stash; git stash -ku"]
    asked += ["git stash && cd ..", "for n in $(./tries); do git stash; ./generate; done"]

    assert [c for c in passed if project.before("Bash", command=c).decision] == []
    assert [c for c in asked if project.before("Bash", command=f"{c} && git stash drop").decision != "ask"] == []

    prompt(project)
    project.agent_runs("git stash -q && git stash drop -q")
    assert (project.project / "app.py").read_text() == "one\n"
    project.invoke("undo", "--yes")
    assert (project.project / "app.py").read_text() == "two\n"


@pytest.mark.parametrize("doubt", ["older stash", "staged version", "too large"])
def test_stashing_and_dropping_in_one_call_asks_if_more_could_be_lost(project, doubt):
    if doubt == "older stash":  # It is dropped instead, should the push fail.
        project.write({"notes.txt": "mine\n"})
        project.git("stash")
    project.configure("checkpoints.max_file_size = 5000")
    prompt(project)
    if doubt == "staged version":
        project.agent_runs("echo staged > app.py && git add app.py")
    project.agent_writes("app.py", "two\n" * (2000 if doubt == "too large" else 1))

    assert project.before("Bash", command="git stash; git stash drop").decision == "ask"
