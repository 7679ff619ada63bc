//! The functions that Pig's script engines register from a file.

mod constants;
mod javascript;
mod jython;
mod python;
mod ruby;
mod streaming_python;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use constants::Constants;
use snout_data::{Name, Type};
use snout_syntax::ast::TypeKind;
use snout_syntax::{Code, TextRange};
use tree_sitter::Node;

use crate::DeclaredOutput;
use crate::tree::{range_of, text_of};

/// Blocks and imports are followed this deep. A file that goes deeper may define anything.
const MAX_DEPTH: usize = 32;

const UNTYPED: DeclaredOutput = DeclaredOutput::Type(Type::Bytearray);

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
    /// The language after USING in a REGISTER, which gives the language's name or its engine's class.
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
pub struct ScriptSource {
    pub path: Arc<Path>,
    pub text: Arc<str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptFile {
    pub source: ScriptSource,
    pub language: Language,
    pub functions: BTreeMap<Name, ScriptFunction>,
    /// The file may also define unseen functions.
    pub is_open: bool,
    /// The file does more than define functions and constants, so only running it shows whether Pig can load it.
    pub may_fail: bool,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptFunction {
    pub parameters: Vec<String>,
    /// Plain text.
    pub documentation: String,
    pub output: DeclaredOutput,
    /// False for a name whose value may or may not be a function.
    pub is_certain: bool,
    /// The file that defines it, which may be one that the registered file imports.
    pub source: ScriptSource,
    /// Where its name is written.
    pub at: TextRange,
    /// Where its schema is written.
    pub schema_at: Option<TextRange>,
}

/// A mistake in a registered file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub code: Code,
    pub at: TextRange,
    pub message: String,
    /// Pig is certain to refuse the REGISTER.
    pub is_fatal: bool,
}

/// Returns the source of a Python module by its dotted name.
type Modules<'a> = dyn FnMut(&str) -> Option<ScriptSource> + 'a;

impl ScriptFile {
    pub fn read(source: ScriptSource, language: Language, modules: &mut Modules<'_>) -> ScriptFile {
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

    fn empty(source: ScriptSource, language: Language) -> ScriptFile {
        let (functions, problems) = Default::default();
        ScriptFile { source, language, functions, is_open: false, may_fail: false, problems }
    }

    fn check_schemas(&mut self) {
        for (name, function) in &self.functions {
            if let (DeclaredOutput::Written(schema), Some(at)) = (&function.output, function.schema_at)
                && function.source.path == self.source.path
                && let Some(mistake) = mistake_in(schema)
            {
                // The other engines read a schema only where the function is called.
                // See the conformance case udf-signatures/streaming-python-uncalled-bad-schema.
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
        ScriptFunction {
            output: DeclaredOutput::Computed,
            is_certain: false,
            ..self.function(name, Vec::new(), String::new())
        }
    }

    /// Call this when the file has code that was not followed, which may give a schema to any function that has none.
    fn doubt_untyped_functions(&mut self) {
        for function in self.functions.values_mut().filter(|function| function.output == UNTYPED) {
            function.output = DeclaredOutput::Computed;
        }
    }
}

impl ScriptFunction {
    /// Sets the schema that is written at a node. `None` means that only running the file gives the node's value.
    fn declare(&mut self, schema: Option<String>, at: Node<'_>) {
        self.output = match schema {
            Some(schema) => DeclaredOutput::Written(schema.into()),
            None => DeclaredOutput::Computed,
        };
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
        for field in fields {
            if let Some(name) = &field.name
                && !seen.insert(&name.text)
            {
                return Some(format!("it has two fields named `{}`", name.text));
            }
            let Some(ty) = &field.ty else { continue };
            match &ty.kind {
                TypeKind::Tuple(inner) => pending.push(inner),
                TypeKind::Bag(Some(inner)) | TypeKind::Map(Some(inner)) => pending.push(std::slice::from_ref(inner)),
                _ => {}
            }
        }
    }
    None
}

/// The parameters in a list, as they are written.
fn parameters(list: Option<Node<'_>>, text: &str) -> Vec<String> {
    let nodes = list.map(crate::tree::children).unwrap_or_default();
    nodes.into_iter().map(|node| text_of(node, text).split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}
