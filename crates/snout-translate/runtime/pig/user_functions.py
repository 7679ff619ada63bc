"""The functions that a script registers, as functions of Spark's columns.

`takes` has the arguments as DESCRIBE prints them, with `*` for an array of any number
of bytearrays. `returns` is Spark's text for a type, in which `binary` is a bytearray.
"""

from __future__ import annotations

import importlib.util
import pkgutil
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pyspark import cloudpickle
from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from . import python2, python_task, python_values
from .hadoop import configuration
from .jars import java_type, new_object, require_pig, require_sight_of_pig, sql_function
from .schema_file import Field, parse_schema
from .types import BIGDECIMAL, BIGINTEGER, DATETIME, data_type, held_type

# The workers need not have this package.
for module in (python2, python_task, python_values):
    cloudpickle.register_pickle_by_value(module)  # type: ignore[no-untyped-call]

_SIMPLE_TYPES: dict[str, T.DataType] = {
    "boolean": T.BooleanType(),
    "int": T.IntegerType(),
    "long": T.LongType(),
    "float": T.FloatType(),
    "double": T.DoubleType(),
    "chararray": T.StringType(),
    "datetime": DATETIME,
    "biginteger": BIGINTEGER,
    "bigdecimal": BIGDECIMAL,
}


class JavaFunction:
    """An EvalFunc or FilterFunc, made with the constructor's `options`.

    Spark needs the function's jar, from `register`, and Pig's own jars. The function
    finds `properties` in its job's configuration.
    """

    def __init__(
        self,
        name: str,
        *options: str,
        takes: str = "",
        returns: str,
        properties: Mapping[str, str] | None = None,
    ) -> None:
        self.name, self.options, self.properties = name, options, properties or {}
        self.takes, self.returns = parse_schema(takes), returns

    def __call__(self, *arguments: Column | str) -> Column:
        spark = SparkSession.active()
        require_sight_of_pig(spark, self.name)
        require_pig(spark)
        settings = configuration(spark)
        for key, value in self.properties.items():
            settings.set(key, value)
        result = data_type(self.returns)
        zone = spark.conf.get("spark.sql.session.timeZone")
        function = new_object(spark, "PigFunction", "PigValues")
        for file in function.plan(
            self.name,
            list(self.options),
            _listed(self.takes),
            java_type(spark, result),
            settings,
            zone,
        ):
            spark.sparkContext.addFile(file)
        class_name = self.name.rpartition(".")[2].replace("$", "_")
        name = sql_function(spark, class_name, function, result)
        return F.call_function(name, _row(arguments, self.takes)).cast(
            held_type(result)
        )


class PythonFunction:
    """A function in a folder beside the job, named as `folder.module.function`.

    Arguments and results are converted as by Pig's `engine`. With `python=2`, the file
    runs with Python 2's meanings of `/`, `<`, `round`, `str` and so on.
    """

    def __init__(
        self,
        name: str,
        *,
        takes: str = "",
        returns: str,
        engine: Literal["jython", "streaming_python"] = "jython",
        python: Literal[2, 3] = 2,
    ) -> None:
        self.name, self.takes, self.returns = name, parse_schema(takes), returns
        self.is_jython, self.is_python2 = engine == "jython", python == 2

    def __call__(self, *arguments: Column | str) -> Column:
        folder, module, function = self.name.rsplit(".", 2)
        result = data_type(self.returns)
        spreads = [field.type == "*" for field in self.takes]
        program = python_task.Program(_sources(folder), self.is_python2)
        values = python_values.Values(self.is_jython, self.is_python2)
        task = python_task.Call(
            program, module, function, values, _row_type(self.takes), spreads, result
        )
        reply_type = T.StructType().add("value", result).add("error", T.StringType())
        reply = F.udf(task, reply_type, useArrow=False)(_row(arguments, self.takes))
        # Spark calls a Python function even in a branch that is not taken, so its error
        # must wait.
        value = F.when(reply["error"].isNull(), reply["value"]).otherwise(
            F.raise_error(reply["error"])
        )
        return value.cast(held_type(result))


def _row(arguments: Sequence[Column | str], fields: Sequence[Field]) -> Column:
    return F.struct(*arguments).cast(_row_type(fields))


def _row_type(fields: Sequence[Field]) -> T.StructType:
    return T.StructType(
        [
            T.StructField(f"_{index}", _type_of(field))
            for index, field in enumerate(fields)
        ]
    )


def _type_of(field: Field) -> T.DataType:
    if field.type in ("tuple", "*"):
        return _row_type(field.inner) if field.inner else T.ArrayType(T.BinaryType())
    if field.type == "bag":
        return T.ArrayType(
            _type_of(field.inner[0] if field.inner else Field(None, "tuple"))
        )
    if field.type == "map":
        return T.MapType(
            T.StringType(), _type_of(field.inner[0]) if field.inner else T.BinaryType()
        )
    return _SIMPLE_TYPES.get(field.type, T.BinaryType())


def _listed(fields: Sequence[Field]) -> list[list[Any]]:
    return [[field.name, field.code, _listed(field.inner)] for field in fields]


def _sources(folder: str) -> dict[str, str]:
    """The text of each module in a folder on Python's path."""
    package = importlib.util.find_spec(folder)
    if package is None:
        raise ModuleNotFoundError(
            f"the folder {folder} must be beside the job, or in its --py-files"
        )
    sources = {}
    for found in pkgutil.iter_modules(package.submodule_search_locations):
        name = f"{folder}.{found.name}"
        spec: Any = importlib.util.find_spec(name)
        sources[found.name] = spec.loader.get_source(name) or ""
    return sources
