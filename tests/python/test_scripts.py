import gc
import os
import pickle
import signal
import threading
import time
from pathlib import Path

import pytest

import snout
from snout import Field

SALES = "sales = LOAD 'sales.tsv' AS (shop:chararray, price:double);\n"
TOTALS = SALES + "totals = FOREACH (GROUP sales BY shop) GENERATE group AS shop, SUM(sales.price) AS total;\n"


@pytest.fixture(autouse=True)
def sales(folder: Path) -> None:
    (folder / "sales.tsv").write_text("north\t2.5\nnorth\t4\nsouth\t3\n")


def test_check_returns_diagnostics_with_their_places() -> None:
    (found,) = snout.check(text=SALES + "b = FOREACH sales GENERATE prise;\nDUMP b;")[:1]
    assert (found.severity, found.code, found.pig_error) == ("error", "unknown-field", 1025)
    assert (found.line, found.column, found.end_column) == (2, 28, 33)
    assert "^^^^^ help: write `price`" in str(found)


def test_check_takes_a_folder_and_runs_no_code(folder: Path) -> None:
    (folder / "a.pig").write_text("%declare X `touch ran`\nDUMP nothing;")
    assert [found.path for found in snout.check(folder) if found.severity == "error"] == ["a.pig"]
    assert not (folder / "ran").exists()


def test_translate_gives_the_files_of_a_job() -> None:
    with pytest.warns(snout.PigWarning, match="LIMIT"):
        files = snout.translate(text=SALES + "few = LIMIT sales $N; DUMP few;", params={"N": 2})
    assert next(iter(files)) == "job.py" and "few = sales.limit(n)" in files["job.py"] and "pig/job.py" in files
    with pytest.raises(snout.UnsupportedError, match="BinStorage"):
        snout.translate(text=SALES + "STORE sales INTO 'out' USING BinStorage();")


def test_describe_gives_nested_fields() -> None:
    schemas = snout.describe(text=SALES + "g = GROUP sales ALL; raw = LOAD 'x';")
    columns = (Field("shop", "chararray"), Field("price", "double"))
    assert schemas == {
        "sales": columns,
        "g": (Field("group", "chararray"), Field("sales", "bag", columns)),
        "raw": None,
    }


def test_run_stores_prints_and_keeps_its_aliases(folder: Path) -> None:
    script = TOTALS + "big = FILTER totals BY total > $MIN; DUMP big; STORE totals INTO 'out';"
    result = snout.run(text=script, params={"MIN": 5})
    assert (result.output, result.stored) == ("(north,6.5)\n", {"out": 2})
    assert sorted(result["totals"]) == [("north", 6.5), ("south", 3.0)]
    assert result["big"].to_dicts() == [{"shop": "north", "total": 6.5}]
    assert (folder / "out/_SUCCESS").exists()
    with pytest.raises(snout.PigError, match="already exists"):
        snout.run(text=script, params={"MIN": 5})
    assert snout.run(text=script, params={"MIN": 5}, overwrite=True).stored == {"out": 2}


def test_a_parameter_stays_text(folder: Path) -> None:
    value = "`touch ran` $HOME é"
    result = snout.run(text=SALES + "b = FOREACH sales GENERATE '$V';", params={"V": value})
    assert result["b"][0] == (value,)
    assert not (folder / "ran").exists()


def test_a_script_has_its_projects_settings(shop: Path) -> None:
    with pytest.warns(snout.PigWarning, match="two"):
        result = snout.run("report.pig")
    assert result["ranked"][0] == ("Porto", 2, 161.0)


def test_given_rows_need_no_input_and_change_no_file(folder: Path) -> None:
    (folder / "out").mkdir()
    (folder / "out/part-r-00000").write_text("real\n")
    script = TOTALS.replace("sales.tsv", "$INPUT") + "rmf out\nSTORE totals INTO 'out';\nagain = LOAD 'out';"
    result = snout.run(text=script, given={"sales": [("east", 1), {"shop": "east", "price": 2.5}]})
    assert result["totals"].rows == [("east", 3.5)]
    assert result["again"].rows == [(b"east", b"3.5")]
    assert (folder / "out/part-r-00000").read_text() == "real\n"


def test_given_rows_can_bring_a_schema_or_come_from_a_file() -> None:
    script = "a = LOAD 'db.t' USING com.example.Loader(); b = FOREACH a GENERATE n + 1;"
    assert snout.run(text=script, given={"a": snout.Given([1], schema="n:int")})["b"].rows == [(2,)]
    assert len(snout.run(text=TOTALS, given={"sales": Path("sales.tsv")})["totals"]) == 2


def test_a_given_row_that_does_not_fit_is_shown() -> None:
    with pytest.raises(snout.PigError, match=r'(?s)in `price`.*\["east", "dear"\]') as raised:
        snout.run(text=TOTALS, given={"sales": [("east", "dear")]})
    assert raised.value.diagnostics[0].code == "bad-row"
    with pytest.raises(snout.PigError, match="no alias or LOAD path `sale`"):
        snout.run(text=TOTALS, given={"sale": []})


def test_each_kind_of_error_has_its_exception(folder: Path) -> None:
    with pytest.raises(snout.PigError) as raised:
        snout.describe(text=SALES + "b = FILTER sales BY prise > 1;")
    assert pickle.loads(pickle.dumps(raised.value)).diagnostics[0].code == "unknown-field"
    with pytest.raises(snout.UnsupportedError):
        snout.run(text="kill job_1")
    with pytest.raises(snout.UsageError, match="gone.pig"):
        snout.run("gone.pig")
    with pytest.raises(snout.UsageError, match="9.9"):
        snout.check(text="", pig_version="9.9")
    with pytest.raises(TypeError, match="text="):
        snout.run(SALES)
    (folder / "snout.toml").write_text("nonsense = 1")
    with pytest.raises(snout.UsageError, match="nonsense"):
        snout.check(text=SALES)


@pytest.mark.parametrize("given", [None, {}])
def test_an_unknown_alias_is_a_usage_error(given: dict[str, list[object]] | None) -> None:
    result = snout.run(text=TOTALS, given=given)
    with pytest.raises(snout.UsageError, match="`totals`"):
        result["total"]
    assert len(result["totals"]) == 2


def test_a_session_keeps_its_aliases_through_a_mistake() -> None:
    with snout.Session() as session:
        assert session.execute("grunt> " + SALES + "DESCRIBE sales") == "sales: {shop: chararray,price: double}\n"
        with pytest.raises(snout.PigError, match="prise"):
            session.execute("few = LIMIT sales 1; sales = FOREACH sales GENERATE prise; never = LIMIT sales 1;")
        assert session.execute("aliases") == "aliases: [sales, few]\n"
        assert session["few"].rows == [("north", 2.5)]
    with pytest.raises(snout.UsageError, match="closed"):
        session["few"]


def test_what_commands_print_does_not_disturb_the_answers(capsys: pytest.CaptureFixture[str]) -> None:
    result = snout.run(text=SALES + "sh printf half-a-line\nsh echo complaint >&2\n")
    assert result.output == "half-a-line"
    assert capsys.readouterr().err == "complaint\n"
    assert len(result["sales"]) == 3


def test_an_interrupt_stops_the_statement_and_keeps_the_session(folder: Path) -> None:
    def interrupt_once_started() -> None:
        while not (folder / "started").exists():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    # Polars has this effect on the process that imports it.
    signal.siginterrupt(signal.SIGINT, False)
    session = snout.Session()
    threading.Thread(target=interrupt_once_started, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        session.execute(SALES + "sh touch started && exec sleep 60\nsh touch went-on\n")
    assert len(session["sales"]) == 3
    assert not (folder / "went-on").exists()


def test_a_dropped_result_leaves_no_process() -> None:
    result = snout.run(text=r"sh echo \$PPID")
    process = int(result.output)
    os.kill(process, 0)
    del result
    gc.collect()
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)
