//! What the translation of one statement can see, and what it can add to the job.

use snout_diagnostic::{Code, Diagnostic, Span};
use snout_plan::{Node, NodeId, ParameterisedText, Plan, TextRange, TextRole};

use crate::finding::Refusal;
use crate::python::{Names, Py, Statement};
use crate::{Finding, Script};

pub(crate) struct Context<'a> {
    pub script: &'a Script<'a>,
    pub plan: &'a Plan,
    /// The node that is being translated. A command has none.
    pub node: Option<NodeId>,
    /// An index into the plan's steps: the one that is being translated, or else the next one.
    pub step: usize,
    pub findings: Vec<Finding>,
    pub names: Names,
    /// The statements of the function that is being written.
    pub body: Vec<Statement>,
    /// The statements at the start of `main`.
    pub set_up: Vec<Statement>,
    pub constants: Vec<(String, Py)>,
    pub imports: Vec<String>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(script: &'a Script<'a>) -> Context<'a> {
        let (findings, names, body, set_up, constants, imports) = Default::default();
        Context { script, plan: script.plan, node: None, step: 0, findings, names, body, set_up, constants, imports }
    }

    pub(crate) fn current_node(&self) -> Option<&'a Node> {
        Some(&self.plan[self.node?])
    }

    /// Adds a statement before the one that is being translated.
    pub(crate) fn emit(&mut self, statement: Statement) {
        self.body.push(statement);
    }

    /// Adds a statement to the start of `main`, unless it is there already.
    pub(crate) fn set_up(&mut self, statement: Statement) {
        if !self.set_up.contains(&statement) {
            self.set_up.push(statement);
        }
    }

    /// Names a value at the top of the module, in upper case. An equal value keeps its first name.
    pub(crate) fn constant(&mut self, name: &str, value: Py) -> Py {
        if let Some((name, _)) = self.constants.iter().find(|(_, known)| *known == value) {
            return Py::name(name);
        }
        let name = self.names.take(&name.to_uppercase());
        self.constants.push((name.clone(), value));
        Py::name(name)
    }

    /// Imports a module that lies beside the job. `F`, `T`, `Window`, `Decimal` and `pig` are imported where they are used.
    pub(crate) fn import(&mut self, module: &str) {
        if !self.imports.iter().any(|known| known == module) {
            self.imports.push(module.to_owned());
        }
    }

    /// A path or option of the current node, as a string or as an f-string of the job's arguments.
    ///
    /// A parameter becomes an argument only if each of its uses goes through this or [`Context::argument`]. So it is
    /// safe to look at a text and not to ask: the parameter is then bound to its present value.
    pub(crate) fn text(&mut self, role: TextRole, text: &str) -> Py {
        self.argument(role).unwrap_or_else(|| Py::str(text))
    }

    /// The Python `str` that computes a text of the current node or step, if the job's arguments are in it.
    pub(crate) fn argument(&mut self, _role: TextRole) -> Option<Py> {
        None
    }

    /// Says that the rows may differ from Pig's. `range` counts from the start of the statement.
    pub(crate) fn warn(&mut self, range: Option<TextRange>, message: impl Into<String>) {
        let diagnostic = Diagnostic::warning(Code::MayDiffer, self.span(range), message);
        self.report(Finding { diagnostic, blocker: None });
    }

    /// The same, but only at the first place in the script that has this message.
    pub(crate) fn warn_once(&mut self, range: Option<TextRange>, message: &str) {
        if !self.findings.iter().any(|finding| finding.diagnostic.message == message) {
            self.warn(range, message);
        }
    }

    pub(crate) fn refuse(&mut self, refusal: Refusal) {
        let mut diagnostic = Diagnostic::error(Code::CannotTranslate, self.span(refusal.range), refusal.message);
        diagnostic.notes.extend(refusal.note);
        self.report(Finding { diagnostic, blocker: Some(refusal.blocker) });
    }

    fn report(&mut self, finding: Finding) {
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }

    fn span(&self, range: Option<TextRange>) -> Span {
        match (self.node, range) {
            (Some(node), Some(range)) => (self.script.locate)(node, range),
            (Some(node), None) => self.plan[node].span,
            (None, _) => self.plan.steps.get(self.step).map(|step| step.span).unwrap_or_default(),
        }
    }
}
