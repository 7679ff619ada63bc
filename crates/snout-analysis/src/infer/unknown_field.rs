//! Says why a name finds no column, and what was probably meant.

use snout_data::{Field, Schema, Type};
use snout_syntax::ast::{Column, Name};
use snout_syntax::{Code, Diagnostic, Label, TextRange};

use super::field_names::{Lookup, has_field, shortest_names, unprefixed};
use super::{Checker, Finding, Reach, Scope, Slot, Sought, Target, Typed};
use crate::wording::{list, nearest};

/// Past this many findings in one statement, the search for what was meant is not worth its time.
const EXPLAINED_FINDINGS: usize = 20;

const MOST_FIXES: usize = 5;

/// Where a column's name is written, which decides Pig's error number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ColumnContext {
    Row,
    /// After the dot of a tuple or bag.
    Projection,
    /// After the dot of a nested operator's input.
    NestedInput,
    /// After the dot of a relation.
    Scalar,
}

/// Why a name finds no column. Equal problems in one statement are reported together.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum FieldProblem {
    /// `owner` is the relation, tuple or bag, as it is quoted in a message.
    Missing {
        owner: String,
        name: snout_data::Name,
    },
    NoSchema {
        owner: String,
        name: snout_data::Name,
    },
    Ambiguous {
        name: snout_data::Name,
        candidates: Vec<String>,
    },
}

impl FieldProblem {
    fn ambiguous(name: &Name, row: &Schema, positions: &[usize]) -> FieldProblem {
        let spellings = spellings(&shortest_names(row));
        let candidates = positions.iter().map(|position| spellings[*position].clone()).collect();
        FieldProblem::Ambiguous { name: name.text.clone(), candidates }
    }

    fn diagnostic(&self, at: TextRange) -> Diagnostic<TextRange> {
        match self {
            FieldProblem::Missing { owner, name } => {
                Diagnostic::error(Code::UnknownField, at, format!("{owner} has no field `{name}`"))
            }
            FieldProblem::NoSchema { owner, name } => {
                Diagnostic::error(Code::UnknownField, at, format!("{owner} has no schema, so it has no field `{name}`"))
                    .note("name the columns with AS, or use positions such as `$0`")
            }
            FieldProblem::Ambiguous { name, candidates } => {
                let message = format!("`{name}` is ambiguous: it could be {}", list(candidates.iter(), "or"));
                offer(Diagnostic::error(Code::AmbiguousField, at, message), candidates)
            }
        }
    }
}

impl Checker<'_> {
    pub(super) fn unknown_field(&mut self, name: &Name, lookup: &Lookup, scope: &Scope, context: ColumnContext) {
        let owner = self.quote(scope.owner);
        let problem = match (&scope.row, lookup) {
            (Some(row), Lookup::Ambiguous(positions)) => FieldProblem::ambiguous(name, row, positions),
            (Some(_), _) => FieldProblem::Missing { owner, name: name.text.clone() },
            (None, _) => FieldProblem::NoSchema { owner, name: name.text.clone() },
        };
        let mut diagnostic = problem.diagnostic(name.range);
        if let (FieldProblem::Missing { .. }, Some(row)) = (&problem, &scope.row)
            && self.out.findings.len() < EXPLAINED_FINDINGS
        {
            diagnostic = self.with_likely_meaning(diagnostic, &name.text, row, scope, context);
        }
        if let Some(earlier) = self.earlier_report_of(&problem) {
            return add_repetition(earlier, &diagnostic);
        }
        let (pig_error, reach) = match context {
            ColumnContext::Projection if scope.row.is_some() => (1128, Reach::Readers),
            ColumnContext::Projection => (1000, Reach::Readers),
            ColumnContext::Row | ColumnContext::NestedInput => (1025, Reach::Readers),
            ColumnContext::Scalar => (1200, Reach::Script),
        };
        let mut sought = None;
        if matches!(lookup, Lookup::Missing) {
            sought = Some(Sought { name: name.text.clone(), input: scope.input, without_schema: scope.row.is_none() });
        }
        let diagnostic = diagnostic.pig_error(pig_error);
        self.out.findings.push(Finding { diagnostic, reach, sought, field_problem: Some(problem) });
    }

    /// Makes the last finding point to the statement that left an input without a schema.
    pub(super) fn blame_missing_schema(&mut self, input: Slot) {
        if let Some(finding) = self.out.findings.last_mut() {
            finding.sought = Some(Sought { name: "".into(), input, without_schema: true });
        }
    }

    fn earlier_report_of(&mut self, problem: &FieldProblem) -> Option<&mut Diagnostic<TextRange>> {
        // The findings of a nested alias are dropped or weakened if nothing reads it, so nothing is added to those.
        let start = self.locals.findings_end();
        for finding in self.out.findings[start..].iter_mut().take(EXPLAINED_FINDINGS) {
            if finding.field_problem.as_ref() == Some(problem) {
                return Some(&mut finding.diagnostic);
            }
        }
        None
    }

    fn with_likely_meaning(
        &self,
        mut diagnostic: Diagnostic<TextRange>,
        wanted: &str,
        row: &Schema,
        scope: &Scope,
        context: ColumnContext,
    ) -> Diagnostic<TextRange> {
        let short_names = shortest_names(row);
        let mut meanings = same_name_elsewhere(wanted, row, &short_names);
        if meanings.is_empty() {
            let mut known: Vec<&str> = field_names(row).chain(short_names.iter().flatten().copied()).collect();
            if context == ColumnContext::Row && !scope.nested {
                known.extend(field_names(&self.out.locals[self.locals.visible(scope)]));
            }
            meanings.extend(nearest(wanted, known).map(str::to_owned));
        }
        let outer_row = self.relation(scope.input).schema.as_ref();
        // See the conformance case semantic-errors/nested-filter-uses-outer-field.
        if scope.nested && context == ColumnContext::Row && has_field(outer_row, wanted) {
            diagnostic = diagnostic.note("a nested operator sees only its bag's fields, not those of the outer row");
        } else if meanings.is_empty() {
            let verb = if row.len() == 1 { "its only field is" } else { "its fields are" };
            diagnostic = diagnostic.note(format!("{verb} {}", list(spellings(&short_names).iter(), "and")));
        }
        offer(diagnostic, &meanings)
    }

    /// Reports a relation's name where a value is needed.
    /// See the conformance case semantic-errors/relation-as-bare-scalar.
    pub(super) fn bare_relation(&mut self, name: &Name, relation: Slot, scope: &Scope) -> Typed {
        self.refer(name.range, Target::Relation(relation));
        let alias = &name.text;
        let message = format!("`{alias}` is a relation, not a field of {}", self.quote(scope.owner));
        let diagnostic = Diagnostic::error(Code::RelationAsValue, name.range, message);
        let row = scope.row.clone().unwrap_or_default();
        let namesakes = self.indexes.matches(&row, alias);
        let bags = bag_names(&row);
        let columns = self.relation(relation).schema.clone().unwrap_or_default();
        let diagnostic = if namesakes.len() > 1 {
            FieldProblem::ambiguous(name, &row, &namesakes).diagnostic(name.range)
        } else if !namesakes.is_empty() || self.locals.find(alias, scope).is_some() {
            diagnostic.note("a relation hides a nested alias, or a bag's field, of the same name: rename one of them")
        } else if relation == scope.input {
            diagnostic.note(format!("to treat all its rows as one bag, first `GROUP {alias} ALL`"))
        } else if !bags.is_empty() {
            offer(diagnostic.note("a GROUP names its bag after the relation that it reads"), &bags)
        } else if let [only] = &columns[..] {
            offer(diagnostic, &[format!("{alias}.{}", only.name().map_or("$0", snout_data::Name::as_str))])
        } else {
            diagnostic.note(format!("a relation of one row gives a value as `{alias}.field`; any other needs a JOIN"))
        };
        self.refuse(diagnostic.pig_error(1200));
        Typed::mistake(name.range)
    }

    /// Reports a dot after something that is not a tuple or bag.
    pub(super) fn has_no_fields(&mut self, of: &Typed, columns: &[Column], range: TextRange) {
        let by_name = columns.iter().any(|column| matches!(column, Column::Name(_)));
        let (lacking, pig_error) = if by_name { ("named fields", 1000) } else { ("fields", 1129) };
        let message = format!("{}, so it has no {lacking}", self.is_a(of));
        let diagnostic = Diagnostic::error(Code::NoFields, range, message).pig_error(pig_error);
        self.fault(match (of.ty(), columns) {
            (Type::Map(_), [Column::Name(key)]) => {
                let lookup = format!("#'{}'", key.text);
                let at = TextRange::new(of.expr.range.end(), range.end());
                diagnostic.fix(format!("look the key up with `{lookup}`"), at, lookup)
            }
            (Type::Bytearray, _) => diagnostic.note("declare its fields with AS, or use a position such as `.$0`"),
            _ => diagnostic,
        });
    }
}

/// Adds the place and the edits of a repeated mistake to its first report.
fn add_repetition(first: &mut Diagnostic<TextRange>, repetition: &Diagnostic<TextRange>) {
    if first.at == repetition.at {
        return;
    }
    first.related.push(Label { at: repetition.at, message: "and here".to_owned() });
    for (fix, again) in first.fixes.iter_mut().zip(&repetition.fixes) {
        fix.edits.extend(again.edits.iter().cloned());
    }
}

/// How to write the fields that have the wanted name under another prefix, or inside a tuple or bag.
fn same_name_elsewhere(wanted: &str, row: &Schema, short_names: &[Option<&str>]) -> Vec<String> {
    let mut meanings = Vec::new();
    for (field, name) in row.iter().zip(short_names) {
        let Some(name) = *name else { continue };
        if unprefixed(name) == unprefixed(wanted) {
            meanings.push(name.to_owned());
        } else if has_field(field.ty.fields(), wanted) {
            meanings.push(format!("{name}.{wanted}"));
        }
    }
    meanings
}

fn field_names(fields: &[Field]) -> impl Iterator<Item = &str> {
    fields.iter().filter_map(Field::name).map(snout_data::Name::as_str)
}

fn bag_names(row: &Schema) -> Vec<String> {
    let mut names = Vec::new();
    for field in row.iter() {
        if let (Type::Bag(_), Some(name)) = (&field.ty, field.name()) {
            names.push(name.to_string());
        }
    }
    names
}

/// How to write each column: by its shortest name, or else by its position.
fn spellings(short_names: &[Option<&str>]) -> Vec<String> {
    let mut spellings = Vec::with_capacity(short_names.len());
    for (position, name) in short_names.iter().enumerate() {
        spellings.push(match name {
            Some(name) => (*name).to_owned(),
            None => format!("${position}"),
        });
    }
    spellings
}

/// Adds a fix for each of the first few things that may have been meant.
fn offer(mut diagnostic: Diagnostic<TextRange>, meanings: &[String]) -> Diagnostic<TextRange> {
    let at = diagnostic.at;
    for meant in meanings.iter().take(MOST_FIXES) {
        diagnostic = diagnostic.fix(format!("write `{meant}`"), at, meant);
    }
    diagnostic
}
