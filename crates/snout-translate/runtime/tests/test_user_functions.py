"""Java and Python functions. The expected values are Pig's."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pytest
from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F

import pig

OLD_PYTHON = """
import math, re, string
def old(n, missing, word):
    counts = {word: 1}
    masked = re.sub(r'\\w', '-', word)
    return n / 2, round(2.5), str(n / 3.0), missing < n, counts.has_key(word), math.floor(0.5), masked
def upper(field):
    return field.tostring().upper()
def patterns(text):
    return '|'.join(re.split(' *', text)), re.compile('b*').sub('-', text), string.upper(text), 'more'
def third(n):
    return [(n / 3.0, str(n))]
"""


def value_of(spark: SparkSession, column: Column) -> Any:
    return spark.range(1).select(column).collect()[0][0]


@pytest.fixture
def udfs(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "udfs").mkdir()
    (tmp_path / "udfs" / "old.py").write_text(OLD_PYTHON)
    monkeypatch.syspath_prepend(tmp_path)


@pytest.mark.usefixtures("udfs")
def test_a_jython_function_keeps_python_2s_meanings(spark: SparkSession) -> None:
    returns = "struct<a: int, b: double, c: string, d: boolean, e: boolean, f: string, g: string>"
    old = pig.PythonFunction("udfs.old.old", takes="int, int, chararray", returns=returns)
    found = value_of(spark, old(F.lit(7), F.lit(None), F.lit("aé")))
    assert tuple(found) == (3, 3.0, "2.33333333333", True, True, "0.0", "-é")


@pytest.mark.usefixtures("udfs")
def test_empty_matches_and_the_string_module_are_python_2s(spark: SparkSession) -> None:
    returns = "struct<a: string, b: string, c: string>"
    patterns = pig.PythonFunction("udfs.old.patterns", takes="chararray", returns=returns)
    assert tuple(value_of(spark, patterns(F.lit("ab c")))) == ("ab|c", "-a- -c-", "AB C")


@pytest.mark.usefixtures("udfs")
def test_a_python_function_fails_only_where_its_value_is_needed(spark: SparkSession) -> None:
    upper = pig.PythonFunction("udfs.old.upper", takes="bytearray", returns="string")
    words = spark.range(2).select(F.when(F.col("id") == 0, "a").alias("word"))
    guarded = words.select(F.when(F.col("word").isNotNull(), upper("word")).otherwise("none"))
    assert [row[0] for row in guarded.collect()] == ["A", "none"]
    with pytest.raises(Exception, match="'NoneType' object has no attribute 'tostring'"):
        words.select(upper("word")).collect()


@pytest.mark.usefixtures("udfs")
def test_streaming_python_sends_its_results_as_text(spark: SparkSession) -> None:
    returns = "array<struct<x: double, n: int>>"
    third = pig.PythonFunction("udfs.old.third", takes="int", returns=returns, engine="streaming_python")
    assert value_of(spark, third(F.lit(1))) == [(0.333333333333, 1)]


def test_an_eval_func_is_chosen_by_its_arguments(spark: SparkSession) -> None:
    size = "org.apache.pig.builtin.SIZE"
    of_text = pig.JavaFunction(size, takes="chararray", returns="bigint")
    of_bytes = pig.JavaFunction(size, takes="bytearray", returns="bigint")
    assert value_of(spark, F.array(of_text(F.lit("é")), of_bytes(F.lit("é")))) == [1, 2]


def test_values_of_every_kind_pass_through_an_eval_func(spark: SparkSession, folder: Path) -> None:
    (folder / "in").write_text("2021-03-04T05:06:07.089+02:00\t{(1,a),(,b)}\t[k#1.50]\t(x,,y)\n")
    types = [
        "struct<epoch_millis: bigint, time_zone: string>",
        "array<struct<n: int, w: string>>",
        "map<string, struct<unscaled_value: decimal(38,0), scale: int>>",
        "array<string>",
    ]
    schema = ", ".join(f"c{index}: {type}" for index, type in enumerate(types))
    rows = pig.load(spark, "in", schema)
    takes = "datetime, {(n: int,w: chararray)}, map[bigdecimal], ()"
    to_tuple = pig.JavaFunction("org.apache.pig.builtin.TOTUPLE", takes=takes, returns=f"struct<{schema}>")
    assert rows.select(to_tuple(*rows.columns)).collect()[0][0] == rows.collect()[0]


def test_a_missing_jar_is_named(spark: SparkSession, folder: Path) -> None:
    with pytest.raises(FileNotFoundError, match="absent.jar does not exist"):
        pig.register(spark, "absent.jar")
