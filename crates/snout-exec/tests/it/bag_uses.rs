//! The plan's analysis of how a GROUP's bags are read. It is tested here because the checker has to build the plans.

use std::fmt::Write;

use expect_test::{Expect, expect};
use snout_plan::{Action, BagReading, BagStep, BagUses, DerivedBag};

use crate::job::Job;

const LOADS: &str = "a = LOAD 'a' AS (k:int, n:int, x:double); b = LOAD 'b' AS (k:int, m:int);";

/// Prints the need of each bag, and under it each use.
fn check(statements: &str, expected: Expect) {
    let plan = Job::new(&format!("{LOADS} {statements}"), &[]).plan;
    let mut outputs = Vec::new();
    for step in &plan.steps {
        if let Action::Dump(node) | Action::Sink(node) = step.action {
            outputs.push(node);
        }
    }
    let uses = BagUses::of(&plan, &outputs);
    let mut text = String::new();
    for bag in uses.bags() {
        let group = &plan[bag.group];
        let input = &plan[group.inputs[bag.input]];
        let names = [group, input].map(|node| node.alias.clone().unwrap_or_default());
        writeln!(text, "{}.{}: {:?}", names[0], names[1], uses.need(bag)).unwrap();
        for used in uses.uses(bag) {
            let reader = plan[used.reader].alias.clone().unwrap_or_default();
            writeln!(text, "  {reader}: {}", describe(&used.reading)).unwrap();
        }
    }
    expected.assert_eq(&text);
}

fn describe(reading: &BagReading<'_>) -> String {
    match reading {
        BagReading::Aggregated(aggregate) => {
            format!("{} of {:?}{}", aggregate.function.name(), aggregate.columns(), steps(&aggregate.argument))
        }
        BagReading::Flattened(bag) => format!("FLATTEN{}", steps(bag)),
        BagReading::Whole => "whole".into(),
    }
}

fn steps(bag: &DerivedBag<'_>) -> String {
    let mut text = String::new();
    for step in &bag.steps {
        match step {
            BagStep::Filter(_) => text += ", filter",
            BagStep::Project(columns) => text += &format!(", project {columns:?}"),
            BagStep::Generate(_) => text += ", generate",
            BagStep::Distinct { id } => text += &format!(", distinct {id}"),
        }
    }
    text
}

#[test]
fn aggregates_name_their_functions_and_columns() {
    check(
        "g = GROUP a BY k; r = FOREACH g GENERATE group, COUNT(a), COUNT_STAR(a), SUM(a.x) / SIZE(a), MAX(a.n); DUMP r;",
        expect![[r#"
            g.a: Aggregates
              r: COUNT of {0}
              r: COUNT_STAR of {}
              r: DoubleSum of {2}, project [2]
              r: BagSize of {}
              r: IntMax of {1}, project [1]
        "#]],
    );
}

#[test]
fn columns_are_traced_through_nested_operators() {
    check(
        "g = GROUP a BY k;
         r = FOREACH g {
             f = FILTER a BY k > 0; p = FOREACH f GENERATE k, n * x AS y; d = DISTINCT p; e = DISTINCT a.n;
             GENERATE SUM(d.y), COUNT(d), COUNT(e);
         };
         DUMP r;",
        expect![[r#"
            g.a: Aggregates
              r: DoubleSum of {1, 2}, filter, generate, distinct 1, project [1]
              r: COUNT of {0}, filter, generate, distinct 1
              r: COUNT of {1}, project [1], distinct 2
        "#]],
    );
}

#[test]
fn each_bag_of_a_cogroup_has_its_own_need() {
    check(
        "c = LOAD 'c' AS (k:int); d = LOAD 'd' AS (k:int);
         g = COGROUP a BY k, b BY k, c BY k, d BY k;
         f = FILTER g BY IsEmpty(b) AND COUNT(a) > 1;
         r = FOREACH f GENERATE FLATTEN(a.(x, n)), BagToString(c);
         DUMP r;",
        expect![[r#"
            g.a: Rows
              f: COUNT of {0}
              r: FLATTEN, project [2, 1]
            g.b: Aggregates
              f: IsEmpty of {}
            g.c: Whole
              r: whole
            g.d: Nothing
        "#]],
    );
}

#[test]
fn a_bag_is_followed_through_operators_that_pass_it_on() {
    check(
        "g = GROUP a BY k; o = ORDER g BY group; l = LIMIT o 5; c = FOREACH l GENERATE a AS rows_of_a, group;
         SPLIT c INTO s IF group > 1, t OTHERWISE;
         r = FOREACH s GENERATE MIN(rows_of_a.n); q = FOREACH t GENERATE AVG(rows_of_a.x);
         DUMP r; DUMP q;",
        expect![[r#"
            g.a: Aggregates
              r: IntMin of {1}, project [1]
              q: DoubleAvg of {2}, project [2]
        "#]],
    );
}

#[test]
fn only_what_an_output_depends_on_is_a_reader() {
    check(
        "g = GROUP a BY k; unused = FOREACH g GENERATE BagToString(a);
         r = FOREACH g { sorted = ORDER a BY n; GENERATE COUNT(a); };
         DUMP r;",
        expect![[r#"
            g.a: Aggregates
              r: COUNT of {0}
        "#]],
    );
}

#[test]
fn outputs_other_operators_and_scalars_need_the_bag() {
    check(
        "g1 = GROUP a BY k; DUMP g1;
         g2 = GROUP a BY n; STORE g2 INTO 'out';
         g3 = GROUP a BY x; j = JOIN b BY k, g3 BY group; DUMP j;
         g4 = GROUP a ALL; s = FOREACH b GENERATE COUNT(g4.a); DUMP s;
         g5 = GROUP b BY k; g6 = GROUP g5 ALL; r = FOREACH g6 GENERATE COUNT(g5); DUMP r;",
        expect![[r#"
            g1.a: Whole
              g1: whole
            g2.a: Whole
              : whole
            g3.a: Whole
              j: whole
            g4.a: Whole
              s: whole
            g5.b: Whole
              g6: whole
            g6.g5: Aggregates
              r: COUNT of {0}
        "#]],
    );
}

#[test]
fn a_block_that_depends_on_more_than_one_tuple_needs_the_bag() {
    check(
        "g = GROUP a BY k;
         top = FOREACH g { o = ORDER a BY n; l = LIMIT o 1; GENERATE SUM(l.n); }; DUMP top;
         random = FOREACH g { f = FILTER a BY RANDOM() < 0.5; GENERATE COUNT(f); }; DUMP random;
         pairs = FOREACH g { m = a.n; c = CROSS a, m; GENERATE COUNT(c); }; DUMP pairs;
         kept = FOREACH g { f = FILTER a BY n > 0; GENERATE COUNT(f), f; }; DUMP kept;",
        expect![[r#"
            g.a: Whole
              top: whole
              random: whole
              pairs: whole
              pairs: whole
              kept: COUNT of {0}, filter
              kept: whole
        "#]],
    );
}
