//! Changes that only particular rows reach, or carry to the output.

use snout_diff::{Conclusion, Report, Verdict};

use crate::pairs::{difference, report, versions};

#[track_caller]
fn assert_differs(text: &str) {
    let [old, new] = versions(text);
    assert!(difference(&old, &new).difference.is_some(), "{text}");
}

fn report_on(text: &str) -> Report {
    let [old, new] = versions(text);
    report(&old, &new)
}

#[test]
fn the_results_of_unseen_functions_are_chosen_to_suit_the_script() {
    for text in [
        "t = FOREACH a GENERATE acme.Zone(k) AS t, n;
         out = FILTER t BY SUBSTRING(t, 0, 10) > '2031-03-01' AND SUBSTRING(t, 0, 10) «<=|<» '2031-03-09';",
        "f = FILTER a BY acme.Score(k) * 7 + n == 9001; j = JOIN f BY acme.Key(k), b BY CONCAT('id-', k);
         out = FOREACH j GENERATE m + «1|2»;",
        "DEFINE Hex InvokeForString('java.lang.Integer.toHexString', 'int'); out = FOREACH a GENERATE Hex(n + «1|2»);",
    ] {
        assert_differs(text);
    }
}

#[test]
fn a_chosen_result_is_the_same_for_the_same_arguments() {
    let report = report_on("out = FILTER a BY acme.Kind(k) == 'x'« AND acme.Kind(k) != 'y'|»;");
    assert_eq!(report.conclusion(), Conclusion::NoDifferenceFound, "{report:#?}");
}

#[test]
fn large_groups_on_both_sides_of_a_join_get_distinct_members() {
    assert_differs(
        "ca = FOREACH (GROUP a BY k) { d = DISTINCT a.n; GENERATE group, COUNT(d) AS left_count; };
         cb = FOREACH (GROUP b BY k) GENERATE group, COUNT(b) AS right_count;
         j = JOIN ca BY group, cb BY group; out = FILTER j BY left_count «>|>=» 60 AND right_count == 45;",
    );
}

#[test]
fn a_count_over_a_join_gets_exactly_enough_different_rows() {
    assert_differs(
        "firsts = FOREACH (GROUP b BY k) GENERATE group AS k, MIN(b.m) AS first;
         f = FILTER a BY n > 700 AND n < 790; p = FOREACH f GENERATE k, n; d = DISTINCT p;
         j = JOIN firsts BY k, d BY k; c = FOREACH (GROUP j BY d::k) GENERATE COUNT(j) AS c;
         out = FILTER c BY c «>|>=» 11;",
    );
}

#[test]
fn a_group_over_a_union_gets_a_member_of_each_kind() {
    assert_differs(
        "s = FOREACH a GENERATE k, 's' AS tag, n; t = FOREACH b GENERATE k, 't' AS tag, (int) m AS n;
         c = LOAD 'c' AS (k:chararray, n:int); v = FOREACH c GENERATE k, 'v' AS tag, n;
         st = UNION s, t; u = UNION st, v;
         out = FOREACH (GROUP u BY k) {
             ss = FILTER u BY tag == 's'; ts = FILTER u BY tag == 't'; vs = FILTER u BY tag == 'v';
             GENERATE FLATTEN(vs.n) AS v, FLATTEN(ss.n) AS s, FLATTEN(ts.n) AS t, «1|2»;
         };",
    );
}

#[test]
fn the_last_key_of_a_sort_gets_rows_that_tie_in_the_others() {
    assert_differs(
        "j = JOIN a BY k, b BY k; g = GROUP j BY (n, m, x); c = FOREACH g GENERATE FLATTEN(group) AS (n, m, x);
         out = ORDER c BY n, m, x «ASC|DESC»;",
    );
}

#[test]
fn texts_are_numbers_where_a_sum_needs_them() {
    assert_differs(
        "c = LOAD 'c' AS (id, kind, cost); p = FOREACH c GENERATE id, kind, acme.Net(cost) AS net, cost;
         f = FILTER p BY kind != 'x' AND net != 'none';
         s = FOREACH (GROUP f BY id) GENERATE SUM(f.net) AS net, SUM(f.kind), SUM(f.cost);
         out = FILTER s BY net «>|>=» 4321;",
    );
}

#[test]
fn dates_take_the_form_that_a_log_parser_reads() {
    assert_differs(
        "DEFINE Day org.apache.pig.piggybank.evaluation.util.apachelogparser.DateExtractor('yyyy/MM/dd');
         f = FILTER a BY Day(k) == '2031/03/09'; out = FOREACH f GENERATE n + «1|2»;",
    );
}

#[test]
fn a_text_that_is_joined_in_any_order_can_still_differ() {
    assert_differs("out = FOREACH (GROUP a BY n) GENERATE BagToString(a.k, «','|';'»);");
}

/// The search cannot invert these functions, so only a run shows which partners the rows need.
#[test]
fn real_rows_are_carried_through_joins() {
    assert_differs(
        "f = FILTER a BY n «>|>=» 50; r = RANK f BY k; p = FOREACH r GENERATE $0 * 7919 + n AS id;
         c = LOAD 'c' AS (id:long, next:long); j1 = JOIN p BY id, c BY id;
         r2 = RANK j1 BY next; p2 = FOREACH r2 GENERATE $0 * 104729 + next AS id;
         s = FOREACH (GROUP p2 ALL) GENERATE SUM(p2.id) * COUNT(p2) AS id; out = JOIN s BY id, b BY m;",
    );
}

#[test]
fn a_difference_that_no_rows_carry_to_the_output_does_not_pass() {
    let report = report_on(
        "f = FILTER a BY n «>|>=» 3; j = JOIN f BY k, b BY k; p = FOREACH j GENERATE n * n AS square;
         out = FILTER p BY square != 9;",
    );
    assert_eq!(report.conclusion(), Conclusion::Incomplete);
    let Verdict::NotCompared(reason) = &report.outputs[0].verdict else { panic!("{report:#?}") };
    assert!(reason.starts_with("the versions differ at `f` (line 3), and no rows"), "{reason}");
}

#[test]
fn a_difference_that_later_steps_must_remove_is_a_note() {
    for text in [
        "f = FILTER a BY «1 == 1|k IS NOT NULL»; out = JOIN f BY k, b BY k;",
        "f = «DISTINCT a|FILTER a BY 1 == 1»; j = JOIN f BY k, b BY k; out = DISTINCT j;",
        "f = FOREACH a GENERATE k, n + «1|2» AS unread; j = JOIN f BY k, b BY k;
         out = FOREACH (GROUP j BY m) GENERATE COUNT(j);",
        "f = FILTER a BY n > «1|2»; out = FILTER f BY n > 10;",
    ] {
        let report = report_on(text);
        assert_eq!(report.conclusion(), Conclusion::NoDifferenceFound, "{text}\n{report:#?}");
        assert!(report.outputs[0].changes[0].description.starts_with("the versions differ at `f`"), "{text}");
    }
}

#[test]
fn an_edit_that_a_later_edit_makes_up_for_leaves_no_remark() {
    let report = report_on(
        "«j = JOIN a BY k, b BY k; f = FILTER j BY n > 5; out = DISTINCT f;\
         |f = FILTER a BY n > 5; j = JOIN f BY k, b BY k; out = DISTINCT j;»",
    );
    assert_eq!(report.conclusion(), Conclusion::NoDifferenceFound, "{report:#?}");
    assert!(report.outputs[0].changes.iter().all(|change| !change.description.contains("differ")), "{report:#?}");
}

#[test]
fn parentheses_around_a_nested_projection_change_what_a_null_bag_gives() {
    assert_differs(
        "c = LOAD 'c' AS (items:{(y:int)}); out = FOREACH c { p = «items.y|(items.y)»; q = items.y; GENERATE p, q; };",
    );
}

#[test]
fn a_text_goes_on_past_the_end_of_a_substring() {
    assert_differs(
        "t = FOREACH a GENERATE acme.Zone(k) AS t, n; f = FILTER t BY n == 77 AND SUBSTRING(t, 0, «10|11») > '2031-03-09';
         out = FOREACH f GENERATE n;",
    );
}

#[test]
fn an_edited_condition_is_found_among_many() {
    let flags: String = (0..150).map(|bound| format!("(n > {bound} AND x < {bound} ? 1 : 0), ")).collect();
    assert_differs(&format!("out = FOREACH a GENERATE (n * 3 + 1 «>|>=» 7000 AND x == 0.125 ? 1 : 0), {flags} k;"));
}

#[test]
fn a_nested_sort_gets_a_group_with_several_members() {
    assert_differs(
        "f = FILTER a BY n * 3 == 6000;
         s = FOREACH (GROUP f BY k) { o = ORDER f BY x «ASC|DESC»; GENERATE group AS k, acme.Span(o.x) AS span:int; };
         j = JOIN s BY k, b BY k; out = FOREACH (GROUP j BY m) GENERATE AVG(j.span);",
    );
}

#[test]
fn a_boundary_between_many_joins_of_one_input_does_not_pass() {
    let mut text = "r0 = FOREACH a GENERATE k, (long) n AS n;".to_owned();
    for (index, condition) in ["> 1", "> 2", "«>|>=» 3", "> 4"].into_iter().enumerate() {
        let next = index + 1;
        text += &format!(
            "f = FILTER r{index} BY n {condition}; j = JOIN f BY k, b BY k; p = FOREACH j GENERATE f::k AS k, n + m AS n;
             r{next} = FOREACH (GROUP p BY k) GENERATE group AS k, SUM(p.n) AS n;"
        );
    }
    assert_ne!(report_on(&format!("{text} out = DISTINCT r4;")).conclusion(), Conclusion::NoDifferenceFound);
}
