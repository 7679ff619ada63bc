//! Which statements, and which sides of each choice, the tests' rows have reached.

mod null_columns;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use snout_analysis::wording::excerpt;
use snout_analysis::{Analysis, Placed, SourceFile};
use snout_data::Value;
use snout_exec::{RowWatcher, Stubs};
use snout_plan::{Call, Class, Expr, ExprKind, Nested, NodeId, Operator, Plan};
use snout_syntax::{Span, TextRange, TextSize};

use self::null_columns::SeenColumns;

/// The coverage of each script and import.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    files: BTreeMap<Arc<Path>, Covered>,
    columns: SeenColumns,
}

#[derive(Clone, Debug)]
pub struct Covered {
    pub file: SourceFile,
    /// Whether a row has reached each point. The points are in the order of the text.
    pub points: BTreeMap<CoveragePoint, bool>,
}

/// A statement, or one side of a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CoveragePoint {
    start: TextSize,
    end: TextSize,
    pub kind: PointKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PointKind {
    Statement,
    /// A FILTER keeps a row.
    Kept,
    /// A FILTER drops a row.
    Dropped,
    /// A row goes to this relation of a SPLIT.
    Split,
    /// A `?:` or CASE gives this value.
    Chosen,
}

impl CoveragePoint {
    pub fn range(&self) -> TextRange {
        TextRange::new(self.start, self.end)
    }
}

impl Coverage {
    pub fn merge(&mut self, other: Coverage) {
        self.columns.merge(other.columns);
        for Covered { file, points } in other.files.into_values() {
            for (point, is_reached) in points {
                self.add(&file, point, is_reached);
            }
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &Covered> {
        self.files.values()
    }

    /// What the tests have left out in one file, each with its position: first what no row reached, and then the
    /// columns that were null in every row.
    pub fn gaps(&self, Covered { file, points }: &Covered) -> Vec<(TextSize, String)> {
        let mut gaps = Vec::new();
        let mut unreached_statement = None::<TextRange>;
        for (point, &is_reached) in points {
            // The branches of a statement that no row reaches are not listed.
            if is_reached || matches!(unreached_statement, Some(range) if range.contains_range(point.range())) {
                continue;
            }
            let missed = match point.kind {
                PointKind::Statement => "no row reaches",
                PointKind::Kept => "no row is kept by",
                PointKind::Dropped => "no row is dropped by",
                PointKind::Split => "no row goes to",
                PointKind::Chosen => "no row chooses",
            };
            if point.kind == PointKind::Statement {
                unreached_statement = Some(point.range());
            }
            gaps.push((point.start, format!("{missed} `{}`", excerpt(&file.text[point.range()]))));
        }
        gaps.extend(self.columns.always_null(&file.path));
        gaps
    }

    fn add(&mut self, file: &SourceFile, point: CoveragePoint, is_reached: bool) {
        let covered = self
            .files
            .entry(file.path.clone())
            .or_insert_with(|| Covered { file: file.clone(), points: BTreeMap::new() });
        *covered.points.entry(point).or_default() |= is_reached;
    }
}

impl PointKind {
    /// Whether a row takes this side when the watched expression gives a value.
    fn is_taken_by(self, value: &Value) -> bool {
        let is_true = matches!(value, Value::Boolean(true));
        match self {
            PointKind::Kept | PointKind::Split => is_true,
            PointKind::Dropped => !is_true,
            PointKind::Statement | PointKind::Chosen => true,
        }
    }
}

const FILTER_SIDES: &[PointKind] = &[PointKind::Kept, PointKind::Dropped];

/// The calls that one test has put into its plan, to learn which way its rows go.
#[derive(Default)]
pub(crate) struct Probes {
    probes: Vec<Probe>,
    columns: Arc<Mutex<SeenColumns>>,
}

struct Probe {
    file: SourceFile,
    point: CoveragePoint,
    is_reached: Arc<AtomicBool>,
}

impl Probes {
    /// Notes which columns of each relation have a value.
    pub(crate) fn column_watcher(&self) -> RowWatcher {
        let columns = self.columns.clone();
        RowWatcher(Arc::new(move |plan, node, rows| {
            columns.lock().unwrap_or_else(PoisonError::into_inner).add_rows(plan, node, rows);
        }))
    }

    pub(crate) fn insert(&mut self, analysis: &Analysis, plan: &mut Plan, stubs: &mut Stubs) {
        for (id, node) in (0..).map(NodeId).zip(&mut plan.nodes) {
            if node.operator.expressions().is_empty() {
                continue;
            }
            let placed = analysis.placed(id);
            let operator = Arc::make_mut(&mut node.operator);
            operator.edit_expressions(&mut |expr| self.watch_choices(analysis, placed, expr, stubs));
            let Operator::Filter(condition) = operator else { continue };
            if node.written.form.is_split_branch() {
                self.watch(analysis, analysis.keyword_of(id), &[PointKind::Split], condition, stubs);
            } else {
                self.watch(analysis, placed.span_of(condition.range), FILTER_SIDES, condition, stubs);
            }
        }
    }

    /// Watches the sides of an expression that is a conditional or a nested FILTER.
    fn watch_choices(&mut self, analysis: &Analysis, placed: &Placed, expr: &mut Expr, stubs: &mut Stubs) {
        match &mut expr.kind {
            ExprKind::Conditional { branches, otherwise } => {
                for value in branches.iter_mut().map(|(_, value)| value).chain([&mut **otherwise]) {
                    if value.is_written() {
                        self.watch(analysis, placed.span_of(value.range), &[PointKind::Chosen], value, stubs);
                    }
                }
            }
            ExprKind::Nested(nested) => {
                if let Nested::Filter { condition, .. } = &mut **nested {
                    self.watch(analysis, placed.span_of(condition.range), FILTER_SIDES, condition, stubs);
                }
            }
            _ => {}
        }
    }

    /// Wraps an expression in a call that passes its value on, and notes which sides that value takes.
    fn watch(&mut self, analysis: &Analysis, at: Span, kinds: &[PointKind], expr: &mut Expr, stubs: &mut Stubs) {
        let mut sides = Vec::new();
        for &kind in kinds {
            sides.push((kind, self.add(analysis, at, kind)));
        }
        let name = stubs.add(move |arguments| {
            let value = arguments.first().cloned().unwrap_or_default();
            for (kind, is_reached) in &sides {
                if kind.is_taken_by(&value) {
                    is_reached.store(true, Relaxed);
                }
            }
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

    /// `reached` holds indexes of statements.
    pub(crate) fn coverage(mut self, analysis: &Analysis, reached: &BTreeSet<usize>) -> Coverage {
        for node in analysis.nodes() {
            if analysis.operator(node).is_some() {
                let is_reached = self.add(analysis, analysis.placed(node).span(), PointKind::Statement);
                is_reached.store(reached.contains(&analysis.statement_of(node)), Relaxed);
            }
        }
        let columns = std::mem::take(&mut *self.columns.lock().unwrap_or_else(PoisonError::into_inner));
        let mut coverage = Coverage { columns, ..Coverage::default() };
        for Probe { file, point, is_reached } in &self.probes {
            // The statements that a test has added to the script are in no real file.
            if file.path.is_absolute() {
                coverage.add(file, *point, is_reached.load(Relaxed));
            }
        }
        coverage
    }

    fn add(&mut self, analysis: &Analysis, at: Span, kind: PointKind) -> Arc<AtomicBool> {
        let is_reached = Arc::<AtomicBool>::default();
        self.probes.push(Probe {
            file: analysis.files[at.file.0 as usize].clone(),
            point: CoveragePoint { start: at.range.start(), end: at.range.end(), kind },
            is_reached: is_reached.clone(),
        });
        is_reached
    }
}
