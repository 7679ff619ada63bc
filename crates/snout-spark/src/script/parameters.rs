//! Collects the values, uses and definitions of a script's parameters for the translator.

use std::ops::Range;

use snout_analysis::{Analysis, Macro, Placed};
use snout_data::Name;
use snout_syntax::{Declaration, FileId, Span, TextRange, TextSize, ast};
use snout_translate::{ParameterDefinition, ScriptParameter, ValuePart};

use super::outline::written;

/// Macros nest no deeper than this in any script that Pig accepts in reasonable time.
const DEEPEST_CALL: usize = 32;

pub(crate) fn of_script(analysis: &Analysis) -> Vec<ScriptParameter> {
    let calls = Calls::of(analysis);
    let mut parameters: Vec<ScriptParameter> = Vec::new();
    for (name, value, at) in &analysis.parameter_uses {
        if calls.is_macros_own(name, *at) || calls.is_never_reached(*at) {
            continue;
        }
        let index = parameters.iter().position(|known| known.name == *name).unwrap_or_else(|| {
            parameters.push(ScriptParameter { name: name.clone(), value: value.clone(), ..Default::default() });
            parameters.len() - 1
        });
        let parameter = &mut parameters[index];
        parameter.is_irregular |=
            parameter.value != *value || value.as_ref().is_some_and(|it| it.contains(['\\', '\'']));
        calls.add_uses(*at, 0, &mut parameter.uses);
    }
    for declaration in &analysis.declarations {
        if parameters.iter().all(|known| known.name != declaration.name) {
            parameters.push(ScriptParameter { name: declaration.name.clone(), ..Default::default() });
        }
    }
    let called = called_scripts(analysis);
    for parameter in &mut parameters {
        define(analysis, parameter);
        // A call may give a parameter another value than the job's, and runs a command only when it is reached.
        let is_called = |at: &Span| called.contains(&at.file);
        parameter.is_irregular |= parameter.value.is_some() && parameter.uses.iter().any(is_called);
    }
    let position = |name: &Name| declaration_of(analysis, name).map(|(index, _)| index);
    parameters.sort_by_key(|parameter| position(&parameter.name));
    parameters
}

/// The files that `run` or `exec` may have read.
fn called_scripts(analysis: &Analysis) -> Vec<FileId> {
    let is_call =
        |placed: &Placed| matches!(placed.statement.syntax, ast::Statement::Command(ast::Command::Script { .. }));
    let Some(first) = analysis.statements.iter().position(is_call) else { return Vec::new() };
    let own_file = analysis.substituted.as_ref().map(|text| text.file());
    let later = analysis.statements[first..].iter().filter(|placed| placed.call.is_none());
    later.map(|placed| placed.source.file()).filter(|file| Some(*file) != own_file).collect()
}

/// The declaration that gives a parameter its value when no flag does, and its index.
fn declaration_of<'a>(analysis: &'a Analysis, name: &Name) -> Option<(usize, &'a Declaration)> {
    let own = || analysis.declarations.iter().enumerate().filter(|(_, declared)| declared.name == *name);
    own().find(|(_, declared)| !declared.is_default).or_else(|| own().next())
}

fn define(analysis: &Analysis, parameter: &mut ScriptParameter) {
    let Some((_, declaration)) = declaration_of(analysis, &parameter.name) else { return };
    let text = written(analysis, declaration.value_at);
    let is_quoted = text.len() >= 2 && text.starts_with(['\'', '"', '`']) && text.ends_with(&text[..1]);
    let inside = if is_quoted { 1..text.len() - 1 } else { 0..text.len() };
    let (mut parts, mut value, mut end) = (Vec::new(), String::new(), inside.start);
    for (name, mentioned, at) in &analysis.parameter_uses {
        if !contains(declaration.value_at, *at) {
            continue;
        }
        let range = Range::<usize>::from(at.range - declaration.value_at.range.start());
        let Some(before) = text.get(end..range.start) else { continue };
        parts.extend([ValuePart::Text(before.to_owned()), ValuePart::Parameter(name.clone(), *at)]);
        value += before;
        value += &mentioned.as_ref().map_or_else(|| format!("${{{name}}}"), Name::to_string);
        end = range.end;
    }
    let rest = text.get(end..inside.end).unwrap_or_default();
    parts.push(ValuePart::Text(rest.to_owned()));
    value += rest;

    let is_command = text.starts_with('`');
    let is_misread = declaration.takes_effect && !is_command && parameter.value.as_ref().is_some_and(|it| *it != value);
    let mentions_itself =
        parts.iter().any(|part| matches!(part, ValuePart::Parameter(name, _) if *name == parameter.name));
    parameter.is_irregular |= is_misread || mentions_itself || text.contains('\\');
    parameter.definition = Some(ParameterDefinition { is_default: declaration.is_default, is_command, parts });
}

fn contains(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.range.contains_range(inner.range)
}

fn body_of(called: &Macro) -> Span {
    called.body.span(TextRange::up_to(TextSize::of(called.body.as_str())))
}

/// The script's macro calls.
struct Calls<'a> {
    analysis: &'a Analysis,
    /// Where each argument is written, with the macro and the parameter that it is passed for.
    arguments: Vec<(Span, &'a Macro, &'a Name)>,
    macros: Vec<&'a Macro>,
    /// Every macro's DEFINE.
    definitions: Vec<Span>,
}

impl<'a> Calls<'a> {
    fn of(analysis: &'a Analysis) -> Calls<'a> {
        let reached = || analysis.statements.iter().filter(|placed| !placed.is_speculative);
        let definitions = reached().filter(|placed| matches!(placed.statement.syntax, ast::Statement::Macro(_)));
        let definitions = definitions.map(Placed::span).collect();
        let mut sites: Vec<_> = reached().filter_map(|placed| placed.call.as_ref()).collect();
        sites.sort_by_key(|site| site.statement);
        sites.dedup_by_key(|site| (site.statement, site.at));
        let mut calls = Calls { analysis, arguments: Vec::new(), macros: Vec::new(), definitions };
        for site in sites {
            calls.macros.push(&site.called);
            let Some(placed) = analysis.statements.get(site.statement) else { continue };
            let ast::Statement::MacroCall(call) = &placed.statement.syntax else { continue };
            for (argument, parameter) in call.arguments.iter().zip(&site.called.parameters) {
                calls.arguments.push((placed.span_of(argument.range), &site.called, parameter));
            }
        }
        calls
    }

    /// Whether a name is a parameter or result of the macro whose body it is in.
    fn is_macros_own(&self, name: &Name, at: Span) -> bool {
        let declares = |called: &Macro| called.parameters.contains(name) || called.results.contains(name);
        self.macros.iter().any(|called| declares(called) && contains(body_of(called), at))
    }

    /// Whether a place is in the definition of a macro that nothing calls.
    fn is_never_reached(&self, at: Span) -> bool {
        self.definitions.iter().any(|definition| contains(*definition, at))
            && !self.macros.iter().any(|called| contains(body_of(called), at))
    }

    /// Adds a use or, if it is in a macro's argument, the uses of that argument.
    fn add_uses(&self, at: Span, depth: usize, uses: &mut Vec<Span>) {
        let argument = self.arguments.iter().find(|(argument, ..)| contains(*argument, at));
        let (Some((_, called, parameter)), ..DEEPEST_CALL) = (argument, depth) else {
            if !uses.contains(&at) {
                uses.push(at);
            }
            return;
        };
        let mut inner: Vec<Span> = Vec::new();
        for (name, _, used) in &self.analysis.parameter_uses {
            if name == *parameter && contains(body_of(called), *used) && !inner.contains(used) {
                inner.push(*used);
                self.add_uses(*used, depth + 1, uses);
            }
        }
    }
}
