//! Turns the checker's expressions into the executor's, and refuses those that cannot be run.

use std::cell::RefCell;
use std::sync::Arc;

use snout_data::{Behaviour, Name, Release, Schema, Type, Value};
use snout_functions::Environment;
use snout_plan::{self as plan, BagReading, BagUses, Class, ExprKind, Item, Nested, NodeId, SortKey};

use super::{Call, Cast, Expr, ExprOp, GroupRows};
use crate::fault::{Fault, Result};
use crate::hosted::{Callee, HostedCall};

#[derive(Clone, Copy)]
pub(super) struct Lowering<'a> {
    /// The slot of each of the node's scalars.
    pub slots: &'a [usize],
    /// The schema of the row, to name the fields that are cast.
    pub schema: Option<&'a Schema>,
    pub environment: &'a Environment,
    pub release: Release,
    pub statement: NodeId,
    pub bag_uses: &'a BagUses<'a>,
    /// The calls of the user's code that have been lowered so far.
    pub hosted: &'a RefCell<Vec<Arc<HostedCall>>>,
}

impl Lowering<'_> {
    pub(super) fn expression(self, expr: &plan::Expr) -> Result<Expr> {
        let kind = match &expr.kind {
            ExprKind::Constant(value) => ExprOp::Constant(value.clone()),
            ExprKind::Column(index) => ExprOp::Column(*index),
            ExprKind::ColumnsFrom(first) => ExprOp::Rest(*first),
            ExprKind::Local(index) => ExprOp::Local(*index),
            ExprKind::Scalar { relation, column } => ExprOp::Scalar { slot: self.slots[*relation], column: *column },
            ExprKind::Project { of, columns } => match (&of.ty, &columns[..]) {
                (Type::Bag(_), _) => {
                    ExprOp::Project { columns: columns.clone(), empties_null: expr.is_nested_projection() }
                }
                (_, [only]) => ExprOp::Field(*only),
                _ => ExprOp::Fields(columns.clone()),
            },
            ExprKind::Lookup { key, .. } => ExprOp::Lookup(key.clone()),
            ExprKind::Cast(of)
                if let ExprKind::Constant(value) = &of.kind
                    && !of.ty.is_untyped()
                    && !self.zeros_become_false(&expr.ty)
                    && let Ok(value) = snout_data::cast(value, &expr.ty, &self.environment.zone) =>
            {
                return Ok(ExprOp::Constant(value).into());
            }
            ExprKind::Cast(of) => {
                let field = self.column_name(of);
                let (untyped, zeros_become_false) = (of.ty.is_untyped(), self.zeros_become_false(&expr.ty));
                let labelled = if of.ty == expr.ty { None } else { self.doubtful_label(of) };
                ExprOp::Cast(Arc::new(Cast { to: expr.ty.clone(), untyped, zeros_become_false, labelled, field }))
            }
            ExprKind::Negate(_) => ExprOp::Negate,
            ExprKind::Arithmetic { operator, .. } => ExprOp::Arithmetic(*operator),
            ExprKind::Compare { operator, .. } => ExprOp::Compare(*operator),
            ExprKind::Matches { .. } => ExprOp::Matches,
            ExprKind::IsNull(_) => ExprOp::IsNull,
            ExprKind::Not(_) => ExprOp::Not,
            ExprKind::And(_) => ExprOp::And,
            ExprKind::Or(_) => ExprOp::Or,
            ExprKind::Conditional { .. } => ExprOp::Conditional,
            ExprKind::Call(call) => self.call(call, expr),
            ExprKind::Nested(nested) => return self.nested(nested),
            ExprKind::Unchecked(_) => {
                return Err(Fault::unsupported("snout cannot run an expression that it could not check"));
            }
        };
        Ok(kind.of(self.list(expr.operands())?))
    }

    pub(super) fn list<'e>(self, list: impl IntoIterator<Item = &'e plan::Expr>) -> Result<Vec<Expr>> {
        list.into_iter().map(|expr| self.expression(expr)).collect()
    }

    pub(super) fn items(self, items: &[Item]) -> Result<Vec<Expr>> {
        let pads_nulls = self.release.has(Behaviour::FlattenPadsNull) && plan::knows_all_widths(items);
        let mut lowered = Vec::new();
        for item in items {
            let mut value = self.expression(&item.value)?;
            if item.flatten && !value.is_rest() {
                let group_input = self.flattened_group_input(&item.value);
                let null_width = if pads_nulls { item.width.unwrap_or(1) } else { 1 };
                value = ExprOp::Flatten { width: item.width, null_width, group_input }.of([value]);
            }
            lowered.push(value);
        }
        Ok(lowered)
    }

    fn flattened_group_input(self, value: &plan::Expr) -> Option<usize> {
        let BagReading::Flattened(bag) = self.bag_uses.reading_at(self.statement, value)? else { return None };
        let rows = GroupRows::lower(bag, self)?;
        rows.is_row_by_row().then_some(rows.input)
    }

    fn aggregated_group_rows(self, call: &plan::Expr) -> Option<GroupRows> {
        let BagReading::Aggregated(aggregate) = self.bag_uses.reading_at(self.statement, call)? else { return None };
        GroupRows::lower(&aggregate.argument, self)
    }

    /// The type of a column whose values may have another, because an AS does not cast in this release.
    fn doubtful_label(self, value: &plan::Expr) -> Option<Type> {
        let is_simple = !value.ty.is_untyped() && !value.ty.is_complex();
        let is_column = matches!(value.kind, ExprKind::Column(_));
        (is_simple && is_column && !self.release.has(Behaviour::AsCasts)).then(|| value.ty.clone())
    }

    /// Hadoop refuses a lone key of another type than its schema's.
    /// See the conformance case releases/as-over-a-bytearray-then-group-key.
    pub(super) fn with_label_check(self, keys: Vec<Expr>, written: &plan::Expr) -> Vec<Expr> {
        let Some(to) = self.doubtful_label(written) else { return keys };
        let (labelled, field) = (Some(to.clone()), self.column_name(written));
        let check = Cast { to, untyped: false, zeros_become_false: false, labelled, field };
        vec![ExprOp::Cast(Arc::new(check)).of(keys)]
    }

    fn zeros_become_false(self, to: &Type) -> bool {
        let has_boolean = |fields: &Schema| fields.iter().any(|field| self.zeros_become_false(&field.ty));
        self.release.has(Behaviour::ScaledZeroIsZero) && (*to == Type::Boolean || to.fields().is_some_and(has_boolean))
    }

    fn column_name(self, expr: &plan::Expr) -> Option<Name> {
        let ExprKind::Column(index) = expr.kind else { return None };
        self.schema?.get(index)?.name().cloned()
    }

    /// Keys whose number may vary from row to row become one tuple.
    pub(super) fn keys(self, keys: &[plan::Expr]) -> Result<Vec<Expr>> {
        let keys = self.list(keys)?;
        Ok(if keys.iter().any(Expr::is_rest) { vec![ExprOp::Tuple.of(keys)] } else { keys })
    }

    /// The keys, and whether each is descending.
    pub(super) fn sort_keys(self, keys: &[SortKey]) -> Result<(Vec<Expr>, Vec<bool>)> {
        let mut lowered = Vec::new();
        let mut descending = Vec::new();
        for key in keys {
            let value = self.expression(&key.key)?;
            lowered.push(if value.is_rest() { ExprOp::Tuple.of([value]) } else { value });
            descending.push(key.descending);
        }
        Ok((lowered, descending))
    }

    fn call(self, call: &plan::Call, expr: &plan::Expr) -> ExprOp {
        let function = match &call.function {
            // The class that Pig picks for an overloaded function may differ between releases too.
            Class::Bundled(function) => function.in_release(self.release),
            Class::User(name) => return self.hosted(name.clone(), call, &expr.ty),
        };
        let lowered = Call {
            options: call.options.clone(),
            fields: call.fields.clone(),
            constants: constant_arguments(call),
            group_rows: self.aggregated_group_rows(expr).map(Arc::new),
            ..Call::new(function, expr.ty.clone())
        };
        // A body that cannot be made fails the job only once a row reaches it.
        match lowered.body(self.environment) {
            Some(_) => ExprOp::Call(Arc::new(lowered)),
            None => self.hosted(function.class.into(), call, &expr.ty),
        }
    }

    fn hosted(self, name: Name, call: &plan::Call, result: &Type) -> ExprOp {
        let code =
            Callee::Function { options: call.options.clone(), fields: call.fields.clone(), result: result.clone() };
        let hosted = Arc::new(HostedCall::new(name, self.statement, code));
        self.hosted.borrow_mut().push(hosted.clone());
        ExprOp::Hosted(hosted)
    }

    fn nested(self, nested: &Nested) -> Result<Expr> {
        let inside = Lowering { schema: None, ..self };
        let (kind, bag, others) = match nested {
            Nested::Filter { bag, condition } => (ExprOp::Filter, bag, inside.list([condition])?),
            // Pig ignores a comparator here. See the conformance case java-contracts/comparator-in-a-nested-block.
            Nested::Order { bag, keys, .. } => {
                let (keys, descending) = inside.sort_keys(keys)?;
                (ExprOp::Order(descending), bag, keys)
            }
            Nested::Foreach { bag, items } => (ExprOp::Foreach, bag, inside.items(items)?),
            Nested::Distinct(bag) => (ExprOp::Distinct, bag, Vec::new()),
            Nested::Limit { bag, count } => (ExprOp::Limit, bag, self.list([count])?),
            Nested::Cross(bags) => return Ok(ExprOp::Cross.of(self.list(bags)?)),
        };
        Ok(kind.of([self.expression(bag)?].into_iter().chain(others)))
    }
}

/// The value of each argument that is a constant, as far as the arguments can be counted.
fn constant_arguments(call: &plan::Call) -> Vec<Option<Value>> {
    let mut constants = Vec::new();
    for argument in &call.arguments {
        match &argument.kind {
            ExprKind::ColumnsFrom(_) => break,
            ExprKind::Constant(value) => constants.push(Some(value.clone())),
            _ => constants.push(None),
        }
    }
    constants
}
