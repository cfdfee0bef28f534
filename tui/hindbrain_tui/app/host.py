"""What a view or a page may ask of the window."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol

from rich.console import RenderableType
from textual.screen import Screen

from hindbrain_tui.app.widgets.document import Page

if TYPE_CHECKING:
    from hindbrain_tui.app.outside import Program


class Host(Protocol):
    def chosen(self) -> list[str]:
        """The ids that a key acts on."""

    def tell(self, message: str, *, problem: bool = False) -> None: ...

    def changed(self, message: str, select: str | None = None) -> None:
        """Memory has changed: show it, say so, and offer to undo."""

    def reload(self) -> None: ...

    def relist(self) -> None:
        """The view has another list, or another place in it: show that, with the focus on it."""

    def ask(self, title: str, text: str, then: Callable[[str], None]) -> None:
        """For a line of text. If `then` raises a HindbrainError, the dialog shows it and stays open."""

    def edit_text(self, title: str, text: str, then: Callable[[str], None], *, is_draft: bool = False) -> None:
        """As `ask`, for text of several lines. A draft is stored nowhere yet, so it is saved even if left as it is."""

    def choose(self, title: str, options: Sequence[str], then: Callable[[int], None]) -> None: ...

    def choose_typing(self, title: str, options: Sequence[str], then: Callable[[int], None]) -> None:
        """From a long list, which typing narrows."""

    def open_outside(self, program: "Program", text: str, suffix: str = ".md") -> str:
        """Lend the terminal to the editor or the pager. Returns the text as it was left."""

    def open_file(self, path: str, line: int | None = None) -> None:
        """In the person's editor."""

    def search_for(self, query: str) -> None: ...

    def key(self, name: str) -> str:
        """The key of an action, as the person has bound it."""

    def pick(self, dialog: Screen[int | None], then: Callable[[int], None]) -> None: ...

    def confirm(self, title: str, body: str, accept: str, then: Callable[[], None]) -> None: ...

    def report(self, title: str, body: RenderableType) -> None: ...

    def open_dialog(self, dialog: Screen[None]) -> None: ...

    def audit(self) -> None:
        """Run an audit in the background."""

    def open_page(self, build: Callable[[], Page]) -> None:
        """Show a page in the right-hand pane; Esc goes back."""
