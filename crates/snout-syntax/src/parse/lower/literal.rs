//! Numbers, strings, and the tuples, bags and maps that are written in brackets.

use text_size::TextRange;

use super::{Lowering, Node};
use crate::Diagnostic;
use crate::ast::*;

impl Lowering<'_> {
    pub(super) fn scalar(&mut self, node: Node<'_>) -> Option<Constant> {
        Some(match node.kind() {
            "number" => self.number(node)?,
            "string" => Constant::Text(self.quoted(node)?.value),
            "boolean" => Constant::Boolean(self.text(node).eq_ignore_ascii_case("true")),
            _ => Constant::Null,
        })
    }

    fn number(&mut self, node: Node<'_>) -> Option<Constant> {
        let text = self.text(node);
        let (digits, suffix) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        Some(match (suffix.to_ascii_uppercase().as_str(), digits.parse::<i64>()) {
            ("F", _) => Constant::Float(digits.into()),
            ("BD", _) => Constant::BigDecimal(digits.into()),
            ("BI", _) => Constant::BigInteger(digits.into()),
            ("L", Ok(long)) => Constant::Long(long),
            (_, Ok(long)) if let Ok(int) = i32::try_from(long) => Constant::Int(int),
            // See the conformance case syntax-errors/integer-too-large-without-suffix.
            (_, Ok(long)) => {
                let diagnostic = Diagnostic::syntax(node.at(), "this number is too large for an int");
                self.report(diagnostic.fix("add `L` to make it a long", TextRange::empty(node.at().end()), "L").safe());
                Constant::Long(long)
            }
            _ if digits.contains(['.', 'e', 'E']) => Constant::Double(digits.into()),
            _ => {
                let diagnostic = Diagnostic::syntax(node.at(), "this number is too large for a long");
                self.report(diagnostic.fix("make it a biginteger", node.at(), format!("{digits}BI")));
                Constant::BigInteger(digits.into())
            }
        })
    }

    /// A tuple, bag or map, which is a constant if all its items are and nothing is read from it.
    pub(super) fn collection(&mut self, node: Node<'_>, is_dereferenced: bool) -> Option<ExprKind> {
        if node.has("map_entry") {
            return self.literal(node).map(ExprKind::Constant);
        }
        let items = self.each(node.items(), Self::value)?;
        let kind = match node.kind() {
            "bag" => Collection::Bag,
            "map" => Collection::Map,
            _ => Collection::Tuple,
        };
        let is_constant = |item: &Expr| matches!(&item.kind, ExprKind::Constant(constant) if is_folded(constant));
        if !items.iter().all(is_constant) || (is_dereferenced && !items.is_empty() && !items.iter().all(is_tuple)) {
            return Some(ExprKind::Construct { kind, items });
        }
        if kind == Collection::Map && !items.is_empty() {
            // See the conformance case syntax-more/map-of-constants-without-hashes.
            let diagnostic = Diagnostic::syntax(node.at(), "a map of constants is written `['key'#value]`");
            self.report(diagnostic.note("`TOMAP('key', value)` also makes one"));
            return Some(ExprKind::Construct { kind, items });
        }
        if kind == Collection::Bag && !items.iter().all(is_tuple) {
            // See the conformance case syntax-more/bag-of-bare-constants.
            let mut edits = Vec::new();
            for (written, item) in node.items().zip(&items) {
                if !is_tuple(item) {
                    edits.extend(super::around(written, "(", ")"));
                }
            }
            let diagnostic = Diagnostic::syntax(node.at(), "a bag of constants must hold tuples");
            self.report(diagnostic.fix_all("put each value in parentheses", edits));
            return Some(ExprKind::Construct { kind, items });
        }
        let constants = items.into_iter().filter_map(|item| match item.kind {
            ExprKind::Constant(constant) => Some(constant),
            _ => None,
        });
        Some(ExprKind::Constant(match kind {
            Collection::Tuple => Constant::Tuple(constants.collect()),
            Collection::Bag => Constant::Bag(constants.collect()),
            Collection::Map => Constant::Map(vec![]),
        }))
    }

    /// A map with `#`, or a value inside one. Only literals are allowed there.
    /// See the conformance case syntax-errors/negative-number-in-a-map-literal.
    fn literal(&mut self, node: Node<'_>) -> Option<Constant> {
        let items_are =
            |kinds: &[&str]| node.items().all(|item| kinds.contains(&item.kind()) || item.kind() == "parameter");
        self.deeper(node, |this| match node.kind() {
            "number" | "string" | "boolean" | "null" => this.scalar(node),
            "parameter" | "parameterized_name" => this.placeholder(node).map(|_| Constant::Null),
            "tuple" | "parenthesized" => this.each(node.items(), Self::literal).map(Constant::Tuple),
            "bag" if items_are(&["tuple", "parenthesized"]) => {
                this.each(node.items(), Self::literal).map(Constant::Bag)
            }
            "map" if items_are(&["map_entry"]) => this.each(node.items(), Self::map_entry).map(Constant::Map),
            kind => {
                let what = if kind == "negation" { "a negative number" } else { "anything but literals" };
                let diagnostic = Diagnostic::syntax(node.at(), format!("a map written with `#` cannot hold {what}"));
                this.refuse(diagnostic.note("`TOMAP('key', value)` takes any value"))
            }
        })
    }

    fn map_entry(&mut self, node: Node<'_>) -> Option<(String, Constant)> {
        Some((self.quoted(node.part("key"))?.value, self.literal(node.part("value"))?))
    }
}

/// Whether Pig folds the constant into a collection, which it does not do for big numbers.
/// See `LITERAL_TOKENS` in QueryParser.g.
pub(super) fn is_folded(constant: &Constant) -> bool {
    !matches!(constant, Constant::BigInteger(_) | Constant::BigDecimal(_))
}

fn is_tuple(item: &Expr) -> bool {
    matches!(item.kind, ExprKind::Constant(Constant::Tuple(_)))
}
