//! One run, with a copy of all that it needs so that typing can go on.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use snout_analysis::{Analysis, ParameterSource};
use snout_ide::{Selected, defined_relations, output_relations, selected_relations};
use snout_plan::Action;
use snout_project::{Context, Finding, Options, ReadError, Workspace};
use snout_run::{PreviewOptions, Stopped, WhenToIllustrate, preview};
use snout_syntax::{FileId, TextRange, TextSize};
use tower_lsp::jsonrpc::{Error, Result};

use super::table::{Answer, Tables};
use super::{Argument, Show, WhenExamples, failure};
use crate::lines::{Encoding, Lines};
use crate::session::Session;

const DEFAULT_ROWS: usize = 100;
const MOST_ROWS: usize = 10_000;
const DEFAULT_SECONDS: f64 = 60.0;
const MOST_SECONDS: f64 = 86_400.0;

pub(super) struct Job {
    argument: Argument,
    script: Arc<Path>,
    text: Arc<str>,
    encoding: Encoding,
    selection: TextRange,
    options: Options,
    pub preview: PreviewOptions,
    pub time: Duration,
    /// Setting it makes a live run give up computing its aliases together.
    pub impatient: Arc<AtomicBool>,
}

impl Job {
    pub(super) fn new(session: &mut Session, argument: Argument) -> Result<Job> {
        // Only an analysis tells what is selected, and which imports must be saved before a live run is trusted.
        let selects_illustrate = session.analysed(&argument.uri).is_some_and(|(_, document)| {
            argument.range.is_some_and(|range| is_illustrate(document.analysis(), document.lines.offsets(range)))
        });
        let not_open = || Error::invalid_params(format!("{} is not open", argument.uri));
        let document = session.document(&argument.uri).ok_or_else(not_open)?;
        if document.is_too_large() {
            return Err(failure::failed(format!("the script {}", ReadError::TooLarge)));
        }
        let seconds = argument.seconds.unwrap_or(DEFAULT_SECONDS);
        if seconds <= 0.0 {
            return Err(Error::invalid_params("`seconds` must be more than 0"));
        }
        let mut options = Options { strict: false, ..session.profile.options.clone() };
        let given = argument.params.iter().map(|(name, value)| ParameterSource::Value(name.clone(), value.clone()));
        options.parameters.extend(given);
        // Nobody asked for a live run, so it must not start a command that is still being typed.
        options.trust =
            (options.trust || argument.trust) && (argument.show != Show::Live || session.is_saved(document));
        // Files are looked at afresh, since not every client says when they change.
        let answers = document.script.answers(&document.db).iter();
        let outputs = answers.filter(|(need, _)| need.runs_code() && document.context.trust);
        let all = TextRange::up_to(TextSize::of(document.lines.text()));
        Ok(Job {
            script: document.context.script.clone(),
            text: document.text().clone(),
            encoding: session.profile.encoding,
            selection: argument.range.map_or(all, |range| document.lines.offsets(range)),
            options,
            preview: PreviewOptions {
                limit: argument.limit.unwrap_or(DEFAULT_ROWS).min(MOST_ROWS),
                illustrate: match argument.examples {
                    WhenExamples::Never => WhenToIllustrate::Never,
                    WhenExamples::WithoutData if !selects_illustrate => WhenToIllustrate::WithoutData,
                    _ => WhenToIllustrate::Always,
                },
                buffers: session.buffers.clone(),
                answers: outputs.map(|(need, answer)| (need.clone(), answer.clone())).collect(),
                ..PreviewOptions::default()
            },
            time: Duration::from_secs_f64(seconds.min(MOST_SECONDS)),
            impatient: Arc::default(),
            argument,
        })
    }

    pub(super) fn answer(self) -> Result<Answer> {
        let configured = Workspace::new(self.options.clone()).context(&self.script);
        let mut context = configured.map_err(|error| failure::failed(failure::line(&error.into())))?;
        context.mappings.extend(self.argument.inputs.clone());
        let mut tables = Tables::new(Lines::new(self.text.to_string(), self.encoding), self.argument.expand);
        let mut chosen = vec![];
        let is_live = self.argument.show == Show::Live;
        let cancel = if is_live { &self.impatient } else { &self.preview.cancel };
        match self.add(&context, &mut tables, &mut chosen, cancel, |_| true) {
            Err(_) if is_live => self.add_each(&context, &mut tables, &chosen),
            outcome => outcome.map_err(failure::stopped)?,
        }
        Ok(tables.finish())
    }

    /// One alias that fails or is slow must not hide the rows of the others.
    fn add_each(&self, context: &Context, tables: &mut Tables, all: &[Selected]) {
        for one in all {
            let is_it = |other: &Selected| other.alias == one.alias && other.statement == one.statement;
            match self.add(context, tables, &mut vec![], &self.preview.cancel, is_it) {
                Ok(()) => {}
                Err(Stopped::Cancelled) => return tables.warn(failure::timed_out(self.time).message.into()),
                Err(stopped) => tables.warn(failure::stopped(stopped).message.into()),
            }
        }
    }

    /// Computes the wanted relations. It leaves them in `chosen` even if that fails.
    fn add(
        &self,
        context: &Context,
        tables: &mut Tables,
        chosen: &mut Vec<Selected>,
        cancel: &Arc<AtomicBool>,
        is_wanted: impl Fn(&Selected) -> bool,
    ) -> std::result::Result<(), Stopped> {
        let last = RefCell::default();
        let options = PreviewOptions { cancel: cancel.clone(), ..self.preview.clone() };
        let found = preview(context, self.text.clone(), options, |analysis| {
            let selected: Vec<_> = self.choose(analysis).into_iter().filter(&is_wanted).collect();
            let nodes = selected.iter().map(|selected| selected.node).collect();
            let errors = self.other_errors(analysis, &selected);
            last.replace((selected, errors));
            nodes
        });
        let (selected, errors) = last.into_inner();
        *chosen = selected;
        let mut found = found?;
        // A live run has every step among its results.
        found.examples.take_if(|_| self.argument.show == Show::Live);
        if !errors.is_empty() {
            return Err(Stopped::Failed(errors));
        }
        tables.add(chosen, found, &context.root);
        Ok(())
    }

    /// The mistakes that no chosen relation would bring to light, since their statements give none.
    fn other_errors(&self, analysis: &Analysis, selected: &[Selected]) -> Vec<Finding> {
        match self.argument.show {
            Show::Selection if selected.is_empty() => errors_in(analysis, self.selection),
            Show::Outputs => {
                let fatal = analysis.steps.iter().find_map(|step| match step.action {
                    Action::Fail(diagnostic) => analysis.diagnostics.get(diagnostic),
                    _ => None,
                });
                Finding::of(analysis, fatal)
            }
            _ => vec![],
        }
    }

    fn choose(&self, analysis: &Analysis) -> Vec<Selected> {
        let mut selected = match self.argument.show {
            Show::Selection => selected_relations(analysis, self.selection),
            Show::Outputs => output_relations(analysis),
            Show::Live => defined_relations(analysis),
        };
        selected.retain(|one| self.argument.alias.as_ref().is_none_or(|alias| one.alias == alias));
        selected.retain(|one| self.argument.show != Show::Live || analysis.faults(&[one.node]).is_empty());
        selected
    }
}

/// Whether all that is selected is an ILLUSTRATE.
fn is_illustrate(analysis: &Analysis, selection: TextRange) -> bool {
    let is_at = |statement: TextRange| {
        let mut steps = analysis.steps.iter().filter(|step| matches!(step.action, Action::Illustrate(_)));
        steps.any(|step| step.span.file == FileId::SCRIPT && step.span.range == statement)
    };
    matches!(&selected_relations(analysis, selection)[..], [only] if is_at(only.statement))
}

fn errors_in(analysis: &Analysis, selection: TextRange) -> Vec<Finding> {
    let errors = analysis.diagnostics.iter().filter(|found| found.is_error() && found.at.file == FileId::SCRIPT);
    Finding::of(analysis, errors.filter(|found| found.at.range.intersect(selection).is_some()))
}
