"""The brief for a prompt that sets a task: the earlier work that bears on it, in its own words, with its files."""

from hindbrain_store.base.text import one_line
from hindbrain_store.context.changed_files import ChangedFiles
from hindbrain_store.context.entries import EXCLUDED, RELATED, TOLD_ALREADY, Entry, day
from hindbrain_store.context.related import Stretch, later_version, rank
from hindbrain_store.context.tasks import telling_stems
from hindbrain_store.context.work import PastSession, one_session
from hindbrain_store.database.store import Store
from hindbrain_store.kinds import Kind, Note
from hindbrain_store.ledger.told import EXCLUDED_IDS, quoted

_MOST_SESSIONS = 3
_NEAR_MISSES = 5
_LIKELY = 0.15
"""The least likelihood, by `related.WEIGHTS`, that is worth the agent's attention."""
_CLOSE_WORDS = 0.15
"""A talk that changed no files can still settle a matter, so this share of a prompt's words is enough by itself."""
_FEWEST_SHARED_WORDS = 3
_MOST_WORDS = 0.55
_MANY_SHARED_WORDS = 6
_NOT_CLOSE = (
    f"It is not close enough: that takes being {_LIKELY:.0%} likely, or having {_CLOSE_WORDS:.0%} of the words,"
    f" at least {_FEWEST_SHARED_WORDS}, and twice what others have."
)
_CORRECTING = frozenset("actually always don't instead keep must never no not only rather should shouldn't".split())
_MOST_SAID = 4
_OPENING_CHARACTERS = 160
_SAID_CHARACTERS = 300
_ENDING_SHARE = 0.45
_LESSER_CHARACTERS = 380
_LEAST_LINE = 60
_LABELS: dict[str, str] = {Kind.REPLY: "Agent, at the end", Note.PLAN: "Accepted plan", Note.ANSWER: "User, asked"}
_QUOTE = f"""SELECT iif(kind = 'note', form, kind), substr(text, ? + 1, min(?, 4000)), id IN {EXCLUDED_IDS}
    FROM records CROSS JOIN texts ON record = key WHERE id = ? AND NOT trashed AND NOT rewound"""


class Briefer:
    """For one session, working in `folder`. `told` has the ids that it has been told already."""

    def __init__(self, store: Store, project: str, folder: str, told: set[str]) -> None:
        self._store = store
        self._project = project
        self._key = store.known_project(project) or 0
        self._folder = folder
        self._told = told
        self._stems: set[str] = set()

    def entries(self, prompt: str, room: int, *, branch: str, session_id: str) -> list[Entry]:
        """Those to tell, in order and within `room` characters; then the near misses, each with its `refusal`."""
        self._stems = set(telling_stems(prompt))
        ranked = rank(self._store, self._key, prompt, branch=branch, session_id=session_id)
        candidates = _best_of_each_session(ranked)
        if candidates and _closeness_in_words(candidates[0]) >= 1:
            later = later_version(self._store, self._key, candidates[0], candidates)
            if later:
                later.follows = candidates[0]
                candidates.remove(later)
                candidates.insert(0, later)
        chosen: dict[Stretch, PastSession] = {}
        missed = []
        for place, stretch in enumerate(candidates[: _MOST_SESSIONS + _NEAR_MISSES]):
            session = one_session(self._store, self._project, stretch.session)
            if not session:
                continue
            refusal = self._refusal(stretch, session, place)
            if refusal:
                missed.append(Entry(session.id, RELATED, _heading(stretch, session), _why(stretch), refusal=refusal))
            else:
                chosen[stretch] = session
        if not chosen:
            return missed
        files = ChangedFiles(self._store, self._project, self._folder).lines(list(chosen), ranked, prompt)
        return self._written(chosen, files, room) + missed

    def _refusal(self, stretch: Stretch, session: PastSession, place: int) -> str:
        if session.refusal:
            return session.refusal
        if not stretch.follows and _closeness(stretch) < 1:
            return _NOT_CLOSE
        # Places are given out before this is asked, so that asking again does not dredge up the next best.
        if stretch.quotes[-1][0] in self._told:
            return TOLD_ALREADY
        if place >= _MOST_SESSIONS:
            return f"{_MOST_SESSIONS} sessions are closer."
        return ""

    def _written(self, chosen: dict[Stretch, PastSession], files: dict[Stretch, str], room: int) -> list[Entry]:
        """The first of `chosen` gets most of the room."""
        headings = {}
        for stretch, session in chosen.items():
            text = _heading(stretch, session) + files[stretch]
            if len(text) + _LEAST_LINE < room:
                headings[stretch] = Entry(session.id, RELATED, text, _why(stretch))
                room -= len(text) + 1
        written = {}
        for place, (stretch, heading) in reversed(list(enumerate(headings.items()))):
            quotes = self._quotes(stretch, min(_LESSER_CHARACTERS, room // 4) if place else room)
            room -= sum(len(entry.text) + 1 for entry in quotes if entry.included)
            written[stretch] = [heading, *quotes]
        return [entry for stretch in sorted(written, key=lambda each: -each.at) for entry in written[stretch]]

    def _quotes(self, stretch: Stretch, room: int) -> list[Entry]:
        """The ending's share is kept for it; then come the owner's later words, and last the opening."""
        found = []
        for event_id, start, length in stretch.quotes:
            row = self._store.db.row(_QUOTE, start, length, event_id)
            if row:
                label, words, excluded = row
                text = f"- {_LABELS.get(label, 'User')}: {quoted(_prose(words))}"
                entry = Entry(event_id, RELATED, text, _why(stretch), refusal=EXCLUDED if excluded else "")
                found.append((label, entry))
        endings = [entry for label, entry in found if label == Kind.REPLY and entry.included]
        said = [entry for label, entry in found if label != Kind.REPLY and entry.included]
        kept = min(sum(len(entry.text) + 1 for entry in endings), max(int(room * _ENDING_SHARE), _LEAST_LINE * 3))
        left = room - kept
        latest_first = said[:0:-1]
        by_worth = sorted(latest_first, key=lambda entry: -self._worth(entry.text))
        for place, entry in enumerate(by_worth):
            left -= _cut_to(entry, min(left, _SAID_CHARACTERS) if place < _MOST_SAID else 0)
        for entry in said[:1]:
            left -= _cut_to(entry, _OPENING_CHARACTERS if left >= min(len(entry.text), _OPENING_CHARACTERS) + 1 else 0)
        for entry in endings:
            _cut_to(entry, left + kept)
        return [entry for _, entry in found if entry.text]

    def _worth(self, words: str) -> int:
        """A correction comes first, and so do words that the prompt has too."""
        shared = len(self._stems.intersection(telling_stems(words)))
        is_correction = any(word.strip(",.") in _CORRECTING for word in words.lower().split())
        return min(shared, 2) + (2 if is_correction else 0)


def _best_of_each_session(ranked: list[Stretch]) -> list[Stretch]:
    best: dict[str, Stretch] = {}
    for stretch in sorted(ranked, key=lambda each: -_closeness(each)):
        best.setdefault(stretch.session, stretch)
    return list(best.values())


def _closeness(stretch: Stretch) -> float:
    """1 or more is close enough."""
    return max(_closeness_in_words(stretch), stretch.likelihood / _LIKELY)


def _closeness_in_words(stretch: Stretch) -> float:
    if stretch.stands_out and stretch.shared_words >= _FEWEST_SHARED_WORDS:
        return stretch.features["words"] / _CLOSE_WORDS
    if stretch.shared_words >= _MANY_SHARED_WORDS:  # A subject that many sessions have come back to.
        return stretch.features["words"] / _MOST_WORDS
    return 0


def _why(stretch: Stretch) -> str:
    if stretch.follows:
        return f"It went back to the subject of {stretch.follows.session}."
    features = stretch.features
    signs = [f"It has {features['words']:.0%} of the prompt's words"]
    if features["named files"]:
        signs.append("edited a file that the prompt names")
    if features["branch"]:
        signs.append("is on this branch")
    return f"{', '.join(signs)}. It is {stretch.likelihood:.0%} likely to concern the same files."


def _heading(stretch: Stretch, session: PastSession) -> str:
    about = f"{session.id}, {day(stretch.at)}"
    if stretch.branch:
        about += f", on {stretch.branch[:40]}"
    return f"### {quoted(f'{one_line(session.title, 60)} [{about}]')}"


def _prose(text: str) -> str:
    """Code and tables are long, and the files have them as they now are."""
    lines = " … ".join(text.split("```")[::2]).splitlines()
    return " ".join(line for line in lines if not line.lstrip().startswith("|")).replace("**", "")


def _cut_to(entry: Entry, room: int) -> int:
    """Returns the room used. An entry of which too little would be left is emptied."""
    fits = len(entry.text) < room
    if not fits:
        entry.text = one_line(entry.text, room - 1) if room >= _LEAST_LINE else ""
    return len(entry.text) + 1 if entry.text else 0
