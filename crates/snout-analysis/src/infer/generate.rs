//! GENERATE: the columns that its items give, and the one or two nodes that compute them.

use snout_data::{Behaviour, Field, FieldName, Schema, Type};
use snout_plan::{Expr, ExprForm, ExprKind, Foreach, Form, Item, Operator};
use snout_syntax::{TextRange, ast};

use super::as_clause::{AsClause, forget_idle_declarations};
use super::early::{early_row, named_late};
use super::field_names::prefixed;
use super::relations::{NodeDraft, helper_of};
use super::{Checker, Scope, Typed};

/// One item of a GENERATE. A range has become one item for each of its columns.
pub(super) struct CheckedItem {
    pub value: Typed,
    pub flatten: bool,
    /// `None` if Pig cannot tell the columns, and so loses the schema.
    pub columns: Option<Vec<GeneratedColumn>>,
}

pub(super) struct GeneratedColumn {
    pub field: Field,
    /// The type before the AS, if the AS casts the column.
    pub cast_from: Option<Type>,
    /// The type that the values really have, if the AS declares a type but does not cast to it.
    pub uncast_type: Option<Type>,
    /// The column's [early](super::early) type, if that may differ.
    pub early: Option<Type>,
    /// Where the column's name comes from.
    pub at: TextRange,
}

/// The fields that the value of an item gives, after any FLATTEN and before any AS.
pub(super) struct ValueFields {
    /// `None` if Pig cannot tell them.
    pub fields: Option<Vec<Field>>,
    /// The same with [early](super::early) types, if the value has an early type.
    pub early_fields: Option<Vec<Field>>,
    pub is_flattened: bool,
    /// The value is flattened, but Pig learns its fields only after it has resolved names.
    /// See the conformance case validators/flatten-conditional-null-then-bag.
    pub is_flattened_late: bool,
}

/// The row that a GENERATE or a nested operator gives.
pub(super) struct GeneratedRow {
    pub schema: Option<Schema>,
    /// The same with [early](super::early) types, if any differs.
    pub early: Option<Schema>,
}

impl<'a> Checker<'a> {
    pub(super) fn foreach(
        &mut self,
        scope: Scope,
        block: &'a [ast::NestedStatement],
        generate: &[ast::GenerateItem],
        syntax: &ast::Operator,
    ) -> NodeDraft {
        let scope = self.open_block(block, scope);
        let mut items = self.generate_items(generate, &scope);
        if !self.inputs.release.has(Behaviour::AsCasts) {
            self.label_instead_of_casting(&mut items);
        }
        forget_idle_declarations(&mut items);
        let locals = self.close_block();
        let GeneratedRow { schema, early } = self.generated_row(&items);

        let nested_aliases = block.iter().map(|statement| statement.alias.text.clone()).collect();
        let widths = if schema.is_some() { items.iter().map(CheckedItem::column_count).collect() } else { Vec::new() };
        let has_casts = schema.is_some() && any_column_is_cast(&items);
        if !has_casts || !items.iter().any(CheckedItem::spreads) {
            let into_item = if has_casts { CheckedItem::into_cast_item } else { CheckedItem::into_item };
            let operator = Operator::Foreach(Foreach { locals, items: items.into_iter().map(into_item).collect() });
            return NodeDraft { widths, early, nested_aliases, ..NodeDraft::new(operator, [scope.input], schema) };
        }

        // A FLATTEN may give too few values. Pig then casts whatever is in each position, because it puts the casts in
        // a second FOREACH. See its class ForEachUserSchemaVisitor.
        let casts = casts_by_position(&items);
        let uncast_row: Schema = all_columns(&items).map(GeneratedColumn::field_before_cast).collect();
        let items = items.into_iter().map(CheckedItem::into_item).collect();
        let generating = NodeDraft::new(Operator::Foreach(Foreach { locals, items }), [scope.input], Some(uncast_row));
        let generating = NodeDraft { widths, nested_aliases, ..generating };
        let generating = self.make(generating, None, helper_of(syntax, Form::ForeachBeforeCasts));
        NodeDraft { early, form: Some(Form::AsCasts), ..NodeDraft::new(casts, [generating], schema) }
    }

    /// The GENERATE of a FOREACH inside a block, where an AS declares types but casts nothing.
    /// See the conformance case validators/nested-foreach-as-casts-nothing.
    pub(super) fn nested_generate(
        &mut self,
        generate: &[ast::GenerateItem],
        scope: &Scope,
    ) -> (Vec<Item>, GeneratedRow) {
        let items = self.generate_items(generate, scope);
        let row = self.generated_row(&items);
        (items.into_iter().map(CheckedItem::into_item).collect(), row)
    }

    fn generate_items(&mut self, generate: &[ast::GenerateItem], scope: &Scope) -> Vec<CheckedItem> {
        let mut items = Vec::with_capacity(generate.len());
        for item in generate {
            self.add_items(item, scope, &mut items);
        }
        items
    }

    /// Checks one written item, which gives several if it is a range.
    fn add_items(&mut self, item: &ast::GenerateItem, scope: &Scope, items: &mut Vec<CheckedItem>) {
        let definitions = item.names.as_deref().unwrap_or_default();
        let declared = self.declared_fields(definitions);
        let whole_clause = item.names.is_some().then_some(AsClause { fields: &declared, definitions });

        let is_range = matches!(item.value.kind, ast::ExprKind::Star | ast::ExprKind::Range { .. });
        let may_be_a_list = is_range || whole_clause.is_none() && !item.flatten;
        let values = if may_be_a_list { self.expand(&item.value, scope) } else { vec![self.expr(&item.value, scope)] };
        let names_one_by_one = is_range && !values.iter().any(has_open_width);

        for (index, mut value) in values.into_iter().enumerate() {
            self.name_after_alias(&item.value, &mut value, scope);
            let clause = match whole_clause {
                // The names after a range may be too few or too many. See schemas/star-with-short-as-list.
                Some(clause) if names_one_by_one => clause.only(index),
                Some(clause) if index == 0 => Some(clause),
                _ => None,
            };
            // Pig looks at no AS after the item that loses the schema. See its class LOGenerate.
            let is_schema_lost = items.last().is_some_and(|last| last.columns.is_none());
            let mut columns = if is_schema_lost { None } else { self.columns_of(&value, item, clause, items.len()) };
            // The AS may name only the first few of the unseen columns in a range.
            if let Some(columns) = &mut columns
                && is_range
                && clause.is_some()
                && matches!(value.ty(), Type::UnseenColumns(_))
            {
                columns.push(GeneratedColumn::new(value.field(), item.range));
            }
            items.push(CheckedItem { value, flatten: item.flatten, columns });
        }
    }

    /// The columns that one value gives, if Pig can tell them. `position` is the index of its item.
    fn columns_of(
        &mut self,
        value: &Typed,
        item: &ast::GenerateItem,
        clause: Option<AsClause<'_>>,
        position: usize,
    ) -> Option<Vec<GeneratedColumn>> {
        let is_inert = matches!(value.ty(), Type::Map(_)) && !self.inputs.release.has(Behaviour::FlattenOfMap);
        let mut given = ValueFields::of(value, item.flatten && !is_inert, position);
        if let Some(clause) = clause {
            return self.columns_under_as(value, &given, clause);
        }
        if let Some(field) = self.implied_declaration(value) {
            let uncast_type = if value.ty().is_complex() { None } else { Some(value.ty().clone()) };
            return Some(vec![GeneratedColumn { uncast_type, ..GeneratedColumn::new(field, item.range) }]);
        }
        let mut fields = given.fields.take()?;
        if given.is_flattened_late {
            fields = named_late(&fields);
        }
        let mut columns = Vec::with_capacity(fields.len());
        for (index, field) in fields.into_iter().enumerate() {
            let early = given.early_type(index).cloned();
            columns.push(GeneratedColumn { early, ..GeneratedColumn::new(field, item.range) });
        }
        Some(columns)
    }

    fn generated_row(&mut self, items: &[CheckedItem]) -> GeneratedRow {
        if items.iter().any(|item| item.columns.is_none()) {
            return GeneratedRow { schema: None, early: None };
        }
        self.refuse_repeated_numbered_name(items);
        let schema = self.without_duplicates(all_columns(items).map(|column| (column.field.clone(), column.at)));
        let mut early = None;
        if all_columns(items).any(|column| column.early.is_some()) {
            early = early_row(Some(&schema), all_columns(items).map(GeneratedColumn::early_type));
        }
        GeneratedRow { schema: if schema.is_empty() { None } else { Some(schema) }, early }
    }
}

impl CheckedItem {
    fn columns(&self) -> &[GeneratedColumn] {
        self.columns.as_deref().unwrap_or_default()
    }

    fn column_count(&self) -> usize {
        self.columns().len()
    }

    /// Whether the number of values that it adds to a row depends on the data.
    fn spreads(&self) -> bool {
        self.flatten || matches!(self.value.expr.kind, ExprKind::ColumnsFrom(_))
    }

    fn into_item(self) -> Item {
        let has_unseen_columns = self.columns().iter().any(|column| matches!(column.field.ty, Type::UnseenColumns(_)));
        let width = if has_unseen_columns { None } else { self.columns.as_ref().map(Vec::len) };
        Item { is_shaped_late: self.value.is_shaped_late(), value: self.value.expr, flatten: self.flatten, width }
    }

    /// The item with the cast of its AS around its value.
    fn into_cast_item(mut self) -> Item {
        if let Some([column]) = self.columns.as_deref()
            && column.cast_from.is_some()
        {
            self.value = self.value.cast_written_as(&column.field.ty, ExprForm::AsCast);
        }
        self.into_item()
    }
}

impl GeneratedColumn {
    pub(super) fn new(field: Field, at: TextRange) -> GeneratedColumn {
        GeneratedColumn { field, cast_from: None, uncast_type: None, early: None, at }
    }

    fn field_before_cast(&self) -> Field {
        self.field.with_type(self.cast_from.as_ref().unwrap_or(&self.field.ty).clone())
    }

    fn early_type(&self) -> Type {
        self.early.as_ref().unwrap_or(&self.field.ty).clone()
    }
}

impl ValueFields {
    fn of(value: &Typed, is_flattened: bool, position: usize) -> ValueFields {
        let fields_of = |field: Field| match value.expr.kind {
            ExprKind::ColumnsFrom(_) => None,
            _ if is_flattened => flattened(field, position),
            _ => Some(vec![field]),
        };
        ValueFields {
            fields: fields_of(value.field()),
            early_fields: if value.early.is_some() { fields_of(value.early_field()) } else { None },
            is_flattened,
            is_flattened_late: is_flattened && value.is_shaped_late(),
        }
    }

    /// The type that Pig compares an AS with. A column that appears only after names are resolved has none.
    pub(super) fn early_type(&self, index: usize) -> Option<&Type> {
        if self.is_flattened_late {
            return None;
        }
        let field = self.early_fields.as_ref()?.get(index)?;
        Some(&field.ty)
    }
}

fn all_columns(items: &[CheckedItem]) -> impl Iterator<Item = &GeneratedColumn> {
    items.iter().flat_map(CheckedItem::columns)
}

pub(super) fn any_column_is_cast(items: &[CheckedItem]) -> bool {
    all_columns(items).any(|column| column.cast_from.is_some())
}

/// A FOREACH that casts each generated column to the type that its AS declares.
fn casts_by_position(items: &[CheckedItem]) -> Operator {
    let mut values = Vec::new();
    for (index, column) in all_columns(items).enumerate() {
        let uncast = Typed::added(ExprKind::Column(index), column.field_before_cast(), column.at);
        values.push(uncast.cast_written_as(&column.field.ty, ExprForm::AsCast).expr);
    }
    projection(values)
}

/// A FOREACH that only computes these columns.
pub(super) fn projection(columns: Vec<Expr>) -> Operator {
    let items = columns.into_iter().map(|value| Item::new(value, false, None)).collect();
    Operator::Foreach(Foreach { locals: Vec::new(), items })
}

/// Whether a value stands for a number of columns that Pig or snout cannot tell.
fn has_open_width(value: &Typed) -> bool {
    matches!(value.expr.kind, ExprKind::ColumnsFrom(_)) || matches!(value.ty(), Type::UnseenColumns(_))
}

/// The columns that FLATTEN gives, if Pig can tell them.
/// See the conformance cases schemas/flatten-scalar and schemas/flatten-shapeless-makes-schema-unknown.
fn flattened(value: Field, position: usize) -> Option<Vec<Field>> {
    let fields = match &value.ty {
        Type::Unseen(cause) | Type::UnseenColumns(cause) => return Some(vec![Field::unseen_columns(cause.clone())]),
        Type::Map(values) => {
            vec![Field::named("key", Type::Chararray), Field::named("value", values.as_ref()?.ty.clone())]
        }
        Type::Tuple(_) | Type::Bag(_) => match value.ty.fields() {
            Some(fields) if !fields.is_empty() => fields.to_vec(),
            _ => return None,
        },
        _ => return Some(vec![value]),
    };
    let prefix = match &value.name {
        FieldName::Named(name) => name.to_string(),
        // See the conformance case schemas/flatten-bag-projection.
        FieldName::Unnamed => "null".to_owned(),
        // See the conformance case validators/flatten-of-numbered-tuple.
        FieldName::Numbered(stem) | FieldName::Late(stem) => format!("{stem}_{position}"),
        FieldName::Unseen(_) => {
            return Some(fields.into_iter().map(|field| Field { name: value.name.clone(), ..field }).collect());
        }
    };
    Some(fields.iter().map(|field| prefixed(&prefix, field)).collect())
}
