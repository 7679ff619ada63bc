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

/// An operator that has been checked, and not yet named.
pub(super) struct Step {
    pub operator: Operator,
    pub inputs: Vec<Slot>,
    pub schema: Option<Schema>,
    pub early: Option<Schema>,
    pub widths: Vec<usize>,
    pub data_unseen: bool,
    /// The form, where it takes more than the syntax to tell.
    pub form: Option<Form>,
    pub nested_aliases: Vec<Name>,
}

impl Step {
    pub(super) fn new(operator: Operator, inputs: impl Into<Vec<Slot>>, schema: Option<Schema>) -> Step {
        let plain_items = match (&operator, &schema) {
            (Operator::Foreach(foreach), Some(_)) => foreach.items.len(),
            _ => 0,
        };
        Step {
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
    fn over(scope: Scope, operator: Operator) -> Step {
        Step { early: scope.early, ..Step::new(operator, [scope.input], scope.row) }
    }

    /// Stands for an operator whose mistake has been reported.
    pub(super) fn mistake(inputs: impl Into<Vec<Slot>>) -> Step {
        Step::new(Operator::Unchecked(snout_data::Unseen::Mistake), inputs, Some(Schema::unseen(mistake())))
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
                alias.iter().for_each(|alias| self.bind(alias, slot));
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
        let outside = &self.inputs.relations;
        outside.get(slot.0).unwrap_or_else(|| &self.out.made[slot.0 - outside.len()].relation)
    }

    fn bind(&mut self, alias: &ast::Name, slot: Slot) {
        self.refer(alias.range, Target::Relation(slot));
        self.out.bindings.push((alias.text.clone(), slot));
    }

    /// Adds a node to the plan. One without a name is numbered, as in Pig.
    pub(super) fn make(&mut self, step: Step, name: Option<Name>, mut written: Written) -> Slot {
        let Step { operator, inputs, mut schema, mut early, widths, data_unseen, form, nested_aliases } = step;
        written.form = form.unwrap_or(written.form);
        written.nested_aliases = nested_aliases;
        if schema
            .as_ref()
            .is_some_and(|schema| schema.size() > limits::SCHEMA_SIZE || schema.depth() > limits::SCHEMA_DEPTH)
        {
            let (megabytes, depth) = (limits::SCHEMA_SIZE >> 20, limits::SCHEMA_DEPTH);
            let message = format!("this relation's schema is longer than {megabytes} MB, or nests deeper than {depth}");
            self.refuse(Diagnostic::error(Code::LimitExceeded, written.keyword, message));
            (schema, early) = (Some(Schema::unseen(mistake())), None);
        }
        let slot = Slot(self.inputs.relations.len() + self.out.made.len());
        let named = name.as_ref().is_some_and(|name| name != ANONYMOUS);
        let relation = Relation { name: name.unwrap_or_else(|| format!("1-{}", slot.0).into()), schema, early };
        let (operator, scalars) = (Arc::new(operator), std::mem::take(&mut self.scalars));
        self.out.made.push(Made {
            operator,
            inputs: inputs.into(),
            scalars,
            relation,
            named,
            written: Arc::new(written),
            widths,
            data_unseen,
        });
        slot
    }

    fn alias(&mut self, name: &ast::Name) -> Slot {
        let slot = self.inputs.alias(&name.text).expect("every input is bound, if only to an unknown relation");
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
        let step = match &operator.kind {
            OperatorKind::Load(load) => self.load(load),
            OperatorKind::Store(store) => self.store(store),
            OperatorKind::Filter { input, condition } => {
                let scope = self.input(input);
                let condition = self.condition(condition, &scope, "FILTER", 1058);
                Step::over(scope, Operator::Filter(condition))
            }
            OperatorKind::Assert { input, condition, message } => {
                let scope = self.input(input);
                let condition = self.condition(condition, &scope, "ASSERT", 1047);
                if let ast::Relation::Alias(alias) = input {
                    // The checked rows take the input's alias, so that its later readers wait for the check.
                    let next = Slot(self.inputs.relations.len() + self.out.made.len());
                    self.out.bindings.push((alias.text.clone(), next));
                    name = Some(alias.text.clone());
                }
                let message = message.as_ref().map(|message| message.value.clone());
                Step::over(scope, Operator::Assert { condition, message })
            }
            OperatorKind::Foreach { input, block, generate } => {
                let scope = self.input(input);
                self.foreach(scope, block, generate, operator)
            }
            OperatorKind::Group { inputs, using, .. } => self.group(inputs, using.as_ref()),
            OperatorKind::Join { inputs, outer, using } => self.join(operator, inputs, *outer, using.as_ref()),
            OperatorKind::Cross(inputs) => self.cross(inputs),
            OperatorKind::Union { inputs, on_schema } => self.union(inputs, *on_schema, at),
            OperatorKind::Distinct(input) => Step::over(self.input(input), Operator::Distinct),
            OperatorKind::Order { input, keys, using } => {
                let scope = self.input(input);
                let keys = self.sort_keys(keys, &scope);
                if let [only] = &keys[..] {
                    self.check_shuffled_key(&only.key, "ORDER");
                }
                let comparator = self.comparator(using.as_ref());
                Step::over(scope, Operator::Order { keys, comparator })
            }
            OperatorKind::Rank { input, keys, dense } => self.rank(input, keys, *dense, at),
            OperatorKind::Limit { input, count } => {
                let scope = self.input(input);
                let count = self.without_columns("LIMIT", |checker| checker.row_count(count, &scope));
                Step::over(scope, Operator::Limit(count))
            }
            OperatorKind::Sample { input, share } => {
                let scope = self.input(input);
                let share = self.without_columns("SAMPLE", |checker| checker.share(share, &scope));
                Step::over(scope, Operator::Sample(share))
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
        self.make(step, name, written)
    }

    fn split(&mut self, split: &'a ast::Split) {
        let scope = self.input(&split.input);
        let mut conditions = Vec::new();
        let mut scalars = Vec::new();
        for (alias, condition) in &split.branches {
            let written =
                Written { range: alias.range.cover(condition.range), ..Written::new(Form::SplitBranch, alias.range) };
            // OTHERWISE repeats every condition, so they all number their scalars alike.
            self.scalars = scalars;
            let condition = self.condition(condition, &scope, "SPLIT", 1058);
            scalars = self.scalars.clone();
            conditions.push(condition.clone());
            self.branch(alias, condition, &scope, written);
        }
        let Some(otherwise) = &split.otherwise else { return };
        let at = otherwise.alias.range;
        if let Some(random) = conditions.iter().find_map(nondeterministic_call) {
            let message = format!("OTHERWISE repeats the conditions, so it cannot follow {}", self.quote(random));
            let note = "generate the value in a FOREACH first, and split on that column";
            self.refuse(Diagnostic::error(Code::RandomOtherwise, at, message).note(note).pig_error(1131));
        }
        let boolean = |kind| Expr::added(kind, Type::Boolean, at);
        let mut condition = boolean(ExprKind::Not(Box::new(boolean(ExprKind::Or(conditions)))));
        if otherwise.all {
            let is_null = boolean(ExprKind::IsNull(Box::new(condition.clone())));
            condition = boolean(ExprKind::Or(vec![is_null, condition]));
        }
        self.scalars = scalars;
        let form = Form::Otherwise { all: otherwise.all, keyword: otherwise.keyword };
        let written = Written { range: at.cover(otherwise.keyword), ..Written::new(form, at) };
        self.branch(&otherwise.alias, condition, &scope, written);
    }

    fn branch(&mut self, alias: &ast::Name, condition: Expr, scope: &Scope, written: Written) {
        let step = Step::over(scope.clone(), Operator::Filter(condition));
        let slot = self.make(step, Some(alias.text.clone()), written);
        self.bind(alias, slot);
    }

    fn rank(&mut self, input: &'a ast::Relation, keys: &[ast::SortKey], dense: bool, at: TextRange) -> Step {
        let scope = self.input(input);
        let keys = self.sort_keys(keys, &scope);
        let input = &self.relation(scope.input).name;
        let mut rank = Field::named(format!("rank_{input}"), Type::Long);
        if let Some(cause) = self.placeholder(input) {
            rank.name = snout_data::FieldName::Unseen(cause);
        }
        let fields =
            scope.row.as_ref().map(|row| [rank].into_iter().chain(row.iter().cloned()).map(|field| (field, at)));
        let schema = fields.map(|fields| self.without_duplicates(fields));
        let early = early_side_by_side(schema.as_ref(), &[Type::Long], &[&scope]);
        Step { early, ..Step::new(Operator::Rank { keys, dense }, [scope.input], schema) }
    }

    pub(super) fn sort_keys(&mut self, keys: &[ast::SortKey], scope: &Scope) -> Vec<SortKey> {
        let mut sorted = Vec::new();
        for (index, key) in keys.iter().enumerate() {
            for column in self.expand(&key.key, scope) {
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
    fn without_columns(&mut self, operator: &str, check: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let findings = self.out.findings.len();
        let expr = check(self);
        let column = expr.find(&|part| matches!(part.kind, ExprKind::Column(_) | ExprKind::ColumnsFrom(_)));
        if let Some(column) = column.filter(|_| self.out.findings.len() == findings) {
            let message =
                format!("{operator} needs one value for all rows, but {} is a column", self.quote(column.range));
            let note = "use a constant, or a column of a one-row relation, such as `totals.n`";
            self.fault(Diagnostic::error(Code::NotAScalar, column.range, message).note(note).pig_error(1131));
        }
        expr
    }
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

fn nondeterministic_call(condition: &Expr) -> Option<TextRange> {
    let is_random = |part: &Expr| match &part.kind {
        ExprKind::Call(call) => {
            matches!(call.function, snout_plan::Class::Bundled(function) if !function.is_deterministic())
        }
        _ => false,
    };
    condition.find(&is_random).map(|call| call.range)
}
