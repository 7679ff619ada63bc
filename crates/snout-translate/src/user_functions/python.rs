//! Jython's and streaming_python's functions, which become Python UDFs.

use snout_data::Type;
use snout_plan::{Call, Class, Expr, ExprKind, Registration};
use tree_sitter::Node;

use super::differences::{differences, dropped_name, is_available};
use super::results::Body;
use super::source::{Source, children, descendants};
use super::{Callee, callee, syntax};
use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::{Py, identifier};
use crate::scope::Scope;
use crate::{Blocker, File, PythonFile, settings, types};

/// Ruff is not asked to approve of a file that the user wrote.
const HEADING: &str = "# ruff: noqa\n# fmt: off\n";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Engine {
    Jython,
    Streaming,
}

impl Engine {
    pub(super) fn named(language: &str) -> Option<Engine> {
        match language.strip_prefix("org.apache.pig.scripting.").unwrap_or(language) {
            "jython" | "jython.JythonScriptEngine" => Some(Engine::Jython),
            "streaming_python" | "streaming.python.PythonScriptEngine" => Some(Engine::Streaming),
            _ => None,
        }
    }
}

pub(super) struct Function<'a> {
    name: &'a str,
    engine: Engine,
    /// The registered file, and then the user's modules that it imports.
    files: Vec<&'a PythonFile>,
    is_python_2: bool,
}

impl<'a> Function<'a> {
    pub(super) fn find(
        cx: &Context<'a>,
        registration: &Registration,
        engine: Engine,
        name: &'a str,
    ) -> Result<Option<Function<'a>>> {
        let (path, all) = (&registration.path, &cx.script.surroundings.python_files);
        let Some(file) = all.iter().find(|file| file.registered_as.as_ref() == Some(path)) else {
            return Err(Refusal::new(
                Blocker::Unseen(format!("the file `{path}`")),
                format!("snout cannot read `{path}`"),
            ));
        };
        let source = Source::parse(&file.text);
        if !source.binds(name) {
            return Ok(None);
        }
        let (mut files, mut next) = (vec![file], 0);
        while let Some(importer) = files.get(next) {
            for module in importer.imports() {
                let found = all.iter().find(|file| module_name(file) == module);
                files.extend(found.filter(|found| files.iter().all(|known| known.name != found.name)));
            }
            next += 1;
        }
        let properties = settings::of_job(cx);
        let asks_for_3 = properties.get("pig.streaming.udf.python.command").is_some_and(|it| it.contains("python3"));
        let is_python_2 = engine == Engine::Jython || !(asks_for_3 || syntax::is_python_3(&source));
        Ok(Some(Function { name, engine, files, is_python_2 }))
    }

    /// The arguments of `pig.PythonFunction`.
    pub(super) fn definition(
        &self,
        cx: &mut Context<'_>,
        scope: &Scope,
        expr: &Expr,
        call: &Call,
        signature: Vec<Py>,
    ) -> Result<Vec<Py>> {
        self.check_call(scope, expr, call)?;
        for file in &self.files {
            self.check_file(cx, file)?;
        }
        self.warn(cx, expr, call);
        let mut arguments = vec![Py::str(format!("{}.{}.{}", folder(cx), module_name(self.files[0]), self.name))];
        arguments.extend(signature);
        if self.engine == Engine::Streaming {
            arguments.push(Py::keyword("engine", Py::str("streaming_python")));
        }
        if !self.is_python_2 {
            arguments.push(Py::keyword("python", Py::int(3)));
        }
        Ok(arguments)
    }

    fn check_call(&self, scope: &Scope, expr: &Expr, call: &Call) -> Result<()> {
        let is_java_object = |ty: &Type| matches!(ty, Type::DateTime | Type::BigDecimal);
        if call.arguments.iter().chain([expr]).any(|value| types::contains(&value.ty, &is_java_object)) {
            let message =
                format!("`{}` takes or returns a datetime or bigdecimal, which has no translation", self.name);
            return Err(self.refusal(message).note("pass the value as a chararray"));
        }
        if scope.is_in_lambda() {
            let message = format!("Spark cannot call the Python function `{}` for each tuple of a bag", self.name);
            return Err(self.refusal(message).note("call it before the GROUP, or give it the whole bag"));
        }
        Ok(())
    }

    fn check_file(&self, cx: &Context<'_>, file: &PythonFile) -> Result<()> {
        let is_namesake = |other: &PythonFile| module_name(other) == module_name(file) && other.text != file.text;
        if cx.script.surroundings.python_files.iter().any(is_namesake) {
            return Err(self.refusal(format!("the script has two Python files named `{}`", file.name)));
        }
        if !self.is_python_2 {
            return Ok(());
        }
        let source = Source::parse(&file.text);
        if let Err((line, phrase)) = syntax::for_python_3(&source) {
            return Err(self.refusal(format!("line {line} of `{}` has {phrase}, which Python 3 cannot run", file.name)));
        }
        let is_own = |module: &str| self.files.iter().any(|own| module_name(own) == module);
        let is_missing = |module: &&str| !is_own(module) && !is_available(module, self.engine == Engine::Jython);
        match source.imports().into_iter().find(is_missing).or_else(|| dropped_name(&source)) {
            Some(name) => {
                Err(self.refusal(format!("`{}` uses `{name}`, which has no translation to Python 3", file.name)))
            }
            None => Ok(()),
        }
    }

    fn warn(&self, cx: &mut Context<'_>, expr: &Expr, call: &Call) {
        let arguments: Vec<&Type> = call.arguments.iter().map(|argument| &argument.ty).collect();
        let mut is_plain = false;
        for file in &self.files {
            let source = Source::parse(&file.text);
            let definition = source.definition(self.name);
            let parameters = definition.map(|definition| source.parameters(definition)).unwrap_or_default();
            let given: Vec<(&str, &Type)> = parameters.into_iter().zip(arguments.iter().copied()).collect();
            let code = definition.map_or_else(|| vec![source.root()], |definition| reached_from(&source, definition));
            for (line, phrase) in differences(&source, &code, &given, self.is_python_2) {
                cx.warn_once(Some(expr.range), &format!("line {line} of `{}` {phrase}", file.name));
            }
            is_plain |= definition.is_some_and(|definition| {
                Body { source: &source, definition, arguments: &arguments }.returns(&expr.ty)
            });
        }
        let is_text = expr.ty.is_untyped() || expr.ty == Type::Chararray;
        if self.engine == Engine::Jython && !is_plain && !is_text {
            let message = format!(
                "if `{}` returns another type or width than it declares, Spark converts the value, whereas Pig keeps it",
                self.name
            );
            cx.warn_once(Some(expr.range), &message);
        }
    }

    fn refusal(&self, message: String) -> Refusal {
        Refusal::new(Blocker::Function(self.name.to_owned()), message)
    }
}

/// The copies of the Python files whose functions the script calls, for a folder beside the job.
pub(crate) fn files(cx: &Context<'_>) -> Vec<File> {
    let mut copies: Vec<File> = Vec::new();
    let mut waiting: Vec<&Expr> = cx.plan.nodes.iter().flat_map(|node| node.operator.expressions()).collect();
    while let Some(expr) = waiting.pop() {
        waiting.extend(expr.operands());
        let ExprKind::Call(call) = &expr.kind else { continue };
        let Class::User(name) = &call.function else { continue };
        let Ok(Callee::Python(function)) = callee(cx, name) else { continue };
        for file in function.files {
            let path = format!("{}/{}.py", folder(cx), module_name(file));
            let text = match function.is_python_2 {
                true => syntax::for_python_3(&Source::parse(&file.text)).ok(),
                false => Some(file.text.clone()),
            };
            if let Some(text) = text
                && copies.iter().all(|copy| copy.path != path)
            {
                copies.push(File { path, text: format!("{HEADING}{text}") });
            }
        }
    }
    copies
}

fn folder(cx: &Context<'_>) -> String {
    let name = cx.script.file_name;
    identifier(&format!("{}_udfs", name.rsplit_once('.').map_or(name, |(stem, _)| stem)))
}

fn module_name(file: &PythonFile) -> String {
    file.name.strip_suffix(".py").unwrap_or(&file.name).replace('.', "_")
}

/// A function, and the statements outside it whose names it mentions, directly or not.
fn reached_from<'t>(source: &'t Source<'_>, definition: Node<'t>) -> Vec<Node<'t>> {
    let (mut reached, mut next) = (vec![definition], 0);
    while let Some(code) = reached.get(next).copied() {
        for statement in children(source.root()) {
            let statement = statement.child_by_field_name("definition").unwrap_or(statement);
            let name = match statement.kind() {
                "expression_statement" => statement.named_child(0).map_or("", |it| source.field(it, "left")),
                _ => source.field(statement, "name"),
            };
            let mentions = |node: Node<'_>| node.kind() == "identifier" && source.of(node) == name;
            if !reached.contains(&statement) && descendants(code).any(mentions) {
                reached.push(statement);
            }
        }
        next += 1;
    }
    reached
}
