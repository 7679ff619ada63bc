//! Follows a sketch's rows through the operators, with terms in place of values, and notes what each demands.

use std::collections::BTreeMap;

use fastrand::Rng;
use rustc_hash::FxHashMap;
use snout_data::{Field, Tuple, Type, Value};
use snout_plan::{Expr, ExprKind, KeyedInput, NodeId, Operator, Plan};

use super::FORMS;
use super::expressions::Scope;
use super::sketch::{RowId, Sketch};
use crate::search::{Demand, Id, Member, Problem, Solution, Term, ordinary};

const FEWEST_UNNAMED_COLUMNS: usize = 3;
const MOST_UNNAMED_COLUMNS: usize = 1000;

/// What made-up cells hold unless something else is demanded.
pub(super) struct Stock {
    /// The number of the next row, which sets its values apart from those of others.
    pub serial: usize,
    /// The width of a row that has no schema.
    pub width: usize,
    /// For a LOAD, a column and a row's number counted round, a value in the form that the script reads.
    forms: FxHashMap<(NodeId, usize, usize), Value>,
}

impl Stock {
    pub(super) fn new(plan: &Plan, nodes: &[NodeId]) -> Stock {
        let reads_unnamed = |node: &&NodeId| plan[**node].inputs.iter().any(|input| plan[*input].schema.is_none());
        let expressions = nodes.iter().filter(reads_unnamed).flat_map(|node| plan[*node].operator.expressions());
        let width = expressions.map(columns_read).max().unwrap_or(0);
        let width = width.clamp(FEWEST_UNNAMED_COLUMNS, MOST_UNNAMED_COLUMNS);
        Stock { serial: 0, width, forms: FxHashMap::default() }
    }

    /// Takes the cells that a search had to change.
    pub(super) fn learn(&mut self, derivation: &Derivation<'_>, solution: &Solution) {
        for (load, source) in &derivation.rows {
            let Source::Blanks(cells) = source else { continue };
            for (column, cell) in cells.iter().enumerate().filter(|(_, cell)| solution.has_changed(**cell)) {
                self.forms.insert((*load, column, self.serial % FORMS), solution.value(*cell));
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

pub(super) struct Derivation<'p> {
    pub problem: Problem<'p>,
    /// The rows of the LOADs.
    pub rows: Vec<(NodeId, Source)>,
}

pub(super) enum Source {
    Blanks(Vec<Id>),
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
    let out = Derivation { problem: Problem::default(), rows: Vec::new() };
    let mut deriver = Deriver { plan, sketch, stock, pools, out, rows: FxHashMap::default() };
    for (row, reads) in sketch.rows(plan, ends, random) {
        let cells = deriver.row(row.0, &reads);
        deriver.rows.insert(row, cells);
    }
    deriver.out.problem.merge_twins();
    deriver.out
}

struct Deriver<'a, 'p> {
    plan: &'p Plan,
    sketch: &'a Sketch,
    stock: &'a Stock,
    pools: &'p BTreeMap<NodeId, Vec<Tuple>>,
    out: Derivation<'p>,
    rows: FxHashMap<RowId, Vec<Id>>,
}

impl<'p> Deriver<'_, 'p> {
    fn row(&mut self, id: NodeId, reads: &[Vec<usize>]) -> Vec<Id> {
        let node = &self.plan[id];
        let read = |(input, numbers): (&NodeId, &Vec<usize>)| -> Vec<Vec<Id>> {
            numbers.iter().map(|number| self.rows[&(*input, *number)].clone()).collect()
        };
        let inputs: Vec<_> = node.inputs.iter().zip(reads).map(read).collect();
        let first = inputs.iter().flatten().next().cloned().unwrap_or_default();
        match &*node.operator {
            Operator::Load(_) | Operator::Rows(_) => self.load(id),
            Operator::Filter(_) if self.sketch.heeds_only_failures => {
                node.operator.expressions().into_iter().for_each(|expr| _ = self.scope(id).term(expr, &first));
                first
            }
            Operator::Filter(condition) | Operator::Assert { condition, .. } => {
                let condition = self.scope(id).term(condition, &first);
                self.out.problem.demand(condition, Demand::Is(self.sketch.dropped_at != Some(id)));
                first
            }
            Operator::Foreach(foreach) => {
                self.scope(id).generate(foreach, &first, node.schema.as_ref().map(|schema| schema.len()))
            }
            Operator::Group(keyed) => {
                let key = self.match_keys(id, keyed, &inputs);
                let problem = &mut self.out.problem;
                let key = if let [only] = key[..] { only } else { problem.add(Term::Tuple(key)) };
                let bag = |(input, rows): (usize, Vec<Vec<Id>>)| {
                    let members = rows.into_iter().map(|row| Member::of(problem.add(Term::Tuple(row)))).collect();
                    problem.add(Term::Bag { members, site: Some((id, input)) })
                };
                [key].into_iter().chain(inputs.into_iter().enumerate().map(bag)).collect()
            }
            Operator::Join { inputs: keyed, .. } => {
                self.match_keys(id, keyed, &inputs);
                let sides = keyed.iter().zip(inputs).enumerate();
                sides.flat_map(|(side, (keyed, rows))| self.side(id, side, keyed, rows.into_iter().next())).collect()
            }
            Operator::Cross => inputs.into_iter().flatten().flatten().collect(),
            Operator::Distinct => {
                inputs[0].iter().skip(1).for_each(|row| self.out.problem.demand_equal(&first, row));
                first
            }
            Operator::Rank { .. } => {
                [self.out.problem.add(Term::Known(Value::Long(1)))].into_iter().chain(first).collect()
            }
            Operator::Union | Operator::Order { .. } | Operator::Limit(_) | Operator::Sample(_) => first,
            _ => vec![self.out.problem.add(Term::Unknown); self.width(id)],
        }
    }

    fn width(&self, id: NodeId) -> usize {
        self.plan[id].schema.as_ref().map_or(self.stock.width, |schema| schema.len())
    }

    fn load(&mut self, id: NodeId) -> Vec<Id> {
        let (width, problem) = (self.width(id), &mut self.out.problem);
        if let Some(rows) = self.pools.get(&id) {
            let variable = problem.variable(Value::Long(0));
            self.out.rows.push((id, Source::Picked(variable)));
            return (0..width).map(|column| problem.add(Term::Picked { variable, rows, column })).collect();
        }
        let serial = self.stock.serial + if self.sketch.heeds_only_failures { 0 } else { self.out.rows.len() };
        let blank = |column: usize| {
            let field = self.plan[id].schema.as_ref().map(|schema| &schema[column]);
            let ty = field.map_or(&Type::Bytearray, |field| &field.ty);
            let value = self.stock.forms.get(&(id, column, serial % FORMS)).cloned();
            let name = field.and_then(Field::name).map_or_else(|| format!("c{column}"), ToString::to_string);
            let variable = problem.variable(value.unwrap_or_else(|| ordinary(&name, ty, serial + 1, column)));
            problem.add(Term::Blank { variable, ty })
        };
        let cells: Vec<_> = (0..width).map(blank).collect();
        self.out.rows.push((id, Source::Blanks(cells.clone())));
        cells
    }

    /// Demands that all the rows have one key, and gives it.
    fn match_keys(&mut self, id: NodeId, keyed: &'p [KeyedInput], inputs: &[Vec<Vec<Id>>]) -> Vec<Id> {
        let rows = keyed.iter().zip(inputs).flat_map(|(keyed, rows)| rows.iter().map(move |row| (keyed, row)));
        let keys: Vec<_> = rows.map(|(keyed, row)| self.scope(id).list(&keyed.keys, row)).collect();
        let Some((first, others)) = keys.split_first() else { return Vec::new() };
        if !self.sketch.heeds_only_failures {
            others.iter().for_each(|other| self.out.problem.demand_equal(first, other));
        }
        first.clone()
    }

    fn side(&mut self, id: NodeId, side: usize, keyed: &KeyedInput, row: Option<Vec<Id>>) -> Vec<Id> {
        let (width, problem) = (self.width(self.plan[id].inputs[side]), &mut self.out.problem);
        let row = row.unwrap_or_else(|| vec![problem.add(Term::Known(Value::Null)); width]);
        if keyed.required {
            row
        } else {
            row.into_iter().map(|cell| problem.add(Term::Optional((id, side), cell))).collect()
        }
    }

    fn scope(&mut self, id: NodeId) -> Scope<'_, 'p> {
        let scalars = self.plan[id].scalars.iter().map(|scalar| &self.rows[&(*scalar, 0)][..]).collect();
        Scope::new(&mut self.out.problem, scalars, self.stock.width)
    }
}
