"""The `%%pig` cell and its line magics."""

from __future__ import annotations

import shutil
import sys
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import Magics, line_cell_magic, line_magic, magics_class
from IPython.display import display

from snout._api import Session
from snout._bridge import Event
from snout._diagnostics import read_diagnostics
from snout._relation import Relation
from snout._table import html_table

_DUMPED_ROWS = 100


@magics_class
class PigMagics(Magics):
    _session: Session | None = None

    @line_cell_magic
    def pig(self, line: str, cell: str | None = None) -> Relation | None:
        """`%%pig` runs Pig Latin statements, whose aliases last. `rows = %pig ALIAS` gives an alias's rows."""
        if cell is None:
            return self._fetch(line)
        if line.strip():
            raise UsageError("%%pig takes no arguments; start the statements on the next line")
        table = {"rows": _DUMPED_ROWS, "width": shutil.get_terminal_size((120, 0)).columns}
        self._open_session()._enter(cell, _show, table)
        return None

    @line_magic
    def pig_reset(self, line: str) -> None:
        """Forgets all aliases, macros, parameters and properties."""
        if self._session is not None:
            self._session.close()

    def _fetch(self, line: str) -> Relation:
        words = line.split()
        if len(words) != 1:
            raise UsageError("%pig takes one alias; statements go in a %%pig cell")
        return self._open_session()[words[0]]

    def _open_session(self) -> Session:
        if self._session is None or not self._session._bridge.close.alive:
            self._session = Session()
        return self._session


def _show(event: Event) -> None:
    if event["event"] == "printed":
        print(event["text"], end="")
    elif event["event"] == "diagnostics":
        for found in read_diagnostics(event):
            print(found.concise, file=sys.stderr)
    elif event["event"] == "stored":
        print(f"Stored {_counted(event['rows'])} in {event['path']}.")
    elif event["event"] == "table":
        display(_table_formats(event), raw=True)


def _table_formats(table: dict[str, Any]) -> dict[str, str]:
    remark = f"{_counted(len(table['cells']))}."
    if table["has_more"]:
        remark = f"Only the first {remark} `%pig ALIAS` returns all of them."
    return {"text/plain": table["text"].rstrip(), "text/html": html_table(table["headings"], table["cells"], remark)}


def _counted(rows: int) -> str:
    return "1 row" if rows == 1 else f"{rows:,} rows"
