"""Reads the values that `snout bridge` writes."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone
from decimal import Decimal
from typing import Any, Callable, Tuple

from snout._diagnostics import UnsupportedError

Row = Tuple[Any, ...]


def read_row(cells: list[Any]) -> Row:
    return tuple([_read_tagged(cell) if type(cell) is dict else cell for cell in cells])


def _read_tagged(cell: dict[str, Any]) -> object:
    ((tag, content),) = cell.items()
    return _READERS[tag](content)


def _read_datetime(content: list[int]) -> datetime:
    local_millis, offset_millis = content
    epoch = datetime(1970, 1, 1, tzinfo=timezone(timedelta(milliseconds=offset_millis)))
    try:
        return epoch + timedelta(milliseconds=local_millis)
    except OverflowError:
        message = "a datetime is outside Python's years 1 to 9999; convert it in the script with ToString"
        raise UnsupportedError(message) from None


def _read_map(entries: list[list[Any]]) -> dict[str, Any]:
    return {key: value for key, value in map(read_row, entries)}


_READERS: dict[str, Callable[[Any], object]] = {
    "double": float,
    # `int` refuses text of more than 4,300 digits.
    "biginteger": lambda text: int(Decimal(text)),
    "bigdecimal": Decimal,
    "datetime": _read_datetime,
    "bytearray": lambda text: text.encode("latin-1"),
    "tuple": read_row,
    "bag": lambda rows: [read_row(row) for row in rows],
    "map": _read_map,
}
