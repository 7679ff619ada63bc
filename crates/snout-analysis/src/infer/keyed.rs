//! GROUP, JOIN and CROSS: operators that put several inputs side by side.

use snout_data::{Field, FieldName, Schema, Type, Value};
use snout_plan::{Expr, ExprForm, ExprKind, JoinStrategy, KeyedInput, Operator};
use snout_syntax::ast::{self, OuterSide};
use snout_syntax::{Code, Diagnostic, TextRange};

use super::coercion::{common, shapeless};
use super::early::{early_row, early_side_by_side};
use super::field_names::prefixed;
use super::relations::Step;
use super::{Checker, Reach, Scope, Slot, Typed, doomed, mistake};
use crate::wording::{count, list, nearest};

const GROUP_HINTS: [&str; 3] = ["collected", "merge", "regular"];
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

/// One input with its keys.
struct Side {
    scope: Scope,
    keys: Vec<Typed>,
    /// How many keys are written, before ranges expand. ALL has none.
    written: usize,
    range: TextRange,
}

impl Side {
    fn is_counted(&self) -> bool {
        self.keys.iter().all(|key| !matches!(key.ty(), Type::UnseenColumns(_)))
    }
}

impl<'a> Checker<'a> {
    pub(super) fn group(&mut self, inputs: &'a [ast::GroupInput], using: Option<&ast::Quoted>) -> Step {
        let mut sides = self.sides(inputs.iter().map(|input| (&input.relation, input.keys.as_ref())));
        if let Some(hint) = using
            && self.hint(hint, "GROUP", &GROUP_HINTS) == Some(0)
        {
            self.check_collected(&sides, hint.range);
        }
        let open_range =
            sides.iter().flat_map(|side| &side.keys).find(|key| matches!(key.expr.kind, ExprKind::ColumnsFrom(_)));
        let open_range = open_range.map(|key| key.expr.range);
        let distinct = self.require_distinct(sides.iter().map(|side| &side.scope), "COGROUP", 2225);
        let agreed = match open_range {
            Some(at) if sides.len() > 1 || sides[0].keys.len() > 1 => {
                let message = "Pig cannot tell how many keys this is, because its input has no schema";
                self.fault(Diagnostic::error(Code::BadKey, at, message).pig_error(if sides.len() > 1 {
                    1123
                } else {
                    1013
                }));
                false
            }
            _ => self.unify_keys(&mut sides, "GROUP"),
        };
        let first = &sides[0];
        let key = match &first.keys[..] {
            _ if !agreed => Type::Unseen(mistake()),
            [only] => only.ty().unseen_cause().map_or(only.ty().clone(), |cause| Type::Unseen(cause.clone())),
            keys => Type::Tuple(Some(keys.iter().map(Typed::field).collect())),
        };
        if let [only] = &first.keys[..] {
            self.check_shuffled_key(&only.expr, "GROUP");
        }
        let bags = sides.iter().map(|side| {
            let name = &self.relation(side.scope.input).name;
            let name = self.placeholder(name).map_or(FieldName::Named(name.clone()), FieldName::Unseen);
            (Field { name, ty: Type::bag_of(side.scope.row.clone()) }, side.scope.owner)
        });
        let fields: Vec<_> = [(Field::named("group", key), first.range)].into_iter().chain(bags).collect();
        let schema =
            Some(if distinct { self.without_duplicates(fields.into_iter()) } else { Schema::unseen(mistake()) });
        let early_key = match &first.keys[..] {
            [only] => only.early_type().clone(),
            keys => Type::Tuple(Some(keys.iter().map(Typed::early_field).collect())),
        };
        let early_bags = sides.iter().map(|side| Type::bag_of(side.scope.early_row().cloned()));
        let early = early_row(schema.as_ref().filter(|_| agreed), [early_key].into_iter().chain(early_bags));
        let (slots, keyed) = keyed_inputs(sides, inputs.iter().map(|input| input.inner));
        Step { early, ..Step::new(Operator::Group(keyed), slots, schema) }
    }

    fn check_collected(&mut self, sides: &[Side], at: TextRange) {
        let is_column = |key: &Typed| {
            matches!(key.expr.kind, ExprKind::Column(_) | ExprKind::ColumnsFrom(_) | ExprKind::Unchecked(_))
        };
        match sides {
            [only] if only.keys.iter().all(is_column) => {}
            [_] => self.bad_hint(at, "a collected GROUP takes only plain columns as keys"),
            _ => self.bad_hint(at, "a collected GROUP takes only one input"),
        }
    }

    pub(super) fn join(
        &mut self,
        operator: &ast::Operator,
        inputs: &'a [ast::JoinInput],
        outer: Option<(OuterSide, TextRange)>,
        using: Option<&ast::Quoted>,
    ) -> Step {
        let mut sides = self.sides(inputs.iter().map(|input| (&input.relation, Some(&input.keys))));
        let strategy = using.and_then(|hint| self.hint(hint, "JOIN", &JOIN_HINTS.map(|(name, _)| name)));
        let strategy = strategy.map_or(JoinStrategy::Hash, |index| JOIN_HINTS[index].1);
        let required: Vec<bool> = match outer {
            None => vec![true; sides.len()],
            Some((side, _)) => vec![side == OuterSide::Left, side == OuterSide::Right],
        };
        let problem = match strategy {
            JoinStrategy::Skewed if operator.partitioner.is_some() => Some("a skewed JOIN takes no PARTITION BY"),
            JoinStrategy::Skewed if sides.len() != 2 => Some("a skewed JOIN takes exactly two inputs"),
            JoinStrategy::Merge | JoinStrategy::MergeSparse if sides.len() != 2 => {
                Some("a merge JOIN takes exactly two inputs")
            }
            JoinStrategy::Replicated if !required[0] => {
                Some("a replicated JOIN can be LEFT OUTER, but not RIGHT or FULL")
            }
            _ => None,
        };
        if let Some((hint, problem)) = using.zip(problem) {
            self.bad_hint(hint.range, problem);
        }
        let distinct = self.require_distinct(sides.iter().map(|side| &side.scope), "JOIN", 1200);
        if self.unify_keys(&mut sides, "JOIN")
            && strategy != JoinStrategy::Replicated
            && let [only] = &sides[0].keys[..]
        {
            self.check_shuffled_key(&only.expr, "JOIN");
        }
        if let Some((side, _)) =
            sides.iter().zip(&required).find(|(side, required)| !**required && side.scope.row.is_none())
        {
            let input = self.quote(side.scope.owner);
            let message = format!("an outer JOIN cannot fill {input} with nulls, because it has no schema");
            self.report(doomed(side.scope.owner, message, 1109), Reach::Job);
            self.blame_missing_schema(side.scope.input);
        }
        let scopes: Vec<Scope> = sides.iter().map(|side| side.scope.clone()).collect();
        let schema = if distinct { self.side_by_side(&scopes) } else { Some(Schema::unseen(mistake())) };
        let (slots, inputs) = keyed_inputs(sides, required);
        let early = early_side_by_side(schema.as_ref(), &[], &Vec::from_iter(&scopes));
        Step { early, ..Step::new(Operator::Join { inputs, strategy }, slots, schema) }
    }

    pub(super) fn cross(&mut self, inputs: &'a [ast::Relation]) -> Step {
        let mut scopes: Vec<Scope> = Vec::new();
        for input in inputs {
            let scope = self.input(input);
            if scopes.iter().any(|earlier| earlier.input == scope.input) {
                self.crossed_with_itself(scope.owner);
            } else {
                scopes.push(scope);
            }
        }
        let slots: Vec<Slot> = scopes.iter().map(|scope| scope.input).collect();
        let schema = self.side_by_side(&scopes);
        let early = early_side_by_side(schema.as_ref(), &[], &Vec::from_iter(&scopes));
        Step { early, ..Step::new(Operator::Cross, slots, schema) }
    }

    pub(super) fn crossed_with_itself(&mut self, at: TextRange) {
        let message = format!("Pig drops this second {}, and crosses nothing with it", self.quote(at));
        let note = format!("to pair it with itself, copy it first: `copy = FOREACH {} GENERATE *;`", &self.text[at]);
        self.report(Diagnostic::warning(Code::RepeatedInput, at, message).note(note), Reach::Nothing);
    }

    fn side_by_side(&mut self, inputs: &[Scope]) -> Option<Schema> {
        let mut fields = Vec::new();
        for input in inputs {
            let name = &self.relation(input.input).name;
            let hidden = self.placeholder(name);
            let rename = |field: &Field| match &hidden {
                Some(cause) => Field { name: FieldName::Unseen(cause.clone()), ty: field.ty.clone() },
                None => prefixed(name, field),
            };
            fields.extend(input.row.as_ref()?.iter().map(|field| (rename(field), input.owner)));
        }
        Some(self.without_duplicates(fields.into_iter()))
    }

    /// Reports an input that stands twice, and tells whether none does.
    pub(super) fn require_distinct<'s>(
        &mut self,
        inputs: impl Iterator<Item = &'s Scope>,
        operator: &str,
        pig_error: u16,
    ) -> bool {
        let mut seen = rustc_hash::FxHashMap::default();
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

    fn sides(&mut self, inputs: impl Iterator<Item = (&'a ast::Relation, Option<&'a ast::Keys>)>) -> Vec<Side> {
        // Inline operators are finished first, so that they do not take this operator's scalars.
        let inputs = inputs.enumerate().map(|(index, (relation, keys))| (self.keyed_input(relation, index), keys));
        let inputs: Vec<_> = inputs.collect();
        let side = |(scope, keys): (Scope, Option<&ast::Keys>)| match keys {
            Some(keys) => {
                Side { keys: self.expand_all(&keys.keys, &scope), written: keys.keys.len(), range: keys.range, scope }
            }
            None => {
                let all =
                    Typed::unnamed(ExprKind::Constant(Value::Chararray("all".into())), Type::Chararray, scope.owner);
                Side { keys: vec![all.written_as(ExprForm::Added)], written: 0, range: scope.owner, scope }
            }
        };
        inputs.into_iter().map(side).collect()
    }

    /// Pig looks up the columns of an inline operator in the wrong input, unless it is the first or a FOREACH.
    fn keyed_input(&mut self, relation: &'a ast::Relation, index: usize) -> Scope {
        let (findings, scope) = (self.out.findings.len(), self.input(relation));
        let (ast::Relation::Inline(_), 1.., Some(made)) = (relation, index, self.out.made.last()) else { return scope };
        let reads_column = |expr: &Expr| expr.find(&|part| matches!(part.kind, ExprKind::Column(_))).is_some();
        let is_lost = match &*made.operator {
            Operator::Filter(condition) => reads_column(condition),
            Operator::Order { keys, .. } | Operator::Rank { keys, .. } => !keys.is_empty(),
            Operator::Group(inputs) | Operator::Join { inputs, .. } => {
                inputs.iter().flat_map(|input| &input.keys).any(reads_column)
            }
            _ => false,
        };
        if is_lost && self.out.findings.len() == findings {
            let message = "Pig finds the columns of this inline operator only where it is the first input";
            let diagnostic = Diagnostic::error(Code::MisplacedInline, made.written.keyword, message).pig_error(2225);
            self.refuse(diagnostic.note("give it an alias in a statement of its own"));
        }
        scope
    }

    /// Casts the keys of all inputs to their common types, and tells whether they have any.
    fn unify_keys(&mut self, sides: &mut [Side], operator: &str) -> bool {
        if !sides.iter().all(Side::is_counted) {
            return true;
        }
        let Some(width) = self.key_count(sides, operator) else { return false };
        for position in 0..width {
            let mut ty = Type::Bytearray;
            let mut decider = &sides[0];
            for (side, key) in sides.iter().map(|side| (side, &side.keys[position])) {
                if width > 1 && matches!(key.ty(), Type::Bag(_) | Type::Map(_)) {
                    let message = format!("a key of several columns cannot hold a bag or map, but {}", self.is_a(key));
                    let pig_error = if operator == "JOIN" { 1057 } else { 1061 };
                    self.fault(Diagnostic::error(Code::BadKey, key.expr.range, message).pig_error(pig_error));
                    return false;
                }
                let key_type =
                    if matches!(key.expr.kind, ExprKind::ColumnsFrom(_)) { &Type::Bytearray } else { key.ty() };
                let Some(merged) = common(&ty, key_type).cloned() else {
                    let [first, second] = [decider, side]
                        .map(|side| format!("{} in {}", self.is_a(&side.keys[position]), self.quote(side.scope.owner)));
                    let message = format!("these keys cannot be matched: {first}, but {second}");
                    let diagnostic = Diagnostic::error(Code::KeyMismatch, key.expr.range, message)
                        .related(decider.keys[position].expr.range, "it is matched with this")
                        .note("cast one of them to the other's type");
                    self.fault(diagnostic.pig_error(if width > 1 { 1130 } else { 1107 }));
                    return false;
                };
                if merged != ty {
                    (ty, decider) = (merged, side);
                }
            }
            for key in sides.iter_mut().map(|side| &mut side.keys[position]) {
                match ty.unseen_cause() {
                    // A hidden key can widen only a number or a bytearray.
                    Some(_) if key.ty().is_number() || *key.ty() == Type::Bytearray => key.expr.ty = ty.clone(),
                    _ if key.ty().same_kind(&ty) || matches!(key.expr.kind, ExprKind::ColumnsFrom(_)) => {}
                    _ => *key = key.clone().cast(&shapeless(&ty)),
                }
            }
        }
        true
    }

    /// How many keys each input has, if all have the same number.
    fn key_count(&mut self, sides: &[Side], operator: &str) -> Option<usize> {
        let mut written = sides.iter().skip_while(|side| side.written == 0);
        let as_written =
            written.next().and_then(|first| Some((first, written.find(|side| side.written != first.written)?)));
        let expanded = sides.iter().find(|side| side.keys.len() != sides[0].keys.len()).map(|other| (&sides[0], other));
        let (first, other, ours, theirs) = match (as_written, expanded) {
            (Some((first, other)), _) => (first, other, first.written, other.written),
            (None, Some((first, other))) => (first, other, first.keys.len(), other.keys.len()),
            (None, None) => return Some(sides[0].keys.len()),
        };
        let (first_name, other_name) = (self.quote(first.scope.owner), self.quote(other.scope.owner));
        let message = format!("{first_name} has {}, but {other_name} has {theirs}", count(ours, "key"));
        if operator == "JOIN" && as_written.is_none() && sides.iter().all(|side| side.keys.len() <= ours) {
            self.report(doomed(other.range, message, 1066), Reach::Job);
            return None;
        }
        let mut diagnostic = Diagnostic::error(Code::KeyMismatch, other.range, message).pig_error(1200);
        if expanded.is_none() {
            diagnostic = diagnostic.note("Pig counts the keys before it expands a range");
        }
        self.refuse(diagnostic.related(first.range, "the keys that it is matched with"));
        None
    }

    /// Hadoop cannot sort by a lone bag or map.
    pub(super) fn check_shuffled_key(&mut self, key: &Expr, operator: &str) {
        if matches!(key.ty, Type::Bag(_) | Type::Map(_)) {
            let message = format!(
                "{operator} cannot use {} as a key, because it is a {}",
                self.quote(key.range),
                key.ty.keyword()
            );
            self.report(doomed(key.range, message, 1068), Reach::Job);
        }
    }

    /// The position of a USING hint among those that Pig knows.
    fn hint(&mut self, hint: &ast::Quoted, operator: &str, known: &[&str]) -> Option<usize> {
        let found = known.iter().position(|name| name.eq_ignore_ascii_case(&hint.value));
        if found.is_none() && ast::placeholder_in(&hint.value).is_none() {
            let message = format!("{operator} has no strategy called {}", self.quote(hint.range));
            let mut diagnostic = Diagnostic::error(Code::BadStrategy, hint.range, message).pig_error(1200);
            diagnostic = match nearest(&hint.value, known.iter().copied()) {
                Some(meant) => diagnostic.fix(format!("write `'{meant}'`"), hint.range, format!("'{meant}'")),
                None => diagnostic.note(format!("it knows {}", list(known.iter(), "and"))),
            };
            self.refuse(diagnostic);
        }
        found
    }

    fn bad_hint(&mut self, at: TextRange, message: &str) {
        self.refuse(Diagnostic::error(Code::BadStrategy, at, message).pig_error(1200));
    }
}

fn keyed_inputs(sides: Vec<Side>, required: impl IntoIterator<Item = bool>) -> (Vec<Slot>, Vec<KeyedInput>) {
    let input = |(side, required): (Side, bool)| {
        (side.scope.input, KeyedInput { keys: side.keys.into_iter().map(|key| key.expr).collect(), required })
    };
    sides.into_iter().zip(required).map(input).unzip()
}
