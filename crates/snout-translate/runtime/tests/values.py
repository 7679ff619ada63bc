"""Runs a helper over a few values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable, Optional

from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F

import pig

# A key is text or None.
Texts = Mapping[Any, Optional[str]]


def check(helper: Callable[[Column], Column], spark_type: str, expected: Texts) -> None:
    """Each key of `expected` is read as the type and passed to the helper. Its value is the text of the result."""
    texts = F.array(*(F.lit(text).cast("string") for text in expected))
    given = SparkSession.active().range(0, 1, 1, 1).select(F.explode(texts).alias("text"))
    values = given.select("text", pig.from_text(F.col("text"), spark_type).alias("value"))
    results = values.select("text", helper(F.col("value")).alias("result"))
    written = results.select("text", pig.to_text(F.col("result"), results.schema["result"].dataType))
    assert {row[0]: row[1] for row in written.collect()} == expected


def same(value: Column) -> Column:
    """The helper for a test of reading and writing alone."""
    return value
