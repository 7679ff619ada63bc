//! 200 small tests of a script of 30 statements, from reading the fixture to the last outcome.

use std::ops::ControlFlow;
use std::path::Path;

use criterion::{Criterion, criterion_group, criterion_main};
use snout_fixture::{Case, FixtureFile, RunOptions, Status, run};
use snout_project::{Buffers, Options, Workspace};

const TESTS: usize = 200;

/// Each stage filters, joins, groups and sorts, and adds 1 to each total.
fn script() -> String {
    let stage = |n: usize| {
        format!(
            "kept{n} = FILTER t{} BY total > $LEAST;
            joined{n} = JOIN kept{n} BY shop, shops BY name;
            flat{n} = FOREACH joined{n} GENERATE shop, (open ? total : 0) AS total;
            grouped{n} = GROUP flat{n} BY shop;
            sums{n} = FOREACH grouped{n} GENERATE group AS shop, SUM(flat{n}.total) + 1 AS total;
            unique{n} = DISTINCT sums{n};
            t{n} = ORDER unique{n} BY total DESC;\n",
            n - 1
        )
    };
    let loads = "t0 = LOAD '$SALES' AS (shop:chararray, total:long);\nshops = LOAD 'shops' AS (name:chararray, open:boolean);\n";
    format!("{loads}{}", (1..=4).map(stage).collect::<String>())
}

fn fixture(parameter_sets: usize) -> String {
    let test = |n: usize| {
        format!(
            "[[test]]\nparams.LEAST = -{}\ngiven.t0 = [['a', {n}], ['a', 2], ['b', 7], ['c', 1]]\nexpect.t4 = [['a', {}], ['b', 1]]\n",
            n % parameter_sets + 1,
            n + 6
        )
    };
    format!("given.shops = [['a', true], ['b', false]]\n{}", (0..TESTS).map(test).collect::<String>())
}

fn run_all(path: &Path) {
    let file = FixtureFile::open(path, &Buffers::default());
    let cases: Vec<_> = file.fixture.tests.iter().map(|test| Case { file: &file, test }).collect();
    assert_eq!(cases.len(), TESTS);
    let ran = run(&Workspace::new(Options::default()), &cases, &RunOptions::default(), |_, outcome| {
        assert_eq!(outcome.status, Status::Passed, "{:?}", outcome.failures);
        ControlFlow::Continue(())
    });
    ran.unwrap();
}

fn suite(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("job.pigtest.toml");
    std::fs::write(folder.path().join("job.pig"), script()).unwrap();
    for (name, parameter_sets) in [("200 tests", 1), ("200 tests, each with its own parameters", TESTS)] {
        std::fs::write(&path, fixture(parameter_sets)).unwrap();
        criterion.bench_function(name, |bencher| bencher.iter(|| run_all(&path)));
    }
}

criterion_group!(benches, suite);
criterion_main!(benches);
