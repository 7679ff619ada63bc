//! The plan records how the script is written.

use snout_analysis::{Analysis, Settings};
use snout_data::Unseen;
use snout_plan::{CubeClause, Expr, ExprForm, ExprKind, FieldKey, Form, NodeId, PathStart, Plan, TextRole};

use crate::with_analysis;

const SALES: &str = "sales = LOAD 'sales' AS (shop:chararray, units:int, tags:{(tag:int)});\n";

fn analysed<T>(statements: &str, read: impl FnOnce(&Analysis) -> T) -> T {
    with_analysis(&format!("{SALES}{statements}"), Settings::default(), &[], read)
}

/// The plan without the LOAD of `sales`.
fn plan(statements: &str) -> Plan {
    let mut plan = analysed(statements, Analysis::plan);
    plan.nodes.remove(0);
    plan
}

fn forms(statements: &str) -> Vec<Form> {
    plan(statements).nodes.iter().map(|node| node.written.form.clone()).collect()
}

fn last_expressions(statements: &str) -> Vec<Expr> {
    plan(statements).nodes.last().unwrap().operator.expressions().into_iter().cloned().collect()
}

/// Each parameterised text, with its set parameters as `<NAME=value>` and its unset ones as `<NAME>`.
fn parameterised(statements: &str) -> Vec<(TextRole, String)> {
    let mut found = Vec::new();
    let plan = plan(statements);
    let of_steps = plan.steps.iter().flat_map(|step| &step.parameterised_texts);
    for text in plan.nodes.iter().flat_map(|node| &node.parameterised_texts).chain(of_steps) {
        let mut marked = text.text.clone();
        for parameter in text.parameters.iter().rev() {
            let value = if parameter.is_set { format!("={}", &marked[parameter.range.clone()]) } else { String::new() };
            marked.replace_range(parameter.range.clone(), &format!("<{}{value}>", parameter.name));
        }
        found.push((text.role, marked));
    }
    found
}

#[test]
fn helper_nodes_come_before_the_node_of_their_operator() {
    assert_eq!(forms("a = FOREACH sales GENERATE units AS n:long;"), [Form::Foreach]);
    assert_eq!(forms("a = FOREACH sales GENERATE FLATTEN(tags) AS n:long;"), [Form::ForeachBeforeCasts, Form::AsCasts]);
    assert_eq!(
        forms("a = UNION ONSCHEMA sales, (FOREACH sales GENERATE units);"),
        [Form::Foreach, Form::UnionArrangement, Form::Union { on_schema: true }]
    );
    let clauses = vec![CubeClause { is_rollup: true, dimensions: 2 }];
    assert_eq!(forms("a = CUBE sales BY ROLLUP(shop, units);"), [Form::CubeExpansion, Form::Cube { clauses }]);
}

#[test]
fn synonyms_and_all_are_kept() {
    assert_eq!(forms("a = cogroup sales ALL;"), [Form::Group { is_cogroup: true, is_all: true, strategy: None }]);
    assert_eq!(forms("a = GROUP sales BY 'all';"), [Form::Group { is_cogroup: false, is_all: false, strategy: None }]);
    let native = "a = MAPREDUCE 'x.jar' STORE sales INTO 'in' LOAD 'out' `x`;";
    assert_eq!(forms(native), [Form::Native { is_mapreduce: true }]);
}

#[test]
fn otherwise_has_its_keyword() {
    let split = "SPLIT sales INTO many IF units > 1, few otherwise ALL;";
    let [Form::SplitBranch, Form::Otherwise { all: true, keyword }] = forms(split)[..] else { panic!() };
    assert_eq!(&split[keyword], "otherwise");
}

#[test]
fn clauses_and_nested_aliases_are_kept() {
    let plan = plan("a = FOREACH (DISTINCT sales PARTITION BY my.P PARALLEL 3) { few = LIMIT tags 1; GENERATE few; };");
    let [distinct, foreach] = &plan.nodes[..] else { panic!() };
    assert!(distinct.written.is_inline && !foreach.written.is_inline);
    assert_eq!(distinct.written.parallel.unwrap().reducers, Some(3));
    assert_eq!(distinct.written.partitioner.as_deref(), Some("my.P"));
    assert_eq!(foreach.written.nested_aliases, ["few"]);
}

#[test]
fn a_node_knows_its_macro_call() {
    let script = "DEFINE top(r) RETURNS out { own = DISTINCT $r; $out = LIMIT own 1; };\na = top(sales);";
    let node = &plan(script).nodes[0];
    assert_eq!(node.written_alias.as_deref(), Some("top.own"));
    assert_eq!(node.macro_calls[0].name, "top");
    assert_eq!(&format!("{SALES}{script}")[node.span.range], "DISTINCT $r");
}

#[test]
fn expressions_keep_their_forms() {
    let values = last_expressions(
        "a = FOREACH sales GENERATE units, $0 AS s, (long)units AS l, units AS d:double, (shop, units), \
         (CASE units WHEN 1 THEN 2 END), (CASE WHEN units > 1 THEN 2 END), (units > 1 ? 1 : 2), tags ..;",
    );
    let forms: Vec<ExprForm> = values.iter().map(|value| value.form).collect();
    use ExprForm::*;
    assert_eq!(forms, [Plain, Position, Plain, AsCast, Collection, CaseOfValue, Case, Plain, Range]);
    let ExprKind::Conditional { branches, otherwise } = &values[5].kind else { panic!() };
    assert!(branches[0].1.is_written() && !otherwise.is_written());
    assert_eq!(last_expressions("a = FILTER sales BY units IN (1, 2);")[0].form, In);
}

#[test]
fn a_call_keeps_the_name_that_was_written() {
    let values = last_expressions("DEFINE shout UPPER(); a = FOREACH sales GENERATE shout(shop);");
    let ExprKind::Call(call) = &values[0].kind else { panic!() };
    assert_eq!(call.written_name.as_deref(), Some("shout"));
}

#[test]
fn an_unchecked_expression_has_its_cause_and_paths() {
    let values = last_expressions("b = LOAD 'b' AS ($FIELDS); a = FOREACH b GENERATE price, sales.units;");
    let [ExprKind::Unchecked(price), ExprKind::Unchecked(scalar)] = [&values[0].kind, &values[1].kind] else {
        panic!()
    };
    assert_eq!(*price.cause, Unseen::Parameter("FIELDS".into()));
    assert_eq!(price.paths[0].fields, [FieldKey::Name("price".into())]);
    let readings: Vec<_> = scalar.paths.iter().map(|path| (path.start.clone(), path.is_certain)).collect();
    assert_eq!(readings, [(PathStart::Relation("sales".into()), false), (PathStart::Row, false)]);
}

#[test]
fn texts_know_their_parameters() {
    let found = parameterised(
        "%default DAY 1\nDEFINE Text PigStorage('$SEP');\nSTORE sales INTO 'd1\\\\/$DAY/$HOUR' USING Text();",
    );
    let expected = [(TextRole::StorePath, "d1\\/<DAY=1>/<HOUR>"), (TextRole::StorerOption(0), "<SEP>")];
    assert_eq!(found, expected.map(|(role, text)| (role, text.to_owned())));
    assert_eq!(parameterised("%default N 20\na = LIMIT sales $N;")[0].1, "<N=20>");
}

#[test]
fn commands_know_their_parameters() {
    let found = parameterised("%default D 1\nrmf out/$D;\nfs -mv a$D b;\nSET k '$D x';\nREGISTER $LIB/u.jar;");
    let words: Vec<_> = found.iter().map(|(_, text)| text).collect();
    assert_eq!(words, ["out/<D=1>", "a<D=1>", "<D=1> x", "<LIB>/u.jar"]);
}

#[test]
fn a_parameter_is_followed_through_a_macro() {
    let script = "%default DAY 1\nDEFINE read(p) RETURNS out { $out = LOAD 'in/$p'; };\na = read('day$DAY');";
    assert_eq!(parameterised(script), [(TextRole::LoadPath, "in/day<DAY=1>".to_owned())]);
}

#[test]
fn upstream_follows_inputs_and_scalars() {
    let script = "one = LIMIT sales 1; other = DISTINCT sales; a = FILTER sales BY units == one.units;";
    let mut upstream = analysed(script, |analysis| analysis.upstream(&[NodeId(3)]));
    upstream.sort();
    assert_eq!(upstream, [NodeId(0), NodeId(1), NodeId(3)]);
}

#[test]
fn a_property_has_the_value_of_the_last_set() {
    analysed("SET k 'a'; DUMP sales; SET k 'b';", |analysis| {
        let values = [0, 1, 2, 3].map(|step| analysis.property_at_step("k", step));
        assert_eq!(values, [None, Some("a"), Some("a"), Some("b")]);
        assert_eq!(analysis.property_before("k", 2), Some("a"));
    });
}
