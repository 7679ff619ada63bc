//! Finds the relations that two versions compute by the same steps, whatever their names and their layout.

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::Analysis;
use snout_data::{Field, Schema, Type};
use snout_plan::{Class, ExprForm, ExprKind, NodeId, Operator};
use snout_syntax::{TokenKind, tokenize};

use super::model::Model;

/// Numbers that are equal for equal nodes, in either version.
pub(super) struct Steps {
    /// For each node, its operator alone.
    own: [Vec<usize>; 2],
    /// For each node, its operator and all that it reads.
    whole: [Vec<usize>; 2],
    known: [FxHashSet<usize>; 2],
}

impl Steps {
    /// `has_same_code` says whether the user's functions and programs are the same in both versions.
    pub(super) fn of(models: [&Model<'_>; 2], has_same_code: bool) -> Steps {
        let mut numbers = FxHashMap::<String, usize>::default();
        let mut number_of = |description: String| {
            let next = numbers.len();
            *numbers.entry(description).or_insert(next)
        };
        let (mut own, mut whole) = ([Vec::new(), Vec::new()], [Vec::<usize>::new(), Vec::new()]);
        for (side, model) in models.into_iter().enumerate() {
            let surroundings = number_of(surroundings(model.analysis()));
            for (id, node) in (0..).map(NodeId).zip(&model.linked.nodes) {
                let operator = number_of(description(model, id, if has_same_code { 0 } else { side }));
                let possible = if matches!(*node.operator, Operator::Unchecked(_)) {
                    model.analysis().possible_inputs(id)
                } else {
                    vec![]
                };
                let reads = node.inputs.iter().chain(&node.scalars).chain(&possible);
                let reads: Vec<_> = reads.map(|read| whole[side].get(read.0 as usize)).collect();
                let with_inputs = number_of(format!("{operator} {surroundings} {reads:?}"));
                own[side].push(operator);
                whole[side].push(with_inputs);
            }
        }
        Steps { own, known: whole.clone().map(FxHashSet::from_iter), whole }
    }

    pub(super) fn are_same(&self, [old, new]: [NodeId; 2]) -> bool {
        self.whole[0][old.0 as usize] == self.whole[1][new.0 as usize]
    }

    /// Whether two nodes do the same to their inputs, whatever those are.
    pub(super) fn have_same_operator(&self, [old, new]: [NodeId; 2]) -> bool {
        self.own[0][old.0 as usize] == self.own[1][new.0 as usize]
    }

    /// Whether the other version has no relation that is computed by the same steps.
    pub(super) fn is_changed(&self, side: usize, node: NodeId) -> bool {
        !self.known[1 - side].contains(&self.whole[side][node.0 as usize])
    }

    /// Those of one side's nodes at which a change starts: their operators are new, or else their inputs are the same.
    pub(super) fn edited(&self, side: usize, model: &Model<'_>, nodes: &[NodeId]) -> Vec<NodeId> {
        let mut edited = Vec::new();
        for &node in nodes.iter().filter(|node| self.is_changed(side, **node)) {
            let is_new = !self.own[1 - side].contains(&self.own[side][node.0 as usize]);
            if is_new || !model.linked[node].inputs.iter().any(|input| self.is_changed(side, *input)) {
                edited.push(node);
            }
        }
        edited
    }
}

/// What may change the rows of any statement.
pub(super) fn surroundings(analysis: &Analysis) -> String {
    let assignments: Vec<_> = analysis.assignments_before(usize::MAX).collect();
    format!("{:?} {:?} {assignments:?}", analysis.release(), analysis.settings().properties)
}

/// `code` tells apart the calls of code that differs between the versions.
fn description(model: &Model<'_>, id: NodeId, code: usize) -> String {
    let (node, analysis) = (&model.linked[id], model.analysis());
    let mut operator = Operator::clone(&node.operator);
    let mut extra = String::new();
    operator.edit_expressions(&mut |expr| {
        match &mut expr.kind {
            ExprKind::Call(call) => {
                (call.written_name, call.fields) = (None, None);
                if matches!(call.function, Class::User(_)) {
                    extra += &code.to_string();
                }
            }
            ExprKind::Unchecked(unchecked) => {
                unchecked.paths.clear();
                extra += &words(analysis, id, &analysis.placed(id).text()[expr.range]);
            }
            _ => {}
        }
        // The other types follow from these and from the inputs'.
        let is_chosen = matches!(expr.kind, ExprKind::Cast(_) | ExprKind::Call(_));
        expr.ty = if is_chosen { unnamed_type(&expr.ty) } else { Type::Unset };
        // This is the one form that changes a result: `p = b.y;` turns a null bag into an empty one.
        let form = if expr.is_nested_projection() {
            ExprForm::NestedProjection { by_position: false }
        } else {
            ExprForm::Plain
        };
        (expr.range, expr.form) = (Default::default(), form);
    });
    match &mut operator {
        Operator::Load(load) => {
            // Where the columns are unseen or are found by name, the names say which are read.
            let is_by_position = load.own_schema.is_none() && !load.loader.facts().reads_by_name;
            if !is_by_position {
                extra += &format!("{:?}", load.own_schema.as_ref().map(|schema| schema.columns().to_string()));
            }
            (load.declared, load.own_schema) = (None, None);
            extra += &format!("{:?}", node.origin.folder);
        }
        Operator::Stream(_) => extra += &code.to_string(),
        Operator::Unchecked(_) => {
            let placed = analysis.placed(id);
            let text = placed.text();
            let index = placed.nodes().iter().position(|other| *other == id);
            extra += &format!("{index:?} {}", words(analysis, id, text.split_once('=').map_or(text, |(_, rest)| rest)));
        }
        _ => {}
    }
    format!(
        "{operator:?} {extra} {:?}",
        node.schema.as_ref().map(|schema| unnamed_schema(schema).columns().to_string())
    )
}

/// The words of a text that could not be checked. An alias is left out if the node's inputs stand for it.
fn words(analysis: &Analysis, node: NodeId, text: &str) -> String {
    let inputs = analysis.possible_inputs(node);
    let mut words = String::new();
    for token in tokenize(text) {
        let word = &text[token.range];
        match token.kind {
            TokenKind::Comment => continue,
            TokenKind::Keyword => words += &word.to_lowercase(),
            _ if analysis
                .alias_before(word, analysis.statement_of(node))
                .is_some_and(|read| inputs.contains(&read)) => {}
            _ => words += word,
        }
        words.push(' ');
    }
    words
}

fn unnamed_schema(schema: &Schema) -> Schema {
    schema.iter().map(|field| Field::unnamed(unnamed_type(&field.ty))).collect()
}

/// The type without the names of the fields inside it.
pub(super) fn unnamed_type(ty: &Type) -> Type {
    match ty {
        Type::Tuple(fields) => Type::Tuple(fields.as_ref().map(unnamed_schema)),
        Type::Bag(_) => Type::bag_of(ty.fields().map(unnamed_schema)),
        Type::Map(Some(values)) if values.ty != Type::Bytearray => Type::map_of(unnamed_type(&values.ty)),
        Type::Map(_) => Type::Map(None),
        Type::Unset => Type::Bytearray,
        _ => ty.clone(),
    }
}
