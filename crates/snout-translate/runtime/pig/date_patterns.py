"""Joda-Time's date patterns, and datetimes written in them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from pyspark.sql import Column
from pyspark.sql import functions as F

from . import clock
from .clock import DAY, HOUR, MINUTE, SECOND
from .columns import let, once
from .dates import local_millis, to_millis, to_timestamp

MONTHS = (
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)
WEEKDAYS = (
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
    "Sunday",
)

_ITEM = re.compile(r"([A-Za-z])\1*|(?:''|'(?:''|[^'])*'?|[^A-Za-z'])+")
_NUMBER_AHEAD = re.compile(r"[CxyYdhHmsSeDwkK]|MM?(?!M)")
_SAME_IN_SPARK = re.compile(
    r"(?:(?:yy|yyyy)(?!y)|([MdHms])\1?(?!\1)|SSS(?!S)|'T'(?!')|[-/:._, ])+"
)
_YEAR_8000 = 190 * 10**12
# The first letter of each region's abbreviations, and its hours behind UTC in winter.
_AMERICAN_ZONES = {
    "New_York": ("E", 5),
    "Chicago": ("C", 6),
    "Denver": ("M", 7),
    "Los_Angeles": ("P", 8),
}


@dataclass
class Item:
    """A run of one letter in a pattern, or else literal text."""

    letter: str = ""
    count: int = 0
    precedes_number: bool = False
    text: str = ""

    @property
    def key(self) -> str:
        """The letter, or `MMM` for the name of a month."""
        return "MMM" if self.letter == "M" and self.count > 2 else self.letter


def items(pattern: str) -> list[Item]:
    """Split a pattern.

    Quotes enclose literal text, and two quotes in a row stand for one.
    """
    found = []
    for match in _ITEM.finditer(pattern):
        if match[1]:
            found.append(
                Item(
                    match[1],
                    len(match[0]),
                    bool(_NUMBER_AHEAD.match(pattern, match.end())),
                )
            )
        else:
            found.append(Item(text=re.sub("'(')?", r"\1", match[0])))
    return found


def is_same_in_spark(pattern: str) -> bool:
    """Whether a pattern means the same to Spark, for years of four digits."""
    return _SAME_IN_SPARK.fullmatch(pattern) is not None


@once
def _padded(number: Column, width: int) -> Column:
    digits = F.abs(number).cast("string")
    wide = F.when(
        F.abs(number) < 10 ** min(width, 18), F.lpad(digits, width, "0")
    ).otherwise(digits)
    return F.when(number < 0, F.concat(F.lit("-"), wide)).otherwise(wide)


def _year(letter: str, day: Column) -> Column:
    if letter == "x":
        return clock.year_of(clock.monday_of(day) + 3)
    if letter == "Y":
        return let(
            clock.year_of(day), lambda year: F.when(year > 0, year).otherwise(1 - year)
        )
    return (
        clock.quotient(F.abs(clock.year_of(day)), 100)
        if letter == "C"
        else clock.year_of(day)
    )


def _small_number(letter: str, day: Column, local: Column) -> Column:
    of_date = {"M": F.month, "w": F.weekofyear, "D": F.dayofyear, "d": F.dayofmonth}
    if letter in of_date:
        return of_date[letter](clock.date_in_cycle(day))
    if letter == "e":
        return clock.weekday_of(day)
    if letter in "hk":
        hours = 12 if letter == "h" else 24
        return clock.quotient(F.pmod(local - HOUR, hours * HOUR), HOUR) + 1
    units = {
        "H": (HOUR, DAY),
        "K": (HOUR, 12 * HOUR),
        "m": (MINUTE, HOUR),
        "s": (SECOND, MINUTE),
    }
    if letter not in units:
        raise ValueError(f"the letter {letter} means nothing in a date pattern")
    unit, larger_unit = units[letter]
    return clock.quotient(F.pmod(local, larger_unit), unit)


def _name(names: tuple[str, ...], position: Column, full: bool) -> Column:
    return F.element_at(
        F.array(*(F.lit(name if full else name[:3]) for name in names)),
        position.cast("int"),
    )


def _zone_name(zone: Column, offset: Column, full: bool) -> Column:
    name = F.when(offset == 0, "Coordinated Universal Time" if full else "UTC")
    for city, (initial, hours) in _AMERICAN_ZONES.items():
        abbreviation = F.when(offset == -hours * HOUR, f"{initial}ST").otherwise(
            f"{initial}DT"
        )
        name = name.when(zone == f"America/{city}", abbreviation)
    return name.otherwise(clock.offset_text(offset))


def _written(item: Item, time: Column, local: Column, day: Column) -> Column:
    letter, count = item.letter, item.count
    if not letter:
        return F.lit(item.text)
    if letter in "yYx" and count == 2:
        return F.lpad((F.abs(_year(letter.lower(), day)) % 100).cast("string"), 2, "0")
    if letter in "yYxC":
        return _padded(_year(letter, day), count)
    if item.key == "MMM":
        return _name(MONTHS, _small_number("M", day, local), count > 3)
    if letter == "E":
        return _name(WEEKDAYS, clock.weekday_of(day), count > 3)
    if letter == "a":
        return _name(
            ("AM", "PM"), clock.quotient(F.pmod(local, DAY), 12 * HOUR) + 1, True
        )
    if letter == "G":
        return _name(("BC", "AD"), (clock.year_of(day) > 0).cast("int") + 1, True)
    if letter == "S":
        return F.rpad(F.lpad(F.pmod(local, SECOND).cast("string"), 3, "0"), count, "0")
    if letter == "z":
        return _zone_name(time["time_zone"], local - to_millis(time), count > 3)
    if letter == "Z" and count > 2:
        return F.regexp_replace(time["time_zone"], r"\AEtc/UTC\z", "UTC")
    if letter == "Z":
        return clock.offset_text(local - to_millis(time), ":" if count == 2 else "")
    number = _small_number(letter, day, local)
    if count == 1:
        return number.cast("string")
    return (
        _padded(number, count)
        if letter == "D"
        else F.lpad(number.cast("string"), count, "0")
    )


@once
def to_string(time: Column, pattern: str | None = None) -> Column:
    """ToString: a datetime in a Joda-Time pattern, or else in ISO 8601."""

    def write(local: Column, day: Column) -> Column:
        pieces = [
            _written(item, time, local, day)
            for item in items(pattern or "yyyy-MM-dd'T'HH:mm:ss.SSS")
        ]
        if pattern is None:
            pieces.append(clock.offset_name(local - to_millis(time), "Z"))
        return F.concat(*pieces)

    any_time = let(local_millis(time), lambda local: write(local, clock.day_of(local)))
    if pattern is None or not is_same_in_spark(pattern):
        return F.when(time.isNotNull(), any_time)
    # Spark's own function is several times as fast, where it gives the same text.
    is_usual = to_millis(time).between(0, _YEAR_8000) & (
        time["time_zone"] == F.current_timezone()
    )
    by_spark = F.date_format(to_timestamp(time), pattern)
    return F.when(is_usual, by_spark).when(time.isNotNull(), any_time)
