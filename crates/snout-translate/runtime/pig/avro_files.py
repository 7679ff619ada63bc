"""AvroStorage.

It uses the Avro library inside Spark, so it needs no spark-avro package.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import types as T

from .dates import to_millis
from .file_types import to_files
from .hadoop import Path, configuration, escape_glob, jvm
from .inputs import file_names, read_files, roots
from .jars import java_type, new_object
from .rows import column, columns_of
from .storing import new_output
from .types import held_type


def load_avro(
    spark: SparkSession,
    path: str,
    schema: str,
    *,
    names: Sequence[str] | None = None,
    avro_schema: str | None = None,
    by_name: bool = False,
) -> DataFrame:
    """Reads every file with `avro_schema`, or else with the schema of the newest file.

    With `by_name`, it is the schema of the last file by name. `names` has the names of
    the record's fields, where they differ from the schema's.
    """
    listed = read_files(roots(spark, path), lambda reader, paths: reader.text(paths))
    files = [Path.of(spark, name) for name in file_names(listed)]
    if not files:
        raise FileNotFoundError(f"the input {path} has no Avro file")
    if avro_schema is None:
        avro_schema = _schema_in(
            files[-1] if by_name else max(reversed(files), key=_modified)
        )
    fields = columns_of(schema)
    exact = java_type(spark, T.StructType(fields))
    globs = [escape_glob(str(file)) for file in files]
    wanted = list(names or [field.name for field in fields])
    records = new_object(spark, "AvroFiles").read(
        spark.sparkContext._jsc, configuration(spark), globs, avro_schema, wanted, exact
    )
    rows = DataFrame(spark._jsparkSession.createDataFrame(records, exact), spark)
    return rows.select(
        *(column(field.name).cast(held_type(field.dataType)) for field in fields)
    )


def store_avro(
    rows: DataFrame,
    path: str,
    schema: str,
    *,
    avro_schema: str,
    compression: str | None = None,
    parts: str | None = None,
) -> None:
    """Writes records of `avro_schema`, whose fields take the columns by position.

    `parts` is as in `store`.
    """
    spark = rows.sparkSession
    settings = configuration(spark)
    settings.setBoolean(
        "mapreduce.output.fileoutputformat.compress", compression is not None
    )
    if compression is not None:
        settings.set("avro.output.codec", compression)
    records = to_files(rows, schema, None, to_millis)._jdf.javaRDD()
    with new_output(rows, path, parts=parts) as folder:
        new_object(spark, "AvroFiles").write(
            records, settings, str(folder), avro_schema
        )


def _modified(file: Path) -> int:
    return int(file.files.getFileStatus(file.java).getModificationTime())


def _schema_in(file: Path) -> str:
    avro = jvm(file.spark).org.apache.avro
    stream = file.files.open(file.java)
    try:
        return str(
            avro.file.DataFileStream(stream, avro.generic.GenericDatumReader())
            .getSchema()
            .toString()
        )
    finally:
        stream.close()
