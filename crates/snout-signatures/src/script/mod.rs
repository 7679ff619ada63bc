//! The functions that Pig's script engines register from a file.

mod javascript;
mod jython;
mod python;
mod ruby;
mod streaming_python;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use snout_data::{Name, Type};
use snout_syntax::ast::TypeKind;
use snout_syntax::{Code, TextRange};
use tree_sitter::Node;

use crate::Output;
use crate::tree::{range_of, text_of};

/// Blocks and imports are followed this deep. A file that goes deeper may define anything.
const MAX_DEPTH: usize = 32;

const UNTYPED: Output = Output::Type(Type::Bytearray);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Jython,
    StreamingPython,
    JavaScript,
    Ruby,
    /// Groovy, or an engine of the user's own. We cannot read its files.
    Other,
}

impl Language {
    /// From what follows USING in a REGISTER: a language's name, or its engine's class.
    pub fn named(name: &str) -> Language {
        match name.strip_prefix("org.apache.pig.scripting.").unwrap_or(name) {
            "jython" | "jython.JythonScriptEngine" => Language::Jython,
            "streaming_python" | "streaming.python.PythonScriptEngine" => Language::StreamingPython,
            "javascript" | "js.JsScriptEngine" => Language::JavaScript,
            "jruby" | "jruby.JrubyScriptEngine" => Language::Ruby,
            _ => Language::Other,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub path: Arc<Path>,
    pub text: Arc<str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptFile {
    pub source: Source,
    pub language: Language,
    pub functions: BTreeMap<Name, ScriptFunction>,
    /// It may define functions that we cannot list.
    pub is_open: bool,
    /// Loading it does more than define functions and constants, and so only loading it shows that Pig can.
    pub may_fail: bool,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptFunction {
    pub parameters: Vec<String>,
    /// Plain text.
    pub documentation: String,
    pub output: Output,
    /// False for a name whose value may or may not be a function.
    pub is_certain: bool,
    /// The file that defines it, which may be one that the registered file imports.
    pub source: Source,
    /// Where its name is written.
    pub at: TextRange,
    /// Where its schema is written.
    pub schema_at: Option<TextRange>,
}

/// Something in a registered file that Pig will stumble over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub code: Code,
    pub at: TextRange,
    pub message: String,
    /// Pig is certain to refuse the REGISTER.
    pub is_fatal: bool,
}

/// Gives the source of a Python module by its dotted name.
type Modules<'a> = dyn FnMut(&str) -> Option<Source> + 'a;

impl ScriptFile {
    pub fn read(source: Source, language: Language, modules: &mut Modules<'_>) -> ScriptFile {
        let mut file = ScriptFile::empty(source, language);
        match language {
            Language::Jython => jython::read(&mut file, modules),
            Language::StreamingPython => streaming_python::read(&mut file),
            Language::JavaScript => javascript::read(&mut file),
            Language::Ruby => ruby::read(&mut file),
            Language::Other => (file.is_open, file.may_fail) = (true, true),
        }
        file.check_schemas();
        file
    }

    fn empty(source: Source, language: Language) -> ScriptFile {
        let (functions, problems) = Default::default();
        ScriptFile { source, language, functions, is_open: false, may_fail: false, problems }
    }

    fn check_schemas(&mut self) {
        for (name, function) in &self.functions {
            if let (Output::Written(schema), Some(at)) = (&function.output, function.schema_at)
                && function.source.path == self.source.path
                && let Some(mistake) = mistake_in(schema)
            {
                // The other engines read a schema only where the function is called.
                let is_fatal = self.language == Language::Jython && function.is_certain;
                let message = format!("the schema of `{name}` is malformed: {mistake}");
                self.problems.push(Problem { code: Code::BadSchema, at, message, is_fatal });
            }
        }
        self.problems.sort_by_key(|problem| problem.at.start());
    }

    /// A function without a schema, named by a node.
    fn function(&self, name: Node<'_>, parameters: Vec<String>, documentation: String) -> ScriptFunction {
        let (source, at) = (self.source.clone(), range_of(name));
        ScriptFunction { parameters, documentation, output: UNTYPED, is_certain: true, source, at, schema_at: None }
    }

    /// A name whose value only running the file can tell.
    fn possible_function(&self, name: Node<'_>) -> ScriptFunction {
        ScriptFunction { output: Output::Computed, is_certain: false, ..self.function(name, Vec::new(), String::new()) }
    }

    /// Something that we do not follow may give a schema to any function that has none.
    fn doubt_untyped_functions(&mut self) {
        for function in self.functions.values_mut().filter(|function| function.output == UNTYPED) {
            function.output = Output::Computed;
        }
    }
}

impl ScriptFunction {
    /// Gives it the schema that a node spells, if we can tell the node's value.
    fn declare(&mut self, schema: Option<String>, at: Node<'_>) {
        self.output = schema.map_or(Output::Computed, |schema| Output::Written(schema.into()));
        self.schema_at = Some(range_of(at));
    }
}

fn mistake_in(schema: &str) -> Option<String> {
    let fields = match snout_syntax::parse_schema(schema) {
        Ok(fields) => fields,
        Err(mistake) => return Some(mistake.message),
    };
    let mut pending = vec![&fields[..]];
    while let Some(fields) = pending.pop() {
        let mut seen = BTreeSet::new();
        if let Some(twice) = fields.iter().filter_map(|field| field.name.as_ref()).find(|name| !seen.insert(&name.text))
        {
            return Some(format!("it has two fields named `{}`", twice.text));
        }
        pending.extend(fields.iter().filter_map(|field| match &field.ty.as_ref()?.kind {
            TypeKind::Tuple(inner) => Some(&inner[..]),
            TypeKind::Bag(inner) | TypeKind::Map(inner) => inner.as_deref().map(std::slice::from_ref),
            _ => None,
        }));
    }
    None
}

/// The parameters in a list, as they are written.
fn parameters(list: Option<Node<'_>>, text: &str) -> Vec<String> {
    let nodes = list.map(crate::tree::children).unwrap_or_default();
    nodes.into_iter().map(|node| text_of(node, text).split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

/// The strings that a file's top-level names stand for. A name that is given a second value stands for none.
#[derive(Default)]
struct Constants<'a> {
    text: &'a str,
    values: BTreeMap<&'a str, Option<String>>,
    /// The bytes that have been copied from one constant into another string.
    copied: Cell<usize>,
}

impl<'a> Constants<'a> {
    /// Doubling a constant line after line, or copying a long one, would fill the memory.
    const MAX_COPIED: usize = 4 << 20;

    fn assign(&mut self, name: &'a str, value: Option<Node<'_>>) {
        let value = value.filter(|_| !self.values.contains_key(name)).and_then(|value| self.string(value));
        self.values.insert(name, value);
    }

    /// The value of an expression made of plain strings, constants and `+`. The three grammars agree on these.
    fn string(&self, expression: Node<'_>) -> Option<String> {
        let (mut value, mut pending) = (String::new(), vec![expression]);
        while let Some(node) = pending.pop() {
            let text = text_of(node, self.text);
            match node.kind() {
                "string_content" | "string_fragment" if !text.contains('\\') => value.push_str(text),
                "string_start" | "string_end" => {}
                "identifier" | "constant" => {
                    let constant = self.values.get(text)?.as_ref()?;
                    self.copied.set(Some(self.copied.get() + constant.len()).filter(|&all| all <= Self::MAX_COPIED)?);
                    value.push_str(constant);
                }
                "binary_operator" | "binary_expression" | "binary"
                    if crate::tree::field_text(node, "operator", self.text) != Some("+") =>
                {
                    return None;
                }
                "binary_operator"
                | "binary_expression"
                | "binary"
                | "string"
                | "concatenated_string"
                | "chained_string"
                | "parenthesized_expression" => {
                    pending.extend(crate::tree::children(node).into_iter().rev());
                }
                _ => return None,
            }
        }
        Some(value)
    }
}
