//! A COGROUP that a script uses as a join.
//!
//! An input whose bag is only flattened is joined row by row, and one that is only tested with IsEmpty is a semi join or
//! an anti join. No bag is built for either.

use snout_functions::Role;
use snout_plan::{Expr, ExprKind, Foreach, Item, NodeId, Operator};

use super::aggregates::{Needs, Search};
use super::foreach::gives_one_row;
use super::may_vary;
use super::window::defined;
use crate::context::Context;
use crate::relation::fields_of;
use crate::types;

/// How one input of a GROUP gets into the result.
#[derive(Clone, Copy)]
pub(super) enum Side<'p> {
    /// A row for each key. If the input is required, a key that it lacks gives no row.
    Groups { required: bool },
    /// Its own rows, for this FLATTEN of its bag or of some of its columns.
    Rows { bag: &'p Expr, columns: Option<&'p [usize]> },
    /// It only decides which keys are kept: those that it has, or those that it lacks.
    Test { has_key: bool },
}

impl Side<'_> {
    pub(super) fn is_required(self) -> bool {
        matches!(self, Side::Groups { required: true } | Side::Rows { .. })
    }
}

/// The inputs of a GROUP, each with all its groups.
pub(super) fn plain_sides<'p>(cx: &Context<'p>, group: NodeId) -> Vec<Side<'p>> {
    let Operator::Group(keyed) = &*cx.plan[group].operator else { unreachable!("the node is a GROUP") };
    keyed.iter().map(|input| Side::Groups { required: input.required }).collect()
}

/// If a FILTER between a COGROUP and a FOREACH only asks which bags are empty: each such input, and whether it must be.
pub(super) fn emptiness_tests(cx: &Context<'_>, filter: NodeId, block: &Foreach) -> Option<Vec<(usize, bool)>> {
    let Operator::Filter(condition) = &*cx.plan[filter].operator else { return None };
    let Operator::Group(keyed) = &*cx.plan[cx.plan[filter].inputs[0]].operator else { return None };
    let conditions = if let ExprKind::And(all) = &condition.kind { all } else { std::slice::from_ref(condition) };
    let mut tests: Vec<(usize, bool)> = Vec::new();
    for condition in conditions {
        let (test, is_empty) = if let ExprKind::Not(of) = &condition.kind { (&**of, false) } else { (condition, true) };
        let ExprKind::Call(call) = &test.kind else { return None };
        let (Some(Role::IsEmpty), [Expr { kind: ExprKind::Column(column), .. }]) = (call.role(), &call.arguments[..])
        else {
            return None;
        };
        let input = column.checked_sub(1)?;
        let is_repeated = tests.iter().any(|(tested, _)| *tested == input);
        if is_repeated || is_empty && (keyed[input].required || may_read(block, input)) {
            return None;
        }
        tests.push((input, is_empty));
    }
    let empty = tests.iter().filter(|(_, is_empty)| *is_empty).count();
    (keyed.len() > 1 && empty < keyed.len()).then_some(tests)
}

/// The sides of a GROUP that only this FOREACH reads, and what it needs of their bags.
pub(super) fn sides<'p>(
    cx: &mut Context<'p>,
    group: NodeId,
    block: &'p Foreach,
    tests: &[(usize, bool)],
    mut search: Search<'_>,
) -> (Vec<Side<'p>>, Needs<'p>) {
    let mut sides = plain_sides(cx, group);
    for &(input, is_empty) in tests {
        sides[input] = if is_empty { Side::Test { has_key: false } } else { Side::Groups { required: true } };
    }
    // In a join, the items are computed again for each row.
    let may_join = sides.len() > 1 && !values(block).any(may_vary);
    let (mut needs, mut flattened) = (Needs::default(), Vec::new());
    for item in &block.items {
        match flattened_rows(cx, group, block, item) {
            Some((input, side)) if may_join => flattened.push((item, input, side)),
            _ => search.read(cx, &item.value, &mut needs),
        }
    }
    for &(item, input, side) in &flattened {
        let is_alone = flattened.iter().filter(|(_, other, _)| *other == input).count() == 1;
        if is_alone && !needs.reads(input) {
            sides[input] = side;
        } else {
            search.read(cx, &item.value, &mut needs);
            sides[input] = Side::Groups { required: true };
        }
    }
    for input in 0..sides.len() {
        let has_other_base = (0..sides.len()).any(|other| other != input && sides[other].is_required());
        if matches!(sides[input], Side::Groups { required: true }) && !needs.reads(input) && has_other_base {
            sides[input] = Side::Test { has_key: true };
        }
    }
    (sides, needs)
}

/// The input whose bag an item flattens, as it is or with fewer columns.
fn flattened_rows<'p>(
    cx: &Context<'p>,
    group: NodeId,
    block: &'p Foreach,
    item: &'p Item,
) -> Option<(usize, Side<'p>)> {
    let (bag, columns) = match &defined(block, &item.value).kind {
        _ if gives_one_row(item) => return None,
        ExprKind::Project { of, columns } => (defined(block, of), Some(&columns[..])),
        _ => (defined(block, &item.value), None),
    };
    let ExprKind::Column(column) = bag.kind else { return None };
    let input = column.checked_sub(1)?;
    let keeps_types = match (fields_of(&cx.plan[cx.plan[group].inputs[input]]), types::fields(&item.value.ty)) {
        (None, None) => columns.is_none(),
        (None, Some(wanted)) => columns.is_some() && wanted.iter().all(|field| field.ty.is_untyped()),
        (Some(own), Some(wanted)) => {
            let kept = columns.map_or_else(|| (0..own.len()).collect(), <[usize]>::to_vec);
            let own_types = kept.into_iter().map(|column| own.get(column).map(|field| &field.ty));
            own_types.eq(wanted.iter().map(|field| Some(&field.ty)))
        }
        (Some(_), None) => false,
    };
    keeps_types.then_some((input, Side::Rows { bag: &item.value, columns }))
}

fn values(block: &Foreach) -> impl Iterator<Item = &Expr> {
    block.items.iter().map(|item| &item.value).chain(&block.locals)
}

/// A column inside a nested operator counts too, though it is one of a bag's.
fn may_read(block: &Foreach, input: usize) -> bool {
    values(block).any(|value| value.find(&|part| part.kind == ExprKind::Column(input + 1)).is_some())
}
