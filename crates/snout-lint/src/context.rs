//! What every rule is given: the analysis, some facts about the plan's nodes, and a way to report.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use snout_analysis::wording::excerpt;
use snout_analysis::{Analysis, Answer, Answers, Need};
use snout_data::Unseen;
use snout_plan::{Action, NodeId, Operator, Written};
use snout_syntax::ast::{self, OperatorKind};
use snout_syntax::{Code, Diagnostic, FileId, Span, TextRange};

use crate::Report;
use crate::references::SortedReferences;
use crate::walk::ExprScope;

pub(crate) struct Context<'a> {
    pub db: &'a dyn salsa::Database,
    pub analysis: &'a Analysis,
    /// The script has a STORE or a DUMP.
    pub has_output: bool,
    pub references: SortedReferences<'a>,
    first_outer_join: Option<NodeId>,
    answers: &'a Answers,
    /// For each node, the nodes that take it as an input, in order.
    readers: Vec<SmallVec<[NodeId; 2]>>,
    /// For each node, whether a command or a scalar reads it.
    shown: Vec<bool>,
    /// A macro that is called twice would otherwise report each of its findings twice.
    reported: FxHashSet<(Code, Span)>,
    report: Report,
}

impl<'a> Context<'a> {
    pub(crate) fn new(db: &'a dyn salsa::Database, analysis: &'a Analysis, answers: &'a Answers) -> Context<'a> {
        let mut readers = vec![SmallVec::new(); analysis.nodes().len()];
        let mut shown = vec![false; analysis.nodes().len()];
        for node in analysis.nodes() {
            for input in analysis.inputs(node) {
                readers[input.0 as usize].push(node);
            }
            for scalar in analysis.scalars(node) {
                shown[scalar.0 as usize] = true;
            }
        }
        for step in &analysis.steps {
            if let Action::Dump(node)
            | Action::Describe { node, .. }
            | Action::Explain { node: Some(node), .. }
            | Action::Illustrate(Some(node)) = step.action
            {
                shown[node.0 as usize] = true;
            }
        }
        Context {
            db,
            analysis,
            has_output: analysis.steps.iter().any(|step| step.output().is_some()),
            references: SortedReferences::new(analysis),
            first_outer_join: analysis.nodes().find(|node| is_outer_join(analysis.operator(*node))),
            answers,
            readers,
            shown,
            reported: FxHashSet::default(),
            report: Report::default(),
        }
    }

    pub(crate) fn finish(self) -> Report {
        self.report
    }

    /// Looks up something outside the script. Without an answer yet, the project fetches it and checks again.
    pub(crate) fn ask(&mut self, need: Need) -> Option<&'a Answer> {
        let answer = self.answers.get(&need);
        if answer.is_none() {
            self.report.unanswered.push(need.clone());
        }
        self.report.needs.push(need);
        answer
    }

    /// Whether the script imports or runs a file that snout cannot see, and which may use anything.
    pub(crate) fn has_unseen_file(&self) -> bool {
        self.analysis.unseen.iter().any(|(cause, _)| matches!(**cause, Unseen::File(_)))
    }

    /// Whether a relation is a stand-in, apart from those for the parameters of a macro that nothing calls.
    pub(crate) fn has_stand_in(&self) -> bool {
        let analysis = self.analysis;
        analysis.nodes().any(|node| analysis.operator(node).is_none() && !analysis.placed(node).is_speculative)
    }

    /// A quick test with which the rules about outer joins skip most nodes.
    pub(crate) fn may_follow_outer_join(&self, node: NodeId) -> bool {
        self.first_outer_join.is_some_and(|first| first < node)
    }

    /// How a node is written, if it is the main operator of its statement. An inline operator, a helper node and a
    /// branch of a SPLIT are not.
    pub(crate) fn main_operator(&self, node: NodeId) -> Option<&'a Written> {
        let written = self.analysis.written(node);
        let is_main = !written.is_inline && written.form.keyword().is_some() && !written.form.is_split_branch();
        is_main.then_some(written)
    }

    /// The clauses of a LOAD that is the main operator of its statement.
    pub(crate) fn load_syntax(&self, node: NodeId) -> Option<&'a ast::Load> {
        self.main_operator(node)?;
        let OperatorKind::Load(load) = &self.analysis.syntax_of(node)?.kind else { return None };
        Some(load)
    }

    /// The scope of an expression over a node's first input.
    pub(crate) fn scope(&self, node: NodeId) -> ExprScope<'static> {
        ExprScope::new(node, self.analysis.inputs(node).next())
    }

    /// The text at a range of a node's statement, for use in a fix.
    pub(crate) fn text(&self, node: NodeId, range: TextRange) -> &'a str {
        &self.analysis.placed(node).text()[range]
    }

    /// The text at a range of a node's statement, shortened and in backticks, for use in a message.
    pub(crate) fn quote(&self, node: NodeId, range: TextRange) -> String {
        format!("`{}`", excerpt(self.text(node, range)))
    }

    /// A relation's name, for use in a message.
    pub(crate) fn name(&self, node: NodeId) -> String {
        match self.analysis.alias(node) {
            Some(alias) => format!("`{alias}`"),
            None => "the relation".to_owned(),
        }
    }

    /// A node's first input.
    pub(crate) fn input(&self, node: NodeId) -> Option<(NodeId, &'a Operator)> {
        let input = self.analysis.inputs(node).next()?;
        Some((input, self.analysis.operator(input)?))
    }

    pub(crate) fn readers(&self, node: NodeId) -> &[NodeId] {
        &self.readers[node.0 as usize]
    }

    pub(crate) fn is_shown(&self, node: NodeId) -> bool {
        self.shown[node.0 as usize]
    }

    pub(crate) fn is_used(&self, node: NodeId) -> bool {
        !self.readers(node).is_empty() || self.is_shown(node)
    }

    /// The one node that reads this one, if nothing else uses it.
    pub(crate) fn only_reader(&self, node: NodeId) -> Option<(NodeId, &'a Operator)> {
        match self.readers(node) {
            [reader] if !self.is_shown(node) => Some((*reader, self.analysis.operator(*reader)?)),
            _ => None,
        }
    }

    /// Reports a finding whose ranges count from the start of a node's statement, as those of expressions do.
    pub(crate) fn report(&mut self, node: NodeId, finding: Diagnostic<TextRange>) {
        self.report_at_span(self.locate(node, &finding));
    }

    /// The same as [`Context::report`], with a label on the keyword of another node.
    pub(crate) fn report_with(&mut self, node: NodeId, finding: Diagnostic<TextRange>, other: NodeId, label: &str) {
        self.report_at_span(self.locate(node, &finding).related(self.analysis.keyword_of(other), label));
    }

    /// Reports a finding that is already located in a file. A finding in an imported file is dropped.
    pub(crate) fn report_at_span(&mut self, mut finding: Diagnostic) {
        if finding.at.file == FileId::SCRIPT && self.reported.insert((finding.code, finding.at)) {
            self.analysis.remove_generated_names(&mut finding);
            self.report.diagnostics.push(finding);
        }
    }

    fn locate(&self, node: NodeId, finding: &Diagnostic<TextRange>) -> Diagnostic {
        let placed = self.analysis.placed(node);
        placed.source.locate(finding, placed.range.start())
    }
}

fn is_outer_join(operator: Option<&Operator>) -> bool {
    let Some(Operator::Join { inputs, .. }) = operator else { return false };
    inputs.iter().any(|input| !input.required)
}
