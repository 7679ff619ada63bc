//! `snout illustrate`, and ILLUSTRATE in a run.

use std::collections::BTreeMap;

use crate::sandbox::{Output, Sandbox, files_in, repository};

/// For each table, its rows with their marks first.
fn tables(text: &str) -> BTreeMap<String, Vec<Vec<String>>> {
    let table = |block: &str| {
        let cells = |line: &str| line.trim_matches('|').split('|').map(|cell| cell.trim().to_owned()).collect();
        let mut lines: Vec<Vec<String>> = block.lines().filter(|line| line.starts_with('|')).map(cells).collect();
        (lines.remove(0).remove(0), lines)
    };
    text.split_terminator("\n\n").map(table).collect()
}

#[track_caller]
fn illustrate(files: &[(&str, &str)], script: &str) -> BTreeMap<String, Vec<Vec<String>>> {
    let sandbox = Sandbox::new(files);
    sandbox.write("a.pig", script);
    let before = files_in(sandbox.folder());
    let output = sandbox.snout("illustrate a.pig").exits(0);
    assert!(!output.stderr.contains("no-example-rows"), "{script}\n{}{}", output.stdout, output.stderr);
    assert_eq!(files_in(sandbox.folder()), before);
    tables(&output.stdout)
}

const PEOPLE: &str = "p = LOAD 'p' AS (id:int, name:chararray, born:chararray, pay:double, raw, seen:datetime, \
                      tags:bag{(tag:chararray)}, more:map[], at:tuple(x:int, y:long));\n";

#[test]
fn the_page_shows_what_is_printed() {
    let page = std::fs::read_to_string(repository().join("docs/example-rows.md")).unwrap();
    let block = |language: &str| page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap();
    let output = Sandbox::new(&[("a.pig", block("pig"))]).snout("illustrate a.pig").exits(0);
    output.prints(&format!("{}\n", block("text"))).says("`/warehouse/orders` is not on this machine");
}

#[test]
fn a_filter_keeps_one_made_up_row_and_drops_another() {
    for condition in [
        "id > 2000 AND id < 2002",
        "pay >= 0.05 AND pay <= 0.07 AND pay != 0.05",
        "id % 7 == 3 AND (id + 5) * 2 > 100",
        "name IN ('a', 'b') AND NOT name == 'a'",
        "name IS NULL",
        "raw > 99.5",
        "name MATCHES '[A-Z]{2}-\\\\d+(x|y)'",
        "name MATCHES '.*red.*' AND name MATCHES '.*blue.*'",
        "NOT name MATCHES 'name.*'",
        "born > '1994-12-31' AND born < '1995-01-02'",
        "SUBSTRING(born, 0, 4) == '1999' AND (int)SUBSTRING(born, 5, 7) == 3",
        "UPPER(TRIM(name)) == 'ADA' AND SIZE(born) > 20",
        "STARTSWITH(name, 'x') AND ENDSWITH(name, 'y') AND INDEXOF(born, '@', 0) > 2",
        "CONCAT(name, '@', born) == 'ada@example'",
        "REGEX_EXTRACT(name, 'id=(\\\\w+);', 1) == 'seven'",
        "STRSPLIT(name, ':').$2 == 'third'",
        "GetYear(ToDate(born, 'dd/MM/yyyy')) == 1987",
        "GetHour(seen) == 23 AND ToString(seen, 'yyyy') != '1900'",
        "DaysBetween(seen, ToDate(born)) > 400",
        "(id > 5 ? name : born) == 'chosen'",
        "more#'kind' == 'rare' AND (int)more#'size' > 9",
        "at.y < -3",
        "COUNT(tags) > 4",
        "IsEmpty(tags)",
        "BagToString(tags, '+') == 'a+b+c'",
        "SQRT(pay) > 100",
        "ToDate(born, 'yyyy-MM-dd') >= ToDate('2021-01-01') AND ToDate(born) < ToDate('2022-01-01')",
        "GetYear(AddDuration(seen, name)) == 1999",
        "(CASE WHEN SIZE(REPLACE(name, '\\\\D', '')) != 7 THEN 'short' WHEN id > 120 THEN 'old' ELSE 'ok' END) == 'ok'",
    ] {
        let found = illustrate(&[], &format!("{PEOPLE}kept = FILTER p BY {condition};"));
        assert!((1..found["p"].len()).contains(&found["kept"].len()), "{condition}: {found:?}");
        assert!(found["p"].len() <= 4 && found.values().flatten().all(|row| row[0] == "made up"), "{found:?}");
    }
}

#[test]
fn made_up_rows_reach_every_step() {
    let orders = "o = LOAD 's3://bucket/o' AS (who:long, item:chararray, price:int);\n";
    for rest in [
        "j = JOIN p BY id LEFT, o BY who; z = FILTER j BY who IS NULL;",
        "g = COGROUP p BY id, o BY who; z = FILTER g BY IsEmpty(o) AND COUNT(p) == 1;",
        "g = GROUP o BY item; t = FOREACH g GENERATE COUNT(o) AS n, SUM(o.price) AS s; z = FILTER t BY n > 25 AND s == 999;",
        "c = FOREACH o GENERATE *; j = JOIN o BY who, c BY who; z = FILTER j BY o::item < c::item;",
        "SPLIT o INTO l IF item == 'l', r IF item == 'r'; z = JOIN l BY who, r BY who USING 'merge';",
        "m = FOREACH (GROUP o ALL) GENERATE AVG(o.price) AS mean; z = FILTER o BY price > 2 * m.mean;",
        "one = FILTER p BY id == 5; z = FILTER o BY item == one.name;",
        "g = GROUP o BY who; z = FOREACH g { a = FILTER o BY item == 'a'; b = FILTER o BY item == 'b'; GENERATE FLATTEN(a), FLATTEN(b); };",
        "g = GROUP o BY who; t = FOREACH g { d = DISTINCT o.item; GENERATE COUNT(d) AS n; }; z = FILTER t BY n >= 3;",
        "w = FOREACH p GENERATE FLATTEN(TOKENIZE(name)) AS word; f = FILTER w BY word == 'the'; z = JOIN f BY word, o BY TRIM(item) USING 'replicated';",
        "w = FOREACH p GENERATE FLATTEN(STRSPLIT(name, ',')) AS (a:chararray, b:chararray); z = FILTER w BY (int)b > 7;",
        "u = UNION (FOREACH p GENERATE name), (FOREACH o GENERATE item); z = FILTER u BY $0 == 'x';",
        "s = SAMPLE o 0.0001; r = RANK s BY price; x = CROSS r, p; c = CUBE x BY ROLLUP(item); z = LIMIT c 1;",
        "m = FOREACH (GROUP o ALL) GENERATE COUNT(o) AS n; z = LIMIT o m.n / 2;",
        "d = DISTINCT o; f = FOREACH (GROUP d BY who) GENERATE FLATTEN(d.item) AS a, FLATTEN(d.item) AS b; k = FILTER f BY a != b; \
         t = FOREACH (GROUP k BY (a, b)) GENERATE COUNT(k) AS n; z = FILTER t BY n >= 2;",
        "ASSERT o BY price < 0; z = DISTINCT o;",
        "n = LOAD 'n'; f = FILTER n BY $4 > 10; z = JOIN f BY $1, o BY who;",
        "d = FOREACH p GENERATE ToDate(born, 'yyyyMMdd'); STORE d INTO 'd'; z = FILTER p BY id == 77;",
        "STORE o INTO 'kept'; fs -mv kept moved; back = LOAD 'moved' AS (who:int); z = FILTER back BY who > 50;",
        "t = LOAD 'db.t' USING com.example.Absent() AS (k:long); u = LOAD '$IN' AS (k); z = JOIN t BY k, u BY k;",
    ] {
        let found = illustrate(&[], &format!("{PEOPLE}{orders}{rest}\nSTORE z INTO '$OUT';"));
        assert!(found.contains_key("z") && found.values().all(|rows| !rows.is_empty()), "{rest}: {found:?}");
    }
}

#[test]
fn real_rows_are_chosen_so_that_joins_match_and_filters_drop() {
    let orders: String = (0..3000).map(|row| format!("{row}\t{}\n", row % 1000)).collect();
    let script = "o = LOAD 'o' AS (id:int, who:int); c = LOAD 'c' AS (id:int, city:chararray);
                  late = FILTER o BY id > 2500; j = JOIN late BY who, c BY id; DUMP j;";
    let found = illustrate(&[("o", &orders), ("c", "5000\tOslo\n777\tLima\n6000\tRome\n")], script);
    assert_eq!(found["j"], [["", "2777", "777", "777", "Lima"]]);
    assert_eq!((found["o"].len(), found["c"].len()), (2, 1));
    assert!(found.values().flatten().all(|row| row[0].is_empty()), "{found:?}");
}

#[test]
fn only_what_comes_of_a_made_up_row_is_marked() {
    let sandbox = Sandbox::new(&[("n", "1\n2\n"), ("a.pig", "a = LOAD 'n' AS (n:int); b = FILTER a BY n == 9;")]);
    let found = tables(&sandbox.snout("illustrate a.pig").exits(0).says("no row that was read from `n`").stdout);
    assert_eq!(found["a"][..2], [["", "1"], ["made up", "9"]]);
    assert_eq!(found["b"][0], ["made up", "9"]);
}

#[test]
fn a_step_that_no_row_passes_is_named() {
    let script = "a = LOAD 'n' AS (n:int);\nb = FILTER a BY n > 2 AND n < 1;\nc = DISTINCT b;";
    let output = Sandbox::new(&[("a.pig", script)]).snout("illustrate a.pig").exits(0).says("(no rows)");
    assert_eq!(output.says("a.pig:2:1: warning[no-example-rows]").stderr.matches("no-example-rows").count(), 1);
}

#[test]
fn the_users_code_needs_trust_and_mistakes_are_reported() {
    let functions = "twice.outputSchema = 'n:chararray';\nfunction twice(n) { return '' + 2 * n; }";
    let script = "REGISTER 'f.js' USING javascript AS f; a = LOAD 'n' AS (n:int); b = FOREACH a GENERATE f.twice(n);";
    let sandbox =
        Sandbox::new(&[("f.js", functions), ("a.pig", script), ("bad.pig", "a = LOAD 'n' AS (n); b = ORDER a BY m;")]);
    let first_steps = sandbox.snout("illustrate a.pig").exits(3).says("--trust");
    assert_eq!(Vec::from_iter(tables(&first_steps.stdout).keys()), ["a"]);
    assert_eq!(tables(&sandbox.snout("illustrate --trust a.pig").exits(0).stdout)["b"][0], ["made up", "2"]);
    sandbox.snout("illustrate a.pig a").exits(0).says("| a ");
    sandbox.snout("illustrate a.pig c").exits(2).says("no relation `c`");
    sandbox.snout("illustrate bad.pig").exits(1).says("unknown-field");
}

#[test]
fn a_run_illustrates_and_goes_on() {
    let script = "a = LOAD 'n' AS (text:chararray); b = FILTER a BY text != 'x'; ILLUSTRATE; DUMP b;";
    let output = Sandbox::new(&[("n", "x\n\u{1b}[2J\n"), ("a.pig", script)]).snout("run a.pig").exits(0);
    output.says("| b | text:chararray |").says("|   | \\u{1b}[2J      |").says("\n(\u{1b}[2J)\n");
}

#[test]
fn a_long_chain_gets_rows() {
    let step = |n: usize| format!("r{} = FILTER r{n} BY n != {n};\n", n + 1);
    let script = format!("r0 = LOAD 'n' AS (n:int);\n{}", (0..300).map(step).collect::<String>());
    assert!(!illustrate(&[], &script)["r300"].is_empty());
}

#[test]
fn every_step_that_needs_no_trust_is_shown() {
    let script = "a = LOAD 'n' AS (n:int); b = FILTER a BY n > 1; c = STREAM b THROUGH `cat` AS (n:int);
                  STORE c INTO 'kept'; d = LOAD 'kept' AS (n:int); e = DISTINCT a; f = UNION d, e; DUMP f;";
    let output = Sandbox::new(&[("n", "1\n2\n"), ("a.pig", script)]).snout("illustrate a.pig").exits(3);
    assert_eq!(Vec::from_iter(tables(&output.says("this would run `cat`").stdout).keys()), ["a", "b", "e"]);
}

#[test]
fn a_count_of_real_examples_is_not_passed_off_as_the_true_one() {
    let script = "a = LOAD 'n' AS (n:int); b = FOREACH (GROUP a ALL) GENERATE COUNT(a); ILLUSTRATE b;";
    let sandbox = Sandbox::new(&[("n", &"7\n".repeat(19)), ("a.pig", script)]);
    for command in ["illustrate a.pig", "run -q a.pig"] {
        assert!(sandbox.snout(command).exits(0).stdout.contains("-\nThese are example rows. Counts and totals"));
    }
}

#[test]
fn tables_fit_the_terminal_and_keep_every_column() {
    let names: Vec<_> = (0..12).map(|column| format!("column_{column}:chararray")).collect();
    let script = format!("a = LOAD 'n' AS ({}); ILLUSTRATE a;", names.join(", "));
    let sandbox = Sandbox::new(&[("n", &format!("{}\tshort\n", "long ".repeat(30))), ("a.pig", &script)]);
    for command in ["illustrate a.pig", "run a.pig"] {
        let printed = Output::of(sandbox.command(command).env("COLUMNS", "64")).exits(0).stdout;
        assert!(printed.lines().all(|line| line.chars().count() <= 64), "{printed}");
        assert!(names.iter().all(|name| printed.contains(name)) && printed.contains("| short "), "{printed}");
    }
}
