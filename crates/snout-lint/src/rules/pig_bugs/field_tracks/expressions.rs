//! Follows numbers and casters through expressions and GENERATE.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use snout_data::{Type, Value};
use snout_plan::{Call, Class, Expr, ExprKind, Foreach, Item, Nested, NodeId};

use super::super::lost_caster;
use super::super::usage::{bags_of, columns_read};
use super::{Caster, DoomedCast, InnerIds, Loss, Row, Track, Tracker, has_bytearrays};
use crate::expressions::{constant, contains};

/// What an expression's columns and aliases mean.
#[derive(Clone, Copy)]
struct Scope<'r, 'a> {
    node: NodeId,
    whole: &'a Expr,
    row: &'r Row,
    locals: &'r [Track],
}

impl<'a> Tracker<'_, 'a> {
    pub(super) fn foreach(&mut self, node: NodeId, foreach: &'a Foreach, input: &Row) -> Option<Row> {
        let mut locals = Vec::with_capacity(foreach.locals.len());
        for local in &foreach.locals {
            let mut track = self.whole(node, local, input, &locals);
            if matches!(local.kind, ExprKind::Project { .. }) && matches!(local.ty, Type::Bag(_)) {
                track.inner = fields_as_read(local, &track, input, |_| true);
            }
            locals.push(track);
        }
        let loses_second_copies = self.search.release_has(&lost_caster::SECOND_COPY);
        let (mut columns, mut seen) = (Vec::new(), FxHashSet::default());
        for item in &foreach.items {
            let value = self.whole(node, &item.value, input, &locals);
            let first = columns.len();
            self.spread(item, &value.changed(&number_inner_fields), &mut columns);
            if loses_second_copies && !columns[first..].iter().all(|column| seen.insert(column.id)) {
                for column in &mut columns[first..] {
                    *column = column.changed(&|field| field.caster = field.caster.lost(Loss::SecondCopy));
                }
            }
        }
        let is_call = |part: &Expr| matches!(part.kind, ExprKind::Call(_));
        let mut expressions = foreach.locals.iter().chain(foreach.items.iter().map(|item| &item.value));
        let fallback = match expressions.any(|expr| contains(expr, is_call)) {
            false => input.caster,
            // Without a schema, nothing tells a function's results from loaded bytes.
            true if self.analysis.schema(node).is_none() || input.caster == Caster::Unseen => Caster::Unseen,
            true => Caster::Unneeded,
        };
        Some(self.finished(node, columns.into(), fallback))
    }

    /// Adds the columns that an item gives.
    fn spread(&mut self, item: &Item, value: &Track, columns: &mut Vec<Track>) {
        if !item.flatten || !item.value.ty.is_complex() {
            columns.push(value.clone());
        } else if value.inner.is_empty() {
            for _ in 0..item.width.unwrap_or(1) {
                columns.push(self.fresh(&Type::Bytearray, value.caster));
            }
        } else {
            let flattened = |field: &Track| Track { caster: field.caster.or(value.caster), ..field.clone() };
            columns.extend(value.inner.iter().map(flattened));
        }
    }

    /// Follows a whole item, nested alias, key or condition.
    pub(super) fn whole(&mut self, node: NodeId, whole: &'a Expr, row: &Row, locals: &[Track]) -> Track {
        self.expr(whole, Scope { node, whole, row, locals })
    }

    fn expr(&mut self, expr: &'a Expr, scope: Scope<'_, 'a>) -> Track {
        let caster = match &expr.kind {
            ExprKind::Column(index) => match scope.row.columns.get(*index) {
                Some(column) => return column.clone(),
                None => scope.row.caster,
            },
            ExprKind::ColumnsFrom(_) => scope.row.caster,
            ExprKind::Local(index) => match scope.locals.get(*index) {
                Some(local) => return local.clone(),
                None => Caster::Unseen,
            },
            ExprKind::Cast(of) => return self.cast(expr, of, scope),
            ExprKind::Project { of, columns } => return self.project(expr, of, columns, scope),
            ExprKind::Nested(nested) => return self.nested(expr, nested, scope),
            ExprKind::Lookup { of, .. } => self.expr(of, scope).caster,
            ExprKind::Call(call) => self.call(call, scope),
            ExprKind::Conditional { branches, otherwise } => self.conditional(branches, otherwise, scope),
            ExprKind::Scalar { .. } | ExprKind::Unchecked(_) => Caster::Unseen,
            _ => {
                for operand in expr.operands() {
                    self.expr(operand, scope);
                }
                Caster::Unneeded
            }
        };
        self.fresh(&expr.ty, caster)
    }

    fn cast(&mut self, cast: &'a Expr, of: &'a Expr, scope: Scope<'_, 'a>) -> Track {
        let operand = self.expr(of, scope);
        if let Caster::Lost(loss) = operand.caster
            && of.ty == Type::Bytearray
        {
            self.tracks.doomed_casts.push(DoomedCast { node: scope.node, cast, whole: scope.whole, loss });
        }
        Track { id: operand.id, ..self.fresh(&cast.ty, operand.caster) }
    }

    fn project(&mut self, expr: &'a Expr, of: &'a Expr, columns: &[usize], scope: Scope<'_, 'a>) -> Track {
        let whole = self.expr(of, scope);
        let fields: Option<Vec<Track>> = columns.iter().map(|column| whole.inner.get(*column).cloned()).collect();
        match fields.as_deref() {
            Some([field]) if !matches!(of.ty, Type::Bag(_)) => {
                Track { caster: field.caster.or(whole.caster), ..field.clone() }
            }
            Some(fields) => self.around(fields.into(), whole.caster),
            None => self.fresh(&expr.ty, whole.caster),
        }
    }

    fn call(&mut self, call: &'a Call, scope: Scope<'_, 'a>) -> Caster {
        let (mut casters, mut of_bytes) = (Vec::new(), Vec::new());
        for argument in &call.arguments {
            let track = self.expr(argument, scope);
            casters.push(track.caster);
            if has_bytearrays(&argument.ty) {
                let loaded_inside = track.inner.iter().map(|field| field.caster).find(|caster| caster.is_known());
                of_bytes.push(loaded_inside.unwrap_or(track.caster));
            }
        }
        // Pig needs no caster for a result that is only declared as a bytearray, as a user's function may be.
        if matches!(call.function, Class::User(_)) || casters.contains(&Caster::Unseen) {
            return Caster::Unseen;
        }
        let common = Caster::common(casters);
        if common.is_known() && !self.search.release_has(&lost_caster::FUNCTION_RESULT) {
            return common;
        }
        Caster::common(of_bytes).lost(if common.is_known() { Loss::Function } else { Loss::Mixed })
    }

    fn conditional(&mut self, branches: &'a [(Expr, Expr)], otherwise: &'a Expr, scope: Scope<'_, 'a>) -> Caster {
        for (condition, _) in branches {
            self.expr(condition, scope);
        }
        let mut casters = Vec::new();
        for value in branches.iter().map(|(_, value)| value).chain([otherwise]) {
            if constant(value) != Some(&Value::Null) {
                let track = self.expr(value, scope);
                // The result's fields are new, so the casters that only the fields had are gone.
                let has_loaded_bytes = |field: &Track| !matches!(field.caster, Caster::Unneeded | Caster::Unseen);
                let is_lost = track.caster == Caster::Unneeded && track.inner.iter().any(has_loaded_bytes);
                casters.push(if is_lost { Caster::Lost(Loss::Mixed) } else { track.caster });
            }
        }
        Caster::common(casters)
    }

    fn nested(&mut self, expr: &'a Expr, nested: &'a Nested, scope: Scope<'_, 'a>) -> Track {
        let bags: Vec<Track> = bags_of(nested).iter().map(|bag| self.expr(bag, scope)).collect();
        let [bag] = &bags[..] else { return self.fresh(&expr.ty, Caster::Unseen) };
        let Nested::Foreach { items, .. } = nested else {
            let named = columns_read(expr.operands().into_iter().skip(1).collect(), &[]);
            let is_named = |field: usize| named.as_ref().is_none_or(|named| named.contains(&field));
            let columns = fields_as_read(&bags_of(nested)[0], bag, scope.row, is_named);
            // Without a schema, a bag's fields have only the caster of the whole row that has the bag.
            let is_lost = bag.caster.is_known() && matches!(scope.row.caster, Caster::Lost(_));
            let row = Row { columns, caster: if is_lost { scope.row.caster } else { bag.caster } };
            for operand in expr.operands().into_iter().skip(1) {
                self.expr(operand, Scope { row: &row, ..scope });
            }
            return self.around(row.columns, if bag.inner.is_empty() { Caster::Unseen } else { Caster::Unneeded });
        };
        let columns = match &bag.inner[..] {
            [only] => [Track { caster: only.caster.or(bag.caster), ..only.clone() }].into(),
            _ => bag.inner.clone(),
        };
        let (row, mut generated) = (Row { columns, caster: bag.caster }, Vec::new());
        for item in items {
            let value = self.expr(&item.value, Scope { row: &row, ..scope });
            self.spread(item, &value, &mut generated);
        }
        self.around(generated.into(), Caster::Unneeded)
    }
}

/// The fields of the bag that a nested operator reads. One that reads a column, and no earlier operator, can also find
/// a caster through the relation for the fields that it names, so one that a SPLIT lost may not be missed.
fn fields_as_read(source: &Expr, bag: &Track, row: &Row, is_named: impl Fn(usize) -> bool) -> Rc<[Track]> {
    let source = if let ExprKind::Project { of, .. } = &source.kind { of } else { source };
    let has_own_caster = bag.inner.len() == 1 && bag.caster.is_known();
    let row_may_have_one = row.caster.is_known() || row.caster == Caster::Unseen;
    if matches!(source.kind, ExprKind::Local(_)) || !(has_own_caster || row_may_have_one) {
        return bag.inner.clone();
    }
    let mut fields = bag.inner.to_vec();
    for (index, field) in fields.iter_mut().enumerate() {
        if field.caster == Caster::Lost(Loss::Renumbered) && is_named(index) {
            field.caster = Caster::Unseen;
        }
    }
    fields.into()
}

/// A GENERATE numbers the inner fields that a UNION has left without a number.
fn number_inner_fields(field: &mut Track) {
    field.inner_ids = match field.inner_ids {
        InnerIds::Distinct | InnerIds::Missing => InnerIds::Distinct,
        InnerIds::Equal { .. } => InnerIds::Equal { were_missing_when_parsed: false },
    };
}
