"""The pages of the Code tab: what is known of a file, and the turn behind one of its lines."""

from functools import partial

from rich.console import Group, RenderableType
from rich.text import Text

from hindbrain_store.base.text import counted, one_line
from hindbrain_store.browsing.work import CodeFile, CodeLine
from hindbrain_store.memory import Memory
from hindbrain_store.models import Blame
from hindbrain_tui.app.pages.parts import titled
from hindbrain_tui.app.painter import Railed, joined, plain
from hindbrain_tui.app.rich_text import diff_line, highlighted, language_of, markdown
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.wording import day, moment

_MOST_NOTES = 8
_NOTE_CHARACTERS = 160
_link = partial(Railed, first=Text("→ ", "primary"), rest=Text("  "))


def notes_about(memory: Memory, file: CodeFile) -> list[Block]:
    """Its decisions and lessons."""
    decisions = [
        _note(each.id, each.text.replace("\n\n", " — ", 1), joined(each.source, day(each.at)))
        for each in memory.decisions(project=file.project, file=file.path)[:_MOST_NOTES]
        if file.path in each.files
    ]
    notes = memory.browser.notes_on(file.project, file.path)[:_MOST_NOTES]
    lessons = [_note(note_id, text) for note_id, text in notes]
    return [*titled("Decisions about this file", decisions), *titled("Lessons and facts", lessons)]


def _note(target: str, text: str, *details: Text) -> Block:
    body = Group(plain(one_line(text, _NOTE_CHARACTERS)), *details)
    return Block(_link(body), link=target, copy=text, gap=False)


def file_overview(memory: Memory, file: CodeFile) -> Page:
    found = memory.browser.sessions_behind(file)
    sessions = [_note(each.event, each.title, joined(day(each.at), counted(len(each.lines), "line"))) for each in found]
    nothing = [Block(Text("None of its present lines matches a recorded edit.", "muted"))]
    blocks = [*(titled("Sessions behind it", sessions) or nothing), *notes_about(memory, file)]
    return Page(None, [(plain(file.path, "bold"), None)], blocks, file.path)


def line_page(memory: Memory, file: CodeFile, line: CodeLine, notes: list[Block]) -> Page:
    """Its subject is the call behind the line."""
    found = memory.browser.explain_line(file, line)
    place = f"{file.path}:{line.number}"
    if not found:
        nothing = Block(Text("No recorded session matches this line.", "muted"))
        return Page(
            None, [(plain(place, "bold"), None), (_commit(line.commit, line.subject), None)], [nothing, *notes], place
        )
    first, *earlier = found
    heading = [
        (plain(first.title, "bold"), None),
        (joined(moment(first.at), _commit(first.commit, first.subject)), None),
    ]
    changes = [_note(each.event, each.prompt or each.title, joined(day(each.at), each.title)) for each in earlier]
    blocks = [*_turn(first), *titled("Earlier changes", changes), *notes]
    return Page(first.event, heading, blocks, place)


def _commit(commit: str | None, subject: str) -> Text:
    return plain(f"{commit[:7]} {subject}" if commit else "", "muted")


def _turn(found: Blame) -> list[Block]:
    blocks = [Block(plain(f"{found.confidence.capitalize()}: {found.basis}", "muted"), link=found.event)]
    if found.prompt:
        asked = Railed(Group(Text("Asked", "accent.bold"), plain(found.prompt)), Text("┃ ", "accent"))
        blocks.append(Block(asked, link=found.prompt_event, copy=found.prompt))
    if found.explanation:
        blocks.append(Block(markdown(found.explanation), link=found.event, copy=found.explanation))
    if found.diff:
        lines = [_diff_line(line, language_of(found.path or "")) for line in found.diff.split("\n")]
        blocks.append(Block(Group(*lines), link=found.event, copy=found.diff))
    return blocks


def _diff_line(line: str, language: str) -> RenderableType:
    if line.startswith(("+", "-")):
        return diff_line(line[0], highlighted(line[1:], language))
    return Text("⋮", "muted")
