"""Functions of bags, which are arrays of tuples."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence

from pyspark.sql import Column
from pyspark.sql import functions as F

from .columns import Number, Text, bind, once

Key = Callable[[Column], Column]


def bag_of(values: Column, name: str | None = None) -> Column:
    """A bag with a tuple for each value of an array.

    Without a name for the field, the tuples have no schema.
    """
    return F.transform(
        values,
        lambda value: F.array(value) if name is None else F.struct(value.alias(name)),
    )


def project(bag: Column, *names: str) -> Column:
    """A bag of some of the fields of a bag's tuples."""
    return F.transform(
        bag, lambda row: F.struct(*(row[name].alias(name) for name in names))
    )


def _with_keys(values: Column, key: Key, choose: Key) -> Column:
    """The first value for each key that `choose` picks from the array of all the
    keys.
    """

    def first_values(keys: Column) -> Column:
        return F.transform(
            choose(keys),
            lambda one: values[
                F.call_function("array_position", keys, one).cast("int") - 1
            ],
        )

    # A struct lets array_position find a null.
    return bind(
        F.transform(values, lambda value: F.struct(key(value).alias("key"))),
        first_values,
    )


@once
def first_of_each(values: Column, key: Key) -> Column:
    """The values of an array, without those whose key has come before."""
    return _with_keys(values, key, F.array_distinct)


@once
def distinct_tuples(bag: Column, key: Key) -> Column:
    """The function Distinct, which sorts the tuples. A null bag counts as empty."""
    return _with_keys(
        F.coalesce(bag, F.array()),
        key,
        lambda keys: F.sort_array(F.array_distinct(keys)),
    )


@once
def subtract(left: Column, right: Column, key: Key | None = None) -> Column:
    """SUBTRACT: the distinct tuples of one bag that are not in another.

    A null bag counts as empty.
    """
    kept, dropped = F.coalesce(left, F.array()), F.coalesce(right, F.array())
    if key is None:
        return F.array_except(kept, dropped)
    dropped_keys = F.transform(dropped, lambda row: F.struct(key(row).alias("key")))
    return _with_keys(kept, key, lambda keys: F.array_except(keys, dropped_keys))


def _combinations(
    dimensions: Mapping[str, Column],
    marker: str | None,
    masks: Iterable[Sequence[bool]],
) -> Column:
    def row(mask: Sequence[bool]) -> Column:
        fields = zip(dimensions.items(), mask)
        return F.struct(
            *(
                (value if is_kept else F.lit(marker)).alias(name)
                for (name, value), is_kept in fields
            )
        )

    return F.array(*map(row, masks))


def cube_dimensions(
    dimensions: Mapping[str, Column], marker: str | None = None
) -> Column:
    """A bag with every way to replace some of the dimensions by the marker."""
    return _combinations(
        dimensions, marker, itertools.product([True, False], repeat=len(dimensions))
    )


def rollup_dimensions(
    dimensions: Mapping[str, Column], marker: str | None = None
) -> Column:
    """A bag in which the dimensions are replaced by the marker one by one, from the
    right.
    """
    count = len(dimensions)
    return _combinations(
        dimensions,
        marker,
        ([index < kept for index in range(count)] for kept in range(count, -1, -1)),
    )


@once
def diff(left: Column, right: Column, key: Key | None = None) -> Column:
    """DIFF: the distinct tuples that are in one bag and not in the other."""
    return F.concat(subtract(left, right, key), subtract(right, left, key))


@once
def top(count: Number, bag: Column, key: Key, *, ascending: bool = False) -> Column:
    """TOP: the tuples with the greatest keys, or with the least.

    A null key is the least.
    """
    places = F.transform(
        bag, lambda row, index: F.struct(key(row).alias("key"), index.alias("position"))
    )
    best = F.slice(F.sort_array(places, ascending), 1, F.lit(count))
    return F.transform(F.reverse(best), lambda place: bag[place["position"]])


@once
def bag_to_string(texts: Column, delimiter: Text = "_") -> Column:
    """BagToString of a bag's fields.

    It writes `null` for a null, and no delimiter until it has some text.
    """
    written = F.transform(texts, lambda text: F.coalesce(text, F.lit("null")))
    first = F.array_position(
        F.transform(texts, lambda text: ~text.eqNullSafe("")), True
    ).cast("int")
    kept = F.slice(
        written,
        F.greatest(first, F.lit(1)),
        F.when(first > 0, F.array_size(texts)).otherwise(0),
    )
    return F.call_function("array_join", kept, F.lit(delimiter))


def _sum_of_products(left: Column, right: Column) -> Column:
    """A null makes the sum null."""
    products = F.transform(left, lambda value, index: value * F.get(right, index))
    return F.aggregate(products, F.lit(0.0), lambda total, product: total + product)


@once
def _comoment(left: Column, right: Column, count: Column) -> Column:
    ones = F.array_repeat(F.lit(1.0), count)
    return count * _sum_of_products(left, right) - _sum_of_products(
        left, ones
    ) * _sum_of_products(right, ones)


@once
def _ratio(top: Column, bottom: Column) -> Column:
    return F.when(bottom == 0, top * float("inf")).otherwise(top / bottom)


def _of_each_pair(
    bags: Sequence[Column], names: Sequence[str], measure: Callable[..., Column]
) -> Column:
    named = zip(names or [f"var{index}" for index in range(len(bags))], bags)
    rows = [
        F.array(
            F.lit(first),
            F.lit(second),
            measure(x, F.slice(y, 1, F.array_size(x)), F.array_size(x)).cast("string"),
        )
        for (first, x), (second, y) in itertools.combinations(named, 2)
    ]
    return bind(
        F.array(*rows),
        lambda table: F.when(F.forall(table, lambda row: row[2].isNotNull()), table),
    )


@once
def covariance(*bags: Column, names: Sequence[str] = ()) -> Column:
    """COV: a tuple of two names and the population covariance, for each pair of
    arrays of doubles.
    """
    return _of_each_pair(
        bags,
        names,
        lambda x, y, count: _ratio(_comoment(x, y, count), F.pow(count, 2.0)),
    )


@once
def correlation(*bags: Column, names: Sequence[str] = ()) -> Column:
    """COR: a tuple of two names and Pearson's correlation, for each pair of arrays
    of doubles.
    """

    def measure(x: Column, y: Column, count: Column) -> Column:
        return _ratio(
            _comoment(x, y, count),
            F.sqrt(_comoment(x, x, count) * _comoment(y, y, count)),
        )

    return _of_each_pair(bags, names, measure)
