//! `?:` and CASE, which Pig builds from nested `?:`.

use snout_data::{Field, Type};
use snout_plan::{Expr, ExprForm, ExprKind};
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::coercion::{inner, unseen_columns, wider};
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
        let mut subject = subject.map(|subject| self.subject(subject, scope));
        let mut checked = Vec::with_capacity(branches.len());
        for (when, then) in branches {
            let condition = match &mut subject {
                Some(subject) => self.equals_subject(subject, when, scope),
                None => self.condition(when, scope, "WHEN", 1047),
            };
            checked.push((condition, self.expr(then, scope)));
        }
        if subject.is_some() {
            // Pig tries the values from the last to the first.
            checked.reverse();
        }
        let otherwise = otherwise.map_or_else(|| null(range), |otherwise| self.expr(otherwise, scope));
        let form = if subject.is_some() { ExprForm::CaseOfValue } else { ExprForm::Case };
        self.choose(checked, otherwise, range).written_as(form)
    }

    /// Pig settles the type from the last branch backwards, and casts all that follows a branch at once.
    fn choose(&mut self, branches: Vec<(Expr, Typed)>, mut otherwise: Typed, range: TextRange) -> Typed {
        let early = branches.first().map_or(&otherwise, |(_, then)| then).early_type().clone();
        let mut reversed: Vec<(Expr, Expr)> = Vec::new();
        let (mut result, mut result_range) = (otherwise.field(), otherwise.expr.range);
        let assemble = |reversed: Vec<(Expr, Expr)>, otherwise: Typed, result: Field| {
            if reversed.is_empty() {
                return otherwise;
            }
            let branches = reversed.into_iter().rev().collect();
            Typed::new(ExprKind::Conditional { branches, otherwise: Box::new(otherwise.expr) }, result, range)
                .written_as(ExprForm::RestOfCase)
        };
        for (condition, then) in branches.into_iter().rev() {
            let rest_is_null = reversed.is_empty() && is_null(&otherwise);
            let ty = branch_type(then.ty(), is_null(&then), &result.ty, rest_is_null).unwrap_or_else(|pig_error| {
                let message = format!(
                    "the branches must have one type, but {} and {} is {}",
                    self.is_a(&then),
                    self.quote(result_range),
                    a_type(&result.ty)
                );
                self.fault(Diagnostic::error(Code::TypeMismatch, range, message).pig_error(pig_error));
                Type::Unseen(mistake())
            });
            if !result.ty.same_kind(&ty) && ty.unseen_cause().is_none() {
                otherwise = assemble(std::mem::take(&mut reversed), otherwise, result).cast(&ty);
            }
            (result, result_range) = (then.field().with_type(ty.clone()), then.expr.range);
            reversed.push((condition, then.cast(&ty).expr));
        }
        assemble(reversed, otherwise, result).with_early_type(early)
    }
}

/// The type of a choice between two values, or Pig's error number.
fn branch_type(then: &Type, then_is_null: bool, rest: &Type, rest_is_null: bool) -> Result<Type, u16> {
    let is_plain = |ty: &Type| ty.is_number() || *ty == Type::Chararray;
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
        (Type::Bytearray, other) | (other, Type::Bytearray) if is_plain(other) => other,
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
