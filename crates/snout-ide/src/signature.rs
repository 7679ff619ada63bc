//! The forms of the function, loader or macro whose arguments are being written.

use snout_analysis::{Analysis, Definition, UserFunction};
use snout_functions::function;
use snout_functions::storage::storage;
use snout_signatures::Role;
use snout_syntax::{TextRange, TextSize};

use crate::Markup;
use crate::cursor::Cursor;
use crate::expected::{OpenCall, open_call};
use crate::hover::macro_signature;
use crate::script::script;
use crate::user_functions::{JavaSources, add_class_comment, add_documentation, java_signature, signature};

#[derive(Debug)]
pub struct SignatureHelp {
    pub signatures: Vec<Signature>,
    /// The first signature that has a parameter for the argument at the cursor.
    pub active: usize,
    pub documentation: Markup,
}

#[derive(Debug)]
pub struct Signature {
    pub label: String,
    /// Where each parameter is in the label.
    pub parameters: Vec<TextRange>,
    /// The parameter that takes the argument at the cursor.
    pub active: Option<usize>,
}

pub fn signature_help(analysis: &Analysis, offset: TextSize, sources: JavaSources<'_>) -> Option<SignatureHelp> {
    let cursor = Cursor::at(analysis, offset);
    help(&cursor, &open_call(&script(analysis)[TextRange::new(cursor.start.min(offset), offset)])?, sources)
}

pub(crate) fn help(cursor: &Cursor<'_>, call: &OpenCall, sources: JavaSources<'_>) -> Option<SignatureHelp> {
    let mut documentation = Markup::default();
    let mut signatures = Vec::new();
    for label in forms(cursor, call, sources, &mut documentation)? {
        signatures.push(Signature::new(label, call.argument));
    }
    let active = signatures.iter().position(|form| form.active.is_some()).unwrap_or(0);
    (!signatures.is_empty()).then_some(SignatureHelp { signatures, active, documentation })
}

fn forms(
    cursor: &Cursor<'_>,
    call: &OpenCall,
    sources: JavaSources<'_>,
    documentation: &mut Markup,
) -> Option<Vec<String>> {
    let (analysis, before) = (cursor.analysis, cursor.definitions_before());
    if let Some(called) = analysis.macro_named(&call.name) {
        return Some(vec![macro_signature(called)]);
    }
    let class = match analysis.definition_before(&call.name, before) {
        Some(Definition::Function { class, .. }) => class.as_str(),
        _ => &call.name,
    };
    let catalogued = match (function(class), storage(class)) {
        (_, Some(storage)) => Some((storage.signatures, storage.documentation)),
        (Some(function), _) if !call.is_constructor => Some((function.signatures, function.documentation)),
        _ => None,
    };
    match (analysis.user_function(before, class), catalogued) {
        (Some(UserFunction::Script(own)), _) if own.is_certain || catalogued.is_none() => {
            add_documentation(documentation, &own.documentation);
            Some(vec![signature(&call.name, own)])
        }
        (_, Some((signatures, text))) => {
            documentation.documentation(text);
            Some(signatures.iter().map(ToString::to_string).collect())
        }
        (Some(UserFunction::Java(class)), _) if call.is_constructor || class.may_be(Role::Function) => {
            add_class_comment(documentation, class, sources);
            Some(if call.is_constructor { class.constructor_forms() } else { vec![java_signature(&call.name, class)] })
        }
        (None, _) if !call.is_constructor => {
            Some(vec![format!("{}(...) -> {}", call.name, analysis.declared_schema(class)?)])
        }
        _ => None,
    }
}

impl Signature {
    fn new(label: String, argument: usize) -> Signature {
        let parameters = parameter_ranges(&label);
        let active = if argument < parameters.len() {
            Some(argument)
        } else {
            parameters.iter().position(|at| label[*at].ends_with("...") || label[*at].starts_with('*'))
        };
        Signature { label, parameters, active }
    }

    /// The written type of the active parameter. A parameter `...` repeats the one before it.
    pub(crate) fn wanted_type(&self) -> Option<&str> {
        let range = self.parameters[..=self.active?].iter().rfind(|at| &self.label[**at] != "...")?;
        let (_, ty) = self.label[*range].split_once(": ")?;
        Some(ty.trim_end_matches('.'))
    }
}

/// Where each parameter is in a label such as `TOP(count: int, rows: {(a, b)})`.
fn parameter_ranges(label: &str) -> Vec<TextRange> {
    let mut parameters = Vec::new();
    let mut depth = 0;
    let mut start = 0;
    for (at, character) in label.char_indices() {
        if depth == 1 && matches!(character, ',' | ')') {
            let text = label[start..at].trim_start();
            let end = TextSize::of(&label[..at]);
            if !text.is_empty() {
                parameters.push(TextRange::new(end - TextSize::of(text), end));
            }
        }
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
        match (depth, character) {
            (0, ')') => break,
            (1, '(' | ',') => start = at + 1,
            _ => {}
        }
    }
    parameters
}
