//! A mistake in an imported macro is reported once, where it is written.

use serde_json::{Value, json};

use crate::lsp::client::Client;

const LIBRARY: &str = "DEFINE best(rows, key) RETURNS top {
    few = FOREACH $rows GENERATE $key AS k;
    $top = FILTER few BY absent > 1;
};
";

fn project() -> [(&'static str, &'static str); 3] {
    [
        ("lib.pig", LIBRARY),
        ("a.pig", "IMPORT 'lib.pig';\na = LOAD 'a' AS (id:int);\nb = best(a, id);\nDUMP b;\n"),
        ("b.pig", "IMPORT 'lib.pig';\nc = LOAD 'a' AS (id:int);\nd = best(c, id);\ne = best(c, other);\nDUMP d;\n"),
    ]
}

#[test]
fn check_reports_it_in_the_macros_file_and_a_wrong_argument_at_the_call() {
    let client = Client::new(&project());
    for paths in ["", "a.pig b.pig lib.pig"] {
        let output = client.sandbox.snout(&format!("check --format concise {paths}")).exits(1);
        let errors = Vec::from_iter(output.stdout.lines().filter(|line| line.contains("[unknown-field]")));
        assert!(errors.len() == 2 && errors[0].starts_with("b.pig:4:5: error"), "{errors:?}");
        assert!(errors[1].starts_with("lib.pig:3:26: error") && errors[1].contains("`few`"), "{errors:?}");
    }
    for format in ["full", "json", "sarif", "github", "gitlab", "junit"] {
        let output = client.sandbox.snout(&format!("check --format {format}")).says("lib.pig");
        assert!(!output.stdout.contains("macro_best"), "{}", output.stdout);
    }
}

#[test]
fn each_kind_of_mistake_is_placed_where_it_must_be_fixed() {
    for (body, place) in [
        ("$o = FILTR $r BY $k > 1;", "lib.pig"),
        ("$o = FOREACH $r GENERATE UPPPER(s);", "lib.pig"),
        ("$o = LIMIT r 1;", "lib.pig"),
        ("$o = absent($r);", "lib.pig"),
        ("$o = sorted($r, absent);", "a.pig"),
        ("x = FOREACH $r GENERATE $k AS z; $o = sorted(x, absent);", "lib.pig"),
        ("g = GROUP $r BY $k; $o = FOREACH g GENERATE SUM(n);", "lib.pig"),
        ("x = FOREACH $r GENERATE $k; $o = ORDER x BY s;", "a.pig"),
        ("$o = FILTER $r BY $k == 'a';", "a.pig"),
        ("$o = ORDER $r BY s $k;", "a.pig"),
    ] {
        let library = format!(
            "DEFINE sorted(r, k) RETURNS o {{ $o = ORDER $r BY $k; }};\nDEFINE m(r, k) RETURNS o {{ {body} }};\n"
        );
        let script = "IMPORT 'lib.pig';\na = LOAD 'a' AS (s:chararray, n:int);\nb = m(a, n);\nDUMP b;\n";
        let client = Client::new(&[("lib.pig", &library), ("a.pig", script)]);
        let output = client.sandbox.snout("check --format concise").exits(1).says("Found 1 error");
        assert!(
            output.stdout.lines().any(|line| line.starts_with(place) && line.contains("error[")),
            "{body}: {output:?}"
        );
    }
}

#[test]
fn a_baseline_that_lists_the_calls_still_covers_it() {
    let client = Client::new(&project());
    let entry =
        |path: &str, count: u32| json!({ "path": path, "code": "unknown-field", "text": "best", "count": count });
    client
        .sandbox
        .write("old.json", json!({ "version": 1, "findings": [entry("a.pig", 1), entry("b.pig", 2)] }).to_string());
    client.sandbox.snout("check --baseline old.json").exits(0);
    client.sandbox.write("lib.pig", LIBRARY.replace("> 1;", "> 1; more = FILTER few BY lacking > 1;"));
    client.sandbox.snout("check --baseline old.json").exits(1).says("`lacking`");
}

#[test]
fn a_released_baseline_covers_two_mistakes_that_were_one_finding_at_the_call() {
    let library = "DEFINE cut() RETURNS o {\n  r = LOAD 'r' AS (s:chararray);\n  \
        $o = FOREACH r GENERATE SUBSTRING(s, 1, 2L), SUBSTRING(s, 2, 3L);\n};\n";
    // As the released version writes it.
    let baseline = r#"{"version":1,"findings":[{"path":"a.pig","code":"bad-arguments","text":"cut","count":1}]}"#;
    let script = "IMPORT 'lib.macro';\nb = cut();\nDUMP b;\n";
    let client = Client::new(&[("lib.macro", library), ("a.pig", script), ("old.json", baseline)]);
    client.sandbox.snout("check").exits(1).says("Found 2 errors");
    client.sandbox.snout("check --baseline old.json").exits(0);
}

#[test]
fn a_comment_allows_it_at_the_call_or_in_the_macro() {
    let library = "DEFINE m() RETURNS o {\n  a = LOAD 'a' AS (n:int);\n  g = GROUP a ALL;\n  $o = FOREACH g GENERATE SUM(a.n) AS t:double;\n};\n";
    let (script, allow) = ("IMPORT 'lib.pig';\nb = m();\nDUMP b;\n", "; -- snout: allow(as-does-not-cast)");
    let client = Client::new(&[("lib.pig", library), ("a.pig", script)]);
    client.sandbox.snout("check --deny-warnings").exits(1).says("--> lib.pig:4:");
    client.sandbox.write("a.pig", script.replace("m();", &format!("m(){allow}")));
    client.sandbox.snout("check --deny-warnings").exits(0);
    client.sandbox.write("a.pig", script);
    client.sandbox.write("lib.pig", library.replace("double;", &format!("double{allow}")));
    client.sandbox.snout("check --deny-warnings").exits(0);
}

#[test]
fn no_message_shows_a_generated_name() {
    let script = "DEFINE m(r) RETURNS o { once = DISTINCT $r; idle = LIMIT once 1; $o = GROUP once ALL; };\n\
        a = LOAD 'a' AS (n:int);\nb = m(a);\nc = FOREACH b GENERATE SUM(n);\nDUMP c;\n";
    let output = Client::new(&[("a.pig", script)]).sandbox.snout("check").exits(1).says("`m.once`");
    assert!(!output.stdout.contains("macro_m"), "{}", output.stdout);
}

#[test]
fn the_editor_shows_it_in_the_macros_file_whether_that_is_open_or_not() {
    let [library, first, second] = project();
    let mut client = Client::with(&project(), json!({}), Value::Null);
    client.open(first.0, first.1);
    client.pushed(first.0, 0);
    assert_eq!(client.pushed(library.0, 1)["diagnostics"][0]["range"]["start"], json!({ "line": 2, "character": 25 }));
    client.open(second.0, second.1);
    client.pushed(second.0, 1);
    client.open(library.0, library.1);
    let shown = client.diagnostics(library.0);
    let on_line = Vec::from_iter(shown.as_array().unwrap().iter().filter(|found| found["code"] == "unknown-field"));
    assert!(on_line.len() == 1 && on_line[0]["severity"] == 1, "{shown:#}");
    client.edit(library.0, Value::Null, &LIBRARY.replace("absent", "k"));
    client.pushed(library.0, 0);
}

#[test]
fn each_call_with_a_wrong_argument_is_reported() {
    let library = "DEFINE pick(rows, key) RETURNS out { $out = FOREACH $rows GENERATE $key; };\n";
    let calls = "a = LOAD 'a' AS (id:int);\nb = pick(a, nope);\nc = pick(a, nada);\nDUMP b; DUMP c;\n";
    for head in ["IMPORT 'lib.macro';\n", library] {
        let client = Client::new(&[("lib.macro", library), ("a.pig", &format!("{head}{calls}"))]);
        client.sandbox.snout("check a.pig").exits(1).says("`nope`").says("`nada`").says("Found 2 errors");
    }
}

#[test]
fn a_relation_from_before_the_group_is_pointed_to_its_bag_in_a_macro_and_in_a_cast() {
    let head = "o = LOAD 'o' AS (id:int, total:int);\nc = LOAD 'c' AS (key:int);\n";
    let steps = "j = JOIN orders BY id, c BY key; g = GROUP j BY key;";
    let in_macro =
        |body: &str| format!("DEFINE m(o, c) RETURNS r {{ {} }};\nr = m(o, c);", body.replace(" c BY", " $c BY"));
    for (statements, advice) in [
        (
            format!("orders = LIMIT o 9; {steps} r = FOREACH g GENERATE SUM((double)orders.total);"),
            "help: write `j.orders::total`",
        ),
        (
            in_macro(&format!("orders = LIMIT $o 9; {steps} $r = FOREACH g GENERATE SUM(orders.total);")),
            "help: write `j.orders::total`",
        ),
        (
            in_macro(&format!("{steps} $r = FOREACH g GENERATE SUM(orders.total);").replace("orders", "$o")),
            "the bag's column is `j.o::total`",
        ),
    ] {
        let client = Client::new(&[("a.pig", &format!("{head}{statements}\nDUMP r;\n"))]);
        client.sandbox.snout("check").exits(1).says(advice);
    }
}

#[test]
fn lineage_and_mismatches_show_no_generated_name() {
    let script = "DEFINE m(r) RETURNS o { once = DISTINCT $r; $o = GROUP once ALL; };\n\
        a = LOAD 'a' AS (n:int, price:double);\nb = m(a);\nc = FOREACH b GENERATE FLATTEN($1);\nSTORE c INTO 'prices';\n";
    let client = Client::new(&[("a.pig", script), ("b.pig", "x = LOAD 'prices' AS (n:int, price:int);\nDUMP x;\n")]);
    for (command, shown) in [
        ("lineage a.pig a.n", "c.once::n"),
        ("lineage a.pig b.once.price", "c.once::price"),
        ("lineage b.pig x.price", "b.once.price"),
        ("check", "once::n"),
    ] {
        let output = client.sandbox.snout(command).exits(0).says(shown);
        assert!(!output.stdout.contains("macro_m"), "{}", output.stdout);
    }
}
