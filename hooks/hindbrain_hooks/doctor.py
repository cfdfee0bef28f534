"""Checking that the agents are connected and that the store is well, and repairing what safely can be."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from hindbrain_hooks import installer
from hindbrain_hooks.connection_checks import check_connections
from hindbrain_store.base.settings import load_settings
from hindbrain_store.base.times import iso
from hindbrain_store.memory import check_store, open_with
from hindbrain_store.models import Check, check

Progress = Callable[[str, int, int], None]

_SILENCE_SECONDS = 24 * 3600


def examine(home: str, project: str, guarded: Sequence[str] = ()) -> list[Check]:
    """`guarded` names the commands that the client should ask about.

    A check that is ok and has a repair is an offer: it works as it is, and could work better.
    """
    return [*check_connections(home, project, guarded), *_capture(home), *check_store(home)]


def repair(home: str, project: str, progress: Progress, guarded: Sequence[str] = ()) -> tuple[list[str], list[Check]]:
    """Returns the names of the checks that were repaired, and how things are now."""
    tried: dict[str, object] = {}
    # One at a time: a repair may put several right, or bring a hidden fault to light.
    while True:
        checks = examine(home, project, guarded)
        due = [(each.name, each.repair) for each in checks if each.repair and each.name not in tried]
        if not due:
            break
        name, run = due[0]
        tried[name] = run(progress)
    failing = {each.name for each in checks if not each.ok}
    repaired = [name for name in tried if name not in failing]
    return repaired, [_with_outcome(each, tried.get(each.name)) for each in checks]


def _with_outcome(result: Check, outcome: object) -> Check:
    """What a successful repair had to say takes the place of the check's detail."""
    if result.ok and isinstance(outcome, str):
        return replace(result, detail=outcome)
    return result


def _capture(home: str) -> Iterator[Check]:
    """Hooks that are installed and do not run leave no fault behind; only the client's transcripts show it."""
    try:
        settings = load_settings(home, forgiving=True)
        if settings.stopped:  # The settings check says why.
            return
        with open_with(home, settings) as memory:
            last = memory.for_agent.last_capture()
            last_sign = max(last.timestamp() if last else 0, _installed_at())
            missed = installer.is_installed(None) and memory.for_agent.has_worked_since(last_sign + _SILENCE_SECONDS)
    except Exception:  # The database check says what is wrong with it.
        return
    detail = f"last at {iso(last)}" if last else "no hook has run yet"
    if missed:
        detail += ", though the client has run since"
    remedy = "A managed policy may be stopping hooks. `hindbrain import` brings in what was missed."
    yield check("capture", missed, detail, remedy)


def _installed_at() -> float:
    try:
        return installer.settings_path(None).stat().st_mtime
    except OSError:
        return 0
