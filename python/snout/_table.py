"""Rows as a table in a notebook."""

from html import escape
from typing import Sequence

# Without these classes, Jupyter typesets the text between two dollar signs as a formula.
_NO_FORMULAS = "tex2jax_ignore mathjax_ignore"


def html_table(headings: Sequence[str], rows: Sequence[Sequence[str]], remark: str) -> str:
    body = "".join(_html_row("td", row) for row in rows)
    table = f"<table><thead>{_html_row('th', headings)}</thead><tbody>{body}</tbody></table>"
    return f'<div class="{_NO_FORMULAS}">{table}<p>{escape(remark)}</p></div>'


def _html_row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
