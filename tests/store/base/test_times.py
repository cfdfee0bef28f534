"""Times and typed dates."""

import subprocess
import sys
from datetime import datetime, timedelta

import pytest

from hindbrain_store.base.times import parse_date

THURSDAY = datetime(2026, 3, 12, 15).astimezone()


@pytest.mark.parametrize(("text", "day"), [("yesterday", 11), ("wed", 11), ("last Thursday", 5), ("friday", 6)])
def test_a_named_day_is_the_whole_of_the_latest_one_before_today(text, day):
    start, end = parse_date(text, THURSDAY)
    assert start == datetime(2026, 3, day).astimezone()
    assert end == datetime(2026, 3, day + 1).astimezone()


def test_a_time_ago_is_an_instant():
    period = parse_date("an hour ago", THURSDAY)
    assert period.start == period.end == THURSDAY - timedelta(hours=1)


def test_times_load_nothing_that_would_slow_a_hook():
    script = "import sys; old = set(sys.modules); import hindbrain_store.base.times; print(*set(sys.modules) - old)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "hindbrain_store.base.times" in loaded
    assert not {"typing", "dataclasses", "pathlib"} & set(loaded)
