//! Jython runs a file, and registers each function that is then bound to a global name.
//! See Pig's class `JythonScriptEngine`.

use std::collections::BTreeMap;
use std::rc::Rc;

use snout_syntax::Code;
use tree_sitter::Node;

use super::{Constants, Language, MAX_DEPTH, Modules, Problem, ScriptFile, ScriptFunction, parameters, python};
use crate::DeclaredOutput;
use crate::tree::{
    child_of_kind, children, commented_children, descendants, field_children, field_text, parse, range_of, text_of,
};

/// Pig defines these before it runs the file. Each sets the attribute of its own name.
const DECORATORS: [&str; 3] = ["outputSchema", "outputSchemaFunction", "schemaFunction"];

/// Built-ins through which a file can bind any name or attribute.
const REFLECTION: [&str; 6] = ["exec", "execfile", "globals", "locals", "setattr", "vars"];

const PLAIN_VALUES: [&str; 10] =
    ["string", "concatenated_string", "integer", "float", "true", "false", "none", "list", "tuple", "dictionary"];

pub(super) fn read(file: &mut ScriptFile, modules: &mut Modules<'_>) {
    read_module(file, &mut Imports { modules, read: BTreeMap::new(), depth: 0 });
    file.functions.retain(|name, _| !name.starts_with("__") && !DECORATORS.contains(&name.as_str()));
}

struct Imports<'a, 'm> {
    modules: &'a mut Modules<'m>,
    /// `None` for a module that is not there, or that is still being read.
    read: BTreeMap<String, Option<Rc<ScriptFile>>>,
    depth: usize,
}

impl Imports<'_, '_> {
    fn module(&mut self, name: &str) -> Option<Rc<ScriptFile>> {
        if !self.read.contains_key(name) && self.depth < MAX_DEPTH {
            self.read.insert(name.to_owned(), None);
            let mut module = ScriptFile::empty((self.modules)(name)?, Language::Jython);
            self.depth += 1;
            read_module(&mut module, self);
            self.depth -= 1;
            self.read.insert(name.to_owned(), Some(Rc::new(module)));
        }
        self.read.get(name)?.clone()
    }
}

fn read_module(file: &mut ScriptFile, imports: &mut Imports<'_, '_>) {
    let text = file.source.text.clone();
    let tree = parse(tree_sitter_python::LANGUAGE, &text);
    let root = tree.root_node();
    let constants = Constants::new(&text);
    let mut walker =
        JythonWalker { file, imports, text: &text, constants, has_own_decorators: false, attributes_read: 0, depth: 0 };
    walker.block(root);

    let mut followed_uses = walker.attributes_read;
    let mut uses = 0;
    file.is_open |= root.has_error();
    file.may_fail |= root.has_error() || !text.is_ascii();
    for node in descendants(root) {
        let word = if node.child_count() == 0 { text_of(node, &text) } else { "" };
        file.is_open |= REFLECTION.contains(&word) && node.kind() != "string_content";
        file.may_fail |= is_badly_indented(node);
        uses += usize::from(DECORATORS.contains(&word));
        followed_uses += usize::from(is_plain_decorator(node, &text));
    }
    // A use of a decorator's name that was not followed may give a schema to any function.
    if uses > followed_uses {
        file.doubt_untyped_functions();
    }
    if let Some((node, phrase)) = python::python_3_syntax(root, &text) {
        let message = format!("Jython runs Python 2, which does not have {phrase}");
        file.problems.push(Problem { code: Code::JythonMismatch, at: range_of(node), message, is_fatal: false });
        file.may_fail = true;
    }
}

/// The grammar accepts an empty block, and a block whose statements do not line up, but Jython does not.
/// See the conformance cases udf-signatures/jython-bad-indentation and udf-signatures/jython-body-without-indentation.
fn is_badly_indented(node: Node<'_>) -> bool {
    let column = match node.kind() {
        "module" => 0,
        "block" if let Some(first) = children(node).first() => first.start_position().column,
        "block" => return true,
        _ => return false,
    };
    children(node).iter().any(|statement| statement.start_position().column != column)
}

fn is_plain_decorator(node: Node<'_>, text: &str) -> bool {
    node.kind() == "decorator" && decorator_call(node, text).is_some()
}

/// The name and the one argument of a decorator that is named like one of Pig's.
fn decorator_call<'t, 'a>(decorator: Node<'t>, text: &'a str) -> Option<(&'a str, Node<'t>)> {
    let call = decorator.named_child(0)?;
    let name = field_text(call, "function", text).filter(|name| DECORATORS.contains(name))?;
    let [argument] = children(call.child_by_field_name("arguments")?)[..] else { return None };
    Some((name, argument))
}

struct JythonWalker<'a, 'i, 'm> {
    file: &'a mut ScriptFile,
    imports: &'a mut Imports<'i, 'm>,
    text: &'a str,
    constants: Constants<'a>,
    /// The file has bound the name of one of Pig's decorators, which then may do anything.
    has_own_decorators: bool,
    /// How many assignments such as `f.outputSchema = ...` have been followed.
    attributes_read: usize,
    /// How many blocks that may not run are open.
    depth: usize,
}

impl<'a> JythonWalker<'a, '_, '_> {
    fn block(&mut self, block: Node<'_>) {
        for (statement, comment) in commented_children(block, self.text) {
            match (python::definition(statement), statement.kind()) {
                (Some(definition), _) => self.define(statement, definition, comment),
                (_, "expression_statement") => {
                    for part in children(statement) {
                        self.expression(part);
                    }
                }
                (_, "import_from_statement") => self.import(statement),
                (_, "import_statement") => {
                    // An import registers nothing, but reading the module tells the caller that the result depends
                    // on it.
                    for name in children(statement) {
                        self.imports.module(text_of(name, self.text));
                    }
                    self.file.may_fail = true;
                }
                (_, "future_import_statement" | "pass_statement") => {}
                (_, "if_statement") if self.is_skipped_by_pig(statement) => {
                    self.branches(statement.children_by_field_name("alternative", &mut statement.walk()).collect());
                }
                (_, "if_statement" | "try_statement" | "for_statement" | "while_statement" | "with_statement") => {
                    self.branches(children(statement));
                }
                _ => self.file.may_fail = true,
            }
        }
    }

    /// Pig runs a registered file under the name `__lib__`.
    /// See the conformance case udf-signatures/jython-skips-the-main-block.
    fn is_skipped_by_pig(&self, statement: Node<'_>) -> bool {
        let condition = field_text(statement, "condition", self.text).unwrap_or_default();
        matches!(condition.replace([' ', '"', '\'', '(', ')'], "").as_str(), "__name__==__main__" | "__name__!=__lib__")
    }

    /// The blocks among the parts of a compound statement, and those of its clauses.
    fn branches(&mut self, parts: Vec<Node<'_>>) {
        self.file.may_fail |= !parts.is_empty();
        if self.depth == MAX_DEPTH {
            self.file.is_open = true;
            return;
        }
        self.depth += 1;
        for part in parts {
            match part.kind() {
                "block" => self.block(part),
                kind if kind.ends_with("_clause") => self.branches(children(part)),
                _ => {}
            }
        }
        self.depth -= 1;
    }

    fn bind(&mut self, name: &str, mut function: ScriptFunction) {
        self.has_own_decorators |= DECORATORS.contains(&name);
        if self.depth > 0 {
            if self.file.functions.get(name).is_some_and(|rival| rival.output != function.output) {
                function.output = DeclaredOutput::Computed;
            }
            // A malformed schema stops Pig only if the block runs.
            function.schema_at = None;
        }
        self.file.functions.insert(name.into(), function);
    }

    fn unbind(&mut self, name: &str) {
        self.file.functions.remove(name);
    }

    fn define(&mut self, statement: Node<'_>, definition: Node<'_>, comment: String) {
        let Some((name, mut function)) = python::function(self.file, definition, comment, self.text) else { return };
        for parameter in field_children(definition, "parameters") {
            if let Some(default) = parameter.child_by_field_name("value") {
                self.file.may_fail |= !is_literal(default);
            }
        }
        let mut decorators = Vec::new();
        for part in children(statement) {
            if part.kind() == "decorator" {
                decorators.push(decorator_call(part, self.text));
            }
        }
        match decorators[..] {
            [] => {}
            [Some((decorator, argument))] if !self.has_own_decorators => {
                let value = self.constants.string(argument);
                self.file.may_fail |= value.is_none();
                match decorator {
                    "outputSchema" => function.declare(value, argument),
                    "outputSchemaFunction" => function.output = DeclaredOutput::Computed,
                    _ => return self.unbind(name),
                }
            }
            _ => (function.output, self.file.may_fail) = (DeclaredOutput::Computed, true),
        }
        self.bind(name, function);
    }

    fn expression(&mut self, expression: Node<'_>) {
        let (Some(target), Some(value)) =
            (expression.child_by_field_name("left"), expression.child_by_field_name("right"))
        else {
            self.file.may_fail |= !is_literal(expression);
            return;
        };
        self.file.may_fail |= !is_literal(value) || target.kind() != "identifier";
        match (expression.kind(), target.kind()) {
            ("assignment", "identifier") => self.assign(target, value),
            ("augmented_assignment", "identifier") => self.constants.assign(text_of(target, self.text), None),
            ("assignment", "attribute") => self.set_attribute(target, value),
            ("assignment", "pattern_list" | "tuple_pattern" | "list_pattern") => self.file.is_open = true,
            _ => {}
        }
    }

    fn assign(&mut self, target: Node<'_>, value: Node<'_>) {
        let name = text_of(target, self.text);
        self.constants.assign(name, (self.depth == 0).then_some(value));
        let function = match value.kind() {
            "lambda" => {
                let parameters = parameters(value.child_by_field_name("parameters"), self.text);
                self.file.function(target, parameters, String::new())
            }
            "identifier" if let Some(same) = self.file.functions.get(text_of(value, self.text)) => same.clone(),
            kind if self.depth == 0 && (PLAIN_VALUES.contains(&kind) || self.constants.string(value).is_some()) => {
                return self.unbind(name);
            }
            kind => {
                self.file.is_open |= kind == "assignment";
                self.file.possible_function(target)
            }
        };
        self.bind(name, function);
    }

    fn set_attribute(&mut self, target: Node<'_>, value: Node<'_>) {
        let object = field_text(target, "object", self.text).unwrap_or_default();
        let Some(function) = self.file.functions.get_mut(object) else { return };
        match field_text(target, "attribute", self.text).unwrap_or_default() {
            "outputSchema" if self.depth == 0 => function.declare(self.constants.string(value), value),
            attribute if DECORATORS.contains(&attribute) => function.output = DeclaredOutput::Computed,
            _ => return,
        }
        self.attributes_read += 1;
    }

    fn import(&mut self, statement: Node<'_>) {
        self.file.may_fail = true;
        let module_name = field_text(statement, "module_name", self.text).unwrap_or_default();
        // These are Java's packages, which hold classes and no Python function.
        if ["java.", "javax.", "org.apache.pig."].iter().any(|package| module_name.starts_with(package)) {
            return;
        }
        let module = self.imports.module(module_name);
        if module.is_none() && module_name == "pig_util" && self.depth == 0 {
            let message = "`pig_util` comes with streaming_python, and Jython defines `outputSchema` itself".to_owned();
            self.file.problems.push(Problem {
                code: Code::JythonMismatch,
                at: range_of(statement),
                message,
                is_fatal: false,
            });
        }
        if child_of_kind(statement, "wildcard_import").is_some() {
            return self.import_all(module.as_deref());
        }
        for imported in statement.children_by_field_name("name", &mut statement.walk()) {
            let original = field_text(imported, "name", self.text).unwrap_or(text_of(imported, self.text));
            let name = imported.child_by_field_name("alias").unwrap_or(imported);
            let function = match &module {
                Some(module) if let Some(known) = module.functions.get(original) => known.clone(),
                _ => self.file.possible_function(name),
            };
            self.bind(text_of(name, self.text), function);
        }
    }

    /// Follows `from module import *`.
    fn import_all(&mut self, module: Option<&ScriptFile>) {
        let Some(module) = module else {
            self.file.is_open = true;
            return;
        };
        self.file.is_open |= module.is_open;
        for (name, function) in &module.functions {
            if !name.starts_with('_') {
                self.bind(name, function.clone());
            }
        }
    }
}

/// Whether evaluating an expression cannot fail.
fn is_literal(expression: Node<'_>) -> bool {
    descendants(expression).all(|node| !node.is_named() || node.is_extra() || is_part_of_literal(node.kind()))
}

fn is_part_of_literal(kind: &str) -> bool {
    PLAIN_VALUES.contains(&kind) || kind.starts_with("string_") || ["pair", "escape_sequence"].contains(&kind)
}
