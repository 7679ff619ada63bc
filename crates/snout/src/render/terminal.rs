//! Diagnostics with their source lines, in the manner of rustc.

use std::collections::BTreeMap;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use snout_analysis::SourceFile;
use snout_project::Finding;
use snout_syntax::{Diagnostic, Severity, Span, TextSize};

use super::excerpt::{Excerpt, excerpts};
use super::positions::{Position, Positions};
use super::{path, severity_name, visible, visible_lines};

pub(crate) struct Terminal {
    renderer: Renderer,
    positions: Positions,
}

impl Terminal {
    pub(crate) fn for_stdout() -> Terminal {
        Terminal::new(AutoStream::choice(&io::stdout()))
    }

    pub(crate) fn for_stderr() -> Terminal {
        Terminal::new(AutoStream::choice(&io::stderr()))
    }

    pub(crate) fn plain() -> Terminal {
        Terminal::new(ColorChoice::Never)
    }

    fn new(colour: ColorChoice) -> Terminal {
        let renderer = if colour == ColorChoice::Never { Renderer::plain() } else { Renderer::styled() };
        Terminal { renderer, positions: Positions::default() }
    }

    pub(super) fn message(&self, level: Level<'_>, message: &str) -> String {
        self.renderer.render(&[Group::with_title(level.primary_title(visible_lines(message)))])
    }

    pub(crate) fn findings(&mut self, findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
        for finding in findings {
            let group = self.group(finding);
            for line in self.renderer.render(&[group]).lines() {
                if !is_empty_heading(line) {
                    writeln!(out, "{line}")?;
                }
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn group<'a>(&mut self, finding: &'a Finding) -> Group<'a> {
        let Diagnostic { code, severity, message, at, related, notes, fixes, pig_error, .. } = &finding.diagnostic;
        let level = match severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Info | Severity::Hint => Level::INFO.with_name(severity_name(*severity)),
        };
        // A single fix is shown beside the source, and several are listed below it.
        let (beside, below) = match fixes.as_slice() {
            [only] => (Some(format!("help: {}", visible(&only.title))), &[][..]),
            several => (None, several),
        };
        let mut labels = vec![(*at, beside)];
        for label in related {
            labels.push((label.at, Some(visible(&label.message).into_owned())));
        }

        let mut elements = Vec::new();
        for (file, excerpt) in sorted_excerpts(finding, &labels) {
            self.add_excerpt(file, excerpt, &labels, &mut elements);
        }
        for fix in below {
            elements.push(Level::HELP.message(visible(&fix.title)).into());
        }
        for note in notes {
            elements.push(Level::NOTE.message(visible_lines(note)).into());
        }
        if let Some(number) = pig_error {
            elements.push(Level::NOTE.message(format!("Pig reports this as ERROR {number}")).into());
        }
        Group::with_title(level.primary_title(visible(message)).id(code.name())).elements(elements)
    }

    fn add_excerpt(&mut self, file: &SourceFile, excerpt: Excerpt, labels: &[Label], elements: &mut Vec<Element<'_>>) {
        let name = visible(&path(&file.path)).into_owned();
        let (first_span, _) = labels[first_label(&excerpt)];
        let line = self.positions.position(file, TextSize::new(excerpt.start as u32)).line;
        let mut snippet = Snippet::source(excerpt.text).line_start(line as usize);
        if excerpt.starts_line {
            snippet = snippet.path(name);
        } else {
            // The renderer would count the column from the start of the excerpt.
            let Position { line, column } = self.positions.position(file, first_span.range.start());
            elements.push(Origin::path(name).line(line as usize).char_column(column as usize).into());
        }
        for (index, range) in excerpt.labels {
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            snippet = snippet.annotation(kind.span(range).label(labels[index].1.clone()));
        }
        elements.push(snippet.into());
    }
}

/// A span and the text beside it. The first label of a diagnostic is the primary one.
type Label = (Span, Option<String>);

/// The excerpts that show the labels, in the order of those labels.
fn sorted_excerpts<'f>(finding: &'f Finding, labels: &[Label]) -> Vec<(&'f SourceFile, Excerpt)> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for (index, (at, _)) in labels.iter().enumerate() {
        by_file.entry(at.file).or_default().push((index, at.range));
    }
    let mut shown = Vec::new();
    for (id, ranges) in by_file {
        let file = finding.file(id);
        for excerpt in excerpts(&file.text, ranges.into_iter()) {
            shown.push((file, excerpt));
        }
    }
    shown.sort_by_key(|(_, excerpt)| first_label(excerpt));
    shown
}

fn first_label(excerpt: &Excerpt) -> usize {
    excerpt.labels.iter().map(|(index, _)| *index).min().unwrap_or_default()
}

/// An excerpt from the middle of a line has its position above it, and the renderer then adds an empty heading.
fn is_empty_heading(line: &str) -> bool {
    line.contains(":::") && strip_str(line).to_string().trim() == ":::"
}
