"""The setting of Spark's that the helpers depend on."""

from __future__ import annotations

from pyspark.sql import SparkSession


def prepare(spark: SparkSession) -> None:
    """Makes a column's name always mean the input's column. Every loader calls this.

    Inside a lambda, Spark would otherwise take the name for an earlier alias in the
    same `select`, and silently compute with the new value.
    """
    spark.conf.set("spark.sql.lateralColumnAlias.enableImplicitResolution", "false")
