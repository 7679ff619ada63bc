//! Says why a name finds no column, and what was probably meant.

use snout_data::{Field, Schema, Type};
use snout_syntax::ast::{Column, Name};
use snout_syntax::{Code, Diagnostic, Label, TextRange};

use super::field_names::{Lookup, answers_to, last_part, shortest_names};
use super::{Checker, Finding, Reach, Scope, Slot, Sought, Target, Typed};
use crate::wording::{list, nearest};

/// Past this many findings in one statement, the search for what was meant is not worth its time.
const EXPLAINED_FINDINGS: usize = 20;

/// Where a column's name stands, which decides Pig's error number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Row,
    /// After the dot of a tuple or bag.
    Inside,
    /// After the dot of a nested operator's input.
    NestedInput,
    /// After the dot of a relation.
    Scalar,
}

impl Checker<'_> {
    pub(super) fn unknown_field(&mut self, name: &Name, lookup: &Lookup, scope: &Scope, place: Place) {
        let (owner, wanted) = (self.quote(scope.owner), &name.text);
        let diagnostic = match (&scope.row, lookup) {
            (Some(row), Lookup::Ambiguous(indexes)) => ambiguous(name, row, indexes),
            (Some(row), _) => {
                let message = format!("{owner} has no field `{wanted}`");
                let diagnostic = Diagnostic::error(Code::UnknownField, name.range, message);
                if self.out.findings.len() < EXPLAINED_FINDINGS {
                    self.with_likely_meaning(diagnostic, name, row, scope, place)
                } else {
                    diagnostic
                }
            }
            (None, _) => {
                let message = format!("{owner} has no schema, so it has no field `{wanted}`");
                Diagnostic::error(Code::UnknownField, name.range, message)
                    .note("name the columns with AS, or use positions such as `$0`")
            }
        };
        if self.repeats(&diagnostic) {
            return;
        }
        let (pig_error, reach) = match place {
            Place::Inside if scope.row.is_some() => (1128, Reach::Readers),
            Place::Inside => (1000, Reach::Readers),
            Place::Row | Place::NestedInput => (1025, Reach::Readers),
            Place::Scalar => (1200, Reach::Script),
        };
        let sought = matches!(lookup, Lookup::Missing).then(|| Sought {
            name: wanted.clone(),
            input: scope.input,
            without_schema: scope.row.is_none(),
        });
        self.out.findings.push(Finding { diagnostic: diagnostic.pig_error(pig_error), reach, sought });
    }

    /// Has the last finding say which statement left an input without a schema.
    pub(super) fn blame_missing_schema(&mut self, input: Slot) {
        if let Some(finding) = self.out.findings.last_mut() {
            finding.sought = Some(Sought { name: "".into(), input, without_schema: true });
        }
    }

    /// Adds a place to an earlier finding of this statement that is the same mistake, if there is one.
    fn repeats(&mut self, diagnostic: &Diagnostic<TextRange>) -> bool {
        // A nested alias that nothing reads takes its findings with it, so those of a block stay apart.
        let mut earlier = self.out.findings[self.locals.findings_end()..].iter_mut().take(EXPLAINED_FINDINGS);
        let Some(first) = earlier.find(|first| first.diagnostic.message == diagnostic.message) else { return false };
        if first.diagnostic.at != diagnostic.at {
            first.diagnostic.related.push(Label { at: diagnostic.at, message: "and here".to_owned() });
            for (fix, again) in first.diagnostic.fixes.iter_mut().zip(&diagnostic.fixes) {
                fix.edits.extend(again.edits.iter().cloned());
            }
        }
        true
    }

    fn with_likely_meaning(
        &self,
        mut diagnostic: Diagnostic<TextRange>,
        name: &Name,
        row: &Schema,
        scope: &Scope,
        place: Place,
    ) -> Diagnostic<TextRange> {
        let wanted = name.text.as_str();
        let names = shortest_names(row);
        let mut meanings: Vec<String> = Vec::new();
        for (field, own) in row.iter().zip(&names) {
            let Some(own) = own else { continue };
            if last_part(own) == last_part(wanted) {
                meanings.push((*own).to_owned());
            } else if field.ty.fields().is_some_and(|inner| inner.iter().any(|inner| answers_to(inner, wanted))) {
                meanings.push(format!("{own}.{wanted}"));
            }
        }
        let locals = self.out.locals[self.locals.visible(scope)].iter().filter_map(Field::name);
        let locals = locals.filter(|_| place == Place::Row && !scope.nested).map(|name| name.as_str());
        let spellings = row.iter().filter_map(Field::name).map(|name| name.as_str());
        let spellings = spellings.chain(names.iter().flatten().copied()).chain(locals);
        if meanings.is_empty() {
            meanings.extend(nearest(wanted, spellings).map(str::to_owned));
        }
        let outer = self.relation(scope.input).schema.iter().flat_map(|outer| outer.iter());
        if scope.nested && place == Place::Row && outer.into_iter().any(|field| answers_to(field, wanted)) {
            diagnostic = diagnostic.note("a nested operator sees only its bag's fields, not those of the outer row");
        } else if meanings.is_empty() {
            let spelled = names.iter().enumerate().map(|(index, name)| name.map_or(format!("${index}"), str::to_owned));
            let verb = if row.len() == 1 { "its only field is" } else { "its fields are" };
            diagnostic = diagnostic.note(format!("{verb} {}", list(spelled, "and")));
        }
        offer(diagnostic, name.range, meanings)
    }

    /// Reports a relation's name where a value is needed.
    pub(super) fn bare_relation(&mut self, name: &Name, relation: Slot, scope: &Scope) -> Typed {
        self.refer(name.range, Target::Relation(relation));
        let alias = &name.text;
        let message = format!("`{alias}` is a relation, not a field of {}", self.quote(scope.owner));
        let mut diagnostic = Diagnostic::error(Code::RelationAsValue, name.range, message).pig_error(1200);
        let row = scope.row.clone().unwrap_or_default();
        let clashing = self.indexes.matches(&row, alias);
        let bags = row.iter().filter(|field| matches!(field.ty, Type::Bag(_))).filter_map(Field::name);
        let bags: Vec<String> = bags.map(|name| name.to_string()).collect();
        let columns = self.relation(relation).schema.clone().unwrap_or_default();
        diagnostic = if clashing.len() > 1 {
            ambiguous(name, &row, &clashing).pig_error(1200)
        } else if !clashing.is_empty() || self.locals.find(alias, scope).is_some() {
            diagnostic.note("a relation hides a nested alias, or a bag's field, of the same name: rename one of them")
        } else if relation == scope.input {
            diagnostic.note(format!("to treat all its rows as one bag, first `GROUP {alias} ALL`"))
        } else if !bags.is_empty() {
            offer(diagnostic.note("a GROUP names its bag after the relation that it reads"), name.range, bags)
        } else if let [only] = &columns[..] {
            offer(diagnostic, name.range, [format!("{alias}.{}", only.name().map_or("$0", |name| name))])
        } else {
            diagnostic.note(format!("a relation of one row gives a value as `{alias}.field`; any other needs a JOIN"))
        };
        self.refuse(diagnostic);
        Typed::mistake(name.range)
    }

    /// Reports a dot after something that is not a tuple or bag.
    pub(super) fn has_no_fields(&mut self, of: &Typed, columns: &[Column], range: TextRange) {
        let by_name = columns.iter().any(|column| matches!(column, Column::Name(_)));
        let message = format!("{}, so it has no {}", self.is_a(of), if by_name { "named fields" } else { "fields" });
        let mut diagnostic =
            Diagnostic::error(Code::NoFields, range, message).pig_error(if by_name { 1000 } else { 1129 });
        match (of.ty(), columns) {
            (Type::Map(_), [Column::Name(key)]) => {
                let lookup = format!("#'{}'", key.text);
                let at = TextRange::new(of.expr.range.end(), range.end());
                diagnostic = diagnostic.fix(format!("look the key up with `{lookup}`"), at, lookup);
            }
            (Type::Bytearray, _) => {
                diagnostic = diagnostic.note("declare its fields with AS, or use a position such as `.$0`")
            }
            _ => {}
        }
        self.fault(diagnostic);
    }
}

fn ambiguous(name: &Name, row: &Schema, indexes: &[usize]) -> Diagnostic<TextRange> {
    let names = shortest_names(row);
    let spell = |index: &usize| names[*index].map_or(format!("${index}"), str::to_owned);
    let message = format!("`{}` is ambiguous: it could be {}", name.text, list(indexes.iter().map(spell), "or"));
    offer(Diagnostic::error(Code::AmbiguousField, name.range, message), name.range, indexes.iter().map(spell))
}

/// Adds a fix for each of the first few things that may have been meant.
fn offer(
    diagnostic: Diagnostic<TextRange>,
    at: TextRange,
    meanings: impl IntoIterator<Item = String>,
) -> Diagnostic<TextRange> {
    let add = |diagnostic: Diagnostic<TextRange>, meant| diagnostic.fix(format!("write `{meant}`"), at, meant);
    meanings.into_iter().take(5).fold(diagnostic, add)
}
