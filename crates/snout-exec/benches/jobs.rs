//! Whole jobs over a generated file of web visits.

#[path = "../tests/it/job.rs"]
#[expect(dead_code, reason = "the tests use the rest of it")]
mod job;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use job::Job;
use snout_exec::Options;

const ROWS: u64 = 200_000;

const LOADS: &str = "visits = LOAD 'visits' AS (user:chararray, at:long, page:chararray, status:int, query:chararray);
    users = LOAD 'users' AS (user:chararray, city:chararray);";

const JOBS: [(&str, &str); 7] = [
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
        if name == "sort" {
            let options = Options { memory: Some(4 << 20), ..Options::default() };
            group.bench_function("sort that spills", |bencher| bencher.iter(|| job.run(&options).unwrap()));
        }
    }
}

criterion_group!(benches, jobs);
criterion_main!(benches);
