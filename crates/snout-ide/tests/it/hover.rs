use snout_ide::{Markup, hover};

use crate::fixture::{SHOP, analysed, unmarked};

fn markup(fixture: &str) -> Option<Markup> {
    let (text, marks) = unmarked(&format!("{SHOP}{fixture}"));
    analysed(&text, |analysis| hover(analysis, marks[0], &|_| None)).map(|found| found.contents)
}

/// Compares the plain text, in which `[..]` stands for anything. No hover is an empty text.
#[track_caller]
fn check(fixtures: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (fixture, expected) in fixtures {
        let found = markup(fixture).unwrap_or_default().plain;
        // Origins have tests of their own.
        let found = found.split("\n\nIt comes from").next().unwrap();
        let mut parts = expected.split("[..]");
        let start = found.strip_prefix(parts.next().unwrap());
        let rest = start.and_then(|start| parts.try_fold(start, |rest, part| Some(rest.split_once(part)?.1)));
        if !rest.is_some_and(|rest| rest.is_empty() || expected.ends_with("[..]")) {
            wrong.push(format!("{fixture}\n--- expected\n{expected}\n--- found\n{found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

const BY_SHOP: &str = "\
by_shop
├─ group: chararray
└─ sales: bag
   ├─ id: int
   ├─ shop: chararray
   └─ price: double";

const MACRO: &str = "DEFINE ids(rows) RETURNS out {\n  some = LIMIT $rows 3;\n  $out = FOREACH some GENERATE id;\n};\n";

#[test]
fn an_alias_shows_its_schema_as_a_tree() {
    check(&[
        ("x = LIMIT by_▮shop 1;", BY_SHOP),
        ("▮by_shop = GROUP sales BY shop;", BY_SHOP),
        ("DUMP by_shop▮;", BY_SHOP),
        ("describe ▮by_shop", BY_SHOP),
        ("ILLUSTRATE ▮by_shop;", BY_SHOP),
        ("STORE ▮by_shop INTO 'out';", BY_SHOP),
        ("▮x = FOREACH sales GENERATE id, price * 2;", "x\n├─ id: int\n└─ $1: double"),
        ("▮x = LOAD 'x' AS (m:map[(a:int)], b:{});", "x\n├─ m: map of tuple\n│  └─ a: int\n└─ b: bag"),
        ("sales = FOREACH ▮sales GENERATE id;", "sales\n├─ id: int\n├─ shop[..]"),
        ("▮sales = FOREACH sales GENERATE id;", "sales\n└─ id: int"),
        ("x = FILTER sales BY id > ▮shops.id;", "shops\n[..]"),
        ("▮x = LOAD 'x' USING TextLoader();", "x\n\nPig knows no schema[..]"),
    ]);
}

#[test]
fn a_field_shows_its_full_name_and_type() {
    let after_join = |rest| format!("j = JOIN sales BY id, shops BY id;\nx = FOREACH j GENERATE {rest};");
    check(&[
        (&after_join("▮price"), "sales::price: double"),
        (&after_join("$▮3"), "shops::id: int"),
        (&after_join("▮site"), "shops::site: tuple\n├─ town: chararray\n└─ zip: int"),
        (&after_join("site.▮zip"), "zip: int"),
        (&after_join("price * 2 AS ▮twice"), "twice: double"),
        ("x = LOAD 'x' AS (▮a:long);", "a: long"),
        ("x = LOAD 'x';\ny = FILTER x BY ▮$3 > 1;", "$3: bytearray"),
        ("x = FOREACH by_shop { ▮p = sales.price; GENERATE p; };", "p: bag\n└─ price: double"),
        ("x = FOREACH by_shop { n = COUNT(sales); GENERATE ▮n; };", "n: long"),
        ("x = FOREACH by_shop { p = sales.id; GENERATE p; };\nDESCRIBE x::▮p;", "p: bag\n└─ id: int"),
        ("%default KEY price\nx = ORDER sales BY $K▮EY;", "price: double"),
    ]);
}

#[test]
fn a_function_or_loader_shows_its_signatures_and_documentation() {
    let upper = snout_functions::function("UPPER").unwrap();
    assert!(markup("x = FOREACH sales GENERATE UP▮PER(shop);").unwrap().markdown.contains(upper.documentation));
    check(&[
        ("x = FOREACH sales GENERATE UP▮PER(shop);", "UPPER([..]) -> chararray\n\n[..]"),
        ("x = LOAD 'x' USING ▮PigStorage(',');", "PigStorage([..]"),
        ("DEFINE ▮big UPPER();", "DEFINE big UPPER()\n\nUPPER([..]"),
        ("DEFINE big ▮UPPER();", "UPPER([..]"),
        ("DEFINE tsv PigStorage('\\t');\nx = LOAD 'x' USING ▮tsv;", "DEFINE tsv PigStorage('\\t')\n\nPigStorage([..]"),
        ("DEFINE tidy `sort -u`;\nx = STREAM sales THROUGH ▮tidy;", "DEFINE tidy `sort -u`"),
    ]);
}

#[test]
fn macros_show_their_signatures_and_the_schemas_of_their_first_call() {
    let call = "x = ids(shops);";
    check(&[
        (&format!("{MACRO}x = ▮ids(shops);"), "DEFINE ids(rows) RETURNS out"),
        (&MACRO.replace("ids", "▮ids"), "DEFINE ids(rows) RETURNS out"),
        (&format!("{MACRO}x = ids(▮shops);"), "shops\n├─ id: int\n[..]"),
        (&format!("{MACRO}▮{call}"), "x\n└─ id: int"),
        (&(MACRO.replace("FOREACH some", "FOREACH ▮some") + call), "some\n├─ id: int\n└─ site[..]"),
        (&(MACRO.replace("$rows", "$▮rows") + call), "$rows\n├─ id: int\n[..]"),
        (&(MACRO.replace("id;", "▮id;") + call), "id: int"),
        (&MACRO.replace("$rows", "$▮rows"), "$rows\n└─ ...\n\nThis depends on the macro's parameter `rows`.[..]"),
    ]);
}

#[test]
fn what_is_unseen_says_why_and_how_to_reveal_it() {
    check(&[
        (
            "▮x = FOREACH sales GENERATE id, com.shop.Tax(price) AS tax;",
            "x\n├─ id: int\n└─ tax: ?\n\nPart of this is unseen because of the function `com.shop.Tax`. \
             To reveal it, declare schemas in snout.toml.",
        ),
        ("▮x = LOAD 'x' AS (a:int, $MORE);", "x\n├─ a: int\n└─ ...\n\n[..]parameter `MORE`[..]%default."),
        ("x = LOAD 'x' USING com.shop.In();\ny = FILTER x BY ▮a > 1;", "a: ?\n\n[..]loader `com.shop.In`[..]"),
        ("x = FOREACH sales GENERATE com.▮shop.Tax(price);", "`com.shop.Tax` does not come with Pig.[..]"),
        ("▮x = FOREACH sales GENERATE", "x\n└─ ...\n\n[..]mistake[..]"),
    ]);
}

#[test]
fn a_statement_may_be_unfinished_further_right() {
    check(&[
        ("x = FOREACH ▮by_shop GENERATE group,", BY_SHOP),
        ("x = FOREACH by_shop GENERATE ▮group, SUM(", "group: chararray"),
        ("x = FOREACH by_shop GENERATE SUM(sales.▮price\nDUMP x;", "price: double"),
        ("x = FOREACH by_shop GENERATE ▮SUM(sales.", "SUM([..]"),
        ("x = FOREACH sales GENERATE org.apache.▮pig.builtin.UPPER(", "UPPER([..]"),
        ("x = FOREACH by_shop { p = FILTER sales BY ▮price > ", "price: double"),
        ("x = FOREACH by_shop { ▮p = sales.id; GENERATE ", "p: bag\n└─ id: int"),
        ("x = JOIN sales BY id, shops BY ▮site.", "site: tuple[..]"),
        ("x = FILTER sales BY id > ▮shops.", "shops\n[..]"),
        ("x = LOAD 'x' USING ▮PigStorage(", "PigStorage([..]"),
    ]);
}

#[test]
fn other_places_have_no_hover() {
    let fixtures = [
        "x = LIMIT sales ▮1;",
        "-- ▮sales",
        "x = LOAD 'sa▮les';",
        "x = FILTER sales BY ▮no > 1;",
        "x = FILTER /* ▮sales */",
        "\n▮",
    ];
    check(&fixtures.map(|fixture| (fixture, "")));
}

#[test]
fn the_users_text_stays_text_in_markdown() {
    let defined = markup("DEFINE ▮f com.shop.F('```\\n[a](b)');").unwrap().markdown;
    assert!(defined.starts_with("````pig\nDEFINE f com.shop.F('```\\n[a](b)')\n````"), "{defined}");
    let unseen = markup("▮x = LOAD '`<b>*a*' USING AvroStorage();").unwrap().markdown;
    assert!(unseen.contains("the input `` `<b>*a* ``."), "{unseen}");
}

#[test]
fn only_a_schema_that_no_editor_could_show_is_cut_short() {
    let load = |width: usize| {
        let columns: Vec<String> = (0..width).map(|index| format!("c{index}:int")).collect();
        format!("▮x = LOAD 'x' AS ({});", columns.join(", "))
    };
    check(&[(&load(5000), "x\n[..]├─ c4998: int\n└─ c4999: int"), (&load(9000), "x\n[..]: int\n└─ … 3[..] more")]);
}
