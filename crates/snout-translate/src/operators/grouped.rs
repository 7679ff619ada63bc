//! The DataFrame of a GROUP or COGROUP.
//!
//! Each input is grouped on its own, and a COGROUP then joins the results. A null key matches nothing in that join,
//! which is how Pig keeps the null keys of two inputs apart.

use snout_plan::{Expr, Form, NodeId};

use super::aggregates::Needs;
use super::cogroup::Side;
use super::group::{KeyPart, key_of};
use super::join::join_kind;
use crate::context::Context;
use crate::finding::Result;
use crate::python::{Py, col, f, identifier};
use crate::relation::{Aggregates, ColumnNames, Relation, Row, column_names, fields_of, named};
use crate::variables::name_of;

/// The inputs of a GROUP.
pub(super) struct Inputs<'i, 'p> {
    pub keys: &'i [Vec<KeyPart>],
    pub relations: &'i [Relation],
    pub sides: Vec<Side<'p>>,
}

/// The names that a group's only reader gives to the parts of the key and to aggregates.
#[derive(Default)]
pub(super) struct WantedNames<'p> {
    pub key_parts: Vec<(usize, String)>,
    pub aggregates: Vec<(&'p Expr, String)>,
}

/// A DataFrame with the parts of the key, and the aggregates, bags and flattened tuples that are needed.
pub(super) fn grouped(
    cx: &mut Context<'_>,
    id: NodeId,
    inputs: &Inputs<'_, '_>,
    needs: &Needs<'_>,
    wanted: &WantedNames<'_>,
) -> Result<Relation> {
    let (node, Inputs { keys, relations, sides }) = (&cx.plan[id], inputs);
    let mut taken = ColumnNames::default();
    let mut part_names = Vec::new();
    for (index, part) in keys[0].iter().enumerate() {
        let wanted = wanted.key_parts.iter().find(|(part, _)| *part == index).map(|(_, name)| name.as_str());
        let is_all = matches!(node.written.form, Form::Group { is_all: true, .. });
        part_names.push(taken.take(wanted.or(part.value.own_name()).unwrap_or(if is_all { "all" } else { "key" })));
    }
    let grouping_names = grouping_names(keys, &part_names, &mut taken);
    let (tests, joined): (Vec<_>, Vec<_>) =
        (0..sides.len()).partition(|index| matches!(sides[*index], Side::Test { .. }));

    let (mut aggregates, mut bags) = (Aggregates::default(), vec![Py::none(); sides.len()]);
    let (mut frames, mut part_values) = (Vec::new(), vec![Vec::new(); part_names.len()]);
    for &index in &joined {
        let (input, side, source) = (&relations[index], sides[index], &cx.plan[node.inputs[index]]);
        let mut columns = Columns { taken: &mut taken, list: Vec::new() };
        let mut by = Vec::new();
        for (position, part) in keys[index].iter().enumerate() {
            let name = &part_names[position];
            by.push((part.grouped_by.clone(), grouping_names[position].clone()));
            if grouping_names[position] != *name {
                let value = part.value.clone();
                let value = if let Side::Rows { .. } = side { value } else { f("first", [value.or_name()]) };
                part_values[position].push(columns.add_key(value, name, index == joined[0]));
            } else if index == joined[0] {
                part_values[position].push(col(name));
            }
        }
        if let Side::Rows { bag, columns: kept } = side {
            aggregates.insert_flattened(bag, columns.add_tuple(&input.row, kept, &by, &name_of(source)));
            frames.push(selected(input, [by, columns.list].concat()));
            continue;
        }
        let may_be_absent = joined.len() > 1 && !side.is_required();
        for computed in needs.computed.iter().filter(|computed| computed.input == index) {
            let wanted = wanted.aggregates.iter().find(|(call, _)| std::ptr::eq(*call, computed.call));
            let column = columns.add(computed.code.clone(), wanted.map_or(&computed.name, |(_, name)| name));
            aggregates.insert(computed.call, if may_be_absent { computed.or_empty(column) } else { column });
        }
        if needs.whole_bags.contains(&index) {
            let ty = &fields_of(node).unwrap_or_default()[index + 1].ty;
            let tuples = f("collect_list", [input.row.tuple(cx, fields_of(source), ty)?.or_name()]);
            let bag = columns.add(whole_rows(tuples, &column_names(source)), &column_names(node)[index + 1]);
            bags[index] = if may_be_absent { f("coalesce", [bag.or_name(), f("array", [])]) } else { bag };
        }
        let own = if columns.list.is_empty() {
            input.frame.clone().method("select", arguments(by)).method("distinct", [])
        } else {
            input.frame.clone().method("groupBy", arguments(by)).method("agg", arguments(columns.list))
        };
        // Each side of a join gets a variable, to keep lines short.
        frames.push(if sides.len() > 1 { cx.assign(&format!("{}_groups", name_of(source)), own) } else { own });
    }

    let using =
        if let [only] = &grouping_names[..] { Py::str(only) } else { Py::list(grouping_names.iter().map(Py::str)) };
    let (mut frame, mut is_required) = (frames.remove(0), sides[joined[0]].is_required());
    for (own, &index) in frames.into_iter().zip(&joined[1..]) {
        let kind = join_kind(is_required, sides[index].is_required());
        frame = frame.method("join", [own, using.clone()].into_iter().chain(kind));
        is_required |= sides[index].is_required();
    }
    for index in tests {
        let by = keys[index].iter().map(|part| part.grouped_by.clone()).zip(grouping_names.iter().cloned());
        let kind = if let Side::Test { has_key: true } = sides[index] { "left_semi" } else { "left_anti" };
        frame = frame.method("join", [selected(&relations[index], by.collect()), using.clone(), Py::str(kind)]);
    }

    let mut values = Vec::new();
    for mut found in part_values {
        values.push(if found.len() == 1 { found.remove(0) } else { f("coalesce", found.into_iter().map(Py::or_name)) });
    }
    let row = Row::Columns([vec![key_of(cx, id, &keys[0], values)?], bags].concat());
    Ok(Relation { aggregates, ..Relation::new(frame, row) })
}

fn arguments(columns: Vec<(Py, String)>) -> impl Iterator<Item = Py> {
    columns.into_iter().map(|(code, name)| named(code, &name))
}

/// A DataFrame of these columns of an input, in any order.
fn selected(input: &Relation, columns: Vec<(Py, String)>) -> Py {
    let are_unchanged = columns.iter().all(|(code, name)| code.column_name() == Some(name));
    match &input.row {
        Row::Columns(own) if input.is_plain && are_unchanged && own.len() == columns.len() => input.frame.clone(),
        _ => input.frame.clone().method("select", arguments(columns)),
    }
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

/// The columns that one input adds, and their names.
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

    /// The tuple of the `kept` columns of a row, after the join. A column that is a key is there already.
    fn add_tuple(&mut self, row: &Row, kept: Option<&[usize]>, keys: &[(Py, String)], alias: &str) -> Row {
        let mut add = |code: Py| {
            if let Some((_, name)) = keys.iter().find(|(key, _)| *key == code) {
                return col(name);
            }
            let name = code.own_name().unwrap_or("value").to_owned();
            let name = if self.taken.has(&name) { identifier(&format!("{alias}_{name}")) } else { name };
            self.add(code, &name)
        };
        match (row, kept) {
            (_, Some(kept)) => Row::Columns(kept.iter().map(|column| add(row.column(*column))).collect()),
            (Row::Columns(columns), None) => Row::Columns(columns.iter().cloned().map(add).collect()),
            (Row::Texts(texts), None) => Row::Texts(add(texts.clone())),
        }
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
