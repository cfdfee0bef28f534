"""Tags that keep text out of memory."""

import re
from contextlib import suppress

CONTEXT_TAG = "hindbrain-memory"
WITHHELD = "[the rest is withheld]"
_PRIVATE_TAGS = ("private", "no-memory", "secret")
_MARKERS = tuple(f"<{tag}" for tag in (*_PRIVATE_TAGS, CONTEXT_TAG))
_TAG = rf"(?ai)<(/?)({'|'.join(_PRIVATE_TAGS)}|{CONTEXT_TAG})(?:\s[^<>]{{0,200}})?(?<!/)>"
_ATTACHMENT = r"(?i)\[(?:image|document|audio)(?: #\d+)?\]"


def remove_spans(text: str, *, typed: bool = False) -> str:
    """`text` without its tagged spans. A span that never closes takes the rest of the text with it.

    `<secret>` is also a common placeholder in manuals, so a lone one counts only in what a person `typed`.
    """
    kept, unclosed = _split(text, typed)
    return kept + WITHHELD if unclosed else kept


def remove_opening_span(output: str) -> str:
    """The tail of a file may begin inside a span, and so have a closing tag alone. Call after `remove_spans`."""
    if "</" not in output or not (ends := list(re.finditer(r"(?i)</(?:private|no-memory)>", output))):
        return output
    return "[the beginning is withheld]" + output[ends[-1].end() :]


def withholds_turn(prompt: str) -> bool:
    """Whether a prompt asks that neither it nor what follows from it be recorded."""
    if "<" not in prompt:
        return False
    lowered = prompt.lower()
    if "<no-recall" in lowered and re.search(r"<no-recall\s*/?>", lowered):
        return True
    kept, unclosed = _split(prompt, typed=True)
    return bool(unclosed & {"private", "no-memory"}) or (
        has_private_span(prompt) and not re.sub(_ATTACHMENT, "", kept).strip()
    )


def has_private_span(text: str) -> bool:
    lowered = text.lower()
    return any(f"<{tag}" in lowered for tag in _PRIVATE_TAGS) and _split(text, typed=True)[0] != text


def file_has_private_tag(path: str) -> bool:
    """A quick look through a transcript, without parsing it."""
    markers, tail = [f"<{tag}".encode() for tag in (*_PRIVATE_TAGS, "no-recall")], b""
    with suppress(OSError), open(path, "rb") as file:
        while chunk := file.read(1 << 20):
            window = tail + chunk.lower()
            if any(marker in window for marker in markers):
                return True
            tail = window[-16:]
    return False


def remove_element(text: str, tag: str) -> str:
    """`text` without any whole `<tag>…</tag>`: the client's own insertions, which do not nest."""
    opening, closing = f"<{tag}>", f"</{tag}>"
    kept, done = [], 0
    while (start := text.find(opening, done)) >= 0 and (end := text.find(closing, start)) >= 0:
        kept.append(text[done:start])
        done = end + len(closing)
    return "".join(kept) + text[done:]


def _split(text: str, typed: bool) -> tuple[str, set[str]]:
    """In one pass: the text outside every span, and the tags still open at the end."""
    lowered = text.lower() if "<" in text else ""
    if not any(marker in lowered for marker in _MARKERS):
        return text, set()
    tags = [(match.start(), match.end(), bool(match[1]), match[2].lower()) for match in re.finditer(_TAG, text)]
    last_closed = {name: start for start, _, closing, name in tags if closing}
    depth: dict[str, int] = {}
    kept, done = [], 0
    for start, end, closing, name in tags:
        if closing and name in depth:
            depth[name] -= 1
            if not depth[name]:
                del depth[name]
            done = end
        elif not closing:
            merely_mentioned = name == CONTEXT_TAG or (name == "secret" and not typed)
            if merely_mentioned and last_closed.get(name, -1) < start:
                continue
            if not depth:
                kept.append(text[done:start])
            depth[name] = depth.get(name, 0) + 1
    return "".join(kept) + ("" if depth else text[done:]), set(depth)
