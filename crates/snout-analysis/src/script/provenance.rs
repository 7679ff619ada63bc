//! Follows a missing field back through the statements before, to say where it went.

use std::collections::VecDeque;

use snout_data::{Field, Type};
use snout_plan::{Expr, ExprKind, NodeId, Operator};
use snout_syntax::{Diagnostic, Edit, Fix, Severity};

use super::linking::EXPLAINED_DIAGNOSTICS;
use super::{Piece, Walker};
use crate::Analysis;
use crate::infer::{Finding, answers_to, has_field};

/// How far back a message looks.
const SEARCHED_NODES: usize = 100;

impl Walker<'_> {
    /// A finding's diagnostic, with the explanations that need the earlier statements.
    pub(super) fn explained(&mut self, piece: &Piece<'_>, finding: &Finding) -> Diagnostic {
        if let Some(diagnostic) = self.renamed_field(piece, finding) {
            return diagnostic;
        }
        let mut diagnostic = piece.locate(&finding.diagnostic);
        let Some(sought) = &finding.sought else { return diagnostic };
        let input = self.out.statements[self.now().statement].node(sought.input);
        let mut label = None;
        if sought.without_schema {
            let heritage = self.ancestry.of(&self.out, input);
            if heritage.may_have_stored_schema {
                diagnostic.severity = Severity::Warning;
                diagnostic = diagnostic.note("all is well only if the data, which is not here, has a `.pig_schema`");
            }
            if let Some(node) = heritage.schema_lost_at
                && let Some(operator) = self.out.operator(node)
            {
                label = Some((node, why_no_schema(operator).to_owned()));
            }
        } else if self.out.diagnostics.len() <= EXPLAINED_DIAGNOSTICS {
            label = self.out.where_field_went(input, &sought.name);
        }
        let analysis = &self.out;
        if let Some((node, message)) = label {
            diagnostic = diagnostic.related(analysis.keyword_of(node), message);
            if analysis.is_grouped_by(node, &sought.name) && node == input {
                let fix = as_group(&diagnostic);
                diagnostic.fixes.splice(0..0, fix);
            }
        }
        diagnostic
    }
}

impl Analysis {
    /// Whether a node is a GROUP whose only key is the field.
    fn is_grouped_by(&self, node: NodeId, name: &str) -> bool {
        let Some(Operator::Group(inputs)) = self.operator(node) else { return false };
        let [Expr { kind: ExprKind::Column(key), .. }] = inputs[0].keys[..] else { return false };
        let Some(input) = self.inputs(node).next() else { return false };
        self.field_at(input, key).is_some_and(|field| answers_to(field, name))
    }

    fn field_at(&self, node: NodeId, position: usize) -> Option<&Field> {
        self.schema(node)?.get(position)
    }

    /// The nearest node whose input had the field, and what it did with it.
    fn where_field_went(&self, node: NodeId, name: &str) -> Option<(NodeId, String)> {
        let has_it = |node: NodeId| has_field(self.schema(node), name);
        if has_it(node) {
            return None;
        }
        let mut pending = VecDeque::from([node]);
        for _ in 0..SEARCHED_NODES {
            let node = pending.pop_front()?;
            if let Some(position) = self.inputs(node).position(has_it) {
                let message = match (self.operator(node)?, self.field_at(node, position + 1)) {
                    (Operator::Group(_), Some(bag)) if matches!(bag.ty, Type::Bag(_)) => {
                        format!("this moved `{name}` into the bag `{}`", bag.name()?)
                    }
                    _ => format!("this does not pass `{name}` on"),
                };
                return Some((node, message));
            }
            pending.extend(self.inputs(node));
        }
        None
    }
}

/// A fix that writes `group` wherever the first fix writes something else.
fn as_group(diagnostic: &Diagnostic) -> Option<Fix> {
    let edits = diagnostic.fixes.first()?.edits.iter().map(|edit| Edit { at: edit.at, text: "group".to_owned() });
    Some(Fix { title: "write `group`, which is the key".to_owned(), edits: edits.collect(), is_safe: false })
}

fn why_no_schema(operator: &Operator) -> &'static str {
    match operator {
        Operator::Load(_) | Operator::Stream(_) | Operator::Native { .. } => "this has no AS to name its columns",
        Operator::Union => "this loses the schema, because its inputs differ in their number of columns",
        _ => "this loses the schema, because it flattens something whose fields are not known, without AS",
    }
}
