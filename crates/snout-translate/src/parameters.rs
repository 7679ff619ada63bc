//! Pig's parameters, as the arguments of `main`.
//!
//! A parameter becomes a variable only if the code for each of its uses reads that variable. Any other is bound: the
//! job has its present value written in, and rejects another. So the script is first translated with every parameter
//! as a variable, and again without those that turn out to be bound.

use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::Name;
use snout_diagnostic::Span;
use snout_plan::ParameterisedText;

use crate::outline::{ParameterDefinition, ScriptParameter, ValuePart};
use crate::python::{BinaryOperator, Names, Parameter, Piece, Py, Statement, pig, snake_case};
use crate::variables::replace;

pub(crate) struct Parameters<'a> {
    all: &'a [ScriptParameter],
    /// The name of the variable for each parameter that is not bound.
    variables: FxHashMap<Name, String>,
    /// The parameter that each of those variables stands for.
    parameters: FxHashMap<String, &'a ScriptParameter>,
    /// The texts that the code computes from those variables.
    read: FxHashSet<*const ParameterisedText>,
    read_at: FxHashSet<Span>,
}

/// What the parameters add to the job.
#[derive(Default)]
pub(crate) struct Signature {
    pub arguments: Vec<Parameter>,
    /// The statements that compute declared parameters, and defaults that are not constant.
    pub declarations: Vec<Statement>,
    /// The keyword arguments of `pig.run`.
    pub options: Vec<Py>,
}

impl<'a> Parameters<'a> {
    pub(crate) fn new(all: &'a [ScriptParameter], bound: &FxHashSet<Name>, names: &mut Names) -> Parameters<'a> {
        let (mut variables, mut parameters) = (FxHashMap::default(), FxHashMap::default());
        for parameter in all.iter().filter(|parameter| !parameter.is_irregular && !bound.contains(&parameter.name)) {
            let variable = names.take(&snake_case(&parameter.name));
            variables.insert(parameter.name.clone(), variable.clone());
            parameters.insert(variable, parameter);
        }
        Parameters { all, variables, parameters, read: FxHashSet::default(), read_at: FxHashSet::default() }
    }

    /// The Python `str` that computes the text, if any of its parameters is a variable.
    pub(crate) fn read(&mut self, text: &ParameterisedText) -> Option<Py> {
        let (mut pieces, mut end) = (Vec::new(), 0);
        for used in &text.parameters {
            let Some(variable) = self.variables.get(&used.name) else { continue };
            pieces
                .extend([Piece::Text(text.text[end..used.range.start].to_owned()), Piece::Variable(variable.clone())]);
            end = used.range.end;
            self.read_at.insert(used.at);
        }
        if pieces.is_empty() {
            return None;
        }
        self.read.insert(text);
        pieces.push(Piece::Text(text.text[end..].to_owned()));
        Some(Py::format(pieces))
    }

    /// The parameters whose values were written into the code. `texts` are all that the code was made from, and
    /// `matters` tells whether a place in the script has any effect on the code.
    pub(crate) fn bound(
        &self,
        texts: &[&ParameterisedText],
        matters: &dyn Fn(Span) -> bool,
    ) -> Vec<&'a ScriptParameter> {
        let mut bound = FxHashSet::default();
        for &text in texts.iter().filter(|text| !self.read.contains(&std::ptr::from_ref(**text))) {
            bound.extend(text.parameters.iter().map(|used| &used.name));
        }
        let is_read = |at: Span| self.read_at.contains(&at) || self.read_at.iter().any(|read| overlap(*read, at));
        let in_definitions: FxHashSet<Span> = self.all.iter().flat_map(mentions).map(|(_, at)| at).collect();
        for parameter in self.all.iter().rev() {
            let is_fixed = |at: &Span| !in_definitions.contains(at) && !is_read(*at) && matters(*at);
            if parameter.uses.iter().any(is_fixed) {
                bound.insert(&parameter.name);
            }
            if bound.contains(&parameter.name) {
                bound.extend(mentions(parameter).map(|(name, _)| name));
            }
        }
        self.all.iter().filter(|parameter| bound.contains(&parameter.name)).collect()
    }

    /// The text that a string of the code has with the present values of the parameters.
    pub(crate) fn value_of(&self, code: &Py) -> Option<String> {
        let of_variable = |variable: &String| {
            let parameter = self.parameters.get(variable)?;
            Some(parameter.value.as_ref().map_or_else(|| format!("${{{}}}", parameter.name), Name::to_string))
        };
        let of_piece = |piece: &Piece| match piece {
            Piece::Text(text) => Some(text.clone()),
            Piece::Variable(variable) => of_variable(variable),
        };
        match code {
            Py::Str(text) | Py::Number(text) => Some(text.clone()),
            Py::Name(variable) => of_variable(variable),
            Py::Format(pieces) => pieces.iter().map(of_piece).collect(),
            Py::Call(function, arguments) if number_type(function).is_some() => self.value_of(arguments.first()?),
            _ => None,
        }
    }

    pub(crate) fn is_variable(&self, name: &str) -> bool {
        self.parameters.contains_key(name)
    }

    /// The arguments and declarations for the variables that the body reads. A variable that is only ever converted to
    /// a number becomes a number, and the body loses those conversions.
    pub(crate) fn signature(&self, body: &mut [Statement], bound: &[&ScriptParameter]) -> Signature {
        let (mut reads, mut numbers) = (Reads::of(body), FxHashSet::default());
        let (mut signature, mut names) = (Signature::default(), Vec::new());
        for parameter in self.all.iter().rev() {
            let Some(variable) = self.variables.get(&parameter.name) else { continue };
            let is_read = reads.counts.contains_key(variable);
            // Pig runs a declared command even if nothing uses its output.
            if !is_read && !parameter.definition.as_ref().is_some_and(|it| it.is_command && !it.is_default) {
                continue;
            }
            let value = parameter.definition.as_ref().map(|definition| self.code_of(definition));
            if let Some(value) = &value {
                value.each_variable(&mut |name| reads.add(name));
            }
            if !is_read {
                signature.declarations.extend(value.map(Statement::Expression));
                continue;
            }
            let (annotation, value) = reads.as_number(variable, value.as_ref()).unwrap_or(("str", value));
            if annotation != "str" {
                numbers.insert(variable);
            }
            if parameter.definition.as_ref().is_some_and(|definition| !definition.is_default) {
                signature.declarations.extend(value.map(|value| Statement::assign(variable, value)));
                continue;
            }
            let default = match value {
                Some(computed @ (Py::Name(_) | Py::Format(_) | Py::Call(..))) => {
                    let value = Py::name(variable).binary(BinaryOperator::OrElse, computed);
                    signature.declarations.push(Statement::assign(variable, value));
                    Some(Py::str(""))
                }
                constant => constant,
            };
            signature.arguments.push(Parameter { name: variable.clone(), annotation, default });
            if *variable != snake_case(&parameter.name) {
                names.insert(0, (Py::str(parameter.name.as_str()), Py::str(variable)));
            }
        }
        replace(body, &mut |part| conversion(part).filter(|(it, _)| numbers.contains(it)).map(|(it, _)| Py::name(it)));
        signature.declarations.reverse();
        signature.arguments.reverse();
        signature.arguments.sort_by_key(|argument| argument.default.is_some());
        let mut values = Vec::new();
        for parameter in bound.iter().filter(|it| it.definition.as_ref().is_none_or(|definition| definition.is_default))
        {
            values.extend(parameter.value.as_deref().map(|value| (Py::str(parameter.name.as_str()), Py::str(value))));
        }
        for (name, entries) in [("names", names), ("bound", values)] {
            if !entries.is_empty() {
                signature.options.push(Py::keyword(name, Py::Dict(entries)));
            }
        }
        signature
    }

    fn code_of(&self, definition: &ParameterDefinition) -> Py {
        let mut pieces = Vec::new();
        for part in &definition.parts {
            pieces.push(match part {
                ValuePart::Text(text) => Piece::Text(text.clone()),
                ValuePart::Parameter(name, _) if let Some(variable) = self.variables.get(name) => {
                    Piece::Variable(variable.clone())
                }
                ValuePart::Parameter(name, _) => {
                    let value =
                        self.all.iter().find(|known| known.name == *name).and_then(|known| known.value.as_deref());
                    Piece::Text(value.unwrap_or_default().to_owned())
                }
            });
        }
        if definition.is_command { pig("backticks", [Py::format(pieces)]) } else { Py::format(pieces) }
    }
}

/// The parameters that a parameter's definition mentions.
fn mentions(parameter: &ScriptParameter) -> impl Iterator<Item = (&Name, Span)> {
    let parts = parameter.definition.iter().flat_map(|definition| &definition.parts);
    parts.filter_map(|part| if let ValuePart::Parameter(name, at) = part { Some((name, *at)) } else { None })
}

pub(crate) fn overlap(a: Span, b: Span) -> bool {
    a.file == b.file && a.range.start() < b.range.end() && b.range.start() < a.range.end()
}

/// `int` or `float`, if the code names one of them.
pub(crate) fn number_type(function: &Py) -> Option<&'static str> {
    ["int", "float"].into_iter().find(|name| *function == Py::name(*name))
}

/// The variable and the type, if the code is `int(variable)` or `float(variable)`.
fn conversion(code: &Py) -> Option<(&String, &'static str)> {
    let Py::Call(function, arguments) = code else { return None };
    let [Py::Name(variable)] = &arguments[..] else { return None };
    Some((variable, number_type(function)?))
}

/// How often the code reads each variable, and how often it converts it to each type of number.
#[derive(Default)]
struct Reads {
    counts: FxHashMap<String, usize>,
    conversions: FxHashMap<(String, &'static str), usize>,
}

impl Reads {
    fn of(body: &[Statement]) -> Reads {
        let mut reads = Reads::default();
        for expression in body.iter().flat_map(Statement::expressions) {
            expression.each_variable(&mut |name| reads.add(name));
            expression.walk(&mut |part| {
                if let Some((variable, annotation)) = conversion(part) {
                    *reads.conversions.entry((variable.clone(), annotation)).or_default() += 1;
                }
            });
        }
        reads
    }

    fn add(&mut self, variable: &str) {
        *self.counts.entry(variable.to_owned()).or_default() += 1;
    }

    /// The annotation and the value of a variable whose every use converts it to one type of number.
    fn as_number(&self, variable: &str, value: Option<&Py>) -> Option<(&'static str, Option<Py>)> {
        let is_always = |annotation: &&'static str| {
            self.conversions.get(&(variable.to_owned(), *annotation)) == self.counts.get(variable)
        };
        let annotation = ["int", "float"].into_iter().find(is_always)?;
        let number = match value {
            None => None,
            Some(Py::Str(text)) if annotation == "int" => Some(Py::int(text.parse::<i64>().ok()?)),
            Some(Py::Str(text)) => Some(Py::float(text.parse().ok().filter(|number: &f64| number.is_finite())?)),
            Some(_) => return None,
        };
        Some((annotation, number))
    }
}
