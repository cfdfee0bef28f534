"""A record as a search result."""

import json

from hindbrain_store.capture.record import Note
from hindbrain_store.capture.tools import headline, subject_of
from hindbrain_store.json_values import strings_in
from hindbrain_store.search.index import searchable_text
from hindbrain_store.search.matching import Matcher
from hindbrain_store.search.models import Hit
from hindbrain_store.states import Status
from hindbrain_store.store import Store, as_list
from hindbrain_store.text import estimate_tokens, one_line
from hindbrain_store.times import to_datetime

_PREVIEW, _HEADLINE = 150, 60
_LABELLED_NOTES = (Note.THINKING, Note.TITLE, Note.RECAP, Note.PLAN, Note.COMPACTION)
_HITS = """SELECT r.key, r.id, r.kind, form, p.path, s.session_id, source_id, r.at, input, text, f.status
    FROM json_each(?) wanted CROSS JOIN records r ON r.key = wanted.value JOIN texts t ON t.record = r.key
    LEFT JOIN projects p ON p.key = r.project LEFT JOIN sessions s ON s.key = r.session
    LEFT JOIN facts f ON f.record = r.key"""


def hits_for(store: Store, scores: dict[int, float], matcher: Matcher) -> list[Hit]:
    """In the order of `scores`."""
    return [
        Hit(
            id=hit_id,
            kind=kind,
            project=project,
            session_id=session_id,
            source_id=source_id,
            at=to_datetime(at),
            preview=_call_preview(form, arguments, text, matcher)
            if kind == "tool"
            else _label(kind, form, status) + _preview(text, arguments, matcher),
            tokens=estimate_tokens(searchable_text(arguments, text)),
            score=round(scores[key], 4),
        )
        for key, hit_id, kind, form, project, session_id, source_id, at, arguments, text, status in store.db.rows(
            _HITS, as_list(scores)
        )
    ]


def _label(kind: str, form: str, status: str | None) -> str:
    if status and status != Status.ACTIVE:
        return f"[{status}] "
    return f"[{form}] " if kind == "note" and form in _LABELLED_NOTES else ""


def _preview(text: str, more: str | None, matcher: Matcher) -> str:
    """`more` has the body of the topic file that a fact describes."""
    if more and not matcher.finds(text) and matcher.finds(body := searchable_text(more, "")):
        return f"{one_line(text, _HEADLINE)} → {matcher.excerpt(body, _PREVIEW - _HEADLINE // 2)}"
    return matcher.excerpt(text, _PREVIEW)


def _call_preview(tool: str, arguments: str, output: str, matcher: Matcher) -> str:
    fields = json.loads(arguments)
    subject = subject_of(fields)
    if len(subject) > _HEADLINE and subject.startswith("/") and " " not in subject:  # A path tells most at its end.
        fields = {"path": "…" + subject[1 - _HEADLINE :]}
    lead = headline(tool, fields, _HEADLINE)
    rest = [text for text in strings_in(json.loads(arguments)) if text != subject or text not in lead]
    places = [output, *rest]
    shown = output if matcher.spans(lead) else next((text for text in places if matcher.finds(text)), output)
    return " → ".join(filter(None, (lead, matcher.excerpt(shown, _PREVIEW - _HEADLINE // 2))))
