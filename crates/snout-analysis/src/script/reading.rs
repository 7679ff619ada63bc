//! Reads parameters and files: the script, its imports, and the scripts that it runs.

use std::path::Path;
use std::sync::Arc;

use snout_data::Unseen;
use snout_functions::properties::DEFAULT_STATEMENTS;
use snout_plan::Action;
use snout_syntax::{
    Code, Commands, Diagnostic, Dialect, FileId, MappedText, Parameters, Span, Substituted, TextRange, TextSize, ast,
    cut, substitute, undecoded_in_parameters, undecoded_in_script,
};

use super::growth::EXPANSION_OVERHEAD;
use super::{Piece, Walker};
use crate::infer::Reach;
use crate::{Answer, CallSite, FileRole, Need, ParameterSource, SourceFile, limits};

const COMMAND_LINE: &str = "<command line>";

impl<'db> Walker<'db> {
    pub(super) fn add_file(&mut self, file: SourceFile) -> MappedText {
        let text = file.text.clone();
        let id = *self.file_ids.entry(file).or_insert_with_key(|file| {
            self.out.files.push(file.clone());
            self.out.line_indexes.push(Default::default());
            FileId(self.out.files.len() as u32 - 1)
        });
        MappedText::of_file(id, text)
    }

    fn add_argument(&mut self, text: String) -> MappedText {
        self.add_file(SourceFile { path: Path::new(COMMAND_LINE).into(), text: text.into() })
    }

    pub(super) fn read_settings(&mut self) {
        if self.is_strict() {
            self.parameters.be_strict();
        }
        for source in self.out.environment.settings.parameters.clone() {
            match source {
                ParameterSource::Value(name, value) => self.parameters.bind(&name, &value),
                ParameterSource::Flag(assignment) => {
                    let text = self.add_argument(assignment);
                    self.assign(&text, Parameters::assign_flag);
                }
                ParameterSource::File(path) => {
                    let argument = self.add_argument(path.clone());
                    self.read_parameter_file(&path, argument.span(TextRange::up_to(TextSize::of(&path))));
                }
            }
        }
    }

    /// The statements that Pig puts before every script, as a rule from `~/.pigbootup`. The file need not exist.
    pub(super) fn read_start_up_file(&mut self) {
        let Some(path) = self.out.environment.settings.properties.get(DEFAULT_STATEMENTS).cloned() else { return };
        let from = self.out.files[0].path.clone();
        let need = Need::File { role: FileRole::Script, path, from, folder: None, search_path: None };
        if let Some(Answer::File(file)) = self.ask(need) {
            let text = self.add_file(file.clone());
            self.out.start_up_file = Some(text.file());
            self.read(&text, Dialect::Grunt);
        }
    }

    fn read_parameter_file(&mut self, path: &str, at: Span) {
        if let Some(text) = self.fetch(FileRole::Parameters, path, at) {
            self.assign(&text, Parameters::assign);
            self.check_encoding(&text, undecoded_in_parameters);
        }
    }

    fn assign(
        &mut self,
        text: &MappedText,
        read: fn(&mut Parameters, &MappedText, &mut Commands<'_>) -> Vec<Diagnostic>,
    ) {
        for diagnostic in self.with_commands(|parameters, commands| read(parameters, text, commands)) {
            self.report(diagnostic, None, Reach::Script);
        }
    }

    /// Lends the parameters, with the outputs of the backtick commands that have been run.
    fn with_commands<T>(&mut self, work: impl FnOnce(&mut Parameters, &mut Commands<'_>) -> T) -> T {
        let mut parameters = std::mem::take(&mut self.parameters);
        let mut commands = |line: &str| match self.ask(Need::Command(line.to_owned())) {
            Some(Answer::Output(output)) => Some(Ok(output.clone())),
            Some(Answer::Failed(cause)) => Some(Err(cause.clone())),
            _ => None,
        };
        let result = work(&mut parameters, &mut commands);
        self.parameters = parameters;
        result
    }

    pub(super) fn substitute(&mut self, text: &MappedText, call: Option<&Arc<CallSite>>) -> Arc<MappedText> {
        let Substituted { text, unset, uses, declarations, diagnostics } =
            self.with_commands(|parameters, commands| substitute(text, parameters, commands));
        for diagnostic in diagnostics {
            self.report(diagnostic, call, Reach::Script);
        }
        self.out.parameter_uses.extend(uses);
        self.out.declarations.extend(declarations);
        for (name, cause, at) in unset {
            let cause = Arc::new(cause);
            if !matches!(*cause, Unseen::Parameter(_)) {
                self.out.environment.placeholders.insert(name, cause.clone());
            }
            if self.is_speculative || self.seen_hidden.contains(&cause) {
                continue;
            }
            self.note_hidden(&cause, at);
            if let Some(diagnostic) = unset_diagnostic(&cause, at).filter(|_| self.is_strict()) {
                self.report(diagnostic, call, Reach::Script);
            }
        }
        Arc::new(text)
    }

    pub(super) fn pieces(
        &mut self,
        source: &Arc<MappedText>,
        reader: Dialect,
        call: Option<&Arc<CallSite>>,
    ) -> Vec<Piece<'db>> {
        let mut cut = cut(source.as_str(), reader);
        if self.out.environment.settings.only_finds_files {
            cut.statements.retain(|range| may_lead_to_files(&source.as_str()[*range]));
        }
        let mut pieces: Vec<Piece<'db>> =
            cut.statements.iter().map(|range| self.piece(source.clone(), *range, reader, call.cloned())).collect();
        for diagnostic in &cut.diagnostics {
            let located = source.locate(diagnostic, TextSize::default());
            let before = pieces.partition_point(|piece| piece.range.start() <= diagnostic.at.start());
            match pieces[..before].last_mut().filter(|piece| diagnostic.at.start() <= piece.range.end()) {
                Some(piece) => piece.cut_diagnostics.push(located),
                None => self.report(located, call, Reach::Script),
            }
        }
        pieces
    }

    /// Walks a file, and gives its text after substitution.
    pub(super) fn read(&mut self, file: &MappedText, reader: Dialect) -> Arc<MappedText> {
        self.reading.push(file.file());
        let source = self.substitute(file, None);
        let pieces = self.pieces(&source, reader, None);
        self.announce_macros(&pieces);
        self.out.statements.reserve(pieces.len());
        self.out.nodes.reserve(pieces.len());
        self.namespace().aliases.reserve(pieces.len());
        for piece in &pieces {
            if self.has_quit {
                break;
            }
            self.statement(piece);
        }
        self.check_encoding(file, undecoded_in_script);
        self.has_quit = false;
        self.reading.pop();
        source
    }

    /// The text of a file that the script names. Where there is none, it is noted as hidden, or reported.
    fn fetch(&mut self, role: FileRole, path: &str, at: Span) -> Option<MappedText> {
        if ast::placeholder_in(path).is_some() {
            return None;
        }
        let from = self.out.files[self.reading.last().map_or(0, |file| file.0 as usize)].path.clone();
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
        match message {
            Some(message) if is_required => {
                let pig_error = if role == FileRole::Import { 101 } else { 2997 };
                self.report(
                    Diagnostic::error(Code::MissingFile, at, message).pig_error(pig_error),
                    None,
                    Reach::Script,
                );
            }
            _ => {
                message.into_iter().for_each(|message| {
                    self.report(Diagnostic::warning(Code::MissingFile, at, message), None, Reach::Nothing)
                });
                self.note_hidden(&Arc::new(Unseen::File(path.into())), at);
            }
        }
        None
    }

    /// Where there is no such file, IMPORT looks on the class path and in the jars that are registered so far.
    fn find_in_jars(&mut self, name: &str, at: Span) -> Option<&'db Answer> {
        let says_where_it_begins = ["/", "./", "../"].iter().any(|start| name.starts_with(start));
        if says_where_it_begins || self.out.environment.settings.only_finds_files {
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

    /// Walks a file that the statement in hand names. If it cannot be seen, it may have defined anything.
    fn follow(&mut self, role: FileRole, path: &str, at: Span, reader: Dialect) {
        let depth = self.reading.len();
        let file = self.fetch(role, path, at).filter(|file| {
            (depth < 2 || self.may_read_nested(at)) && self.may_nest(depth, file.as_str().len(), at, None)
        });
        let is_being_read = |file: &MappedText| self.reading.contains(&file.file());
        match file {
            Some(file) if role == FileRole::Script && is_being_read(&file) => {
                let message = format!("`{path}` is running already, so this would never end");
                self.report(Diagnostic::warning(Code::EndlessRun, at, message), None, Reach::Nothing);
                let index = self.reported[&(Code::EndlessRun, at)];
                self.step(Action::Fail(index), at);
            }
            Some(file) => drop(self.read(&file, reader)),
            None => {
                self.open(self.out.environment.placeholder(path).unwrap_or_else(|| Arc::new(Unseen::File(path.into()))))
            }
        }
    }

    /// Whether more text may be taken in at this depth. The first refusal of each kind is reported.
    pub(super) fn may_nest(&mut self, depth: usize, bytes: usize, at: Span, call: Option<&Arc<CallSite>>) -> bool {
        if !self.may_add(bytes + EXPANSION_OVERHEAD, at, call) {
            return false;
        }
        if depth >= limits::NESTING {
            let message = format!("macros and files nest more than {} deep here", limits::NESTING);
            self.report(Diagnostic::error(Code::LimitExceeded, at, message), call, Reach::Script);
        }
        depth < limits::NESTING
    }

    /// Counts text that is about to be read, and reports the first that passes the limit.
    pub(super) fn may_add(&mut self, bytes: usize, at: Span, call: Option<&Arc<CallSite>>) -> bool {
        let was_within = self.has_room();
        self.expanded_bytes = self.expanded_bytes.saturating_add(bytes);
        if was_within && !self.has_room() {
            let message =
                format!("macros and files add more than {} MiB of text to this script", limits::EXPANDED_TEXT >> 20);
            self.report(Diagnostic::error(Code::LimitExceeded, at, message), call, Reach::Script);
        }
        self.has_room()
    }

    pub(super) fn has_room(&self) -> bool {
        self.expanded_bytes <= limits::EXPANDED_TEXT
    }

    pub(super) fn import(&mut self, piece: &Piece<'db>, path: &ast::Quoted) {
        if self.imported.insert((self.namespace, path.value.clone())) {
            self.follow(FileRole::Import, &path.value, piece.span_of(path.range), Dialect::PigLatin);
        }
    }

    /// Walks the script of a `run`, `exec` or `-script`, with the parameters that it is given.
    pub(super) fn run_script(&mut self, piece: &Piece<'db>, script: &ast::ScriptCall) {
        let Some(path) = &script.path else { return };
        self.parameters.push_scope();
        for file in &script.parameter_files {
            self.read_parameter_file(&file.text, piece.span_of(file.range));
        }
        for parameter in &script.parameters {
            self.assign(&piece.source.slice(parameter.range + piece.range.start()), Parameters::assign_flag);
        }
        self.follow(FileRole::Script, &path.text, piece.span_of(path.range), Dialect::Grunt);
        self.parameters.pop_scope();
    }
}

/// Whether a statement may name a file to read, or change where one is looked for.
fn may_lead_to_files(statement: &str) -> bool {
    let first = statement.split(|character: char| !character.is_ascii_alphabetic()).next().unwrap_or_default();
    ["import", "run", "exec", "explain", "illustrate", "set", "cd"].iter().any(|word| word.eq_ignore_ascii_case(first))
}

/// What Pig would say, if nothing else is going to fill the gap.
fn unset_diagnostic(cause: &Unseen, at: Span) -> Option<Diagnostic> {
    match cause {
        Unseen::Parameter(name) => {
            let note = format!("pass it with `-p {name}=…`, or give it a `%default`");
            Some(
                Diagnostic::error(Code::UnsetParameter, at, format!("the parameter `{name}` has no value"))
                    .note(note)
                    .pig_error(2997),
            )
        }
        Unseen::Template => {
            let diagnostic = Diagnostic::error(
                Code::UnsetParameter,
                at,
                "this template must be filled in before Pig reads the script",
            );
            Some(diagnostic.pig_error(1200))
        }
        _ => None,
    }
}
