//! Column lineage through every operator.

use std::collections::BTreeSet;

use serde_json::Value;
use snout_lineage::render::{json, sources_tree, uses_tree};
use snout_lineage::{Graph, Trace};

use crate::{analysed, items, shown, word};

const INPUTS: &str = "a = LOAD 'a' AS (k:int, x:int, y:chararray);
b = LOAD 'b' AS (k:int, z:double);
n = LOAD 'n' AS (t:(p:int, q:int), s:{(u:int, v:int)}, m:map[int]);
r = LOAD 'r';
r2 = LOAD 'r2';
h = LOAD 'h' USING org.apache.hive.hcatalog.pig.HCatLoader();
h2 = LOAD 'h2' USING org.apache.hive.hcatalog.pig.HCatLoader();
";

fn trace(rest: &str, column: &str) -> Value {
    analysed(&format!("{INPUTS}{rest}"), |analysis| {
        let errors: Vec<_> = analysis.diagnostics.iter().filter(|found| found.is_error()).collect();
        assert!(errors.is_empty(), "{errors:?}");
        let graph = Graph::of(analysis);
        json::trace(&graph, &Trace::of_name(analysis, &graph, column, None).unwrap(), &|_| Value::Null)
    })
}

/// The name of each step, marked with the least sure of the flows on the surest way to it.
fn marked(steps: &Value, next: &str) -> Vec<String> {
    let rank = |flow: &Value| ["copied", "cast", "computed", "possible"].iter().position(|it| flow == it).unwrap();
    let mut flows = vec![usize::MAX; items(steps).count()];
    flows[0] = 0;
    for _ in 0..flows.len() {
        for (from, edge) in items(steps).enumerate().flat_map(|(at, step)| items(&step[next]).map(move |it| (at, it))) {
            let to = edge["step"].as_u64().unwrap() as usize;
            flows[to] = flows[to].min(flows[from].max(rank(&edge["flow"])));
        }
    }
    let name = |(step, flow): (&Value, usize)| {
        format!("{}{}.{}", ["", "~", "+", "?"][flow], word(&step["node"]), word(&step["field"]))
    };
    items(steps).zip(flows).map(name).collect()
}

/// `expected` lists where the trace ends: `~` marks a cast, `+` a computation and `?` a possibility.
#[track_caller]
fn comes_from(rest: &str, column: &str, expected: &str) {
    let steps = &trace(rest, column)["sources"];
    let ends =
        marked(steps, "from").into_iter().zip(items(steps)).filter(|(_, step)| items(&step["from"]).count() == 0);
    let ends: BTreeSet<String> = ends.map(|(name, _)| name).collect();
    assert_eq!(ends, expected.split(' ').map(str::to_owned).collect(), "{rest}");
}

/// `expected` lists all that the column reaches, and its uses as `role@node`.
#[track_caller]
fn goes_to(rest: &str, column: &str, expected: &str) {
    let steps = &trace(rest, column)["uses"];
    let usage = |usage: &Value| {
        let doubt = if usage["certain"] == true { "" } else { "?" };
        format!("{doubt}{}@{}", word(&usage["role"]).replace(' ', "-"), word(&usage["node"]))
    };
    let usages = items(steps).flat_map(|step| items(&step["usedAs"])).map(usage);
    let found: BTreeSet<String> = marked(steps, "to").into_iter().skip(1).chain(usages).collect();
    assert_eq!(found, expected.split_whitespace().map(str::to_owned).collect(), "{rest}");
}

#[test]
fn a_load_is_its_own_source() {
    comes_from("", "a.x", "a.x");
    comes_from("", "a.$2", "a.y");
    comes_from("", "n.s.v", "n.s.v");
    goes_to("", "a.x", "");
}

#[test]
fn operators_that_keep_rows_as_they_are() {
    for (statement, usage) in [
        ("o = FILTER a BY x > 1 AND y == 'k';", "filter@o"),
        ("o = FILTER a BY k > 1;", ""),
        ("o = DISTINCT a;", "distinct@o"),
        ("o = ORDER a BY k, x DESC;", "sort-key@o"),
        ("o = ORDER a BY *;", "sort-key@o"),
        ("o = LIMIT a 3;", ""),
        ("o = SAMPLE a 0.1;", ""),
    ] {
        comes_from(statement, "o.x", "a.x");
        goes_to(statement, "a.x", &format!("o.x {usage}"));
    }
}

#[test]
fn split_assert_store_and_dump() {
    let split = "SPLIT a INTO low IF x < 1, odd IF k == 1, rest OTHERWISE;";
    comes_from(split, "rest.y", "a.y");
    goes_to(split, "a.x", "low.x odd.x rest.x filter@low filter@rest");
    comes_from("ASSERT a BY x > 0; o = a;", "o.y", "a.y");
    goes_to(
        "o = LIMIT b 1; ASSERT o BY z > 0; STORE o INTO 'o'; DUMP o;",
        "b.z",
        "o.z o#2.z assertion@o#2 STORE.z dump@DUMP",
    );
}

#[test]
fn foreach_copies_casts_and_computes() {
    let script =
        "o = FOREACH a GENERATE y AS name, (long)x AS big, k + x AS sum, (k > 0 ? y : 'no') AS pick, 1 AS one;";
    for (column, sources) in
        [("name", "a.y"), ("big", "~a.x"), ("sum", "+a.k +a.x"), ("pick", "+a.k +a.y"), ("one", "o.one")]
    {
        comes_from(script, &format!("o.{column}"), sources);
    }
    goes_to(script, "a.x", "~o.big +o.sum");
    comes_from("o = FOREACH a GENERATE (CASE k WHEN 1 THEN x ELSE 0 END);", "o.$0", "+a.k +a.x");
    comes_from("o = FOREACH n GENERATE m#'key' AS found;", "o.found", "+n.m");
}

#[test]
fn stars_and_ranges() {
    comes_from("o = FOREACH a GENERATE 1, *;", "o.$3", "a.y");
    comes_from("o = FOREACH a GENERATE x.., ..k;", "o.$2", "a.k");
    goes_to("o = FOREACH a GENERATE k..x AS (p, q);", "a.x", "o.q");
    comes_from("o = FOREACH a GENERATE com.example.F(*) AS f;", "o.f", "+a.k +a.x +a.y");
}

#[test]
fn tuples_bags_and_flatten() {
    let script = "o = FOREACH n GENERATE t.q AS q1, FLATTEN(t), FLATTEN(s), s.v AS vs, FLATTEN(m);";
    for (column, sources) in [("q1", "n.t.q"), ("t::q", "n.t.q"), ("u", "n.s.u"), ("vs.v", "n.s.v"), ("value", "+n.m")]
    {
        comes_from(script, &format!("o.{column}"), sources);
    }
    goes_to(script, "n.s.v", "o.s::v +o.vs");
    goes_to(script, "n.t", "o.q1 o.t::p o.t::q");
    comes_from("o = FOREACH n GENERATE FLATTEN(s) AS (c:long, d);", "o.c", "~n.s.u");
    goes_to("o = FOREACH n GENERATE FLATTEN(s) AS (c:long, d);", "n.s.v", "o.d");
    comes_from("o = FOREACH a GENERATE (k, y) AS pair;", "o.pair.y", "a.y");
    goes_to("o = FOREACH a GENERATE (k, y) AS pair; p = FOREACH o GENERATE pair.k;", "a.y", "o.pair.y");
}

#[test]
fn functions() {
    comes_from("o = FOREACH a GENERATE FLATTEN(TOKENIZE(y)) AS w;", "o.w", "+a.y");
    let unseen = "o = FOREACH a GENERATE k, FLATTEN(com.example.F(x)); p = FOREACH o GENERATE k, made;";
    comes_from(unseen, "p.made", "+a.x");
    goes_to(unseen, "a.x", "+o.(unseen) ?p.made");
    let top = "g = GROUP a BY k; o = FOREACH g GENERATE FLATTEN(TOP(1, 1, a));";
    comes_from(top, "o.y", "a.y");
    goes_to(top, "a.x", "g.a.x sort-key@o o.a::x");
}

#[test]
fn group_and_cogroup() {
    let script = "g = GROUP a BY (k, y); o = FOREACH g GENERATE FLATTEN(group), SUM(a.x) AS total, COUNT(a) AS n;";
    comes_from(script, "o.y", "a.y");
    comes_from(script, "o.total", "+a.x");
    comes_from(script, "o.n", "+a.(rows)");
    comes_from(script, "g.a", "a.*");
    goes_to(script, "a.x", "g.a.x +o.total");
    goes_to(script, "a.k", "group-key@g g.group.k g.a.k o.group::k null-test@o");
    comes_from("g = COGROUP a BY k, b BY k;", "g.group", "a.k b.k");
    goes_to("g = COGROUP a BY k, b BY k;", "b.z", "g.b.z");
    comes_from("g = GROUP a ALL;", "g.group", "g.group");
}

#[test]
fn cube_and_rollup() {
    for keyword in ["CUBE", "ROLLUP"] {
        let script = format!("c = CUBE a BY {keyword}(y, k); o = FOREACH c GENERATE group.k, SUM(cube.x) AS total;");
        comes_from(&script, "o.k", "+a.k");
        comes_from(&script, "o.total", "+a.x");
        goes_to(&script, "a.y", "group-key@c +c.group.y +c.cube.y");
    }
}

#[test]
fn join_and_cross() {
    for script in ["j = JOIN a BY k LEFT OUTER, b BY k;", "j = CROSS a, b;"] {
        comes_from(script, "j.b::k", "b.k");
        comes_from(script, "j.z", "b.z");
        goes_to(script, "a.y", "j.a::y");
    }
    goes_to("j = JOIN a BY x + 1, b BY k;", "a.x", "j.a::x join-key@j");
}

#[test]
fn union_by_position_and_by_name() {
    let script = "c = FOREACH a GENERATE x, k; u = UNION c, b;";
    comes_from(script, "u.$0", "a.x b.k");
    comes_from(script, "u.$1", "~a.k b.z");
    comes_from("u = UNION ONSCHEMA a, b;", "u.z", "b.z");
    comes_from("u = UNION ONSCHEMA a, b;", "u.k", "a.k b.k");
    goes_to("u = UNION ONSCHEMA a, b;", "b.z", "u.z");
    comes_from("u = UNION a, b;", "u.$1", "a.x b.z");
    goes_to("u = UNION a, b; o = FOREACH u GENERATE $1 AS second, $0;", "b.z", "u.$1 o.second");
}

#[test]
fn rank() {
    comes_from("o = RANK a BY x;", "o.rank_a", "+a.x");
    comes_from("o = RANK a;", "o.y", "a.y");
    goes_to("o = RANK a BY x DENSE;", "a.x", "sort-key@o +o.rank_a o.x");
    goes_to("o = RANK r;", "r.$1", "o.$2");
}

#[test]
fn stream_and_mapreduce_may_do_anything() {
    let native = "o = MAPREDUCE 'j.jar' STORE a INTO 'in' LOAD 'out' AS (c, d) `Main`;";
    for script in ["o = STREAM a THROUGH `cat` AS (c, d);", native] {
        comes_from(script, "o.d", "?a.*");
        goes_to(script, "a.x", "?o.c ?o.d");
    }
    goes_to("o = STREAM a THROUGH `cat`; p = FOREACH o GENERATE $4 AS e;", "a.x", "?o.$0.. ?p.e");
}

#[test]
fn nested_operators() {
    let block = |body: &str| format!("g = COGROUP a BY k, b BY k; o = FOREACH g {{ {body} GENERATE FLATTEN(last); }};");
    for (body, usage) in [
        ("last = FILTER a BY x > 1;", "filter@o"),
        ("last = ORDER a BY x;", "sort-key@o"),
        ("last = DISTINCT a;", "distinct@o"),
        ("some = ORDER a BY y; last = LIMIT some 1;", ""),
        ("last = a.(y, x);", ""),
        ("last = FOREACH a GENERATE y, x;", ""),
    ] {
        comes_from(&block(body), "o.x", "a.x");
        goes_to(&block(body), "a.x", &format!("g.a.x o.last::x {usage}"));
    }
    comes_from(&block("last = CROSS a, b;"), "o.z", "b.z");
    goes_to(&block("last = CROSS a, b;"), "b.z", "g.b.z o.last::b::z");
    comes_from(&block("some = FOREACH a GENERATE x * 2 AS d, y; last = FILTER some BY d > 1;"), "o.d", "+a.x");
    goes_to(
        &block("some = FOREACH a GENERATE x AS d, y; kept = FILTER some BY d > 1; last = kept.y;"),
        "a.x",
        "g.a.x filter@o",
    );
    comes_from("g = GROUP a BY k; o = FOREACH g { d = DISTINCT a.y; GENERATE COUNT(d) AS c; };", "o.c", "+a.y");
    comes_from("o = FOREACH a { e = x + 1; f = e * e; GENERATE f AS f; };", "o.f", "+a.x");
}

#[test]
fn scalars() {
    comes_from("o = FOREACH a GENERATE x / b.z AS share;", "o.share", "+a.x +b.z");
    goes_to("o = FOREACH a GENERATE b.z AS z2; f = FILTER a BY x > b.z;", "b.z", "o.z2 filter@f");
    goes_to("l = LIMIT a b.k; s = SAMPLE a b.z;", "b.k", "size@l");
    goes_to("o = FOREACH a GENERATE h.total AS t;", "h.total", "o.t");
    comes_from("o = FOREACH h GENERATE b.z AS t;", "o.t", "?b.z ?h.b");
}

#[test]
fn macros_inline_operators_and_redefined_aliases() {
    let called = "DEFINE twice(rows, c) RETURNS out { own = FOREACH $rows GENERATE $c * 2 AS d; $out = DISTINCT own; };
        o = twice(a, x); p = twice(b, z);";
    comes_from(called, "o.d", "+a.x");
    comes_from(called, "twice.own.d", "+b.z");
    goes_to(called, "a.x", "+twice.own.d distinct@o +o.d");
    goes_to("o = FOREACH (FILTER a BY x > 1) GENERATE x;", "a.x", "filter@FILTER FILTER.x o.x");
    comes_from("a = FOREACH a GENERATE k AS x; a = LIMIT a 1;", "a.x", "a.k");
}

#[test]
fn relations_without_a_schema() {
    let script = "f = FILTER r BY $3 > 1; o = FOREACH f GENERATE $5 AS e, $2..; p = FOREACH o GENERATE $2 AS c;";
    comes_from(script, "p.c", "r.$3");
    goes_to(script, "r.$3", "filter@f f.$3 o.$2 p.c");
    goes_to(script, "r.$0", "f.$0");
    let grouped = "g = GROUP r BY $0; o = FOREACH g GENERATE group, FLATTEN(r); s = FOREACH g GENERATE SUM(r.$2) AS t;";
    comes_from(grouped, "o.$3", "r.$2");
    goes_to(grouped, "r.$2", "g.r.$2 o.$3 +s.t");
    comes_from("g = GROUP r BY $0; o = FOREACH g GENERATE FLATTEN(r) AS (c, d);", "o.d", "r.$1");
    comes_from("j = JOIN a BY k, r BY $0;", "j.$4", "r.$1");
    goes_to("j = JOIN a BY k, r BY $0;", "r.$1", "j.$4");
    let both = "j = JOIN r BY $0, r2 BY $0; o = FOREACH j GENERATE $0 AS c, $3 AS d;";
    comes_from(both, "o.c", "r.$0");
    comes_from(both, "o.d", "?r.$3 ?r2.*");
    goes_to(both, "r.$1", "?j.$1");
}

#[test]
fn a_delimiter_matches_however_it_is_spelled() {
    let again = |stored: &str, loaded: &str| {
        format!("STORE a INTO 'tmp' USING {stored}; o = LOAD 'tmp' USING {loaded} AS (c:int, d:int);")
    };
    for (stored, loaded) in [
        ("PigStorage('\\u0001')", "PigStorage('\\\\u0001')"),
        ("PigStorage('\\\\x2c')", "PigStorage(',')"),
        ("PigStorage()", "PigStorage('\\\\u0009')"),
        ("PigStorage('\\\\x2C')", "org.apache.pig.piggybank.storage.CSVExcelStorage()"),
    ] {
        comes_from(&again(stored, loaded), "o.d", "a.x");
    }
    comes_from(&again("PigStorage(';')", "PigStorage(',')"), "o.d", "?a.*");
}

#[test]
fn unseen_columns_are_followed_by_name() {
    let script =
        "f = FILTER h BY day > 1; g = GROUP f BY shop; o = FOREACH g GENERATE group AS s, SUM(f.price) AS total;";
    comes_from(script, "o.total", "+h.price");
    comes_from(script, "o.s", "h.shop");
    goes_to(script, "h.day", "filter@f f.day g.f.day");
    goes_to(script, "h.price", "f.price g.f.price +o.total");
    let joined = "j = JOIN h BY id, h2 BY id, a BY k; o = FOREACH j GENERATE h2::id AS c, name, x;";
    comes_from(joined, "o.c", "h2.id");
    comes_from(joined, "o.name", "?h.name ?h2.name");
    comes_from(joined, "o.x", "a.x");
    goes_to(joined, "h.id", "join-key@j j.h::id");
    let flattened =
        "g = GROUP h ALL; o = FOREACH g GENERATE FLATTEN(h); p = FOREACH o GENERATE *, 1; q = ORDER p BY h::v;";
    comes_from(flattened, "q.h::v", "h.v");
    goes_to(flattened, "h.v", "g.h.v o.v p.v q.v sort-key@q");
    comes_from("u = UNION ONSCHEMA a, b, h;", "u.x", "a.x h.x");
    goes_to("u = UNION ONSCHEMA a, h; o = FOREACH u GENERATE x, y;", "a.x", "u.x o.x");
}

#[test]
fn through_data_that_the_script_stores_and_loads() {
    let again = |storer: &str, loader: &str| format!("STORE a INTO 'tmp' {storer}; o = LOAD 'tmp/part-*' {loader};");
    comes_from(&again("", "AS (c:int, d:long)"), "o.d", "~a.x");
    goes_to(&again("", "AS (c:int, d:int)"), "a.x", "STORE.x o.d");
    goes_to(&again("", ""), "a.x", "STORE.x o.$1");
    comes_from(&again("USING PigStorage(',')", "AS (c, d)"), "o.d", "?a.*");
    comes_from(&again("USING AvroStorage()", "USING AvroStorage()"), "o.y", "a.y");
    goes_to(&again("USING AvroStorage()", "USING AvroStorage()"), "a.y", "STORE.y o.y");
}

#[test]
fn a_name_that_finds_nothing_gets_advice() {
    analysed(&format!("{INPUTS}sales = JOIN a BY k, b BY k;\nby_key = GROUP a BY k;\na = LIMIT b 1;"), |analysis| {
        let graph = Graph::of(analysis);
        let problem = |name, line| Trace::of_name(analysis, &graph, name, line).unwrap_err().to_string();
        for (name, message) in [
            ("sails.x", "the script has no relation `sails`"),
            ("saels.x", "the script has no relation `saels`; did you mean `sales`?"),
            ("by_key.gruop", "`by_key` has no field `gruop`; did you mean `by_key.group`?"),
            ("by_key.x", "`by_key` has no field `x`; did you mean `by_key.a.x`?"),
            ("b.other", "`b` has no field `other`; it has `k` and `z`"),
            ("sales.k", "`k` could be `a::k` or `b::k` in `sales`"),
            ("b.$2", "there is no `$2`: `b` has 2 columns"),
            ("b.k.z", "`b.k` is an int, which has no fields"),
            ("r.k", "`r` has no schema, so give a position, such as 'r.$0'"),
            ("b.", "name a column of `b`, such as 'b.k'; a `$` needs quotes in a shell"),
        ] {
            assert_eq!(problem(name, None), message);
        }
        assert_eq!(problem("sales.x", Some(2)), "`sales` is not defined on or before line 2");
        assert!(Trace::of_name(analysis, &graph, "a.y", Some(9)).is_ok() && problem("a.y", None).contains("no field"));
    });
}

#[test]
fn the_trees_show_each_part_once() {
    let script = "a = LOAD 'in' AS (x:int, y:int);
SPLIT a INTO low IF x < 1, high OTHERWISE;
u = UNION low, high;
o = FOREACH u GENERATE
    x * 2 AS twice;
STORE o INTO 'out';";
    analysed(script, |analysis| {
        let graph = Graph::of(analysis);
        let trace = |name| Trace::of_name(analysis, &graph, name, None).unwrap();
        let sources = "\
o.twice    job.pig:5  FOREACH x * 2
u.x        job.pig:3  UNION
├─ low.x   job.pig:2  SPLIT
│  a.x     job.pig:1  LOAD in
└─ high.x  job.pig:2  SPLIT
   a.x     job.pig:1  LOAD in";
        assert_eq!(sources_tree(&graph, &trace("o.twice"), &shown).join("\n"), sources);
        let uses = "\
a.x                 job.pig:1  LOAD in
│ • filter in low   job.pig:2  SPLIT x < 1
│ • filter in high  job.pig:2  SPLIT OTHERWISE
├─ low.x            job.pig:2  SPLIT
│  u.x              job.pig:3  UNION
│  o.twice          job.pig:5  FOREACH x * 2
│  o.twice          job.pig:6  STORE out
└─ high.x           job.pig:2  SPLIT
   u.x              job.pig:3  (shown elsewhere)";
        assert_eq!(uses_tree(&graph, &trace("a.x"), &shown).join("\n"), uses);
    });
}
