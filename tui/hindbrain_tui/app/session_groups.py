"""The order of the Sessions tab: what needs the person first, then the rest by day or by branch."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

from hindbrain_store.base.times import to_datetime, to_millis
from hindbrain_store.browsing.sessions import Listed

_FOLD = "automated:"


@dataclass
class Group:
    key: str
    title: str
    sessions: list[str] = field(default_factory=list)
    runs: list[str] = field(default_factory=list)
    """Automated sessions, which fold into one row."""

    @property
    def fold(self) -> str:
        """The id of that row."""
        return _FOLD + self.key

    def items(self, *, unfolded: bool) -> list[str]:
        if len(self.runs) < 2:
            return self.sessions + self.runs
        return [*self.sessions, self.fold, *(self.runs if unfolded else ())]

    def add(self, session: Listed) -> None:
        (self.runs if session.automated else self.sessions).append(session.id)


def first_groups(sessions: Sequence[Listed], running: Iterable[str], unfinished: Iterable[str]) -> list[Group]:
    """Each session is in one of them at most."""
    unplaced = {session.id for session in sessions}
    starred = [session.id for session in sessions if session.starred]
    groups = []
    for title, ids in (("Now", running), ("Unfinished", unfinished), ("Starred", starred)):
        group = Group(title, title, [each for each in ids if each in unplaced])
        unplaced.difference_update(group.sessions)
        if group.sessions:
            groups.append(group)
    return groups


def by_day(sessions: Iterable[Listed], today: date) -> list[Group]:
    """`sessions` come latest first."""
    groups: list[Group] = []
    midnight = 0
    for session in sessions:
        if not groups or session.updated_at < midnight:
            day = to_datetime(session.updated_at).astimezone().date()
            midnight = to_millis(datetime.combine(day, time()))
            groups.append(Group(day.isoformat(), _day_name(day, today)))
        groups[-1].add(session)
    return groups


def by_branch(sessions: Iterable[Listed], project_names: Mapping[str, str]) -> list[Group]:
    groups: dict[tuple[str, str], Group] = {}
    for session in sessions:
        place = (session.project, session.branch)
        if place not in groups:
            names = (project_names.get(session.project), session.branch or "No branch")
            groups[place] = Group("\n".join(place), " · ".join(filter(None, names)))
        groups[place].add(session)
    return list(groups.values())


def _day_name(day: date, today: date) -> str:
    if day == today:
        return "Today"
    if day == today - timedelta(days=1):
        return "Yesterday"
    return f"{day:%a} {day.day} {day:%b %Y}".removesuffix(f" {today.year}")
