//! Files as people save them give the result of a clean one, or a message that names the cause.

use crate::sandbox::{Output, Sandbox};

fn utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn loaded(using: &str, data: impl AsRef<[u8]>) -> Output {
    let sandbox = Sandbox::new(&[("a.pig", &format!("a = LOAD 'in' USING {using};\nDUMP a;\n"))]);
    sandbox.write("in", data);
    sandbox.snout("run a.pig").exits(0)
}

#[test]
fn data_in_utf_16_is_read_as_pig_reads_it_with_a_warning() {
    for using in ["PigStorage()", "TextLoader()", "org.apache.pig.piggybank.storage.CSVExcelStorage()"] {
        loaded(using, utf_16("north\n")).says("n\0o\0r\0t\0h").says("warning[misread-file]").says("is in UTF-16");
    }
}

#[test]
fn json_that_does_not_fit_its_schema_is_explained() {
    let json = |data: &str| loaded("JsonLoader('shop:chararray, units:int')", data);
    json("[{\"shop\": \"a\", \"units\": 1}]\n").prints("(,)\n").says("is not a JSON object");
    json("{\"units\": 1, \"shop\": 2}\n").prints("(1,2)\n").says("has `units` in the place of `shop`");
    let quoted = json("{\"shop\": \"a\", \"units\": 1}\n{\"shop\": \"b\", \"units\": \"2\"}\n");
    quoted.prints("(a,1)\n(b,)\n").says("line 2 of").says("has no int for `units`");
    assert_eq!(json("\u{feff}{\"store\": \"a\", \"units\": null}\r\n").prints("(a,)\n").stderr, "");
}

#[test]
fn rows_that_an_unclosed_quote_swallows_are_told_of() {
    let csv = |data| loaded("org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'YES_MULTILINE')", data);
    csv("a,\"b\nc\"\nd,\"e\nf,g\n").prints("(a,b\nc)\n").says("a quote in the row on line 3 is never closed");
    assert_eq!(csv("a,\"b\nc\"\n").stderr, "");
}

#[test]
fn a_broken_schema_file_is_ignored_with_a_warning() {
    let files = [("a.pig", "a = LOAD 'in';\nDUMP a;\n"), ("in/part", "01\n"), ("in/.pig_schema", "{\"fields\": [],}")];
    Sandbox::new(&files).snout("run a.pig").exits(0).prints("(01)\n").says("is not a schema: trailing comma");
}

#[test]
fn other_files_in_utf_16_are_refused_by_name() {
    for (name, text, arguments) in [
        ("m.pig", "b = LOAD 'in';", "check a.pig --strict"),
        ("dev.params", "A=1", "check a.pig -m dev.params"),
        ("dev.properties", "a=1", "check a.pig -P dev.properties"),
        ("snout.toml", "exclude = []", "check a.pig"),
        ("known.json", "{}", "check a.pig --baseline known.json"),
    ] {
        let sandbox = Sandbox::new(&[("a.pig", "IMPORT 'm.pig';"), ("m.pig", "")]);
        sandbox.write(name, utf_16(text));
        assert_ne!(sandbox.snout(arguments).says(name).says("is in UTF-16").status, Some(0));
    }
}

#[test]
fn a_property_file_is_latin_1_as_it_is_to_pig() {
    let read = |file: &[u8]| {
        let sandbox = Sandbox::new(&[("a.pig", "SET key\n")]);
        sandbox.write("dev.properties", file);
        sandbox.snout("run a.pig -P dev.properties").exits(0)
    };
    assert_eq!(read(b"# \xc3\xa9\r\nkey = caf\xe9\r\n").prints("key=café\n").stderr, "");
    assert_eq!(read(b"key=\\u043f").prints("key=п\n").stderr, "");
    read("key=é".as_bytes()).prints("key=Ã©\n").says("write `\\uXXXX`");
    read("\u{feff}key=1".as_bytes()).prints("key is not defined\n").says("byte order mark");
}

const CSV: &str = "org.apache.pig.piggybank.storage.CSVExcelStorage";
const XML: &str = "org.apache.pig.piggybank.storage.XMLLoader('note')";
const REGEX: &str = "org.apache.pig.piggybank.storage.MyRegExLoader";

/// Loads a folder whose first file is clean.
fn loaded_second(using: &str, clean: &str, data: impl AsRef<[u8]>) -> Output {
    let sandbox = Sandbox::new(&[("a.pig", &format!("a = LOAD 'in' USING {using};\nDUMP a;\n")), ("in/1", clean)]);
    sandbox.write("in/2", data);
    sandbox.snout("run a.pig").exits(0)
}

fn text_loaders() -> [String; 6] {
    let [plain, whole, xml] = ["PigStorage(',')", "TextLoader()", XML].map(str::to_owned);
    [plain, whole, xml, format!("{CSV}()"), format!("{CSV}(',', 'YES_MULTILINE')"), format!("{REGEX}('(.)')")]
}

#[test]
fn latin_1_is_found_anywhere_in_any_file() {
    let line = "<note>plain words to fill a block</note>\n";
    let data = [line.repeat(10_000).as_bytes(), b"<note>caf\xe9</note>\n"].concat();
    for using in text_loaders() {
        loaded_second(&using, line, &data).says("line 10001").says("in/2").says("is not UTF-8").says("iconv");
    }
}

#[test]
fn a_file_that_is_not_text_is_named() {
    let starts: [(&[u8], &str); 9] = [
        (b"\x1f\x8b\x08\0", "gzip"),
        (b"BZh91AY&SY\xff", "bzip2"),
        (b"\xfd7zXZ\0", "xz"),
        (b"\x28\xb5\x2f\xfd", "zstd"),
        (b"PK\x03\x04", "zip"),
        (b"PAR1\x15\0", "Parquet"),
        (b"Obj\x01\x04\0", "Avro"),
        (b"ORC\x11\0", "ORC"),
        (b"SEQ\x06\x19\0", "SequenceFile"),
    ];
    for (start, kind) in starts {
        let output = loaded_second("PigStorage(',') AS (a:int, b)", "1,2\n", start).says(kind);
        assert_eq!(output.stderr.matches("warning[").count(), 1, "{}", output.stderr);
    }
    for using in text_loaders() {
        loaded_second(&using, "<note/>\n", starts[0].0).says("in/2 is compressed with gzip");
    }
}

#[test]
fn quoted_csv_under_pig_storage_is_told_of_by_a_run() {
    let plain = |data: &str| loaded_second("PigStorage(',') AS (name, city)", "al,rome\n", data);
    plain("bo,oslo\n\"Lee, Ann\",oslo\n").says("warning[quoted-csv]").says("line 2 of").says("',' inside quotes");
    plain("\"two\nlines\",oslo\n").says("'YES_MULTILINE'");
    plain("\"bo\",\"oslo\"\n\"cy\",\"bern\"\n").says("keeps the quotes");
    assert_eq!(plain("5\" disk,oslo\n\"Big\" Al,bern\n\"x,rome\nbo,7\"\n").stderr, "");
    loaded(&format!("{CSV}()"), "a,b\nc,\"d\ne\"\n").says("line 2 of").says("'YES_MULTILINE'");
}

#[test]
fn check_and_run_advise_the_same_valid_delimiter() {
    for (data, advice) in [("Lee, Ann\t31\n", "'\\t'"), ("ann\u{1}31\n", "'\\u0001'"), ("tea;1,5\nrye;2\n", "';'")] {
        let script = |delimiter| format!("a = LOAD 'in' USING PigStorage({delimiter}) AS (x, y);\nDUMP a;\n");
        let sandbox = Sandbox::new(&[("a.pig", &script("'|'")), ("b.pig", &script(advice)), ("in", data)]);
        let checked = sandbox.snout("check a.pig");
        assert!(format!("{}{}", checked.stdout, checked.stderr).contains(&format!("split at {advice}")));
        sandbox.snout("run a.pig").says(&format!("try `USING PigStorage({advice})`"));
        assert_eq!(sandbox.snout("run b.pig").exits(0).stderr, "");
    }
    loaded_second(&format!("{CSV}() AS (x, y)"), "a,1\n", "b;2\n").says("in/2").says("CSVExcelStorage(';')");
}

#[test]
fn a_delimiter_past_ascii_suits_only_latin_1() {
    loaded("PigStorage('§') AS (x, y)", "a§1\n").says("the one byte 0xA7");
    assert_eq!(loaded("PigStorage('§') AS (x, y)", b"a\xa71\n").prints("(a,1)\n").stderr, "");
}

#[test]
fn loaders_that_find_nothing_say_so() {
    loaded(&format!("{REGEX}('(\\\\d+)')"), "a\nb\n").says("'(\\\\d+)' matched none of 2 lines");
    assert_eq!(loaded_second(&format!("{REGEX}('(\\\\d+)')"), "1\n", "b\n").stderr, "");
    let log = "org.apache.pig.piggybank.storage.apachelog.CommonLogLoader()";
    loaded(log, "oops\n").says("line 1 of").says("is not in this loader's log format");
    loaded(XML, "<NOTE>a</NOTE>\n").says("found no `<note>` element");
    assert_eq!(loaded_second(XML, "<note>a</note>\n", "<all></all>\n").stderr, "");
}

#[test]
fn what_xml_loader_mangles_is_told_of() {
    loaded(XML, "<note>two\nwords</note>\n").says("line break before line 2");
    loaded(XML, "<note>a</note>\n<note\n id=\"2\">b</note>\n").says("tag on line 2 goes on");
    loaded(XML, "<note>a</note>\n<note>b\n").says("on line 2 is never closed");
    loaded(XML, "<note>a<notes/></note>\n").says("empty element on line 1");
    assert_eq!(loaded(XML, "<note>\n  <to>al</to>\n  some\n  words\n</note>\n<note id=\"1\"/>\n").stderr, "");
}

#[test]
fn rows_that_span_lines_are_placed_on_their_true_line() {
    let xml = format!("<all>\n{}\n<note>x</note>\n", "<skip/>\n".repeat(3));
    loaded(&format!("{XML} AS (n:int)"), xml).says("at line 6 of");
    let csv = format!("{}x,y\n", "1,\"a\nb\"\n".repeat(3000));
    loaded(&format!("{CSV}(',', 'YES_MULTILINE') AS (n:int, s)"), csv).says("at line 6001 of");
    let script = "a = LOAD 'in' AS (s:chararray); STORE a INTO 'bin' USING BinStorage();
        b = LOAD 'bin' USING BinStorage() AS (s:chararray); c = FOREACH b GENERATE (int)s; DUMP c;";
    Sandbox::new(&[("a.pig", script), ("in", "1\nx\n")]).snout("run a.pig").says("at record 2 of");
}

#[test]
fn json_is_checked_on_every_line() {
    let data = format!("{}{{\"units\": 1}}\n", "{\"shop\": \"a\", \"units\": 1}\n".repeat(2000));
    loaded("JsonLoader('shop:chararray, units:int')", data).says("line 2001 of").says("`units` in the place of `shop`");
}

#[cfg(target_os = "linux")]
#[test]
fn a_line_past_the_limit_is_refused_in_little_memory() {
    for using in ["PigStorage()", XML] {
        let sandbox = Sandbox::new(&[("a.pig", &format!("a = LOAD 'in' USING {using};\nDUMP a;\n"))]);
        // The file is sparse, so it takes no room on the disk.
        std::fs::File::create(sandbox.path("in")).unwrap().set_len(1200 << 20).unwrap();
        let mut capped = std::process::Command::new("sh");
        capped.args(["-c", "ulimit -v 900000 && exec \"$0\" run a.pig", env!("CARGO_BIN_EXE_snout")]);
        capped.current_dir(sandbox.folder()).env("HOME", sandbox.folder());
        Output::of(&mut capped).exits(1).says("longer than the limit of 1 GiB");
    }
}

#[test]
fn blank_short_and_long_lines_are_told_of() {
    for using in [format!("{CSV}()"), format!("{CSV}(',', 'YES_MULTILINE')")] {
        loaded(&format!("{using} AS (x, y)"), "a,1\n\nb,\n").says("1 row had fewer than 2 fields; the first is line 2");
    }
    assert_eq!(loaded("org.apache.pig.piggybank.storage.CSVLoader() AS (x, y)", "a,1\nb,\n").stderr, "");
    loaded("JsonLoader('n:int')", "{\"n\": 1}\n\n").says("line 2 of").says("is blank");
    let plain = |data| loaded("PigStorage(',') AS (name, city)", data);
    plain("al,rome\nLee, Ann,oslo\nbo,bern\n").says("line 2 of").says("has more than the 2 fields");
    assert_eq!(plain("al,rome,1\nbo,bern,2\ncy,oslo\n").stderr, "");
}

#[test]
fn a_fraction_that_the_schema_drops_is_told_of() {
    for using in ["PigStorage(',')".to_owned(), format!("{CSV}()")] {
        let output = loaded(&format!("{using} AS (price:int)"), "3\n4.0\n19.99\n").prints("(3)\n(4)\n(19)\n");
        output.says("1 value of `price` lost a fraction as int; the first is `19.99`, at line 3");
    }
}

#[test]
fn text_is_written_and_read_with_snappy_and_zstandard() {
    for (codec, part) in [("SnappyCodec", "part-m-00000.snappy"), ("ZStandardCodec", "part-m-00000.zst")] {
        let script = format!(
            "SET output.compression.enabled true;\nSET output.compression.codec org.apache.hadoop.io.compress.{codec};\n\
             a = LOAD 'in';\nSTORE a INTO 'out';\n"
        );
        let sandbox = Sandbox::new(&[("a.pig", &script), ("b.pig", "b = LOAD 'out';\nDUMP b;\n"), ("in", "1\té\n2\n")]);
        sandbox.snout("run a.pig").exits(0);
        assert!(sandbox.path("out").join(part).exists(), "{codec}");
        sandbox.snout("run b.pig").exits(0).prints("(1,é)\n(2)\n");
    }
}
