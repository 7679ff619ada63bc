//! `check --upgrade-to`: the places where a script's rows, schemas or validity differ between two releases of Pig.
//!
//! The script is analysed for both releases. Verdicts and parameters are compared directly, and each behaviour that
//! changes rows has a check of its own.

mod as_types;
mod classes;
mod decimals;
mod flatten;
mod origins;
mod parameters;
mod schemas;
mod storers;
#[cfg(test)]
mod tests;
mod verdicts;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::{Analysis, Answer, Answers, Need, Placed, Script, analyze};
use snout_data::Behaviour;
use snout_plan::{Action, Expr, NodeId, Operator};
use snout_syntax::{Code, Diagnostic, FileId, Span, TextRange};

use crate::Report;

/// The analyses of one script for the configured release and for the other one.
struct Upgrade<'a> {
    from: &'a Analysis,
    to: &'a Analysis,
    answers: &'a Answers,
    /// The statements whose change has been explained, so that its consequences in them are not reported too.
    explained: FxHashSet<Span>,
    reported: FxHashSet<(Span, String)>,
    report: &'a mut Report,
}

/// The two analyses, by whether their release has a behaviour.
#[derive(Clone, Copy)]
struct Sides<'a> {
    behaviour: Behaviour,
    without: &'a Analysis,
    with: &'a Analysis,
}

pub(crate) fn add_findings(db: &dyn salsa::Database, script: Script, report: &mut Report) {
    let from = analyze(db, script);
    let Some(release) = script.settings(db).upgrade_to.filter(|release| *release != from.release()) else {
        return;
    };
    let to = script.analysis_on(db, release);
    report.needs.extend_from_slice(&to.needs);
    report.unanswered.extend_from_slice(&to.unanswered);
    let mut upgrade = Upgrade {
        from,
        to,
        answers: script.answers(db),
        explained: FxHashSet::default(),
        reported: FxHashSet::default(),
        report,
    };
    parameters::check(&mut upgrade);
    flatten::check_maps(&mut upgrade);
    verdicts::check(&mut upgrade);
    as_types::check(&mut upgrade);
    flatten::check_nulls(&mut upgrade);
    decimals::check(&mut upgrade);
    classes::check(&mut upgrade);
    storers::check(&mut upgrade);
    schemas::check(&mut upgrade);
}

impl<'a> Upgrade<'a> {
    /// `None` if both releases have the behaviour, or neither has.
    fn sides(&self, behaviour: Behaviour) -> Option<Sides<'a>> {
        match (self.from.release().has(behaviour), self.to.release().has(behaviour)) {
            (false, true) => Some(Sides { behaviour, without: self.from, with: self.to }),
            (true, false) => Some(Sides { behaviour, without: self.to, with: self.from }),
            _ => None,
        }
    }

    fn ask(&mut self, need: Need) -> Option<&'a Answer> {
        let answer = self.answers.get(&need);
        if answer.is_none() {
            self.report.unanswered.push(need.clone());
        }
        self.report.needs.push(need);
        answer
    }

    /// Reports a finding whose ranges count from the start of a node's statement.
    fn report_at(&mut self, analysis: &Analysis, node: NodeId, finding: &Diagnostic<TextRange>) {
        let placed = analysis.placed(node);
        self.report(analysis, &placed.source.locate(finding, placed.range.start()));
    }

    /// The finding's spans are in the files of `analysis`, which may be numbered otherwise than the configured one's.
    fn report(&mut self, analysis: &Analysis, finding: &Diagnostic) {
        let from = self.from;
        let own_span = |span: Span| {
            let span = analysis.outside_jars(span);
            let index = from.files.iter().position(|file| file.path == analysis.files[span.file.0 as usize].path)?;
            Some(Span { file: FileId(index as u32), ..span })
        };
        let is_in_jar = |span: Span| analysis.files[span.file.0 as usize].is_in_jar();
        let finding = finding.relocate(
            |span| own_span(span).unwrap_or_default(),
            |span| if is_in_jar(span) { None } else { own_span(span) },
        );
        if self.reported.insert((finding.at, finding.message.clone())) {
            self.report.diagnostics.push(finding);
        }
    }
}

impl Sides<'_> {
    /// A warning with a note on what each release does.
    fn warning<L: Copy>(self, at: L, message: impl Into<String>) -> Diagnostic<L> {
        let (change, old, new) = (self.behaviour.change(), self.without.release(), self.with.release());
        let note = format!("Pig {old} {}; Pig {new} {} (PIG-{})", change.before, change.after, change.ticket);
        Diagnostic::warning(Code::Upgrade, at, message).note(note)
    }
}

/// The operators whose rows reach an output. In a script without outputs, that is all of them.
fn live_operators(analysis: &Analysis) -> Vec<(NodeId, &Operator)> {
    let mut outputs = Vec::new();
    for step in &analysis.steps {
        if let Action::Sink(node) | Action::Dump(node) | Action::Illustrate(Some(node)) = step.action {
            outputs.push(node);
        }
    }
    let mut nodes = if outputs.is_empty() { analysis.nodes().collect() } else { analysis.upstream(&outputs) };
    nodes.sort();
    nodes.into_iter().filter_map(|node| Some((node, analysis.operator(node)?))).collect()
}

/// Every part of every expression in the live operators.
fn live_expressions(analysis: &Analysis) -> Vec<(NodeId, &Expr)> {
    let mut parts = Vec::new();
    for (node, operator) in live_operators(analysis) {
        let mut waiting = operator.expressions();
        while let Some(expr) = waiting.pop() {
            waiting.extend(expr.operands());
            parts.push((node, expr));
        }
    }
    parts
}

/// Each statement of one analysis, with the same statement in the other.
fn statement_pairs<'a>(left: &'a Analysis, right: &'a Analysis) -> Vec<(&'a Placed, &'a Placed)> {
    let mut waiting = FxHashMap::<Span, Vec<&Placed>>::default();
    for placed in right.statements.iter().rev() {
        waiting.entry(placed.span()).or_default().push(placed);
    }
    let mut pairs = Vec::new();
    for placed in &left.statements {
        if let Some(other) = waiting.get_mut(&placed.span()).and_then(Vec::pop) {
            pairs.push((placed, other));
        }
    }
    pairs
}

fn text_at(analysis: &Analysis, node: NodeId, range: TextRange) -> &str {
    &analysis.placed(node).text()[range]
}

/// The text that the user wrote, with its parameters, if the range is a whole piece of it.
fn written_at(analysis: &Analysis, node: NodeId, range: TextRange) -> Option<&str> {
    let span = analysis.placed(node).span_of(range);
    analysis.files[span.file.0 as usize].text.get(std::ops::Range::<usize>::from(span.range))
}

fn quote(analysis: &Analysis, node: NodeId, range: TextRange) -> String {
    let text = written_at(analysis, node, range).unwrap_or_else(|| text_at(analysis, node, range));
    format!("`{}`", snout_analysis::wording::excerpt(text))
}

/// Finds the statements around spans.
struct Statements(Vec<Span>);

impl Statements {
    fn of(analysis: &Analysis) -> Statements {
        let mut spans: Vec<Span> = analysis.statements.iter().map(Placed::span).collect();
        spans.sort_by_key(|span| (span.file.0, span.range.start()));
        Statements(spans)
    }

    fn around(&self, at: Span) -> Option<Span> {
        let after = self.0.partition_point(|span| (span.file.0, span.range.start()) <= (at.file.0, at.range.start()));
        let span = *self.0[..after].last()?;
        (span.file == at.file && span.range.contains_inclusive(at.range.start())).then_some(span)
    }
}
