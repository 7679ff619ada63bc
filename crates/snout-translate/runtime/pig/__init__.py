"""Pig's meanings on Spark, for the jobs that `snout translate` writes."""

from .job import run

__all__ = [
    "run",
]
