"""What happened in some events, in their own words, as labelled lines; and reading such lines back."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from hindbrain_store.base.text import counted, one_line
from hindbrain_store.english.own_words import own_words
from hindbrain_store.events.record import EDIT_TOOLS, READ_TOOLS, file_of
from hindbrain_store.events.session_row import opening_line
from hindbrain_store.kinds import Kind, Note, Outcome, Speaker
from hindbrain_store.models import Event

COMMIT_LINE = re.compile(r"^\[[^\]\n]{1,100} ([0-9a-f]{7,12})\] (.+)$", re.MULTILINE)
SUBSTANTIAL_PROMPT = 20
_SUBSTANTIAL_REPLY = 120
_SUBSTANTIAL_PARAGRAPH = 60
_CHOICE = re.compile(
    r"(?i)^(?:(?:ok|okay|yes|yeah|no|nah|so|actually|then|and)\b[,.!]?\s+)*"
    r"(?:let'?s (?:not |just )?(?:use|keep|go with|stick|switch|drop|skip|leave|stay|move|rename)"
    r"|we(?:'ll| will) (?:use|keep|go)"
    r"|go with|stick (?:with|to)|switch to|use \S+(?: \S+){0,4} (?:instead|rather than|not)\b|i prefer|from now on)"
    r"|\b(?:we|i)(?:'ve| have)? (?:decided|chose|settled on|went with|opted)\b|^decision:"
)
_CHOICE_MADE = re.compile(r"(?i)decided|chose|settled|went with|opted|decision")
_LEFT_OPEN = re.compile(
    r"(?i)^(?:next(?: steps?| action| up)?\b\s*(?::|is\b|,)|remaining\b|still (?:to|need|open|fail)|todo\b|follow-ups?:"
    r"|left to do|waiting (?:for|on)|次のステップ)|\b(?:still (?:needs?|fails?|failing)|not yet)\b"
)
_OFFER = re.compile(r"(?i)^(?:let me know|feel free|anything else|is there anything|no next (?:action|step))")
_NARRATION = re.compile(r"(?i)^(?:(?:now|next|first|ok|good|great|perfect)\W+)?(?:let me|let's|i'll|i will|i should)\b")
_CHEER = re.compile(r"(?i)^(?:perfect|great|excellent|done|all done|good|you're (?:absolutely )?right)\W*$")
_COURTESY = re.compile(
    r"(?i)^(?:(?:hey|hi|hello|ok|okay|so|now|also|great|thanks|claude)[,.! ]+)*"
    r"(?:(?:can|could|would) you |i'd like (?:you to|your help with) )?(?:please )?(?:help (?:me )?to )?"
)
INTERRUPTED = "The last turn was interrupted."
_CLIENT_FILES = re.compile(r"[/\\]\.claude[/\\](?:plans|projects)[/\\]")

SUMMARISER_VERSION = 4
"""Of the summariser. Raising it has every extract made again."""
SEPARATOR = " · "
LABELS = (
    "Goal",
    "Continues",
    "Then",
    "Goals",
    "Themes",
    "Outcome",
    "Decided",
    "Changed",
    "Core files",
    "Commits",
    "Open",
    "Carries on",
    "Work",
)
_LABELLED = re.compile(rf"(?:^|(?<=\s))({'|'.join(LABELS)}): ")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|(?<=[。！？])")


def is_request(event: Event) -> bool:
    return event.kind == Kind.PROMPT or (event.kind == Kind.NOTE and event.form in (Note.PLAN, Note.BRIEF))


def summarise(events: Sequence[Event], earlier: Event | None = None) -> str:
    """`earlier` is the request under way when the events begin. Empty if they hold nothing to tell."""
    events = [event for event in events if not event.rewound]
    own = [event for event in events if not event.subagent] or events
    asked = list(dict.fromkeys(_request(event) for event in own if is_request(event)))
    substantial = [text for text in asked if len(text.encode()) >= SUBSTANTIAL_PROMPT]
    if substantial or earlier:
        asked = substantial
    calls = [event for event in events if event.kind == Kind.TOOL]
    outcome, left_open = _ending(own)
    continues = not asked or all(event.subagent for event in own)
    fields = {"Continues": one_line(_request(earlier), 140)} if earlier and continues else {}
    if asked and not fields:
        fields["Goal"] = one_line(asked.pop(0), 240)
    fields |= {
        "Then": listed(spread(asked, 4), 90),
        "Outcome": outcome,
        "Decided": listed(_decisions(own)[-4:], 150),
        "Changed": _files(calls, EDIT_TOOLS),
        "Commits": listed(_commits(calls)[-5:], 80),
        "Open": left_open,
    }
    if calls:
        fields["Work"] = _work(calls, with_files_read=not fields["Changed"])
    if not any(fields.values()):  # Replies that are all code or all courtesy.
        fields["Outcome"] = next((one_line(event.text, 200) for event in reversed(own) if event.kind == Kind.REPLY), "")
    return written(fields)


def _work(calls: Sequence[Event], *, with_files_read: bool) -> str:
    work = counted(len(calls), "tool call")
    failed = [call for call in calls if call.outcome == Outcome.FAILED]
    if failed:
        work += f", {len(failed)} failed"
    read = _files(calls, READ_TOOLS) if with_files_read else ""
    if read:
        work += f"; read {read}"
    return work


def _request(event: Event) -> str:
    text = opening_line(event.text[:4000], event.form).replace("\\\n", "\n").strip()
    first = text.partition("\n\n")[0]  # What follows a first paragraph of some length is mostly pasted.
    text = first if len(first) >= _SUBSTANTIAL_PARAGRAPH else text
    text = " ".join((text.partition("```")[0].strip() or text).split())
    return _COURTESY.sub("", text) or text


def _ending(events: Sequence[Event]) -> tuple[str, str]:
    """The outcome and what was left open: from the client's recap if it is the last word, else from a reply."""
    last_request = max((place for place, event in enumerate(events) if is_request(event)), default=-1)
    recaps = [place for place, event in enumerate(events) if event.kind == Kind.NOTE and event.form == Note.RECAP]
    closing = [_prose(reply.text) for reply in _closing_replies(events)[-4:]]
    replies = [prose for prose in closing if prose]
    told: list[str] = []
    last: list[str] = []
    if recaps and (recaps[-1] > last_request or not replies):
        told = split_sentences(one_line(events[recaps[-1]].text, 1000))
        last = told
    elif replies:
        substantial = [prose for prose in replies[-2:] if sum(map(len, prose)) >= _SUBSTANTIAL_REPLY]
        told = substantial[-1] if substantial else replies[-1]
        last = replies[-1]
    pending = [line for line in last[-6:] if _LEFT_OPEN.search(line)]
    if not pending and last and last[-1].endswith(("?", "？")):
        pending = [last[-1]]
    pending = [line for line in pending if not _OFFER.match(line)]
    filler = (_OFFER, _CHEER, _NARRATION)
    outcome = [line for line in told if line not in pending and not any(sort.match(line) for sort in filler)]
    if events and events[-1].kind == Kind.NOTE and events[-1].form == Note.INTERRUPT:
        pending = [INTERRUPTED]
    return leading(outcome, 340), re.sub(r"(?i)^(?:next(?: steps?)?|次のステップ): ", "", leading(pending, 180))


def _closing_replies(events: Sequence[Event]) -> list[Event]:
    """Replies that end a turn; failing those, any that do more than announce the next call."""
    talk = [event for event in events if event.kind in (Kind.REPLY, Kind.TOOL) or is_request(event)]
    replies = [
        (event, after) for event, after in zip(talk, [*talk[1:], None], strict=False) if event.kind == Kind.REPLY
    ]
    closing = [reply for reply, after in replies if after is None or is_request(after)]
    return closing or [
        reply for reply, _ in replies if len(reply.text) >= _SUBSTANTIAL_REPLY and not _NARRATION.match(reply.text)
    ]


def _prose(markdown: str) -> list[str]:
    """Sentences, without code, tables, headings, and the lines that only lead into those."""
    text = markdown
    if len(markdown) >= 6000:  # Only its beginning, and its last whole lines.
        ending = markdown[-1500:].partition("\n")[2]
        text = f"{markdown[:4000]}\n```\n```\n{ending}"
    text = re.sub(r"(?ms)^[ \t]*```.*?(?:^[ \t]*```|\Z)", "|", text)
    text = re.sub(r"\[([^\]\n]{1,200})\]\([^)\s]{1,500}\)", r"\1", text).replace("**", "")
    unmarked = (re.sub(r"^\s*(?:[-*>•]|\d+\.)\s+", "", line).strip() for line in text.splitlines())
    lines = [line for line in unmarked if line]
    found: list[str] = []
    for line, after in zip(lines, [*lines[1:], ""], strict=False):
        if line.startswith(("#", "|", "---", "`★", "`─")):
            continue
        parts = split_sentences(line if line[-1] in ".:!?。！？" else line + ";")
        found += parts[:-1] if line.endswith(":") and after.startswith(("|", "#")) else parts
    joined: list[str] = []
    for sentence in found:
        if not any(char.isalnum() for char in sentence):
            continue
        if joined and joined[-1].endswith(":"):  # A line that leads into a list stays with the list's first item.
            joined[-1] += f" {sentence}"
        else:
            joined.append(sentence)
    return joined


def _decisions(events: Sequence[Event]) -> list[str]:
    found: list[str] = []
    for event in events:
        if event.kind == Kind.NOTE and event.form == Note.ANSWER:
            pairs = (pair.partition("\n→ ") for pair in event.text.split("\n\n"))
            found += [
                f"{one_line(asked, 70)} → {answer.removesuffix(' (Recommended)')}"
                for asked, _, answer in pairs
                if answer
            ]
        elif event.kind == Kind.REPLY:
            found += _choices(event.text, only_made=True)
        elif _is_owners_message(event):
            found += _choices(own_words(event.text), only_made=False)
    return found


def _choices(text: str, *, only_made: bool) -> list[str]:
    """Only its own "we chose" makes a reply's sentence a decision: its "let's use" announces a call."""
    found = []
    for line in text[:1500].partition("```")[0].splitlines():
        for sentence in split_sentences(line):
            choice = _CHOICE.search(sentence)
            if not choice or sentence.endswith("?"):
                continue
            if not only_made or _CHOICE_MADE.search(choice[0]):
                found.append(sentence.replace("**", ""))
    return found


def _is_owners_message(event: Event) -> bool:
    return event.speaker == Speaker.OWNER and (event.kind == Kind.PROMPT or event.form == Note.REFUSAL)


def _files(calls: Sequence[Event], tools: frozenset[str]) -> str:
    paths = Counter(file_of(call.input) for call in calls if call.form in tools and call.outcome == Outcome.OK)
    ours = (path for path, _ in paths.most_common() if path and not _CLIENT_FILES.search(path))
    return named_files([os.path.basename(path.replace("\\", "/")) for path in ours], 6)


def named_files(names: Sequence[str], most: int) -> str:
    names = list(dict.fromkeys(one_line(name, 80) for name in names))
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


def _commits(calls: Sequence[Event]) -> list[str]:
    return [f"{sha[:7]} {subject}".rstrip() for call in calls for sha, subject in commits_in(call)]


def commits_in(call: Event) -> list[tuple[str, str]]:
    """Hashes and subjects. A git hook can print anything, so a subject counts only if the command has it too."""
    command = str(call.input.get("command", ""))
    if "commit" not in command:
        return []
    unescaped = command.replace("\\", "")
    return [
        (sha, subject if subject.replace("\\", "").strip() in unescaped else "")
        for sha, subject in COMMIT_LINE.findall(call.text)
    ]


def written(fields: Mapping[str, str]) -> str:
    return "\n".join(f"{label}: {value}" for label, value in fields.items() if value)


def parsed(text: str) -> list[tuple[str, str]]:
    """Each line's label and value. A line that a person or a model wrote may have no label."""
    fields = []
    for line in map(str.strip, text.splitlines()):
        found = _LABELLED.match(line)
        if found:
            fields.append((found[1], line[found.end() :]))
        elif line:
            fields.append(("", line))
    return fields


def first_field(text: str) -> str:
    return next((value for _, value in parsed(text)), "")


def listed(items: Iterable[str], width: int) -> str:
    return SEPARATOR.join(dict.fromkeys(one_line(item.replace(SEPARATOR, ", "), width) for item in items))


def spread(items: Sequence[str], most: int) -> Sequence[str]:
    """The first, the last, and others evenly between."""
    if len(items) <= most:
        return items
    return [items[step * (len(items) - 1) // (most - 1)] for step in range(most)]


def split_sentences(prose: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(prose) if part.strip()]


def leading(parts: Sequence[str], width: int) -> str:
    """As many whole sentences as fit; at least the start of one."""
    text = ""
    for part in parts:
        if len(text) + len(part) > width and len(text) > width // 4:
            break
        text = f"{text} {part}".lstrip()
    return one_line(text, width).rstrip(";:")
