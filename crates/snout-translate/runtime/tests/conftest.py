"""One Spark session for all the tests. ANSI=false turns its ANSI mode off."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

import pig

SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.log.level": "OFF",
    "spark.sql.ansi.enabled": os.environ.get("ANSI", "true"),
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.shuffle.partitions": "2",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


@pytest.fixture(scope="session")
def spark(tmp_path_factory: pytest.TempPathFactory) -> Iterator[SparkSession]:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {**SETTINGS, "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse"))}
    session = SparkSession.builder.master("local[2]").config(map=dict(settings)).getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def folder(spark: SparkSession, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Path]:
    """An empty folder, in which relative paths start."""
    monkeypatch.chdir(tmp_path)
    pig.cd(spark, str(tmp_path))
    yield tmp_path
    pig.cd(spark)


@pytest.fixture(scope="session")
def snout() -> str:
    """The program under test: SNOUT, or else the debug build."""
    return os.environ.get("SNOUT", str(Path(__file__).parents[4] / "target" / "debug" / "snout"))
