//! Keeps the names that a STORE writes, because the data that is already stored has them, and other programs read them.

use rustc_hash::FxHashSet;
use snout_analysis::Analysis;
use snout_data::Schema;
use snout_plan::{ExprKind, NodeId, Operator};
use snout_syntax::ast::{OperatorKind, Relation, Store};
use snout_syntax::{Edit, FileId, Span, TextRange, is_reserved};

use super::Refusal;
use crate::script::line_of;
use crate::symbols::KnownName;

/// The edits that turn `STORE low` into `STORE (FOREACH low GENERATE id, cost AS (price))` where names are written.
pub(super) fn keep(before: &Analysis, after: &Analysis, renamed: &KnownName, new: &str) -> Result<Vec<Edit>, Refusal> {
    let mut edits = Vec::new();
    for node in before.nodes() {
        let Some(Operator::Store(store)) = before.operator(node) else { continue };
        let Some(input) = before.inputs(node).next() else { continue };
        let (Some(old_row), Some(new_row)) = (before.schema(input), after.schema(input)) else { continue };
        if !store.storer.facts().may_write_names || old_row == new_row {
            continue;
        }
        // In a file that others include, the STORE may write another row for each of them.
        let at = stored_alias(before, node).filter(|_| !renamed.is_in_fragment && fits_schema(before, input));
        let (Some(at), Some(items)) = (at, items_with_old_names(after, old_row, new_row)) else {
            return Err(Refusal(format!(
                "Renaming `{}` to `{new}` would change the names that the STORE on {} writes. Keep them there with AS first.",
                renamed.name,
                line_of(before, before.keyword_of(node))
            )));
        };
        for (offset, text) in
            [(at.range.start(), "(FOREACH ".to_owned()), (at.range.end(), format!(" GENERATE {items})"))]
        {
            edits.push(Edit { at: Span { range: TextRange::empty(offset), ..at }, text });
        }
    }
    Ok(edits)
}

/// Whether each row is as wide as the schema. If a FLATTEN leaves one short, the added FOREACH would pad it.
fn fits_schema(analysis: &Analysis, relation: NodeId) -> bool {
    let (mut unseen, mut seen) = (vec![relation], FxHashSet::default());
    while let Some(node) = unseen.pop() {
        match analysis.operator(node) {
            Some(Operator::Foreach(foreach)) => {
                let reads_group =
                    analysis.inputs(node).all(|input| matches!(analysis.operator(input), Some(Operator::Group(_))));
                for item in foreach.items.iter().filter(|item| item.flatten && item.width != Some(1)) {
                    if !reads_group || matches!(item.value.kind, ExprKind::Call(_)) {
                        return false;
                    }
                }
            }
            Some(Operator::Group(_)) => {}
            _ => unseen.extend(analysis.inputs(node).filter(|input| seen.insert(*input))),
        }
    }
    true
}

/// Where a STORE of the script itself names its input. Pig allows no inline operator there in a macro.
fn stored_alias(analysis: &Analysis, store: NodeId) -> Option<Span> {
    let placed = analysis.placed(store);
    let OperatorKind::Store(Store { input: Relation::Alias(alias), .. }) = &analysis.syntax_of(store)?.kind else {
        return None;
    };
    let at = placed.span_of(alias.range);
    let is_written = at.file == FileId::SCRIPT && analysis.files[0].text[at.range] == *alias.text;
    (is_written && placed.call.is_none()).then_some(at)
}

/// `None` if a FOREACH cannot give the old names back, as inside a bag or among unseen columns.
fn items_with_old_names(after: &Analysis, old_row: &Schema, new_row: &Schema) -> Option<String> {
    if old_row.unseen_columns().is_some() {
        return None;
    }
    let mut items = Vec::new();
    for (position, (old, new)) in old_row.iter().zip(new_row.iter()).enumerate() {
        if old.ty != new.ty {
            return None;
        }
        let mut item = match new.name() {
            Some(name) if !is_reserved(name) && after.without_generated_names(name) == name.as_str() => {
                name.to_string()
            }
            _ => format!("${position}"),
        };
        if old.name != new.name {
            // After `AS name)`, Grunt miscounts parentheses and may never find the end of a later statement.
            let is_last = position + 1 == old_row.len();
            item += &if is_last { format!(" AS ({})", old.name()?) } else { format!(" AS {}", old.name()?) };
        }
        items.push(item);
    }
    Some(items.join(", "))
}
