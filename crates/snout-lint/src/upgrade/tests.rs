use std::path::Path;

use snout_analysis::{Answers, Database, Script, Settings};
use snout_data::Release::{self, V0_13, V0_16, V0_17, V0_18};
use snout_syntax::{Code, Diagnostic, apply_edits};

const LOAD: &str = "a = LOAD 'a' AS (k:chararray, n:int, raw, d:bigdecimal, t:(x:int, y:chararray), \
    b:{(x:int, y:chararray)}, m:map[int]);\n";

fn findings(from: Release, to: Release, text: &str) -> Vec<Diagnostic> {
    let db = Database::default();
    let settings = Settings { release: from, upgrade_to: Some(to), ..Settings::default() };
    let script = Script::new(&db, Path::new("script.pig").into(), text.into(), settings, Answers::default());
    let mut found = crate::check(&db, script).diagnostics.clone();
    found.retain(|finding| finding.code == Code::Upgrade);
    found
}

/// Asserts that there is one finding, at this text, and returns the statements after its fix.
#[track_caller]
fn finds(from: Release, to: Release, statements: &str, place: &str) -> Option<String> {
    let text = format!("{LOAD}{statements}");
    let found = findings(from, to, &text);
    let [finding] = &found[..] else { panic!("expected one finding in {statements}: {found:#?}") };
    assert_eq!(&text[finding.at.range], place, "{}", finding.message);
    let fixed = apply_edits(&text, &finding.fixes.first()?.edits);
    assert_eq!(findings(from, to, &fixed), [], "after the fix: {fixed}");
    Some(fixed[LOAD.len()..].to_owned())
}

#[track_caller]
fn passes(from: Release, to: Release, statements: &str) {
    assert_eq!(findings(from, to, &format!("{LOAD}{statements}")), [], "{statements}");
}

#[test]
fn a_null_under_flatten_is_padded() {
    let tuple = finds(V0_17, V0_18, "r = FOREACH a GENERATE FLATTEN(t) AS (p, q), k;", "t");
    assert_eq!(tuple.unwrap(), "r = FOREACH a GENERATE t.$0 AS p, t.$1 AS q, k;");
    let grouped = "g = GROUP a ALL; f = FOREACH g GENERATE FLATTEN(a); r = FOREACH f GENERATE FLATTEN(t), k;";
    finds(V0_17, V0_18, grouped, "t");
    let bag = finds(V0_17, V0_18, "r = FOREACH a GENERATE k, FLATTEN(b); DUMP r;", "b");
    assert!(bag.unwrap().contains("FLATTEN((b IS NOT NULL ? b : {((int)null, (chararray)null)})) AS (b::x, b::y)"));
}

#[test]
fn flatten_of_what_is_never_null_or_never_shows_is_unaffected() {
    passes(V0_17, V0_18, "g = GROUP a BY (k, n); r = FOREACH g GENERATE FLATTEN(group), FLATTEN(a.(raw, d)), 1;");
    passes(V0_17, V0_18, "f = FILTER a BY t IS NOT NULL; r = FOREACH f GENERATE FLATTEN(t), k;");
    passes(V0_17, V0_18, "r = FOREACH a GENERATE FLATTEN(TOKENIZE(k)), FLATTEN(TOTUPLE(k, n)), raw;");
    passes(V0_17, V0_18, "f = FOREACH a GENERATE k, FLATTEN(t); r = FOREACH f GENERATE y, k; DUMP r;");
    passes(V0_17, V0_18, "unused = FOREACH a GENERATE FLATTEN(t), k; DUMP a;");
    passes(V0_16, V0_17, "r = FOREACH a GENERATE FLATTEN(t), k;");
    let twice_grouped = "g = GROUP a BY k; all_rows = GROUP g ALL; f = FOREACH all_rows GENERATE 1, FLATTEN(g);";
    passes(V0_17, V0_18, &format!("{twice_grouped} r = FOREACH f GENERATE FLATTEN(a), 2;"));
}

#[test]
fn a_map_under_flatten_becomes_rows() {
    let fixed = finds(V0_16, V0_18, "r = FOREACH a GENERATE k, FLATTEN(m) AS kept;", "m");
    assert_eq!(fixed.unwrap(), "r = FOREACH a GENERATE k, m AS kept;");
}

#[test]
fn an_as_casts() {
    let fixed = finds(V0_16, V0_17, "r = FOREACH a GENERATE n AS wide:double;", "n");
    assert_eq!(fixed.unwrap(), "r = FOREACH a GENERATE (double)n AS wide:double;");
    finds(V0_16, V0_17, "f = FOREACH a GENERATE raw AS s:chararray; r = FILTER f BY s == 'x';", "raw");
    finds(V0_16, V0_17, "f = FOREACH a GENERATE n AS l:long; r = GROUP f BY l;", "n");
    finds(V0_16, V0_17, "r = FOREACH a GENERATE FLATTEN(STRSPLIT(k)) AS (p:chararray, q:int);", "q");
}

#[test]
fn an_as_that_changes_nothing_is_unaffected() {
    passes(V0_16, V0_17, "r = FOREACH a GENERATE n AS same:int, raw AS s:chararray, n AS l:long; STORE r INTO 'r';");
    passes(
        V0_16,
        V0_17,
        "f = FOREACH a GENERATE FLATTEN(STRSPLIT(k)) AS (p:chararray, q:chararray); r = ORDER f BY p;",
    );
    passes(V0_17, V0_18, "r = FOREACH a GENERATE n AS wide:double;");
    let counted = "g = GROUP a BY k; c = FOREACH g GENERATE group, COUNT(a) AS total:int;";
    passes(V0_16, V0_17, &format!("{counted} DUMP c;"));
    finds(V0_16, V0_17, &format!("{counted} r = ORDER c BY total;"), "COUNT(a)");
}

#[test]
fn backslashes_in_a_parameter_are_kept() {
    let fixed = finds(V0_17, V0_18, "%declare P '\\\\\\\\d+'\nr = FILTER a BY k MATCHES '$P';", "$P");
    assert!(fixed.unwrap().ends_with(r"MATCHES '\\d+';"));
    passes(V0_17, V0_18, "%declare P '[0-9]+'\n%declare UNUSED '\\\\d'\nr = FILTER a BY k MATCHES '$P';");
    passes(
        V0_17,
        V0_18,
        "%declare D '\\\\t'\nr = FOREACH a GENERATE STRSPLIT(k, '$D'); STORE r INTO 'r' USING PigStorage('$D');",
    );
}

#[test]
fn a_repeated_declaration_takes_effect() {
    let script = "%declare A 1\n%declare B '$A'\n%declare A 2\n%declare B '$A'\nr = LIMIT a $B;";
    finds(V0_16, V0_17, script, "$B");
}

#[test]
fn a_change_of_validity_is_reported_once() {
    finds(V0_17, V0_18, "r = FOREACH a GENERATE BagToTuple(b).x;", "x");
    finds(V0_16, V0_17, "c = LOAD 'c' AS (n:chararray); r = UNION ONSCHEMA a, c;", "c");
    finds(V0_13, V0_16, "r = FOREACH a GENERATE SPRINTF('%s', k);", "SPRINTF('%s', k)");
    passes(V0_17, V0_18, "r = FOREACH a GENERATE absent;");
}

#[test]
fn a_script_that_is_newly_refused_is_not_said_to_work() {
    let found = findings(V0_17, V0_18, "%default INPUT=''\na = LOAD '$INPUT';\nDUMP a;");
    let messages: Vec<&str> = found.iter().map(|finding| finding.message.as_str()).collect();
    assert!(matches!(messages[..], [only] if only.starts_with("Pig 0.18 refuses this")), "{messages:?}");
}

#[test]
fn a_region_gets_the_offset_of_the_date() {
    finds(V0_17, V0_18, "r = FOREACH a GENERATE ToDate(k, 'yyyy', 'Europe/Paris');", "'Europe/Paris'");
    finds(V0_17, V0_18, "r = FOREACH a GENERATE ToDate('2020', 'yyyy', k);", "k");
    passes(V0_17, V0_18, "r = FOREACH a GENERATE ToDate(k, 'yyyy', '+01:00'), ToDate(k, 'yyyy');");
}

#[test]
fn functions_and_bigdecimals_change() {
    finds(V0_17, V0_18, "r = FOREACH a GENERATE BagToTuple(b) AS flat;", "BagToTuple(b)");
    finds(V0_17, V0_18, "r = FOREACH a GENERATE (boolean)d;", "(boolean)d");
    finds(V0_16, V0_17, "r = FOREACH a GENERATE d / 2;", "d / 2");
    passes(V0_17, V0_18, "r = FOREACH a GENERATE d / 2, d / n, (boolean)n;");
}

#[test]
fn a_slash_in_a_key_no_longer_makes_folders() {
    let store = "STORE r INTO 'r' USING org.apache.pig.piggybank.storage.MultiStorage('r', '1');";
    finds(V0_16, V0_17, &format!("r = FOREACH a GENERATE n, CONCAT(k, '/', k); {store}"), "STORE");
    finds(V0_16, V0_18, &format!("r = FOREACH a GENERATE n, ToString(ToDate(k), 'yyyy/MM'); {store}"), "STORE");
    passes(V0_16, V0_17, &format!("r = FOREACH a GENERATE CONCAT(k, '/'), REPLACE(k, '/', '_'); {store}"));
    passes(V0_17, V0_18, &format!("r = FOREACH a GENERATE n, CONCAT(k, '/', k); {store}"));
}

#[test]
fn an_enum_that_may_be_null_is_stored() {
    let script = |ty: &str| {
        let schema = format!(r#"{{"type":"record","name":"r","fields":[{{"name":"k","type":{ty}}}]}}"#);
        format!("r = FOREACH a GENERATE k; STORE r INTO 'r' USING AvroStorage('{schema}');")
    };
    let kind = r#"{"type":"enum","name":"kind","symbols":["A"]}"#;
    finds(V0_17, V0_16, &script(&format!(r#"["null",{kind}]"#)), "STORE");
    passes(V0_17, V0_16, &script(kind));
}

#[test]
fn a_partitioner_is_gone() {
    let script = "r = GROUP a BY k PARTITION BY RoundRobinPartitioner; DUMP r;";
    finds(V0_17, V0_18, script, "RoundRobinPartitioner");
    passes(V0_16, V0_17, script);
}

#[test]
fn a_type_that_is_ignored_leaves_the_schema() {
    let summed = "g = GROUP a BY k; r = FOREACH g GENERATE SUM(a.n) AS total:double";
    let fixed = finds(V0_16, V0_17, &format!("{summed}, COUNT(a) AS c:chararray; DUMP r;"), "SUM(a.n)");
    assert!(fixed.unwrap().contains("(double)(SUM(a.n)) AS total:double"));
    passes(V0_16, V0_17, &format!("{summed}; DUMP r;"));
}

#[test]
fn a_row_whose_text_does_not_match_changes_its_width() {
    let parts = "GENERATE FLATTEN(REGEX_EXTRACT_ALL(k, '(a)(b)')) AS (p:chararray, q:chararray);";
    for (from, to) in [(V0_16, V0_17), (V0_16, V0_18)] {
        let unguarded = findings(from, to, &format!("{LOAD}r = FOREACH a {parts} DUMP r;"));
        assert_eq!(unguarded.len(), 1, "{from} to {to}");
        passes(from, to, &format!("f = FILTER a BY k MATCHES '(a)(b)'; r = FOREACH f {parts} DUMP r;"));
    }
    passes(V0_16, V0_17, &format!("f = FOREACH a {parts} r = FOREACH f GENERATE q, p; DUMP r;"));
}
