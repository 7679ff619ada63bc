//! Rhino runs a file, and registers each global function. A schema is the function's `outputSchema` property.
//! See Pig's classes `JsScriptEngine` and `JsFunction`.

use tree_sitter::Node;

use super::{Constants, ScriptFile, parameters};
use crate::DeclaredOutput;
use crate::tree::{children, commented_children, descendants, field_text, parse, text_of};

const PLAIN_VALUES: [&str; 8] = ["string", "number", "true", "false", "null", "regex", "array", "object"];

pub(super) fn read(file: &mut ScriptFile) {
    let text = file.source.text.clone();
    let tree = parse(tree_sitter_javascript::LANGUAGE, &text);
    let root = tree.root_node();
    let constants = Constants::new(&text);
    let mut walker = JavaScriptWalker { file, text: &text, constants, schemas_read: 0 };
    // Declarations are hoisted, so a schema may be set above its function.
    let (declarations, others): (Vec<_>, Vec<_>) =
        commented_children(root, &text).into_iter().partition(|(node, _)| node.kind() == "function_declaration");
    for (declaration, comment) in declarations {
        if let Some(name) = declaration.child_by_field_name("name") {
            walker.define(name, declaration, &comment);
        }
    }
    for (statement, comment) in others {
        walker.statement(statement, &comment);
    }

    // A use of the property that was not followed may change any function's schema.
    let is_mention = |node: &Node<'_>| node.child_count() == 0 && text_of(*node, &text) == "outputSchema";
    if descendants(root).filter(is_mention).count() > walker.schemas_read {
        for function in file.functions.values_mut() {
            function.output = DeclaredOutput::Computed;
        }
    }
    file.is_open |= root.has_error();
    // The grammar accepts modern syntax that Rhino lacks.
    file.may_fail = true;
}

struct JavaScriptWalker<'a> {
    file: &'a mut ScriptFile,
    text: &'a str,
    constants: Constants<'a>,
    schemas_read: usize,
}

impl JavaScriptWalker<'_> {
    fn define(&mut self, name: Node<'_>, function: Node<'_>, comment: &str) {
        let parameters = match field_text(function, "parameter", self.text) {
            Some(only) => vec![only.to_owned()],
            None => parameters(function.child_by_field_name("parameters"), self.text),
        };
        let function = self.file.function(name, parameters, comment.to_owned());
        self.file.functions.insert(text_of(name, self.text).into(), function);
    }

    fn statement(&mut self, statement: Node<'_>, comment: &str) {
        if !["variable_declaration", "lexical_declaration", "expression_statement"].contains(&statement.kind()) {
            self.file.is_open |= !["empty_statement", "hash_bang_line"].contains(&statement.kind());
            return;
        }
        for part in children(statement) {
            let field = |name| part.child_by_field_name(name);
            let callee = field_text(part, "function", self.text);
            match (part.kind(), field("name").or(field("left")), field("value").or(field("right"))) {
                ("variable_declarator" | "assignment_expression", Some(target), Some(value)) => {
                    self.assign(target, value, comment);
                }
                ("variable_declarator" | "string", ..) => {}
                _ if matches!(callee, Some("importPackage" | "print" | "println")) => {}
                _ => self.file.is_open = true,
            }
        }
    }

    fn assign(&mut self, target: Node<'_>, value: Node<'_>, comment: &str) {
        if target.kind() != "identifier" {
            return self.set_property(target, value, comment);
        }
        let name = text_of(target, self.text);
        self.constants.assign(name, Some(value));
        match value.kind() {
            "function_expression" | "arrow_function" => self.define(target, value, comment),
            kind if PLAIN_VALUES.contains(&kind) || self.constants.string(value).is_some() => {
                self.file.functions.remove(name);
            }
            kind => {
                self.file.is_open |= kind == "assignment_expression";
                self.file.functions.insert(name.into(), self.file.possible_function(target));
            }
        }
    }

    fn set_property(&mut self, target: Node<'_>, value: Node<'_>, comment: &str) {
        let object = field_text(target, "object", self.text);
        self.file.is_open |= matches!(object, None | Some("this"));
        if let Some(name) = object
            && let Some(function) = self.file.functions.get_mut(name)
            && field_text(target, "property", self.text) == Some("outputSchema")
        {
            self.schemas_read += 1;
            function.declare(self.constants.string(value), value);
            if function.documentation.is_empty() {
                comment.clone_into(&mut function.documentation);
            }
        }
    }
}
