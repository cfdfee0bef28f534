"""The page for any id. A record of kind `x` is shown by `x_page` in the module `x`, loaded when first needed."""

from importlib import import_module

from rich.text import Text

from hindbrain_store.database.store import Store
from hindbrain_store.events.sessions import get_events
from hindbrain_store.kinds import EVENT_KINDS
from hindbrain_store.ledger.lookup import Ref, find
from hindbrain_store.search.matching import Matcher
from hindbrain_tui.app.pages.events import draw_event
from hindbrain_tui.app.pages.parts import kind_name, link, titled
from hindbrain_tui.app.pages.transcript import TranscriptPage
from hindbrain_tui.app.painter import joined
from hindbrain_tui.app.widgets.page import Block, Page
from hindbrain_tui.wording import moment


def page_for(store: Store, target: str, matcher: Matcher | None = None) -> Page:
    ref = find(store, target)
    if not ref:
        return Page(blocks=[Block(Text("This is no longer stored.", "muted"))])
    if ref.kind == "session":
        return TranscriptPage(store, ref.id, matcher=matcher)
    if ref.kind in EVENT_KINDS:
        return _event(store, ref, matcher)
    page: Page = getattr(import_module(f"{__package__}.{ref.kind}"), f"{ref.kind}_page")(store, ref.id)
    page.matcher = matcher
    return page


def _event(store: Store, ref: Ref, matcher: Matcher | None) -> Page:
    """In its transcript; or alone, if it has been taken out of it."""
    [event] = get_events(store, [ref.id])
    if ref.trashed != 1:
        return TranscriptPage(store, event.session, ref.id, matcher)
    body = Block(draw_event(event, "", unfolded=True, nested=0), copy=event.text)
    heading = joined(kind_name(event.kind), moment(event.at))
    return Page(
        ref.id, [(heading, Text(ref.id, "muted"))], [body, *titled("From", [link(store, event.session)])], event.text
    )
