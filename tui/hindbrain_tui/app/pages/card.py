"""A session's card, which stands for it until it is opened."""

from functools import partial

from rich.text import Text

from hindbrain_store.base.text import counted
from hindbrain_store.browsing.events import Matcher
from hindbrain_store.memory import Memory
from hindbrain_tui.app.pages.parts import MAX_LINKS, Fields, link, titled
from hindbrain_tui.app.pages.transcript import TranscriptPage
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.wording import moment


def card_page(memory: Memory, session_id: str, matcher: Matcher | None) -> Page:
    card = memory.browser.card(session_id)
    session = card.session
    if not card.fields:
        return TranscriptPage(memory, session_id, matcher=matcher)
    about = joined(
        card.branch,
        Text(card.merge_state, "success" if card.merge_state == "merged" else "warning") if card.merge_state else None,
        moment(session.started_at),
        counted(session.prompts, "prompt"),
        counted(session.tool_calls, "call"),
    )
    blocks = [Block(Fields(list(card.fields.items())))]
    if len(card.leaves) > 1:
        blocks += titled("In parts", [link(memory, leaf) for leaf in card.leaves[:MAX_LINKS]])
    if session.forked_from:
        blocks += titled("Forked from", [link(memory, session.forked_from)])
    heading = [(plain(session.title, "bold"), None), (about, None)]
    page = Page(session_id, heading, blocks, memory.browser.resume_command(session))
    page.opens_to = partial(TranscriptPage, memory, session_id, matcher=matcher)
    return page
