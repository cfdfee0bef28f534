"""What the library returns. Times are in UTC; a `project` of None means global."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from hindbrain_store.base.import_result import ImportResult as ImportResult
from hindbrain_store.states import Finding, LessonKind

RECORDED_KINDS = (LessonKind.SOLUTION, LessonKind.PATTERN, LessonKind.DECISION)

FINDINGS = (
    Finding.SUPERSEDED,
    Finding.STALE,
    Finding.OVERFLOW,
    Finding.UNLISTED,
    Finding.REDUNDANT,
    Finding.LOW_VALUE,
    Finding.MERGE,
    Finding.LEARNED,
)
"""Most valuable first: what is false does more harm than what is idle."""


@dataclass(frozen=True, kw_only=True)
class Project:
    path: str
    name: str
    remote: str | None
    sessions: int
    facts: int
    updated_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class SessionCommit:
    hash: str
    """Empty if it was neither printed nor found in the repository."""
    subject: str


@dataclass(frozen=True, kw_only=True)
class Session:
    id: str
    session_id: str
    agent: str
    project: str
    folder: str
    title: str
    branch: str | None
    model: str | None
    started_at: datetime
    updated_at: datetime
    prompts: int
    tool_calls: int
    forked_from: str | None
    automated: bool = False
    """A script ran it."""
    commits: list[SessionCommit] = field(default_factory=list, hash=False)
    """What its work was committed as, by the agent or by hand; oldest first."""


@dataclass(frozen=True, kw_only=True)
class Event:
    id: str
    kind: str
    form: str
    """A tool call's tool, or the sort of note."""
    text: str
    """For a tool call, its output."""
    input: dict[str, Any]
    outcome: str
    relevance: float | None
    at: datetime
    session: str
    subagent: str | None
    speaker: str = ""
    """owner, agent, other-agent, script, client or tool."""
    rewound: bool = False
    """The owner went back to before it."""


@dataclass(frozen=True, kw_only=True)
class Item:
    """Any record, as text."""

    id: str
    kind: str
    text: str
    project: str | None
    at: datetime
    trashed: bool = False


@dataclass(frozen=True, kw_only=True)
class JournalEntry:
    id: str
    at: datetime
    actor: str
    action: str
    targets: list[str]
    reason: str
    undone: bool


@dataclass(frozen=True, kw_only=True)
class Stats:
    sessions: int
    prompts: int
    replies: int
    tool_calls: int
    failed_tool_calls: int
    facts: int
    tokens: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class Evidence:
    quote: str
    session_id: str | None
    event_id: str | None
    file: str | None
    line: int | None
    at: datetime
    speaker: str
    """user, assistant, file or tool."""
    manner: str
    """stated, inferred, or retracted for the words that ended the fact."""
    commit: str | None = None
    """The short id and the subject of the commit that wrote or removed the line."""


@dataclass(frozen=True, kw_only=True)
class Fact:
    id: str
    subject: str
    predicate: str
    object: str
    text: str
    kind: str
    status: str
    origin: str
    project: str | None
    valid_from: datetime
    valid_to: datetime | None
    recorded_at: datetime
    superseded_by: str | None
    evidence: list[Evidence]
    negated: bool
    reason: str
    confidence: float
    branch: str | None
    pinned: bool
    replaces: str | None
    """The fact that a proposed one would supersede."""
    gone: str | None = None
    """A path or symbol that it names and that the checkout has lost. Such a fact is not told."""


@dataclass(frozen=True, kw_only=True)
class Conflict:
    id: str
    project: str | None
    state: str
    """open, settled by a person, or lapsed because a side was closed."""
    reason: str
    opened_at: datetime
    facts: list[Fact]
    """The earlier, then the later."""


@dataclass(frozen=True, kw_only=True)
class Explanation:
    fact: Fact
    entities: list[str]
    chain: list[Fact]
    conflicts: list[Conflict]
    related: list[Fact]


@dataclass(frozen=True, kw_only=True)
class FactChange:
    at: datetime
    change: str
    """added, replaced or ended."""
    fact: Fact
    replaced: list[Fact]


@dataclass(frozen=True, kw_only=True)
class Lesson:
    id: str
    kind: str
    """fix, if it was found in the events; else solution, pattern or decision."""
    text: str
    status: str
    """active; proposed, an agent's until a person approves it; or tentative, a fix given only on its own failure."""
    origin: str
    project: str | None
    at: datetime
    seen: int
    """How often its error has occurred."""
    worked: int
    """How often this fix mended it."""
    sessions: int = 0
    """How many sessions met its error."""
    told: int = 0
    """How many sessions were told it."""
    failed_again: int = 0
    """How many of those met the error after that."""
    sources: list[str]
    statement: str = ""
    """What was recorded, without the fields below."""
    error: str = ""
    command: str = ""
    """The command that failed."""
    steps: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)
    alternatives: list[str] = field(default_factory=list)
    outcome: str = ""


@dataclass(frozen=True, kw_only=True)
class Proposal:
    id: str = ""
    action: str
    finding: str
    targets: list[str]
    reason: str
    project: str | None
    kept: str | None = None
    text: str = ""
    """The wording to merge into or to add; for EDIT, the entry's new lines; for CLUSTER, the section's heading."""
    file: str | None = None
    actor: str = "hindbrain"


@dataclass(frozen=True, kw_only=True)
class ReviewItem:
    """Something that waits for a person's decision."""

    id: str
    kind: str
    """conflict, proposal, fact, habit or lesson."""
    text: str
    """What would be believed or changed."""


@dataclass(frozen=True, kw_only=True)
class RunRow:
    id: str
    action: str
    outcome: str
    """done, once it has been read back; refused; or not needed."""
    detail: str


@dataclass(frozen=True, kw_only=True)
class Run:
    """One approval. Entries and tokens count the active facts of the projects concerned, global ones included."""

    rows: list[RunRow]
    complete: bool
    warning: str
    entries_before: int
    entries_after: int
    tokens_before: int
    tokens_after: int


@dataclass(frozen=True, kw_only=True)
class Summary:
    id: str
    depth: int
    text: str
    sources: list[str]
    """A leaf's events; above that, the summaries condensed into it."""
    parent: str | None
    project: str
    session: str | None
    started_at: datetime
    at: datetime
    """The end of its span."""
    tokens: int
    source_tokens: int
    """Of all the events beneath it."""
    events: int
    descendants: int
    author: str
    """extract, model or person."""
    version: int
    fallback: str
    """Why the model's wording was refused, if it was."""


@dataclass(frozen=True, kw_only=True)
class SummaryProblem:
    id: str
    """A summary's; or a session's, if it was set aside."""
    kind: str
    """set aside, fallback or broken link."""
    detail: str


@dataclass(frozen=True, kw_only=True)
class Rewrite:
    """A new wording that waits to be accepted."""

    id: str
    old: str
    new: str
    author: str
    fallback: str
    """Why the model's wording was refused, if `new` is the extract for that reason."""
    basis: int
    """A hash of the summary and all beneath it, when this was drafted."""


@dataclass(frozen=True, kw_only=True)
class Told:
    """One record that a session was given."""

    id: str
    text: str
    """A line of the record as it is now; empty if it has been forgotten."""
    at: datetime
    event: str
    """The hook that gave it."""
    why: str
    tokens: int
    since: str
    """What has become of it: empty, or for example superseded or forgotten."""
    used: str = ""
    """What the session then did with the files or the fix that it gave. Empty if there is nothing to observe."""


@dataclass(frozen=True, kw_only=True)
class Briefing:
    """All that one session was given, in figures."""

    session: str
    session_id: str
    title: str
    project: str
    at: datetime
    entries: int
    tokens: int


@dataclass(frozen=True, kw_only=True)
class Hit:
    id: str
    kind: str
    project: str | None
    session_id: str | None
    source_id: str | None
    at: datetime
    preview: str
    tokens: int
    score: float


@dataclass(frozen=True, kw_only=True)
class TrashItem:
    id: str
    kind: str
    preview: str
    project: str | None
    trashed_at: datetime
    actor: str
    reason: str
    batch: str | None
    """The journal entry that trashed it."""


@dataclass(frozen=True, kw_only=True)
class Effects:
    """What else forgetting something would touch."""

    hidden: list[str]
    """Facts, summaries and lessons that rest on it alone, and would go with it."""
    rebuilt: list[str]
    """Those that would be made again without it."""
    files: list[str]
    """Memory and instruction files that would still say it."""


@dataclass(frozen=True, kw_only=True)
class Whereabouts:
    """Where a phrase stands, apart from the records that would go to the trash."""

    traces: list[str]
    """Sorts of thing, such as a branch name, from which the purge erases it."""
    projects: list[str]
    """The other projects that have it, with their counts."""


@dataclass(frozen=True, kw_only=True)
class Receipt:
    erased: list[str]
    verified: bool
    """The store's files were searched afterwards, and had neither a forgotten phrase nor a word of the erased alone."""
    pending: bool
    """Another program is reading the database, so its log cannot be emptied yet. `maintain` finishes."""
    notes: list[str]
    out_of_reach: list[str]
    """Copies that a purge cannot erase."""


@dataclass(kw_only=True)
class Sweep:
    level: str
    """routine, firm (over the size limit) or urgent (far over it, or the last sweep fell behind)."""
    evicted: int = 0
    freed: int = 0
    finished: bool = True
    """False if its time ran out first."""
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Storage:
    used: int
    limit: int
    reclaimable: int
    """Free space in the file, which `compact` gives back."""
    warning: str
    last_sweep: Sweep | None
    """The latest that had something to do."""


@dataclass(frozen=True, kw_only=True)
class ModelUse:
    backend: str
    tokens_today: int
    """Since midnight UTC."""
    daily_cap: int
    tokens: int
    calls: int
    problems: list[str]
    """Of the last day, latest first."""


@dataclass(frozen=True, kw_only=True)
class RecurringError:
    error: str
    count: int
    sessions: int
    latest: str
    """The id of the latest call that failed so."""
    lesson: str | None


@dataclass(frozen=True, kw_only=True)
class BusyFile:
    path: str
    edits: int
    reads: int
    sessions: int


@dataclass(frozen=True, kw_only=True)
class Day:
    day: date
    """In local time."""
    prompts: int
    tool_calls: int
    failures: int
    tokens: int


@dataclass(frozen=True, kw_only=True)
class TokenUse:
    name: str
    """A model, or a session's title."""
    id: str | None
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_hits: float
    """The share of input that was read from the cache."""


@dataclass(frozen=True, kw_only=True)
class ToolUse:
    tool: str
    calls: int
    failures: int
    tokens: int
    """Estimated from the size of arguments and output: clients count tokens by reply, not by tool."""


@dataclass(frozen=True, kw_only=True)
class MemoryCost:
    injected: dict[str, int]
    """Estimated tokens that agents were given, by the hook or tool that gave them."""
    model: ModelUse
    """Of every project."""


@dataclass(frozen=True, kw_only=True)
class Insights:
    errors: list[RecurringError]
    files: list[BusyFile]
    days: list[Day]
    sessions: list[TokenUse]
    models: list[TokenUse]
    tools: list[ToolUse]
    memory: MemoryCost


@dataclass(frozen=True, kw_only=True)
class FileVisit:
    """One session's work on a file."""

    session: str
    title: str
    path: str
    at: datetime
    edits: int
    reads: int
    failures: int
    latest: str
    """The id of its last call on the file."""


@dataclass(frozen=True, kw_only=True)
class FileHistory:
    visits: list[FileVisit]
    notes: dict[str, str]
    """Decisions and lessons that name the file, by id."""


@dataclass(frozen=True, kw_only=True)
class Blame:
    """A session behind a commit or some lines, told by its call that did most of them."""

    session: str
    """The client's id of it."""
    title: str
    prompt: str
    """The request or plan. A short one, such as "yes", comes after those that led to it."""
    event: str
    """The call's id."""
    commit: str | None
    """None for lines that are not committed, and for an earlier change."""
    subject: str
    at: datetime
    confidence: str
    """sure or likely; or possible, if the session is behind the commit but none of its edits has the line."""
    basis: str
    """What matched, in words."""
    prompt_event: str | None
    explanation: str
    path: str | None
    lines: list[int]
    """Those of the lines asked about that are this session's."""
    diff: str
    earlier: bool
    """It wrote what a later change replaced."""


@dataclass(frozen=True, kw_only=True)
class Decision:
    """An entry of the decision log. It says that this was decided then, not that it still holds."""

    id: str
    """That of the event which it quotes."""
    at: datetime
    source: str
    """answer, plan or commit."""
    text: str
    project: str
    session: str
    session_id: str
    """The client's id of the session."""
    files: list[str]
    """Those that were edited to carry it out, from the top of the checkout."""


@dataclass(frozen=True, kw_only=True)
class Submission:
    """What came of a model's answer."""

    accepted: int
    refused: list[str]
    """For each item or line that was not taken, its place and the reason."""


@dataclass(frozen=True, kw_only=True)
class Learning:
    """How much a language model has read, or would read."""

    sessions: int
    batches: int
    tokens: int
    accepted: int = 0
    refused: list[str] = field(default_factory=list)
    stopped: str = ""
    """Why some is still unread."""


@dataclass(frozen=True, kw_only=True)
class BatchRequest:
    batch: str
    text: str
    """All that a model needs: the instructions, what is held, and the digest."""


Repair = Callable[[Callable[[str, int, int], None]], object]
"""Given where to report progress. If it returns a string, that is for the person to read."""

FIX = "Run `hindbrain doctor --fix`."


@dataclass(frozen=True)
class Check:
    """One line of `doctor`'s report."""

    name: str
    ok: bool
    detail: str
    remedy: str = ""
    repair: Repair | None = None


def check(name: str, problem: object, detail: str, remedy: str = FIX, repair: Repair | None = None) -> Check:
    """A check that fails, and has the remedy and the repair, only if there is a `problem`."""
    return Check(name, False, detail, remedy, repair) if problem else Check(name, True, detail)
