"""Weeks and months, in local time. A week begins on Monday, and belongs to the month that has most of its days."""

from datetime import date, timedelta

from hindbrain_store.base.times import to_datetime

WEEK = 1
MONTH = 2
"""The depths of their summaries."""


def week_of(at: int) -> date:
    day = to_datetime(at).astimezone().date()
    return day - timedelta(days=day.weekday())


def period_of(at: int, depth: int) -> date:
    """Its first day."""
    monday = week_of(at)
    return monday if depth == WEEK else (monday + timedelta(days=3)).replace(day=1)


def period_name(start: date, depth: int) -> str:
    return f"Week of {start.day} {start:%b %Y}" if depth == WEEK else f"{start:%B %Y}"
