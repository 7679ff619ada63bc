//! The walk over a script's steps, and the module that it gives.

use rustc_hash::FxHashMap;
use snout_plan::{Action, NodeId, Operator, Step};

use crate::context::Context;
use crate::finding::Result;
use crate::python::{Function, Parameter, Py, Statement, pig, print_module};
use crate::relation::Relation;
use crate::{File, Options, Script, Translation, commands, operators, storage};

pub(crate) fn translate(script: &Script<'_>, _options: &Options) -> Translation {
    let mut cx = Context::new(script);
    let mut relations = FxHashMap::default();
    for (index, step) in script.plan.steps.iter().enumerate() {
        cx.step = index;
        if let Err(refusal) = translate_step(&mut cx, step, &mut relations) {
            cx.refuse(refusal);
            return Translation { files: Vec::new(), findings: cx.findings };
        }
    }
    let imports = ["from pyspark.sql import SparkSession", "from pyspark.sql import functions as F", "import pig"];
    let mut module: Vec<_> = imports.map(|line| Statement::Import(line.into())).into();
    module.extend(cx.constants.into_iter().map(|(name, value)| Statement::assign(name, value)));
    let parameters = vec![Parameter { name: "spark".into(), annotation: "SparkSession", default: None }];
    let body = [cx.set_up, cx.body].concat();
    module.push(Statement::Function(Function { name: "main".into(), parameters, result: "None".into(), body }));
    module.push(Statement::IfMain(pig("run", [Py::name("main")])));
    let stem = script.file_name.rsplit_once('.').map_or(script.file_name, |(stem, _)| stem);
    Translation { files: vec![File { path: format!("{stem}.py"), text: print_module(&module) }], findings: cx.findings }
}

fn translate_step(cx: &mut Context<'_>, step: &Step, relations: &mut FxHashMap<NodeId, Relation>) -> Result<()> {
    cx.node = None;
    let output = match step.action {
        Action::Sink(node) | Action::Dump(node) => node,
        Action::Barrier | Action::Call | Action::Return | Action::Fail(_) => return Ok(()),
        _ => return commands::translate(cx, step),
    };
    let plan = cx.plan;
    let mut nodes = plan.upstream(&[output]);
    nodes.sort();
    nodes.retain(|id| !relations.contains_key(id));
    for id in nodes {
        cx.node = Some(id);
        let inputs: Vec<_> = plan[id].inputs.iter().map(|input| relations[input].clone()).collect();
        if let Operator::Store(store) = &*plan[id].operator {
            let call = storage::store(cx, store, &inputs[0])?;
            cx.emit(Statement::Expression(call));
            relations.insert(id, inputs[0].clone());
            continue;
        }
        let frame = operators::translate(cx, &plan[id], &inputs)?;
        let variable = cx.names.take(plan[id].alias.as_deref().unwrap_or("rows"));
        cx.emit(Statement::assign(&variable, frame));
        relations.insert(id, Relation { frame: Py::name(variable) });
    }
    if let Action::Dump(_) = step.action {
        cx.node = Some(output);
        let call = storage::dump(cx, &relations[&output])?;
        cx.emit(Statement::Expression(call));
    }
    Ok(())
}
