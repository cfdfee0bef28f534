"""Claude Code's tool calls and results, as transcripts and hooks give them."""

from __future__ import annotations

import re

from hindbrain_store.capture.record import USAGE, Note, Outcome, Record
from hindbrain_store.capture.tools import EDIT_TOOLS
from hindbrain_store.ids import ID_PATTERN
from hindbrain_store.json_values import count, mapping, string, strings_in
from hindbrain_store.kinds import Kind
from hindbrain_store.privacy.spans import remove_element

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_OWN_TOOLS = ("mcp__hindbrain__", "mcp__plugin_hindbrain_")
_REFUSALS = ("The user doesn't want to", "[Request interrupted by user", "User rejected")
_DENIALS = (
    "Claude requested permissions to",
    "Permission to use",
    "Permission for this",
    "requires approval",
    "require approval",
    "was blocked. For security",
)
_REFUSED_BY_USER = "Refused by the user."
_REASON_MARKERS = ("the user said:\n", "reason for the rejection: ")
_ATTACHMENTS = ("image", "document", "audio")


def usage_record(key: str, model: str, sent: object, written: object, cached: object, to_cache: object = 0) -> Record:
    counts = {"input": sent, "output": written, "cache_read": cached, "cache_write": to_cache}
    return Record(USAGE, form=model, key=key, meta={name: count(value) for name, value in counts.items()})


def content_text(content: object) -> str:
    """The text of a message or result, which is a string or a list of blocks. Images leave a placeholder."""
    if not isinstance(content, list):
        return string(content)
    return "\n".join(filter(None, (item if isinstance(item, str) else _block_text(mapping(item)) for item in content)))


def is_own_call(tool: str, arguments: dict[str, Any]) -> bool:
    """A call to Hindbrain itself, whose text would be memory learning from memory."""
    program = string(arguments.get("command")).lstrip().partition(" ")[0] if tool == "Bash" else ""
    return tool.startswith(_OWN_TOOLS) or program.rpartition("/")[2] == "hindbrain"


def read_call(call_id: str, tool: str, arguments: dict[str, Any]) -> Record:
    if is_own_call(tool, arguments):
        ids = {"ids": _ids_in("\n".join(strings_in(arguments)))}
        arguments = {"command": "hindbrain", **ids} if tool == "Bash" else ids
    return Record(Kind.TOOL, form=tool, key=call_id, source_id=call_id, input=arguments)


def read_result(call_id: str, text: str, details: object, *, error: bool, denied: bool, own: bool) -> list[Record]:
    """The result, then any words of the user's that it carries."""
    text = remove_element(text, "system-reminder").strip("\n")
    text = text.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    refused = error and (denied or text.startswith(_REFUSALS) or _is_denial(text))
    result = Record(Kind.TOOL, _ids_in(text) if own else text, key=call_id, source_id=call_id)
    result.outcome = Outcome.REFUSED if refused else Outcome.FAILED if error else Outcome.OK
    facts = mapping(details)
    if agent := string(facts.get("agentId")):
        result.meta["agent"] = agent
    if commit := string(mapping(mapping(facts.get("gitOperation")).get("commit")).get("sha")):
        result.meta["commit"] = commit
    if refused and text.startswith(_REFUSALS):
        result.text = _REFUSED_BY_USER
        reason = next((text.partition(marker)[2] for marker in _REASON_MARKERS if marker in text), "")
        if reason := reason.partition("\n\nNote: The user's next message")[0].strip():
            return [result, user_words(call_id, Note.REFUSAL, reason)]
    if answers := mapping(facts.get("answers")):
        pairs = [f"{question}\n→ {', '.join(strings_in(answer))}" for question, answer in answers.items()]
        return [user_words(call_id, Note.ANSWER, "\n\n".join(pairs)), result]
    return [result]


def unmarked_refusal(result: Record) -> Record | None:
    """Early 2.0 clients gave the reason for refusing a command as the whole of an error result."""
    text = result.text
    prose = len(text.split()) >= 4 and "\n" not in text and ": " not in text
    if (
        result.outcome != Outcome.FAILED
        or not prose
        or re.search(r"(?i)error|fail|denied|not found|timed out|\bno such", text)
    ):
        return None
    result.text, result.outcome = _REFUSED_BY_USER, Outcome.REFUSED
    return user_words(result.key, Note.REFUSAL, text)


def user_words(call_id: str, form: str, text: str) -> Record:
    return Record(Kind.NOTE, text, form=form, key=f"{call_id}:{form}", source_id=call_id)


def response_text(tool: str, response: object) -> str:
    """A hook's `tool_response` as text, close to what the model was shown."""
    if not isinstance(response, dict):
        return content_text(response)
    if response.get("type") in ("image", "pdf") or response.get("isImage"):
        return "[document]" if response.get("type") == "pdf" else "[image]"
    if "stdout" in response or "stderr" in response:
        return "\n".join(filter(None, (string(response.get("stdout")), string(response.get("stderr")))))
    if tool in EDIT_TOOLS:
        return ""  # The response repeats the whole file; the change itself is in the input.
    return content_text(mapping(response.get("file")).get("content") or response.get("content")) or _lines(response)


def _is_denial(text: str) -> bool:
    return not text.startswith("Exit code") and any(phrase in text[:300] for phrase in _DENIALS)


def _lines(value: object, name: str = "") -> str:
    """`name: value` lines, so that the privacy filter sees decoded text with its field names."""
    if isinstance(value, dict) and value.get("type") in _ATTACHMENTS:
        return _block_text(value)
    if isinstance(value, dict):
        return "\n".join(filter(None, (_lines(item, key) for key, item in value.items())))
    if isinstance(value, list):
        return "\n".join(filter(None, (_lines(item, name) for item in value)))
    return "" if value is None or value == "" else f"{name}: {value}"


def _block_text(block: dict[str, Any]) -> str:
    if block.get("type") in _ATTACHMENTS:
        return f"[{block['type']}]"
    return string(block.get("text") or block.get("tool_name") or mapping(block.get("resource")).get("text"))


def _ids_in(text: str) -> str:
    return " ".join(dict.fromkeys(re.findall(ID_PATTERN, text)))
