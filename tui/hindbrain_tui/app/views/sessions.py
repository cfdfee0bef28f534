"""The Sessions tab, which answers "where was I?"."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted
from hindbrain_store.browsing.sessions import Listed
from hindbrain_store.kinds import Kind
from hindbrain_store.models import Session
from hindbrain_tui.app import preferences
from hindbrain_tui.app.background import Background
from hindbrain_tui.app.first_minute import FirstMinute
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.session_groups import Group, by_branch, by_day, first_groups
from hindbrain_tui.app.views.view import View
from hindbrain_tui.app.widgets.document import Page
from hindbrain_tui.app.widgets.lazy_list import Column, Row
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.wording import ago, other_agent

if TYPE_CHECKING:
    from hindbrain_store.browsing.sessions import Running

_ELSEWHERE = "No sessions in this project.\n\nPress p to see those of all projects, or # to choose one."
_GROUPING = "sessions.by"
_WORK = Column(21, title_room=56)
_BRANCH = Column(18, title_room=36)
_PROJECT = Column(12, title_room=30)
_STATE = Column(9, right=True, title_room=16)
_STATE_STYLES = {"working": "success", "waiting": "accent", "quiet": "muted", "failed": "error"}


class SessionsView(View):
    TITLE = "Sessions"
    EMPTY = (
        "No sessions yet.\n\nPress i to import your agents' history. With the hooks installed, new ones "
        "appear as you work."
    )
    ACTIONS: ClassVar = {"resume": "resume", "fork": "fork", "edit": "rename", "star_session": "star"}
    KEYS = (
        Key("star_session", "P", "Star it, to keep it first"),
        Key("fold_runs", "o", "Fold or unfold automated runs"),
    )
    SPLIT = 56
    SHOWS_TRANSCRIPTS = True

    def __init__(self, workspace: Workspace, background: Background) -> None:
        super().__init__(workspace, background)
        self._first_minute = FirstMinute(workspace, background)
        self._by_branch = preferences.recall(self.browser.home).get(_GROUPING) == "branch"
        self._unfolded: set[str] = set()
        self._read_at: object = None
        self._sessions: dict[str, Listed] = {}
        self._projects: dict[str, str] = {}
        """Their names, if more than one is listed."""
        self._running: dict[str, Running] = {}
        self._unfinished: list[str] = []
        self._first: list[Group] = []
        self._groups: list[Group] = []
        self._folds: dict[str, Group] = {}
        self._placed_first: set[str] = set()

    def ids(self) -> list[str]:
        self._read()
        self.listing.columns = [column for column, shown in self._columns() if shown]
        self.listing.empty = _ELSEWHERE if not self._sessions and self.browser.count_sessions(None) else self.EMPTY
        return [item for group in self._all_groups() for item in self._items(group)]

    def matching(self, ids: Sequence[str], words: Sequence[str]) -> list[str]:
        found = []
        for session in filter(None, map(self._sessions.get, ids)):
            project = self._projects.get(session.project, "")
            text = f"{session.title} {session.branch} {project} {other_agent(session.agent)}"
            if all(map(text.lower().__contains__, words)):
                found.append(session.id)
        return found

    def headings(self, ids: Sequence[str]) -> dict[str, Text]:
        listed = set(ids)
        headings = {}
        for group in self._all_groups():
            first = next((item for item in self._items(group) if item in listed), None)
            if first:
                headings[first] = plain(group.title)
        return headings

    def rows(self, ids: Sequence[str]) -> list[Row]:
        sessions = self.browser.get_sessions([item for item in ids if item in self._sessions])
        folds = [self._fold_row(self._folds[item]) for item in ids if item in self._folds]
        return [*map(self._session_row, sessions), *folds, *self._first_minute.rows(ids)]

    def caption(self) -> str:
        return "by branch" if self._by_branch else "by day"

    def record(self, item: str) -> str | None:
        return item if item in self._sessions else None

    def page(self, item: str) -> Page:
        from hindbrain_tui.app.pages.card import RunningPage, card_page, runs_page

        if item in self._first_minute.items():
            return self._first_minute.page(item)
        if item in self._folds:
            return runs_page(self.memory, self._folds[item].runs)
        if not self.browser.find(item):
            return super().page(item)
        if item in self._running:
            return RunningPage(self.memory, item, self._state_line(item))
        return card_page(self.memory, item, self.listing.matcher)

    def hints(self, *, reading: bool) -> dict[str, str]:
        on_session = self.listing.selected in self._sessions
        return (self.ACTIONS if on_session else {}) | {"filter": "by day" if self._by_branch else "by branch"}

    def applies(self, name: str) -> bool:
        if name == "fold_runs":
            return self._fold_here() is not None
        if name in ("edit", "star_session"):
            return self.listing.selected in self._sessions
        return super().applies(name)

    def step_in(self) -> bool:
        item = self.listing.selected or ""
        if item in self._folds:
            self._unfolded ^= {item}
            return True
        return self._first_minute.act(item)

    def start_here(self, run_action: Callable[[str], object]) -> None:
        """Head the list with what was found, and select that."""
        self._first_minute.begin(run_action)
        self.listing.filter_text = ""
        self.listing.replace([])

    def has_news(self) -> bool:
        """A session can end, or go quiet, without a write to the store."""
        return self.browser.running_sessions(self.workspace.scope) != self._running

    def do_filter(self, host: Host) -> None:
        self._by_branch = not self._by_branch
        preferences.keep(self.browser.home, **{_GROUPING: "branch" if self._by_branch else "day"})
        host.relist()

    def do_fold_runs(self, host: Host) -> None:
        fold = self._fold_here()
        if not fold:
            raise InvalidInputError("There are no automated runs to fold here.")
        self._unfolded ^= {fold}
        self.listing.cursor = self.listing.ids.index(fold)
        host.relist()

    def do_edit(self, host: Host) -> None:
        if self.browser.find_all(host.chosen(), Kind.FACT):  # A link has led to it.
            super().do_edit(host)
            return
        session, *others = self._selected()
        if others:
            raise InvalidInputError("Select one session to rename it.")

        def rename(name: str) -> None:
            self.browser.rename_session(session.id, name)
            host.changed("Renamed." if name.strip() else "It has its own title again.")

        host.ask("Rename; leave empty for its own title", session.title, rename)

    def do_star_session(self, host: Host) -> None:
        sessions = self._selected()
        starred = not all(session.starred for session in sessions)
        self.browser.star_sessions([session.id for session in sessions], starred)
        host.changed("Starred." if starred else "Took the star away.")

    def _selected(self) -> list[Listed]:
        sessions = [self._sessions[item] for item in self.items() if item in self._sessions]
        if not sessions:
            raise InvalidInputError("Select a session first.")
        return sessions

    def _read(self) -> None:
        """Only if something has changed, since each letter of a filter asks."""
        browser = self.browser
        scope = self.workspace.scope
        today = self.workspace.now().astimezone().date()
        self._running = browser.running_sessions(scope)
        moment = (browser.version(), browser.own_changes(), scope, today, self._by_branch, list(self._running))
        if moment == self._read_at:
            return
        self._read_at = moment
        sessions = browser.listed_sessions(scope)
        self._sessions = {session.id: session for session in sessions}
        paths = {session.project for session in sessions}
        self._projects = {path: browser.project_label(path) for path in paths} if len(paths) > 1 else {}
        self._unfinished = browser.unfinished_sessions(scope)
        self._first = first_groups(sessions, self._running, self._unfinished)
        self._placed_first = {item for group in self._first for item in group.sessions}
        rest = [session for session in sessions if session.id not in self._placed_first]
        self._groups = by_branch(rest, self._projects) if self._by_branch else by_day(rest, today)
        if all(session.automated for session in sessions):  # There is nothing for them to crowd out.
            self._groups = [Group(group.key, group.title, group.runs) for group in self._groups]
        self._folds = {group.fold: group for group in self._groups if group.runs}

    def _all_groups(self) -> list[Group]:
        return [Group("", self._first_minute.HEADING, self._first_minute.items()), *self._first, *self._groups]

    def _items(self, group: Group) -> list[str]:
        return group.items(unfolded=bool(self.filter_text.strip()) or group.fold in self._unfolded)

    def _fold_here(self) -> str | None:
        item = self.listing.selected
        fold = next((group.fold for group in self._folds.values() if item in self._items(group)), None)
        return fold if fold in self.listing.ids else None

    def _columns(self) -> list[tuple[Column, bool]]:
        """Each with whether it says anything that the headings and the window's title do not."""
        daily = not self._by_branch
        return [(_WORK, True), (_BRANCH, daily), (_PROJECT, daily and bool(self._projects)), (_STATE, True)]

    def _session_row(self, session: Session) -> Row:
        listed = self._sessions[session.id]
        mark, state = self._standing(session)
        title = Text.assemble(mark, " ", ("★ " if listed.starred and mark.plain != "★" else "", "warning"))
        title.append_text(plain(session.title.replace("`", "").replace("**", ""), "muted" if session.automated else ""))
        commits = counted(len(session.commits), "commit") if session.commits else None
        work = joined(other_agent(session.agent), counted(session.prompts, "prompt"), commits)
        branch = plain(listed.branch.rpartition("/")[2], "muted")  # What comes before is the same for many.
        cells = (work, branch, plain(self._projects.get(session.project, ""), "secondary"), state)
        return Row(
            session.id, title, cells=[cell for cell, (_, shown) in zip(cells, self._columns(), strict=True) if shown]
        )

    def _standing(self, session: Session) -> tuple[Text, Text]:
        """The sign before its title, and the word at the end of its row."""
        if session.id in self._running:
            state = self._running[session.id].state
            return Text("●", _STATE_STYLES[state]), Text(state, _STATE_STYLES[state])
        if session.id in self._unfinished:
            return Text("◐", "warning"), Text(self.browser.loose_end(session.id), "warning")
        when = Text(self._when(session), "muted")
        if self._sessions[session.id].starred:
            return Text("★", "warning"), when
        if session.commits:
            return Text("✓", "success"), when
        return Text("·", "muted"), when

    def _when(self, session: Session) -> str:
        local = session.updated_at.astimezone()
        if not (self._by_branch or session.id in self._placed_first):
            return f"{local:%H:%M}"
        now = self.workspace.now()
        return ago(session.updated_at, now) if local.year == now.astimezone().year else f"{local:%b %Y}"

    def _fold_row(self, group: Group) -> Row:
        arrow = "▾" if group.fold in self._unfolded else "▸"
        return Row(group.fold, Text(f"{arrow} {counted(len(group.runs), 'automated run')}", "muted"))

    def _state_line(self, session_id: str) -> Text:
        state = self._running[session_id].state
        said = {"waiting": "waiting for you", "quiet": "quiet for a while", "failed": "stopped by an error"}
        return Text(f"● {said.get(state, state)}", _STATE_STYLES[state])
