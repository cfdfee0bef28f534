"""Platforms without the embedding stack, and machines without a network."""

import os
import socket

import pytest

from hindbrain_store.search.embedder import model_folder
from tests.support import SHOP, user


@pytest.fixture
def lose_the_stack(tmp_path, monkeypatch):
    """Later processes find none of the packages."""

    def lose():
        (folder := tmp_path / "site").mkdir()
        names = ["huggingface_hub", "onnxruntime", "sqlite_vec", "tokenizers"]
        (folder / "sitecustomize.py").write_text(f"import sys\nsys.modules.update(dict.fromkeys({names}))\n")
        monkeypatch.setenv("PYTHONPATH", str(folder))

    return lose


def test_search_is_by_words_and_doctor_says_why(client, lose_the_stack, monkeypatch):
    monkeypatch.setenv("HINDBRAIN_EMBEDDINGS", "on")
    lose_the_stack()
    client.transcript(user("The pelican test fails"))
    client.run("import")
    client.run("install")
    assert client.ask("maintain") == {"problems": []}
    assert "pelican" in client.ask("search", "pelican", "--project", SHOP)[0]["preview"]
    assert "for want of huggingface_hub, onnxruntime" in client.run("doctor").stdout


def test_a_purge_erases_vectors_that_can_no_longer_be_read(client, embeddings, store, lose_the_stack, monkeypatch):
    client.transcript(user("The pelican test fails") + user("The invoice is a cent off"))
    client.run("import")
    client.run("maintain")
    lose_the_stack()
    [hit] = client.ask("search", "pelican kind:prompt", "--project", SHOP)
    client.run("forget", "--id", hit["id"], "--yes")
    client.run("purge", "--yes", "--project", SHOP)
    assert store.db.value("SELECT count(*) FROM vectors_vector_chunks00") == 0

    monkeypatch.delenv("PYTHONPATH")
    assert client.ask("maintain") == {"problems": []}
    assert "invoice" in client.ask("search", "bill amount", "--project", SHOP)[0]["preview"]


def test_maintain_says_that_the_model_could_not_be_fetched(client, tmp_path, monkeypatch):
    pytest.importorskip("onnxruntime")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("HINDBRAIN_EMBEDDINGS", "on")
        [problem] = client.ask("maintain")["problems"]
    assert "could not be downloaded" in problem


def test_the_pinned_model_is_found_under_the_hubs_older_variable(embeddings, store, tmp_path, monkeypatch):
    folder = model_folder(store.settings.embedding_model)
    snapshots = tmp_path / "hub" / folder.parents[1].name / "snapshots"
    snapshots.mkdir(parents=True)
    monkeypatch.delenv("HF_HUB_CACHE", raising=False)
    monkeypatch.setenv("HUGGINGFACE_HUB_CACHE", str(tmp_path / "hub"))
    os.symlink(folder, snapshots / ("0" * 40))
    assert model_folder(store.settings.embedding_model) is None
    os.symlink(folder, snapshots / folder.name)
    assert model_folder(store.settings.embedding_model) == snapshots / folder.name
