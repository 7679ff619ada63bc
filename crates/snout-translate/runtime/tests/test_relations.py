"""The helpers for Pig's operators."""

from __future__ import annotations

import pytest
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

import pig


def values(frame: DataFrame, column: Column | str) -> list[object]:
    return [row[0] for row in frame.select(column).collect()]


def test_a_scalar_is_null_without_rows_and_fails_with_several(spark: SparkSession) -> None:
    one = spark.range(1)
    assert values(one, pig.scalar(spark.range(5, 6))["id"]) == [5]
    assert values(one, pig.scalar(spark.range(0))["id"]) == [None]
    several = pig.scalar(spark.range(2))["id"]
    with pytest.raises(Exception, match="more than one row"):
        values(one, several)


def test_distinct_compares_maps_and_keeps_both_zeros(spark: SparkSession) -> None:
    rows = spark.sql("VALUES (map('a', 1, 'b', 2), 0D), (map('b', 2, 'a', 1), 0D), (map('a', 1, 'b', 2), -0.0D)")
    assert sorted(map(str, values(pig.distinct(rows), "col2"))) == ["-0.0", "0.0"]


def test_first_rows_keeps_the_order_of_several_partitions(spark: SparkSession) -> None:
    rows = spark.range(9, 0, -1, numPartitions=3)
    assert values(pig.first_rows(rows, F.lit(2) + 2), "id") == [9, 8, 7, 6]


def test_an_assert_sees_only_the_rows_of_its_relation(spark: SparkSession) -> None:
    joined = spark.range(3).join(spark.range(2).toDF("other"), F.col("id") * 2 == F.col("other") + 2)
    assert values(pig.require(joined, F.col("id") == 1), "id") == [1]
    with pytest.raises(Exception, match="Assertion violated: small"):
        pig.evaluate(pig.require(joined, F.lit(None).cast("boolean"), "small"))


def test_flatten_keeps_the_row_of_a_null_bag(spark: SparkSession) -> None:
    bags = spark.sql("VALUES (array(1, 2)), (array()), (NULL)")
    assert values(bags, pig.explode(F.col("col1"))) == [1, 2, None]


def test_nested_order_and_distinct(spark: SparkSession) -> None:
    bag = F.expr("array(struct(1, 'b'), struct(NULL, 'z'), struct(2, 'c'), struct(1, 'a'), struct(1, 'b'))")
    by_both = pig.sort_tuples(bag, "col1", lambda t: t["col2"], ascending=[False, True])
    assert values(spark.range(1), by_both["col2"]) == [["c", "a", "b", "b", "z"]]
    assert values(spark.range(1), pig.unique_tuples(bag)["col2"]) == [["z", "a", "b", "c"]]


def test_order_by_has_pigs_order_for_text_and_zeros(spark: SparkSession) -> None:
    ordered = [(None, 0.0), ("z", 0.0), ("z", -0.0), ("😀", 1.0), ("\ue000", 1.0), ("\uff21", 1.0)]
    rows = spark.createDataFrame(ordered[::-1], "text string, number double")
    result = pig.order_by(rows, "text", "number", ascending=[True, False])
    assert repr([tuple(row) for row in result.collect()]) == repr(ordered)


def test_bytearrays_are_sorted_by_bytes_and_chararrays_by_utf16(spark: SparkSession) -> None:
    rows = spark.sql("VALUES (array('😀')), (array('\uff21'))")
    first = {
        kind: values(rows.orderBy(pig.key(rows.col1, f"array<{kind}>")), "col1")[0] for kind in ["binary", "string"]
    }
    assert first == {"binary": ["\uff21"], "string": ["😀"]}
