"""Arithmetic, rounding and aggregates."""

from __future__ import annotations

from pathlib import Path

import pytest
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F
from values import check

import pig

pytestmark = pytest.mark.usefixtures("spark")
BIGDECIMAL = pig.BIGDECIMAL.simpleString()
LONG_MAX, LONG_MIN = str(2**63 - 1), str(-(2**63))


def test_whole_numbers_wrap_around() -> None:
    check(lambda n: pig.add_int(n, 1), "int", {"2147483647": "-2147483648", "1": "2", None: None})
    check(lambda n: pig.add_long(n, 1), "bigint", {LONG_MAX: LONG_MIN, "1": "2", None: None})
    check(lambda n: pig.multiply_long(n, n), "bigint", {LONG_MAX: "1", "4294967296": "0", "-3": "9"})
    check(pig.negate_long, "bigint", {LONG_MIN: LONG_MIN, "1": "-1"})


def test_division_cuts_towards_zero_and_is_null_for_zero() -> None:
    check(lambda n: pig.divide_int(-7, n), "int", {"2": "-3", "0": None})
    check(lambda n: pig.divide_long(-(2**63), n), "bigint", {"-1": LONG_MIN, "0": None})
    check(lambda n: pig.divide(1.0, n), "double", {"4": "0.25", "0": None, "-0.0": "-Infinity"})


def test_a_null_condition_gives_null() -> None:
    check(lambda n: pig.if_else(n > 0, "above", "not above"), "int", {"1": "above", "0": "not above", None: None})


def test_rounding() -> None:
    check(pig.round_to_long, "double", {"2.5": "3", "-2.5": "-2", "0.49999999999999994": "0", "NaN": "0"})
    check(pig.ceil, "double", {"1.2": "2.0", "-0.5": "-0.0", "1e300": "1.0E300"})
    check(lambda n: pig.round_to(n, 2), "double", {"2.675": "2.68", "2.665": "2.66", "-0.001": "0.0", None: None})
    check(lambda n: pig.round_to(n, -1, 4), "double", {"25": "30.0", "-25": "-30.0"})


def test_a_helper_reads_the_input_column_and_not_an_alias_of_its_name(spark: SparkSession, folder: Path) -> None:
    (folder / "numbers").write_text("-7.125\n")
    rows = pig.load(spark, "numbers", "x double").select(F.abs("x").alias("x"), pig.round_to(F.col("x"), 2))
    assert [tuple(row) for row in rows.collect()] == [(7.125, -7.12)]


def test_logarithms_of_zero_and_less() -> None:
    check(pig.log, "double", {"1": "0.0", "0": "-Infinity", "-1": "NaN", "NaN": "NaN", None: None})


def test_bigdecimal_arithmetic() -> None:
    eight = pig.to_bigdecimal("8")
    check(lambda n: pig.divide_bigdecimal(n, eight), BIGDECIMAL, {"1": "0.125000", "-0.00001": "-0.0000013"})
    check(lambda n: pig.add_bigdecimal(n, eight), BIGDECIMAL, {"1.50": "9.50", None: None})
    averages = {"{(1.0),(2.0)}": "1.5", "{(1),(1),(2)}": "1.333333333333333333333333333333333", "{}": None}
    check(lambda bag: pig.array_avg_bigdecimal(bag["n"]), f"array<struct<n: {BIGDECIMAL}>>", averages)


def test_aggregates_of_a_bag_skip_nulls() -> None:
    check(lambda bag: pig.array_sum_long(bag["n"]), "array<struct<n: int>>", {"{(1),(),(2)}": "3", "{()}": None})
    minima = {"{(1),(NaN)}": "NaN", "{(0),(-0.0)}": "-0.0", "{(),(2),(1)}": "1.0", None: None}
    check(lambda bag: pig.array_min_double(bag["n"]), "array<struct<n: double>>", minima)


def test_aggregates_of_rows(spark: SparkSession) -> None:
    rows = spark.sql(f"VALUES ({LONG_MAX}, 1D), (2L, double('NaN')), (NULL, NULL) AS rows(n, x)")
    totals = rows.agg(pig.sum_long(F.col("n")), pig.min_double(F.col("x")).cast("string"))
    assert [tuple(row) for row in totals.collect()] == [(-(2**63) + 1, "NaN")]
    beside = rows.select(pig.sum_long(F.col("n"), over=Window.partitionBy()))
    assert [row[0] for row in beside.collect()] == [-(2**63) + 1] * 3
