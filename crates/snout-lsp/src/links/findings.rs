//! A document's mismatches with the scripts that feed it and that it feeds.

use std::path::Path;
use std::time::Duration;

use rustc_hash::FxHashSet;
use snout_lineage::{Mismatch, data_paths};
use snout_project::Finding;
use snout_syntax::{FileId, Span, TextRange, TextSize};
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Diagnostic, Url};

use super::scanner::Linked;
use super::send_scan;
use crate::diagnostics;
use crate::document::Document;
use crate::session::Session;
use crate::worker::{self, Worker};

/// How long the diagnostics of a client that cannot be told to pull again wait for the links.
const PATIENCE: Duration = Duration::from_secs(1);

impl Linked {
    pub(super) fn mismatches(&self, script: &Path) -> &[Mismatch] {
        self.open_scripts.get(script).map_or(&[], |linked| &linked.mismatches)
    }
}

/// The findings of the last scan, moved along with the edits since. A finding whose own text was edited is left out.
pub(crate) fn findings(session: &Session, document: &Document) -> Vec<(TextRange, Finding)> {
    let linked = session.links.latest.get();
    let mut findings = Vec::new();
    let mismatches = linked.mismatches(&document.context.script);
    let Some(first) = mismatches.first() else { return findings };
    let edit = Edit::between(&first.files[0].text, document.text());
    for Mismatch { diagnostic, files } in mismatches {
        let mut spans = diagnostic.related.iter().map(|label| label.at).chain([diagnostic.at]);
        if diagnostic.at.file == FileId::SCRIPT && spans.all(|at| edit.moved(at).is_some()) {
            let diagnostic = diagnostic.relocate(|at| edit.moved(at).unwrap_or(at), |_| None);
            findings.push((diagnostic.at.range, Mismatch { diagnostic, files: files.clone() }.into()));
        }
    }
    findings
}

/// The one replacement that turns an old text of the script into a new one.
struct Edit {
    replaced: TextRange,
    new_end: TextSize,
}

impl Edit {
    fn between(old: &str, new: &str) -> Edit {
        let common = |(old, new): (char, char)| (old == new).then_some(TextSize::of(old));
        let start: TextSize = old.chars().zip(new.chars()).map_while(common).sum();
        let (old_rest, new_rest) = (&old[usize::from(start)..], &new[usize::from(start)..]);
        let kept: TextSize = old_rest.chars().rev().zip(new_rest.chars().rev()).map_while(common).sum();
        Edit { replaced: TextRange::new(start, TextSize::of(old) - kept), new_end: TextSize::of(new) - kept }
    }

    fn moved(&self, at: Span) -> Option<Span> {
        if at.file != FileId::SCRIPT || at.range.end() <= self.replaced.start() {
            return Some(at);
        }
        Some(Span { range: at.range.checked_sub(self.replaced.end())? + self.new_end, ..at })
    }
}

/// Answers a pull. A client that cannot be told to pull again gets its answer when the links are current, and the
/// analysis thread goes on with other requests meanwhile.
pub(crate) async fn pulled_diagnostics(worker: &Worker, uri: Url) -> Result<Vec<Diagnostic>> {
    let (worker, asked) = (worker.about(&uri), uri.clone());
    let version = |session: &Session, uri: &Url| session.document(uri).map(|document| document.version);
    let at_once = move |session: &mut Session| {
        let linked = if session.profile.client.refreshes.diagnostics { None } else { when_linked(session, &asked) };
        (linked, version(session, &asked), diagnostics::of(session, &asked))
    };
    let (linked, first_version, first) = worker.ask(at_once).await?;
    let Some(linked) = linked else { return Ok(first) };
    _ = linked.await;
    // The answer must be about the text that the request was about.
    let again =
        move |session: &mut Session| (version(session, &uri) == first_version).then(|| diagnostics::of(session, &uri));
    Ok(worker.ask(again).await?.unwrap_or(first))
}

/// `None` if there is nothing to wait for.
fn when_linked(session: &mut Session, uri: &Url) -> Option<oneshot::Receiver<()>> {
    let (session, document) = session.analysed(uri)?;
    if session.links.is_current() || !may_have_new_mismatches(session, uri, document) || !send_scan(session, true) {
        return None;
    }
    let (latest, revision) = (session.links.latest.clone(), session.links.revision);
    let (done, waiting) = oneshot::channel();
    let wait = move || {
        latest.wait_for(revision, PATIENCE);
        _ = done.send(());
    };
    worker::spawn("waiting for links", wait).ok()?;
    Some(waiting)
}

/// Typing in a script that has no links gives it none until it names a new path.
fn may_have_new_mismatches(session: &Session, uri: &Url, document: &Document) -> bool {
    let mut paths = data_paths(document.analysis());
    let script = &document.context.script;
    let Some((_, other_change)) = session.links.typing.as_ref().filter(|(typed, _)| typed == uri) else {
        return paths.next().is_some();
    };
    // A keystroke does not wait for a whole project to be read.
    let Some(project) = session.links.project_of(script) else { return false };
    if session.links.latest.get().revision < *other_change || project.has_links(script) {
        return true;
    }
    let known: FxHashSet<&str> = project.paths_of(script).collect();
    paths.any(|path| !known.contains(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_moves_with_an_edit_before_it_and_is_lost_to_one_inside_it() {
        let word = Span { file: FileId::SCRIPT, range: TextRange::new(4.into(), 7.into()) };
        for (new, expected) in [
            ("one two six", Some(4..7)),
            ("é one two six", Some(7..10)),
            ("one two", Some(4..7)),
            ("one too six", None),
        ] {
            let moved = Edit::between("one two six", new).moved(word);
            assert_eq!(moved.map(|at| std::ops::Range::<usize>::from(at.range)), expected, "{new}");
        }
    }
}
