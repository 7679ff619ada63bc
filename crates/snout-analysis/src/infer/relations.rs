//! Statements, and the operators that pass their input's columns on.

use std::sync::Arc;

use snout_data::{Field, Name, Schema, Type};
use snout_plan::{Expr, ExprKind, Form, Operator, Parallel, SortKey, Written};
use snout_syntax::ast::{self, OperatorKind};
use snout_syntax::{Code, Diagnostic, TextRange};

use super::early::early_side_by_side;
use super::operators::comparison_type;
use super::{Checker, Made, PREVIOUS, Relation, Scope, Slot, Target, mistake};
use crate::limits;
use crate::wording::a_type;

/// Pig's name for the relation of a `=>` statement.
const ANONYMOUS: &str = "____RESERVED____";

/// A node whose operator has been checked, but that is not yet named or added to the plan.
pub(super) struct NodeDraft {
    pub operator: Operator,
    pub inputs: Vec<Slot>,
    pub schema: Option<Schema>,
    pub early: Option<Schema>,
    /// See [`Made::widths`].
    pub widths: Vec<usize>,
    /// See [`Made::data_unseen`].
    pub data_unseen: bool,
    /// The form, where it takes more than the syntax to tell.
    pub form: Option<Form>,
    pub nested_aliases: Vec<Name>,
}

impl NodeDraft {
    pub(super) fn new(operator: Operator, inputs: impl Into<Vec<Slot>>, schema: Option<Schema>) -> NodeDraft {
        let plain_items = match (&operator, &schema) {
            (Operator::Foreach(foreach), Some(_)) => foreach.items.len(),
            _ => 0,
        };
        NodeDraft {
            operator,
            inputs: inputs.into(),
            schema,
            early: None,
            widths: vec![1; plain_items],
            data_unseen: false,
            form: None,
            nested_aliases: Vec::new(),
        }
    }

    /// An operator whose rows are like its input's.
    pub(super) fn over(scope: Scope, operator: Operator) -> NodeDraft {
        NodeDraft { early: scope.early, ..NodeDraft::new(operator, [scope.input], scope.row) }
    }

    /// Stands for an operator whose mistake has been reported.
    pub(super) fn mistake(inputs: impl Into<Vec<Slot>>) -> NodeDraft {
        NodeDraft::new(Operator::Unchecked(snout_data::Unseen::Mistake), inputs, Some(Schema::unseen(mistake())))
    }
}

impl<'a> Checker<'a> {
    pub(super) fn statement(&mut self, statement: &'a ast::Statement) {
        match statement {
            ast::Statement::Operator { alias, operator } => {
                let name = match (alias, &operator.kind) {
                    (Some(alias), _) => Some(alias.text.clone()),
                    (None, OperatorKind::Store(_) | OperatorKind::Assert { .. }) => None,
                    (None, _) => Some(ANONYMOUS.into()),
                };
                let slot = self.operator(operator, name, false);
                if let Some(alias) = alias {
                    self.bind(alias, slot);
                }
            }
            ast::Statement::Realias { alias, source } => {
                let slot = self.alias(source);
                self.bind(alias, slot);
            }
            ast::Statement::Split(split) => self.split(split),
            ast::Statement::Define { definition: ast::Definition::Command(command), .. } => {
                self.out.command = Some(Arc::new(self.stream_command(command)));
            }
            _ => {}
        }
    }

    pub(super) fn relation(&self, slot: Slot) -> &Relation {
        self.out.relation(&self.inputs.relations, slot)
    }

    /// The slot of the next node that is made.
    fn next_slot(&self) -> Slot {
        Slot(self.inputs.relations.len() + self.out.made.len())
    }

    pub(super) fn bind(&mut self, alias: &ast::Name, slot: Slot) {
        self.refer(alias.range, Target::Relation(slot));
        self.out.bindings.push((alias.text.clone(), slot));
    }

    /// Adds a node to the plan. One without a name is numbered, as in the conformance case validators/group-inline.
    pub(super) fn make(&mut self, mut draft: NodeDraft, name: Option<Name>, mut written: Written) -> Slot {
        if draft.schema.as_ref().is_some_and(is_too_large) {
            let (megabytes, depth) = (limits::SCHEMA_SIZE >> 20, limits::SCHEMA_DEPTH);
            let message = format!("this relation's schema is longer than {megabytes} MB, or nests deeper than {depth}");
            self.refuse(Diagnostic::error(Code::LimitExceeded, written.keyword, message));
            draft.schema = Some(Schema::unseen(mistake()));
            draft.early = None;
        }
        if let Some(form) = draft.form {
            written.form = form;
        }
        written.nested_aliases = draft.nested_aliases;
        let slot = self.next_slot();
        let (named, name) = match name {
            Some(name) => (name != ANONYMOUS, name),
            None => (false, format!("1-{}", slot.0).into()),
        };
        self.out.made.push(Made {
            operator: Arc::new(draft.operator),
            inputs: draft.inputs.into(),
            scalars: std::mem::take(&mut self.scalars),
            relation: Relation { name, schema: draft.schema, early: draft.early },
            named,
            written: Arc::new(written),
            widths: draft.widths,
            data_unseen: draft.data_unseen,
        });
        slot
    }

    fn alias(&mut self, name: &ast::Name) -> Slot {
        let slot = self.inputs.alias(&name.text).expect("every input is bound, if only to a stand-in");
        self.refer(name.range, Target::Relation(slot));
        slot
    }

    /// Checks an operator's input, and gives the scope of its row.
    pub(super) fn input(&mut self, relation: &'a ast::Relation) -> Scope {
        let (input, owner) = match relation {
            ast::Relation::Alias(name) => (self.alias(name), name.range),
            ast::Relation::Previous(range) => (self.alias(&ast::Name { text: PREVIOUS.into(), range: *range }), *range),
            ast::Relation::Inline(operator) => (self.operator(operator, None, true), operator.range),
        };
        let Relation { schema, early, .. } = self.relation(input);
        Scope { row: schema.clone(), early: early.clone(), owner, input, nested: false, locals: 0 }
    }

    fn operator(&mut self, operator: &'a ast::Operator, mut name: Option<Name>, is_inline: bool) -> Slot {
        let at = operator.keyword;
        let draft = match &operator.kind {
            OperatorKind::Load(load) => self.load(load),
            OperatorKind::Store(store) => self.store(store),
            OperatorKind::Filter { input, condition } => {
                let scope = self.input(input);
                let condition = self.condition(condition, &scope, "FILTER", 1058);
                NodeDraft::over(scope, Operator::Filter(condition))
            }
            OperatorKind::Assert { input, condition, message } => {
                let scope = self.input(input);
                let condition = self.condition(condition, &scope, "ASSERT", 1047);
                if let ast::Relation::Alias(alias) = input {
                    // The checked rows take the input's alias, so that its later readers wait for the check.
                    // See the conformance case validators/assert-renames-a-second-alias.
                    self.out.bindings.push((alias.text.clone(), self.next_slot()));
                    name = Some(alias.text.clone());
                }
                let message = message.as_ref().map(|message| message.value.clone());
                NodeDraft::over(scope, Operator::Assert { condition, message })
            }
            OperatorKind::Foreach { input, block, generate } => {
                let scope = self.input(input);
                self.foreach(scope, block, generate, operator)
            }
            OperatorKind::Group { inputs, using, .. } => self.group(inputs, using.as_ref()),
            OperatorKind::Join { inputs, outer, using } => self.join(operator, inputs, *outer, using.as_ref()),
            OperatorKind::Cross(inputs) => self.cross(inputs),
            OperatorKind::Union { inputs, on_schema } => self.union(inputs, *on_schema, at),
            OperatorKind::Distinct(input) => NodeDraft::over(self.input(input), Operator::Distinct),
            OperatorKind::Order { input, keys, using } => {
                let scope = self.input(input);
                let keys = self.sort_keys(keys, &scope);
                if let [only] = &keys[..] {
                    self.check_shuffled_key(&only.key, "ORDER");
                }
                let comparator = self.comparator(using.as_ref());
                NodeDraft::over(scope, Operator::Order { keys, comparator })
            }
            OperatorKind::Rank { input, keys, dense } => self.rank(input, keys, *dense, at),
            OperatorKind::Limit { input, count } => {
                let scope = self.input(input);
                let count = self.once_per_relation("LIMIT", Self::row_count, count, &scope);
                NodeDraft::over(scope, Operator::Limit(count))
            }
            OperatorKind::Sample { input, share } => {
                let scope = self.input(input);
                let share = self.once_per_relation("SAMPLE", Self::share, share, &scope);
                NodeDraft::over(scope, Operator::Sample(share))
            }
            OperatorKind::Cube { input, groups } => self.cube(input, groups, operator),
            OperatorKind::Stream { input, through, schema } => self.stream(input, through, schema.as_ref()),
            OperatorKind::Native { jar, store, load, .. } => self.native(jar, store, load),
        };
        let written = Written {
            range: operator.range,
            is_inline,
            parallel: operator.parallel.map(|range| Parallel { reducers: operator.reducers, range }),
            partitioner: operator.partitioner.as_ref().map(|class| class.text.clone()),
            ..Written::new(form_of(&operator.kind), at)
        };
        self.make(draft, name, written)
    }

    /// See the conformance case schemas/rank-adds-a-leading-long.
    fn rank(&mut self, input: &'a ast::Relation, keys: &[ast::SortKey], dense: bool, at: TextRange) -> NodeDraft {
        let scope = self.input(input);
        let keys = self.sort_keys(keys, &scope);
        let input = &self.relation(scope.input).name;
        let mut rank = Field::named(format!("rank_{input}"), Type::Long);
        if let Some(cause) = self.placeholder(input) {
            rank.name = snout_data::FieldName::Unseen(cause);
        }
        let mut schema = None;
        if let Some(row) = &scope.row {
            let fields = std::iter::once(rank).chain(row.iter().cloned());
            schema = Some(self.without_duplicates(fields.map(|field| (field, at))));
        }
        let early = early_side_by_side(schema.as_ref(), &[Type::Long], std::iter::once(&scope));
        NodeDraft { early, ..NodeDraft::new(Operator::Rank { keys, dense }, [scope.input], schema) }
    }

    pub(super) fn sort_keys(&mut self, keys: &[ast::SortKey], scope: &Scope) -> Vec<SortKey> {
        let mut sorted = Vec::new();
        for (index, key) in keys.iter().enumerate() {
            for column in self.expand(&key.key, scope) {
                // See the conformance case schemas/open-range-last-in-order-on-unknown.
                if matches!(column.expr.kind, ExprKind::ColumnsFrom(_)) && index + 1 < keys.len() {
                    let message = "without a schema, a range that runs to the end must be the last sort key";
                    self.fault(Diagnostic::error(Code::BadKey, key.key.range, message).pig_error(1128));
                }
                sorted.push(SortKey { key: column.expr, descending: key.descending });
            }
        }
        sorted
    }

    pub(super) fn row_count(&mut self, count: &ast::Expr, scope: &Scope) -> Expr {
        let count = self.expr(count, scope);
        if !matches!(count.ty(), Type::Int | Type::Long | Type::Bytearray) && count.ty().unseen_cause().is_none() {
            let message = format!("LIMIT needs a whole number, but {}", self.is_a(&count));
            self.fault(Diagnostic::error(Code::TypeMismatch, count.expr.range, message).pig_error(1058));
        }
        count.cast(&Type::Long).expr
    }

    fn share(&mut self, share: &ast::Expr, scope: &Scope) -> Expr {
        let share = self.expr(share, scope);
        if comparison_type(&Type::Double, share.ty(), false).is_none() {
            let message = format!("SAMPLE needs a number between 0 and 1, not {}", a_type(share.ty()));
            self.fault(Diagnostic::error(Code::TypeMismatch, share.expr.range, message).pig_error(1039));
        }
        share.cast(&Type::Double).expr
    }

    /// Checks an expression that is computed once for the relation, and so can read no row.
    /// See the conformance case semantic-errors/limit-by-own-field.
    fn once_per_relation(
        &mut self,
        operator: &str,
        check: fn(&mut Self, &ast::Expr, &Scope) -> Expr,
        syntax: &ast::Expr,
        scope: &Scope,
    ) -> Expr {
        let findings = self.out.findings.len();
        let expr = check(self, syntax, scope);
        if self.out.findings.len() == findings
            && let Some(column) = expr.find(&|part| matches!(part.kind, ExprKind::Column(_) | ExprKind::ColumnsFrom(_)))
        {
            let message =
                format!("{operator} needs one value for all rows, but {} is a column", self.quote(column.range));
            let note = "use a constant, or a column of a one-row relation, such as `totals.n`";
            self.fault(Diagnostic::error(Code::NotAScalar, column.range, message).note(note).pig_error(1131));
        }
        expr
    }
}

fn is_too_large(schema: &Schema) -> bool {
    schema.size() > limits::SCHEMA_SIZE || schema.depth() > limits::SCHEMA_DEPTH
}

fn form_of(operator: &OperatorKind) -> Form {
    match operator {
        OperatorKind::Load(_) => Form::Load,
        OperatorKind::Store(_) => Form::Store,
        OperatorKind::Filter { .. } => Form::Filter,
        OperatorKind::Assert { .. } => Form::Assert,
        OperatorKind::Foreach { .. } => Form::Foreach,
        OperatorKind::Group { is_cogroup, inputs, using } => Form::Group {
            is_cogroup: *is_cogroup,
            is_all: inputs.iter().all(|input| input.keys.is_none()),
            strategy: using.as_ref().map(|hint| hint.value.as_str().into()),
        },
        OperatorKind::Join { .. } => Form::Join,
        OperatorKind::Cross(_) => Form::Cross,
        OperatorKind::Union { on_schema, .. } => Form::Union { on_schema: *on_schema },
        OperatorKind::Distinct(_) => Form::Distinct,
        OperatorKind::Order { .. } => Form::Order,
        OperatorKind::Rank { .. } => Form::Rank,
        OperatorKind::Limit { .. } => Form::Limit,
        OperatorKind::Sample { .. } => Form::Sample,
        OperatorKind::Cube { .. } => Form::Cube { clauses: Vec::new() },
        OperatorKind::Stream { .. } => Form::Stream,
        OperatorKind::Native { is_mapreduce, .. } => Form::Native { is_mapreduce: *is_mapreduce },
    }
}

/// The written form of a node that prepares rows for the last node of an operator.
pub(super) fn helper_of(operator: &ast::Operator, form: Form) -> Written {
    Written { range: operator.range, ..Written::new(form, operator.keyword) }
}
