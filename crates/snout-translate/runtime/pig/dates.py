"""Datetimes: making them, taking their parts, and shifting them.

The default zone is the session's.
"""

from __future__ import annotations

import re

from pyspark.sql import Column
from pyspark.sql import functions as F

from . import clock
from .clock import DAY, HOUR, MINUTE, SECOND
from .columns import Number, Text, bind, fail, let, once
from .numbers import subtract_long

_DURATION = (
    r"(?i)\AP(?:([+-]?\d+)Y)?(?:([+-]?\d+)M)?(?:([+-]?\d+)W)?(?:([+-]?\d+)D)?"
    r"(?:T(?:([+-]?\d+)H)?(?:([+-]?\d+)M)?(?:([+-]?\d*)(?:[.,](\d*))?S)?)?"
)
# The day of the year that 29 February is.
_LEAP_DAY = 60


@once
def from_millis(millis: Number, zone: Column | None = None) -> Column:
    """ToDate of the milliseconds since 1970."""
    instant = F.lit(millis).cast("long")
    time_zone = F.current_timezone() if zone is None else zone
    return F.when(
        instant.isNotNull(),
        F.struct(instant.alias("epoch_millis"), time_zone.alias("time_zone")),
    )


def from_timestamp(timestamp: Column) -> Column:
    """One of Spark's timestamps as a datetime."""
    return from_millis(F.unix_millis(timestamp))


def to_timestamp(time: Column) -> Column:
    """A datetime as one of Spark's timestamps, which has no zone."""
    return F.timestamp_millis(to_millis(time))


def current_time() -> Column:
    """CurrentTime: the time at which the query started."""
    return from_timestamp(F.current_timestamp())


def to_millis(time: Column) -> Column:
    """ToMilliSeconds. Datetimes are compared, grouped and sorted by this."""
    return time["epoch_millis"]


def to_unix_time(time: Column) -> Column:
    """ToUnixTime: the seconds since 1970, cut towards zero."""
    return clock.quotient(to_millis(time), SECOND)


@once
def local_millis(time: Column) -> Column:
    """The time that the clocks show in the datetime's own zone, counted from 1970."""
    return clock.to_local(to_millis(time), time["time_zone"])


def _day(time: Column) -> Column:
    return clock.day_of(local_millis(time))


def _time_part(time: Column, unit: int, larger_unit: int) -> Column:
    return clock.quotient(F.pmod(local_millis(time), larger_unit), unit).cast("int")


def year(time: Column) -> Column:
    """GetYear. Like the other parts, it is that of the datetime's own zone."""
    return clock.year_of(_day(time)).cast("int")


def month(time: Column) -> Column:
    """GetMonth."""
    return F.month(clock.date_in_cycle(_day(time)))


def day(time: Column) -> Column:
    """GetDay."""
    return F.dayofmonth(clock.date_in_cycle(_day(time)))


def hour(time: Column) -> Column:
    """GetHour."""
    return _time_part(time, HOUR, DAY)


def minute(time: Column) -> Column:
    """GetMinute."""
    return _time_part(time, MINUTE, HOUR)


def second(time: Column) -> Column:
    """GetSecond."""
    return _time_part(time, SECOND, MINUTE)


def millisecond(time: Column) -> Column:
    """GetMilliSecond."""
    return _time_part(time, 1, SECOND)


def week(time: Column) -> Column:
    """GetWeek: the ISO week."""
    return F.weekofyear(clock.date_in_cycle(_day(time)))


def week_year(time: Column) -> Column:
    """GetWeekYear: the year of the ISO week, which is that of its Thursday."""
    return clock.year_of(clock.monday_of(_day(time)) + 3).cast("int")


def _duration_parts(duration: Text) -> list[Column | None]:
    """The years, months, weeks, days and milliseconds.

    A part that a constant leaves out is None.
    """
    found = re.fullmatch(_DURATION, duration) if isinstance(duration, str) else None
    text = F.lit(duration)

    def group(number: int) -> Column:
        return (
            F.lit(found[number] or "")
            if found
            else F.regexp_extract(text, _DURATION, number)
        )

    def count(digits: Column) -> Column:
        return F.when(digits == "", 0).otherwise(digits.cast("long"))

    millis = (
        count(group(5)) * HOUR
        + count(group(6)) * MINUTE
        + F.concat(group(7), F.rpad(group(8), 3, "0")).cast("long")
    )
    dates = [
        None if found and not found[number] else count(group(number))
        for number in (1, 2, 3, 4)
    ]
    if found:
        return [*dates, millis]
    refusal = fail("`", text, "` is not an ISO 8601 duration")
    return [
        *dates,
        F.when(text.rlike(_DURATION + r"\z") | text.isNull(), millis).otherwise(
            refusal
        ),
    ]


@once
def _on_calendar(
    millis: Column, zone: Column, count: Column, months: int, days: int
) -> Column:
    local = clock.to_local(millis, zone)
    moved = (
        clock.add_months(local, count * months)
        if months
        else local + count * (days * DAY)
    )
    return F.when(count == 0, millis).otherwise(clock.from_local(moved, zone))


@once
def _shift(time: Column, duration: Text, sign: int) -> Column:
    *counts, elapsed = _duration_parts(duration)
    millis, zone = to_millis(time), time["time_zone"]
    for count, (months, days) in zip(counts, [(12, 0), (1, 0), (0, 7), (0, 1)]):
        if count is not None:
            millis = _on_calendar(millis, zone, count * sign, months, days)
    return from_millis(millis + F.lit(elapsed) * sign, zone)


def add_duration(time: Column, duration: Text) -> Column:
    """AddDuration of an ISO 8601 duration, such as `P1M` or `PT90M`."""
    return _shift(time, duration, 1)


def subtract_duration(time: Column, duration: Text) -> Column:
    """SubtractDuration of an ISO 8601 duration, such as `P1M` or `PT90M`."""
    return _shift(time, duration, -1)


@once
def _whole_months(end: Column, start: Column) -> Column:
    def count(end_day: Column, start_day: Column) -> Column:
        later, earlier = clock.date_in_cycle(end_day), clock.date_in_cycle(start_day)
        # The last day of a month is as late as any day of a longer one.
        due = F.when(
            later == F.last_day(later), F.least(F.day(earlier), F.day(later))
        ).otherwise(F.day(earlier))
        is_short = (F.day(later) - due).cast("long") * DAY + F.pmod(end, DAY) < F.pmod(
            start, DAY
        )
        years = clock.year_of(end_day) - clock.year_of(start_day)
        return years * 12 + F.month(later) - F.month(earlier) - is_short.cast("int")

    return bind(
        clock.day_of(end),
        lambda end_day: bind(clock.day_of(start), lambda other: count(end_day, other)),
    )


@once
def _whole_years(end: Column, start: Column) -> Column:
    def leap_days(date: Column) -> Column:
        return F.day(F.last_day(F.make_date(F.year(date), F.lit(2), F.lit(1)))) - 28

    def count(end_day: Column, start_day: Column) -> Column:
        later, earlier = clock.date_in_cycle(end_day), clock.date_in_cycle(start_day)
        # Pig compares days of the year, leaving out a leap day that only one of the two
        # years has.
        skipped = leap_days(earlier) - F.when(
            F.dayofyear(later) >= _LEAP_DAY, leap_days(later)
        ).otherwise(0)
        is_uneven = (F.dayofyear(earlier) >= _LEAP_DAY) & (
            leap_days(earlier) != leap_days(later)
        )
        days = (
            F.dayofyear(later)
            - F.dayofyear(earlier)
            + F.when(is_uneven, skipped).otherwise(0)
        )
        is_short = days.cast("long") * DAY + F.pmod(end, DAY) < F.pmod(start, DAY)
        return clock.year_of(end_day) - clock.year_of(start_day) - is_short.cast("int")

    return bind(
        clock.day_of(end),
        lambda end_day: bind(clock.day_of(start), lambda other: count(end_day, other)),
    )


@once
def _count_on_calendar(end: Column, start: Column, unit: str) -> Column:
    count = _whole_years if unit == "years" else _whole_months
    return count(F.greatest(end, start), F.least(end, start)) * F.signum(
        end - start
    ).cast("int")


@once
def between(end: Column, start: Column, unit: str) -> Column:
    """YearsBetween and its relatives: the whole units, such as `"days"`, from the
    second datetime to the first.
    """
    if unit in ("years", "months", "calendar days"):
        later, earlier = (
            clock.to_local(to_millis(end), start["time_zone"]),
            local_millis(start),
        )
        if unit == "calendar days":
            return clock.quotient(later - earlier, DAY)
        return _count_on_calendar(later, earlier, unit)
    lengths = {
        "weeks": 7 * DAY,
        "days": DAY,
        "hours": HOUR,
        "minutes": MINUTE,
        "seconds": SECOND,
        "milliseconds": 1,
    }
    return clock.quotient(
        subtract_long(to_millis(end), to_millis(start)), lengths[unit]
    )


@once
def truncate(time: Column, unit: str) -> Column:
    """The start of the `"year"`, `"month"`, `"week"`, `"day"`, `"hour"`, `"minute"`
    or `"second"`.
    """

    def start(local: Column) -> Column:
        if unit == "week":
            return clock.monday_of(clock.day_of(local)) * DAY
        if unit in ("year", "month"):
            position = F.dayofyear if unit == "year" else F.dayofmonth
            return let(
                clock.day_of(local),
                lambda today: (today - position(clock.date_in_cycle(today)) + 1) * DAY,
            )
        return local - F.pmod(
            local, {"day": DAY, "hour": HOUR, "minute": MINUTE, "second": SECOND}[unit]
        )

    zone = time["time_zone"]
    return from_millis(clock.from_local(let(local_millis(time), start), zone), zone)
