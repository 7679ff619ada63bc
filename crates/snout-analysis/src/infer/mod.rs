//! Checks one statement against the schemas of its inputs, and lowers it to typed plan nodes.
//!
//! The result depends on nothing but the statement's text and its [`Inputs`], so salsa can keep it.

mod as_clause;
mod block;
mod calls;
mod checked;
mod coercion;
mod columns;
mod conditionals;
mod constants;
mod cube;
mod declarations;
mod duplicates;
mod early;
mod expressions;
mod field_names;
mod generate;
mod grouped_bags;
mod inputs;
mod keyed;
mod keys;
mod missing_class;
mod nested;
mod operators;
mod relations;
mod split;
mod storage;
mod streaming;
mod unchecked;
mod union;
mod unknown_field;
mod user_calls;

use std::sync::Arc;

pub(crate) use calls::refused;
pub use checked::{Checked, FieldUse, Reference, Slot, Target};
pub(crate) use checked::{Finding, Made, Reach, Sought};
pub(crate) use cube::CUBE;
use field_names::FieldIndexes;
pub(crate) use field_names::{answers_to, has_field};
pub use field_names::{is_found_by, positions_named, shortest_names, unprefixed};
pub(crate) use inputs::{
    Class, ClassKind, Inputs, PREVIOUS, Relation, Search, StoredSchema, WhyNoSchema, written_options,
};
use snout_data::{Field, FieldName, Schema, Type, Unseen};
use snout_plan::{Expr, ExprForm, ExprKind};
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use crate::names::{Mention, mentions};

pub(crate) fn check_statement(text: &str, statement: &ast::Statement, inputs: &Inputs) -> Checked {
    let mut checker = Checker::new(text, inputs);
    checker.statement(statement);
    checker.record_written_paths();
    checker.out
}

/// The AS clause of the statement's LOAD of this path. Its mistakes are reported when the statement is checked.
pub(crate) fn declared_schema(text: &str, statement: &ast::Statement, path: &ast::Quoted) -> Option<Schema> {
    for mention in mentions(statement) {
        if let Mention::Load(load) = mention
            && load.path.range == path.range
        {
            return Checker::new(text, &Inputs::default()).schema_clause(load.schema.as_ref());
        }
    }
    None
}

struct Checker<'a> {
    text: &'a str,
    inputs: &'a Inputs,
    out: Checked,
    /// The relations that the current operator reads as scalars.
    scalars: Vec<Slot>,
    locals: block::Locals<'a>,
    indexes: FieldIndexes,
    possible_scalars: Vec<unchecked::PossibleScalar>,
    /// How much of [`crate::limits::EXPRESSION_PARTS`] is spent.
    parts: usize,
    /// A SET of `udf.import.list` has been blamed for a missing class. It is one mistake, however many are missing.
    has_reported_late_import: bool,
}

/// What the names in an expression can mean.
#[derive(Clone)]
struct Scope {
    /// The row whose columns are in reach.
    row: Option<Schema>,
    /// The same with its [early] types, where any differs.
    early: Option<Schema>,
    /// Where the relation or bag that has this row is written.
    owner: TextRange,
    /// The operator's input. Inside a nested operator, its row is not `row`.
    input: Slot,
    /// The expression is part of a nested operator.
    nested: bool,
    /// How many of the block's aliases are defined at this point.
    locals: usize,
}

/// An expression, and the name that Pig gives its column.
#[derive(Clone, Debug)]
struct Typed {
    expr: Expr,
    name: FieldName,
    /// The type that Pig gives it before it inserts casts and picks overloads, where that is another.
    early: Option<Type>,
}

impl Typed {
    fn new(kind: ExprKind, field: Field, range: TextRange) -> Typed {
        Typed { expr: Expr { kind, ty: field.ty, range, form: ExprForm::Plain }, name: field.name, early: None }
    }

    fn unnamed(kind: ExprKind, ty: Type, range: TextRange) -> Typed {
        Typed::new(kind, Field::unnamed(ty), range)
    }

    /// An expression that the script does not write.
    fn added(kind: ExprKind, field: Field, range: TextRange) -> Typed {
        Typed::new(kind, field, range).written_as(ExprForm::Added)
    }

    fn unchecked(cause: Arc<Unseen>, range: TextRange) -> Typed {
        Typed::new(ExprKind::unchecked(cause.clone()), Field::unseen(cause), range)
    }

    /// Stands for an expression whose mistake has been reported.
    fn mistake(range: TextRange) -> Typed {
        Typed::unchecked(mistake(), range)
    }

    fn written_as(mut self, form: ExprForm) -> Typed {
        self.expr.form = form;
        self
    }

    /// Like [`Typed::cast`], for a cast that the script asks for.
    fn cast_written_as(self, ty: &Type, form: ExprForm) -> Typed {
        let cast = self.cast(ty);
        if cast.expr.form == ExprForm::ImplicitCast { cast.written_as(form) } else { cast }
    }

    fn ty(&self) -> &Type {
        &self.expr.ty
    }

    fn into_expr(self) -> Expr {
        self.expr
    }

    fn field(&self) -> Field {
        Field { name: self.name.clone(), ty: self.expr.ty.clone() }
    }

    /// Casts to a type, unless it has that type or either type is unseen.
    fn cast(self, ty: &Type) -> Typed {
        if self.ty() == ty || self.ty().unseen_cause().is_some() || ty.unseen_cause().is_some() {
            return self;
        }
        let (range, early) = (self.expr.range, Some(self.early_type().clone()));
        let expr =
            Expr { kind: ExprKind::Cast(Box::new(self.expr)), ty: ty.clone(), range, form: ExprForm::ImplicitCast };
        Typed { expr, name: self.name, early }
    }

    /// Like [`Typed::cast`], but leaves a tuple, bag or map alone if only its inner types differ.
    fn cast_to_kind_of(self, ty: &Type) -> Typed {
        if self.ty().same_kind(ty) { self } else { self.cast(ty) }
    }

    /// The name that a cast of this value has. An unseen column may have a prefix that its known name lacks. Only its
    /// unseen type records that, so without that type the name itself must be unseen.
    fn name_after_cast(&self) -> FieldName {
        match self.ty().unseen_cause() {
            Some(cause) => FieldName::Unseen(cause.clone()),
            None => self.name.clone(),
        }
    }
}

/// The cause of anything that is unseen because of a mistake that has been reported.
fn mistake() -> Arc<Unseen> {
    Arc::new(Unseen::Mistake)
}

/// A warning about something that `pig -check` accepts, but that is certain to fail in the job.
pub(crate) fn job_will_fail(at: TextRange, message: impl Into<String>, pig_error: u16) -> Diagnostic<TextRange> {
    let note = "`pig -check` accepts this, but the job fails";
    Diagnostic::warning(Code::JobWillFail, at, message).note(note).pig_error(pig_error)
}

impl<'a> Checker<'a> {
    fn new(text: &'a str, inputs: &'a Inputs) -> Checker<'a> {
        Checker {
            text,
            inputs,
            out: Checked::default(),
            scalars: Vec::new(),
            locals: block::Locals::default(),
            indexes: FieldIndexes::default(),
            possible_scalars: Vec::new(),
            parts: 0,
            has_reported_late_import: false,
        }
    }

    /// Reports a mistake that Pig meets only when something needs the relation.
    /// See the conformance case grunt/unknown-field-in-an-unused-alias-does-not-stop-a-run.
    fn fault(&mut self, diagnostic: Diagnostic<TextRange>) {
        self.report(diagnostic, Reach::Readers);
    }

    /// Reports a mistake that stops Pig as soon as it reads the statement.
    /// See the conformance case grunt/undefined-input-of-an-unused-alias-stops-a-run.
    fn refuse(&mut self, diagnostic: Diagnostic<TextRange>) {
        self.report(diagnostic, Reach::Script);
    }

    fn report(&mut self, diagnostic: Diagnostic<TextRange>, reach: Reach) {
        self.out.findings.push(Finding { diagnostic, reach, sought: None, field_problem: None });
    }

    fn refer(&mut self, range: TextRange, target: Target) {
        self.out.references.push(Reference { range, target });
    }

    /// The text at a range, fit for a message.
    fn quote(&self, range: TextRange) -> String {
        format!("`{}`", crate::wording::excerpt(&self.text[range]))
    }

    /// Why a name cannot be seen, if it holds a placeholder.
    fn placeholder(&self, name: &str) -> Option<Arc<Unseen>> {
        Some(self.inputs.placeholder(ast::placeholder_in(name)?))
    }

    /// Counts work against the statement's limit. Past it, the answer is false and the statement is refused.
    fn spend(&mut self, parts: usize, at: TextRange) -> bool {
        let limit = crate::limits::EXPRESSION_PARTS;
        let was_within = self.parts <= limit;
        self.parts = self.parts.saturating_add(parts);
        if was_within && self.parts > limit {
            let message = format!("written out in full, this statement has more than {limit} parts");
            self.refuse(Diagnostic::error(Code::LimitExceeded, at, message));
        }
        self.parts <= limit
    }
}
