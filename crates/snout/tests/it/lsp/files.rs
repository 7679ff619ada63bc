//! What lies outside the script: imports, schemas beside data, configuration, and backtick commands.

use serde_json::{Value, json};

use super::client::{Client, range};

const JOB: &str = "IMPORT 'lib é.pig';\nx = FOREACH base GENERATE id;\n";
const WITH_ID: &str = "base = LOAD 'base' AS (id:int);\n";
const WITHOUT_ID: &str = "base = LOAD 'base' AS (key:int);\n";
const LIBRARY: &str = "lib%20%C3%A9.pig";

fn files_changed(client: &mut Client, name: &str) {
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": client.uri(name), "type": 2 }] }));
}

#[test]
fn an_import_is_followed_on_disk_and_in_its_buffer() {
    let mut client = Client::with(&[("lib é.pig", WITHOUT_ID)], json!({}), Value::Null);
    client.open("job.pig", JOB);
    client.pushed("job.pig", 1);
    client.sandbox.write("lib é.pig", WITH_ID);
    files_changed(&mut client, LIBRARY);
    client.pushed("job.pig", 0);

    client.open(LIBRARY, WITH_ID);
    client.edit(LIBRARY, range((0, 23), (0, 25)), "key");
    client.pushed("job.pig", 1);
    client.notify("textDocument/didClose", client.document(LIBRARY));
    client.pushed("job.pig", 0);
}

#[test]
fn a_client_that_pulls_is_told_when_to_pull_again() {
    let workspace = json!({ "diagnostic": { "refreshSupport": true }, "diagnostics": { "refreshSupport": true } });
    for (key, value) in workspace.as_object().unwrap() {
        let capabilities = json!({ "textDocument": { "diagnostic": {} }, "workspace": { key: value } });
        let mut client = Client::with(&[("lib é.pig", WITH_ID)], capabilities, Value::Null);
        client.open("job.pig", JOB);
        assert_eq!(client.codes("job.pig"), [""; 0]);
        client.sandbox.write("lib é.pig", WITHOUT_ID);
        client.notify("textDocument/didSave", client.document(LIBRARY));
        client.wait_for(|message| message["method"] == "workspace/diagnostic/refresh");
        assert_eq!(client.codes("job.pig"), ["unknown-field"]);
    }
}

#[test]
fn an_untitled_buffer_imports_from_the_open_folder() {
    let mut client = Client::new(&[("lib é.pig", WITHOUT_ID)]);
    client.open("untitled:Untitled-1", JOB);
    assert_eq!(client.codes("untitled:Untitled-1"), ["unknown-field"]);
}

#[test]
fn a_mistake_in_another_file_is_shown_in_the_script() {
    let cases = [
        (vec![("lib.pig", "\nb = LIMIT nothing 1;")], "in lib.pig, line 2: ", range((1, 0), (1, 17))),
        (vec![("snout.toml", "\n\nparms = {}")], "in snout.toml, line 3: ", range((0, 0), (0, 0))),
        (
            vec![("a.params", "= ="), ("snout.toml", "param-files = ['a.params']")],
            "in a.params, line 1: ",
            range((0, 0), (0, 0)),
        ),
    ];
    for (files, start, shown) in cases {
        let mut client = Client::new(&files);
        client.open("job.pig", "a = LOAD 'a';\nIMPORT 'lib.pig';");
        let found = &client.errors("job.pig")[0];
        assert!(found["message"].as_str().unwrap().starts_with(start), "{found}");
        assert_eq!(found["range"], shown);
        assert_eq!(found["relatedInformation"][0]["location"]["uri"], client.uri(files[0].0));
    }
}

#[test]
fn the_configuration_and_stored_schemas_are_followed() {
    let mut client = Client::new(&[("in/part-0", "1\n")]);
    client.open("job.pig", "a = LOAD '$IN';");
    assert!(client.hover("job.pig", 0, 0).contains("no schema"));
    client.sandbox.write("snout.toml", "params = { IN = 'in' }");
    for name in ["n", "m"] {
        client.sandbox.write("in/.pig_schema", json!({ "fields": [{ "name": name, "type": 10 }] }).to_string());
        files_changed(&mut client, "in/.pig_schema");
        assert_eq!(client.hover("job.pig", 0, 0), format!("a\n└─ {name}: int"));
    }
}

#[cfg(unix)]
const BACKTICK: &str = "%declare FIELD `echo made | tee ran`\na = LOAD 'a' AS ($FIELD:int);\n";

#[test]
#[cfg(unix)]
fn without_trust_nothing_runs() {
    let mut client = Client::new(&[("job.pig", BACKTICK), ("a", "1\n")]);
    client.open("job.pig", BACKTICK);
    assert!(client.hover("job.pig", 1, 0).contains("trust"));
    let refusal = client.refusal("workspace/executeCommand", client.selection("job.pig", Value::Null));
    assert_eq!(refusal["data"]["reason"], "needsTrust");
    assert!(!client.sandbox.path("ran").exists());
}

#[test]
#[cfg(unix)]
fn with_trust_a_backtick_runs_once_it_is_saved() {
    let mut client = Client::with(&[], json!({}), json!({ "trust": true }));
    client.open("job.pig", "");
    client.edit("job.pig", Value::Null, &format!("{BACKTICK}b = ORDER a BY other;"));
    assert!(client.hover("job.pig", 1, 0).contains("save"));
    assert!(!client.sandbox.path("ran").exists());
    client.notify("textDocument/didSave", client.document("job.pig"));
    client.pushed("job.pig", 1);
    assert_eq!(client.hover("job.pig", 1, 0), "a\n└─ made: int");
}
