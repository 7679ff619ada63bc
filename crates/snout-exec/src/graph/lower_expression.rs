//! Turns the checker's expressions into the executor's, and refuses those that cannot be run.

use std::cell::RefCell;
use std::sync::Arc;

use snout_data::{Name, Schema, Type};
use snout_functions::Environment;
use snout_plan::{self as plan, Class, ExprKind, Item, Nested, NodeId, SortKey};

use super::{Call, Cast, Expr, Kind};
use crate::fault::{Fault, Result};
use crate::hosted::{Callee, HostedCall};

#[derive(Clone, Copy)]
pub(super) struct Lowering<'a> {
    /// The slot of each of the node's scalars.
    pub slots: &'a [usize],
    /// The schema of the row, to name the fields that are cast.
    pub schema: Option<&'a Schema>,
    pub environment: &'a Environment,
    pub statement: NodeId,
    /// The calls of the user's code that have been met.
    pub hosted: &'a RefCell<Vec<Arc<HostedCall>>>,
}

impl Lowering<'_> {
    pub(super) fn expression(self, expr: &plan::Expr) -> Result<Expr> {
        let kind = match &expr.kind {
            ExprKind::Constant(value) => Kind::Constant(value.clone()),
            ExprKind::Column(index) => Kind::Column(*index),
            ExprKind::ColumnsFrom(first) => Kind::Rest(*first),
            ExprKind::Local(index) => Kind::Local(*index),
            ExprKind::Scalar { relation, column } => Kind::Scalar { slot: self.slots[*relation], column: *column },
            ExprKind::Project { of, columns } => match (&of.ty, &columns[..]) {
                (Type::Bag(_), _) => Kind::Project(columns.clone()),
                (_, [only]) => Kind::Field(*only),
                _ => Kind::Fields(columns.clone()),
            },
            ExprKind::Lookup { key, .. } => Kind::Lookup(key.clone()),
            ExprKind::Cast(of)
                if let ExprKind::Constant(value) = &of.kind
                    && !of.ty.is_untyped()
                    && let Ok(value) = snout_data::cast(value, &expr.ty, &self.environment.zone) =>
            {
                return Ok(Kind::Constant(value).into());
            }
            ExprKind::Cast(of) => {
                let field = match of.kind {
                    ExprKind::Column(index) => self.schema.and_then(|schema| schema.get(index)?.name().cloned()),
                    _ => None,
                };
                Kind::Cast(Arc::new(Cast { to: expr.ty.clone(), untyped: of.ty.is_untyped(), field }))
            }
            ExprKind::Negate(_) => Kind::Negate,
            ExprKind::Arithmetic { operator, .. } => Kind::Arithmetic(*operator),
            ExprKind::Compare { operator, .. } => Kind::Compare(*operator),
            ExprKind::Matches { .. } => Kind::Matches,
            ExprKind::IsNull(_) => Kind::IsNull,
            ExprKind::Not(_) => Kind::Not,
            ExprKind::And(_) => Kind::And,
            ExprKind::Or(_) => Kind::Or,
            ExprKind::Conditional { .. } => Kind::Conditional,
            ExprKind::Call(call) => self.call(call, &expr.ty),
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
        let lower = |item: &Item| {
            let value = self.expression(&item.value)?;
            Ok(if item.flatten && !is_rest(&value) { Kind::Flatten { width: item.width }.of([value]) } else { value })
        };
        items.iter().map(lower).collect()
    }

    /// Keys of unknown number become one tuple.
    pub(super) fn keys(self, keys: &[plan::Expr]) -> Result<Vec<Expr>> {
        let keys = self.list(keys)?;
        Ok(if keys.iter().any(is_rest) { vec![Kind::Tuple.of(keys)] } else { keys })
    }

    /// The keys, and whether each is descending.
    pub(super) fn sort_keys(self, keys: &[SortKey]) -> Result<(Vec<Expr>, Vec<bool>)> {
        let lowered = self.list(keys.iter().map(|key| &key.key))?;
        let single = lowered.into_iter().map(|key| if is_rest(&key) { Kind::Tuple.of([key]) } else { key });
        Ok((single.collect(), keys.iter().map(|key| key.descending).collect()))
    }

    fn call(self, call: &plan::Call, result: &Type) -> Kind {
        let function = match &call.function {
            Class::Bundled(function) => *function,
            Class::User(name) => return self.hosted(name.clone(), call, result),
        };
        let counted = call.arguments.iter().take_while(|argument| !matches!(argument.kind, ExprKind::ColumnsFrom(_)));
        let constants = counted.map(|argument| match &argument.kind {
            ExprKind::Constant(value) => Some(value.clone()),
            _ => None,
        });
        let (options, fields) = (call.options.clone(), call.fields.clone());
        let own = Call {
            function,
            options,
            fields,
            constants: constants.collect(),
            result: result.clone(),
            adds_backwards: false,
        };
        // A body that cannot be made fails the job only once a row reaches it.
        match own.body(self.environment) {
            Some(_) => Kind::Call(Arc::new(own)),
            None => self.hosted(function.class.into(), call, result),
        }
    }

    fn hosted(self, name: Name, call: &plan::Call, result: &Type) -> Kind {
        let code =
            Callee::Function { options: call.options.clone(), fields: call.fields.clone(), result: result.clone() };
        let hosted = Arc::new(HostedCall::new(name, self.statement, code));
        self.hosted.borrow_mut().push(hosted.clone());
        Kind::Hosted(hosted)
    }

    fn nested(self, nested: &Nested) -> Result<Expr> {
        let inside = Lowering { schema: None, ..self };
        let (kind, bag, others) = match nested {
            Nested::Filter { bag, condition } => (Kind::Filter, bag, inside.list([condition])?),
            // Pig ignores a comparator here. See the conformance case comparator-in-a-nested-block.
            Nested::Order { bag, keys, .. } => {
                let (keys, descending) = inside.sort_keys(keys)?;
                (Kind::Order(descending), bag, keys)
            }
            Nested::Foreach { bag, items } => (Kind::Foreach, bag, inside.items(items)?),
            Nested::Distinct(bag) => (Kind::Distinct, bag, Vec::new()),
            Nested::Limit { bag, count } => (Kind::Limit, bag, self.list([count])?),
            Nested::Cross(bags) => return Ok(Kind::Cross.of(self.list(bags)?)),
        };
        Ok(kind.of([self.expression(bag)?].into_iter().chain(others)))
    }
}

fn is_rest(expr: &Expr) -> bool {
    matches!(expr.kind, Kind::Rest(_))
}
