//! What becomes of a column that misses the cast of its AS. Pig checks the types afterwards, so it treats the column as
//! one of the old type, and its implicit casts often give the same result.

use snout_analysis::Analysis;
use snout_data::Type;
use snout_plan::{Expr, ExprForm, ExprKind, NodeId, Operator};

use super::decided::reached_operands;
use super::usage::{columns_read, columns_read_through};

pub(super) struct MissedCast<'a> {
    pub from: &'a Type,
    pub to: &'a Type,
    /// Whether the other columns have the types that the script declares.
    pub is_alone: bool,
}

impl MissedCast<'_> {
    /// Whether Pig makes this cast by itself where the two types meet.
    pub(super) fn widens(&self) -> bool {
        *self.from == Type::Bytearray || self.from.is_number() && self.from.numeric_rank() < self.to.numeric_rank()
    }

    fn keeps_number(&self) -> bool {
        matches!((self.from, self.to), (Type::Int, Type::Long) | (Type::Int | Type::Float, Type::Double))
    }

    /// The columns into which a reader copies the column. `None` if its other uses there may depend on the type.
    pub(super) fn copies_in(
        &self,
        analysis: &Analysis,
        reader: NodeId,
        source: NodeId,
        column: usize,
    ) -> Option<Vec<usize>> {
        if analysis.schema(source).is_none() || analysis.scalars(reader).any(|scalar| scalar == source) {
            return None;
        }
        let (mut copies, mut uses, mut locals) = (Vec::new(), Vec::new(), &[][..]);
        match analysis.operator(reader)? {
            Operator::Filter(condition) => {
                copies.push(column);
                uses.push(condition);
            }
            Operator::Foreach(foreach) => {
                locals = &foreach.locals[..];
                for (index, item) in foreach.items.iter().enumerate() {
                    if item.value.kind == ExprKind::Column(column) && !item.flatten {
                        copies.push(*analysis.item_positions(reader).get(index)?);
                    } else {
                        uses.push(&item.value);
                    }
                }
            }
            _ => return None,
        }
        let affected = columns_read_through(uses, locals, |expr| {
            let mut operands = reached_operands(expr, None);
            operands.retain(|operand| {
                operand.kind != ExprKind::Column(column) || !self.is_harmless_in(expr, column, locals)
            });
            operands
        })?;
        (!affected.contains(&column)).then_some(copies)
    }

    /// Whether an expression that has the column as an operand gives the same value without the cast.
    fn is_harmless_in(&self, expr: &Expr, column: usize, locals: &[Expr]) -> bool {
        let is_text = (self.from, self.to) == (&Type::Bytearray, &Type::Chararray);
        match &expr.kind {
            ExprKind::IsNull(_) => is_text || self.from.is_number() && self.widens(),
            ExprKind::Matches { .. } => is_text,
            ExprKind::Cast(_) => expr.ty == *self.to || self.keeps_number() && is_plain_number(&expr.ty),
            ExprKind::Compare { left, right, .. } | ExprKind::Arithmetic { left, right, .. } => {
                let other = if left.kind == ExprKind::Column(column) { right } else { left };
                let Some(read) = columns_read(vec![&**other], locals) else { return false };
                if !(read.is_empty() || self.is_alone && !read.contains(&column)) {
                    return false;
                }
                let is_exact_test = matches!(expr.kind, ExprKind::Compare { .. }) && self.keeps_number();
                match own_type(other) {
                    ty if ty == self.to => self.widens() && !ty.is_complex(),
                    Type::Long => is_exact_test && *self.from == Type::Int,
                    ty => is_exact_test && ty == self.from,
                }
            }
            _ => false,
        }
    }
}

fn is_plain_number(ty: &Type) -> bool {
    matches!(ty, Type::Int | Type::Long | Type::Float | Type::Double)
}

fn own_type(expr: &Expr) -> &Type {
    match (&expr.kind, expr.form) {
        (ExprKind::Cast(of), ExprForm::ImplicitCast) => &of.ty,
        _ => &expr.ty,
    }
}
