//! `streaming_python` does not run a file to register it. It pairs each line that looks like an `outputSchema`
//! decorator with the next line that looks like a `def`, even in a comment or a class.
//! See Pig's class `PythonScriptEngine`, and the conformance case
//! udf-signatures/streaming-python-decorator-in-a-comment.

use std::collections::BTreeMap;

use snout_syntax::Code;

use super::{Problem, ScriptFile, ScriptFunction, python};
use crate::DeclaredOutput;
use crate::tree::{commented_children, parse, range};

pub(super) fn read(file: &mut ScriptFile) {
    let text = file.source.text.clone();
    let tree = parse(tree_sitter_python::LANGUAGE, &text);
    let mut defined = BTreeMap::new();
    for (statement, comment) in commented_children(tree.root_node(), &text) {
        if let Some(definition) = python::definition(statement) {
            defined.extend(python::function(file, definition, comment, &text));
        }
    }

    let (mut start, mut schema) = (0, None);
    for line in text.split_inclusive(['\n', '\r']) {
        let at = |part: &std::ops::Range<usize>| range(start + part.start, start + part.end);
        if is_decorator(line) {
            schema = quoted_part(line).map(|part| (line[part.clone()].trim(), at(&part)));
            if schema.is_none() {
                let message = "streaming_python needs `outputSchema('...')` whole on this line".to_owned();
                let at = at(&(0..line.trim_end().len()));
                file.problems.push(Problem { code: Code::BadSchema, at, message, is_fatal: true });
            }
        } else if let Some(name) = defined_name(line)
            && let Some((schema, schema_at)) = schema.take()
        {
            let (parameters, documentation) = match defined.get(&line[name.clone()]) {
                Some(known) => (known.parameters.clone(), known.documentation.clone()),
                None => Default::default(),
            };
            let function = ScriptFunction {
                parameters,
                documentation,
                output: DeclaredOutput::Written(schema.into()),
                is_certain: true,
                source: file.source.clone(),
                at: at(&name),
                schema_at: Some(schema_at),
            };
            file.functions.insert(line[name].into(), function);
        }
        start += line.len();
    }
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn is_decorator(line: &str) -> bool {
    line.find(is_word).is_some_and(|first| first > 0 && line[first..].starts_with("outputSchema"))
}

/// The text between the outermost parentheses, without its first and last character, which Pig assumes to be quotes.
fn quoted_part(line: &str) -> Option<std::ops::Range<usize>> {
    let start = line.find('(').map_or(0, |open| open + 1);
    let mut inside = line.get(start..line.rfind(')')?)?.chars();
    let (first, _) = (inside.next()?, inside.next_back()?);
    let start = start + first.len_utf8();
    Some(start..start + inside.as_str().len())
}

fn defined_name(line: &str) -> Option<std::ops::Range<usize>> {
    let rest = line.trim_start().strip_prefix("def ")?.trim_start();
    let name = rest[..rest.find('(')?].trim_end();
    let start = line.len() - rest.len();
    name.starts_with(is_word).then_some(start..start + name.len())
}
