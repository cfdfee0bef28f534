"""Editing a summary, and accepting a rewrite of one."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static, TextArea

from hindbrain_store.base.errors import HindbrainError
from hindbrain_store.models import Rewrite
from hindbrain_store.summaries.extract import SEPARATOR
from hindbrain_tui.app.dialogs import Dialog, dialog_text, key_hints
from hindbrain_tui.safe_text import printable


class _Applying(Dialog[None]):
    """Stays open, and says why, if the change is refused."""

    DEFAULT_CSS = """
    _Applying TextArea { height: 12; scrollbar-size-vertical: 1; }
    _Applying VerticalScroll { height: auto; max-height: 14; scrollbar-size-vertical: 1; }
    """

    def _apply(self, change: Callable[[], None]) -> None:
        try:
            change()
        except HindbrainError as error:
            self.query_one(".problem", Static).update(Content(f"▲ {printable(str(error))}"))
        else:
            self.dismiss()


class SummaryEditor(_Applying):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss"), Binding("ctrl+s", "save")]

    def __init__(self, text: str, then: Callable[[str], None]) -> None:
        super().__init__()
        self._initial = printable(text)
        self._then = then

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield dialog_text("Edit the summary", "title")
            yield TextArea(self._initial, compact=True)
            yield dialog_text("", "problem")
            yield key_hints(**{"ctrl+s": "save", "esc": "cancel"})

    def action_save(self) -> None:
        text = self.query_one(TextArea).text
        self._apply(lambda: self._then(text) if text != self._initial else None)


class RewriteOffer(_Applying):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,n", "dismiss"), Binding("a,y", "accept")]

    def __init__(self, rewrite: Rewrite, then: Callable[[], None]) -> None:
        super().__init__()
        self._rewrite = rewrite
        self._then = then

    def compose(self) -> ComposeResult:
        from difflib import ndiff

        rewrite = self._rewrite
        colours = {"-": "$error", "+": "$success", " ": ""}
        changes = ndiff(_pieces(rewrite.old), _pieces(rewrite.new))
        with Vertical(classes="dialog"):
            yield dialog_text(
                "Rewritten by the model" if rewrite.author == "model" else "Rewritten from its sources", "title"
            )
            with VerticalScroll():
                yield Static(
                    Content("\n").join(Content.styled(line, colours[line[0]]) for line in changes if line[0] != "?")
                )
            yield dialog_text(rewrite.fallback, "problem")
            yield key_hints(a="accept", esc="keep the old")

    def action_accept(self) -> None:
        self._apply(self._then)


def _pieces(text: str) -> list[str]:
    """Each item of a list on a line of its own, so that only those that differ are marked."""
    return printable(text).replace(SEPARATOR, "\n  · ").splitlines()
