"""The named things that a fact is about, under one name each, so that related facts can be found."""

import re

from hindbrain_store.facts.language.lexicon import lexicon
from hindbrain_store.ids import fingerprint
from hindbrain_store.store import Store


def entities_in(text: str) -> list[str]:
    """Known technologies by their usual name, then whatever is written as code."""
    named = [
        technology.name
        for technology, start, _ in lexicon().mentions(text)
        if not technology.ambiguous or (start and text[start].isupper())
    ]
    code = [lexicon().named(name).name for name in re.findall(r"`([^`\n]{3,60})`", text)]
    return list(dict.fromkeys(named + code))


def entity_keys(text: str) -> list[int]:
    return [fingerprint(name.casefold()) for name in entities_in(text)]


def index_entities(store: Store, fact: int, text: str) -> None:
    store.db.run("DELETE FROM fact_entities WHERE fact = ?", fact)
    for entity in entity_keys(text):
        store.db.run("INSERT OR IGNORE INTO fact_entities VALUES (?, ?)", fact, entity)
