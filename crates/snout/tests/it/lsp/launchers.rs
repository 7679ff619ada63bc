//! Launchers, and the findings in `snout.toml` itself.

use serde_json::{Value, json};

use super::client::Client;

fn save(client: &mut Client, name: &str, text: &str) {
    client.sandbox.write(name, text);
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": client.uri(name), "type": 2 }] }));
}

fn pushed_to_configuration(client: &mut Client) -> Value {
    let uri = client.uri("snout.toml");
    client.wait_for(|message| message["params"]["uri"] == uri)["params"]["diagnostics"].take()
}

#[test]
fn a_script_follows_its_edited_launcher() {
    let script = "a = LOAD 'in' AS (id:int);\nb = ORDER a BY $KEY;\nDUMP b;";
    let files = [("snout.toml", "launchers = ['run.sh']"), ("run.sh", "pig -p KEY=id job.pig"), ("job.pig", script)];
    let mut client = Client::new(&files);
    client.open("job.pig", script);
    assert!(client.hover("job.pig", 1, 17).contains("$KEY = id"));
    assert_eq!(client.codes("job.pig"), [""; 0]);
    save(&mut client, "run.sh", "pig -p KEY=name job.pig");
    assert_eq!(client.codes("job.pig"), ["unknown-field"]);
}

#[test]
fn an_entry_that_matches_nothing_is_marked_in_the_configuration() {
    let mut client = Client::with(&[("snout.toml", "\nclass-path = ['udfs.jar']")], json!({}), Value::Null);
    client.open("job.pig", "");
    let pushed = pushed_to_configuration(&mut client).to_string();
    assert!(pushed.contains("`udfs.jar` does not exist") && pushed.contains("\"line\":1"), "{pushed}");
    save(&mut client, "udfs.jar", "");
    assert_eq!(pushed_to_configuration(&mut client), json!([]));
}
