"""Casts, and Pig's text for each type."""

from __future__ import annotations

import pytest
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from values import check, same

import pig

pytestmark = pytest.mark.usefixtures("spark")


def test_bytes_become_whole_numbers_through_a_double() -> None:
    common = {" 42": "42", "3.99": "3", "1e3": "1000", "12f": "12", "NaN": None, "x": None, "": None, None: None}
    check(same, "int", {**common, "12L": None, "2147483648": None, "-2147483648": "-2147483648"})
    check(same, "bigint", {**common, "12L": "12", "9223372036854775807": "9223372036854775807", "1e19": None})


def test_chararrays_have_other_limits_than_bytes() -> None:
    check(pig.chararray_to_int, "string", {"2147483648": "2147483647", "2147483649": None, "NaN": "0", "12L": None})
    check(pig.chararray_to_long, "string", {"+9007199254740993": "9007199254740993", "-1e30": "-9223372036854775808"})


def test_only_javas_spellings_are_doubles_and_booleans() -> None:
    check(same, "double", {"1e7": "1.0E7", "1.5d": "1.5", "-Infinity": "-Infinity", "inf": None, "nan": None})
    check(same, "boolean", {"TRUE": "true", "false": "false", "1": None, " true": None})


def test_a_cast_stays_guarded_when_spark_moves_a_filter(spark: SparkSession) -> None:
    def texts(name: str) -> DataFrame:
        return spark.range(3).select(
            F.get(F.array(*map(F.lit, ["7", "junk", "1"])), F.col("id").cast("int")).alias(name)
        )

    for cast in (pig.to_int, pig.to_long, pig.to_double, pig.to_float, pig.chararray_to_long):
        large = texts("a").where(cast(F.col("a")).isNotNull() & (cast(F.col("a")) > 5))
        assert [tuple(row) for row in large.join(texts("b"), F.col("a") == F.col("b")).collect()] == [("7", "7")]


def test_a_field_of_a_row_without_a_schema_can_be_cast() -> None:
    check(lambda fields: pig.to_int(F.get(fields, 1)), "array<string>", {"(a,2)": "2", "(a)": None})


def test_narrowing_never_raises() -> None:
    check(pig.double_to_int, "double", {"-3.9": "-3", "1e20": "2147483647", "NaN": "0", None: None})
    check(pig.double_to_long, "double", {"1e30": "9223372036854775807", "-Infinity": "-9223372036854775808"})
    check(pig.long_to_int, "bigint", {"4294967297": "1", "2147483648": "-2147483648"})
    check(pig.biginteger_to_long, "decimal(38,0)", {"18446744073709551617": "1", "-5": "-5"})


def test_tuples_are_read_leniently() -> None:
    pairs = {"(1,2)": "(1,2)", "(1)": None, "(1,2,3)": "(1,)", "(1,2)tail": "(1,2)", "{(1,2)}": "(1,2)", "(,x)": "(,)"}
    check(same, "struct<a: int, b: int>", pairs)
    check(same, "array<string>", {"(a,(b,c),{(d)})": "(a,(b,c),{(d)})", "a": None})


def test_bags_and_maps_are_read_leniently() -> None:
    check(same, "array<struct<a: int>>", {"{(1),(2)}": "{(1),(2)}", "{}": "{}", "{1,2}": "{}", "{(1)(2)}": "{(1)}"})
    check(same, "map<string, int>", {"[b#1,a#2]": "[a#2,b#1]", "[a#1,a#2]": "[a#2]", "[a#]": "[a#]", "[]": "[]"})


def test_a_map_in_a_bag_ends_at_its_own_bracket() -> None:
    bags = ["{([a#1]),([b#2,c#3])}", "{([a#1]),([]),([b#2])}"]
    check(same, "array<struct<m: map<string, int>>>", {bag: bag for bag in bags})


def test_a_malformed_tuple_makes_its_map_null() -> None:
    check(same, "map<string, struct<a: int>>", {"[a#(1),b#]": "[a#(1),b#]", "[a#1,b#(2)]": None})


def test_a_float_stays_rounded_when_it_is_widened() -> None:
    check(lambda number: pig.whole_to_float(number).cast("double"), "bigint", {"16777217": "1.6777216E7"})


def test_a_bigdecimal_keeps_its_scale() -> None:
    texts = {"1.50": "1.50", "-0.001": "-0.001", "1e3": "1E+3", "0.00000012": "1.2E-7", "x": None}
    check(same, pig.BIGDECIMAL.simpleString(), texts)
