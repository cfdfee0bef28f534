"""Tags that keep text out of memory."""

import re
from contextlib import suppress

CONTEXT_TAG = "hindbrain-memory"
WITHHELD = "[the rest is withheld]"
_BEGINNING_WITHHELD = "[the beginning is withheld]"
_PRIVATE_TAGS = ("private", "no-memory", "secret")
_ATTACHMENT = r"(?i)\[(?:image|document|audio)(?: #\d+)?\]"


def remove_spans(text: str, *, typed: bool = False) -> str:
    """`text` without its tagged spans. A lone opening tag takes all that follows, a lone closing tag all before it.

    `<secret>` is also a common placeholder in manuals, so a lone one counts only in what a person `typed`.
    """
    kept, unopened, unclosed = _split(text, (*_PRIVATE_TAGS, CONTEXT_TAG), typed)
    if unopened:
        kept = _BEGINNING_WITHHELD + kept
    return kept + WITHHELD if unclosed else kept


def withholds_turn(prompt: str) -> bool:
    """Whether a prompt asks that neither it nor what follows from it be recorded."""
    if "<" not in prompt:
        return False
    if _has_no_recall(prompt):
        return True
    kept, _, unclosed = _split(prompt, (*_PRIVATE_TAGS, CONTEXT_TAG), typed=True)
    if unclosed & {"private", "no-memory"}:
        return True
    return has_private_span(prompt) and not re.sub(_ATTACHMENT, "", kept).strip()


def has_private_span(text: str) -> bool:
    return _split(text, _PRIVATE_TAGS, typed=True)[0] != text


def file_has_private_tag(path: str) -> bool:
    """A quick look through a transcript, without parsing it."""
    markers = [f"{bracket}{tag}".encode() for tag in (*_PRIVATE_TAGS, "no-recall") for bracket in ("<", "</")]
    tail = b""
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


def _has_no_recall(prompt: str) -> bool:
    if "<no-recall" not in prompt.lower():
        return False
    from hindbrain_store.privacy.tags import Code  # Few hooks meet a tag.

    code = Code(prompt)
    return any(tag.start() not in code for tag in re.finditer(r"(?i)<no-recall\s*/?>", prompt))


def _split(text: str, names: tuple[str, ...], typed: bool) -> tuple[str, bool, set[str]]:
    """The text outside every span, whether a closing tag had no opening, and the tags still open at the end."""
    lowered = text.lower() if "<" in text else ""
    if not any(f"<{name}" in lowered or f"</{name}" in lowered for name in names):
        return text, False, set()
    from hindbrain_store.privacy.tags import find_tags, pair_up  # Few hooks meet a tag.

    pairs, lone = pair_up(find_tags(text, names, typed=typed))
    lone = [tag for tag in lone if tag.name != CONTEXT_TAG]
    hidden = [(0, tag.end) if tag.closing else (tag.start, len(text)) for tag in lone]
    for opening, closing in pairs:
        is_example = opening.doubtful and closing.doubtful and closing.start - opening.end <= 5
        if not is_example or text[opening.end : closing.start].strip(" .…"):
            hidden.append((opening.start, closing.end))
    kept = []
    done = 0
    for start, end in sorted(hidden):
        kept.append(text[done:start])
        done = max(done, end)
    kept.append(text[done:])
    return "".join(kept), any(tag.closing for tag in lone), {tag.name for tag in lone if not tag.closing}
