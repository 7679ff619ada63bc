//! Definitions, references and rename. In a fixture, `«` and `»` surround every place that names the thing.

use snout_ide::{Refusal, definitions, references, rename};
use snout_syntax::{FileId, TextRange, apply_edits};

use crate::fixture::{SHOP, analysed, unmarked, with_files};

/// From each marked place, references finds them all and rename changes them all. The first is the definition.
#[track_caller]
fn renames(fixture: &str) {
    let (text, marks) = unmarked(&fixture.replace(['«', '»'], "▮"));
    let places: Vec<TextRange> = marks.chunks(2).map(|ends| TextRange::new(ends[0], ends[1])).collect();
    let expected: String = fixture
        .split(['«', '»'])
        .enumerate()
        .map(|(index, part)| if index % 2 == 1 { "fresh" } else { part })
        .collect();
    with_files(&text, &[], |db, script| {
        let analysis = snout_analysis::analyze(db, script);
        assert!(!analysis.diagnostics.iter().any(|found| found.is_error()), "{:?}", analysis.diagnostics);
        for offset in places.iter().flat_map(|place| [place.start(), place.end()]) {
            let found = references(analysis, FileId::SCRIPT, offset).unwrap_or_else(|| panic!("nothing at {offset:?}"));
            assert_eq!(found.places.iter().map(|(at, _)| at.range).collect::<Vec<_>>(), places, "from {offset:?}");
            let defined = definitions(analysis, FileId::SCRIPT, offset);
            assert!(!defined.is_empty() && defined.iter().all(|at| found.places.contains(&(*at, true))), "{defined:?}");
            assert_eq!(apply_edits(&text, &rename(db, script, FileId::SCRIPT, offset, "fresh").unwrap()), expected);
        }
    });
}

#[track_caller]
fn refuses(fixture: &str, new: &str, reason: &str) {
    let (text, marks) = unmarked(&format!("{SHOP}{fixture}"));
    let Refusal(why) =
        with_files(&text, &[], |db, script| rename(db, script, FileId::SCRIPT, marks[0], new)).unwrap_err();
    assert!(why.contains(reason), "{why}");
}

#[test]
fn each_definition_of_an_alias_is_its_own() {
    renames("«a» = LOAD 'x'; a = FILTER «a» BY $0 > 1; DUMP a;");
    renames(
        "a = LOAD 'x'; «a» = FILTER a BY $0 > 1; ASSERT «a» BY $0 > 2; b = «a»; DUMP «a»;\nDESCRIBE «a»\nEXPLAIN «a»",
    );
    renames("a = LOAD 'x'; SPLIT a INTO «b» IF $0 > 1, c OTHERWISE; STORE «b» INTO 'b';");
}

#[test]
fn an_alias_takes_its_prefixes_bags_and_rank_along() {
    renames(
        "«a» = LOAD 'x' AS (id:int, n:int); b = LOAD 'y' AS (id:int);
        j = JOIN «a» BY id, b BY id; k = FOREACH j GENERATE «a»::id, b::id; l = FILTER k BY «a»::id > 1;
        g = GROUP «a» BY id; t = FOREACH g { top = LIMIT «a» 1; GENERATE SUM(«a».n), FLATTEN(«a»); };
        u = ORDER t BY «a»::n; r = RANK «a»; s = FILTER r BY rank_«a» < 3; v = FILTER b BY id == «a».n;",
    );
    renames("«a» = LOAD 'x' AS (id:int); same = «a»; g = GROUP same ALL; c = FOREACH g GENERATE COUNT(«a»);");
}

#[test]
fn a_column_is_followed_downstream_until_an_as_names_it() {
    renames(
        "a = LOAD 'x' AS («id»:int, n:int); b = LOAD 'y' AS (id:int);
        j = JOIN a BY «id», b BY id; k = FOREACH j GENERATE a::«id», n; l = FOREACH k GENERATE *;
        g = GROUP l BY («id», n); t = FOREACH g GENERATE FLATTEN(group), l.«id», group.«id» AS id;
        u = FILTER t BY group::a::«id» > id; c = FOREACH a GENERATE (long)«id»; d = ORDER c BY «id»;",
    );
    renames(
        "a = LOAD 'x' AS (n:int); b = FOREACH a GENERATE n AS «n»:long, FLATTEN(TOKENIZE('a')); c = FILTER b BY «n» > 1;",
    );
    renames(
        "a = LOAD 'x' AS (id, t:(«id», b:{(id)})); b = FOREACH a GENERATE FLATTEN(t), t.«id» AS x; c = ORDER b BY t::«id»;",
    );
    renames("a = LOAD 'x' AS («t»:(id, n)); b = FOREACH a GENERATE FLATTEN(«t»); c = ORDER b BY «t»::id;");
    renames("a = LOAD 'x' AS («k», n:int); b = CUBE a BY CUBE(«k»); c = FOREACH b GENERATE cube.«k»;");
}

#[test]
fn the_columns_that_a_union_joins_are_renamed_together() {
    renames(
        "a = LOAD 'x' AS («id»:int, n); b = LOAD 'y' AS (m, «id»:long); c = LOAD 'z' AS (m);
        u = UNION ONSCHEMA a, b, c; v = FILTER u BY «id» > 1;",
    );
    renames("a = LOAD 'x' AS («id»:int); b = LOAD 'y' AS (other:int); u = UNION a, b; v = FILTER u BY «id» > 1;");
}

#[test]
fn names_are_followed_through_nested_blocks() {
    renames(
        "a = LOAD 'x' AS (k, «n»:int); b = LOAD 'y' AS (k, n:int); g = COGROUP a BY k, b BY k;
        t = FOREACH g { f = FILTER a BY «n» > 1; h = FILTER b BY n > 1; o = ORDER f BY «n»; p = o.«n»; d = DISTINCT p;
        GENERATE FLATTEN(d), SUM(h.n), MAX(o.«n»); }; u = FILTER t BY «n» > 1;",
    );
    renames(
        "a = LOAD 'x' AS (k, n:int); g = GROUP a BY k;
        t = FOREACH g { «top» = LIMIT a 1; GENERATE FLATTEN(«top»), «top»; }; u = FOREACH t GENERATE «top»::n, «top».k;
        DESCRIBE t::«top»;",
    );
    renames(
        "a = LOAD 'x' AS (k, n:int); g = GROUP a BY k;
        t = FOREACH g { f = FOREACH a GENERATE n * 2 AS «n»; o = ORDER f BY «n»; GENERATE FLATTEN(o); };
        u = FILTER t BY «n» > 1;",
    );
}

#[test]
fn names_are_followed_into_and_out_of_macros() {
    let script = "DEFINE <m>(<in>, col) RETURNS <out> { <own> = GROUP $<in> BY $col; $<out> = FOREACH <own> GENERATE SUM($<in>.<n>) AS <total>; };
        <a> = LOAD 'x' AS (<k>, <n>:int); <b> = <m>(<a>, <k>); c = <m>(<a>, '<k>'); d = FILTER <b> BY <total> == 1;";
    let script = script.replace("<in>", "<rows>");
    for name in ["m", "rows", "out", "own", "n", "total", "a", "k", "b"] {
        renames(&script.replace(&format!("<{name}>"), &format!("«{name}»")).replace(['<', '>'], ""));
    }
}

#[test]
fn parameters_and_defines_are_renamed() {
    renames(
        "%default «DAY» 1\n%declare P 'in/$«DAY»'\nDEFINE m(DAY) RETURNS b { $b = LOAD '$DAY'; };\na = LOAD '${«DAY»}x';",
    );
    renames("DEFINE «up» UPPER(); a = LOAD 'x' AS (s:chararray); b = FOREACH a GENERATE «up»(s); DEFINE up LOWER();");
    renames("DEFINE idle(«day») RETURNS o { $o = LOAD 'in/$«day»/x'; };");
    renames("DEFINE «cmd» `cat`; a = LOAD 'x'; b = STREAM a THROUGH «cmd»;");
}

#[test]
fn a_macro_is_renamed_in_the_file_that_defines_it() {
    let library = "DEFINE keep(r) RETURNS o { $o = LIMIT $r 1; };\nDEFINE idle(r) RETURNS o { $o = keep($r); };";
    let (text, marks) = unmarked("IMPORT 'lib.pig'; a = LOAD 'x'; b = ▮keep(a);");
    let edits =
        with_files(&text, &[("lib.pig", library)], |db, script| rename(db, script, FileId::SCRIPT, marks[0], "one"));
    let theirs: Vec<_> = edits.unwrap().into_iter().filter(|edit| edit.at.file != FileId::SCRIPT).collect();
    assert_eq!(apply_edits(library, &theirs), library.replace("keep", "one"));
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    refuses("a = LIMIT ▮sales 1;", "order", "reserved");
    refuses("a = LIMIT ▮sales 1;", "2x", "starts with a letter");
    refuses("a = LIMIT ▮sales 1;", "shops", "line 3");
    refuses("a = FILTER sales BY ▮price > 1;", "shop", "two fields named `shop`");
    refuses("a = FOREACH sales { ▮x = price * 2; GENERATE x, id; };", "id", "change the meaning of line 4");
    refuses("▮a = LIMIT sales 1; DUMP shops;", "shops", "change the meaning of line 4");
    refuses("DEFINE ▮f UPPER(); a = FOREACH sales GENERATE f(shop), LOWER(shop);", "LOWER", "change the meaning");
    let labels = "DEFINE m(r, c) RETURNS o { $o = FOREACH $r GENERATE '$c', $c; };\na = m(sales, ▮shop);";
    refuses(labels, "x", "change the meaning of line 4");
    refuses("%default ▮A 1\n%default B 1\na = LIMIT sales $A; b = LIMIT sales $B;", "B", "mix it up");
    refuses(
        "b = FILTER sales BY ▮price > 1; a = GROUP b ALL; STORE a INTO 'o' USING JsonStorage();",
        "cost",
        "the STORE on line 4",
    );
    refuses(
        "a = FOREACH sales GENERATE price AS ▮p, FLATTEN(STRSPLIT(shop)) AS (x, y); STORE a INTO 'o' USING JsonStorage();",
        "cost",
        "the STORE on line 4",
    );
}

#[test]
fn a_name_that_the_script_does_not_write_is_refused() {
    refuses("a = FOREACH by_shop GENERATE ▮group;", "x", "named by the GROUP on line 3");
    refuses("%default C price\na = FOREACH sales GENERATE ▮price, $C AS p;", "x", "comes out of `$C`");
    refuses("a = LOAD 'a' USING my.Loader(); b = ORDER a BY ▮n;", "x", "not known where");
    refuses("a = LIMIT sales $▮N;", "x", "from outside the script");
    refuses("a = FOREACH sales GENERATE ▮UPPER(shop);", "x", "nothing to rename");
}

#[test]
fn a_name_that_unseen_parts_may_use_is_refused() {
    refuses("a = FILTER sales BY ▮price > 1; b = FILTER a BY $TEST;", "x", "a parameter that has no value");
    refuses("a = FOREACH by_shop GENERATE my.F(sales), MAX(sales.▮price);", "x", "which it may read by name");
    refuses("a = LIMIT ▮sales 1;\nrun other.pig", "x", "a file that is not here");
    refuses("a = LIMIT ▮sales 1; b = FILTER sales BY;", "x", "line 4");
    refuses("a = FOREACH sales GENERATE FLATTEN(my.F(▮price)); b = FILTER a BY price > 1;", "x", "not known which");
    for open in ["FILTER a BY $X > 1", "FOREACH a GENERATE ABS($X)", "FOREACH by_shop GENERATE sales.$X"] {
        refuses(&format!("a = FILTER sales BY ▮price > 1; b = {open};"), "x", "a parameter that has no value");
    }
    renames("a = LOAD '$IN' AS («n»:int); b = FILTER a BY «n» > $LEAST AND «n» IN (-$A, $B); c = LIMIT b $MOST;");
    renames("%default LEAST 1\na = LOAD 'in' AS («n»:int); b = FILTER a BY «n» > $LEAST;");
}

#[test]
fn a_long_chain_needs_no_stack() {
    let text = format!("a = LOAD 'x' AS (n:int);\n{}b = FILTER a BY ▮n > 1;", "a = DISTINCT a;\n".repeat(10_000));
    let (text, marks) = unmarked(&text);
    let found = analysed(&text, |analysis| definitions(analysis, FileId::SCRIPT, marks[0]));
    assert_eq!(found[0].range, TextRange::at(17.into(), 1.into()));
}
