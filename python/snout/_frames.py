"""Columns as pandas and Polars frames. A column that no dtype holds exactly keeps its Python objects."""

from __future__ import annotations

from datetime import datetime, timezone
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from snout._schema import UNTYPED, Field, column_names

if TYPE_CHECKING:
    import pandas
    import polars

_PYTHON_TYPES = {
    "boolean": bool,
    "float": float,
    "double": float,
    "chararray": str,
    "bytearray": bytes,
    "datetime": datetime,
    "bigdecimal": Decimal,
}
_INTEGER_LIMITS = {"int": 2**31, "long": 2**63}
_PANDAS_TYPES = {
    "boolean": "boolean",
    "int": "Int32",
    "long": "Int64",
    "float": "Float32",
    "double": "Float64",
    "chararray": "string",
    "datetime": "datetime64[ms, UTC]",
}
_POLARS_DECIMAL_DIGITS = 38


class Column(NamedTuple):
    name: str
    field: Field
    values: list[Any]

    def has_declared_type(self) -> bool:
        """Pig does not always cast a value to the type that the schema declares."""
        return all(_fits(self.field, value) for value in self.values)


def _fits(field: Field, value: Any) -> bool:
    if value is None:
        return True
    if field.type in _INTEGER_LIMITS:
        return type(value) is int and -_INTEGER_LIMITS[field.type] <= value < _INTEGER_LIMITS[field.type]
    if field.type == "tuple":
        return type(value) is tuple and _row_fits(field, value)
    if field.type == "bag":
        return type(value) is list and all(_row_fits(field, row) for row in value)
    if field.type == "map":
        return type(value) is dict and all(_fits(field.values or UNTYPED, item) for item in value.values())
    return type(value) is _PYTHON_TYPES.get(field.type)


def _row_fits(field: Field, row: tuple[Any, ...]) -> bool:
    return field.fields is not None and len(row) == len(field.fields) and all(map(_fits, field.fields, row))


def to_pandas(columns: list[Column]) -> pandas.DataFrame:
    import pandas

    series = {}
    for column in columns:
        dtype = _PANDAS_TYPES.get(column.field.type) if column.has_declared_type() else None
        values = [_plain(column.field, value) for value in column.values] if dtype else column.values
        series[column.name] = pandas.Series(values, dtype=dtype or object)
    return pandas.DataFrame(series)


def to_polars(columns: list[Column]) -> polars.DataFrame:
    import polars

    series = []
    for column in columns:
        dtype = _polars_type(column.field, column.values) if column.has_declared_type() else None
        if dtype is None:
            series.append(polars.Series(column.name, column.values, dtype=polars.Object))
        else:
            values = [_plain(column.field, value) for value in column.values]
            series.append(polars.Series(column.name, values, dtype=dtype))
    return polars.DataFrame(series)


def _polars_type(field: Field, values: list[Any]) -> polars.DataType | None:
    import polars

    values = [value for value in values if value is not None]
    if field.type == "tuple":
        return _polars_struct(field, values)
    if field.type == "bag":
        row = _polars_struct(field, [row for bag in values for row in bag])
        return None if row is None else polars.List(row)
    if field.type == "map":
        item = _polars_type(field.values or UNTYPED, [item for entries in values for item in entries.values()])
        return None if item is None else polars.List(polars.Struct({"key": polars.String(), "value": item}))
    if field.type == "bigdecimal":
        scale = max([0, *(-value.as_tuple().exponent for value in values)])
        whole_digits = max([1, *(value.adjusted() + 1 for value in values)])
        is_exact = whole_digits + scale <= _POLARS_DECIMAL_DIGITS
        return polars.Decimal(_POLARS_DECIMAL_DIGITS, scale) if is_exact else None
    simple: dict[str, polars.DataType] = {
        "boolean": polars.Boolean(),
        "int": polars.Int32(),
        "long": polars.Int64(),
        "float": polars.Float32(),
        "double": polars.Float64(),
        "chararray": polars.String(),
        "bytearray": polars.Binary(),
        "datetime": polars.Datetime("ms", "UTC"),
    }
    return simple.get(field.type)


def _polars_struct(field: Field, rows: list[tuple[Any, ...]]) -> polars.DataType | None:
    import polars

    if not field.fields:
        return None
    dtypes = {}
    for at, name in enumerate(column_names(field.fields)):
        dtype = _polars_type(field.fields[at], [row[at] for row in rows])
        if dtype is None:
            return None
        dtypes[name] = dtype
    return polars.Struct(dtypes)


def _plain(field: Field, value: Any) -> Any:
    """A value of the field's type, in the form that its dtype takes."""
    if value is None:
        return None
    if field.type == "datetime":
        return value.astimezone(timezone.utc)
    if field.type == "tuple":
        return _plain_row(field, value)
    if field.type == "bag":
        return [_plain_row(field, row) for row in value]
    if field.type == "map":
        return [{"key": key, "value": _plain(field.values or UNTYPED, item)} for key, item in value.items()]
    return value


def _plain_row(field: Field, row: tuple[Any, ...]) -> dict[str, Any]:
    fields = field.fields or ()
    return dict(zip(column_names(fields), map(_plain, fields, row)))
