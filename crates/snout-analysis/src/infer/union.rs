//! UNION, by position and ONSCHEMA. See Pig's classes LOUnion and UnionOnSchemaSetter.

use std::sync::Arc;

use snout_data::{Behaviour, Field, FieldName, Name, Schema, Type, Unseen};
use snout_plan::{ExprKind, Form, Operator, Written};
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::coercion::{castable, common, inner, merge_names, with_inner};
use super::early::early_row;
use super::expressions::null;
use super::field_names::ends_in;
use super::generate::projection;
use super::relations::NodeDraft;
use super::{Checker, Scope, Slot, Typed};
use crate::wording::a_type;

/// An input that has a schema.
struct UnionInput<'a> {
    scope: &'a Scope,
    row: &'a Schema,
}

/// A column of the result.
struct UnionColumn {
    field: Field,
    /// For each input, the position of this column in it, if it has the column.
    positions: Vec<Option<usize>>,
}

/// The field that one input gives to a column of the result.
struct ColumnSource<'a> {
    scope: &'a Scope,
    position: usize,
    field: &'a Field,
}

impl UnionColumn {
    fn sources<'a>(&self, inputs: &[UnionInput<'a>]) -> impl Iterator<Item = ColumnSource<'a>> {
        inputs.iter().zip(&self.positions).filter_map(|(input, position)| {
            let position = (*position)?;
            Some(ColumnSource { scope: input.scope, position, field: &input.row[position] })
        })
    }

    fn early_type(&self, inputs: &[UnionInput<'_>]) -> Type {
        let mut united: Option<Type> = None;
        for ColumnSource { scope, position, field } in self.sources(inputs) {
            let early = scope.early_type(position).unwrap_or(field.ty.clone());
            united = Some(match united {
                Some(so_far) => united_type(&so_far, &early),
                None => early,
            });
        }
        united.unwrap_or(Type::Bytearray)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn union(&mut self, relations: &'a [ast::Relation], on_schema: bool, at: TextRange) -> NodeDraft {
        let scopes: Vec<Scope> = relations.iter().map(|relation| self.input(relation)).collect();
        let slots: Vec<Slot> = scopes.iter().map(|scope| scope.input).collect();
        if !self.require_distinct(scopes.iter(), "UNION", 1200) {
            return NodeDraft::mistake(slots);
        }
        let mut inputs = Vec::with_capacity(scopes.len());
        for scope in &scopes {
            match &scope.row {
                Some(row) => inputs.push(UnionInput { scope, row }),
                None if on_schema => {
                    let input = self.quote(scope.owner);
                    let message = format!("UNION ONSCHEMA matches columns by name, but {input} has no schema");
                    self.union_fault(scope.owner, message, 1116);
                    self.blame_missing_schema(scope.input);
                    return NodeDraft::mistake(slots);
                }
                None => return NodeDraft::new(Operator::Union, slots, None),
            }
        }
        if let Some(cause) = why_unmatchable(&inputs, on_schema) {
            return NodeDraft::new(Operator::Union, slots, Some(Schema::unseen(cause.clone())));
        }
        // See the conformance case schemas/union-different-sizes-is-unknown.
        if !on_schema && inputs.iter().any(|input| input.row.len() != inputs[0].row.len()) {
            return NodeDraft::new(Operator::Union, slots, None);
        }

        let Some(columns) = self.unite(&inputs, on_schema) else { return NodeDraft::mistake(slots) };
        let schema = self.without_duplicates(columns.iter().map(|column| (column.field.clone(), at)));
        let mut early = None;
        if scopes.iter().any(|scope| scope.early.is_some()) {
            early = early_row(Some(&schema), columns.iter().map(|column| column.early_type(&inputs)));
        }
        let mut arranged = Vec::with_capacity(inputs.len());
        for (index, input) in inputs.iter().enumerate() {
            arranged.push(self.arrange(input, index, &columns, &schema));
        }
        NodeDraft { early, ..NodeDraft::new(Operator::Union, arranged, Some(schema)) }
    }

    /// The columns of the result, or `None` after a mistake is reported.
    fn unite(&mut self, inputs: &[UnionInput<'_>], on_schema: bool) -> Option<Vec<UnionColumn>> {
        let mut columns: Vec<UnionColumn> = Vec::new();
        for (index, input) in inputs.iter().enumerate() {
            let positions =
                if on_schema { self.match_by_name(&columns, input)? } else { (0..columns.len()).map(Some).collect() };
            let mut is_matched = vec![false; input.row.len()];
            for (column, position) in columns.iter_mut().zip(positions) {
                column.positions.push(position);
                let Some(position) = position else { continue };
                is_matched[position] = true;
                let field = &input.row[position];
                column.field.name = merge_names(&column.field.name, &field.name);
                column.field.ty = united_type(&column.field.ty, &field.ty);
            }
            for (position, field) in input.row.iter().enumerate() {
                if !is_matched[position] {
                    let mut positions = vec![None; index];
                    positions.push(Some(position));
                    columns.push(UnionColumn { field: field.clone(), positions });
                }
            }
        }
        let mixes_types = on_schema && !self.inputs.release.has(Behaviour::OnSchemaRefusesClashes);
        for column in &columns {
            if mixes_types && column.field.ty == Type::Bytearray {
                continue;
            }
            if let Some((first, other)) = clashing_sources(column, inputs) {
                self.report_clash(&first, &other, on_schema);
                return None;
            }
        }
        Some(columns)
    }

    /// See the conformance cases semantic-errors/union-text-and-int and semantic-errors/onschema-text-and-int.
    fn report_clash(&mut self, first: &ColumnSource<'_>, other: &ColumnSource<'_>, on_schema: bool) {
        let name = other.field.name().map_or(format!("${}", other.position), Name::to_string);
        let message = format!(
            "`{name}` is {} in {}, but UNION puts it under {} of {}",
            a_type(&other.field.ty),
            self.quote(other.scope.owner),
            a_type(&first.field.ty),
            self.quote(first.scope.owner),
        );
        self.union_fault(other.scope.owner, message, if on_schema { 1056 } else { 1051 });
    }

    /// For each column so far, its position in another input. `None` after a mistake is reported.
    fn match_by_name(&mut self, columns: &[UnionColumn], input: &UnionInput<'_>) -> Option<Vec<Option<usize>>> {
        let UnionInput { scope, row } = *input;
        if let Some(position) = row.iter().position(|field| field.name == FieldName::Unnamed) {
            let input = self.quote(scope.owner);
            let message = format!("UNION ONSCHEMA matches columns by name, but `${position}` of {input} has none");
            self.union_fault(scope.owner, message, 1116);
            return None;
        }
        let mut positions = Vec::with_capacity(columns.len());
        // For each field of the input, this is the name of the last column that matched it.
        let mut matched_by = vec![None; row.len()];
        for column in columns {
            let Some(name) = column.field.name() else {
                positions.push(None);
                continue;
            };
            let found = self.namesakes(row, name);
            // An ambiguity is one name and the two names that it could go with.
            let ambiguity = match found[..] {
                [first, second, ..] => Some((name, row[first].name()?, row[second].name()?)),
                [only] => match matched_by[only].replace(name) {
                    Some(earlier) => Some((row[only].name()?, earlier, name)),
                    None => None,
                },
                [] => None,
            };
            // See the conformance case semantic-errors/onschema-name-matches-two-prefixed.
            if let Some((name, first, second)) = ambiguity
                && name != first
                && name != second
            {
                let message = format!("UNION ONSCHEMA cannot tell whether `{name}` goes with `{first}` or `{second}`");
                self.union_fault(scope.owner, message, 1025);
                return None;
            }
            positions.push(found.first().copied());
        }
        Some(positions)
    }

    /// The fields that a name finds. Here a prefixed name also finds a field that lacks the prefix.
    /// See the conformance case schemas/onschema-prefixed-matches-unprefixed.
    fn namesakes(&mut self, row: &Schema, name: &str) -> Vec<usize> {
        let mut found = self.indexes.matches(row, name);
        if found.is_empty() && name.contains("::") {
            for (position, field) in row.iter().enumerate() {
                if let Some(short) = field.name()
                    && ends_in(name, short)
                {
                    found.push(position);
                }
            }
        }
        found
    }

    /// The input that has this index, with its columns moved, cast and filled with nulls to fit the result.
    fn arrange(&mut self, input: &UnionInput<'_>, index: usize, columns: &[UnionColumn], schema: &Schema) -> Slot {
        let UnionInput { scope, row } = *input;
        let fits = |(position, column): (usize, &UnionColumn)| {
            column.positions[index] == Some(position) && row[position].ty.same_kind(&column.field.ty)
        };
        if columns.iter().enumerate().all(fits) {
            return scope.input;
        }
        let mut values = Vec::with_capacity(columns.len());
        for column in columns {
            let value = match column.positions[index] {
                Some(position) => Typed::added(ExprKind::Column(position), row[position].clone(), scope.owner),
                None => null(scope.owner),
            };
            values.push(value.cast_to_kind_of(&column.field.ty).expr);
        }
        let arranged = NodeDraft::new(projection(values), [scope.input], Some(schema.clone()));
        self.make(arranged, None, Written::new(Form::UnionArrangement, scope.owner))
    }

    fn union_fault(&mut self, at: TextRange, message: String, pig_error: u16) {
        self.fault(Diagnostic::error(Code::UnionMismatch, at, message).pig_error(pig_error));
    }
}

/// Why the inputs' columns cannot be matched up, if their number or a name that matters is unseen.
fn why_unmatchable<'a>(inputs: &[UnionInput<'a>], on_schema: bool) -> Option<&'a Arc<Unseen>> {
    for input in inputs {
        for field in input.row.iter() {
            match (&field.name, &field.ty) {
                (_, Type::UnseenColumns(cause)) => return Some(cause),
                (FieldName::Unseen(cause), _) if on_schema => return Some(cause),
                _ => {}
            }
        }
    }
    None
}

/// Two sources of a column whose types have nothing in common, unless all sources can be cast to the column's type.
fn clashing_sources<'a>(
    column: &UnionColumn,
    inputs: &[UnionInput<'a>],
) -> Option<(ColumnSource<'a>, ColumnSource<'a>)> {
    if column.sources(inputs).all(|source| fits(&source.field.ty, &column.field.ty)) {
        return None;
    }
    let mut typed = column.sources(inputs).filter(|source| source.field.ty != Type::Bytearray);
    let first = typed.next()?;
    let other = typed.find(|other| common(&first.field.ty, &other.field.ty).is_none())?;
    Some((first, other))
}

fn fits(from: &Type, to: &Type) -> bool {
    from.same_kind(to) || to.unseen_cause().is_some() || *to != Type::Bytearray && castable(from, to)
}

/// Types with nothing in common give a bytearray, and a later input may then decide the type.
/// See the conformance case validators/union-text-int-then-text.
fn united_type(left: &Type, right: &Type) -> Type {
    if !left.is_complex() || !left.same_kind(right) {
        return common(left, right).cloned().unwrap_or(Type::Bytearray);
    }
    if let Some(cause) = left.unseen_within().or(right.unseen_within()) {
        return Type::Unseen(cause.clone());
    }
    if let Some(ty) = same_inside(left, right) {
        return ty;
    }
    // Pig widens nothing inside, so any difference loses the inner schema. See schemas/union-different-nested-types.
    match left {
        Type::Bag(_) => Type::bag_of(Some(Schema::default())),
        Type::Tuple(_) => Type::Tuple(Some(Schema::default())),
        _ => Type::Map(None),
    }
}

/// The one type with merged names, if two types differ only in the names inside them.
fn same_inside(left: &Type, right: &Type) -> Option<Type> {
    if !left.same_kind(right) {
        return None;
    }
    let (Some(left_fields), Some(right_fields)) = (inner(left), inner(right)) else {
        return Some(with_inner(left, None));
    };
    if left_fields.len() != right_fields.len() {
        return None;
    }
    let mut fields = Vec::with_capacity(left_fields.len());
    for (left, right) in left_fields.iter().zip(right_fields) {
        fields.push(Field { name: merge_names(&left.name, &right.name), ty: same_inside(&left.ty, &right.ty)? });
    }
    Some(with_inner(left, Some(fields)))
}
