"""Choosing a file by a few letters of its path."""

import heapq
from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, OptionList

from hindbrain_store.base.text import printable
from hindbrain_tui.app.dialogs import Dialog, framed, key_hints

_SHOWN = 50


class FilePicker(Dialog[int | None]):
    """Gives the place of the chosen path."""

    DEFAULT_CSS = "FilePicker .dialog OptionList { height: 50vh; text-wrap: nowrap; text-overflow: ellipsis; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("down,ctrl+n", "step(1)"),
        Binding("up", "step(-1)"),
    ]

    def __init__(self, paths: Sequence[str], title: str = "Open a file") -> None:
        super().__init__()
        self._title = title
        self._paths = paths
        self._options = OptionList(compact=True)
        self._options.can_focus = False
        self._typed: str | None = None
        self._shown: list[int] = []

    def compose(self) -> ComposeResult:
        with framed(self._title):
            yield Input(placeholder="Type a few letters", compact=True)
            yield self._options
            yield key_hints(enter="choose", esc="cancel")

    def on_mount(self) -> None:
        self._narrow("")

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._narrow(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self._narrow(event.value)
        if self._shown:
            self.dismiss(self._shown[self._options.highlighted or 0])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._shown[event.option_index])

    def action_step(self, direction: int) -> None:
        if self._shown:
            self._options.highlighted = ((self._options.highlighted or 0) + direction) % len(self._shown)

    def _narrow(self, typed: str) -> None:
        if typed == self._typed:
            return
        self._typed = typed
        self._shown = best_paths(self._paths, typed)
        self._options.set_options(Content(printable(self._paths[place])) for place in self._shown)
        self._options.highlighted = 0 if self._shown else None


def best_paths(paths: Sequence[str], typed: str) -> list[int]:
    """The places of those that have the letters in order: together before apart, and in the name before the folder."""
    letters = "".join(typed.lower().split())
    ranked = []
    for place, path in enumerate(paths):
        lowered = path.lower()
        name = lowered.rpartition("/")[2]
        if _has_in_order(lowered, letters):
            signs = (name.startswith(letters), letters in name, letters in lowered, _has_in_order(name, letters))
            ranked.append((-sum(signs), len(name) if letters else 0, place))
    return [place for _, _, place in heapq.nsmallest(_SHOWN, ranked)]


def _has_in_order(text: str, letters: str) -> bool:
    end = 0
    for letter in letters:
        end = text.find(letter, end) + 1
        if not end:
            return False
    return True
