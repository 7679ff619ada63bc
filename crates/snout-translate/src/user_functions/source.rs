//! The syntax tree of a Python file.

use tree_sitter::{Node, Parser, Tree};

pub(crate) struct Source<'a> {
    pub text: &'a str,
    tree: Tree,
}

impl<'a> Source<'a> {
    pub(crate) fn parse(text: &'a str) -> Source<'a> {
        let mut parser = Parser::new();
        let grammar = tree_sitter_python::LANGUAGE.into();
        parser.set_language(&grammar).expect("the grammar is built for this version of tree-sitter");
        Source { text, tree: parser.parse(text, None).expect("nothing cancels the parser") }
    }

    pub(super) fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub(super) fn of(&self, node: Node<'_>) -> &'a str {
        &self.text[node.byte_range()]
    }

    /// The text of one of a node's fields, which is empty if the node lacks it.
    pub(super) fn field(&self, node: Node<'_>, field: &str) -> &'a str {
        node.child_by_field_name(field).map_or("", |child| self.of(child))
    }

    /// The last name in what a call calls, such as `join` in `','.join(words)`.
    pub(super) fn called(&self, call: Node<'_>) -> &'a str {
        match call.child_by_field_name("function") {
            Some(function) if function.kind() == "attribute" => self.field(function, "attribute"),
            Some(function) => self.of(function),
            None => "",
        }
    }

    /// The dotted names of the modules that the file imports.
    pub(crate) fn imports(&self) -> Vec<&'a str> {
        let mut names = Vec::new();
        for node in descendants(self.root()) {
            match node.kind() {
                "import_from_statement" => names.push(self.field(node, "module_name")),
                "import_statement" => {
                    for name in children(node) {
                        names.push(self.of(name.child_by_field_name("name").unwrap_or(name)));
                    }
                }
                _ => {}
            }
        }
        names
    }

    /// The last `def` of a name outside any function or class.
    pub(super) fn definition(&self, name: &str) -> Option<Node<'_>> {
        let statements = children(self.root()).into_iter().map(|it| it.child_by_field_name("definition").unwrap_or(it));
        statements.rev().find(|it| it.kind() == "function_definition" && self.field(*it, "name") == name)
    }

    /// The names of a function's parameters, up to the first that takes several arguments.
    pub(super) fn parameters(&self, definition: Node<'_>) -> Vec<&'a str> {
        let mut names = Vec::new();
        for parameter in field_children(definition, "parameters") {
            match parameter.kind() {
                "identifier" => names.push(self.of(parameter)),
                "default_parameter" => names.push(self.field(parameter, "name")),
                _ => break,
            }
        }
        names
    }

    /// Whether the name is bound outside any function, or may come from an import of `*`.
    pub(super) fn binds(&self, name: &str) -> bool {
        descendants(self.root()).any(|node| match node.kind() {
            "wildcard_import" => true,
            "function_definition" | "class_definition" => self.field(node, "name") == name,
            "assignment" => self.field(node, "left") == name && node.start_position().column == 0,
            "import_from_statement" => descendants(node).any(|part| self.of(part) == name),
            _ => false,
        })
    }
}

/// The named children that are not comments.
pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

pub(super) fn field_children<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.child_by_field_name(field).map(children).unwrap_or_default()
}

/// A node and all below it, in the order of the text.
pub(super) fn descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut waiting = vec![node];
    std::iter::from_fn(move || {
        let next = waiting.pop()?;
        waiting.extend(next.children(&mut next.walk()).collect::<Vec<_>>().into_iter().rev());
        Some(next)
    })
}
