"""A memory or instruction file, as the file, with a mark beside each line that is in doubt."""

from collections import Counter
from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.browsing.facts import Doubt, Mark, MarkedPart, Part, Shape
from hindbrain_store.memory import Memory
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.pages.fact_editing import edit_part
from hindbrain_tui.app.painter import Railed, joined, plain, unmarked
from hindbrain_tui.app.rich_text import markdown
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.wording import file_name

_LOOKS: dict[str, tuple[str, str]] = {
    Doubt.STALE: ("▲", "warning"),
    Doubt.REPEATED: ("=", "accent"),
    Doubt.CONTRADICTED: ("≠", "error"),
    Doubt.FORGOTTEN: ("×", "muted"),
}


class FilePage(Page):
    def __init__(self, memory: Memory, path: str, project: str | None) -> None:
        self._memory = memory
        self._path = path
        self._file = memory.browser.marked_file(path, project)
        parts = self._file.parts
        self._number_width = len(str(parts[-1].part.line)) if parts else 1
        blocks = [self._block(each, before) for each, before in zip(parts, [None, *parts], strict=False)]
        marks = [each.mark for each in parts if each.mark]
        heading: list[tuple[Text, Text | None]] = [(_tally(marks), None)] if marks else []
        if self._file.mark:
            heading.append((self._note(self._file.mark), None))
        if self._file.topic:
            heading.append((plain(unmarked(memory.show(self._file.topic).text), "bold"), None))
        super().__init__(self._file.topic, heading, blocks, self._file.text)
        self.title = file_name(path, project)
        self.hints = {"edit": "edit the line", "open": "why", "trash": "trash", "editor": "your editor"}
        if marks:
            self.hints = {"next_match": "next mark", "approve": "mend"} | self.hints

    def do_edit(self, host: Host, block: Block | None) -> None:
        if not block:
            raise InvalidInputError("The file is empty.")
        edit_part(self._memory, host, self._path, self._file.parts[self.cursor].part)

    def do_editor(self, host: Host, block: Block | None) -> None:
        host.open_file(self._path, self._file.parts[self.cursor].part.line if block else None)
        self._memory.browser.read_owners_files()
        host.reload()

    def do_approve(self, host: Host, block: Block | None) -> None:
        self._memory.approve(self._proposal())
        host.changed("Mended in the file.")

    def do_reject(self, host: Host, block: Block | None) -> None:
        self._memory.reject(self._proposal())
        host.changed("The line stays as it is.")

    def step_to_match(self, direction: int) -> str:
        if self.matcher:
            return super().step_to_match(direction)
        marked = [place for place, each in enumerate(self._file.parts) if each.mark]
        if not marked:
            return "No line of this file is in doubt."
        ahead = [place for place in marked[::direction] if (place - self.cursor) * direction > 0]
        self.cursor = (ahead or marked[::direction])[0]
        self.seek = True
        return f"Mark {marked.index(self.cursor) + 1} of {len(marked)}"

    def _proposal(self) -> str:
        mark = self._file.mark or (self._file.parts[self.cursor].mark if self._file.parts else None)
        if not (mark and mark.proposal):
            raise InvalidInputError("Nothing is proposed for this line. Edit it, or trash it.")
        return mark.proposal

    def _block(self, marked: MarkedPart, before: MarkedPart | None) -> Block:
        part = marked.part
        mark = marked.mark
        sign, colour = _LOOKS[mark.doubt] if mark else (" ", "")
        gutter = Text.assemble((f"{part.line:>{self._number_width}} ", "muted"), (f"{sign} ", colour))
        body = Group(_drawn(part), self._note(mark)) if mark else _drawn(part)
        runs_on = before and (
            part.shape == Shape.ROW or before.part.line + before.part.text.count("\n") + 1 == part.line
        )
        return Block(
            Railed(body, gutter, Text(" " * gutter.cell_len)),
            link=(mark and mark.proposal) or marked.fact,
            record=marked.fact,
            copy=part.text,
            gap=not runs_on,
        )

    def _note(self, mark: Mark) -> Text:
        colour = _LOOKS[mark.doubt][1]
        note = Text.assemble((f"{mark.doubt.capitalize()}: ", colour), plain(unmarked(mark.reason), "muted"))
        other = self._memory.browser.find(mark.other or "")
        if other and not other.trashed:
            note.append_text(plain(f" “{unmarked(self._memory.browser.brief_text(other))}”", "muted"))
        return note


def _tally(marks: Iterable[Mark]) -> Text:
    counts = Counter[str](mark.doubt for mark in marks)
    return joined(
        *(Text(f"{sign} {counts[doubt]} {doubt}", hue) for doubt, (sign, hue) in _LOOKS.items() if counts[doubt])
    )


def _drawn(part: Part) -> RenderableType:
    if part.shape == Shape.HEADING:
        return plain(unmarked(part.cells[0]), "primary.bold")
    if part.shape in (Shape.ROW, Shape.TABLE_HEADER):
        style = "bold" if part.shape == Shape.TABLE_HEADER else ""
        return Text(" │ ", "muted").join(plain(unmarked(cell), style) for cell in part.cells)
    if part.shape == Shape.BULLET:
        marker, _, rest = part.text.lstrip("> ").partition(" ")
        lines = [line.removeprefix(" " * (len(marker) + 1)) for line in rest.split("\n")]
        bullet = f"{marker} " if marker[0].isdigit() else "• "
        return Railed(markdown("\n".join(lines).strip()), plain(bullet, "muted"), Text(" " * len(bullet)))
    return markdown(part.text)
