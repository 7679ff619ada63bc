"""Writes given rows as a fixture, so that snout reads them as it reads a test's."""

from __future__ import annotations

import json
import numbers
import os
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, Iterable, Mapping, Union

Rows = Union[Iterable[Any], str, "os.PathLike[str]"]


@dataclass(frozen=True)
class Given:
    """Rows with their columns, such as "id:int, name:chararray", for a relation whose own columns snout cannot see."""

    rows: Rows
    schema: str | None = None


def fixture(script: str, given: Mapping[str, Rows | Given]) -> str:
    lines = [f"script = {_string(script)}"]
    for alias, relation in given.items():
        if not isinstance(relation, Given):
            relation = Given(relation)
        lines.append(f"[given.{_string(alias)}]")
        if relation.schema is not None:
            lines.append(f"schema = {_string(relation.schema)}")
        if isinstance(relation.rows, (str, os.PathLike)):
            lines.append(f"file = {_string(os.path.abspath(relation.rows))}")
        else:
            lines += ["rows = [", *(f"  {_value(row)}," for row in _plain_rows(relation.rows)), "]"]
    # A fixture must have a test, though this one is never run.
    return "\n".join([*lines, "[[test]]\n"])


def _plain_rows(rows: Any) -> Iterable[Any]:
    """Iterating over a frame or a dict would give its columns."""
    if isinstance(rows, (Mapping, bytes)):
        raise TypeError(f"given rows must be a sequence of rows or a frame, not {type(rows).__name__}")
    plain: Iterable[Any] = rows
    if hasattr(rows, "to_dicts"):
        plain = rows.to_dicts()
    elif hasattr(rows, "itertuples"):
        plain = rows.astype(object).where(rows.notna(), None).to_dict("records")
    return plain


def _value(value: object) -> str:
    if value is None:
        return "{}"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, float):
        return repr(float(value))
    if isinstance(value, Decimal):
        return str(value).lower() if value.is_finite() else repr(float(value))
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, (bytes, bytearray)):
        return f'{{ as = "hex", value = "{value.hex()}" }}'
    if isinstance(value, Mapping):
        return _table(value)
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(_value, value))}]"
    # NumPy's scalars and arrays.
    if hasattr(value, "tolist"):
        return _value(value.tolist())
    raise TypeError(f"Pig has no type for the {type(value).__name__} {value!r}")


def _table(entries: Mapping[Any, object]) -> str:
    pairs = ", ".join(f"{_string(str(key))} = {_value(value)}" for key, value in entries.items())
    # In a fixture these two tables would mean null, and a value of a named type.
    if set(entries) in (set(), {"as", "value"}):
        return f'{{ as = "map", value = {{ {pairs} }} }}'
    return f"{{ {pairs} }}"


def _string(text: str) -> str:
    """JSON's escapes are TOML's too, but TOML also forbids a raw DEL."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
