"""Where reasons are written down: in a commit's message, and in the opening of a plan."""

import re
import shlex
from contextlib import suppress
from typing import NamedTuple

_COMMITTING = re.compile(r"\bgit\b[^\n;&|]{0,200}? commit\b")
_HEREDOC = re.compile(r"<<-?\s*['\"]?(\w+)['\"]?[^\n]*\n(.*?)\n\s*\1\b", re.DOTALL)
_TRAILER = re.compile(r"(?m)^\s*(?:[A-Z][A-Za-z]*(?:-[A-Za-z]+)+: .*|.{0,4}Generated with .*)$")
_HEADING = re.compile(r"(?m)^#{1,6} +(.*)$")
_GIVES_REASONS = re.compile(r"(?i)\b(?:context|problem|cause|background|why|motivation|decisions?|rationale|summary)\b")
_CODE = re.compile(r"(?ms)^[ \t]*```.*?(?:^[ \t]*```|\Z)")


class Reasoned(NamedTuple):
    title: str
    reasons: str


def commit_message(command: str) -> Reasoned | None:
    """The subject and body that a shell command gives `git commit`, without trailers."""
    committing = _COMMITTING.search(command)
    if not committing:
        return None
    arguments = command[committing.end() :]
    heredoc = _HEREDOC.search(arguments)
    message = heredoc[2] if heredoc else "\n\n".join(_message_arguments(arguments))
    subject, _, body = _TRAILER.sub("", message).strip().partition("\n")
    return Reasoned(subject.strip(), body.strip()) if subject else None


def _message_arguments(arguments: str) -> list[str]:
    words = shlex.shlex(arguments, posix=True, punctuation_chars=";&|")
    words.whitespace_split = True
    words.commenters = ""
    messages = []
    with suppress(ValueError):  # A quote that never closes.
        for word in words:
            if not word.strip(";&|"):
                break
            if word.startswith("--message="):
                messages.append(word.removeprefix("--message="))
            elif word == "--message" or re.fullmatch(r"-[a-zA-Z]*m", word):
                messages.append(next(words, ""))
    return messages


def plan_reasons(plan: str) -> Reasoned:
    """A plan's title, and the sections that say why; failing those, its first section."""
    opening, *parts = _HEADING.split(without_code(plan))
    if not parts:
        title, _, rest = opening.strip().partition("\n")
        return Reasoned(title, rest.strip())
    sections = list(zip(parts[::2], map(str.strip, parts[1::2]), strict=True))
    chosen = [body for heading, body in sections[1:] if body and _GIVES_REASONS.search(heading)]
    first = [body for _, body in sections if body][:1]
    return Reasoned(sections[0][0].strip().removeprefix("Plan: "), "\n\n".join(chosen or first))


def without_code(markdown: str) -> str:
    return _CODE.sub("…", markdown)
