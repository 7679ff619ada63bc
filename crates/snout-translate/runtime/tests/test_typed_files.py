"""Avro, Parquet, ORC and tables."""

from __future__ import annotations

import json
from pathlib import Path

import pytest
from pyspark.sql import DataFrame, SparkSession

import pig

SCHEMA = "id int, raw binary, tags array<struct<tag: string>>, sizes map<string, int>"


@pytest.fixture
def rows(spark: SparkSession, folder: Path) -> DataFrame:
    (folder / "in").write_text("1\tab\t{(x),(y)}\t[k#2]\n\t\t\t\n")
    return pig.load(spark, "in", SCHEMA)


def test_avro_survives_a_round_trip(spark: SparkSession, rows: DataFrame) -> None:
    types = ["int", "bytes", {"type": "array", "items": "string"}, {"type": "map", "values": "int"}]
    fields = [{"name": name, "type": ["null", type]} for name, type in zip(rows.columns, types)]
    pig.store_avro(rows, "out", SCHEMA, avro_schema=json.dumps({"type": "record", "name": "row", "fields": fields}))
    assert pig.load_avro(spark, "out", SCHEMA).collect() == rows.collect()


def test_parquet_and_orc_survive_a_round_trip(spark: SparkSession, rows: DataFrame) -> None:
    pig.store_parquet(rows, "parquet", SCHEMA)
    pig.store_orc(rows, "orc", SCHEMA)
    assert pig.load_parquet(spark, "parquet", SCHEMA).collect() == rows.collect()
    assert pig.load_orc(spark, "orc", SCHEMA).collect() == rows.collect()


def test_parquet_gives_dates_and_decimals_as_they_are_stored(spark: SparkSession, folder: Path) -> None:
    spark.sql("SELECT DATE '1970-01-03' AS day, 19.90 AS price, array(1) AS ns").write.parquet(str(folder / "in"))
    rows = pig.load_parquet(spark, "in", "day int, price int, ns array<struct<element: int>>, absent string")
    assert [tuple(row) for row in rows.collect()] == [(2, 1990, [(1,)], None)]


def test_a_table_takes_columns_by_name(spark: SparkSession) -> None:
    spark.sql("CREATE TABLE sales (note string, id bigint, day string) USING parquet PARTITIONED BY (day)")
    pig.store_table(spark.range(1), "sales", "id bigint", partition="day=monday")
    rows = pig.load_table(spark, "sales", "day string, id bigint, note string")
    assert [tuple(row) for row in rows.collect()] == [("monday", 0, None)]
    with pytest.raises(ValueError, match="has no column price"):
        pig.load_table(spark, "sales", "price int")
