//! GROUP and COGROUP.
//!
//! Each input is grouped on its own, and a COGROUP then joins the results. A null key matches nothing in that join,
//! which is how Pig keeps the null keys of two inputs apart.

use snout_data::{Field, Type};
use snout_plan::{Expr, ExprKind, Foreach, Form, KeyedInput, NodeId, Operator};

use super::aggregates::{Needs, Search};
use super::foreach::{self, gives_one_row};
use super::join::join_kind;
use super::{passes_rows_on, window};
use crate::context::Context;
use crate::expression::Purpose;
use crate::finding::{Refusal, Result};
use crate::nested::key_type;
use crate::python::{Py, col, f};
use crate::relation::{Aggregates, ColumnNames, Relation, Row, column_names, fields_of, named};
use crate::scope::Scope;
use crate::{Blocker, expression, types};

/// One part of the key of one input.
pub(super) struct KeyPart {
    pub value: Py,
    pub ty: Type,
    /// What Spark must group by. It is the value itself unless Spark compares that type in another way than Pig.
    pub grouped_by: Py,
}

/// The names that a group's only reader gives to the parts of the key and to aggregates.
#[derive(Default)]
struct WantedNames<'p> {
    key_parts: Vec<(usize, String)>,
    aggregates: Vec<(&'p Expr, String)>,
}

/// Whether a node is a GROUP that only one FOREACH reads. The two become one statement.
pub(crate) fn is_translated_with_reader(cx: &Context<'_>, id: NodeId) -> bool {
    let ([reader], Operator::Group(_)) = (cx.usage.readers(id), &*cx.plan[id].operator) else { return false };
    let is_foreach = matches!(*cx.plan[*reader].operator, Operator::Foreach(_));
    is_foreach && !cx.usage.is_shared(id) && cx.plan[*reader].macro_calls == cx.plan[id].macro_calls
}

/// A FOREACH, together with the GROUP before it. `inputs` are those of the GROUP.
pub(crate) fn group_and_generate(cx: &mut Context<'_>, id: NodeId, inputs: &[Relation]) -> Result<Relation> {
    let group = cx.plan[id].inputs[0];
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
    let (mut needs, mut search) = (Needs::default(), Search::new(group, id, inputs, true));
    for item in &block.items {
        search.read(cx, &item.value, &mut needs);
    }
    let grouped = grouped(cx, group, &keys, inputs, &needs, &wanted_names(cx, id, block, keys[0].len()))?;
    foreach::translate(cx, id, block, &grouped)
}

pub(super) fn translate(
    cx: &mut Context<'_>,
    id: NodeId,
    keyed: &[KeyedInput],
    inputs: &[Relation],
) -> Result<Relation> {
    let keys = keys(cx, id, keyed, inputs)?;
    let mut needs = Needs::default();
    let Some(readers) = readers_of_groups(cx, id) else {
        needs.whole_bags.extend(0..inputs.len());
        let key_parts = if has_key_of_one_part(cx, id, &keys[0]) { vec![(0, "group".to_owned())] } else { Vec::new() };
        let Relation { frame, row, .. } =
            grouped(cx, id, &keys, inputs, &needs, &WantedNames { key_parts, ..WantedNames::default() })?;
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
    grouped(cx, id, &keys, inputs, &needs, &WantedNames::default())
}

/// The nodes that read the groups, if each is a FOREACH or passes the groups on to such nodes.
fn readers_of_groups(cx: &Context<'_>, id: NodeId) -> Option<Vec<NodeId>> {
    let (mut readers, mut pending) = (Vec::new(), vec![id]);
    while let Some(id) = pending.pop() {
        if cx.usage.is_dumped(id) || cx.usage.is_scalar(id) {
            return None;
        }
        for &reader in cx.usage.readers(id) {
            match &*cx.plan[reader].operator {
                Operator::Foreach(_) => {}
                operator if passes_rows_on(operator) => pending.push(reader),
                _ => return None,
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
            parts.push(KeyPart { grouped_by: expression::key(cx, value.clone(), &ty, Purpose::Equality), value, ty });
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
    let mut names = column_names(&cx.plan[id]).into_iter();
    for item in &block.items {
        let own: Vec<String> = names.by_ref().take(item.width.unwrap_or(1)).collect();
        let mut value = &item.value;
        while let ExprKind::Local(index) = value.kind {
            value = &block.locals[index];
        }
        match (&value.kind, &own[..]) {
            (ExprKind::Column(0), _) if own.len() == key_parts => wanted.key_parts.extend(own.into_iter().enumerate()),
            (ExprKind::Project { of, columns }, [name]) if of.kind == ExprKind::Column(0) && key_parts > 1 => {
                wanted.key_parts.push((columns[0], name.clone()));
            }
            (_, [name]) if gives_one_row(item) => wanted.aggregates.push((value, name.clone())),
            _ => {}
        }
    }
    wanted
}

/// A DataFrame with the parts of the key, and the aggregates and bags that are needed.
fn grouped(
    cx: &mut Context<'_>,
    id: NodeId,
    keys: &[Vec<KeyPart>],
    inputs: &[Relation],
    needs: &Needs<'_>,
    wanted: &WantedNames<'_>,
) -> Result<Relation> {
    let node = &cx.plan[id];
    let Operator::Group(keyed) = &*node.operator else { unreachable!("the node is a GROUP") };
    let mut taken = ColumnNames::default();
    let mut part_names = Vec::new();
    for (index, part) in keys[0].iter().enumerate() {
        let wanted = wanted.key_parts.iter().find(|(part, _)| *part == index).map(|(_, name)| name.as_str());
        let is_all = matches!(node.written.form, Form::Group { is_all: true, .. });
        part_names.push(taken.take(wanted.or(part.value.column_name()).unwrap_or(if is_all { "all" } else { "key" })));
    }

    let (mut aggregates, mut bags) = (Aggregates::default(), Vec::new());
    let (mut frame, mut part_values): (Option<Py>, Vec<Vec<Py>>) = (None, vec![Vec::new(); part_names.len()]);
    let grouping_names = grouping_names(keys, &part_names, &mut taken);
    for (index, input) in inputs.iter().enumerate() {
        let mut columns = Columns { taken: &mut taken, list: Vec::new() };
        for (position, part) in keys[index].iter().enumerate() {
            let name = &part_names[position];
            if grouping_names[position] != *name {
                let value = f("first", [part.value.clone().or_name()]);
                part_values[position].push(columns.add_key(value, name, index == 0));
            } else if index == 0 {
                part_values[position].push(col(name));
            }
        }
        let may_be_absent = inputs.len() > 1 && !keyed[index].required;
        for computed in needs.computed.iter().filter(|computed| computed.input == index) {
            let wanted = wanted.aggregates.iter().find(|(call, _)| std::ptr::eq(*call, computed.call));
            let column = columns.add(computed.code.clone(), wanted.map_or(&computed.name, |(_, name)| name));
            aggregates.insert(computed.call, if may_be_absent { computed.or_empty(column) } else { column });
        }
        let mut bag = Py::none();
        if needs.whole_bags.contains(&index) {
            let (source, ty) = (&cx.plan[node.inputs[index]], &fields_of(node).unwrap_or_default()[index + 1].ty);
            let tuples = f("collect_list", [input.row.tuple(cx, fields_of(source), ty)?.or_name()]);
            bag = columns.add(whole_rows(tuples, &column_names(source)), &column_names(node)[index + 1]);
            if may_be_absent {
                bag = f("coalesce", [bag.or_name(), f("array", [])]);
            }
        }
        bags.push(bag);

        let by = keys[index].iter().zip(&grouping_names).map(|(part, name)| named(part.grouped_by.clone(), name));
        let own = if columns.list.is_empty() {
            input.frame.clone().method("select", by).method("distinct", [])
        } else {
            let computed = columns.list.into_iter().map(|(code, name)| named(code, &name));
            input.frame.clone().method("groupBy", by).method("agg", computed)
        };
        frame = Some(match frame {
            None => own,
            Some(earlier) => joined(cx, id, earlier, own, &grouping_names, index),
        });
    }

    let mut values = Vec::new();
    for mut found in part_values {
        values.push(if found.len() == 1 { found.remove(0) } else { f("coalesce", found.into_iter().map(Py::or_name)) });
    }
    let row = Row::Columns([vec![key_of(cx, id, &keys[0], values)?], bags].concat());
    Ok(Relation { frame: frame.expect("a GROUP has inputs"), row, aggregates })
}

/// The columns that Spark groups by. A part that is not grouped by its own value needs another column for that.
fn grouping_names(keys: &[Vec<KeyPart>], part_names: &[String], taken: &mut ColumnNames) -> Vec<String> {
    let mut names = Vec::new();
    for (index, name) in part_names.iter().enumerate() {
        let is_plain = keys.iter().all(|parts| parts[index].grouped_by == parts[index].value);
        names.push(if is_plain { name.clone() } else { taken.take("_key") });
    }
    names
}

/// Shortens a list of all the input's columns to `"*"`.
fn whole_rows(tuples: Py, names: &[String]) -> Py {
    let every_column = f("collect_list", [f("struct", names.iter().map(Py::str))]);
    if tuples == every_column && names.len() > 2 { f("collect_list", [f("struct", [Py::str("*")])]) } else { tuples }
}

/// Joins the groups of one more input to those of the earlier ones. Each side gets a variable, to keep lines short.
fn joined(cx: &mut Context<'_>, id: NodeId, earlier: Py, own: Py, by: &[String], index: usize) -> Py {
    let node = &cx.plan[id];
    let Operator::Group(keyed) = &*node.operator else { unreachable!("the node is a GROUP") };
    let mut variable = |input: usize, frame: Py| {
        let name = format!("{}_groups", crate::variables::name_of(&cx.plan[node.inputs[input]]));
        cx.assign(&name, frame)
    };
    let earlier = if index == 1 { variable(0, earlier) } else { earlier };
    let own = variable(index, own);
    let by = if let [only] = by { Py::str(only) } else { Py::list(by.iter().map(Py::str)) };
    let kind = join_kind(keyed[..index].iter().any(|input| input.required), keyed[index].required);
    earlier.method("join", [own, by].into_iter().chain(kind))
}

/// The aggregates of one input, and their names.
struct Columns<'a> {
    taken: &'a mut ColumnNames,
    list: Vec<(Py, String)>,
}

impl Columns<'_> {
    /// The column for an aggregate. Equal aggregates share one.
    fn add(&mut self, code: Py, wanted_name: &str) -> Py {
        if let Some((_, name)) = self.list.iter().find(|(known, _)| *known == code) {
            return col(name);
        }
        let name = self.taken.take(wanted_name);
        self.list.push((code, name.clone()));
        col(&name)
    }

    /// The first input has the name that was taken for the part.
    fn add_key(&mut self, code: Py, name: &str, is_first_input: bool) -> Py {
        if !is_first_input {
            return self.add(code, name);
        }
        self.list.push((code, name.to_owned()));
        col(name)
    }
}
