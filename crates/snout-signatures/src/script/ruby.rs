//! JRuby runs a file, and registers each method of a `PigUdf`, each `evalfunc` block, and each aggregate class.
//! See Pig's class `JrubyScriptEngine` and its pigudf.rb.

use snout_data::Type;
use tree_sitter::Node;

use super::{Constants, MAX_DEPTH, ScriptFile, ScriptFunction, UNTYPED, parameters};
use crate::DeclaredOutput;
use crate::tree::{commented_children, field_children, field_text, parse, text_of};

pub(super) fn read(file: &mut ScriptFile) {
    let text = file.source.text.clone();
    let tree = parse(tree_sitter_ruby::LANGUAGE, &text);
    file.is_open = tree.root_node().has_error();
    let constants = Constants::new(&text);
    let mut walker = RubyWalker { file, text: &text, constants, udf_classes: vec!["PigUdf"] };
    walker.top_level(tree.root_node(), 0);
    file.may_fail |= file.is_open;
}

struct RubyWalker<'a> {
    file: &'a mut ScriptFile,
    text: &'a str,
    constants: Constants<'a>,
    /// The classes whose methods are functions.
    udf_classes: Vec<&'a str>,
}

/// A declared output, and the node that spells it.
type Declared<'t> = (DeclaredOutput, Option<Node<'t>>);

impl<'a> RubyWalker<'a> {
    fn top_level(&mut self, scope: Node<'_>, depth: usize) {
        for (statement, comment) in commented_children(scope, self.text) {
            match statement.kind() {
                "class" => self.class(statement, comment, depth),
                "module" if depth < MAX_DEPTH => {
                    if let Some(body) = statement.child_by_field_name("body") {
                        self.top_level(body, depth + 1);
                    }
                }
                "assignment" => self.assign(statement, comment),
                "method" | "singleton_method" => {}
                _ => self.other(statement),
            }
        }
    }

    /// A statement that is not followed may define unseen functions. So may a `require` of anything but `pigudf`.
    fn other(&mut self, statement: Node<'_>) {
        let (method, arguments) = self.call(statement);
        let library = arguments.first().and_then(|argument| self.constants.string(*argument));
        self.file.is_open |= !(method == "require" && matches!(library.as_deref(), Some("pigudf" | "pigudf.rb")));
    }

    /// The method that a statement calls, and its arguments. A call without any is a bare name.
    fn call<'t>(&self, statement: Node<'t>) -> (&'a str, Vec<Node<'t>>) {
        let bare = if statement.kind() == "identifier" { text_of(statement, self.text) } else { "" };
        let arguments = field_children(statement, "arguments");
        (field_text(statement, "method", self.text).unwrap_or(bare), arguments)
    }

    fn assign(&mut self, statement: Node<'_>, comment: String) {
        let Some((name, value)) = statement.child_by_field_name("left").zip(statement.child_by_field_name("right"))
        else {
            return;
        };
        self.constants.assign(text_of(name, self.text), Some(value));
        let (method, arguments) = self.call(value);
        let declared = match (field_text(value, "receiver", self.text), method, &arguments[..]) {
            (Some("PigUdf"), "evalfunc", [schema]) => self.schema(*schema),
            (Some("PigUdf"), "filterfunc", []) => (DeclaredOutput::Type(Type::Boolean), None),
            _ => {
                self.file.may_fail |= !["string", "integer", "float"].contains(&value.kind());
                return;
            }
        };
        let list = value.child_by_field_name("block").and_then(|block| block.child_by_field_name("parameters"));
        self.define(name, self.file.function(name, parameters(list, self.text), comment), declared);
    }

    fn define(&mut self, name: Node<'_>, mut function: ScriptFunction, (output, at): Declared<'_>) {
        (function.output, function.schema_at) = (output, at.map(crate::tree::range_of));
        self.file.functions.insert(text_of(name, self.text).into(), function);
    }

    fn schema<'t>(&self, value: Node<'t>) -> Declared<'t> {
        let simple = text_of(value, self.text).strip_prefix("Schema.");
        let output = match self.constants.string(value) {
            // Pig completes a bare `bag`, `map` or `tuple` in Ruby's schemas.
            Some(text) if text.split(',').any(ends_with_bare_collection) => DeclaredOutput::Computed,
            Some(text) => DeclaredOutput::Written(text.into()),
            None => Type::SIMPLE
                .into_iter()
                .find(|ty| Some(ty.keyword()) == simple)
                .map_or(DeclaredOutput::Computed, DeclaredOutput::Type),
        };
        (output, Some(value))
    }

    fn class(&mut self, class: Node<'_>, comment: String, depth: usize) {
        let Some(name) = class.child_by_field_name("name") else { return };
        let base = class.child_by_field_name("superclass").and_then(|clause| clause.named_child(0));
        let base = base.map(|base| text_of(base, self.text));
        // The grammar puts a comment above the first statement outside the body.
        let mut outside = commented_children(class, self.text).into_iter();
        let mut body = Vec::new();
        if let Some((node, first_comment)) = outside.find(|(node, _)| node.kind() == "body_statement") {
            body = commented_children(node, self.text);
            if let Some((_, comment)) = body.first_mut() {
                *comment = first_comment;
            }
        }
        let own_name = text_of(name, self.text);
        match base {
            Some("AlgebraicPigUdf" | "AccumulatorPigUdf") if depth == 0 => self.aggregate(name, comment, &body),
            _ if self.udf_classes.contains(&base.unwrap_or(own_name)) => {
                self.udf_classes.push(own_name);
                self.methods(body);
            }
            Some(_) => self.file.is_open = true,
            None => self.file.may_fail = true,
        }
    }

    fn aggregate(&mut self, name: Node<'_>, comment: String, body: &[(Node<'_>, String)]) {
        // Pig checks at REGISTER that the class has all its methods.
        self.file.may_fail = true;
        let mut declared = (UNTYPED, None);
        for (statement, _) in body.iter().filter(|(statement, _)| statement.kind() != "method") {
            match self.call(*statement) {
                ("output_schema" | "outputSchema", arguments) if arguments.len() == 1 => {
                    declared = self.schema(arguments[0]);
                }
                ("output_schema" | "outputSchema", _) => declared = (DeclaredOutput::Computed, None),
                _ if statement.kind() == "singleton_method" => declared = (DeclaredOutput::Computed, None),
                _ => {}
            }
        }
        self.define(name, self.file.function(name, vec!["rows".to_owned()], comment), declared);
    }

    /// A schema that does not name a method applies to the next method that is defined.
    fn methods(&mut self, body: Vec<(Node<'_>, String)>) {
        let mut pending: Option<(Declared<'_>, String)> = None;
        for (statement, comment) in body {
            if let ("method", Some(name)) = (statement.kind(), statement.child_by_field_name("name")) {
                let (declared, above) = pending.take().unwrap_or(((UNTYPED, None), String::new()));
                let parameters = parameters(statement.child_by_field_name("parameters"), self.text);
                let comment = if comment.is_empty() { above } else { comment };
                self.define(name, self.file.function(name, parameters, comment), declared);
                continue;
            }
            match self.call(statement) {
                ("output_schema" | "outputSchema", arguments) => match arguments[..] {
                    [schema] => pending = Some((self.schema(schema), comment)),
                    [method, schema] if schema.kind() == "string" => self.redeclare(method, self.schema(schema)),
                    [method, ..] => self.redeclare(method, (DeclaredOutput::Computed, None)),
                    [] => self.file.may_fail = true,
                },
                (
                    name @ ("output_schema_function" | "outputSchemaFunction" | "filter_func" | "filterFunc"),
                    arguments,
                ) => match arguments.len() > usize::from(name.starts_with("output")) {
                    true => self.redeclare(arguments[0], (DeclaredOutput::Computed, None)),
                    false => pending = Some(((DeclaredOutput::Computed, None), comment)),
                },
                ("private" | "protected" | "public", arguments) if arguments.is_empty() => {}
                _ if statement.kind() == "assignment" => self.assign(statement, comment),
                _ if statement.kind() == "singleton_method" => {}
                _ => self.other(statement),
            }
        }
    }

    /// Gives a schema to the method that a symbol or string names.
    fn redeclare(&mut self, method: Node<'_>, (output, at): Declared<'_>) {
        match self.file.functions.get_mut(text_of(method, self.text).trim_matches([':', '\'', '"'])) {
            Some(function) => (function.output, function.schema_at) = (output, at.map(crate::tree::range_of)),
            None => self.file.is_open = true,
        }
    }
}

fn ends_with_bare_collection(field: &str) -> bool {
    let field = field.trim_end().to_ascii_lowercase();
    ["bag", "map", "tuple"].iter().any(|keyword| field.ends_with(keyword))
}
