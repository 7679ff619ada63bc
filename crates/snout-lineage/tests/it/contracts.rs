//! Where a LOAD disagrees with the STORE that feeds it, and the similar cases where it does not.

use std::path::Path;

use crate::folders::folder;

const CSV: &str = "org.apache.pig.piggybank.storage.CSVExcelStorage";
const MULTI: &str = "org.apache.pig.piggybank.storage.MultiStorage";

fn messages(files: &[(&str, &str)]) -> Vec<String> {
    folder(files).mismatches(|_| true, Path::new("")).into_iter().map(|found| found.diagnostic.message).collect()
}

fn writer(columns: &str, path: &str, using: &str) -> String {
    format!("a = LOAD 'raw' AS ({columns});\nSTORE a INTO '{path}' {using};")
}

/// Each case is the stored columns, the STORE's USING, what follows the LOAD's path, and the message without the
/// words that name the two ends.
#[track_caller]
fn check(cases: &[(&str, &str, &str, &str)]) {
    for (columns, using, load, expected) in cases {
        let reader = format!("b = LOAD 'prices' {load};");
        let found = messages(&[("w.pig", &writer(columns, "prices", using)), ("r.pig", &reader)]).join("; ");
        assert_eq!(found.replace("the STORE at w.pig:2 ", "").replace(", but this LOAD ", " | "), *expected, "{load}");
    }
}

#[test]
fn order_and_width() {
    check(&[
        ("id, price", "", "AS (id, coupon, price)", "puts `price` in column 2 | takes it from column 3"),
        ("id, coupon, price", "", "AS (id, price)", "puts `price` in column 3 | takes it from column 2"),
        ("shop_id, n", "", "AS (n2, shopId)", "puts `shopId` in column 1 | takes it from column 2"),
        ("id, price", "", "AS (key, cost, tax)", "writes 2 columns | expects 3"),
        ("id:chararray", "", "AS (id, price)", "writes 1 column | expects 2"),
        ("id, price", "", "; c = LIMIT b 1; d = FILTER c BY $2 > 0", "writes 2 columns | is read up to `$2`"),
        ("id, price", "", "; c = FILTER b BY $1 > 0", ""),
        ("id, price", "", "AS (key, cost)", ""),
        ("id, price, tax", "", "AS (id, price)", ""),
        ("f2, f3", "", "AS (f1, f2)", ""),
        ("line:chararray", "", "AS (id, price)", ""),
    ]);
}

#[test]
fn a_join_stores_one_name_twice() {
    let joined = "a = LOAD 'a' AS (id, x); b = LOAD 'b' AS (id, y); j = JOIN a BY id, b BY id; STORE j INTO 'both';";
    for (columns, count) in [("left_id, x, id, y", 0), ("id, x, b_id, y", 0), ("id, x, y", 1)] {
        let reader = format!("r = LOAD 'both' AS ({columns});");
        assert_eq!(messages(&[("w.pig", joined), ("r.pig", &reader)]).len(), count, "{columns}");
    }
}

#[test]
fn types() {
    check(&[
        ("n:double", "", "AS (n:int)", "writes `n` as a double | reads it as an int"),
        ("n:long", "", "AS (m:int)", "writes `n` as a long | reads it into `m` as an int"),
        ("n:int, s:chararray", "", "AS (n:int, s:int)", "writes `s` as a chararray | reads it as an int"),
        ("s:{(n:long)}", "", "AS (s:{(n:int)})", "writes `s.n` as a long | reads it as an int"),
        ("t:(x, y, z)", "", "AS (t:(x, y))", "writes 3 fields in `t` | expects 2"),
        ("t:(x, y)", "", "AS (t:(y, x))", "puts `y` in field 2 of `t` | takes it from field 1"),
        ("n:int, f:float, d:double, u", "", "AS (n:long, f:double, d:chararray, u:int)", ""),
        ("n:double, t:(x, y), day:chararray", "", "AS (n, t:(), day:datetime)", ""),
        ("year:chararray, month:chararray", "", "AS (year:int, month:int)", ""),
    ]);
}

#[test]
fn delimiters() {
    let (commas, mismatch) = ("USING PigStorage(',')", r"separates columns with ',' | splits them at '\t'");
    let nested = "writes commas inside the tuple `t` | splits columns at every comma";
    check(&[
        ("id, price", commas, "AS (id, price)", mismatch),
        ("id, price", commas, "AS (id)", mismatch),
        ("id, price", commas, "; c = FOREACH b GENERATE $1", mismatch),
        ("id, price", "USING PigStorage(',', '-schema')", "", mismatch),
        ("t:(x, y), n", commas, "USING PigStorage(',') AS (t:(x, y), n)", nested),
        ("t:(x, y), n", commas, "USING PigStorage(',') AS (x, y, n)", ""),
        ("id, price", commas, "AS (line:chararray)", ""),
        ("id, price", commas, "USING TextLoader() AS (line:chararray)", ""),
        ("id, price", commas, &format!("USING {CSV}() AS (id, price)"), ""),
        ("id, price", commas, "USING PigStorage('$SEPARATOR') AS (id, price)", ""),
        ("id, price", r"USING PigStorage('\u0009')", "AS (id, price)", ""),
        ("line:chararray", "", "USING PigStorage(',') AS (id, price)", ""),
    ]);
}

#[test]
fn formats() {
    let skips = &format!("USING {CSV}(',', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER') AS (id, price)");
    check(&[
        ("id, price", "USING BinStorage()", "AS (id, price)", "writes BinStorage files | reads delimited text"),
        ("id, price", "", "USING AvroStorage()", "writes delimited text | reads Avro files"),
        ("id, price", "USING OrcStorage()", "USING ParquetLoader()", "writes OrcStorage files | reads Parquet files"),
        ("id, price", "USING JsonStorage()", "AS (id, price)", "writes JSON | reads delimited text"),
        ("id, price", &format!("USING {CSV}()"), skips, "writes no header | skips one"),
        ("id, price", &format!("USING {CSV}(',', 'NO_MULTILINE', 'UNIX', 'WRITE_OUTPUT_HEADER')"), skips, ""),
        ("json:chararray", "", "USING JsonLoader('id:int, price:double')", ""),
        ("id, price", "USING acme.Storer()", "AS (price, id)", ""),
        ("id, price", "", "USING acme.JsonLoader() AS (price, id)", ""),
    ]);
}

#[test]
fn formats_that_keep_names() {
    let (columns, parquet) = ("id:int, price:double", "USING ParquetStorer()");
    let swapped = "puts `price` in column 2 | takes it from column 1";
    check(&[
        (columns, parquet, "USING ParquetLoader('price:double, id:int')", ""),
        (columns, parquet, "USING ParquetLoader('tax:double')", "writes no column `tax` | asks for it by name"),
        (columns, "USING AvroStorage()", "USING AvroStorage()", ""),
        (columns, "USING AvroStorage()", "USING AvroStorage() AS (price, id)", swapped),
        (columns, "USING JsonStorage()", "USING JsonLoader('price:double, id:int')", swapped),
        (columns, "USING JsonStorage()", "USING JsonLoader('id:int')", ""),
        (columns, r"USING PigStorage('\t', '-schema')", "", ""),
        (columns, r"USING PigStorage('\t', '-schema')", "AS (id)", "writes 2 columns | expects 1"),
        (columns, r"USING PigStorage('\t', '-schema')", r"USING PigStorage('\t', '-noschema') AS (id)", ""),
    ]);
}

#[test]
fn classes_that_add_or_omit_a_column() {
    let without_key = &format!(r"USING {MULTI}('prices', '0', 'none', '\t', 'true')");
    let tagged = r"USING PigStorage('\t', '-tagFile')";
    check(&[
        ("id, n", "", &format!("{tagged} AS (file, id, n)"), ""),
        ("id, n", "", &format!("{tagged} AS (id, n)"), "puts `id` in column 2 | takes it from column 1"),
        ("day, id, n", without_key, "AS (id, n)", ""),
        ("day, id, n", without_key, "AS (day, id, n)", "puts `id` in column 1 | takes it from column 2"),
    ]);
}

#[test]
fn only_the_columns_before_unseen_ones_are_compared() {
    let writer = "a = LOAD 'raw' AS (id, x); b = FOREACH a GENERATE id, FLATTEN(acme.Split(x)); STORE b INTO 'split';";
    for (columns, count) in [("id, p, q, r", 0), ("p, id", 1)] {
        let reader = format!("r = LOAD 'split' AS ({columns});");
        assert_eq!(messages(&[("w.pig", writer), ("r.pig", &reader)]).len(), count, "{columns}");
    }
}

#[test]
fn a_load_must_fit_one_writer_of_each_path_that_it_reads() {
    let (fitting, reader) =
        (writer("id, coupon, price", "days/1", ""), "b = LOAD 'days/*/part-*' AS (id, coupon, price);");
    for (other_path, count) in [("days/1", 0), ("days/2", 1)] {
        let other = writer("id, price", other_path, "");
        assert_eq!(messages(&[("a.pig", &fitting), ("b.pig", &other), ("r.pig", reader)]).len(), count, "{other_path}");
    }
    let (one, two) = (writer("id, price", "days/1", ""), writer("id, price", "days/2", ""));
    assert_eq!(messages(&[("a.pig", &one), ("b.pig", &two), ("r.pig", reader)]).len(), 1);
}

#[test]
fn a_script_reads_what_it_has_stored_last() {
    let own = format!("{}\nb = LOAD 'scratch' AS (price, id);", writer("id, price", "scratch", ""));
    let fitting = writer("price, id", "scratch", "");
    assert_eq!(messages(&[("a.pig", &format!("{own}\nrmf scratch")), ("b.pig", &fitting)]).len(), 1);
    let in_place =
        "a = LOAD 'state' AS (x, y); b = FOREACH a GENERATE y, x; STORE b INTO 'next';\nrmf state\nmv next state";
    assert_eq!(messages(&[("a.pig", in_place)]), [""; 0]);
    assert_eq!(messages(&[("a.pig", in_place), ("r.pig", "r = LOAD 'state' AS (x, y);")]).len(), 1);
}

#[test]
fn a_habitual_path_needs_columns_of_the_same_names() {
    for path in ["output", "$OUTPUT", "/tmp/out1"] {
        for (name, columns, count) in [
            ("r.pig", "word, n, m", 0),
            ("r.pig", "n, id", 1),
            ("far/r.pig", "n, id", 0),
            ("far/r.pig", "price, id", 1),
        ] {
            let reader = format!("b = LOAD '{path}' AS ({columns});");
            let found = messages(&[("w.pig", &writer("id, price", path, "")), (name, &reader)]);
            assert_eq!(found.len(), count, "{path} {name} {columns}");
        }
    }
}

#[test]
fn a_load_in_a_macro_is_reported_at_the_call() {
    let reader = "DEFINE prices(path) RETURNS rows { $rows = LOAD '$path' AS (price, id); };\np = prices('sales');";
    let files = [("w.pig", &*writer("id, price", "sales", "")), ("r.pig", reader)];
    let found = folder(&files).mismatches(|_| true, Path::new(""));
    assert_eq!(usize::from(found[0].diagnostic.at.range.start()), reader.rfind("prices").unwrap());
}
