//! Follows a sketch's rows through the operators, with terms in place of values, and notes what each demands.

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use rustc_hash::FxHashMap;
use snout_data::{Comparison, Field, Name, Tuple, Type, Value};
use snout_plan::{Expr, ExprKind, KeyedInput, NodeId, Operator, Plan, SortKey};

use super::expressions::Scope;
use super::layout::{Layout, RowId};
use super::sketch::Sketch;
use super::{FORMS, Probe};
use crate::search::{Demand, MOST_MEMBERS, Member, Problem, Solution, Term, TermId, ordinary};

const FEWEST_UNNAMED_COLUMNS: usize = 3;
const MOST_UNNAMED_COLUMNS: usize = 1000;

/// A term for each cell.
type Row = Vec<TermId>;

/// What made-up cells hold unless something else is demanded.
pub(super) struct Stock {
    /// The number of the next row, which sets its values apart from those of others.
    pub serial: usize,
    /// The width of a row that has no schema.
    pub width: usize,
    /// See [`EdgeRequest::unseen`](crate::EdgeRequest::unseen).
    pub unseen: BTreeMap<Name, Name>,
    /// Values in the form that the script reads, by LOAD, column, and the row's number modulo [`FORMS`].
    forms: FxHashMap<(NodeId, usize, usize), Value>,
}

impl Stock {
    pub(super) fn new(plan: &Plan, nodes: &[NodeId]) -> Stock {
        let mut width = 0;
        for &node in nodes {
            if plan[node].inputs.iter().all(|&input| plan[input].schema.is_some()) {
                continue;
            }
            for expr in plan[node].operator.expressions() {
                width = width.max(columns_read(expr));
            }
        }
        let width = width.clamp(FEWEST_UNNAMED_COLUMNS, MOST_UNNAMED_COLUMNS);
        Stock { serial: 0, width, unseen: BTreeMap::new(), forms: FxHashMap::default() }
    }

    /// Takes the cells that a search had to change.
    pub(super) fn learn(&mut self, derivation: &Derivation<'_>, solution: &Solution) {
        for (load, source) in &derivation.rows {
            let InputRow::Blanks(cells) = source else { continue };
            for (column, &cell) in cells.iter().enumerate() {
                if solution.has_changed(cell) {
                    self.forms.insert((*load, column, self.serial % FORMS), solution.value(cell));
                }
            }
        }
    }
}

fn columns_read(expr: &Expr) -> usize {
    match expr.kind {
        ExprKind::Column(position) | ExprKind::ColumnsFrom(position) => position.saturating_add(1),
        _ => expr.operands().into_iter().map(columns_read).max().unwrap_or(0),
    }
}

#[derive(Default)]
pub(super) struct Derivation<'p> {
    pub problem: Problem<'p>,
    /// The rows of the LOADs.
    pub rows: Vec<(NodeId, InputRow)>,
    /// The values that each node computes, compares or gives.
    pub used: Vec<(NodeId, TermId)>,
    pub layout: Layout,
    /// The cells of each row.
    pub cells: FxHashMap<RowId, Row>,
    /// The terms that were added for each row.
    pub terms: FxHashMap<RowId, Range<TermId>>,
}

pub(super) enum InputRow {
    Blanks(Row),
    /// The variable that says which row of the pool it is.
    Picked(usize),
}

pub(super) fn derive<'p>(
    plan: &'p Plan,
    ends: &[NodeId],
    sketch: &Sketch,
    stock: &Stock,
    pools: &'p BTreeMap<NodeId, Vec<Tuple>>,
    random: &mut Rng,
) -> Derivation<'p> {
    let layout = Layout::new(plan, ends, sketch, pools, random);
    let mut deriver = Deriver { plan, sketch, stock, out: Derivation::default(), probe: sketch.probe };
    deriver.out.problem.is_for_edges = sketch.may_copy;
    for (&row, reads) in &layout.reads {
        let first_term = deriver.out.problem.next_id();
        let cells =
            if layout.picked.contains(&row) { deriver.pick(row.0, &pools[&row.0]) } else { deriver.row(row.0, reads) };
        deriver.note_used(row.0, first_term, if ends.contains(&row.0) { &cells } else { &[] });
        deriver.probe.take_if(|probe| probe.node == row.0);
        deriver.out.cells.insert(row, cells);
        deriver.keep_apart(row, &layout);
        deriver.out.terms.insert(row, first_term..deriver.out.problem.next_id());
    }
    deriver.out.problem.merge_twins();
    Derivation { layout, ..deriver.out }
}

struct Deriver<'a, 'p> {
    plan: &'p Plan,
    sketch: &'a Sketch,
    stock: &'a Stock,
    out: Derivation<'p>,
    /// The sketch's probe, until the first row of its node has had it.
    probe: Option<Probe>,
}

impl<'p> Deriver<'_, 'p> {
    fn row(&mut self, id: NodeId, reads: &[Vec<usize>]) -> Row {
        let node = &self.plan[id];
        let inputs = self.rows_read(id, reads);
        let first = inputs.iter().flatten().next().cloned().unwrap_or_default();
        match &*node.operator {
            Operator::Load(_) | Operator::Rows(_) => self.load(id),
            Operator::Filter(_) | Operator::Assert { .. } if self.probe_at(id).is_some() => self.pass_on(id, first),
            Operator::Filter(_) if self.sketch.heeds_only_failures => self.pass_on(id, first),
            Operator::Filter(condition) | Operator::Assert { condition, .. } => {
                let condition = self.scope(id).term(condition, &first);
                self.out.problem.demand(condition, Demand::Is(self.sketch.dropped_at != Some(id)));
                first
            }
            Operator::Foreach(foreach) => {
                self.scope(id).generate(foreach, &first, node.schema.as_ref().map(|schema| schema.len()))
            }
            Operator::Group(keyed) => self.group(id, keyed, inputs),
            Operator::Join { inputs: keyed, .. } => self.join(id, keyed, inputs),
            Operator::Cross => inputs.into_iter().flatten().flatten().collect(),
            Operator::Distinct => {
                for row in inputs[0].iter().skip(1) {
                    self.out.problem.demand_equal(&first, row);
                }
                first
            }
            Operator::Rank { keys, .. } => {
                self.demand_order(id, keys, &inputs[0]);
                let first = self.pass_on(id, first);
                [self.out.problem.add(Term::Known(Value::Long(1)))].into_iter().chain(first).collect()
            }
            Operator::Order { keys, .. } => {
                self.demand_order(id, keys, &inputs[0]);
                self.pass_on(id, first)
            }
            Operator::Union | Operator::Limit(_) | Operator::Sample(_) => first,
            _ => vec![self.out.problem.add(Term::Unpredictable); self.width(id)],
        }
    }

    /// Two rows of a GROUP or DISTINCT would be one if they had the same key.
    fn keep_apart(&mut self, row: RowId, layout: &Layout) {
        let key_of = |cells: &Row| match (&*self.plan[row.0].operator, &self.out.problem[*cells.first()?]) {
            (Operator::Group(_), Term::Tuple(key)) => Some(key.clone()),
            (Operator::Group(_), _) => Some(vec![cells[0]]),
            (Operator::Distinct, _) => Some(cells.clone()),
            _ => None,
        };
        let Some(key) = key_of(&self.out.cells[&row]) else { return };
        let rivals = layout.earlier_rivals(row).take(MOST_MEMBERS);
        for other in Vec::from_iter(rivals.filter_map(|rival| key_of(&self.out.cells[&rival]))) {
            let differ = self.out.problem.differ(&other, &key);
            self.out.problem.demand(differ, Demand::Is(true));
        }
    }

    /// Evaluates the node's expressions for a row, which goes on whatever their values are.
    fn pass_on(&mut self, id: NodeId, row: Row) -> Row {
        let expressions = self.plan[id].operator.expressions();
        let terms = self.scope(id).list(expressions, &row);
        self.out.used.extend(terms.into_iter().map(|term| (id, term)));
        row
    }

    /// Demands that the sketch's deciding key is the first in which two rows differ.
    fn demand_order(&mut self, id: NodeId, keys: &'p [SortKey], rows: &[Row]) {
        let (Some((node, deciding)), [first, second]) = (self.sketch.deciding_key, rows) else { return };
        if node != id {
            return;
        }
        let [first, second] =
            [first, second].map(|row| self.scope(id).list(keys[..=deciding].iter().map(|key| &key.key), row));
        let (Some((left, earlier)), Some(right)) = (first.split_last(), second.last()) else { return };
        self.out.problem.demand_equal(earlier, &second);
        let differs = self.out.problem.add(Term::Compare(Comparison::NotEqual, *left, *right));
        self.out.problem.demand(differs, Demand::Is(true));
    }

    /// Notes the cells that a node gives, and what it has computed since `first_term`.
    fn note_used(&mut self, id: NodeId, first_term: TermId, given: &[TermId]) {
        self.out.used.extend(given.iter().map(|cell| (id, *cell)));
        for term in first_term..self.out.problem.next_id() {
            if matches!(self.out.problem[term], Term::Apply(..) | Term::Compare(..) | Term::Field(..)) {
                self.out.used.push((id, term));
            }
        }
    }

    fn probe_at(&self, id: NodeId) -> Option<Probe> {
        self.probe.filter(|probe| probe.node == id)
    }

    /// For each input of a node, the rows that have these numbers.
    fn rows_read(&self, id: NodeId, reads: &[Vec<usize>]) -> Vec<Vec<Row>> {
        let mut inputs = Vec::new();
        for (&input, numbers) in self.plan[id].inputs.iter().zip(reads) {
            inputs.push(numbers.iter().map(|&number| self.out.cells[&(input, number)].clone()).collect());
        }
        inputs
    }

    fn group(&mut self, id: NodeId, keyed: &'p [KeyedInput], inputs: Vec<Vec<Row>>) -> Row {
        let key = self.match_keys(id, keyed, &inputs);
        let problem = &mut self.out.problem;
        let mut cells = vec![if let [only] = key[..] { only } else { problem.add(Term::Tuple(key)) }];
        for (input, rows) in inputs.into_iter().enumerate() {
            let copies = self.sketch.copies((id, input));
            let members = rows.into_iter().map(|row| Member::of(problem.add(Term::Tuple(row)))).collect();
            cells.push(problem.add(Term::Bag { members, node_input: Some((id, input)), copies }));
        }
        cells
    }

    fn join(&mut self, id: NodeId, keyed: &'p [KeyedInput], inputs: Vec<Vec<Row>>) -> Row {
        self.match_keys(id, keyed, &inputs);
        let mut cells = Vec::new();
        for (side, (keyed, rows)) in keyed.iter().zip(inputs).enumerate() {
            let row = match rows.into_iter().next() {
                Some(row) => row,
                None => vec![self.out.problem.add(Term::Known(Value::Null)); self.width(self.plan[id].inputs[side])],
            };
            for cell in row {
                cells.push(if keyed.required { cell } else { self.out.problem.add(Term::Optional((id, side), cell)) });
            }
        }
        cells
    }

    fn width(&self, id: NodeId) -> usize {
        self.plan[id].schema.as_ref().map_or(self.stock.width, |schema| schema.len())
    }

    fn pick(&mut self, id: NodeId, rows: &'p [Tuple]) -> Row {
        let (width, problem) = (self.width(id), &mut self.out.problem);
        if self.sketch.lead == Some(id) {
            return rows[0].iter().map(|cell| problem.add(Term::Known(cell.clone()))).collect();
        }
        let variable = problem.variable(Value::Long(0));
        self.out.rows.push((id, InputRow::Picked(variable)));
        (0..width).map(|column| problem.add(Term::Picked { variable, rows, column })).collect()
    }

    fn load(&mut self, id: NodeId) -> Row {
        let (width, problem) = (self.width(id), &mut self.out.problem);
        let serial = self.stock.serial + if self.sketch.heeds_only_failures { 0 } else { self.out.rows.len() };
        let mut cells = Vec::new();
        for column in 0..width {
            let field = self.plan[id].schema.as_ref().map(|schema| &schema[column]);
            let ty = field.map_or(&Type::Bytearray, |field| &field.ty);
            let value = match (self.stock.forms.get(&(id, column, serial % FORMS)), field.and_then(Field::name)) {
                (Some(learnt), _) => learnt.clone(),
                (None, Some(name)) => ordinary(name, ty, serial + 1, column),
                (None, None) => ordinary(&format!("c{column}"), ty, serial + 1, column),
            };
            let variable = problem.variable(value);
            cells.push(problem.add(Term::Blank { variable, ty }));
        }
        self.out.rows.push((id, InputRow::Blanks(cells.clone())));
        cells
    }

    /// Demands that all the rows have one key, and gives it.
    fn match_keys(&mut self, id: NodeId, keyed: &'p [KeyedInput], inputs: &[Vec<Row>]) -> Row {
        let mut keys = Vec::new();
        for (keyed, rows) in keyed.iter().zip(inputs) {
            for row in rows {
                keys.push(self.scope(id).list(&keyed.keys, row));
            }
        }
        let Some((first, others)) = keys.split_first() else { return Vec::new() };
        self.out.used.extend(keys.iter().flatten().map(|key| (id, *key)));
        if !self.sketch.heeds_only_failures {
            for other in others {
                self.out.problem.demand_equal(first, other);
            }
        }
        first.clone()
    }

    fn scope(&mut self, id: NodeId) -> Scope<'_, 'p> {
        let probe = self.probe_at(id);
        let scalars = self.plan[id].scalars.iter().map(|scalar| &self.out.cells[&(*scalar, 0)][..]).collect();
        Scope::new(&mut self.out.problem, scalars, self.stock, probe)
    }
}
