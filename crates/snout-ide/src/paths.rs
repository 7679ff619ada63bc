//! The paths that a script names. Finding them on a disk is left to the caller.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, Answer, Answers, Mention, Need, Placed, mentions};
use snout_syntax::ast::{self, Command, Definition, Statement, StreamClause};
use snout_syntax::{FileId, TextRange, TextSize, TokenKind, tokenize};

use crate::site::{Site, script};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// Without any quotes.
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

/// In the order of the text.
pub fn links(analysis: &Analysis, answers: &Answers) -> Vec<Link> {
    let read = analysis.needs.iter().rev().filter_map(|need| match need {
        Need::File { path, from, .. } if *from == analysis.files[0].path => match answers.get(need)? {
            Answer::File(file) => Some((path.as_str(), LinkTarget::Read(file.path.clone()))),
            _ => None,
        },
        _ => None,
    });
    let read: FxHashMap<&str, LinkTarget> = read.collect();
    let mut links = Vec::new();
    for placed in analysis.statements.iter().filter(|placed| placed.source.file() == FileId::SCRIPT) {
        for (path, range, is_read) in paths(placed).into_iter().filter(|(path, ..)| ast::placeholder_in(path).is_none())
        {
            let target = if is_read {
                read.get(path).cloned()
            } else {
                Some(LinkTarget::Written(path.into(), placed.folder.clone()))
            };
            let range = placed.span_of(range).range;
            let written = &script(analysis)[range];
            let quotes =
                TextSize::new(u32::from(written.len() > 1 && written.starts_with('\'') && written.ends_with('\'')));
            let range = TextRange::new(range.start() + quotes, range.end() - quotes);
            links.extend(target.map(|target| Link { range, target }));
        }
    }
    links.sort_by_key(|link| link.range.start());
    links.dedup_by_key(|link| link.range);
    links
}

/// Each with whether analysis reads the file.
fn paths(placed: &Placed) -> Vec<(&str, TextRange, bool)> {
    fn data(path: &ast::Quoted) -> (&str, TextRange, bool) {
        (&path.value, path.range, false)
    }
    match &placed.statement.syntax {
        Statement::Import(path) => vec![(&path.value, path.range, true)],
        Statement::Register(register) => vec![data(&register.path)],
        Statement::Command(
            Command::Script { script, .. }
            | Command::Explain(ast::Inspect { script, .. })
            | Command::Illustrate(ast::Inspect { script, .. }),
        ) => script.path.iter().chain(&script.parameter_files).map(|path| (&*path.text, path.range, true)).collect(),
        Statement::Define { definition: Definition::Command(command), .. } => {
            let shipped = command.clauses.iter().flat_map(|(clause, _)| match clause {
                StreamClause::Ship(paths) => &paths[..],
                _ => &[],
            });
            shipped.map(data).collect()
        }
        other => {
            let named = mentions(other).into_iter().filter_map(|mention| match mention {
                Mention::Load(load) => Some(data(&load.path)),
                Mention::Store(store) => Some(data(&store.path)),
                _ => None,
            });
            named.collect()
        }
    }
}

/// Whether a file's name stands for itself in a string, and is not read as a glob, a list, a parameter or the end.
pub fn is_plain_in_path(name: &str) -> bool {
    !name.contains(['\'', '\\', '$', '*', '?', '[', '{', ',', '\n', '\r'])
}

/// A new spelling for the path that leads to `target`, for when that file or a folder above it is moved.
///
/// `None` if the path does not spell what is moved, or cannot spell where it goes.
pub fn path_after_move(written: &str, target: &Path, old: &Path, new: &Path) -> Option<String> {
    let below = target.strip_prefix(old).ok()?;
    let mut parts: Vec<&str> = written.split('/').collect();
    let rest = parts.split_off(parts.len().checked_sub(below.iter().count())?);
    if parts.pop()? != old.file_name()? {
        return None;
    }
    let from = old.parent()?;
    let (steps_up, down) =
        from.ancestors().enumerate().find_map(|(up, shared)| Some((up, new.strip_prefix(shared).ok()?)))?;
    for _ in 0..steps_up {
        let names_a_folder = |part: &mut &str| !matches!(*part, "" | "." | "..") && is_plain_in_path(part);
        if parts.pop_if(names_a_folder).is_none() {
            parts.push("..");
        }
    }
    for part in down {
        parts.push(part.to_str().filter(|part| is_plain_in_path(part))?);
    }
    Some([parts, rest].concat().join("/"))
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
    /// The endings of the files that fit, or none if all do.
    pub extensions: &'static [&'static str],
}

pub fn typed_path(analysis: &Analysis, offset: TextSize) -> Option<TypedPath> {
    let site = Site::at(analysis, offset);
    let written = &script(analysis)[TextRange::new(site.start.min(offset), offset)];
    let name = written.rsplit(['/', '\'']).next().filter(|name| !name.contains('$'))?;
    let before = site.text_before(offset);
    let tokens: Vec<_> = tokenize(&before).filter(|token| token.kind != TokenKind::Comment).collect();
    let [earlier @ .., string] = &tokens[..] else { return None };
    let typed = before[string.range].strip_prefix('\'').filter(|_| string.kind == TokenKind::Unclosed)?;
    let words: Vec<String> = earlier.iter().map(|token| before[token.range].to_ascii_uppercase()).collect();
    let extensions: &[&str] = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [.., "LOAD" | "INTO"] | [.., "SHIP", "("] => &[],
        ["IMPORT"] => &["pig", "piglet", "macro"],
        ["REGISTER"] => &["jar", "py", "js", "rb", "groovy"],
        _ => return None,
    };
    Some(TypedPath {
        folder: typed[..typed.rfind('/').map_or(0, |slash| slash + 1)].to_owned(),
        range: TextRange::new(offset - TextSize::of(name), offset),
        moved_to: site.placed?.folder.clone(),
        extensions,
    })
}
