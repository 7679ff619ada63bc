//! The items of a GENERATE and their FLATTENs, over a DataFrame's rows or a bag's tuples.

use snout_data::{Behaviour, Field, Type};
use snout_functions::Role;
use snout_plan::{Expr, ExprKind, Item};

use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::{Py, f, lit, pig};
use crate::relation::Row;
use crate::scope::Scope;
use crate::untyped::Actual;
use crate::{Blocker, expression, types};

/// What one item adds to a row.
pub(crate) struct Part {
    pub row: Row,
    /// The fields of the row, which has none if it is an array of text.
    pub fields: Option<Vec<Field>>,
    /// How many columns the schema gives the item.
    pub width: Option<usize>,
}

/// An array that gives a row for each of its elements.
pub(crate) struct Source {
    pub array: Py,
    /// A null array must give one row of nulls.
    pub may_be_null: bool,
    /// The elements are the values of the item's only column, and not tuples.
    pub has_values: bool,
}

/// Turns a source into the code for one of its elements.
pub(crate) type Spread<'a> = dyn FnMut(Source) -> Py + 'a;

pub(crate) fn part(cx: &mut Context<'_>, scope: &Scope, item: &Item, spread: &mut Spread<'_>) -> Result<Part> {
    if let Some(row) = scope.flattened(&item.value) {
        let fields = types::fields(&item.value.ty).map(<[Field]>::to_vec);
        return Ok(Part { row: row.clone(), fields, width: width(item) });
    }
    let (value, ty) = (expression::translate(cx, scope, &item.value)?, &item.value.ty);
    let may_be_null = !is_whole(cx, scope, &item.value);
    let mut fields = types::fields(ty).map(<[Field]>::to_vec);
    let row = match ty {
        _ if matches!(item.value.kind, ExprKind::ColumnsFrom(_)) => {
            return Ok(Part { row: Row::Texts(value), fields: None, width: None });
        }
        Type::Tuple(_) if item.flatten => Row::of_tuple(&value, ty),
        Type::Bag(_) if item.flatten && is_one_value(item) => {
            let array = types::field_values(value, ty, 0);
            fields = Some(vec![Field::unnamed(types::field_type(ty, 0).clone())]);
            Row::Columns(vec![spread(Source { array, may_be_null, has_values: true })])
        }
        Type::Bag(_) if item.flatten => {
            Row::of_tuple(&spread(Source { array: value, may_be_null, has_values: false }), ty)
        }
        Type::Map(_) if item.flatten && cx.plan.release.has(Behaviour::FlattenOfMap) => {
            let array = f("map_entries", [value.or_name()]);
            let entry = spread(Source { array, may_be_null, has_values: false });
            fields = Some(vec![Field::unnamed(Type::Chararray), Field::unnamed(types::value_type(ty).clone())]);
            Row::Columns(vec![entry.clone().index(Py::str("key")), entry.index(Py::str("value"))])
        }
        _ => {
            if item.flatten && ty.is_untyped() && !matches!(expression::actual(cx, &item.value), Actual::Simple(_)) {
                let message = "Spark leaves this untyped value as it is, whereas Pig flattens a tuple or bag in it";
                cx.warn(Some(item.value.range), message);
            }
            return Ok(Part::one(value, ty));
        }
    };
    let row = match row {
        // Pig takes a null tuple for one null field.
        Row::Texts(texts) if may_be_null && item.width.is_none() => {
            Row::Texts(f("coalesce", [texts, f("array", [lit(Py::none())])]))
        }
        row => row,
    };
    Ok(Part { row, fields, width: width(item) })
}

/// How many columns an item gives. The plan leaves that out for the items of a CUBE.
pub(crate) fn width(item: &Item) -> Option<usize> {
    match item.value.kind {
        _ if item.width.is_some() => item.width,
        ExprKind::ColumnsFrom(_) => None,
        _ if item.flatten => types::fields(&item.value.ty).map(<[Field]>::len),
        _ => Some(1),
    }
}

impl Part {
    pub(crate) fn one(value: Py, ty: &Type) -> Part {
        Part { row: Row::Columns(vec![value]), fields: Some(vec![Field::unnamed(ty.clone())]), width: Some(1) }
    }
}

fn is_one_value(item: &Item) -> bool {
    item.width == Some(1) || types::fields(&item.value.ty).is_some_and(|fields| fields.len() == 1)
}

/// Whether a bag or tuple is certain to be there, and to be as wide as its type says.
pub(crate) fn is_whole(cx: &Context<'_>, scope: &Scope, value: &Expr) -> bool {
    let reads_row = |expr: &Expr| matches!(expr.kind, ExprKind::Column(_));
    // The facts are those of the FOREACH's own row, and say nothing of the fields of a bag's tuples.
    let is_built = matches!(&value.kind, ExprKind::Call(call) if call.role() != Some(Role::Top));
    (scope.is_outermost() || is_built || value.find(&reads_row).is_none())
        && cx.facts.of_value(cx.plan, scope.node, value).is_whole
}

/// Warns of each FLATTEN that may give another number of columns than the schema says. Pig joins the items end to end,
/// so the later columns move. After the last item, only the width of the row changes.
pub(crate) fn warn_of_widths(cx: &mut Context<'_>, scope: &Scope, items: &[Item], width_shows: bool) {
    let pads_nulls = cx.plan.release.has(Behaviour::FlattenPadsNull) && snout_plan::knows_all_widths(items);
    for (index, item) in items.iter().enumerate() {
        let (value, is_last) = (&item.value, index + 1 == items.len());
        if !item.flatten || !value.ty.is_complex() || (is_last && !width_shows) {
            continue;
        }
        let own_width = match &value.ty {
            Type::Map(_) => Some(2),
            ty => types::fields(ty).map(<[Field]>::len),
        };
        let cause = match (own_width, item.width) {
            (None, Some(width)) if !(width == 1 && has_single_values(value)) => {
                format!("a tuple does not have exactly {width} {}", if width == 1 { "field" } else { "fields" })
            }
            (Some(_), _) if pads_nulls => continue,
            (Some(2..), _) if !is_whole(cx, scope, value) => format!("this {} is null", value.ty.keyword()),
            _ => continue,
        };
        let effect = if is_last { "gives a row of another width" } else { "moves the later columns" };
        cx.warn(Some(value.range), format!("where {cause}, Pig {effect}; Spark keeps to the schema"));
    }
}

fn has_single_values(bag: &Expr) -> bool {
    matches!(&bag.kind, ExprKind::Call(call) if call.role() == Some(Role::StrSplitToBag))
}

/// The parts end to end, as a row of the wanted fields, or else as an array of text.
pub(crate) fn joined(cx: &mut Context<'_>, parts: Vec<Part>, wanted: Option<&[Field]>) -> Result<Row> {
    let Some(mut wanted) = wanted else { return Ok(Row::Texts(joined_texts(cx, parts)?)) };
    let mut values = Vec::new();
    for part in parts {
        let Some((own, later)) = part.width.and_then(|width| wanted.split_at_checked(width)) else {
            return Err(Refusal::of(Blocker::Feature("a GENERATE whose columns cannot be counted")));
        };
        for (index, field) in own.iter().enumerate() {
            let real = part.fields.as_ref().and_then(|fields| fields.get(index));
            if real.is_some_and(|real| is_relabelled(&real.ty, &field.ty)) {
                let message =
                    format!("Pig calls a value `{}` here and does not convert it; Spark converts it", field.ty);
                cx.warn(None, message);
            }
        }
        values.extend(part.row.converted(cx, part.fields.as_deref(), own)?);
        wanted = later;
    }
    Ok(Row::Columns(values))
}

/// Whether an AS gives a typed value another type with no cast, as `AS total:double` does for a SUM of ints.
/// See the conformance case random-pipelines/early-type-in-next-statement.
fn is_relabelled(real: &Type, label: &Type) -> bool {
    match (real, label, types::fields(real), types::fields(label)) {
        _ if real.is_untyped() || label.is_untyped() => false,
        (.., Some(real), Some(label)) => real.iter().zip(label).any(|(real, label)| is_relabelled(&real.ty, &label.ty)),
        (Type::Map(_), Type::Map(_), ..) => is_relabelled(types::value_type(real), types::value_type(label)),
        _ => !real.same_kind(label),
    }
}

fn joined_texts(cx: &mut Context<'_>, parts: Vec<Part>) -> Result<Py> {
    let mut arrays: Vec<Py> = Vec::new();
    for part in parts {
        let texts = part.row.texts(cx, part.fields.as_deref())?;
        if let Some(last) = arrays.last_mut()
            && let (Some(earlier), Some(later)) = (last.arguments_of_f("array"), texts.arguments_of_f("array"))
        {
            *last = f("array", [earlier, later].concat());
        } else {
            arrays.push(texts);
        }
    }
    Ok(if arrays.len() == 1 { arrays.remove(0) } else { f("concat", arrays.into_iter().map(Py::or_name)) })
}

impl Source {
    /// The array, with one null in place of a null array.
    pub(crate) fn elements(self) -> Py {
        if self.may_be_null { pig("or_null_row", [self.array]) } else { self.array.or_name() }
    }
}
