//! Completion of a fixture's keys, and of the names and paths that it takes from its script.

use std::path::Path;

use rustc_hash::FxHashSet;
use snout_analysis::Analysis;
use snout_project::{Buffers, SCRIPT_EXTENSIONS, Workspace};
use snout_syntax::{TextRange, TextSize};

use super::cursor::{Cursor, cursor};
use crate::engine::Engine;
use crate::engine::names::{Side, paths, resolve};
use crate::engine::uses::uses;
use crate::format::key_text;
use crate::format::keys::{self, Keys};
use crate::values::{column_name, columns, string};
use crate::{Case, FixtureFile, RunOptions, Test, Word};

const MOST_FILES: usize = 500;

#[derive(Debug, Default)]
pub struct Completions {
    /// The text that each item replaces.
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
    let full_path: Vec<&str> = cursor.path.iter().map(String::as_str).collect();
    let (is_in_test, path) = match &full_path[..] {
        ["test", inner @ ..] => (true, inner),
        path => (false, path),
    };
    let mut items = match wanted(&cursor, path, is_in_test) {
        Wanted::Nothing => vec![],
        Wanted::Keys(known) => key_items(known),
        Wanted::Files { extensions } => return files(file, &cursor, offset, extensions),
        Wanted::FromScript(names) => {
            let test = file.fixture.tests.iter().rfind(|test| is_in_test && test.range.start() <= offset);
            let no_test = Test::default();
            let case = Case { file, test: test.unwrap_or(&no_test) };
            let options = RunOptions { buffers: buffers.clone(), ..RunOptions::default() };
            Engine::new(workspace, &options).analysed(case, |analysis| names.items(analysis)).unwrap_or_default()
        }
    };
    let mut seen = FxHashSet::default();
    items.retain(|item| seen.insert(item.label.clone()));
    if full_path.is_empty() && !cursor.is_in_header {
        for item in &mut items {
            if item.label == "test" {
                item.insert = "[[test]]".into();
            }
        }
    }
    Completions { range: cursor.word, items }
}

/// What may stand at the cursor.
enum Wanted<'a> {
    Nothing,
    Keys(&'static [Keys]),
    /// Folders, and the files with one of these extensions. An empty list allows any file.
    Files {
        extensions: &'static [&'static str],
    },
    FromScript(ScriptNames<'a>),
}

enum ScriptNames<'a> {
    Aliases,
    AliasesAndPaths(Side),
    LoadPaths,
    Columns { relation: &'a str, side: Side },
    Parameters,
    Functions,
    Macros,
}

/// `path` holds the keys around the cursor, without a leading `test`.
fn wanted<'a>(cursor: &Cursor, path: &[&'a str], is_in_test: bool) -> Wanted<'a> {
    let is_in_array = cursor.arrays > 0;
    if cursor.is_value {
        return match path {
            ["macro"] => Wanted::FromScript(ScriptNames::Macros),
            ["script"] => Wanted::Files { extensions: &SCRIPT_EXTENSIONS },
            ["given" | "expect", _] if is_in_array => Wanted::Nothing,
            ["param-files"] | ["mappings" | "given" | "expect", _] | ["given" | "expect", _, "file"] => {
                Wanted::Files { extensions: &[] }
            }
            _ => Wanted::Nothing,
        };
    }
    let side = if path.first() == Some(&"expect") { Side::Expected } else { Side::Given };
    match path {
        [] if is_in_test => Wanted::Keys(keys::TEST),
        [] => Wanted::Keys(keys::FILE),
        ["given" | "expect"] => Wanted::FromScript(ScriptNames::AliasesAndPaths(side)),
        ["override"] => Wanted::FromScript(ScriptNames::Aliases),
        ["mappings"] => Wanted::FromScript(ScriptNames::LoadPaths),
        ["given" | "expect", relation] | ["given" | "expect", relation, "rows"] if is_in_array => {
            Wanted::FromScript(ScriptNames::Columns { relation, side })
        }
        ["given", _] => Wanted::Keys(keys::GIVEN),
        ["expect", _] => Wanted::Keys(keys::EXPECT),
        ["params"] => Wanted::FromScript(ScriptNames::Parameters),
        ["stub"] => Wanted::FromScript(ScriptNames::Functions),
        ["stub", _] => Wanted::Keys(keys::STUB),
        ["stub", _, "cases"] => Wanted::Keys(keys::CASE),
        _ => Wanted::Nothing,
    }
}

impl ScriptNames<'_> {
    fn items(&self, analysis: &Analysis) -> Vec<Completion> {
        match *self {
            ScriptNames::Aliases => alias_items(analysis, Side::Expected),
            ScriptNames::AliasesAndPaths(side) => {
                let mut items = alias_items(analysis, side);
                items.extend(path_items(analysis, side));
                items
            }
            ScriptNames::LoadPaths => path_items(analysis, Side::Given),
            ScriptNames::Columns { relation, side } => column_items(analysis, relation, side),
            ScriptNames::Parameters => parameter_items(analysis),
            ScriptNames::Functions => function_items(analysis),
            ScriptNames::Macros => macro_items(analysis),
        }
    }
}

fn key(label: &str, kind: CompletionKind, detail: Option<String>) -> Completion {
    Completion { label: label.to_owned(), kind, detail, insert: key_text(label) }
}

fn key_items(known: &[Keys]) -> Vec<Completion> {
    keys::all(known).map(|(name, meaning)| key(name, CompletionKind::Key, Some(meaning.into()))).collect()
}

fn alias_items(analysis: &Analysis, side: Side) -> Vec<Completion> {
    let mut items = Vec::new();
    for definition in analysis.alias_definitions() {
        // An alias may have several definitions, and the detail shows the one that the key would mean.
        let meant = match resolve(analysis, &Word::unplaced(&definition.written), side) {
            Ok(found) => found[0].node,
            Err(_) => definition.node,
        };
        items.push(key(&definition.written, CompletionKind::Alias, analysis.schema(meant).map(ToString::to_string)));
    }
    items
}

fn path_items(analysis: &Analysis, side: Side) -> Vec<Completion> {
    let mut items = Vec::new();
    for path in paths(analysis, side) {
        items.push(key(&path.name, CompletionKind::File, analysis.schema(path.node).map(ToString::to_string)));
    }
    items
}

fn column_items(analysis: &Analysis, relation: &str, side: Side) -> Vec<Completion> {
    let Ok(found) = resolve(analysis, &Word::unplaced(relation), side) else { return vec![] };
    let columns = columns(analysis.schema(found[0].node));
    let mut items = Vec::new();
    for (index, field) in columns.unwrap_or_default().iter().enumerate() {
        items.push(key(&column_name(columns, index), CompletionKind::Column, Some(field.ty.to_string())));
    }
    items
}

fn parameter_items(analysis: &Analysis) -> Vec<Completion> {
    let mut of_macros = Vec::new();
    for (_, defined) in analysis.macros_before(usize::MAX) {
        of_macros.extend(defined.parameters.iter().chain(&defined.results));
    }
    let used = analysis.parameter_uses.iter().map(|(name, value, _)| (name, value.as_ref()));
    let declared = analysis.declarations.iter().map(|declared| (&declared.name, None));
    let mut items = Vec::new();
    for (name, value) in used.chain(declared) {
        if !of_macros.contains(&name) {
            items.push(key(name, CompletionKind::Parameter, value.map(ToString::to_string)));
        }
    }
    items
}

/// The user's own classes and commands come first, since those are what needs a stub.
fn function_items(analysis: &Analysis) -> Vec<Completion> {
    let mut uses = uses(analysis);
    uses.sort_by_key(|used| !used.meant.contains(['.', '`']));
    let mut items = Vec::new();
    for used in uses {
        let detail = if used.meant == used.written { None } else { Some(used.meant.to_string()) };
        items.push(key(&used.written, CompletionKind::Function, detail));
    }
    items
}

fn macro_items(analysis: &Analysis) -> Vec<Completion> {
    let mut items = Vec::new();
    for (name, defined) in analysis.macros_before(usize::MAX) {
        let call = format!("{name}({})", defined.parameters.join(", "));
        let insert = string(&call);
        items.push(Completion { label: name.to_string(), kind: CompletionKind::Function, insert, detail: Some(call) });
    }
    items
}

/// Lists the folder that the string names so far.
fn files(file: &FixtureFile, cursor: &Cursor, offset: TextSize, extensions: &[&str]) -> Completions {
    let typed = &file.source.text[TextRange::new(cursor.word.start(), offset)];
    let in_quotes = typed.strip_prefix(['"', '\'']);
    let (folder, range) = match in_quotes {
        Some(path) => {
            let name = path.rsplit('/').next().unwrap_or_default();
            (&path[..path.len() - name.len()], TextRange::new(offset - TextSize::of(name), offset))
        }
        None => ("", cursor.word),
    };
    let mut items = Vec::new();
    for entry in file.beside(folder).read_dir().into_iter().flatten().flatten().take(MOST_FILES) {
        let Ok(name) = entry.file_name().into_string() else { continue };
        if name.starts_with('.') || name.contains(['"', '\'', '\\', '\n']) {
            continue;
        }
        let kind = if entry.path().is_dir() {
            CompletionKind::Folder
        } else if extensions.is_empty() || has_extension(&entry.path(), extensions) {
            CompletionKind::File
        } else {
            continue;
        };
        let insert = if in_quotes.is_some() { name.clone() } else { string(&name) };
        items.push(Completion { label: name, kind, detail: None, insert });
    }
    items.sort_by(|one, other| one.label.cmp(&other.label));
    Completions { range, items }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
}
