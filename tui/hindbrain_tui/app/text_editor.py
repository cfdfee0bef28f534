"""Editing text of several lines."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import TextArea

from hindbrain_store.base.text import printable
from hindbrain_tui.app.dialogs import Applying, dialog_text, framed, key_hints
from hindbrain_tui.app.outside import Program, open_text


class TextEditor(Applying):
    DEFAULT_CSS = """
    TextEditor .dialog { width: 92; }
    TextEditor TextArea { height: auto; min-height: 4; max-height: 60vh; scrollbar-size-vertical: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("enter,ctrl+s", "save", priority=True),
        Binding("ctrl+j,shift+enter,alt+enter", "new_line", priority=True),
        Binding("ctrl+g", "outside", priority=True),
    ]

    def __init__(self, title: str, text: str, then: Callable[[str], None], *, is_draft: bool) -> None:
        super().__init__()
        self._title = title
        self._then = then
        self._is_draft = is_draft
        self._initial = printable(text)
        self._area = TextArea(self._initial, compact=True, highlight_cursor_line=False)

    def compose(self) -> ComposeResult:
        with framed(self._title):
            yield self._area
            yield dialog_text("", "problem")
            yield key_hints(**{"enter": "save", "ctrl+j": "new line", "ctrl+g": "your editor", "esc": "cancel"})

    def on_mount(self) -> None:
        self._area.move_cursor(self._area.document.end)

    def action_save(self) -> None:
        if self._is_draft or self._area.text != self._initial or not self._initial:
            self._apply(lambda: self._then(self._area.text))
        else:
            self.dismiss()

    def action_new_line(self) -> None:
        self._area.insert("\n")

    def action_outside(self) -> None:
        with self._showing_problems():
            self._area.text = printable(open_text(self.app, Program.EDITOR, self._area.text, ".md"))
            self._area.move_cursor(self._area.document.end)
