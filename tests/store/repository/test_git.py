import pytest

from hindbrain_store.repository.git import Git
from hindbrain_store.repository.losses import lost, names_in
from tests.repositories import Checkout


@pytest.fixture
def shop(tmp_path):
    shop = Checkout(tmp_path / "shop")
    first = {"src/cart.py": "def add_line(): ...\ndef old_total(): ...\n", "legacy/tax/rates.py": "", "local.env": "A"}
    shop.commit("2026-01-10", "Begin", first)
    shop.commit("2026-02-10", "Drop the tax tables", {"legacy/tax/rates.py": None})
    shop.commit("2026-03-10", "Total once", {"src/cart.py": "def add_line(): ...\n", "NOTES.md": "old_total is gone"})
    return shop


@pytest.fixture
def trap(tmp_path):
    """A program that leaves a file beside itself when it is run."""
    program = tmp_path / "trap"
    program.write_text('#!/bin/sh\ntouch "$0.sprung"\n')
    program.chmod(0o755)
    return program


def test_the_log_gives_each_version_of_a_file(shop):
    git = Git(shop.root)
    (newest, [change]), (oldest, _) = git.log(paths=["src/cart.py"])
    assert (newest.id, newest.subject, oldest.at) == (git.head(), "Total once", 1768046400000)
    assert git.blobs([change.blob, "HEAD:no such", "HEAD:src"], 100) == {change.blob: b"def add_line(): ...\n"}
    assert git.blobs([change.blob], 5) == {}


def test_it_is_quiet_outside_a_repository_without_git_and_out_of_time(shop, tmp_path, monkeypatch):
    (shop.root / "src/.git").mkdir()
    assert Git(shop.root / "src").head() is None
    assert Git(Checkout(tmp_path / "empty").root).log() is None
    assert lost(Git(tmp_path), ["a/b.py", "old_total"]) == {}
    hurried = Git(shop.root, seconds=0)
    assert hurried.log() is None
    assert hurried.timed_out
    monkeypatch.setenv("PATH", str(tmp_path))
    assert Git(shop.root).head() is None


def test_it_runs_nothing_that_the_repository_configures(shop, trap):
    shop.commit("2026-04-10", "Attributes", {".gitattributes": "* diff=trap filter=trap\n"})
    signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n"
    signed = shop.git("cat-file", "commit", "HEAD").replace("\n\n", signature, 1)
    shop.git("update-ref", "HEAD", shop.git("hash-object", "-t", "commit", "-w", "--stdin", given=signed))
    shop.write({"src/cart.py": "changed\n"})
    programs = "core.fsmonitor core.pager diff.external diff.trap.textconv diff.trap.command filter.trap.clean"
    for name in [*programs.split(), "filter.trap.smudge", "gpg.program"]:
        shop.git("config", name, str(trap))
    shop.git("config", "log.showSignature", "true")
    shop.git("config", "format.pretty", "%G?")
    git = Git(shop.root)
    assert git.run("log", "-p")
    assert git.run("blame", "--", "src/cart.py")
    assert "old_total" in lost(git, ["old_total"])
    assert not trap.with_suffix(".sprung").exists()
    with pytest.raises(KeyError):
        git.run("status")


def test_a_partial_clone_fetches_nothing(shop, trap, tmp_path):
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "-q", "--filter=blob:none", shop.root.as_uri(), str(tmp_path / "clone"))
    shop.git("-C", str(tmp_path / "clone"), "config", "remote.origin.uploadpack", str(trap))
    assert Git(tmp_path / "clone").blobs(["HEAD~2:src/cart.py"], 100) == {}
    assert not trap.with_suffix(".sprung").exists()


def test_only_what_was_removed_is_lost(shop):
    shop.git("rm", "-q", "--cached", "local.env")
    shop.commit("2026-04-10", "Ignore it", {".gitignore": "local.env\n"})
    names = ["tax/rates.py", "legacy/", "old_total", "cart.py", "add_line", "never_had", "to/be/made.py", "local.env"]
    assert {name: commit.subject for name, commit in lost(Git(shop.root), names).items()} == {
        "tax/rates.py": "Drop the tax tables",
        "legacy/": "Drop the tax tables",
        "old_total": "Total once",
    }


def test_what_has_come_back_uncommitted_is_not_lost(shop):
    shop.write({"legacy/tax/rates.py": "def old_total(): ...\n"})
    assert lost(Git(shop.root), ["legacy/tax/rates.py", "old_total"]) == {}


def test_names_are_told_from_words():
    text = "In Node.js and/or GitHub, call `Cart.addLine()` from ./src/cart.py, see `tax_rates.py`; run `just test:ci`."
    assert names_in(text) == ["tax_rates.py", "src/cart.py", "addLine", "test:ci"]
