//! The operators inside a FOREACH block, which work on bags.

use std::sync::Arc;

use snout_data::{Schema, Type};
use snout_plan::{ExprForm, ExprKind, Nested};
use snout_syntax::ast::{self, Column};
use snout_syntax::{Code, Diagnostic, TextRange};

use super::columns::{form_of, projection_of};
use super::early::{early_side_by_side, named_late};
use super::field_names::prefixed;
use super::generate::GeneratedRow;
use super::grouped_bags::bag_columns;
use super::unknown_field::ColumnContext;
use super::{Checker, Reach, Scope, Target, Typed, mistake};

/// The input of a nested operator.
struct Bag {
    value: Typed,
    /// The scope in which names mean the fields of the bag's tuples.
    rows: Scope,
}

impl Bag {
    fn mistake(range: TextRange, rows: Scope) -> Bag {
        Bag { value: Typed::mistake(range), rows: Scope { row: Some(Schema::unseen(mistake())), early: None, ..rows } }
    }

    /// The result of an operator that gives rows like those of this bag.
    fn with_same_rows(self, operator: Nested, range: TextRange) -> Typed {
        let row = GeneratedRow { schema: self.rows.row, early: self.rows.early };
        result_of(operator, self.value.ty(), row, range)
    }
}

impl Checker<'_> {
    /// The value of one statement of a block.
    pub(super) fn nested(&mut self, statement: &ast::NestedStatement, scope: &Scope) -> Typed {
        let range = statement.range;
        match &statement.value {
            ast::Nested::Expr(expr) => self.expr(expr, scope),
            ast::Nested::Project(input) => as_nested_projection(self.bag(input, scope).value),
            ast::Nested::Filter { input, condition } => {
                let bag = self.bag(input, scope);
                let condition = self.condition(condition, &bag.rows, "FILTER", 1058);
                let filter = Nested::Filter { bag: bag.value.expr.clone(), condition };
                bag.with_same_rows(filter, range)
            }
            ast::Nested::Order { input, keys, using } => {
                let bag = self.bag(input, scope);
                if let Some(using) = using {
                    self.check_nested_comparator(using);
                }
                let order = Nested::Order { bag: bag.value.expr.clone(), keys: self.sort_keys(keys, &bag.rows) };
                bag.with_same_rows(order, range)
            }
            ast::Nested::Distinct(input) => {
                let bag = self.bag(input, scope);
                let distinct = Nested::Distinct(bag.value.expr.clone());
                bag.with_same_rows(distinct, range)
            }
            ast::Nested::Limit { input, count } => {
                let bag = self.bag(input, scope);
                let limit = Nested::Limit { bag: bag.value.expr.clone(), count: self.row_count(count, &bag.rows) };
                bag.with_same_rows(limit, range)
            }
            ast::Nested::Foreach { input, generate } => {
                let bag = self.bag(input, scope);
                let (items, row) = self.nested_generate(generate, &bag.rows);
                result_of(Nested::Foreach { bag: bag.value.expr.clone(), items }, bag.value.ty(), row, range)
            }
            ast::Nested::Cross(inputs) => self.nested_cross(inputs, scope, range),
        }
    }

    /// See the conformance case java-contracts/comparator-in-a-nested-block.
    fn check_nested_comparator(&mut self, using: &ast::FunctionSpec) {
        if self.comparator(Some(using)).is_some() {
            let message = "Pig ignores a comparator inside a FOREACH block, and sorts by the keys alone";
            self.report(Diagnostic::warning(Code::PigBug, using.range, message), Reach::Nothing);
        }
    }

    fn nested_cross(&mut self, inputs: &[ast::NestedInput], scope: &Scope, range: TextRange) -> Typed {
        let mut bags: Vec<Bag> = Vec::new();
        for input in inputs {
            let bag = self.bag(input, scope);
            let kind = &bag.value.expr.kind;
            // Pig drops a repeated alias, but not a repeated column. See validators/nested-cross-of-one-alias.
            if matches!(kind, ExprKind::Local(_)) && bags.iter().any(|earlier| earlier.value.expr.kind == *kind) {
                self.crossed_with_itself(input.range);
            } else {
                bags.push(bag);
            }
        }
        let schema = self.crossed_schema(&bags);
        let early = early_side_by_side(schema.as_ref(), &[], bags.iter().map(|bag| &bag.rows));
        // The tuple takes its name from the last bag. See the conformance case validators/nested-cross.
        let Some(last) = bags.last() else { return Typed::mistake(range) };
        let last_type = last.value.ty().clone();
        let cross = Nested::Cross(bags.into_iter().map(|bag| bag.value.expr).collect());
        result_of(cross, &last_type, GeneratedRow { schema, early }, range)
    }

    fn crossed_schema(&mut self, bags: &[Bag]) -> Option<Schema> {
        let mut fields = Vec::new();
        for (index, bag) in bags.iter().enumerate() {
            let prefix = match bag.value.field().name() {
                Some(name) => name.clone(),
                None => format!("1-{index}").into(),
            };
            for field in bag.rows.row.as_ref()?.iter() {
                fields.push((prefixed(&prefix, field), bag.value.expr.range));
            }
        }
        Some(self.without_duplicates(fields))
    }

    fn bag(&mut self, input: &ast::NestedInput, scope: &Scope) -> Bag {
        let source = self.nested_source(input, scope);
        self.note_possible_scalar(&input.column, &input.fields);
        let early = match &source.early {
            Some(early @ Type::Bag(_)) => early.fields().cloned(),
            _ => None,
        };
        let rows = Scope { row: row_of(&source), early, owner: input.column.range(), nested: true, ..scope.clone() };
        if !input.fields.is_empty() {
            return self.projected_bag(input, source, rows, scope);
        }
        // See the conformance case validators/nested-filter-of-bytearray.
        if scope.row.is_none() && matches!(source.expr.kind, ExprKind::Column(_)) {
            let message = format!("a nested operator needs a bag, but {} has no schema", self.quote(scope.owner));
            let note = "declare the column as a bag with AS, or GROUP first";
            self.refuse(Diagnostic::error(Code::NotABag, input.range, message).note(note).pig_error(2271));
            self.blame_missing_schema(scope.input);
            return Bag::mistake(input.range, rows);
        }
        Bag { value: source, rows }
    }

    /// An input such as `sales.price` or `sales.(shop, price)`. `rows` is the scope of the tuples of `source`.
    fn projected_bag(&mut self, input: &ast::NestedInput, source: Typed, rows: Scope, scope: &Scope) -> Bag {
        // See the conformance case semantic-errors/nested-alias-of-tuple-field.
        if matches!(source.ty(), Type::Tuple(_))
            && let [Column::Name(field), ..] = &input.fields[..]
            && source.field().name() != Some(&field.text)
        {
            let message = format!("a nested statement reads this as part of a bag, but {}", self.is_a(&source));
            let note = format!("write {} where it is used, without an alias", self.quote(input.range));
            self.fault(Diagnostic::error(Code::NotABag, input.range, message).note(note).pig_error(1025));
            return Bag::mistake(input.range, rows);
        }
        let columns: Vec<Column> = input.fields.iter().map(|column| self.unaliased(column, scope).clone()).collect();
        for column in &columns {
            if let Column::Name(name) = column
                && self.is_shadowed(name, scope)
            {
                let message =
                    format!("Pig takes `{}` here for the alias of that name, not for a field of the bag", name.text);
                let diagnostic = Diagnostic::error(Code::ShadowedField, name.range, message).pig_error(1200);
                self.refuse(diagnostic.note("rename the alias, or give the field by its position"));
                return Bag::mistake(input.range, rows);
            }
        }
        let (positions, fields) = self.resolve_all(&columns, &rows, ColumnContext::NestedInput);
        let row = self.without_duplicates(fields.into_iter().zip(input.fields.iter().map(Column::range)));
        let ty = bag_like(source.ty(), Some(row));
        let early = rows.early_fields(&positions).map(|early| bag_like(source.ty(), Some(early)));
        let value = Typed::unnamed(projection_of(source, positions), ty, input.range);
        let value = value.with_early(early).written_as(form_of(&input.fields));
        Bag { rows: rows.inside(&value, input.range), value }
    }

    /// Whether a relation, or a nested alias for an expression, has the name of a field in a nested projection.
    /// See the conformance case validators/nested-projection-field-named-like-a-relation.
    fn is_shadowed(&mut self, name: &ast::Name, scope: &Scope) -> bool {
        self.locals.names_an_expression(&name.text, scope) || matches!(self.relation_named(name, scope), Ok(Some(_)))
    }

    /// What a nested operator reads: a column, or an alias for a column or for another nested operator.
    fn nested_source(&mut self, input: &ast::NestedInput, scope: &Scope) -> Typed {
        let column = &input.column;
        let Column::Name(name) = column else { return self.column(column, scope) };
        if let Ok(Some(relation)) = self.relation_named(name, scope) {
            self.refer(name.range, Target::Relation(relation));
            let owner = self.quote(scope.owner);
            let message = format!("a nested operator reads a bag of {owner}, but `{}` is a whole relation", name.text);
            let mut refusal = not_a_bag(name.range, message);
            if let (Some(row), [Column::Name(field)]) = (&scope.row, &input.fields[..]) {
                for meant in bag_columns(row, &name.text, &field.text) {
                    refusal = refusal.fix(format!("write `{}`", meant.spelling), input.range, meant.spelling);
                }
            }
            if refusal.fixes.is_empty() {
                refusal = refusal.note("bring its rows in with COGROUP or JOIN first");
            }
            self.refuse(refusal);
            return Typed::mistake(name.range);
        }
        let source = self.column(column, scope);
        if self.locals.is_column_or_operator(&source.expr) {
            return source;
        }
        // See the conformance case semantic-errors/nested-operator-on-function-result.
        let message = format!("a nested operator cannot read `{}`, because it is computed by an expression", name.text);
        self.refuse(not_a_bag(name.range, message).note("generate the bag in one FOREACH, and work on it in the next"));
        Typed::mistake(name.range)
    }
}

fn as_nested_projection(value: Typed) -> Typed {
    let ExprKind::Project { of, .. } = &value.expr.kind else { return value };
    if !matches!(of.ty, Type::Bag(_)) {
        return value;
    }
    let by_position = value.expr.form == ExprForm::Position;
    value.written_as(ExprForm::NestedProjection { by_position })
}

fn not_a_bag(at: TextRange, message: String) -> Diagnostic<TextRange> {
    Diagnostic::error(Code::NotABag, at, message).pig_error(1200)
}

/// The row that a nested operator sees in a value.
fn row_of(source: &Typed) -> Option<Schema> {
    match source.ty() {
        Type::Bag(_) if source.is_shaped_late() => Some(named_late(source.ty().fields()?).into()),
        Type::Bag(_) => source.ty().fields().cloned(),
        Type::Unseen(cause) | Type::UnseenColumns(cause) => Some(Schema::unseen(cause.clone())),
        // Pig reads any other value as a bag of one row. See its class LOInnerLoad.
        _ => Some(Schema::from(vec![source.field()])),
    }
}

/// The bag that a nested operator makes from an input of the type `source`.
fn result_of(operator: Nested, source: &Type, row: GeneratedRow, range: TextRange) -> Typed {
    let early = row.early.map(|early| bag_like(source, Some(early)));
    Typed::unnamed(ExprKind::Nested(Box::new(operator)), bag_like(source, row.schema), range).with_early(early)
}

/// A bag of other rows, whose tuple keeps the name that it had in `source`.
fn bag_like(source: &Type, row: Option<Schema>) -> Type {
    match source {
        Type::Bag(Some(tuple)) => Type::Bag(Some(Arc::new(tuple.with_type(Type::Tuple(row))))),
        Type::Bag(None) if row.is_none() => Type::Bag(None),
        _ => Type::bag_of(row),
    }
}
