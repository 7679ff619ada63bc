//! Calls of functions that snout has no body for.

use std::sync::OnceLock;

use parking_lot::Mutex;
use snout_data::batch::{Batch, Column};
use snout_data::{Field, Name, Type};
use snout_plan::NodeId;
use snout_udf::{Call, Facts, Function, Interface};

use super::misfits::Misfits;
use super::{bag_of, blame, hosts};
use crate::Options;
use crate::context::Context;
use crate::evaluate::{Evaluator, Scope};
use crate::fault::{Fault, Result};
use crate::graph::{Op, Stage};
use crate::task::{Rows, Task, TaskSource};

/// One call site. A pipeline that has one runs on a single thread, so that the function sees its rows in order.
pub(crate) struct HostedCall {
    pub name: Name,
    pub statement: NodeId,
    pub code: Callee,
    pub(super) interface: OnceLock<Interface>,
    pub(super) misfits: Mutex<Misfits>,
    function: Mutex<Option<Box<dyn Function>>>,
}

/// What kind of class is called.
pub(crate) enum Callee {
    Function {
        options: Vec<String>,
        fields: Option<Vec<Field>>,
        result: Type,
    },
    /// See [`Hosts::comparator`](snout_udf::Hosts::comparator).
    Comparator {
        key_column: Option<usize>,
    },
    /// A caster or storer that turns out to be needed once the classes have been asked.
    ReadyMade,
}

impl HostedCall {
    pub(crate) fn new(name: Name, statement: NodeId, code: Callee) -> HostedCall {
        let (interface, misfits, function) = Default::default();
        HostedCall { name, statement, code, interface, misfits, function }
    }

    pub(super) fn ready_made(name: Name, statement: NodeId, function: Box<dyn Function>) -> HostedCall {
        HostedCall { function: Mutex::new(Some(function)), ..HostedCall::new(name, statement, Callee::ReadyMade) }
    }

    pub(super) fn make(&self, options: &Options) -> Result<()> {
        let made = match &self.code {
            Callee::Function { .. } if let Some(stub) = options.stubs.function(&self.name) => stub,
            Callee::Function { options: constructor, fields, result } => {
                let call = Call { name: &self.name, options: constructor, arguments: fields.as_deref() };
                hosts(options).function(&call, result)?
            }
            Callee::Comparator { key_column } => hosts(options).comparator(&self.name, *key_column)?,
            Callee::ReadyMade => return Ok(()),
        };
        *self.function.lock() = Some(made);
        Ok(())
    }

    pub(crate) fn facts(&self) -> Facts {
        match &*self.function.lock() {
            Some(function) => function.facts(),
            None => Facts::default(),
        }
    }

    pub(super) fn watch_variables(&self) -> Result<()> {
        self.with_function(|function| Ok(function.watch_variables()?))
    }

    pub(super) fn has_changed_variables(&self) -> bool {
        self.function.lock().as_ref().is_some_and(|function| function.has_changed_variables())
    }

    fn with_function<T>(&self, work: impl FnOnce(&mut dyn Function) -> Result<T>) -> Result<T> {
        match self.function.lock().as_deref_mut() {
            Some(function) => work(function),
            None => Err(Fault::new(format!("`{}` has not been made", self.name))),
        }
    }

    pub(crate) fn start(&self) -> Result<()> {
        self.with_function(|function| Ok(function.start(self.interface.get().unwrap_or(&Interface::Exec))?))
    }

    /// A fault has the index of its row among the arguments.
    pub(crate) fn call(&self, arguments: &Batch) -> Result<Column> {
        let rows = bag_of(arguments);
        let results = self.with_function(|function| function.call(&rows).map_err(|error| blame(error, &rows)));
        let mut misfits = self.misfits.lock();
        match (&results, &self.code) {
            (Ok(results), Callee::Function { result, .. }) => misfits.look_through(results, result),
            // The function's own failure does not come from what it returned before.
            _ => *misfits = Misfits::default(),
        }
        Ok(results?.into())
    }

    pub(crate) fn finish(&self) -> Result<()> {
        if let Some(mut function) = self.function.lock().take() {
            function.finish()?;
        }
        Ok(())
    }
}

/// What a FOREACH gives after its last row, if one of its functions needs the end of the input: Pig computes it once
/// more, over a row of nulls. See the conformance case java-contracts/rows-held-until-the-end-of-input.
pub(crate) fn rows_after_the_last<'r>(stage: &'r Stage, context: &'r Context<'r>) -> Option<TaskSource<'r>> {
    let Op::Foreach(foreach) = &stage.op else { return None };
    let mut waiting = Vec::new();
    for expr in foreach.locals.iter().chain(&foreach.items) {
        expr.collect_hosted(&mut waiting);
    }
    waiting.retain(|call| call.facts().needs_end_of_input);
    if waiting.is_empty() {
        return None;
    }
    let task: Task<'r> = Box::new(move |_| {
        for call in waiting {
            call.with_function(|function| Ok(function.end_input()?))?;
        }
        let nulls = Rows::new(Batch::new(1, Vec::new()), None);
        let factors = Evaluator::new(context).generate(&foreach.items, &Scope::new(&nulls.batch, &foreach.locals))?;
        Ok(nulls.expand(factors))
    });
    Some(Box::new(std::iter::once(task)))
}
