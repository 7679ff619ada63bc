//! One run, with a copy of all that it needs so that typing can go on.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use snout_analysis::Answers;
use snout_ide::{RunScope, Selected, is_illustrate};
use snout_project::{Context, Finding, Options, ReadError, Workspace};
use snout_run::{PreviewOptions, Stopped, WhenToIllustrate, preview};
use snout_syntax::{TextRange, TextSize};
use tower_lsp::jsonrpc::{Error, Result};

use super::table::{AnswerBuilder, RunAnswer};
use super::{RunArgument, Show, WhenExamples, failure};
use crate::document::Document;
use crate::lines::{Encoding, Lines};
use crate::session::Session;

const DEFAULT_ROWS: usize = 100;
const MOST_ROWS: usize = 10_000;
const DEFAULT_SECONDS: f64 = 60.0;
const MOST_SECONDS: f64 = 86_400.0;

pub(super) struct RunJob {
    argument: RunArgument,
    script: Arc<Path>,
    text: Arc<str>,
    encoding: Encoding,
    scope: RunScope,
    options: Options,
    pub preview: PreviewOptions,
    pub time: Duration,
    /// Setting this flag makes a live run stop computing its aliases together, and take them one by one.
    pub impatient: Arc<AtomicBool>,
}

impl RunJob {
    pub(super) fn new(session: &mut Session, argument: RunArgument) -> Result<RunJob> {
        // The analysis also finds the imports, which must be saved before a live run is trusted.
        let mut selects_illustrate = false;
        if let Some((_, document)) = session.analysed(&argument.uri)
            && let Some(range) = argument.range
        {
            selects_illustrate = is_illustrate(document.analysis(), document.lines.offsets(range));
        }
        let Some(document) = session.document(&argument.uri) else {
            return Err(Error::invalid_params(format!("{} is not open", argument.uri)));
        };
        if document.is_too_large() {
            return Err(failure::failed(format!("the script {}", ReadError::TooLarge)));
        }
        let seconds = argument.seconds.unwrap_or(DEFAULT_SECONDS);
        if seconds <= 0.0 {
            return Err(Error::invalid_params("`seconds` must be more than 0"));
        }
        let mut options = session.profile.options_for_run(&argument.params, argument.trust);
        // Nobody asked for a live run, so it must not start a command that is still being typed.
        if argument.show == Show::Live && !session.is_saved(document) {
            options.trust = false;
        }
        Ok(RunJob {
            script: document.context.script.clone(),
            text: document.text().clone(),
            encoding: session.profile.encoding,
            scope: scope(&argument, document),
            options,
            preview: PreviewOptions {
                limit: argument.limit.unwrap_or(DEFAULT_ROWS).min(MOST_ROWS),
                illustrate: match argument.examples {
                    WhenExamples::Never => WhenToIllustrate::Never,
                    WhenExamples::WithoutData if !selects_illustrate => WhenToIllustrate::WithoutData,
                    _ => WhenToIllustrate::Always,
                },
                buffers: session.buffers.clone(),
                answers: answers_of_user_code(document),
                ..PreviewOptions::default()
            },
            time: Duration::from_secs_f64(seconds.min(MOST_SECONDS)),
            impatient: Arc::default(),
            argument,
        })
    }

    pub(super) fn answer(self) -> Result<RunAnswer> {
        tracing::info!(
            script = %self.script.display(),
            scope = ?self.scope,
            limit = self.preview.limit,
            examples = ?self.preview.illustrate,
            trust = self.options.trust,
            "started a preview"
        );
        let context = run_context(&self.options, &self.script, self.argument.inputs.clone())?;
        let mut answer = AnswerBuilder::new(Lines::new(self.text.to_string(), self.encoding), self.argument.expand);
        let is_live = self.scope == RunScope::Live;
        let cancel = if is_live { &self.impatient } else { &self.preview.cancel };
        match self.add(&context, &mut answer, cancel, None) {
            Ok(()) => {}
            Err((_, selected)) if is_live => self.add_one_by_one(&context, &mut answer, &selected),
            Err((stopped, _)) => return Err(failure::stopped(stopped)),
        }
        Ok(answer.finish())
    }

    /// One alias that fails or is slow must not cost the rows of the others.
    fn add_one_by_one(&self, context: &Context, answer: &mut AnswerBuilder, all: &[Selected]) {
        for one in all {
            match self.add(context, answer, &self.preview.cancel, Some(one)) {
                Ok(()) => {}
                Err((Stopped::Cancelled, _)) => return answer.warn(failure::timed_out(self.time).message.into()),
                Err((stopped, _)) => answer.warn(failure::stopped(stopped).message.into()),
            }
        }
    }

    /// Computes the relations of the scope, or `only` one of them. A failure comes with the relations that were tried.
    fn add(
        &self,
        context: &Context,
        answer: &mut AnswerBuilder,
        cancel: &Arc<AtomicBool>,
        only: Option<&Selected>,
    ) -> std::result::Result<(), (Stopped, Vec<Selected>)> {
        // A preview analyses the script again after each barrier, and the choice from the last analysis counts.
        let last_choice = RefCell::default();
        let options = PreviewOptions { cancel: cancel.clone(), ..self.preview.clone() };
        let outcome = preview(context, self.text.clone(), options, |analysis| {
            let mut selected = self.scope.relations(analysis, self.argument.alias.as_deref());
            if let Some(only) = only {
                selected.retain(|one| one.alias == only.alias && one.statement == only.statement);
            }
            let nodes = selected.iter().map(|one| one.node).collect();
            let errors = Finding::of(analysis, self.scope.blocking_errors(analysis, &selected));
            last_choice.replace((selected, errors));
            nodes
        });
        let (selected, errors): (Vec<Selected>, Vec<Finding>) = last_choice.into_inner();
        let mut found = match outcome {
            Err(stopped) => return Err((stopped, selected)),
            Ok(_) if !errors.is_empty() => return Err((Stopped::Failed(errors), selected)),
            Ok(found) => found,
        };
        // A live run already has every intermediate relation among its results.
        if self.scope == RunScope::Live {
            found.examples = None;
        }
        answer.add(&selected, found, &context.root);
        Ok(())
    }
}

fn scope(argument: &RunArgument, document: &Document) -> RunScope {
    match (argument.show, argument.range) {
        (Show::Selection, Some(range)) => RunScope::Selection(document.lines.offsets(range)),
        (Show::Selection, None) => RunScope::Selection(TextRange::up_to(TextSize::of(document.lines.text()))),
        (Show::Outputs, _) => RunScope::Outputs,
        (Show::Live, _) => RunScope::Live,
    }
}

/// A run reuses only these answers. It reads files afresh, because not every client says when they change.
fn answers_of_user_code(document: &Document) -> Answers {
    let mut answers = Answers::default();
    for (need, answer) in document.script.answers(&document.db).iter() {
        if document.context.trust && need.runs_code() {
            answers.insert(need.clone(), answer.clone());
        }
    }
    answers
}

/// Reads a script's configuration afresh, and adds the local files that the user has chosen for its inputs.
pub(crate) fn run_context(options: &Options, script: &Path, inputs: BTreeMap<String, PathBuf>) -> Result<Context> {
    match Workspace::new(options.clone()).context(script) {
        Ok(mut context) => {
            context.mappings.extend(inputs);
            Ok(context)
        }
        Err(error) => Err(failure::failed(failure::line(&error.into()))),
    }
}
