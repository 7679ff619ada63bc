//! Analysis of a whole script from nothing, and again after an edit to its first schema.

use std::hint::black_box;
use std::path::Path;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use salsa::Setter;
use snout_analysis::{Answers, Database, Script, Settings, analyze};

fn pipeline(statements: usize) -> String {
    let stage = |stage: usize| {
        format!(
            "events{stage} = LOAD 'events/{stage}' AS (user:long, page:chararray, cost:double);
             known{stage} = JOIN events{stage} BY user, spend{before} BY user;
             paid{stage} = FILTER known{stage} BY cost > 0 AND page MATCHES '/shop/.*';
             users{stage} = GROUP paid{stage} BY events{stage}::user;
             spend{stage} = FOREACH users{stage} GENERATE group AS user, SUM(paid{stage}.cost) AS total;\n",
            before = stage - 1
        )
    };
    let stages: String = (1..=statements / 5).map(stage).collect();
    format!("spend0 = LOAD 'spend' AS (user:long, total:double);\n{stages}")
}

fn wide(columns: usize) -> String {
    let names = (0..columns).map(|column| format!("c{column}")).collect::<Vec<_>>().join(", ");
    format!("a = LOAD 'a' AS ({names});\nb = FOREACH a GENERATE {names};\nc = JOIN a BY c0, b BY c0;")
}

fn script(db: &Database, text: &str) -> Script {
    Script::new(db, Path::new("bench.pig").into(), text.into(), Settings::default(), Answers::default())
}

fn from_nothing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("inference");
    let pipelines = [30, 1_000, 10_000].map(|size| ("statements", size, pipeline(size)));
    for (name, size, text) in pipelines.into_iter().chain([500, 5_000].map(|size| ("columns", size, wide(size)))) {
        group.throughput(Throughput::Elements(size as u64));
        group.bench_with_input(BenchmarkId::new(name, size), &text, |bencher, text| {
            bencher.iter(|| {
                let db = Database::default();
                black_box(analyze(&db, script(&db, text)).diagnostics.len())
            });
        });
    }
}

fn after_an_edit(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("inference after an edit");
    for size in [30, 1_000, 10_000] {
        let (text, mut db) = (pipeline(size), Database::default());
        let (script, mut edits) = (script(&db, &text), 0);
        group.bench_function(BenchmarkId::new("statements", size), |bencher| {
            bencher.iter(|| {
                edits += 1;
                script.set_text(&mut db).to(text.replacen("total", &format!("total{edits}"), 1).into());
                black_box(analyze(&db, script).diagnostics.len())
            });
        });
    }
}

criterion_group!(benches, from_nothing, after_an_edit);
criterion_main!(benches);
