"""Credentials whose name stands apart from them: at the head of a column, or in another field of their record."""

import re
from collections.abc import Iterator

from hindbrain_store.privacy.secret_names import is_telling, secret_kind
from hindbrain_store.privacy.secret_values import Span, is_generated, is_placeholder, stands_out

_VALUE = r"""value\\?["']?: ?\\?["']?([^\s"'\\]{4,4000}+)"""
_LABEL = r"""(?i)(?:name|key)\\?["']?: ?\\?["']?([\w./:-]{1,200})"""
_SECRET_RECORDS = ("securestring", '"sensitive": true', ".vault.azure.net/secrets/")
_HINTS = ("keyname", "secret", "password", "token", "credential", "apikey", "api_key", "api-key")
_NEARBY = 300
_CELL_GAPS = {"|": r"[^|]+", "│": r"[^│]+", "\t": r"[^\t]+", "  ": r"\S+(?: \S+)*", ",": r"(?:^|(?<=,))[^,]*"}


def labelled_values(text: str, lowered: str) -> Iterator[Span]:
    """Cloud tools print `{"name": "key1", …, "value": "…"}`."""
    if not any(marker in lowered for marker in (*_HINTS, *_SECRET_RECORDS)):
        return
    for match in re.finditer(_VALUE, lowered):
        start, end = match.span(1)
        value = text[start:end]
        before = _since_record_began(text[max(0, match.start() - _NEARBY) : match.start()])
        record = (before + text[end : end + _NEARBY].partition("}")[0]).lower()
        labels = re.findall(_LABEL, before)
        is_quoted = text[start - 1] in "\"'"
        if labels and (kind := secret_kind(labels[-1], value, literal=is_quoted)):
            yield start, end, kind
        elif is_placeholder(value):
            continue
        elif is_quoted and any(marker in record for marker in _SECRET_RECORDS):
            closing_quote = text.find(text[start - 1], end, end + _NEARBY)
            yield start, max(end, closing_quote), "SECRET"
        elif is_generated(value) and any(hint in record for hint in _HINTS):
            yield start, end, "SECRET"


def table_columns(text: str, header_starts: list[int]) -> Iterator[Span]:
    """`header_starts` are the offsets of the lines that may head a table, in order."""
    done = 0
    for start in header_starts:
        if start < done:
            continue
        line = _line_at(text, start)
        gap, headings = _header(line)
        columns = [column for column, name in enumerate(headings) if _is_telling_heading(name)]
        if not columns or _follows_a_row(text, start, gap, len(headings)):
            continue
        done = start + len(line) + 1
        while row := _line_at(text, done):
            cells = _cells(row, gap)
            if not _is_rule(row):
                if len(cells) != len(headings):
                    break
                yield from _secrets_in_row(done, [(headings[column], cells[column]) for column in columns])
            done += len(row) + 1


def _secrets_in_row(start: int, cells: list[tuple[str, re.Match[str]]]) -> Iterator[Span]:
    for heading, cell in cells:
        value = cell[0].strip(" \r`\"'")
        if " " not in value and stands_out(value) and (kind := secret_kind(heading, value, literal=False)):
            begin = start + cell.start() + cell[0].index(value)
            yield begin, begin + len(value), kind


def _since_record_began(before: str) -> str:
    """A record begins at a YAML item or at a brace, but for the braces of the records inside it."""
    outer = re.sub(r"\{[^{}]*\}", "", before)
    return outer[max(outer.rfind("- "), outer.rfind("{"), 0) :]


def _header(line: str) -> tuple[str, list[str]]:
    """If `line` could head a table: what parts its cells, and their text."""
    gap = next((gap for gap in _CELL_GAPS if gap in line.strip()), "")
    headings = [cell[0].strip(' \r*`"') for cell in _cells(line, gap)] if gap else []
    if len(headings) < 2 or headings[0].isdigit():  # A numbered line of a file.
        return "", []
    if "KeyName" in headings:  # Azure lists keys as KeyName and Value.
        return gap, ["key1" if heading == "Value" else heading for heading in headings]
    return gap, headings


def _is_telling_heading(heading: str) -> bool:
    return heading.count(" ") < 3 and heading.lower() not in ("pass", "auth") and is_telling(heading)


def _follows_a_row(text: str, start: int, gap: str, width: int) -> bool:
    above = text[max(0, start - 2 * _NEARBY) : start].splitlines()[-2:]
    rows = [line for line in above if not _is_rule(line)]
    return bool(rows) and len(_cells(rows[-1], gap)) == width


def _is_rule(line: str) -> bool:
    return bool(line.strip()) and not line.strip(" \t\r|│+-:=─┼├┤┌┬┐")


def _line_at(text: str, start: int) -> str:
    end = text.find("\n", start)
    return text[start:end] if end >= 0 else text[start:]


def _cells(line: str, gap: str) -> list[re.Match[str]]:
    return list(re.finditer(_CELL_GAPS[gap], line))
