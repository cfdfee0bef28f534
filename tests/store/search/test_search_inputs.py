"""Session ids, colour codes, and queries that are too large."""

from pathlib import Path

import pytest

from hindbrain_store import database
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.english import words
from hindbrain_store.search import index
from tests.support import BLOG, SHOP, assistant, bash, user

SESSION = "3f9c2a71-5be0-4c1d-9a44-0d6e7b8c9f10"


def test_a_session_is_found_by_any_of_its_ids(client, memory):
    client.transcript(user("weigh the parcels") + assistant("They are heavy."), session=SESSION)
    other = client.transcript(user("heavy going"))
    memory.import_paths()
    ours = next(found.id for found in memory.sessions() if found.session_id == SESSION)
    for given in (SESSION, SESSION.upper(), SESSION[:8], f'"{SESSION}"', ours, ours[:8]):
        hits = memory.search(given, project=SHOP)
        assert ({hit.session_id for hit in hits}, hits[0].preview) == ({SESSION}, "weigh the parcels")
    assert [hit.preview for hit in memory.search(f"{SESSION} heavy kind:reply")] == ["They are heavy."]
    assert other not in {hit.session_id for hit in memory.search(f"heavy {SESSION}")}
    assert memory.search(SESSION, project=BLOG) == []
    assert memory.events(SESSION[:8]) == memory.events(SESSION)


def test_a_mention_of_a_session_is_still_found(client, memory):
    client.transcript(user("weigh the parcels"), session=SESSION)
    other = client.transcript(user(f"go on from {SESSION}"))
    memory.import_paths()
    assert [hit.session_id for hit in memory.search(SESSION, kinds=["prompt"])] == [SESSION, other]


@pytest.mark.parametrize(
    "output",
    ["\x1b[1;31mquince\x1b[0m jam", "qui\x1b[01m\x1b[Knce\x1b[m jam", "\x1b(B\x1b[38:5:1mquince\x1b[2Gjam"],
)
def test_colour_codes_hide_no_word(client, memory, output):
    client.transcript(user("go") + bash("make", "filler " * 50 + output))
    memory.import_paths()
    for query in ("quince", '"quince jam"', "--regex quince.jam"):
        assert ["quince jam" in hit.preview for hit in memory.search(query, kinds=["tool"])] == [True]


def test_an_upgrade_indexes_coloured_records_again_and_leaves_nothing_behind(client, store, memory, monkeypatch):
    with monkeypatch.context() as first_release:
        first_release.setattr(words, "uncoloured", lambda text: text)
        client.transcript(user("go") + bash("echo \x1b[32mmedlar \\u001b[0m", "\x1b[31mquince\x1b[0m"))
        memory.import_paths()
    store.db.run((Path(database.__file__).parent / "002_trust" / "40_colour_codes.sql").read_text())
    assert [len(memory.search(f'"{word}" kind:tool')) for word in ("quince", "medlar", "31mquince")] == [1, 1, 0]
    store.db.run("DELETE FROM records WHERE kind = 'tool'")
    index.catch_up(store)
    store.db.run("CREATE VIRTUAL TABLE temp.left USING fts5vocab (main, tool_index, row)")
    assert store.db.rows("SELECT * FROM temp.left") == []


@pytest.mark.parametrize(
    "pattern",
    [
        "((a{999}){999}){999}",
        "a{99999999}",
        "(?:(?:a{999,}?){999,9999}){999}",
        "(?x)((a{ 9 9 9 }) {999}) {999}",
        "(" * 40 + "a" + ")+" * 40,
        "(?R)",
        "[" + "ab" * 400 + "]{9999}",
        pytest.param("ab" * 4000, id="long"),
    ],
)
def test_a_huge_regular_expression_is_refused(memory, pattern):
    with pytest.raises(InvalidInputError, match="regular expression"):
        memory.search(f"--regex {pattern}")


def test_ordinary_repeats_are_allowed(client, memory):
    client.transcript(user(f"10.0.0.1 {SESSION}"))
    memory.import_paths()
    pattern = r"(\d{1,3}\.){3}\d+ [0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}.{0,99999}"
    assert len(memory.search(f"--regex {pattern}", kinds=["prompt"])) == 1


def test_a_long_query_of_signs_is_sought_by_its_beginning(client, memory):
    client.transcript(user("why " + "?" * 300))
    memory.import_paths()
    assert len(memory.search("?" * 9999, kinds=["prompt"])) == 1


def test_too_many_filters_are_refused(memory):
    with pytest.raises(InvalidInputError, match="100 filters"):
        memory.search("-tool:a " * 1200)
