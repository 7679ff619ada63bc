//! The names that a script defines, as a tree.

use snout_analysis::{Analysis, Mention, Placed, mentions};
use snout_syntax::ast::{self, Definition, Statement};
use snout_syntax::{FileId, TextRange};

use crate::SymbolKind;
use crate::markup::abridged;
use crate::site::{Bodies, outermost, script};
use crate::symbols::{operators, text_at};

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
    let declared = analysis.declarations.iter().filter(|declared| declared.name_at.file == FileId::SCRIPT);
    let declared = declared.map(|declared| OutlineEntry {
        name: declared.name.to_string(),
        kind: SymbolKind::Parameter,
        detail: abridged(text_at(analysis, declared.value_at), DETAIL_BYTES),
        name_range: declared.name_at.range,
        range: declared.name_at.range.cover(declared.value_at.range),
        children: Vec::new(),
    });
    let bodies = Bodies::of(analysis);
    let mut entries: Vec<_> =
        outermost(analysis).flat_map(|(_, placed)| defined(analysis, &bodies, placed)).chain(declared).collect();
    entries.sort_by_key(|entry| entry.name_range.start());
    entries.dedup_by_key(|entry| entry.name_range);
    entries
}

fn defined(analysis: &Analysis, bodies: &Bodies<'_>, placed: &Placed) -> Vec<OutlineEntry> {
    let entry = |name: &ast::Name, kind, detail: &str| {
        let name_range = placed.span_of(name.range).range;
        let (name, detail) = (script(analysis)[name_range].to_owned(), abridged(detail, DETAIL_BYTES));
        OutlineEntry { name, kind, detail, name_range, range: placed.span().range, children: Vec::new() }
    };
    match &placed.statement.syntax {
        Statement::Define { name, definition: Definition::Function(spec) } => {
            vec![entry(name, SymbolKind::Define, &spec.name.text)]
        }
        Statement::Define { name, definition: Definition::Command(stream) } => {
            vec![entry(name, SymbolKind::Define, &stream.command.value)]
        }
        Statement::Macro(definition) => {
            let parameters: Vec<&str> = definition.parameters.iter().map(|name| name.text.as_str()).collect();
            let body = bodies.statements(placed.span_of(definition.body).range).into_iter();
            let body = body.filter(|(_, inner)| !matches!(inner.statement.syntax, Statement::Macro(_)));
            let mut children: Vec<_> = body.flat_map(|(_, inner)| defined(analysis, bodies, inner)).collect();
            children.sort_by_key(|child| child.name_range.start());
            let detail = format!("({})", parameters.join(", "));
            vec![OutlineEntry { children, ..entry(&definition.name, SymbolKind::Macro, &detail) }]
        }
        Statement::MacroCall(call) => {
            call.results.iter().map(|name| entry(name, SymbolKind::Alias, &call.name.text)).collect()
        }
        syntax => {
            let keyword = match syntax {
                Statement::Split(_) => "SPLIT",
                _ => operators(placed).next().map_or("", |operator| &placed.text()[operator.keyword]),
            };
            let mut entries: Vec<OutlineEntry> = Vec::new();
            for mention in mentions(syntax) {
                let (name, kind) = match mention {
                    Mention::Alias(name) => {
                        entries.push(entry(name, SymbolKind::Alias, &keyword.to_ascii_uppercase()));
                        continue;
                    }
                    Mention::NestedAlias(name) => (name, SymbolKind::NestedAlias),
                    Mention::Declared(name) => (name, SymbolKind::Field),
                    _ => continue,
                };
                let child = entry(name, kind, "");
                if let Some(owner) = entries.first_mut() {
                    owner.children.push(OutlineEntry { range: child.name_range, ..child });
                }
            }
            entries
        }
    }
}
