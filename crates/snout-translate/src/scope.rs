//! What the columns, nested aliases and scalars in an expression stand for.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use snout_data::Type;
use snout_plan::{Expr, ExprKind, NodeId, Operator};

use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::{Py, Statement, f, pig};
use crate::relation::{Aggregates, Relation, Row};
use crate::variables::Kind;
use crate::{Blocker, expression, nested};

#[derive(Clone)]
pub(crate) struct Scope {
    /// The node that has the expressions.
    pub node: NodeId,
    pub row: Row,
    aggregates: Aggregates,
    /// The variable of each nested alias that has been translated.
    locals: Rc<RefCell<FxHashMap<usize, Py>>>,
    /// Inside a nested operator, the scope of the FOREACH's own row.
    outermost: Option<Rc<Scope>>,
    /// How many lambdas enclose the code.
    depth: usize,
}

impl Scope {
    /// The scope of a node's expressions over one of its inputs.
    pub(crate) fn new(node: NodeId, input: &Relation) -> Scope {
        let (row, aggregates) = (input.row.clone(), input.aggregates.clone());
        Scope { node, row, aggregates, locals: Rc::default(), outermost: None, depth: 0 }
    }

    /// The scope of a nested operator's expressions, where they are computed over the rows of a DataFrame.
    pub(crate) fn over(&self, row: Row) -> Scope {
        let outermost = self.outermost.clone().unwrap_or_else(|| Rc::new(self.clone()));
        Scope { row, outermost: Some(outermost), ..self.clone() }
    }

    /// The parameter of a lambda over a bag's tuples, and the scope of its body.
    pub(crate) fn inside(&self, bag: &Type) -> (String, Scope) {
        let parameter = self.parameter(0);
        let scope = self.over(Row::of_tuple(&Py::name(&parameter), bag));
        (parameter, Scope { depth: self.depth + 1, ..scope })
    }

    /// The name for the parameter of a lambda that is this many levels further in.
    pub(crate) fn parameter(&self, levels: usize) -> String {
        match self.depth + levels {
            0 => "t".to_owned(),
            depth => format!("t{}", depth + 1),
        }
    }

    /// The tuple that a FLATTEN of this bag gives, if the rows have been joined with the bag's already.
    pub(crate) fn flattened(&self, bag: &Expr) -> Option<&Row> {
        self.aggregates.flattened(bag)
    }

    pub(crate) fn is_in_lambda(&self) -> bool {
        self.depth > 0
    }

    pub(crate) fn is_outermost(&self) -> bool {
        self.outermost.is_none()
    }

    /// The code for an expression that depends on where it stands. `expression::translate` asks this first, for
    /// every expression. It answers for each `Column`, `Local`, `Scalar` and `Nested`, and for the aggregates of a GROUP.
    /// For `ColumnsFrom` it gives an array of text.
    ///
    /// Expressions are recognised by their addresses, so they must be borrowed from the plan.
    pub(crate) fn resolve(&self, cx: &mut Context<'_>, expr: &Expr) -> Result<Option<Py>> {
        if let Some(code) = self.aggregates.get(expr) {
            return Ok(Some(code.clone()));
        }
        Ok(Some(match &expr.kind {
            ExprKind::Column(index) => self.row.column(*index),
            ExprKind::ColumnsFrom(first) => self.columns_from(*first).map_err(|refusal| refusal.at(expr.range))?,
            ExprKind::Local(index) => self.local(cx, *index)?,
            ExprKind::Scalar { relation, column } => cx.scalars[&cx.plan[self.node].scalars[*relation]].column(*column),
            ExprKind::Nested(operator) => nested::translate(cx, self, expr, operator)?,
            ExprKind::Project { of, columns } => return Ok(self.part_of_key(of, columns)),
            ExprKind::Call(call) => {
                nested::warn_of_order(cx, self, expr, call);
                return Ok(None);
            }
            _ => return Ok(None),
        }))
    }

    fn columns_from(&self, first: usize) -> Result<Py> {
        match &self.row {
            Row::Texts(texts) if first == 0 => Ok(texts.clone()),
            Row::Texts(texts) => Ok(pig("fields_from", [texts.clone(), Py::int(first)])),
            Row::Columns(_) => Err(Refusal::of(Blocker::Feature("an open range of typed columns"))),
        }
    }

    /// `group.city`, where the parts of the key are columns of their own.
    fn part_of_key(&self, of: &Expr, columns: &[usize]) -> Option<Py> {
        let (ExprKind::Column(index), Type::Tuple(_), [part]) = (&of.kind, &of.ty, columns) else { return None };
        let key = self.row.column(*index);
        key.arguments_of_f("struct")?;
        Some(Row::of_tuple(&key, &of.ty).column(*part))
    }

    /// Gives a nested alias a variable of its own when it is first read.
    fn local(&self, cx: &mut Context<'_>, index: usize) -> Result<Py> {
        if let Some(code) = self.locals.borrow().get(&index) {
            return Ok(code.clone());
        }
        let node = &cx.plan[self.node];
        let Operator::Foreach(foreach) = &*node.operator else { unreachable!("only a FOREACH has nested aliases") };
        let mut code = expression::translate(cx, self.outermost.as_deref().unwrap_or(self), &foreach.locals[index])?;
        if code.column_name().is_none() && !matches!(code, Py::Name(_)) {
            let alias = node.written.nested_aliases.get(index).map_or("nested", |alias| alias);
            let variable = cx.variable(alias, Kind::Column);
            cx.emit(Statement::assign(&variable, code));
            code = Py::name(variable);
        }
        self.locals.borrow_mut().insert(index, code.clone());
        Ok(code)
    }
}

/// `F.transform(array, lambda parameter: body)`.
pub(crate) fn transform(array: Py, parameter: &str, body: Py) -> Py {
    f("transform", [array.or_name(), Py::lambda(&[parameter], body)])
}
