//! Walks the plan once, and calls each enabled rule for the parts that it looks at.

use std::cell::OnceCell;

use snout_data::Field;
use snout_plan::{Expr, ExprForm, ExprKind, Nested, NodeId, Operator};
use snout_syntax::FileId;

use crate::RULES;
use crate::codes::Levels;
use crate::context::Context;
use crate::expressions::tests_for_null;
use crate::rule::{Check, ExprCheck};
use crate::rules::pig_bugs;
use crate::sample::Sample;

/// What surrounds an expression.
#[derive(Clone, Copy)]
pub(crate) struct ExprScope<'a> {
    pub node: NodeId,
    /// The relation whose columns the expression reads. Inside a nested operator there is none.
    pub input: Option<NodeId>,
    pub parent: Option<&'a Expr>,
    /// The column that the expression produces, if it is a whole item of a GENERATE.
    pub output: Option<&'a Field>,
    /// The expression is a comparison that `x IN (..)` or `CASE x WHEN` implies, so only its right side is written.
    pub is_implied_comparison: bool,
    /// The parent is a `CASE x WHEN`, or is the later branches of one.
    is_in_case_of_value: bool,
    /// Caches whether the parent has an IS NULL anywhere, because a parent may have thousands of operands.
    parent_tests_for_null: Option<&'a OnceCell<bool>>,
}

impl ExprScope<'_> {
    /// The scope of a whole condition, key or item of a node.
    pub(crate) fn new(node: NodeId, input: Option<NodeId>) -> Self {
        ExprScope {
            node,
            input,
            parent: None,
            output: None,
            is_implied_comparison: false,
            is_in_case_of_value: false,
            parent_tests_for_null: None,
        }
    }

    pub(crate) fn is_beside_a_null_test(&self) -> bool {
        let (Some(parent), Some(cache)) = (self.parent, self.parent_tests_for_null) else { return false };
        *cache.get_or_init(|| tests_for_null(parent))
    }

    /// Whether the expression in this scope is a `CASE x WHEN`, or holds the later branches of one.
    pub(crate) fn is_case_of_value(&self, expr: &Expr) -> bool {
        match expr.form {
            ExprForm::CaseOfValue => true,
            ExprForm::RestOfCase | ExprForm::ImplicitCast => self.is_in_case_of_value,
            _ => false,
        }
    }
}

pub(crate) fn run_rules(context: &mut Context<'_>, levels: &Levels) {
    let (mut expr_checks, mut node_checks, mut data_checks) = (Vec::new(), Vec::new(), Vec::new());
    for rule in RULES {
        if rule.level_in(levels).is_none() {
            continue;
        }
        match rule.check {
            Check::Expr(check) => expr_checks.push(check),
            Check::Node(check) => node_checks.push(check),
            Check::Data(_, check) => data_checks.push(check),
            Check::Script(check) => check(context),
            Check::Suppressions => {}
        }
    }
    let analysis = context.analysis;
    let mut bugs = pig_bugs::Finder::new(analysis, analysis.release());
    for node in analysis.nodes() {
        let Some(operator) = analysis.operator(node) else { continue };
        bugs.visit(node, operator);
        if analysis.placed(node).source.file() != FileId::SCRIPT {
            continue;
        }
        for check in &node_checks {
            check(context, node, operator);
        }
        visit_expressions(context, node, operator, &expr_checks);
        if !data_checks.is_empty()
            && let Some(sample) = Sample::of(context, node, operator)
        {
            for check in &data_checks {
                check(context, &sample);
            }
        }
    }
    for finding in bugs.finish() {
        context.report_at_span(finding);
    }
}

fn visit_expressions(context: &mut Context<'_>, node: NodeId, operator: &Operator, checks: &[ExprCheck]) {
    let analysis = context.analysis;
    let scope = context.scope(node);
    match operator {
        Operator::Filter(expr)
        | Operator::Assert { condition: expr, .. }
        | Operator::Limit(expr)
        | Operator::Sample(expr) => visit(context, scope, expr, checks),
        Operator::Foreach(foreach) => {
            for local in &foreach.locals {
                visit(context, scope, local, checks);
            }
            let (row, positions) = (analysis.schema(node), analysis.item_positions(node));
            for (index, item) in foreach.items.iter().enumerate() {
                let output = match (row, positions.get(index)) {
                    (Some(row), Some(position)) if !item.flatten => row.get(*position),
                    _ => None,
                };
                visit(context, ExprScope { output, ..scope }, &item.value, checks);
            }
        }
        Operator::Group(inputs) | Operator::Join { inputs, .. } => {
            for (input, keyed) in analysis.inputs(node).zip(inputs) {
                for key in &keyed.keys {
                    visit(context, ExprScope::new(node, Some(input)), key, checks);
                }
            }
        }
        _ => {}
    }
}

fn visit(context: &mut Context<'_>, scope: ExprScope<'_>, expr: &Expr, checks: &[ExprCheck]) {
    // No rule is about a lone column or constant, and those are most of any plan.
    if matches!(expr.kind, ExprKind::Column(_) | ExprKind::Constant(_) | ExprKind::Local(_)) {
        return;
    }
    for check in checks {
        check(context, &scope, expr);
    }
    let null_test_cache = OnceCell::new();
    let is_case_of_value = scope.is_case_of_value(expr);
    for (index, operand) in expr.operands().into_iter().enumerate() {
        let inner = ExprScope {
            node: scope.node,
            input: if reads_fields_of_bag(expr, index) { None } else { scope.input },
            parent: Some(expr),
            output: None,
            is_implied_comparison: expr.form == ExprForm::In || is_case_of_value && is_condition(expr, index),
            is_in_case_of_value: is_case_of_value,
            parent_tests_for_null: Some(&null_test_cache),
        };
        visit(context, inner, operand, checks);
    }
}

/// A nested operator's first operand is its bag, and the others read that bag's fields. A CROSS has only bags.
fn reads_fields_of_bag(parent: &Expr, operand: usize) -> bool {
    operand > 0 && matches!(&parent.kind, ExprKind::Nested(nested) if !matches!(**nested, Nested::Cross(_)))
}

/// The operands of a conditional are each condition followed by its value, and then the value for no condition.
fn is_condition(parent: &Expr, operand: usize) -> bool {
    let ExprKind::Conditional { branches, .. } = &parent.kind else { return false };
    operand.is_multiple_of(2) && operand / 2 < branches.len()
}
