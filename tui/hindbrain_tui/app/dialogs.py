"""The small windows that open over the main one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, ClassVar, TypeVar

from rich.cells import cell_len
from rich.console import RenderableType
from rich.segment import Segment, Segments
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, SelectionList, Static, TextArea

from hindbrain_store.base.errors import HindbrainError
from hindbrain_store.base.text import counted, printable
from hindbrain_store.browsing.work import SEPARATOR
from hindbrain_store.models import Rewrite
from hindbrain_tui.app.painter import painter_of
from hindbrain_tui.wording import megabytes, short_path

if TYPE_CHECKING:
    from hindbrain_store.browsing.general import FoundProject


_TEXT_COLUMNS = 66
_HOTKEYS = "123456789"
T = TypeVar("T")


def dialog_text(text: str, classes: str = "") -> Static:
    return Static(Content(printable(text)), classes=f"{classes} -filled" if text else classes)


def framed(title: str) -> Vertical:
    """A dialog's box. A title too long for its border goes inside."""
    fits = cell_len(title) <= _TEXT_COLUMNS and "\n" not in title
    box = Vertical(*([] if fits else [dialog_text(title, "title")]), classes="dialog")
    box.border_title = Content(printable(title)) if fits else None
    return box


def key_hints(**hints: str) -> Static:
    parts = [part for key, label in hints.items() for part in ((f"{key} ", "bold $primary"), f"{label}   ")]
    return Static(Content.assemble(*parts), classes="keys")


class Dialog(ModalScreen[T]):
    def dismiss(self, result: T | None = None) -> AwaitComplete:
        """A double click answers twice, and the second would close what lies beneath."""
        return super().dismiss(result) if self.app.screen is self else AwaitComplete()


class Applying(Dialog[None]):
    """Stays open, and says why, if the change is refused."""

    DEFAULT_CSS = """
    SummaryEditor TextArea { height: 12; scrollbar-size-vertical: 1; }
    Applying VerticalScroll { height: auto; max-height: 14; scrollbar-size-vertical: 1; }
    """

    def _apply(self, change: Callable[[], None]) -> None:
        with self._showing_problems():
            change()
            self.dismiss()

    @contextmanager
    def _showing_problems(self) -> Iterator[None]:
        try:
            yield
        except HindbrainError as error:
            self.query_one(".problem", Static).add_class("-filled").update(Content(f"▲ {printable(str(error))}"))


class TextEntry(Applying):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def __init__(self, title: str, text: str, then: Callable[[str], None]) -> None:
        super().__init__()
        self._title = title
        self._then = then
        self._initial = " ".join(printable(text).split())

    def compose(self) -> ComposeResult:
        with framed(self._title):
            yield Input(self._initial, select_on_focus=False, compact=True)
            yield dialog_text("", "problem")
            yield key_hints(enter="done", esc="cancel")

    def on_mount(self) -> None:
        self.query_one(Input).action_end()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if event.value != self._initial or not self._initial:
            self._apply(lambda: self._then(event.value))
        else:
            self.dismiss()


class Choice(Dialog[int | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("j", "step(1)"),
        Binding("k", "step(-1)"),
        *(Binding(key, f"take({place})") for place, key in enumerate(_HOTKEYS)),
    ]

    def __init__(self, title: str, options: Sequence[str]) -> None:
        super().__init__()
        self._title = title
        labels = [
            Content.assemble((f" {_HOTKEYS[place : place + 1]:1} ", "bold"), " ", printable(option))
            for place, option in enumerate(options)
        ]
        self._options = OptionList(*labels, compact=True)

    def compose(self) -> ComposeResult:
        with framed(self._title):
            yield self._options
            yield key_hints(enter="choose", esc="cancel")

    def action_step(self, direction: int) -> None:
        current = self._options.highlighted or 0
        self._options.highlighted = (current + direction) % self._options.option_count

    def action_take(self, place: int) -> None:
        if place < self._options.option_count:
            self.dismiss(place)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_index)


class Report(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,enter,q", "dismiss")]

    def __init__(self, title: str, body: RenderableType) -> None:
        super().__init__()
        self._title = title
        self._body = body

    def compose(self) -> ComposeResult:
        lines = painter_of(self.app).lines(self._body, min(_TEXT_COLUMNS, self.app.size.width - 8))
        with framed(self._title):
            yield VerticalScroll(Static(Segments([segment for line in lines for segment in (*line, Segment.line())])))
            yield key_hints(enter="close")


class Offer(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss(True)"),
        Binding("enter", "enter"),
        Binding("escape,n", "dismiss(False)"),
        Binding("q", "app.quit"),
    ]

    def __init__(self, title: str, body: str, accept: str, key: str = "enter") -> None:
        super().__init__()
        self._title = title
        self._body = body
        self._accept = {key: accept}

    def compose(self) -> ComposeResult:
        with framed(self._title):
            yield dialog_text(self._body)
            yield key_hints(**self._accept, esc="not now")

    def action_enter(self) -> None:
        if "enter" in self._accept:
            self.dismiss(True)


class ProjectPicker(Dialog[list["FoundProject"]]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "finish", priority=True),
        Binding("escape", "dismiss([])"),
        Binding("j", "step(1)"),
        Binding("k", "step(-1)"),
        Binding("a", "toggle_all"),
        Binding("q", "app.quit"),
    ]

    def __init__(self, projects: Sequence["FoundProject"]) -> None:
        super().__init__()
        self._projects = projects
        self._choices = SelectionList[int](compact=True)

    def compose(self) -> ComposeResult:
        with framed("Import your agents' history"):
            sessions = counted(sum(project.sessions for project in self._projects), "session")
            yield dialog_text(
                f"Found {sessions} in {counted(len(self._projects), 'project')}. It all stays on this machine."
            )
            yield self._choices
            yield key_hints(enter="import", space="tick", a="all or none", esc="not now")

    def on_mount(self) -> None:
        self._choices.add_options([(self._label(number, True), number, True) for number in range(len(self._projects))])
        self._choices.highlighted = 0

    def on_selection_list_selected_changed(self) -> None:
        for number in range(len(self._projects)):
            self._choices.replace_option_prompt_at_index(number, self._label(number, number in self._choices.selected))

    def action_step(self, direction: int) -> None:
        current = self._choices.highlighted or 0
        self._choices.highlighted = (current + direction) % len(self._projects)

    def action_toggle_all(self) -> None:
        if self._choices.selected:
            self._choices.deselect_all()
        else:
            self._choices.select_all()

    def action_finish(self) -> None:
        self.dismiss([self._projects[number] for number in sorted(self._choices.selected)])

    def _label(self, number: int, ticked: bool) -> Content:
        """The box shows its state by colour alone, so the label says it too."""
        project = self._projects[number]
        path = printable(short_path(self._projects[number].path))
        size = (
            f"{counted(project.sessions, 'session'):>13} {megabytes(project.size):>9}" if ticked else f"{'skipped':>23}"
        )
        return Content.assemble(f"{path if len(path) <= 38 else '…' + path[-37:]:<38}", (size, "dim"))


class SummaryEditor(Applying):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss"), Binding("ctrl+s", "save")]

    def __init__(self, text: str, then: Callable[[str], None]) -> None:
        super().__init__()
        self._initial = printable(text)
        self._then = then

    def compose(self) -> ComposeResult:
        with framed("Edit the summary"):
            yield TextArea(self._initial, compact=True)
            yield dialog_text("", "problem")
            yield key_hints(**{"ctrl+s": "save", "esc": "cancel"})

    def action_save(self) -> None:
        text = self.query_one(TextArea).text
        self._apply(lambda: self._then(text) if text != self._initial else None)


class RewriteOffer(Applying):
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
        with framed("Rewritten by the model" if rewrite.author == "model" else "Rewritten from its sources"):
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
