"""Times as the store keeps them (milliseconds since the epoch), and dates as people type them.

A hook may load this, so it imports neither `typing` nor `dataclasses`.
"""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta

from hindbrain_store.base.errors import InvalidInputError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_DAY = timedelta(days=1)

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_UNITS = {
    **dict.fromkeys(("s", "sec", "second"), timedelta(seconds=1)),
    **dict.fromkeys(("m", "min", "minute"), timedelta(minutes=1)),
    **dict.fromkeys(("h", "hr", "hour"), timedelta(hours=1)),
    **dict.fromkeys(("d", "day"), timedelta(days=1)),
    **dict.fromkeys(("w", "wk", "week"), timedelta(weeks=1)),
    **dict.fromkeys(("mo", "month"), timedelta(days=30)),
    **dict.fromkeys(("y", "yr", "year"), timedelta(days=365)),
}
_EXAMPLES = "try yesterday, 3 days ago, 2h, last Thursday or 2026-03-14"


def to_datetime(at: int) -> datetime:
    return _EPOCH + at * _MILLISECOND


def to_millis(when: datetime) -> int:
    """A datetime without a zone is taken as local time."""
    if not when.tzinfo:
        when = when.astimezone()
    return (when - _EPOCH) // _MILLISECOND


def parse_timestamp(value: object) -> int | None:
    """An ISO 8601 time as a program wrote it, or None."""
    try:
        when = datetime.fromisoformat(str(value))
    except ValueError:
        return None
    if not 1970 < when.year < 3000:
        return None
    if not when.tzinfo:
        when = when.replace(tzinfo=UTC)
    return to_millis(when)


def iso(when: datetime) -> str:
    return when.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Period:
    """A day or month runs from `start` to `end`; for an instant they are the same."""

    def __init__(self, start: datetime, end: datetime) -> None:
        self.start = start
        self.end = end

    def __iter__(self) -> Iterator[datetime]:
        return iter((self.start, self.end))


def parse_date(text: str, now: datetime) -> Period:
    try:
        period = _period(" ".join(text.lower().replace("_", " ").split()), now.astimezone())
    except (ValueError, OverflowError, OSError):
        period = None
    if not period or not 1970 <= period.start.year < 3000:
        raise InvalidInputError(f"{text[:40]!r} cannot be read as a date; {_EXAMPLES}")
    return period


def _period(text: str, now: datetime) -> Period | None:
    today = now.date()
    name = text.removeprefix("last").strip(" -")
    if text == "now":
        return _instant(now)
    if text == "today":
        return _day(today)
    if text == "yesterday":
        return _day(today - _DAY)
    for weekday, full in enumerate(_WEEKDAYS):
        if len(name) >= 3 and full.startswith(name):
            days_ago = (today.weekday() - weekday) % 7 or 7
            return _day(today - days_ago * _DAY)
    ago = re.fullmatch(r"(?:(\d+(?:\.\d+)?)|an?|last|one)[ -]?([a-z]+?)s?(?:[ -]ago)?", text)
    if ago:
        amount, unit = ago.groups("1")
        return _instant(now - float(amount) * _UNITS[unit]) if unit in _UNITS else None
    if re.fullmatch(r"\d{9,11}(?:\.\d+)?", text):
        return _instant(datetime.fromtimestamp(float(text)).astimezone())
    month = re.fullmatch(r"(\d{4})-(\d\d)", text)
    if month:
        first = date(int(month[1]), int(month[2]), 1)
        first_of_next = (first + 31 * _DAY).replace(day=1)
        return Period(_midnight(first), _midnight(first_of_next))
    if len(text) <= 10:
        return _day(date.fromisoformat(text))
    return _instant(datetime.fromisoformat(text.upper()).astimezone())


def _instant(when: datetime) -> Period:
    return Period(when, when)


def _day(day: date) -> Period:
    return Period(_midnight(day), _midnight(day + _DAY))


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time()).astimezone()
