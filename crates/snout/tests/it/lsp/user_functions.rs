//! The user's own functions in the editor.

use serde_json::{Value, json};

use super::client::{Client, range};
use crate::java::require_java;

const ROWS: &str = "t = LOAD 't' AS (n:int);\n";
const TEXT: &str = "@outputSchema('loud:chararray')\ndef loud(word, times=2):\n    '''Says it *louder*.'''\n";

fn job(register: &str, call: &str) -> String {
    format!("REGISTER {register};\n{ROWS}a = FOREACH t GENERATE {call}")
}

fn labels_after(client: &mut Client, text: &str) -> Vec<String> {
    client.open("typing.pig", text);
    let (line, last) = text.lines().enumerate().last().unwrap();
    let found = client.request("textDocument/completion", client.at("typing.pig", line as u32, last.len() as u32));
    found["items"].as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
}

fn changed(client: &mut Client, name: &str) {
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": client.uri(name), "type": 2 }] }));
}

#[test]
fn a_script_function_is_completed_described_and_found() {
    let mut client = Client::new(&[("text.py", TEXT)]);
    let register = "text.py USING jython AS text";
    assert!(labels_after(&mut client, &job(register, "")).contains(&"text".to_owned()));
    assert_eq!(labels_after(&mut client, &job(register, "text.")), ["loud"]);

    client.open("job.pig", &job(register, "text.loud(n);"));
    assert_eq!(client.hover("job.pig", 2, 29), "text.loud(word, times=2) -> loud:chararray\n\nSays it *louder*.");
    let found = client.request("textDocument/definition", client.at("job.pig", 2, 29));
    assert_eq!(found, json!({ "uri": client.uri("text.py"), "range": range((1, 4), (1, 8)) }));
    assert_eq!(client.request("textDocument/definition", client.at("job.pig", 2, 6)), Value::Null);
}

#[test]
fn a_saved_file_updates_its_scripts_and_shows_its_own_problems() {
    let mut client = Client::with(&[("text.py", TEXT)], json!({}), Value::Null);
    client.open("job.pig", &job("text.py USING jython AS text", "text.loud(n);\nDUMP a;"));
    client.pushed("job.pig", 0);
    client.sandbox.write("text.py", TEXT.replace("chararray", "string"));
    changed(&mut client, "text.py");
    let found = &client.pushed("text.py", 1)["diagnostics"][0];
    assert_eq!((&found["code"], &found["range"]), (&json!("bad-schema"), &range((0, 14), (0, 27))));
    for shown in client.pushed("job.pig", 1)["diagnostics"].as_array().unwrap() {
        assert_eq!(shown["range"], range((0, 9), (0, 16)));
    }

    client.sandbox.write("text.py", TEXT.replace("chararray", "long"));
    changed(&mut client, "text.py");
    client.pushed("text.py", 0);
    assert_eq!(client.hover("job.pig", 2, 0), "a\n└─ loud: long");
}

#[test]
fn a_class_is_completed_described_found_and_followed_through_a_rebuild() {
    require_java!();
    let path = "udfs/src/main/java/com/acme/Scale.java";
    let source = "package com.acme;\n/** Multiplies. */\npublic class Scale extends org.apache.pig.EvalFunc<Long> {\n\
        public Scale(String factor) {}\npublic Long exec(org.apache.pig.data.Tuple input) { return null; }\n}";
    let mut client = Client::new(&[(path, source)]);
    client.sandbox.build_jar("udfs.jar", &[path]);
    assert_eq!(labels_after(&mut client, &job("udfs.jar", "com.")), ["acme"]);
    assert_eq!(labels_after(&mut client, "REGISTER udfs.jar;\nDEFINE twice com.acme."), ["Scale"]);

    client.open("job.pig", &job("udfs.jar; DEFINE twice com.acme.Scale('2')", "twice(n);"));
    let described = "DEFINE twice com.acme.Scale('2')\n\ncom.acme.Scale(...) -> long\n\nA Java function.\n\n\
        Its constructors:\n\nScale(factor)\n\nMultiplies.";
    assert_eq!(client.hover("job.pig", 2, 24), described);
    for (line, character) in [(2, 24), (0, 40)] {
        let found = client.request("textDocument/definition", client.at("job.pig", line, character));
        assert_eq!(found, json!({ "uri": client.uri(path), "range": range((2, 13), (2, 18)) }));
    }

    for (register, call, label) in [
        ("udfs.jar; DEFINE twice com.acme.Scale('2')", "twice(n, ", "twice(...) -> long"),
        ("udfs.jar", "com.acme.Scale(n, ", "com.acme.Scale(...) -> long"),
    ] {
        client.open("typing.pig", &job(register, call));
        let help = client.request("textDocument/signatureHelp", client.at("typing.pig", 2, 99));
        let form = &help["signatures"][0];
        assert_eq!((&form["label"], &form["documentation"]["value"]), (&json!(label), &json!("Multiplies.")));
    }

    client.sandbox.write(path, source.replace("Long", "Double"));
    client.sandbox.build_jar("udfs.jar", &[path]);
    changed(&mut client, "udfs.jar");
    assert_eq!(client.hover("job.pig", 2, 0), "a\n└─ $0: double");
}

/// Linux keeps count of a process's children, so there we can show that none was ever started.
#[cfg(target_os = "linux")]
mod untrusted {
    use std::io::read_to_string;
    use std::process::{Child, Stdio};

    use super::Client;
    use crate::sandbox::Sandbox;

    /// With trust, each statement would run something, and each file would fail or leave a mark.
    const FILES: [(&str, &str); 6] = [
        (
            "job.pig",
            "REGISTER e.js USING javascript AS e;\nREGISTER a.py USING jython AS a;\n\
             REGISTER a.py USING streaming_python AS b;\nREGISTER c.rb USING jruby AS c;\n\
             REGISTER d.groovy USING groovy AS d;\n%declare X `touch ran`\n\
             DEFINE f InvokeForInt('java.lang.Math.triple', 'int');\nt = LOAD 't' AS (n:int);\n\
             u = FOREACH t GENERATE a.f(n), b.g(n), c.f(n), d.f(n), e.f(n), f(n), INVOKE&Math.triple(n);\n\
             v = STREAM u THROUGH `touch ran`;\nsh touch ran $X\nDUMP v;\n",
        ),
        (
            "a.py",
            "open('ran', 'w')\n@outputSchemaFunction('s')\ndef f(n): pass\n@outputSchema('g:int')\ndef g(n): pass\n",
        ),
        ("c.rb", "File.write('ran', '')\n"),
        ("d.groovy", "new File('ran').createNewFile()\n"),
        ("e.js", "throw new Error('the script ran');\n"),
        ("t", "1\n"),
    ];

    fn has_had_children(process: &Child) -> bool {
        let stat = |id: &str| std::fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
        let field = |stat: &str, index| Some(stat.rsplit_once(") ")?.1.split(' ').nth(index)?.to_owned());
        let own = process.id().to_string();
        let mut all = std::fs::read_dir("/proc").unwrap().flatten();
        let has_one = all.any(|other| field(&stat(&other.file_name().to_string_lossy()), 1).as_ref() == Some(&own));
        // This is the number of page faults of the children that have ended.
        has_one || field(&stat(&own), 8).unwrap() != "0"
    }

    /// The output of a command, and whether it started a process.
    fn watched(sandbox: &Sandbox, arguments: &str) -> (String, bool) {
        let mut command = sandbox.command(arguments);
        let mut process = command.env("JAVA_HOME", "nowhere").stdout(Stdio::piped()).spawn().unwrap();
        let output = read_to_string(process.stdout.take().unwrap()).unwrap();
        let has_had_children = has_had_children(&process);
        process.wait().unwrap();
        (output, has_had_children)
    }

    #[test]
    fn checking_starts_no_process_and_runs_no_code() {
        let sandbox = Sandbox::new(&FILES);
        for flags in ["", "--strict"] {
            assert_eq!(watched(&sandbox, &format!("check --format json {flags} job.pig")), ("[]\n".to_owned(), false));
        }
        assert!(!sandbox.path("ran").exists());
        let (output, has_had_children) = watched(&sandbox, "check --trust job.pig");
        assert!(output.contains("the script ran") && has_had_children, "{output}");
    }

    #[test]
    fn opening_starts_no_process_and_runs_no_code() {
        let mut client = Client::new(&FILES);
        client.open("job.pig", FILES[0].1);
        client.notify("textDocument/didSave", client.document("job.pig"));
        assert_eq!(client.codes("job.pig"), [""; 0]);
        assert!(client.hover("job.pig", 8, 24).contains("trust"));
        assert!(!has_had_children(&client.process));
        assert!(!client.sandbox.path("ran").exists());
    }
}
