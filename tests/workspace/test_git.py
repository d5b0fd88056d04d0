import os
from contextlib import suppress

import pytest

from hookwright.system.paths import real_entry
from hookwright.workspace.git import GitError, Repository


def repository(sandbox):
    return Repository.around(sandbox.project, sandbox.env)


def test_a_repositorys_config_cannot_make_us_run_its_commands(sandbox):
    sandbox.write({"sub/a.txt": "a\n", "sub/.gitattributes": "* filter=x\n"})
    for words in ("init -q", "add -A", "commit -qm Start"):
        sandbox.git(*words.split(), cwd=sandbox.project / "sub")
    sandbox.commit({"a.txt": "a\n", ".gitattributes": "* filter=x\n", ".gitmodules": '[submodule "sub"]\npath = sub\n'})
    mark = sandbox.home / "mark"
    for root in (sandbox.project, sandbox.project / "sub"):
        for key in ("core.fsmonitor", "filter.x.clean"):
            sandbox.git("config", key, f"touch {mark}; cat", cwd=root)
        (root / "a.txt").write_text("b\n")
        os.utime(root / "a.txt", (1, 1))
    assert {change.path for change in repository(sandbox).changes} == {
        sandbox.project / n for n in ("a.txt", "sub/a.txt")
    }
    sandbox.cli("scan", "--changed")
    assert not mark.exists()
    sandbox.git("-c", "core.fsmonitor=false", "status")
    assert mark.exists()


def test_odd_names_and_renames_are_read_exactly(sandbox):
    names = ["new\nline", "sp ace é", "-dash", ":colon"]
    sandbox.commit(dict.fromkeys(names, "text\n") | {"old": "moved\n"})
    sandbox.git("mv", "old", "new")
    (change,) = repository(sandbox).changes
    assert (change.path.name, change.renamed_from.name) == ("new", "old")
    paths = [sandbox.project / name for name in (*names, "absent 1")]
    assert repository(sandbox).contents(paths) == [b"text\n"] * 4 + [None]


def test_a_linked_work_tree_knows_its_main_clone(sandbox):
    sandbox.commit()
    sandbox.git("worktree", "add", "../linked")
    assert Repository.around(sandbox.home / "linked", sandbox.env).main_clone.root == sandbox.project
    assert repository(sandbox).main_clone is None


def test_git_looks_at_the_work_tree_that_the_config_names(sandbox):
    sandbox.commit({"a.txt": "a\n"})
    sandbox.write({"../elsewhere/a.txt": "mine\n"})
    sandbox.git("config", "core.worktree", str(sandbox.home / "elsewhere"))
    assert sandbox.before("Bash", command="git reset --hard").decision == "ask"


def test_no_git_is_a_clear_error(sandbox):
    with pytest.raises(GitError, match="git could not be started"):
        Repository(sandbox.project, {"PATH": "/nowhere"}).run("status")


def test_a_repositorys_own_git_is_never_the_one_that_runs(sandbox):
    sandbox.write({"bin/git": "#!/bin/sh\necho theirs\n"})
    (sandbox.project / "bin/git").chmod(0o755)
    sandbox.env["PATH"] = f"bin:{sandbox.env['PATH']}"
    assert repository(sandbox).run("rev-parse", "--is-bare-repository") == b"false\n"


@pytest.mark.parametrize("place", ["include", "config.worktree", "outer repository"])
def test_a_filter_is_not_run_wherever_it_is_defined(sandbox, place):
    sandbox.commit({"sub/a.txt": "a\n", ".gitattributes": "* filter=x\n"})
    mark, root = sandbox.home / "mark", sandbox.project
    definition = f'[filter "x"]\nclean = "touch {mark}; cat"\n'
    if place == "include":
        sandbox.write({".git/more": definition})
        sandbox.git("config", "include.path", "more")
    elif place == "config.worktree":
        sandbox.write({".git/config.worktree": definition})
        sandbox.git("config", "extensions.worktreeConfig", "true")
    else:
        sandbox.write({".git/config": (root / ".git/config").read_text() + definition, "sub/.git/config": "[core]\n"})
        root /= "sub"
    sandbox.write({"sub/a.txt": "b\n"})
    os.utime(sandbox.project / "sub/a.txt", (1, 1))
    with suppress(GitError):
        Repository(root, sandbox.env).run("status")
    assert not mark.exists()
    sandbox.git("status", cwd=root)
    assert mark.exists()


def test_uncommitted_paths_name_ignored_files_and_folders_only_on_request(sandbox):
    sandbox.commit({".gitignore": "*.log\nvendor\n", "a.txt": "a\n"})
    sandbox.write({"a.txt": "b\n", "new/b.txt": "", "logs/c.log": "", "vendor/d.txt": ""})
    changed, ignored = (
        [str(sandbox.project / name) for name in names.split()] for names in ("a.txt new/b.txt", "logs/c.log vendor")
    )
    assert list(repository(sandbox).uncommitted_paths(ignored=False)) == changed
    assert list(repository(sandbox).uncommitted_paths(ignored=True)) == changed + ignored


def test_uncommitted_paths_are_resolved_through_a_linked_root_and_a_folder_that_became_a_link(sandbox):
    sandbox.commit({"moved/a.txt": "a\n", "b.txt": "b\n"})
    sandbox.write({"b.txt": "edited\n"})
    (sandbox.project / "moved").rename(sandbox.project / "elsewhere")
    (sandbox.project / "moved").symlink_to("elsewhere")
    (link := sandbox.home / "link").symlink_to(sandbox.project)
    paths = [link / name for name in ("b.txt", "moved/a.txt", "elsewhere/a.txt", "moved")]
    expected = {str(path): str(real_entry(path)) for path in paths}
    assert Repository(link, sandbox.env).uncommitted_paths(ignored=True) == expected
