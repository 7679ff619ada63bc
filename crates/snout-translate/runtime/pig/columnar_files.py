"""Parquet, ORC and Hive's tables, through Spark's own readers and writers.

`names` has the columns' names in the files, where they differ from the schema's.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyspark.sql import Column, DataFrame, DataFrameReader, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from .file_types import as_stored, from_files, to_files
from .inputs import read_files, roots
from .rows import column, columns_of
from .session import prepare
from .storing import new_output


def load_parquet(
    spark: SparkSession, path: str, schema: str, *, names: Sequence[str] | None = None
) -> DataFrame:
    """Reads the columns of all the files. As in ParquetLoader, a time is a number."""
    spark.conf.set("spark.sql.legacy.parquet.nanosAsLong", "true")
    fields = columns_of(schema)
    wanted = {
        name.lower(): field
        for name, field in zip(names or [field.name for field in fields], fields)
    }

    def read(reader: DataFrameReader, paths: list[str]) -> DataFrame:
        if len(wanted) == len(fields) and all(
            isinstance(field.dataType, T.AtomicType) for field in fields
        ):
            flat = T.StructType(
                [T.StructField(name, field.dataType) for name, field in wanted.items()]
            )
            return from_files(reader.schema(flat).parquet(*paths), schema, names)
        stored = T.StructType()
        for own in reader.parquet(*paths, mergeSchema=True).schema:
            if field := wanted.get(own.name.lower()):
                stored.add(own.name, as_stored(own.dataType, field.dataType))
        return from_files(reader.schema(stored).parquet(*paths), schema, names)

    return read_files(roots(spark, path), read)


def store_parquet(
    rows: DataFrame,
    path: str,
    schema: str,
    *,
    compression: str | None = None,
    names: Sequence[str] | None = None,
) -> None:
    with new_output(rows, path) as folder:
        to_files(rows, schema, names).write.parquet(
            str(folder), compression=compression
        )


def load_orc(
    spark: SparkSession, path: str, schema: str, *, names: Sequence[str] | None = None
) -> DataFrame:
    def read(reader: DataFrameReader, paths: list[str]) -> DataFrame:
        files = reader.orc(paths)
        # Hive once wrote its files without the columns' names.
        if all(name.startswith("_col") for name in files.columns):
            return from_files(
                files,
                schema,
                [f"_col{index}" for index in range(len(columns_of(schema)))],
            )
        _require_columns(files, schema, names, path)
        return from_files(files, schema, names)

    return read_files(roots(spark, path), read)


def store_orc(
    rows: DataFrame, path: str, schema: str, *, names: Sequence[str] | None = None
) -> None:
    with new_output(rows, path) as folder:
        to_files(rows, schema, names).write.orc(str(folder), compression="zlib")


def load_table(
    spark: SparkSession, table: str, schema: str, *, names: Sequence[str] | None = None
) -> DataFrame:
    """Reads a table of the session's catalogue, as HCatLoader does."""
    prepare(spark)
    rows = spark.table(table)
    _require_columns(rows, schema, names, table)
    return from_files(rows, schema, names)


def store_table(
    rows: DataFrame,
    table: str,
    schema: str,
    *,
    partition: str = "",
    names: Sequence[str] | None = None,
) -> None:
    """Adds rows to a table, as HCatStorer does. `partition` is like `day=1,shop=north`.

    Columns go by name, and one that the rows lack is null.
    """
    rows = to_files(rows, schema, names)
    given = {name.lower(): column(name) for name in rows.columns}
    for pair in filter(str.strip, partition.split(",")):
        key, _, value = pair.partition("=")
        given[key.strip().lower()] = F.lit(value.strip())
    target = rows.sparkSession.table(table).schema
    if unknown := given.keys() - {field.name.lower() for field in target}:
        raise ValueError(f"the table {table} has no column {min(unknown)}")
    values = []
    for field in target:
        cell = given.get(field.name.lower(), F.lit(None))
        values.append(_for_table(cell, rows, field.dataType).alias(field.name))
    rows.select(*values).write.insertInto(table)


def _for_table(cell: Column, rows: DataFrame, wanted: T.DataType) -> Column:
    """A bag of single values stands for an array of those values."""
    held = rows.select(cell).schema[0].dataType
    if isinstance(held, T.ArrayType) and isinstance(wanted, T.ArrayType):
        row = held.elementType
        if (
            isinstance(row, T.StructType)
            and len(row) == 1
            and not isinstance(wanted.elementType, T.StructType)
        ):
            return cell[row[0].name]
    # Spark checks the other conversions, and fails where a value does not fit.
    return (
        cell.cast(wanted)
        if isinstance(held, T.StringType) and isinstance(wanted, T.IntegralType)
        else cell
    )


def _require_columns(
    rows: DataFrame, schema: str, names: Sequence[str] | None, source: str
) -> None:
    present = {name.lower() for name in rows.columns}
    for name in names or [field.name for field in columns_of(schema)]:
        if name.lower() not in present:
            raise ValueError(f"{source} has no column {name}")
