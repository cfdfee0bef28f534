import os
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import apsw
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from hindbrain_store import HindbrainError, InvalidInputError, Memory, NotFoundError, OutOfDateError
from hindbrain_store.forgetting.trash import whole_project
from tests.support import BLOG, SHOP, Client, assistant, bash, user

WORD = "quillfeatherx"
YESTERDAY = datetime.now(UTC) - timedelta(hours=20)


@pytest.fixture
def session(client, memory):
    turns = user(f"We always use {WORD} for billing.") + bash(f"ping {WORD}", "up") + assistant(f"Noted: {WORD}.")
    session = client.transcript(turns + user("now tidy the marigold module") + assistant("Tidied."), at=YESTERDAY)
    client.transcript(user(f"mention {WORD} in a post"), BLOG, at=datetime(2026, 3, 4, tzinfo=UTC))
    memory.import_paths()
    memory.maintain()
    return session


def visible(memory, project=SHOP):
    reads = (memory.sessions, memory.facts, memory.summaries, memory.context, memory.proposals)
    return (str([read(project=project) for read in reads]) + str(memory.search(WORD, project=project))).lower()


def forget_word(memory, project=SHOP):
    return [item.id for item in memory.forget(item.id for item in memory.containing(WORD.upper(), project=project))]


def read_again(client, memory):
    for path in client.config.rglob("*.jsonl"):
        path.write_text("\n" + path.read_text())
    memory.import_paths()
    memory.maintain()


def test_what_is_forgotten_leaves_every_view_stays_gone_and_can_come_back(session, client, memory):
    ids = forget_word(memory)
    assert WORD not in visible(memory)
    assert WORD in visible(memory, BLOG)
    read_again(client, memory)
    assert WORD not in visible(memory)
    assert [each.title for each in memory.sessions(project=SHOP)] == ["now tidy the marigold module"]
    memory.restore(ids)
    assert WORD in str(memory.summaries(project=SHOP))


def test_the_preview_names_what_else_is_touched_and_changes_nothing(session, memory):
    [prompt] = memory.containing(WORD, project=SHOP, filters="kind:prompt")
    log, effects = memory.log(), memory.effects([prompt.id])
    assert effects.hidden == [fact.id for fact in memory.facts(project=SHOP)] != []
    assert effects.rebuilt == [summary.id for summary in memory.summaries(project=SHOP)] != []
    assert (memory.log(), memory.trash()) == (log, [])


def test_choosing_is_never_fuzzy(session, memory):
    assert memory.containing(WORD + "s") == []
    assert [item.project for item in memory.containing(filters="since:2026-03-01 until:2026-03-04")] == [BLOG]
    for text, filters in ((" ", ""), (None, "billing"), (None, "kind:promt"), (None, "kind:")):
        with pytest.raises(InvalidInputError):
            memory.containing(text, filters=filters)


def test_a_forgotten_session_takes_its_later_events_with_it(session, client, memory):
    memory.forget([session], reason="a client's data")
    client.transcript(user("one more thing"), session=session)
    memory.maintain()
    [item] = memory.trash()
    assert (item.kind, item.actor, item.reason) == ("session", "person", "a client's data")
    assert memory.stats(project=SHOP).prompts == 0
    memory.restore([item.batch])
    assert memory.stats(project=SHOP).prompts == 3


def test_a_whole_project_is_forgotten_by_command(session, client, memory):
    memory.remember("I write British English")
    client.run("forget", "--everything", "--project", SHOP, "--yes")
    assert [each.project for each in memory.sessions()] == [BLOG]
    assert [fact.text for fact in memory.facts(project=SHOP)] == ["I write British English"]


def test_undo_goes_back_one_action_at_a_time_and_refuses_a_changed_target(memory):
    old = memory.remember("We deploy to Heroku", project=SHOP)
    new = memory.remember("We deploy to Hetzner", replaces=old.id)
    memory.forget([new.id])
    assert memory.facts() == []
    with pytest.raises(OutOfDateError):
        memory.undo(memory.log()[1].id)
    assert [(memory.undo().action, len(memory.facts())) for _ in range(3)] == [
        ("forget", 1),
        ("edit", 1),
        ("remember", 0),
    ]
    with pytest.raises(NotFoundError, match="nothing to undo"):
        memory.undo()


def test_a_purge_erases_the_bytes_and_nothing_brings_them_back(session, embeddings, client, memory):
    memory.remember(f"Refunds go through {WORD}", project=SHOP)
    memory.remember(f"Refunds always go through {WORD}", project=SHOP)
    memory.maintain()
    memory.backup()
    receipt = memory.purge(forget_word(memory, None))
    assert (receipt.verified, receipt.pending) == (True, False)
    assert any(str(client.path(session)) in copy for copy in receipt.out_of_reach)
    assert WORD[3:].encode() not in client.stored_bytes()
    read_again(client, memory)
    assert WORD[3:].encode() not in client.stored_bytes()
    assert "marigold" in visible(memory)
    with pytest.raises(InvalidInputError, match="a purge is final"):
        memory.undo()


def test_a_purged_session_does_not_return(session, client, memory):
    memory.purge(item.id for item in memory.forget([session]))
    read_again(client, memory)
    assert memory.sessions(project=SHOP) == memory.facts(project=SHOP) == []
    assert b"marigold" not in client.stored_bytes()


def test_what_a_hook_stored_stays_purged_when_the_transcript_arrives(client, memory):
    client.hook("UserPromptSubmit", "live", prompt=f"about {WORD}", prompt_id="one")
    memory.purge(forget_word(memory))
    client.transcript(user(f"about {WORD}"), session="live")
    memory.maintain()
    assert WORD[3:].encode() not in client.stored_bytes()


def test_only_the_trash_can_be_purged(memory):
    fact = memory.remember("Refunds need approval")
    with pytest.raises(InvalidInputError, match="not in the trash"):
        memory.purge([fact.id])


def test_erasure_is_pending_while_a_reader_holds_the_log(session, client, memory, store):
    ids, reader = forget_word(memory, None), apsw.Connection(store.db.path)
    reader.execute("BEGIN; SELECT count(*) FROM texts").fetchall()
    receipt = memory.purge(ids)
    assert (receipt.pending, receipt.verified) == (True, False)
    reader.close()
    memory.maintain()
    assert WORD[3:].encode() not in client.stored_bytes()


NAMES = st.sampled_from(["aardvark", "bandicoot", "capybara"])


class AnyOrder(RuleBasedStateMachine):
    """Whatever is done in whatever order, the trash is out of sight and undo is exact."""

    def __init__(self):
        super().__init__()
        self.client = Client(Path(tempfile.mkdtemp(dir=os.environ["HOME"])))
        self.memory = Memory.open(self.client.home)
        self.before_last_action = None

    def teardown(self):
        self.memory.close()

    def state(self):
        return {fact.id for fact in self.memory.facts()}, self.memory.stats().prompts

    def act(self, action, *arguments, **options):
        before, log = self.state(), self.memory.log()
        action(*arguments, **options)
        if self.memory.log() != log:
            self.before_last_action = before

    @rule(name=NAMES, ending=st.sampled_from(["", ", always"]))
    def remember(self, name, ending):
        self.memory.remember(f"Feed the {name} at noon{ending}", project=SHOP)
        self.before_last_action = None

    @rule(name=NAMES)
    def import_a_session(self, name):
        self.client.transcript(user(f"look at the {name}") + assistant("Looked."), at=YESTERDAY)
        trash = self.memory.trash()
        self.memory.import_paths([self.client.config])
        self.before_last_action = None
        assert self.memory.trash() == trash

    @rule(name=NAMES)
    def forget(self, name):
        self.act(self.memory.forget, [item.id for item in self.memory.containing(name)])
        assert name not in str(
            [self.memory.sessions(), self.memory.summaries(), self.memory.facts(), self.memory.search(name)]
        )

    @rule(count=st.integers(1, 3))
    def restore(self, count):
        self.act(self.memory.restore, [item.id for item in self.memory.trash()[:count]])

    @rule()
    def approve(self):
        self.act(self.memory.approve, [each.id for each in self.memory.audit()])

    @precondition(lambda self: self.before_last_action)
    @rule()
    def undo_is_exact(self):
        self.memory.undo()
        assert self.state() == self.before_last_action
        self.before_last_action = None

    @rule()
    def undo_is_whole_or_nothing(self):
        before, self.before_last_action = self.state(), None
        try:
            self.memory.undo()
        except HindbrainError:
            assert self.state() == before

    @invariant()
    def the_trash_is_out_of_sight(self):
        shown = {each.id for each in (*self.memory.facts(status="all"), *self.memory.search("feed look", limit=99))}
        assert shown.isdisjoint(item.id for item in self.memory.trash())


def test_any_mix_of_changes_keeps_the_rules():
    run_state_machine_as_test(AnyOrder, settings=settings(max_examples=20, stateful_step_count=20))


def test_a_merged_fact_goes_with_a_forgotten_part_and_the_other_part_holds_again(client, memory):
    session = client.transcript(user(f"Always send reminders by SMS from {WORD}"))
    memory.import_paths()
    memory.maintain()
    other = memory.remember("Always send reminders 24 hours before the slot", project=SHOP)
    memory.approve(each.id for each in memory.audit())
    [merged] = memory.facts()
    memory.forget([session])
    assert [fact.id for fact in memory.facts()] == [other.id]
    memory.undo()
    assert [fact.id for fact in memory.facts()] == [merged.id]
    memory.forget([session])
    assert memory.purge(item.id for item in memory.trash()).verified
    assert WORD[3:].encode() not in client.stored_bytes()


def test_purging_a_fact_names_the_turn_that_still_says_it_and_what_can_still_be_undone(session, memory):
    [fact] = memory.facts(project=SHOP)
    memory.remember("Refunds need approval", project=SHOP)
    earlier = memory.log()[0].id
    receipt = memory.purge(item.id for item in memory.forget([fact.id]))
    assert fact.evidence[0].event_id in receipt.out_of_reach[0]
    with pytest.raises(InvalidInputError, match=f"hindbrain undo {earlier}"):
        memory.undo()


def test_forgetting_reaches_summaries_that_a_person_worded_or_moved(session, memory, store):
    [summary] = memory.summaries(project=SHOP)
    memory.edit_summary(summary.id, "Built the cart for Zorblaxian")
    assert [item.id for item in memory.containing("zorblaxian", project=SHOP)] == [summary.id]
    memory.transplant(summary.id, to=BLOG)
    memory.forget(ref.id for ref in whole_project(store, BLOG))
    assert memory.summaries(project=BLOG) == memory.search("zorblaxian") == []
