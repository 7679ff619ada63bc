//! The operators of a FOREACH block as Pig connects them. Unlike the plan, it has those that nothing reads.

use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, positions_named};
use snout_data::Schema;
use snout_plan::{Expr, ExprKind, Foreach, Nested, NodeId};
use snout_syntax::ast;

pub(super) struct Block<'a> {
    /// One for each of the FOREACH's locals.
    pub aliases: Vec<NestedAlias<'a>>,
}

pub(super) struct NestedAlias<'a> {
    pub statement: &'a ast::NestedStatement,
    /// It is a null if the alias is not live.
    pub value: &'a Expr,
    /// Empty for an alias of an expression, which is no operator to Pig.
    pub inputs: Vec<NestedInput>,
    /// The operators that read this one, in the order of the block.
    pub readers: Vec<usize>,
    /// The GENERATE reads it, directly or through aliases of expressions.
    pub is_generated: bool,
    /// The GENERATE needs it.
    pub is_live: bool,
}

#[derive(Clone, Copy)]
pub(super) struct NestedInput {
    pub source: BagSource,
    /// Only some fields are taken, as in `sales.price`. Pig does that in a nested FOREACH of its own.
    pub is_projected: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum BagSource {
    Column(usize),
    /// An index into [`Block::aliases`].
    Operator(usize),
    Other,
}

impl<'a> Block<'a> {
    pub(super) fn new(analysis: &'a Analysis, node: NodeId, foreach: &'a Foreach) -> Option<Block<'a>> {
        let ast::OperatorKind::Foreach { block: statements, .. } = &analysis.syntax_of(node)?.kind else { return None };
        let schema = analysis.schema(analysis.inputs(node).next()?);
        let mut aliases: Vec<NestedAlias<'a>> = Vec::new();
        let mut meanings = FxHashMap::default();
        for (index, (statement, value)) in statements.iter().zip(&foreach.locals).enumerate() {
            let mut inputs = Vec::new();
            for input in written_inputs(&statement.value) {
                let source = resolve(&input.column, &meanings, schema);
                if let BagSource::Operator(read) = source
                    && aliases[read].readers.last() != Some(&index)
                {
                    aliases[read].readers.push(index);
                }
                inputs.push(NestedInput { source, is_projected: !input.fields.is_empty() });
            }
            let meaning = match &statement.value {
                ast::Nested::Expr(ast::Expr { kind: ast::ExprKind::Column(column), .. }) => {
                    resolve(column, &meanings, schema)
                }
                ast::Nested::Expr(_) => BagSource::Other,
                _ => BagSource::Operator(index),
            };
            meanings.insert(statement.alias.text.as_str(), meaning);
            let readers = Vec::new();
            aliases.push(NestedAlias { statement, value, inputs, readers, is_generated: false, is_live: false });
        }
        let mut block = Block { aliases };
        block.mark_live(foreach)?;
        Some(block)
    }

    /// Gives `None` if the GENERATE has an unchecked part, which may read any alias.
    fn mark_live(&mut self, foreach: &'a Foreach) -> Option<()> {
        let mut pending: Vec<&Expr> = foreach.items.iter().map(|item| &item.value).collect();
        while let Some(expr) = pending.pop() {
            match expr.kind {
                ExprKind::Unchecked(_) => return None,
                ExprKind::Local(index) => {
                    let alias = self.aliases.get_mut(index)?;
                    if !std::mem::replace(&mut alias.is_generated, true) && !alias.is_operator() {
                        pending.push(alias.value);
                    }
                }
                _ => pending.extend(expr.operands()),
            }
        }
        for index in (0..self.aliases.len()).rev() {
            self.aliases[index].is_live = self.aliases[index].is_generated || self.live_readers(index).next().is_some();
        }
        Some(())
    }

    /// The operators that some values name, directly or through aliases of expressions.
    pub(super) fn operators_named_by(&self, values: Vec<&Expr>) -> Vec<usize> {
        let (mut pending, mut named) = (values, Vec::new());
        while let Some(expr) = pending.pop() {
            match expr.kind {
                ExprKind::Local(index) if !named.contains(&index) => {
                    named.push(index);
                    pending
                        .extend(self.aliases.get(index).filter(|alias| !alias.is_operator()).map(|alias| alias.value));
                }
                _ => pending.extend(expr.operands()),
            }
        }
        named.retain(|index| self.aliases.get(*index).is_some_and(NestedAlias::is_operator));
        named
    }

    pub(super) fn live_readers(&self, alias: usize) -> impl Iterator<Item = usize> {
        self.aliases[alias].readers.iter().copied().filter(|reader| self.aliases[*reader].is_live)
    }

    /// How many operators read an alias, where the GENERATE counts as one.
    pub(super) fn reader_count(&self, alias: usize) -> usize {
        self.live_readers(alias).count() + usize::from(self.aliases[alias].is_generated)
    }

    /// The live operators with their indexes. A projection is not among them.
    pub(super) fn operators(&self) -> impl Iterator<Item = (usize, &NestedAlias<'a>, &'a Nested)> {
        self.aliases.iter().enumerate().filter_map(|(index, alias)| Some((index, alias, alias.nested()?)))
    }

    /// An input's source, the source of that, and so on up to a column or a CROSS.
    pub(super) fn chain(&self, input: NestedInput) -> impl Iterator<Item = NestedInput> {
        std::iter::successors(Some(input), |input| {
            let [earlier] = self.read_by(*input)?.inputs[..] else { return None };
            Some(earlier)
        })
    }

    /// The operator that an input reads, unless it reads a column.
    pub(super) fn read_by(&self, input: NestedInput) -> Option<&NestedAlias<'a>> {
        if let BagSource::Operator(index) = input.source { Some(&self.aliases[index]) } else { None }
    }
}

impl<'a> NestedAlias<'a> {
    pub(super) fn is_operator(&self) -> bool {
        !self.inputs.is_empty()
    }

    pub(super) fn name(&self) -> &'a str {
        &self.statement.alias.text
    }

    pub(super) fn nested(&self) -> Option<&'a Nested> {
        if let ExprKind::Nested(nested) = &self.value.kind { Some(nested) } else { None }
    }

    /// Whether Pig builds new tuples here, in a nested FOREACH or a projection.
    pub(super) fn rebuilds_tuples(&self) -> bool {
        matches!(self.statement.value, ast::Nested::Foreach { .. })
            || self.inputs.iter().any(|input| input.is_projected)
    }

    /// Whether it is a LIMIT by a number, directly after an ORDER. Pig's NestedLimitOptimizer merges the two.
    pub(super) fn is_limit_of_order(&self, block: &Block<'_>) -> bool {
        let (Some(Nested::Limit { count, .. }), [input]) = (self.nested(), &self.inputs[..]) else { return false };
        let reads_order = matches!(block.read_by(*input).and_then(NestedAlias::nested), Some(Nested::Order { .. }));
        reads_order && !input.is_projected && crate::expressions::constant(count).is_some()
    }
}

fn written_inputs(value: &ast::Nested) -> &[ast::NestedInput] {
    match value {
        ast::Nested::Expr(_) => &[],
        ast::Nested::Project(input)
        | ast::Nested::Filter { input, .. }
        | ast::Nested::Order { input, .. }
        | ast::Nested::Distinct(input)
        | ast::Nested::Limit { input, .. }
        | ast::Nested::Foreach { input, .. } => std::slice::from_ref(input),
        ast::Nested::Cross(inputs) => inputs,
    }
}

fn resolve(column: &ast::Column, meanings: &FxHashMap<&str, BagSource>, schema: Option<&Schema>) -> BagSource {
    let name = match column {
        ast::Column::Position { index, .. } => return BagSource::Column(*index as usize),
        ast::Column::Name(name) => name.text.as_str(),
    };
    if let Some(meaning) = meanings.get(name) {
        return *meaning;
    }
    match schema.map(|schema| positions_named(schema, name)).as_deref() {
        Some([position]) => BagSource::Column(*position),
        _ => BagSource::Other,
    }
}
