//! `?:` and CASE, which Pig builds from nested `?:`.

use snout_data::{Field, Type};
use snout_plan::{Expr, ExprForm, ExprKind};
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::coercion::{inner, is_number_or_text, unseen_columns, wider};
use super::expressions::{is_null, null};
use super::{Checker, Scope, Typed, mistake};
use crate::wording::a_type;

impl Checker<'_> {
    pub(super) fn conditional(
        &mut self,
        condition: &ast::Expr,
        then: &ast::Expr,
        otherwise: &ast::Expr,
        range: TextRange,
        scope: &Scope,
    ) -> Typed {
        let condition = self.condition(condition, scope, "`?`", 1047);
        let (then, otherwise) = (self.expr(then, scope), self.expr(otherwise, scope));
        self.choose(vec![(condition, then)], otherwise, range).written_as(ExprForm::Plain)
    }

    pub(super) fn case(
        &mut self,
        subject: Option<&ast::Expr>,
        branches: &[(ast::Expr, ast::Expr)],
        otherwise: Option<&ast::Expr>,
        range: TextRange,
        scope: &Scope,
    ) -> Typed {
        let mut checked = Vec::with_capacity(branches.len());
        let form = if let Some(subject) = subject {
            let mut subject = self.subject(subject, scope);
            for (when, then) in branches {
                checked.push((self.equals_subject(&mut subject, when, scope), self.expr(then, scope)));
            }
            // Pig tries the values from the last to the first. See validators/case-with-repeated-value.
            checked.reverse();
            ExprForm::CaseOfValue
        } else {
            for (when, then) in branches {
                checked.push((self.condition(when, scope, "WHEN", 1047), self.expr(then, scope)));
            }
            ExprForm::Case
        };
        let otherwise = match otherwise {
            Some(otherwise) => self.expr(otherwise, scope),
            None => null(range),
        };
        self.choose(checked, otherwise, range).written_as(form)
    }

    /// Pig decides the type from the last branch backwards, and casts all that follows a branch at once.
    /// See the conformance case expressions/case-and-bincond-widen-their-branches.
    fn choose(&mut self, branches: Vec<(Expr, Typed)>, otherwise: Typed, range: TextRange) -> Typed {
        let early = match branches.first() {
            Some((_, then)) => then.early_type().clone(),
            None => otherwise.early_type().clone(),
        };
        let mut rest = LaterBranches::only(otherwise);
        for (condition, then) in branches.into_iter().rev() {
            let ty = self.type_with_branch(&then, &rest, range);
            if !rest.result.ty.same_kind(&ty) && ty.unseen_cause().is_none() {
                rest = LaterBranches::only(rest.into_value(range).cast(&ty));
            }
            rest.result = then.field().with_type(ty.clone());
            rest.first_value = then.expr.range;
            rest.reversed.push((condition, then.cast(&ty).expr));
        }
        rest.into_value(range).with_early_type(early)
    }

    /// The type that a branch and those after it have in common. If they have none, that is reported.
    fn type_with_branch(&mut self, then: &Typed, rest: &LaterBranches, at: TextRange) -> Type {
        let rest_is_null = rest.reversed.is_empty() && is_null(&rest.otherwise);
        let pig_error = match branch_type(then.ty(), is_null(then), &rest.result.ty, rest_is_null) {
            Ok(ty) => return ty,
            Err(pig_error) => pig_error,
        };
        let message = format!(
            "the branches must have one type, but {} and {} is {}",
            self.is_a(then),
            self.quote(rest.first_value),
            a_type(&rest.result.ty)
        );
        self.fault(Diagnostic::error(Code::TypeMismatch, at, message).pig_error(pig_error));
        Type::Unseen(mistake())
    }
}

/// The end of a conditional, which grows towards the front.
struct LaterBranches {
    /// The conditions and their values, from the last to the first.
    reversed: Vec<(Expr, Expr)>,
    otherwise: Typed,
    /// The name of the first value, and the type of all values.
    result: Field,
    first_value: TextRange,
}

impl LaterBranches {
    fn only(otherwise: Typed) -> LaterBranches {
        LaterBranches { reversed: Vec::new(), result: otherwise.field(), first_value: otherwise.expr.range, otherwise }
    }

    fn into_value(self, range: TextRange) -> Typed {
        if self.reversed.is_empty() {
            return self.otherwise;
        }
        let branches = self.reversed.into_iter().rev().collect();
        let kind = ExprKind::Conditional { branches, otherwise: Box::new(self.otherwise.expr) };
        Typed::new(kind, self.result, range).written_as(ExprForm::RestOfCase)
    }
}

/// The type of a choice between two values, or Pig's error number. See Pig's class TypeCheckingExpVisitor.
fn branch_type(then: &Type, then_is_null: bool, rest: &Type, rest_is_null: bool) -> Result<Type, u16> {
    let ty = match (then, rest) {
        (Type::Unseen(cause) | Type::UnseenColumns(cause), _) => return Ok(Type::Unseen(cause.clone())),
        // Only a number or a bytearray takes its type from the other branch.
        (_, Type::Unseen(cause) | Type::UnseenColumns(cause)) if then.is_number() || *then == Type::Bytearray => {
            return Ok(Type::Unseen(cause.clone()));
        }
        _ if rest.unseen_cause().is_some() => then,
        _ if then.is_number() && rest.is_number() => wider(then, rest).unwrap_or(then),
        (Type::Bytearray | Type::DateTime, Type::DateTime) => rest,
        (_, Type::DateTime) => return Err(1052),
        (Type::Bytearray, other) | (other, Type::Bytearray) if is_number_or_text(other) => other,
        _ if then_is_null => rest,
        _ if rest_is_null => then,
        _ if !then.same_kind(rest) => return Err(1050),
        _ => match (inner(then), inner(rest)) {
            (Some(left), Some(right))
                if left.len() != right.len() && unseen_columns(left).or(unseen_columns(right)).is_none() =>
            {
                return Err(1048);
            }
            _ => then,
        },
    };
    Ok(ty.clone())
}
