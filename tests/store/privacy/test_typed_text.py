"""The one check on text that a person or an agent types into memory."""

import pytest

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.settings import Settings
from hindbrain_store.database.store import Store
from hindbrain_store.privacy.filter import checked_text


@pytest.fixture
def store(tmp_path):
    settings = Settings()
    settings.exclude_projects = ("/work/client",)
    with Store(str(tmp_path / "home"), settings=settings) as store:
        yield store


def test_secrets_and_private_spans_are_taken_out(store):
    kept = checked_text(store, " Use <private>Ann's</private> DB_PASSWORD=x9Tq2mVb7Lw4\n", what="A fact")
    assert kept.startswith("Use ")
    assert "Ann" not in kept
    assert kept.endswith("]")
    assert "x9Tq2mVb7Lw4" not in kept


@pytest.mark.parametrize("required", [True, False])
@pytest.mark.parametrize("text", ["<no-recall> Use tabs", "Use tabs <NO-RECALL/>", "<private>Use tabs</private>"])
def test_text_marked_private_is_refused(store, text, required):
    with pytest.raises(InvalidInputError, match="A reason cannot be marked private"):
        checked_text(store, text, what="A reason", required=required)


def test_a_mark_quoted_as_code_is_only_text(store):
    assert checked_text(store, "Type `<no-recall>` first", what="A fact") == "Type `<no-recall>` first"


def test_only_required_text_must_say_something(store):
    assert checked_text(store, " \n", what="A reason", required=False) == ""
    with pytest.raises(InvalidInputError, match="A fact cannot be empty"):
        checked_text(store, " \n", what="A fact")


def test_the_limit_is_the_last_length_allowed(store):
    assert checked_text(store, "abc", what="A name", limit=3) == "abc"
    with pytest.raises(InvalidInputError, match="A name can have at most 3 characters; this has 4"):
        checked_text(store, "abcd", what="A name", limit=3)


def test_nothing_is_typed_into_an_excluded_project(store):
    assert checked_text(store, "Use tabs", what="A fact", project="/work/clients") == "Use tabs"
    with pytest.raises(InvalidInputError, match="excluded"):
        checked_text(store, "Use tabs", what="A fact", project="/work/client/api")
