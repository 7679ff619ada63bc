//! A LOAD of what the script itself has stored gets the stored rows, and not rows of its own.

use std::sync::Arc;

use jiff::tz::TimeZone;
use snout_data::{Field, Type, Value};
use snout_examples::as_loaded;
use snout_exec::Stubs;
use snout_paths::{comparable, is_glob};
use snout_plan::{Expr, ExprKind, Foreach, Item, Load, Node, NodeId, Operator, Plan};

use super::made_up::{stub_call, whole_row};

/// Gives each such LOAD the stored relation as its input.
pub(super) fn linked(mut plan: Plan) -> Plan {
    let mut stores = Vec::<NodeId>::new();
    for index in 0..plan.nodes.len() {
        match &*plan.nodes[index].operator {
            Operator::Store(_) => stores.push(NodeId(index as u32)),
            Operator::Load(load) if let Some(store) = stores.iter().rfind(|store| reads(load, &plan[**store])) => {
                plan.nodes[index].inputs = plan[*store].inputs.clone();
            }
            _ => {}
        }
    }
    plan
}

pub(crate) fn reads(load: &Load, store: &Node) -> bool {
    let Operator::Store(store) = &*store.operator else { return false };
    let (read, written) = (comparable(&load.path), comparable(&store.path));
    let is_part_of_it = read.parent() == Some(&written)
        && read
            .file_name()
            .and_then(|name| name.to_str())
            .is_some_and(|name| is_glob(name) || name.starts_with("part-"));
    let (loader, storer) = (load.loader.facts(), store.storer.facts());
    let keeps_positions = loader.layout.is_some() && loader.layout == storer.layout && loader.tag_column.is_none();
    (read == written || is_part_of_it) && keeps_positions
}

/// Turns each linked LOAD into a FOREACH that reads the stored cells as the loader would.
pub(super) fn convert_linked_loads(plan: &mut Plan, stubs: &mut Stubs, zone: &TimeZone) {
    for index in 0..plan.nodes.len() {
        let node = &plan.nodes[index];
        let (Operator::Load(_), [stored]) = (&*node.operator, &node.inputs[..]) else { continue };
        let items = match &node.schema {
            Some(schema) => typed_columns(schema, plan[*stored].schema.as_deref().unwrap_or_default(), stubs, zone),
            None => vec![untyped_columns(stubs, zone.clone())],
        };
        plan.nodes[index].operator = Arc::new(Operator::Foreach(Foreach { locals: vec![], items }));
    }
}

fn typed_columns(loaded: &[Field], stored: &[Field], stubs: &mut Stubs, zone: &TimeZone) -> Vec<Item> {
    let mut items = Vec::new();
    for (index, field) in loaded.iter().enumerate() {
        let stored_type = stored.get(index).map_or(Type::Bytearray, |field| field.ty.clone());
        let mut value = Expr::added(ExprKind::Column(index), stored_type, Default::default());
        // The search for rows can see through a plain column, but not through a stub.
        if value.ty != field.ty {
            let (ty, zone) = (field.ty.clone(), zone.clone());
            value = stub_call(stubs.add(move |cell| Ok(as_loaded(&cell[0], &ty, &zone))), value, field.ty.clone());
        }
        items.push(Item::new(value, false, Some(1)));
    }
    items
}

fn untyped_columns(stubs: &mut Stubs, zone: TimeZone) -> Item {
    let stub = stubs
        .add(move |row| Ok(Value::Tuple(row.iter().map(|cell| as_loaded(cell, &Type::Bytearray, &zone)).collect())));
    Item::new(stub_call(stub, whole_row(), Type::Tuple(None)), true, None)
}
