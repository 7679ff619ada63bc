//! Ten times the script, the columns or the scripts should take about ten times as long.

use std::path::Path;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use snout_analysis::{Answers, Database, Script, Settings, analyze};
use snout_lineage::render::{Drawing, sources_tree, uses_tree};
use snout_lineage::{Folder, Graph, Summary, Trace};

fn script(db: &Database, name: &str, text: &str) -> Script {
    Script::new(db, Path::new(name).into(), text.into(), Settings::default(), Answers::default())
}

fn diamonds(lines: usize) -> String {
    let diamond = "b = FILTER a BY x > 1;\nc = FOREACH a GENERATE x + 1 AS x;\na = UNION b, c;\n";
    format!("a = LOAD 'a' AS (x:int);\n{}", diamond.repeat(lines / 3))
}

fn wide(columns: usize) -> String {
    let names: Vec<_> = (0..columns).map(|at| format!("c{at}")).collect();
    let names = names.join(", ");
    format!("a = LOAD 'a' AS (x:int, {names});\ng = GROUP a BY x;\na = FOREACH g GENERATE FLATTEN(a), group AS key;")
}

/// The analysis is not timed.
fn one_script(criterion: &mut Criterion) {
    for (name, size, text) in
        [1_000, 10_000].into_iter().flat_map(|n| [("lines", n, diamonds(n)), ("columns", n / 2, wide(n / 2))])
    {
        let db = Database::default();
        let analysis = analyze(&db, script(&db, "job.pig", &text));
        criterion.bench_function(&format!("graph and lineage/{name}/{size}"), |bencher| {
            bencher.iter(|| {
                let (graph, paths) = (Graph::of(analysis), |path: &Path| path.display().to_string());
                let [first, last] = [Some(1), None].map(|line| Trace::of_name(analysis, &graph, "a.x", line).unwrap());
                (
                    Drawing::of_graph(&graph, 12).mermaid(),
                    uses_tree(&graph, &first, &paths),
                    sources_tree(&graph, &last, &paths),
                )
            })
        });
    }
}

fn folder(criterion: &mut Criterion) {
    for size in [200, 2_000] {
        let db = Database::default();
        let text = |at: usize| format!("a = LOAD '$OUT/step{at}/*/part-*';\nSTORE a INTO '$OUT/step{}/$DAY';", at + 1);
        let scripts: Vec<Script> = (0..size).map(|at| script(&db, &format!("{at}.pig"), &text(at))).collect();
        criterion.bench_with_input(BenchmarkId::new("link scripts", size), &scripts, |bencher, scripts| {
            bencher.iter(|| Folder::link(scripts.iter().map(|it| Summary::of(&db, *it, Path::new("."))).collect()))
        });
    }
}

criterion_group!(benches, one_script, folder);
criterion_main!(benches);
