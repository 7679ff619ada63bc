//! Formatting, and how lints look in an editor.

use serde_json::json;

use super::client::{Client, range};

#[test]
fn a_document_or_a_range_is_formatted_with_the_projects_options() {
    let mut client = Client::new(&[("snout.toml", "format.keyword-case = 'lower'")]);
    client.open("job.pig", "a = LOAD '😀';\nDUMP  a;\n");
    let mut params = client.document("job.pig");
    params["options"] = json!({ "tabSize": 8, "insertSpaces": false });
    let first = json!({ "range": range((0, 0), (0, 14)), "newText": "a = load '😀';" });
    let second = json!({ "range": range((1, 0), (1, 8)), "newText": "dump a;" });
    assert_eq!(client.request("textDocument/formatting", params.clone()), json!([first, second]));
    params["range"] = range((1, 0), (2, 0));
    assert_eq!(client.request("textDocument/rangeFormatting", params), json!([second]));
}

#[test]
fn a_semicolon_goes_before_a_trailing_comment_and_assignments_are_aligned_on_request() {
    let mut client = Client::new(&[("snout.toml", "format.align = true")]);
    client.open("job.pig", "a = LOAD 'x' -- why\n;\nlonger = DISTINCT a;\n");
    let mut params = client.document("job.pig");
    params["options"] = json!({ "tabSize": 4, "insertSpaces": true });
    let edit = json!({ "range": range((0, 0), (1, 1)), "newText": "a      = LOAD 'x'; -- why" });
    assert_eq!(client.request("textDocument/formatting", params), json!([edit]));
}

#[test]
fn what_is_unused_is_tagged_and_has_the_projects_level() {
    let mut client = Client::new(&[("snout.toml", "rules.unused-parameter = 'warning'")]);
    client.open("job.pig", "%default UNUSED 1\na = LOAD 'x';\nDUMP a;\n");
    let found = &client.diagnostics("job.pig")[0];
    assert_eq!(
        [&found["code"], &found["severity"], &found["tags"]],
        [&json!("unused-parameter"), &json!(2), &json!([1])]
    );
}
