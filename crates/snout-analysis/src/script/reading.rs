//! Reads parameters, substitutes them in a text, and cuts the text into statements.

use std::path::Path;
use std::sync::Arc;

use snout_data::Unseen;
use snout_functions::properties::DEFAULT_STATEMENTS;
use snout_syntax::skim::may_lead_to_files;
use snout_syntax::{
    Code, Commands, Diagnostic, Dialect, FileId, MappedText, Parameters, Span, Substituted, TextRange, TextSize, cut,
    substitute, undecoded_in_parameters, undecoded_in_script,
};

use super::{Piece, Walker};
use crate::infer::Reach;
use crate::{Answer, CallSite, FileRole, Need, ParameterSource, SourceFile};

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

    /// The statements that Pig puts before every script, usually from `~/.pigbootup`. The file need not exist.
    /// See the conformance case contracts/default-statements-file.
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

    pub(super) fn read_parameter_file(&mut self, path: &str, at: Span) {
        if let Some(text) = self.fetch(FileRole::Parameters, path, at) {
            self.assign(&text, Parameters::assign);
            self.check_encoding(&text, undecoded_in_parameters);
        }
    }

    pub(super) fn assign(
        &mut self,
        text: &MappedText,
        read: fn(&mut Parameters, &MappedText, &mut Commands<'_>) -> Vec<Diagnostic>,
    ) {
        for diagnostic in self.with_commands(|parameters, commands| read(parameters, text, commands)) {
            self.report(diagnostic, None, Reach::Script);
        }
    }

    /// Calls `work` with the parameters, and with a function that gives the output of a backtick command.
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
            if self.is_speculative || self.noted_causes.contains(&cause) {
                continue;
            }
            self.note_unseen(&cause, at);
            let supplied = &self.out.environment.settings.launcher_placeholders;
            let is_supplied = matches!(&*cause, Unseen::Parameter(name) if supplied.contains(name));
            if self.is_strict()
                && !is_supplied
                && let Some(diagnostic) = unset_diagnostic(&cause, at)
            {
                self.report(diagnostic, call, Reach::Script);
            }
        }
        Arc::new(text)
    }

    /// Cuts a text into statements and parses them.
    pub(super) fn pieces(
        &mut self,
        source: &Arc<MappedText>,
        dialect: Dialect,
        call: Option<&Arc<CallSite>>,
    ) -> Vec<Piece<'db>> {
        let mut cut = cut(source.as_str(), dialect);
        if self.out.environment.settings.only_finds_files {
            cut.statements.retain(|range| may_lead_to_files(&source.as_str()[*range]));
        }
        let mut pieces: Vec<Piece<'db>> =
            cut.statements.iter().map(|range| self.piece(source.clone(), *range, dialect, call.cloned())).collect();
        for diagnostic in &cut.diagnostics {
            let located = source.locate(diagnostic, TextSize::default());
            let before = pieces.partition_point(|piece| piece.range.start() <= diagnostic.at.start());
            match pieces[..before].last_mut() {
                Some(piece) if diagnostic.at.start() <= piece.range.end() => piece.cut_diagnostics.push(located),
                _ => self.report(located, call, Reach::Script),
            }
        }
        pieces
    }

    /// Walks a file, and gives its text after substitution.
    pub(super) fn read(&mut self, file: &MappedText, dialect: Dialect) -> Arc<MappedText> {
        self.reading.push(file.file());
        let source = self.substitute(file, None);
        let pieces = self.pieces(&source, dialect, None);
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
}

/// The error that Pig gives for a placeholder, if nothing fills it in before Pig reads the script.
fn unset_diagnostic(cause: &Unseen, at: Span) -> Option<Diagnostic> {
    match cause {
        Unseen::Parameter(name) => {
            let message = format!("the parameter `{name}` has no value");
            let note = format!("pass it with `-p {name}=…`, or give it a `%default`");
            Some(Diagnostic::error(Code::UnsetParameter, at, message).note(note).pig_error(2997))
        }
        Unseen::Template => {
            let message = "this template must be filled in before Pig reads the script";
            Some(Diagnostic::error(Code::UnsetParameter, at, message).pig_error(1200))
        }
        _ => None,
    }
}
