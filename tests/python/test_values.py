import math
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import pandas
import polars
import pytest

import snout

EVERY_TYPE = """a = LOAD 'in' AS (
    flag:boolean, i:int, l:long, f:float, d:double, big:biginteger, exact:bigdecimal, at:datetime, text:chararray,
    raw:bytearray, pair:(n:int, s:chararray), items:{(n:int)}, counts:map[long]);"""
INDIA = timezone(timedelta(hours=5, minutes=30))
AT = datetime(2024, 3, 1, 9, 30, 0, 123000, INDIA)
LINE = (
    b"true\t-1\t9007199254740993\t0.5\t1e300\t123456789012345678901234567890\t1.50\t2024-03-01T09:30:00.123+05:30"
    b"\t\xc3\xa9\t\xff\x00\t(1,x)\t{(1),(2)}\t[k#2]\n"
)
ROW = (
    *(True, -1, 9007199254740993, 0.5, 1e300, 123456789012345678901234567890, Decimal("1.50"), AT),
    *("é", b"\xff\x00", (1, "x"), [(1,), (2,)], {"k": 2}),
)
NULLS = (None,) * len(ROW)


@pytest.fixture
def every_type(folder: Path) -> snout.Relation:
    (folder / "in").write_bytes(LINE + b"\t" * 12 + b"\n")
    with pytest.warns(snout.PigWarning, match="not UTF-8"):
        return snout.run(text=EVERY_TYPE)["a"]


def test_each_type_arrives_as_its_python_type(every_type: snout.Relation) -> None:
    assert repr(every_type.rows) == repr([ROW, NULLS])


def test_given_values_come_back_unchanged() -> None:
    awkward: tuple[object, ...] = (*ROW[:8], "\"'\\\n\t\x7f\x00😀$x", b"", (None, ""), [], {})
    rows = [ROW, NULLS, awkward, (*ROW[:-1], {"as": 1, "value": None})]
    assert repr(snout.run(text=EVERY_TYPE, given={"a": rows})["a"].rows) == repr(rows)


def test_numbers_that_json_lacks() -> None:
    result = snout.run(text="a = LOAD 'in' AS (d:double, f:float);", given={"a": [(math.nan, -math.inf), (-0.0, 0.1)]})
    assert repr(result["a"].rows) == "[(nan, -inf), (-0.0, 0.1)]"


def test_a_year_that_python_lacks_is_refused_and_the_result_still_works() -> None:
    script = "a = LOAD 'in' AS (n:long); b = FOREACH a GENERATE ToDate(n);"
    result = snout.run(text=script, given={"a": [10**15]})
    with pytest.raises(snout.UnsupportedError, match="9999"):
        result["b"]
    assert result["a"].rows == [(10**15,)]


def test_pandas_keeps_longs_beside_nulls(every_type: snout.Relation) -> None:
    frame = every_type.to_pandas()
    assert [str(dtype) for dtype in frame.dtypes[:9]] == [
        *("boolean", "Int32", "Int64", "Float32", "Float64", "object", "object", "datetime64[ms, UTC]", "string")
    ]
    assert tuple(frame.iloc[0]) == ROW
    assert frame.iloc[1].isna().all()


def test_polars_has_nested_types(every_type: snout.Relation) -> None:
    frame = every_type.to_polars()
    assert frame.schema["items"] == polars.List(polars.Struct({"n": polars.Int32}))
    assert frame.schema["exact"] == polars.Decimal(38, 2)
    nested = ({"n": 1, "s": "x"}, [{"n": 1}, {"n": 2}], [{"key": "k", "value": 2}])
    assert frame.rows() == [(*ROW[:-3], *nested), NULLS]


def test_frames_have_columns_without_rows_and_without_a_schema(folder: Path) -> None:
    empty = snout.run(text=EVERY_TYPE, given={"a": []})["a"]
    assert empty.to_pandas().shape == empty.to_polars().shape == (0, 13)
    (folder / "in").write_text("a\nb\tc\n")
    ragged = snout.run(text="a = LOAD 'in';")["a"]
    assert ragged.to_polars().to_dicts() == [{"$0": b"a", "$1": None}, {"$0": b"b", "$1": b"c"}]


def test_a_frame_does_not_force_a_value_into_its_declared_type() -> None:
    relation = snout.Relation("a", (snout.Field("n", "int"), snout.Field("x", "bigdecimal")), [("7", Decimal("1E-40"))])
    assert tuple(relation.to_pandas().iloc[0]) == relation.to_polars().row(0) == relation[0]


def test_frames_are_given_by_column_name() -> None:
    columns = {"at": [AT, None], "n": [1, None]}
    for frame in (pandas.DataFrame(columns), polars.DataFrame(columns)):
        result = snout.run(text="a = LOAD 'in' AS (n:int, at:datetime);", given={"a": frame})
        assert result["a"].rows == [(1, AT), (None, None)]
