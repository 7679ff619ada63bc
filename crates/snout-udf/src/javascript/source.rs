//! What is read from a JavaScript file before it runs.

use tree_sitter::{Node, Parser, Tree};

const JAVA_NAMES: [&str; 7] =
    ["java", "javax", "Packages", "importPackage", "importClass", "JavaImporter", "JavaAdapter"];
const PACKAGE_ROOTS: [&str; 4] = ["org", "com", "net", "edu"];
const INTEGER_METHODS: [&str; 4] = ["indexOf", "lastIndexOf", "search", "charCodeAt"];

pub(super) struct ParsedScript<'a> {
    text: &'a str,
    tree: Tree,
}

impl<'a> ParsedScript<'a> {
    pub(super) fn parse(text: &'a str) -> Option<ParsedScript<'a>> {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_javascript::LANGUAGE.into()).ok()?;
        Some(ParsedScript { text, tree: parser.parse(text, None)? })
    }

    fn text(&self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    /// Calls `visit` on entering and on leaving each node, with its parent and the name of its place there.
    fn walk(&self, mut visit: impl FnMut(Node<'_>, ParentLink<'_>, bool)) {
        let (mut cursor, mut parents) = (self.tree.walk(), vec![self.tree.root_node()]);
        let mut entering = cursor.goto_first_child();
        while let Some(&parent) = parents.last() {
            let node = cursor.node();
            visit(node, ParentLink { parent, field: cursor.field_name().unwrap_or_default() }, entering);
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
        self.walk(|node, ParentLink { parent, field }, _| {
            let name = self.text(node);
            if node.kind() != "identifier" {
                return;
            }
            if field == "name" || parent.kind() == "formal_parameters" {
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
        self.walk(|node, link, entering| {
            let mut insert = |at: usize, text: &str, skipped: usize| {
                twin.extend([&self.text[copied.min(at)..at], text]);
                copied = copied.max(at + skipped);
            };

            let wrapper = match link.use_of_value() {
                ValueUse::Tested => Some(" pigPlain("),
                ValueUse::Kept if self.is_integer(node) => Some(" pigInt("),
                ValueUse::Kept if !entering => {
                    if let Some(name) = node.child_by_field_name("property")
                        && self.text(name) == "length"
                    {
                        insert(name.start_byte(), "pigLength", "length".len());
                    }
                    None
                }
                _ => None,
            };
            if let Some(wrapper) = wrapper
                && node.is_named()
                && !node.is_extra()
            {
                if entering {
                    insert(node.start_byte(), wrapper, 0);
                } else {
                    insert(node.end_byte(), ")", 0);
                }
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
struct ParentLink<'t> {
    parent: Node<'t>,
    field: &'t str,
}

enum ValueUse {
    /// The value may become the result as it is.
    Kept,
    /// A tagged number would behave differently here.
    Tested,
    Other,
}

impl ParentLink<'_> {
    fn use_of_value(self) -> ValueUse {
        let operator = self.parent.child_by_field_name("operator").map_or("", |operator| operator.kind());
        match (self.parent.kind(), self.field, operator) {
            (_, _, "==" | "===" | "!=" | "!==" | "typeof" | "!") | ("ternary_expression", "condition", _) => {
                ValueUse::Tested
            }
            ("parenthesized_expression", ..) => match self.parent.parent().map(|around| around.kind()) {
                Some("if_statement" | "while_statement" | "do_statement" | "switch_statement") => ValueUse::Tested,
                _ => ValueUse::Kept,
            },
            ("return_statement" | "array" | "ternary_expression", ..)
            | ("pair" | "variable_declarator", "value", _)
            | ("assignment_expression", "right", _)
            | ("arrow_function", "body", _)
            | (_, "right", "||" | "&&") => ValueUse::Kept,
            _ => ValueUse::Other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn java_is_seen_in_code_but_not_in_comments_strings_or_variables() {
        let uses_java = |text| ParsedScript::parse(text).unwrap().uses_java();
        assert!(uses_java("function f(s) { return java.lang.Integer.parseInt(s); }"));
        assert!(uses_java("importPackage(foo);"));
        assert!(uses_java("var t = new org.joda.time.DateTime();"));
        assert!(!uses_java("// java.lang\nvar s = 'java.util', o = {java: 1}; o.java;"));
        assert!(!uses_java("function f(org) { var net = org.net; return net.price; }"));
        assert!(!uses_java(""));
    }

    #[test]
    fn the_twin_tags_only_what_may_be_returned() {
        let twin = ParsedScript::parse("if (a === 2) return s.length; b = i < s.length ? 7 : n * 3;").unwrap().twin();
        assert_eq!(
            twin.replace(' ', ""),
            "if(pigPlain(pigPlain(a)===pigPlain(2)))returns.pigLength;b=pigPlain(i<s.length)?pigInt(7):n*3;"
        );
    }
}
