use snout_ide::CompletionKind::{self, *};
use snout_ide::{Completions, complete};

use crate::fixture::{SHOP, analysed, unmarked};

fn completions(fixture: &str) -> Completions {
    let (text, marks) = unmarked(&format!("{SHOP}{fixture}"));
    analysed(&text, |analysis| complete(analysis, marks[0]))
}

/// Compares the labels of some kinds, or of all if none is named. A leading `..` lets there be others.
///
/// Each fixture is tried at the end of the script, before more statements, and with CRLF.
#[track_caller]
fn check(kinds: &[CompletionKind], fixtures: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (fixture, expected) in fixtures {
        let followed = format!("{fixture}\nlater = LOAD 'later' AS (x:int);\nDUMP later;\n");
        for fixture in [fixture.to_string(), followed.replace('\n', "\r\n"), followed] {
            let items = completions(&fixture).items.into_iter();
            let labels: Vec<_> =
                items.filter(|item| kinds.is_empty() || kinds.contains(&item.kind)).map(|item| item.label).collect();
            let is_right = match expected.strip_prefix(".. ") {
                Some(some) => some.split(", ").all(|label| labels.iter().any(|found| found == label)),
                None => labels.join(", ") == *expected,
            };
            if !is_right {
                wrong.push(format!("{fixture}\n  expected: {expected}\n     found: {}", labels.join(", ")));
                break;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

const NAMES: &[CompletionKind] = &[Field, NestedAlias];

#[test]
fn aliases_come_where_a_relation_is_read() {
    let all = "by_shop, shops, sales";
    check(
        &[Alias],
        &[
            ("x = FILTER ▮", all),
            ("x = filter sa▮ BY id > 1;", all),
            ("x = JOIN sales BY id, ▮", all),
            ("x = UNION ONSCHEMA sales, ▮", all),
            ("x = FOREACH (ORDER ▮", all),
            ("x = ▮", all),
            ("x = top(sales, ▮", all),
            ("STORE ▮", all),
            ("DUMP ▮", all),
            ("describe by▮;", all),
            ("sales = LIMIT shops 1;\nSPLIT ▮", "sales, by_shop, shops"),
            ("DUMP sales\n▮", ""),
        ],
    );
}

#[test]
fn fields_are_those_of_the_operators_input() {
    let (sales, shops) = ("id, shop, price", "id, site");
    check(
        NAMES,
        &[
            ("x = FOREACH sales GENERATE ▮", sales),
            ("x = FOREACH sales GENERATE id, ▮;", sales),
            ("x = FOREACH sales GENERATE id AS n,\n  -- the rest\n  pr▮, shop;", sales),
            ("x = FOREACH sales GENERATE (price > 1 ? UPPER(▮", "shop, id, price"),
            ("x = FOREACH sales GENERATE (price > 1 ? id : ▮", sales),
            ("x = FOREACH sales GENERATE CASE id WHEN 1 THEN (int) ▮", sales),
            ("x = FOREACH sales GENERATE id .. ▮", sales),
            ("x = FOREACH sales GENERATE price * ▮", sales),
            ("x = FOREACH sales GENERATE id + + , nothing, ▮", sales),
            ("x = FILTER sales BY shop == 'é;(' AND NOT ▮", sales),
            ("x = ORDER sales BY id DESC, ▮", sales),
            ("x = RANK sales BY ▮", sales),
            ("x = CUBE sales BY ROLLUP(id, ▮", sales),
            ("SPLIT sales INTO a IF id > 1, b IF ▮", sales),
            ("ASSERT sales BY ▮", sales),
            ("x = GROUP sales BY (id, ▮", sales),
            ("x = JOIN sales BY ▮, shops BY id;", sales),
            ("x = JOIN sales BY id LEFT OUTER, shops BY ▮", shops),
            ("x = COGROUP sales BY (id, shop), shops BY (id, ▮", shops),
            ("x = FOREACH (FILTER shops BY ▮", shops),
            ("x = FOREACH (GROUP shops BY id) GENERATE ▮", "group, shops"),
            ("=> FILTER @ BY ▮", "group, sales"),
            ("x = FOREACH sales GENERATE id, price * 2;\ny = FILTER x BY ▮", "id, $1"),
            ("x = FILTER shops BY $▮", "$0, $1"),
            ("x = FOREACH nothing GENERATE ▮", ""),
        ],
    );
}

#[test]
fn after_a_dot_come_only_the_fields_inside() {
    let sales = "id, shop, price";
    check(
        &[],
        &[
            ("x = FOREACH by_shop GENERATE sales.▮", sales),
            ("x = FOREACH by_shop GENERATE group, SUM(sales.▮", "id, price, shop"),
            ("x = FOREACH by_shop GENERATE group, SUM(sales.pr▮) AS total;", "id, price, shop"),
            ("x = FOREACH by_shop GENERATE FLATTEN($1.▮);", sales),
            ("x = FOREACH by_shop GENERATE sales.(id, ▮", sales),
            ("x = FOREACH by_shop GENERATE sales.(id, shop).▮", "id, shop"),
            ("x = FILTER shops BY 1 < site.▮", "zip, town"),
            ("g = GROUP sales BY (id, shop);\nx = FOREACH g GENERATE group.▮", "id, shop"),
            ("x = FOREACH sales GENERATE price / shops.▮", "id, site"),
            ("x = FOREACH sales GENERATE price.▮", ""),
            ("x = FOREACH sales GENERATE 1.5▮", ""),
        ],
    );
}

#[test]
fn joined_fields_have_their_shortest_names() {
    let after_join = |rest| format!("j = JOIN sales BY id, shops BY id;\nx = FOREACH j GENERATE {rest}");
    check(
        NAMES,
        &[
            (&after_join("▮"), "sales::id, shop, price, shops::id, site"),
            (&after_join("sales::▮"), "sales::id, sales::shop, sales::price"),
            (&after_join("shops::s▮;"), "shops::id, shops::site"),
            (&after_join("shops::site.▮"), "town, zip"),
            (&after_join("shops:▮"), ""),
        ],
    );
    assert_eq!(u32::from(completions(&after_join("shops::s▮ite")).range.len()), 8);
}

#[test]
fn a_block_adds_its_aliases_and_a_nested_operator_has_its_bags_fields() {
    let block = |rest| format!("x = FOREACH by_shop {{\n  {rest}");
    let sales = "id, shop, price";
    check(
        NAMES,
        &[
            (&block("dear = FILTER ▮"), "sales"),
            (&block("dear = FILTER sales BY ▮"), sales),
            (&block("dear = FILTER sales BY ▮\n  GENERATE dear;\n};"), sales),
            (&block("dear = FILTER sales BY (id > 1 AND ▮;\n  GENERATE dear;\n}"), sales),
            (&block("some = sales.▮"), sales),
            (&block("some = DISTINCT sales.(id, ▮"), sales),
            (&block("some = ORDER sales.(id, price) BY ▮"), "id, price"),
            (&block("some = FOREACH sales GENERATE id, ▮"), sales),
            (&block("some = LIMIT sales 3;\n  more = CROSS sales, ▮"), "some, sales"),
            (&block("some = LIMIT sales 3;\n  more = ORDER some BY ▮"), sales),
            (&block("some = LIMIT sales 3;\n  n = COUNT(some);\n  GENERATE ▮"), "n, some, group, sales"),
            (&block("some = sales.price;\n  GENERATE group, SUM(some.▮\n};"), "price"),
            (&block("bad = FILTER sales BY (;\n  some = LIMIT sales 3;\n  GENERATE ▮"), ".. some, group, sales"),
            (&block("n = ▮;\n  later = LIMIT sales 3;\n  GENERATE n;\n};"), "group, sales"),
        ],
    );
}

#[test]
fn other_relations_come_last_as_scalars() {
    check(
        &[Field, Alias],
        &[
            ("x = FILTER shops BY id > ▮", "id, site, by_shop, sales"),
            ("x = FOREACH by_shop GENERATE ▮", "group, sales, shops"),
            ("x = ORDER shops BY ▮", "id, site"),
        ],
    );
}

#[test]
fn parameters_earlier_in_the_statement_do_no_harm() {
    check(
        NAMES,
        &[
            ("%default IN shops\nx = FILTER $IN BY ▮", "id, site"),
            ("%default LEAST 123456789\nx = FILTER shops BY id > $LEAST AND site.▮", "town, zip"),
            ("x = FILTER shops BY $UNSET AND id == '$DAY' AND ▮", "id, site"),
            ("x = LOAD 'x' AS (a:int, $MORE);\ny = FILTER x BY ▮", "a"),
        ],
    );
}

#[test]
fn a_macros_body_is_spelled_as_it_is_written() {
    let called = |body| format!("DEFINE best(rows, n) RETURNS out {{\n  {body}\n}};\nx = best(sales, 3);");
    let grouped = |rest| called(format!("kept = FILTER $rows BY id > $n;\n  g = GROUP kept BY shop;\n  {rest}"));
    check(
        &[Field, Alias],
        &[
            (&called("$out = ORDER $rows BY ▮".into()), "id, shop, price"),
            (&called("$out = ORDER $rows BY pr▮;".into()), "id, shop, price"),
            (&grouped("$out = LIMIT ▮"), "g, kept, $rows"),
            (&grouped("$out = FOREACH g GENERATE ▮"), "group, kept"),
            (&grouped("$out = FOREACH g GENERATE SUM(kept.▮"), "id, price, shop"),
            (&grouped("$out = FOREACH g GENERATE SUM(kept.pr▮);"), "id, price, shop"),
            ("DEFINE m() RETURNS out {\n  a = LOAD 'a' AS (x, y);\n  $out = ORDER a BY ▮\n};", "x, y"),
            ("DEFINE m(rows) RETURNS out {\n  $out = DISTINCT ▮\n};", ".. $rows"),
        ],
    );
    check(&[Parameter], &[(&called("$out = FILTER $rows BY id > $▮;".into()), ".. $n")]);
    check(&[Keyword], &[("DEFINE m(rows) RETURNS out {\n  a = LOAD 'a';\n  $out = FOREACH a ▮", "GENERATE")]);
}

#[test]
fn functions_loaders_and_defined_names_come_where_they_fit() {
    let defined = |rest| format!("DEFINE big UPPER();\nDEFINE csv PigStorage(',');\nDEFINE tidy `sort`;\n{rest}");
    check(
        &[Function],
        &[
            (&defined("x = FOREACH sales GENERATE ▮"), ".. big, SUM, UPPER"),
            (&defined("x = STREAM sales THROUGH ▮"), "tidy"),
            (&defined("x = LOAD 'x' USING ▮"), ""),
            ("DEFINE f ▮", ".. TOKENIZE"),
            ("x = FOREACH sales GENERATE org.apache.pig.piggybank.evaluation.string.▮", ".. Reverse"),
        ],
    );
    check(
        &[Storage],
        &[
            (&defined("x = LOAD 'x' USING ▮"), ".. csv, PigStorage, JsonLoader, CSVExcelStorage"),
            (&defined("STORE sales INTO 'x' USING Js▮"), ".. csv, JsonStorage"),
            ("x = LOAD 'x' USING org.apache.pig.piggybank.storage.▮", ".. CSVExcelStorage"),
        ],
    );
    check(&[], &[("x = FOREACH sales GENERATE org.▮", "apache"), ("DEFINE f org.apache.▮", ".. pig")]);
    check(&[Macro], &[("DEFINE m(a) RETURNS b { $b = LIMIT $a 1; };\nx = ▮", "m")]);

    let loaders = completions("x = LOAD 'x' USING ▮").items;
    let csv = loaders.iter().find(|item| item.label == "CSVExcelStorage").unwrap();
    assert_eq!(csv.insert.as_deref(), Some("org.apache.pig.piggybank.storage.CSVExcelStorage"));
    assert!(!loaders.iter().any(|item| item.label == "JsonStorage"));
}

#[test]
fn types_come_in_schemas_and_casts() {
    let some = ".. int, chararray, bag";
    check(
        &[Type],
        &[
            ("x = LOAD 'x' AS (a:▮", some),
            ("x = LOAD 'x' AS (a:int, b:{(c: ch▮)});", some),
            ("x = LOAD 'x' AS (m:map[▮", some),
            ("x = FOREACH sales GENERATE id AS n:▮", some),
            ("x = FOREACH sales GENERATE (▮", some),
            ("x = FOREACH sales GENERATE ABS(▮", ""),
        ],
    );
}

#[test]
fn keywords_fit_the_place() {
    check(
        &[],
        &[
            ("▮", ".. STORE, DUMP, DEFINE"),
            ("ST▮", ".. STORE"),
            ("x = LO▮", ".. LOAD, FOREACH"),
            ("x = LOAD 'x' ▮", "USING, AS"),
            ("x = LOAD 'x' USING PigStorage(',') ▮", "AS"),
            ("x = FOREACH sales GEN▮", "GENERATE"),
            ("x = FOREACH sales GENERATE id ▮", "AS"),
            ("x = FOREACH sales GENERATE ▮", ".. FLATTEN, CASE"),
            ("x = FOREACH sales GENERATE CASE WHEN id > 1 ▮", ".. THEN, AND"),
            ("x = FILTER sales ▮", "BY"),
            ("x = FILTER sales BY id ▮", "AND, OR, IS NULL, IS NOT NULL, MATCHES, IN"),
            ("x = FILTER sales BY id IS ▮", "NULL, NOT NULL"),
            ("x = GROUP sales ▮", "BY, ALL"),
            ("x = JOIN sales BY id ▮", ".. LEFT OUTER, USING"),
            ("x = ORDER sales BY id ▮", "ASC, DESC"),
            ("x = FOREACH by_shop { a = ▮", ".. FILTER, DISTINCT"),
            ("x = FOREACH by_shop { a = LIMIT sales 1; ▮", "GENERATE"),
            ("STORE sales ▮", "INTO"),
            ("SPLIT sales INTO a ▮", "IF, OTHERWISE"),
            ("%de▮", "declare, default"),
        ],
    );
}

#[test]
fn nothing_comes_in_strings_comments_and_new_names() {
    let fixtures = [
        "x = LOAD 'sa▮",
        "x = FILTER sales BY shop == 'a.▮';",
        "x = FILTER sales BY shop == '$DA▮Y';",
        "x = FILTER sales BY -- sa▮",
        "x = FILTER sales BY /* a\n sa▮ */ id > 1;",
        "-- x = FILTER ▮",
        "/* one\n▮\n*/",
        "x = LIMIT sales 1; -- ▮",
        "x = STREAM sales THROUGH `so▮rt`;",
        "%default NAME va▮",
        "x = FOREACH sales GENERATE id AS ▮",
        "x = LOAD 'x' AS (a:int, ▮",
        "fs -ls ▮",
    ];
    check(&[], &fixtures.map(|fixture| (fixture, "")));
}

#[test]
fn a_long_list_is_narrowed_by_what_is_typed() {
    let columns: Vec<String> = (0..3000).map(|index| format!("c{index}")).collect();
    let found = completions(&format!("x = LOAD 'x' AS ({});\ny = ORDER x BY c2999▮", columns.join(", ")));
    assert!(found.is_incomplete);
    assert_eq!(found.items.iter().map(|item| &item.label).collect::<Vec<_>>(), ["c2999"]);
}
