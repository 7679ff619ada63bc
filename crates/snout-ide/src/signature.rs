//! The forms of the function, loader or macro whose arguments are being written.

use snout_analysis::{Analysis, Definition, UserFunction};
use snout_functions::function;
use snout_functions::storage::storage;
use snout_syntax::{TextRange, TextSize};

use crate::Markup;
use crate::hover::macro_signature;
use crate::place::{OpenCall, open_call};
use crate::site::{Site, script};
use crate::user_functions::{add_documentation, signature};

#[derive(Debug)]
pub struct SignatureHelp {
    pub signatures: Vec<Signature>,
    /// The first that has room for the argument in hand.
    pub active: usize,
    pub documentation: Markup,
}

#[derive(Debug)]
pub struct Signature {
    pub label: String,
    /// Where each parameter is in the label.
    pub parameters: Vec<TextRange>,
    /// The one that takes the argument in hand.
    pub active: Option<usize>,
}

pub fn signature_help(analysis: &Analysis, offset: TextSize) -> Option<SignatureHelp> {
    let site = Site::at(analysis, offset);
    help(&site, &open_call(&script(analysis)[TextRange::new(site.start.min(offset), offset)])?)
}

pub(crate) fn help(site: &Site<'_>, call: &OpenCall) -> Option<SignatureHelp> {
    let mut documentation = Markup::default();
    let signatures: Vec<Signature> =
        forms(site, call, &mut documentation)?.into_iter().map(|label| Signature::new(label, call.argument)).collect();
    let active = signatures.iter().position(|form| form.active.is_some()).unwrap_or(0);
    (!signatures.is_empty()).then_some(SignatureHelp { signatures, active, documentation })
}

fn forms(site: &Site<'_>, call: &OpenCall, documentation: &mut Markup) -> Option<Vec<String>> {
    let (analysis, before) = (site.analysis, site.definitions_before());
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
            Some(signatures.iter().map(|form| form.to_string()).collect())
        }
        (Some(UserFunction::Java(class)), _) if call.is_constructor => Some(class.constructor_forms()),
        _ => None,
    }
}

impl Signature {
    fn new(label: String, argument: usize) -> Signature {
        let (mut parameters, mut depth, mut start) = (Vec::new(), 0, 0);
        for (at, character) in label.char_indices() {
            if depth == 1 && matches!(character, ',' | ')') {
                let text = label[start..at].trim_start();
                let end = TextSize::of(&label[..at]);
                parameters.extend((!text.is_empty()).then(|| TextRange::new(end - TextSize::of(text), end)));
            }
            depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
            match (depth, character) {
                (0, ')') => break,
                (1, '(' | ',') => start = at + 1,
                _ => {}
            }
        }
        let rest = parameters.iter().position(|at| label[*at].ends_with("...") || label[*at].starts_with('*'));
        let active = if argument < parameters.len() { Some(argument) } else { rest };
        Signature { label, parameters, active }
    }

    /// The written type of the active parameter. `...` repeats the one before it.
    pub(crate) fn wanted_type(&self) -> Option<&str> {
        let mut written = self.parameters[..=self.active?].iter().map(|at| &self.label[*at]);
        Some(written.rfind(|parameter| *parameter != "...")?.split_once(": ")?.1.trim_end_matches('.'))
    }
}
