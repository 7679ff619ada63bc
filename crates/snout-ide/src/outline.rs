//! The names that a script defines, as a tree.

use snout_analysis::{Analysis, Mention, Placed, mentions};
use snout_syntax::ast::{self, Definition, MacroDefinition, Statement};
use snout_syntax::{FileId, TextRange};

use crate::markup::abridged;
use crate::script::{MacroBodies, outermost, script, text_at};
use crate::symbols::is_in_word;
use crate::{SymbolKind, has_letters_of};

const DETAIL_BYTES: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutlineEntry {
    pub name: String,
    pub kind: SymbolKind,
    pub detail: String,
    pub name_range: TextRange,
    pub range: TextRange,
    pub children: Vec<OutlineEntry>,
}

pub fn outline(analysis: &Analysis) -> Vec<OutlineEntry> {
    let bodies = MacroBodies::of(analysis);
    let mut entries = Vec::new();
    for (_, placed) in outermost(analysis) {
        entries.extend(defined_by(analysis, &bodies, placed));
    }
    for declared in &analysis.declarations {
        if declared.name_at.file == FileId::SCRIPT {
            entries.push(OutlineEntry {
                name: declared.name.to_string(),
                kind: SymbolKind::Parameter,
                detail: abridged(text_at(analysis, declared.value_at), DETAIL_BYTES),
                name_range: declared.name_at.range,
                range: declared.name_at.range.cover(declared.value_at.range),
                children: Vec::new(),
            });
        }
    }
    entries.sort_by_key(|entry| entry.name_range.start());
    entries.dedup_by_key(|entry| entry.name_range);
    entries
}

/// Whether a script's outline could have a name that matches a query. It is much cheaper than an analysis.
pub fn may_have_symbol(text: &str, query: &str) -> bool {
    text.split(|character| !is_in_word(character)).any(|word| has_letters_of(word, query))
}

fn defined_by(analysis: &Analysis, bodies: &MacroBodies<'_>, placed: &Placed) -> Vec<OutlineEntry> {
    match &placed.statement.syntax {
        Statement::Define { name, definition: Definition::Function(spec) } => {
            vec![entry(analysis, placed, name, SymbolKind::Define, &spec.name.text)]
        }
        Statement::Define { name, definition: Definition::Command(stream) } => {
            vec![entry(analysis, placed, name, SymbolKind::Define, &stream.command.value)]
        }
        Statement::Macro(definition) => vec![macro_entry(analysis, bodies, placed, definition)],
        Statement::MacroCall(call) => {
            call.results.iter().map(|name| entry(analysis, placed, name, SymbolKind::Alias, &call.name.text)).collect()
        }
        _ => aliases(analysis, placed),
    }
}

fn macro_entry(
    analysis: &Analysis,
    bodies: &MacroBodies<'_>,
    placed: &Placed,
    definition: &MacroDefinition,
) -> OutlineEntry {
    let parameters: Vec<&str> = definition.parameters.iter().map(|name| name.text.as_str()).collect();
    let detail = format!("({})", parameters.join(", "));
    let mut own = entry(analysis, placed, &definition.name, SymbolKind::Macro, &detail);
    for (_, inner) in bodies.statements(placed.span_of(definition.body).range) {
        if !matches!(inner.statement.syntax, Statement::Macro(_)) {
            own.children.extend(defined_by(analysis, bodies, inner));
        }
    }
    own.children.sort_by_key(|child| child.name_range.start());
    own
}

/// The aliases of a statement. Its nested aliases and declared fields are the children of the first.
fn aliases(analysis: &Analysis, placed: &Placed) -> Vec<OutlineEntry> {
    let keyword = match placed.nodes().last() {
        Some(node) => analysis.written_keyword(*node).unwrap_or_default(),
        None => "",
    };
    let mut entries = Vec::new();
    for mention in mentions(&placed.statement.syntax) {
        let child = match mention {
            Mention::Alias(name) => {
                entries.push(entry(analysis, placed, name, SymbolKind::Alias, keyword));
                continue;
            }
            Mention::NestedAlias(name) => entry(analysis, placed, name, SymbolKind::NestedAlias, ""),
            Mention::Declared(name) => entry(analysis, placed, name, SymbolKind::Field, ""),
            _ => continue,
        };
        if let Some(owner) = entries.first_mut() {
            owner.children.push(OutlineEntry { range: child.name_range, ..child });
        }
    }
    entries
}

fn entry(analysis: &Analysis, placed: &Placed, name: &ast::Name, kind: SymbolKind, detail: &str) -> OutlineEntry {
    let name_range = placed.span_of(name.range).range;
    OutlineEntry {
        name: script(analysis)[name_range].to_owned(),
        kind,
        detail: abridged(detail, DETAIL_BYTES),
        name_range,
        range: placed.span().range,
        children: Vec::new(),
    }
}
