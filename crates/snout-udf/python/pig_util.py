"""What a function that is registered with streaming_python may import. It runs on Python 2.7 and 3."""

import logging

MYPY = False
if MYPY:
    from typing import Callable, TypeVar

    F = TypeVar("F")


def outputSchema(schema):
    # type: (str) -> Callable[[F], F]
    """Marks a function. Its schema is read from the file's text, not from here."""
    return lambda function: function


class udf_logging(object):
    """Chooses how much of what a function logs is shown."""

    udf_log_level = logging.INFO

    @classmethod
    def _set(cls, level):
        # type: (int) -> None
        cls.udf_log_level = level
        logging.getLogger().setLevel(level)

    @classmethod
    def set_log_level_error(cls):
        # type: () -> None
        cls._set(logging.ERROR)

    @classmethod
    def set_log_level_warn(cls):
        # type: () -> None
        cls._set(logging.WARNING)

    @classmethod
    def set_log_level_info(cls):
        # type: () -> None
        cls._set(logging.INFO)

    @classmethod
    def set_log_level_debug(cls):
        # type: () -> None
        cls._set(logging.DEBUG)
