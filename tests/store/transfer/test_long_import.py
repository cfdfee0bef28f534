"""A long import stores what a plain one does, in the order of usefulness."""

import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from hindbrain_store import Memory
from hindbrain_store.base.workers import Workers
from hindbrain_store.transfer import intake
from tests.support import BLOG, RECORDED, SHOP, assistant, bash, user

START = datetime(2026, 1, 2, tzinfo=UTC)
TOKEN = "ghp_" + "a1B2" * 9
EVENTS = """SELECT r.id, s.session_id, kind, form, thread, position, standing, outcome, rewound, input, text
    FROM records r JOIN texts ON record = r.key JOIN sessions s ON s.key = r.session
    WHERE kind != 'summary' ORDER BY 1"""


class Killed(BaseException):
    pass


@pytest.fixture
def long(monkeypatch):
    monkeypatch.setattr(intake, "LONG_IMPORT_BYTES", 0)


def contents(home):
    with Memory.open(home) as memory:
        return memory._store.db.rows(EVENTS), memory.sessions()


def killed_when(is_time):
    def progress(activity, done, total):
        if is_time():
            raise Killed

    return progress


def session(client, day, records, project=SHOP, ended=None):
    name = client.transcript(records, project, at=START + timedelta(days=day))
    end = (START + timedelta(days=ended or day, hours=1)).timestamp()
    os.utime(client.path(name, project), (end, end))
    return name


def work(word):
    return [*user(f"Why is the {word} page slow?"), *bash("make", f"built {word}output"), *assistant("An index.")]


def test_it_stores_what_a_plain_import_does(tmp_path, monkeypatch):
    with Memory.open(tmp_path / "plain") as memory:
        plain = memory.import_paths(RECORDED / "transcripts")
    monkeypatch.setattr(intake, "LONG_IMPORT_BYTES", 0)
    for name, whole_bytes in (("shared", 1 << 30), ("streamed", 0)):
        monkeypatch.setattr(intake, "_WHOLE_BYTES", whole_bytes)
        with Memory.open(tmp_path / name) as memory:
            assert memory.import_paths(RECORDED / "transcripts") == plain
        assert contents(tmp_path / name) == contents(tmp_path / "plain")


def test_all_are_listed_and_this_projects_newest_is_searchable_first(long, client, memory, store):
    for day, word in enumerate(["cart", "login"]):
        session(client, day, work(word))
    session(client, 2, work("feed"), BLOG)
    with pytest.raises(Killed):
        memory.import_paths(project=SHOP, progress=killed_when(lambda: store.db.value("SELECT 1 FROM index_sizes")))
    assert [each.title.split()[3] for each in memory.sessions()] == ["feed", "login", "cart"]
    assert store.db.column("SELECT name FROM index_sizes") == ["talk_index"]
    assert [hit.preview for hit in memory.search("slow")] == ["Why is the login page slow?"]
    assert memory.browser.search("slow", None, limit=5, semantic=False).notices == [
        "Not searchable yet: tool output, and 2 sessions."
    ]
    memory.maintain()
    assert len(memory.search("slow", kinds=["prompt"])) == 3
    assert memory.search("feedoutput")


def test_a_later_record_has_a_higher_key_also_after_a_kill(long, client, memory, store):
    for day, word in enumerate(["cart", "login", "feed"]):
        session(client, day, work(word))
    with pytest.raises(Killed):
        memory.import_paths(progress=killed_when(lambda: memory.stats().prompts))
    client.hook("UserPromptSubmit", "live", prompt="And the basket page?")
    memory.import_paths()
    times = store.db.column("SELECT at FROM records WHERE kind != 'summary' ORDER BY key")
    assert len(times) == 10
    assert times == sorted(times)


@pytest.mark.parametrize(
    "opening", ["<no-recall> Bluebird", "Sell <private>Bluebird</private> now", f"Bluebird_TOKEN={TOKEN}"]
)
def test_a_listed_title_passes_the_filter(long, client, memory, opening):
    session(client, 0, user(opening))
    session(client, 1, work("cart"))
    with pytest.raises(Killed):
        memory.import_paths(progress=killed_when(lambda: True))
    assert len(memory.sessions()) == 2
    assert (TOKEN if TOKEN in opening else "Bluebird").encode() not in client.stored_bytes()


def test_a_fork_does_not_bring_in_the_summary_of_a_private_turn(long, client, memory):
    summary = user("Summary:\nThe codename is Bluebird.", isCompactSummary=True, uuid="summary")
    original = session(client, 0, [*user("<no-recall> Bluebird"), *assistant("Noted."), *work("cart"), *summary])
    fork = session(client, 0.0001, [*summary, *work("login")], ended=3)
    memory.import_paths()
    assert b"Bluebird" not in client.stored_bytes()
    assert {each.session_id for each in memory.sessions()} == {original, fork}


def test_what_was_erased_or_excluded_is_not_listed(long, client, memory, store):
    erased = session(client, 0, work("cart"))
    memory.import_paths()
    memory.forget([memory.sessions()[0].id])
    memory.purge([item.id for item in memory.trash()])
    client.transcript(work("cart"), session=erased)
    session(client, 1, work("feed"), BLOG)
    session(client, 2, work("login"))
    store.settings.exclude_projects = (BLOG,)
    with pytest.raises(Killed):
        memory.import_paths(progress=killed_when(lambda: True))
    assert len(memory.sessions()) == 1
    assert not any(word in client.stored_bytes() for word in (b"cart page", b"feed page", BLOG.encode()))


def test_a_listed_session_whose_file_has_gone_is_hidden_again(long, client, memory):
    gone = session(client, 0, work("cart"))
    session(client, 1, work("login"))
    with pytest.raises(Killed):
        memory.import_paths(progress=killed_when(lambda: True))
    client.path(gone).unlink()
    memory.maintain()
    assert [each.title for each in memory.sessions()] == ["Why is the login page slow?"]


@pytest.mark.parametrize("is_purged", [False, True])
def test_a_session_that_is_forgotten_before_it_is_read_stays_forgotten(long, client, memory, is_purged):
    session(client, 0, work("cart"))
    session(client, 1, work("login"))
    with pytest.raises(Killed):
        memory.import_paths(progress=killed_when(lambda: True))
    read, listed = memory.sessions()
    assert memory.browser.is_unread(listed.id)
    memory.forget([listed.id])
    if is_purged:
        memory.purge([listed.id])
    memory.maintain()
    assert [each.id for each in memory.sessions()] == [read.id]
    assert not memory.search("cart")
    if is_purged:
        assert b"cart page" not in client.stored_bytes()
    else:
        assert "cart page" in repr(memory.trash())
        memory.restore([listed.id])
        assert len(memory.events(listed.id)) == 3


def test_a_job_that_ends_its_child_is_handed_back():
    with Workers() as workers:
        assert list(workers.in_order(int, [("1", 0), ("x", 0)])) == [("1", 1), ("x", None)]


def test_a_script_that_imports_is_not_run_again(client, tmp_path):
    session(client, 0, work("cart"))
    script = tmp_path / "script.py"
    script.write_text(
        "from hindbrain_store import Memory\nfrom hindbrain_store.transfer import intake\n"
        "intake.LONG_IMPORT_BYTES = 0\nprint(Memory.open(None).import_paths().sessions)\n"
    )
    assert subprocess.run([sys.executable, script], capture_output=True, text=True).stdout == "1\n"
