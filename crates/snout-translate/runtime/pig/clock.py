"""Calendar and time zone arithmetic on milliseconds and days since 1970.

Nothing here depends on the session's zone or parser policy. Years may lie beyond the
range of Spark's dates, because Pig reads `20210304` as a year. "Local" milliseconds are
those that a zone's clocks show.
"""

from __future__ import annotations

from pyspark.sql import Column
from pyspark.sql import functions as F

from .columns import Number, let, once

SECOND, MINUTE, HOUR, DAY = 1000, 60_000, 3_600_000, 86_400_000
OFFSET = r"[Zz]|[+-](?:[01]\d|2[0-3])(?:(?::[0-5]\d){1,2}+|(?:[0-5]\d){0,2}+)"

# The calendar repeats itself, weekdays included, every 400 years.
_DAYS_PER_CYCLE = 146_097
# About 190,000 years, which Spark's timestamps can hold.
_FURTHEST_TIMESTAMP = 6 * 10**15


def quotient(number: Column, divisor: Number) -> Column:
    """Division that cuts towards zero."""
    return F.call_function("div", number, F.lit(divisor))


@once
def floor_quotient(number: Column, divisor: int) -> Column:
    """Division that rounds down."""
    return quotient(number - F.pmod(number, divisor), divisor)


def date_in_cycle(day: Column) -> Column:
    """A date from 1970 to 2369 that has the month, day and week of this day."""
    return F.date_from_unix_date(F.pmod(day, _DAYS_PER_CYCLE).cast("int"))


@once
def year_of(day: Column) -> Column:
    """The year that a day is in, as a long."""
    return F.year(date_in_cycle(day)) + floor_quotient(day, _DAYS_PER_CYCLE) * 400


def weekday_of(day: Column) -> Column:
    """From 1 for Monday."""
    return F.pmod(day + 3, 7) + 1


@once
def monday_of(day: Column) -> Column:
    """The first day of a day's week."""
    return day - weekday_of(day) + 1


@once
def first_of_month(year: Column, month: Number) -> Column:
    """The day on which a month starts. Month 13 is January of the next year."""
    january = F.make_date((F.pmod(year, 400) + 2000).cast("int"), F.lit(1), F.lit(1))
    day = F.unix_date(F.add_months(january, (F.lit(month) - 1).cast("int")))
    return day + (floor_quotient(year, 400) - 5) * _DAYS_PER_CYCLE


def first_monday(week_year: Column) -> Column:
    """The first day of an ISO year, which is the Monday of the week with 4 January
    in it.
    """
    return monday_of(first_of_month(week_year, 1) + 3)


@once
def checked_day(first: Column, following: Column, position: Column) -> Column:
    """The day at a position from 1 in a month or year, or null if there is no such
    day.
    """
    return F.when(
        (position >= 1) & (first + position <= following), first + position - 1
    )


@once
def day_number(year: Column, month: Column, day: Column) -> Column:
    """The day of a date, or null if there is no such date."""
    return F.when(
        month.between(1, 12),
        checked_day(first_of_month(year, month), first_of_month(year, month + 1), day),
    )


@once
def day_of_week_date(week_year: Column, week: Column, weekday: Column) -> Column:
    """The day of an ISO week date, or null if there is no such date."""
    day = checked_day(
        first_monday(week_year), first_monday(week_year + 1), (week - 1) * 7 + weekday
    )
    return F.when(weekday.between(1, 7), day)


@once
def day_of_ordinal_date(year: Column, position: Column) -> Column:
    """The day at a position in a year, or null if there is no such day."""
    return checked_day(first_of_month(year, 1), first_of_month(year, 13), position)


@once
def parse_offset(text: Column) -> Column:
    """The milliseconds of text that matches OFFSET."""
    digits = F.rpad(F.translate(text, "+-:Zz", ""), 6, "0").cast("int")
    seconds = (
        quotient(digits, 10000) * 3600 + quotient(digits, 100) % 100 * 60 + digits % 100
    )
    return seconds * F.when(text.startswith("-"), -SECOND).otherwise(SECOND)


@once
def offset_text(offset: Column, separator: str = ":") -> Column:
    """An offset in hours and minutes, as in `+05:30`."""
    minutes = quotient(F.abs(offset), MINUTE)
    hours_text, minutes_text = (
        F.lpad(part.cast("string"), 2, "0")
        for part in (quotient(minutes, 60), minutes % 60)
    )
    return F.concat(
        F.when(offset < 0, "-").otherwise("+"),
        hours_text,
        F.lit(separator),
        minutes_text,
    )


@once
def offset_name(offset: Column, zero: str = "UTC") -> Column:
    """The zone of a fixed offset, which has seconds only where they are not 0."""
    seconds = quotient(F.abs(offset), SECOND) % 60
    suffix = F.when(seconds > 0, F.format_string(":%02d", seconds)).otherwise("")
    return F.when(offset == 0, zero).otherwise(F.concat(offset_text(offset), suffix))


def _zone_offset(millis: Column, zone: Column, is_local: bool) -> Column:
    near = F.greatest(
        F.least(millis, F.lit(_FURTHEST_TIMESTAMP)), F.lit(-_FURTHEST_TIMESTAMP)
    )
    if is_local:
        by_rules = near - F.unix_millis(
            F.to_utc_timestamp(F.timestamp_millis(near), zone)
        )
    else:
        by_rules = (
            F.unix_millis(F.from_utc_timestamp(F.timestamp_millis(near), zone)) - near
        )
    return (
        F.when(zone.isin("UTC", "Etc/UTC"), 0)
        .when(zone.rlike(r"\A[+-]\d\d"), parse_offset(zone))
        .otherwise(by_rules)
    )


@once
def offset_at(millis: Column, zone: Column) -> Column:
    """How far a zone's clocks are ahead of UTC at an instant."""
    return _zone_offset(millis, zone, False)


@once
def to_local(millis: Column, zone: Column) -> Column:
    """The local milliseconds of an instant."""
    return millis + _zone_offset(millis, zone, False)


@once
def from_local(local: Column, zone: Column) -> Column:
    """The first instant at which a zone's clocks show this time.

    A time that they skip moves forward.
    """
    return local - _zone_offset(local, zone, True)


def day_of(local: Column) -> Column:
    """The day that local milliseconds are in."""
    return floor_quotient(local, DAY)


@once
def add_months(local: Column, count: Number) -> Column:
    """Local milliseconds some months later.

    A day past the end of a month becomes its last.
    """

    def shifted(day: Column) -> Column:
        date, cycles = date_in_cycle(day), quotient(F.lit(count), 4800)
        moved = F.datediff(F.add_months(date, (F.lit(count) % 4800).cast("int")), date)
        return local + (moved + cycles * _DAYS_PER_CYCLE) * DAY

    return let(day_of(local), shifted)
