"""Lets pytest collect the tests in `*.pigtest.toml` files. `snout test` runs each of them."""

from __future__ import annotations

import subprocess
from pathlib import Path
from typing import Iterator

import pytest

from snout._program import find_snout_bin

_HELP = "collect the tests of Pig scripts in *.pigtest.toml files"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("snout").addoption("--pigtest", action="store_true", help=_HELP)
    parser.addini("pigtest", _HELP, type="bool", default=False)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    is_on = parent.config.getoption("pigtest") or parent.config.getini("pigtest")
    if is_on and file_path.name.lower().endswith(".pigtest.toml"):
        return PigFixture.from_parent(parent, path=file_path)
    return None


class PigFixture(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        listing = _snout_test(self.config, "--list", str(self.path))
        if listing.returncode != 0:
            raise self.CollectError(listing.stderr.strip())
        for line in listing.stdout.split("\n")[:-1]:
            yield PigTest.from_parent(self, name=line.partition("::")[2])


class PigTest(pytest.Item):
    def runtest(self) -> None:
        done = _snout_test(self.config, "--quiet", f"{self.path}::{self.name}")
        report = (done.stdout + done.stderr).strip()
        if done.returncode != 0:
            pytest.fail(report, pytrace=False)
        # Before its summary, the report of a test that passes has only warnings.
        if warnings := report.rpartition("\n")[0].strip():
            self.warn(pytest.PytestWarning(warnings))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _snout_test(config: pytest.Config, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [find_snout_bin(), "test", *arguments],
        cwd=config.invocation_params.dir,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
