"""The `snout` program, for Apache Pig Latin. `python -m snout` runs it where pip's scripts are not on the PATH."""

from importlib.metadata import files
from pathlib import Path


def find_snout_bin() -> str:
    """The path of the program that was installed with this package."""
    for path in (Path(file.locate()) for file in files("snout") or []):
        if path.name in ("snout", "snout.exe") and path.is_file():
            return str(path.resolve())
    raise FileNotFoundError("the snout program is not where pip recorded it; install the wheel again")
