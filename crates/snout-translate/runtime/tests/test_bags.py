"""Functions of bags and maps."""

from __future__ import annotations

import pytest
from pyspark.sql import functions as F
from values import check

import pig

pytestmark = pytest.mark.usefixtures("spark")
BAG = "array<struct<n: int>>"


def test_subtract_drops_repeats_and_takes_null_as_empty() -> None:
    dropped = F.array(F.struct(F.lit(2).alias("n")))
    expected = {"{(1),(2),(1),()}": "{(1),()}", None: "{}"}
    check(lambda bag: pig.subtract(bag, dropped), BAG, expected)
    check(lambda bag: pig.subtract(bag, dropped, lambda row: row["n"]), BAG, expected)


def test_top_takes_a_null_to_be_least() -> None:
    check(lambda bag: pig.top(2, bag, lambda row: row["n"]), BAG, {"{(1),(),(3),(2)}": "{(2),(3)}", None: None})


def test_bag_to_string_writes_nulls_and_skips_leading_empty_texts() -> None:
    check(lambda bag: pig.bag_to_string(bag["n"].cast("array<string>")), BAG, {"{(1),()}": "1_null", "{}": ""})
    check(pig.bag_to_string, "array<string>", {"(,,a,)": "a_", None: None})


def test_dimensions() -> None:
    check(lambda n: pig.cube_dimensions({"a": n, "b": n + 1}), "int", {"1": "{(1,2),(1,),(,2),(,)}"})
    check(lambda text: pig.rollup_dimensions({"a": text, "b": text}, "*"), "string", {"x": "{(x,x),(x,*),(*,*)}"})


def test_window_functions() -> None:
    bag = "{(1),(1),(4)}"
    check(lambda rows: pig.bag_of(pig.over(rows["n"], pig.array_sum_long), "n"), BAG, {bag: "{(1),(2),(6)}"})
    check(lambda rows: pig.bag_of(pig.ranks(rows["n"]), "n"), BAG, {bag: "{(1),(1),(3)}"})
    check(lambda rows: pig.bag_of(pig.lead(rows["n"], -1, 0), "n"), BAG, {bag: "{(0),(1),(1)}"})
    check(lambda rows: pig.bag_of(pig.ntiles(rows, 2), "n"), BAG, {bag: "{(1),(1),(2)}"})


def test_keys_ignore_the_order_of_a_bag() -> None:
    other = pig.key(pig.from_text(F.lit("{(1),(2)}"), BAG), BAG)
    check(lambda bag: pig.key(bag, BAG) == other, BAG, {"{(2),(1)}": "true", "{(1)}": "false", None: None})


def test_maps_have_javas_order_and_the_last_value_wins() -> None:
    check(pig.map_keys, "map<string, string>", {"[a#1,p#2,b#3]": "(p,a,b)"})
    check(lambda key: pig.to_map("a", 1, key, 2), "string", {"a": "[a#2]", "b": "[a#1,b#2]"})
