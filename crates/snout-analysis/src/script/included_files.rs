//! Finds and walks the files that a script names: its imports, the scripts that it runs, and their parameter files.

use std::sync::Arc;

use snout_data::{Behaviour, Unseen};
use snout_plan::Action;
use snout_syntax::{Code, Diagnostic, Dialect, FileId, MappedText, Parameters, Span, ast};

use super::{Piece, Walker};
use crate::infer::Reach;
use crate::{Answer, FileRole, Need};

impl<'db> Walker<'db> {
    /// Pig skips a repeated IMPORT by the text of its path. See the conformance case macros/import-twice.
    pub(super) fn import(&mut self, piece: &Piece<'db>, path: &ast::Quoted) {
        if self.imported.insert((self.namespace, path.value.clone())) {
            self.follow(FileRole::Import, &path.value, piece.span_of(path.range), Dialect::PigLatin);
        }
    }

    /// Walks the script of a `run`, `exec` or `-script`, with the parameters that it is given.
    pub(super) fn run_script(&mut self, piece: &Piece<'db>, script: &ast::ScriptCall) {
        let Some(path) = &script.path else { return };
        let has_own_scope = self.out.release().has(Behaviour::ScriptsHaveOwnParameters);
        if has_own_scope {
            self.parameters.push_scope();
        }
        for file in &script.parameter_files {
            self.read_parameter_file(&file.text, piece.span_of(file.range));
        }
        for parameter in &script.parameters {
            self.assign(&piece.source.slice(parameter.range + piece.range.start()), Parameters::assign_flag);
        }
        self.follow(FileRole::Script, &path.text, piece.span_of(path.range), Dialect::Grunt);
        if has_own_scope {
            self.parameters.pop_scope();
        }
    }

    /// The text of a file that the script names. A file that cannot be had is reported, or noted as unseen.
    pub(super) fn fetch(&mut self, role: FileRole, path: &str, at: Span) -> Option<MappedText> {
        if ast::placeholder_in(path).is_some() {
            return None;
        }
        let naming_file = self.reading.last().unwrap_or(&FileId::SCRIPT);
        let from = self.out.files[naming_file.0 as usize].path.clone();
        let search_path = self.out.environment.property("pig.import.search.path", self.now()).map(str::to_owned);
        let what = match role {
            FileRole::Import => "the file to import",
            FileRole::Script => "the script",
            FileRole::Parameters => "the parameter file",
        };
        // Only the user's own flags name a file that must be on this machine.
        let is_required = self.is_strict() || self.reading.is_empty();
        let mut answer =
            self.ask(Need::File { role, path: path.to_owned(), from, folder: self.folder.clone(), search_path });
        if role == FileRole::Import && answer == Some(&Answer::Absent) {
            answer = self.find_in_jars(path, at);
        }
        let message = match answer {
            Some(Answer::File(file)) => return Some(self.add_file(file.clone())),
            Some(Answer::Failed(cause)) => Some(format!("{what}, `{path}`, cannot be read: {cause}")),
            Some(Answer::Absent) if is_required => Some(format!("{what}, `{path}`, does not exist")),
            _ => None,
        };
        if let Some(message) = message {
            if is_required {
                let pig_error = if role == FileRole::Import { 101 } else { 2997 };
                let error = Diagnostic::error(Code::MissingFile, at, message).pig_error(pig_error);
                self.report(error, None, Reach::Script);
                return None;
            }
            self.report(Diagnostic::warning(Code::MissingFile, at, message), None, Reach::Nothing);
        }
        self.note_unseen(&Arc::new(Unseen::File(path.into())), at);
        None
    }

    /// Where there is no such file, IMPORT looks on the class path and in the jars that are registered so far.
    /// See the conformance case contracts/macro-file-inside-a-registered-jar.
    fn find_in_jars(&mut self, name: &str, at: Span) -> Option<&'db Answer> {
        let is_explicit_path = ["/", "./", "../"].iter().any(|start| name.starts_with(start));
        if is_explicit_path || self.out.environment.settings.only_finds_files {
            return Some(&Answer::Absent);
        }
        self.read_class_path(at);
        let user_code = &self.out.environment.user_code;
        if self.asking.unanswered.iter().any(|need| matches!(need, Need::ClassPath | Need::Jars { .. })) {
            return None;
        }
        let jars: Vec<_> = user_code.jars(self.now().statement).cloned().collect();
        if jars.is_empty() { Some(&Answer::Absent) } else { self.ask(Need::Resource { name: name.to_owned(), jars }) }
    }

    /// Walks a file that the current statement names. If it cannot be seen, it may have defined anything.
    fn follow(&mut self, role: FileRole, path: &str, at: Span, dialect: Dialect) {
        let Some(file) = self.fetch_within_limits(role, path, at) else {
            let cause = self.out.environment.placeholder(path).unwrap_or(Arc::new(Unseen::File(path.into())));
            return self.note_unseen_definitions(cause);
        };
        if role == FileRole::Script && self.reading.contains(&file.file()) {
            let message = format!("`{path}` is running already, so this would never end");
            self.report(Diagnostic::warning(Code::EndlessRun, at, message), None, Reach::Nothing);
            let index = self.reported[&(Code::EndlessRun, at, None)];
            return self.step(Action::Fail(index), at);
        }
        self.read(&file, dialect);
    }

    fn fetch_within_limits(&mut self, role: FileRole, path: &str, at: Span) -> Option<MappedText> {
        let depth = self.reading.len();
        let file = self.fetch(role, path, at)?;
        let is_named_by_another_file = depth >= 2;
        if is_named_by_another_file && !self.may_read_nested(at) {
            return None;
        }
        self.may_nest(depth, file.as_str().len(), at, None).then_some(file)
    }
}
