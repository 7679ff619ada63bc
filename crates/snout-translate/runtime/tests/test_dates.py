"""Datetimes."""

from __future__ import annotations

import pytest
from values import check, same

import pig

pytestmark = pytest.mark.usefixtures("spark")
DATETIME = pig.DATETIME.simpleString()


def test_iso_text_keeps_its_offset() -> None:
    texts = {
        "2021": "2021-01-01T00:00:00.000Z",
        "2021-03-04 05:06:07": "2021-03-04T05:06:07.000Z",
        "2021-03-04T05:06:07.8+05:30": "2021-03-04T05:06:07.800+05:30",
        "20210304": "20210304-01-01T00:00:00.000Z",
        "2021-02-30": None,
    }
    check(same, DATETIME, texts)


def test_patterns_are_jodas() -> None:
    read = {"4/mar/21 -0100": "0021-03-04T01:00:00.000Z", None: None}
    check(lambda text: pig.to_date(text, "dd/MMM/yyyy Z"), "string", read)
    check(lambda time: pig.to_string(time, "EEE d MMM ''yy, hh a"), DATETIME, {"2021-03-04": "Thu 4 Mar '21, 12 AM"})


def test_text_that_does_not_fit_fails_the_job() -> None:
    with pytest.raises(Exception, match="ToDate cannot read `soon` as yyyy"):
        check(lambda text: pig.to_date(text, "yyyy"), "string", {"soon": None})


def test_parts_are_those_of_the_datetimes_own_zone() -> None:
    check(pig.hour, DATETIME, {"2021-01-02T03:04+05:30": "3", "1969-12-31T23:30Z": "23", None: None})
    check(pig.week_year, DATETIME, {"2021-01-02": "2020", "2021-01-04": "2021"})


def test_a_month_later_is_at_most_its_last_day() -> None:
    check(lambda time: pig.add_duration(time, "P1MT1.5S"), DATETIME, {"2021-01-31": "2021-02-28T00:00:01.500Z"})
    start = pig.to_datetime("2021-01-31")
    check(lambda end: pig.between(end, start, "months"), DATETIME, {"2021-02-28": "1", "2021-02-27": "0"})
