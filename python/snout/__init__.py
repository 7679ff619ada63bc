"""Checks and runs Apache Pig Latin scripts, without Hadoop or Java.

`python -m snout` runs the command line where pip's scripts are not on the PATH.
"""

from typing import TYPE_CHECKING

from snout._api import Result, Session, check, describe, run, translate
from snout._diagnostics import Diagnostic, PigError, PigWarning, SnoutError, UnsupportedError, UsageError
from snout._given import Given
from snout._program import find_snout_bin
from snout._relation import Relation
from snout._schema import Field

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

__all__ = [
    "Diagnostic",
    "Field",
    "Given",
    "PigError",
    "PigWarning",
    "Relation",
    "Result",
    "Session",
    "SnoutError",
    "UnsupportedError",
    "UsageError",
    "check",
    "describe",
    "find_snout_bin",
    "run",
    "translate",
]


def load_ipython_extension(ipython: "InteractiveShell") -> None:
    """`%load_ext snout` calls this."""
    from snout._magic import PigMagics

    ipython.register_magics(PigMagics)
