"""What some steps came to. A card, a leaf and a line of the work log are each a wording of this."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from hindbrain_store.base.projects import path_in_project
from hindbrain_store.base.text import one_line, string
from hindbrain_store.changes.reasons import plan_reasons
from hindbrain_store.database.store import Store
from hindbrain_store.english.own_words import own_words, unpasted
from hindbrain_store.events.record import PLAN_TOOL
from hindbrain_store.events.session_row import opening_line
from hindbrain_store.events.sessions import commits_of
from hindbrain_store.kinds import Kind, Note, Speaker
from hindbrain_store.models import SessionCommit
from hindbrain_store.summaries.commands import pull_request_title
from hindbrain_store.summaries.ending import opening_sentences, split_sentences
from hindbrain_store.summaries.steps import Step, steps_of
from hindbrain_store.summaries.titles import first_telling, plan_title

MERGED_IN = 2
"""The `from_git` of a row of `session_commits` that is a pull request. Its subject begins with its number."""
_MERGED_IN = f"""SELECT record, subject FROM session_commits WHERE session = ? AND from_git = {MERGED_IN}
    AND NOT withheld ORDER BY at"""
SUBSTANTIAL_PROMPT = 20
_SUBSTANTIAL_PARAGRAPH = 60
_COURTESY = re.compile(
    r"(?i)^(?:(?:hey|hi|hello|ok|okay|so|now|also|great|thanks|claude)[,.! ]+)*"
    r"(?:(?:can|could|would) you |i'd like (?:you to|your help with) )?(?:please )?(?:help (?:me )?to )?"
)
_CLIENT_FILES = re.compile(r"[/\\]\.claude[/\\](?:plans|projects)[/\\]")
_PULL_REQUEST_NUMBER = re.compile(r"/(?:pull|merge_requests|pull-requests)/(\d{1,9})\b")


@dataclass
class Outcomes:
    asked: str = ""
    is_owners: bool = False
    """Whether `asked` is the owner's own words."""
    plans: list[str] = field(default_factory=list)
    why: str = ""
    """The reason that the first plan gives."""
    decided: list[str] = field(default_factory=list)
    pull_requests: list[str] = field(default_factory=list)
    """The titles of those that it opened."""
    merged_in: list[str] = field(default_factory=list)
    """The number and title of those that took its commits. They may hold other sessions' work too."""
    commits: list[SessionCommit] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    """The most often changed first."""
    branch: str = ""

    @property
    def title(self) -> str:
        """Empty if the work left no name for itself."""
        subjects = [commit.subject for commit in self.commits]
        return next(iter(self.plans), "") or first_telling([*self.pull_requests, *subjects])


class SessionWork:
    """One session's steps, from which the outcomes of the whole or of any part are read."""

    def __init__(self, store: Store, session: int) -> None:
        select = "SELECT path, folder FROM sessions s JOIN projects p ON p.key = s.project WHERE s.key = ?"
        self.project, self.folder = store.db.rows(select, session)[0]
        self.steps = steps_of(store, session)
        self._store = store
        self._session = session

    def outcomes(self, steps: Sequence[Step]) -> Outcomes:
        found = Outcomes(commits=self._commits(steps), files=self._files(steps), branch=_branch(steps))
        found.asked, found.is_owners = _request(steps)
        found.merged_in = self._merged_in(steps)
        for step in steps:
            if step.in_subagent:
                continue
            if step.form in (Note.PLAN, PLAN_TOOL):
                _add_plan(found, step.text if step.kind == Kind.NOTE else string(step.input.get("plan")))
            elif step.form == Note.ANSWER and step.speaker == Speaker.OWNER:
                found.decided += _answers(step.text)
        found.pull_requests = list(dict.fromkeys(filter(None, map(pull_request_title, steps))))
        return found

    def _commits(self, steps: Sequence[Step]) -> list[SessionCommit]:
        keys = {step.key for step in steps}
        return [commit for record, commit in commits_of(self._store.db, self._session) if record in keys]

    def _merged_in(self, steps: Sequence[Step]) -> list[str]:
        keys = {step.key for step in steps}
        rows = self._store.db.rows(_MERGED_IN, self._session)
        return list(dict.fromkeys(title for record, title in rows if record in keys))

    def _files(self, steps: Sequence[Step]) -> list[str]:
        paths = [string(step.input.get("file_path")) for step in steps if step.is_edit]
        ours = [path for path in paths if path and not _CLIENT_FILES.search(path)]
        edits = Counter(path_in_project(path, self.project, self.folder) or _name(path) for path in ours)
        return [one_line(path, 200) for path, _ in edits.most_common()]


def _name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _branch(steps: Sequence[Step]) -> str:
    """Where most of its edits were made."""
    edited = [step.branch for step in steps if step.is_edit and step.branch]
    branches = Counter(edited or [step.branch for step in steps if step.branch])
    return next((one_line(name, 80) for name, _ in branches.most_common() if name != "HEAD"), "")


def _request(steps: Sequence[Step]) -> tuple[str, bool]:
    """The first that says more than "yes", and whether it is in the owner's own words. Never what was pasted."""
    short = ("", False)
    for step in steps:
        if step.form == Note.PLAN and step.is_request:  # What is asked after it is a follow-up.
            break
        if step.kind != Kind.PROMPT:
            continue
        own = own_words(step.text) if step.speaker == Speaker.OWNER else ""
        if own.endswith(":") and unpasted(step.text) != own:  # Alone, it would stop in mid-sentence.
            own = ""
        request = (_gist(own or unpasted(step.text)), bool(own))
        if len(request[0].encode()) >= SUBSTANTIAL_PROMPT:
            return request
        if not short[0]:
            short = request
    return short


def _gist(prompt: str) -> str:
    text = opening_line(prompt, "").replace("\\\n", "\n").strip()
    first = text.partition("\n\n")[0]
    text = " ".join((first if len(first) >= _SUBSTANTIAL_PARAGRAPH else text).split())
    return one_line(_COURTESY.sub("", text) or text, 240)


def _add_plan(found: Outcomes, plan: str) -> None:
    heading, reasons = plan_reasons(plan)
    title = plan_title(heading)
    if title and title not in found.plans:
        found.plans.append(title)
        found.why = found.why or opening_sentences(reasons, 200)


def _answers(note: str) -> list[str]:
    found = []
    for pair in note.split("\n\n"):
        question, _, answer = pair.partition("\n→ ")
        if answer:
            question = split_sentences(question)[-1] if len(question) > 90 and question.strip() else question
            found.append(f"{one_line(question, 90)} → {one_line(answer.removesuffix(' (Recommended)'), 90)}")
    return found


def pull_requests_of(steps: Sequence[Step], found: Outcomes) -> list[str]:
    """By number and title: those that merged it, else those that it opened or that the client linked to it."""
    telling = [step for step in steps if step.form == Note.LINK or pull_request_title(step)]
    links = (_PULL_REQUEST_NUMBER.search(step.text) for step in telling)
    numbers = dict.fromkeys(f"#{link[1]}" for link in links if link)
    opened = " ".join([*numbers, *found.pull_requests])
    return found.merged_in or ([opened] if opened else [])
