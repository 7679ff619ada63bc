//! The stages in words, for EXPLAIN.

use std::fmt::{self, Write};
use std::sync::Arc;

use snout_data::Value;
use snout_plan::Plan;

use super::{Cast, Expr, ExprOp, Foreach, Graph, Need, Op, Purpose, Shuffle, Stage, Total};

pub(crate) fn explain(graph: &Graph, plan: &Plan) -> String {
    let mut text = String::new();
    for (id, stage) in graph.stages.iter().enumerate() {
        let node = &plan[stage.statement];
        let alias = match &node.alias {
            Some(alias) => format!("{alias}, "),
            None => String::new(),
        };
        let inputs = listed(stage.inputs.iter().map(|input| format!("#{}", input + 1)));
        let from = if inputs.is_empty() { inputs } else { format!(" <- {inputs}") };
        let (name, details) = describe(stage);
        let _ = writeln!(text, "#{} {name}{from}  ({alias}line {})", id + 1, node.origin.line);
        for detail in details {
            let _ = writeln!(text, "     {detail}");
        }
    }
    text
}

fn describe(stage: &Stage) -> (&'static str, Vec<String>) {
    match &stage.op {
        Op::Load(load) => (
            "Load",
            vec![format!("'{}' with {}, reading {}", load.written.path, load.class.name(), columns(&load.needed))],
        ),
        Op::UserLoad { class, path, .. } => ("Load", vec![format!("'{path}' with {}", class.name)]),
        Op::Rows { .. } => ("Given rows", Vec::new()),
        Op::Stream { command, .. } => ("Stream", vec![format!("`{}`", command.written.command)]),
        Op::Convert(casts) => ("Cast", vec![describe_casts(casts)]),
        Op::Filter(condition) => ("Filter", vec![condition.to_string()]),
        Op::Assert(condition, _) => ("Assert", vec![condition.to_string()]),
        Op::Foreach(foreach) => ("Generate", describe_foreach(foreach)),
        Op::Union => ("Union", Vec::new()),
        Op::Wait => ("Wait for scalars", Vec::new()),
        Op::Shuffle(shuffle) => describe_shuffle(shuffle, stage),
        Op::Aggregate(aggregation) if aggregation.totals.is_empty() => ("Distinct", vec![listed(&aggregation.keys)]),
        Op::Aggregate(aggregation) => {
            let totals = listed(aggregation.totals.iter().map(describe_total));
            ("Aggregate", vec![format!("by {}: {totals}", listed(&aggregation.keys))])
        }
        Op::Limit(count) => ("Limit", vec![count.to_string()]),
        Op::Scalar(slot) => ("Scalar", vec![format!("scalar{slot}")]),
        Op::Store(store) => ("Store", vec![format!("'{}'", store.path)]),
        Op::Dump(_) | Op::Collect => ("Output", Vec::new()),
        Op::Discard => ("End", Vec::new()),
    }
}

fn describe_casts(casts: &[Option<Arc<Cast>>]) -> String {
    let mut described = Vec::new();
    for (index, cast) in casts.iter().enumerate() {
        if let Some(cast) = cast {
            described.push(format!("${index} to {}", cast.to));
        }
    }
    listed(described)
}

fn describe_foreach(foreach: &Foreach) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, local) in foreach.locals.iter().enumerate() {
        lines.push(format!("local{index} = {local}"));
    }
    lines.push(listed(&foreach.items));
    lines
}

fn describe_total(total: &Total) -> String {
    let name = total.call.function.name();
    match total.only_where {
        Some(condition) => format!("{name}(${} where ${condition})", total.column),
        None => format!("{name}(${})", total.column),
    }
}

fn describe_shuffle(shuffle: &Shuffle, stage: &Stage) -> (&'static str, Vec<String>) {
    let mut lines = Vec::new();
    for (side, input) in shuffle.sides.iter().zip(&stage.inputs) {
        let keys = sort_keys(&side.keys, &shuffle.descending);
        let by = if keys.is_empty() { keys } else { format!(" by {keys}") };
        lines.push(format!("#{}{by}, keeping {}", input + 1, columns(&side.stored)));
    }
    let (name, note) = match shuffle.purpose {
        Purpose::Group { .. } => ("Group", None),
        Purpose::Join { streamed: None } => ("Merge join", None),
        Purpose::Join { streamed: Some(input) } => {
            ("Hash join", Some(format!("#{} is streamed", stage.inputs[input] + 1)))
        }
        Purpose::Order { limit } => ("Sort", limit.map(|limit| format!("only the first {limit} rows"))),
        Purpose::Rank { dense } => (if dense { "Dense rank" } else { "Rank" }, None),
    };
    lines.extend(note);
    (name, lines)
}

fn sort_keys(keys: &[Expr], descending: &[bool]) -> String {
    let mut described = Vec::new();
    for (index, key) in keys.iter().enumerate() {
        let direction = if descending.get(index) == Some(&true) { " DESC" } else { "" };
        described.push(format!("{key}{direction}"));
    }
    listed(described)
}

fn columns(need: &Need) -> String {
    match need {
        Need::All => "every column".into(),
        Need::Fields(fields) if fields.is_empty() => "no column".into(),
        Need::Fields(fields) => positions(fields.keys()),
    }
}

fn positions<'a>(columns: impl IntoIterator<Item = &'a usize>) -> String {
    listed(columns.into_iter().map(|index| format!("${index}")))
}

fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operands: Vec<String> = self.operands.iter().map(Expr::to_string).collect();
        let first = operands.first().map_or("", String::as_str);
        let others = operands.get(1..).unwrap_or_default();
        let between = |word: &str| format!("({})", operands.join(&format!(" {word} ")));
        f.write_str(&match &self.kind {
            ExprOp::Constant(Value::Null) => "null".into(),
            ExprOp::Constant(Value::Chararray(text)) => format!("'{}'", text.escape_debug()),
            ExprOp::Constant(value) => value.to_string(),
            ExprOp::Column(index) => format!("${index}"),
            ExprOp::Rest(index) => format!("${index}.."),
            ExprOp::Flatten { .. } => format!("FLATTEN({first})"),
            ExprOp::Local(index) => format!("local{index}"),
            ExprOp::Scalar { slot, column } => format!("scalar{slot}.${column}"),
            ExprOp::Tuple => format!("({})", listed(&operands)),
            ExprOp::Field(index) => format!("{first}.${index}"),
            ExprOp::Fields(columns) | ExprOp::Project { columns, .. } => format!("{first}.({})", positions(columns)),
            ExprOp::Lookup(key) => format!("{first}#'{}'", key.as_deref().unwrap_or_default().escape_debug()),
            ExprOp::Cast(cast) => format!("({}){first}", cast.to.keyword()),
            ExprOp::Negate => format!("-{first}"),
            ExprOp::Arithmetic(operator) => between(operator.symbol()),
            ExprOp::Compare(operator) => between(operator.symbol()),
            ExprOp::Matches => between("MATCHES"),
            ExprOp::IsNull => format!("({first} IS NULL)"),
            ExprOp::Not => format!("NOT {first}"),
            ExprOp::And => between("AND"),
            ExprOp::Or => between("OR"),
            ExprOp::Conditional => {
                format!("({})", operands.chunks(2).map(|pair| pair.join(" ? ")).collect::<Vec<_>>().join(" : "))
            }
            ExprOp::Hosted(call) => format!("{}({})", call.name, listed(&operands)),
            ExprOp::Call(call) => format!("{}({})", call.function.name(), listed(&operands)),
            ExprOp::Filter => format!("(FILTER {first} BY {})", listed(others)),
            ExprOp::Order(descending) => format!("(ORDER {first} BY {})", sort_keys(&self.operands[1..], descending)),
            ExprOp::Foreach => format!("(FOREACH {first} GENERATE {})", listed(others)),
            ExprOp::Distinct => format!("(DISTINCT {first})"),
            ExprOp::Limit => format!("(LIMIT {first} {})", listed(others)),
            ExprOp::Cross => format!("(CROSS {})", listed(&operands)),
        })
    }
}
