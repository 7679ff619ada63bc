"""The settings of Spark's that the helpers depend on."""

from __future__ import annotations

from pyspark.sql import SparkSession

_LONGEST_METHOD = "spark.sql.codegen.hugeMethodLimit"


def prepare(spark: SparkSession) -> None:
    """Changes two of the session's settings. Every loader calls this."""
    # A column's name always means the input's column. Inside a lambda, Spark would take
    # it for an earlier alias in the same `select`, and silently use the new value.
    spark.conf.set("spark.sql.lateralColumnAlias.enableImplicitResolution", "false")
    # The JVM does not compile a longer method, such as Spark makes for a wide row.
    if spark.conf.get(_LONGEST_METHOD, None) is None:
        spark.conf.set(_LONGEST_METHOD, "8000")
