//! Runs the rules over a plan, and gives them what they share.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use snout_analysis::{Analysis, Answer, Answers, Need, Placed};
use snout_data::Field;
use snout_plan::{Action, Expr, ExprKind, Nested, NodeId, Operator};
use snout_syntax::{Code, Diagnostic, FileId, Severity, TextRange, ast};

use crate::expressions::tests_for_null;
use crate::rule::Check;
use crate::sample::Sample;
use crate::{Report, Rule};

pub(crate) struct Context<'a> {
    pub db: &'a dyn salsa::Database,
    pub analysis: &'a Analysis,
    /// The script has a STORE or a DUMP.
    pub has_output: bool,
    /// No node before it has the nulls of an outer JOIN, so the rules about those need not look.
    pub first_outer_join: Option<NodeId>,
    answers: &'a Answers,
    /// For each node, the nodes that take it as an input, in order.
    readers: Vec<SmallVec<[NodeId; 2]>>,
    /// For each node, whether a command or a scalar reads it.
    shown: Vec<bool>,
    rule: (&'static str, Severity),
    seen: FxHashSet<(&'static str, snout_syntax::Span)>,
    report: Report,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub node: NodeId,
    /// The relation whose columns it reads. Inside a nested operator there is none.
    pub input: Option<NodeId>,
    pub parent: Option<&'a Expr>,
    /// Whether there is an IS NULL anywhere in the parent, once a rule has asked.
    parent_tests_for_null: Option<&'a OnceCell<bool>>,
    /// The column that it makes, if it is a whole item of a GENERATE.
    pub output: Option<&'a Field>,
}

impl Site<'_> {
    /// That of a whole condition or key of a node.
    pub(crate) fn new(node: NodeId, input: Option<NodeId>) -> Self {
        Site { node, input, parent: None, parent_tests_for_null: None, output: None }
    }

    pub(crate) fn is_beside_a_null_test(&self) -> bool {
        let parent = self.parent.zip(self.parent_tests_for_null);
        parent.is_some_and(|(parent, known)| *known.get_or_init(|| tests_for_null(parent)))
    }
}

/// A finding, whose name and severity the context fills in.
pub(crate) fn found<L: Copy>(at: L, message: impl Into<String>) -> Diagnostic<L> {
    Diagnostic::warning(Code::Rule(""), at, message)
}

type ExprRule = ((&'static str, Severity), fn(&mut Context<'_>, &Site<'_>, &Expr));

impl<'a> Context<'a> {
    pub(crate) fn new(db: &'a dyn salsa::Database, analysis: &'a Analysis, answers: &'a Answers) -> Context<'a> {
        let count = analysis.nodes().len();
        let (mut readers, mut shown) = (vec![SmallVec::new(); count], vec![false; count]);
        for node in analysis.nodes() {
            analysis.inputs(node).for_each(|input| readers[input.0 as usize].push(node));
            analysis.scalars(node).for_each(|scalar| shown[scalar.0 as usize] = true);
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
        let has_output = analysis.steps.iter().any(|step| matches!(step.action, Action::Sink(_) | Action::Dump(_)));
        let first_outer_join = analysis.nodes().find(|node| {
            matches!(analysis.operator(*node), Some(Operator::Join { inputs, .. }) if inputs.iter().any(|input| !input.required))
        });
        let (seen, report) = Default::default();
        Context {
            db,
            analysis,
            has_output,
            first_outer_join,
            answers,
            readers,
            shown,
            rule: ("", Severity::Hint),
            seen,
            report,
        }
    }

    pub(crate) fn run(&mut self, rules: &[(&'static Rule, Severity)]) {
        let (mut of_exprs, mut of_nodes, mut of_data) = (Vec::new(), Vec::new(), Vec::new());
        for (rule, severity) in rules {
            self.rule = (rule.name, *severity);
            match rule.check {
                Check::Expr(check) => of_exprs.push((self.rule, check)),
                Check::Node(check) => of_nodes.push((self.rule, check)),
                Check::Data(_, check) => of_data.push((self.rule, check)),
                Check::Script(check) => check(self),
                Check::Suppressions => {}
            }
        }
        let analysis = self.analysis;
        for node in analysis.nodes() {
            let Some(operator) = analysis.operator(node) else { continue };
            if self.placed(node).source.file() != FileId::SCRIPT {
                continue;
            }
            for (rule, check) in &of_nodes {
                self.rule = *rule;
                check(self, node, operator);
            }
            self.expressions(node, operator, &of_exprs);
            let Some(sample) = (!of_data.is_empty()).then(|| Sample::of(self, node, operator)).flatten() else {
                continue;
            };
            for (rule, check) in &of_data {
                self.rule = *rule;
                check(self, &sample);
            }
        }
    }

    pub(crate) fn finish(self) -> Report {
        self.report
    }

    pub(crate) fn ask(&mut self, need: Need) -> Option<&'a Answer> {
        let answer = self.answers.get(&need);
        self.report.unanswered.extend(answer.is_none().then(|| need.clone()));
        self.report.needs.push(need);
        answer
    }

    fn expressions(&mut self, node: NodeId, operator: &Operator, rules: &[ExprRule]) {
        let analysis = self.analysis;
        let site = Site::new(node, analysis.inputs(node).next());
        match operator {
            Operator::Filter(expr)
            | Operator::Assert { condition: expr, .. }
            | Operator::Limit(expr)
            | Operator::Sample(expr) => {
                self.visit(site, expr, rules);
            }
            Operator::Foreach(foreach) => {
                foreach.locals.iter().for_each(|local| self.visit(site, local, rules));
                let positions = analysis.item_positions(node);
                for (index, item) in foreach.items.iter().enumerate() {
                    let output =
                        positions.get(index).filter(|_| !item.flatten).and_then(|at| analysis.schema(node)?.get(*at));
                    self.visit(Site { output, ..site }, &item.value, rules);
                }
            }
            Operator::Group(inputs) | Operator::Join { inputs, .. } => {
                for (input, keyed) in analysis.inputs(node).zip(inputs) {
                    keyed.keys.iter().for_each(|key| self.visit(Site { input: Some(input), ..site }, key, rules));
                }
            }
            _ => {}
        }
    }

    fn visit(&mut self, site: Site<'_>, expr: &Expr, rules: &[ExprRule]) {
        // No rule is about a lone column or constant, and they are most of any plan.
        if matches!(expr.kind, ExprKind::Column(_) | ExprKind::Constant(_) | ExprKind::Local(_)) {
            return;
        }
        for (rule, check) in rules {
            self.rule = *rule;
            check(self, &site, expr);
        }
        let known = OnceCell::new();
        let inner = Site { parent: Some(expr), parent_tests_for_null: Some(&known), output: None, ..site };
        for (index, operand) in expr.operands().into_iter().enumerate() {
            let is_over_bag =
                index > 0 && matches!(&expr.kind, ExprKind::Nested(nested) if !matches!(**nested, Nested::Cross(_)));
            self.visit(Site { input: site.input.filter(|_| !is_over_bag), ..inner }, operand, rules);
        }
    }

    pub(crate) fn placed(&self, node: NodeId) -> &'a Placed {
        &self.analysis.statements[self.analysis.statement_of(node)]
    }

    /// The syntax of a node's operator, if it is the last that its statement makes.
    pub(crate) fn syntax(&self, node: NodeId) -> Option<&'a ast::Operator> {
        let ast::Statement::Operator { operator, .. } = &self.placed(node).statement.syntax else { return None };
        let next = NodeId(node.0 + 1);
        let is_last = next.0 as usize == self.readers.len()
            || self.analysis.statement_of(next) != self.analysis.statement_of(node);
        is_last.then_some(operator)
    }

    pub(crate) fn text(&self, node: NodeId, range: TextRange) -> &'a str {
        &self.placed(node).text()[range]
    }

    /// The text at a range, fit for a message.
    pub(crate) fn quote(&self, node: NodeId, range: TextRange) -> String {
        format!("`{}`", snout_analysis::wording::excerpt(self.text(node, range)))
    }

    pub(crate) fn name(&self, node: NodeId) -> String {
        self.analysis.alias(node).map_or("the relation".to_owned(), |alias| format!("`{alias}`"))
    }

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

    /// The one node that reads this one, if nothing else uses it.
    pub(crate) fn only_reader(&self, node: NodeId) -> Option<(NodeId, &'a Operator)> {
        let [reader] = self.readers(node)[..] else { return None };
        Some((reader, self.analysis.operator(reader)?)).filter(|_| !self.is_shown(node))
    }

    /// Places a finding, whose ranges count from the start of a node's statement, in the script.
    pub(crate) fn locate(&self, node: NodeId, finding: &Diagnostic<TextRange>) -> Diagnostic {
        let placed = self.placed(node);
        placed.source.locate(finding, placed.range.start())
    }

    pub(crate) fn report(&mut self, node: NodeId, finding: Diagnostic<TextRange>) {
        self.push(self.locate(node, &finding));
    }

    /// Reports a finding with a label on the keyword of another node.
    pub(crate) fn report_with(&mut self, node: NodeId, finding: Diagnostic<TextRange>, other: NodeId, label: &str) {
        self.push(self.locate(node, &finding).related(self.analysis.keyword_of(other), label));
    }

    pub(crate) fn push(&mut self, finding: Diagnostic) {
        let (code, severity) = self.rule;
        if finding.at.file == FileId::SCRIPT && self.seen.insert((code, finding.at)) {
            self.report.diagnostics.push(Diagnostic { code: Code::Rule(code), severity, ..finding });
        }
    }
}
