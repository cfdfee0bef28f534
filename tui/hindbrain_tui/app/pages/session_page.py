"""What a session's transcript and its page of changes have in common."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.paths import absolute
from hindbrain_store.browsing.events import Detail
from hindbrain_store.memory import Memory
from hindbrain_store.models import Session
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.outside import Program
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.wording import short_path

DETAIL_NAMES = {Detail.TALK: "talk only", Detail.EDITS: "talk and edits", Detail.EVERYTHING: "everything"}
_NAME_WORDS = 6


class SessionPage(Page):
    def __init__(self, memory: Memory, session: Session, about: Text, copy: str) -> None:
        super().__init__(session.id, [(about, None)], copy=copy)
        self._memory = memory
        self._browser = memory.browser
        self._session = session

    def do_editor(self, host: Host, block: Block | None) -> None:
        host.open_outside(Program.EDITOR, *self._whole_text())

    def do_pager(self, host: Host, block: Block | None) -> None:
        host.open_outside(Program.PAGER, *self._whole_text())

    def do_export(self, host: Host, block: Block | None) -> None:
        detail = self._exported_detail()
        name = "-".join(re.findall(r"\w+", self._session.title.lower())[:_NAME_WORDS])[:60] or "session"
        files = [f"{name}.html", f"{name}.md"]

        def write(path: str) -> None:
            if not path.strip():
                raise InvalidInputError("Name a file.")
            self._browser.export_session(self._session.id, path.strip(), detail)
            host.tell(f"Wrote {short_path(absolute(path.strip()))}")

        def choose(choice: int) -> None:
            if choice < len(files):
                write(files[choice])
            else:
                host.ask("Export to this file; one that ends in .html is a web page", "", write)

        options = [f"A web page  {files[0]}", f"Markdown    {files[1]}", "Another file…"]
        host.choose(f"Export {DETAIL_NAMES[detail]}", options, choose)

    def _whole_text(self) -> tuple[str, str]:
        """Of what is under the cursor, with the ending of a file that suits it."""
        raise NotImplementedError

    def _exported_detail(self) -> Detail:
        return Detail.EDITS


def neighbour(places: Sequence[int], here: int, direction: int) -> int:
    """The index of the first of `places` beyond `here`, going round at the ends."""
    return (bisect_right(places, here) if direction > 0 else bisect_left(places, here) - 1) % len(places)
