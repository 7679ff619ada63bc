//! What is read from a JavaScript file before it runs.

use tree_sitter::{Node, Parser, Tree};

const JAVA_NAMES: [&str; 7] =
    ["java", "javax", "Packages", "importPackage", "importClass", "JavaImporter", "JavaAdapter"];
const PACKAGE_ROOTS: [&str; 4] = ["org", "com", "net", "edu"];
const INTEGER_METHODS: [&str; 4] = ["indexOf", "lastIndexOf", "search", "charCodeAt"];

pub(super) struct Source<'a> {
    text: &'a str,
    tree: Tree,
}

impl<'a> Source<'a> {
    pub(super) fn parse(text: &'a str) -> Option<Source<'a>> {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_javascript::LANGUAGE.into()).ok()?;
        Some(Source { text, tree: parser.parse(text, None)? })
    }

    fn text(&self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    /// Calls `visit` on entering and on leaving each node, with its parent and the name of its place there.
    fn walk(&self, mut visit: impl FnMut(Node<'_>, Place<'_>, bool)) {
        let (mut cursor, mut parents) = (self.tree.walk(), vec![self.tree.root_node()]);
        let mut entering = cursor.goto_first_child();
        while let Some(&parent) = parents.last() {
            let node = cursor.node();
            visit(node, Place { parent, field: cursor.field_name().unwrap_or_default() }, entering);
            if entering {
                entering = cursor.goto_first_child();
                parents.extend(entering.then_some(node));
            } else if cursor.goto_next_sibling() {
                entering = true;
            } else {
                cursor.goto_parent();
                parents.pop();
            }
        }
    }

    /// Whether it reaches for Java's classes, as only Rhino lets it.
    pub(super) fn uses_java(&self) -> bool {
        let (mut used, mut declared) = (Vec::new(), Vec::new());
        self.walk(|node, Place { parent, field }, _| {
            let name = self.text(node);
            if node.kind() != "identifier" {
            } else if field == "name" || parent.kind() == "formal_parameters" {
                declared.push(name);
            } else if JAVA_NAMES.contains(&name) || PACKAGE_ROOTS.contains(&name) && field == "object" {
                used.push(name);
            }
        });
        used.iter().any(|name| !declared.contains(name))
    }

    /// The same program, with a tag on the numbers that Rhino keeps as Integers. See the parent module.
    pub(super) fn twin(&self) -> String {
        let (mut twin, mut copied) = (String::new(), 0);
        self.walk(|node, place, entering| {
            let mut insert = |at: usize, text: &str, skipped: usize| {
                twin.extend([&self.text[copied.min(at)..at], text]);
                copied = copied.max(at + skipped);
            };
            let length = node.child_by_field_name("property").filter(|name| self.text(*name) == "length");
            let wrapper = match place.use_of_value() {
                Use::Tested => Some(" pigPlain("),
                Use::Kept if self.is_integer(node) => Some(" pigInt("),
                Use::Kept if !entering => {
                    length.into_iter().for_each(|name| insert(name.start_byte(), "pigLength", "length".len()));
                    None
                }
                _ => None,
            };
            match wrapper.filter(|_| node.is_named() && !node.is_extra()) {
                Some(wrapper) if entering => insert(node.start_byte(), wrapper, 0),
                Some(_) => insert(node.end_byte(), ")", 0),
                None => {}
            }
        });
        twin + &self.text[copied..]
    }

    fn is_integer(&self, node: Node<'_>) -> bool {
        match node.kind() {
            // Rhino has ready-made Doubles for 0, 1 and -1.
            "number" | "unary_expression" => self.text(node).parse::<f64>().is_ok_and(|number| number.abs() > 1.0),
            "call_expression" => {
                let method =
                    node.child_by_field_name("function").and_then(|callee| callee.child_by_field_name("property"));
                method.is_some_and(|method| INTEGER_METHODS.contains(&self.text(method)))
            }
            _ => false,
        }
    }
}

#[derive(Clone, Copy)]
struct Place<'t> {
    parent: Node<'t>,
    field: &'t str,
}

enum Use {
    /// It may become the result as it is.
    Kept,
    /// A tagged number would behave differently here.
    Tested,
    Other,
}

impl Place<'_> {
    fn use_of_value(self) -> Use {
        let operator = self.parent.child_by_field_name("operator").map_or("", |operator| operator.kind());
        match (self.parent.kind(), self.field, operator) {
            (_, _, "==" | "===" | "!=" | "!==" | "typeof" | "!") | ("ternary_expression", "condition", _) => {
                Use::Tested
            }
            ("parenthesized_expression", ..) => match self.parent.parent().map(|around| around.kind()) {
                Some("if_statement" | "while_statement" | "do_statement" | "switch_statement") => Use::Tested,
                _ => Use::Kept,
            },
            ("return_statement" | "array" | "ternary_expression", ..)
            | ("pair" | "variable_declarator", "value", _)
            | ("assignment_expression", "right", _)
            | ("arrow_function", "body", _)
            | (_, "right", "||" | "&&") => Use::Kept,
            _ => Use::Other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn java_is_seen_in_code_but_not_in_comments_strings_or_variables() {
        let uses_java = |text| Source::parse(text).unwrap().uses_java();
        assert!(uses_java("function f(s) { return java.lang.Integer.parseInt(s); }"));
        assert!(uses_java("importPackage(foo);"));
        assert!(uses_java("var t = new org.joda.time.DateTime();"));
        assert!(!uses_java("// java.lang\nvar s = 'java.util', o = {java: 1}; o.java;"));
        assert!(!uses_java("function f(org) { var net = org.net; return net.price; }"));
        assert!(!uses_java(""));
    }

    #[test]
    fn the_twin_tags_only_what_may_be_returned() {
        let twin = Source::parse("if (a === 2) return s.length; b = i < s.length ? 7 : n * 3;").unwrap().twin();
        assert_eq!(
            twin.replace(' ', ""),
            "if(pigPlain(pigPlain(a)===pigPlain(2)))returns.pigLength;b=pigPlain(i<s.length)?pigInt(7):n*3;"
        );
    }
}
