//! The keys of GROUP and JOIN, which must agree in number and in type across the inputs.

use snout_data::{Field, Type, Value};
use snout_plan::{Expr, ExprKind, Operator};
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::coercion::{common, shapeless};
use super::{Checker, Reach, Scope, Typed, job_will_fail};
use crate::wording::count;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum KeyedOperator {
    Group,
    Join,
}

/// One input with its keys.
pub(super) struct Side {
    pub scope: Scope,
    pub keys: Vec<Typed>,
    /// How many keys are written, before ranges are expanded. ALL has none.
    written_keys: usize,
    pub range: TextRange,
}

impl Side {
    pub(super) fn scope(&self) -> &Scope {
        &self.scope
    }

    fn has_unseen_columns(&self) -> bool {
        self.keys.iter().any(|key| matches!(key.ty(), Type::UnseenColumns(_)))
    }
}

impl<'a> Checker<'a> {
    /// Checks the inputs and their keys. An input without keys is grouped with ALL.
    pub(super) fn sides(
        &mut self,
        inputs: impl Iterator<Item = (&'a ast::Relation, Option<&'a ast::Keys>)>,
    ) -> Vec<Side> {
        // Inline operators are finished first, so that they do not take this operator's scalars.
        let mut checked_inputs = Vec::new();
        for (index, (relation, keys)) in inputs.enumerate() {
            checked_inputs.push((self.keyed_input(relation, index), keys));
        }
        let mut sides = Vec::with_capacity(checked_inputs.len());
        for (scope, keys) in checked_inputs {
            sides.push(match keys {
                Some(ast::Keys { keys, range }) => {
                    Side { keys: self.expand_all(keys, &scope), written_keys: keys.len(), range: *range, scope }
                }
                None => {
                    let all = ExprKind::Constant(Value::Chararray("all".into()));
                    let all = Typed::added(all, Field::unnamed(Type::Chararray), scope.owner);
                    Side { keys: vec![all], written_keys: 0, range: scope.owner, scope }
                }
            });
        }
        sides
    }

    /// Pig looks up the columns of an inline operator in the wrong input, unless it is the first input or a FOREACH.
    /// See the conformance case validators/join-inline.
    fn keyed_input(&mut self, relation: &'a ast::Relation, index: usize) -> Scope {
        let findings = self.out.findings.len();
        let scope = self.input(relation);
        if index > 0
            && matches!(relation, ast::Relation::Inline(_))
            && self.out.findings.len() == findings
            && let Some(made) = self.out.made.last()
            && looks_up_columns(&made.operator)
        {
            let message = "Pig finds the columns of this inline operator only where it is the first input";
            let diagnostic = Diagnostic::error(Code::MisplacedInline, made.written.keyword, message).pig_error(2225);
            self.refuse(diagnostic.note("give it an alias in a statement of its own"));
        }
        scope
    }

    /// Without a schema, an open range can only be the one key of a GROUP's one input. Returns whether that holds.
    /// See the conformance cases validators/group-star-and-key-without-schema and
    /// semantic-errors/group-by-star-on-unknown-in-cogroup.
    pub(super) fn require_countable_keys(&mut self, sides: &[Side]) -> bool {
        if sides.len() == 1 && sides[0].keys.len() <= 1 {
            return true;
        }
        for side in sides {
            let Some(key) = side.keys.iter().find(|key| is_open_range(key)) else { continue };
            let message = "Pig cannot tell how many keys this is, because its input has no schema";
            let pig_error = if sides.len() > 1 { 1123 } else { 1013 };
            self.fault(Diagnostic::error(Code::BadKey, key.expr.range, message).pig_error(pig_error));
            return false;
        }
        true
    }

    /// Casts the keys of all inputs to their common types. Returns false if it has reported that they have none.
    /// Pig does this in its class TypeCheckingRelVisitor.
    pub(super) fn unify_keys(&mut self, sides: &mut [Side], operator: KeyedOperator) -> bool {
        if sides.iter().any(Side::has_unseen_columns) {
            return true;
        }
        if !self.require_equal_key_counts(sides, operator) {
            return false;
        }
        for position in 0..sides[0].keys.len() {
            let Some(ty) = self.common_key_type(sides, position, operator) else { return false };
            for side in sides.iter_mut() {
                convert_key(&mut side.keys[position], &ty);
            }
        }
        true
    }

    fn common_key_type(&mut self, sides: &[Side], position: usize, operator: KeyedOperator) -> Option<Type> {
        let is_compound = sides[0].keys.len() > 1;
        let mut ty = Type::Bytearray;
        // This is the input whose key last changed the type.
        let mut decider = &sides[0];
        for side in sides {
            let key = &side.keys[position];
            if is_compound && matches!(key.ty(), Type::Bag(_) | Type::Map(_)) {
                let message = format!("a key of several columns cannot hold a bag or map, but {}", self.is_a(key));
                let pig_error = if operator == KeyedOperator::Join { 1057 } else { 1061 };
                self.fault(Diagnostic::error(Code::BadKey, key.expr.range, message).pig_error(pig_error));
                return None;
            }
            let key_type = if is_open_range(key) { &Type::Bytearray } else { key.ty() };
            let Some(merged) = common(&ty, key_type).cloned() else {
                let diagnostic = self.key_mismatch(decider, side, position);
                self.fault(diagnostic.pig_error(if is_compound { 1130 } else { 1107 }));
                return None;
            };
            if merged != ty {
                ty = merged;
                decider = side;
            }
        }
        Some(ty)
    }

    fn key_mismatch(&self, first: &Side, second: &Side, position: usize) -> Diagnostic<TextRange> {
        let describe = |side: &Side| format!("{} in {}", self.is_a(&side.keys[position]), self.quote(side.scope.owner));
        let message = format!("these keys cannot be matched: {}, but {}", describe(first), describe(second));
        Diagnostic::error(Code::KeyMismatch, second.keys[position].expr.range, message)
            .related(first.keys[position].expr.range, "it is matched with this")
            .note("cast one of them to the other's type")
    }

    fn require_equal_key_counts(&mut self, sides: &[Side], operator: KeyedOperator) -> bool {
        let width = sides[0].keys.len();
        let other_width = sides.iter().find(|side| side.keys.len() != width);
        // See the conformance case semantic-errors/cogroup-range-against-key-list.
        if let Some((first, other)) = differ_as_written(sides) {
            let message = self.key_count_message((first, first.written_keys), (other, other.written_keys));
            let mut diagnostic = key_count_mismatch(first, other, message);
            if other_width.is_none() {
                diagnostic = diagnostic.note("Pig counts the keys before it expands a range");
            }
            self.refuse(diagnostic);
            return false;
        }
        let Some(other) = other_width else { return true };
        let message = self.key_count_message((&sides[0], width), (other, other.keys.len()));
        // A JOIN passes Pig's check if its first input has the most keys.
        // Compare the conformance cases validators/join-star-of-different-widths and validators/join-star-narrow-first.
        if operator == KeyedOperator::Join && sides.iter().all(|side| side.keys.len() <= width) {
            self.report(job_will_fail(other.range, message, 1066), Reach::Job);
        } else {
            self.refuse(key_count_mismatch(&sides[0], other, message));
        }
        false
    }

    fn key_count_message(&self, (first, first_count): (&Side, usize), (other, other_count): (&Side, usize)) -> String {
        let (first, other) = (self.quote(first.scope.owner), self.quote(other.scope.owner));
        format!("{first} has {}, but {other} has {other_count}", count(first_count, "key"))
    }

    /// Hadoop cannot sort by a bag or map that is the only key.
    /// See Pig's class HDataType, and the conformance case schemas/group-by-bag-passes-the-check.
    pub(super) fn check_shuffled_key(&mut self, key: &Expr, operator: &str) {
        if matches!(key.ty, Type::Bag(_) | Type::Map(_)) {
            let (written, kind) = (self.quote(key.range), key.ty.keyword());
            let message = format!("{operator} cannot use {written} as a key, because it is a {kind}");
            self.report(job_will_fail(key.range, message, 1068), Reach::Job);
        }
    }
}

/// The first input that has written keys, and a later one that has another number of them.
/// See the conformance cases validators/cogroup-all-then-key and validators/cogroup-key-then-all.
fn differ_as_written(sides: &[Side]) -> Option<(&Side, &Side)> {
    let start = sides.iter().position(|side| side.written_keys > 0)?;
    let first = &sides[start];
    let other = sides[start..].iter().find(|side| side.written_keys != first.written_keys)?;
    Some((first, other))
}

fn key_count_mismatch(first: &Side, other: &Side, message: String) -> Diagnostic<TextRange> {
    Diagnostic::error(Code::KeyMismatch, other.range, message)
        .pig_error(1200)
        .related(first.range, "the keys that it is matched with")
}

fn convert_key(key: &mut Typed, ty: &Type) {
    // An unseen key can change the type of only a number or a bytearray.
    if ty.unseen_cause().is_some() && (key.ty().is_number() || *key.ty() == Type::Bytearray) {
        key.expr.ty = ty.clone();
    } else if !key.ty().same_kind(ty) && !is_open_range(key) {
        *key = key.clone().cast(&shapeless(ty));
    }
}

fn is_open_range(key: &Typed) -> bool {
    matches!(key.expr.kind, ExprKind::ColumnsFrom(_))
}

fn looks_up_columns(operator: &Operator) -> bool {
    match operator {
        Operator::Order { keys, .. } | Operator::Rank { keys, .. } => !keys.is_empty(),
        Operator::Filter(_) | Operator::Group(_) | Operator::Join { .. } => {
            operator.expressions().into_iter().any(reads_a_column)
        }
        _ => false,
    }
}

fn reads_a_column(expr: &Expr) -> bool {
    expr.find(&|part| matches!(part.kind, ExprKind::Column(_))).is_some()
}
