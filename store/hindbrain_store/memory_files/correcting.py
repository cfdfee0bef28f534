"""A person's own edit to a memory or instruction file. The facts follow when the file is read again."""

import json
import os
import re

from hindbrain_store.base.errors import InvalidInputError, OutOfDateError
from hindbrain_store.database.store import Store
from hindbrain_store.facts.reading import get_fact, leads_to
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.drafts import Patch
from hindbrain_store.ledger.journal import Step, changing
from hindbrain_store.ledger.lookup import Ref, find_all, look_up
from hindbrain_store.memory_files.edits import FileEditor, reworded
from hindbrain_store.memory_files.locating import Place, place_of
from hindbrain_store.memory_files.markdown import Shape, as_markdown_text, frontmatter_length
from hindbrain_store.models import Fact
from hindbrain_store.privacy.filter import checked_text
from hindbrain_store.states import FILE_ORIGINS, Actor

_MAX_CHARACTERS = 200_000
_DESCRIPTION = re.compile(r"^description:[ \t]*[^\s|>].*$(?!\n[ \t])", re.MULTILINE)
_IN_FILE = f"""SELECT id FROM evidence CROSS JOIN records r ON r.key = fact CROSS JOIN facts ON record = fact
    WHERE file = ? AND origin IN {FILE_ORIGINS} AND valid_to IS NULL"""


def file_of(store: Store, given: str) -> str | None:
    """The memory or instruction file that a fact is an entry of."""
    place = place_of(store, look_up(store, given, Kind.FACT).id)
    return place.file if place else None


def edit_lines(store: Store, path: str, line: int, old: str, new: str) -> str | None:
    """Put `new`, which is Markdown, for the lines `old` that begin at `line`. Returns the change's id, if it is one."""
    before = _facts_in(store, path)
    if not before:
        raise InvalidInputError(f"{path} is not a memory or instruction file that has been read")
    checked_text(store, new, what="The text", project=_project(store, before[0]), limit=_MAX_CHARACTERS, required=False)
    with changing(store, Actor.PERSON, "edit") as change:
        FileEditor(store, change.files).replace_lines(path, line - 1, old, new)
        if change.files.patches():
            last = line + old.count("\n")
            within = [ref for ref in before if line <= _place(store, ref.id).line <= last]
            for target in [ref.id for ref in within] or [change.id]:
                change.touch(target, before[0].project)
    _link(store, before, _facts_in(store, path))
    return change.id if change.patches else None


def patches_of(store: Store, entry_id: str) -> list[Patch]:
    """What a change did to files, until a purge erases that."""
    steps = store.db.value("SELECT changes FROM journal JOIN journal_details ON entry = key WHERE id = ?", entry_id)
    return [step[1] for step in json.loads(steps or "[]") if step[0] == Step.FILE]


def correct(store: Store, given: str, text: str) -> Fact:
    """Reword a fact's entry, or the description of its topic file. Returns the fact that the file then has."""
    old = look_up(store, given, Kind.FACT)
    if old.trashed:
        raise InvalidInputError(f"{old.id} is in the trash; restore it first")
    place = _place(store, old.id)
    text = " ".join(checked_text(store, text, what="A fact", project=_project(store, old)).split())
    with changing(store, Actor.PERSON, "edit") as change:
        editor = FileEditor(store, change.files)
        if place.is_topic:
            whole = editor.text_of(place.file)
            editor.replace_lines(place.file, 0, whole, _described(whole, place, text))
        else:
            entry = editor.entry_of(old.id)
            if entry.shape == Shape.ROW and "|" not in text:
                raise InvalidInputError("That entry is a table row; give the whole row, with its | signs")
            heading = place.text.removesuffix(place.quote) if place.text.endswith(place.quote) else ""
            editor.rewrite(old.id, reworded(editor.lines_of(old.id), text.removeprefix(heading)))
        if change.files.patches():
            change.touch(old.id, old.project)
        before = _facts_in(store, place.file)
    _link(store, before, _facts_in(store, place.file))
    fact = get_fact(store, old.id)
    return get_fact(store, fact.superseded_by) if fact.superseded_by else fact


def _described(whole: str, place: Place, description: str) -> str:
    """A body that only repeats the description is reworded with it."""
    lines = whole.splitlines(keepends=True)
    length = frontmatter_length(lines)
    head = "".join(lines[:length])
    body = "".join(lines[length:])
    line = f"description: {json.dumps(description, ensure_ascii=False)}"
    head, found = _DESCRIPTION.subn(lambda _: line, head, count=1)
    if not found:
        raise InvalidInputError(f"{os.path.basename(place.file)} has no description on one line; edit it in the app")
    if body.strip() == place.text:
        body = body.replace(place.text, as_markdown_text(description))
    return head + body


def _link(store: Store, before: list[Ref], after: list[Ref]) -> None:
    """Reading pairs entries that are alike. One that was rewritten whole is its predecessor's next wording too."""
    gone = [ref for ref in before if ref not in after]
    new = [ref for ref in after if ref not in before]
    if len(gone) != 1 or len(new) != 1:
        return
    old = get_fact(store, gone[0].id)
    if old.superseded_by or leads_to(store, new[0].id, old.id):
        return
    with changing(store, Actor.SYSTEM, "follow an edit") as change:
        change.set("facts", gone[0].key, superseded_by=new[0].id)
        change.set("facts", new[0].key, pinned=int(old.pinned))
        change.touch(old.id, gone[0].project)


def _facts_in(store: Store, path: str) -> list[Ref]:
    return find_all(store, store.db.column(_IN_FILE, path))


def _place(store: Store, fact_id: str) -> Place:
    place = place_of(store, fact_id)
    if not place:
        raise OutOfDateError("That fact is no longer an entry of a file")
    return place


def _project(store: Store, ref: Ref) -> str | None:
    path: str | None = store.db.value("SELECT path FROM projects WHERE key = ?", ref.project)
    return path
