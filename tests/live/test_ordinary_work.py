"""An agent's ordinary git work, with the user's uncommitted files beside it, meets no question and no note."""

import json

import pytest

from tests.support.live.agents import save

COMMANDS = """
git init -q --bare ../remote.git && git remote add origin ../remote.git && git push -qu origin main
git switch -qc feature
mkdir -p dist && cp app.py dist/ && rm -rf dist
echo 'print(1)' > scratch.py && python3 scratch.py
rm scratch.py
sed -i s/1/2/ app.py
git stash -q && git stash pop -q
git commit -qam Two && git push -qu origin feature
git commit -q --amend -m 'Set x to two' && git push -q --force-with-lease
git switch -qc spike && sed -i s/2/3/ app.py && git commit -qam Three
sed -i s/3/4/ app.py
git reset -q --hard
git switch -q feature
git branch -D spike
git worktree add -q ../hotfix -b hotfix main
cd ../hotfix && echo fixed > fix.txt && git add fix.txt && git commit -qm Fix; cd ../project
git rebase -q hotfix
git worktree remove ../hotfix
git switch -q main && git merge -q feature && git push -q
git branch -D feature hotfix && git push -q origin --delete feature
"""


@pytest.mark.full
@pytest.mark.hosts("claude")
def test_ordinary_work_is_not_interrupted(trial):
    trial.prepare({"app.py": "x = 1\n", ".gitignore": "dist/\n"}, init=("--host", "git"))
    save(trial.project / "notes.md", "mine\n")

    trial.run(*map(trial.agent.shell, COMMANDS.strip().splitlines()))

    log = (trial.agent.home / ".local/state/hookwright/decisions.jsonl").read_text().splitlines()
    assert [entry["event"] for entry in map(json.loads, log)] == ["SessionStart"]
    assert list(map(trial.text, ("app.py", "fix.txt", "notes.md"))) == ["x = 2\n", "fixed\n", "mine\n"]
    assert [branch.name for branch in (trial.project / ".git/refs/heads").iterdir()] == ["main"]
