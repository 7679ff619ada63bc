//! Checks one statement against the schemas of its inputs, and lowers it to typed plan nodes.
//!
//! The result depends on nothing but the statement's text and its [`Inputs`], so salsa can keep it.

mod block;
mod calls;
mod checked;
mod coercion;
mod columns;
mod conditionals;
mod constants;
mod cube;
mod declarations;
mod early;
mod expressions;
mod field_names;
mod generate;
mod inputs;
mod keyed;
mod operators;
mod relations;
mod storage;
mod unchecked;
mod union;
mod unknown_field;
mod user_calls;

use std::sync::Arc;

pub(crate) use calls::refused;
pub use checked::{Checked, FieldUse, Reference, Slot, Target};
pub(crate) use checked::{Finding, Made, Reach, Sought};
use field_names::FieldIndexes;
pub(crate) use field_names::answers_to;
pub use field_names::shortest_names;
pub(crate) use inputs::{Class, ClassKind, Inputs, PREVIOUS, Relation, Search, StoredSchema, WhyNoSchema};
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
    let clause = mentions(statement).into_iter().find_map(|mention| match mention {
        Mention::Load(load) if load.path.range == path.range => load.schema.as_ref(),
        _ => None,
    });
    Checker::new(text, &Inputs::default()).schema_clause(clause)
}

struct Checker<'a> {
    text: &'a str,
    inputs: &'a Inputs,
    out: Checked,
    /// The relations that the operator in hand reads as scalars.
    scalars: Vec<Slot>,
    locals: block::Locals<'a>,
    indexes: FieldIndexes,
    possible_scalars: Vec<unchecked::PossibleScalar>,
    /// How much of [`crate::limits::EXPRESSION_PARTS`] is spent.
    parts: usize,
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

    fn hidden(cause: Arc<Unseen>, range: TextRange) -> Typed {
        Typed::new(ExprKind::unchecked(cause.clone()), Field::unseen(cause), range)
    }

    /// Stands for an expression whose mistake has been reported.
    fn mistake(range: TextRange) -> Typed {
        Typed::hidden(mistake(), range)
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

    fn field(&self) -> Field {
        Field { name: self.name.clone(), ty: self.expr.ty.clone() }
    }

    /// Casts to a type, unless it has that type or either is hidden.
    fn cast(self, ty: &Type) -> Typed {
        if self.ty() == ty || self.ty().unseen_cause().is_some() || ty.unseen_cause().is_some() {
            return self;
        }
        let (range, early) = (self.expr.range, Some(self.early_type().clone()));
        let expr =
            Expr { kind: ExprKind::Cast(Box::new(self.expr)), ty: ty.clone(), range, form: ExprForm::ImplicitCast };
        Typed { expr, name: self.name, early }
    }

    /// Its name, for a value of another type. That of a hidden column may lack a prefix, which its type tells.
    fn certain_name(&self) -> FieldName {
        self.ty().unseen_cause().map_or(self.name.clone(), |cause| FieldName::Unseen(cause.clone()))
    }
}

fn mistake() -> Arc<Unseen> {
    Arc::new(Unseen::Mistake)
}

/// A warning of what `pig -check` passes, and what is certain to fail in the job.
pub(crate) fn doomed(at: TextRange, message: impl Into<String>, pig_error: u16) -> Diagnostic<TextRange> {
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
        }
    }

    /// Reports a mistake that Pig meets only when something needs the relation.
    fn fault(&mut self, diagnostic: Diagnostic<TextRange>) {
        self.report(diagnostic, Reach::Readers);
    }

    /// Reports a mistake that stops Pig as soon as it reads the statement.
    fn refuse(&mut self, diagnostic: Diagnostic<TextRange>) {
        self.report(diagnostic, Reach::Script);
    }

    fn report(&mut self, diagnostic: Diagnostic<TextRange>, reach: Reach) {
        self.out.findings.push(Finding { diagnostic, reach, sought: None });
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
        ast::placeholder_in(name).map(|parameter| self.inputs.placeholder(parameter))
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
