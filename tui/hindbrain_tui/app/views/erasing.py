"""The dialog that erases a string: where it stands, and then the choice of how it goes."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Input, OptionList

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted, printable
from hindbrain_store.browsing.trash import Holders, Survey, kind_counts
from hindbrain_store.memory import Memory
from hindbrain_tui.app.background import Lane
from hindbrain_tui.app.dialogs import Dialog, dialog_text, framed, key_hints
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.views.purging import offer_purge
from hindbrain_tui.app.views.view import View
from hindbrain_tui.wording import scope_name, short_path

_PATH_WIDTH = 70


class _Way(NamedTuple):
    """One thing that the dialog offers to do."""

    text: str
    project: str | None
    ids: list[str]
    in_place: bool


def open_erase(view: View, host: Host) -> None:
    if view.background.busy(Lane.ACTIONS):
        raise InvalidInputError("Wait for the work under way to end.")
    host.open_dialog(EraseDialog(view, partial(_erase, view, host)))


def _erase(view: View, host: Host, way: _Way) -> None:
    def forget(memory: Memory) -> list[str]:
        """Returns what it put in the trash."""
        before = set(memory.browser.trash_ids(way.project))
        memory.forget(way.ids, text=way.text, project=way.project, in_place=way.in_place)
        return [each for each in memory.browser.trash_ids(way.project) if each not in before]

    def done(trashed: list[str]) -> None:
        places = counted(len(way.ids), "place")
        host.changed(
            f"Replaced in {places}." if way.in_place else f"Moved {counted(len(trashed), 'item')} to the trash."
        )
        # A phrase that no record holds goes only with the whole trash.
        offer_purge(view, host, trashed or view.browser.trash_ids(way.project), "The string is stored until you do.")

    host.tell("Erasing…")
    view.background.run(Lane.ACTIONS, forget, done)


class EraseDialog(Dialog[None]):
    DEFAULT_CSS = """
    EraseDialog .dialog { width: 80; }
    EraseDialog VerticalScroll { height: auto; max-height: 50vh; margin-top: 1; scrollbar-size-vertical: 1; }
    EraseDialog OptionList { margin-top: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("pagedown", "read_on(1)", priority=True),
        Binding("pageup", "read_on(-1)", priority=True),
        Binding("j", "step(1)"),
        Binding("k", "step(-1)"),
    ]

    def __init__(self, view: View, then: Callable[[_Way], None]) -> None:
        super().__init__()
        self._view = view
        self._then = then
        self._box = Input(placeholder="A name, a key, a phrase…", compact=True, select_on_focus=False)
        self._findings = dialog_text("It is found in any letter case, spacing or escaping. Nothing changes yet.")
        self._scroll = VerticalScroll(self._findings, can_focus=False)
        self._options = OptionList(compact=True)
        self._options.display = False
        self._ways: list[_Way] = []

    def compose(self) -> ComposeResult:
        with framed("Erase a string"):
            yield from (self._box, self._scroll, self._options)
            yield key_hints(enter="count it, then choose", tab="edit it", pgdn="scroll", esc="cancel")

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        if self._ways:
            self._offer([])
            self._findings.update("")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        text = event.value
        scope = self._view.workspace.scope
        if text.strip():
            self._findings.update("Counting…")
            self._view.background.run(
                Lane.ACTIONS, lambda memory: memory.browser.survey(text, scope), self._show, self._show_problem
            )

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.app.screen is self:
            self.dismiss()
            self._then(self._ways[event.option_index])

    def action_read_on(self, direction: int) -> None:
        self._scroll.scroll_relative(y=direction * max(1, self._scroll.size.height - 1), animate=False)

    def action_step(self, direction: int) -> None:
        if self._ways:
            self._options.highlighted = ((self._options.highlighted or 0) + direction) % len(self._ways)

    def _show_problem(self, problem: str) -> None:
        if self.is_attached:
            self._findings.update(Content.styled(f"▲ {printable(problem)}", "$warning"))

    def _show(self, found: Survey) -> None:
        if not self.is_attached or found.text != self._box.value:
            return
        self._findings.update(Content("\n").join(self._lines(found)))
        scope = self._view.workspace.scope
        here = [each for each in found.holders if scope is None or each.project in (scope, None)]
        ways = _ways(found.text, scope, here)
        if len(here) < len(found.holders):
            ways += _ways(found.text, None, found.holders)
        if found.traces and not here:
            ways.insert(0, _Way(found.text, scope, [], in_place=False))
        self._offer(ways)

    def _offer(self, ways: list[_Way]) -> None:
        self._ways = ways
        self._options.set_options([Content(printable(self._label(way))) for way in ways])
        self._options.display = bool(ways)
        if ways:
            self._options.highlighted = 0
            self.set_focus(self._options)

    def _label(self, way: _Way) -> str:
        where = scope_name(self._view.memory, way.project) if way.project else "Everywhere"
        if not way.ids:
            return f" {where}: erase it where it is left"
        if way.in_place:
            return f" {where}: replace it in {counted(len(way.ids), 'place')}, and keep the rest"
        return f" {where}: move {counted(len(way.ids), 'record')} to the trash, whole"

    def _lines(self, found: Survey) -> list[Content]:
        lines = []
        for holders in found.holders:
            name = printable(scope_name(self._view.memory, holders.project))
            sessions = f" in {counted(holders.sessions, 'session')}" if holders.sessions else ""
            lines.append(Content.assemble((name, "bold"), f"  {len(holders.ids):,}{sessions}"))
            lines.append(Content(f"  {kind_counts(holders.kinds)}"))
        if found.traces:
            lines.append(Content.assemble(("Also in  " if lines else "Only in  ", "bold"), ", ".join(found.traces)))
        if not lines:
            lines.append(Content("Hindbrain does not have it."))
        if found.files:
            lines += [
                Content(""),
                Content.styled(f"It stays in {counted(len(found.files), 'file')} outside Hindbrain", "bold"),
            ]
            lines += [Content.styled(f"  {_fitted(path)}", "dim") for path in found.files]
        return lines


def _ways(text: str, project: str | None, holders: list[Holders]) -> list[_Way]:
    ids = [record for each in holders for record in each.ids]
    return [_Way(text, project, ids, in_place) for in_place in (True, False) if ids]


def _fitted(path: str) -> str:
    shown = printable(short_path(path))
    return shown if len(shown) <= _PATH_WIDTH else f"{shown[:20]}…{shown[21 - _PATH_WIDTH :]}"
