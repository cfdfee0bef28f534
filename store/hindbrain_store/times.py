"""The store keeps times as milliseconds since the epoch; callers see datetimes in UTC."""

from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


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
