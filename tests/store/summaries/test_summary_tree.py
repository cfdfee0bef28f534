import tempfile
from collections import Counter
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindbrain_store.base.errors import InvalidInputError, NotFoundError, OutOfDateError
from hindbrain_store.base.times import to_millis
from hindbrain_store.database.store import Store, no_progress
from hindbrain_store.memory import Memory
from hindbrain_store.summaries import leaves
from hindbrain_store.summaries.leaves import summarise_changed
from hindbrain_store.summaries.reading import branches
from tests.histories import FIRST_WEEK, days_ago, roots, small_sessions, tables_holding, take_in
from tests.support import BLOG, SHOP, Client, assistant, bash, tool, user


def only_leaves(memory):
    return [each for each in memory.summaries() if not each.depth]


def leaf_about(memory, word):
    return next(each for each in memory.summaries() if not each.depth and word in each.text)


def built(client, title, branch, files, day=0):
    plan = tool("ExitPlanMode", {"plan": f"# Plan: {title}"})
    edits = [r for n in range(files) for r in tool("Edit", {"file_path": f"{SHOP}/{branch}/{n}.py"}, "done")]
    records = [{**record, "gitBranch": branch} for record in user("ok let's keep going") + plan + edits]
    client.transcript(records, at=FIRST_WEEK + timedelta(days=day))


def test_a_leaf_leads_with_what_the_work_came_to(memory, client):
    client.transcript(
        user("Hey Claude, can you please add refunds to the ledger service")
        + assistant("Let me look at the ledger.")
        + tool("Edit", {"file_path": f"{SHOP}/ledger/refunds.py"}, "done")
        + user("ok let's keep going")
        + bash("git commit -m 'Add refunds'", "[main 1a2b3c4] Add refunds\n 1 file changed")
        + bash("git commit -m 'Fix lint'")
        + assistant("Perfect! Refunds now post to the ledger."),
        at=days_ago(2),
    )
    take_in(memory, client)
    assert memory.summaries()[0].text.splitlines() == [
        "Committed: Add refunds · and 1 more",
        "Asked: add refunds to the ledger service",
        "Ended: Refunds now post to the ledger.",
        "Files: ledger/refunds.py",
        "Branch: main",
    ]


def test_the_clients_recap_says_how_it_ended(memory, client):
    recap = [{"type": "system", "subtype": "away_summary", "content": "Moved carts to Redis. Next: load test it."}]
    client.transcript(user("move the carts out of Postgres") + assistant("Done.") + recap, at=days_ago(2))
    take_in(memory, client)
    assert "Ended: Moved carts to Redis. Next: load test it." in memory.summaries()[0].text


def test_a_week_names_what_was_built_with_the_largest_first_and_no_talk(memory, client):
    built(client, "Mend the coupon form", "coupons", 1)
    built(client, "Refunds in the ledger", "refunds", 9)
    built(client, "Refunds in the ledger, again", "refunds", 2)
    built(client, "Address review feedback", "refunds", 20)
    client.transcript(user("what does this error mean") + assistant("Nothing much."), at=FIRST_WEEK)
    take_in(memory, client)
    assert roots(memory)[0].text.splitlines() == [
        "Week of 3 Mar 2025: 5 sessions",
        "- Refunds in the ledger (refunds)",
        "- Mend the coupon form (coupons)",
        "Areas: refunds · coupons",
    ]


def test_a_latecomer_joins_its_week_and_the_owners_wording_stays(memory, client):
    built(client, "Mend the coupon form", "coupons", 1)
    built(client, "Refunds in the ledger", "refunds", 2)
    take_in(memory, client)
    [week] = roots(memory)
    memory.edit_summary(week.id, "Money week.")
    built(client, "Export orders as CSV", "export", 3, day=1)
    take_in(memory, client)
    assert [(each.id, each.text, len(each.sources)) for each in roots(memory)] == [(week.id, "Money week.", 3)]
    assert "Export orders" in memory.draft_rewrite(week.id).new


def test_a_week_is_not_condensed_until_it_has_ended(store, memory, client):
    small_sessions(client, 2)
    now = to_millis(FIRST_WEEK + timedelta(days=1))
    store.now = lambda: now
    take_in(memory, client)
    assert [each.depth for each in roots(memory)] == [0, 0]
    store.now = lambda: now + 7 * 86_400_000
    memory.maintain()
    assert [each.depth for each in roots(memory)] == [1]


def test_condensations_of_format_1_give_way_to_periods_unless_a_person_worded_them(store, memory, client):
    small_sessions(client, 32)
    take_in(memory, client)
    [top] = roots(memory)
    memory.edit_summary(top.sources[0], "The heron weeks.")
    store.db.run("UPDATE summaries SET period = ''")
    memory.maintain()
    [month] = roots(memory)
    assert month.text.startswith("March 2025: 32 sessions\n- The heron weeks.")
    assert (month.sources[0], len(month.sources)) == (top.sources[0], 4)
    assert store.db.value("SELECT count(*) FROM summaries WHERE depth AND period = ''") == 1


def test_a_long_session_is_cut_at_turns_and_keeps_its_leaves_as_it_grows(memory, client):
    def turns(numbers):
        return [r for n in numbers for r in user(f"rework the module number {n}") + bash("make", "word " * 4000)]

    session = client.transcript(turns(range(12)), at=days_ago(30))
    take_in(memory, client)
    before = only_leaves(memory)
    assert [each.events for each in before] == [8, 8, 8]
    assert all(18_000 < each.source_tokens < 22_000 for each in before)
    client.transcript(turns([12]), session=session, at=days_ago(2))
    take_in(memory, client)
    assert [(each.id, each.text) for each in only_leaves(memory)[1:]] == [(each.id, each.text) for each in before]


def test_a_live_sessions_last_32_messages_wait_until_it_is_quiet(store, memory, client):
    session = client.transcript([r for n in range(20) for r in user(f"step {n} of the work") + assistant(f"Did {n}.")])
    take_in(memory, client)
    events = [event.id for event in memory.events(session)]
    assert [each.sources for each in memory.summaries()] == [events[:8]]
    later = store.now() + leaves.LIVE_MS
    store.now = lambda: later
    memory.maintain()
    assert [each.sources for each in memory.summaries()] == [events]


def test_pieces_of_work_condense_into_weeks_and_months_within_a_project(memory, client):
    small_sessions(client, 33)
    small_sessions(client, 1, BLOG)
    take_in(memory, client)
    assert Counter(each.depth for each in memory.summaries()) == {0: 34, 1: 4, 2: 1}
    newest, top = roots(memory, SHOP)
    assert (newest.depth, top.depth, top.descendants, top.events) == (0, 2, 36, 64)
    assert top.text.startswith("March 2025: 32 sessions\nLooked into: add the topic0x")


def test_an_edit_reaches_the_summaries_above_and_can_be_undone(memory, client):
    small_sessions(client, 8)
    take_in(memory, client)
    before, leaf = memory.summaries(), leaf_about(memory, "topic3x")
    memory.edit_summary(leaf.id, "Rebuilt the heron exporter. It works.")
    assert "heron" in roots(memory)[0].text and memory.search("heron", kinds=["summary"])
    memory.undo()
    assert memory.show(leaf.id).text == leaf.text
    memory.maintain()
    assert memory.summaries() == before


def test_forgotten_words_leave_edits_at_every_depth_return_on_restore_and_go_for_good_on_purge(store, memory, client):
    small_sessions(client, 32)
    take_in(memory, client)
    leaf, [top] = leaf_about(memory, "topic0x"), roots(memory)
    for summary in (leaf, top):
        memory.edit_summary(summary.id, "An early draft about topic0x.")
        memory.edit_summary(summary.id, "All about TOPIC0X.")
    memory.transplant(leaf.id, to=BLOG)
    memory.forget(leaf.sources)
    assert "topic0x" not in str(memory.summaries()).lower()
    memory.undo()
    assert memory.show(top.id).text == memory.show(leaf.id).text == "All about TOPIC0X."
    memory.forget(leaf.sources)
    assert memory.purge(leaf.sources).verified
    assert tables_holding(store, "topic0x") | tables_holding(store, "TOPIC0X") == set()


def test_the_words_of_a_trashed_condensation_leave_those_above_it_at_once(store, memory, client):
    small_sessions(client, 32)
    take_in(memory, client)
    [top] = roots(memory)
    memory.edit_summary(top.sources[0], "The heron project came first.")
    assert "heron" in memory.show(top.id).text
    memory.edit_summary(top.id, "Mostly the heron project.")
    memory.forget(top.sources[:1])
    assert "heron" not in str(memory.summaries()) + memory.show(top.id).text
    memory.purge(top.sources[:1])
    assert tables_holding(store, "heron") == set()
    memory.maintain()
    assert "topic0x" in memory.show(top.id).text and len(roots(memory)[0].sources) == 11


def test_a_purged_summary_does_not_return(memory, client):
    small_sessions(client, 9)
    take_in(memory, client)
    [month] = roots(memory)
    doomed = [month.id, *month.sources]
    memory.forget(doomed)
    memory.purge(doomed)
    memory.maintain()
    memory.condense()
    assert [each.depth for each in memory.summaries()] == [0] * 8
    assert "topic8x" not in str(memory.summaries())


def test_a_dissolved_summary_stays_apart_until_a_person_asks(memory, client):
    small_sessions(client, 8)
    take_in(memory, client)
    [top] = roots(memory)
    assert memory.dissolve(top.id) == top.sources
    memory.maintain()
    assert len(roots(memory)) == 8 and top.id not in [hit.id for hit in memory.search("topic3x")]
    memory.undo()
    assert roots(memory) == [top]
    memory.dissolve(top.id)
    assert (memory.condense(), roots(memory)) == (1, [top])
    with pytest.raises(InvalidInputError, match="cannot be dissolved"):
        memory.dissolve(top.sources[0])


def test_a_transplant_moves_the_branch_and_can_be_undone(memory, client):
    small_sessions(client, 32)
    take_in(memory, client)
    before, [top] = memory.summaries(), roots(memory)
    assert memory.transplant(top.sources[0], to=BLOG) == 9
    memory.maintain()
    assert [each.id for each in roots(memory, BLOG)] == top.sources[:1]
    assert "topic0x" not in str(memory.summaries(project=SHOP))
    memory.undo()
    memory.maintain()
    assert memory.summaries() == before


def test_a_rewrite_is_refused_if_the_summary_changed_meanwhile(memory, client):
    small_sessions(client, 1)
    take_in(memory, client)
    [leaf] = memory.summaries()
    memory.edit_summary(leaf.id, "Mine.")
    draft = memory.draft_rewrite(leaf.id)
    assert (draft.old, draft.new) == ("Mine.", leaf.text)
    memory.forget(leaf.sources[:1])
    with pytest.raises(OutOfDateError):
        memory.accept_rewrite(draft)


def test_sessions_that_keep_failing_are_set_aside_until_a_retry(memory, client, monkeypatch):
    small_sessions(client, 3)
    real, tries = leaves.summarise, []

    def faulty(found, *rest, **options):
        if "topic1x" in found.asked:
            tries.append(1)
            raise ValueError(found.asked)
        return real(found, *rest, **options)

    monkeypatch.setattr(leaves, "summarise", faulty)
    take_in(memory, client)
    for _ in range(4):
        memory.maintain()
    [problem] = memory.summary_problems()
    assert (len(tries), len(only_leaves(memory)), problem.kind) == (3, 2, "set aside")
    assert "topic1x" not in problem.detail
    monkeypatch.setattr(leaves, "summarise", real)
    assert memory.repair_summaries() == [problem]
    assert (len(only_leaves(memory)), memory.summary_problems()) == (3, [])


def test_a_new_summariser_redoes_old_summaries_a_batch_at_a_time(store, memory, client, monkeypatch):
    small_sessions(client, 5)
    take_in(memory, client)
    old = leaves.SUMMARISER_VERSION
    monkeypatch.setattr(leaves, "SUMMARISER_VERSION", old + 1)

    def two_only(activity, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        summarise_changed(store, two_only)
    assert [each.version - old for each in only_leaves(memory)] == [1, 1, 0, 0, 0]
    summarise_changed(store, no_progress)
    assert {each.version for each in only_leaves(memory)} == {old + 1}


def test_repair_mends_broken_links(store, memory, client):
    small_sessions(client, 2)
    take_in(memory, client)
    first, second = only_leaves(memory)
    store.db.run("UPDATE summaries SET parent = 9999 WHERE sources LIKE ?", f"%{first.sources[0]}%")
    store.db.run("DELETE FROM records WHERE id = ?", second.sources[1])
    assert {each.id for each in memory.repair_summaries()} == {first.id, second.id}
    assert memory.summary_problems() == []
    memory.undo()
    assert [each.id for each in memory.summary_problems()] == [first.id]


@pytest.fixture(scope="module")
def seed(tmp_path_factory):
    client = Client(tmp_path_factory.mktemp("seed"))
    small_sessions(client, 35)
    with Memory.open(client.home) as memory:
        memory.import_paths([client.config])
    return (client.home / "memory.db").read_bytes()


ACTIONS = "condense dissolve forget forget_session trash purge repair transplant edit undo grow maintain".split()


@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 10_000)), min_size=4, max_size=14))
def test_every_summarised_event_is_under_one_root_whatever_is_done(seed, steps):
    with tempfile.TemporaryDirectory() as folder:
        client = Client(Path(folder))
        client.home.mkdir()
        (client.home / "memory.db").write_bytes(seed)
        with Store(str(client.home)) as store:
            for action, pick in steps:
                try:
                    act(store, client, action, pick)
                except (InvalidInputError, NotFoundError, OutOfDateError):
                    continue
                check_tree(store)


def act(store, client, action, pick):
    memory = Memory(store)

    def any_of(query):
        found = store.db.column(f"{query} ORDER BY r.at, r.key")
        return found[pick % len(found)] if found else "nothing"

    summaries = "SELECT id FROM records r JOIN summaries ON record = key WHERE NOT trashed"
    summary = any_of(f"{summaries} AND depth >= {pick % 3}")
    match action:
        case "condense":
            memory.condense()
        case "dissolve":
            memory.dissolve(any_of(f"{summaries} AND depth"))
        case "forget":
            memory.forget([any_of("SELECT id FROM records r WHERE kind IN ('prompt', 'reply')")])
        case "forget_session":
            memory.forget([any_of("SELECT s.id FROM records r JOIN sessions s ON s.key = session")])
        case "trash":
            memory.forget([summary])
        case "purge":
            memory.purge([item.id for item in memory.trash()[pick % 2 :]])
        case "repair":
            memory.repair_summaries()
        case "transplant":
            memory.transplant(summary, to=(BLOG, SHOP)[pick % 2])
        case "edit":
            memory.edit_summary(summary, f"Wording {pick}.")
        case "undo":
            memory.undo()
        case "grow":
            small_sessions(client, 6)
            memory.import_paths([client.config])
        case "maintain":
            summarise_changed(store, no_progress)


def check_tree(store):
    by_id = {each.id: each for each in Memory(store).summaries()}

    def events_under(node):
        return (
            [event for source in node.sources for event in events_under(by_id[source])] if node.depth else node.sources
        )

    reached = Counter(event for node in by_id.values() if not node.parent for event in events_under(node))
    # The only live events that may be missing are those whose own leaf a person threw away.
    expected = store.db.column(
        "SELECT id FROM records e WHERE kind IN ('prompt', 'reply') AND NOT trashed AND session NOT IN"
        " (SELECT session FROM purged_leaves UNION SELECT session FROM records WHERE kind = 'summary' AND trashed = 1"
        " AND session IS NOT NULL)"
    )
    assert reached == Counter(expected)
    shown = {child: parent for parent, below in branches(store, None).items() for child in below}
    assert shown == {each.id: each.parent for each in by_id.values()}


def test_a_live_session_is_not_summarised_again_until_it_changes(memory, client):
    turns_so_far = [record for n in range(20) for record in user(f"step {n} of the work") + assistant(f"Did {n}.")]
    session = client.transcript(turns_so_far)
    take_in(memory, client)

    def activities():
        seen = set()
        memory.maintain(progress=lambda activity, *_: seen.add(activity))
        return seen

    assert "Summarising" not in activities()
    client.transcript(user("one more step of the work") + assistant("Did that too."), session=session)
    assert "Summarising" in activities()
    assert "Summarising" not in activities()


@pytest.mark.parametrize(
    "text",
    ["<no-recall> the door code", "<private>the door code</private>", " ", pytest.param("x" * 20_001, id="long")],
)
def test_a_wording_that_may_not_be_stored_leaves_the_summary_as_it_was(memory, client, text):
    small_sessions(client, 1)
    take_in(memory, client)
    before = memory.summaries()
    with pytest.raises(InvalidInputError, match="A summary"):
        memory.edit_summary(before[0].id, text)
    assert memory.summaries() == before
