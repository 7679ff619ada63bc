//! Turns written schemas and types into Pig's.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_data::{Field, FieldName, Name, Schema, Type};
use snout_syntax::ast::{FieldDefinition, TypeKind, TypeName};
use snout_syntax::{Code, Diagnostic, TextRange};

use super::coercion::{Misfit, with_default_types};
use super::{Checker, Target, mistake};
use crate::wording::{a_type, count};

impl Checker<'_> {
    /// The fields after an AS. One without a type is [`Type::Unset`], and one without a name is given one.
    /// See the conformance case schemas/load-fields-without-names.
    pub(super) fn declared_fields(&mut self, definitions: &[FieldDefinition]) -> Vec<Field> {
        let mut made_up = FxHashMap::<&str, usize>::default();
        let mut seen = FxHashMap::<Name, TextRange>::default();
        let mut fields = Vec::with_capacity(definitions.len());
        for definition in definitions {
            let mut field = self.declared_field(definition);
            if field.name == FieldName::Unnamed {
                let stem = if field.ty.is_complex() { field.ty.keyword() } else { "val" };
                let number = made_up.entry(stem).or_default();
                field.name = FieldName::Named(format!("{stem}_{number}").into());
                *number += 1;
            }
            let at = name_range(definition);
            if let Some(name) = field.name()
                && let Some(first) = seen.insert(name.clone(), at)
            {
                let message = format!("this schema has two fields named `{name}`");
                self.refuse(Diagnostic::error(Code::DuplicateField, at, message).related(first, "the first is here"));
                field.name = FieldName::Unseen(mistake());
            }
            fields.push(field);
        }
        fields
    }

    fn declared_field(&mut self, definition: &FieldDefinition) -> Field {
        let ty = definition.ty.as_ref().map(|ty| self.declared_type(ty));
        let Some(name) = &definition.name else { return Field::unnamed(ty.unwrap_or(Type::Unset)) };
        match (self.placeholder(&name.text), ty) {
            (Some(cause), None) => Field::unseen_columns(cause),
            (Some(cause), Some(ty)) => Field { name: FieldName::Unseen(cause), ty },
            (None, ty) => {
                let field = Field::named(name.text.clone(), ty.unwrap_or(Type::Unset));
                self.refer(name.range, Target::Declared(field.clone()));
                field
            }
        }
    }

    fn declared_type(&mut self, ty: &TypeName) -> Type {
        match &ty.kind {
            TypeKind::Simple(simple) => simple.clone(),
            TypeKind::Tuple(fields) if fields.is_empty() => Type::Tuple(None),
            TypeKind::Tuple(fields) => {
                Type::Tuple(Some(self.declared_fields(fields).into_iter().map(with_default_types).collect()))
            }
            TypeKind::Bag(None) => Type::bag_of(None),
            TypeKind::Bag(Some(tuple)) => {
                let tuple = self.declared_field(tuple);
                match tuple.ty.unseen_cause() {
                    Some(cause) => Type::bag_of(Some(Schema::unseen(cause.clone()))),
                    None if tuple.ty == Type::Unset => Type::bag_of(None),
                    None => Type::Bag(Some(Arc::new(tuple))),
                }
            }
            TypeKind::Map(None) => Type::Map(None),
            TypeKind::Map(Some(value)) => Type::Map(Some(Arc::new(with_default_types(self.declared_field(value))))),
            TypeKind::Placeholder(name) => Type::Unseen(self.inputs.placeholder(name)),
        }
    }

    /// The type in a cast, whose fields have no names.
    pub(super) fn cast_type(&mut self, ty: &TypeName) -> Type {
        match &ty.kind {
            TypeKind::Tuple(fields) => Type::Tuple(Some(fields.iter().map(|field| self.cast_field(field)).collect())),
            TypeKind::Bag(Some(tuple)) => Type::Bag(Some(Arc::new(self.cast_field(tuple)))),
            _ => self.declared_type(ty),
        }
    }

    fn cast_field(&mut self, definition: &FieldDefinition) -> Field {
        Field::unnamed(match &definition.ty {
            Some(ty) => self.cast_type(ty),
            None => self.declared_field(definition).ty,
        })
    }

    /// The fields of a schema that stands in a string or in the configuration. Mistakes in it are reported at `at`.
    pub(super) fn schema_in_text(&mut self, text: &str, at: TextRange) -> Schema {
        let (findings, references) = (self.out.findings.len(), self.out.references.len());
        let parsed = snout_syntax::parse_schema(text).map(|definitions| self.declared_fields(&definitions));
        self.out.references.truncate(references);
        let duplicate = self.out.findings.drain(findings..).next();
        let problem = match (parsed, duplicate) {
            (Ok(fields), None) => return fields.into_iter().map(with_default_types).collect(),
            (Ok(_), Some(finding)) => finding.diagnostic.message,
            (Err(diagnostic), _) => diagnostic.message,
        };
        let message = format!("`{}` is not a schema: {problem}", crate::wording::excerpt(text));
        self.refuse(Diagnostic::error(Code::BadSchema, at, message));
        Schema::unseen(mistake())
    }

    /// Reports an AS that does not fit `subject`, which is a phrase for what it describes.
    pub(super) fn misfit(&mut self, misfit: Misfit, at: TextRange, subject: &str) {
        let message = match misfit {
            Misfit::Count { declared, actual, inside: None } => {
                format!("AS names {}, but {subject} gives {actual}", count(declared, "column"))
            }
            Misfit::Count { declared, actual, inside: Some(field) } => {
                let name = field.name().map_or("it", Name::as_str);
                format!("AS puts {} inside `{name}`, but {subject} has {actual} there", count(declared, "field"))
            }
            Misfit::Type { declared, actual } => {
                let name = declared.name().map_or("it", Name::as_str);
                format!("AS makes `{name}` {}, but {subject} gives {}", a_type(&declared.ty), a_type(&actual))
            }
        };
        self.fault(Diagnostic::error(Code::SchemaMismatch, at, message).pig_error(1031));
    }
}

/// Where a field's name is written, or the whole definition if it has no name.
pub(super) fn name_range(definition: &FieldDefinition) -> TextRange {
    match &definition.name {
        Some(name) => name.range,
        None => definition.range,
    }
}
