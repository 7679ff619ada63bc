"""These tests use the installed wheel. scripts/test-python runs them."""

import shutil
from pathlib import Path

import pytest

pytest_plugins = ["pytester"]


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """Each test starts in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def repository() -> Path:
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def shop(folder: Path, repository: Path) -> Path:
    """Fills the working folder with the shop example."""
    shutil.copytree(repository / "examples/shop", folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("out"))
    return folder
