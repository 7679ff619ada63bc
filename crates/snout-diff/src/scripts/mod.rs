//! Compares two versions of a script by running both on the same rows.
//!
//! [`assumptions`] fills in what is unseen, and [`model`] makes each version ready to run. [`search`] tries inputs,
//! [`pursuit`] carries a difference from an edit to an output, [`judge`] tells a real difference from an undefined order,
//! and [`shrink`] cuts the input down.

pub(crate) mod aspects;
pub(crate) mod assumptions;
pub(crate) mod changes;
mod code;
pub(crate) mod comparison;
mod copies;
pub(crate) mod datasets;
pub(crate) mod example;
mod judge;
mod launches;
pub(crate) mod model;
mod pairing;
mod parting;
mod pursuit;
pub(crate) mod real_rows;
mod relevance;
pub(crate) mod report;
mod search;
pub(crate) mod shrink;
mod stages;
mod steps;
mod unseen;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use snout_analysis::Answer;
use snout_fixture::comparing::GivenRelation;
use snout_project::{Buffers, Context};
use snout_run::{Stopped, Trial, Trials};
use snout_syntax::{LineIndex, TokenKind, tokenize};

use self::assumptions::{Draft, fill_in};
use self::comparison::Comparison;
pub use self::copies::settle_surroundings;
pub use self::launches::paired_launches;
use self::model::{MadeUp, Model, OutputKind};
use self::report::{Change, Conclusion, Report};

/// A script with its surroundings.
#[derive(Clone, Debug)]
pub struct Version {
    pub context: Context,
    pub text: Arc<str>,
    pub buffers: Buffers,
}

impl Version {
    /// For a look at the script that must run none of its code.
    pub(crate) fn untrusted(&self) -> Version {
        Version { context: Context { trust: false, ..self.context.clone() }, ..self.clone() }
    }
}

/// The rows that one test gives.
#[derive(Clone, Debug)]
pub struct TestRows {
    pub name: String,
    pub given: Vec<GivenRelation>,
}

#[derive(Clone, Debug, Default)]
pub struct Request<'a> {
    pub tests: &'a [TestRows],
    /// Setting it ends the comparison, whose report is then of no use.
    pub cancel: Arc<AtomicBool>,
    /// Whether to run even the outputs that both versions compute by the same steps, which tests the comparison itself.
    pub runs_same_steps: bool,
}

/// Nothing on disk changes. The calling thread needs a stack of [`STACK_BYTES`](snout_project::STACK_BYTES).
pub fn compare(old: &Version, new: &Version, request: &Request<'_>) -> Report {
    let mut drafts = [Draft::new(old), Draft::new(new)];
    let changed_code = code::changed_code(&drafts[0], &drafts[1]);
    let has_same_words = changed_code.is_none() && words(&drafts[0]) == words(&drafts[1]);
    fill_in(&mut drafts);
    let report = with_trial(&drafts[0], &request.cancel, |old_trial| {
        with_trial(&drafts[1], &request.cancel, |new_trial| {
            match [old_trial, new_trial].map(|trial| trial.require_accepted().map_err(reason)) {
                [Ok(()), Ok(())] => {}
                [Ok(()), Err(error)] => {
                    let change = Change::difference(format!("Pig would refuse the new version: {error}"));
                    return Ok(Report { changes: vec![change], ..Report::default() });
                }
                [Err(error), Ok(())] => return Err(format!("Pig would refuse the old version: {error}")),
                [Err(_), Err(error)] => return Err(format!("Pig would refuse both versions: {error}")),
            }
            let made_up = MadeUp::new(&[old_trial.plan(), new_trial.plan()]);
            let old_model = Model::new(old_trial, &drafts[0].assumed, old.context.trust, &made_up);
            let new_model = Model::new(new_trial, &drafts[1].assumed, new.context.trust, &made_up);
            Ok(Comparison { models: [&old_model, &new_model], made_up: &made_up, request, changed_code }.report())
        })
    });
    match report {
        Ok(report) if !has_same_words || report.conclusion() != Conclusion::Incomplete => report,
        Err(reason) if !has_same_words => Report::not_compared(reason),
        _ => Report {
            changes: vec![Change::note("the versions differ only in their layout and comments".into())],
            ..Report::default()
        },
    }
}

/// The other files that the new version includes, or `None` if nothing that the script reads has changed.
pub fn affected_files(old: Option<&Version>, new: &Version) -> Option<Vec<PathBuf>> {
    let (untrusted_old, untrusted_new) = (old.map(Version::untrusted), new.untrusted());
    let new = Draft::new(&untrusted_new);
    if let Some(old) = untrusted_old.as_ref().map(Draft::new)
        && old.version.text == new.version.text
        && words(&old) == words(&new)
        && code::changed_code(&old, &new).is_none()
    {
        return None;
    }
    Some(new.analysis().files.iter().skip(1).map(|file| file.path.to_path_buf()).collect())
}

/// All that a script's results depend on but for its code and data: its words after substitution, and its settings.
fn words(draft: &Draft<'_>) -> Vec<String> {
    let analysis = draft.analysis();
    let mut words = vec![steps::surroundings(analysis), format!("{:?}", analysis.settings().declared)];
    for need in &analysis.needs {
        if let Some(Answer::Schema(Some(schema))) = draft.answers().get(need) {
            words.push(schema.columns().to_string());
        }
    }
    for text in analysis.statements.iter().map(|placed| placed.text()) {
        for token in tokenize(text) {
            match token.kind {
                TokenKind::Comment => {}
                TokenKind::Keyword => words.push(text[token.range].to_lowercase()),
                _ => words.push(text[token.range].to_owned()),
            }
        }
    }
    words
}

/// Does some work on a draft that is ready to run. An error is the reason why nothing could be compared.
pub(crate) fn with_trial<T>(
    draft: &Draft<'_>,
    cancel: &Arc<AtomicBool>,
    work: impl FnOnce(&Trial<'_>) -> Result<T, String>,
) -> Result<T, String> {
    let done = Trials::default().with(&draft.subject(), &draft.version.buffers, cancel, |trial| {
        trial.prepare_whole_script()?;
        Ok(work(trial))
    });
    done.map_err(reason)?
}

/// The first message, with its line.
pub(crate) fn reason(stopped: Stopped) -> String {
    let finding = match stopped {
        Stopped::Failed(findings) | Stopped::Unsupported(findings) | Stopped::NeedsTrust(findings) => {
            findings.into_iter().next()
        }
        Stopped::Needs(_, finding) => Some(*finding),
        _ => None,
    };
    let Some(finding) = finding else { return "it was interrupted".into() };
    let (at, message) = (finding.diagnostic.at, &finding.diagnostic.message);
    let file = finding.file(at.file);
    let line = LineIndex::new(&file.text).line(at.range.start()) + 1;
    format!("{message} ({}:{line})", file.path.file_name().unwrap_or_default().display())
}

/// The report for a script that only one side has: 0 if it is deleted, and 1 if it is new.
pub fn outputs_of_one(version: &Version, side: usize, request: &Request<'_>) -> Report {
    let version = version.untrusted();
    let draft = Draft::new(&version);
    let report = with_trial(&draft, &request.cancel, |trial| {
        let model = Model::new(trial, &draft.assumed, false, &MadeUp::new(&[]));
        let mut report = Report::default();
        for &output in model.outputs.iter().filter(|output| output.kind == OutputKind::Store) {
            let mut pair = [None, None];
            pair[side] = Some(output);
            report.outputs.push(changes::of_pair([&model, &model], pair));
        }
        Ok(report)
    });
    let mut report = report.unwrap_or_else(Report::not_compared);
    report.changes.push(Change::note(["the script is deleted", "the script is new"][side].into()));
    report
}
