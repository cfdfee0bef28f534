"""A lesson."""

from rich.console import RenderableType
from rich.text import Text

from hindbrain_store.database.store import Store
from hindbrain_store.lessons.records import get_lessons
from hindbrain_store.models import Lesson
from hindbrain_store.states import LessonKind, Status
from hindbrain_tui.app.pages.parts import labelled, link, status_name, titled
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.widgets.page import Block, Page
from hindbrain_tui.wording import day, scope_name


def track_record(lesson: Lesson) -> str:
    if lesson.kind == LessonKind.FIX:
        return f"seen {lesson.seen}×, worked {lesson.worked}×"
    return f"seen {lesson.seen}×" if lesson.seen else ""


def lesson_page(store: Store, lesson_id: str) -> Page:
    [lesson] = get_lessons(store, [lesson_id])
    fields = {
        "Command": plain(lesson.command),
        "Error": plain(lesson.error, "error"),
        "Fix": plain("\n".join(lesson.steps), "success"),
        "Instead of": plain("\n".join(lesson.alternatives)),
        "Outcome": plain(lesson.outcome),
        "Files": plain("\n".join(lesson.files)),
        "Tools": plain(", ".join(lesson.tools)),
        "Record": plain(track_record(lesson)),
        "From": plain(
            "" if lesson.kind == LessonKind.FIX else f"recorded by {'an agent' if lesson.origin == 'agent' else 'you'}"
        ),
    }
    rows: list[tuple[str, RenderableType]] = [(label, value) for label, value in fields.items() if value]
    statement = lesson.statement or ("" if lesson.error else lesson.text)
    blocks = [Block(plain(statement, "bold"))] * bool(statement) + [Block(labelled(rows), copy=lesson.text)]
    if lesson.status == Status.PROPOSED:
        blocks.append(Block(Text("No agent is told this until you approve it.", "warning")))
    heading = joined(
        plain(lesson.kind.capitalize(), "bold"),
        status_name(lesson.status),
        scope_name(store, lesson.project),
        day(lesson.at),
    )
    sources = titled("The failure and what followed", [link(store, source) for source in lesson.sources])
    return Page(lesson_id, [(heading, Text(lesson_id, "muted"))], [*blocks, *sources], lesson.text)
