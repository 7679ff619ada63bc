//! What the check of every bug is given: the analysis, how Pig would compile it, and a way to report.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::Analysis;
use snout_analysis::wording::excerpt;
use snout_data::Release;
use snout_plan::{Expr, NodeId, Operator};
use snout_syntax::{Diagnostic, FileId, Span, TextRange};

use super::block::Block;
use super::bug::{Bug, Optimisation};
use super::field_tracks::FieldTracks;
use super::jobs::{JobId, Jobs};
use super::shown::{Read, shown_reads};
use super::usage::{Usage, columns_read};
use crate::expressions::conjuncts;

pub(super) struct Search<'a> {
    pub analysis: &'a Analysis,
    pub release: Release,
    pub jobs: Jobs,
    usages: FxHashMap<JobId, Option<Rc<Usage>>>,
    shown: FxHashMap<JobId, Rc<FxHashSet<Read>>>,
    tracks: OnceCell<Rc<FieldTracks<'a>>>,
    /// The last block that was asked for, since several checks ask for the same one in a row.
    block: Option<(NodeId, Rc<Block<'a>>)>,
    pub found: Vec<Diagnostic>,
}

impl<'a> Search<'a> {
    pub(super) fn new(analysis: &'a Analysis, release: Release) -> Search<'a> {
        Search {
            analysis,
            release,
            jobs: Jobs::new(analysis),
            usages: FxHashMap::default(),
            shown: FxHashMap::default(),
            tracks: OnceCell::new(),
            block: None,
            found: Vec::new(),
        }
    }

    pub(super) fn release_has(&self, bug: &Bug) -> bool {
        bug.releases.contains(&self.release.modelled())
    }

    /// Whether some job that needs a node runs with an optimisation.
    pub(super) fn is_on(&self, optimisation: Optimisation, node: NodeId) -> bool {
        self.jobs.needing(node).any(|job| !optimisation.is_off(self.analysis, self.jobs.get(job).step))
    }

    /// A node's first input.
    pub(super) fn input(&self, node: NodeId) -> Option<(NodeId, &'a Operator)> {
        let input = self.analysis.inputs(node).next()?;
        Some((input, self.analysis.operator(input)?))
    }

    /// A node's first input, unless Pig puts a SPLIT between the two, which its optimiser does not look past.
    pub(super) fn direct_input(&self, node: NodeId) -> Option<(NodeId, &'a Operator)> {
        let (input, operator) = self.input(node)?;
        let is_direct = !self.analysis.form(input).is_split_branch() && self.jobs.may_read_alone(node, input);
        is_direct.then_some((input, operator))
    }

    /// The tests of a FILTER, each of which Pig may move up by itself. Those of a SPLIT stay where they are.
    pub(super) fn movable_tests(&self, node: NodeId, operator: &'a Operator) -> Vec<&'a Expr> {
        match operator {
            Operator::Filter(condition) if !self.analysis.form(node).is_split_branch() => conjuncts(condition),
            _ => Vec::new(),
        }
    }

    pub(super) fn usage(&mut self, job: JobId) -> Option<Rc<Usage>> {
        let (analysis, jobs) = (self.analysis, &self.jobs);
        self.usages.entry(job).or_insert_with(|| Usage::of(analysis, jobs.get(job)).map(Rc::new)).clone()
    }

    /// The reads that show in a job's results. `None` unless all its relations have a schema.
    pub(super) fn shown_reads(&mut self, job: JobId) -> Option<Rc<FxHashSet<Read>>> {
        self.usage(job)?;
        let (analysis, jobs) = (self.analysis, &self.jobs);
        Some(self.shown.entry(job).or_insert_with(|| Rc::new(shown_reads(analysis, jobs.get(job)))).clone())
    }

    /// The usage of each job that needs a node and in which Pig leaves out the columns that nothing reads.
    pub(super) fn prunings(&mut self, node: NodeId) -> Vec<Rc<Usage>> {
        let usages = self.jobs.needing(node).filter_map(|job| self.usage(job));
        usages.filter(|usage| usage.is_pruned).collect()
    }

    /// Whether Pig removes an item or a nested alias of a FOREACH, because no job needs a column that it reads.
    pub(super) fn is_left_out(&mut self, node: NodeId, expr: &Expr) -> bool {
        self.jobs.needing(node).all(|job| self.is_left_out_of(job, node, expr))
    }

    /// The same as [`Search::is_left_out`], where one job is enough.
    pub(super) fn is_ever_left_out(&mut self, node: NodeId, expr: &Expr) -> bool {
        self.jobs.needing(node).any(|job| self.is_left_out_of(job, node, expr))
    }

    fn is_left_out_of(&mut self, job: JobId, node: NodeId, expr: &Expr) -> bool {
        let Some(Operator::Foreach(foreach)) = self.analysis.operator(node) else { return false };
        let Some(columns) = columns_read(vec![expr], &foreach.locals) else { return false };
        let Some(usage) = self.usage(job).filter(|usage| usage.is_pruned) else { return false };
        let needed = usage.read_by(self.analysis, node, 0).unwrap_or_default();
        columns.iter().any(|column| !needed.contains(column))
    }

    /// Whether some job may need a column of a node.
    pub(super) fn may_need(&mut self, node: NodeId, column: usize) -> bool {
        self.jobs.needing(node).any(|job| self.usage(job).is_none_or(|usage| usage.needs(node, column)))
    }

    pub(super) fn tracks(&self) -> Rc<FieldTracks<'a>> {
        self.tracks.get_or_init(|| Rc::new(FieldTracks::new(self))).clone()
    }

    /// The nested block of a node, if it is a FOREACH that has one.
    pub(super) fn block(&mut self, node: NodeId, operator: &'a Operator) -> Option<Rc<Block<'a>>> {
        let Operator::Foreach(foreach) = operator else { return None };
        if foreach.locals.is_empty() {
            return None;
        }
        if self.block.as_ref().is_none_or(|(known, _)| *known != node) {
            self.block = Some((node, Rc::new(Block::new(self.analysis, node, foreach)?)));
        }
        self.block.as_ref().map(|(_, block)| block.clone())
    }

    pub(super) fn text(&self, node: NodeId, range: TextRange) -> &'a str {
        &self.analysis.placed(node).text()[range]
    }

    /// The text at a range of a node's statement, shortened and in backticks.
    pub(super) fn quote(&self, node: NodeId, range: TextRange) -> String {
        format!("`{}`", excerpt(self.text(node, range)))
    }

    /// Reports a finding whose ranges count from the start of a node's statement.
    pub(super) fn report(&mut self, bug: &Bug, node: NodeId, finding: Diagnostic<TextRange>) {
        self.report_with(bug, node, finding, None);
    }

    /// The same as [`Search::report`], with a label on the keyword of another node.
    pub(super) fn report_with(
        &mut self,
        bug: &Bug,
        node: NodeId,
        finding: Diagnostic<TextRange>,
        label: Option<(NodeId, &str)>,
    ) {
        if bug.optimisation.is_some_and(|optimisation| !self.is_on(optimisation, node)) {
            return;
        }
        self.report_at_span(bug, self.located(node, finding, label));
    }

    /// Places a finding in the script.
    pub(super) fn located(
        &self,
        node: NodeId,
        finding: Diagnostic<TextRange>,
        label: Option<(NodeId, &str)>,
    ) -> Diagnostic {
        let placed = self.analysis.placed(node);
        let mut finding = placed.source.locate(&finding, placed.range.start());
        if let Some((other, text)) = label {
            finding = finding.related(self.analysis.keyword_of(other), text);
        }
        // Whether an imported macro meets a bug depends on its caller, so the warning is the caller's.
        if finding.at.file != FileId::SCRIPT && placed.outermost_span().file == FileId::SCRIPT {
            let inside = std::mem::replace(&mut finding.at, placed.outermost_span());
            finding.fixes.clear();
            finding = finding.related(inside, "the macro meets the bug here");
        }
        finding
    }

    pub(super) fn report_at_span(&mut self, bug: &Bug, finding: Diagnostic) {
        if !self.release_has(bug) {
            return;
        }
        let mut finding = finding.note(format!("to avoid the bug, {}", bug.remedy));
        if let Some(optimisation) = bug.optimisation {
            finding = self.offer_to_turn_off(optimisation, finding);
        }
        if let Some(ticket) = bug.ticket {
            finding = finding.note(format!("Pig's ticket is PIG-{ticket}"));
        }
        self.found.push(finding);
    }

    fn offer_to_turn_off(&self, optimisation: Optimisation, finding: Diagnostic) -> Diagnostic {
        let current = self.analysis.property_at_step(optimisation.key(), usize::MAX);
        let command = optimisation.command(current);
        let finding = finding.note(format!("or turn the optimisation off with `{command}`"));
        // A SET at the top would be undone by the one that is there.
        if current.is_some() {
            return finding;
        }
        let mut spans = self.analysis.statements.iter().map(|statement| statement.outermost_span());
        let Some(first) = spans.find(|span| span.file == FileId::SCRIPT) else { return finding };
        let top = Span { range: TextRange::empty(first.range.start()), ..first };
        finding.fix(format!("add `{command}`"), top, command + "\n")
    }
}
