"""Tests of a job: give rows to some of its variables, and check those of others.

    job = Job(spark, "report.py", params={"MONTH": "2024-04"})
    job.give("sales", "city string, n int", [("Leeds", 1), ("Leeds", 2)])
    job.expect("totals", [("Leeds", 3)])

Only the statements of `main` between those variables run. The `pig` helpers store
nothing and change no file meanwhile.

A tuple is a tuple, a bag a list of tuples, and a map a dict. A datetime is ISO 8601
text, a bigdecimal is text such as `"1.50"`, and an untyped value is its text.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any
from unittest.mock import ANY

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import types as T

from .job_file import JobFile, without_effects
from .rows import FIELDS
from .types import data_type, is_bag, is_bigdecimal, is_datetime

__all__ = ["ANY", "Job"]

Rows = Sequence[Sequence[Any]]

_UTC = timezone(timedelta(0))
_EPOCH = datetime(1970, 1, 1, tzinfo=_UTC)
#: The share by which a number may be off, as when a sum is added up in another order.
_NOISE = {"double": 1e-12, "float": 1e-6}


class Job:
    """The job in a file beside this package. `params` has Pig's names.

    A variable that `main` assigns several times is named `sales#1`, `sales#2` and so on.
    """

    def __init__(
        self, spark: SparkSession, file: str, params: Mapping[str, str] | None = None
    ) -> None:
        self._spark = spark
        self._file = JobFile(Path(__file__).parents[1] / file, params or {})
        self._given: dict[str, DataFrame] = {}

    def give(self, variable: str, columns: str, rows: Rows) -> None:
        """Replaces a variable's DataFrame. `columns` is in Spark's DDL."""
        schema = _schema(columns)
        held = [_held(_with_all_columns(row, schema), schema) for row in rows]
        self._given[variable] = self._spark.createDataFrame(held, schema)

    def expect(
        self,
        variable: str,
        rows: Rows,
        *,
        ordered: bool = False,
        tolerance: float | None = None,
    ) -> None:
        """Checks a variable's rows. `ANY` matches any cell, and bags have no order."""
        __tracebackhide__ = True
        with self._computed(variable) as frame:
            schema = frame.schema
            actual = [_plain(row, schema) for row in frame.collect()]
        wanted = [_with_all_columns(row, schema) for row in rows]
        comparison = _Comparison(tolerance)
        missing, extra = comparison.unpaired(wanted, actual, schema)
        if missing or extra:
            lines = [f"- missing {row!r}" for row in missing]
            lines += [f"+ extra   {row!r}" for row in extra]
            raise AssertionError("\n".join([f"{variable} has other rows:", *lines]))
        pairs = zip(wanted, actual)
        if ordered and not all(comparison.same(*pair, schema) for pair in pairs):
            raise AssertionError(f"{variable} is in another order: {actual!r}")

    def expect_count(self, variable: str, count: int) -> None:
        __tracebackhide__ = True
        with self._computed(variable) as frame:
            actual = frame.count()
        if actual != count:
            raise AssertionError(f"{variable} has {actual} rows, not {count}")

    def expect_columns(self, variable: str, columns: str) -> None:
        __tracebackhide__ = True
        with self._computed(variable) as frame:
            actual = frame.schema.simpleString()
        if actual != _schema(columns).simpleString():
            raise AssertionError(f"{variable} has the columns {actual}, not {columns}")

    def expect_failure(self, variable: str, message: str) -> None:
        """Checks that an ASSERT with this in its message fails."""
        __tracebackhide__ = True
        with self._computed(variable) as frame:
            try:
                frame.collect()
            except Exception as error:
                if "Assertion violated" in str(error) and message in str(error):
                    return
                raise
        raise AssertionError(f"{variable} does not fail")

    @contextmanager
    def _computed(self, variable: str) -> Iterator[DataFrame]:
        with without_effects(self._spark):
            yield self._file.compute(self._spark, variable, self._given)


def _schema(columns: str) -> T.StructType:
    schema = data_type(f"struct<{columns}>")
    assert isinstance(schema, T.StructType)
    return schema


def _with_all_columns(row: Sequence[Any], schema: T.StructType) -> Sequence[Any]:
    return (row,) if schema.names == [FIELDS] else row


def _held(value: Any, held: T.DataType) -> Any:
    """A test's value as Spark holds it."""
    if value is None:
        return None
    if is_datetime(held):
        moment = _moment(value)
        zone = moment.isoformat()[-6:] if moment.utcoffset() else "UTC"
        return (moment - _EPOCH) // timedelta(milliseconds=1), zone
    if is_bigdecimal(held):
        sign, digits, exponent = Decimal(value).as_tuple()
        return Decimal((sign, digits, 0)), -int(exponent)
    if isinstance(held, T.StructType):
        cells = [*value, *[None] * len(held)]
        return tuple(_held(cell, it.dataType) for cell, it in zip(cells, held))
    if isinstance(held, T.ArrayType):
        return [_held(item, held.elementType) for item in value]
    if isinstance(held, T.MapType):
        return {key: _held(item, held.valueType) for key, item in value.items()}
    if isinstance(held, T.DecimalType):
        return Decimal(value)
    return float(value) if held.typeName() in _NOISE else value


def _plain(value: Any, held: T.DataType) -> Any:
    """A value of Spark's as a test would write it."""
    if value is None:
        return None
    if is_datetime(held):
        return (_EPOCH + timedelta(milliseconds=value[0])).isoformat()
    if is_bigdecimal(held):
        return str(Decimal(f"{value[0]}e{-value[1]}"))
    if isinstance(held, T.StructType):
        return tuple(_plain(cell, it.dataType) for cell, it in zip(value, held))
    if isinstance(held, T.ArrayType):
        items = [_plain(item, held.elementType) for item in value]
        return items if is_bag(held) else tuple(items)
    if isinstance(held, T.MapType):
        return {key: _plain(item, held.valueType) for key, item in value.items()}
    return value


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(re.sub("Z$", "+00:00", text))
    return moment if moment.tzinfo else moment.replace(tzinfo=_UTC)


class _Comparison:
    def __init__(self, tolerance: float | None) -> None:
        self._tolerance = tolerance

    def same(self, wanted: Any, actual: Any, held: T.DataType) -> bool:
        if wanted is ANY:
            return True
        if wanted is None or actual is None:
            return wanted is actual
        if is_datetime(held):
            return _moment(wanted) == _moment(actual)
        if is_bigdecimal(held):
            distance = abs(Decimal(wanted) - Decimal(actual))
            return distance <= Decimal(str(self._tolerance or 0))
        if isinstance(held, T.ArrayType) and is_bag(held):
            return self.unpaired(wanted, actual, held.elementType) == ([], [])
        if isinstance(held, T.MapType):
            return wanted.keys() == actual.keys() and all(
                self.same(wanted[key], actual[key], held.valueType) for key in wanted
            )
        if isinstance(held, T.StructType):
            types = [field.dataType for field in held]
            return len(wanted) == len(actual) and all(
                map(self.same, wanted, actual, types)
            )
        if isinstance(held, T.ArrayType):
            return tuple(wanted) == tuple(actual)
        if held.typeName() in _NOISE:
            return self._is_near(wanted, actual, held)
        return bool(wanted == actual)

    def unpaired(
        self, wanted: Rows, actual: Rows, held: T.DataType
    ) -> tuple[Rows, Rows]:
        """The rows of each side that are left when as many as possible are paired."""
        partners: dict[int, int] = {}

        # With `ANY` or a tolerance, a row may have to give up its partner to another.
        def pair(own: int, tried: set[int]) -> bool:
            for other in sorted(range(len(actual)), key=partners.__contains__):
                if other not in tried and self.same(wanted[own], actual[other], held):
                    tried.add(other)
                    if other not in partners or pair(partners[other], tried):
                        partners[other] = own
                        return True
            return False

        missing = [row for own, row in enumerate(wanted) if not pair(own, set())]
        return missing, [row for it, row in enumerate(actual) if it not in partners]

    def _is_near(self, wanted: float, actual: float, held: T.DataType) -> bool:
        noise = _NOISE[held.typeName()] * abs(actual)
        # A float is written with fewer digits than Python shows for it.
        if self._tolerance == 0 and isinstance(held, T.DoubleType):
            noise = 0
        if not math.isfinite(actual):
            return wanted == actual or math.isnan(wanted) and math.isnan(actual)
        return abs(wanted - actual) <= (self._tolerance or 0) + noise
