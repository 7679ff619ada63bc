//! Follows the columns that we cannot see, by the names that the script writes for them.

use snout_data::{FieldName, Name, Schema, Type};
use snout_plan::{Expr, FieldKey, NodeId, PathStart, WrittenPath};
use snout_syntax::ast;

use super::expressions::{Row, is_unseen_columns};
use super::{Flow, Flows, Key, Part};
use crate::{FieldUse, Target, positions_named};

impl<'a> Flows<'a> {
    /// Adds a source. A name that the schema has becomes a position. If the schema cannot have the name,
    /// nothing is added.
    pub(super) fn emit(&mut self, node: NodeId, path: &[Key], flow: Flow) {
        let (mut row, mut path) = (self.analysis.schema(node), path.to_vec());
        for key in &mut path {
            let Some(fields) = row else { break };
            if let Key::Named(name) = key {
                match position_of(fields, name) {
                    Some(position) => *key = Key::At(position),
                    None if has_unseen_names(fields) => {}
                    None => return,
                }
            }
            row = match key {
                Key::At(position) if *position < fields.len() => fields[*position].ty.fields(),
                _ => None,
            };
        }
        self.found.push((Part { node, path }, flow));
    }

    /// Follows an unchecked expression through the paths that are written in it.
    pub(super) fn unchecked(&mut self, expr: &Expr, written: &[WrittenPath], path: &[Key], flow: Flow, row: &Row<'_>) {
        if is_unseen_columns(&expr.ty) {
            return self.row(row, if matches!(path, [Key::Named(_), ..]) { path } else { &[] }, Flow::Possible);
        }
        let is_projection = expr.ty.fields().is_some_and(|fields| fields.len() == written.len());
        match (written, path) {
            (_, [Key::At(at), rest @ ..]) if is_projection && *at < written.len() => {
                self.follow(&written[*at], rest, flow, row)
            }
            ([only], _) if only.range == expr.range && !matches!(expr.ty, Type::Bag(_)) => {
                self.follow(only, path, flow, row)
            }
            _ => {
                for each in written {
                    self.follow(each, &[], flow.max(Flow::Computed), row);
                }
            }
        }
    }

    /// The name by which an expression is written, if it is one column or nested alias.
    pub(super) fn written_name(&self, expr: &Expr) -> Option<&'a str> {
        let checked = self.analysis.placed(self.node).checked.as_ref()?;
        let reference = checked.references.iter().find(|reference| reference.range == expr.range)?;
        match &reference.target {
            Target::Field(FieldUse { written: ast::Column::Name(name), .. }) => Some(&name.text),
            Target::Local(index) => Some(checked.locals[*index].name()?),
            _ => None,
        }
    }

    /// Follows a written path, and then the keys in `rest`.
    fn follow(&mut self, written: &WrittenPath, rest: &[Key], flow: Flow, row: &Row<'_>) {
        let path: Vec<Key> = written.fields.iter().map(key_of).chain(rest.iter().cloned()).collect();
        let flow = if written.is_certain { flow } else { Flow::Possible };
        match &written.start {
            PathStart::Row => self.row(row, &path, flow),
            PathStart::Local(index) => self.ask_local(*index, &path, flow),
            PathStart::Relation(alias) => {
                if let Some(node) = self.relation_named(alias) {
                    self.emit(node, &path, flow);
                }
            }
        }
    }

    /// An input whose alias was never seen to be defined has a stand-in that only this statement defines.
    fn relation_named(&self, alias: &str) -> Option<NodeId> {
        let analysis = self.analysis;
        let defined = analysis.alias_before(alias, analysis.statement_of(self.node));
        defined.or_else(|| analysis.inputs(self.node).find(|input| analysis.linked(*input).relation.name == alias))
    }
}

fn key_of(field: &FieldKey) -> Key {
    match field {
        FieldKey::Resolved(index) => Key::At(*index),
        FieldKey::Name(name) => Key::Named(name.clone()),
        FieldKey::Position(index) => Key::Named(format!("${index}").into()),
    }
}

pub(super) fn has_unseen_names(row: &Schema) -> bool {
    row.iter().any(|field| matches!(field.name, FieldName::Unseen(_)))
}

fn position_of(row: &Schema, name: &str) -> Option<usize> {
    if let Some(digits) = name.strip_prefix('$') {
        let position = digits.parse().ok()?;
        return (position < row.len() && row.unseen_columns().is_none()).then_some(position);
    }
    if let [only] = positions_named(row, name)[..] {
        return Some(only);
    }
    // An unseen column is known by the name that first found it, which may lack the column's prefix.
    let (_, last) = name.rsplit_once("::")?;
    row.iter().position(|field| field.ty.unseen_cause().is_some() && field.name().map(Name::as_str) == Some(last))
}
