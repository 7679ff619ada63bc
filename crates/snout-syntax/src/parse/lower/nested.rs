//! GENERATE, and the statements of a FOREACH block.

use super::{Lowering, Node};
use crate::Diagnostic;
use crate::ast::*;

impl Lowering<'_> {
    pub(super) fn generate(&mut self, clause: Node<'_>) -> Option<Vec<GenerateItem>> {
        self.each(clause.all("generate_item"), Self::generate_item)
    }

    fn generate_item(&mut self, item: Node<'_>) -> Option<GenerateItem> {
        let value = item.part("value");
        let flatten = value.kind() == "flatten";
        Some(GenerateItem {
            value: self.value(if flatten { value.part("value") } else { value })?,
            flatten,
            names: self.schema_clause(item)?.map(|clause| clause.fields),
            range: self.range(item),
        })
    }

    pub(super) fn block(&mut self, node: Node<'_>) -> Option<(Vec<NestedStatement>, Vec<GenerateItem>)> {
        let mut statements = Vec::new();
        for statement in node.all("nested_statement") {
            let alias = self.name(statement.part("alias"))?;
            let value = self.nested(statement.part("value"))?;
            statements.push(NestedStatement { alias, value, range: self.range(statement) });
        }
        let mut from_generate = node.items().skip_while(|item| item.kind() != "generate_clause");
        let Some(generate) = from_generate.next() else {
            let brace = node.children().last()?;
            self.report(Diagnostic::syntax(brace.at(), "a block must end with GENERATE"));
            // The block is worth checking while it is being written, and its result could be anything.
            let range = self.range(brace);
            let value = Expr { kind: ExprKind::Placeholder(UNWRITTEN.into()), range };
            return Some((statements, vec![GenerateItem { value, flatten: false, names: None, range }]));
        };
        if let Some(extra) = from_generate.next() {
            return self.refuse(Diagnostic::syntax(extra.at(), "nothing can follow a block's GENERATE"));
        }
        Some((statements, self.generate(generate)?))
    }

    fn nested(&mut self, node: Node<'_>) -> Option<Nested> {
        let mut inputs = self.each(node.fields("input"), Self::nested_input)?;
        if node.kind() == "cross" {
            return Some(Nested::Cross(inputs));
        }
        let Some(input) = inputs.pop() else {
            let is_projection = node.kind() == "projection" && matches!(node.first().kind(), "identifier" | "position");
            return Some(if is_projection {
                Nested::Project(self.nested_input(node)?)
            } else {
                Nested::Expr(self.value(node)?)
            });
        };
        Some(match node.kind() {
            "filter" => Nested::Filter { input, condition: self.condition(node.part("condition"))? },
            "order" => Nested::Order { input, keys: self.sort_keys(node)?, using: self.using(node)? },
            "distinct" => Nested::Distinct(input),
            "limit" => Nested::Limit { input, count: self.value(node.part("count"))? },
            _ => Nested::Foreach { input, generate: self.generate(node.child("generate_clause")?)? },
        })
    }

    fn nested_input(&mut self, node: Node<'_>) -> Option<NestedInput> {
        let column = self.column(node.first())?;
        Some(NestedInput { column, fields: self.each(node.fields("field"), Self::column)?, range: self.range(node) })
    }
}
