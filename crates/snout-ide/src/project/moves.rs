//! Rewrites the paths in scripts, so that they lead to the same files after a move.
//!
//! The caller knows where a path leads. This module knows how it is written: with parameters, or as a word of a command.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use snout_analysis::{Analysis, Mention, Need, Placed, SourceFile, mentions};
use snout_syntax::ast::{self, Definition, OperatorKind, Statement, Through};
use snout_syntax::{Span, TextRange, TextSize, parameter_references};

use super::FileEdits;
use crate::paths::{PathRole, is_plain_in_path, paths, without_quotes};

/// A path that a script or one of its files names.
#[derive(Clone)]
pub struct NamedPath {
    /// Where it is written, without quotes.
    written: Written,
    /// The path as Pig reads it.
    pub value: String,
    /// A [`Need::File`] or a [`Need::Presence`] that says how the path is looked up.
    pub need: Need,
    pub role: PathRole,
    /// The value of the `%default` or `%declare` whose parameter starts the path.
    declared_start: Option<Written>,
    /// The words of a command that name a shipped file, which the command finds by its last part.
    shipped_as: Vec<Written>,
}

#[derive(Clone)]
struct Written {
    file: SourceFile,
    range: TextRange,
}

/// The file that one script finds under a path.
pub trait Destination {
    /// Whether the script will find the same file under this path.
    fn is_found_by(&self, path: &str) -> bool;
    /// Whether the start of the path will still lead to the same folder.
    fn keeps_start(&self, start: &str) -> bool;
    /// The paths that may lead to the file, the most alike first.
    fn spellings(&self) -> Vec<String>;
    /// The script is a part of another one, so where it would look alone is only a guess.
    fn is_guess(&self) -> bool;
}

/// The edits of scripts, and each path or command that they change, before and after.
#[derive(Default)]
pub struct Respelled {
    pub edits: Vec<FileEdits>,
    pub texts: Vec<(String, String)>,
}

impl Written {
    fn at(analysis: &Analysis, at: Span) -> Written {
        let file = analysis.files[at.file.0 as usize].clone();
        Written { range: without_quotes(&file.text, at.range), file }
    }

    fn text(&self) -> &str {
        &self.file.text[self.range]
    }
}

/// The paths in a script and in the files that it reads.
pub fn named_paths(analysis: &Analysis) -> Vec<NamedPath> {
    let mut found = Vec::new();
    for placed in &analysis.statements {
        let mut command_words = command_words(analysis, placed);
        for path in paths(placed) {
            let written = Written::at(analysis, placed.span_of(path.range));
            let Some(need) = need_of(analysis, placed, path.path, path.role, &written.file.path) else { continue };
            let is_shipped =
                |word: &mut Written| Some(word.text().trim_start_matches("./")) == path.path.rsplit('/').next();
            let shipped_as = command_words.extract_if(.., is_shipped).collect();
            let declared_start = declared_start(analysis, written.text());
            found.push(NamedPath {
                written,
                value: path.path.into(),
                need,
                role: path.role,
                declared_start,
                shipped_as,
            });
        }
        for written in command_words.into_iter().filter(|word| word.text().contains(['/', '.'])) {
            let value = written.text().to_owned();
            let need = Need::Presence { path: value.clone(), folder: placed.folder.clone() };
            let role = PathRole::Code;
            found.push(NamedPath { written, value, need, role, declared_start: None, shipped_as: Vec::new() });
        }
    }
    found.retain(|path| !path.written.file.is_in_jar() && ast::placeholder_in(&path.value).is_none());
    found
}

fn need_of(analysis: &Analysis, placed: &Placed, path: &str, role: PathRole, holder: &Arc<Path>) -> Option<Need> {
    if role != PathRole::Read {
        return Some(Need::Presence { path: path.into(), folder: placed.folder.clone() });
    }
    let is_it = |need: &&Need| matches!(need, Need::File { path: asked, from, .. } if asked == path && from == holder);
    analysis.needs.iter().find(is_it).cloned()
}

/// The words of the command in a DEFINE or a STREAM, as they are written.
fn command_words(analysis: &Analysis, placed: &Placed) -> Vec<Written> {
    let mut commands = Vec::new();
    if let Statement::Define { definition: Definition::Command(defined), .. } = &placed.statement.syntax {
        commands.push(defined.command.range);
    }
    for mention in mentions(&placed.statement.syntax) {
        if let Mention::Operator(ast::Operator {
            kind: OperatorKind::Stream { through: Through::Command(line), .. },
            ..
        }) = mention
        {
            commands.push(line.range);
        }
    }
    let mut words = Vec::new();
    for command in commands {
        let command = Written::at(analysis, placed.span_of(command));
        let mut start = command.range.start();
        for word in
            command.text().split(|character: char| character.is_ascii_whitespace() || "`'\"".contains(character))
        {
            words.push(Written { file: command.file.clone(), range: TextRange::at(start, TextSize::of(word)) });
            start += TextSize::of(word) + TextSize::new(1);
        }
    }
    words.retain(|word| !word.range.is_empty());
    words
}

fn declared_start(analysis: &Analysis, written: &str) -> Option<Written> {
    let first = parameter_references(written).next().filter(|used| used.range.start() == TextSize::default())?;
    let declared = analysis.declarations.iter().rfind(|known| known.name == first.name && known.takes_effect)?;
    Some(Written::at(analysis, declared.value_at))
}

/// Several scripts may read one written path, each from its own folders. It gets a spelling that suits them all.
pub fn respell<D: Destination>(paths: &[(NamedPath, D)], real_path: impl Fn(&Arc<Path>) -> Arc<Path>) -> Respelled {
    let mut by_place = BTreeMap::<_, Vec<&(NamedPath, D)>>::new();
    for reading @ (path, _) in paths {
        let place = (real_path(&path.written.file.path), path.written.range.start(), &path.value);
        by_place.entry(place).or_default().push(reading);
    }
    let (mut by_file, mut texts) = (BTreeMap::<Arc<Path>, FileEdits>::new(), Vec::new());
    for readings in by_place.values() {
        let path = &readings[0].0;
        let all = Vec::from_iter(readings.iter().map(|(_, destination)| destination));
        let sure = Vec::from_iter(all.iter().copied().filter(|destination| !destination.is_guess()));
        let Some(edits) = path.edits(&all).or_else(|| path.edits(&sure)) else { continue };
        for (written, new) in edits {
            texts.push((written.text().to_owned(), new.clone()));
            let file = SourceFile { path: real_path(&written.file.path), text: written.file.text.clone() };
            let known = &mut by_file.entry(file.path.clone()).or_insert(FileEdits { file, edits: Vec::new() }).edits;
            if known.iter().all(|(range, _)| *range != written.range) {
                known.push((written.range, new));
            }
        }
    }
    for FileEdits { edits, .. } in by_file.values_mut() {
        edits.sort_by_key(|(range, _)| range.start());
    }
    Respelled { edits: by_file.into_values().collect(), texts }
}

impl NamedPath {
    /// `None` if no spelling suits all the scripts.
    fn edits<D: Destination>(&self, destinations: &[&D]) -> Option<Vec<(&Written, String)>> {
        let suits = |path: &str| destinations.iter().all(|destination| destination.is_found_by(path));
        if suits(&self.value) {
            return Some(Vec::new());
        }
        let old_parts: Vec<&str> = self.value.split('/').collect();
        let is_writable = |path: &str| path.split('/').all(|part| is_plain_in_path(part) || old_parts.contains(&part));
        for new in destinations.iter().flat_map(|destination| destination.spellings()) {
            if is_writable(&new)
                && suits(&new)
                && let Some(edit) = self.written_as(&new, destinations[0], &suits)
            {
                let mut edits = vec![edit];
                let name = new.rsplit('/').next()?;
                for word in &self.shipped_as {
                    let start = if word.text().starts_with("./") { "./" } else { "" };
                    edits.push((word, format!("{start}{name}")));
                }
                edits.retain(|(written, new)| written.text() != new);
                return Some(edits);
            }
        }
        None
    }

    /// The edit that gives the path a new value. It keeps the parameters, which may have other values elsewhere.
    fn written_as(
        &self,
        new: &str,
        destination: &impl Destination,
        suits: &impl Fn(&str) -> bool,
    ) -> Option<(&Written, String)> {
        let written = self.written.text();
        let Some(last) = parameter_references(written).last() else { return Some((&self.written, new.to_owned())) };
        let (parameters, rest) = written.split_at(last.range.end().into());
        let start = self.value.strip_suffix(rest)?;
        if let Some(new_rest) = new.strip_prefix(start)
            && (new_rest.starts_with('/') || start.ends_with('/'))
        {
            return Some((&self.written, format!("{parameters}{new_rest}")));
        }
        if rest.starts_with('/') && destination.keeps_start(start) {
            let climbed = format!("{}/{new}", "/..".repeat(start.split('/').count()));
            let is_code = self.role != PathRole::Load;
            return (is_code && suits(&format!("{start}{climbed}")))
                .then(|| (&self.written, format!("{parameters}{climbed}")));
        }
        let declared = self.declared_start.as_ref().filter(|declared| declared.text() == start)?;
        Some((declared, new.strip_suffix(rest)?.to_owned()))
    }
}
