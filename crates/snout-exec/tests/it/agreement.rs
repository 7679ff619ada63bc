//! Seeded random scripts give the same rows optimised, in parallel and spilling as they do run plainly.

use fastrand::Rng;
use snout_exec::Options;

use crate::job::{Job, in_pieces};

/// Each stage makes `@out` from `@in` and `@other`, and all three have the columns `k:chararray, n:int, x:double`.
/// The doubles are halves, so that their sums are exact in any order.
const STAGES: &[&str] = &[
    "@out = FILTER @in BY n > 2 OR k MATCHES '.*a.*';",
    "@out = FILTER @in BY x IS NOT NULL AND n != 0 AND 7 % n < 3;",
    "@out = FOREACH @in GENERATE UPPER(k) AS k, (n > 4 ? n % 3 : -n) AS n, x;",
    "@out = FOREACH @in GENERATE FLATTEN(TOKENIZE(k)) AS k, n, x;",
    "@out = DISTINCT @in;",
    "@out = ORDER @in BY n DESC, k;",
    "s = ORDER @in BY x DESC, k, n; @out = LIMIT s 40;",
    "r = RANK @in BY k DESC; @out = FOREACH r GENERATE k, (int)$0 AS n, x;",
    "r = RANK @in BY n DENSE; @out = FOREACH r GENERATE k, (int)$0 AS n, x;",
    "SPLIT @in INTO low IF n < 3, high OTHERWISE; u = UNION high, low, @other; @out = ORDER u BY *;",
    "g = GROUP @in BY k; @out = FOREACH g GENERATE group AS k, (int)COUNT(@in) AS n, SUM(@in.x) AS x;",
    "g = GROUP @in BY (k, n); @out = FOREACH g GENERATE FLATTEN(group) AS (k, n), MAX(@in.x) AS x;",
    "g = GROUP @in BY n; @out = FOREACH g { f = FILTER @in BY x > 2;
     GENERATE MIN(f.k) AS k, (int)SIZE(f) AS n, MIN(@in.x) AS x; };",
    "g = GROUP @in BY n; @out = FOREACH g { d = DISTINCT @in.k;
     GENERATE MAX(d) AS k, group AS n, (double)COUNT(d) AS x; };",
    "g = GROUP @in BY n; @out = FOREACH g { d = DISTINCT @in.k; e = DISTINCT @in.x;
     GENERATE MAX(@in.k) AS k, (int)(COUNT_STAR(@in) * SIZE(d)) AS n, MAX(e) AS x; };",
    "g = GROUP @in ALL; @out = FOREACH g { f = FILTER @in BY n > 1; d = DISTINCT f.k;
     GENERATE MIN(d) AS k, (int)COUNT_STAR(d) AS n, 0.5 AS x; };",
    "g = GROUP @in BY k; @out = FOREACH g { o = ORDER @in BY x DESC, n; l = LIMIT o 2;
     GENERATE FLATTEN(l.(k, n, x)) AS (k, n, x); };",
    "g = COGROUP @in BY k, @other BY k; f = FILTER g BY IsEmpty(@other);
     @out = FOREACH f GENERATE FLATTEN(@in) AS (k, n, x);",
    "g = COGROUP @in BY (k, n) INNER, @other BY (k, n);
     @out = FOREACH g GENERATE group.k AS k, (int)COUNT_STAR(@other) AS n, SUM(@in.x) AS x;",
    "j = JOIN @in BY (k, n), @other BY (k, n); f = FILTER j BY $2 > 1 AND $5 < 4;
     @out = FOREACH f GENERATE $0 AS k, $4 AS n, $5 AS x;",
    "j = JOIN @in BY (k, x) FULL, @other BY (k, x); f = FILTER j BY $4 IS NULL OR $1 > 3;
     @out = FOREACH f GENERATE $3 AS k, $1 AS n, $5 AS x;",
    "j = JOIN @in BY k LEFT, @other BY k; g = GROUP j BY ($0, $4);
     @out = FOREACH g GENERATE FLATTEN(group) AS (k, n), (double)COUNT_STAR(j) AS x;",
    "j = JOIN @in BY (k, n), @other BY (k, n) USING 'replicated'; p = FOREACH j GENERATE $0 AS k, $1 AS n, $5 AS x;
     @out = ORDER p BY *;",
    "g = GROUP @other ALL; t = FOREACH g GENERATE MAX(@other.n) AS top;
     @out = FOREACH @in GENERATE k, n - t.top AS n, x;",
    "g = GROUP @in ALL; t = FOREACH g GENERATE COUNT(@in) AS rows; c = CROSS t, @other;
     p = FOREACH c GENERATE k, (int)rows AS n, x; @out = ORDER p BY *;",
    "f = FOREACH @in GENERATE FLATTEN(STRSPLIT(k, ' ')) AS (a:chararray, b:chararray), k AS c, 'end' AS d;
     g = GROUP f BY c; @out = FOREACH g GENERATE group AS k, (int)COUNT(f.d) AS n, 1.5 AS x;",
];

fn data(random: &mut Rng) -> String {
    let words = ["a", "b", "ab", "é", "\u{1f600}", "a rather long key that is shared", "x y", ""];
    let line = |_| {
        let key = format!("{}{}", words[random.usize(..words.len())], "z".repeat(random.usize(..6)));
        let cells =
            [key, random.i32(-1..8).to_string(), (f64::from(random.i32(0..12)) / 2.0).to_string(), "extra".into()];
        let width = if random.u8(..10) == 0 { random.usize(1..=4) } else { 3 };
        cells.map(|cell| if random.u8(..15) == 0 { String::new() } else { cell })[..width].join("\t") + "\n"
    };
    (0..300).map(line).collect()
}

fn script(random: &mut Rng, first_stage: usize) -> String {
    let mut script =
        ["r0", "r1"].map(|name| format!("{name} = LOAD '{name}' AS (k:chararray, n:int, x:double);\n")).concat();
    let last = random.usize(2..6);
    for stage in 2..=last {
        let text = STAGES[if stage == 2 { first_stage } else { random.usize(..STAGES.len()) }];
        let (input, other, output) =
            (format!("r{}", stage - 1), format!("r{}", random.usize(..stage - 1)), format!("r{stage}"));
        script += &text.replace("@in", &input).replace("@other", &other).replace("@out", &output);
        script.push('\n');
    }
    script + &format!("DUMP r{last};\n") + if random.bool() { "DUMP r2;\n" } else { "" }
}

#[test]
fn every_way_of_running_gives_the_same_rows() {
    let mut spilled = 0;
    for seed in 0..3 * STAGES.len() {
        let mut random = Rng::with_seed(seed as u64);
        let script = script(&mut random, seed % STAGES.len());
        let job = Job::new(&script, &[("r0", &data(&mut random)), ("r1", &data(&mut random))]);
        let (expected, plain) =
            job.run(&Options { optimise: false, threads: 1.try_into().ok(), ..Options::default() }).unwrap();
        for options in [Options::default(), in_pieces(), Options { memory: Some(4 << 10), ..in_pieces() }] {
            let (printed, summary) = job.run(&options).unwrap();
            assert_eq!(printed, expected, "seed {seed} with {options:?}\n{script}");
            for (node, count) in &summary.row_counts {
                assert_eq!(
                    plain.row_counts.get(node).unwrap_or(count),
                    count,
                    "rows of {node:?}, seed {seed}\n{script}"
                );
            }
            spilled += summary.spilled_bytes;
        }
    }
    assert!(spilled > 0);
}

#[test]
fn floating_sums_do_not_depend_on_threads_splits_or_memory() {
    let mut random = Rng::with_seed(1);
    let rows: Vec<(usize, f64)> =
        (0..6000).map(|row| (row % 500, random.f64() * 10f64.powi(random.i32(0..6)))).collect();
    let text: String = rows.iter().map(|(key, number)| format!("{key}\t{number}\n")).collect();
    let script = "a = LOAD 'a' AS (k:int, x:double); g = GROUP a BY k; s = FOREACH g GENERATE SUM(a.x); DUMP s;";
    let sum = |key| rows.iter().filter(|row| row.0 == key).map(|row| row.1).sum();
    let expected: String = (0..500).map(|key| format!("({})\n", snout_data::Value::Double(sum(key)))).collect();
    let job = Job::new(script, &[("a", &text)]);
    for options in [Options::default(), in_pieces(), Options { memory: Some(16 << 10), ..in_pieces() }] {
        assert_eq!(job.run(&options).unwrap().0[0], expected, "{options:?}");
    }
}
