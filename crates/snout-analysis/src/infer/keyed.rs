//! GROUP, JOIN and CROSS: operators that put several inputs side by side.

use rustc_hash::FxHashMap;
use snout_data::{Field, FieldName, Schema, Type};
use snout_plan::{ExprKind, JoinStrategy, KeyedInput, Operator};
use snout_syntax::ast::{self, OuterSide};
use snout_syntax::{Code, Diagnostic, TextRange};

use super::early::{early_row, early_side_by_side};
use super::field_names::prefixed;
use super::keys::{KeyedOperator, Side};
use super::relations::NodeDraft;
use super::{Checker, Reach, Scope, Slot, Typed, job_will_fail, mistake};
use crate::wording::{list, nearest};

const COLLECTED: &str = "collected";
const GROUP_HINTS: [&str; 3] = [COLLECTED, "merge", "regular"];
const JOIN_HINTS: [(&str, JoinStrategy); 8] = [
    ("replicated", JoinStrategy::Replicated),
    ("skewed", JoinStrategy::Skewed),
    ("merge", JoinStrategy::Merge),
    ("merge-sparse", JoinStrategy::MergeSparse),
    ("bloom", JoinStrategy::Bloom),
    ("hash", JoinStrategy::Hash),
    ("repl", JoinStrategy::Replicated),
    ("default", JoinStrategy::Hash),
];

impl<'a> Checker<'a> {
    pub(super) fn group(&mut self, inputs: &'a [ast::GroupInput], using: Option<&ast::Quoted>) -> NodeDraft {
        let mut sides = self.sides(inputs.iter().map(|input| (&input.relation, input.keys.as_ref())));
        if let Some(hint) = using
            && let Some(index) = self.hint(hint, "GROUP", &GROUP_HINTS)
            && GROUP_HINTS[index] == COLLECTED
        {
            self.check_collected(&sides, hint.range);
        }
        let are_distinct = self.require_distinct(sides.iter().map(Side::scope), "COGROUP", 2225);
        let keys_agree = self.require_countable_keys(&sides) && self.unify_keys(&mut sides, KeyedOperator::Group);
        if let [only] = &sides[0].keys[..] {
            self.check_shuffled_key(&only.expr, "GROUP");
        }
        let key = if keys_agree { group_key_type(&sides[0].keys) } else { Type::Unseen(mistake()) };
        let schema = if are_distinct { self.grouped_schema(key, &sides) } else { Schema::unseen(mistake()) };
        let early = if keys_agree { early_grouped_schema(&schema, &sides) } else { None };
        let (slots, keyed) = keyed_inputs(sides, inputs.iter().map(|input| input.inner));
        NodeDraft { early, ..NodeDraft::new(Operator::Group(keyed), slots, Some(schema)) }
    }

    /// The key, and for each input a bag that is named after it.
    fn grouped_schema(&mut self, key: Type, sides: &[Side]) -> Schema {
        let mut fields = vec![(Field::named("group", key), sides[0].range)];
        for Side { scope, .. } in sides {
            let alias = &self.relation(scope.input).name;
            let name = match self.placeholder(alias) {
                Some(cause) => FieldName::Unseen(cause),
                None => FieldName::Named(alias.clone()),
            };
            fields.push((Field { name, ty: Type::bag_of(scope.row.clone()) }, scope.owner));
        }
        self.without_duplicates(fields)
    }

    /// See the conformance cases semantic-errors/collected-cogroup and semantic-errors/collected-group-by-expression.
    fn check_collected(&mut self, sides: &[Side], at: TextRange) {
        let [only] = sides else { return self.bad_hint(at, "a collected GROUP takes only one input") };
        for key in &only.keys {
            if !matches!(key.expr.kind, ExprKind::Column(_) | ExprKind::ColumnsFrom(_) | ExprKind::Unchecked(_)) {
                return self.bad_hint(at, "a collected GROUP takes only plain columns as keys");
            }
        }
    }

    pub(super) fn join(
        &mut self,
        operator: &ast::Operator,
        inputs: &'a [ast::JoinInput],
        outer: Option<(OuterSide, TextRange)>,
        using: Option<&ast::Quoted>,
    ) -> NodeDraft {
        let mut sides = self.sides(inputs.iter().map(|input| (&input.relation, Some(&input.keys))));
        let required = match outer {
            None => vec![true; sides.len()],
            Some((side, _)) => vec![side == OuterSide::Left, side == OuterSide::Right],
        };
        let strategy = match using {
            Some(hint) => self.join_strategy(hint, operator, sides.len(), required[0]),
            None => JoinStrategy::Hash,
        };
        let are_distinct = self.require_distinct(sides.iter().map(Side::scope), "JOIN", 1200);
        // A replicated join sorts nothing. See the conformance case validators/replicated-by-bag.
        if self.unify_keys(&mut sides, KeyedOperator::Join)
            && strategy != JoinStrategy::Replicated
            && let [only] = &sides[0].keys[..]
        {
            self.check_shuffled_key(&only.expr, "JOIN");
        }
        self.check_outer_schemas(&sides, &required);
        let scopes = sides.iter().map(Side::scope);
        let schema = if are_distinct { self.side_by_side(scopes.clone()) } else { Some(Schema::unseen(mistake())) };
        let early = early_side_by_side(schema.as_ref(), &[], scopes);
        let (slots, inputs) = keyed_inputs(sides, required);
        NodeDraft { early, ..NodeDraft::new(Operator::Join { inputs, strategy }, slots, schema) }
    }

    /// The strategy that a hint names. One that does not fit the JOIN is reported, as in Pig's LogicalPlanBuilder.
    fn join_strategy(
        &mut self,
        hint: &ast::Quoted,
        operator: &ast::Operator,
        inputs: usize,
        is_first_required: bool,
    ) -> JoinStrategy {
        let Some(index) = self.hint(hint, "JOIN", &JOIN_HINTS.map(|(name, _)| name)) else { return JoinStrategy::Hash };
        let (_, strategy) = JOIN_HINTS[index];
        let problem = match strategy {
            JoinStrategy::Skewed if operator.partitioner.is_some() => "a skewed JOIN takes no PARTITION BY",
            JoinStrategy::Skewed if inputs != 2 => "a skewed JOIN takes exactly two inputs",
            JoinStrategy::Merge | JoinStrategy::MergeSparse if inputs != 2 => "a merge JOIN takes exactly two inputs",
            JoinStrategy::Replicated if !is_first_required => {
                "a replicated JOIN can be LEFT OUTER, but not RIGHT or FULL"
            }
            _ => return strategy,
        };
        self.bad_hint(hint.range, problem);
        strategy
    }

    /// See the conformance case schemas/outer-join-without-schema-passes-the-check.
    fn check_outer_schemas(&mut self, sides: &[Side], required: &[bool]) {
        for (Side { scope, .. }, is_required) in sides.iter().zip(required) {
            if !is_required && scope.row.is_none() {
                let input = self.quote(scope.owner);
                let message = format!("an outer JOIN cannot fill {input} with nulls, because it has no schema");
                self.report(job_will_fail(scope.owner, message, 1109), Reach::Job);
                return self.blame_missing_schema(scope.input);
            }
        }
    }

    pub(super) fn cross(&mut self, inputs: &'a [ast::Relation]) -> NodeDraft {
        let mut slots = Vec::new();
        let mut scopes = Vec::new();
        for input in inputs {
            let scope = self.input(input);
            if slots.contains(&scope.input) {
                self.crossed_with_itself(scope.owner);
            } else {
                slots.push(scope.input);
                scopes.push(scope);
            }
        }
        let schema = self.side_by_side(scopes.iter());
        let early = early_side_by_side(schema.as_ref(), &[], scopes.iter());
        NodeDraft { early, ..NodeDraft::new(Operator::Cross, slots, schema) }
    }

    /// Pig counts a repeated input of a CROSS once. See the conformance case validators/nested-cross-of-one-alias.
    pub(super) fn crossed_with_itself(&mut self, at: TextRange) {
        let message = format!("Pig drops this second {}, and crosses nothing with it", self.quote(at));
        let note = format!("to pair it with itself, copy it first: `copy = FOREACH {} GENERATE *;`", &self.text[at]);
        self.report(Diagnostic::warning(Code::RepeatedInput, at, message).note(note), Reach::Nothing);
    }

    /// The fields of all inputs, each with its input's alias as a prefix. `None` if any input has no schema.
    fn side_by_side<'s>(&mut self, inputs: impl Iterator<Item = &'s Scope>) -> Option<Schema> {
        let mut fields = Vec::new();
        for input in inputs {
            let alias = &self.relation(input.input).name;
            let unseen_alias = self.placeholder(alias);
            for field in input.row.as_ref()?.iter() {
                let renamed = match &unseen_alias {
                    Some(cause) => Field { name: FieldName::Unseen(cause.clone()), ty: field.ty.clone() },
                    None => prefixed(alias, field),
                };
                fields.push((renamed, input.owner));
            }
        }
        Some(self.without_duplicates(fields))
    }

    /// Returns whether all inputs differ, and reports the first that is repeated.
    /// See the conformance case semantic-errors/self-cogroup-with-same-alias.
    pub(super) fn require_distinct<'s>(
        &mut self,
        inputs: impl Iterator<Item = &'s Scope>,
        operator: &str,
        pig_error: u16,
    ) -> bool {
        let mut seen = FxHashMap::default();
        for input in inputs {
            if let Some(first) = seen.insert(input.input, input.owner) {
                let message = format!("{operator} cannot read the relation {} twice", self.quote(input.owner));
                let note = format!("copy it first: `copy = FOREACH {} GENERATE *;`", &self.text[input.owner]);
                let diagnostic = Diagnostic::error(Code::RepeatedInput, input.owner, message).pig_error(pig_error);
                self.refuse(diagnostic.related(first, "it is read here too").note(note));
                return false;
            }
        }
        true
    }

    /// The index of a USING hint among those that Pig knows. Any other hint is reported.
    fn hint(&mut self, hint: &ast::Quoted, operator: &str, known: &[&str]) -> Option<usize> {
        let found = known.iter().position(|name| name.eq_ignore_ascii_case(&hint.value));
        if found.is_none() && ast::placeholder_in(&hint.value).is_none() {
            let message = format!("{operator} has no strategy called {}", self.quote(hint.range));
            let diagnostic = Diagnostic::error(Code::BadStrategy, hint.range, message).pig_error(1200);
            self.refuse(match nearest(&hint.value, known.iter().copied()) {
                Some(meant) => diagnostic.fix(format!("write `'{meant}'`"), hint.range, format!("'{meant}'")),
                None => diagnostic.note(format!("it knows {}", list(known.iter(), "and"))),
            });
        }
        found
    }

    fn bad_hint(&mut self, at: TextRange, message: &str) {
        self.refuse(Diagnostic::error(Code::BadStrategy, at, message).pig_error(1200));
    }
}

/// Several keys make a tuple with the names of the first input's keys.
/// See the conformance case schemas/cogroup-many-keys-take-first-names.
fn group_key_type(keys: &[Typed]) -> Type {
    let [only] = keys else { return Type::Tuple(Some(keys.iter().map(Typed::field).collect())) };
    match only.ty().unseen_cause() {
        Some(cause) => Type::Unseen(cause.clone()),
        None => only.ty().clone(),
    }
}

fn early_grouped_schema(schema: &Schema, sides: &[Side]) -> Option<Schema> {
    let key = match &sides[0].keys[..] {
        [only] => only.early_type().clone(),
        keys => Type::Tuple(Some(keys.iter().map(Typed::early_field).collect())),
    };
    let mut types = vec![key];
    for side in sides {
        types.push(Type::bag_of(side.scope.early_row().cloned()));
    }
    early_row(Some(schema), types)
}

fn keyed_inputs(sides: Vec<Side>, required: impl IntoIterator<Item = bool>) -> (Vec<Slot>, Vec<KeyedInput>) {
    let mut slots = Vec::with_capacity(sides.len());
    let mut inputs = Vec::with_capacity(sides.len());
    for (side, required) in sides.into_iter().zip(required) {
        slots.push(side.scope.input);
        inputs.push(KeyedInput { keys: side.keys.into_iter().map(Typed::into_expr).collect(), required });
    }
    (slots, inputs)
}
