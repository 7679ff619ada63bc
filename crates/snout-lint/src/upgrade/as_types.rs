//! The types after AS in a GENERATE, which only label a value in older releases.

use rustc_hash::FxHashSet;
use snout_analysis::wording::a_type;
use snout_analysis::{Analysis, Flow, Flows, Key, Part, Role as Use};
use snout_data::{Behaviour, Type};
use snout_functions::Role;
use snout_plan::{Class, Expr, ExprForm, ExprKind, Form, NodeId, Operator};

use super::flatten::nodes_that_show_their_width;
use super::origins::{NullSearch, maker};
use super::{Sides, Upgrade, live_operators, quote, statement_pairs, written_at};
use crate::expressions::called;
use crate::items::{item_of, item_syntax};

/// The functions that give chararrays, although their schemas do not say so.
const GIVE_TEXT: [Role; 3] = [Role::StrSplit, Role::StrSplitToBag, Role::RegexExtractAll];

const COUNTS: [Role; 5] = [Role::Count, Role::CountStar, Role::Size, Role::BagSize, Role::StringSize];

pub(super) fn check(upgrade: &mut Upgrade<'_>) {
    let Some(sides) = upgrade.sides(Behaviour::AsCasts) else { return };
    check_casts(upgrade, sides);
    check_ignored_types(upgrade, sides);
    check_short_rows(upgrade, sides);
}

fn check_casts(upgrade: &mut Upgrade<'_>, sides: Sides<'_>) {
    let analysis = sides.with;
    let (old, new) = (sides.without.release(), sides.with.release());
    let computed = columns_that_are_computed_with(analysis);
    for (node, operator) in live_operators(analysis) {
        let Operator::Foreach(foreach) = operator else { continue };
        for (column, item) in foreach.items.iter().enumerate() {
            let (ExprKind::Cast(value), ExprForm::AsCast) = (&item.value.kind, item.value.form) else { continue };
            let (from, to) = (&value.ty, &item.value.ty);
            let maker = maker(analysis, node, value);
            if has_type_already(maker, from, to)
                || (prints_the_same(from, to) || is_count_as_int(maker, to)) && !computed.contains(&(node, column))
            {
                continue;
            }
            let written = written_value(analysis, node, column, value);
            let subject = match written {
                Some(value) => quote(analysis, node, value.range),
                None => field_name(analysis, node, column),
            };
            let message =
                format!("{subject} stays {} on Pig {old}, but this AS casts it to `{to}` on {new}", a_type(from));
            let mut finding = sides.warning(written.unwrap_or(value).range, message);
            match written.and_then(|value| Some((value, written_at(analysis, node, value.range)?))) {
                Some((value, text)) if !to.is_complex() => {
                    let is_name = matches!(value.kind, ExprKind::Column(_));
                    let cast = if is_name { format!("({to}){text}") } else { format!("({to})({text})") };
                    finding = finding.fix(format!("cast it to {to} on both releases"), value.range, cast);
                }
                _ => finding = finding.note("leave the type out of the AS, and cast the field in a later FOREACH"),
            }
            upgrade.report_at(analysis, node, &finding);
        }
    }
}

/// No release casts `SUM(ints) AS total:double`, but beside an AS that does cast, the type leaves the schema too.
/// See the conformance case validators/as-double-over-sum-of-ints.
fn check_ignored_types(upgrade: &mut Upgrade<'_>, sides: Sides<'_>) {
    let (analysis, old, new) = (sides.with, sides.without.release(), sides.with.release());
    for (before, after) in statement_pairs(sides.without, analysis) {
        let (Some(old_node), Some(&node)) = (before.nodes().last(), after.nodes().last()) else { continue };
        let (Some(labelled), Some(actual)) = (sides.without.schema(*old_node), analysis.schema(node)) else { continue };
        let Some(Operator::Foreach(foreach)) = analysis.operator(node) else { continue };
        if labelled.len() != actual.len() || upgrade.explained.contains(&after.span()) {
            continue;
        }
        for (column, (label, field)) in labelled.iter().zip(actual.iter()).enumerate() {
            if label.ty == field.ty || !label.ty.is_number() || !field.ty.is_number() {
                continue;
            }
            let Some(item) = item_of(analysis, node, foreach, column).filter(|item| !item.flatten) else { continue };
            let names = item_syntax(analysis, node, item).and_then(|syntax| syntax.names.as_deref());
            if !matches!(names, Some([name]) if name.ty.is_some()) {
                continue;
            }
            let (name, at, to) = (field_name(analysis, node, column), item.value.range, &label.ty);
            let (was, is) = (a_type(to), a_type(&field.ty));
            let message = format!("the schema has {name} as {was} on Pig {old}, but as {is} on {new}");
            let mut finding = sides.warning(at, message).note(format!("neither release casts this value to `{to}`"));
            if let Some(text) = written_at(analysis, node, at) {
                finding = finding.fix(format!("cast it to {to} on both releases"), at, format!("({to})({text})"));
            }
            upgrade.report_at(analysis, node, &finding);
        }
    }
}

/// The casts read every column, which pads a row that FLATTEN has left short.
/// See the conformance case releases/flatten-null-match.
fn check_short_rows(upgrade: &mut Upgrade<'_>, sides: Sides<'_>) {
    let (analysis, old, new) = (sides.with, sides.without.release(), sides.with.release());
    let shows_width = nodes_that_show_their_width(analysis);
    for (node, _) in live_operators(analysis) {
        if *analysis.form(node) != Form::AsCasts || !shows_width[node.0 as usize] {
            continue;
        }
        let generating = analysis.generating_node(node);
        let Some(Operator::Foreach(foreach)) = analysis.operator(generating) else { continue };
        let Some(input) = analysis.inputs(generating).next() else { continue };
        // Where the padding of nulls changes too, that warning covers every item but the last.
        let is_covered = upgrade.sides(Behaviour::FlattenPadsNull).is_some();
        for item in foreach.items.iter().skip(if is_covered { foreach.items.len() - 1 } else { 0 }) {
            let may_not_match = matches!(called(&item.value), Some((Role::RegexExtractAll, _)))
                && NullSearch::new(analysis).may_be_null(generating, input, &item.value);
            if item.flatten && item.width > Some(1) && may_not_match {
                let message = format!(
                    "where the pattern does not match, the row is short on Pig {old}, but ends in nulls on {new}"
                );
                let advice = "a FILTER with MATCHES before this FOREACH gives the same rows on both";
                upgrade.report_at(analysis, generating, &sides.warning(item.value.range, message).note(advice));
            }
        }
    }
}

fn field_name(analysis: &Analysis, node: NodeId, column: usize) -> String {
    match analysis.schema(node).and_then(|schema| schema.get(column)?.name()) {
        Some(name) => format!("`{name}`"),
        None => format!("`${column}`"),
    }
}

/// The expression before the AS, unless the column comes out of a FLATTEN or a range.
fn written_value<'a>(analysis: &'a Analysis, node: NodeId, column: usize, cast: &'a Expr) -> Option<&'a Expr> {
    let mut value = cast;
    if *analysis.form(node) == Form::AsCasts {
        let generating = analysis.generating_node(node);
        let Operator::Foreach(foreach) = analysis.operator(generating)? else { return None };
        value = &item_of(analysis, generating, foreach, column).filter(|item| !item.flatten)?.value;
    }
    (value.form != ExprForm::Range && !matches!(value.kind, ExprKind::ColumnsFrom(_))).then_some(value)
}

/// Whether the AS only tells Pig the type of values that a function gives without a schema.
fn has_type_already(maker: &Expr, from: &Type, to: &Type) -> bool {
    let ExprKind::Call(call) = &maker.kind else { return false };
    let is_undeclared = *from == Type::Bytearray || from.is_complex() && from.fields().is_none();
    match call.function {
        Class::User(_) => is_undeclared,
        Class::Bundled(_) => is_undeclared && is_all_text(to) && call.role().is_some_and(|it| GIVE_TEXT.contains(&it)),
    }
}

fn is_all_text(ty: &Type) -> bool {
    match ty.fields() {
        Some(fields) => fields.iter().all(|field| is_all_text(&field.ty)),
        None => matches!(ty, Type::Chararray | Type::Bytearray),
    }
}

/// A count is taken to fit in an int.
fn is_count_as_int(maker: &Expr, to: &Type) -> bool {
    *to == Type::Int && called(maker).is_some_and(|(role, _)| COUNTS.contains(&role))
}

fn prints_the_same(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Int, Type::Long) | (Type::Int | Type::Long, Type::BigInteger | Type::BigDecimal) => true,
        (_, Type::Chararray) => !from.is_complex(),
        _ => false,
    }
}

/// The columns whose type matters, because they are not just copied to an output of plain text.
fn columns_that_are_computed_with(analysis: &Analysis) -> FxHashSet<(NodeId, usize)> {
    let mut paths = vec![FxHashSet::<Vec<Key>>::default(); analysis.nodes().len()];
    let mut columns = FxHashSet::default();
    for node in analysis.nodes().rev() {
        let mut flows = Flows::new(analysis, node);
        let mut reads: Vec<(Part, Flow)> = Vec::new();
        for condition in flows.conditions() {
            if !matches!(condition.role, Use::Distinct | Use::Counted) {
                reads.extend(condition.reads);
            }
        }
        let width = analysis.schema(node).map_or(0, |schema| schema.len());
        for column in 0..width {
            reads.extend(flows.sources(&[Key::At(column)]).into_iter().filter(|(_, flow)| *flow != Flow::Copied));
        }
        for path in std::mem::take(&mut paths[node.0 as usize]) {
            match path.first() {
                Some(Key::At(column)) => columns.extend([(node, *column)]),
                Some(Key::Rows) => continue,
                _ => columns.extend((0..width).map(|column| (node, column))),
            }
            reads.extend(flows.sources(&path));
        }
        if let Some(Operator::Store(store)) = analysis.operator(node)
            && store.storer.facts().delimiter().is_none()
        {
            reads.extend(analysis.inputs(node).map(|input| (Part { node: input, path: Vec::new() }, Flow::Computed)));
        }
        for (part, _) in reads {
            paths[part.node.0 as usize].insert(part.path);
        }
    }
    columns
}
