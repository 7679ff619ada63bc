//! Large scripts are checked whole, and those that would grow without end are refused.

use snout_analysis::Settings;

use crate::with_analysis;

const START: &str = "r0 = LOAD 'in' AS (id:int);\n";

/// The codes of a script's diagnostics, and its last schema.
fn check(text: String) -> (Vec<&'static str>, String) {
    let check = move || {
        with_analysis(&text, Settings::default(), &[], |analysis| {
            let (_, node) = analysis.relations.last().unwrap();
            assert_eq!(analysis.plan()[*node].schema.as_ref(), analysis.schema(*node));
            let schema = analysis.schema(*node).unwrap();
            let shown = if schema.size() < 100 { schema.to_string() } else { format!("{} columns", schema.len()) };
            (analysis.diagnostics.iter().map(|diagnostic| diagnostic.code.name()).collect(), shown)
        })
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap()
}

fn repeated(times: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=times).map(|number| line(number, number - 1) + "\n").collect()
}

#[test]
fn ten_thousand_chained_statements_are_checked() {
    let chain = repeated(10_000, |this, last| format!("r{this} = FILTER r{last} BY id > {this};"));
    assert_eq!(check(format!("{START}{chain}")), (vec![], "{id: int}".to_owned()));
}

#[test]
fn five_thousand_columns_are_checked() {
    let columns = (0..5000).map(|number| format!("c{number}")).collect::<Vec<_>>().join(", ");
    let script = format!("wide = LOAD 'in' AS ({columns});\nsame = FOREACH wide GENERATE {columns};");
    assert_eq!(check(script), (vec![], "5000 columns".to_owned()));
}

#[test]
fn a_schema_that_doubles_is_refused_once() {
    let chain =
        repeated(22, |this, last| format!("c{this} = DISTINCT r{last}; r{this} = COGROUP r{last} ALL, c{this} ALL;"));
    assert_eq!(check(format!("{START}{chain}")).0, ["limit-exceeded"]);
}

#[test]
fn a_schema_that_nests_too_deep_is_refused() {
    let chain = repeated(300, |this, last| format!("r{this} = GROUP r{last} ALL;"));
    assert_eq!(check(format!("{START}{chain}")).0, ["limit-exceeded"]);
}

#[test]
fn macros_that_nest_too_deep_are_refused() {
    let macros = repeated(150, |this, last| format!("DEFINE m{this}(r) RETURNS o {{ $o = m{last}($r); }};"));
    let script = format!("DEFINE m0(r) RETURNS o {{ $o = DISTINCT $r; }};\n{macros}{START}out = m150(r0);");
    assert_eq!(check(script), (vec!["limit-exceeded"], "{...}".to_owned()));
}

#[test]
fn macros_that_double_are_refused_once() {
    let padding = " ".repeat(20_000);
    let macros =
        repeated(40, |this, last| format!("DEFINE m{this}() RETURNS void {{ m{last}(); m{last}(); {padding} }};"));
    let script = format!("DEFINE m0() RETURNS void {{ }};\n{macros}{START}m40();");
    assert_eq!(check(script).0, ["limit-exceeded"]);
}

#[test]
fn a_limit_that_is_passed_while_aliases_are_renamed_is_reported() {
    let body = format!("t = DISTINCT $r {};", " ".repeat(1 << 20));
    let macros = repeated(40, |this, last| format!("DEFINE m{this}(r) RETURNS void {{ m{last}($r); }};"));
    assert_eq!(
        check(format!("DEFINE m0(r) RETURNS void {{ {body} }};\n{macros}{START}m40(r0);")).0,
        ["limit-exceeded"]
    );
}

#[test]
fn nested_aliases_that_double_are_refused() {
    let aliases = repeated(60, |this, last| format!("a{this} = a{last} + a{last};"));
    let block = format!("{{ a0 = 1; {aliases} f = FILTER r0 BY id > a60; GENERATE f; }}");
    assert_eq!(check(format!("{START}g = GROUP r0 ALL;\nout = FOREACH g {block}")).0, ["limit-exceeded"]);
}

#[test]
fn a_range_of_a_billion_columns_is_refused() {
    let script = "raw = LOAD 'in';\nout = FOREACH raw GENERATE $0 .. $1000000000;";
    assert_eq!(check(script.to_owned()).0, ["limit-exceeded"]);
}

#[test]
fn macros_that_double_are_refused_before_any_is_expanded() {
    let macros =
        repeated(30, |this, last| format!("DEFINE m{this}(r) RETURNS o {{ t = m{last}($r); $o = m{last}(t); }};"));
    let script = format!("DEFINE m0(r) RETURNS o {{ $o = DISTINCT $r; }};\n{macros}{START}out = m30(r0);");
    with_analysis(&script, Settings::default(), &[], |analysis| {
        assert_eq!(analysis.diagnostics.iter().map(|found| found.code.name()).collect::<Vec<_>>(), ["limit-exceeded"]);
        assert!(analysis.statements.iter().all(|placed| placed.call.is_none()));
    });
    assert_eq!(check(script.replace("out = m30", "out = m8")), (vec![], "{id: int}".to_owned()));
}

#[test]
fn files_that_each_run_the_next_twice_are_refused_early() {
    let run_twice = |number: usize| (format!("{number}.pig"), format!("run {0}.pig;\nrun {0}.pig;\n", number + 1));
    let files: Vec<_> = (0..30).map(run_twice).chain([("30.pig".to_owned(), START.to_owned())]).collect();
    with_analysis("run 0.pig;", Settings::default(), &files, |analysis| {
        assert_eq!(analysis.diagnostics.iter().map(|found| found.code.name()).collect::<Vec<_>>(), ["limit-exceeded"]);
        assert!(analysis.statements.len() < 20_000);
    });
}

#[test]
fn a_macro_argument_that_doubles_is_refused_once() {
    let macros = repeated(30, |this, last| format!("DEFINE m{this}(r, x) RETURNS o {{ $o = m{last}($r, '$x$x'); }};"));
    let first = "DEFINE m0(r, x) RETURNS o { $o = FOREACH $r GENERATE '$x'; };";
    assert_eq!(check(format!("{first}\n{macros}{START}out = m30(r0, 'ab');")).0, ["limit-exceeded"]);
}
