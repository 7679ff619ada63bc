"""The rows of one alias."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Iterator

from snout import _frames
from snout._schema import UNTYPED, Field, column_names, read_fields
from snout._table import html_table
from snout._values import Row, read_row

if TYPE_CHECKING:
    import pandas
    import polars

_SHOWN_ROWS = 20


@dataclass(frozen=True, repr=False)
class Relation:
    """Rows as tuples of Python values. Their order is defined only after an ORDER."""

    alias: str
    fields: tuple[Field, ...] | None
    """`None` where Pig knows no schema."""
    rows: list[Row]

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __getitem__(self, index: int) -> Row:
        return self.rows[index]

    def __repr__(self) -> str:
        return f"<Relation {self.alias}({', '.join(self.columns)}), {len(self)} rows>"

    def _repr_html_(self) -> str:
        cells = [["null" if cell is None else str(cell) for cell in row] for row in self.rows[:_SHOWN_ROWS]]
        return html_table(self.columns, cells, f"{len(cells):,} of {len(self):,} rows.")

    @property
    def columns(self) -> list[str]:
        """The names of the columns. One without a name is called by its position, such as `$0`."""
        return column_names(self._all_fields())

    def to_dicts(self) -> list[dict[str, Any]]:
        names = self.columns
        return [dict(zip(names, row + (None,) * (len(names) - len(row)))) for row in self.rows]

    def to_pandas(self) -> pandas.DataFrame:
        return _frames.to_pandas(self._by_column())

    def to_polars(self) -> polars.DataFrame:
        return _frames.to_polars(self._by_column())

    def _all_fields(self) -> list[Field]:
        """Rows may be longer than their schema, and need not have one."""
        fields = list(self.fields or ())
        return fields + [UNTYPED] * (max(map(len, self.rows), default=0) - len(fields))

    def _by_column(self) -> list[_frames.Column]:
        fields, columns = self._all_fields(), []
        for at, name in enumerate(column_names(fields)):
            values = [row[at] if at < len(row) else None for row in self.rows]
            columns.append(_frames.Column(name, fields[at], values))
        return columns


def read_relation(event: dict[str, Any]) -> Relation:
    return Relation(event["alias"], read_fields(event["fields"]), [read_row(row) for row in event["rows"]])
