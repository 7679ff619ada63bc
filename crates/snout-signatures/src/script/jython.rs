//! Jython runs a file, and registers each function that is then bound to a global name.

use snout_syntax::Code;
use std::collections::BTreeMap;
use std::rc::Rc;

use tree_sitter::Node;

use super::{Constants, Language, MAX_DEPTH, Modules, Problem, ScriptFile, ScriptFunction, parameters, python};
use crate::Output;
use crate::tree::{children, commented_children, descendants, field_text, parse, range_of, text_of};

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
    let constants = Constants { text: &text, ..Constants::default() };
    let mut reader =
        Reader { file, imports, text: &text, constants, has_own_decorators: false, attributes_read: 0, depth: 0 };
    reader.block(root);
    let attributes_read = reader.attributes_read;

    let mentions = |words: &[&str], node: Node<'_>| node.child_count() == 0 && words.contains(&text_of(node, &text));
    let binds_unseen = |node| mentions(&REFLECTION, node) && node.kind() != "string_content";
    file.is_open |= root.has_error() || descendants(root).any(binds_unseen);
    file.may_fail |= root.has_error() || !text.is_ascii() || descendants(root).any(is_badly_indented);
    // Any use of these names that we have not followed may give a schema to any function.
    let uses = descendants(root).filter(|node| mentions(&DECORATORS, *node)).count();
    let plain_uses = descendants(root).filter(|node| is_plain_decorator(*node, &text)).count();
    if uses > plain_uses + attributes_read {
        file.doubt_untyped_functions();
    }
    if let Some((node, phrase)) = python::python_3_syntax(root, &text) {
        let message = format!("Jython runs Python 2, which does not have {phrase}");
        file.problems.push(Problem { code: Code::JythonMismatch, at: range_of(node), message, is_fatal: false });
        file.may_fail = true;
    }
}

/// The grammar lets pass an empty block, and one whose statements do not line up.
fn is_badly_indented(node: Node<'_>) -> bool {
    let columns = || children(node).into_iter().map(|statement| statement.start_position().column);
    match node.kind() {
        "block" => columns().min().is_none_or(|least| columns().any(|column| column != least)),
        "module" => columns().any(|column| column != 0),
        _ => false,
    }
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

struct Reader<'a, 'i, 'm> {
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

impl<'a> Reader<'a, '_, '_> {
    fn block(&mut self, block: Node<'_>) {
        for (statement, comment) in commented_children(block, self.text) {
            match (python::definition(statement), statement.kind()) {
                (Some(definition), _) => self.define(statement, definition, comment),
                (_, "expression_statement") => children(statement).into_iter().for_each(|part| self.expression(part)),
                (_, "import_from_statement") => self.import(statement),
                (_, "import_statement") => {
                    // It registers nothing, but the caller learns which files the result depends on.
                    children(statement).iter().for_each(|name| _ = self.imports.module(text_of(*name, self.text)));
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
    fn is_skipped_by_pig(&self, statement: Node<'_>) -> bool {
        let condition = field_text(statement, "condition", self.text).unwrap_or_default();
        matches!(condition.replace([' ', '"', '\'', '(', ')'], "").as_str(), "__name__==__main__" | "__name__!=__lib__")
    }

    /// The blocks among the parts of a compound statement, and those of its clauses.
    fn branches(&mut self, parts: Vec<Node<'_>>) {
        self.file.may_fail |= !parts.is_empty();
        if self.depth == MAX_DEPTH {
            return self.file.is_open = true;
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
                function.output = Output::Computed;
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
        let defaults = definition.child_by_field_name("parameters").map(children).unwrap_or_default();
        self.file.may_fail |=
            defaults.iter().filter_map(|one| one.child_by_field_name("value")).any(|v| !is_literal(v));
        let decorators: Vec<_> = children(statement).into_iter().filter(|part| part.kind() == "decorator").collect();
        match decorators.iter().map(|decorator| decorator_call(*decorator, self.text)).collect::<Vec<_>>()[..] {
            [] => {}
            [Some((decorator, argument))] if !self.has_own_decorators => {
                let value = self.constants.string(argument);
                self.file.may_fail |= value.is_none();
                match decorator {
                    "outputSchema" => function.declare(value, argument),
                    "outputSchemaFunction" => function.output = Output::Computed,
                    _ => return self.unbind(name),
                }
            }
            _ => (function.output, self.file.may_fail) = (Output::Computed, true),
        }
        self.bind(name, function);
    }

    fn expression(&mut self, expression: Node<'_>) {
        let (Some(target), Some(value)) =
            (expression.child_by_field_name("left"), expression.child_by_field_name("right"))
        else {
            return self.file.may_fail |= !is_literal(expression);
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
        self.constants.assign(name, Some(value).filter(|_| self.depth == 0));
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
            attribute if DECORATORS.contains(&attribute) => function.output = Output::Computed,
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
        if children(statement).iter().any(|part| part.kind() == "wildcard_import") {
            self.file.is_open |= module.as_ref().is_none_or(|module| module.is_open);
            let public = module.iter().flat_map(|module| &module.functions).filter(|(name, _)| !name.starts_with('_'));
            return public.for_each(|(name, function)| self.bind(name, function.clone()));
        }
        for imported in statement.children_by_field_name("name", &mut statement.walk()) {
            let original = field_text(imported, "name", self.text).unwrap_or(text_of(imported, self.text));
            let name = imported.child_by_field_name("alias").unwrap_or(imported);
            let known = module.as_ref().and_then(|module| module.functions.get(original)).cloned();
            self.bind(text_of(name, self.text), known.unwrap_or_else(|| self.file.possible_function(name)));
        }
    }
}

/// Whether evaluating an expression cannot fail.
fn is_literal(expression: Node<'_>) -> bool {
    let is_plain = |kind: &str| {
        PLAIN_VALUES.contains(&kind) || kind.starts_with("string_") || ["pair", "escape_sequence"].contains(&kind)
    };
    descendants(expression).all(|node| !node.is_named() || node.is_extra() || is_plain(node.kind()))
}
