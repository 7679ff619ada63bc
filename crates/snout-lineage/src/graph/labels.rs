//! The few words that say what a node does.

use snout_analysis::Analysis;
use snout_analysis::wording::excerpt;
use snout_plan::{Expr, KeyedInput, NodeId, Operator};
use snout_syntax::{TextRange, ast};

use crate::written;

/// More keys than these do not fit in an excerpt.
const MOST_KEYS: usize = 20;

/// The operator, and its path, condition or keys.
pub(super) fn of(analysis: &Analysis, node: NodeId) -> (String, Option<String>) {
    let placed = &analysis.statements[analysis.statement_of(node)];
    let Some(keyword) = analysis.written_keyword(node) else {
        return match &placed.statement.syntax {
            ast::Statement::MacroCall(call) => ("MACRO".to_owned(), Some(call.name.text.to_string())),
            _ => ("?".to_owned(), None),
        };
    };
    let keyword = keyword.to_ascii_uppercase();
    let text = |range: TextRange| written(analysis, placed.span_of(range));
    let list = |keys: Vec<&Expr>| {
        let mut ranges: Vec<TextRange> = keys.into_iter().map(|key| key.range).collect();
        ranges.dedup();
        ranges.into_iter().take(MOST_KEYS).map(text).collect::<Vec<_>>().join(", ")
    };
    let keys = |inputs: &[KeyedInput]| {
        let mut sides: Vec<String> = inputs.iter().map(|input| list(input.keys.iter().collect())).collect();
        sides.dedup();
        sides.join(" = ")
    };
    let by = |keys: String| Some(excerpt(&format!("BY {keys}")));
    let detail = match analysis.operator(node) {
        Some(Operator::Load(load)) => Some(load.path.clone()),
        Some(Operator::Store(store)) => Some(store.path.clone()),
        Some(Operator::Filter(condition)) if placed.span_of(condition.range) == analysis.keyword_of(node) => {
            Some("OTHERWISE".to_owned())
        }
        Some(
            Operator::Filter(value)
            | Operator::Assert { condition: value, .. }
            | Operator::Limit(value)
            | Operator::Sample(value),
        ) => Some(text(value.range)),
        Some(Operator::Group(_)) if keyword == "CUBE" => {
            let group = analysis.schema(node).and_then(|row| row.get(1)?.ty.fields());
            let count = analysis.schema(node).and_then(|row| row.first()?.ty.fields()).map_or(1, |key| key.len());
            let names = group.iter().flat_map(|row| row.iter().take(count)).filter_map(|field| field.name());
            by(names.map(|name| name.as_str()).collect::<Vec<_>>().join(", "))
        }
        Some(Operator::Group(inputs)) if inputs.iter().all(is_all) => Some("ALL".to_owned()),
        Some(Operator::Group(inputs) | Operator::Join { inputs, .. }) => by(keys(inputs)),
        Some(Operator::Order { keys, .. } | Operator::Rank { keys, .. }) if !keys.is_empty() => {
            let direction = if keys.len() == 1 && keys[0].descending { " DESC" } else { "" };
            by(list(keys.iter().map(|key| &key.key).collect()) + direction)
        }
        Some(Operator::Stream(stream)) => Some(excerpt(&stream.command)),
        Some(Operator::Native { jar, .. }) => Some(jar.clone()),
        _ => None,
    };
    let side = match analysis.operator(node) {
        Some(Operator::Join { inputs, .. }) => match &inputs[..] {
            [left, right] if !left.required && !right.required => "FULL ",
            [_, right] if !right.required => "LEFT ",
            [left, _] if !left.required => "RIGHT ",
            _ => "",
        },
        _ => "",
    };
    (format!("{side}{keyword}"), detail)
}

fn is_all(input: &KeyedInput) -> bool {
    matches!(&input.keys[..], [Expr { kind: snout_plan::ExprKind::Constant(_), .. }])
}
