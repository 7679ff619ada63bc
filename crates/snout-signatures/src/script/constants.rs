//! Evaluates the string constants in which a file may spell its schemas.

use std::cell::Cell;
use std::collections::BTreeMap;

use tree_sitter::Node;

use crate::tree::{children, field_text, text_of};

/// Without a limit, a file that doubles a constant on each line would fill the memory.
const MAX_COPIED: usize = 4 << 20;

/// The string values of a file's top-level names. A name that is assigned twice has no value.
pub(super) struct Constants<'a> {
    text: &'a str,
    values: BTreeMap<&'a str, Option<String>>,
    /// How many bytes have been copied from constants into other strings.
    copied: Cell<usize>,
}

impl<'a> Constants<'a> {
    pub(super) fn new(text: &'a str) -> Constants<'a> {
        Constants { text, values: BTreeMap::new(), copied: Cell::new(0) }
    }

    pub(super) fn assign(&mut self, name: &'a str, value: Option<Node<'_>>) {
        let value = match value {
            Some(value) if !self.values.contains_key(name) => self.string(value),
            _ => None,
        };
        self.values.insert(name, value);
    }

    /// The value of an expression made of plain strings, constants and `+`, in Python, JavaScript or Ruby.
    pub(super) fn string(&self, expression: Node<'_>) -> Option<String> {
        let mut value = String::new();
        let mut pending = vec![expression];
        while let Some(node) = pending.pop() {
            let text = text_of(node, self.text);
            match node.kind() {
                "string_content" | "string_fragment" if !text.contains('\\') => value.push_str(text),
                "string_start" | "string_end" => {}
                "identifier" | "constant" => value.push_str(self.copy_of(text)?),
                _ if self.joins_its_children(node) => pending.extend(children(node).into_iter().rev()),
                _ => return None,
            }
        }
        Some(value)
    }

    fn copy_of(&self, name: &str) -> Option<&str> {
        let constant = self.values.get(name)?.as_ref()?;
        let copied = self.copied.get() + constant.len();
        if copied > MAX_COPIED {
            return None;
        }
        self.copied.set(copied);
        Some(constant)
    }

    fn joins_its_children(&self, node: Node<'_>) -> bool {
        match node.kind() {
            "binary_operator" | "binary_expression" | "binary" => field_text(node, "operator", self.text) == Some("+"),
            "string" | "concatenated_string" | "chained_string" | "parenthesized_expression" => true,
            _ => false,
        }
    }
}
