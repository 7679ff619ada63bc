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
