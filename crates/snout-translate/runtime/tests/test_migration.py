"""`translate --verify`, `translate --tests` and `run --engine spark`, on a real Spark."""

from __future__ import annotations

import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

from pig import testing

SHOP = Path(__file__).parents[4] / "examples" / "shop"
SCRIPT = """
%declare DAY `date +%F`
sales = LOAD '$IN' AS (city:chararray, n:int);
rmf precious
large = FILTER sales BY n > 2;
doubled = FOREACH large GENERATE city, n * 2 AS n;
STORE doubled INTO 'precious/$DAY';
"""


def run(snout: str, folder: Path, *words: str, **variables: str) -> subprocess.CompletedProcess[str]:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PYSPARK_PYTHON": sys.executable, "PATH": path, "SPARK_LOCAL_IP": "127.0.0.1"}
    command = [snout, *words]
    return subprocess.run(command, cwd=folder, env=environment | variables, capture_output=True, text=True)


def test_verifying_passes_a_right_job_and_names_the_alias_of_a_wrong_one(snout: str, tmp_path: Path) -> None:
    for name in ("right.pig", "wrong.pig", "precious"):
        (tmp_path / name).write_text(SCRIPT)
    assert run(snout, tmp_path, "translate", ".", "--out", "jobs").returncode == 0
    job = tmp_path / "jobs" / "wrong.py"
    job.write_text(job.read_text().replace("> 2", ">= 2"))
    before = sorted(tmp_path.rglob("*"))

    done = run(snout, tmp_path, "translate", ".", "--out", "jobs", "--verify", "--trust", "--format", "json")
    assert done.returncode == 1, done.stderr
    right, wrong = json.loads(done.stdout)["scripts"]
    assert right["conclusion"] == "no-difference-found" and right["tried"]["made_up_rows"] > 100
    example = wrong["outputs"][0]["example"]
    assert example["parting"] == {"alias": "large", "path": "wrong.pig", "line": 5}
    assert [str(row[1]) for row in example["inputs"][0]["rows"]] == ["2"]
    assert sorted(tmp_path.rglob("*")) == before and (tmp_path / "precious").read_text() == SCRIPT


def test_verifying_says_what_is_missing(snout: str, tmp_path: Path) -> None:
    (tmp_path / "job.pig").write_text(SCRIPT)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    for variables, message in [
        ({"PYSPARK_PYTHON": str(tmp_path / "bare" / "bin" / "python")}, "pip install pyspark"),
        ({"JAVA_HOME": str(tmp_path)}, "has no Java"),
        ({"JAVA_HOME": "", "PATH": ""}, "Java is missing"),
    ]:
        done = run(snout, tmp_path, "translate", "job.pig", "--verify", **variables)
        assert done.returncode == 3 and message in done.stderr


def test_the_exported_tests_pass_and_catch_a_changed_job(
    snout: str, spark: SparkSession, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    shop = shutil.copytree(SHOP, tmp_path / "shop")
    assert run(snout, shop, "translate", "report.pig", "--out", "jobs", "--tests").returncode == 0
    monkeypatch.syspath_prepend(shop / "jobs")
    monkeypatch.setattr(testing, "__file__", str(shop / "jobs" / "pig" / "testing.py"))
    module = runpy.run_path(str(shop / "jobs" / "tests" / "test_report.py"))
    tests = [test for name, test in module.items() if name.startswith("test_")]
    assert len(tests) == 4
    for test in tests:
        test(spark)

    job = shop / "jobs" / "report.py"
    job.write_text(job.read_text().replace('== "paid"', '!= "void"'))
    with pytest.raises(AssertionError, match=r"missing \('Leeds', 1, 20.0\)\n\+ extra +\('Leeds', 1, 119.0\)"):
        tests[0](spark)


def test_given_values_of_every_type_come_back(
    spark: SparkSession, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "job.py").write_text("def main(spark, out):\n    a = missing()\n    a = a.limit(9)\n")
    monkeypatch.setattr(testing, "__file__", str(tmp_path / "pig" / "testing.py"))
    job = testing.Job(spark, "job.py")
    columns = (
        "at struct<epoch_millis: bigint, time_zone: string>, big struct<unscaled_value: decimal(38,0), scale: int>, "
        "bag array<struct<x: float>>, m map<string, int>, t array<string>"
    )
    job.give("a#1", columns, [("2024-03-01T09:30:00.000+05:30", "-1.50", [(0.1,), (None,)], {"k": 1}, ("a", None))])
    row = ("2024-03-01T04:00:00.000Z", "-1.5", [(None,), (0.1,)], {"k": 1}, testing.ANY)
    job.expect("a#2", [row])
    with pytest.raises(AssertionError, match="has other rows"):
        job.expect("a#2", [(*row[:2], [(0.1,), (0.1,)], *row[3:])])


def test_the_spark_engine_runs_a_job_on_the_mapped_samples(snout: str, tmp_path: Path) -> None:
    (tmp_path / "snout.toml").write_text("mappings.'hdfs://warehouse/sales' = 'sample'")
    (tmp_path / "sample").write_text("Leeds\t1\nPorto\t3\n")
    (tmp_path / "select.pig").write_text(SCRIPT + "DUMP doubled;")
    done = run(snout, tmp_path, "run", "--engine", "spark", "select.pig", "-p", "IN=hdfs://warehouse/sales")
    assert (done.returncode, done.stdout) == (0, "(Porto,6)\n"), done.stderr
    assert [part.read_text() for part in tmp_path.glob("precious/*/part-*")] == ["Porto\t6\n"]
