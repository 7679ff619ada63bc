//! Types an expression, and makes its implicit casts explicit.

use snout_data::{Field, Type, Value};
use snout_plan::{Expr, ExprForm, ExprKind};
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::coercion::castable;
use super::{Checker, Scope, Typed};
use crate::wording::a_type;

impl Checker<'_> {
    pub(super) fn expr(&mut self, expr: &ast::Expr, scope: &Scope) -> Typed {
        let range = expr.range;
        if !self.spend(1, range) {
            return Typed::mistake(range);
        }
        match &expr.kind {
            ast::ExprKind::Constant(constant) => self.constant(constant, range),
            ast::ExprKind::Column(column) => self.column(column, scope),
            ast::ExprKind::Star | ast::ExprKind::Range { .. } => {
                self.construct(ast::Collection::Tuple, std::slice::from_ref(expr), range, scope)
            }
            ast::ExprKind::Project { of, fields } => self.project(of, fields, range, scope),
            ast::ExprKind::Lookup { of, key } => self.lookup(of, key.as_ref(), range, scope),
            ast::ExprKind::Cast { to, of } => self.written_cast(to, of, range, scope),
            ast::ExprKind::Negate(of) => self.negate(of, range, scope),
            ast::ExprKind::Arithmetic { operator, left, right } => {
                let (left, right) = (self.expr(left, scope), self.expr(right, scope));
                self.arithmetic(*operator, left, right, range)
            }
            ast::ExprKind::Compare { operator, left, right } => {
                let (left, right) = (self.expr(left, scope), self.expr(right, scope));
                self.compare(*operator, left, right, range)
            }
            ast::ExprKind::Matches { text, pattern } => self.matches(text, pattern, range, scope),
            ast::ExprKind::IsNull { of, negated } => {
                let is_null = boolean(ExprKind::IsNull(Box::new(self.expr(of, scope).expr)), range);
                if *negated {
                    boolean(ExprKind::Not(Box::new(is_null.expr)), range).written_as(ExprForm::IsNotNull)
                } else {
                    is_null
                }
            }
            ast::ExprKind::In { of, options } => self.is_in(of, options, range, scope),
            ast::ExprKind::Not(of) => boolean(ExprKind::Not(Box::new(self.operand(of, scope, "NOT", 1042))), range),
            ast::ExprKind::And(all) => boolean(ExprKind::And(self.operands(all, scope, "AND")), range),
            ast::ExprKind::Or(any) => boolean(ExprKind::Or(self.operands(any, scope, "OR")), range),
            ast::ExprKind::Conditional { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise, range, scope)
            }
            ast::ExprKind::Case { subject, branches, otherwise } => {
                self.case(subject.as_deref(), branches, otherwise.as_deref(), range, scope)
            }
            ast::ExprKind::Call { name, arguments } => self.call(name, arguments, range, scope),
            ast::ExprKind::Construct { kind, items } => self.construct(*kind, items, range, scope),
            ast::ExprKind::Invoke { receiver, method, arguments } => {
                self.invoke(receiver.as_deref(), method, arguments, range, scope)
            }
            ast::ExprKind::Placeholder(name) => Typed::unchecked(self.inputs.placeholder(name), range),
        }
    }

    /// Checks an expression that must be a boolean. `construct` is the keyword that messages name.
    pub(super) fn condition(&mut self, condition: &ast::Expr, scope: &Scope, construct: &str, pig_error: u16) -> Expr {
        let condition = self.expr(condition, scope);
        self.require_boolean(condition, construct, pig_error)
    }

    fn operands(&mut self, operands: &[ast::Expr], scope: &Scope, construct: &str) -> Vec<Expr> {
        operands.iter().map(|operand| self.operand(operand, scope, construct, 1038)).collect()
    }

    /// An operand of NOT, AND or OR, where `null` counts as a boolean.
    fn operand(&mut self, operand: &ast::Expr, scope: &Scope, construct: &str, pig_error: u16) -> Expr {
        let operand = self.expr(operand, scope);
        let operand = if is_null(&operand) { operand.cast(&Type::Boolean) } else { operand };
        self.require_boolean(operand, construct, pig_error)
    }

    fn require_boolean(&mut self, condition: Typed, construct: &str, pig_error: u16) -> Expr {
        if *condition.ty() != Type::Boolean && condition.ty().unseen_cause().is_none() {
            let at = condition.expr.range;
            let message = format!("{construct} needs a condition, but {}", self.is_a(&condition));
            let note = "compare it with something, or test it with IS NOT NULL";
            self.fault(Diagnostic::error(Code::NotACondition, at, message).note(note).pig_error(pig_error));
        }
        condition.expr
    }

    /// A cast keeps the name of its operand. See the conformance case schemas/foreach-cast-keeps-name.
    fn written_cast(&mut self, to: &ast::TypeName, of: &ast::Expr, range: TextRange, scope: &Scope) -> Typed {
        let to = self.cast_type(to);
        let of = self.expr(of, scope);
        let name = of.name_after_cast();
        let cast = self.checked_cast(of, &to, range).expr;
        Typed { expr: Expr { ty: to, range, ..cast }, name, early: None }
    }

    /// Casts, or reports that Pig has no such cast. It has none to bytearray: see its class TypeCheckingExpVisitor.
    fn checked_cast(&mut self, value: Typed, to: &Type, at: TextRange) -> Typed {
        let from = value.ty();
        let to_bytes = *to == Type::Bytearray && from != to && from.unseen_cause().is_none();
        if !to_bytes && castable(from, to) {
            return value.cast_written_as(to, ExprForm::Plain);
        }
        let message = format!("{}, which cannot be cast to `{to}`", self.is_a(&value));
        let mut diagnostic =
            Diagnostic::error(Code::BadCast, at, message).pig_error(if to_bytes { 1051 } else { 1052 });
        let written = &self.text[value.expr.range];
        diagnostic = match (from, to) {
            (Type::Chararray | Type::Long, Type::DateTime) => diagnostic.note(format!("use `ToDate({written})`")),
            (Type::DateTime, Type::Chararray) => diagnostic.note(format!("use `ToString({written})`")),
            (Type::DateTime, Type::Long) => diagnostic.note(format!("use `ToMilliSeconds({written})`")),
            (Type::Bag(_), _) if !to.is_complex() => diagnostic.note("FLATTEN the bag first, or aggregate it"),
            _ => diagnostic,
        };
        self.fault(diagnostic);
        Typed::new(ExprKind::unchecked(super::mistake()), value.field().with_type(Type::Unseen(super::mistake())), at)
    }

    fn lookup(&mut self, of: &ast::Expr, key: Option<&ast::Quoted>, range: TextRange, scope: &Scope) -> Typed {
        let map = self.expr(of, scope);
        let value = match map.ty() {
            Type::Map(Some(value)) => Field::clone(value),
            Type::Map(None) | Type::Bytearray => Field::unnamed(Type::Bytearray),
            Type::Unseen(cause) | Type::UnseenColumns(cause) => Field::unnamed(Type::Unseen(cause.clone())),
            ty => {
                let message = format!("`#` looks up a key in a map, but {}", self.is_a(&map));
                let mut diagnostic = Diagnostic::error(Code::NotAMap, range, message).pig_error(1052);
                if matches!(ty, Type::Bag(_)) {
                    diagnostic = diagnostic.note("FLATTEN the bag first, or look the key up in a nested FOREACH");
                }
                self.fault(diagnostic);
                return Typed::mistake(range);
            }
        };
        let map = if *map.ty() == Type::Bytearray { map.cast(&Type::Map(None)) } else { map };
        let key = key.map(|key| key.value.as_str().into());
        Typed::new(ExprKind::Lookup { of: Box::new(map.expr), key }, value, range)
    }

    /// A clause for a message, such as "`age` is an int".
    pub(super) fn is_a(&self, value: &Typed) -> String {
        format!("{} is {}", self.quote(value.expr.range), a_type(value.ty()))
    }
}

pub(super) fn boolean(kind: ExprKind, range: TextRange) -> Typed {
    Typed::unnamed(kind, Type::Boolean, range)
}

/// A null that the script does not write.
pub(super) fn null(range: TextRange) -> Typed {
    Typed::unnamed(ExprKind::Constant(Value::Null), Type::Bytearray, range).written_as(ExprForm::Added)
}

pub(super) fn is_null(value: &Typed) -> bool {
    matches!(value.expr.kind, ExprKind::Constant(Value::Null))
}
