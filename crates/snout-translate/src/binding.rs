//! Finds the parameters that cannot be arguments of the job, and says so.

use snout_data::Unseen;
use snout_diagnostic::{Code, Diagnostic, Severity, Span};
use snout_plan::{Action, NodeId, ParameterisedText, Step};

use crate::Finding;
use crate::context::Context;
use crate::finding::Refusal;
use crate::outline::ScriptParameter;
use crate::parameters::overlap;

/// The parameters whose values are written into the code that has just been made.
pub(crate) fn bound<'a>(cx: &Context<'a>) -> Vec<&'a ScriptParameter> {
    let mut texts: Vec<&ParameterisedText> = Vec::new();
    for (index, node) in cx.plan.nodes.iter().enumerate() {
        if cx.usage.is_needed(NodeId(index as u32)) {
            texts.extend(&node.parameterised_texts);
        }
    }
    let steps = cx.plan.steps.iter().filter(|step| !is_left_out(step));
    texts.extend(steps.flat_map(|step| &step.parameterised_texts));
    let places = Places::of(cx);
    cx.parameters.bound(&texts, &|at| places.matters(at))
}

/// Reports each bound parameter. One without a value is refused.
pub(crate) fn report(cx: &mut Context<'_>, bound: &[&ScriptParameter]) {
    let places = Places::of(cx);
    for parameter in bound {
        let name = &parameter.name;
        let Some(at) = parameter.uses.iter().copied().find(|at| places.matters(*at)) else { continue };
        let is_command = parameter.definition.as_ref().is_some_and(|definition| definition.is_command);
        let is_declared = parameter.definition.as_ref().is_some_and(|definition| !definition.is_default);
        let (severity, code, message) = match &parameter.value {
            None => {
                let cause = if is_command { Unseen::Command(name.clone()) } else { Unseen::Parameter(name.clone()) };
                cx.refuse_at(at, Refusal::unseen(&cause));
                continue;
            }
            Some(value) if is_command => (
                Severity::Warning,
                Code::MayDiffer,
                format!("the job does not run the command for `{name}`: it has today's output, `{value}`, written in"),
            ),
            Some(_) if is_declared => continue,
            Some(value) => (
                Severity::Info,
                Code::BoundParameter,
                format!("`{name}` shapes the job, so it is not an argument: the job has `{value}` written in"),
            ),
        };
        cx.report(Finding { diagnostic: Diagnostic::new(severity, code, at, message), blocker: None });
    }
}

/// Whether the job has nothing for a step, whatever its words: a REGISTER, or a SET that only tunes Hadoop.
fn is_left_out(step: &Step) -> bool {
    const TUNING: &str = "parallel reduce.tasks job.reduces .opts memory queue pool priority tmpfilecompression \
        speculative splitsize timeout";
    match &step.action {
        Action::Register(_) => true,
        Action::Set { key: Some(key), .. } => TUNING.split(' ').any(|word| key.to_lowercase().contains(word)),
        _ => false,
    }
}

/// The parts of the script that have no effect on the code.
struct Places {
    /// Relations that nothing needs, and steps that are left out. A macro's statement may be needed for one call and not for another.
    unneeded: Vec<Span>,
    needed: Vec<Span>,
    parallel_clauses: Vec<Span>,
}

impl Places {
    fn of(cx: &Context<'_>) -> Places {
        let outline = cx.script.outline;
        let mut places = Places { unneeded: Vec::new(), needed: Vec::new(), parallel_clauses: Vec::new() };
        for (index, node) in cx.plan.nodes.iter().enumerate() {
            let (id, span) = (NodeId(index as u32), outline.statements[outline.statement_of_node[index]].span);
            if cx.usage.is_needed(id) { &mut places.needed } else { &mut places.unneeded }.push(span);
            places.parallel_clauses.extend(node.written.parallel.map(|clause| (cx.script.locate)(id, clause.range)));
        }
        places.unneeded.extend(cx.plan.steps.iter().filter(|step| is_left_out(step)).map(|step| step.span));
        places
    }

    fn matters(&self, at: Span) -> bool {
        let is_in = |spans: &[Span]| spans.iter().any(|span| overlap(*span, at));
        !is_in(&self.parallel_clauses) && (is_in(&self.needed) || !is_in(&self.unneeded))
    }
}
