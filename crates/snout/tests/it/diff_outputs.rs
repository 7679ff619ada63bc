//! `snout diff` of two outputs.

use serde_json::{Value as Json, json};

use crate::sandbox::Sandbox;

fn two(first: &str, second: &str) -> Sandbox {
    Sandbox::new(&[("a/part-m-00000", first), ("a/_SUCCESS", ""), ("b/part-r-00000", second)])
}

fn report(sandbox: &Sandbox, arguments: &str) -> Json {
    let output = sandbox.snout(&format!("diff --format json {arguments}"));
    serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

/// Equal, changed, only in the first and only in the second.
fn counts(report: &Json) -> Json {
    json!([report["equal_rows"], report["changed_rows"], report["only_in_first"], report["only_in_second"]])
}

#[test]
fn orders_spellings_and_last_digits_are_ignored() {
    let first = "1\t0.30000000000000004\t{(a),(b,2)}\t[x#1,y#2]\n2\t1.0E7\t{}\t[]\n3\t-0.0\t(1,{(2),(3)})\t\n";
    let second = "3\t0\t(1.0,{(3),(2)})\t\r\n2.0\t10000000\t{}\t[]\r\n1\t0.3\t{(b,2.0),(a)}\t[y#2,x#1]\r\n";
    two(first, second).snout("diff a b").exits(0).says("The outputs have the same 3 rows.");
}

#[test]
fn commas_separate_cells_but_not_the_tuples_of_a_bag() {
    two("1,{(a),(b)},:(\n2,{},\n", "2\t{}\t\n1\t{(b),(a)}\t:(\n").snout("diff a b").exits(0);
    two("a,b\nc,d\nplain\n", "plain\na,b\nc,d\n").snout("diff a b").exits(0);
}

#[test]
fn what_only_looks_alike_differs() {
    for (first, second) in [
        ("x\nx\ny\n", "x\ny\ny\n"),
        ("007\n", "7\n"),
        ("9007199254740993\n", "9007199254740992\n"),
        ("1234567.89\n", "1234567.88\n"),
        ("(1,2)\n", "(2,1)\n"),
        ("{(1),(1),(2)}\n", "{(1),(2),(2)}\n"),
        ("a\t\n", "a\n"),
        ("a\n", "A\n"),
        ("a\n", ""),
    ] {
        two(first, second).snout("diff a b").exits(1);
    }
}

#[test]
fn the_report_pairs_rows_and_marks_the_changed_cell() {
    let sandbox = two("1\tAda\t10.5\n2\tBo\t7\n3\tCy\t1\n", "2\tBo\t7\n1\tAda\t10.75\n9\tZed\t4\n");
    sandbox.snout("diff a b").exits(1).prints(
        "\
A: a, 3 rows of tab-separated text
B: b, 3 rows of tab-separated text

The outputs differ: 1 row equal, 1 changed, 1 only in A, 1 only in B.
  $2 differs in 1 row.

             $0  $1     $2
- A          1   \"Ada\"  10.5
+ B          1   \"Ada\"  10.75
                        ^^^^^
- only in A  3   \"Cy\"   1
+ only in B  9   \"Zed\"  4
",
    );
}

#[test]
fn the_options_change_what_counts() {
    let sandbox = two("1\t0.501\tmon\n2\t0.7\tmon\n", "2\t0.7\ttue\n1\t0.502\ttue\n");
    sandbox.snout("diff a b --ignore 2").exits(1);
    sandbox.snout("diff a b --ignore $2 --tolerance 0.01").exits(0);
    sandbox.snout("diff a b --ignore 2 --tolerance 0.01 --ordered").exits(1).says("first at row 1");
    assert_eq!(counts(&report(&sandbox, "a b")), json!([0, 1, 1, 1]));
    let by_key = report(&sandbox, "a b --key 0");
    assert_eq!(counts(&by_key), json!([0, 2, 0, 0]));
    assert_eq!(by_key["changed_columns"], json!([{ "name": "$1", "rows": 1 }, { "name": "$2", "rows": 2 }]));
}

#[test]
fn a_mistake_in_the_command_is_not_a_difference() {
    let sandbox = two("1\t2\n", "1\t2\n");
    sandbox.snout("diff a missing").exits(2).says("missing");
    sandbox.snout("diff a b --key id").exits(2).says("as a position");
    sandbox.snout("diff a b --ignore 7").exits(2).says("no column `$7`");
    sandbox.snout("diff a b --using PigStorage(").exits(2);
    sandbox.write("c/part-0.orc", b"ORC\0\x01");
    sandbox.snout("diff a c").exits(3).says("part-0.orc");
}

#[test]
fn a_loader_gives_the_delimiter_and_the_names() {
    let sandbox = two("1:007\n", "1:7\n");
    sandbox.snout("diff a b --using \"PigStorage(':')\"").exits(1).says("$1 differs");
    sandbox.snout("diff a b --using \"PigStorage(':') AS (id, code:int)\"").exits(0);
    sandbox.snout("diff a b --using \"PigStorage(':') AS (id, code)\" --ignore code").exits(0);
}

const STORE_IN_EVERY_FORMAT: &str = "
    rows = LOAD 'in.tsv' AS (id:int, name:chararray, price:float, day:chararray);
    STORE rows INTO 'text';
    STORE rows INTO 'commas' USING PigStorage(',');
    STORE rows INTO 'packed.gz' USING PigStorage('|', '-schema');
    STORE rows INTO 'json' USING JsonStorage();
    STORE rows INTO 'avro' USING AvroStorage();
    STORE rows INTO 'binary' USING BinStorage();
    STORE rows INTO 'parquet' USING org.apache.parquet.pig.ParquetStorer();";

#[test]
fn pigs_formats_equal_each_other_and_what_spark_writes() {
    let sandbox = Sandbox::new(&[
        ("s.pig", STORE_IN_EVERY_FORMAT),
        ("in.tsv", "1\tsay \"hi\"\t1.1\tmon\n2\t\t2.0\ttue\n"),
        ("spark-csv/day=mon/part-0-c000.csv", "id,name,price\n1,\"say \\\"hi\\\"\",1.1\n"),
        ("spark-csv/day=tue/part-0-c000.csv", "id,name,price\n2,,2\n"),
        ("spark-csv/day=tue/.part-0-c000.csv.crc", "crc"),
        (
            "spark-json/part-0-c000.json",
            "{\"id\":2,\"price\":2.0,\"day\":\"tue\"}\n{\"id\":1,\"name\":\"say \\\"hi\\\"\",\"price\":1.1,\"day\":\"mon\"}\n",
        ),
        ("saved [1].csv", "\u{feff}day,ID,name,price\r\ntue,2,,2\r\n\r\nmon,1,\"say \"\"hi\"\"\",1.1\r\n"),
    ]);
    sandbox.snout("run s.pig").exits(0);
    for other in ["commas", "packed.gz", "json", "avro", "binary", "parquet", "spark-csv", "spark-json"] {
        for first in ["text", "parquet"] {
            sandbox.snout(&format!("diff {first} {other}")).exits(0).says("the same 2 rows");
        }
    }
    let by_name = crate::sandbox::Output::of(sandbox.command("diff avro").arg("saved [1].csv"));
    by_name.exits(0).says("matched by name");
}

#[test]
fn many_rows_are_paired_without_a_key_and_spill_to_the_same_counts() {
    let (mut first, mut second) = (String::new(), String::new());
    for id in 0..30_000 {
        let (city, price) = (id % 7, f64::from(id) / 7.0);
        first += &format!("{id}\tcity{city}\t{price}\tsame\n");
        second += &match id % 10 {
            0 => format!("{id}\tcity{city}\t{}\tsame\n", price + 0.5),
            1 => format!("{id}\ttown{city}\t{price}\tsame\n"),
            2 => String::new(),
            3 | 4 => format!("{id}.0\tcity{city}\t{}\tsame\n", price * (1.0 + 3e-13)),
            _ => format!("{id}\tcity{city}\t{price}\tsame\n"),
        };
    }
    let sandbox = two(&first, &second);
    let in_memory = report(&sandbox, "a b");
    assert_eq!(counts(&in_memory), json!([21_000, 6000, 3000, 0]));
    assert_eq!(in_memory["changed_columns"], json!([{ "name": "$1", "rows": 3000 }, { "name": "$2", "rows": 3000 }]));
    assert_eq!(report(&sandbox, "a b --memory 1M"), in_memory);
}
