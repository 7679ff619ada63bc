"""Pig's flags, as a job reads them."""

from __future__ import annotations

import sys
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

import pig


def started_with(monkeypatch: pytest.MonkeyPatch, *flags: str) -> tuple[str, int, float]:
    seen = []

    def main(spark: SparkSession, out_dir: str, least: int = 3, share: float = 0.5) -> None:
        seen.append((out_dir, least, share))

    monkeypatch.setattr(sys, "argv", ["job.py", *flags])
    pig.run(main, bound={"KEY": "city"})
    return seen[0]


def test_flags_become_typed_arguments(spark: SparkSession, monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    file = tmp_path / "job.params"
    file.write_text("# defaults\nBASE = 'my data'\nLEAST=1\n")
    flags = ["-p", "LEAST=7", "-m", str(file), "-param", "outDir=$BASE/x", "-p", "KEY=city", "-p", "share=`echo 1.5`"]
    assert started_with(monkeypatch, *flags) == ("my data/x", 7, 1.5)


@pytest.mark.parametrize(
    ("flag", "reason"),
    [
        ("KEY=day", "was translated for KEY=city"),
        ("LEAST=1.5", "must be an int"),
        ("SHARE=1", "must be a double"),
        (r"OUT_DIR=a\tb", "has a backslash"),
        ("OTHER=1", "out_dir has no value"),
    ],
)
def test_a_value_that_would_change_the_job_is_rejected(
    monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str], flag: str, reason: str
) -> None:
    with pytest.raises(SystemExit):
        started_with(monkeypatch, "-p", flag)
    assert reason in capsys.readouterr().err
