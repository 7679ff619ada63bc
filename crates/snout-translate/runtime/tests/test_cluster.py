"""A translated job on a standalone cluster of two worker processes, which have neither Pig nor the helpers."""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyspark
import pytest

PROGRAMS = Path(pyspark.__file__).parent / "bin"
EXAMPLES = Path(__file__).parents[4] / "examples"
PATIENCE_SECONDS = 600
SCRIPT = """
REGISTER visits.jar;
REGISTER 'labels.py' USING jython AS labels;
DEFINE section com.example.Section('home');
visits = LOAD 'visits' USING org.apache.pig.piggybank.storage.CSVLoader() AS (path:chararray, agent:chararray);
people = FILTER visits BY NOT com.example.IsRobot(agent);
by_section = GROUP people BY section(path);
counts = FOREACH by_section GENERATE group AS section, COUNT(people) AS visits;
labelled = FOREACH counts GENERATE section, labels.pairs(visits);
loud = STREAM labelled THROUGH `tr a-z A-Z`;
STORE loud INTO 'out';
"""
LABELS = "@outputSchema('label:chararray')\ndef pairs(visits):\n    return '%s pairs' % (visits / 2)\n"


def environment(folder: Path) -> dict[str, str]:
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("PIG_", "PYTHONPATH"))}
    own = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_HOME": str(PROGRAMS.parent), "SPARK_LOCAL_DIRS": str(folder / "local")}
    return {**inherited, **own, "PYSPARK_PYTHON": sys.executable, "SPARK_DAEMON_MEMORY": "256m"}


@contextmanager
def daemon(folder: Path, name: str, words: list[str], ready: str) -> Iterator[str]:
    """Runs a master or worker. Gives the first text in its log that matches `ready`."""
    log = folder / f"{name}.log"
    command = [str(PROGRAMS / "spark-class"), *words[:1], "--host", "127.0.0.1", "--port", "0", "--webui-port", "0"]
    command += ["--properties-file", str(folder / "cluster.conf"), *words[1:]]
    with log.open("w") as output:
        process = subprocess.Popen(
            command, env=environment(folder), stdout=output, stderr=output, start_new_session=True
        )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := re.search(ready, log.read_text())):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield found[0]
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def master(tmp_path: Path) -> Iterator[str]:
    (tmp_path / "cluster.conf").write_text("spark.master.rest.enabled false\n")
    with ExitStack() as running:
        words = ["org.apache.spark.deploy.master.Master"]
        url = running.enter_context(daemon(tmp_path, "master", words, r"spark://127\.0\.0\.1:\d+"))
        for name in ["first", "second"]:
            words = ["org.apache.spark.deploy.worker.Worker", "-c", "1", "-m", "1g", "-d", str(tmp_path / name), url]
            running.enter_context(daemon(tmp_path, name, words, "Successfully registered"))
        yield url


def test_java_and_python_functions_run_on_both_workers(snout: str, master: str, tmp_path: Path) -> None:
    job, classes = tmp_path / "job", tmp_path / "classes"
    (job / "visits").mkdir(parents=True)
    for day in range(4):
        (job / "visits" / str(day)).write_text("/shop/pens,Firefox\n/shop,Safari\n/,Firefox\n/shop,Googlebot\n")
    (job / "visits.pig").write_text(SCRIPT)
    (job / "labels.py").write_text(LABELS)
    sources = map(str, (EXAMPLES / "java").rglob("*.java"))
    subprocess.run(["javac", "-proc:none", "-cp", os.environ["PIG_CLASSPATH"], "-d", classes, *sources], check=True)
    Path(shutil.make_archive(str(classes), "zip", classes)).rename(job / "visits.jar")
    subprocess.run([snout, "translate", "--trust", "--out", "spark", "visits.pig"], cwd=job, check=True)

    settings = {
        "cores.max": "2",
        "scheduler.minRegisteredResourcesRatio": "1",
        "scheduler.maxRegisteredResourcesWaitingTime": f"{PATIENCE_SECONDS}s",
        "executor.memory": "600m",
        "driver.host": "127.0.0.1",
        "ui.enabled": "false",
    }
    command = [str(PROGRAMS / "spark-submit"), "--master", master]
    command += [word for key, value in settings.items() for word in ("--conf", f"spark.{key}={value}")]
    with_pig = {**environment(tmp_path), "PIG_CLASSPATH": os.environ["PIG_CLASSPATH"]}
    subprocess.run([*command, "spark/visits.py"], cwd=job, env=with_pig, check=True, timeout=PATIENCE_SECONDS)

    lines = "".join(part.read_text() for part in (job / "out").glob("part-*")).splitlines()
    assert sorted(lines) == ["HOME\t4 PAIRS", "SHOP\t2 PAIRS"]
    for worker in ["first", "second"]:
        assert "Finished task" in "".join(log.read_text() for log in (tmp_path / worker).rglob("stderr"))
