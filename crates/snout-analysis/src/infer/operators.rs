//! Arithmetic, comparison and MATCHES.

use snout_data::{Arithmetic, Comparison, Type, Value};
use snout_plan::{ExprForm, ExprKind};
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::coercion::{shapeless, wider};
use super::expressions::boolean;
use super::{Checker, Scope, Typed, mistake};
use crate::wording::a_type;

impl Checker<'_> {
    pub(super) fn arithmetic(&mut self, operator: Arithmetic, left: Typed, right: Typed, range: TextRange) -> Typed {
        let Some(ty) = arithmetic_type(operator, left.ty(), right.ty()) else {
            let (left_type, right_type) = (a_type(left.ty()), a_type(right.ty()));
            let message = match operator {
                Arithmetic::Add => format!("cannot add {left_type} and {right_type}"),
                Arithmetic::Subtract => format!("cannot subtract {right_type} from {left_type}"),
                Arithmetic::Multiply => format!("cannot multiply {left_type} by {right_type}"),
                Arithmetic::Divide => format!("cannot divide {left_type} by {right_type}"),
                Arithmetic::Remainder => format!("`%` needs whole numbers, not {left_type} and {right_type}"),
            };
            let mut diagnostic = self.mismatch(message, &left, &right, range);
            if operator == Arithmetic::Add && [left.ty(), right.ty()] == [&Type::Chararray; 2] {
                diagnostic = diagnostic.note("CONCAT joins text");
            }
            self.fault(diagnostic);
            return Typed::unnamed(ExprKind::unchecked(mistake()), Type::Unseen(mistake()), range);
        };
        let early = left.early_type().clone();
        let (left, right) = (Box::new(left.cast(&ty).expr), Box::new(right.cast(&ty).expr));
        Typed::unnamed(ExprKind::Arithmetic { operator, left, right }, ty, range).with_early_type(early)
    }

    pub(super) fn negate(&mut self, of: &ast::Expr, range: TextRange, scope: &Scope) -> Typed {
        let mut of = self.expr(of, scope);
        if *of.ty() == Type::Bytearray {
            of = of.cast(&Type::Double);
        }
        let (mut ty, early) = (of.ty().clone(), of.early_type().clone());
        if !ty.is_number() && ty.unseen_cause().is_none() {
            let message = format!("`-` needs a number, but {}", self.is_a(&of));
            self.fault(Diagnostic::error(Code::TypeMismatch, range, message).pig_error(1041));
            ty = Type::Unseen(mistake());
        }
        Typed::unnamed(ExprKind::Negate(Box::new(of.expr)), ty, range).with_early_type(early)
    }

    pub(super) fn compare(&mut self, operator: Comparison, left: Typed, right: Typed, range: TextRange) -> Typed {
        let is_equality = matches!(operator, Comparison::Equal | Comparison::NotEqual);
        let Some(ty) = comparison_type(left.ty(), right.ty(), is_equality) else {
            let message = if comparison_type(left.ty(), right.ty(), true).is_some() {
                format!("{}s have no order, so only `==` and `!=` can compare them", left.ty().keyword())
            } else {
                format!("cannot compare {} with {}", a_type(left.ty()), a_type(right.ty()))
            };
            let mut diagnostic = self.mismatch(message, &left, &right, range);
            diagnostic = self.with_literal_fix(diagnostic, &right, left.ty());
            diagnostic = self.with_literal_fix(diagnostic, &left, right.ty());
            self.fault(diagnostic);
            return boolean(ExprKind::unchecked(mistake()), range);
        };
        let (left, right) = (Box::new(left.cast_to_kind_of(&ty).expr), Box::new(right.cast_to_kind_of(&ty).expr));
        boolean(ExprKind::Compare { operator, left, right }, range)
    }

    pub(super) fn is_in(&mut self, of: &ast::Expr, options: &[ast::Expr], range: TextRange, scope: &Scope) -> Typed {
        let mut subject = self.subject(of, scope);
        let tests = options.iter().map(|option| self.equals_subject(&mut subject, option, scope)).collect();
        boolean(ExprKind::Or(tests), range).written_as(ExprForm::In)
    }

    pub(super) fn subject(&mut self, subject: &ast::Expr, scope: &Scope) -> Subject {
        let before = self.parts;
        let value = self.expr(subject, scope);
        Subject { value, parts: self.parts - before }
    }

    pub(super) fn equals_subject(&mut self, subject: &mut Subject, to: &ast::Expr, scope: &Scope) -> snout_plan::Expr {
        let to = self.expr(to, scope);
        let at = to.expr.range;
        if !self.spend(subject.parts, at) {
            return Typed::mistake(at).expr;
        }
        let test = self.compare(Comparison::Equal, subject.value.clone(), to, at).expr;
        if test.kind.is_unchecked() {
            // The other options are most likely wrong in the same way.
            subject.value = Typed::mistake(subject.value.expr.range);
        }
        test
    }

    pub(super) fn matches(&mut self, text: &ast::Expr, pattern: &ast::Expr, range: TextRange, scope: &Scope) -> Typed {
        let (text, pattern) = (self.expr(text, scope), self.expr(pattern, scope));
        if !may_be_text(text.ty()) || !may_be_text(pattern.ty()) {
            let wrong = if may_be_text(text.ty()) { &pattern } else { &text };
            let at = wrong.expr.range;
            let message = format!("MATCHES needs text on both sides, but {}", self.is_a(wrong));
            let mut diagnostic = Diagnostic::error(Code::TypeMismatch, at, message).pig_error(1037);
            if wrong.ty().is_number() && matches!(wrong.expr.kind, ExprKind::Column(_)) {
                diagnostic = diagnostic.fix("cast it to chararray", TextRange::empty(at.start()), "(chararray)");
            }
            self.fault(diagnostic);
        }
        let text = Box::new(text.cast(&Type::Chararray).expr);
        let pattern = Box::new(pattern.cast(&Type::Chararray).expr);
        boolean(ExprKind::Matches { text, pattern }, range)
    }

    fn mismatch(&self, message: String, left: &Typed, right: &Typed, at: TextRange) -> Diagnostic<TextRange> {
        let mut diagnostic = Diagnostic::error(Code::TypeMismatch, at, message).pig_error(1039);
        if matches!(left.ty(), Type::Bag(_)) || matches!(right.ty(), Type::Bag(_)) {
            let note = "a bag holds many rows: aggregate it, FLATTEN it, or do this before grouping";
            diagnostic = diagnostic.note(note);
        }
        // See the conformance case schemas/foreach-parenthesised-constant-is-a-tuple.
        for side in [left, right] {
            if let ExprKind::Constant(Value::Tuple(items)) = &side.expr.kind
                && items.len() == 1
                && let Some(opened) = self.text[side.expr.range].strip_prefix('(')
                && let Some(bare) = opened.strip_suffix(')')
            {
                diagnostic = diagnostic.note("one constant in parentheses is a tuple");
                diagnostic = diagnostic.fix("remove the parentheses", side.expr.range, bare);
            }
        }
        diagnostic
    }

    /// Offers to add or remove the quotes of a literal that stands beside a value of type `other`.
    fn with_literal_fix(&self, diagnostic: Diagnostic<TextRange>, side: &Typed, other: &Type) -> Diagnostic<TextRange> {
        let at = side.expr.range;
        let written = &self.text[at];
        let meant = match &side.expr.kind {
            ExprKind::Constant(Value::Chararray(_)) if !written.starts_with('\'') => return diagnostic,
            ExprKind::Constant(Value::Chararray(text)) if other.is_number() && text.parse::<i32>().is_ok() => {
                String::from(&**text)
            }
            ExprKind::Constant(Value::Chararray(_)) if *other == Type::DateTime => format!("ToDate({written})"),
            ExprKind::Constant(Value::Int(number)) if *other == Type::Chararray => format!("'{number}'"),
            _ => return diagnostic,
        };
        diagnostic.fix(format!("write `{meant}`"), at, meant)
    }
}

/// A value that IN or CASE compares with many others.
pub(super) struct Subject {
    value: Typed,
    /// How much of the statement's limit each copy of the value spends.
    parts: usize,
}

fn may_be_text(ty: &Type) -> bool {
    matches!(ty, Type::Chararray | Type::Bytearray) || ty.unseen_cause().is_some()
}

fn is_whole(ty: &Type) -> bool {
    matches!(ty, Type::Int | Type::Long | Type::BigInteger)
}

/// The type to which both operands are cast. See Pig's class TypeCheckingExpVisitor, and the conformance case
/// expressions/bytearray-with-bytearray-is-double.
fn arithmetic_type(operator: Arithmetic, left: &Type, right: &Type) -> Option<Type> {
    if let Some(cause) = left.unseen_cause().or(right.unseen_cause()) {
        return Some(Type::Unseen(cause.clone()));
    }
    if operator == Arithmetic::Remainder && !(is_whole(right) && (is_whole(left) || *left == Type::Bytearray)) {
        return None;
    }
    match (left, right) {
        (Type::Bytearray, Type::Bytearray) => Some(Type::Double),
        (Type::Bytearray, number) | (number, Type::Bytearray) if number.is_number() => Some(number.clone()),
        _ => wider(left, right).cloned(),
    }
}

/// The type to which both sides are cast, if they can be compared. See Pig's class TypeCheckingExpVisitor.
pub(super) fn comparison_type(left: &Type, right: &Type, is_equality: bool) -> Option<Type> {
    if let Some(cause) = left.unseen_cause().or(right.unseen_cause()) {
        return Some(Type::Unseen(cause.clone()));
    }
    let (ty, is_cast) = match (left, right) {
        (Type::Bytearray, other) | (other, Type::Bytearray) => (other, true),
        _ if left.same_kind(right) => (left, false),
        _ => (wider(left, right)?, true),
    };
    let comparable = match ty {
        Type::Bag(_) | Type::Unset => false,
        Type::Tuple(_) | Type::Map(_) => is_equality,
        Type::Boolean => is_equality || is_cast,
        _ => true,
    };
    if comparable { Some(shapeless(ty)) } else { None }
}
