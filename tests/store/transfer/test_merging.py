"""Exports between machines, and projects that move."""

import json
import random
from datetime import UTC, datetime, timedelta

import pytest

from hindbrain_store import InvalidInputError
from hindbrain_store.memory import Memory
from hindbrain_store.transfer.export import EXPORT_VERSION, FORMAT
from hindbrain_store.transfer.merging import list_projects, move
from tests.support import BLOG, SHOP, Client, assistant, bash, said, send, snapshot, tool, user

# A Monday, so that a test's sessions fall in one week that has ended, whenever it runs.
LAST_WEEK = datetime.now(UTC) - timedelta(days=7 + datetime.now(UTC).weekday())
MENDED = (
    bash("pytest", "Exit code 1\nModuleNotFoundError: No module named 'yaml'", failed=True)
    + bash("pip install pyyaml", "Successfully installed")
    + bash("pytest", "3 passed")
)


class Machine:
    def __init__(self, root):
        self.client, self.memory = Client(root), Memory.open(root / "store")
        self.store, self.file = self.memory._store, root / "export.jsonl"

    def hears(self, records, project=SHOP, days=0):
        session = self.client.transcript(records, str(project), at=LAST_WEEK + timedelta(days=days))
        self.memory.import_paths([self.client.config])
        assert self.memory.maintain() == []
        return session

    def export(self):
        self.memory.export(self.file)
        return self.file

    def takes(self, *others, **options):
        for other in others:
            result = self.memory.import_paths([other.export()], **options)
            assert (result.skipped, result.problems, self.memory.maintain()) == (0, [], [])

    def fact(self, word, status="all"):
        [found] = [fact for fact in self.memory.facts(status=status) if word in fact.text]
        return found

    def state(self):
        memory = self.memory
        return {
            "events": snapshot(self.store),
            "facts": sorted(
                (f.id, f.text, f.status, f.superseded_by, f.valid_to, f.pinned, sorted(e.quote for e in f.evidence))
                for f in memory.facts(status="all")
            ),
            "conflicts": sorted(conflict.id for conflict in memory.conflicts()),
            "summaries": sorted((summary.id, summary.text) for summary in memory.summaries()),
            "lessons": sorted((lesson.id, lesson.text, lesson.status) for lesson in memory.lessons()),
            "trash": sorted(item.id for item in memory.trash()),
        }


@pytest.fixture
def machines(tmp_path):
    made = [Machine(tmp_path / name) for name in "abcd"]
    yield made
    for machine in made:
        machine.memory.close()


def checkout(folder, url):
    (folder / ".git").mkdir(parents=True)
    (folder / ".git" / "config").write_text(f'[core]\n[remote "origin"]\n\turl = {url}\n')
    return folder


def test_everything_arrives_and_a_second_import_changes_nothing(machines):
    a, b, *_ = machines
    a.hears(user("We use MySQL for the orders.") + MENDED + assistant("Fixed\u2028it."))
    doomed = a.hears(user("Rename the footer links please") + assistant("Renamed."), days=1)
    a.hears(user("We switched from MySQL to PostgreSQL.") + tool("Edit", {"file_path": "db.py"}), days=2)
    a.memory.pin([a.memory.remember("Be brief", project=None).id])
    a.memory.record_lesson("Seed before testing", project=SHOP, kind="pattern")
    a.memory.edit_summary(a.memory.summaries()[0].id, "In my own words")
    a.memory.forget([doomed])
    for _ in range(2):
        a.memory.remember("Deploys need two approvals" + "!" * _, project=BLOG)
    a.memory.reject([a.memory.audit(project=BLOG)[0].id])
    b.takes(a)
    assert b.state() == a.state()
    assert len(a.state()["lessons"]) == 2 and a.fact("MySQL", "superseded")
    assert not b.memory.audit(project=BLOG)
    before = b.state(), b.memory.log()
    b.takes(a, b)
    assert (b.state(), b.memory.log()) == before


def test_a_week_worked_on_two_machines_has_one_summary(machines):
    a, b, *_ = machines
    for day in (1, 2):
        a.hears(user(f"Look at invoice {day}"), days=day)
        b.hears(user(f"Look at refund {day}"), days=day + 2)
    [theirs] = [each for each in b.memory.summaries() if each.depth == 1]
    b.memory.edit_summary(theirs.id, "Refunds, mostly.")
    a.takes(b)
    [week] = [each for each in a.memory.summaries() if each.depth == 1]
    assert (week.text, len(week.sources)) == ("Refunds, mostly.", 4)


@pytest.mark.parametrize("seed", range(0, 60, 5))
def test_either_order_gives_the_same_memory(machines, seed):
    a, b, c, d = machines
    chance = random.Random(seed)
    a.hears(user("We use MySQL for the orders.") + assistant("Noted."))
    for text in ("Deploys need two approvals", "The office is in Leeds"):
        a.memory.remember(text, project=SHOP)
    b.takes(a)
    for step in range(10):
        side = chance.choice([a, b])
        active, trash = side.memory.facts(), side.memory.trash()
        match chance.randrange(6):
            case 0:
                side.hears(user(f"We moved to {chance.choice(['PostgreSQL', 'SQLite'])}."), days=1 + step / 10)
            case 1 if active:
                side.memory.forget([chance.choice(active).id])
            case 2 if trash:
                side.memory.restore([trash[0].id])
            case 3 if active:
                side.memory.reject([chance.choice(active).id])
            case _ if active:
                side.memory.remember(f"Rule {step} holds", project=SHOP, replaces=chance.choice(active).id)
    c.takes(a, b)
    d.takes(b, a)
    assert c.state() == d.state()
    a.takes(b)
    b.takes(a)
    assert a.state() == b.state() == c.state()


def test_the_later_of_a_forget_and_a_restore_wins(machines):
    a, b, *_ = machines
    session = a.hears(user("We use MySQL for the orders."))
    b.takes(a)
    b.memory.forget([prompt := b.memory.events(session)[0].id])
    b.takes(a)
    a.takes(b)
    assert [side.memory.facts() + side.memory.search("orders") for side in (a, b)] == [[], []]
    a.memory.restore([prompt])
    a.takes(b)
    b.takes(a)
    assert a.fact("MySQL", "active").id == b.fact("MySQL", "active").id


def test_a_purge_travels_and_is_final_even_for_an_event_known_by_another_id(machines):
    a, b, c, _ = machines
    session = b.hears(user("We use MySQL for zebra orders.") + user("keep this"))
    c.takes(b)
    send(a.client, "UserPromptSubmit", session, prompt="We use MySQL for zebra orders.")
    a.memory.forget([a.memory.events(session)[0].id])
    a.memory.purge([item.id for item in a.memory.trash()])
    b.takes(a, c)
    a.takes(c)
    for side in (a, b):
        assert said(side.memory, session) == [("prompt", "keep this")]
        assert b"zebra" not in side.client.stored_bytes()


def test_two_replacements_of_one_fact_become_a_conflict_that_is_settled_once(machines):
    a, b, *_ = machines
    old = a.memory.remember("The office is in Leeds", project=SHOP)
    b.takes(a)
    a.memory.remember("The office is in York", project=SHOP, replaces=old.id)
    b.memory.remember("The office is in Hull", project=SHOP, replaces=old.id)
    a.takes(b)
    b.takes(a)
    [conflict] = b.memory.conflicts()
    assert sorted(fact.text[-4:] for fact in conflict.facts) == ["Hull", "York"] and not b.memory.facts()
    b.memory.resolve(conflict.id, keep=b.fact("York", "disputed").id)
    a.takes(b)
    assert ([fact.text for fact in a.memory.facts()], a.memory.conflicts()) == (["The office is in York"], [])


def test_rival_values_said_on_two_machines_become_a_conflict(machines):
    a, b, *_ = machines
    a.hears(user("We use npm."))
    b.hears(user("We use pnpm."), days=1)
    a.takes(b)
    assert len(a.memory.conflicts()) == 1


def test_a_project_is_recognised_by_its_remote_and_rulings_follow(machines, tmp_path):
    a, b, *_ = machines
    there = checkout(tmp_path / "there", "https://ann:token123@example.com/Acme/shop.git")
    here = checkout(tmp_path / "here", "git@example.com:acme/shop")
    a.hears(user("We use MySQL for the orders.") + user("We use pnpm.") + MENDED, there)
    a.memory.reject([a.fact("pnpm").id])
    a.memory.forget([a.fact("MySQL").id, a.memory.lessons()[0].id])
    b.hears(user("hello"), here)
    b.takes(a)
    assert "token123" not in a.file.read_text()
    assert {(session.project, session.folder) for session in b.memory.sessions()} == {(str(here), str(here))}
    assert (b.memory.facts(), b.memory.lessons(), b.fact("pnpm").status) == ([], [], "rejected")
    b.memory.restore([item.id for item in b.memory.trash()])
    a.takes(b)
    assert len(a.memory.facts(project=there)) == len(a.memory.lessons(project=there)) == 1


def test_folders_can_be_mapped_and_excluded(machines):
    a, b, *_ = machines
    a.hears(user("shop talk"), "C:\\code\\shop")
    a.hears(user("blog talk"), BLOG)
    b.store.settings.exclude_projects = (BLOG,)
    b.takes(a, moves={"C:\\code": "/home/dev"})
    assert [session.project for session in b.memory.sessions()] == [SHOP]


def test_bad_lines_are_counted_secrets_filtered_and_a_cut_file_reported(machines):
    a, b, *_ = machines
    a.hears(user("We use MySQL for the orders.") + MENDED)
    header, *lines, _ = map(json.loads, a.export().read_text().splitlines())
    spoilt = [line | {name: [1]} for line in lines for name in line if name != "type"]
    text = "\n".join(map(json.dumps, [header, *spoilt, *lines])).replace("3 passed", "DB_PASSWORD=hunter22")
    a.file.write_text(text)
    result = b.memory.import_paths([a.file])
    assert result.skipped > len(lines) and "cut short" in result.problems[0]
    assert b.memory.maintain() == [] and b.memory.stats().tool_calls == 3
    assert b"hunter22" not in b.client.stored_bytes()


def test_stray_lines_around_an_export_are_only_counted(machines):
    a, b, *_ = machines
    a.hears(user("We use MySQL for the orders."))
    a.file.write_text(f"```\n{a.export().read_text()}```\n")
    result = b.memory.import_paths([a.file])
    assert (result.events, result.skipped, result.problems) == (1, 2, [])


def test_an_export_of_a_newer_version_is_refused(memory, tmp_path):
    (tmp_path / "new.jsonl").write_text(json.dumps({"type": FORMAT, "version": EXPORT_VERSION + 1}))
    assert "upgrade" in memory.import_paths([tmp_path / "new.jsonl"]).problems[0]


@pytest.mark.parametrize("target_has_history", [False, True])
def test_a_moved_or_merged_project_keeps_all_that_was_decided(machines, target_has_history):
    a = machines[0]
    a.hears(user("We use MySQL for the orders.") + user("We use pnpm.") + user("We deploy to Heroku.") + MENDED)
    if target_has_history:
        a.hears(user("We use pnpm."), BLOG, days=1)
    [pnpm] = [fact for fact in a.memory.facts(project=SHOP) if "pnpm" in fact.text]
    a.memory.reject([pnpm.id])
    a.memory.forget([a.fact("MySQL").id])
    new = a.memory.remember("Hosting is by hand", project=SHOP, replaces=a.fact("Heroku").id)
    move(a.store, SHOP, BLOG)
    a.hears(user("a zebra under the old path"), days=2)
    assert [project.path for project in list_projects(a.store)] == [BLOG]
    assert [fact.id for fact in a.memory.facts(project=BLOG)] == [new.id] == [a.fact("Heroku").superseded_by]
    assert (a.fact("pnpm").status, len(a.memory.trash()), len(a.memory.lessons(project=BLOG))) == ("rejected", 1, 1)
    assert a.memory.search("zebra", project=BLOG) and a.memory.search("pyyaml", project=SHOP)


def test_the_projects_command(client, tmp_path):
    client.transcript(user("one"), "/gone/shop")
    session = client.transcript(user("two ```"), BLOG)
    client.run("import")
    (new := tmp_path / "new place").mkdir()
    client.run("projects", "--link", "shop", new)
    assert "--merge" in client.run("projects", "--link", "blog", new, status=1).stderr
    client.run("projects", "--merge", "blog", new)
    client.run("projects", "--rename", new, "store front")
    assert [(each["name"], each["sessions"]) for each in client.ask("projects")] == [("store front", 2)]
    client.run("export", tmp_path / "two.md", "--session", session)
    assert "````\ntwo ```\n````" in (tmp_path / "two.md").read_text()


def test_facts_from_files_are_the_same_facts_at_another_path(machines, tmp_path):
    a, b, *_ = machines
    for machine, name in ((a, "here"), (b, "there")):
        folder = checkout(tmp_path / name, "git@example.com:dev/shop.git")
        (folder / "CLAUDE.md").write_text("- Zorblaxian pays late\n- Tag every release\n")
        machine.hears(user("hello"), folder)
    a.memory.purge([item.id for item in a.memory.forget([a.fact("Zorblaxian").id])])
    b.memory.backup()
    result = b.memory.import_paths([a.export()])
    assert result.purged == 1 and "backups" in result.notes[0]
    a.takes(b)
    for machine, name in ((a, "here"), (b, "there")):
        [fact] = machine.memory.facts(status="all")
        assert (fact.text, [each.file for each in fact.evidence]) == (
            "Tag every release",
            [str(tmp_path / name / "CLAUDE.md")],
        )


def test_instruction_files_follow_a_project_that_moves(machines, tmp_path):
    a, *_ = machines
    old, new = checkout(tmp_path / "old", "git@example.com:dev/shop.git"), tmp_path / "new"
    (old / "CLAUDE.md").write_text("- Squash when merging\n- Tag every release\n")
    a.hears(user("hello"), old)
    old.rename(new)
    (new / "CLAUDE.md").write_text("- Tag every release\n")
    move(a.store, str(old), str(new))
    a.takes(a)
    assert [fact.text for fact in a.memory.facts()] == ["Tag every release"]


def test_an_export_replaces_only_an_earlier_export(machines):
    a, *_ = machines
    assert a.export() == a.export()
    with pytest.raises(InvalidInputError, match="not an earlier export"):
        a.memory.export(a.memory.backup())


def test_what_was_forgotten_of_its_files_follows_a_project_that_moves(machines, tmp_path):
    a, *_ = machines
    old, new = checkout(tmp_path / "old", "git@example.com:dev/shop.git"), tmp_path / "new"
    (old / "CLAUDE.md").write_text("- Squash when merging\n")
    folder = a.client.memory_files({"MEMORY.md": "- Zorblaxian pays late\n- Tag every release\n"}, str(old)).parent
    a.hears(user("hello"), old)
    a.memory.purge(a.memory.forget(a.fact("Zorblaxian").id)[0].id)
    [rule] = a.memory.forget(a.fact("Squash").id, edit_files=True)
    old.rename(new)
    folder.rename(a.client.path("", str(new)).parent)
    move(a.store, str(old), str(new))
    a.memory.restore(rule.id)
    a.hears(user("hello again"), new)
    assert sorted(fact.text for fact in a.memory.facts()) == ["Squash when merging", "Tag every release"]
    assert not old.exists() and "Squash" in (new / "CLAUDE.md").read_text()
