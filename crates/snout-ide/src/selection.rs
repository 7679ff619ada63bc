//! Which relations a range, a cursor or an alias means for a run.

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, Placed};
use snout_data::Name;
use snout_plan::{Action, NodeId, Operator};
use snout_syntax::ast::{Command, OperatorKind, Relation, Statement};
use snout_syntax::{Diagnostic, FileId, Span, TextRange, TextSize};

use crate::anchor;
use crate::script::{after, outermost, script};
use crate::symbols::word_at;

/// Pig's name for the relation of the previous statement.
const PREVIOUS: Name = Name::new_static("@");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selected {
    pub alias: Name,
    pub node: NodeId,
    /// The statement that asks for the relation.
    pub statement: TextRange,
}

impl Selected {
    /// The name to show, given the alias of the node itself. After `b = a;` that is still `a`, so it is used only
    /// where the statement writes no alias.
    pub fn shown_alias<'a>(&'a self, alias_of_node: Option<&'a Name>) -> &'a Name {
        match alias_of_node {
            Some(alias) if self.alias == PREVIOUS => alias,
            _ => &self.alias,
        }
    }
}

/// What a run in the editor shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunScope {
    /// What the statements in a range define, store or show.
    Selection(TextRange),
    /// What the script stores and dumps.
    Outputs,
    /// Every alias that has no mistake upstream.
    Live,
}

impl RunScope {
    /// The relations to compute. An alias keeps only the relations of that name.
    pub fn relations(self, analysis: &Analysis, alias: Option<&str>) -> Vec<Selected> {
        let mut selected = match self {
            RunScope::Selection(range) => selected_relations(analysis, range),
            RunScope::Outputs => output_relations(analysis),
            RunScope::Live => defined_relations(analysis),
        };
        if let Some(alias) = alias {
            selected.retain(|one| one.alias == alias);
        }
        if self == RunScope::Live {
            selected.retain(|one| analysis.faults(&[one.node]).is_empty());
        }
        selected
    }

    /// Whether the user expects to hear of a failure in any row, and not only in the rows that are shown.
    pub fn must_finish(self, analysis: &Analysis, selected: &[Selected]) -> bool {
        let asserts = |one: &Selected| matches!(analysis.operator(one.node), Some(Operator::Assert { .. }));
        self == RunScope::Outputs || selected.iter().any(asserts)
    }

    /// The errors that must stop the run although computing the selected relations would not meet them, because
    /// their statements give no relation.
    pub fn blocking_errors<'a>(self, analysis: &'a Analysis, selected: &[Selected]) -> Vec<&'a Diagnostic> {
        match self {
            RunScope::Selection(range) if selected.is_empty() => errors_in(analysis, range),
            RunScope::Outputs => Vec::from_iter(first_fatal_error(analysis)),
            RunScope::Selection(_) | RunScope::Live => Vec::new(),
        }
    }
}

fn errors_in(analysis: &Analysis, range: TextRange) -> Vec<&Diagnostic> {
    let mut errors = Vec::new();
    for found in &analysis.diagnostics {
        if found.is_error() && found.at.file == FileId::SCRIPT && found.at.range.intersect(range).is_some() {
            errors.push(found);
        }
    }
    errors
}

fn first_fatal_error(analysis: &Analysis) -> Option<&Diagnostic> {
    for step in &analysis.steps {
        if let Action::Fail(diagnostic) = step.action {
            return analysis.diagnostics.get(diagnostic);
        }
    }
    None
}

/// Whether a range selects one ILLUSTRATE and nothing else.
pub fn is_illustrate(analysis: &Analysis, range: TextRange) -> bool {
    let [only] = &selected_relations(analysis, range)[..] else { return false };
    let statement = Span { file: FileId::SCRIPT, range: only.statement };
    analysis.steps.iter().any(|step| matches!(step.action, Action::Illustrate(_)) && step.span == statement)
}

/// The relation whose alias is written at an offset.
pub fn relation_at(analysis: &Analysis, offset: TextSize) -> Option<Selected> {
    let text = script(analysis);
    let word = &text[word_at(text, offset)?];
    defined_relations(analysis).into_iter().rfind(|one| one.alias == word && one.statement.start() <= offset)
}

/// What the statements that a range touches define, store or show, in order and each once.
///
/// An empty range selects the statement that it is in, or else the statements on its line.
pub fn selected_relations(analysis: &Analysis, range: TextRange) -> Vec<Selected> {
    let mut seen = FxHashSet::default();
    let mut relations = Vec::new();
    for index in selected_statements(analysis, range) {
        for selected in relations_of(analysis, index) {
            if seen.insert((selected.alias.clone(), selected.node)) {
                relations.push(selected);
            }
        }
    }
    relations
}

fn selected_statements(analysis: &Analysis, range: TextRange) -> Vec<usize> {
    if !range.is_empty() {
        return statements_touching(analysis, range);
    }
    let under_cursor = statements_touching(analysis, TextRange::at(range.start(), 1.into()));
    if !under_cursor.is_empty() {
        return under_cursor;
    }
    statements_touching(analysis, line_at(script(analysis), range.start()))
}

fn statements_touching(analysis: &Analysis, range: TextRange) -> Vec<usize> {
    let mut indexes = Vec::new();
    for (index, placed) in outermost(analysis) {
        let written = placed.span().range;
        if written.start() < range.end() && range.start() < written.end() {
            indexes.push(index);
        }
    }
    indexes
}

fn line_at(text: &str, offset: TextSize) -> TextRange {
    let (before, rest) = text.split_at(offset.into());
    let start_of_line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
    let end_of_line = rest.split(['\n', '\r']).next().unwrap_or_default();
    TextRange::new(offset - TextSize::of(start_of_line), offset + TextSize::of(end_of_line))
}

/// Each alias that the script's own statements define, once for each definition.
pub fn defined_relations(analysis: &Analysis) -> Vec<Selected> {
    let mut relations = Vec::new();
    for (index, placed) in outermost(analysis) {
        let defines = match &placed.statement.syntax {
            Statement::Operator { alias: Some(_), operator } => !matches!(operator.kind, OperatorKind::Store(_)),
            Statement::Realias { .. } | Statement::Split(_) | Statement::MacroCall(_) => true,
            _ => false,
        };
        if defines {
            relations.extend(relations_of(analysis, index));
        }
    }
    relations
}

/// What the script stores, dumps and asserts, in its macros too. A script with no output gives its last relation.
pub fn output_relations(analysis: &Analysis) -> Vec<Selected> {
    let mut outputs = Vec::new();
    for step in &analysis.steps {
        if let Some(node) = step.output() {
            outputs.push(Selected { alias: PREVIOUS, node, statement: anchor(analysis, step.span) });
        }
    }
    if outputs.is_empty() {
        outputs.extend(defined_relations(analysis).pop());
    }
    outputs
}

fn relations_of(analysis: &Analysis, index: usize) -> Vec<Selected> {
    let placed = &analysis.statements[index];
    // After its statement, even an undefined alias is bound to a stand-in, which lets a run report the mistake.
    let next = after(analysis, index);
    let mut relations = Vec::new();
    for alias in aliases_of(placed) {
        if let Some(node) = analysis.alias_before(&alias, next) {
            relations.push(Selected { alias, node, statement: placed.span().range });
        }
    }
    relations
}

/// The aliases that a statement defines, stores or shows.
fn aliases_of(placed: &Placed) -> Vec<Name> {
    let written = match &placed.statement.syntax {
        Statement::Operator { operator, .. } if let OperatorKind::Store(store) = &operator.kind => match &store.input {
            Relation::Alias(alias) => std::slice::from_ref(alias),
            Relation::Previous(_) | Relation::Inline(_) => return vec![PREVIOUS],
        },
        Statement::Operator { alias: None, .. } | Statement::Command(Command::Dump(None) | Command::Describe(None)) => {
            return vec![PREVIOUS];
        }
        Statement::Command(Command::Dump(alias) | Command::Describe(alias)) => alias.as_slice(),
        Statement::Command(Command::Explain(inspect) | Command::Illustrate(inspect)) => inspect.alias.as_slice(),
        Statement::MacroCall(call) => &call.results[..],
        Statement::Unreadable(unreadable) => &unreadable.aliases[..],
        _ => return bound_aliases(placed),
    };
    written.iter().map(|alias| alias.text.clone()).collect()
}

fn bound_aliases(placed: &Placed) -> Vec<Name> {
    let mut aliases = Vec::new();
    for (alias, _) in placed.bindings() {
        // A CUBE also binds the alias `cube`, which the user did not write. See Pig's LogicalPlanBuilder.
        if let Statement::Operator { alias: Some(written), .. } = &placed.statement.syntax
            && written.text != *alias
        {
            continue;
        }
        aliases.push(alias.clone());
    }
    aliases
}
