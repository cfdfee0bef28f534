"""What stands for a session until it is opened: its card, or while it runs, its latest events."""

from collections.abc import Sequence
from functools import partial

from rich.text import Text

from hindbrain_store.base.text import counted
from hindbrain_store.browsing.events import Matcher
from hindbrain_store.memory import Memory
from hindbrain_tui.app.pages.parts import MAX_LINKS, Fields, link, titled
from hindbrain_tui.app.painter import joined, unmarked
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.wording import ago, moment

_PAST_THE_END = 1_000_000


def card_page(memory: Memory, session_id: str, matcher: Matcher | None) -> Page:
    card = memory.browser.card(session_id)
    session = card.session
    if not card.fields:
        return _transcript(memory, session_id, matcher)
    where = joined(
        card.branch,
        Text(card.merge_state, "success" if card.merge_state == "merged" else "warning") if card.merge_state else None,
    )
    when = joined(moment(session.started_at), counted(session.prompts, "prompt"), counted(session.tool_calls, "call"))
    blocks = [Block(Fields([(label, list(map(unmarked, items))) for label, items in card.fields.items()]))]
    if len(card.leaves) > 1:
        blocks += titled("In parts", [link(memory, leaf) for leaf in card.leaves[:MAX_LINKS]])
    if session.forked_from:
        blocks += titled("Forked from", [link(memory, session.forked_from)])
    heading = [(line, None) for line in (where, when) if line]
    page = Page(session_id, heading, blocks, memory.browser.resume_command(session))
    page.title = session.title
    page.opens_to = partial(_transcript, memory, session_id, matcher)
    return page


class RunningPage(Page):
    """The end of its transcript, which stays in sight as the session goes on."""

    def __init__(self, memory: Memory, session_id: str, state: Text) -> None:
        session = memory.browser.get_session(session_id)
        about = joined(state, ago(session.updated_at, memory.browser.now()), session.branch)
        super().__init__(session_id, [(about, None)], copy=memory.browser.resume_command(session))
        self._transcript = _transcript(memory, session_id)
        self.title = session.title
        self.opens_to = lambda: _at_end(_transcript(memory, session_id))
        _at_end(self)

    def __len__(self) -> int:
        return len(self._transcript)

    def block(self, index: int) -> Block:
        return self._transcript.block(index)

    def resume_from(self, old: Page) -> None:
        if isinstance(old, RunningPage) and old.cursor < len(old) - 1:  # The person has scrolled back.
            super().resume_from(old)


def runs_page(memory: Memory, runs: Sequence[str]) -> Page:
    page = Page(blocks=[link(memory, run) for run in runs[:MAX_LINKS]])
    page.title = "Run by a script"
    return page


def _transcript(memory: Memory, session_id: str, matcher: Matcher | None = None) -> Page:
    from hindbrain_tui.app.pages.transcript import TranscriptPage  # A card is shown before Markdown has been loaded.

    return TranscriptPage(memory, session_id, matcher=matcher)


def _at_end(page: Page) -> Page:
    page.cursor = max(0, len(page) - 1)
    page.top = page.cursor
    page.skipped = _PAST_THE_END
    return page
