"""LOAD, STORE, DUMP and STREAM over text. The expected values are Pig's."""

from __future__ import annotations

import gzip
from pathlib import Path
from typing import Any

import pytest
from pyspark.sql import DataFrame, SparkSession

import pig


def rows_of(rows: DataFrame) -> list[tuple[Any, ...]]:
    return [tuple(row) for row in rows.collect()]


def stored(folder: Path) -> bytes:
    return b"".join(part.read_bytes() for part in sorted(folder.glob("part-*")))


def test_fields_are_read_by_pigs_rules(spark: SparkSession, folder: Path) -> None:
    (folder / "in").write_bytes(b'\xef\xbb\xbf1,"a,2.5\r\n\n3.9,,x,more\n 7\n')
    rows = pig.load(spark, "in", "id int, name string, price double", delimiter=",")
    assert rows_of(rows) == [(1, '"a', 2.5), (None, None, None), (3, None, None), (7, None, None)]


def test_only_a_bytearray_keeps_bytes_that_are_not_utf8(spark: SparkSession, folder: Path) -> None:
    (folder / "in").write_bytes(b"caf\xe9\tcaf\xe9\n")
    pig.store(pig.load(spark, "in", "text string, bytes binary"), "out")
    assert stored(folder / "out") == b"caf\xef\xbf\xbd\tcaf\xe9\n"


def test_a_nested_bytearray_keeps_bytes_that_are_not_utf8(spark: SparkSession, folder: Path) -> None:
    (folder / "in").write_bytes(b"(\xe9,\xe9,\xc3\xa9)\t[\xe9#\xe9]\t{(\xe9)}\n")
    schema = "t struct<a: binary, b: string, c: string>, m map<string, binary>, b array<array<binary>>"
    pig.store(pig.load(spark, "in", schema), "out")
    assert stored(folder / "out") == b"(\xe9,\xef\xbf\xbd,\xc3\xa9)\t[\xef\xbf\xbd#\xe9]\t{(\xe9)}\n"


def test_rows_without_a_schema_keep_their_widths(
    spark: SparkSession, folder: Path, capfd: pytest.CaptureFixture[str]
) -> None:
    (folder / "in").write_bytes(b"a|b\n|\nc\xfe\n")
    pig.dump(pig.load(spark, "in", delimiter="|"))
    assert capfd.readouterr().out == "(a,b)\n(,)\n(c\ufffd)\n"


def test_hidden_files_are_skipped_and_a_repeated_one_is_read_twice(spark: SparkSession, folder: Path) -> None:
    for name in ["logs/day=1/a", "logs/_day=2/b", "logs/.c", "d [1]"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("row\n")
    rows = pig.load(spark, "logs,d*,logs/*/a", "file string", tag="name")
    assert sorted(rows_of(rows)) == [("a",), ("a",), ("d [1]",)]


def test_an_output_is_never_replaced_unasked(spark: SparkSession, folder: Path) -> None:
    (folder / "out").mkdir()
    (folder / "out" / "old").write_text("1\n")
    rows = pig.load(spark, "out", "n int")
    with pytest.raises(FileExistsError):
        pig.store(rows, "out")
    with pytest.raises(ValueError, match="the job reads from it"):
        pig.store(rows, "out", overwrite=True)
    assert (folder / "out" / "old").read_text() == "1\n"


def test_the_name_of_an_output_chooses_its_compression(spark: SparkSession, folder: Path) -> None:
    pig.store(spark.range(2, numPartitions=1), "out.gz")
    assert gzip.decompress(stored(folder / "out.gz")) == b"0\n1\n"


def test_an_unseen_schema_file_stops_the_job(spark: SparkSession, folder: Path) -> None:
    pig.store(spark.range(1), "out", schema_file="id: long")
    assert (folder / "out" / ".pig_header").read_text() == "id\n"
    with pytest.raises(ValueError, match="pig_schema"):
        pig.load(spark, "out")


def test_csv_survives_a_round_trip(spark: SparkSession, folder: Path) -> None:
    text = b'id,note\n1,"say ""hi"",\nthen go"\n2,\n'
    (folder / "in").write_bytes(text)
    rows = pig.load_csv(spark, "in", "id int, note string", multiline=True, skip_header=True)
    assert rows_of(rows) == [(1, 'say "hi",\nthen go'), (2, "")]
    pig.store_csv(rows, "out", multiline=True, header=["id", "note"])
    assert stored(folder / "out") == text


def test_json_is_read_by_position(spark: SparkSession, folder: Path) -> None:
    (folder / "in").write_text('{"b":"x\\u00e9","a":[{"n":1}]}\nnot json\n')
    pig.store_json(pig.load_json(spark, "in", "a string, b array<struct<n: int>>"), "out", "a: chararray,b: {(n: int)}")
    assert stored(folder / "out").decode() == '{"a":"xé","b":[{"n":1}]}\n{"a":null,"b":null}\n'


def test_each_key_gets_a_folder(spark: SparkSession, folder: Path) -> None:
    (folder / "in").write_text("a b\t1\nx/y\t2\n")
    pig.store_by_key(pig.load(spark, "in"), "out", keys=[0])
    assert (folder / "out" / "a b" / "a b-0,000").read_text() == "a b\t1\n"
    assert (folder / "out" / "x-y" / "x-y-0,000").read_text() == "x/y\t2\n"


def test_a_command_sees_its_shipped_files_and_all_the_rows(spark: SparkSession, folder: Path) -> None:
    (folder / "bin").mkdir()
    (folder / "bin" / "total").write_text("#!/bin/sh\nawk '{ sum += $1 } END { print sum \"\\t\" NR }'\n")
    rows = pig.stream(spark.range(5, numPartitions=3), "total", "sum int, n int", ship=["bin/total"])
    assert rows_of(rows) == [(10, 5)]


def test_a_command_that_fails_stops_the_job(spark: SparkSession) -> None:
    with pytest.raises(Exception, match="non-zero exit status 1"):
        pig.stream(spark.range(1), "grep absent").collect()


def test_file_commands_start_in_the_folder_of_cd(
    spark: SparkSession, folder: Path, capfd: pytest.CaptureFixture[str]
) -> None:
    (folder / "a").write_text("text\n")
    pig.mkdir(spark, "inner")
    pig.cd(spark, "inner")
    pig.cp(spark, "../a", "b")
    pig.fs(spark, "-mv", "b", "c")
    pig.cat(spark, "c")
    pig.rmf(spark, "c", "absent")
    assert capfd.readouterr().out == "text\n"
    assert not (folder / "inner" / "c").exists()


ODD_NUMBERS = ["7", "-7", "+7", " 7 ", "007", "7.9", "-.5", "1e3", "7L", "7f", "7ff", "7\x7f", "7x", "-", "NaN", "inf"]
LIMITS = [str(sign * 2**bits + step) for sign in (1, -1) for bits in (31, 53, 63) for step in (-1, 0, 1)]


@pytest.mark.parametrize("kind", ["int", "bigint", "float", "double", "boolean"])
def test_a_loader_casts_as_an_expression_does(spark: SparkSession, folder: Path, kind: str) -> None:
    texts = [*ODD_NUMBERS, *LIMITS, "+9007199254740993", "-Infinity", "0x1p3", "TRUE", "1"]
    (folder / "in").write_text("".join(f"{text}\t{text}\n" for text in texts))
    rows = pig.load(spark, "in", f"text string, loaded {kind}")
    both = rows.select("text", rows.loaded.cast("string"), pig.from_text(rows.text, kind).cast("string")).collect()
    assert len(both) == len(texts)
    assert [text for text, loaded, cast in both if loaded != cast] == []


def test_csv_quotes_may_stand_anywhere(spark: SparkSession, folder: Path) -> None:
    (folder / "in").write_text('"a","",c\n"a,b",c"d"e\n"""a""",b,"c\n')
    rows = pig.load_csv(spark, "in", "a string, b string, c string")
    assert rows_of(rows) == [("a", "", "c"), ("a,b", "cde", None), ('"a"', "b", "c")]


def test_simple_json_is_read_whatever_its_keys_spaces_and_escapes(spark: SparkSession, folder: Path) -> None:
    escaped = r'{"a":"\"\ud83d\ude00\\ud83d\ud83d","b":4}'
    lines = ['{"a":"x","b":1}', '{"a": "x", "b": 2}', '{"b":"x", "a":null}', escaped, '{"a":"\t","b":5}']
    (folder / "in").write_text("\n".join(lines))
    rows = pig.load_json(spark, "in", "a string, b int")
    assert rows_of(rows) == [("x", 1), ("x", 2), ("x", None), ('"😀\\ud83d?', 4), (None, None)]


def test_spark_takes_a_loaded_relation_for_about_as_large_as_its_file(spark: SparkSession, folder: Path) -> None:
    (folder / "in").write_text("a\tb\tc\td\n" * 1000)
    rows = pig.load(spark, "in", "a string, b string, c string, d string")
    assert int(str(rows._jdf.queryExecution().optimizedPlan().stats().sizeInBytes())) <= 8000


def test_a_json_row_ends_at_the_first_value_that_does_not_fit(spark: SparkSession, folder: Path) -> None:
    lines = [
        b'{"a":1,"b":"2020-01-02","c":"x"}',
        b'{"a":2,"b":"2020-13-45","c":"x"}',
        b'{"a":3,"b":null,"c":"\xe9"}',
        b'{"a":2147483648,"b":"2020-01-02","c":"x"}',
    ]
    (folder / "in").write_bytes(b"\n".join(lines))
    pig.store(pig.load_json(spark, "in", f"a int, b {pig.DATETIME.simpleString()}, c string"), "out")
    assert stored(folder / "out") == b"1\t2020-01-02T00:00:00.000Z\tx\n2\t\t\n3\t\t\n\t\t\n"
