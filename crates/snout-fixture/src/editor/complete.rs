//! Completion of a fixture's keys, and of the names and paths that it takes from its script.

use std::path::Path;

use rustc_hash::FxHashSet;
use snout_analysis::Analysis;
use snout_project::{Buffers, SCRIPT_EXTENSIONS, Workspace};
use snout_syntax::{TextRange, TextSize};

use super::cursor::{Cursor, cursor};
use crate::engine::Engine;
use crate::engine::names::{Side, aliases, paths, resolve};
use crate::engine::stubs::uses;
use crate::format::key_text;
use crate::format::keys::{self, Keys};
use crate::values::{column_name, columns, string};
use crate::{Case, FixtureFile, RunOptions, Test, Word};

const MOST_FILES: usize = 500;

#[derive(Debug, Default)]
pub struct Completions {
    /// What each of them replaces.
    pub range: TextRange,
    pub items: Vec<Completion>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    pub detail: Option<String>,
    pub insert: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Key,
    Alias,
    Column,
    Parameter,
    Function,
    File,
    Folder,
}

/// The calling thread needs the stack that analysis does.
pub fn complete(workspace: &Workspace, file: &FixtureFile, buffers: &Buffers, offset: TextSize) -> Completions {
    let Some(cursor) = cursor(&file.source.text, offset) else { return Completions::default() };
    let path: Vec<&str> = cursor.path.iter().map(String::as_str).collect();
    let inner = path.strip_prefix(&["test"]);
    let from_script = |look: &dyn Fn(&Analysis) -> Vec<Completion>| {
        let (options, none) = (RunOptions { buffers: buffers.clone(), ..RunOptions::default() }, Test::default());
        let test = file.fixture.tests.iter().rfind(|test| inner.is_some() && test.range.start() <= offset);
        Engine::new(workspace, &options).analysed(Case { file, test: test.unwrap_or(&none) }, look).unwrap_or_default()
    };
    let side = |key: &str| if key == "expect" { Side::Expected } else { Side::Given };
    let mut items = match (cursor.is_value, inner.unwrap_or(&path)) {
        (false, []) if inner.is_some() => key_items(keys::TEST),
        (false, []) => key_items(keys::FILE),
        (false, [key @ ("given" | "expect")]) => from_script(&|analysis| relations(analysis, Some(side(key)))),
        (false, ["override"]) => from_script(&|analysis| relations(analysis, None)),
        (false, ["mappings"]) => from_script(&|analysis| path_items(analysis, Side::Given).collect()),
        (false, [key @ ("given" | "expect"), name] | [key @ ("given" | "expect"), name, "rows"])
            if cursor.arrays > 0 =>
        {
            from_script(&|analysis| column_items(analysis, name, side(key)))
        }
        (false, ["given", _]) => key_items(keys::GIVEN),
        (false, ["expect", _]) => key_items(keys::EXPECT),
        (false, ["params"]) => from_script(&parameters),
        (false, ["stub"]) => from_script(&functions),
        (false, ["stub", _]) => key_items(keys::STUB),
        (false, ["stub", _, "cases"]) => key_items(keys::CASE),
        (true, ["macro"]) => from_script(&macros),
        (true, ["script"]) => return files(file, &cursor, offset, &SCRIPT_EXTENSIONS),
        (true, ["given" | "expect", _]) if cursor.arrays > 0 => vec![],
        (true, ["param-files"] | ["mappings" | "given" | "expect", _] | ["given" | "expect", _, "file"]) => {
            return files(file, &cursor, offset, &[]);
        }
        _ => vec![],
    };
    let mut seen = FxHashSet::default();
    items.retain(|item| seen.insert(item.label.clone()));
    if !cursor.is_in_header {
        items
            .iter_mut()
            .filter(|item| path.is_empty() && item.label == "test")
            .for_each(|item| item.insert = "[[test]]".into());
    }
    Completions { range: cursor.word, items }
}

fn key(label: &str, kind: CompletionKind, detail: Option<String>) -> Completion {
    Completion { label: label.to_owned(), kind, detail, insert: key_text(label) }
}

fn key_items(known: &[Keys]) -> Vec<Completion> {
    keys::all(known).map(|(name, meaning)| key(name, CompletionKind::Key, Some(meaning.into()))).collect()
}

/// The aliases, and the paths that one side can name.
fn relations(analysis: &Analysis, side: Option<Side>) -> Vec<Completion> {
    let alias = |one: crate::engine::names::Named| {
        let word = Word { value: one.name.clone(), ..Word::default() };
        let meant = resolve(analysis, &word, side.unwrap_or(Side::Expected)).map_or(one.node, |found| found[0].node);
        key(&one.name, CompletionKind::Alias, analysis.schema(meant).map(ToString::to_string))
    };
    aliases(analysis)
        .into_iter()
        .map(alias)
        .chain(side.into_iter().flat_map(|side| path_items(analysis, side)))
        .collect()
}

fn path_items(analysis: &Analysis, side: Side) -> impl Iterator<Item = Completion> {
    paths(analysis, side)
        .into_iter()
        .map(|one| key(&one.name, CompletionKind::File, analysis.schema(one.node).map(ToString::to_string)))
}

fn column_items(analysis: &Analysis, name: &str, side: Side) -> Vec<Completion> {
    let found = resolve(analysis, &Word { value: name.to_owned(), ..Word::default() }, side);
    let columns = found.ok().and_then(|found| columns(analysis.schema(found[0].node)));
    let fields = columns.unwrap_or_default().iter().enumerate();
    fields
        .map(|(index, field)| key(&column_name(columns, index), CompletionKind::Column, Some(field.ty.to_string())))
        .collect()
}

fn parameters(analysis: &Analysis) -> Vec<Completion> {
    let of_macros: Vec<_> =
        analysis.macros_before(usize::MAX).flat_map(|(_, it)| it.parameters.iter().chain(&it.results)).collect();
    let used = analysis.parameter_uses.iter().map(|(name, value, _)| (name, value.as_ref()));
    let all = used.chain(analysis.declarations.iter().map(|declared| (&declared.name, None)));
    let own = all.filter(|(name, _)| !of_macros.contains(name));
    own.map(|(name, value)| key(name, CompletionKind::Parameter, value.map(ToString::to_string))).collect()
}

/// The user's own come first, since those are what needs a stub.
fn functions(analysis: &Analysis) -> Vec<Completion> {
    let mut uses = uses(analysis);
    uses.sort_by_key(|one| !one.meant.contains(['.', '`']));
    let detail = |one: &crate::engine::stubs::Use| Some(one.meant.to_string()).filter(|meant| *meant != one.written);
    uses.iter().map(|one| key(&one.written, CompletionKind::Function, detail(one))).collect()
}

fn macros(analysis: &Analysis) -> Vec<Completion> {
    let item = |(name, defined): (&snout_data::Name, &std::sync::Arc<snout_analysis::Macro>)| {
        let call = format!("{name}({})", defined.parameters.join(", "));
        Completion {
            label: name.to_string(),
            kind: CompletionKind::Function,
            insert: string(&call),
            detail: Some(call),
        }
    };
    analysis.macros_before(usize::MAX).map(item).collect()
}

/// What is in the folder that the string names so far.
fn files(file: &FixtureFile, cursor: &Cursor, offset: TextSize, extensions: &[&str]) -> Completions {
    let typed = &file.source.text[TextRange::new(cursor.word.start(), offset)];
    let inside = typed.strip_prefix(['"', '\'']);
    let folder = inside.and_then(|inside| inside.rfind('/').map(|slash| &inside[..=slash])).unwrap_or_default();
    let range =
        inside.map_or(cursor.word, |inside| TextRange::new(offset - TextSize::of(&inside[folder.len()..]), offset));
    let fits = |path: &Path| {
        extensions.is_empty()
            || path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
    };
    let entries = file.beside(folder).read_dir().into_iter().flatten().flatten().take(MOST_FILES);
    let items = entries.filter_map(|entry| {
        let name = entry
            .file_name()
            .into_string()
            .ok()
            .filter(|name| !name.starts_with('.') && !name.contains(['"', '\'', '\\', '\n']))?;
        let kind = if entry.path().is_dir() {
            CompletionKind::Folder
        } else {
            fits(&entry.path()).then_some(CompletionKind::File)?
        };
        Some(Completion {
            insert: if inside.is_some() { name.clone() } else { string(&name) },
            label: name,
            kind,
            detail: None,
        })
    });
    let mut items: Vec<_> = items.collect();
    items.sort_by(|one, other| one.label.cmp(&other.label));
    Completions { range, items }
}
