//! The relations that a selection asks to see.

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, Placed};
use snout_data::Name;
use snout_plan::NodeId;
use snout_syntax::ast::{Command, Operator, OperatorKind, Relation, Statement};
use snout_syntax::{TextRange, TextSize};

use crate::anchor;
use crate::site::{after, outermost, script};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selected {
    pub alias: Name,
    pub node: NodeId,
    /// The statement that asks for it.
    pub statement: TextRange,
}

/// What the statements that a range touches define, store or show, in order and each once.
///
/// An empty range selects the statement that it is in, or else those on its line.
pub fn selected_relations(analysis: &Analysis, range: TextRange) -> Vec<Selected> {
    let touching = |range: TextRange| -> Vec<(usize, &Placed)> {
        let overlaps = |written: TextRange| written.start() < range.end() && range.start() < written.end();
        outermost(analysis).filter(|(_, placed)| overlaps(placed.span().range)).collect()
    };
    let mut statements = touching(if range.is_empty() { TextRange::at(range.start(), 1.into()) } else { range });
    if statements.is_empty() && range.is_empty() {
        statements = touching(line_at(script(analysis), range.start()));
    }
    let mut seen = FxHashSet::default();
    let relations = statements.into_iter().flat_map(|(index, placed)| relations_of(analysis, index, placed));
    relations.filter(|selected| seen.insert((selected.alias.clone(), selected.node))).collect()
}

/// Each alias that the script's own statements define, once for each definition.
pub fn defined_relations(analysis: &Analysis) -> Vec<Selected> {
    let defines = |placed: &Placed| match &placed.statement.syntax {
        Statement::Operator { alias: Some(_), operator } => !matches!(operator.kind, OperatorKind::Store(_)),
        other => matches!(other, Statement::Realias { .. } | Statement::Split(_) | Statement::MacroCall(_)),
    };
    let definitions = outermost(analysis).filter(|(_, placed)| defines(placed));
    definitions.flat_map(|(index, placed)| relations_of(analysis, index, placed)).collect()
}

/// What the script stores, dumps and asserts, in its macros too. Without any of those, its last relation.
pub fn output_relations(analysis: &Analysis) -> Vec<Selected> {
    let outputs = analysis.steps.iter().filter_map(|step| {
        let node = step.output()?;
        Some(Selected { alias: Name::new_static("@"), node, statement: anchor(analysis, step.span) })
    });
    let outputs: Vec<_> = outputs.collect();
    if outputs.is_empty() { defined_relations(analysis).pop().into_iter().collect() } else { outputs }
}

fn line_at(text: &str, offset: TextSize) -> TextRange {
    let (before, rest) = text.split_at(offset.into());
    let is_in_line = |character| character != '\n' && character != '\r';
    let start = TextSize::of(before.trim_end_matches(is_in_line));
    TextRange::new(start, TextSize::of(text) - TextSize::of(rest.trim_start_matches(is_in_line)))
}

fn relations_of(analysis: &Analysis, index: usize, placed: &Placed) -> Vec<Selected> {
    let previous = || Name::new_static("@");
    // Only after a statement is even an alias that nothing defines bound, so that a run can report it.
    let aliases = match &placed.statement.syntax {
        Statement::Operator { operator: Operator { kind: OperatorKind::Store(store), .. }, .. } => match &store.input {
            Relation::Alias(alias) => vec![alias.text.clone()],
            Relation::Previous(_) | Relation::Inline(_) => vec![previous()],
        },
        Statement::Operator { alias: None, .. } => vec![previous()],
        Statement::Command(Command::Dump(alias) | Command::Describe(alias)) => {
            vec![alias.as_ref().map_or_else(previous, |alias| alias.text.clone())]
        }
        Statement::Command(Command::Explain(inspect) | Command::Illustrate(inspect)) => {
            inspect.alias.iter().map(|alias| alias.text.clone()).collect()
        }
        Statement::MacroCall(call) => call.results.iter().map(|alias| alias.text.clone()).collect(),
        Statement::Unreadable(unreadable) => unreadable.aliases.iter().map(|alias| alias.text.clone()).collect(),
        _ => placed.bindings().map(|(alias, _)| alias.clone()).filter(|alias| is_written(placed, alias)).collect(),
    };
    let (next, statement) = (after(analysis, index), placed.span().range);
    aliases
        .into_iter()
        .filter_map(|alias| Some(Selected { node: analysis.alias_before(&alias, next)?, alias, statement }))
        .collect()
}

/// CUBE also binds `cube`, which nobody asked for.
fn is_written(placed: &Placed, alias: &Name) -> bool {
    !matches!(&placed.statement.syntax, Statement::Operator { alias: Some(written), .. } if written.text != *alias)
}
