//! Schemas and types.

use snout_data::Type;

use super::{Lowering, Node};
use crate::Diagnostic;
use crate::ast::*;
use crate::scan::range;

impl Lowering<'_> {
    /// What follows the AS of a node, if it has one.
    pub(super) fn schema_clause(&mut self, owner: Node<'_>) -> Option<Option<SchemaClause>> {
        let Some(node) = owner.field("schema") else { return Some(None) };
        let fields = match node.kind() {
            "schema" => self.each(node.items(), Self::field)?,
            _ => vec![self.field(node)?],
        };
        if fields.is_empty() {
            return self.refuse(Diagnostic::syntax(node.at(), "expected a field in the parentheses"));
        }
        if self.text(node).starts_with(['{', '[']) {
            let diagnostic = Diagnostic::syntax(node.at(), "a bag or map after AS needs a name or parentheses");
            self.report(diagnostic.fix_all("add parentheses", super::around(node, "(", ")")));
        }
        Some(Some(SchemaClause { fields, range: self.range(node) }))
    }

    fn field(&mut self, node: Node<'_>) -> Option<FieldDefinition> {
        let name = self.optional(node.field("name"), Self::name)?;
        Some(FieldDefinition { name, ty: self.optional(node.field("type"), Self::ty)?, range: self.range(node) })
    }

    pub(super) fn ty(&mut self, node: Node<'_>) -> Option<TypeName> {
        let kind = self.deeper(node, |this| this.type_kind(node))?;
        Some(TypeName { kind, range: self.range(node) })
    }

    fn type_kind(&mut self, node: Node<'_>) -> Option<TypeKind> {
        let text = self.text(node);
        Some(match node.kind() {
            "simple_type" => {
                TypeKind::Simple(Type::SIMPLE.into_iter().find(|ty| text.eq_ignore_ascii_case(ty.keyword()))?)
            }
            "tuple_type" => TypeKind::Tuple(self.each(node.all("field_definition"), Self::field)?),
            "bag_type" => self.bag_type(node)?,
            "map_type" => TypeKind::Map(self.optional(node.child("field_definition"), Self::map_value)?.map(Box::new)),
            _ => TypeKind::Placeholder(self.placeholder(node)?),
        })
    }

    fn bag_type(&mut self, node: Node<'_>) -> Option<TypeKind> {
        let fields: Vec<_> = node.all("field_definition").collect();
        let is_tuple =
            |field: Node<'_>| field.field("type").is_some_and(|ty| matches!(ty.kind(), "tuple_type" | "parameter"));
        let tuple = match fields[..] {
            [] => return Some(TypeKind::Bag(None)),
            // Pig reads `{null:}` as `{}`. See the conformance case syntax-rare/bag-null.
            [only] if only.has(":") && only.field("type").is_none() => return Some(TypeKind::Bag(None)),
            [only] if only.first().kind() == "parameter" && !only.has(":") => {
                return self.placeholder(only).map(TypeKind::Placeholder);
            }
            [only] if is_tuple(only) => {
                let name = only.field("name").filter(|name| !self.text(*name).eq_ignore_ascii_case("null"));
                let (name, ty) = (self.optional(name, Self::name)?, self.ty(only.part("type"))?);
                FieldDefinition { name, ty: Some(ty), range: self.range(only) }
            }
            [first, ..] => {
                let all = first.at().cover(fields[fields.len() - 1].at());
                let (start, end) = (all.start().into(), all.end().into());
                let diagnostic = Diagnostic::syntax(all, "a bag holds tuples, so its fields must be in parentheses");
                self.report(
                    diagnostic.fix_all("add parentheses", [(range(start, start), "("), (range(end, end), ")")]),
                );
                let (kind, range) =
                    (TypeKind::Tuple(self.each(fields.into_iter(), Self::field)?), self.reading.written(all));
                FieldDefinition { name: None, ty: Some(TypeName { kind, range }), range }
            }
        };
        Some(TypeKind::Bag(Some(tuple.into())))
    }

    fn map_value(&mut self, node: Node<'_>) -> Option<FieldDefinition> {
        match node.first().kind() {
            _ if node.field("type").is_some() => self.field(node),
            "parameter" => {
                Some(FieldDefinition { name: None, ty: Some(self.ty(node.first())?), range: self.range(node) })
            }
            _ => {
                self.refuse_as_incomplete(node, Diagnostic::syntax(node.at(), "expected the type of the map's values"))
            }
        }
    }

    /// In a cast, tuples and bags are spelt with their keywords and have no field names.
    /// See the conformance cases syntax-more/cast-with-field-names and syntax-more/cast-to-bag-without-tuple-keyword.
    pub(super) fn check_cast_type(&mut self, node: Node<'_>) -> Option<()> {
        if node.kind() == "map_type" {
            return Some(());
        }
        for field in node.all("field_definition").filter(|field| field.first().kind() != "parameter") {
            if field.field("name").is_some() {
                return self.refuse(Diagnostic::syntax(field.at(), "a cast takes types without names"));
            }
            if self.text(field).starts_with(['(', '{', '[']) {
                let diagnostic = Diagnostic::syntax(field.at(), "a cast spells out `tuple`, `bag` and `map`");
                return self.refuse(diagnostic.note("as in `(bag{tuple(int)})x`"));
            }
            self.check_cast_type(field.first())?;
        }
        Some(())
    }
}
