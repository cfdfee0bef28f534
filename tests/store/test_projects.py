import subprocess

import pytest

from hindbrain_store.projects import project_of
from tests.support import user


def git(folder, *arguments):
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def test_sub_folders_and_worktrees_share_a_project_and_namesakes_do_not(client, memory, tmp_path):
    app, namesake, worktree = tmp_path / "a" / "app", tmp_path / "b" / "app", tmp_path / "elsewhere"
    for folder in (app, namesake):
        (folder / "web").mkdir(parents=True)
        git(folder, "init")
    git(app, "commit", "--allow-empty", "-m", "Start")
    git(app, "worktree", "add", worktree)
    for folder in (app, app / "web", worktree, namesake):
        client.transcript(user("go"), str(folder))
    memory.import_paths()
    assert (len(memory.sessions(project=worktree)), len(memory.sessions(project=namesake))) == (3, 1)


@pytest.mark.parametrize(
    ("folder", "project"),
    [
        ("/gone/app/.claude/worktrees/fix", "/gone/app"),
        ("/gone/app.worktrees/fix/web", "/gone/app"),
        ("/gone/app/", "/gone/app"),
        ("C:\\Users\\Zoë\\app\\.worktrees\\fix", "C:\\Users\\Zoë\\app"),
    ],
)
def test_folders_that_are_gone(folder, project):
    assert project_of(folder) == project


def test_a_repository_in_the_home_folder_swallows_nothing(tmp_path):
    (tmp_path / ".git").mkdir()
    assert project_of(str(tmp_path / "notes")) == str(tmp_path / "notes")


def test_the_first_folder_fixes_the_project(client, memory):
    client.transcript(user("go") + user("on", cwd="/somewhere/else"))
    client.transcript(user("lost", cwd=None), "/no/path")
    memory.import_paths()
    assert {found.project for found in memory.sessions()} == {"/home/dev/shop", "unlinked:-no-path"}


def test_namesakes_are_told_apart(store):
    paths = "/home/ann/work/cli", "/home/bob/work/cli", "/home/ann/play/cli", "/home/ann/work/client"
    with store.db.transaction():
        for path in paths:
            store.project_key(path)
    assert list(map(store.project_label, paths)) == ["/home/ann/work/cli", "bob/…/cli", "play/cli", "client"]
