"""Keeping facts in step with each project's repository and instruction files."""

import os
from dataclasses import replace
from pathlib import Path

from hindbrain_store.agents import known
from hindbrain_store.agents.known import Unread, stamp_of_all
from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.paths import client_folder
from hindbrain_store.base.text import storable
from hindbrain_store.database.store import Progress, Store
from hindbrain_store.facts.statements import record_statement
from hindbrain_store.memory_files.reading import InstructionReader, project_instructions, user_instructions
from hindbrain_store.memory_files.sync import follow_files, sync_entries
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.repository.manifests import DECLARATIONS, Detected, read_repository, watched_files
from hindbrain_store.states import FactKind, FactOrigin, Manner, Quoted, Stance

_REPOSITORY = "repository"
_INSTRUCTIONS = "instructions"


def read_project_files(store: Store, progress: Progress) -> list[str]:
    """Returns a message for each file that cannot be read, for as long as that is so."""
    problems = []
    vanished = Unread()
    projects = store.db.column("SELECT path FROM projects")
    for done, project in enumerate(projects):
        progress("Reading repositories", done, len(projects))
        if not os.path.isabs(project) or not os.path.isdir(project):  # A folder that is gone retracts nothing.
            continue
        if is_excluded(store.settings.exclude_projects, project):
            continue
        with vanished.guard(Path(project)):
            problems += _sync_instructions(store, Path(project), project)
            problems += _sync_repository(store, project)
    if os.path.isdir(client_folder()):
        problems += _sync_instructions(store, Path(client_folder()), None)
    return list(dict.fromkeys([*problems, *vanished.problems]))  # Projects share the files of a folder above them.


def follow_instructions(store: Store, project: str, target: str) -> None:
    """The project has moved, and its instruction files with it. Their facts keep their ids."""
    old = f"{_INSTRUCTIONS}:{project}"
    new = f"{_INSTRUCTIONS}:{target}"
    store.db.run("UPDATE OR IGNORE sources SET path = ? WHERE path = ?", new, old)
    follow_files(store, project, target)


def _sync_instructions(store: Store, root: Path, project: str | None) -> list[str]:
    source = known.load(store, storable(f"{_INSTRUCTIONS}:{root}"), _INSTRUCTIONS)
    unread = Unread()
    files = project_instructions(root, unread) if project else user_instructions(unread)
    imports: dict[str, list[str]] = source.state.get("imports", {})
    imported = [Path(target) for targets in imports.values() for target in targets]
    # Taken before reading, so that an edit made meanwhile is not missed. A new import costs one more reading.
    stamp = stamp_of_all([*files, *imported], unread)
    if stamp != source.stamp and (files or source.state or unread.problems):
        reader = InstructionReader(root, store.settings, unread)
        reader.read(files, imports)
        source.project = source.project or project
        source.stamp = stamp
        source.state["imports"] = {
            storable(file): list(map(storable, targets)) for file, targets in reader.imports.items() if targets
        }
        entries = [replace(entry, kind=FactKind.CONVENTION) for entry in reader.entries]
        sync_entries(store, source, root, entries, FactOrigin.INSTRUCTION_FILE, unread)
    return list(source.state.get("problems", []))


def _sync_repository(store: Store, project: str) -> list[str]:
    source = known.load(store, storable(f"{_REPOSITORY}:{project}"), _REPOSITORY)
    unread = Unread()
    files = watched_files(Path(project), unread)
    stamp = stamp_of_all(files, unread)
    if stamp != source.stamp and (files or source.state or unread.problems):
        source.stamp = stamp
        _record_findings(store, source, project, read_repository(Path(project), files, unread), unread)
    return list(source.state.get("problems", []))


def _is_in_doubt(root: Path, file: str | None, unread: Unread) -> bool:
    """Whether what `file` said may still hold, though it was not found. The first release did not note the file."""
    if file is None:
        return bool(unread.problems)
    members_unknown = any(unread.covers(root / name) for name in DECLARATIONS)
    return unread.covers(root / file) or (members_unknown and "/" in file and os.path.exists(root / file))


def _record_findings(
    store: Store, source: known.Source, project: str, findings: list[Detected], unread: Unread
) -> None:
    from hindbrain_store.english.lexicon import lexicon
    from hindbrain_store.english.stack import about, describe

    root = Path(project)
    found = {str(fingerprint(each.technology.value)): each for each in findings}
    earlier_files = source.state.get("files", {})
    files = {key: storable(finding.file.relative_to(root).as_posix()) for key, finding in found.items()}
    for key in source.state.get("values", []):
        if key not in found and _is_in_doubt(root, earlier_files.get(key), unread):
            files[key] = earlier_files.get(key)
    by_hash = {str(fingerprint(each.value)): each for each in lexicon().names.values()}
    before = [by_hash[key] for key in source.state.get("values", []) if key in by_hash]
    gone = [each for each in before if str(fingerprint(each.value)) not in files]
    first_reading = "at" not in source.state
    now = max(store.now(), source.state.get("at", 0) + 1)
    privacy = PrivacyFilter(store.settings)
    held = [finding.technology for finding in found.values()]
    held += [by_hash[key] for key in files if key not in found and key in by_hash]

    def record(finding: Detected, stance: Stance, at: int, replaces: str = "") -> None:
        statement = about(finding.technology, "", privacy.text(finding.quote))
        text = f"Written in {statement.object}" if statement.predicate == "language" else describe(statement)
        if stance == Stance.ALONGSIDE and statement.single_valued:
            text = f"Uses {statement.object} ({statement.predicate})"
        statement = replace(
            statement,
            text=text,
            stance=stance,
            replaces=replaces,
            file=storable(str(finding.file)),
            line=finding.line,
            origin=FactOrigin.REPOSITORY,
            speaker=Quoted.FILE,
            manner=Manner.INFERRED,
        )
        record_statement(store, statement, store.project_key(project), at, source=f"{project}:{at}")

    with store.db.transaction():
        for finding in found.values():
            new = finding.technology
            kin = [each for each in (*held, *gone) if (each.predicate, each.family) == (new.predicate, new.family)]
            old = next((each for each in kin if each in gone), None)
            if all(each.value != new.value for each in before):
                if len([each for each in kin if each not in gone]) > 1:
                    stance = Stance.ALONGSIDE
                elif old:
                    stance = Stance.CHANGE
                else:
                    stance = Stance.ASSERT
                at = min(now, int(finding.file.stat().st_mtime * 1000)) if first_reading else now
                record(finding, stance, at, old.value if old else "")
                gone = [each for each in gone if each is not old]
            elif old:  # The new lockfile came first, and the old one has now been removed.
                record(finding, Stance.ALONGSIDE, now, old.value)
                gone.remove(old)
        for technology in gone:
            absence = Detected(technology, root, None, f"{technology.name} is no longer in the repository")
            record(absence, Stance.RETRACT, now)
        source.project = project
        source.state = {"values": list(files), "files": files, "at": now, "problems": unread.problems}
        known.save(store, source)
