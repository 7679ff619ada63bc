//! Which statements, and which sides of each choice, the tests' rows have reached.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use snout_analysis::{Analysis, SourceFile};
use snout_data::Value;
use snout_exec::Stubs;
use snout_plan::{Call, Class, Expr, ExprKind, Nested, NodeId, Operator, Plan};
use snout_syntax::ast::Statement;
use snout_syntax::{Span, TextRange, TextSize};

/// By the paths of the scripts and their imports.
#[derive(Clone, Debug, Default)]
pub struct Coverage(BTreeMap<Arc<Path>, Covered>);

#[derive(Clone, Debug)]
pub struct Covered {
    pub file: SourceFile,
    /// Whether a row has reached each. They are in the order of the text.
    pub sites: BTreeMap<Site, bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    start: TextSize,
    end: TextSize,
    pub kind: SiteKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SiteKind {
    Statement,
    /// A FILTER keeps a row.
    Kept,
    Dropped,
    /// A row goes to this relation of a SPLIT.
    Split,
    /// A `?:` or CASE gives this value.
    Chosen,
}

impl Site {
    pub fn range(&self) -> TextRange {
        TextRange::new(self.start, self.end)
    }
}

impl Coverage {
    pub fn merge(&mut self, other: Coverage) {
        for Covered { file, sites } in other.0.into_values() {
            sites.into_iter().for_each(|(site, is_reached)| self.add(&file, site, is_reached));
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &Covered> {
        self.0.values()
    }

    fn add(&mut self, file: &SourceFile, site: Site, is_reached: bool) {
        let covered =
            self.0.entry(file.path.clone()).or_insert_with(|| Covered { file: file.clone(), sites: BTreeMap::new() });
        *covered.sites.entry(site).or_default() |= is_reached;
    }
}

/// The calls that one test has put into its plan, to learn which way its rows go.
#[derive(Default)]
pub(crate) struct Probes(Vec<(SourceFile, Site, Arc<AtomicBool>)>);

impl Probes {
    pub(crate) fn insert(&mut self, analysis: &Analysis, plan: &mut Plan, stubs: &mut Stubs) {
        for (id, node) in (0..).map(NodeId).zip(&mut plan.nodes) {
            if node.operator.expressions().is_empty() {
                continue;
            }
            let placed = &analysis.statements[analysis.statement_of(id)];
            let mut watch = |expr: &mut Expr, at: Span, kinds: &[SiteKind]| {
                let sides: Vec<_> = kinds.iter().map(|kind| (*kind, self.add(analysis, at, *kind))).collect();
                pass_through(expr, stubs, sides);
            };
            let operator = Arc::make_mut(&mut node.operator);
            operator.edit_expressions(&mut |expr| match &mut expr.kind {
                ExprKind::Conditional { branches, otherwise } => {
                    // A value that has the range of the whole is one that nobody wrote.
                    let values = branches.iter_mut().map(|(_, value)| value).chain([&mut **otherwise]);
                    for value in values.filter(|value| value.range != expr.range) {
                        watch(value, placed.span_of(value.range), &[SiteKind::Chosen]);
                    }
                }
                ExprKind::Nested(nested) => {
                    let Nested::Filter { condition, .. } = &mut **nested else { return };
                    watch(condition, placed.span_of(condition.range), &[SiteKind::Kept, SiteKind::Dropped]);
                }
                _ => {}
            });
            match (operator, &placed.statement.syntax) {
                (Operator::Filter(condition), Statement::Split(_)) => {
                    watch(condition, analysis.keyword_of(id), &[SiteKind::Split]);
                }
                (Operator::Filter(condition), _) => {
                    watch(condition, placed.span_of(condition.range), &[SiteKind::Kept, SiteKind::Dropped]);
                }
                _ => {}
            }
        }
    }

    /// `reached` holds indexes of statements.
    pub(crate) fn coverage(mut self, analysis: &Analysis, reached: &BTreeSet<usize>) -> Coverage {
        let made = analysis.nodes().filter(|node| analysis.operator(*node).is_some());
        for statement in made.map(|node| analysis.statement_of(node)) {
            let at = analysis.statements[statement].span();
            self.add(analysis, at, SiteKind::Statement).store(reached.contains(&statement), Relaxed);
        }
        let mut coverage = Coverage::default();
        // What a test has added to the script is in no file.
        for (file, site, is_reached) in self.0.iter().filter(|(file, ..)| file.path.is_absolute()) {
            coverage.add(file, *site, is_reached.load(Relaxed));
        }
        coverage
    }

    fn add(&mut self, analysis: &Analysis, at: Span, kind: SiteKind) -> Arc<AtomicBool> {
        let (site, flag) = (Site { start: at.range.start(), end: at.range.end(), kind }, Arc::<AtomicBool>::default());
        self.0.push((analysis.files[at.file.0 as usize].clone(), site, flag.clone()));
        flag
    }
}

/// Wraps an expression in a call that gives its value, and notes which sides that value takes.
fn pass_through(expr: &mut Expr, stubs: &mut Stubs, sides: Vec<(SiteKind, Arc<AtomicBool>)>) {
    let name = stubs.add(move |arguments| {
        let value = arguments.first().cloned().unwrap_or_default();
        let is_true = matches!(value, Value::Boolean(true));
        let taken =
            sides.iter().filter(|(kind, _)| *kind == SiteKind::Chosen || (*kind != SiteKind::Dropped) == is_true);
        taken.for_each(|(_, flag)| flag.store(true, Relaxed));
        Ok(value)
    });
    let call = Call {
        function: Class::User(name),
        options: vec![],
        arguments: vec![expr.clone()],
        fields: None,
        written_name: None,
    };
    expr.kind = ExprKind::Call(call.into());
}
