"""The columns of a relation."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any, Sequence


@dataclass(frozen=True)
class Field:
    """A column. `type` is one of Pig's types, such as "int" or "bag", or else "unseen" or "unseen-columns"."""

    name: str | None
    type: str
    fields: tuple[Field, ...] | None = None
    """The fields of a tuple, or of a bag's tuples, if they are known."""
    values: Field | None = None
    """The type of a map's values, if it is known."""


UNTYPED = Field(None, "bytearray")


def read_fields(listed: list[dict[str, Any]] | None) -> tuple[Field, ...] | None:
    return None if listed is None else tuple(map(_read_field, listed))


def _read_field(listed: dict[str, Any]) -> Field:
    values = _read_field(listed["values"]) if "values" in listed else None
    return Field(listed.get("name"), listed["type"], read_fields(listed.get("fields")), values)


def column_names(fields: Sequence[Field]) -> list[str]:
    """A column without a name of its own is known by its position, such as `$0`."""
    uses = Counter(field.name for field in fields)
    return [field.name if field.name and uses[field.name] == 1 else f"${at}" for at, field in enumerate(fields)]
