//! Long, wide and tangled input gives output in proportion, and needs no deep stack.

use snout_lineage::render::{Drawing, json, sources_tree, uses_tree};
use snout_lineage::{Graph, Trace};

use crate::folders::{as_json, folder};
use crate::{analysed, items, shown};

/// The lines of both trees, none of which may be long.
fn lines_of_trees(script: &str, first: &str, last: &str) -> (usize, usize) {
    analysed(script, |analysis| {
        let graph = Graph::of(analysis);
        let trace = |name| Trace::of_name(analysis, &graph, name, None).unwrap();
        let (sources, uses) = (sources_tree(&graph, &trace(last), &shown), uses_tree(&graph, &trace(first), &shown));
        let drawn = Drawing::of_graph(&graph, 12).mermaid();
        assert!(sources.iter().chain(&uses).chain(&drawn).all(|line| line.len() < 400));
        (sources.len(), uses.len())
    })
}

#[test]
fn a_long_chain() {
    let script =
        format!("first = LOAD 'a' AS (x:int); a = first;\n{}", "a = FOREACH a GENERATE x + 1 AS x;\n".repeat(10_000));
    assert_eq!(lines_of_trees(&script, "first.x", "a.x"), (10_001, 10_001));
}

#[test]
fn a_chain_of_diamonds() {
    let diamond = "b = LIMIT a 1; c = LIMIT a 2; a = UNION b, c;\n";
    let (sources, uses) =
        lines_of_trees(&format!("first = LOAD 'a' AS (x); a = first;\n{}", diamond.repeat(500)), "first.x", "a.x");
    assert!((2_000..2_200).contains(&sources) && (2_000..2_200).contains(&uses), "{sources} and {uses}");
}

#[test]
fn nested_aliases_that_each_read_the_last_twice() {
    let block: String = (0..100).map(|at| format!("v{} = v{at} + v{at};", at + 1)).collect();
    let script = format!("a = LOAD 'a' AS (x:int); o = FOREACH a {{ v0 = x; {block} GENERATE v100 AS y; }};");
    assert_eq!(lines_of_trees(&script, "a.x", "o.y"), (2, 2));
}

#[test]
fn thousands_of_columns() {
    let columns = (0..5_000).map(|at| format!("c{at}")).collect::<Vec<_>>().join(", ");
    let stream = format!("a = STREAM a THROUGH `cat` AS ({columns});");
    let script = format!(
        "first = LOAD 'a' AS ({columns}); g = GROUP first BY c0; a = FOREACH g GENERATE FLATTEN(first); {stream} {stream}"
    );
    let (sources, uses) = lines_of_trees(&script, "first.c4999", "a.c7");
    assert!(sources < 10 && uses < 25_000, "{sources} and {uses}");
    let filtered = format!("a = LOAD 'a' AS ({columns}); {}", "a = LIMIT a 1;".repeat(100));
    analysed(&filtered, |analysis| {
        assert_eq!(items(&json::graph(&Graph::of(analysis), &|_| 0.into())["schemas"]).count(), 1);
    });
}

#[test]
fn many_scripts_that_share_paths() {
    let script =
        |at: usize| format!("a = LOAD 'step{at}/*,shared'; STORE a INTO 'step{}/$DAY'; STORE a INTO 'shared';", at + 1);
    let files: Vec<_> = (0..200).map(|at| (format!("{at}.pig"), script(at))).collect();
    let folder = folder(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
    assert_eq!(items(&as_json(&folder)["datasets"]).count(), 202);
    assert_eq!(Drawing::of_folder(&folder, &shown).mermaid().len(), 2 + 200 + 202 + 4 * 200);
}
