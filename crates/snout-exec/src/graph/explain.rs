//! The steps in words, for EXPLAIN.

use std::fmt::{self, Write};

use snout_data::Value;
use snout_plan::Plan;

use super::{Expr, Graph, Kind, Need, Op, Purpose, Shuffle, Step, Total};

pub(crate) fn explain(graph: &Graph, plan: &Plan) -> String {
    let mut text = String::new();
    for (id, step) in graph.steps.iter().enumerate() {
        let node = &plan[step.statement];
        let alias = node.alias.as_ref().map_or(String::new(), |alias| format!("{alias}, "));
        let inputs = listed(step.inputs.iter().map(|input| format!("#{}", input + 1)));
        let from = if inputs.is_empty() { inputs } else { format!(" <- {inputs}") };
        let (name, details) = describe(step);
        let _ = writeln!(text, "#{} {name}{from}  ({alias}line {})", id + 1, node.origin.line);
        for detail in details {
            let _ = writeln!(text, "     {detail}");
        }
    }
    text
}

fn describe(step: &Step) -> (&'static str, Vec<String>) {
    match &step.op {
        Op::Load(load) => (
            "Load",
            vec![format!("'{}' with {}, reading {}", load.written.path, load.class.name(), columns(&load.needed))],
        ),
        Op::UserLoad { class, path, .. } => ("Load", vec![format!("'{path}' with {}", class.name)]),
        Op::Rows { .. } => ("Given rows", Vec::new()),
        Op::Stream { command, .. } => ("Stream", vec![format!("`{}`", command.written.command)]),
        Op::Convert(casts) => {
            let cast =
                casts.iter().enumerate().filter_map(|(index, cast)| Some(format!("${index} to {}", cast.as_ref()?.to)));
            ("Cast", vec![listed(cast)])
        }
        Op::Filter(condition) => ("Filter", vec![condition.to_string()]),
        Op::Assert(condition, _) => ("Assert", vec![condition.to_string()]),
        Op::Foreach(foreach) => {
            let locals = foreach.locals.iter().enumerate().map(|(index, local)| format!("local{index} = {local}"));
            ("Generate", locals.chain([listed(&foreach.items)]).collect())
        }
        Op::Union => ("Union", Vec::new()),
        Op::Wait => ("Wait for scalars", Vec::new()),
        Op::Shuffle(shuffle) => describe_shuffle(shuffle, step),
        Op::Aggregate(aggregation) if aggregation.totals.is_empty() => ("Distinct", vec![listed(&aggregation.keys)]),
        Op::Aggregate(aggregation) => {
            let total = |total: &Total| {
                let condition = total.only_where.map_or(String::new(), |column| format!(" where ${column}"));
                format!("{}(${}{condition})", total.call.function.name(), total.column)
            };
            (
                "Aggregate",
                vec![format!("by {}: {}", listed(&aggregation.keys), listed(aggregation.totals.iter().map(total)))],
            )
        }
        Op::Limit(count) => ("Limit", vec![count.to_string()]),
        Op::Scalar(slot) => ("Scalar", vec![format!("scalar{slot}")]),
        Op::Store(store) => ("Store", vec![format!("'{}'", store.path)]),
        Op::Dump(_) | Op::Collect => ("Output", Vec::new()),
        Op::Discard => ("End", Vec::new()),
    }
}

fn describe_shuffle(shuffle: &Shuffle, step: &Step) -> (&'static str, Vec<String>) {
    let sides = shuffle.sides.iter().zip(&step.inputs).map(|(side, input)| {
        let keys = sort_keys(&side.keys, &shuffle.descending);
        let by = if keys.is_empty() { keys } else { format!(" by {keys}") };
        format!("#{}{by}, keeping {}", input + 1, columns(&side.stored))
    });
    let (name, note) = match shuffle.purpose {
        Purpose::Group { .. } => ("Group", None),
        Purpose::Join { streamed: None } => ("Merge join", None),
        Purpose::Join { streamed: Some(input) } => {
            ("Hash join", Some(format!("#{} is streamed", step.inputs[input] + 1)))
        }
        Purpose::Order { limit } => ("Sort", limit.map(|limit| format!("only the first {limit} rows"))),
        Purpose::Rank { dense } => (if dense { "Dense rank" } else { "Rank" }, None),
    };
    (name, sides.chain(note).collect())
}

fn sort_keys(keys: &[Expr], descending: &[bool]) -> String {
    let direction = |index| if descending.get(index) == Some(&true) { " DESC" } else { "" };
    listed(keys.iter().enumerate().map(|(index, key)| format!("{key}{}", direction(index))))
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
        let (first, others) = operands.split_first().map_or(("", &[][..]), |(first, others)| (first, others));
        let between = |word: &str| format!("({})", operands.join(&format!(" {word} ")));
        f.write_str(&match &self.kind {
            Kind::Constant(Value::Null) => "null".into(),
            Kind::Constant(Value::Chararray(text)) => format!("'{}'", text.escape_debug()),
            Kind::Constant(value) => value.to_string(),
            Kind::Column(index) => format!("${index}"),
            Kind::Rest(index) => format!("${index}.."),
            Kind::Flatten { .. } => format!("FLATTEN({first})"),
            Kind::Local(index) => format!("local{index}"),
            Kind::Scalar { slot, column } => format!("scalar{slot}.${column}"),
            Kind::Tuple => format!("({})", listed(&operands)),
            Kind::Field(index) => format!("{first}.${index}"),
            Kind::Fields(columns) | Kind::Project(columns) => format!("{first}.({})", positions(columns)),
            Kind::Lookup(key) => format!("{first}#'{}'", key.as_deref().unwrap_or_default().escape_debug()),
            Kind::Cast(cast) => format!("({}){first}", cast.to.keyword()),
            Kind::Negate => format!("-{first}"),
            Kind::Arithmetic(operator) => between(operator.symbol()),
            Kind::Compare(operator) => between(operator.symbol()),
            Kind::Matches => between("MATCHES"),
            Kind::IsNull => format!("({first} IS NULL)"),
            Kind::Not => format!("NOT {first}"),
            Kind::And => between("AND"),
            Kind::Or => between("OR"),
            Kind::Conditional => {
                format!("({})", operands.chunks(2).map(|pair| pair.join(" ? ")).collect::<Vec<_>>().join(" : "))
            }
            Kind::Hosted(call) => format!("{}({})", call.name, listed(&operands)),
            Kind::Call(call) => format!("{}({})", call.function.name(), listed(&operands)),
            Kind::Filter => format!("(FILTER {first} BY {})", listed(others)),
            Kind::Order(descending) => format!("(ORDER {first} BY {})", sort_keys(&self.operands[1..], descending)),
            Kind::Foreach => format!("(FOREACH {first} GENERATE {})", listed(others)),
            Kind::Distinct => format!("(DISTINCT {first})"),
            Kind::Limit => format!("(LIMIT {first} {})", listed(others)),
            Kind::Cross => format!("(CROSS {})", listed(&operands)),
        })
    }
}
