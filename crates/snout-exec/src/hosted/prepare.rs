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
    for (id, stage) in graph.stages.iter().enumerate() {
        let at_statement = |fault: Fault| fault.into_error(plan, stage.statement);
        if let Some(class) = source_class(&stage.op) {
            let facts = hosts.facts(&class.name, &class.options).map_err(|error| at_statement(error.into()))?;
            classes.push((stage.statement, class.name.clone(), facts.files.clone()));
            casters.insert(id, Caster::of(class, &facts));
        }
        if let Op::Store(Store { storer: StoreWith::User(storer), path, .. }) = &stage.op {
            let wanted = storers::wanted_files(&plan[stage.statement], &storer.class, path, files, hosts);
            classes.push((stage.statement, storer.class.name.clone(), wanted.map_err(at_statement)?));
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

/// The class of the user's that turns bytes into a stage's rows.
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
    let mut user_code: Vec<(NodeId, &str)> = Vec::new();
    for call in &graph.hosted {
        if options.stubs.function(&call.name).is_none() {
            user_code.push((call.statement, &call.name));
        }
    }
    for stage in &graph.stages {
        let name: &str = match &stage.op {
            Op::UserLoad { class, .. } => &class.name,
            Op::Store(Store { storer: StoreWith::User(storer), .. }) => &storer.class.name,
            Op::Stream { command, .. } => &command.written.command,
            _ => continue,
        };
        user_code.push((stage.statement, name));
    }
    match user_code.into_iter().min() {
        Some((node, code)) => {
            Err(Fault::of_kind(ErrorKind::NeedsTrust, format!("this would run `{code}`")).into_error(plan, node))
        }
        None => Ok(()),
    }
}
