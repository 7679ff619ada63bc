//! Schemas and types.

use snout_data::Type;

use super::{Lowering, Node};
use crate::Diagnostic;
use crate::ast::*;
use crate::scan::range;

impl Lowering<'_> {
    /// What follows the AS of a node, if it has one.
    pub(super) fn schema_clause(&mut self, owner: Node<'_>) -> Option<Option<SchemaClause>> {
        self.optional(owner.field("schema"), |this, node| {
            let fields = match node.kind() {
                "schema" => this.each(node.items(), Self::field)?,
                _ => vec![this.field(node)?],
            };
            if fields.is_empty() {
                return this.refuse(Diagnostic::syntax(node.at(), "expected a field in the parentheses"));
            }
            if this.text(node).starts_with(['{', '[']) {
                let diagnostic = Diagnostic::syntax(node.at(), "a bag or map after AS needs a name or parentheses");
                this.report(diagnostic.fix_all("add parentheses", super::around(node, "(", ")")));
            }
            Some(SchemaClause { fields, range: this.range(node) })
        })
    }

    fn field(&mut self, node: Node<'_>) -> Option<FieldDefinition> {
        let name = self.optional(node.field("name"), Self::name)?;
        Some(FieldDefinition { name, ty: self.optional(node.field("type"), Self::ty)?, range: self.range(node) })
    }

    pub(super) fn ty(&mut self, node: Node<'_>) -> Option<TypeName> {
        let text = self.text(node);
        let kind = self.deeper(node, |this| match node.kind() {
            "simple_type" => {
                Type::SIMPLE.into_iter().find(|ty| text.eq_ignore_ascii_case(ty.keyword())).map(TypeKind::Simple)
            }
            "tuple_type" => this.each(node.all("field_definition"), Self::field).map(TypeKind::Tuple),
            "bag_type" => this.bag_type(node),
            "map_type" => {
                Some(TypeKind::Map(this.optional(node.child("field_definition"), Self::map_value)?.map(Box::new)))
            }
            _ => this.placeholder(node).map(TypeKind::Placeholder),
        })?;
        Some(TypeName { kind, range: self.range(node) })
    }

    fn bag_type(&mut self, node: Node<'_>) -> Option<TypeKind> {
        let fields: Vec<_> = node.all("field_definition").collect();
        let is_tuple =
            |field: Node<'_>| field.field("type").is_some_and(|ty| matches!(ty.kind(), "tuple_type" | "parameter"));
        let tuple = match fields[..] {
            [] => return Some(TypeKind::Bag(None)),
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

    /// In a cast, tuples and bags are spelt with their keywords and hold no names.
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
