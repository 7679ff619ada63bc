//! Finds the names in a statement, and tells what part each plays.

use snout_syntax::TextRange;
use snout_syntax::ast::{
    Column, Definition, Expr, ExprKind, FieldDefinition, FunctionSpec, GenerateItem, Load, Name, Nested, NestedInput,
    Operator, OperatorKind, Relation, SchemaClause, SortKey, Statement, Store, StreamClause, Through, TypeKind,
};

/// One use of a name, in the order of the text.
#[derive(Clone, Copy, Debug)]
pub enum Mention<'a> {
    /// An alias that the statement defines.
    Alias(&'a Name),
    /// A relation that an operator reads.
    Input(&'a Name),
    /// The right side of `a = b;`.
    RealiasSource(&'a Name),
    /// `@`
    Previous(TextRange),
    /// A name that starts an expression: a column, a nested alias, or a relation read as a scalar.
    Column(&'a Name),
    /// A name after a dot.
    Field(&'a Name),
    /// A name after the dot of a nested operator's input.
    NestedField(&'a Name),
    /// A field's name after AS.
    Declared(&'a Name),
    /// An alias that a FOREACH block defines.
    NestedAlias(&'a Name),
    /// A function, loader or storer.
    Class(&'a Name),
    /// A DEFINEd command after THROUGH.
    Command(&'a Name),
    /// A range of columns that is passed to a function.
    RangeArgument(TextRange),
    /// An operator, ahead of the names in it.
    Operator(&'a Operator),
    /// An expression, ahead of its parts.
    Expression(&'a Expr),
    Load(&'a Load),
    Store(&'a Store),
}

/// The names in a statement. A macro call and a Grunt command have none, because the checker never sees them.
pub fn mentions(statement: &Statement) -> Vec<Mention<'_>> {
    let mut found = MentionCollector(Vec::new());
    match statement {
        Statement::Operator { alias, operator } => {
            found.0.extend(alias.as_ref().map(Mention::Alias));
            found.operator(operator);
        }
        Statement::Realias { alias, source } => found.0.extend([Mention::Alias(alias), Mention::RealiasSource(source)]),
        Statement::Split(split) => {
            found.relation(&split.input);
            for (alias, condition) in &split.branches {
                found.0.push(Mention::Alias(alias));
                found.expr(condition);
            }
            if let Some(otherwise) = &split.otherwise {
                found.0.push(Mention::Alias(&otherwise.alias));
            }
        }
        Statement::Define { definition: Definition::Command(command), .. } => {
            for (clause, _) in &command.clauses {
                if let StreamClause::Input(ends) | StreamClause::Output(ends) = clause {
                    for end in ends {
                        found.using(&end.using);
                    }
                }
            }
        }
        Statement::Unreadable(unreadable) => found.0.extend(unreadable.aliases.iter().map(Mention::Alias)),
        _ => {}
    }
    found.0
}

struct MentionCollector<'a>(Vec<Mention<'a>>);

impl<'a> MentionCollector<'a> {
    fn relation(&mut self, relation: &'a Relation) {
        match relation {
            Relation::Alias(name) => self.0.push(Mention::Input(name)),
            Relation::Previous(range) => self.0.push(Mention::Previous(*range)),
            Relation::Inline(operator) => self.operator(operator),
        }
    }

    fn operator(&mut self, operator: &'a Operator) {
        self.0.push(Mention::Operator(operator));
        match &operator.kind {
            OperatorKind::Load(load) => self.load(load),
            OperatorKind::Store(store) => self.store(store),
            OperatorKind::Filter { input, condition: expr }
            | OperatorKind::Assert { input, condition: expr, .. }
            | OperatorKind::Limit { input, count: expr }
            | OperatorKind::Sample { input, share: expr } => {
                self.relation(input);
                self.expr(expr);
            }
            OperatorKind::Foreach { input, block, generate } => {
                self.relation(input);
                for statement in block {
                    self.0.push(Mention::NestedAlias(&statement.alias));
                    self.nested(&statement.value);
                }
                self.generate(generate);
            }
            OperatorKind::Group { inputs, .. } => {
                for input in inputs {
                    self.relation(&input.relation);
                    if let Some(keys) = &input.keys {
                        self.exprs(&keys.keys);
                    }
                }
            }
            OperatorKind::Join { inputs, .. } => {
                for input in inputs {
                    self.relation(&input.relation);
                    self.exprs(&input.keys.keys);
                }
            }
            OperatorKind::Cross(inputs) | OperatorKind::Union { inputs, .. } => {
                for input in inputs {
                    self.relation(input);
                }
            }
            OperatorKind::Distinct(input) => self.relation(input),
            OperatorKind::Order { input, keys, using } => {
                self.relation(input);
                self.sort_keys(keys);
                self.using(using);
            }
            OperatorKind::Rank { input, keys, .. } => {
                self.relation(input);
                self.sort_keys(keys);
            }
            OperatorKind::Cube { input, groups } => {
                self.relation(input);
                self.exprs(groups.iter().flat_map(|group| &group.dimensions));
            }
            OperatorKind::Stream { input, through, schema } => {
                self.relation(input);
                if let Through::Defined(name) = through {
                    self.0.push(Mention::Command(name));
                }
                self.schema(schema);
            }
            OperatorKind::Native { store, load, .. } => {
                self.store(store);
                self.load(load);
            }
        }
    }

    fn load(&mut self, load: &'a Load) {
        self.0.push(Mention::Load(load));
        self.using(&load.using);
        self.schema(&load.schema);
    }

    fn store(&mut self, store: &'a Store) {
        self.0.push(Mention::Store(store));
        self.relation(&store.input);
        self.using(&store.using);
    }

    fn using(&mut self, using: &'a Option<FunctionSpec>) {
        if let Some(function) = using {
            self.0.push(Mention::Class(&function.name));
        }
    }

    fn schema(&mut self, schema: &'a Option<SchemaClause>) {
        if let Some(schema) = schema {
            self.all_declared(&schema.fields);
        }
    }

    fn all_declared(&mut self, fields: &'a [FieldDefinition]) {
        for field in fields {
            self.declared(field);
        }
    }

    fn declared(&mut self, field: &'a FieldDefinition) {
        self.0.extend(field.name.as_ref().map(Mention::Declared));
        let Some(ty) = &field.ty else { return };
        match &ty.kind {
            TypeKind::Tuple(fields) => self.all_declared(fields),
            TypeKind::Bag(Some(inner)) | TypeKind::Map(Some(inner)) => self.declared(inner),
            _ => {}
        }
    }

    fn generate(&mut self, items: &'a [GenerateItem]) {
        for item in items {
            self.expr(&item.value);
            self.all_declared(item.names.as_deref().unwrap_or_default());
        }
    }

    fn sort_keys(&mut self, keys: &'a [SortKey]) {
        self.exprs(keys.iter().map(|key| &key.key));
    }

    fn nested(&mut self, nested: &'a Nested) {
        match nested {
            Nested::Expr(expr) => self.expr(expr),
            Nested::Project(input) | Nested::Distinct(input) => self.nested_input(input),
            Nested::Filter { input, condition: expr } | Nested::Limit { input, count: expr } => {
                self.nested_input(input);
                self.expr(expr);
            }
            Nested::Order { input, keys, using } => {
                self.nested_input(input);
                self.sort_keys(keys);
                self.using(using);
            }
            Nested::Cross(inputs) => {
                for input in inputs {
                    self.nested_input(input);
                }
            }
            Nested::Foreach { input, generate } => {
                self.nested_input(input);
                self.generate(generate);
            }
        }
    }

    fn nested_input(&mut self, input: &'a NestedInput) {
        self.columns([&input.column], Mention::Column);
        self.columns(&input.fields, Mention::NestedField);
    }

    fn columns(&mut self, columns: impl IntoIterator<Item = &'a Column>, role: fn(&'a Name) -> Mention<'a>) {
        for column in columns {
            if let Column::Name(name) = column {
                self.0.push(role(name));
            }
        }
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        for expr in exprs {
            self.expr(expr);
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        self.0.push(Mention::Expression(expr));
        match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Star | ExprKind::Placeholder(_) => {}
            ExprKind::Column(column) => self.columns([column], Mention::Column),
            ExprKind::Range { from, to } => self.columns(from.iter().chain(to), Mention::Column),
            ExprKind::Project { of, fields } => {
                self.expr(of);
                self.columns(fields, Mention::Field);
            }
            ExprKind::Lookup { of, .. }
            | ExprKind::Cast { of, .. }
            | ExprKind::IsNull { of, .. }
            | ExprKind::Negate(of)
            | ExprKind::Not(of) => self.expr(of),
            ExprKind::Arithmetic { left, right, .. }
            | ExprKind::Compare { left, right, .. }
            | ExprKind::Matches { text: left, pattern: right } => self.exprs([&**left, right]),
            ExprKind::In { of, options } => {
                self.expr(of);
                self.exprs(options);
            }
            ExprKind::And(items) | ExprKind::Or(items) | ExprKind::Construct { items, .. } => self.exprs(items),
            ExprKind::Conditional { condition, then, otherwise } => self.exprs([&**condition, then, otherwise]),
            ExprKind::Case { subject, branches, otherwise } => {
                self.exprs(subject.as_deref());
                for (when, then) in branches {
                    self.exprs([when, then]);
                }
                self.exprs(otherwise.as_deref());
            }
            ExprKind::Call { name, arguments } => {
                self.0.push(Mention::Class(name));
                for argument in arguments {
                    if matches!(argument.kind, ExprKind::Range { .. }) {
                        self.0.push(Mention::RangeArgument(argument.range));
                    }
                }
                self.exprs(arguments);
            }
            ExprKind::Invoke { receiver, arguments, .. } => {
                self.exprs(receiver.as_deref());
                self.exprs(arguments);
            }
        }
    }
}
