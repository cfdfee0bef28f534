"""A change, and what it touched."""

from rich.text import Text

from hindbrain_store.base.text import counted
from hindbrain_store.database.store import Store
from hindbrain_store.ledger.journal import get_entry
from hindbrain_tui.app.pages.parts import MAX_LINKS, link, titled
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.widgets.page import Block, Page
from hindbrain_tui.wording import moment


def journal_page(store: Store, entry_id: str) -> Page:
    entry = get_entry(store, entry_id)
    heading = joined(
        plain(entry.action.capitalize(), "bold"), f"by {entry.actor}", moment(entry.at), "undone" * entry.undone
    )
    targets = [link(store, target) for target in entry.targets[:MAX_LINKS]]
    blocks = [
        *([Block(plain(entry.reason))] if entry.reason else []),
        *titled(counted(len(entry.targets), "item"), targets),
    ]
    return Page(entry_id, [(heading, Text(entry_id, "muted"))], blocks, entry_id)
