//! Refuses, before any work is done, what a run is certain to refuse later.

use snout_data::Unseen;
use snout_plan::{Action, Command, Step};
use snout_storage::FileError;
use snout_syntax::Span;

use super::outputs;
use crate::properties::require_supported;
use crate::session::Session;
use crate::stopped::{Refusal, Stopped};

pub(super) fn check(session: &Session<'_>) -> Result<(), Stopped> {
    let analysis = session.analysis();
    if let Err(refusal) = session.properties.require_supported() {
        return Err(refusal.at_span(analysis, Span::default(), None));
    }
    let reached: Vec<_> = analysis.steps.iter().take_while(|step| !matches!(step.action, Action::Fail(_))).collect();
    for step in &reached {
        require_supported_step(session, step)?;
    }
    for (cause, at) in &analysis.unseen {
        if let Unseen::File(path) = &**cause {
            let refusal = Refusal::Unsupported(FileError::Remote(path.to_string()).to_string());
            return Err(refusal.at_span(analysis, *at, None));
        }
    }
    let nodes: Vec<_> = reached.iter().copied().filter_map(Step::output).collect();
    if !nodes.is_empty() && session.is_final(&nodes) {
        session.check_support(session.plan(), &nodes)?;
    }

    let mut stores = Vec::new();
    for step in reached {
        match step.action {
            // A command may remove an output, so only the STOREs before the first command are certain.
            Action::Command(_) => break,
            Action::Sink(node) if analysis.faults(&[node]).is_empty() => stores.push(step.clone()),
            _ => {}
        }
    }
    outputs::check(session, &stores)
}

/// Refuses a command, a flag of EXPLAIN or a property that snout does not support.
pub(super) fn require_supported_step(session: &Session<'_>, step: &Step) -> Result<(), Stopped> {
    let name = match &step.action {
        Action::Command(Command::OnCluster(keyword)) => format!("`{keyword}`"),
        Action::Explain { flags, .. } => match flags.iter().find(|flag| !flag.ends_with("brief")) {
            Some(flag) => format!("EXPLAIN with `{flag}`"),
            None => return Ok(()),
        },
        Action::Set { key: Some(key), value: Some(value) } => {
            return require_supported(key, value).map_err(|refusal| refusal.at(session.analysis(), step));
        }
        _ => return Ok(()),
    };
    Err(Refusal::Unsupported(format!("snout cannot run {name}")).at(session.analysis(), step))
}
