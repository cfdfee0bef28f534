"""An agent that is added to the table, with a reader of its own, needs nothing else."""

import json
from dataclasses import dataclass

import pytest

from hindbrain_store.agents import table
from hindbrain_store.agents.discovery import client_projects
from hindbrain_store.agents.json_lines import TranscriptHead
from hindbrain_store.agents.table import Agent, DocumentReader, LineReader
from hindbrain_store.events.record import Origin, Record
from tests.support import SHOP, said

START = 1_767_312_000_000


@dataclass
class WrenState:
    at: int


@dataclass
class WrenParser:
    session_id: str
    state: WrenState

    def parse(self, line, offset):
        if "says" not in line:
            return []
        self.state.at += 1000
        at = self.state.at
        return [Record(line["role"], line["says"], key=f"{self.session_id}:{offset}", at=at, position=at * 1000)]


def wren_head(path, lines):
    first = lines.first_object()
    if first.get("type") != "wren":
        return None
    return TranscriptHead(first["sessionId"], "", first["in"], START)


def wren_parser(head, path, lines, saved):
    return WrenParser(head.session_id, WrenState(**saved))


def read_whole(store, path):
    first, *lines = map(json.loads, path.read_text().splitlines())
    session_id = first["sessionId"]
    records = [
        Record(line["role"], line["says"], key=f"{session_id}:{number}", at=START + number)
        for number, line in enumerate(lines)
    ]
    return Origin(session_id, first["in"], first["in"]), records


def folder_of(path):
    return json.loads(path.read_text().splitlines()[0])["in"]


BY_LINES = LineReader(wren_head, wren_parser, lambda line: line.get("in", ""))
WHOLE = DocumentReader(".wren", read_whole, folder_of)


def write(path, *lines):
    with path.open("a") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)


@pytest.fixture(params=[BY_LINES, WHOLE], ids=["by lines", "whole"])
def session_file(request, tmp_path):
    """Its first line would pass for Claude Code's."""
    wren = Agent(
        name="wren",
        label="Wren",
        home=lambda: tmp_path / ".wren",
        usual_home_name=".wren",
        history_folders=("talks",),
        is_session_file=lambda path: path.suffix == ".wren",
        reader=request.param,
        resume="wren again",
    )
    path = tmp_path / ".wren" / "talks" / "one.wren"
    path.parent.mkdir(parents=True)
    write(path, {"type": "wren", "sessionId": "one", "in": SHOP}, {"role": "prompt", "says": "Round the totals"})
    table.AGENTS.append(wren)
    yield path
    table.AGENTS.remove(wren)


def test_its_sessions_are_offered_imported_listed_and_found(session_file, memory, store):
    assert [(found.path, found.sessions) for found in client_projects(store.settings)] == [(SHOP, 1)]
    result = memory.import_paths()
    assert (result.sessions, result.events, result.problems) == (1, 1, [])
    [session] = memory.sessions(project=SHOP)
    assert (session.agent, session.title) == ("wren", "Round the totals")
    assert memory.browser.resume_command(session) == f"cd {SHOP} && wren again one"
    assert "prompt" in [hit.kind for hit in memory.search("totals agent:wren", project=SHOP)]
    assert not list(memory.search("totals agent:codex", project=SHOP))


def test_its_sessions_are_read_on_through_the_privacy_filter(session_file, memory, client):
    memory.import_paths()
    write(
        session_file,
        {"role": "reply", "says": "Set DB_PASSWORD=hunter22"},
        {"role": "prompt", "says": "<private> hush"},
        {"role": "reply", "says": "hush"},
    )
    assert memory.maintain() == []
    assert said(memory, "one") == [
        ("prompt", "Round the totals"),
        ("reply", "Set DB_PASSWORD=[REDACTED:PASSWORD]"),
        ("withheld", "A private turn was not recorded."),
    ]
    assert b"hush" not in client.stored_bytes()


def test_only_the_history_in_its_home_is_read(session_file, memory, tmp_path):
    write(tmp_path / ".wren" / "settings.jsonl", {"theme": "dark"})
    result = memory.import_paths([tmp_path / ".wren"])
    assert (result.sessions, result.problems) == (1, [])


def test_its_sessions_in_an_excluded_project_are_left_out(session_file, memory, store):
    store.settings.exclude_projects = (SHOP,)
    assert client_projects(store.settings) == []
    assert memory.import_paths().sessions == 0
