//! GROUP and COGROUP: their keys, and what their readers need.

use snout_data::{Field, Type};
use snout_plan::{Expr, ExprKind, Foreach, KeyedInput, NodeId, Operator};

use super::aggregates::{Needs, Search};
use super::foreach::{self, gives_one_row};
use super::grouped::{Inputs, WantedNames, grouped};
use super::{cogroup, passes_rows_on, window};
use crate::context::Context;
use crate::expression::Purpose;
use crate::finding::{Refusal, Result};
use crate::nested::key_type;
use crate::python::Py;
use crate::relation::{Relation, Row, fields_of};
use crate::scope::Scope;
use crate::{Blocker, expression, naming, types};

/// One part of the key of one input.
pub(super) struct KeyPart {
    pub value: Py,
    pub ty: Type,
    /// What Spark must group by. It is the value itself unless Spark compares that type in another way than Pig.
    pub grouped_by: Py,
}

/// Whether a node is a GROUP that only one FOREACH reads, or a FILTER between the two that a join can stand for.
/// They become one statement.
pub(crate) fn is_translated_with_reader(cx: &Context<'_>, id: NodeId) -> bool {
    let [reader] = *cx.usage.readers(id) else { return false };
    if cx.usage.is_shared(id) || cx.plan[reader].macro_calls != cx.plan[id].macro_calls {
        return false;
    }
    match (&*cx.plan[id].operator, &*cx.plan[reader].operator) {
        (Operator::Group(_), Operator::Foreach(_)) => true,
        (Operator::Group(_), Operator::Filter(_)) => is_translated_with_reader(cx, reader),
        (Operator::Filter(_), Operator::Foreach(block)) => {
            let group = cx.plan[id].inputs[0];
            let is_private = !cx.usage.is_shared(group) && cx.plan[group].macro_calls == cx.plan[id].macro_calls;
            is_private && cogroup::emptiness_tests(cx, id, block).is_some()
        }
        _ => false,
    }
}

/// The GROUP that is translated with this FOREACH.
pub(crate) fn group_before(cx: &Context<'_>, id: NodeId) -> Option<NodeId> {
    let input = *cx.plan[id].inputs.first().filter(|input| is_translated_with_reader(cx, **input))?;
    Some(if let Operator::Filter(_) = *cx.plan[input].operator { cx.plan[input].inputs[0] } else { input })
}

/// A FOREACH, together with the GROUP before it. `inputs` are those of the GROUP.
pub(crate) fn group_and_generate(cx: &mut Context<'_>, id: NodeId, inputs: &[Relation]) -> Result<Relation> {
    let group = group_before(cx, id).expect("the caller has found the GROUP");
    let (Operator::Group(keyed), Operator::Foreach(block)) = (&*cx.plan[group].operator, &*cx.plan[id].operator) else {
        unreachable!("see is_translated_with_reader")
    };
    cx.node = Some(group);
    let keys = keys(cx, group, keyed, inputs)?;
    cx.node = Some(id);
    if let ([key], [input]) = (&keys[..], inputs)
        && let Some(relation) = window::translate(cx, id, block, key, input)?
    {
        return Ok(relation);
    }
    let tests = cogroup::emptiness_tests(cx, cx.plan[id].inputs[0], block).unwrap_or_default();
    let (sides, needs) = cogroup::sides(cx, group, block, &tests, Search::new(group, id, inputs, tests.is_empty()));
    let wanted = wanted_names(cx, id, block, keys[0].len());
    let grouped = grouped(cx, group, &Inputs { keys: &keys, relations: inputs, sides }, &needs, &wanted)?;
    foreach::translate(cx, id, block, &grouped)
}

pub(super) fn translate(
    cx: &mut Context<'_>,
    id: NodeId,
    keyed: &[KeyedInput],
    inputs: &[Relation],
) -> Result<Relation> {
    let keys = keys(cx, id, keyed, inputs)?;
    let (mut needs, all) =
        (Needs::default(), Inputs { keys: &keys, relations: inputs, sides: cogroup::plain_sides(cx, id) });
    let Some(readers) = readers_of_groups(cx, id) else {
        needs.whole_bags.extend(0..inputs.len());
        let key_parts = if has_key_of_one_part(cx, id, &keys[0]) { vec![(0, "group".to_owned())] } else { Vec::new() };
        let Relation { frame, row, .. } =
            grouped(cx, id, &all, &needs, &WantedNames { key_parts, ..WantedNames::default() })?;
        return Ok(foreach::finish(cx, id, frame, row));
    };
    for reader in readers {
        let is_direct = cx.plan[reader].inputs[0] == id && cx.plan[reader].scalars.is_empty();
        let mut search = Search::new(id, reader, inputs, is_direct);
        let expressions = match &*cx.plan[reader].operator {
            Operator::Foreach(block) => block.items.iter().map(|item| &item.value).collect(),
            operator => operator.expressions(),
        };
        for expr in expressions {
            search.read(cx, expr, &mut needs);
        }
    }
    grouped(cx, id, &all, &needs, &WantedNames::default())
}

/// The nodes that read the groups, if each is a FOREACH or passes the groups on to such nodes.
fn readers_of_groups(cx: &Context<'_>, id: NodeId) -> Option<Vec<NodeId>> {
    let mut readers = Vec::new();
    for carrier in cx.usage.carriers(cx.plan, id) {
        if cx.usage.is_dumped(carrier) || cx.usage.is_scalar(carrier) {
            return None;
        }
        for &reader in cx.usage.readers(carrier) {
            let operator = &*cx.plan[reader].operator;
            if !matches!(operator, Operator::Foreach(_)) && !passes_rows_on(operator) {
                return None;
            }
            readers.push(reader);
        }
    }
    readers.sort();
    Some(readers)
}

/// The parts of each input's key.
fn keys(cx: &mut Context<'_>, id: NodeId, keyed: &[KeyedInput], inputs: &[Relation]) -> Result<Vec<Vec<KeyPart>>> {
    let mut all: Vec<Vec<KeyPart>> = Vec::new();
    for (index, (input, relation)) in keyed.iter().zip(inputs).enumerate() {
        let scope = Scope::new(id, relation);
        let mut values = Vec::new();
        if input.keys.iter().any(|key| matches!(key.kind, ExprKind::ColumnsFrom(_))) {
            values.push((expression::texts(cx, &scope, &input.keys)?, Type::Tuple(None)));
        } else {
            for key in &input.keys {
                values.push((expression::translate(cx, &scope, key)?, key_type(key)));
            }
        }
        if let [only] = &input.keys[..] {
            warn_of_null_tuple(cx, id, index, only);
        }
        if let ([(tuple, ty @ Type::Tuple(_))], 2..) = (&values[..], inputs.len()) {
            let Some(fields) = types::fields(ty) else {
                return Err(Refusal::of(Blocker::Feature("a COGROUP by a tuple with no schema")));
            };
            let row = Row::of_tuple(tuple, ty);
            values = fields.iter().enumerate().map(|(index, field)| (row.column(index), field.ty.clone())).collect();
        }
        let mut parts = Vec::new();
        for (value, ty) in values {
            // Spark allows no random value inside the aggregate that would fetch the key.
            let is_random = matches!(ty, Type::Float | Type::Double) && value.has_call_of_f("rand");
            let grouped_by =
                if is_random { value.clone() } else { expression::key(cx, value.clone(), &ty, Purpose::Equality) };
            parts.push(KeyPart { value, ty, grouped_by });
        }
        all.push(parts);
    }
    if all.iter().any(|parts| parts.len() != all[0].len()) {
        return Err(Refusal::of(Blocker::Feature("a COGROUP of keys that have different shapes")));
    }
    Ok(all)
}

/// Pig's shuffle turns a lone key that is a null tuple into a tuple of one null.
pub(super) fn warn_of_null_tuple(cx: &mut Context<'_>, id: NodeId, input: usize, key: &Expr) {
    let is_tuple = matches!(key.ty, Type::Tuple(_)) && !matches!(key.kind, ExprKind::ColumnsFrom(_));
    if is_tuple && !cx.facts.of_key(cx.plan[id].inputs[input], key).is_whole {
        cx.warn(Some(key.range), "where this key is null, Pig turns it into a tuple of one null; Spark does not");
    }
}

fn key_field<'p>(cx: &Context<'p>, id: NodeId) -> &'p Field {
    &fields_of(&cx.plan[id]).expect("a GROUP has a schema")[0]
}

/// Whether the group's key is its only part, and not a tuple of the parts.
fn has_key_of_one_part(cx: &Context<'_>, id: NodeId, parts: &[KeyPart]) -> bool {
    matches!(parts, [only] if matches!(only.ty, Type::Tuple(_)) || !matches!(key_field(cx, id).ty, Type::Tuple(_)))
}

/// The group's key, from the value of each part.
pub(super) fn key_of(cx: &mut Context<'_>, id: NodeId, parts: &[KeyPart], mut values: Vec<Py>) -> Result<Py> {
    let ty = &key_field(cx, id).ty;
    if has_key_of_one_part(cx, id, parts) {
        return expression::convert(cx, values.remove(0), &parts[0].ty, ty);
    }
    let fields: Vec<Field> = parts.iter().map(|part| Field::unnamed(part.ty.clone())).collect();
    Row::Columns(values).tuple(cx, Some(&fields), ty)
}

fn wanted_names<'p>(cx: &Context<'p>, id: NodeId, block: &'p Foreach, key_parts: usize) -> WantedNames<'p> {
    let mut wanted = WantedNames::default();
    if fields_of(&cx.plan[id]).is_none() {
        return wanted;
    }
    let mut names = naming::fixed_names(cx, id).into_iter();
    for item in &block.items {
        let own: Vec<Option<String>> = names.by_ref().take(item.width.unwrap_or(1)).collect();
        let value = window::defined(block, &item.value);
        match (&value.kind, &own[..]) {
            (ExprKind::Column(0), _) if own.len() == key_parts => {
                wanted.key_parts.extend(own.into_iter().enumerate().filter_map(|(part, name)| Some((part, name?))));
            }
            (ExprKind::Project { of, columns }, [Some(name)]) if of.kind == ExprKind::Column(0) && key_parts > 1 => {
                wanted.key_parts.push((columns[0], name.clone()));
            }
            (_, [Some(name)]) if gives_one_row(item) => wanted.aggregates.push((value, name.clone())),
            _ => {}
        }
    }
    wanted
}
