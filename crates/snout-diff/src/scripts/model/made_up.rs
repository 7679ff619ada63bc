//! Stands in for the code that does not run, for the clock and for chance. All versions share one.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use fastrand::Rng;
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use snout_data::{DateTime, Name, Type, Value};
use snout_examples::{ChosenCall, Palette, Results, as_returned};
use snout_exec::Stubs;
use snout_functions::Role;
use snout_plan::{Call, Class, Expr, ExprKind, Foreach, Item, JoinStrategy, NodeId, Operator, Plan};

use super::{Manner, nested_sorts};
use crate::scripts::assumptions::Assumed;

/// 15 February 2024 at 10:30 UTC, which is near the dates of made-up rows.
const NOW: i64 = 1_707_993_000_000;

pub(crate) struct MadeUp {
    pub palette: Palette,
    /// Whether a function may depend on the order in a bag, which is so only if every version sorts bags.
    heeds_bag_order: bool,
    /// Whether a STREAM may depend on the row before, which is so only if every version sorts rows for one.
    heeds_row_order: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Chooses among all the functions that the unseen ones could be.
    results: Results,
    /// Its calls, by function.
    chosen: FxHashMap<Name, Chosen>,
    /// Without it, every random number is zero.
    random: Option<Rng>,
    calls: Option<Vec<MadeUpCall>>,
    /// The hash of the last row that each such STREAM has read.
    last_rows: FxHashMap<Name, u64>,
}

/// The code in a plan whose results are made up.
#[derive(Default)]
pub(crate) struct Replaced {
    /// The name of each function or command, with a node that calls it.
    pub code: Vec<(NodeId, Name)>,
    /// For each stub whose result depends only on its arguments, the function that it stands for.
    pub pure_functions: BTreeMap<Name, Name>,
}

#[derive(Default)]
struct Chosen {
    results: Vec<Value>,
    /// The index of the result for each hash of the arguments.
    indexes: FxHashMap<u64, usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MadeUpCall {
    /// The function's name. That in the call has its options too.
    pub name: Name,
    pub call: ChosenCall,
}

impl MadeUp {
    pub(crate) fn new(plans: &[&Plan]) -> Arc<MadeUp> {
        let heeds_bag_order =
            plans.iter().all(|plan| plan.nodes.iter().any(|node| !nested_sorts(&node.operator).is_empty()));
        let heeds_row_order = plans.iter().all(|plan| sorts_for_a_stream(plan));
        Arc::new(MadeUp { palette: Palette::of(plans), heeds_bag_order, heeds_row_order, state: Mutex::default() })
    }

    pub(super) fn start(&self, results: &Results, manner: Manner) {
        let mut state = self.state.lock();
        if !Arc::ptr_eq(&state.results.calls, &results.calls) {
            state.chosen.clear();
            for call in results.calls.iter() {
                let chosen = state.chosen.entry(call.function.clone()).or_default();
                chosen.indexes.entry(self.row_hash(&call.arguments)).or_insert(chosen.results.len());
                chosen.results.push(call.result.clone());
            }
        }
        state.results = results.clone();
        state.last_rows.clear();
        state.random = if let Manner::Shuffled(seed) = manner { Some(Rng::with_seed(seed)) } else { None };
    }

    /// Also gives the different calls that the work has made.
    pub(crate) fn recording<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<MadeUpCall>) {
        self.state.lock().calls = Some(Vec::new());
        let done = work();
        (done, self.state.lock().calls.take().unwrap_or_default())
    }

    /// Edits a plan, and says what it has replaced.
    pub(super) fn insert(
        self: &Arc<Self>,
        plan: &mut Plan,
        stubs: &mut Stubs,
        trust: bool,
        assumed: &Assumed,
    ) -> Replaced {
        let (mut replaced, random_number) = (Replaced::default(), self.random_number(stubs));
        for (id, node) in (0..).map(NodeId).zip(&mut plan.nodes) {
            let operator = Arc::make_mut(&mut node.operator);
            operator.edit_expressions(&mut |expr| {
                let ExprKind::Call(call) = &mut expr.kind else { return };
                let name = match (&call.function, call.role()) {
                    (_, Some(Role::Random)) => return expr.kind = random_number.kind.clone(),
                    (_, Some(Role::CurrentTime)) => {
                        let now = Value::DateTime(DateTime { millis: NOW, zone: TimeZone::UTC });
                        return expr.kind = ExprKind::Constant(now);
                    }
                    (Class::User(name), _) if !trust || assumed.functions.contains_key(name) => name.clone(),
                    // Pig's own function would need a JVM, and may call any code.
                    (Class::Bundled(function), _) if !trust && !function.is_runnable() => function.name().into(),
                    _ => return,
                };
                let function = with_options(&name, &call.options);
                let stub = self.function(&name, &function, &expr.ty, false, stubs);
                call.function = Class::User(stub.clone());
                replaced.code.push((id, name));
                replaced.pure_functions.insert(stub, function);
            });
            match operator {
                // To keep every row is one of the things that a SAMPLE may do.
                Operator::Sample(_) => *operator = Operator::Filter(constant(Value::Boolean(true), Type::Boolean)),
                // Made-up rows are not sorted, as a merge join needs them.
                Operator::Join { strategy: strategy @ (JoinStrategy::Merge | JoinStrategy::MergeSparse), .. } => {
                    *strategy = JoinStrategy::Hash;
                }
                Operator::Stream(stream) if !trust => {
                    let (name, ty) = (Name::from(&stream.command), Type::bag_of(node.schema.clone()));
                    let stub = self.function(&name, &name, &ty, self.heeds_row_order, stubs);
                    if !self.heeds_row_order {
                        replaced.pure_functions.insert(stub.clone(), name.clone());
                    }
                    let value = stub_call(stub, whole_row(), ty);
                    let item = Item::new(value, true, node.schema.as_ref().map(|schema| schema.len()));
                    *operator = Operator::Foreach(Foreach { locals: vec![], items: vec![item] });
                    replaced.code.push((id, name));
                }
                _ => {}
            }
        }
        replaced
    }

    pub(super) fn random_number(self: &Arc<Self>, stubs: &mut Stubs) -> Expr {
        let made_up = self.clone();
        let name = stubs.add(move |_| Ok(Value::Double(made_up.state.lock().random.as_mut().map_or(0.0, Rng::f64))));
        stub_call(name, constant(Value::Int(0), Type::Int), Type::Double)
    }

    /// A function whose result depends on nothing but its arguments and the [`Results`], and with `has_memory` on the
    /// arguments of the call before. `function` is the name with its options.
    fn function(
        self: &Arc<Self>,
        name: &Name,
        function: &Name,
        ty: &Type,
        has_memory: bool,
        stubs: &mut Stubs,
    ) -> Name {
        let (made_up, name, function, ty) = (self.clone(), name.clone(), function.clone(), ty.clone());
        stubs.add(move |arguments| {
            let mut state = made_up.state.lock();
            let row = made_up.row_hash(arguments);
            let last_row = if has_memory { state.last_rows.insert(function.clone(), row) } else { None };
            let seed = hash((state.results.seed, &function, row, last_row));
            let result = match state.chosen.get(&function).filter(|_| !has_memory) {
                Some(chosen) if let Some(index) = chosen.indexes.get(&row) => as_returned(&chosen.results[*index], &ty),
                Some(chosen) => made_up.palette.result(&name, &ty, &chosen.results, seed),
                None => made_up.palette.result(&name, &ty, &[], seed),
            };
            if let Some(calls) = &mut state.calls {
                let (function, result_type) = (function.clone(), ty.clone());
                let call = ChosenCall { function, arguments: arguments.into(), result: result.clone(), result_type };
                if calls.iter().all(|known| known.call != call) {
                    calls.push(MadeUpCall { name: name.clone(), call });
                }
            }
            Ok(result)
        })
    }

    fn row_hash(&self, row: &[Value]) -> u64 {
        hash(Vec::from_iter(row.iter().map(|cell| self.value_hash(cell))))
    }

    /// Neither a value's type nor a float's last digits count, since the real function may not mind them.
    fn value_hash(&self, value: &Value) -> u64 {
        match value {
            Value::Null => 0,
            Value::Tuple(cells) => self.row_hash(cells),
            Value::Bag(bag) => {
                let mut rows: Vec<_> = bag.rows().map(|row| self.row_hash(row)).collect();
                if !self.heeds_bag_order {
                    rows.sort_unstable();
                }
                hash(rows)
            }
            Value::Map(map) => hash(Vec::from_iter(map.entries().map(|(key, value)| (key, self.value_hash(value))))),
            Value::Float(number) => hash(number.to_string()),
            Value::Double(number) => hash((*number as f32).to_string()),
            _ => hash(value.to_string()),
        }
    }
}

/// One class with other options is another function.
fn with_options(name: &Name, options: &[String]) -> Name {
    format!("{name}{options:?}").into()
}

fn sorts_for_a_stream(plan: &Plan) -> bool {
    let mut streamed = Vec::new();
    for node in plan.nodes.iter().filter(|node| matches!(*node.operator, Operator::Stream(_))) {
        streamed.extend(&node.inputs);
    }
    let mut operators = plan.upstream(&streamed).into_iter().map(|node| &*plan[node].operator);
    operators.any(|operator| matches!(operator, Operator::Order { .. }) || !nested_sorts(operator).is_empty())
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(super) fn constant(value: Value, ty: Type) -> Expr {
    Expr::added(ExprKind::Constant(value), ty, Default::default())
}

pub(super) fn whole_row() -> Expr {
    Expr::added(ExprKind::ColumnsFrom(0), Type::Tuple(None), Default::default())
}

pub(super) fn stub_call(stub: Name, argument: Expr, ty: Type) -> Expr {
    let function = Class::User(stub);
    let call = Call { function, written_name: None, options: vec![], arguments: vec![argument], fields: None };
    Expr::added(ExprKind::Call(call.into()), ty, Default::default())
}
