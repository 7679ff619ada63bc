"""Spark SQL for the fields of a line, which every loader of text needs.

It is text because a `Column` takes several calls into the JVM for each operator, and
because PySpark 3.5 has `try_cast` only in SQL. Values enter it only through `literal`.
"""

from __future__ import annotations

from collections.abc import Callable

from .casts import JAVA_DOUBLE, LONG_PADDING


def literal(value: str | bytes) -> str:
    """A string constant, in a form that no character or setting can change."""
    content = value.encode() if isinstance(value, str) else value
    return f"cast(x'{content.hex()}' as string)"


def matches(text: str, pattern: str) -> str:
    return f"({text} rlike {literal(pattern)})"


def replaced(text: str, pattern: str, replacement: str = "") -> str:
    return f"regexp_replace({text}, {literal(pattern)}, {literal(replacement)})"


def as_utf8(text: str) -> str:
    """The text with U+FFFD for the bytes that are not UTF-8, as Java reads it."""
    # Spark splits a Java string. Into at most one part, that takes no search.
    return f"split({text}, ',', 1)[0]"


def _parsed(text: str, spark_type: str = "double") -> str:
    return f"if({matches(text, JAVA_DOUBLE)}, try_cast({text} as {spark_type}), null)"


def _starts_with_digit(text: str) -> str:
    return f"({text} >= '0' and {text} < ':' or {text} >= '-0' and {text} < '-:')"


def _whole_number(text: str, spark_type: str) -> str:
    """Spark's cast, where it agrees with Pig's, or else null.

    A fraction would cost Spark an exception, and only Spark trims DEL.
    """
    is_odd = f"contains({text}, '.') or contains({text}, {literal(chr(0x7F))})"
    is_plain = f"{_starts_with_digit(text)} and not ({is_odd})"
    return f"if({is_plain}, try_cast({text} as {spark_type}), null)"


def _to_int(text: str) -> str:
    return f"coalesce({_whole_number(text, 'int')}, try_cast({_parsed(text)} as int))"


def _to_long(text: str) -> str:
    bare = replaced(text, LONG_PADDING)
    is_whole = matches(text, r"\A[\x00- ]*+-?+\d++[lL]?+[\x00- ]*+\z")
    exact = f"if({is_whole}, try_cast({bare} as bigint), null)"
    rounded = f"try_cast({_parsed(bare)} as bigint)"
    return f"coalesce({_whole_number(text, 'bigint')}, {exact}, {rounded})"


def _to_float(text: str) -> str:
    plain = f"if({_starts_with_digit(text)}, try_cast({text} as float), null)"
    bare = replaced(text, r"[fF]\z")
    return f"coalesce({plain}, {_parsed(bare, 'float')})"


def _to_double(text: str) -> str:
    # Spark also reads words such as `inf`.
    is_number = f"{_starts_with_digit(text)} or {matches(text, JAVA_DOUBLE)}"
    return f"if({is_number}, try_cast({text} as double), null)"


def _to_boolean(text: str) -> str:
    is_word = matches(text, r"\A(?i:true|false)\z")
    return f"if({is_word}, try_cast({text} as boolean), null)"


#: By the name of a type, the cast of a bytearray. Each agrees with that in `casts`.
CASTS: dict[str, Callable[[str], str]] = {
    "binary": str,
    "string": str,
    "boolean": _to_boolean,
    "int": _to_int,
    "bigint": _to_long,
    "float": _to_float,
    "double": _to_double,
}
