//! What one LOAD or STORE says about its data, and where it says it.

use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, Flows, Placed, Target};
use snout_lint::Allowance;
use snout_plan::{NodeId, Operator};
use snout_syntax::ast::{self, OperatorKind};
use snout_syntax::{Code, FileId, Span};

use crate::data::RowFormat;

#[derive(Clone, Debug)]
pub(crate) struct Terms {
    pub rows: RowFormat,
    pub operator: Span,
    /// The line of `operator`, counted from 1.
    pub line: u32,
    /// The class after USING, or else the path.
    pub class: Span,
    /// Each field after AS.
    pub fields: Vec<Span>,
    /// The outermost macro call that the operator comes from.
    pub macro_call: Option<Span>,
    /// Analysis has seen a LOAD's own schema, and has compared its AS with that.
    pub has_seen_own_schema: bool,
    /// For a LOAD without a schema, the greatest position that the script reads.
    pub last_position: Option<PositionRead>,
    /// A comment or the configuration turns the warning off here.
    pub is_allowed: bool,
}

/// A column that is read by its position, such as `$2`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PositionRead {
    pub position: usize,
    pub at: Span,
}

/// Gives the terms of the LOADs and STOREs of one script.
pub(crate) struct ScriptTerms<'a> {
    analysis: &'a Analysis,
    pub allowances: Vec<Allowance>,
    last_positions: FxHashMap<NodeId, PositionRead>,
}

impl<'a> ScriptTerms<'a> {
    pub(crate) fn new(analysis: &'a Analysis) -> ScriptTerms<'a> {
        let allowances = snout_lint::allowances(analysis, Code::StoreLoadMismatch.name());
        ScriptTerms { analysis, allowances, last_positions: last_positions(analysis) }
    }

    /// `None` for MAPREDUCE, whose jar is the other end of both its paths.
    pub(crate) fn of(&self, node: NodeId) -> Option<Terms> {
        let analysis = self.analysis;
        let placed = analysis.placed(node);
        let (path, using, clause) = match &analysis.syntax_of(node)?.kind {
            OperatorKind::Load(ast::Load { path, using, schema }) => (path, using, schema.as_ref()),
            OperatorKind::Store(ast::Store { path, using, .. }) => (path, using, None),
            _ => return None,
        };
        let mut fields = Vec::new();
        if let Some(clause) = clause {
            fields.extend(clause.fields.iter().map(|field| placed.span_of(field.range)));
        }
        let own_schema = match analysis.operator(node)? {
            Operator::Load(load) => load.own_schema.as_ref(),
            _ => None,
        };
        let operator = analysis.span(node);
        let is_turned_off = analysis.settings().levels.get(Code::StoreLoadMismatch.name()) == Some(&None);
        Some(Terms {
            rows: RowFormat::of(analysis, node)?,
            operator,
            line: analysis.line_of(operator),
            class: placed.span_of(using.as_ref().map_or(path.range, |using| using.range)),
            fields,
            macro_call: placed.call.as_ref().map(|_| placed.outermost_span()),
            has_seen_own_schema: own_schema.is_some_and(|schema| schema.unseen_columns().is_none()),
            last_position: self.last_positions.get(&node).copied(),
            is_allowed: is_turned_off || self.is_covered(operator) || self.is_covered(placed.outermost_span()),
        })
    }

    fn is_covered(&self, at: Span) -> bool {
        at.file == FileId::SCRIPT && self.allowances.iter().any(|comment| comment.covers.contains(at.range.start()))
    }
}

/// For each LOAD without a schema, the greatest position that is read while its columns are still in their places.
fn last_positions(analysis: &Analysis) -> FxHashMap<NodeId, PositionRead> {
    let mut loads = FxHashMap::default();
    for node in analysis.nodes().filter(|node| analysis.schema(*node).is_none()) {
        let mut inputs = analysis.inputs(node);
        if let Some(Operator::Load(_)) = analysis.operator(node) {
            loads.insert(node, node);
        } else if let (Some(only), None) = (inputs.next(), inputs.next())
            && let Some(load) = loads.get(&only).copied()
            && Flows::new(analysis, node).keeps_places()
        {
            loads.insert(node, load);
        }
    }
    let mut last = FxHashMap::<NodeId, PositionRead>::default();
    if loads.is_empty() {
        return last;
    }
    for placed in &analysis.statements {
        for (relation, read) in positions_read(placed) {
            let Some(load) = loads.get(&relation) else { continue };
            if last.get(load).is_none_or(|known| known.position < read.position) {
                last.insert(*load, read);
            }
        }
    }
    last
}

/// The columns that a statement reads by position, each with the relation that has it.
pub(crate) fn positions_read(placed: &Placed) -> Vec<(NodeId, PositionRead)> {
    let mut found = Vec::new();
    let Some(checked) = &placed.checked else { return found };
    for reference in &checked.references {
        if let Target::Field(used) = &reference.target
            && let ast::Column::Position { index, range } = used.written
            && used.is_column_of_input
        {
            found.push((placed.node(used.input), PositionRead { position: index as usize, at: placed.span_of(range) }));
        }
    }
    found
}
