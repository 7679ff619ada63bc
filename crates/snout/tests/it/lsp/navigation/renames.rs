//! A rename leaves every script and test of the project working.

use serde_json::json;

use crate::lsp::client::Client;

const CHEAP: &str = "DEFINE cheap(rows) RETURNS kept { $kept = FILTER $rows BY price < 5; };\n";
const JOB: &str =
    "IMPORT 'lib.macro';\nsales = LOAD 'sales' AS (id:int, price:double);\nlow = cheap(sales);\nDUMP low;\n";

#[test]
fn a_column_is_renamed_in_a_macro_and_in_all_its_callers() {
    let files = [
        ("lib.macro", CHEAP),
        ("a.pig", JOB),
        ("b.pig", "IMPORT 'outer.inc';\nrun load.piglet\nDUMP rows;\nfew = first(rows);\n"),
        ("load.piglet", "rows = LOAD 'x' AS (price:int);\n"),
        ("outer.inc", "IMPORT 'lib.macro';\nDEFINE first(r) RETURNS o { c = cheap($r); $o = ORDER c BY price; };\n"),
        ("apart.pig", "IMPORT 'lib.macro';\nrows = LOAD 'x' AS (price:int);\nDUMP rows;\n"),
    ];
    for start in ["a.pig", "lib.macro", "load.piglet"] {
        let mut client = Client::new(&files);
        assert_eq!(client.ask_on("references", start, "price", "")["result"].as_array().unwrap().len(), 4);
        client.rename(start, "price", "cost");
        client.works();
        client.has("load.piglet", "cost");
        client.has("apart.pig", "price");
    }
}

#[test]
fn a_macro_is_renamed_in_files_that_no_script_calls() {
    let unused = "IMPORT 'lib.macro';\nDEFINE idle(r) RETURNS o { $o = cheap($r); };\n";
    let mut client = Client::new(&[("lib.macro", CHEAP), ("a.pig", JOB), ("unused.macro", unused)]);
    client.rename("a.pig", "cheap", "bargains");
    client.has("unused.macro", "bargains($r)");
    client.works();
}

#[test]
fn a_name_that_another_importer_has_is_refused() {
    let other = "IMPORT 'lib.macro';\nDEFINE taken(r) RETURNS o { $o = LIMIT $r 1; };\n";
    let unseen = "IMPORT 'lib.macro';\nrows = LOAD 'x' USING acme.Loader();\nlow = cheap(rows);\n";
    let mut client = Client::new(&[("lib.macro", CHEAP), ("a.pig", JOB), ("b.pig", other), ("c.pig", unseen)]);
    client.refuses("a.pig", "cheap", "taken", "In b.pig: ");
    client.refuses("a.pig", "price", "cost", "In c.pig: `price` may be used on line 3");
}

#[test]
fn a_store_that_writes_names_keeps_them() {
    let writer = format!("{JOB}STORE low INTO 'low' USING PigStorage(',', '-schema');\n");
    let reader = "rows = LOAD 'low' USING PigStorage(',', '-schema');\ndear = FILTER rows BY price > 1;\nDUMP dear;\n";
    let fixture = "[[test]]\ngiven.sales = [{ id = 1, price = 2 }]\nexpect.low = [{ price = 2 }]\n";
    let mut client = Client::new(&[
        ("lib.macro", CHEAP),
        ("a.pig", JOB),
        ("writer.pig", &writer),
        ("writer.pigtest.toml", fixture),
        ("reader.pig", reader),
        ("sales", "1\t2\n"),
    ]);
    client.rename("a.pig", "price", "cost");
    client.has("writer.pig", "STORE (FOREACH low GENERATE id, cost AS (price)) INTO 'low'");
    client.sandbox.snout("run writer.pig").exits(0);
    client.sandbox.snout("run reader.pig").exits(0).says("(1,2.0)");
    client.works();
}

#[test]
fn a_test_of_a_store_that_writes_names_survives_a_rename() {
    let script = "a = LOAD 'a' AS (id:int, price:int);\nSTORE a INTO 'out' USING JsonStorage();\n";
    let fixture = "[[test]]\ngiven.a = [{ id = 1, price = 2 }]\nexpect.out = [{ price = 2 }]\n";
    let mut client = Client::new(&[("a.pig", script), ("a.pigtest.toml", fixture)]);
    client.rename("a.pig", "price", "cost");
    client.has("a.pigtest.toml", "given.a = [{ id = 1, cost = 2 }]\nexpect.out = [{ price = 2 }]");
    client.works();
}

#[test]
fn pig_still_finds_the_end_of_the_statements_after_a_store_that_keeps_its_names() {
    let script = "a = LOAD 'a' AS (id:int, price:int);\nSTORE a INTO 'out' USING JsonStorage();\n\
        b = FOREACH a GENERATE id AS key;\nDUMP b;\n";
    let mut client = Client::new(&[("a.pig", script)]);
    client.rename("a.pig", "price", "cost");
    client.sandbox.snout("check --deny-warnings").exits(0);
}

#[test]
fn a_stored_name_inside_a_bag_is_refused() {
    let script = "a = LOAD 'a' AS (id:int, price:int);\nb = GROUP a BY id;\nSTORE b INTO 'b' USING JsonStorage();\n";
    Client::new(&[("a.pig", script)]).refuses("a.pig", "price", "cost", "the names that the STORE on line 3 writes");
}

#[test]
fn a_parameter_is_renamed_in_the_launches_of_its_script() {
    let script = "a = LOAD 'in/$DAY' AS (n:int);\nDUMP a;\n";
    let shell =
        "DAY=1\npig -p DAY=$DAY a.pig\npig -param \\\n  \"DAY=2\" a.pig\npig -m day.params a.pig\npig -p DAY=3 b.pig\n";
    let workflow = "<workflow-app name='w'><start to='a'/><action name='a'><pig><script>a.pig</script>\
        <param>DAY=${DAY}</param></pig><ok to='end'/></action><end name='end'/></workflow-app>";
    let mut client = Client::new(&[
        ("snout.toml", "launchers = ['run.sh', 'workflow.xml']"),
        ("run.sh", shell),
        ("workflow.xml", workflow),
        ("day.params", "DAY = 4\n"),
        ("a.pig", script),
        ("b.pig", script),
    ]);
    client.rename("a.pig", "DAY", "DATE");
    client.has("run.sh", "DAY=1\npig -p DATE=$DAY a.pig\npig -param \\\n  \"DATE=2\" a.pig");
    client.has("run.sh", "pig -p DAY=3 b.pig");
    client.has("workflow.xml", "<param>DATE=${DAY}</param>");
    client.has("day.params", "DATE = 4");
    client.works();
}

#[test]
fn a_parameter_that_a_launcher_hides_or_shares_is_refused() {
    let script = "%default DAY 0\na = LOAD 'in/$DAY' AS (n:int);\nDUMP a;\n";
    for (shell, reason) in [
        ("pig a.pig\nNAME=DAY\npig -p $NAME=1 a.pig\n", "Line 3 of run.sh gives `DAY` its value"),
        ("for s in a.pig b.pig; do pig -p DAY=1 $s; done\n", "also gives `DAY` to b.pig"),
    ] {
        let files = [("snout.toml", "launchers = ['run.sh']"), ("run.sh", shell), ("a.pig", script), ("b.pig", script)];
        Client::new(&files).refuses("a.pig", "DAY", "DATE", reason);
    }
}

#[cfg(unix)]
#[test]
fn callers_behind_links_are_renamed_once() {
    use std::os::unix::fs::symlink;
    let through_link = JOB.replace("lib.macro", "linked/lib.macro");
    let mut client = Client::new(&[
        ("lib/lib.macro", CHEAP),
        ("a.pig", &JOB.replace("lib.macro", "lib/lib.macro")),
        ("b.pig", &through_link),
        (".elsewhere/c.pig", &through_link),
    ]);
    for (target, link) in [("lib", "linked"), (".elsewhere", "jobs"), ("a.pig", "same.pig")] {
        symlink(client.sandbox.path(target), client.sandbox.path(link)).unwrap();
    }
    client.rename("b.pig", "cheap", "bargains");
    client.rename("a.pig", "price", "cost");
    client.works();
    client.has("jobs/c.pig", "cost:double);\nlow = bargains(sales)");

    client.open("lib/lib.macro", &format!("-- unsaved\n{}", client.sandbox.read("lib/lib.macro")));
    let changes = client.ask_on("rename", "b.pig", "bargains", "deals")["result"]["changes"].take();
    assert_eq!(changes[client.uri("lib/lib.macro")][0]["range"]["start"], json!({ "line": 1, "character": 7 }));
    assert_eq!(changes.as_object().unwrap().len(), 4);
}

#[test]
fn files_are_renamed_as_they_are_saved() {
    let fixture = "\u{feff}[[test]]\r\ngiven.sales = 'rows.csv'\r\nexpect.low = [{ price = 1 }]\r\n";
    let rows = "\u{feff}\"Price\",ID\r\n1,7\r\n9,8\r\n";
    let mut client = Client::new(&[("a.pig", JOB), ("a.pigtest.toml", fixture), ("rows.csv", rows)]);
    client.sandbox.write("lib.macro", [b"-- a\r\n/* caf\xe9 */ ", CHEAP.as_bytes()].concat());
    client.rename("a.pig", "price", "cost");
    client.has("rows.csv", "\u{feff}\"cost\",ID\r\n");
    client.works();
}

#[test]
fn the_keys_of_a_fixture_keep_their_relations() {
    let script = "n = LOAD 'n' AS (v:int);\nn = FILTER n BY v > 1;\nn = FILTER n BY v > 2;\nfew = LIMIT n 5;\n";
    let fixture = "given.n = [1, 2, 3]\n\n[[test]]\nexpect.'n#2'.count = 2\nexpect.'n#2'.schema = 'v:int'\nexpect.n = [3]\n\n\
        [[test]]\noverride.few = 'few = FILTER n BY v == 4'\n[test.given]\nn = [4, 5]\n[[test.expect.few.rows]]\nv = 4\n";
    let mut client = Client::new(&[("a.pig", script), ("a.pigtest.toml", fixture)]);
    for (old, new) in
        [("n = LOAD", "raw"), ("n = FILTER raw", "some"), ("n = FILTER", "last"), ("few", "top"), ("v:", "w")]
    {
        client.rename("a.pig", old, new);
        client.works();
    }
    client.has("a.pigtest.toml", "expect.\"some#1\".count = 2\nexpect.\"some#1\".schema = 'w:int'\nexpect.last = [3]");
    client.has("a.pigtest.toml", "override.top = 'top = FILTER last BY w == 4'");
    assert_eq!(client.ask_on("references", "a.pig", "raw", "")["result"].as_array().unwrap().len(), 4);
}

#[test]
fn a_row_file_that_two_scripts_share_names_the_column_by_position() {
    let script = "sales = LOAD 'sales' AS (id:int, price:double);\n";
    let fixture = "[[test]]\ngiven.sales = 'rows.csv'\nexpect.sales = [[7, 1]]\n";
    let mut client = Client::new(&[
        ("a.pig", script),
        ("b.pig", script),
        ("a.pigtest.toml", fixture),
        ("b.pigtest.toml", fixture),
        ("rows.csv", "price,id\n1,7\n"),
    ]);
    client.rename("a.pig", "price", "cost");
    client.has("rows.csv", "$1,id");
    client.works();
}

#[test]
fn a_parameter_is_renamed_wherever_the_project_gives_it_a_value() {
    let script = "a = LOAD 'in/$LEAST' AS (n:int);\nb = FILTER a BY n > $LEAST;\n";
    let fixture = "[[test]]\nparams.LEAST = '2'\ngiven.'in/$LEAST' = [2, 3]\nexpect.b = [3]\n\n\
        [[test]]\nparam-files = 'test.params'\ngiven.a = [3, 4]\nexpect.b = [4]\n";
    let mut client = Client::new(&[
        ("snout.toml", "params.LEAST = 1\n"),
        ("a.pig", script),
        ("b.pig", "exec -param LEAST=5 a.pig\n"),
        ("c.pig", script),
        ("a.pigtest.toml", fixture),
        ("test.params", "# The floor\nLEAST = 3\n"),
    ]);
    client.rename("a.pig", "LEAST", "FLOOR");
    for name in client.file_names() {
        assert!(!client.sandbox.read(&name).contains("LEAST"), "{name}");
    }
    client.works();
}
