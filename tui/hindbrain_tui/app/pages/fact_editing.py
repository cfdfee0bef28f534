"""Editing a fact where it lives: in its file if it has one, and else in the store."""

from functools import partial
from pathlib import PurePath

from hindbrain_store.base.errors import OutOfDateError
from hindbrain_store.browsing.facts import Part
from hindbrain_store.memory import Memory
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.pages.records import page_for


def edit_fact(memory: Memory, host: Host, fact_id: str) -> None:
    [fact] = memory.browser.get_facts([fact_id])
    path = memory.browser.file_of(fact_id)
    if not path:

        def replace(text: str) -> None:
            host.changed("Corrected.", memory.remember(text, replaces=fact_id).id)

        host.edit_text("Edit: the old wording is kept", fact.text, replace)
        return
    file = memory.browser.marked_file(path, fact.project)
    parts = [each.part for each in file.parts if each.fact == fact_id]
    if file.topic:
        edit_file(memory, host, path, fact.project)
    elif parts:
        edit_part(memory, host, path, parts[0])
    else:
        raise OutOfDateError(f"{PurePath(path).name} no longer has that line.")


def edit_file(memory: Memory, host: Host, path: str, project: str | None) -> None:
    text = memory.browser.marked_file(path, project).text.rstrip()
    host.edit_text(f"Edit {PurePath(path).name}", text, partial(_save, memory, host, path, 1, text))


def edit_part(memory: Memory, host: Host, path: str, part: Part) -> None:
    title = f"Edit line {part.line} of {PurePath(path).name}"
    host.edit_text(title, part.text, partial(_save, memory, host, path, part.line, part.text))


def _save(memory: Memory, host: Host, path: str, line: int, old: str, new: str) -> None:
    entry = memory.browser.edit_lines(path, line, old, new)
    if entry:
        host.changed(f"Saved {PurePath(path).name}.")
        host.open_page(partial(page_for, memory, entry))
