"""Reads datetimes from ISO 8601 text, or from text in one of Joda-Time's patterns.

Spark's own patterns are stricter and give some letters other meanings, so a pattern
becomes a regular expression.
"""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable

from pyspark.sql import Column
from pyspark.sql import functions as F

from . import clock
from .clock import DAY, HOUR, MINUTE, OFFSET, SECOND
from .columns import Text, bind, fail, once
from .date_patterns import MONTHS, WEEKDAYS, Item, is_same_in_spark, items
from .dates import from_millis, from_timestamp, to_millis

_ISO_DATE = (
    r"([+-]?\d{1,9}+)(?:-(?:[Ww](\d\d?+)(?:-(\d))?|(\d{3})|(\d\d?+)(?:-(\d\d?+))?))?"
)
_ISO_TIME = (
    r"(?:([01]\d|2[0-3]|\d)(?::([0-5]?\d)(?::([0-5]?\d))?)?(?:[.,](\d{1,9}+))?)?"
)
# Pig takes a space for the T only after a date of ten characters.
_ISO = rf"{_ISO_DATE}(?:(?:[Tt]|(?<=\A.{{10}}) ){_ISO_TIME}({OFFSET})?)?"
# The only abbreviations that Joda-Time reads. Each stands for a region, with its
# daylight saving.
_ZONE_NAMES = {
    "UTC": ("UTC", "UT", "GMT"),
    "America/New_York": ("EST", "EDT"),
    "America/Chicago": ("CST", "CDT"),
    "America/Denver": ("MST", "MDT"),
    "America/Los_Angeles": ("PST", "PDT"),
}
_NAMES = {"MMM": MONTHS, "E": WEEKDAYS, "a": ("AM", "PM")}
_MOST_DIGITS = {"D": 3, "e": 1}
# Spark reads these parts as Joda-Time does, and several times as fast as the rest.
_USUAL = {
    "yyyy": r"(?:19[7-9]\d|[2-7]\d{3})",
    "MM": r"\d\d",
    "dd": r"\d\d",
    "HH": r"(?:[01]\d|2[0-3])",
    "mm": r"[0-5]\d",
    "ss": r"[0-5]\d",
    "SSS": r"\d{3}",
}
_USUAL_TIME = "{HH}:{mm}:{ss}(?:\\.{SSS})?".format_map(_USUAL)
_USUAL_OFFSET = r"Z|[+-](?!00:00)[01]\d:[0-5]\d"
_USUAL_ISO = (
    rf"\A{_USUAL['yyyy']}-\d\d-\d\d"
    rf"(?: {_USUAL_TIME}|T{_USUAL_TIME}(?:{_USUAL_OFFSET})?)?\z"
)


def _with_groups(
    text: Column, regex: str, count: int, body: Callable[[list[Column]], Column]
) -> Column:
    """Pass the groups of a whole match to `body`.

    The result is null if there is no match.
    """
    whole = rf"\A(?:{regex})\z"
    joined = F.regexp_replace(
        text, whole, "|".join(f"${group + 1}" for group in range(count))
    )
    groups = F.split(joined, r"\|")
    return F.when(
        text.rlike(whole),
        bind(groups, lambda found: body([found[index] for index in range(count)])),
    )


def _number(digits: Column, default: int) -> Column:
    return F.when(digits == "", default).otherwise(digits.cast("long"))


def _in_units(fraction: Column, unit: Column | int) -> Column:
    return clock.quotient(F.rpad(fraction, 9, "0").cast("long") * unit, 10**9)


def _from_iso_groups(groups: list[Column]) -> Column:
    year, week, weekday, ordinal, month, day, hour, minute, second, fraction, offset = (
        groups
    )
    date = (
        F.when(
            week != "",
            clock.day_of_week_date(
                year.cast("long"), week.cast("long"), _number(weekday, 1)
            ),
        )
        .when(
            ordinal != "",
            clock.day_of_ordinal_date(year.cast("long"), ordinal.cast("long")),
        )
        .otherwise(
            clock.day_number(year.cast("long"), _number(month, 1), _number(day, 1))
        )
    )
    last_unit = F.when(second != "", SECOND).when(minute != "", MINUTE).otherwise(HOUR)
    time = (
        _number(hour, 0) * HOUR
        + _number(minute, 0) * MINUTE
        + _number(second, 0) * SECOND
    )
    zone = F.when(offset == "", F.current_timezone()).otherwise(
        clock.offset_name(clock.parse_offset(offset))
    )
    return _at_local(date * DAY + time + _in_units(fraction, last_unit), zone)


@once
def _at_local(local: Column, zone: Column) -> Column:
    return from_millis(clock.from_local(local, zone), zone)


@once
def to_datetime(text: Text) -> Column:
    """A bytearray in ISO 8601 as a datetime, which keeps a written offset.

    Other text is null.
    """
    value = F.lit(text)
    zone = (
        F.when(value.endswith("Z"), "UTC")
        .when(
            F.substring(value, -6, 1).isin("+", "-") & value.contains("T"),
            F.substring(value, -6, 6),
        )
        .otherwise(F.current_timezone())
    )
    by_spark = from_millis(F.unix_millis(F.try_to_timestamp(value)), zone)
    return F.coalesce(
        F.when(value.rlike(_USUAL_ISO), by_spark),
        _with_groups(value, _ISO, 11, _from_iso_groups),
    )


def _item_regex(item: Item) -> str:
    letter, count = item.letter, item.count
    if not letter:
        return f"(?iu:{re.escape(item.text)})"
    if item.key in _NAMES:
        spellings = [name for full in _NAMES[item.key] for name in (full, full[:3])]
        return (
            "((?>"
            + "|".join(f"{name}|{name.upper()}|{name.lower()}" for name in spellings)
            + "))"
        )
    if letter in "yYx" and count == 2 and item.precedes_number:
        return r"(\d\d)"
    if letter in "yYx":
        return rf"([+-]?\d{{1,{count if item.precedes_number else max(count, 9)}}}+)"
    if letter == "z":
        return (
            "("
            + "|".join(name for names in _ZONE_NAMES.values() for name in names)
            + ")"
        )
    if letter == "Z":
        return r"([A-Za-z][\w/+-]*)" if count > 2 else f"((?>{OFFSET}))"
    if letter not in "MwDdeHkKhmsS":
        raise ValueError(
            f"the letter {letter} of a date pattern cannot be read on Spark"
        )
    most = count if letter == "S" else max(count, _MOST_DIGITS.get(letter, 2))
    return rf"(\d{{1,{most}}}+)"


def _item_value(item: Item, text: Column) -> tuple[str, Column]:
    """The letter of the part that an item sets, and its value."""
    if item.key in _NAMES:
        names = F.array(*(F.lit(name[:3].lower()) for name in _NAMES[item.key]))
        position = F.call_function(
            "array_position", names, F.lower(F.substring(text, 1, 3))
        )
        return ("e" if item.letter == "E" else item.letter), position
    if item.letter == "z":
        regions = [
            F.when(text.isin(*names), region) for region, names in _ZONE_NAMES.items()
        ]
        return "z", F.coalesce(*regions)
    if item.letter == "Z":
        return ("z", text) if item.count > 2 else ("Z", clock.parse_offset(text))
    if item.letter == "S":
        return "S", _in_units(text, SECOND)
    number = text.cast("long")
    if item.letter in "yYx" and item.count == 2:
        first = datetime.date.today().year - 80
        number = F.when(
            text.rlike(r"\A\d\d\z"), F.pmod(number - first, 100) + first
        ).otherwise(number)
    return item.letter.replace("Y", "y"), number


def _day_of_parts(parts: dict[str, Column]) -> Column:
    one = F.lit(1)
    year = parts.get("y", F.lit(2000 if parts.keys() & set("MDd") else 1970))
    if "x" in parts:
        return clock.day_of_week_date(
            parts["x"], parts.get("w", one), parts.get("e", one)
        )
    if "w" in parts:
        raise ValueError("a date pattern with the week w needs the week's year x")
    if "D" in parts:
        day = clock.day_of_ordinal_date(year, parts["D"])
    else:
        day = clock.day_number(year, parts.get("M", one), parts.get("d", one))
    # A weekday that contradicts the date moves the date within its week.
    return (
        clock.monday_of(day) + F.when(parts["e"].between(1, 7), parts["e"] - 1)
        if "e" in parts
        else day
    )


def _time_of_parts(parts: dict[str, Column]) -> Column:
    def checked(letter: str, least: int, most: int) -> Column:
        return (
            F.when(parts[letter].between(least, most), parts[letter])
            if letter in parts
            else F.lit(0)
        )

    if "H" in parts or "k" in parts:
        hour = checked("H", 0, 23) if "H" in parts else checked("k", 1, 24) % 24
    else:
        hour = checked("h", 1, 12) % 12 if "h" in parts else checked("K", 0, 11)
        hour += (parts["a"] - 1) * 12 if "a" in parts else 0
    return (
        hour * HOUR
        + checked("m", 0, 59) * MINUTE
        + checked("s", 0, 59) * SECOND
        + checked("S", 0, 999)
    )


def _parse(
    text: Column, pattern: str, default_zone: Column, keeps_offset: bool
) -> Column:
    pieces = items(pattern)
    fields = [item for item in pieces if item.letter]

    def from_groups(groups: list[Column]) -> Column:
        parts = dict(_item_value(item, group) for item, group in zip(fields, groups))
        local, zone = (
            _day_of_parts(parts) * DAY + _time_of_parts(parts),
            parts.get("z", default_zone),
        )
        if "Z" not in parts:
            return _at_local(local, zone)
        return from_millis(
            local - parts["Z"], clock.offset_name(parts["Z"]) if keeps_offset else zone
        )

    return _with_groups(
        text, "".join(map(_item_regex, pieces)), len(fields), from_groups
    )


def _usual_regex(pattern: str) -> str | None:
    """Matches the text that Spark can read in a pattern, if there is any."""
    pieces = items(pattern)
    parts = [item.letter * item.count for item in pieces if item.letter]
    has_date = {"yyyy", "MM", "dd"} <= set(parts) <= _USUAL.keys()
    if not has_date or len(set(parts)) < len(parts) or not is_same_in_spark(pattern):
        return None
    regexes = (
        _USUAL[item.letter * item.count] if item.letter else re.escape(item.text)
        for item in pieces
    )
    return rf"\A{''.join(regexes)}\z"


def _parse_in_default_zone(text: Column, pattern: str, keeps_offset: bool) -> Column:
    any_text = _parse(text, pattern, F.current_timezone(), keeps_offset)
    usual = _usual_regex(pattern)
    if usual is None:
        return any_text
    by_spark = from_timestamp(F.try_to_timestamp(text, F.lit(pattern)))
    return F.coalesce(F.when(text.rlike(usual), by_spark), any_text)


@once
def _with_fixed_offset(time: Column, zone: Column) -> Column:
    return from_millis(
        to_millis(time), clock.offset_name(clock.offset_at(to_millis(time), zone))
    )


@once
def to_date(text: Text, pattern: str | None = None, zone: Text | None = None) -> Column:
    """ToDate of text in ISO 8601 or in a Joda-Time pattern.

    As in Pig, text that does not fit fails the job.
    """
    value = F.lit(text)
    if pattern is None:
        time = to_datetime(value)
    elif zone is None:
        time = _parse_in_default_zone(value, pattern, False)
    else:
        given = F.coalesce(F.lit(zone), F.current_timezone())
        time = _with_fixed_offset(_parse(value, pattern, given, False), given)
    refusal = fail("ToDate cannot read `", value, f"` as {pattern or 'ISO 8601'}")
    return F.coalesce(time, F.when(value.isNotNull(), refusal))


@once
def try_to_date(text: Column, pattern: str) -> Column:
    """The datetime of piggybank's CustomFormatToISO.

    It keeps a written offset, and is null for other text.
    """
    return _parse_in_default_zone(text, pattern, True)


def from_iso(text: Text) -> Column:
    """The datetime that piggybank's ISO functions read, which may be a time without
    a date.
    """
    return to_date(F.regexp_replace(F.lit(text), r"\A(?=[Tt])", "1970-01-01"))
