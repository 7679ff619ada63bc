"""Datetimes."""

from __future__ import annotations

import pytest
from pyspark.sql import SparkSession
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


@pytest.mark.parametrize("zone", ["UTC", "America/New_York"])
def test_sparks_own_dates_are_used_only_where_they_agree(spark: SparkSession, zone: str) -> None:
    spark.conf.set("spark.sql.session.timeZone", zone)
    try:
        summer, winter = ("Z", "Z") if zone == "UTC" else ("-04:00", "-05:00")
        # In New York, 1:30 comes twice on this day.
        read = {
            "2021-11-07 01:30:00": f"2021-11-07T01:30:00.000{summer}",
            "2021-1-7 1:30:00": f"2021-01-07T01:30:00.000{winter}",
            "2021-02-29 01:30:00": None,
            "2021-11-07 24:00:00": None,
        }
        check(lambda text: pig.try_to_date(text, "yyyy-MM-dd HH:mm:ss"), "string", read)
        written = {
            "2021-11-07T01:30:00": "20211107 01",
            "2021-11-07T23:30:00-08:00": "20211107 23",
            "2021-11-07T23:30:00-00:00": "20211107 23",
            "12021-11-07T01:30:00": "120211107 01",
            "1500-03-01T01:30:00Z": "15000301 01",
        }
        check(lambda time: pig.to_string(time, "yyyyMMdd HH"), DATETIME, written)
    finally:
        spark.conf.set("spark.sql.session.timeZone", "UTC")
