//! Fixtures in the editor.

use serde_json::{Value, json};

use super::client::{Client, range};
use super::{SALES, SALES_DATA};

const EXECUTE: &str = "workspace/executeCommand";
const FIXTURE: &str = "job.pigtest.toml";
const TESTS: &str = r#"script = "job.pig"
given.sales = [[1, "north", 2.5], [2, "south", 9]]

[[test]]
name = "keeps the dear ones"
expect.dear = [[2, "south", 9]]

[[test]]
name = "is wrong"
expect.dear = [[2, "west", 9]]
"#;

fn script() -> String {
    format!("{SALES}dear = FILTER sales BY price > 3;\n")
}

fn command(name: &str, argument: Value) -> Value {
    json!({ "command": name, "arguments": [argument] })
}

#[test]
fn diagnostics_follow_the_scripts_unsaved_buffer() {
    let mut client = Client::with(&[("job.pig", &script())], json!({}), json!({}));
    client.open(FIXTURE, TESTS);
    assert_eq!(client.pushed(FIXTURE, 0)["diagnostics"], json!([]));
    client.open("job.pig", &script());
    client.edit("job.pig", range((1, 0), (1, 4)), "dears");
    let found = &client.pushed(FIXTURE, 2)["diagnostics"][0];
    assert_eq!(found["range"], range((5, 7), (5, 11)));
    assert_eq!(found["message"], "the script has no alias or STORE path `dear`\nhelp: write `dears`");

    let asked = json!({ "textDocument": { "uri": client.uri(FIXTURE) }, "range": found["range"], "context": { "diagnostics": [] } });
    let edit = &client.request("textDocument/codeAction", asked)[0]["edit"]["changes"][client.uri(FIXTURE)];
    assert_eq!(*edit, json!([{ "range": range((5, 7), (5, 11)), "newText": "dears" }]));
}

#[test]
fn each_kind_of_mistake_is_found_and_no_code_runs() {
    let script = format!("%declare DAY `touch ran`\n{}STORE dear INTO 'out/$DAY';", script());
    let mut client = Client::with(&[("job.pig", &script)], json!({}), json!({ "trust": true }));
    for (text, codes) in [
        ("[[test]\n", &["invalid-toml"][..]),
        ("[[test]]\nexpcet.dear = []", &["unknown-key"]),
        ("[[test]]\ngiven.sales = [[1, 2]]\nexpect.dear = [['x', 'y', 1]]", &["bad-row", "bad-row"]),
        ("[[test]]\ngiven.sales = 'absent.tsv'", &["bad-row-file", "invalid-fixture"]),
        ("script = 'absent.pig'\n[[test]]\nfails = true\n[[test]]\nfails = true", &["missing-file"]),
        ("[[test]]\nexpect.'out/monday' = []\nexpect.daer = []", &["unknown-relation"]),
    ] {
        client.open(FIXTURE, text);
        assert_eq!(client.codes(FIXTURE), codes, "{text}");
    }
    assert!(!client.sandbox.path("ran").exists());
}

#[test]
fn completion_offers_keys_and_the_scripts_names() {
    let script = format!(
        "DEFINE top(rows, n) RETURNS best {{ $best = LIMIT $rows $n; }};\n{SALES}dear = FILTER sales BY com.example.IsDear(price, $LEAST);
        STORE dear INTO 'out/dear';"
    );
    let mut client = Client::new(&[("job.pig", &script), ("more/other.pig", ""), SALES_DATA]);
    let mut offered = |text: &str| {
        let (before, after) = text.split_once('|').unwrap();
        client.open(FIXTURE, &format!("{before}{after}"));
        let (line, column) = (before.matches('\n').count(), before.rsplit('\n').next().unwrap().len());
        let found = client.request("textDocument/completion", client.at(FIXTURE, line as u32, column as u32));
        let items = found["items"].as_array().unwrap().iter();
        items.map(|item| item["textEdit"]["newText"].as_str().unwrap().to_owned()).take(5).collect::<Vec<_>>().join(" ")
    };
    for (text, expected) in [
        ("sc|", "script source [[test]] given params"),
        ("[[test]]\nname = 'x'\nex|\n", "name expect fails given params"),
        ("[[test]]\ngiven.|", "sales dear \"sales.tsv\""),
        ("[[test]]\n[test.expect]\n\"o|\" = []", "sales dear \"out/dear\" STORE"),
        ("[[test]]\nexpect = { dear = [[1, 'a', 2]], sales = { | } }", "rows file header delimiter schema"),
        ("[[test]]\ngiven.sales = [\n  { id = 1 },\n  { id = 2, | },\n]", "id shop price"),
        ("[[test]]\nparams = { | }", "LEAST"),
        ("stub.|", "\"com.example.IsDear\""),
        ("[[test]]\nmacro = \"|\"", "\"top(rows, n)\""),
        ("script = \"|\"", "job.pig more"),
        ("script = \"more/o|\"", "other.pig"),
        ("[[test]]\ngiven.sales = [[1, '|']]", ""),
        ("# given.|", ""),
    ] {
        assert_eq!(offered(text), expected, "{text}");
    }
}

#[test]
fn tests_are_listed_whether_or_not_their_files_are_open() {
    let mut client =
        Client::new(&[("job.pig", &script()), (FIXTURE, TESTS), ("more/inline.pigtest.toml", "source = ''")]);
    let tests = json!([
        { "name": "keeps the dear ones", "range": range((3, 0), (5, 31)) },
        { "name": "is wrong", "range": range((7, 0), (9, 30)) },
    ]);
    let files = json!([
        { "uri": client.uri(FIXTURE), "script": client.uri("job.pig"), "tests": tests },
        { "uri": client.uri("more/inline.pigtest.toml"), "script": null, "tests": [] },
    ]);
    assert_eq!(client.request(EXECUTE, json!({ "command": "snout.listTests" }))["files"], files);
    client.open(FIXTURE, &TESTS.replace("is wrong", "is unsaved"));
    let listed = client.request(EXECUTE, command("snout.listTests", json!({ "uri": client.uri(FIXTURE) })));
    assert_eq!(listed["files"][0]["tests"][1]["name"], "is unsaved");
}

#[test]
fn a_lens_runs_its_test_and_a_failure_has_a_diff() {
    let mut client = Client::new(&[("job.pig", &script())]);
    client.open(FIXTURE, TESTS);
    let lenses = client.request("textDocument/codeLens", client.document(FIXTURE));
    let run =
        |client: &mut Client, lens: usize| client.request(EXECUTE, lenses[lens]["command"].clone())["results"].take();
    assert_eq!(run(&mut client, 1)[0]["status"], "passed");
    assert_eq!(
        client.wait_for(|message| message["method"] == "window/showMessage")["params"]["message"],
        "1 test passed."
    );
    let failure = json!([{
        "message": "`dear` has 1 changed row",
        "range": range((9, 7), (9, 11)),
        "table": "            id  shop     price\n- expected  2   \"west\"   9.0\n+ actual    2   \"south\"  9.0\n                ^^^^^^^\n",
        "expected": "[2, \"west\", 9.0]\n",
        "actual": "[2, \"south\", 9.0]\n",
    }]);
    let results = run(&mut client, 0);
    assert_eq!((&results[1]["status"], &results[1]["failures"]), (&json!("failed"), &failure));

    client.open("job.pig", &format!("{SALES}dear = FILTER sales BY cost > 3;"));
    let failure = &run(&mut client, 1)[0]["failures"][0];
    assert_eq!(failure["location"], json!({ "uri": client.uri("job.pig"), "range": range((1, 23), (1, 27)) }));
}

#[test]
fn only_a_test_that_starts_the_users_code_needs_trust_and_it_can_be_cancelled() {
    let script = "REGISTER 'f.js' USING javascript AS js; a = LOAD 'a' AS (n:int); b = FOREACH a GENERATE js.f(n);";
    let code = "f.outputSchema = 'n:int'; function f(n) { while (n == 0) {} return n; }";
    let fixture = "[[test]]\nname = 'stubbed'\nstub.js.f = 2\ngiven.a = [1]\nexpect.b = [2]
        [[test]]\nname = 'real'\ngiven.a = [1]\nexpect.b = [1]\n[[test]]\nname = 'endless'\ngiven.a = [0]\nexpect.b = []";
    let mut client = Client::new(&[("job.pig", script), ("f.js", code), (FIXTURE, fixture)]);
    let uri = client.uri(FIXTURE);
    let test = |name: &str, trust: bool| command("snout.test", json!({ "uri": uri, "names": [name], "trust": trust }));
    assert_eq!(client.request(EXECUTE, test("stubbed", false))["results"][0]["status"], "passed");
    let refusal = client.refusal(EXECUTE, test("real", false));
    assert_eq!((&refusal["code"], &refusal["data"]["reason"]), (&json!(-32803), &json!("needsTrust")));

    let endless = client.start(EXECUTE, test("endless", true));
    assert_eq!(client.request(EXECUTE, test("real", true))["results"][0]["status"], "passed");
    client.notify("$/cancelRequest", json!({ "id": endless }));
    assert_eq!(client.response(endless)["error"]["code"], -32800);
}

/// Runs the action on the first alias of a line of the script.
fn write_test(client: &mut Client, line: u32) -> Value {
    let context = json!({ "diagnostics": [], "only": ["refactor.extract"] });
    let asked = json!({ "textDocument": { "uri": client.uri("job.pig") }, "range": range((line, 1), (line, 1)), "context": context });
    let action = client.request("textDocument/codeAction", asked)[0].take();
    client.request(EXECUTE, action["command"].clone())
}

#[test]
fn the_starter_records_a_preview_and_only_ever_adds_to_a_fixture() {
    let mut client = Client::new(&[("job.pig", &script()), SALES_DATA]);
    client.open("job.pig", &script());
    write_test(&mut client, 1);
    let test = r#"
[[test]]
name = "dear"
given.sales = [[1, "north", 2.5], [2, "south", {}], [3, "north", 4.0]]
expect.dear = [[3, "north", 4.0]]
"#;
    let first = format!("script = \"job.pig\"\n{test}");
    assert_eq!(client.sandbox.read(FIXTURE), first);
    write_test(&mut client, 1);
    assert_eq!(client.sandbox.read(FIXTURE), format!("{first}{}", test.replace("\"dear\"", "\"dear 2\"")));
    client.sandbox.snout("test").exits(0).says("2 passed");

    client.open(FIXTURE, TESTS);
    write_test(&mut client, 1);
    let asked = client.wait_for(|message| message["method"] == "workspace/applyEdit");
    assert_eq!(
        asked["params"]["edit"]["changes"][client.uri(FIXTURE)],
        json!([{ "range": range((10, 0), (10, 0)), "newText": test }])
    );
    client.open(FIXTURE, "script = 'another.pig'\n[[test]]");
    assert_eq!(write_test(&mut client, 1)["uri"], client.uri("job-2.pigtest.toml"));
}

#[test]
fn the_starter_makes_up_rows_where_there_is_no_data_and_chooses_some_where_there_are_many() {
    let many: String = (0..500).map(|id| format!("{id}\tnorth\t{}\n", id / 100)).collect();
    for (data, remark) in [(("unrelated", ""), true), (("sales.tsv", &*many), false)] {
        let mut client = Client::new(&[("job.pig", &script()), data]);
        client.open("job.pig", &script());
        let text = write_test(&mut client, 1)["text"].as_str().unwrap().to_owned();
        assert!(text.lines().count() < 25 && !text.contains("expect.dear = []"), "{text}");
        assert_eq!(text.contains("# These rows are made up."), remark, "{text}");
        client.sandbox.snout("test").exits(0);
    }
}

#[test]
fn a_test_of_sorted_rows_fails_once_the_order_is_reversed() {
    let tied_at_first: String = (0..500).map(|id| format!("{id}\tnorth\t{}\n", id / 100)).collect();
    for data in [SALES_DATA, ("sales.tsv", &*tied_at_first), ("unrelated", "")] {
        for last in ["ORDER sales BY price DESC", "LIMIT (ORDER sales BY price DESC) 400"] {
            let script = format!("{SALES}top = {last};\n");
            let mut client = Client::new(&[("job.pig", &script), data]);
            client.open("job.pig", &script);
            let text = write_test(&mut client, 1)["text"].take();
            assert!(text.as_str().unwrap().contains("ordered = true"), "{text}");
            client.sandbox.snout("test").exits(0);
            client.sandbox.write("job.pig", script.replace("DESC", "ASC"));
            client.sandbox.snout("test").exits(1);
        }
    }
}

#[test]
fn coverage_names_what_the_tests_left_out() {
    let mut client = Client::with(&[("job.pig", &script())], json!({}), json!({}));
    client.open(FIXTURE, "[[test]]\ngiven.sales = [{ id = 1, price = 9 }]\nexpect.dear.count = 1\n");
    let answer =
        client.request(EXECUTE, command("snout.test", json!({ "uri": client.uri(FIXTURE), "coverage": true })));
    let gaps = answer["coverage"].as_array().unwrap().iter();
    let gaps: Vec<_> = gaps.map(|gap| json!([gap["uri"], gap["position"]["line"], gap["message"]])).collect();
    let uri = client.uri("job.pig");
    let expected = [
        json!([uri, 1, "no row is dropped by `price > 3`"]),
        json!([uri, 0, "`shop` is null in every row of `sales`"]),
    ];
    assert_eq!(gaps, expected);
}
