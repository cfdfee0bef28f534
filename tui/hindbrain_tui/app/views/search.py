"""Search: the box, and the results that take the place of the open tab.

It searches by words at once, and by meaning when typing pauses.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.suggester import Suggester
from textual.timer import Timer
from textual.widgets import Input

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted, one_line, printable
from hindbrain_store.browsing import Browser
from hindbrain_store.browsing.events import MEMORY, Among, Grouped, Matcher, names_a_project
from hindbrain_store.kinds import Kind, Note
from hindbrain_store.memory import Memory
from hindbrain_store.models import Hit
from hindbrain_tui.app.background import Background, Lane
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.painter import joined, plain, unmarked
from hindbrain_tui.app.views.view import View
from hindbrain_tui.app.widgets.document import Page
from hindbrain_tui.app.widgets.lazy_list import Column, Listing, Row
from hindbrain_tui.app.workspace import Workspace

_WHILE_TYPING = 200
_AFTER_A_PAUSE = 2_000
_ALL = 10_000_000
_NEAR_THE_END = 10
_PAUSE_SECONDS = 0.25
_SNIPPETS = 3
_ROW_MARGINS = 14
_LEAST_ROOM = 20
_AFTER_MATCH = 6
_NOTE_LABEL = re.compile(r"\[(\w+)\] ")
_NOTE_NAMES: dict[str, str] = {Note.THINKING: "thought", Note.COMPACTION: "recap"}
_SESSION_COLUMNS = (Column(18), Column(11, right=True))


class Request(NamedTuple):
    text: str
    project: str | None
    among: Among


class _Completer(Suggester):
    def __init__(self, browser: Browser) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._browser = browser

    async def get_suggestion(self, value: str) -> str | None:
        return printable(self._browser.complete(value) or "") or None


class SearchBox(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "complete", show=False),
        Binding("ctrl+r", "recall", show=False),
    ]

    @dataclass
    class Found(Message):
        request: Request
        results: Grouped
        is_all: bool = False
        """Every result was asked for."""
        problem: str = ""

    def __init__(self, workspace: Workspace, background: Background, listing: Listing) -> None:
        placeholder = 'Search: words, "a phrase", -not, kind: tool: file: branch: is:error since:'
        super().__init__(placeholder=placeholder, compact=True, suggester=_Completer(workspace.browser))
        self._workspace = workspace
        self._background = background
        self._listing = listing
        self.among = Among.EVERYTHING
        self._pause: Timer | None = None
        self._limit = _AFTER_A_PAUSE
        self._is_cut_short = False
        self.wanted: Request | None = None
        """The query and scope last asked for. Any other is stale, and is neither run nor shown."""

    def search(self) -> None:
        request = Request(self.value, None if names_a_project(self.value) else self._workspace.scope, self.among)
        again = request == self.wanted
        self.wanted = request
        self._limit = self._limit if again else _AFTER_A_PAUSE
        typed = bool(self.value.strip()) or self.among != Among.EVERYTHING
        # Even without a model, the second search reaches further back.
        if self._pause:
            self._pause.stop()
        self._start(request, semantic=again and typed)
        if typed and not again:
            self._pause = self.set_timer(_PAUSE_SECONDS, partial(self._start, request, semantic=True))

    def reach_past(self, place: int) -> None:
        """Fetch more if that place in the list is near the end of what was fetched."""
        if self._is_cut_short and place > len(self._listing.ids) - _NEAR_THE_END:
            self._is_cut_short = False
            self._limit *= 2
            self.search()

    def reach_all(self) -> None:
        self._limit = _ALL
        if self.wanted:
            self._start(self.wanted, semantic=True, is_all=True)

    def keep(self) -> None:
        self._workspace.browser.keep_query(self.value)

    def enter(self, text: str) -> None:
        self.value = text
        self.cursor_position = len(text)

    async def action_complete(self) -> None:
        completed = await self.suggester.get_suggestion(self.value) if self.suggester else None
        if completed and completed != self.value:
            self.enter(completed)
        else:
            self.screen.focus_next()

    def action_recall(self) -> None:
        earlier = list(map(printable, self._workspace.browser.earlier_queries()))
        if self.value in earlier:
            self.enter(earlier[(earlier.index(self.value) + 1) % len(earlier)])
        elif earlier:
            self.enter(earlier[0])

    def on_input_changed(self) -> None:
        if self.display:
            self.search()

    def _start(self, request: Request, *, semantic: bool, is_all: bool = False) -> None:
        limit = self._limit if semantic else _WHILE_TYPING

        def search(own: Memory) -> SearchBox.Found | None:
            if request != self.wanted:
                return None
            return self.Found(request, own.browser.search_by_session(*request, limit=limit, semantic=semantic), is_all)

        def show(found: SearchBox.Found | None) -> None:
            if found:
                self._is_cut_short = found.results.more
                self.post_message(found)

        def failed(problem: str) -> None:
            show(self.Found(request, Grouped(), problem=problem))

        self._background.run(Lane.MEANING if semantic else Lane.WORDS, search, show, failed)


class SearchView(View):
    TITLE = "Search"
    EMPTY = (
        "Type to search prompts, replies, tool calls, facts, summaries and lessons.\n\n"
        "A filter alone, such as branch:main, lists sessions. Tab completes a filter; ctrl+r recalls earlier queries."
    )
    KEYS = (Key("fold_hits", "o", "Show all of a session's hits"),)
    SPLIT = 50
    SHOWS_TRANSCRIPTS = True

    def __init__(self, workspace: Workspace, background: Background) -> None:
        super().__init__(workspace, background)
        self.box = SearchBox(workspace, background, self.listing)
        self.request: Request | None = None
        self._found = Grouped()
        self._groups: dict[str, list[str]] = {}
        """What was found, less what has gone to the trash since."""
        self._group_of: dict[str, str] = {}
        self._unfolded: set[str] = set()
        self._kept: str | None = None
        """A hit that stays listed, wherever a later search ranks it."""

    @property
    def notices(self) -> list[str]:
        return self._found.notices

    @property
    def more(self) -> bool:
        """Whether there are results besides those in the list."""
        return self._found.more or any(len(self._shown(group)) < len(hits) for group, hits in self._groups.items())

    def take(self, found: SearchBox.Found) -> bool:
        """Returns whether these are more results for the query shown, so that the person's place was kept."""
        same = found.request == self.request
        self.request = found.request
        results = found.results
        self._kept = self.listing.selected if same and self.listing.selected in self._group_of else None
        if not same:
            self.listing.replace([])
            self._unfolded.clear()
        elif self._kept:
            results.groups = self._ranked_around(self._kept, results.groups)
        if found.is_all:
            self._unfolded = set(results.groups)
        self._found = results
        self.listing.empty = found.problem or self._why_empty(found.request)
        self.listing.matcher = results.matcher
        self.listing.columns = _SESSION_COLUMNS if results.sessions else ()
        self.reload()
        return same

    def ids(self) -> list[str]:
        found = self._found
        present = self.browser.untrashed([*found.sessions, *(hit for hits in found.groups.values() for hit in hits)])
        groups = {group: [hit for hit in hits if hit in present] for group, hits in found.groups.items()}
        self._groups = {group: hits for group, hits in groups.items() if hits}
        self._group_of = {hit: group for group, hits in self._groups.items() for hit in hits}
        sessions = [session for session in found.sessions if session in present]
        return sessions or [hit for group in self._groups for hit in self._shown(group)]

    def headings(self, ids: Sequence[str]) -> dict[str, Text]:
        listed: dict[str, list[str]] = {}
        for hit in ids:
            if hit in self._group_of:
                listed.setdefault(self._group_of[hit], []).append(hit)
        titles = self.browser.session_titles(list(listed))
        headings = {}
        for group, hits in listed.items():
            total = len(self._groups[group])
            count = f"{len(hits)} of {total:,}" if len(hits) < total else None
            title, project, updated_at = titles.get(group, ("Facts, lessons and summaries", "", None))
            where = self.workspace.where(project) if project else None
            about = joined(count, where, self._age(updated_at) if updated_at else None)
            about.stylize("not bold")
            headings[hits[0]] = Text.assemble(plain(title), "\t", about)
        return headings

    def caption(self) -> str:
        among = self.box.among
        found = self._found
        plus = "+" if found.more else ""
        sessions = len(self._groups.keys() - {MEMORY})
        total = ""
        if found.sessions:
            total = counted(len(self.listing.ids), "session").replace(" ", f"{plus} ")
        elif self._groups:
            total = counted(len(self._group_of), "result").replace(" ", f"{plus} ")
            total += f" in {counted(sessions, 'session')}" if sessions else ""
        return " · ".join(part for part in ("" if among == Among.EVERYTHING else among, total) if part)

    def hints(self, *, reading: bool) -> dict[str, str]:
        folds = {"fold_hits": "all its hits", "next_section": "next session"} if self._groups and not reading else {}
        return {"filter": _following(self.box.among).value} | folds | {"resume": "resume", "trash": "trash"}

    def applies(self, name: str) -> bool:
        return bool(self._groups) if name == "fold_hits" else super().applies(name)

    def rows(self, ids: Sequence[str]) -> list[Row]:
        found = self._found
        if found.sessions:
            return [
                Row(
                    session.id,
                    plain(session.title),
                    cells=(plain(session.branch or "", "muted"), self._age(session.updated_at)),
                )
                for session in self.browser.get_sessions(ids)
            ]
        room = self.box.screen.size.width * self.SPLIT // 100 - _ROW_MARGINS
        hits = [found.leads.get(hit.id, hit) for hit in self.browser.previews(ids, found.matcher)]
        return [_hit_row(hit, found.matcher, max(room, _LEAST_ROOM)) for hit in hits]

    def page(self, item: str) -> Page:
        from hindbrain_tui.app.pages.card import card_page

        if self._found.sessions and self.browser.find(item):
            return card_page(self.memory, item, None)
        return super().page(item)

    def do_filter(self, host: Host) -> None:
        self.box.among = _following(self.box.among)
        host.reload()

    def do_fold_hits(self, host: Host) -> None:
        group = self._group_of.get(self.listing.selected or "")
        if group is None:
            raise InvalidInputError("Select a result first.")
        self._unfolded ^= {group}
        self._kept = None
        if self.listing.selected not in self._shown(group):
            self.listing.cursor = next(
                place for place, hit in enumerate(self.listing.ids) if self._group_of[hit] == group
            )
        self.list_changed()

    def _shown(self, group: str) -> list[str]:
        hits = self._groups[group]
        if group in self._unfolded or self.filter_text or len(self._groups) == 1 or len(hits) == _SNIPPETS + 1:
            return hits
        best = hits[:_SNIPPETS]
        return best + [hit for hit in hits[_SNIPPETS:] if hit == self._kept or hit in self.listing.marked]

    def _ranked_around(self, selected: str, groups: dict[str, list[str]]) -> dict[str, list[str]]:
        """What the person is about to open stays under the cursor."""
        group = self._group_of[selected]
        hits = [hit for hit in groups.get(group, []) if hit != selected]
        hits.insert(self._groups[group].index(selected), selected)
        order = [each for each in groups if each != group]
        order.insert(list(self._groups).index(group), group)
        return {each: hits if each == group else groups[each] for each in order}

    def _why_empty(self, request: Request) -> str:
        if not request.text.strip() and request.among == Among.EVERYTHING:
            return self.EMPTY
        among = "" if request.among == Among.EVERYTHING else f" among {request.among}"
        elsewhere = " in this project.\n\nPress Tab, then p, to search all projects" if request.project else ""
        return f"Nothing found{among}{elsewhere}."


def _following(among: Among) -> Among:
    order = list(Among)
    return order[(order.index(among) + 1) % len(order)]


def _hit_row(hit: Hit, matcher: Matcher, room: int) -> Row:
    """`room` is about how many characters of its snippet will be in sight."""
    lead = ""
    if hit.kind == Kind.TOOL and not hit.preview.startswith("["):
        tool, _, call = hit.preview.partition(" ")
        label = "Plan" if tool == "ExitPlanMode" else tool.rpartition("__")[2]
        subject, arrow, text = call.partition(" → ")
        subject = subject if " " in subject or tool == "Bash" else subject.rpartition("/")[2]
        if matcher.finds(subject) or not matcher.finds(text):
            text = subject + arrow + text
        else:
            lead = one_line(subject, room // 3) + arrow
    else:
        noted = _NOTE_LABEL.match(hit.preview) if hit.kind == Kind.NOTE else None
        label = _NOTE_NAMES.get(noted[1], noted[1]).capitalize() if noted else hit.kind.capitalize()
        text = unmarked(hit.preview[noted.end() if noted else 0 :])
    colour = "accent" if hit.kind == Kind.PROMPT else "primary"
    snippet = _from_near_match(text, matcher, room - len(lead))
    return Row(hit.id, Text.assemble(plain(f" {label:<7} ", colour), plain(lead, "muted"), plain(snippet)))


def _from_near_match(text: str, matcher: Matcher, room: int) -> str:
    spans = matcher.spans(text, 1)
    if not spans or spans[0][1] < room - _AFTER_MATCH:
        return text
    start = spans[0][0]
    space = text.find(" ", max(0, start - room // 4), start)
    return text if not start else "…" + text[space + 1 if space >= 0 else start :]
