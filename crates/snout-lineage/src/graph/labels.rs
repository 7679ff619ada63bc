//! The few words that say what a node does.

use snout_analysis::Analysis;
use snout_analysis::wording::excerpt;
use snout_plan::{Expr, Form, KeyedInput, NodeId, Operator, SortKey};
use snout_syntax::ast;

use crate::excerpt_at;

/// More keys than these do not fit in an excerpt.
const MOST_KEYS: usize = 20;

/// The operator's name, such as `FILTER` or `LEFT JOIN`. It is `?` for a statement that could not be read.
pub(super) fn operator(analysis: &Analysis, node: NodeId) -> String {
    let Some(keyword) = analysis.form(node).keyword() else {
        return if called_macro(analysis, node).is_some() { "MACRO" } else { "?" }.to_owned();
    };
    if let Some(Operator::Join { inputs, .. }) = analysis.operator(node)
        && let [left, right] = &inputs[..]
    {
        match (left.required, right.required) {
            (false, false) => return format!("FULL {keyword}"),
            (true, false) => return format!("LEFT {keyword}"),
            (false, true) => return format!("RIGHT {keyword}"),
            (true, true) => {}
        }
    }
    keyword.to_owned()
}

/// The operator's path, condition or keys.
pub(super) fn detail(analysis: &Analysis, node: NodeId) -> Option<String> {
    let form = analysis.form(node);
    if *form == Form::StandIn {
        return called_macro(analysis, node);
    }
    Some(match (analysis.operator(node)?, form) {
        (Operator::Load(load), _) => load.path.clone(),
        (Operator::Store(store), _) => store.path.clone(),
        (Operator::Filter(_), Form::Otherwise { .. }) => "OTHERWISE".to_owned(),
        (Operator::Filter(condition) | Operator::Assert { condition, .. }, _) => written(analysis, node, [condition]),
        (Operator::Limit(size) | Operator::Sample(size), _) => written(analysis, node, [size]),
        (Operator::Group(_), Form::Cube { .. }) => by(&dimensions(analysis, node).unwrap_or_default()),
        (Operator::Group(_), Form::Group { is_all: true, .. }) => "ALL".to_owned(),
        (Operator::Group(inputs) | Operator::Join { inputs, .. }, _) => by(&keys_of_inputs(analysis, node, inputs)),
        (Operator::Order { keys, .. } | Operator::Rank { keys, .. }, _) if !keys.is_empty() => {
            by(&sort_keys(analysis, node, keys))
        }
        (Operator::Stream(stream), _) => excerpt(&stream.command),
        (Operator::Native { jar, .. }, _) => jar.clone(),
        _ => return None,
    })
}

fn called_macro(analysis: &Analysis, node: NodeId) -> Option<String> {
    let ast::Statement::MacroCall(call) = &analysis.placed(node).statement.syntax else { return None };
    Some(call.name.text.to_string())
}

fn by(keys: &str) -> String {
    excerpt(&format!("BY {keys}"))
}

/// The names of a CUBE's dimensions, which are the first fields of its bag.
fn dimensions(analysis: &Analysis, cube: NodeId) -> Option<String> {
    let [key, bag, ..] = &analysis.schema(cube)?[..] else { return None };
    let count = key.ty.fields().map_or(1, |fields| fields.len());
    let mut names = Vec::new();
    for field in bag.ty.fields()?.iter().take(count) {
        if let Some(name) = field.name() {
            names.push(name.as_str());
        }
    }
    Some(names.join(", "))
}

/// Such as `id = customer`, or only `id` if the keys of both inputs are written alike.
fn keys_of_inputs(analysis: &Analysis, node: NodeId, inputs: &[KeyedInput]) -> String {
    let mut sides: Vec<String> = inputs.iter().map(|input| written(analysis, node, &input.keys)).collect();
    sides.dedup();
    sides.join(" = ")
}

fn sort_keys(analysis: &Analysis, node: NodeId, keys: &[SortKey]) -> String {
    let list = written(analysis, node, keys.iter().map(|key| &key.key));
    if matches!(keys, [only] if only.descending) { format!("{list} DESC") } else { list }
}

/// Some expressions as they are written, with commas between them.
fn written<'a>(analysis: &Analysis, node: NodeId, exprs: impl IntoIterator<Item = &'a Expr>) -> String {
    let mut ranges: Vec<_> = exprs.into_iter().map(|expr| expr.range).collect();
    // All the columns of a `*` or `a .. c` have the same range.
    ranges.dedup();
    let mut texts = Vec::new();
    for range in ranges.into_iter().take(MOST_KEYS) {
        texts.push(excerpt_at(analysis, analysis.placed(node).span_of(range)));
    }
    texts.join(", ")
}
