//! The aliases and nested operators of a FOREACH block.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_data::{Field, FieldName, Name, Schema, Type};
use snout_plan::{Expr, ExprKind, Nested};
use snout_syntax::ast::{self, Column};
use snout_syntax::{Code, Diagnostic, Severity, TextRange};

use super::columns::{form_of, projection_of};
use super::early::{early_side_by_side, named_late};
use super::field_names::prefixed;
use super::unknown_field::Place;
use super::{Checker, Reach, Scope, Target, Typed, mistake};

/// The aliases of the block in hand.
#[derive(Default)]
pub(super) struct Locals<'a> {
    all: Vec<Local<'a>>,
    by_name: FxHashMap<Name, Vec<usize>>,
    /// Where this block's aliases start among those of the statement.
    first: usize,
    /// The aliases that the statement in hand has read.
    read: Vec<usize>,
}

struct Local<'a> {
    statement: &'a ast::NestedStatement,
    value: Typed,
    reads: Vec<usize>,
    findings: Range<usize>,
    /// A nested operator has read it, and so checked it against its own bag.
    inlined: bool,
    is_typed_early: bool,
}

impl Locals<'_> {
    pub(super) fn find(&self, name: &str, scope: &Scope) -> Option<usize> {
        let definitions = self.by_name.get(name)?;
        definitions[..definitions.partition_point(|index| *index < scope.locals)].last().copied()
    }

    /// Whether the name has been given to a nested operator, which puts it before any relation of that name.
    pub(super) fn is_operator(&self, name: &str, scope: &Scope) -> bool {
        let mut visible = self.by_name.get(name).into_iter().flatten().take_while(|index| **index < scope.locals);
        visible.any(|index| !matches!(self.all[*index].statement.value, ast::Nested::Expr(_)))
    }

    /// Where the findings of the block's finished statements end.
    pub(super) fn findings_end(&self) -> usize {
        self.all.last().map_or(0, |local| local.findings.end)
    }

    pub(super) fn visible(&self, scope: &Scope) -> Range<usize> {
        if scope.locals == 0 { 0..0 } else { self.first..self.first + scope.locals }
    }
}

/// The input of a nested operator.
struct Bag {
    value: Typed,
    rows: Scope,
}

impl Bag {
    fn mistake(range: TextRange, rows: Scope) -> Bag {
        Bag { value: Typed::mistake(range), rows: Scope { row: Some(Schema::unseen(mistake())), early: None, ..rows } }
    }
}

impl<'a> Checker<'a> {
    /// Checks a block's statements, and gives the scope of its GENERATE.
    pub(super) fn open_block(&mut self, block: &'a [ast::NestedStatement], mut scope: Scope) -> Scope {
        self.locals = Locals { first: self.out.locals.len(), ..Locals::default() };
        for statement in block {
            let first_finding = self.out.findings.len();
            let mut value = self.nested(statement, &scope);
            let is_operator = !matches!(statement.value, ast::Nested::Expr(_));
            if is_operator {
                value.name = FieldName::Named(statement.alias.text.clone());
            }
            self.refer(statement.alias.range, Target::Local(self.out.locals.len()));
            self.out.locals.push(Field::named(statement.alias.text.clone(), value.ty().clone()));
            let (reads, findings) = (std::mem::take(&mut self.locals.read), first_finding..self.out.findings.len());
            self.locals.by_name.entry(statement.alias.text.clone()).or_default().push(scope.locals);
            let is_typed_early = self.is_typed_early(&value.expr);
            self.locals.all.push(Local { statement, value, reads, findings, inlined: false, is_typed_early });
            scope.locals += 1;
        }
        scope
    }

    /// Gives the block's aliases. Pig drops those that nothing reads before it looks for faults in them.
    pub(super) fn close_block(&mut self) -> Vec<Expr> {
        let Locals { all, read, .. } = std::mem::take(&mut self.locals);
        let mut used = vec![false; all.len()];
        read.iter().for_each(|index| used[*index] = true);
        for (index, local) in all.iter().enumerate().rev() {
            if used[index] {
                local.reads.iter().for_each(|index| used[*index] = true);
                continue;
            }
            let findings: Vec<_> = self.out.findings.drain(local.findings.clone()).collect();
            let kept = findings.into_iter().filter(|finding| finding.reach == Reach::Script || !local.inlined);
            let kept = kept.map(|mut finding| {
                if finding.reach != Reach::Script {
                    let alias = &local.statement.alias.text;
                    (finding.reach, finding.diagnostic.severity) = (Reach::Nothing, Severity::Warning);
                    finding.diagnostic.notes.push(format!("Pig lets this pass only because nothing reads `{alias}`"));
                }
                finding
            });
            self.out.findings.splice(local.findings.start..local.findings.start, kept);
        }
        let unread = |local: Local<'_>| {
            Expr::added(ExprKind::Constant(snout_data::Value::Null), local.value.expr.ty, local.value.expr.range)
        };
        all.into_iter().zip(used).map(|(local, used)| if used { local.value.expr } else { unread(local) }).collect()
    }

    /// The value of a nested alias, if the name is one.
    pub(super) fn local(&mut self, name: &ast::Name, scope: &Scope) -> Option<Typed> {
        let index = self.locals.find(&name.text, scope)?;
        let statement = self.locals.all[index].statement;
        let value = if scope.nested {
            // Pig pastes the expression in, so there its names mean the bag's fields.
            let ast::Nested::Expr(expr) = &statement.value else { return None };
            self.locals.all[index].inlined = true;
            let references = self.out.references.len();
            let value = self.expr(expr, &Scope { locals: index, ..scope.clone() });
            self.out.references.truncate(references);
            value
        } else {
            self.locals.read.push(index);
            let value = &self.locals.all[index].value;
            let is_constant = matches!(value.expr.kind, ExprKind::Constant(_));
            let kind = if is_constant { value.expr.kind.clone() } else { ExprKind::Local(index) };
            Typed::new(kind, value.field(), name.range).with_early(value.early.clone())
        };
        self.refer(name.range, Target::Local(self.locals.first + index));
        Some(value)
    }

    /// Gives its alias to a whole item of a GENERATE that is an alias for a nameless value, as far as Pig does.
    pub(super) fn name_after_alias(&self, item: &ast::Expr, value: &mut Typed, scope: &Scope) {
        if let ast::ExprKind::Column(Column::Name(name)) = &item.kind
            && !scope.nested
            && value.name == FieldName::Unnamed
            && self.locals.find(&name.text, scope).is_some()
            && self.is_typed_early(&value.expr)
        {
            value.name = FieldName::Named(name.text.clone());
        }
    }

    /// The AS that Pig puts after a nested alias that it can type without looking at a column.
    pub(super) fn implied_declaration(&self, value: &Typed) -> Option<Field> {
        let ExprKind::Local(index) = value.expr.kind else { return None };
        let early = value.early.clone().filter(|_| self.locals.all[index].is_typed_early)?;
        Some(value.field().with_type(early))
    }

    /// The column for which a nested alias is only another name, or else the column as it is written.
    pub(super) fn unaliased<'c>(&mut self, column: &'c Column, scope: &Scope) -> &'c Column
    where
        'a: 'c,
    {
        let Column::Name(name) = column else { return column };
        let Some(local) = self.locals.find(&name.text, scope).map(|index| &mut self.locals.all[index]) else {
            return column;
        };
        let ast::Nested::Expr(ast::Expr { kind: ast::ExprKind::Column(original), .. }) = &local.statement.value else {
            return column;
        };
        local.inlined = true;
        original
    }

    /// Whether Pig can type it without looking at a column. Only then does it take its alias as its name.
    fn is_typed_early(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Scalar { .. } => true,
            ExprKind::Local(index) => self.locals.all[*index].is_typed_early,
            ExprKind::Cast(of) | ExprKind::Negate(of) | ExprKind::Arithmetic { left: of, .. } => {
                self.is_typed_early(of)
            }
            ExprKind::Conditional { branches, .. } => {
                branches.first().is_some_and(|(_, then)| self.is_typed_early(then))
            }
            ExprKind::Call(call) => call.arguments.iter().all(|argument| self.is_typed_early(argument)),
            _ => false,
        }
    }

    fn nested(&mut self, statement: &ast::NestedStatement, scope: &Scope) -> Typed {
        let (nested, source, (row, early)) = match &statement.value {
            ast::Nested::Expr(expr) => return self.expr(expr, scope),
            ast::Nested::Project(input) => return self.bag(input, scope).value,
            ast::Nested::Filter { input, condition } => {
                let Bag { value, rows } = self.bag(input, scope);
                let condition = self.condition(condition, &rows, "FILTER", 1058);
                (Nested::Filter { bag: value.expr.clone(), condition }, value, (rows.row, rows.early))
            }
            ast::Nested::Order { input, keys, using } => {
                let Bag { value, rows } = self.bag(input, scope);
                if let (Some(using), Some(_)) = (using, self.comparator(using.as_ref())) {
                    // See the conformance case comparator-in-a-nested-block.
                    let message = "Pig ignores a comparator inside a FOREACH block, and sorts by the keys alone";
                    self.report(Diagnostic::warning(Code::PigBug, using.range, message), Reach::Nothing);
                }
                (
                    Nested::Order { bag: value.expr.clone(), keys: self.sort_keys(keys, &rows) },
                    value,
                    (rows.row, rows.early),
                )
            }
            ast::Nested::Distinct(input) => {
                let Bag { value, rows } = self.bag(input, scope);
                (Nested::Distinct(value.expr.clone()), value, (rows.row, rows.early))
            }
            ast::Nested::Limit { input, count } => {
                let Bag { value, rows } = self.bag(input, scope);
                (
                    Nested::Limit { bag: value.expr.clone(), count: self.row_count(count, &rows) },
                    value,
                    (rows.row, rows.early),
                )
            }
            ast::Nested::Foreach { input, generate } => {
                let Bag { value, rows } = self.bag(input, scope);
                let (items, row, early) = self.nested_generate(generate, &rows);
                (Nested::Foreach { bag: value.expr.clone(), items }, value, (row, early))
            }
            ast::Nested::Cross(inputs) => {
                let mut bags: Vec<Bag> = Vec::new();
                for input in inputs {
                    let bag = self.bag(input, scope);
                    let kind = &bag.value.expr.kind;
                    if matches!(kind, ExprKind::Local(_)) && bags.iter().any(|earlier| earlier.value.expr.kind == *kind)
                    {
                        self.crossed_with_itself(input.range);
                    } else {
                        bags.push(bag);
                    }
                }
                let row = self.crossed(&bags);
                let early = early_side_by_side(row.as_ref(), &[], &Vec::from_iter(bags.iter().map(|bag| &bag.rows)));
                // The tuple takes its name from the last bag.
                let Some(last) = bags.last().map(|bag| bag.value.clone()) else {
                    return Typed::mistake(statement.range);
                };
                (Nested::Cross(bags.into_iter().map(|bag| bag.value.expr).collect()), last, (row, early))
            }
        };
        Typed::unnamed(ExprKind::Nested(Box::new(nested)), bag_like(source.ty(), row), statement.range)
            .with_early(early.map(|early| bag_like(source.ty(), Some(early))))
    }

    fn crossed(&mut self, bags: &[Bag]) -> Option<Schema> {
        let mut fields = Vec::new();
        for (index, bag) in bags.iter().enumerate() {
            let prefix = bag.value.field().name().cloned().unwrap_or_else(|| format!("1-{index}").into());
            fields.extend(bag.rows.row.as_ref()?.iter().map(|field| (prefixed(&prefix, field), bag.value.expr.range)));
        }
        Some(self.without_duplicates(fields.into_iter()))
    }

    fn bag(&mut self, input: &ast::NestedInput, scope: &Scope) -> Bag {
        let source = self.nested_source(&input.column, scope);
        self.note_possible_scalar(&input.column, &input.fields);
        let row = match source.ty() {
            Type::Bag(_) if source.is_shaped_late() => source.ty().fields().map(|fields| named_late(fields).into()),
            Type::Bag(_) => source.ty().fields().cloned(),
            Type::Unseen(cause) | Type::UnseenColumns(cause) => Some(Schema::unseen(cause.clone())),
            // Pig reads any other value as a bag of one row.
            _ => Some(Schema::from(vec![source.field()])),
        };
        let early = source.early.as_ref().filter(|early| matches!(early, Type::Bag(_))).and_then(Type::fields).cloned();
        let rows = Scope { row, early, owner: input.column.range(), nested: true, ..scope.clone() };
        if input.fields.is_empty() {
            if scope.row.is_none() && matches!(source.expr.kind, ExprKind::Column(_)) {
                let message = format!("a nested operator needs a bag, but {} has no schema", self.quote(scope.owner));
                let note = "declare the column as a bag with AS, or GROUP first";
                self.refuse(Diagnostic::error(Code::NotABag, input.range, message).note(note).pig_error(2271));
                self.blame_missing_schema(scope.input);
                return Bag::mistake(input.range, rows);
            }
            return Bag { value: source, rows };
        }
        if let (Type::Tuple(_), [Column::Name(field), ..]) = (source.ty(), &input.fields[..])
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
        let (positions, fields) = self.resolve_all(&columns, &rows, Place::NestedInput);
        let row = self.without_duplicates(fields.into_iter().zip(input.fields.iter().map(Column::range)));
        let ty = bag_like(source.ty(), Some(row));
        let early = rows.early_fields(positions.as_deref().ok()).map(|early| bag_like(source.ty(), Some(early)));
        let value = Typed::unnamed(projection_of(source, positions), ty, input.range)
            .with_early(early)
            .written_as(form_of(&input.fields));
        Bag { rows: rows.inside(&value, input.range), value }
    }

    /// Whether a relation, or a nested alias for an expression, hides a bag's field from a nested projection.
    fn is_shadowed(&mut self, name: &ast::Name, scope: &Scope) -> bool {
        let local = self.locals.find(&name.text, scope).map(|index| &self.locals.all[index].statement.value);
        matches!(local, Some(ast::Nested::Expr(_))) || matches!(self.relation_named(name, scope), Ok(Some(_)))
    }

    /// What a nested operator reads: a column, or an alias for a column or for another nested operator.
    fn nested_source(&mut self, column: &Column, scope: &Scope) -> Typed {
        let Column::Name(name) = column else { return self.column(column, scope) };
        if let Ok(Some(relation)) = self.relation_named(name, scope) {
            self.refer(name.range, Target::Relation(relation));
            let owner = self.quote(scope.owner);
            let message = format!("a nested operator reads a bag of {owner}, but `{}` is a whole relation", name.text);
            return self.not_a_bag(name.range, message, "bring its rows in with COGROUP or JOIN first");
        }
        let source = self.column(column, scope);
        let mut kind = &source.expr.kind;
        while let ExprKind::Local(index) = kind {
            kind = &self.locals.all[*index].value.expr.kind;
            if !matches!(self.locals.all[*index].statement.value, ast::Nested::Expr(_)) {
                return source;
            }
        }
        if matches!(kind, ExprKind::Column(_) | ExprKind::Unchecked(_)) {
            return source;
        }
        let message = format!("a nested operator cannot read `{}`, because it is computed by an expression", name.text);
        self.not_a_bag(name.range, message, "generate the bag in one FOREACH, and work on it in the next")
    }

    fn not_a_bag(&mut self, at: TextRange, message: String, note: &str) -> Typed {
        self.refuse(Diagnostic::error(Code::NotABag, at, message).note(note).pig_error(1200));
        Typed::mistake(at)
    }
}

/// A bag of other rows, whose tuple keeps the name that it had in `source`.
fn bag_like(source: &Type, row: Option<Schema>) -> Type {
    match source {
        Type::Bag(Some(tuple)) => Type::Bag(Some(Arc::new(tuple.with_type(Type::Tuple(row))))),
        Type::Bag(None) if row.is_none() => Type::Bag(None),
        _ => Type::bag_of(row),
    }
}
