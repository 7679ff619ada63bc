//! The walk over a script's relations and steps.

use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::Unseen;
use snout_plan::{Action, Node, NodeId, Operator, Step};

use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::macros::Line;
use crate::module::remarks;
use crate::python::{Py, Statement, pig};
use crate::relation::{FIELDS, Relation, Row, column_names, fields_of};
use crate::schedule::{self, Task};
use crate::variables::{Kind, Variable, name_of};
use crate::{commands, operators, storage, types};

struct Walk<'w, 'a> {
    cx: &'w mut Context<'a>,
    lines: Vec<Line>,
    relations: FxHashMap<NodeId, Relation>,
    /// The refused nodes. What reads one whose schema is unseen is refused too, without a finding of its own.
    refused: FxHashSet<NodeId>,
    /// The first statement whose comments have not been written.
    next_statement: usize,
    /// For each statement, the aliases that it defines and that nothing needs.
    unneeded: FxHashMap<usize, Vec<String>>,
}

/// The statements for the script's steps, with a placeholder for each that is refused.
pub(crate) fn lines(cx: &mut Context<'_>) -> Vec<Line> {
    let (plan, outline) = (cx.plan, cx.script.outline);
    let (tasks, unneeded) = (schedule::tasks(plan, outline, &cx.usage), unneeded_aliases(cx));
    let (lines, relations, refused) = Default::default();
    let mut walk = Walk { cx, lines, relations, refused, next_statement: 0, unneeded };
    for (step, task) in tasks {
        (walk.cx.step, walk.cx.node) = (step, None);
        match task {
            Task::Node(id) if operators::is_translated_with_reader(walk.cx, id) => {}
            Task::Node(id) => walk.statement(outline.statement_of_node[id.0 as usize], |walk| walk.node(id)),
            Task::Step(index) => walk.statement(plan.steps[index].statement, |walk| walk.step(&plan.steps[index])),
            Task::Release(id) if walk.cx.usage.is_checkpointed(id) => {}
            // The statements of a macro's call must stay together.
            Task::Release(id) if !plan[id].macro_calls.is_empty() => {}
            Task::Release(_) if !outline.callers(plan.steps[step].statement).is_empty() => {}
            Task::Release(id) => {
                let call = walk.relations[&id].frame.clone().method("unpersist", []);
                walk.lines.push((Vec::new(), Statement::Expression(call)));
            }
            Task::ClearCache => {
                let call = Py::name("spark").attribute("catalog").method("clearCache", []);
                walk.lines.push((Vec::new(), Statement::Expression(call)));
            }
        }
    }
    walk.reach(outline.statements.len());
    let mut lines = walk.lines;
    lines.extend(remarks(&outline.closing).into_iter().map(|remark| (Vec::new(), remark)));
    cx.variables.remove_unread(&mut lines);
    lines
}

fn unneeded_aliases(cx: &Context<'_>) -> FxHashMap<usize, Vec<String>> {
    let outline = cx.script.outline;
    let mut unneeded: FxHashMap<usize, Vec<String>> = FxHashMap::default();
    for (index, node) in cx.plan.nodes.iter().enumerate() {
        let statement = outline.statement_of_node[index];
        let is_written = node.written.form.keyword().is_some() && !outline.statements[statement].text.is_empty();
        if is_written && node.alias.is_some() && !cx.usage.is_needed(NodeId(index as u32)) {
            unneeded.entry(statement).or_default().push(name_of(node));
        }
    }
    unneeded
}

impl Walk<'_, '_> {
    /// Writes the code that `translate` emits for a statement, after that statement's comments.
    fn statement(&mut self, statement: usize, translate: impl FnOnce(&mut Self)) {
        self.reach(statement + 1);
        translate(self);
        self.write(statement);
    }

    fn write(&mut self, statement: usize) {
        let callers = self.cx.script.outline.callers(statement);
        self.lines.extend(self.cx.body.drain(..).map(|line| (callers.clone(), line)));
    }

    /// Passes the statements before this one, and writes their comments.
    fn reach(&mut self, end: usize) {
        let statements = &self.cx.script.outline.statements;
        while self.next_statement < end.min(statements.len()) {
            let (index, statement) = (self.next_statement, &statements[self.next_statement]);
            self.cx.body.extend(remarks(&statement.remarks));
            if let Some(cause) = &statement.unseen {
                let refusal = Refusal::unseen(cause);
                let call = self.placeholder(index, &refusal.message, Vec::new());
                self.cx.emit(Statement::Expression(call));
                self.cx.refuse_at(statement.span, refusal);
            }
            for alias in self.unneeded.remove(&index).unwrap_or_default() {
                self.cx.emit(Statement::Comment(format!("`{alias}` is left out: nothing stores or dumps it.")));
            }
            self.write(index);
            self.next_statement += 1;
        }
    }

    fn node(&mut self, id: NodeId) {
        let plan = self.cx.plan;
        let node = &plan[id];
        let group = operators::group_before(self.cx, id);
        let sources = group.map_or(&node.inputs, |group| &plan[group].inputs);
        let inputs: Vec<Relation> = sources.iter().map(|input| self.relations[input].clone()).collect();
        self.cx.scalars.remove(&id);
        if let Operator::Store(_) = *node.operator {
            self.relations.insert(id, inputs[0].clone());
            return;
        }
        let scalars: Vec<NodeId> =
            group.iter().flat_map(|group| &plan[*group].scalars).chain(&node.scalars).copied().collect();
        for &scalar in &scalars {
            self.fetch_scalar(scalar);
        }
        self.cx.node = Some(id);
        let hidden = sources.iter().chain(&scalars).find_map(|source| self.hidden_by_refusal(*source));
        let translated = match (hidden, group) {
            (Some(cause), _) => Err(Refusal::unseen(cause)),
            (None, Some(_)) => operators::group_and_generate(self.cx, id, &inputs),
            (None, None) => operators::translate(self.cx, id, &inputs),
        };
        let checked = translated.and_then(|it| unseen_in(node).map_or(Ok(it), |cause| Err(Refusal::unseen(cause))));
        let relation = checked.unwrap_or_else(|refusal| {
            let relation = self.refused_node(id, group, &refusal, inputs);
            if hidden.is_none() {
                self.cx.refuse(refusal);
            }
            relation
        });
        let relation = self.with_variable(id, relation);
        self.relations.insert(id, relation);
    }

    /// A relation that the script does not name stays an expression.
    fn with_variable(&mut self, id: NodeId, relation: Relation) -> Relation {
        let (node, is_shared) = (&self.cx.plan[id], self.cx.usage.is_shared(id));
        if (node.alias.is_none() || node.written.form.is_helper()) && !is_shared && !self.refused.contains(&id) {
            return relation;
        }
        let mut frame = relation.frame.clone();
        if is_shared {
            frame = frame.method(if self.cx.usage.is_checkpointed(id) { "localCheckpoint" } else { "cache" }, []);
        }
        let variable = Variable { wanted_name: name_of(node), kind: Kind::Relation, alias: node.alias.clone() };
        let variable = self.cx.variables.add(variable);
        if let Some(names) = relation.plain_names() {
            self.cx.plain_relations.insert(variable.clone(), (id, names));
        }
        self.cx.emit(Statement::assign(&variable, frame));
        relation.with_frame(Py::name(variable))
    }

    fn fetch_scalar(&mut self, id: NodeId) {
        if self.cx.scalars.contains_key(&id) {
            return;
        }
        let node = &self.cx.plan[id];
        let variable = self.cx.variable(&format!("{}_row", name_of(node)), Kind::Scalar);
        self.cx.emit(Statement::assign(&variable, pig("scalar", [self.relations[&id].frame.clone()])));
        let column = |name: String| Py::name(&variable).index(Py::str(name));
        let row = match fields_of(node) {
            Some(_) => Row::Columns(column_names(node).into_iter().map(column).collect()),
            None => Row::Texts(column(FIELDS.to_owned())),
        };
        self.cx.scalars.insert(id, row);
    }

    fn step(&mut self, step: &Step) {
        let Err(refusal) = self.translate_step(step) else { return };
        let inputs = step.output().map(|id| self.relations[&id].frame.clone());
        let call = self.placeholder(step.statement, &refusal.message, inputs.into_iter().collect());
        self.cx.emit(Statement::Expression(call));
        let input = step.output().and_then(|id| self.cx.plan[id].inputs.first());
        if input.is_none_or(|input| self.hidden_by_refusal(*input).is_none()) {
            self.cx.refuse(refusal);
        }
    }

    fn translate_step(&mut self, step: &Step) -> Result<()> {
        self.cx.node = step.output();
        let call = match step.action {
            Action::Sink(id) if let Operator::Store(store) = &*self.cx.plan[id].operator => {
                storage::store(self.cx, store, &self.relations[&id])?
            }
            Action::Sink(id) => pig("evaluate", [self.relations[&id].frame.clone()]),
            Action::Dump(id) => storage::dump(self.cx, &self.relations[&id])?,
            Action::Barrier | Action::Call | Action::Return | Action::Fail(_) => return Ok(()),
            _ => return commands::translate(self.cx, step),
        };
        self.cx.emit(Statement::Expression(call));
        Ok(())
    }
}

impl<'a> Walk<'_, 'a> {
    /// What keeps the schema of a refused node from view.
    fn hidden_by_refusal(&self, id: NodeId) -> Option<&'a Unseen> {
        if self.refused.contains(&id) { unseen_in(&self.cx.plan[id]) } else { None }
    }

    fn refused_node(
        &mut self,
        id: NodeId,
        group: Option<NodeId>,
        refusal: &Refusal,
        inputs: Vec<Relation>,
    ) -> Relation {
        let (node, statement_of) = (&self.cx.plan[id], &self.cx.script.outline.statement_of_node);
        let statement = statement_of[id.0 as usize];
        if let Some(earlier) = group.map(|group| statement_of[group.0 as usize]).filter(|it| *it != statement) {
            self.quote(earlier);
        }
        let mut arguments: Vec<Py> = inputs.into_iter().map(|input| input.frame).collect();
        if unseen_in(node).is_none() {
            let columns = fields_of(node).map_or_else(|| format!("{FIELDS} array<string>"), types::columns_type);
            arguments.push(Py::keyword("columns", Py::str(columns)));
        }
        self.refused.insert(id);
        Relation::of(node, self.placeholder(statement, &refusal.message, arguments))
    }

    /// Quotes a statement, and returns the call that raises in its place.
    fn placeholder(&mut self, statement: usize, reason: &str, arguments: Vec<Py>) -> Py {
        self.quote(statement);
        pig("untranslated", [Py::str(reason)].into_iter().chain(arguments))
    }

    fn quote(&mut self, statement: usize) {
        let Some(statement) = self.cx.script.outline.statements.get(statement) else { return };
        self.cx.emit(Statement::Comment(format!("TODO: {}", statement.text.trim())));
    }
}

fn unseen_in(node: &Node) -> Option<&Unseen> {
    fields_of(node)?.iter().find_map(|field| field.ty.unseen_within()).map(|cause| &**cause)
}
