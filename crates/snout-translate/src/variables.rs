//! The variables of the generated code.
//!
//! Each is assigned once and has a number for a name, until the function that it belongs to is complete. It is then
//! named after its alias.

use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::Name;
use snout_plan::Node;

use crate::python::{Names, Py, Statement};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Relation,
    Column,
    Window,
    /// The row of a relation that is read as a scalar.
    Scalar,
    /// A macro's argument.
    Value,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub wanted_name: String,
    pub kind: Kind,
    /// Pig's name for the relation that it holds.
    pub alias: Option<Name>,
}

#[derive(Default)]
pub(crate) struct Variables(FxHashMap<String, Variable>);

impl Variables {
    pub(crate) fn add(&mut self, variable: Variable) -> String {
        let number = format!("#{}", self.0.len());
        self.0.insert(number.clone(), variable);
        number
    }

    pub(crate) fn get(&self, number: &str) -> Option<&Variable> {
        self.0.get(number)
    }

    /// Names the parameters and variables of one function, and returns the names of the parameters.
    ///
    /// As in the script, a name is used again once nothing needs its old value. `chosen` overrides wanted names.
    pub(crate) fn name(
        &self,
        parameters: &[String],
        body: &mut [Statement],
        chosen: &FxHashMap<String, String>,
    ) -> Vec<String> {
        let (mut taken, mut last_uses) = (Names::default(), FxHashMap::default());
        for (index, statement) in body.iter().enumerate() {
            for variable in variables_in(statement) {
                taken.reserve(&variable);
                last_uses.insert(variable, index);
            }
        }
        let mut names: FxHashMap<String, String> = FxHashMap::default();
        let mut holders: FxHashMap<(String, Kind), String> = FxHashMap::default();
        let assigned = body
            .iter()
            .enumerate()
            .flat_map(|(index, statement)| assigned_by(statement).iter().map(move |variable| (Some(index), variable)));
        for (index, number) in parameters.iter().map(|parameter| (None, parameter)).chain(assigned) {
            let Some(variable) = self.get(number) else { continue };
            let wanted = chosen.get(number).unwrap_or(&variable.wanted_name);
            let name = match holders.insert((wanted.clone(), variable.kind), number.clone()) {
                Some(old) if index.is_some() && last_uses.get(&old).copied() <= index => names[&old].clone(),
                _ => taken.take(wanted),
            };
            names.insert(number.clone(), name);
        }
        for statement in body {
            statement.rename(&names);
        }
        parameters.iter().map(|parameter| names.get(parameter).unwrap_or(parameter).clone()).collect()
    }

    /// Removes the assignments that nothing reads, such as that of a nested alias whose aggregate Spark computes.
    pub(crate) fn remove_unread<Tag>(&self, lines: &mut Vec<(Tag, Statement)>) {
        let mut read = FxHashSet::default();
        lines.reverse();
        lines.retain(|(_, statement)| {
            let is_unread = |variable: &String| self.get(variable).is_some() && !read.contains(variable);
            if assigned_by(statement).iter().any(is_unread) {
                return false;
            }
            read.extend(variables_in(statement));
            true
        });
        lines.reverse();
    }
}

pub(crate) fn assigned_by(statement: &Statement) -> &[String] {
    if let Statement::Assign(variables, _) = statement { variables } else { &[] }
}

/// Every name that a statement reads, in order, with repeats.
pub(crate) fn variables_in(statement: &Statement) -> Vec<String> {
    let mut found = Vec::new();
    for expression in statement.expressions() {
        expression.each_variable(&mut |name| found.push(name.to_owned()));
    }
    found
}

/// What to call a node's relation. A macro's own alias loses the macro's name.
pub(crate) fn name_of(node: &Node) -> String {
    match node.written_alias.as_deref().or(node.alias.as_deref()) {
        Some(alias) if alias != "@" => alias.rsplit('.').next().unwrap_or(alias).to_owned(),
        _ => "rows".to_owned(),
    }
}

/// Replaces each part of the statements for which `replacement` has one.
pub(crate) fn replace(body: &mut [Statement], replacement: &mut dyn FnMut(&Py) -> Option<Py>) {
    for statement in body {
        let mut pending = statement.expressions_mut();
        while let Some(part) = pending.pop() {
            match replacement(part) {
                Some(new) => *part = new,
                None => pending.extend(part.parts_mut()),
            }
        }
    }
}
