//! What `check` and `describe` make of users' jars and script files.

use crate::java::require_java;
use crate::sandbox::{Output, Sandbox};

const ROWS: &str = "t = LOAD 't' AS (n:int, s:chararray);\n";

fn java(declaration: &str) -> String {
    let imports =
        ["", ".builtin", ".data", ".impl.logicalLayer.schema"].map(|part| format!("import org.apache.pig{part}.*;"));
    format!("package acme; import java.util.*; {}\n{declaration}", imports.concat())
}

/// Builds a jar of classes in the package `acme`, each given by its name and declaration.
fn build(sandbox: &Sandbox, jar: &str, classes: &[(&str, &str)]) {
    let paths: Vec<String> = classes.iter().map(|(name, _)| format!("src/acme/{name}.java")).collect();
    paths.iter().zip(classes).for_each(|(path, (_, declaration))| sandbox.write(path, java(declaration)));
    sandbox.build_jar(jar, &paths.iter().map(String::as_str).collect::<Vec<_>>());
}

/// Runs a command on a script that is these statements, with `t` loaded before the last.
fn on(sandbox: &Sandbox, command: &str, first: &str, last: &str) -> Output {
    sandbox.write("job.pig", format!("{first}\n{ROWS}{last}\n"));
    sandbox.snout(&command.replace("JOB", "job.pig"))
}

/// Takes a jar apart, so that its classes can be put in different places.
fn unpack(sandbox: &Sandbox, jar: &str, class: &str, folder: &str) {
    let archive = rawzip::ZipArchive::from_slice(std::fs::read(sandbox.path(jar)).unwrap()).unwrap();
    let path = format!("acme/{class}.class");
    let entry =
        archive.entries().map(Result::unwrap).find(|entry| entry.file_path().as_ref() == path.as_bytes()).unwrap();
    let mut bytes = Vec::new();
    let packed = archive.get_entry(entry.wayfinder()).unwrap().data();
    std::io::copy(&mut flate2::read::DeflateDecoder::new(packed), &mut bytes).unwrap();
    sandbox.write(&format!("{folder}/{path}"), bytes);
}

fn write_jar(sandbox: &Sandbox, jar: &str, files: &[(&str, &[u8])]) {
    let mut bytes = Vec::new();
    let mut archive = rawzip::ZipArchiveWriter::new(&mut bytes);
    for (name, contents) in files {
        let (mut entry, config) = archive.new_file(*name).start().unwrap();
        let mut writer = config.wrap(&mut entry);
        std::io::copy(&mut &**contents, &mut writer).unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    sandbox.write(jar, bytes);
}

#[test]
fn classes_are_understood_wherever_they_are_kept() {
    require_java!();
    let sandbox = Sandbox::new(&[]);
    let classes = [
        (
            "Base",
            "public abstract class Base<K, V> extends AccumulatorEvalFunc<V> { public void cleanup() {} \
                  public V getValue() { return null; } public void accumulate(Tuple t) {} }",
        ),
        ("Total", "public class Total extends Base<String, Long> {}"),
        ("Named", "@OutputSchema(\"p:(a:int)\") public class Named extends Base<String, Tuple> {}"),
        ("Scale", "public class Scale extends Base<Long, Double> { public Scale(String factor) {} }"),
        ("Lines", "public class Lines extends org.apache.pig.LoadFuncWrapper {}"),
    ];
    build(&sandbox, "lib/all.jar", &classes);
    let call = "a = FOREACH t GENERATE acme.Total(n);";
    let describe = |first: &str, flags: &str| on(&sandbox, &format!("describe {flags} JOB a"), first, call);
    for first in ["REGISTER lib/all.jar;", "REGISTER 'lib/*.jar';", "REGISTER lib;"] {
        describe(first, "").prints("a: {long}\n");
    }
    describe("", "-Dpig.additional.jars=lib/all.jar").prints("a: {long}\n");
    Output::of(sandbox.command("describe job.pig a").env("PIG_CLASSPATH", "lib/*")).prints("a: {long}\n");
    write_jar(&sandbox, "outer.jar", &[("META-INF/MANIFEST.MF", b"Class-Path: lib/a\r\n ll.jar outer.jar\r\n")]);
    describe("REGISTER outer.jar;", "").prints("a: {long}\n");

    unpack(&sandbox, "lib/all.jar", "Total", "own");
    unpack(&sandbox, "lib/all.jar", "Base", "bases");
    describe("REGISTER own;", "").exits(0).prints("a: {?}\n");
    sandbox.write("snout.toml", "class-path = ['bases']");
    describe("REGISTER own;", "").prints("a: {long}\n");

    let registered = |command: &str, last: &str| on(&sandbox, command, "REGISTER lib/all.jar;", last);
    registered("describe JOB a", "a = FOREACH t GENERATE acme.Named(n);").prints("a: {p: (a: int)}\n");
    registered("describe -Dudf.import.list=acme JOB a", "a = FOREACH t GENERATE Total(n);").prints("a: {long}\n");
    registered("describe JOB a", "a = LOAD 'a' USING acme.Lines;").prints("Schema for a unknown.\n");
    for (last, status, message) in [
        ("a = FOREACH t GENERATE Total(n);", 1, "write `acme.Total`"),
        ("a = FOREACH t GENERATE acme.Totl(n);", 0, "`all.jar` has no class `acme.Totl`"),
        ("a = FOREACH t GENERATE other.Thing(n);", 0, "Could not see 1 function"),
        ("a = FOREACH t GENERATE acme.Base(n);", 1, "`acme.Base` is abstract"),
        ("a = FOREACH t GENERATE acme.Scale(n);", 1, "it has `Scale(factor)`"),
        ("a = FILTER t BY acme.Total(n);", 1, "1058"),
        ("STORE t INTO 'out' USING acme.Lines;", 1, "a storer is needed here, but `acme.Lines` is a loader"),
    ] {
        registered("check JOB", last).exits(status).says(message);
    }
}

#[test]
fn the_class_path_does_not_hide_a_typo() {
    require_java!();
    let sandbox = Sandbox::new(&[("snout.toml", "class-path = ['udfs.jar']")]);
    let total = "public class Total extends EvalFunc<Long> { public Long exec(Tuple input) { return 1L; } }";
    build(&sandbox, "udfs.jar", &[("Total", total)]);
    let on_the_cluster = "REGISTER /cluster/udfs.jar;";
    for (first, flags, class, message) in [
        ("", "", "acme.Totl", "write `acme.Total`"),
        ("", "", "acme.Other", "`udfs.jar` has no class `acme.Other`"),
        ("", "-Dudf.import.list=acme", "Totl", "write `Total`"),
        ("", "-Dudf.import.list=acme", "acme.Totl", "write `acme.Total`"),
        (on_the_cluster, "", "acme.Totl", "write `acme.Total`"),
        (on_the_cluster, "", "acme.Other", "no mistakes"),
        (on_the_cluster, "", "acme.Total2", "no mistakes"),
    ] {
        let last = format!("a = FOREACH t GENERATE {class}(n); DUMP a;");
        on(&sandbox, &format!("check {flags} JOB"), first, &last).exits(0).says(message);
    }
}

#[test]
fn imported_packages_do_not_hide_a_typo() {
    let sandbox = Sandbox::new(&[]);
    let piggybank = "org.apache.pig.piggybank.evaluation.string.";
    for (packages, class, message) in [
        (piggybank, "UPPPER", "write `UPPER`"),
        (piggybank, "Revrese", "write `Reverse`"),
        (piggybank, "Frobnicate", "warning[unknown-function]"),
        (piggybank, "Reverse", "no mistakes"),
        ("com.unseen", "UPPPER", "write `UPPER`"),
        ("com.unseen", "Frobnicate", "no mistakes"),
    ] {
        let last = format!("a = FOREACH t GENERATE {class}(s); DUMP a;");
        on(&sandbox, &format!("check -Dudf.import.list={packages} JOB"), "", &last).exits(0).says(message);
    }
}

#[test]
fn avro_storage_has_its_given_schema_while_the_path_is_unset() {
    let schema = r#"{"type":"record","name":"r","fields":[{"name":"id","type":"long"}]}"#;
    let sandbox = Sandbox::new(&[("r.avsc", schema)]);
    let piggybank = "org.apache.pig.piggybank.storage.avro.AvroStorage";
    for loader in [
        format!("AvroStorage('{schema}')"),
        "AvroStorage('', '-f r.avsc')".to_owned(),
        format!("{piggybank}('schema', '{schema}')"),
    ] {
        let load = format!("a = LOAD '$IN' USING {loader};");
        on(&sandbox, "check JOB", &load, "b = ORDER a BY idd;").exits(1).says("`a` has no field `idd`");
    }
    on(&sandbox, "check JOB", "a = LOAD '$IN' USING AvroStorage('', '-f gone.avsc');", "b = ORDER a BY idd;").exits(0);
}

#[test]
fn computed_schemas_wait_for_trust_and_feed_one_another() {
    require_java!();
    let sandbox = Sandbox::new(&[]);
    let wrap = "public class Wrap extends EvalFunc<Tuple> { \
        static { new java.io.File(\"ran\").mkdir(); } \
        public Tuple exec(Tuple input) { return input; } \
        public Schema outputSchema(Schema input) { Schema.FieldSchema field = new Schema.FieldSchema(\"w\", DataType.TUPLE); \
        field.schema = input; return new Schema(field); } }";
    build(&sandbox, "udfs.jar", &[("Wrap", wrap)]);
    let calls = "a = FOREACH t GENERATE acme.Wrap(acme.Wrap(n));\nb = FOREACH a GENERATE acme.Wrap(w.w.n);";
    on(&sandbox, "describe JOB b", "REGISTER udfs.jar;", calls).exits(0).prints("b: {?}\n");
    sandbox.snout("check job.pig").exits(0).says("computed schema (acme.Wrap); to check more, pass --trust");
    assert!(!sandbox.path("ran").exists());
    sandbox.snout("describe --trust job.pig a b").prints("a: {w: (w: (n: int))}\nb: {w: (n: int)}\n");
    assert!(sandbox.path("ran").exists());

    let mut without_java = sandbox.command("check --trust job.pig");
    Output::of(without_java.env("JAVA_HOME", "nowhere")).exits(0).says("could not be checked").says("install a JDK");
}

#[test]
fn a_damaged_jar_or_class_is_named_and_hides_its_functions() {
    let sandbox = Sandbox::new(&[("text.jar", "version https://git-lfs\n"), ("empty.jar", "")]);
    write_jar(&sandbox, "junk.jar", &[("Junk.class", b"\xca\xfe\xba\xbe\0\0")]);
    write_jar(&sandbox, "huge.jar", &[("Junk.class", &vec![0; 17 << 20])]);
    let whole = std::fs::read(sandbox.path("junk.jar")).unwrap();
    sandbox.write("cut.jar", &whole[..whole.len() - 30]);
    for (jar, message) in [
        ("text.jar", "`text.jar` is damaged or is not a jar"),
        ("empty.jar", "`empty.jar` is damaged or is not a jar"),
        ("cut.jar", "`cut.jar` is damaged or is not a jar"),
        ("junk.jar", "the class file of `Junk` cannot be read"),
        ("huge.jar", "larger than the limit of 16 MiB"),
    ] {
        on(&sandbox, "check JOB", &format!("REGISTER {jar};"), "a = FOREACH t GENERATE Junk(n);")
            .exits(0)
            .says(message);
    }
}

#[test]
fn a_file_that_has_been_read_excuses_only_what_it_may_hold() {
    let plain = "@outputSchema('w:chararray')\ndef loud(s): pass\n";
    let sandbox = Sandbox::new(&[("plain.py", plain), ("open.py", "from elsewhere import *\n")]);
    for (register, call, flags, status, message) in [
        ("'plain.py' USING jython", "lout", "", 1, "write `loud`"),
        ("'plain.py' USING jython AS u", "loud", "", 1, "write `u.loud`"),
        ("'plain.py' USING jython AS u", "u.lout", "", 0, "`plain.py` has no function `lout`"),
        ("'plain.py' USING jython AS u", "u.lout", "--strict", 1, "write `u.loud`"),
        ("'open.py' USING jython", "lout", "--strict", 0, "Could not see 1 computed schema"),
        ("'absent.py' USING jython", "lout", "", 0, "Could not see 1 function"),
        ("'plain.py' USING python AS u", "u.loud", "", 1, "write `jython`"),
    ] {
        let last = format!("a = FOREACH t GENERATE {call}(s);");
        on(&sandbox, &format!("check {flags} JOB"), &format!("REGISTER {register};"), &last)
            .exits(status)
            .says(message);
    }
}

#[test]
fn a_malformed_schema_is_reported_in_its_own_file() {
    let sandbox = Sandbox::new(&[("u.py", "\u{feff}# Words.\r\n\r\n@outputSchema('w:string')\r\ndef f(s): pass\r\n")]);
    for (language, status) in [("jython", 1), ("streaming_python", 0)] {
        let output = on(&sandbox, "check JOB", &format!("REGISTER u.py USING {language} AS u;"), "");
        output.exits(status).says("the schema of `f` is malformed").says("u.py:3:");
    }
}
