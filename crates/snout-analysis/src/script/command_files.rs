//! The files of SHIP and CACHE, which Pig looks for while it parses. See its class StreamingCommand.

use snout_syntax::ast::{self, StreamClause};
use snout_syntax::{Code, Diagnostic};

use super::{Piece, Walker};
use crate::{Answer, Need};

impl<'db> Walker<'db> {
    pub(super) fn check_command_files(&mut self, piece: &Piece<'db>, command: &ast::StreamCommand) {
        for (clause, _) in &command.clauses {
            match clause {
                StreamClause::Ship(paths) => {
                    for path in paths {
                        self.check_shipped(piece, path);
                    }
                }
                StreamClause::Cache(paths) => {
                    for path in paths {
                        self.check_cached(piece, path);
                    }
                }
                _ => {}
            }
        }
    }

    /// See the conformance cases front-end-edges/shipped-glob and front-end-edges/shipped-folder.
    fn check_shipped(&mut self, piece: &Piece<'db>, path: &ast::Quoted) {
        if path.value.contains('*') && ast::placeholder_in(&path.value).is_none() {
            let message = "SHIP takes no glob, so it looks for a file with `*` in its name";
            return self.refuse(piece, &Diagnostic::error(Code::BadPath, path.range, message).pig_error(1200));
        }
        self.require_plain_file(piece, path, "SHIP");
    }

    /// The path is a URI, whose fragment names the link that the command sees.
    /// See the conformance case front-end-edges/cached-file-with-a-blank.
    fn check_cached(&mut self, piece: &Piece<'db>, uri: &ast::Quoted) {
        if ast::placeholder_in(&uri.value).is_some() {
            return;
        }
        if let Some(refused) = uri.value.chars().find(|character| " \"<>^`{|}".contains(*character)) {
            let message = format!("CACHE takes a URI, which cannot hold `{refused}`");
            return self.refuse(piece, &Diagnostic::error(Code::BadPath, uri.range, message).pig_error(1200));
        }
        let path = uri.value.split(['#', '?']).next().unwrap_or_default();
        self.require_plain_file(piece, &ast::Quoted { value: path.to_owned(), ..uri.clone() }, "CACHE");
    }

    /// Without `--strict`, the file may be where the script really runs.
    fn require_plain_file(&mut self, piece: &Piece<'db>, path: &ast::Quoted, keyword: &str) {
        if !self.is_strict() || ast::placeholder_in(&path.value).is_some() {
            return;
        }
        match self.ask(Need::Presence { path: path.value.clone(), folder: self.folder.clone() }) {
            Some(Answer::Absent) => self.missing_file(piece, path, keyword),
            Some(Answer::Folder) => {
                let message = format!("{keyword} takes files, but `{}` is a folder", path.value);
                self.refuse(piece, &Diagnostic::error(Code::BadPath, path.range, message).pig_error(1200));
            }
            _ => {}
        }
    }
}
