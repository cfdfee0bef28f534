"""Why the store believes a fact."""

from hindbrain_store.facts.conflicts import conflicts_about, get_conflicts
from hindbrain_store.facts.entities import entities_in, entity_keys
from hindbrain_store.facts.models import Explanation
from hindbrain_store.facts.reading import chain, get_facts
from hindbrain_store.lookup import resolve
from hindbrain_store.states import Status
from hindbrain_store.store import Store, as_list

_RELATED = 6


def explain(store: Store, given: str) -> Explanation:
    """The fact with its quotes, its chain, its open conflicts, and active facts about the same things."""
    fact_id = resolve(store, given, "fact").id
    links = chain(store, fact_id)
    fact = next(link for link in links if link.id == fact_id)
    scope = store.scope_with_global(fact.project) if fact.project else "r.project IS NULL"
    related = store.db.column(
        "SELECT id FROM fact_entities CROSS JOIN records r ON r.key = fact CROSS JOIN facts ON record = r.key"
        f" WHERE entity IN (SELECT value FROM json_each(?)) AND {scope} AND status = ? AND NOT trashed"
        " AND id NOT IN (SELECT value FROM json_each(?)) GROUP BY r.key ORDER BY count(*) DESC, at DESC LIMIT ?",
        *(as_list(entity_keys(fact.text)), Status.ACTIVE, as_list(link.id for link in links), _RELATED),
    )
    return Explanation(
        fact=fact,
        entities=entities_in(fact.text),
        chain=links,
        conflicts=get_conflicts(store, conflicts_about(store, fact_id)),
        related=get_facts(store, related),
    )
