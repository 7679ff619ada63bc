//! SPLIT, which is a filter for each branch.

use snout_data::Type;
use snout_plan::{Class, Expr, ExprKind, Form, Operator, Written};
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::relations::NodeDraft;
use super::{Checker, Scope};

impl<'a> Checker<'a> {
    pub(super) fn split(&mut self, split: &'a ast::Split) {
        let scope = self.input(&split.input);
        let mut conditions = Vec::new();
        for (alias, condition) in &split.branches {
            let mut written = Written::new(Form::SplitBranch, alias.range);
            written.range = alias.range.cover(condition.range);
            let condition = self.condition(condition, &scope, "SPLIT", 1058);
            conditions.push(condition.clone());
            self.branch(alias, condition, &scope, written);
        }
        let Some(otherwise) = &split.otherwise else { return };
        let at = otherwise.alias.range;
        self.refuse_random_conditions(&conditions, at);
        let mut written = Written::new(Form::Otherwise { all: otherwise.all, keyword: otherwise.keyword }, at);
        written.range = at.cover(otherwise.keyword);
        self.branch(&otherwise.alias, otherwise_condition(conditions, otherwise), &scope, written);
    }

    fn branch(&mut self, alias: &ast::Name, condition: Expr, scope: &Scope, written: Written) {
        // OTHERWISE repeats every condition, so each branch goes on from the scalars of those before it.
        let scalars = self.scalars.clone();
        let filter = NodeDraft::over(scope.clone(), Operator::Filter(condition));
        let slot = self.make(filter, Some(alias.text.clone()), written);
        self.scalars = scalars;
        self.bind(alias, slot);
    }

    /// See `buildSplitOtherwiseOp` in Pig's class LogicalPlanBuilder.
    fn refuse_random_conditions(&mut self, conditions: &[Expr], at: TextRange) {
        for condition in conditions {
            let Some(call) = condition.find(&is_random_call) else { continue };
            let message = format!("OTHERWISE repeats the conditions, so it cannot follow {}", self.quote(call.range));
            let note = "generate the value in a FOREACH first, and split on that column";
            return self.refuse(Diagnostic::error(Code::RandomOtherwise, at, message).note(note).pig_error(1131));
        }
    }
}

/// None of the conditions holds. Only with ALL does that include the rows for which they are null.
/// See the conformance cases operators/split-otherwise-loses-null-rows and
/// operators/split-otherwise-all-keeps-null-rows.
fn otherwise_condition(conditions: Vec<Expr>, otherwise: &ast::Otherwise) -> Expr {
    let boolean = |kind| Expr::added(kind, Type::Boolean, otherwise.alias.range);
    let any = boolean(ExprKind::Or(conditions));
    let none = boolean(ExprKind::Not(Box::new(any)));
    if !otherwise.all {
        return none;
    }
    let is_null = boolean(ExprKind::IsNull(Box::new(none.clone())));
    boolean(ExprKind::Or(vec![is_null, none]))
}

fn is_random_call(expr: &Expr) -> bool {
    let ExprKind::Call(call) = &expr.kind else { return false };
    matches!(call.function, Class::Bundled(function) if !function.is_deterministic())
}
