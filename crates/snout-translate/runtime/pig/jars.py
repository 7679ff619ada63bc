"""Puts jars, and this package's own Java classes, on Spark's class path."""

from __future__ import annotations

import atexit
import os
import pkgutil
import re
import shutil
import tempfile
from glob import glob
from typing import Any
from uuid import uuid4
from zipfile import ZipFile

from pyspark.sql import SparkSession
from pyspark.sql.types import DataType

from .hadoop import Path, jvm

_PIG_CLASS = "org/apache/pig/EvalFunc.class"


def register(spark: SparkSession, path: str) -> None:
    """Gives Spark the jars that a REGISTER names, unless it has jars of those names."""
    if path.startswith("ivy:"):
        _add(spark, path)
        return
    jars = Path.of(spark, path, local="://" not in path).matches()
    if not jars and not _has_jar(spark, os.path.basename(path)):
        raise FileNotFoundError(
            f"{path} does not exist; put it there, or pass it to spark-submit with --jars"
        )
    for jar in jars:
        if not _has_jar(spark, jar.name):
            _add(spark, jar.java.toUri().toString())


def require_pig(spark: SparkSession) -> None:
    """Adds Pig's jars from PIG_CLASSPATH or PIG_HOME, unless Spark has Pig already."""
    if has_resource(spark, _PIG_CLASS):
        return
    patterns = os.environ.get("PIG_CLASSPATH", "").split(os.pathsep)
    if home := os.environ.get("PIG_HOME"):
        patterns += [os.path.join(home, "pig*.jar"), os.path.join(home, "lib", "*.jar")]
    own = {
        _library(jar)
        for jar in glob(
            os.path.join(jvm(spark).System.getenv("SPARK_HOME") or "", "jars", "*")
        )
    }
    for pattern in patterns:
        for jar in sorted(glob(pattern)):
            # Spark's copy of a library comes first, so another would only be sent
            # about.
            if (
                jar.endswith(".jar")
                and not _library(jar).startswith(
                    ("hadoop-", "jython", "jruby", "groovy")
                )
                and _library(jar) not in own
            ):
                own.add(_library(jar))
                register(spark, os.path.abspath(jar))
    if not has_resource(spark, _PIG_CLASS):
        raise RuntimeError(
            "a Java function needs Pig's jars: set PIG_CLASSPATH or PIG_HOME, or use --jars"
        )


def require_sight_of_pig(spark: SparkSession, class_name: str) -> None:
    """A class from spark-submit's `--jars` cannot use the jars that are added later."""
    submitted = _loader(spark).getParent()
    is_submitted = submitted.getResource(class_name.replace(".", "/") + ".class")
    if is_submitted and submitted.getResource(_PIG_CLASS) is None:
        raise RuntimeError(
            f"{class_name} is in a jar of --jars, so Pig's jars must be in --jars too"
        )


def new_object(spark: SparkSession, name: str, *helpers: str) -> Any:
    """An object of a class in this package, which is compiled with its `helpers` if
    need be.
    """
    if not has_resource(spark, f"pig/{name}.class"):
        _compile(spark, [name, *helpers])
    return _loader(spark).loadClass(f"pig.{name}").newInstance()


def java_type(spark: SparkSession, spark_type: DataType) -> Any:
    return spark._jsparkSession.parseDataType(spark_type.json())


def sql_function(
    spark: SparkSession, prefix: str, function: Any, result: DataType
) -> str:
    """Registers a Java object that implements `UDF1`, and gives its new name."""
    name = f"{prefix}_{uuid4().hex[:8]}"
    spark._jsparkSession.udf().register(name, function, java_type(spark, result))
    return name


def has_resource(spark: SparkSession, name: str) -> bool:
    return _loader(spark).getResource(name) is not None


def _compile(spark: SparkSession, names: list[str]) -> None:
    """Uses Janino, the compiler inside Spark, so that no JDK is needed."""
    java = jvm(spark)
    compiler, resources = (
        java.org.codehaus.janino.Compiler(),
        java.org.codehaus.commons.compiler.util.resource,
    )
    sources = spark.sparkContext._gateway.new_array(resources.Resource, len(names))  # type: ignore[union-attr]
    for index, name in enumerate(names):
        text = pkgutil.get_data(__package__, f"{name}.java") or b""
        sources[index] = resources.StringResource(f"pig/{name}.java", text.decode())
    classes = java.java.util.HashMap()
    compiler.setIClassLoader(
        java.org.codehaus.janino.ClassLoaderIClassLoader(_loader(spark))
    )
    compiler.setClassFileFinder(resources.ResourceFinder.EMPTY_RESOURCE_FINDER)
    compiler.setClassFileCreator(resources.MapResourceCreator(classes))
    compiler.compile(sources)
    # The workers fetch the jar from here for as long as the job runs.
    folder = tempfile.mkdtemp(prefix="pig-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    path = os.path.join(folder, f"pig-{names[0]}.jar")
    with ZipFile(path, "w") as jar:
        for entry in classes:
            jar.writestr(entry, bytes(classes[entry]))
    register(spark, path)


def _add(spark: SparkSession, uri: str) -> None:
    spark._jsparkSession.sessionState().resourceLoader().addJar(uri)


def _has_jar(spark: SparkSession, name: str) -> bool:
    return f"/{name}\n" in spark.sparkContext._jsc.sc().listJars().mkString(
        "", "\n", "\n"
    )


def _loader(spark: SparkSession) -> Any:
    return spark._jsparkSession.sharedState().jarClassLoader()


def _library(jar: str) -> str:
    """The name of a jar without its version."""
    return re.split(r"-\d", os.path.basename(jar))[0]
