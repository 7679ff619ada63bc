//! What the translation of one statement can see, and what it can add to the job.

use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::Name;
use snout_diagnostic::{Code, Diagnostic, Span};
use snout_plan::{BagUses, Node, NodeId, ParameterisedText, Plan, TextRange, TextRole};

use crate::facts::Facts;
use crate::finding::Refusal;
use crate::parameters::Parameters;
use crate::python::{Names, Py, Statement};
use crate::relation::Row;
use crate::settings::Settings;
use crate::storage::Paths;
use crate::untyped::Contents;
use crate::usage::{Usage, outputs};
use crate::variables::{Kind, Variable, Variables};
use crate::{Finding, Script};

pub(crate) struct Context<'a> {
    pub script: &'a Script<'a>,
    pub plan: &'a Plan,
    /// The node that is being translated. A command has none.
    pub node: Option<NodeId>,
    /// An index into the plan's steps: the one that is being translated, or else the next one.
    pub step: usize,
    pub usage: Usage,
    pub facts: Facts,
    pub contents: Contents,
    pub bag_uses: BagUses<'a>,
    pub parameters: Parameters<'a>,
    pub settings: Settings<'a>,
    pub paths: Paths<'a>,
    /// The row of each relation that has been fetched as a scalar.
    pub scalars: FxHashMap<NodeId, Row>,
    /// The node of each variable whose DataFrame has exactly the columns of that node's schema, and their names.
    pub plain_relations: FxHashMap<String, (NodeId, Vec<String>)>,
    pub findings: Vec<Finding>,
    /// The names of the module's constants and functions, and of `main`'s arguments and set-up.
    pub names: Names,
    pub variables: Variables,
    /// The statements for the current node or step.
    pub body: Vec<Statement>,
    /// The statements at the start of `main`.
    pub set_up: Vec<Statement>,
    pub constants: Vec<(String, Py)>,
    constant_names: FxHashMap<Py, String>,
    pub imports: Vec<String>,
}

impl<'a> Context<'a> {
    /// `bound` are the parameters that must not become arguments.
    pub(crate) fn new(script: &'a Script<'a>, bound: &FxHashSet<Name>) -> Context<'a> {
        let (plan, mut names) = (script.plan, Names::default());
        names.reserve_lambda_parameters();
        Context {
            script,
            plan,
            node: None,
            step: 0,
            usage: Usage::of(plan),
            facts: Facts::of(plan),
            contents: Contents::new(plan),
            bag_uses: BagUses::of(plan, &outputs(plan)),
            parameters: Parameters::new(&script.outline.parameters, bound, &mut names),
            settings: Settings::of(script),
            paths: Paths::of(plan),
            scalars: FxHashMap::default(),
            plain_relations: FxHashMap::default(),
            findings: Vec::new(),
            names,
            variables: Variables::default(),
            body: Vec::new(),
            set_up: Vec::new(),
            constants: Vec::new(),
            constant_names: FxHashMap::default(),
            imports: Vec::new(),
        }
    }

    /// A new variable, which gets its name once its function is complete.
    pub(crate) fn variable(&mut self, wanted_name: &str, kind: Kind) -> String {
        self.variables.add(Variable { wanted_name: wanted_name.to_owned(), kind, alias: None })
    }

    /// Gives a DataFrame a variable, in a statement before the one that is being translated.
    pub(crate) fn assign(&mut self, wanted_name: &str, frame: Py) -> Py {
        let variable = self.variable(wanted_name, Kind::Relation);
        self.emit(Statement::assign(&variable, frame));
        Py::name(variable)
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
        if let Some(name) = self.constant_names.get(&value) {
            return Py::name(name);
        }
        let name = self.names.take(&name.to_uppercase());
        self.constant_names.insert(value.clone(), name.clone());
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
        let mut code = None;
        for known in self.parameterised_texts().iter().filter(|known| known.role == role && known.text == text) {
            code = self.parameters.read(known);
        }
        code.unwrap_or_else(|| Py::str(text))
    }

    /// The Python `str` that computes a text of the current node or step, if the job's arguments are in it.
    pub(crate) fn argument(&mut self, role: TextRole) -> Option<Py> {
        let mut code = None;
        for known in self.parameterised_texts().iter().filter(|known| known.role == role) {
            code = self.parameters.read(known);
        }
        code
    }

    fn parameterised_texts(&self) -> &'a [ParameterisedText] {
        match self.current_node() {
            Some(node) => &node.parameterised_texts,
            None => self.plan.steps.get(self.step).map_or(&[], |step| &step.parameterised_texts),
        }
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
        self.refuse_at(self.span(refusal.range), refusal);
    }

    pub(crate) fn refuse_at(&mut self, at: Span, refusal: Refusal) {
        let mut diagnostic = Diagnostic::error(Code::CannotTranslate, at, refusal.message);
        diagnostic.notes.extend(refusal.note);
        self.report(Finding { diagnostic, blocker: Some(refusal.blocker) });
    }

    pub(crate) fn report(&mut self, finding: Finding) {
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
