import pytest

from hindbrain_store.base.errors import HindbrainError
from hindbrain_store.base.paths import read_faults
from hindbrain_store.facts.writing import claim
from hindbrain_store.forgetting.retention import GRACE_MS, HALF_LIFE_MS, NOTICE, SECONDS, _Sweeper, decayed
from hindbrain_store.ledger.derivers import follow_session
from tests.histories import REFUSED, days_ago, take_in
from tests.support import SHOP, assistant, bash, user

OUTPUT = "compiling the walrus module\n" * 1500


def history(memory, client, count, calls=("make",)):
    """Oldest first."""
    sessions = [
        client.transcript(
            user(f"build release number {n} for staging")
            + [record for command in calls for record in bash(command, OUTPUT)]
            + assistant("Built. " * 200),
            at=days_ago(count + 1 - n),
        )
        for n in range(count)
    ]
    take_in(memory, client)
    return sessions


def evicted(memory, session):
    return [event.text.startswith(NOTICE) for event in memory.events(session) if event.kind == "tool"]


def test_relevance_halves_in_90_days_down_to_a_floor():
    assert [decayed(0.8, n * HALF_LIFE_MS) for n in (-1, 0, 1, 2, 9)] == [0.8, 0.8, 0.4, 0.2, 0.05]


def test_old_sessions_keep_their_detail_unless_the_setting_says_otherwise(store, memory, client):
    sessions = history(memory, client, 24)
    assert memory.sweep().evicted == 0
    summaries = memory.summaries()
    evidence, trashed = (memory.events(session)[1].id for session in sessions[:2])
    claim(store, "The walrus is compiled", SHOP, actor="agent", origin="agent", quote="walrus", event_id=evidence)
    memory.forget([trashed])
    store.settings.evict_old_tool_output = True
    assert memory.maintain() == []
    entry = memory.log()[0]
    with pytest.raises(HindbrainError, match="cannot be undone"):
        memory.undo(entry.id)
    memory.restore([trashed])
    assert [n for n, session in enumerate(sessions) if evicted(memory, session) == [True]] == [2, 3]
    assert (entry.action, len(entry.targets)) == ("evict", 2) and "routine" in entry.reason
    assert memory.summaries() == summaries and memory.events(sessions[2])[2].text.count("Built.") == 200
    assert len(memory.search("walrus", kinds=["tool"], limit=50)) == 22


def test_what_was_derived_can_be_made_again_after_eviction(store, memory, client):
    client.transcript(
        user("run the migrations and commit")
        + bash("alembic upgrade head", OUTPUT + REFUSED, failed=True)
        + bash("docker compose up -d db", OUTPUT)
        + bash("alembic upgrade head", OUTPUT)
        + bash("git commit -am x", OUTPUT + "[main 1a2b3c4] Migrate"),
        at=days_ago(2),
    )
    take_in(memory, client)
    before = memory.summaries(), memory.lessons()
    store.settings.keep_sessions, store.settings.evict_old_tool_output = 0, True
    assert memory.sweep().evicted == 4
    with store.db.transaction():
        follow_session(store, 1)
    assert (memory.summaries(), memory.lessons()) == before and before[1]


def test_the_size_limit_warns_a_day_ahead_then_evicts_the_least_relevant_first(store, memory, client):
    sessions = history(memory, client, 45, ("ls -R", "git commit -am x"))
    store.settings.max_store_mb = int(memory.storage().used / 1e6)
    for _ in range(2):
        assert memory.maintain() == []
    assert ["raise max_store_mb" in message for _, _, message in read_faults(store.home)] == [True]
    assert not any(any(evicted(memory, session)) for session in sessions)
    tomorrow = store.now() + GRACE_MS
    store.now = lambda: tomorrow
    assert memory.maintain() == []
    state, order = memory.storage(), [evicted(memory, session) for session in sessions]
    assert state.used < state.limit and state.last_sweep.level in ("firm", "urgent")
    gone = [listing for listing, _ in order[:25]] + [commit for _, commit in order[:25]]
    assert gone == sorted(gone, reverse=True) and gone[0] and not gone[-1]
    assert order[25:] == [[False, False]] * 20


def test_a_sweep_that_runs_out_of_time_is_followed_by_a_harder_one(store, memory, client, monkeypatch):
    history(memory, client, 23)
    store.settings.evict_old_tool_output = True
    monkeypatch.setitem(SECONDS, "routine", 0)
    sweeps = [memory.sweep() for _ in range(3)]
    assert [(each.level, each.evicted, each.finished) for each in sweeps] == [
        ("routine", 1, False),
        ("firm", 2, True),
        ("routine", 0, True),
    ]


def test_a_failing_step_does_not_stop_the_next_and_a_limit_out_of_reach_is_said(store, memory, client, monkeypatch):
    history(memory, client, 30)
    store.settings.evict_old_tool_output, store.settings.max_store_mb = True, 1
    monkeypatch.setattr(_Sweeper, "evict_old_sessions", lambda _: 1 / 0)
    sweep = memory.sweep()
    assert (sweep.level, sweep.evicted) == ("urgent", 10)
    assert "ZeroDivisionError" in sweep.problems[0] and "never evicted" in sweep.problems[1]


def test_compact_gives_space_back(store, memory, client):
    history(memory, client, 12)
    store.db.run("UPDATE texts SET text = '' WHERE input IS NOT NULL")
    assert client.ask("compact")["freed"] > 400_000
    assert client.ask("retention")["reclaimable"] == 0
    assert (client.home / "memory.db").stat().st_size == memory.storage().used
    assert memory.search("staging")
