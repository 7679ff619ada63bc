"""Runs notebooks on a real Jupyter kernel."""

from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbformat import v4


def outputs_of(notebook: Any) -> list[list[Any]]:
    NotebookClient(notebook, kernel_name="python3", timeout=300).execute()
    return [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]


def shown_text(outputs: list[Any]) -> str:
    texts = [
        output.get("text") or output.get("data", {}).get("text/plain") or "\n".join(output.traceback)
        for output in outputs
    ]
    return "".join(texts)


def test_the_example_shows_what_it_has_saved(shop: Path) -> None:
    notebook = nbformat.read(shop / "explore.ipynb", as_version=4)
    saved = [shown_text(cell.outputs) for cell in notebook.cells if cell.cell_type == "code"]
    assert [shown_text(outputs) for outputs in outputs_of(notebook)] == saved
    assert any("Porto" in text for text in saved)


def test_cells_show_tables_and_mistakes(folder: Path) -> None:
    (folder / "in").write_text("<script>x</script> & $a$\n" * 101)
    macro = "%%pig\nDEFINE first(rows) RETURNS few { $few = LIMIT $rows {}; };\nb = first(a);"
    sources = [
        "%load_ext snout",
        "%%pig\na = LOAD 'in' AS (line:chararray);",
        "%%pig\na = FOREACH a GENERATE lime;",
        "%%pig\nDUMP a",
        "rows = %pig a\nlen(rows)",
        macro.replace("{}", "1"),
        "%pig_reset",
        "%%pig\nDUMP a",
    ]
    cells = [v4.new_code_cell(source, metadata={"tags": ["raises-exception"]}) for source in sources]
    _, loaded, mistake, dumped, counted, called, _, forgotten = outputs_of(v4.new_notebook(cells=cells))
    assert loaded == called == []
    assert shown_text(mistake).startswith("error[unknown-field]: ")
    assert "^^^^ help: write `line`" in shown_text(mistake)
    html = dumped[0].data["text/html"]
    assert html.count("<td>&lt;script&gt;x&lt;/script&gt; &amp; $a$</td>") == 100
    assert "Only the first 100 rows." in html
    assert shown_text(counted) == "101"
    assert forgotten[0].ename == "PigError"
