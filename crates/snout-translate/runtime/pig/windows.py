"""Piggybank's Over: functions that give a value for each element of a sorted array."""

from __future__ import annotations

from pyspark.sql import Column
from pyspark.sql import functions as F

from .bags import Key
from .clock import quotient
from .columns import Number, Text, bind, once


@once
def over(values: Column, function: Key, before: int = -1, after: int = 0) -> Column:
    """Piggybank's Over: a function of the values in a window round each value.

    -1 stands for all on that side.
    """

    def of_window(_: Column, index: Column) -> Column:
        start = F.lit(0) if before == -1 else F.greatest(index - before, F.lit(0))
        end = F.array_size(values) if after == -1 else index + after + 1
        return function(F.slice(values, start + 1, F.greatest(end - start, F.lit(0))))

    return F.transform(values, of_window)


@once
def lead(
    values: Column, distance: Number, default: Text | Number | None = None
) -> Column:
    """Over's `lead`, or its `lag` with a negative distance.

    The default stands for a value outside the bag.
    """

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
        return F.concat(
            done,
            F.array(F.when(is_tied, last).otherwise((last if dense else count) + 1)),
        )

    return F.aggregate(keys, F.array().cast("array<int>"), extended)


@once
def percent_ranks(keys: Column) -> Column:
    """Over's `percent_rank`, which is NaN for a single key."""
    others = F.array_size(keys) - 1
    return F.transform(
        ranks(keys),
        lambda rank: F.when(others > 0, (rank - 1) / others).otherwise(float("nan")),
    )


def row_numbers(bag: Column) -> Column:
    """Over's `row_number`."""
    return F.transform(bag, lambda _, index: index + 1)


@once
def cume_dists(bag: Column) -> Column:
    """Over's `cume_dist`, which takes no notice of ties."""
    return F.transform(bag, lambda _, index: (index + 1) / F.array_size(bag))


def ntiles(bag: Column, count: int) -> Column:
    """Over's `ntile`."""

    def tiles(rows: Column) -> Column:
        size = F.array_size(rows).cast("long")
        return F.transform(
            rows,
            lambda _, index: (
                quotient(index * F.least(size, F.lit(count)), size).cast("int") + 1
            ),
        )

    return bind(bag, tiles)
