//! Encodings of scripts, macro files on the class path, and the limit on CUBE.

use crate::sandbox::Sandbox;

const LOAD: &str = "a = LOAD 'in.txt' AS (s:chararray);\n";

#[test]
fn latin_1_is_warned_of_only_outside_comments() {
    let sandbox = Sandbox::new(&[("in.txt", "x\n")]);
    let script = |rest: &[u8]| sandbox.write("s.pig", [LOAD.as_bytes(), rest, b"\nDUMP b;\n"].concat());
    script(b"b = FILTER a BY s == '--caf\xe9';");
    sandbox.snout("check s.pig").says("warning[script-encoding]").says("s.pig:2:28");
    sandbox.snout("run s.pig").exits(0).says("warning[script-encoding]");
    script(b"b = FILTER a BY s == 'x'; -- l'\xe9t\xe9");
    sandbox.snout("check s.pig").says("no mistakes");
    script("b = FILTER a BY s == '\u{fffd}';".as_bytes());
    sandbox.snout("check s.pig").says("no mistakes");
}

#[test]
fn a_script_in_utf_16_gets_one_message_and_is_never_changed() {
    let sandbox = Sandbox::new(&[]);
    for (mark, bytes_of) in
        [("", u16::to_le_bytes as fn(u16) -> [u8; 2]), ("", u16::to_be_bytes), ("\u{feff}", u16::to_le_bytes)]
    {
        let bytes: Vec<u8> = format!("{mark}{LOAD}dump  a").encode_utf16().flat_map(bytes_of).collect();
        sandbox.write("s.pig", &bytes);
        sandbox.snout("check --fix s.pig").exits(1).says("is in UTF-16").says("Found 1 error in");
        sandbox.snout("fmt s.pig").exits(2).says("is in UTF-16");
        assert_eq!(std::fs::read(sandbox.path("s.pig")).unwrap(), bytes);
    }
}

#[test]
fn import_looks_in_a_folder_on_the_class_path() {
    let sandbox = Sandbox::new(&[
        ("in.txt", "x\n"),
        ("classes/kit/m.pig", "DEFINE m(r) RETURNS o { $o = FOREACH $r GENERATE UPPER(s); };"),
        ("s.pig", &format!("IMPORT 'kit/m.pig';\n{LOAD}b = m(a);\nDUMP b;")),
    ]);
    crate::sandbox::Output::of(sandbox.command("run s.pig").env("PIG_CLASSPATH", sandbox.path("classes")))
        .prints("(X)\n");
}

#[test]
fn json_without_a_schema_is_not_called_a_missing_file() {
    let sandbox =
        Sandbox::new(&[("in.json", "{\"a\":1}\n"), ("s.pig", "a = LOAD 'in.json' USING JsonLoader();\nDUMP a;")]);
    sandbox.snout("check s.pig").exits(0).says("warning[missing-schema]");
    sandbox.snout("run s.pig").exits(1).says("error[missing-schema]").says("JsonLoader('id:int, name:chararray')");
}

#[test]
fn a_cube_past_the_limit_is_refused_only_by_a_run() {
    let columns =
        |range: std::ops::Range<usize>| range.map(|number| format!("c{number}")).collect::<Vec<_>>().join(", ");
    let sandbox = Sandbox::new(&[("in.txt", "x\n")]);
    let script = |statement: &str| {
        sandbox.write("s.pig", format!("a = LOAD 'in.txt' AS ({});\nb = {statement};\nDUMP b;", columns(0..24)));
    };
    for groups in [
        format!("CUBE({})", columns(0..24)),
        format!("CUBE({}), ROLLUP({}), CUBE({})", columns(0..10), columns(10..14), columns(14..24)),
    ] {
        script(&format!("CUBE a BY {groups}"));
        sandbox.snout("check s.pig").exits(0).says("warning[limit-exceeded]");
        sandbox.snout("run s.pig").exits(1).says("up to 20 dimensions");
    }
    script(&format!("FOREACH a GENERATE FLATTEN(CubeDimensions({}))", columns(0..24)));
    sandbox.snout("run s.pig").exits(1).says("limit of 16 dimensions");
}
