//! The paths that a script names. Finding them on a disk is left to the caller.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, Answer, Answers, Mention, Need, Placed, mentions};
use snout_syntax::ast::{self, Command, Definition, Statement, StreamClause};
use snout_syntax::{FileId, TextRange, TextSize, TokenKind, tokenize};

use crate::cursor::Cursor;
use crate::script::script;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// The range of the path, without its quotes.
    pub range: TextRange,
    pub target: LinkTarget,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkTarget {
    /// An import, script or parameter file that was read.
    Read(Arc<Path>),
    /// A path or glob, and where `cd` had moved to.
    Written(String, Option<Arc<Path>>),
}

/// The paths in the script, in the order of the text.
pub fn links(analysis: &Analysis, answers: &Answers) -> Vec<Link> {
    links_in(analysis, answers, FileId::SCRIPT)
}

/// The same for any file that the script reads.
pub(crate) fn links_in(analysis: &Analysis, answers: &Answers, file: FileId) -> Vec<Link> {
    let source = &analysis.files[file.0 as usize];
    let files_read = files_read(analysis, answers, &source.path);
    let mut links = Vec::new();
    for placed in analysis.statements.iter().filter(|placed| placed.source.file() == file) {
        for WrittenPath { path, range, role } in paths(placed) {
            if ast::placeholder_in(path).is_some() {
                continue;
            }
            let target = if role == PathRole::Read {
                let Some(file) = files_read.get(path) else { continue };
                LinkTarget::Read(file.clone())
            } else {
                LinkTarget::Written(path.into(), placed.folder.clone())
            };
            links.push(Link { range: without_quotes(&source.text, placed.span_of(range).range), target });
        }
    }
    links.sort_by_key(|link| link.range.start());
    links.dedup_by_key(|link| link.range);
    links
}

pub fn link_at(analysis: &Analysis, answers: &Answers, offset: TextSize) -> Option<Link> {
    links(analysis, answers).into_iter().find(|link| link.range.contains_inclusive(offset))
}

/// The files that one file has asked for, by the paths that it writes.
fn files_read<'a>(analysis: &'a Analysis, answers: &Answers, asker: &Path) -> FxHashMap<&'a str, Arc<Path>> {
    let mut files = FxHashMap::default();
    for need in &analysis.needs {
        if let Need::File { path, from, .. } = need
            && **from == *asker
            && let Some(Answer::File(file)) = answers.get(need)
        {
            files.entry(path.as_str()).or_insert(file.path.clone());
        }
    }
    files
}

pub(crate) fn without_quotes(text: &str, range: TextRange) -> TextRange {
    let written = &text[range];
    if written.len() < 2 || !written.starts_with('\'') || !written.ends_with('\'') {
        return range;
    }
    let quote = TextSize::of('\'');
    TextRange::new(range.start() + quote, range.end() - quote)
}

/// What a script does with a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathRole {
    /// Analysis reads the file as part of the script.
    Read,
    /// It is a jar, a file of functions, or a command's file.
    Code,
    Load,
    Store,
}

pub(crate) struct WrittenPath<'a> {
    pub path: &'a str,
    pub range: TextRange,
    pub role: PathRole,
}

fn quoted(path: &ast::Quoted, role: PathRole) -> WrittenPath<'_> {
    WrittenPath { path: &path.value, range: path.range, role }
}

pub(crate) fn paths(placed: &Placed) -> Vec<WrittenPath<'_>> {
    let mut paths = Vec::new();
    match &placed.statement.syntax {
        Statement::Import(path) => paths.push(quoted(path, PathRole::Read)),
        Statement::Register(register) => paths.push(quoted(&register.path, PathRole::Code)),
        Statement::Command(
            Command::Script { script, .. }
            | Command::Explain(ast::Inspect { script, .. })
            | Command::Illustrate(ast::Inspect { script, .. }),
        ) => {
            for path in script.path.iter().chain(&script.parameter_files) {
                paths.push(WrittenPath { path: &path.text, range: path.range, role: PathRole::Read });
            }
        }
        Statement::Define { definition: Definition::Command(command), .. } => {
            for (clause, _) in &command.clauses {
                if let StreamClause::Ship(shipped) = clause {
                    paths.extend(shipped.iter().map(|path| quoted(path, PathRole::Code)));
                }
            }
        }
        other => {
            for mention in mentions(other) {
                match mention {
                    Mention::Load(load) => paths.push(quoted(&load.path, PathRole::Load)),
                    Mention::Store(store) => paths.push(quoted(&store.path, PathRole::Store)),
                    _ => {}
                }
            }
        }
    }
    paths
}

/// Whether a file's name stands for itself in a string, and is not read as a glob, a list, a parameter or the end.
pub fn is_plain_in_path(name: &str) -> bool {
    !name.contains(['\'', '\\', '$', '*', '?', '[', '{', ',', '\n', '\r'])
}

/// A path that is being typed.
#[derive(Debug, PartialEq, Eq)]
pub struct TypedPath {
    /// Empty or ending in `/`, with parameters replaced.
    pub folder: String,
    /// What has been typed of the name in that folder.
    pub range: TextRange,
    /// Where `cd` had moved to.
    pub moved_to: Option<Arc<Path>>,
    /// The extensions of the files that fit. An empty list means that every file fits.
    extensions: &'static [&'static str],
}

impl TypedPath {
    /// The glob for all that is in the folder.
    pub fn pattern(&self) -> String {
        format!("{}*", self.folder)
    }

    /// The name of something in the folder, if it is visible, can be written plainly and has an extension that fits.
    pub fn offered_name<'p>(&self, path: &'p Path, is_folder: bool) -> Option<&'p str> {
        let (name, extension) = (path.file_name()?.to_str()?, path.extension().unwrap_or_default());
        let fits = is_folder
            || self.extensions.is_empty()
            || self.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known));
        if fits && !name.starts_with('.') && is_plain_in_path(name) { Some(name) } else { None }
    }
}

pub fn typed_path(analysis: &Analysis, offset: TextSize) -> Option<TypedPath> {
    let cursor = Cursor::at(analysis, offset);
    let written = &script(analysis)[TextRange::new(cursor.start.min(offset), offset)];
    let name = written.rsplit(['/', '\'']).next()?;
    if name.contains('$') {
        return None;
    }
    let before = cursor.text_before(offset);
    let tokens: Vec<_> = tokenize(&before).filter(|token| token.kind != TokenKind::Comment).collect();
    let [earlier @ .., string] = &tokens[..] else { return None };
    if string.kind != TokenKind::Unclosed {
        return None;
    }
    let typed = before[string.range].strip_prefix('\'')?;
    let words: Vec<String> = earlier.iter().map(|token| before[token.range].to_ascii_uppercase()).collect();
    let extensions: &[&str] = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [.., "LOAD" | "INTO"] | [.., "SHIP", "("] => &[],
        ["IMPORT"] => &["pig", "piglet", "macro"],
        ["REGISTER"] => &["jar", "py", "js", "rb", "groovy"],
        _ => return None,
    };
    Some(TypedPath {
        folder: typed.trim_end_matches(|character| character != '/').to_owned(),
        range: TextRange::new(offset - TextSize::of(name), offset),
        moved_to: cursor.placed?.folder.clone(),
        extensions,
    })
}
