//! `snout trace`.

use clap::Args;
use clap::builder::RangedU64ValueParser;
use snout_analysis::Analysis;
use snout_exec::trace::MOST_FOLLOWED_ROWS;
use snout_plan::{Expr, ExprKind, NodeId, Operator};
use snout_run::inspect::{Inspection, trace_ends};

use super::RelationFlags;
use crate::exit::{Outcome, Status, Stop};
use crate::render;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Which rows to follow, written as in a FILTER [default: the first rows]
    #[arg(long = "where", value_name = "CONDITION", allow_hyphen_values = true)]
    condition: Option<String>,
    /// Follow at most N rows, up to 64
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_FOLLOWED_ROWS as u64))]
    limit: usize,
    #[command(flatten)]
    relation: RelationFlags,
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let needed = |analysis: &Analysis| match arguments.relation.definitions(analysis) {
        Ok(definitions) => trace_ends(analysis, definitions[0]),
        Err(_) => Vec::new(),
    };
    arguments.relation.inspect(needed, |inspection| arguments.trace(inspection))
}

impl Arguments {
    fn trace(&self, inspection: &mut Inspection<'_>) -> Result<(), Stop> {
        let analysis = inspection.analysis();
        // A later definition, as in `a = FILTER a BY ..`, may already lack the row.
        let start = self.relation.definitions(analysis)?[0];
        let line = analysis.line_of(analysis.placed(start).outermost_span());
        let mut chosen = format!("of `{}` (line {line})", self.relation.alias);
        let mut condition = None;
        if let Some(text) = &self.condition {
            chosen += &format!(" where {text}");
            // The script's own mistakes are reported first, since they may be why the condition does not fit.
            if analysis.faults(&[start]).is_empty() {
                condition = Some(checked_condition(analysis, start, text)?);
            }
        }
        let script = analysis.files[0].path.clone();
        let traced = inspection.trace(start, condition, self.limit)?;
        if traced.chosen == 0 {
            return Err(Stop::Message(Status::FAILED, format!("there is no row {chosen}")));
        }
        render::lines(&render::steps::journeys(&traced, &chosen, &script))
    }
}

fn checked_condition(analysis: &Analysis, start: NodeId, text: &str) -> Result<Expr, Stop> {
    let alias = analysis.alias(start).cloned().unwrap_or_default();
    let probe = analysis.probe(analysis.statement_of(start) + 1, &format!("{alias} = FILTER {alias} BY {text}\n;"));
    let refuse = |cause: &str| Stop::usage(format!("cannot use --where \"{text}\": {cause}"));
    if let Some(error) = probe.errors().next() {
        let mut error = error.clone();
        error.notes.insert(0, error.message);
        return Err(refuse(&error.notes.join("; ")));
    }
    let Some(Operator::Filter(condition)) = probe.operator() else { return Err(refuse("it is not a condition")) };
    if condition.find(&|part| matches!(part.kind, ExprKind::Scalar { .. })).is_some() {
        return Err(refuse("it can read only the columns of the row, and no other relation"));
    }
    Ok(condition.clone())
}
