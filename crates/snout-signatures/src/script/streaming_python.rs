//! `streaming_python` does not run a file to register it. It pairs each line that looks like an `outputSchema`
//! decorator with the next line that looks like a `def`, even in a comment or a class.

use snout_syntax::Code;
use std::collections::BTreeMap;

use super::{Problem, ScriptFile, ScriptFunction, python};
use crate::Output;
use crate::tree::{commented_children, parse, range};

pub(super) fn read(file: &mut ScriptFile) {
    let text = file.source.text.clone();
    let tree = parse(tree_sitter_python::LANGUAGE, &text);
    let statements = commented_children(tree.root_node(), &text).into_iter();
    let defined: BTreeMap<&str, ScriptFunction> = statements
        .filter_map(|(statement, comment)| python::function(file, python::definition(statement)?, comment, &text))
        .collect();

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
            let known = defined.get(&line[name.clone()]);
            let function = ScriptFunction {
                parameters: known.map(|known| known.parameters.clone()).unwrap_or_default(),
                documentation: known.map(|known| known.documentation.clone()).unwrap_or_default(),
                output: Output::Written(schema.into()),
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

/// What is between the outermost parentheses, less the character at each end that is taken for a quote.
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
