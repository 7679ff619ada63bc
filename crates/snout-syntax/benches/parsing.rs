//! The stages from text to statements, on a script of 1,000 lines.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use snout_syntax::{Dialect, FileId, MappedText, Parameters, cut, parse_statement, substitute};

const TEN_LINES: &str = "\
-- Sales by shop, part #.
sales_# = LOAD '$ROOT/sales/#' USING PigStorage(',') AS (shop:chararray, day:chararray, price:double, count:int);
recent_# = FILTER sales_# BY day >= '$SINCE' AND price IS NOT NULL;
by_shop_# = GROUP recent_# BY shop;
totals_# = FOREACH by_shop_# {
    sorted = ORDER recent_# BY price DESC;
    best = LIMIT sorted 3;
    GENERATE group AS shop, SUM(recent_#.price) / COUNT(recent_#) AS mean, best;
};
STORE totals_# INTO '$ROOT/totals/#';
";

fn stages(criterion: &mut Criterion) {
    let statements: String = (0..100).map(|part| TEN_LINES.replace('#', &part.to_string())).collect();
    let script = format!("%default ROOT /data\n%default SINCE 2021-01-01\n{statements}");
    let written = MappedText::of_file(FileId::SCRIPT, script.into());
    let substituted = || substitute(black_box(&written), &mut Parameters::default(), &mut |_| None).text;
    let source = substituted();
    let text = source.as_str();
    let statements = cut(text, Dialect::Grunt).statements;

    criterion.bench_function("substitute 1,000 lines", |bencher| bencher.iter(substituted));
    criterion.bench_function("cut 1,000 lines", |bencher| bencher.iter(|| cut(black_box(text), Dialect::Grunt)));
    criterion.bench_function("parse 1,000 lines", |bencher| {
        bencher.iter(|| statements.iter().map(|&at| parse_statement(&text[at], Dialect::Grunt)).collect::<Vec<_>>())
    });
    for (name, statement) in [
        ("parse a statement", "recent = FILTER sales BY day >= '2021' AND price IS NOT NULL;"),
        ("parse a half-typed statement", "recent = FILTER sales BY day >= '2021' AND price IS"),
        ("parse a mistaken statement", "recent = FILTER sales BY day >= '2021' price IS NOT NULL;"),
    ] {
        criterion
            .bench_function(name, |bencher| bencher.iter(|| parse_statement(black_box(statement), Dialect::Grunt)));
    }
}

criterion_group!(benches, stages);
criterion_main!(benches);
