import shutil
import subprocess

import pytest

from hindbrain_store.base.projects import project_of
from tests.support import user


def git(folder, *arguments):
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "protocol.file.allow=always"]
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
        ("/gone/app-worktrees/fix", "/gone/app"),
        ("/gone/using-worktrees", "/gone/using-worktrees"),
        ("/home/zoe/.claude-worktrees/app/calm-otter/web", "/home/zoe/.claude-worktrees/app"),
        ("/home/zoe/.worktrees/app/fix", "/home/zoe/.worktrees/app"),
        ("/home/zoe/git-worktrees/app/fix", "/home/zoe/git-worktrees/app"),
        ("/home/zoe/.cursor/worktrees/app/fix", "/home/zoe/.cursor/worktrees/app"),
        ("c:/Users/Zoë/.claude-worktrees/app/fix", "C:\\Users\\Zoë\\.claude-worktrees\\app"),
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


def repository(folder, *options):
    folder.mkdir(parents=True)
    git(folder, "init", *options)
    git(folder, "commit", "--allow-empty", "-m", "Start")
    return folder


def worktree_of(checkout, folder):
    git(checkout, "worktree", "add", folder)
    return folder


def projects_of(*folders):
    return {project_of(str(folder)) for folder in folders}


@pytest.mark.parametrize(("bare", "project"), [("app.git", "app.git"), ("app/.bare", "app"), ("app/.git", "app")])
def test_a_bare_repository_and_its_worktrees_are_one_project(tmp_path, bare, project):
    git(tmp_path, "clone", "--bare", repository(tmp_path / "origin"), bare)
    trees = [worktree_of(tmp_path / bare, tmp_path / name) for name in ("one", "two")]
    assert projects_of(*trees, tmp_path / bare, tmp_path / bare / "refs") == {str(tmp_path / project)}


@pytest.mark.parametrize("place", ["vendor/lib", "worktrees/lib"])
def test_a_submodule_is_one_project_wherever_it_is_checked_out(tmp_path, place):
    app = repository(tmp_path / "app")
    git(app, "submodule", "add", repository(tmp_path / "lib"), place)
    git(app, "commit", "-m", "Add the library")
    of_app = worktree_of(app, tmp_path / "app-fix")
    git(of_app, "submodule", "update", "--init")
    of_library = worktree_of(app / place, tmp_path / "lib-fix")
    of_copy = worktree_of(of_app / place, tmp_path / "copy-fix")
    assert projects_of(app / place, of_app / place, of_library, of_copy) == {str(app / place)}
    assert projects_of(app, of_app) == {str(app)}


def test_a_worktree_may_point_back_by_a_relative_path(tmp_path):
    tree = worktree_of(repository(tmp_path / "app"), tmp_path / "fix")
    (tree / ".git").write_bytes(b"gitdir: ../app/.git/worktrees/fix\r\n")
    assert projects_of(tree) == {str(tmp_path / "app")}


@pytest.mark.parametrize("order", [("app", "fix"), ("fix", "app")])
def test_a_checkout_whose_git_folder_is_apart_shares_a_project_with_its_worktree(client, memory, tmp_path, order):
    worktree_of(repository(tmp_path / "app", "--separate-git-dir", tmp_path / "kept.git"), tmp_path / "fix")
    for name in order:
        client.transcript(user("weigh the parcels"), str(tmp_path / name))
        memory.import_paths()
    assert [len(memory.search("parcels", project=tmp_path / name, kinds=["prompt"])) for name in order] == [2, 2]


def test_a_deleted_worktree_does_not_fall_to_a_repository_above_it(tmp_path):
    repository(tmp_path / "code")
    app = repository(tmp_path / "code" / "app")
    assert projects_of(tmp_path / "code" / "app.worktrees" / "fix") == {str(app)}


def test_a_deleted_desktop_worktree_joins_only_a_repository_that_knows_it(tmp_path):
    group = tmp_path / ".claude-worktrees" / "app"
    app = repository(tmp_path / "a" / "app")
    worktree_of(app, group / "living")
    ours = worktree_of(app, group / "ours")
    theirs = worktree_of(repository(tmp_path / "b" / "app"), group / "theirs")
    shutil.rmtree(ours)
    shutil.rmtree(theirs)
    assert (project_of(str(ours)), project_of(str(theirs))) == (str(app), str(group))


def test_a_project_stored_under_another_spelling_is_found_and_added_to(client, store, memory):
    with store.db.transaction():
        store.project_key("c:\\dev\\shop")
    for folder in ("C:\\dev\\shop", "c:/Dev/shop"):
        client.transcript(user("weigh the parcels"), folder)
    memory.import_paths()
    assert [found.project for found in memory.sessions(project="C:\\dev\\shop")] == ["c:\\dev\\shop"] * 2


def test_linked_project_folders_are_read_once_and_loops_end(client, memory, tmp_path):
    folder = client.path(client.transcript(user("weigh the parcels"))).parent
    synced = folder.rename(tmp_path / "synced")
    folder.symlink_to(synced)
    (folder.parent / "again").symlink_to(synced)
    (folder.parent / "itself").symlink_to(folder.parent / "itself")
    (folder.parent / "up").symlink_to(tmp_path)
    (synced / "back").symlink_to(folder.parent)
    (tmp_path / "stray.jsonl").write_text("not a transcript\n")
    result = memory.import_paths()
    assert (result.sessions, result.problems) == (1, [])
