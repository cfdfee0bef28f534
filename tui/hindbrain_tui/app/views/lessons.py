"""Lessons as rows of a list."""

from collections.abc import Sequence

from rich.text import Text

from hindbrain_store.lessons.records import get_lessons
from hindbrain_store.states import Status
from hindbrain_tui.app.pages.lesson import track_record
from hindbrain_tui.app.pages.parts import status_mark
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.wording import ago


def lesson_rows(workspace: Workspace, ids: Sequence[str]) -> list[Row]:
    return [
        Row(
            lesson.id,
            status_mark(lesson.status) + plain(lesson.statement or lesson.error),
            plain("  ")
            + joined(
                Status.PROPOSED if lesson.status == Status.PROPOSED else None,
                workspace.store.project_label(lesson.project) * workspace.all_projects if lesson.project else "global",
                lesson.kind,
                track_record(lesson),
            ),
            Text(ago(lesson.at, workspace.now()), "muted"),
        )
        for lesson in get_lessons(workspace.store, ids)
    ]
