//! Pairs of scripts whose relation is known.

use snout_diff::{Conclusion, Example, Report, Request, Verdict, Version, compare};
use snout_project::{Buffers, Workspace};

use crate::corpus::{on_large_stack, with_text, without_data};

const START: &str = "a = LOAD 'hdfs://cluster/a' AS (k:chararray, n:int, x:double);\n\
                     b = LOAD '$INPUT' AS (k:chararray, m:long);\n";

/// Each text follows [`START`], and defines `out`.
pub(crate) fn report(old: &str, new: &str) -> Report {
    report_ending_with("STORE out INTO '/data/out';", old, new)
}

fn report_ending_with(end: &str, old: &str, new: &str) -> Report {
    let context = Workspace::new(Default::default()).unconfigured_context(&std::env::temp_dir().join("job.pig"));
    let version = without_data(Version { context, text: "".into(), buffers: Buffers::default() });
    let [old, new] = [old, new].map(|text| with_text(&version, &format!("{START}{text}\n{end}")));
    on_large_stack(|| compare(&old, &new, &Request::default()))
}

#[track_caller]
pub(crate) fn difference(old: &str, new: &str) -> Example {
    match report(old, new).outputs.pop().map(|output| output.verdict) {
        Some(Verdict::Different(example)) => *example,
        other => panic!("{old}\n{new}\n{other:#?}"),
    }
}

/// `text` has the two versions of one part in it, as `«old|new»`.
pub(crate) fn versions(text: &str) -> [String; 2] {
    let (before, rest) = text.split_once('«').unwrap();
    let (both, after) = rest.split_once('»').unwrap();
    <[&str; 2]>::from(both.split_once('|').unwrap()).map(|part| format!("{before}{part}{after}"))
}

#[test]
fn a_difference_is_shrunk_to_the_fewest_rows() {
    for (text, rows) in [
        ("out = FILTER a BY n «>|>=» 100 AND k != 'x' OR x < 0.5;", 1),
        ("out = JOIN a BY k «|LEFT OUTER», b BY k;", 1),
        ("out = «DISTINCT a|FILTER a BY 1 == 1»;", 2),
        ("out = FOREACH (GROUP a BY n) GENERATE group, «COUNT|COUNT_STAR»(a);", 1),
        ("g = FOREACH (GROUP a BY k) GENERATE group, COUNT(a) AS c; out = FILTER g BY c > «7|8»;", 8),
        ("out = ORDER a BY n «ASC|DESC»;", 2),
        ("out = «ORDER a BY n|FILTER a BY 1 == 1»;", 2),
        ("s = ORDER a BY n; out = LIMIT s «20|21»;", 21),
        ("out = FOREACH a GENERATE «(long) (n * 2)|n * 2L»;", 1),
        ("out = FOREACH a GENERATE «k|TRIM(k) AS k»;", 1),
        ("out = FILTER a BY acme.Kind(«k|n») == 'x';", 1),
        ("s = ORDER a BY n «ASC|DESC»; t = STREAM s THROUGH `running.py`; out = DISTINCT t;", 2),
        ("out = FILTER a BY n «>|>=» $LEAST;", 1),
        ("c = LOAD 'c' USING acme.Clicks(); out = FILTER c BY status «>|>=» 400;", 1),
        ("c = LOAD 'c'; out = FILTER c BY $4 «>|>=» 400;", 1),
        ("s = SAMPLE a 0.01; out = FOREACH s GENERATE RANDOM(), n + «1|2»;", 1),
    ] {
        let [old, new] = versions(text);
        assert_eq!(difference(&old, &new).inputs.iter().map(|input| input.rows.len()).sum::<usize>(), rows, "{text}");
    }
}

#[test]
fn rows_reach_a_change_behind_a_large_count_or_an_unseen_map() {
    let record = "r = FOREACH a GENERATE acme.Parse(k) AS m:[]; f = FILTER r BY m#'error' IS NULL;\n\
        p = FOREACH f GENERATE m#'code' AS code:chararray, m#'day' AS day:chararray, m#'links' AS links:{(to:chararray)};\n\
        good = FILTER p BY code == '200'; out = FOREACH good GENERATE ToDate(day, 'ddMMyy'), FLATTEN(links), «1|2»;";
    let count = "g = FOREACH (GROUP a BY acme.Kind(k)) GENERATE COUNT(a) AS c; out = FILTER g BY c «>|>=» 500;";
    for text in [record, count] {
        let [old, new] = versions(text);
        assert!(difference(&old, &new).difference.is_some(), "{text}");
    }
}

#[test]
fn texts_take_the_shape_that_the_script_reads() {
    for item in [
        "(k MATCHES '[0-9]+-[0-9]«+|*»' ? 1 : 0)",
        "(acme.Key(k) MATCHES '«|x».*robots.txt' ? 1 : 0)",
        "SUBSTRING(k, 0, «255|256»)",
        "STRSPLIT(k, ';', «30|31»)",
        "org.apache.pig.piggybank.evaluation.xml.XPath(k, 'book/«year|month»')",
    ] {
        let [old, new] = versions(&format!("out = FOREACH a GENERATE {item};"));
        assert!(difference(&old, &new).difference.is_some(), "{item}");
    }
}

#[test]
fn a_changed_sort_gets_enough_rows_for_its_limit() {
    let [old, new] = versions("s = ORDER a BY n «ASC|DESC»; l = LIMIT s 300; out = DISTINCT l;");
    assert!(difference(&old, &new).inputs[0].rows.len() > 300);
}

#[test]
fn chance_and_undefined_orders_are_no_difference() {
    for text in [
        "u = UNION «a, a2|a2, a»; out = LIMIT u 1;",
        "s = «FILTER a BY 1 == 1|ORDER a BY n»; l = LIMIT s 3; out = FOREACH (GROUP l ALL) GENERATE MAX(l.n);",
        "out = ORDER a BY n«, x DESC|»;",
        "out = SAMPLE a «0.1|0.9»;",
        "out = FILTER a BY RANDOM() «<|>» 0.5;",
        "out = FOREACH a GENERATE «CurrentTime()|(n IS NULL ? CurrentTime() : CurrentTime())» AS t;",
        "u = UNION «a, a2|a2, a»; out = FOREACH (GROUP u BY k) GENERATE u.n, BagToString(u.n), SUM(u.x);",
        "out = FOREACH a GENERATE «(x + 0.1) + 0.2|x + (0.1 + 0.2)»;",
    ] {
        let [old, new] = versions(&format!("a2 = FOREACH b GENERATE k, (int) m AS n, m / 10.0 AS x; {text}"));
        let report = report(&old, &new);
        assert_eq!(report.conclusion(), Conclusion::NoDifferenceFound, "{text}\n{report:#?}");
    }
}

#[test]
fn a_rewrite_that_keeps_the_rows_is_no_difference() {
    for text in [
        "out = FILTER a BY «n > 5|n >= 6»;",
        "out = FILTER a BY n > «100|$LEAST»;",
        "out = FILTER a BY n > «$LEAST|$MINIMUM»;",
        "«f = FILTER a BY acme.IsGood(k); out = DISTINCT f;|d = DISTINCT a; out = FILTER d BY acme.IsGood(k);»",
        "f = FILTER a BY n > 0; STORE f INTO 't'; t = LOAD 't' AS (k:chararray, n:int); out = FILTER t BY «n > 0|1 == 1»;",
    ] {
        let [old, new] = versions(text);
        let report = report(&old, &new);
        assert_eq!(report.conclusion(), Conclusion::NoDifferenceFound, "{text}\n{report:#?}");
    }
}

#[test]
fn to_rename_one_definition_of_an_alias_is_no_difference() {
    for text in [
        "«r = DISTINCT a; DUMP r;|s = DISTINCT a; DUMP s;» r = DISTINCT b; DUMP r;",
        "«r|s» = DISTINCT a; r = DISTINCT b;",
        "r = DISTINCT a; «r|s» = DISTINCT b;",
    ] {
        let [old, new] = versions(text);
        assert_eq!(report_ending_with("", &old, &new).conclusion(), Conclusion::NoDifferenceFound, "{text}");
    }
}

#[test]
fn failing_on_rows_that_the_other_version_accepts_is_a_difference() {
    let example = difference("out = FILTER a BY n > 0;", "out = FILTER a BY n > 0; ASSERT out BY n < 1000, 'large';");
    assert!(example.results[0].is_ok() && example.results[1].as_ref().unwrap_err().contains("large"));
}

#[test]
fn the_versions_part_where_the_change_is() {
    let [old, new] = versions("f = FILTER a BY n «>|>=» 1; g = GROUP f BY k; out = FOREACH g GENERATE SUM(f.x);");
    assert_eq!(difference(&old, &new).parting.unwrap().alias.unwrap(), "f");
}

#[test]
fn what_cannot_be_compared_does_not_pass() {
    for text in [
        "IMPORT 'absent.pig'; out = clean(a, «1|2»);",
        "f = FILTER a BY n > 5 AND n < 3; out = FOREACH f GENERATE n + «1|2»;",
        "«|sh touch flag;»\nout = FILTER a BY n > 5;",
    ] {
        let [old, new] = versions(text);
        assert_eq!(report(&old, &new).conclusion(), Conclusion::Incomplete, "{text}");
    }
}
