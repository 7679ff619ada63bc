//! A relation as the generated code holds it.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::{Field, Type};
use snout_plan::{Expr, Node};

use crate::context::Context;
use crate::finding::Result;
use crate::python::{Py, col, f};
use crate::{expression, types};

/// The one column of a relation that has no schema. It is an array of the row's values as text.
pub(crate) const FIELDS: &str = "_fields";

#[derive(Clone, Debug)]
pub(crate) struct Relation {
    /// The DataFrame. Its columns have the types of the node's schema, and the names that `types::field_names` gives.
    /// Only a FOREACH or an operator that passes rows on is ever given other columns: see [`Relation::row`].
    pub frame: Py,
    /// How to read a row of the node's schema from the DataFrame. After a GROUP that is only aggregated, the DataFrame
    /// has the parts of the key and the aggregates instead of the schema's columns.
    pub row: Row,
    pub aggregates: Aggregates,
    /// The DataFrame has the schema's columns in order and no others, whatever their names.
    pub is_plain: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Row {
    /// The code for each column of a schema.
    Columns(Vec<Py>),
    /// The array of text that stands for a row with no schema.
    Texts(Py),
}

/// The code for the aggregate calls that a GROUP has computed for its readers, and for the bags that it has flattened.
///
/// An expression is found by its address in the plan.
#[derive(Clone, Debug, Default)]
pub(crate) struct Aggregates {
    calls: Rc<FxHashMap<*const Expr, Py>>,
    flattened: Vec<(*const Expr, Row)>,
}

impl Aggregates {
    pub(crate) fn insert(&mut self, call: &Expr, code: Py) {
        Rc::make_mut(&mut self.calls).insert(call, code);
    }

    pub(crate) fn get(&self, call: &Expr) -> Option<&Py> {
        self.calls.get(&std::ptr::from_ref(call))
    }

    pub(crate) fn insert_flattened(&mut self, bag: &Expr, tuple: Row) {
        self.flattened.push((bag, tuple));
    }

    pub(crate) fn flattened(&self, bag: &Expr) -> Option<&Row> {
        self.flattened.iter().find(|(known, _)| std::ptr::eq(*known, bag)).map(|(_, tuple)| tuple)
    }
}

impl Relation {
    /// A DataFrame that has the columns of the node's schema.
    pub(crate) fn of(node: &Node, frame: Py) -> Relation {
        Relation::plain(frame, Row::named(node, &column_names(node)))
    }

    /// A DataFrame that has just the columns of the row.
    pub(crate) fn plain(frame: Py, row: Row) -> Relation {
        Relation { is_plain: true, ..Relation::new(frame, row) }
    }

    pub(crate) fn new(frame: Py, row: Row) -> Relation {
        Relation { frame, row, aggregates: Aggregates::default(), is_plain: false }
    }

    /// The names of the DataFrame's columns, if it has just the schema's and later code reads them by those names.
    pub(crate) fn plain_names(&self) -> Option<Vec<String>> {
        let columns = match &self.row {
            _ if !self.is_plain => return None,
            Row::Columns(columns) => columns,
            Row::Texts(texts) => std::slice::from_ref(texts),
        };
        columns.iter().map(|column| column.column_name().map(str::to_owned)).collect()
    }

    /// The same columns, after a method of the DataFrame.
    pub(crate) fn then(&self, method: &str, arguments: impl IntoIterator<Item = Py>) -> Relation {
        self.with_frame(self.frame.clone().method(method, arguments))
    }

    pub(crate) fn with_frame(&self, frame: Py) -> Relation {
        Relation { frame, row: self.row.clone(), aggregates: self.aggregates.clone(), is_plain: self.is_plain }
    }
}

impl Row {
    /// A row of the node, in columns with these names.
    pub(crate) fn named(node: &Node, names: &[String]) -> Row {
        match fields_of(node) {
            Some(_) => Row::Columns(names.iter().map(|name| col(name)).collect()),
            None => Row::Texts(col(&names[0])),
        }
    }

    /// The fields of a tuple. `ty` may also be the type of the bag that the tuple is in.
    pub(crate) fn of_tuple(tuple: &Py, ty: &Type) -> Row {
        let Some(fields) = types::fields(ty) else { return Row::Texts(tuple.clone()) };
        if let Some(parts) = tuple.arguments_of_f("struct") {
            return Row::Columns(parts.iter().map(without_name).collect());
        }
        Row::Columns(types::field_names(fields).into_iter().map(|name| tuple.clone().index(Py::str(name))).collect())
    }

    pub(crate) fn column(&self, index: usize) -> Py {
        match self {
            Row::Columns(columns) => columns.get(index).cloned().unwrap_or_else(|| types::null(&Type::Bytearray)),
            Row::Texts(texts) => f("get", [texts.clone().or_name(), Py::int(index)]),
        }
    }

    /// The row as an array of text. `fields` are its own.
    pub(crate) fn texts(&self, cx: &mut Context<'_>, fields: Option<&[Field]>) -> Result<Py> {
        let columns = match self {
            Row::Columns(columns) => columns,
            Row::Texts(texts) => return Ok(texts.clone()),
        };
        let mut texts = Vec::new();
        for (column, field) in columns.iter().zip(fields.unwrap_or_default()) {
            texts.push(expression::convert(cx, column.clone(), &field.ty, &Type::Bytearray)?.or_name());
        }
        Ok(f("array", texts))
    }

    /// The row as a tuple of another type, or as one of a bag's. `fields` are the row's own.
    pub(crate) fn tuple(&self, cx: &mut Context<'_>, fields: Option<&[Field]>, ty: &Type) -> Result<Py> {
        let Some(wanted) = types::fields(ty) else { return self.texts(cx, fields) };
        Ok(types::tuple_of(self.converted(cx, fields, wanted)?, ty))
    }

    /// A value for each of the wanted fields, of that field's type. `fields` are the row's own.
    pub(crate) fn converted(&self, cx: &mut Context<'_>, fields: Option<&[Field]>, to: &[Field]) -> Result<Vec<Py>> {
        let mut values = Vec::new();
        for (index, wanted) in to.iter().enumerate() {
            let own = fields.and_then(|fields| fields.get(index)).map_or(&Type::Bytearray, |field| &field.ty);
            values.push(expression::convert(cx, self.column(index), own, &wanted.ty)?);
        }
        Ok(values)
    }
}

/// The node's schema. An empty one counts as none.
pub(crate) fn fields_of(node: &Node) -> Option<&[Field]> {
    node.schema.as_deref().filter(|fields| !fields.is_empty())
}

/// The names of the columns in the node's DataFrame.
pub(crate) fn column_names(node: &Node) -> Vec<String> {
    fields_of(node).map_or_else(|| vec![FIELDS.to_owned()], types::field_names)
}

/// A value as an argument of `select`, `groupBy` or `agg` that gives a column of this name.
pub(crate) fn named(value: Py, name: &str) -> Py {
    if value.column_name() == Some(name) { value.or_name() } else { value.method("alias", [Py::str(name)]) }
}

/// The value that [`named`] was given.
fn without_name(argument: &Py) -> Py {
    if let Py::Str(name) = argument {
        return col(name);
    }
    argument.receiver_of("alias").map_or(argument, |(value, _)| value).clone()
}

/// Selects the values under these names.
pub(crate) fn select(frame: Py, values: Vec<Py>, names: &[String]) -> Py {
    frame.method("select", values.into_iter().zip(names).map(|(value, name)| named(value, name)))
}

/// Gives a DataFrame's columns other names.
pub(crate) fn renamed(frame: Py, from: &[String], to: &[String]) -> Py {
    let changed: Vec<_> = from.iter().zip(to).filter(|(old, new)| old != new).collect();
    let old_names: FxHashSet<String> = from.iter().map(|old| old.to_ascii_lowercase()).collect();
    let swaps = changed.iter().any(|(_, new)| old_names.contains(&new.to_ascii_lowercase()));
    match changed[..] {
        [] => frame,
        _ if swaps || changed.len() * 2 > from.len() => frame.method("toDF", to.iter().map(Py::str)),
        [(old, new)] => frame.method("withColumnRenamed", [Py::str(old), Py::str(new)]),
        _ => {
            let entries = changed.into_iter().map(|(old, new)| (Py::str(old), Py::str(new)));
            frame.method("withColumnsRenamed", [Py::Dict(entries.collect())])
        }
    }
}

/// The names of one DataFrame's columns, which Spark compares without regard to letter case.
#[derive(Clone, Debug, Default)]
pub(crate) struct ColumnNames(FxHashSet<String>);

impl ColumnNames {
    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.contains(&name.to_ascii_lowercase())
    }

    /// Takes the name, or else the first free one with a number after it.
    pub(crate) fn take(&mut self, wanted: &str) -> String {
        let (mut name, mut number) = (wanted.to_owned(), 1);
        while !self.0.insert(name.to_ascii_lowercase()) {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        name
    }
}

/// How often each name occurs, by its lower case.
pub(crate) fn count_names<'n>(names: impl IntoIterator<Item = &'n str>) -> FxHashMap<String, usize> {
    let mut counts = FxHashMap::default();
    for name in names {
        *counts.entry(name.to_ascii_lowercase()).or_default() += 1;
    }
    counts
}
