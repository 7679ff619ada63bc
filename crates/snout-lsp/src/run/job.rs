//! One run, with a copy of all that it needs so that typing can go on.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value;
use snout_analysis::{Analysis, Answers};
use snout_ide::{RunScope, Selected, is_illustrate};
use snout_project::{CONFIG_FILE, Context, Finding, Options, ReadError, Workspace};
use snout_run::{Fingerprinter, Missing, Preview, PreviewOptions, Stopped, Transcript, WhenToIllustrate, preview};
use snout_syntax::{TextRange, TextSize};
use tower_lsp::jsonrpc::{Error, Result};

use super::table::{AnswerBuilder, RunAnswer};
use super::unsaved::{UnsavedFiles, file_name};
use super::{Deliver, RunArgument, Show, WhenExamples, failure, live};
use crate::document::Document;
use crate::lines::{Encoding, Lines};
use crate::session::Session;

const DEFAULT_ROWS: usize = 100;
const MOST_ROWS: usize = 10_000;
const DEFAULT_SECONDS: f64 = 60.0;
const MOST_SECONDS: f64 = 86_400.0;

pub(super) struct RunJob {
    pub argument: RunArgument,
    script: Arc<Path>,
    pub text: Arc<str>,
    encoding: Encoding,
    scope: RunScope,
    options: Options,
    pub preview: PreviewOptions,
    pub time: Duration,
    pub unsaved: UnsavedFiles,
    pub fingerprinter: Arc<Mutex<Fingerprinter>>,
    /// The files that must be saved before this run gets the trust that it otherwise has.
    to_save: Option<String>,
}

/// What one computation covers.
#[derive(Clone, Copy)]
pub(super) enum Extent<'a> {
    FirstRows,
    AllRows,
    /// The first rows of one of the scope's relations.
    Only(&'a Selected),
}

pub(super) struct Computed {
    selected: Vec<Selected>,
    found: Preview,
    printed: String,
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
        let unsaved = UnsavedFiles::new(session, &argument.unsaved);
        // Nobody asked for a live run, so it must not start a command that is still being typed.
        let to_save = if argument.show == Show::Live && options.trust { unsaved.to_save_for(document) } else { None };
        options.trust &= to_save.is_none();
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
                with_statistics: argument.stats,
                finishes_small_jobs_with_code: argument.show == Show::Outputs,
                buffers: session.buffers.clone(),
                answers: answers_of_user_code(document),
                ..PreviewOptions::default()
            },
            time: Duration::from_secs_f64(seconds.min(MOST_SECONDS)),
            unsaved,
            fingerprinter: document.fingerprinter.clone(),
            to_save,
            argument,
        })
    }

    pub(super) fn answer(&self, deliver: Deliver<'_>) -> Result<RunAnswer> {
        tracing::info!(
            script = %self.script.display(),
            scope = ?self.scope,
            limit = self.preview.limit,
            examples = ?self.preview.illustrate,
            trust = self.options.trust,
            "started a preview"
        );
        let context = self.context()?;
        let answer = match self.scope {
            RunScope::Live => live::answer(self, &context, deliver)?,
            _ => self.first_rows_then_the_rest(&context, deliver)?,
        };
        Ok(answer.finish())
    }

    pub(super) fn context(&self) -> Result<Context> {
        run_context(&self.options, &self.script, self.argument.inputs.clone())
    }

    /// The first rows come quickly, but an ASSERT or a function may still fail on a later one.
    fn first_rows_then_the_rest(&self, context: &Context, deliver: Deliver<'_>) -> Result<AnswerBuilder> {
        let must_finish = Cell::new(false);
        let first = self.compute(context, Extent::FirstRows, &|analysis, selected| {
            must_finish.set(self.scope.must_finish(analysis, selected));
        })?;
        let has_more = first.found.has_stopped_early;
        let mut answer = self.empty_answer();
        let results = self.add(&mut answer, first, context);
        if !(must_finish.get() && has_more) {
            return Ok(answer);
        }
        deliver(results);
        match self.compute(context, Extent::AllRows, &|_, _| {}) {
            Ok(all) => Ok(self.answer_of(all, context)),
            Err(error) if error == Error::request_cancelled() => {
                let stopped = failure::timed_out(self.time).message;
                answer.warn(format!("{stopped}, so an ASSERT or another statement may still fail on later rows"));
                Ok(answer)
            }
            Err(error) => Err(error),
        }
    }

    /// Computes the relations of the scope. `observe` sees each choice of them, before any row is computed.
    pub(super) fn compute(
        &self,
        context: &Context,
        extent: Extent<'_>,
        observe: &dyn Fn(&Analysis, &[Selected]),
    ) -> Result<Computed> {
        // A preview analyses the script again after each barrier, and the choice from the last analysis counts.
        let last_choice = RefCell::default();
        let printed = Transcript::default();
        let runs_to_the_end = matches!(extent, Extent::AllRows);
        let options = PreviewOptions { runs_to_the_end, printed: printed.clone(), ..self.preview.clone() };
        let outcome = preview(context, self.text.clone(), options, |analysis| {
            let mut selected = self.scope.relations(analysis, self.argument.alias.as_deref());
            if let Extent::Only(only) = extent {
                selected.retain(|one| one.alias == only.alias && one.statement == only.statement);
            }
            observe(analysis, &selected);
            let nodes = selected.iter().map(|one| one.node).collect();
            let errors = Finding::of(analysis, self.scope.blocking_errors(analysis, &selected));
            last_choice.replace((selected, errors));
            nodes
        });
        let (selected, errors): (Vec<Selected>, Vec<Finding>) = last_choice.into_inner();
        let error = match outcome {
            Ok(found) if errors.is_empty() => return Ok(Computed { selected, found, printed: printed.text() }),
            Ok(_) => failure::stopped(Stopped::Failed(errors)),
            Err(Stopped::NeedsTrust(findings)) if let Some(files) = &self.to_save => {
                failure::needs_saving(&findings, files)
            }
            Err(stopped) => failure::stopped(stopped),
        };
        Err(failure::with_printed(error, printed.text()))
    }

    pub(super) fn empty_answer(&self) -> AnswerBuilder {
        AnswerBuilder::new(Lines::new(self.text.to_string(), self.encoding), self.argument.expand)
    }

    pub(super) fn answer_of(&self, computed: Computed, context: &Context) -> AnswerBuilder {
        let mut answer = self.empty_answer();
        self.add(&mut answer, computed, context);
        answer
    }

    /// Returns the results that were added.
    pub(super) fn add(&self, answer: &mut AnswerBuilder, computed: Computed, context: &Context) -> Value {
        let Computed { selected, mut found, printed } = computed;
        for path in found.reads.iter().chain([&context.root.join(CONFIG_FILE)]) {
            if self.unsaved.is_ignored(path, found.sources.contains(path), &self.preview.buffers) {
                answer.add_unsaved(file_name(path));
            }
        }
        for (written, local) in &self.argument.inputs {
            let missing = Missing::Input(written.clone());
            if found.reads.iter().any(|path| path.starts_with(local)) {
                answer.add_input(written, local);
            } else if !local.exists() && found.examples.as_ref().is_some_and(|made| made.absent.contains(&missing)) {
                answer.warn(format!("the local data that was chosen for `{written}` no longer exists"));
            }
        }
        // A live run already has every intermediate relation among its results.
        if self.scope == RunScope::Live {
            found.examples = None;
        }
        answer.add_printed(&printed);
        answer.add(&selected, found, &context.root)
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
/// A chosen file that has been deleted is left out.
pub(crate) fn run_context(options: &Options, script: &Path, inputs: BTreeMap<String, PathBuf>) -> Result<Context> {
    match Workspace::new(options.clone()).context(script) {
        Ok(mut context) => {
            context.mappings.extend(inputs.into_iter().filter(|(_, local)| local.exists()));
            Ok(context)
        }
        Err(error) => Err(failure::failed(failure::line(&error.into()))),
    }
}
