"""Finds the program that the wheel installed."""

from functools import lru_cache
from importlib.metadata import files
from pathlib import Path


@lru_cache(maxsize=None)
def find_snout_bin() -> str:
    """The path of the program that was installed with this package."""
    for path in (Path(file.locate()) for file in files("snout") or []):
        if path.name in ("snout", "snout.exe") and path.is_file():
            return str(path.resolve())
    raise FileNotFoundError("the snout program is not where pip recorded it; install the wheel again")
