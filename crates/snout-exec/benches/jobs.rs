//! Whole jobs: over a generated file of web visits, over a few rows, and of growing size.

#[path = "../tests/it/job.rs"]
#[expect(dead_code, reason = "the tests use the rest of it")]
mod job;

use criterion::{Bencher, Criterion, Throughput, criterion_group, criterion_main};
use job::{Job, numbers};
use snout_exec::Options;

const ROWS: u64 = 200_000;

const LOADS: &str = "visits = LOAD 'visits' AS (user:chararray, at:long, page:chararray, status:int, query:chararray);
    users = LOAD 'users' AS (user:chararray, city:chararray);";

const JOBS: [(&str, &str); 8] = [
    ("filter", "f = FILTER visits BY status >= 400; result = FOREACH f GENERATE UPPER(user), at / 1000;"),
    ("first rows", "f = FILTER visits BY status >= 400; result = LIMIT f 100;"),
    ("totals", "g = GROUP visits BY user; result = FOREACH g GENERATE group, COUNT(visits), MAX(visits.at);"),
    (
        "word count",
        "w = FOREACH visits GENERATE FLATTEN(TOKENIZE(query)); g = GROUP w BY $0;
        result = FOREACH g GENERATE group, COUNT(w);",
    ),
    ("sort", "result = ORDER visits BY page, at DESC;"),
    ("join", "result = JOIN visits BY user, users BY user;"),
    (
        "totals of a join that half matches",
        "u = FILTER users BY city < 'city3'; j = JOIN visits BY user, u BY user; g = GROUP j BY city;
        result = FOREACH g GENERATE group, COUNT(j);",
    ),
    (
        "top per group",
        "g = GROUP visits BY user;
        result = FOREACH g { o = ORDER visits BY at DESC; l = LIMIT o 2; GENERATE FLATTEN(l.(user, page)); };",
    ),
];

fn jobs(criterion: &mut Criterion) {
    let mut random = fastrand::Rng::with_seed(1);
    let visit = |row: u64| {
        let [user, page, first, second] = [ROWS / 10, 4000, 50_000, 50_000].map(|count| random.u64(..count));
        let status = [200, 200, 301, 404][random.usize(..4)];
        format!(
            "user{user}\t{}\t/shop/item-{page}.html\t{status}\tw{first} w{second}\n",
            1_600_000_000_000 + row * 7919
        )
    };
    let visits: String = (0..ROWS).map(visit).collect();
    let users: String = (0..ROWS / 10).map(|user| format!("user{user}\tcity{}\n", user % 500)).collect();
    let mut group = criterion.benchmark_group("jobs");
    group.throughput(Throughput::Elements(ROWS)).sample_size(20);
    for (name, script) in JOBS {
        let job = Job::new(&format!("{LOADS} {script} DUMP result;"), &[("visits", &visits), ("users", &users)]);
        group.bench_function(name, |bencher| bencher.iter(|| job.run(&Options::default()).unwrap()));
        let with_statistics = || Options { statistics: Some(Default::default()), ..Options::default() };
        group.bench_function(format!("{name} with stats"), |bencher| {
            bencher.iter(|| job.run(&with_statistics()).unwrap())
        });
        if name == "sort" {
            let options = Options { memory: Some(4 << 20), ..Options::default() };
            group.bench_function("sort that spills", |bencher| bencher.iter(|| job.run(&options).unwrap()));
        }
    }
}

/// `snout test` and example rows run hundreds of these.
fn tiny_job(criterion: &mut Criterion) {
    let script = format!(
        "{LOADS} j = JOIN visits BY user, users BY user; g = GROUP j BY city;
        t = FOREACH g GENERATE group, COUNT(j); result = ORDER t BY $1; DUMP result;"
    );
    let job = Job::new(&script, &[("visits", "ann\t1\nbo\t2\nann\t3\n"), ("users", "ann\tOslo\nbo\tLima\n")]);
    criterion.bench_function("tiny job", |bencher| bencher.iter(|| job.run(&Options::default()).unwrap()));
}

/// Ten times the statements or columns should take ten times as long.
fn growth(criterion: &mut Criterion) {
    let chain = |statement: &str, length: usize| {
        let link = |n: usize| statement.replace("@in", &format!("r{}", n - 1)).replace("@out", &format!("r{n}"));
        let load = "r0 = LOAD 'a' AS (k:int); other = LOAD 'a' AS (k:int);";
        Job::new(
            &format!("{load} {} DUMP r{length};", String::from_iter((1..=length).map(link))),
            &[("a", &numbers(100))],
        )
    };
    let wide = |width: usize| {
        let each =
            |text: &str, between| Vec::from_iter((0..width).map(|n| text.replace('@', &n.to_string()))).join(between);
        let (fields, sums) = (each("c@:int", ", "), each("SUM(a.c@)", ", "));
        let script = format!("a = LOAD 'a' AS ({fields}); g = GROUP a BY $0; r = FOREACH g GENERATE {sums}; DUMP r;");
        Job::new(&script, &[("a", &format!("{}\n", each("@", "\t")).repeat(100))])
    };
    let mut group = criterion.benchmark_group("growth");
    for scale in [1, 10] {
        let jobs = [
            ("FOREACH chain", 1000, chain("@out = FOREACH @in GENERATE k + 1 AS k; ", 1000 * scale)),
            (
                "JOIN chain",
                300,
                chain("j = JOIN @in BY k, other BY k; @out = FOREACH j GENERATE $0 AS k; ", 300 * scale),
            ),
            ("UNION chain", 200, chain("more = LOAD 'a' AS (k:int); @out = UNION @in, more; ", 200 * scale)),
            ("columns", 500, wide(500 * scale)),
        ];
        for (name, size, job) in jobs {
            let run = |bencher: &mut Bencher<'_>| bencher.iter(|| job.run(&Options::default()).unwrap());
            group.sample_size(10).bench_function(format!("{name}/{}", size * scale), run);
        }
    }
}

criterion_group!(benches, jobs, tiny_job, growth);
criterion_main!(benches);
