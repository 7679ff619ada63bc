//! The text of the job's module, and of the modules for imported macros.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use snout_data::Name;
use snout_diagnostic::{Code, Diagnostic, Span};

use crate::context::Context;
use crate::held::{self, Held};
use crate::macros::{Extraction, Line};
use crate::outline::{Remark, ScriptParameter};
use crate::python::{Function, Names, Parameter, Py, Statement, identifier, pig, print_module};
use crate::variables::{assigned_by, replace, variables_in};
use crate::{File, Finding};

/// Modules that PySpark or the helpers import, and that a script might be named after.
const HIDDEN_MODULES: &str = "argparse array ast base64 bisect calendar code collections copy csv dataclasses datetime \
    decimal email enum fractions functools glob gzip heapq http inspect json keyword locale logging math numbers numpy \
    operator pandas pickle platform profile pyspark queue random re select selectors shutil signal socket statistics \
    string struct subprocess tempfile threading token tokenize traceback types typing uuid warnings";

/// The modules for imported macros. Scripts that are translated into one folder share them.
#[derive(Default)]
pub struct Modules(BTreeMap<String, Module>);

#[derive(Default)]
struct Module {
    functions: Vec<Definition>,
    names: Names,
    /// The modules that its functions may read.
    imports: BTreeSet<String>,
}

/// The function for some calls of a macro.
pub(crate) struct Definition {
    pub macro_name: Name,
    pub comments: Vec<Statement>,
    pub function: Function,
}

impl Definition {
    /// Returns the function's name among the others. It is added only if no equal one is there.
    pub(crate) fn add_to(mut self, known: &mut Vec<Definition>, names: &mut Names) -> String {
        for other in known.iter().filter(|other| other.macro_name == self.macro_name) {
            self.function.name.clone_from(&other.function.name);
            if other.function == self.function {
                return self.function.name;
            }
        }
        let name = names.take(&self.macro_name);
        self.function.name.clone_from(&name);
        known.push(self);
        name
    }

    fn statement(&self) -> Statement {
        let mut function = self.function.clone();
        let comments = self.comments.iter().filter(|comment| **comment != Statement::Blank);
        function.body.splice(0..0, comments.cloned());
        Statement::Function(function)
    }
}

impl Modules {
    /// Adds a function for a macro of an imported file, and returns the names of its module and of itself.
    pub(crate) fn add(&mut self, file: &str, definition: Definition, imports: &[String]) -> (String, String) {
        // The suffix keeps the module apart from the jobs, and from Python's own modules.
        let stem = identifier(&file.to_lowercase());
        let name = if stem.ends_with("macros") { stem } else { format!("{}_macros", stem.trim_end_matches('_')) };
        let module = self.0.entry(name.clone()).or_default();
        module.imports.extend(imports.iter().cloned());
        let function = definition.add_to(&mut module.functions, &mut module.names);
        (name, function)
    }

    pub fn files(&self) -> Vec<File> {
        let mut files = Vec::new();
        for (name, module) in &self.0 {
            let mut functions: Vec<Statement> = module.functions.iter().map(Definition::statement).collect();
            replace(&mut functions, &mut |part| match part {
                Py::Attribute(module, function) if **module == Py::name(name) => Some(Py::name(function)),
                _ => None,
            });
            let imports: Vec<String> = module.imports.iter().cloned().collect();
            files.push(File { path: format!("{name}.py"), text: text(Vec::new(), functions, &imports) });
        }
        files
    }
}

/// The module of the job. `lines` are the statements for the script's steps.
pub(crate) fn job(
    cx: &mut Context<'_>,
    lines: Vec<Line>,
    bound: &[&ScriptParameter],
    modules: &mut Modules,
    held: &mut Vec<Held>,
) -> File {
    let set_up = std::mem::take(&mut cx.set_up);
    let mut outer_variables = FxHashMap::from_iter([("spark".to_owned(), "SparkSession")]);
    outer_variables.extend(set_up.iter().flat_map(assigned_by).map(|variable| (variable.clone(), "")));

    let (calls, mut body): (Vec<_>, Vec<_>) = set_up.into_iter().map(|it| (Vec::new(), it)).chain(lines).unzip();
    let signature = cx.parameters.signature(&mut body, bound);
    let read = body.iter().flat_map(variables_in).filter(|variable| cx.parameters.is_variable(variable));
    outer_variables.extend(read.map(|variable| (variable, "str")));
    outer_variables.extend(signature.arguments.iter().map(|argument| (argument.name.clone(), argument.annotation)));

    let lines: Vec<Line> = calls.into_iter().zip(body).collect();
    let mut extraction = Extraction::new(cx, modules, &lines, outer_variables);
    let mut body = extraction.body(&lines, 0);
    let functions = extraction.functions;
    if !signature.declarations.is_empty() {
        body.splice(0..0, signature.declarations.into_iter().chain([Statement::Blank]));
    }
    let spark = Parameter { name: "spark".to_owned(), annotation: "SparkSession", default: None };
    let parameters: Vec<Parameter> = [spark].into_iter().chain(signature.arguments).collect();
    let numbers = held::assignments(&body);
    cx.variables.name(&[], &mut body, &FxHashMap::default());
    *held = held::held(cx, &numbers, &held::assignments(&body));

    let mut statements: Vec<Statement> = functions.iter().map(Definition::statement).collect();
    statements.push(Statement::Function(Function { name: "main".into(), parameters, result: "None".into(), body }));
    statements.push(Statement::IfMain(pig("run", [Py::name("main")].into_iter().chain(signature.options))));
    let mut read: BTreeSet<String> = statements.iter().flat_map(variables_in).collect();
    let mut constants = Vec::new();
    for (name, value) in cx.constants.iter().rev() {
        if read.contains(name) {
            let constant = Statement::assign(name, value.clone());
            read.extend(variables_in(&constant));
            constants.push(constant);
        }
    }
    statements.splice(0..0, constants.into_iter().rev());
    File { path: job_path(cx), text: text(remarks(&cx.script.outline.opening), statements, &cx.imports) }
}

fn job_path(cx: &mut Context<'_>) -> String {
    let file_name = cx.script.file_name;
    let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
    if HIDDEN_MODULES.split(' ').any(|module| module == stem) {
        let message =
            format!("`{stem}.py` hides Python's module `{stem}` from every job in its folder; rename the file");
        let diagnostic = Diagnostic::warning(Code::MayDiffer, Span::default(), message);
        cx.report(Finding { diagnostic, blocker: None });
    }
    format!("{stem}.py")
}

pub(crate) fn remarks(remarks: &[Remark]) -> Vec<Statement> {
    let statement = |remark: &Remark| match remark {
        Remark::Comment(text) => Statement::Comment(text.clone()),
        Remark::BlankLine => Statement::Blank,
    };
    remarks.iter().map(statement).collect()
}

/// A module with the imports that its statements need. `beside` are modules in the same folder.
fn text(opening: Vec<Statement>, statements: Vec<Statement>, beside: &[String]) -> String {
    let mut read: BTreeSet<String> = statements.iter().flat_map(variables_in).collect();
    for statement in &statements {
        let Statement::Function(function) = statement else { continue };
        for annotation in function.parameters.iter().map(|it| it.annotation).chain([function.result.as_str()]) {
            read.extend(annotation.split(['[', ']', ',', ' ']).map(str::to_owned));
        }
    }
    let mut classes = vec!["Column", "DataFrame", "SparkSession", "Window", "WindowSpec"];
    classes.retain(|class| read.contains(*class));
    let line = |name: &str, line: &str| read.contains(name).then(|| line.to_owned());
    let of_spark = vec![
        (!classes.is_empty()).then(|| format!("from pyspark.sql import {}", classes.join(", "))),
        line("F", "from pyspark.sql import functions as F"),
        line("T", "from pyspark.sql import types as T"),
    ];
    let beside: BTreeSet<&str> = beside.iter().map(String::as_str).chain(["pig"]).collect();
    let mut beside: Vec<_> = beside.into_iter().filter_map(|name| line(name, &format!("import {name}"))).collect();
    if !beside.is_empty() {
        // A linter that starts in another folder would take these modules for installed ones, and sort them so.
        beside.insert(0, "# isort: split".to_owned());
    }
    let mut module = opening;
    for section in
        [vec![line("Decimal", "from decimal import Decimal")], of_spark, beside.into_iter().map(Some).collect()]
    {
        module.extend(section.into_iter().flatten().map(Statement::Import));
        module.push(Statement::Blank);
    }
    module.extend(statements);
    print_module(&module)
}
