//! The aliases of a FOREACH block, which the plan calls locals.

use std::ops::Range;

use rustc_hash::FxHashMap;
use snout_data::{Field, FieldName, Name, Type, Value};
use snout_plan::{Expr, ExprKind};
use snout_syntax::Severity;
use snout_syntax::ast::{self, Column};

use super::{Checker, Reach, Scope, Target, Typed};

/// The aliases of the block that is being checked.
#[derive(Default)]
pub(super) struct Locals<'a> {
    all: Vec<Local<'a>>,
    /// For each name, the indexes in `all` of its definitions.
    by_name: FxHashMap<Name, Vec<usize>>,
    /// How many of the statement's nested aliases belong to earlier blocks.
    first: usize,
    /// The aliases that the current nested statement or GENERATE has read so far.
    read: Vec<usize>,
}

struct Local<'a> {
    statement: &'a ast::NestedStatement,
    value: Typed,
    /// The earlier aliases that its value reads.
    reads: Vec<usize>,
    /// The part of the statement's findings that is about this alias.
    findings: Range<usize>,
    /// Its expression was pasted into a nested operator, and checked again there.
    is_pasted: bool,
    is_typed_early: bool,
}

impl Local<'_> {
    fn is_operator(&self) -> bool {
        is_operator(self.statement)
    }
}

impl Locals<'_> {
    /// The last definition of a name that the scope can see.
    pub(super) fn find(&self, name: &str, scope: &Scope) -> Option<usize> {
        self.visible_definitions(name, scope).last().copied()
    }

    fn visible_definitions(&self, name: &str, scope: &Scope) -> &[usize] {
        let Some(definitions) = self.by_name.get(name) else { return &[] };
        &definitions[..definitions.partition_point(|index| *index < scope.locals)]
    }

    /// Whether the name has been given to a nested operator. It then wins over a relation of that name.
    /// See the conformance case validators/nested-operator-named-like-a-relation.
    pub(super) fn names_an_operator(&self, name: &str, scope: &Scope) -> bool {
        self.visible_definitions(name, scope).iter().any(|index| self.all[*index].is_operator())
    }

    pub(super) fn names_an_expression(&self, name: &str, scope: &Scope) -> bool {
        let Some(index) = self.find(name, scope) else { return false };
        !self.all[index].is_operator()
    }

    /// Whether a value is a column or a nested operator, directly or through any number of aliases.
    pub(super) fn is_column_or_operator(&self, value: &Expr) -> bool {
        let mut kind = &value.kind;
        while let ExprKind::Local(index) = kind {
            let local = &self.all[*index];
            if local.is_operator() {
                return true;
            }
            kind = &local.value.expr.kind;
        }
        matches!(kind, ExprKind::Column(_) | ExprKind::Unchecked(_))
    }

    /// Where the findings of the block's finished statements end.
    pub(super) fn findings_end(&self) -> usize {
        self.all.last().map_or(0, |local| local.findings.end)
    }

    /// The aliases that the scope can see, as indexes into [`Checked::locals`](super::Checked::locals).
    pub(super) fn visible(&self, scope: &Scope) -> Range<usize> {
        if scope.locals == 0 { 0..0 } else { self.first..self.first + scope.locals }
    }
}

impl<'a> Checker<'a> {
    /// Checks a block's statements, and gives the scope of its GENERATE.
    pub(super) fn open_block(&mut self, block: &'a [ast::NestedStatement], mut scope: Scope) -> Scope {
        self.locals = Locals { first: self.out.locals.len(), ..Locals::default() };
        for statement in block {
            self.define_local(statement, &scope);
            scope.locals += 1;
        }
        scope
    }

    fn define_local(&mut self, statement: &'a ast::NestedStatement, scope: &Scope) {
        let alias = &statement.alias;
        let first_finding = self.out.findings.len();
        let mut value = self.nested(statement, scope);
        if is_operator(statement) {
            value.name = FieldName::Named(alias.text.clone());
        }
        self.refer(alias.range, Target::Local(self.out.locals.len()));
        self.out.locals.push(Field::named(alias.text.clone(), value.ty().clone()));
        let local = Local {
            statement,
            reads: std::mem::take(&mut self.locals.read),
            findings: first_finding..self.out.findings.len(),
            is_pasted: false,
            is_typed_early: self.is_typed_early(&value.expr),
            value,
        };
        self.locals.by_name.entry(alias.text.clone()).or_default().push(scope.locals);
        self.locals.all.push(local);
    }

    /// Gives the values of the block's aliases. One that nothing reads becomes a null.
    pub(super) fn close_block(&mut self) -> Vec<Expr> {
        let Locals { all, read, .. } = std::mem::take(&mut self.locals);
        let mut is_read = vec![false; all.len()];
        for index in read {
            is_read[index] = true;
        }
        let mut values = Vec::with_capacity(all.len());
        // An alias reads only earlier ones, so going backwards meets every reader first.
        for (index, local) in all.into_iter().enumerate().rev() {
            if is_read[index] {
                for earlier in local.reads {
                    is_read[earlier] = true;
                }
                values.push(local.value.expr);
            } else {
                self.excuse_unread(&local);
                let Expr { ty, range, .. } = local.value.expr;
                values.push(Expr::added(ExprKind::Constant(Value::Null), ty, range));
            }
        }
        values.reverse();
        values
    }

    /// Pig drops an alias that nothing reads before it looks for most faults, so those become warnings.
    /// See its class DanglingNestedNodeRemover, and validators/unread-nested-filter-with-type-fault.
    fn excuse_unread(&mut self, local: &Local<'_>) {
        let alias = &local.statement.alias.text;
        let mut kept = Vec::new();
        for mut finding in self.out.findings.drain(local.findings.clone()) {
            if finding.reach != Reach::Script {
                // The check at the place where the expression was pasted is the one that counts.
                if local.is_pasted {
                    continue;
                }
                finding.reach = Reach::Nothing;
                finding.diagnostic.severity = Severity::Warning;
                finding.diagnostic.notes.push(format!("Pig lets this pass only because nothing reads `{alias}`"));
            }
            kept.push(finding);
        }
        let start = local.findings.start;
        self.out.findings.splice(start..start, kept);
    }

    /// The value of a nested alias, if the name is one.
    pub(super) fn local(&mut self, name: &ast::Name, scope: &Scope) -> Option<Typed> {
        let index = self.locals.find(&name.text, scope)?;
        let value = if scope.nested { self.paste_local(index, scope)? } else { self.read_local(index, name) };
        self.refer(name.range, Target::Local(self.locals.first + index));
        Some(value)
    }

    fn read_local(&mut self, index: usize, name: &ast::Name) -> Typed {
        self.locals.read.push(index);
        let value = &self.locals.all[index].value;
        let kind = match &value.expr.kind {
            constant @ ExprKind::Constant(_) => constant.clone(),
            _ => ExprKind::Local(index),
        };
        Typed::new(kind, value.field(), name.range).with_early(value.early.clone())
    }

    /// Inside a nested operator Pig pastes an alias's expression in, so the names in it then mean the bag's fields.
    /// See the conformance case validators/nested-expression-read-inside-filter.
    fn paste_local(&mut self, index: usize, scope: &Scope) -> Option<Typed> {
        let local = &mut self.locals.all[index];
        let ast::Nested::Expr(expr) = &local.statement.value else { return None };
        local.is_pasted = true;
        let references = self.out.references.len();
        let value = self.expr(expr, &Scope { locals: index, ..scope.clone() });
        self.out.references.truncate(references);
        Some(value)
    }

    /// Names a GENERATE item after the nested alias that it is, if the value has no name and is typed early.
    /// See the conformance case schemas/nested-expression-aliases.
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

    /// Pig treats a nested alias that is typed early as if an AS with its early type followed it.
    /// See the conformance case validators/nested-alias-keeps-first-type.
    pub(super) fn implied_declaration(&self, value: &Typed) -> Option<Field> {
        let ExprKind::Local(index) = value.expr.kind else { return None };
        if !self.locals.all[index].is_typed_early {
            return None;
        }
        // An AS bytearray changes no type. See the conformance case validators/nested-alias-with-null-first.
        let early = value.early.clone().filter(|early| *early != Type::Bytearray)?;
        Some(value.field().with_type(early))
    }

    /// The column itself, or `name` if the column is a nested alias that is defined as `alias = name;`.
    /// See the conformance case validators/range-from-nested-alias.
    pub(super) fn unaliased<'c>(&mut self, column: &'c Column, scope: &Scope) -> &'c Column
    where
        'a: 'c,
    {
        if let Column::Name(name) = column
            && let Some(index) = self.locals.find(&name.text, scope)
            && let ast::Nested::Expr(value) = &self.locals.all[index].statement.value
            && let ast::ExprKind::Column(original) = &value.kind
        {
            self.locals.all[index].is_pasted = true;
            return original;
        }
        column
    }

    /// Whether Pig can tell an expression's type without looking at a column. An operator takes the type of its first
    /// operand at that point. See the conformance case validators/nested-alias-of-constant-plus-field.
    fn is_typed_early(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Scalar { .. } => true,
            ExprKind::Local(index) => self.locals.all[*index].is_typed_early,
            ExprKind::Cast(of) | ExprKind::Negate(of) | ExprKind::Arithmetic { left: of, .. } => {
                self.is_typed_early(of)
            }
            ExprKind::Conditional { branches, .. } => match branches.first() {
                Some((_, then)) => self.is_typed_early(then),
                None => false,
            },
            ExprKind::Call(call) => call.arguments.iter().all(|argument| self.is_typed_early(argument)),
            _ => false,
        }
    }
}

fn is_operator(statement: &ast::NestedStatement) -> bool {
    !matches!(statement.value, ast::Nested::Expr(_))
}
