"""Times as the store keeps them (milliseconds since the epoch), and dates as people type them."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from hindbrain_store.base.errors import InvalidInputError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)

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
    return ((when if when.tzinfo else when.astimezone()) - _EPOCH) // _MILLISECOND


def parse_timestamp(value: object) -> int | None:
    """An ISO 8601 time as a program wrote it, or None."""
    try:
        when = datetime.fromisoformat(str(value))
    except ValueError:
        return None
    return to_millis(when if when.tzinfo else when.replace(tzinfo=UTC)) if 1970 < when.year < 3000 else None


def iso(when: datetime) -> str:
    return when.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Period(NamedTuple):
    """A day or month runs from `start` to `end`; for an instant they are the same."""

    start: datetime
    end: datetime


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
        return Period(now, now)
    if text in ("today", "yesterday"):
        return _day(today - timedelta(days=text == "yesterday"))
    for weekday, full in enumerate(_WEEKDAYS):
        if len(name) >= 3 and full.startswith(name):
            return _day(today - timedelta(days=(today.weekday() - weekday - 1) % 7 + 1))
    amount = re.fullmatch(r"(?:(\d+(?:\.\d+)?)|an?|last|one)[ -]?([a-z]+?)s?(?:[ -]ago)?", text)
    if amount:
        return Period(*[now - float(amount[1] or 1) * _UNITS[amount[2]]] * 2) if amount[2] in _UNITS else None
    if re.fullmatch(r"\d{9,11}(?:\.\d+)?", text):
        return Period(*[datetime.fromtimestamp(float(text)).astimezone()] * 2)
    month = re.fullmatch(r"(\d{4})-(\d\d)", text)
    if month:
        first = date(int(month[1]), int(month[2]), 1)
        return Period(_day(first).start, _day((first + timedelta(days=31)).replace(day=1)).start)
    if len(text) <= 10:
        return _day(date.fromisoformat(text))
    return Period(*[datetime.fromisoformat(text.upper()).astimezone()] * 2)


def _day(day: date) -> Period:
    return Period(*(datetime.combine(each, time()).astimezone() for each in (day, day + timedelta(days=1))))
