"""One local Spark session for all the tests.

This file also makes pytest put its folder, and so the jobs, on Python's path.
"""

import os
import sys
from collections.abc import Iterator

import pytest
from pyspark.sql import SparkSession


@pytest.fixture(scope="session")
def spark() -> Iterator[SparkSession]:
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    builder = SparkSession.builder.master("local[1]")
    builder.config("spark.sql.session.timeZone", "UTC")
    builder.config("spark.sql.shuffle.partitions", "1")
    builder.config("spark.ui.enabled", "false")
    builder.config("spark.ui.showConsoleProgress", "false")
    session = builder.getOrCreate()
    yield session
    session.stop()
