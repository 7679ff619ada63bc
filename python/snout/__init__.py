"""The `snout` program, for Apache Pig Latin. `python -m snout` runs it where pip's scripts are not on the PATH."""

from importlib.metadata import files


def find_snout_bin() -> str:
    """The path of the program that was installed with this package."""
    for file in files("snout") or []:
        if file.name in ("snout", "snout.exe") and file.locate().is_file():
            return str(file.locate().resolve())
    raise FileNotFoundError("the snout program is not where pip recorded it; install the wheel again")
