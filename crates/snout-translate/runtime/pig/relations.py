"""Pig's relational and nested operators, where Spark has no single call for them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StringType

from .columns import bind
from .keys import key
from .rows import column
from .sql import literal

Key = Callable[[Column], Column]


def scalar(relation: DataFrame) -> dict[str, Column]:
    """A constant for each column of a relation's only row, or a null if it has none.

    As in Pig, reading a relation of several rows fails the job.
    """
    rows = relation.select(F.to_json(F.struct("*"))).take(2)
    row = F.from_json(F.lit(rows[0][0] if rows else "{}"), relation.schema)
    if len(rows) > 1:
        message = "a relation that is read as a scalar has more than one row"
        row = F.raise_error(message).cast(relation.schema)
    return {name: row[name] for name in relation.columns}


def distinct(relation: DataFrame) -> DataFrame:
    """DISTINCT, for types that Spark cannot compare, or compares in another way."""
    keyed = relation.withColumn("_key", key(F.struct("*"), relation.schema))
    return keyed.dropDuplicates(["_key"]).drop("_key")


def order_by(
    relation: DataFrame, *keys: str | Column, ascending: bool | list[bool] = True
) -> DataFrame:
    """ORDER. A key that is a name has Pig's order, and a `Column` has Spark's.

    Pig sorts text by UTF-16 units, -0.0 before 0.0, and datetimes by their instants.
    """
    types = {field.name.lower(): field.dataType for field in relation.schema}
    # Spark would compute a key again for each comparison, unless it is a column.
    computed = {}
    for index, by in enumerate(keys):
        if isinstance(by, Column):
            computed[f"_sort{index}"] = by
        elif isinstance(types[by.lower()], StringType):
            computed[f"_sort{index}"] = _in_utf16_order(column(by))
        else:
            computed[f"_sort{index}"] = key(column(by), types[by.lower()])
    rows = relation.withColumns(computed).orderBy(*computed, ascending=ascending)
    return rows.drop(*computed)


def _in_utf16_order(text: Column) -> Column:
    """A shorter key than `utf16`, which moves U+E000 to U+FFFF behind the emoji."""
    for first_byte in (b"\xee", b"\xef"):
        old, new = (F.expr(literal(it)) for it in (first_byte, b"\xff" + first_byte))
        text = F.replace(text, old, new)
    return text


def first_rows(relation: DataFrame, count: Column | int) -> DataFrame:
    """LIMIT that keeps the order of the rows.

    Spark's `limit` may take any partition.
    """
    if isinstance(count, Column):
        count = int(relation.sparkSession.range(1).select(count).collect()[0][0])
    numbered = relation.withColumn("_position", F.monotonically_increasing_id())
    return numbered.orderBy("_position").limit(count).drop("_position")


def require(relation: DataFrame, condition: Column, message: str = "") -> DataFrame:
    """ASSERT: the same rows, but the job fails where the condition is false or null."""
    failure = F.raise_error(f"Assertion violated: {message}")
    # Spark does not move a nondeterministic test to rows that a join or filter drops.
    is_reached = F.monotonically_increasing_id() >= 0
    return relation.where(F.when(condition, True).when(is_reached, failure))


def stop_pushdown(relation: DataFrame) -> DataFrame:
    """The same rows, but no later filter moves ahead of this point.

    A filter on a computed column would otherwise compute it for rows that an earlier
    join or explode drops, and could fail on those.
    """
    return relation.where(F.monotonically_increasing_id() >= 0)


def evaluate(relation: DataFrame) -> None:
    """Compute the rows and drop them, so that an ASSERT is checked."""
    relation.write.format("noop").mode("overwrite").save()


def fields_from(fields: Column, first: int) -> Column:
    """`$first ..` of a row that has no schema."""
    return F.slice(fields, first + 1, F.array_size(fields))


def without_nulls(fields: Column) -> Column:
    """A tuple as a JOIN key. One that has a null field matches nothing."""
    return F.when(F.forall(fields, lambda field: field.isNotNull()), fields)


def or_null_row(bag: Column) -> Column:
    """The bag, or one null in place of a null bag."""
    return F.coalesce(bag, F.array(F.lit(None)))


def explode(bag: Column) -> Column:
    """FLATTEN into one column. An empty bag drops the row, but a null bag keeps it."""
    return F.explode(or_null_row(bag))


def inline(bag: Column) -> Column:
    """FLATTEN into a column for each field. A null bag gives a row of nulls."""
    return F.inline(or_null_row(bag))


def sort_tuples(
    bag: Column, *keys: str | Key, ascending: bool | Sequence[bool] = True
) -> Column:
    """A nested ORDER, by names of fields or functions of a tuple.

    A null is the least.
    """
    directions = [ascending] * len(keys) if isinstance(ascending, bool) else ascending

    def with_keys(row: Column) -> Column:
        values = (row[by] if isinstance(by, str) else by(row) for by in keys)
        named = (
            F.struct(value.alias("value")).alias(f"key{n}")
            for n, value in enumerate(values)
        )
        return F.struct(*named, row.alias("row"))

    def compare(left: Column, right: Column) -> Column:
        def by_key(later: Column, n: int) -> Column:
            a, b = left[f"key{n}"], right[f"key{n}"]
            sign = 1 if directions[n] else -1
            return F.when(a < b, -sign).when(a > b, sign).otherwise(later)

        return functools.reduce(by_key, reversed(range(len(keys))), F.lit(0))

    return F.array_sort(F.transform(bag, with_keys), compare)["row"]


def unique_tuples(bag: Column, by: Key = lambda row: row) -> Column:
    """A nested DISTINCT.

    It sorts, because `array_distinct` compares each pair of tuples.
    """

    def firsts(rows: Column) -> Column:
        def is_new(row: Column, index: Column) -> Column:
            return (index == 0) | ~by(row).eqNullSafe(by(F.get(rows, index - 1)))

        return F.filter(rows, is_new)

    return bind(sort_tuples(bag, by), firsts)
