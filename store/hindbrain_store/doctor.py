"""The checks that `doctor` makes of the store, each with its remedy, and the repair where one is safe."""

import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from hindbrain_store.agents import known
from hindbrain_store.base import own_files
from hindbrain_store.base.errors import HindbrainError
from hindbrain_store.base.exclusions import require_known
from hindbrain_store.base.paths import FAULT_LOG as FAULT_LOG
from hindbrain_store.base.paths import PRIVATE_FILE, PRIVATE_FOLDER, read_faults
from hindbrain_store.base.settings import load_settings
from hindbrain_store.base.text import counted
from hindbrain_store.base.times import parse_timestamp, to_datetime
from hindbrain_store.base.volumes import sharing_of
from hindbrain_store.database.connection import FILE_NAME, DamagedError, store_errors
from hindbrain_store.database.pending import (
    Work,
    add_all_pending,
    pending_sql,
)
from hindbrain_store.database.store import Progress, Store
from hindbrain_store.events import spool
from hindbrain_store.forgetting.purging import is_pending
from hindbrain_store.models import FIX, Check, check
from hindbrain_store.pipeline import DERIVERS, maintain
from hindbrain_store.search.embedder import lacking_packages, model_folder, uses_meaning
from hindbrain_store.search.index import INDEXES, backlog
from hindbrain_store.search.vectors import vector_backlog
from hindbrain_store.transfer import recovery

_LOW_SPACE_BYTES = 50_000_000
_USUAL_BACKLOG = 2000

REPAIRED = "repaired_at"


def check_store(home: str) -> Iterator[Check]:
    """In the order in which they are best repaired."""
    yield _settings(home)
    yield _permissions(home)
    yield _space(home)
    yield _place(home)

    def rebuild(progress: Progress, set_aside: bool = True) -> str:
        settings = load_settings(home, forgiving=True)
        require_known(settings.exclude_projects)
        outcome = recovery.rebuild(home, settings, DERIVERS, progress, set_aside=set_aside)
        _catch_up(home, progress)
        return outcome

    try:
        with store_errors(os.path.join(home, FILE_NAME)), _opened(home) as store:
            broken = damage(store)
            if broken:
                raise DamagedError(f"{store.db.path} is damaged ({broken[0]})")
            found = list(_contents(store))
    except HindbrainError as error:
        damaged = isinstance(error, DamagedError)
        remedy = (
            f"{FIX} It sets the file aside and rebuilds it." if damaged else "Until then, hooks spool their events."
        )
        yield Check("database", False, str(error).partition("; run ")[0], remedy, rebuild if damaged else None)
        for at, where, message in read_faults(home)[-1:]:
            yield Check("faults", False, f"{at} {where}: {message}", f"See {Path(home, FAULT_LOG)}.")
        return
    if recovery.unfinished(home):
        yield Check("database", False, "a rebuild was interrupted", FIX, lambda progress: rebuild(progress, False))
    else:
        yield Check("database", True, f"sound, {os.path.getsize(os.path.join(home, FILE_NAME)) / 1e6:,.1f} MB")
    yield from found


def _opened(home: str) -> Store:
    return Store(home, settings=load_settings(home, forgiving=True), derivers=lambda: DERIVERS)


def _catch_up(home: str, progress: Progress) -> None:
    with _opened(home) as store:
        if not maintain(store, progress):
            store.set_property(REPAIRED, store.now())


def _contents(store: Store) -> Iterator[Check]:
    home = store.home
    state = capture_health(store)

    def catch_up(progress: Progress) -> None:
        _catch_up(home, progress)

    def index_again(progress: Progress) -> None:
        with _opened(home) as opened:
            reindex(opened)
        catch_up(progress)

    yield from _losses(store)
    if is_pending(store):
        yield Check("erasure", False, "a purge is not finished", f"Close what is reading the store. {FIX}", catch_up)
    adrift = unindexed(store)
    yield check("indexes", adrift, f"out by {counted(adrift, 'record')}" if adrift else "complete", repair=index_again)
    yield check("spool", state.spooled, f"{counted(state.spooled, 'event')} waiting", repair=catch_up)
    unreadable = own_files.files_named(os.path.join(home, own_files.SPOOL), own_files.UNREADABLE_PARCEL)
    if unreadable:
        detail = f"{counted(len(unreadable), 'file')} could not be taken in"
        yield Check("spool", False, detail, f"Look at, then delete, {Path(home, 'spool', '*.unreadable')}.")
    files = unread_transcripts(store)
    records = backlog(store)
    detail = f"{counted(files, 'transcript')} to read on in, {counted(records, 'record')} to index"
    detail += f", {vector_backlog(store):,} to embed" if uses_meaning(store.settings) else ""
    yield check("backlog", records > _USUAL_BACKLOG or files > 20, detail, repair=catch_up)
    failed = store.db.column("SELECT id FROM summary_failures JOIN sessions ON key = session")
    detail = (
        f"could not be made for {counted(len(failed), 'session')}: {' '.join(failed[:5])}" if failed else "none failed"
    )
    yield check("summaries", failed, detail, "Those sessions are still stored and searchable. Please report this.")
    if not store.settings.embeddings:
        yield Check("model", True, "search by meaning is off")
    elif lacking_packages():
        detail = (
            f"search is by words alone, for want of {', '.join(lacking_packages())}."
            " They are left out on Python 3.15, musl, ARM Windows and Intel Macs with 3.14, which lack some wheels"
        )
        yield Check("model", True, detail)
    else:
        absent = not model_folder(name := store.settings.embedding_model)
        remedy = f"{FIX} It needs the network once; until then, search goes by words alone."
        yield check("model", absent, f"{name} is {'not ' * absent}on this machine", remedy, catch_up)
    latest = "".join(f"; the latest: {fault}" for fault in state.faults[:1])
    remedy = f"See {Path(home, FAULT_LOG)}. This clears when a hook next succeeds, or on `hindbrain doctor --fix`."
    yield check("faults", state.failing, f"{len(state.faults)} in the last day{latest}", remedy, catch_up)


def _losses(store: Store) -> Iterator[Check]:
    """Nothing is brought back unasked: starting afresh may have been meant."""
    home = store.home

    def accept(progress: Progress) -> str:
        with _opened(home) as opened:
            opened.db.note_creation()
        return "the new database is accepted; `hindbrain import` brings in what the transcripts still have"

    orphans = recovery.orphaned_backups(store)
    if orphans:
        remedy = f"Run `hindbrain backup --merge {shlex.quote(orphans[0])}`, or delete the old backups."
        yield Check("backups", False, "the database was begun afresh, and a backup has an earlier one", remedy)
    elif store.db.was_begun_afresh():
        remedy = (
            "`hindbrain backup --merge FILE` brings back a copy, and `hindbrain import` what the transcripts have."
            " `hindbrain doctor --fix` accepts the new one."
        )
        yield Check("history", False, "the database was emptied or deleted, and begun afresh", remedy, accept)
    else:
        yield Check("history", True, "no database has been lost")


def _settings(home: str) -> Check:
    try:
        problems = load_settings(home).warnings
    except HindbrainError as error:
        problems = [str(error)]
    return check("settings", problems, "; ".join(problems) or "read", "Correct it.")


def _permissions(home: str) -> Check:
    """Windows has no mode bits; there the folder inherits its owner's access list."""
    paths = [*own_files.own_folders(home), *own_files.own_files(home)] if os.name == "posix" else []
    wrong = {}
    for path in map(Path, paths):
        with suppress(OSError):
            mode = path.stat().st_mode
            needed = PRIVATE_FOLDER if path.is_dir() else PRIVATE_FILE
            if mode & 0o077 or mode & needed != needed:
                wrong[path] = needed

    def repair(progress: Progress) -> None:
        for path, mode in wrong.items():
            with suppress(FileNotFoundError):
                path.chmod(mode)

    first = next(iter(wrong), None)
    detail = f"{first} is open to others, or closed to its owner" if first else "for its owner only"
    return check("access", wrong, detail, repair=repair)


def _place(home: str) -> Check:
    sharing = sharing_of(home)
    remedy = "That can damage the database. Move the folder to a local disk, and set HINDBRAIN_HOME to it."
    return check("place", sharing, f"the store is {sharing or 'on a local disk'}", remedy)


def _space(home: str) -> Check:
    free = shutil.disk_usage(
        next(folder for folder in (Path(home), *Path(home).parents) if os.path.exists(folder))
    ).free
    return check("disk", free < _LOW_SPACE_BYTES, f"{free / 1e9:,.2f} GB free", "Free some space.")


@dataclass(frozen=True)
class Health:
    last_capture: datetime | None
    spooled: int
    faults: list[str]
    """Those of the last day, latest first."""
    failing: bool
    """There has been a fault since a hook last stored anything, and since the last repair."""


def capture_health(store: Store) -> Health:
    last = store.property(spool.LAST_DELIVERY)
    logged = [(parse_timestamp(at) or 0, f"{at} {where}: {message}") for at, where, message in read_faults(store.home)]
    recent = [(at, message) for at, message in reversed(logged) if at > store.now() - 86_400_000]
    return Health(
        last_capture=to_datetime(last) if last else None,
        spooled=len(spool.waiting(store.home)),
        faults=[message for _, message in recent],
        failing=any(at >= max(last or 0, store.property(REPAIRED) or 0) for at, _ in recent),
    )


def damage(store: Store) -> list[str]:
    """What SQLite finds wrong with the file, its own indexes and the full-text ones."""
    with store_errors(store.db.path):
        found = store.db.column("PRAGMA integrity_check(3)")
    return [" ".join(row.split()) for row in found if row != "ok"]


def unindexed(store: Store) -> int:
    """By how many records the full-text indexes differ from what they should hold."""
    indexed = " + ".join(
        f"(SELECT count(*) FROM {index}_docsize WHERE id NOT IN {pending_sql(Work.INDEX)})" for index in INDEXES
    )
    live = f"SELECT count(*) FROM records WHERE NOT trashed AND key NOT IN {pending_sql(Work.INDEX)}"
    return abs(int(store.db.value(f"SELECT {indexed} - ({live})")))


def reindex(store: Store) -> None:
    """Empty the full-text indexes, and leave all records for `maintain` to index again."""
    with store.db.transaction():
        for index in INDEXES:
            store.db.run(f"INSERT INTO {index} ({index}) VALUES ('delete-all')")
        store.db.run("DELETE FROM words; DELETE FROM index_sizes; DELETE FROM pending WHERE work = 'index'")
        store.db.run("UPDATE chunks SET record = NULL")
        add_all_pending(store.db, Work.INDEX, "SELECT key FROM records")


def unread_transcripts(store: Store) -> int:
    stamps = [(known.stamp_of(path), read) for path, read in known.stamps(store, known.TRANSCRIPT).items()]
    return sum(now is not None and now != read and not now.startswith("0:") for now, read in stamps)
