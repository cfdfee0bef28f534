from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindbrain_store import InvalidInputError, Memory
from hindbrain_store.base.times import parse_date
from hindbrain_store.database.store import no_progress
from hindbrain_store.search.embedder import model_folder
from hindbrain_store.search.query import Query, scope_of
from hindbrain_store.search.scanning import grep
from hindbrain_store.search.searching import complete, earlier_queries, keep_query, search
from hindbrain_store.search.vectors import embed_pending, vector_backlog
from tests.support import BLOG, SHOP, assistant, bash, tool, user

NOW = datetime(2026, 6, 18, 15, 30, tzinfo=UTC)  # A Thursday.
EVENTS = ["prompt", "reply", "tool"]


@pytest.fixture
def history(client, memory):
    client.transcript(
        user("The preview keeps flickering after each deployment", gitBranch="fix/preview")
        + tool("Edit", {"file_path": f"{SHOP}/web/ProductCard.tsx", "new_string": "usePreviewImage(src)"})
        + bash("pytest tests/test_cart.py", "Exit code 1\nKeyError: 'order_total_cents'", failed=True)
        + assistant("Crème brûlée is now listed. リリースノートを更新しました。数据库连接失败。배포가 끝났습니다"),
        at=datetime.now(UTC) - timedelta(days=10),
    )
    client.transcript(user("Round the invoice total once") + assistant("The total of the invoice is rounded once."))
    client.transcript(user("The walrus article needs an invoice") + assistant("Added."), BLOG)
    memory.import_paths()


def found(memory, query, project=SHOP, kinds=EVENTS):
    return [hit.preview for hit in memory.search(query, project=project, kinds=kinds)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("flickers", "flickering"),
        ("deploy", "deployment"),
        ("flick", "flickering"),
        ("flickerign", "flickering"),
        ("glickering", "flickering"),
        ("PreviewImage", "usePreviewImage"),
        ("usepreviewimage", "usePreviewImage"),
        ("order_total_cents", "KeyError"),
        ("total_cents", "KeyError"),
        ("web/ProductCard.tsx", "ProductCard"),
        ("CREME brulee", "Crème"),
        ("リリースノート", "リリースノート"),
        ("连接", "连接"),
        ("배포", "배포"),
        ('"invoice total"', "invoice total"),
        ("invoice -rounded", None),
        ("tool:bash", "pytest"),
        ("is:error", "KeyError"),
        ("file:ProductCard.tsx", "ProductCard"),
        ("branch:fix/*", "flickering"),
        ("kind:prompt until:3 days ago", "flickering"),
        ("kind:prompts since:yesterday", "Round the invoice"),
        (r"--regex order_\w+_cents kind:tool", "KeyError"),
        ("zzqxv wkrtp", None),
        ("walrus", None),
        ("walrsu", None),
        ("walrus project:blog", None),
    ],
)
def test_the_first_hit(history, memory, query, expected):
    previews = found(memory, query)
    assert expected in previews[0] if expected else previews == []


def test_a_phrase_is_required_and_a_project_can_be_named(history, memory):
    assert found(memory, '"invoice total"') == ["Round the invoice total once"]
    assert found(memory, "invoice project:blog", None) == ["The walrus article needs an invoice"]


def test_a_correction_is_shown(history, store):
    assert search(store, "flickerign", SHOP).notices == ["Showing flickering for flickerign."]


def test_a_tool_calls_preview_starts_with_the_tool_and_its_command(history, memory):
    assert found(memory, "KeyError") == ["Bash pytest tests/test_cart.py → Exit code 1 KeyError: 'order_total_cents'"]


def test_filters_alone_list_by_time(history, memory):
    assert [text[:9] for text in found(memory, "kind:prompt")] == ["Round the", "The previ"]


def test_a_superseded_fact_appears_only_when_asked_for_and_is_labelled(memory):
    old = memory.remember("We deploy to Heroku", project=SHOP)
    memory.remember("We deploy to Hetzner", project=SHOP, replaces=old.id)
    assert found(memory, "deploy", kinds=None) == ["We deploy to Hetzner"]
    assert found(memory, "deploy is:superseded", kinds=None) == ["[superseded] We deploy to Heroku"]


def test_trashed_and_private_words_are_neither_found_nor_suggested(client, memory, store):
    client.transcript(user("the marmalade <private>and quince</private> recipe"))
    memory.import_paths()
    assert not found(memory, "quince")
    memory.forget([item.id for item in memory.containing("marmalade")])
    assert [search(store, query, None).hits for query in ("marmalade", "marmal", "marmaldae", "--regex marm")] == [
        []
    ] * 4
    memory.undo()
    assert found(memory, "marmalade")


def test_what_a_hook_has_just_stored_is_found(client, memory):
    client.hook("UserPromptSubmit", "live", prompt="where is the pelican")
    assert found(memory, "pelican") == ["where is the pelican"]


def test_a_rare_old_word_is_found_beside_a_common_one(client, memory, store):
    client.transcript(user("the order for the heron"), at=datetime.now(UTC) - timedelta(days=900))
    client.transcript([record for n in range(2600) for record in user(f"look at order {n}")])
    memory.import_paths()
    hits = search(store, "order heron", SHOP, ["prompt"], semantic=False).hits
    assert hits[0].preview == "the order for the heron"
    assert len(hits) == 20


@given(
    st.lists(
        st.sampled_from([*"\"'-*^:(){}[]\\ \0", "AND", "NEAR", "kind:", "file:", "is:", "é", "数"])
        | st.text(max_size=6)
    )
)
def test_no_input_is_a_syntax_error(history, memory, pieces):
    assert all(hit.project == SHOP for hit in memory.search("".join(pieces), project=SHOP))


def test_a_date_that_cannot_be_read_gets_a_message(memory):
    with pytest.raises(InvalidInputError, match="'whenever' cannot be read as a date"):
        memory.search("since:whenever")


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("yesterday", "2026-06-17T00:00"),
        ("3 days ago", "2026-06-15T15:30"),
        ("2h", "2026-06-18T13:30"),
        ("last Thursday", "2026-06-11T00:00"),
        ("mon", "2026-06-15T00:00"),
        ("2026-03", "2026-03-01T00:00"),
        ("2026-03-14T09:00+02:00", "2026-03-14T07:00"),
        ("1781740800", "2026-06-18T00:00"),
    ],
)
def test_dates(text, start):
    assert parse_date(text, NOW).start == datetime.fromisoformat(start + "Z")


def test_a_date_is_in_the_users_zone(client, memory, monkeypatch):
    client.transcript(user("late at night"), at=datetime(2026, 3, 14, 23, 0, tzinfo=UTC))
    memory.import_paths()
    assert len(client.ask("search", "kind:prompt until:2026-03-14", "--all-projects")) == 1
    monkeypatch.setenv("TZ", "JST-9")
    assert client.ask("search", "kind:prompt until:2026-03-14", "--all-projects") == []


def test_a_runaway_pattern_is_stopped_and_a_broken_one_explained(memory, store):
    memory.remember("a" * 5000 + "!", project=SHOP)
    keys, _, stopped = grep(store, r"^(a|a?)+(a*)*\1$", scope_of(store, Query(), None), 10, seconds=0.2)
    assert (keys, stopped) == ([], True)
    with pytest.raises(InvalidInputError, match="not a regular expression"):
        memory.search("--regex (")


def test_the_timeline_shows_what_happened_around_a_hit(history, memory):
    [hit] = memory.search("KeyError", kinds=["tool"])
    assert [item.kind for item in memory.timeline(hit.id, before=1, after=1)] == ["tool", "tool", "reply"]


def test_filters_and_earlier_queries_are_completed(history, store):
    keep_query(store, "invoice rounding with ghp_" + "a1B2" * 9)
    assert earlier_queries(store) == ["invoice rounding with [REDACTED:GITHUB_TOKEN]"]
    completed = [complete(store, text) for text in ("x bra", "tool:Ba", "project:bl", "is:er", "invoice r")]
    assert completed == ["x branch:", "tool:Bash", "project:blog", "is:error", *earlier_queries(store)]


def test_until_there_are_vectors_search_works_on_words_and_says_so(history, embeddings, store):
    results = search(store, "flickering", SHOP)
    assert results.hits
    assert "words only" in results.notices[0]


def test_meaning_finds_what_words_cannot_and_nonsense_finds_nothing(history, embeddings, memory):
    assert not found(memory, "bill amount")
    memory.maintain()
    assert "invoice" in found(memory, "bill amount")[0]
    assert not found(memory, "xqzvbn wkrtpl")
    assert not found(memory, "walrus article")
    memory.forget([item.id for item in memory.containing("invoice")])
    assert not found(memory, "bill amount")


def test_embedding_goes_newest_first_resumes_and_starts_again_for_another_model(client, embeddings, memory, store):
    client.transcript([record for n in range(40) for record in user(f"question number {n}")])
    memory.import_paths()

    def stop_after_one_batch(activity, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        embed_pending(store, stop_after_one_batch)
    waiting = store.db.column("SELECT text FROM pending JOIN texts ON record = item WHERE work = 'vectors'")
    assert "question number 0" in waiting
    assert "question number 39" not in waiting
    embed_pending(store, no_progress)
    assert vector_backlog(store) == 0
    store.settings.embedding_model = str(model_folder(store.settings.embedding_model))
    assert "words only" in search(store, "question", SHOP).notices[0]
    embed_pending(store, no_progress)
    assert not search(store, "question", SHOP).notices


def test_every_first_chunk_is_embedded_before_any_later_one(client, embeddings, memory, store):
    client.transcript([*user("why is it slow"), *assistant("The cart is slow. " * 60 + "Walruses eat clams.")])
    memory.import_paths()

    def stop_at_long_texts(activity, done, total):
        if activity == "Embedding long texts":
            raise KeyboardInterrupt

    per_record = "SELECT count(*) FROM chunks JOIN records r ON r.key = record WHERE kind != 'summary' GROUP BY record"
    with pytest.raises(KeyboardInterrupt):
        embed_pending(store, stop_at_long_texts)
    assert store.db.column(per_record) == [1, 1]
    embed_pending(store, no_progress)
    assert store.db.column(per_record) == [1, 2]
    assert vector_backlog(store) == 0


def test_a_search_sees_what_another_connection_changed_since_the_last(history, memory, store):
    assert found(memory, "invoice")
    with Memory.open(store.home) as other:
        other.forget([item.id for item in other.containing("invoice")])
    assert not found(memory, "invoice")


def test_more_like_this_leaves_out_the_example(history, memory):
    [example] = memory.search("invoice kind:prompt", project=SHOP)
    similar = found(memory, f"like:{example.id}")
    assert similar[0] == "The total of the invoice is rounded once."
    assert example.preview not in similar


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("C++", ["C++"]),
        ("cpp", ["C++"]),
        ("c#", ["C#"]),
        ("strasse", ["Straße"]),
        ("Straße", ["Straße"]),
        ("🚀", ["🚀"]),
        ("?. kind:prompt", ["?."]),
        ("=>", []),
    ],
)
def test_signs_that_carry_meaning_are_found_and_marked(client, memory, store, query, marked):
    texts = "Port it to C++17", "Port it to C#", "Port it to C", "Die Straße fehlt", "Ship it 🚀", "Use cart?.total"
    client.transcript([record for text in texts for record in user(text)])
    memory.import_paths()
    results = search(store, query, SHOP, ["prompt"])
    assert [hit.preview[slice(*span)] for hit in results.hits for span in results.matcher.spans(hit.preview)] == marked
    assert len(results.hits) == len(marked)


def test_one_session_does_not_fill_the_page(client, memory):
    client.transcript([record for number in range(15) for record in user(f"Retry the webhook, take {number}")])
    other = client.transcript(user("Retry the webhook when the gateway is down"), at=NOW)
    memory.import_paths()
    assert other in [hit.session_id for hit in memory.search("webhook", project=SHOP, kinds=["prompt"], limit=10)]
