"""Statements: what one source said at one time. The resolver turns them into facts."""

from dataclasses import asdict, dataclass

from hindbrain_store.ids import fingerprint
from hindbrain_store.states import BELIEVED, FactKind, FactOrigin, Manner, Quoted, Stance
from hindbrain_store.store import Store, to_json


@dataclass(frozen=True, kw_only=True)
class Statement:
    text: str
    quote: str
    predicate: str
    object: str
    value: str
    """The object in a form that is the same however it was put."""
    subject: str = ""
    """The part of the project that it is about; empty for the whole."""
    topic: str = ""
    """Divides a wide predicate into slots."""
    family: str = ""
    """Values of different families, such as pnpm and uv, never compete."""
    kind: str = FactKind.STACK
    stance: str = Stance.ASSERT
    replaces: str = ""
    """The value that it names as the old one."""
    negated: bool = False
    single_valued: bool = False
    is_global: bool = False
    reason: str = ""
    confidence: float = 0.9
    origin: str = FactOrigin.EXTRACTED
    speaker: str = Quoted.USER
    manner: str = Manner.STATED
    assent: str = ""
    """The user's words of agreement, when the quote is the assistant's."""
    file: str | None = None
    line: int | None = None


def record_statement(
    store: Store,
    statement: Statement,
    project: int | None,
    at: int,
    *,
    source: str,
    order: int = 0,
    event_id: str | None = None,
    assent_id: str | None = None,
    branch: str | None = None,
    anchor: str | None = None,
) -> None:
    """Queues it for the resolver. The same statement from the same `source` is stored once."""
    slot, value = fingerprint(statement.predicate, statement.topic), fingerprint(statement.value)
    shape = {
        "order": order,
        "predicate": fingerprint(statement.predicate),
        "subject": fingerprint(statement.subject) if statement.subject else 0,
        "family": statement.family,
        "stance": Stance.ANCHOR if anchor else statement.stance,
        "negated": statement.negated,
        "single_valued": statement.single_valued,
        "firm": statement.confidence >= BELIEVED,
        "branch": branch_key(branch),
    }
    words = asdict(statement) | {"branch": branch}
    added = store.db.value(
        "INSERT OR IGNORE INTO statements VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING key",
        fingerprint(source, slot, value, statement.subject, statement.stance == Stance.RETRACT, statement.negated),
        None if statement.is_global else project,
        *(slot, value, fingerprint(statement.replaces) if statement.replaces else None, at),
        *(event_id, assent_id, anchor, to_json(shape), to_json(words)),
    )
    if added:
        store.db.run("INSERT OR IGNORE INTO unsettled_statements VALUES (?)", added)


def branch_key(branch: str | None) -> int:
    """0 for a trunk, where what is said holds for the whole project."""
    return 0 if branch in (None, "", "HEAD", "main", "master", "trunk", "develop", "dev") else fingerprint(branch)
