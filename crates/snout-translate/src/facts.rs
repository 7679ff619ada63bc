//! What is certain about a relation whatever its data. It decides where plain Spark is enough, and where a result
//! depends on an order that Pig leaves undefined.

use snout_data::{Type, Value};
use snout_functions::{AggregateOperation, Role};
use snout_plan::{
    Call, Class, Expr, ExprKind, Foreach, KeyedInput, Nested, Node, NodeId, Operator, Plan, SortKey, TextRole,
};

use crate::functions;
use crate::relation::fields_of;

/// The facts of every node of a plan.
pub(crate) struct Facts(Vec<NodeFacts>);

#[derive(Clone, Default)]
pub(crate) struct NodeFacts {
    pub rows: RowFacts,
    columns: Vec<ValueFacts>,
    /// The nested aliases of a FOREACH.
    locals: Vec<ValueFacts>,
}

/// Facts about the rows of a relation, or the tuples of a bag.
#[derive(Clone, Default)]
pub(crate) struct RowFacts {
    pub order: Order,
    /// Two rows that agree on any one of these sets of columns are equal.
    keys: Vec<Vec<Place>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Order {
    #[default]
    Undefined,
    /// Sorted, but rows that differ may tie.
    Tied,
    /// As in a file, or in a bag that is loaded or built from a row's values.
    Given,
    Sorted,
}

#[derive(Clone, Default)]
pub(crate) struct ValueFacts {
    /// A bag or tuple that is not null, and whose tuples are as wide as its type says.
    pub is_whole: bool,
    /// A number that is never -0.0, which Spark does not tell from 0.0.
    pub has_one_zero: bool,
    pub rows: RowFacts,
    /// The order of the bags inside the value.
    inner_order: Order,
}

/// A column, or a field of a column that is a tuple.
type Place = (usize, Option<usize>);

/// More sets of columns than this are not worth following.
const MOST_KEYS: usize = 4;

impl std::ops::Index<NodeId> for Facts {
    type Output = NodeFacts;

    fn index(&self, id: NodeId) -> &NodeFacts {
        &self.0[id.0 as usize]
    }
}

impl Facts {
    pub(crate) fn of(plan: &Plan) -> Facts {
        let mut facts = Facts(Vec::new());
        for node in &plan.nodes {
            let mut found = facts.of_node(plan, node);
            found.rows.add_whole_row(fields_of(node).map(<[_]>::len));
            facts.0.push(found);
        }
        facts
    }

    /// The facts of an expression over a row of the node's first input.
    pub(crate) fn of_value(&self, plan: &Plan, node: NodeId, expr: &Expr) -> ValueFacts {
        value(expr, &self[plan[node].inputs[0]].columns, &self[node].locals)
    }

    /// The facts of an expression over a row of a node.
    pub(crate) fn of_key(&self, input: NodeId, key: &Expr) -> ValueFacts {
        value(key, &self[input].columns, &[])
    }

    fn of_node(&self, plan: &Plan, node: &Node) -> NodeFacts {
        let mut input = node.inputs.first().map(|input| self[*input].clone()).unwrap_or_default();
        input.locals.clear();
        match &*node.operator {
            Operator::Load(load) => NodeFacts {
                rows: RowFacts::in_order(if is_one_file(plan, node, &load.path) {
                    Order::Given
                } else {
                    Order::Undefined
                }),
                columns: vec![ValueFacts::given(false); fields_of(node).map_or(0, <[_]>::len)],
                locals: Vec::new(),
            },
            Operator::Filter(_) | Operator::Assert { .. } | Operator::Sample(_) | Operator::Store(_) => input,
            Operator::Limit(count) => NodeFacts { rows: input.rows.limited(count), ..input },
            Operator::Order { keys, .. } => NodeFacts { rows: input.rows.sorted(keys), ..input },
            Operator::Distinct => NodeFacts { rows: RowFacts { order: Order::Undefined, ..input.rows }, ..input },
            Operator::Rank { keys, .. } => ranked(input, keys),
            Operator::Foreach(foreach) => generated(&input, foreach),
            Operator::Group(inputs) => self.grouped(node, inputs),
            Operator::Join { inputs, .. } => self.joined(plan, node, Some(inputs)),
            Operator::Cross => self.joined(plan, node, None),
            _ => NodeFacts::default(),
        }
    }

    fn grouped(&self, node: &Node, inputs: &[KeyedInput]) -> NodeFacts {
        let key = match &inputs[0].keys[..] {
            [only] => value(only, &self[node.inputs[0]].columns, &[]),
            _ => ValueFacts { is_whole: true, ..ValueFacts::default() },
        };
        let mut columns =
            vec![ValueFacts { is_whole: key.is_whole && inputs.len() == 1 || inputs[0].keys.len() > 1, ..key }];
        for (input, id) in inputs.iter().zip(&node.inputs) {
            let grouped_by = places(input.keys.iter());
            let mut keys = self[*id].rows.keys.clone();
            for key in &mut keys {
                key.retain(|place| !covers(&grouped_by, *place));
            }
            let rows = RowFacts { order: Order::Undefined, keys };
            columns.push(ValueFacts { is_whole: true, rows, ..ValueFacts::default() });
        }
        // The null keys of several inputs stay apart, so they can be there several times.
        let keys = match &inputs[0].keys[..] {
            [Expr { kind: ExprKind::Constant(Value::Chararray(_) | Value::Int(_)), .. }] => vec![Vec::new()],
            _ if inputs.len() > 1 => Vec::new(),
            [_] => vec![vec![(0, None)]],
            parts => vec![(0..parts.len()).map(|part| (0, Some(part))).collect()],
        };
        NodeFacts { rows: RowFacts { order: Order::Undefined, keys }, columns, locals: Vec::new() }
    }

    /// Without `keyed`, it is a CROSS.
    fn joined(&self, plan: &Plan, node: &Node, keyed: Option<&[KeyedInput]>) -> NodeFacts {
        let mut found = NodeFacts::default();
        let is_inner = keyed.is_none_or(|inputs| inputs.iter().all(|input| input.required));
        let joined_by = |index: usize| places(keyed.iter().flat_map(|inputs| &inputs[index].keys));
        let matches_once = |index: usize| self[node.inputs[index]].rows.is_identified_by(&joined_by(index));
        for (index, input) in node.inputs.iter().enumerate() {
            let Some(fields) = fields_of(&plan[*input]) else { return NodeFacts::default() };
            let (start, is_required) = (found.columns.len(), keyed.is_none_or(|inputs| inputs[index].required));
            if is_required && (0..node.inputs.len()).all(|other| other == index || matches_once(other)) {
                let moved = self[*input].rows.moved(|(column, field)| Some((start + column, field)));
                found.rows.keys.extend(moved);
            }
            found.columns.extend(self[*input].columns.iter().cloned());
            found.columns.resize(start + fields.len(), ValueFacts::default());
            for column in &mut found.columns[start..] {
                column.is_whole &= is_inner || is_required;
            }
        }
        found
    }
}

impl RowFacts {
    fn in_order(order: Order) -> RowFacts {
        RowFacts { order, keys: Vec::new() }
    }

    /// Whether all the rows are equal, so that their order cannot show.
    pub(crate) fn are_alike(&self) -> bool {
        self.is_identified_by(&[])
    }

    fn is_identified_by(&self, places: &[Place]) -> bool {
        self.keys.iter().any(|key| key.iter().all(|place| covers(places, *place)))
    }

    fn add_whole_row(&mut self, width: Option<usize>) {
        self.keys.truncate(MOST_KEYS);
        let Some(width) = width else { return };
        let whole: Vec<Place> = (0..width).map(|column| (column, None)).collect();
        if !self.is_identified_by(&whole) {
            self.keys.push(whole);
        }
    }

    fn sorted(self, keys: &[SortKey]) -> RowFacts {
        let is_whole_row = keys.iter().any(|key| key.key.kind == ExprKind::ColumnsFrom(0));
        let is_total = is_whole_row || self.is_identified_by(&places(keys.iter().map(|key| &key.key)));
        RowFacts { order: if is_total { Order::Sorted } else { Order::Tied }, ..self }
    }

    fn limited(mut self, count: &Expr) -> RowFacts {
        if matches!(count.kind, ExprKind::Constant(Value::Long(1) | Value::Int(1))) {
            self.keys = vec![Vec::new()];
        }
        self
    }

    /// The keys that are still there after each place has moved or gone.
    fn moved(&self, new_place: impl Fn(Place) -> Option<Place>) -> Vec<Vec<Place>> {
        self.keys.iter().filter_map(|key| key.iter().map(|place| new_place(*place)).collect()).collect()
    }
}

impl ValueFacts {
    fn given(is_whole: bool) -> ValueFacts {
        ValueFacts { is_whole, ..least(&[]) }
    }

    fn inner(&self) -> ValueFacts {
        ValueFacts { rows: RowFacts::in_order(self.inner_order), inner_order: self.inner_order, ..Default::default() }
    }
}

/// A fixed path with an extension and no glob is taken for one file. The parts of a folder are read in no fixed order.
fn is_one_file(plan: &Plan, node: &Node, path: &str) -> bool {
    // Pig compresses a folder that is named so.
    let name = path.rsplit('/').next().unwrap_or_default().trim_end_matches(".gz").trim_end_matches(".bz2");
    let is_fixed = node.parameterised_texts.iter().all(|text| text.role != TextRole::LoadPath);
    let is_stored = |other: &Node| matches!(&*other.operator, Operator::Store(store) if store.path == path);
    is_fixed && name.contains('.') && !plan.nodes.iter().any(is_stored) && !path.contains([',', '*', '?', '{', '['])
}

fn covers(places: &[Place], place: Place) -> bool {
    places.contains(&place) || places.contains(&(place.0, None))
}

fn places<'a>(exprs: impl Iterator<Item = &'a Expr>) -> Vec<Place> {
    exprs.filter_map(place).collect()
}

fn place(expr: &Expr) -> Option<Place> {
    match &expr.kind {
        ExprKind::Column(column) => Some((*column, None)),
        ExprKind::Cast(of) if of.ty == expr.ty => place(of),
        ExprKind::Project { of, columns } => match (&of.kind, &of.ty, &columns[..]) {
            (ExprKind::Column(column), Type::Tuple(_), [field]) => Some((*column, Some(*field))),
            _ => None,
        },
        _ => None,
    }
}

fn ranked(input: NodeFacts, keys: &[SortKey]) -> NodeFacts {
    let sorted = if keys.is_empty() { input.rows } else { input.rows.sorted(keys) };
    let mut rows = RowFacts::in_order(sorted.order);
    if keys.is_empty() || sorted.order == Order::Sorted {
        rows.keys.push(vec![(0, None)]);
    }
    if !keys.is_empty() {
        rows.keys.extend(sorted.moved(|(column, field)| Some((column + 1, field))));
    }
    NodeFacts { rows, columns: [vec![ValueFacts::default()], input.columns].concat(), locals: Vec::new() }
}

fn generated(input: &NodeFacts, foreach: &Foreach) -> NodeFacts {
    let mut found = NodeFacts { rows: RowFacts::in_order(input.rows.order), ..NodeFacts::default() };
    for local in &foreach.locals {
        found.locals.push(value(local, &input.columns, &found.locals));
    }
    let mut copies: Vec<(Place, usize)> = Vec::new();
    let (mut multiplies, mut is_placed) = (false, true);
    for item in &foreach.items {
        let (facts, start) = (value(&item.value, &input.columns, &found.locals), found.columns.len());
        if item.flatten && !matches!(item.value.ty, Type::Tuple(_)) {
            multiplies = true;
            let outer = if input.rows.are_alike() { Order::Sorted } else { input.rows.order };
            found.rows.order = outer.min(facts.rows.order);
        }
        let width = crate::generate::width(item);
        is_placed &= width.is_some();
        match (width, place(&item.value)) {
            _ if !is_placed => {}
            (Some(width), place) if item.flatten => {
                found.columns.resize(start + width, facts.inner());
                if let Some((column, None)) = place {
                    copies.extend((0..width).map(|field| ((column, Some(field)), start + field)));
                }
            }
            (_, place) => {
                found.columns.push(facts);
                copies.extend(place.map(|place| (place, start)));
            }
        }
    }
    if !multiplies {
        found.rows.keys = input.rows.moved(|(column, field)| {
            let copy_of = |place: Place| Some(copies.iter().find(|(copied, _)| *copied == place)?.1);
            copy_of((column, field)).map(|at| (at, None)).or_else(|| Some((copy_of((column, None))?, field)))
        });
    }
    found
}

fn value(expr: &Expr, columns: &[ValueFacts], locals: &[ValueFacts]) -> ValueFacts {
    let of = |operand: &Expr| value(operand, columns, locals);
    let mut facts = match &expr.kind {
        ExprKind::Constant(constant) => ValueFacts::given(*constant != Value::Null),
        ExprKind::Column(index) => columns.get(*index).cloned().unwrap_or_default(),
        ExprKind::Local(index) => locals.get(*index).cloned().unwrap_or_default(),
        ExprKind::Cast(operand) if operand.ty.is_untyped() => ValueFacts::given(false),
        ExprKind::Cast(operand) if operand.ty == expr.ty => of(operand),
        ExprKind::Cast(operand) => {
            let facts = of(operand);
            ValueFacts { rows: RowFacts::in_order(facts.rows.order), has_one_zero: false, ..facts }
        }
        ExprKind::Project { of: bag, columns } if matches!(bag.ty, Type::Bag(_)) => {
            let mut facts = of(bag);
            facts.is_whole |= expr.is_nested_projection();
            let position = |column: usize| columns.iter().position(|kept| *kept == column);
            facts.rows.keys = facts.rows.moved(|(column, field)| Some((position(column)?, field)));
            facts
        }
        ExprKind::Project { of: whole, .. } | ExprKind::Lookup { of: whole, .. } => of(whole).inner(),
        ExprKind::Nested(nested) => ValueFacts { is_whole: true, ..nested_value(nested, &of) },
        ExprKind::Conditional { branches, otherwise } => {
            let results: Vec<_> = branches.iter().map(|(_, then)| of(then)).chain([of(otherwise)]).collect();
            let is_decided = branches.iter().all(|(condition, _)| is_never_null(condition));
            ValueFacts { is_whole: is_decided && results.iter().all(|result| result.is_whole), ..least(&results) }
        }
        // A sum starts from 0.0.
        ExprKind::Call(call) if is_sum(call) => ValueFacts { has_one_zero: true, ..ValueFacts::default() },
        ExprKind::Call(call) if matches!(call.function, Class::Bundled(_)) => {
            let has_bags = |argument: &&Expr| argument.ty.is_complex();
            let arguments: Vec<_> = call.arguments.iter().filter(has_bags).map(of).collect();
            let is_whole = match call.role() {
                Some(Role::Top) => arguments.iter().all(|bag| bag.is_whole),
                _ => functions::is_never_null(call),
            };
            ValueFacts { is_whole, ..least(&arguments) }
        }
        _ => ValueFacts::default(),
    };
    facts.rows.add_whole_row(expr.ty.fields().map(|fields| fields.len()).filter(|width| *width > 0));
    facts
}

fn nested_value(nested: &Nested, of: &dyn Fn(&Expr) -> ValueFacts) -> ValueFacts {
    match nested {
        Nested::Filter { bag, .. } => of(bag),
        Nested::Limit { bag, count } => {
            let facts = of(bag);
            ValueFacts { rows: facts.rows.limited(count), ..facts }
        }
        Nested::Order { bag, keys } => {
            let facts = of(bag);
            ValueFacts { rows: facts.rows.sorted(keys), ..facts }
        }
        Nested::Distinct(bag) => {
            let facts = of(bag);
            ValueFacts { rows: RowFacts { order: Order::Undefined, ..facts.rows }, ..facts }
        }
        Nested::Foreach { bag, .. } => least(&[of(bag)]),
        Nested::Cross(_) => ValueFacts::default(),
    }
}

/// What is certain of a value that is made from these.
fn least(sources: &[ValueFacts]) -> ValueFacts {
    let order = sources.iter().map(|source| source.rows.order).min().unwrap_or(Order::Given);
    let inner_order = sources.iter().map(|source| source.inner_order).min().unwrap_or(Order::Given).min(order);
    ValueFacts { rows: RowFacts::in_order(order), inner_order, ..ValueFacts::default() }
}

fn is_sum(call: &Call) -> bool {
    let Class::Bundled(function) = call.function else { return false };
    function.aggregate().is_some_and(|aggregate| aggregate.operation == AggregateOperation::Sum)
}

fn is_never_null(condition: &Expr) -> bool {
    match &condition.kind {
        ExprKind::IsNull(_) => true,
        ExprKind::Not(_) | ExprKind::And(_) | ExprKind::Or(_) => condition.operands().into_iter().all(is_never_null),
        ExprKind::Call(call) => call.role() == Some(Role::IsEmpty),
        _ => false,
    }
}
