"""Functions of bags, which are arrays of tuples."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Callable

from pyspark.sql import Column
from pyspark.sql import functions as F

from .columns import Number, Text, bind, once

Key = Callable[[Column], Column]


def bag_of(values: Column, name: str | None = None) -> Column:
    """A bag with a tuple for each value of an array. Without a name for the field, the tuples have no schema."""
    return F.transform(values, lambda value: F.array(value) if name is None else F.struct(value.alias(name)))


@once
def subtract(left: Column, right: Column, key: Key | None = None) -> Column:
    """SUBTRACT: the distinct tuples of one bag that are not in another. A null bag counts as empty."""
    kept, dropped = F.coalesce(left, F.array()), F.coalesce(right, F.array())
    if key is None:
        return F.array_except(kept, dropped)

    def first_of_each(keys: Column) -> Column:
        wanted = F.array_except(keys, F.transform(dropped, lambda row: key(row)))
        return F.transform(wanted, lambda one: kept[F.call_function("array_position", keys, one).cast("int") - 1])

    return bind(F.transform(kept, lambda row: key(row)), first_of_each)


@once
def diff(left: Column, right: Column, key: Key | None = None) -> Column:
    """DIFF: the distinct tuples that are in one bag and not in the other."""
    return F.concat(subtract(left, right, key), subtract(right, left, key))


@once
def top(count: Number, bag: Column, key: Key, *, ascending: bool = False) -> Column:
    """TOP: the tuples with the greatest keys, or with the least. A null key is the least."""
    places = F.transform(bag, lambda row, index: F.struct(key(row).alias("key"), index.alias("position")))
    best = F.slice(F.sort_array(places, ascending), 1, F.lit(count))
    return F.transform(F.reverse(best), lambda place: bag[place["position"]])


@once
def bag_to_string(texts: Column, delimiter: Text = "_") -> Column:
    """BagToString of a bag's fields. It writes `null` for a null, and no delimiter until it has some text."""
    written = F.transform(texts, lambda text: F.coalesce(text, F.lit("null")))
    first = F.array_position(F.transform(texts, lambda text: ~text.eqNullSafe("")), True).cast("int")
    kept = F.slice(written, F.greatest(first, F.lit(1)), F.when(first > 0, F.array_size(texts)).otherwise(0))
    return F.call_function("array_join", kept, F.lit(delimiter))


def _sum_of_products(left: Column, right: Column) -> Column:
    """A null makes the sum null."""
    products = F.transform(left, lambda value, index: value * F.get(right, index))
    return F.aggregate(products, F.lit(0.0), lambda total, product: total + product)


@once
def _comoment(left: Column, right: Column, count: Column) -> Column:
    ones = F.array_repeat(F.lit(1.0), count)
    return count * _sum_of_products(left, right) - _sum_of_products(left, ones) * _sum_of_products(right, ones)


@once
def _ratio(top: Column, bottom: Column) -> Column:
    return F.when(bottom == 0, top * float("inf")).otherwise(top / bottom)


def _of_each_pair(bags: Sequence[Column], names: Sequence[str], measure: Callable[..., Column]) -> Column:
    named = zip(names or [f"var{index}" for index in range(len(bags))], bags)
    rows = [
        F.array(F.lit(first), F.lit(second), measure(x, F.slice(y, 1, F.array_size(x)), F.array_size(x)).cast("string"))
        for (first, x), (second, y) in itertools.combinations(named, 2)
    ]
    return bind(F.array(*rows), lambda table: F.when(F.forall(table, lambda row: row[2].isNotNull()), table))


@once
def covariance(*bags: Column, names: Sequence[str] = ()) -> Column:
    """COV: a tuple of two names and the population covariance, for each pair of arrays of doubles."""
    return _of_each_pair(bags, names, lambda x, y, count: _ratio(_comoment(x, y, count), F.pow(count, 2.0)))


@once
def correlation(*bags: Column, names: Sequence[str] = ()) -> Column:
    """COR: a tuple of two names and Pearson's correlation, for each pair of arrays of doubles."""

    def measure(x: Column, y: Column, count: Column) -> Column:
        return _ratio(_comoment(x, y, count), F.sqrt(_comoment(x, x, count) * _comoment(y, y, count)))

    return _of_each_pair(bags, names, measure)


@once
def over(values: Column, function: Key, before: int = -1, after: int = 0) -> Column:
    """Piggybank's Over: a function of the values in a window round each value. -1 stands for all on that side."""

    def of_window(_: Column, index: Column) -> Column:
        start = F.lit(0) if before == -1 else F.greatest(index - before, F.lit(0))
        end = F.array_size(values) if after == -1 else index + after + 1
        return function(F.slice(values, start + 1, F.greatest(end - start, F.lit(0))))

    return F.transform(values, of_window)


@once
def lead(values: Column, distance: Number, default: Text | Number | None = None) -> Column:
    """Over's `lead`, or its `lag` with a negative distance. The default stands for a value outside the bag."""

    def shifted(_: Column, index: Column) -> Column:
        is_inside = (index + distance).between(0, F.array_size(values) - 1)
        return F.when(is_inside, F.get(values, index + distance)).otherwise(default)

    return F.transform(values, shifted)


@once
def ranks(keys: Column, *, dense: bool = False) -> Column:
    """Over's `rank` or `dense_rank` of each key in a sorted array."""

    def extended(done: Column, key: Column) -> Column:
        count = F.array_size(done)
        last = F.coalesce(F.get(done, count - 1), F.lit(0))
        is_tied = (count > 0) & key.eqNullSafe(F.get(keys, count - 1))
        return F.concat(done, F.array(F.when(is_tied, last).otherwise((last if dense else count) + 1)))

    return F.aggregate(keys, F.array().cast("array<int>"), extended)
