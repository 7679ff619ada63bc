//! Macros, as functions.
//!
//! Each call is translated where it stands, and its statements are then moved into a function. What they read from
//! outside becomes the function's parameters, as do the constants that the call passed. Calls share a function if their
//! code is then equal. So a call whose arguments change the code, for instance by their types, gets a function of its own.

use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::module::{Definition, Modules, remarks};
use crate::outline::MacroUse;
use crate::parameters::number_type;
use crate::python::{Function, Parameter, Piece, Py, Statement, snake_case};
use crate::variables::{Kind, Variable, assigned_by, replace, variables_in};

/// A statement, with the indexes of the macro calls that it comes from, the outermost first.
pub(crate) type Line = (Vec<usize>, Statement);

pub(crate) struct Extraction<'e, 'a> {
    cx: &'e mut Context<'a>,
    modules: &'e mut Modules,
    /// The functions of the job's own module.
    pub functions: Vec<Definition>,
    /// How often each variable is read in the whole job.
    reads: FxHashMap<String, usize>,
    /// The type of each variable that `main` has before its first relation.
    outer_variables: FxHashMap<String, &'static str>,
}

/// One parameter of a function, and what the call passes for it.
struct Passed {
    variable: String,
    annotation: &'static str,
    argument: Py,
}

impl<'e, 'a> Extraction<'e, 'a> {
    pub(crate) fn new(
        cx: &'e mut Context<'a>,
        modules: &'e mut Modules,
        lines: &[Line],
        outer_variables: FxHashMap<String, &'static str>,
    ) -> Self {
        Extraction { cx, modules, functions: Vec::new(), reads: count_reads(lines), outer_variables }
    }

    /// The statements of a function that is inside this many macro calls.
    pub(crate) fn body(&mut self, lines: &[Line], depth: usize) -> Vec<Statement> {
        let mut body = Vec::new();
        for run in lines.chunk_by(|a, b| a.0.get(depth) == b.0.get(depth)) {
            let call = run[0].0.get(depth).and_then(|call| self.cx.script.outline.statements[*call].call.as_ref());
            match call {
                Some(call) if run.iter().any(|(_, statement)| statement.is_code()) => {
                    body.push(self.call(call, run, depth));
                }
                Some(_) => {}
                None => body.extend(run.iter().map(|(_, statement)| statement.clone())),
            }
        }
        body
    }

    fn call(&mut self, call: &MacroUse, lines: &[Line], depth: usize) -> Statement {
        let mut body = self.body(lines, depth + 1);
        let assigned: Vec<String> = body.iter().flat_map(assigned_by).cloned().collect();
        let (own_reads, mut chosen) = (count_reads(lines), FxHashMap::default());
        let mut results = assigned.clone();
        results.retain(|variable| self.reads.get(variable) > own_reads.get(variable));
        results.sort_by_key(|variable| call.results.iter().position(|(_, alias)| self.holds(variable, alias)));
        for (name, alias) in &call.results {
            chosen.extend(results.iter().find(|it| self.holds(it, alias)).map(|it| (it.clone(), name.to_string())));
        }

        let (mut passed, mut bound) = (Vec::new(), Vec::new());
        for (name, text) in &call.arguments {
            let mut read = body.iter().flat_map(variables_in).filter(|variable| !assigned.contains(variable));
            if let Some(variable) = read.find(|it| self.holds(it, text) && !chosen.contains_key(it)) {
                chosen.insert(variable.clone(), name.to_string());
                passed.push(Passed { argument: Py::name(&variable), variable, annotation: "DataFrame" });
            } else if let Some(constant) = self.pass_constant(call, name, text, &mut body) {
                passed.push(constant);
            } else {
                bound.push(format!("{name} = {text}"));
            }
        }
        self.pass_the_rest(&body, &assigned, &mut passed);
        if !bound.is_empty() {
            body.insert(0, Statement::Comment(format!("Translated for {}.", bound.join(", "))));
        }
        let result = self.add_return(&mut body, &results);

        let variables: Vec<String> = passed.iter().map(|passed| passed.variable.clone()).collect();
        let names = self.cx.variables.name(&variables, &mut body, &chosen);
        let parameters = names.into_iter().zip(&passed);
        let parameters = parameters.map(|(name, it)| Parameter { name, annotation: it.annotation, default: None });
        let function = Function { name: call.name.to_string(), parameters: parameters.collect(), result, body };
        let called = self.define(call, function).call(passed.into_iter().map(|passed| passed.argument));
        if results.is_empty() { Statement::Expression(called) } else { Statement::Assign(results, called) }
    }

    fn holds(&self, variable: &str, alias: &str) -> bool {
        self.cx.variables.get(variable).is_some_and(|variable| variable.alias.as_deref() == Some(alias))
    }

    /// Turns the constants that come from one of the macro's arguments into a parameter.
    fn pass_constant(&mut self, call: &MacroUse, name: &str, text: &str, body: &mut [Statement]) -> Option<Passed> {
        let (reference, braced) = (format!("${name}"), format!("${{{name}}}"));
        let written = call.body.replace(&braced, &reference);
        let variable = Variable { wanted_name: snake_case(name), kind: Kind::Value, alias: None };
        let variable = self.cx.variables.add(variable);
        let mut copies: Vec<Py> = Vec::new();
        for expression in body.iter().flat_map(Statement::expressions) {
            expression.walk(&mut |part| {
                if self.cx.parameters.value_of(part).is_some_and(|value| value == text) {
                    copies.push(part.clone());
                }
            });
        }
        let argument = copies.first().cloned().unwrap_or_else(|| Py::str(text));
        // A small number may be there for other reasons too.
        if matches!(text, "0" | "1" | "2") && copies.len() > written.matches(&reference).count() {
            return None;
        }
        let mut is_used = false;
        replace(body, &mut |part| {
            let new = match part {
                _ if *part == argument => Py::name(&variable),
                Py::Str(whole)
                    if !text.is_empty() && written.contains(&format!("'{}'", whole.replace(text, &reference))) =>
                {
                    let texts = whole.split(text).map(|piece| Piece::Text(piece.to_owned()));
                    let pieces = texts.flat_map(|piece| [Piece::Variable(variable.clone()), piece]).skip(1);
                    Some(Py::format(pieces.collect())).filter(|new| new != part && matches!(argument, Py::Str(_)))?
                }
                _ => return None,
            };
            is_used = true;
            Some(new)
        });
        is_used.then(|| Passed { annotation: self.annotation(&argument), variable, argument })
    }

    fn annotation(&self, argument: &Py) -> &'static str {
        match argument {
            Py::Number(number) if number.contains(['.', 'e']) => "float",
            Py::Number(_) => "int",
            Py::Call(function, _) => number_type(function).unwrap_or("str"),
            Py::Name(name) => self.outer_variables.get(name).copied().unwrap_or("str"),
            _ => "str",
        }
    }

    /// Passes the other variables that the body reads, such as `spark` and the job's arguments.
    fn pass_the_rest(&self, body: &[Statement], assigned: &[String], passed: &mut Vec<Passed>) {
        for variable in body.iter().flat_map(variables_in) {
            if assigned.contains(&variable) || passed.iter().any(|known| known.variable == variable) {
                continue;
            }
            let annotation = match (self.cx.variables.get(&variable), self.outer_variables.get(&variable)) {
                (Some(known), _) => type_of(known.kind),
                (None, Some(annotation)) => annotation,
                (None, None) => continue,
            };
            let position = if variable == "spark" { 0 } else { passed.len() };
            passed.insert(position, Passed { argument: Py::name(&variable), variable, annotation });
        }
    }

    /// Returns the annotation of the result.
    fn add_return(&self, body: &mut Vec<Statement>, results: &[String]) -> String {
        let types: Vec<_> =
            results.iter().filter_map(|it| self.cx.variables.get(it)).map(|it| type_of(it.kind)).collect();
        match body.pop() {
            Some(Statement::Assign(variables, value)) if variables == results => {
                body.push(Statement::Return(vec![value]))
            }
            last => {
                body.extend(last);
                if !results.is_empty() {
                    body.push(Statement::Return(results.iter().map(Py::name).collect()));
                }
            }
        }
        match types[..] {
            [] => "None".to_owned(),
            [only] => only.to_owned(),
            _ => format!("tuple[{}]", types.join(", ")),
        }
    }

    /// Adds the function to its module, unless an equal one is there, and returns the code that names it.
    fn define(&mut self, call: &MacroUse, mut function: Function) -> Py {
        let read: Vec<String> = function.body.iter().flat_map(variables_in).collect();
        let needs_job = self.functions.iter().any(|known| read.contains(&known.function.name));
        let file = call.imported_from.as_ref().filter(|_| !needs_job);
        if file.is_some() {
            let constants = &self.cx.constants;
            replace(&mut function.body, &mut |part| {
                constants.iter().find(|(name, _)| *part == Py::name(name)).map(|(_, value)| value.clone())
            });
        }
        let definition = Definition { macro_name: call.name.clone(), comments: remarks(&call.remarks), function };
        let Some(file) = file else { return Py::name(definition.add_to(&mut self.functions, &mut self.cx.names)) };
        let (module, name) = self.modules.add(file, definition, &self.cx.imports);
        self.cx.import(&module);
        Py::name(module).attribute(&name)
    }
}

fn type_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Relation => "DataFrame",
        Kind::Column => "Column",
        Kind::Window => "WindowSpec",
        Kind::Scalar => "dict[str, Column]",
        Kind::Value => "str",
    }
}

fn count_reads(lines: &[Line]) -> FxHashMap<String, usize> {
    let mut reads = FxHashMap::default();
    for variable in lines.iter().flat_map(|(_, statement)| variables_in(statement)) {
        *reads.entry(variable).or_default() += 1;
    }
    reads
}
