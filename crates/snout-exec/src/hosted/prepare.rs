//! Makes the user's classes before any row is read, and changes the graph as they require.

use rustc_hash::FxHashMap;
use snout_plan::{NodeId, Plan};
use snout_storage::FileSystem;

use super::casters::{Caster, use_own_casters};
use super::{interfaces, storers};
use crate::fault::Fault;
use crate::graph::{Graph, Op, Store, StoreWith, UserClass};
use crate::{Error, ErrorKind, Options};

pub(crate) fn prepare(plan: &Plan, graph: &mut Graph, files: &FileSystem, options: &Options) -> Result<(), Error> {
    require_hosts(plan, graph, options)?;
    make_functions(plan, graph, options)?;
    let Some(hosts) = options.hosts.as_deref() else { return Ok(()) };

    let mut classes = Vec::new();
    for call in &graph.hosted {
        classes.push((call.statement, call.name.clone(), call.facts().files));
    }
    let mut casters = FxHashMap::default();
    for (id, step) in graph.steps.iter().enumerate() {
        let at_statement = |fault: Fault| fault.into_error(plan, step.statement);
        if let Some(class) = source_class(&step.op) {
            let facts = hosts.facts(&class.name, &class.options).map_err(|error| at_statement(error.into()))?;
            classes.push((step.statement, class.name.clone(), facts.files.clone()));
            casters.insert(id, Caster::of(class, &facts));
        }
        if let Op::Store(Store { storer: StoreWith::User(storer), path, .. }) = &step.op {
            let wanted = storers::wanted_files(&plan[step.statement], &storer.class, path, files, hosts);
            classes.push((step.statement, storer.class.name.clone(), wanted.map_err(at_statement)?));
        }
    }
    let mut has_new_jvm = false;
    for (statement, class, wanted) in classes {
        has_new_jvm |=
            hosts.provide(&class, &wanted).map_err(|error| Fault::from(error).into_error(plan, statement))?;
    }
    if has_new_jvm {
        make_functions(plan, graph, options)?;
    }

    interfaces::choose(graph, hosts);
    use_own_casters(plan, graph, &casters, hosts)?;
    storers::settle_destinations(plan, graph, files, hosts)
}

fn make_functions(plan: &Plan, graph: &Graph, options: &Options) -> Result<(), Error> {
    for call in &graph.hosted {
        call.make(options).map_err(|fault| fault.into_error(plan, call.statement))?;
    }
    Ok(())
}

/// The class of the user's that turns bytes into a step's rows.
fn source_class(op: &Op) -> Option<UserClass> {
    match op {
        Op::UserLoad { class, .. } => Some(class.clone()),
        Op::Stream { command, .. } => {
            let (name, options) = snout_udf::java_codec(command.written.outputs.first())?;
            Some(UserClass { name: name.clone(), options: options.clone() })
        }
        _ => None,
    }
}

/// Without hosts, refuses the first of the user's functions, classes and commands that the graph would run.
fn require_hosts(plan: &Plan, graph: &Graph, options: &Options) -> Result<(), Error> {
    if options.hosts.is_some() {
        return Ok(());
    }
    let in_steps = graph.steps.iter().filter_map(|step| match &step.op {
        Op::UserLoad { class, .. } => Some((step.statement, &*class.name)),
        Op::Store(Store { storer: StoreWith::User(storer), .. }) => Some((step.statement, &*storer.class.name)),
        Op::Stream { command, .. } => Some((step.statement, &*command.written.command)),
        _ => None,
    });
    let calls = graph.hosted.iter().filter(|call| options.stubs.function(&call.name).is_none());
    let first: Option<(NodeId, &str)> = calls.map(|call| (call.statement, &*call.name)).chain(in_steps).min();
    match first {
        Some((node, code)) => {
            Err(Fault::of_kind(ErrorKind::NeedsTrust, format!("this would run `{code}`")).into_error(plan, node))
        }
        None => Ok(()),
    }
}
