"""Keeping facts in step with each project's repository and instruction files."""

import os
from dataclasses import replace
from pathlib import Path

from hindbrain_store.facts.manifests import Finding, read_repository, watched_files
from hindbrain_store.facts.memory_sync import follow_files, sync_entries
from hindbrain_store.facts.statements import ALONGSIDE, ASSERT, CHANGE, RETRACT, record_statement
from hindbrain_store.facts.status import CONVENTION, FILE, INFERRED, INSTRUCTION_FILE, REPOSITORY
from hindbrain_store.ids import fingerprint
from hindbrain_store.places import client_folder
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.projects import is_excluded
from hindbrain_store.sources import known
from hindbrain_store.sources.memory_files import instruction_files, read_instructions
from hindbrain_store.store import Progress, Store
from hindbrain_store.text import storable

_REPOSITORY, _INSTRUCTIONS = "repository", "instructions"


def read_project_files(store: Store, progress: Progress) -> None:
    projects = store.db.column("SELECT path FROM projects")
    for done, project in enumerate(projects):
        progress("Reading repositories", done, len(projects))
        # A folder that is gone retracts nothing.
        if (
            os.path.isabs(project)
            and os.path.isdir(project)
            and not is_excluded(store.settings.exclude_projects, project)
        ):
            try:
                _sync_instructions(store, Path(project), project)
                _sync_repository(store, project)
            except (OSError, ValueError, RecursionError):
                continue  # Unreadable, or half edited. What was known stands, and the next run tries again.
    if os.path.isdir(client_folder()):
        _sync_instructions(store, Path(client_folder()), None)


def follow_instructions(store: Store, project: str, target: str) -> None:
    """The project has moved, and its instruction files with it. Their facts keep their ids."""
    old, new = (f"{_INSTRUCTIONS}:{folder}" for folder in (project, target))
    store.db.run("UPDATE OR IGNORE sources SET path = ? WHERE path = ?", new, old)
    follow_files(store, project, target)


def _changed(store: Store, format: str, root: Path, files: list[Path]) -> known.Source | None:
    source = known.load(store, storable(f"{format}:{root}"), format)
    stamp = str(fingerprint(*(f"{path}:{known.stamp_of(path)}" for path in files))) if files else None
    return None if stamp == source.stamp else replace(source, stamp=stamp)


def _sync_instructions(store: Store, root: Path, project: str | None) -> None:
    files = instruction_files(root, of_project=project is not None)
    if project:  # In a session started in the home folder, the user's own files would count twice.
        files = [path for path in files if not path.is_relative_to(client_folder())]
    if source := _changed(store, _INSTRUCTIONS, root, files):
        entries = [
            replace(each, kind=CONVENTION) for each in read_instructions(root, files, PrivacyFilter(store.settings))
        ]
        sync_entries(store, replace(source, project=source.project or project), root, entries, INSTRUCTION_FILE)


def _sync_repository(store: Store, project: str) -> None:
    root = Path(project)
    if not (source := _changed(store, _REPOSITORY, root, watched_files(root))):
        return
    from hindbrain_store.facts.language.lexicon import lexicon
    from hindbrain_store.facts.language.stack import about, describe

    found = {str(fingerprint(each.technology.value)): each for each in read_repository(root)}
    by_hash = {str(fingerprint(each.value)): each for each in lexicon().names.values()}
    before = [by_hash[key] for key in source.state.get("values", []) if key in by_hash]
    gone = [each for each in before if str(fingerprint(each.value)) not in found]
    first_reading = "at" not in source.state
    now = max(store.now(), source.state.get("at", 0) + 1)
    privacy, held = PrivacyFilter(store.settings), [finding.technology for finding in found.values()]

    def state(finding: Finding, stance: str, at: int, replaces: str = "") -> None:
        statement = about(finding.technology, "", privacy.text(finding.quote))
        text = f"Written in {statement.object}" if statement.predicate == "language" else describe(statement)
        if stance == ALONGSIDE and statement.single_valued:
            text = f"Uses {statement.object} ({statement.predicate})"
        statement = replace(statement, text=text, stance=stance, replaces=replaces, file=storable(str(finding.file)))
        statement = replace(statement, line=finding.line, origin=REPOSITORY, speaker=FILE, manner=INFERRED)
        record_statement(store, statement, store.project_key(project), at, source=f"{project}:{at}")

    with store.db.transaction():
        for finding in found.values():
            new = finding.technology
            kin = [each for each in (*held, *gone) if (each.predicate, each.family) == (new.predicate, new.family)]
            old = next((each for each in kin if each in gone), None)
            if all(each.value != new.value for each in before):
                stance = ALONGSIDE if sum(each not in gone for each in kin) > 1 else CHANGE if old else ASSERT
                at = min(now, int(finding.file.stat().st_mtime * 1000)) if first_reading else now
                state(finding, stance, at, old.value if old else "")
                gone = [each for each in gone if each is not old]
            elif old:  # The new lockfile came first, and the old one has now been removed.
                state(finding, ALONGSIDE, now, old.value)
                gone.remove(old)
        for technology in gone:
            state(Finding(technology, root, None, f"{technology.name} is no longer in the repository"), RETRACT, now)
        known.save(store, replace(source, project=project, state={"values": list(found), "at": now}))
