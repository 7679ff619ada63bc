//! Columns for the inputs whose loader or data is unseen: those of the AS, or else those that the script reads.

use std::collections::BTreeMap;

use snout_analysis::{Analysis, FieldUse, Target};
use snout_plan::{ExprKind, FieldKey, Load, NodeId, Operator};
use snout_syntax::ast::Column;

use super::functions::fields_after_dot;
use super::{Draft, ReadFields, adopt_first, fields_text, parts};

pub(super) fn guess(drafts: &mut [Draft<'_>]) {
    for draft in drafts.iter_mut() {
        let mut declared = BTreeMap::new();
        for (_, load) in unseen_loads(draft.analysis()) {
            if let Some(schema) = load.declared.as_ref().filter(|schema| schema.unseen_columns().is_none()) {
                declared.insert(load.path.clone(), fields_text(schema));
            }
        }
        for (path, columns) in declared {
            adopt_first(&mut [&mut *draft], &[columns], |assumed, columns| {
                assumed.declared_tables.insert(path.clone(), columns);
            });
        }
    }
    let (mut read, mut inner) = (BTreeMap::new(), BTreeMap::new());
    for draft in drafts.iter() {
        add_read_columns(draft.analysis(), &mut read);
        add_inner_fields(draft.analysis(), &mut inner);
    }
    for (path, columns) in read {
        // A column whose fields are read is a tuple or a bag, and only an analysis can tell which.
        let guesses = [("(", ")"), ("{(", ")}")].map(|(open, close)| {
            columns.text(|name| match inner.get(name) {
                Some(fields) => format!("{open}{}{close}", fields.text(|_| "bytearray".into())),
                None => "bytearray".into(),
            })
        });
        let lacks_it =
            |draft: &&mut Draft<'_>| unseen_loads(draft.analysis()).iter().any(|(_, load)| load.path == path);
        adopt_first(&mut Vec::from_iter(drafts.iter_mut().filter(lacks_it)), &guesses, |assumed, columns| {
            assumed.tables.insert(path.clone(), columns);
        });
    }
}

fn unseen_loads(analysis: &Analysis) -> Vec<(NodeId, &Load)> {
    let mut loads = Vec::new();
    for node in analysis.nodes() {
        if let (Some(Operator::Load(load)), Some(schema)) = (analysis.operator(node), analysis.schema(node))
            && schema.iter().any(|field| field.ty.unseen_within().is_some())
        {
            loads.push((node, load));
        }
    }
    loads
}

/// Gives each column that was not found to one of the unseen inputs that it may come from.
fn add_read_columns(analysis: &Analysis, read: &mut BTreeMap<String, ReadFields>) {
    let loads = unseen_loads(analysis);
    for (_, load) in &loads {
        read.entry(load.path.clone()).or_default();
    }
    for placed in &analysis.statements {
        for reference in placed.checked.iter().flat_map(|checked| &checked.references) {
            let Target::Field(used @ FieldUse { index: None, among: Some(among), .. }) = &reference.target else {
                continue;
            };
            let Some(cause) = among.unseen_columns() else { continue };
            let mut source = placed.node(used.input);
            if let Column::Name(name) = &used.written
                && let Some(prefix) = name.text.rsplit("::").nth(1)
                && let Some(named) = analysis
                    .upstream(&[source])
                    .into_iter()
                    .find(|node| analysis.alias(*node).is_some_and(|alias| alias == prefix))
            {
                source = named;
            }
            let upstream = analysis.upstream(&[source]);
            let mut paths = Vec::new();
            for (node, load) in &loads {
                if upstream.contains(node)
                    && analysis.schema(*node).and_then(|schema| schema.unseen_columns()) == Some(cause)
                {
                    paths.push(&load.path);
                }
            }
            add_column(&used.written, &paths, read);
        }
    }
}

fn add_column(column: &Column, paths: &[&String], read: &mut BTreeMap<String, ReadFields>) {
    let Some(first) = paths.first() else { return };
    match column {
        Column::Position { index, .. } => read.entry(String::clone(first)).or_default().add_position(*index as usize),
        Column::Name(name) => {
            let short = snout_analysis::unprefixed(&name.text);
            if !paths.iter().any(|path| read[*path].names.iter().any(|known| known == short)) {
                read.entry(String::clone(first)).or_default().add_name(short);
            }
        }
    }
}

/// For each unseen column that is followed by a dot, the fields after the dot.
fn add_inner_fields(analysis: &Analysis, inner: &mut BTreeMap<String, ReadFields>) {
    for node in analysis.nodes() {
        let Some(operator) = analysis.operator(node) else { continue };
        for expr in parts(operator.expressions()) {
            if let ExprKind::Unchecked(unchecked) = &expr.kind
                && let [path] = &unchecked.paths[..]
                && let [FieldKey::Name(column)] = &path.fields[..]
                && path.range != expr.range
            {
                let fields = inner.entry(snout_analysis::unprefixed(column).to_owned()).or_default();
                fields_after_dot(&analysis.placed(node).text()[expr.range], fields);
            }
        }
    }
    inner.retain(|_, fields| !fields.is_empty());
}
