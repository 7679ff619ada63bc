//! Diagnostics with their source lines, in the manner of rustc.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use snout_project::Finding;
use snout_syntax::{Diagnostic, Severity, Span, TextSize};

use super::excerpt::excerpts;
use super::places::Places;
use super::{path, severity_name, visible, visible_lines};

pub(crate) struct Terminal {
    renderer: Renderer,
    places: Places,
}

impl Terminal {
    pub(crate) fn for_stdout() -> Terminal {
        Terminal::new(AutoStream::choice(&io::stdout()))
    }

    pub(crate) fn for_stderr() -> Terminal {
        Terminal::new(AutoStream::choice(&io::stderr()))
    }

    fn new(colour: ColorChoice) -> Terminal {
        let renderer = if colour == ColorChoice::Never { Renderer::plain() } else { Renderer::styled() };
        Terminal { renderer, places: Places::default() }
    }

    pub(super) fn message(&self, level: Level<'_>, message: &str) -> String {
        self.renderer.render(&[Group::with_title(level.primary_title(visible_lines(message)))])
    }

    pub(crate) fn findings(&mut self, findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
        for finding in findings {
            let group = self.group(finding);
            // An excerpt from the middle of a line has its place above it, and then an empty heading of its own.
            let is_empty_heading = |line: &str| line.contains(":::") && strip_str(line).to_string().trim() == ":::";
            let rendered = self.renderer.render(&[group]);
            rendered.lines().filter(|line| !is_empty_heading(line)).try_for_each(|line| writeln!(out, "{line}"))?;
            writeln!(out)?;
        }
        Ok(())
    }

    fn group<'a>(&mut self, finding: &'a Finding) -> Group<'a> {
        let Diagnostic { code, severity, message, at, related, notes, fixes, pig_error } = &finding.diagnostic;
        let level = match severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Info | Severity::Hint => Level::INFO.with_name(severity_name(*severity)),
        };
        let (beside, below) = match fixes.as_slice() {
            [only] => (Some(format!("help: {}", visible(&only.title))), &[][..]),
            several => (None, several),
        };
        let related = related.iter().map(|label| (label.at, Some(visible(&label.message).into_owned())));
        let labels: Vec<_> = std::iter::once((*at, beside)).chain(related).collect();
        let number = pig_error.map(|number| format!("Pig reports this as ERROR {number}"));

        Group::with_title(level.primary_title(visible(message)).id(code.name()))
            .elements(self.sources(finding, &labels))
            .elements(below.iter().map(|fix| Level::HELP.message(visible(&fix.title))))
            .elements(notes.iter().map(|note| visible_lines(note)).chain(number).map(|note| Level::NOTE.message(note)))
    }

    /// The first label is the primary one, and its excerpt comes first.
    fn sources<'a>(&mut self, finding: &Finding, labels: &[(Span, Option<String>)]) -> Vec<Element<'a>> {
        let mut files: Vec<_> = labels.iter().map(|(at, _)| at.file).collect();
        files.sort();
        files.dedup();
        let mut shown = vec![];
        for id in files {
            let here = labels.iter().enumerate().filter(|(_, (at, _))| at.file == id);
            let file = finding.file(id);
            let found = excerpts(&file.text, here.map(|(index, (at, _))| (index, at.range)));
            shown.extend(found.into_iter().map(|excerpt| (file, excerpt)));
        }
        let leading = |labels: &[(usize, _)]| labels.iter().map(|(index, _)| *index).min().unwrap_or_default();
        shown.sort_by_key(|(_, excerpt)| leading(&excerpt.labels));

        let mut elements = vec![];
        for (file, excerpt) in shown {
            let name = visible(&path(&file.path)).into_owned();
            let line = self.places.position(file, TextSize::new(excerpt.start as u32)).line;
            let mut snippet = Snippet::source(excerpt.text).line_start(line as usize);
            if excerpt.starts_line {
                snippet = snippet.path(name);
            } else {
                let place = self.places.position(file, labels[leading(&excerpt.labels)].0.range.start());
                elements.push(Origin::path(name).line(place.line as usize).char_column(place.column as usize).into());
            }
            let annotations = excerpt.labels.into_iter().map(|(index, range)| {
                let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
                kind.span(range).label(labels[index].1.clone())
            });
            elements.push(snippet.annotations(annotations).into());
        }
        elements
    }
}
