//! FOREACH.

use snout_data::Type;
use snout_plan::{BagNeed, Foreach, Form, GroupBag, Item, Node, NodeId, Operator};

use super::{may_vary, passes_rows_on, pushdown};
use crate::context::Context;
use crate::finding::Result;
use crate::generate::{self, Part, Source};
use crate::python::{Py, col, f, pig};
use crate::relation::{Relation, Row, column_names, fields_of, named, renamed, select};
use crate::scope::Scope;
use crate::{expression, naming, types};

pub(super) fn translate(cx: &mut Context<'_>, id: NodeId, foreach: &Foreach, input: &Relation) -> Result<Relation> {
    let (node, scope) = (&cx.plan[id], Scope::new(id, input));
    let width_shows = width_shows(cx, id);
    generate::warn_of_widths(cx, &scope, &foreach.items, width_shows);

    let flattens = foreach.items.iter().any(|item| item.flatten);
    let (mut frame, mut sources, mut parts) = (input.frame.clone(), Vec::new(), Vec::new());
    if pushdown::must_be_stopped(cx, id, foreach) {
        frame = pig("stop_pushdown", [frame]);
    }
    for (index, item) in foreach.items.iter().enumerate() {
        // Pig computes an item once, however many rows or columns come of it.
        if flattens && may_vary(&item.value) && gives_one_row(item) {
            let name = hidden_name("_item", index);
            frame = frame.method("withColumn", [Py::str(&name), expression::translate(cx, &scope, &item.value)?]);
            let mut computed = input.clone();
            computed.aggregates.insert(&item.value, col(&name));
            parts.push(plain_part(cx, &Scope::new(id, &computed), item)?);
            continue;
        }
        let name = hidden_name("_row", sources.len());
        parts.push(generate::part(cx, &scope, item, &mut |source| {
            sources.push((name.clone(), source));
            col(&name)
        })?);
    }
    let row = generate::joined(cx, parts, fields_of(node))?;
    if let ([(name, source)], false) = (&sources[..], node.written.form == Form::ForeachBeforeCasts)
        && let Some(arguments) = with_generator(node, foreach, &row, name, source)
    {
        return Ok(Relation::of(node, frame.method("select", arguments)));
    }
    for (name, source) in sources {
        frame = frame.method("withColumn", [Py::str(name), generator("explode", &source)]);
    }
    Ok(finish(cx, id, frame, row))
}

/// The node's relation, from a DataFrame and the code for the node's row.
pub(super) fn finish(cx: &Context<'_>, id: NodeId, frame: Py, row: Row) -> Relation {
    let node = &cx.plan[id];
    if node.written.form == Form::ForeachBeforeCasts {
        return Relation::new(frame, row);
    }
    let values = match row {
        Row::Columns(values) => values,
        Row::Texts(texts) => vec![texts],
    };
    let names = naming::of_values(cx, id, &values);
    let row = Row::named(node, &names);
    if let Some(present) = frame_columns(&frame)
        && values.iter().cloned().eq(present.iter().map(|name| col(name)))
    {
        return Relation::plain(renamed(frame, &present, &names), row);
    }
    Relation::plain(select(frame, values, &names), row)
}

/// The names of the columns that `groupBy(..).agg(..)` or `select(..).distinct()` gives.
fn frame_columns(frame: &Py) -> Option<Vec<String>> {
    let arguments = match (frame.receiver_of("agg"), frame.receiver_of("distinct")) {
        (Some((grouped, aggregates)), _) => [grouped.receiver_of("groupBy")?.1, aggregates].concat(),
        (_, Some((selected, _))) => selected.receiver_of("select")?.1.to_vec(),
        _ => return None,
    };
    let mut names = Vec::new();
    for argument in &arguments {
        match argument.receiver_of("alias").map_or(argument, |(_, names)| &names[0]) {
            Py::Str(name) => names.push(name.clone()),
            _ => return None,
        }
    }
    Some(names)
}

pub(super) fn gives_one_row(item: &Item) -> bool {
    !item.flatten || !matches!(item.value.ty, Type::Bag(_) | Type::Map(_))
}

/// A name that no column of a schema can have.
fn hidden_name(stem: &str, index: usize) -> String {
    if index == 0 { stem.to_owned() } else { format!("{stem}{}", index + 1) }
}

fn generator(name: &str, source: &Source) -> Py {
    if source.may_be_null { pig(name, [source.array.clone()]) } else { f(name, [source.array.clone().or_name()]) }
}

/// The arguments of one `select` that also flattens the only bag. Spark allows that if the values are used as they are.
fn with_generator(node: &Node, foreach: &Foreach, row: &Row, name: &str, source: &Source) -> Option<Vec<Py>> {
    let Row::Columns(values) = row else { return None };
    let (names, mut arguments, mut start) = (column_names(node), Vec::new(), 0);
    for item in &foreach.items {
        let columns = start..start + generate::width(item)?;
        start = columns.end;
        let (values, names) = (values.get(columns.clone())?, names.get(columns)?);
        if gives_one_row(item) {
            arguments.extend(values.iter().zip(names).map(|(value, name)| named(value.clone(), name)));
        } else if source.has_values && *values == [col(name)] {
            arguments.push(named(generator("explode", source), &names[0]));
        } else {
            let own_names = types::field_names(types::fields(&item.value.ty)?);
            if !values.iter().cloned().eq(own_names.iter().map(|field| col(name).index(Py::str(field)))) {
                return None;
            }
            let inline = generator("inline", source);
            arguments.push(if own_names == names { inline } else { inline.method("alias", names.iter().map(Py::str)) });
        }
    }
    Some(arguments)
}

/// Whether a row that is narrower or wider than the node's schema could be told from one that is padded or cut.
pub(super) fn width_shows(cx: &Context<'_>, id: NodeId) -> bool {
    let sees_width = |&reader: &NodeId| match &*cx.plan[reader].operator {
        Operator::Foreach(_) => false,
        Operator::Group(inputs) => {
            (0..inputs.len()).any(|input| cx.bag_uses.need(GroupBag { group: reader, input }) > BagNeed::Aggregates)
        }
        operator => !passes_rows_on(operator),
    };
    let shows = |id: NodeId| cx.usage.is_dumped(id) || cx.usage.readers(id).iter().any(sees_width);
    cx.usage.carriers(cx.plan, id).into_iter().any(shows)
}

/// The part of an item that flattens neither a bag nor a map.
pub(super) fn plain_part(cx: &mut Context<'_>, scope: &Scope, item: &Item) -> Result<Part> {
    generate::part(cx, scope, item, &mut |_| unreachable!("the item gives one row"))
}
