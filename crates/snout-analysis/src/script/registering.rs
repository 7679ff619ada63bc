//! REGISTER, and what is wrong with the files that it names.

use snout_plan::{Action, Registration};
use snout_signatures::{Language, ScriptFile};
use snout_syntax::{Code, Diagnostic, Span, TextRange, ast};

use super::{Piece, Walker, text_of};
use crate::environment::{Contents, Registered};
use crate::infer::Reach;
use crate::{Answer, Computed, Jar, JarContents, Need, Question, SourceFile};

impl<'db> Walker<'db> {
    /// The jars that are there before the first statement.
    pub(super) fn register_at_start(&mut self) {
        let settings = &self.out.environment.settings;
        let additional = settings.additional_jars();
        if settings.has_class_path {
            self.read_class_path(Span::default());
        }
        for registration in additional {
            let contents = match self.ask(Need::Jars { path: registration.path.clone(), folder: None }) {
                Some(Answer::Jars(jars)) => {
                    self.report_jars(jars, Span::default());
                    Contents::Jars(jars.clone())
                }
                _ => Contents::Unseen,
            };
            self.out.environment.user_code.register(Registered { from: 0, registration, contents });
        }
    }

    pub(super) fn read_class_path(&mut self, at: Span) {
        if self.out.environment.user_code.class_path.is_none()
            && let Some(Answer::Jars(jars)) = self.ask(Need::ClassPath)
        {
            self.report_jars(jars, at);
            self.out.environment.user_code.class_path = Some(jars.clone());
        }
    }

    pub(super) fn register(&mut self, piece: &Piece<'db>, register: &ast::Register) {
        let registration = Registration {
            path: register.path.value.clone(),
            language: text_of(&register.language),
            namespace: text_of(&register.namespace),
        };
        let contents = self.contents(piece, register, &registration);
        let may_fail = matches!(&contents, Contents::Script(file, _) if file.may_fail);
        let from = self.now().statement + 1;
        let registered = Registered { from, registration: registration.clone(), contents };
        self.out.environment.user_code.register(registered);
        if may_fail {
            self.try_loading(piece, &register.path, from);
        }
        self.step(Action::Register(registration), piece.span());
    }

    fn contents(&mut self, piece: &Piece<'db>, register: &ast::Register, registration: &Registration) -> Contents {
        let Registration { path, language, namespace } = registration;
        let words = [Some(path.as_str()), language.as_deref(), namespace.as_deref()];
        if words.into_iter().flatten().any(|word| ast::placeholder_in(word).is_some()) {
            return Contents::Unseen;
        }
        let (at, folder) = (register.path.range, self.folder.clone());
        let need = match &register.language {
            None => Need::Jars { path: path.clone(), folder },
            Some(language) if self.refuse_language(piece, register, language) => return Contents::Refused,
            Some(language) => Need::Functions { path: path.clone(), language: Language::named(&language.text), folder },
        };
        match self.ask(need) {
            Some(Answer::Jars(jars)) => {
                self.report_jars(jars, piece.span_of(at));
                Contents::Jars(jars.clone())
            }
            Some(Answer::Functions { file, .. }) if self.refuse_script(piece, register, file) => Contents::Refused,
            Some(Answer::Functions { file, stamp, .. }) => Contents::Script(file.clone(), *stamp),
            Some(Answer::Absent) if self.is_strict() && !registration.is_piggybank() => {
                self.missing_file(piece, &register.path, "REGISTER");
                Contents::Refused
            }
            Some(Answer::Failed(cause)) => {
                self.refuse(
                    piece,
                    &Diagnostic::warning(Code::UnreadableCode, at, format!("cannot read `{path}`: {cause}")),
                );
                Contents::Unseen
            }
            _ => Contents::Unseen,
        }
    }

    /// Returns whether Pig refuses what follows USING, and reports it if so.
    /// See the conformance cases udf-signatures/jar-with-a-language and udf-signatures/language-called-python.
    fn refuse_language(&mut self, piece: &Piece<'db>, register: &ast::Register, language: &ast::Name) -> bool {
        let name = language.text.as_str();
        let diagnostic = if register.path.value.ends_with("jar") {
            Diagnostic::error(Code::BadRegister, language.range, "a jar is registered without USING and AS")
        } else if Language::named(name) == Language::Other && name != "groovy" && !name.contains('.') {
            let meant = match name.to_ascii_lowercase().as_str() {
                "python" | "jython" => Some("jython"),
                "ruby" | "jruby" => Some("jruby"),
                "js" | "javascript" => Some("javascript"),
                _ => None,
            };
            let diagnostic =
                Diagnostic::error(Code::BadRegister, language.range, format!("Pig has no language `{name}`"))
                    .note("it has jython, streaming_python, javascript, jruby and groovy");
            match meant {
                Some(meant) => diagnostic.fix(format!("write `{meant}`"), language.range, meant),
                None => diagnostic,
            }
        } else {
            return false;
        };
        self.refuse(piece, &diagnostic);
        true
    }

    fn report_jars(&mut self, jars: &[Jar], at: Span) {
        let mut problems = Vec::new();
        for jar in jars {
            if let JarContents::Corrupt(cause) | JarContents::Unread(cause) = &jar.contents {
                problems.push(format!("`{}` {cause}", jar.path.file_name().unwrap_or_default().display()));
            }
        }
        let Some((first, others)) = problems.split_first() else { return };
        let diagnostic = Diagnostic { notes: others.to_vec(), ..Diagnostic::warning(Code::UnreadableCode, at, first) };
        self.report(diagnostic, None, Reach::Nothing);
    }

    /// Shows a file's problems in the file itself, and says whether Pig refuses the REGISTER for one of them.
    fn refuse_script(&mut self, piece: &Piece<'db>, register: &ast::Register, file: &ScriptFile) -> bool {
        let at = register.path.range;
        if file.language == Language::Ruby && register.namespace.is_none() {
            let message = "without AS, Pig does not find a Ruby file's functions by their names";
            self.refuse(piece, &Diagnostic::warning(Code::PigBug, at, message));
        }
        if file.problems.is_empty() {
            return false;
        }
        let text = self.add_file(SourceFile { path: file.source.path.clone(), text: file.source.text.clone() });
        for problem in &file.problems {
            let diagnostic = Diagnostic::warning(problem.code, text.span(problem.at), problem.message.clone())
                .related(piece.span_of(at), "the file is registered here");
            self.report(diagnostic, None, Reach::Nothing);
        }
        let Some(fatal) = file.problems.iter().find(|problem| problem.is_fatal) else { return false };
        let message = format!("Pig cannot register `{}`, which has a malformed schema", register.path.value);
        let diagnostic = Diagnostic::error(fatal.code, piece.span_of(at), message).related(text.span(fatal.at), "here");
        self.report(diagnostic, piece.call.as_ref(), Reach::Script);
        true
    }

    /// Has a host load the file that was registered last, as Pig does at once.
    fn try_loading(&mut self, piece: &Piece<'db>, path: &ast::Quoted, after: usize) {
        let Some(computed) = self.computed(Question::Loading, after) else { return };
        let Some(diagnostic) = computed.complaint(&format!("registering `{}`", path.value), path.range) else { return };
        self.refuse(piece, &diagnostic);
        if let (Computed::Refused(_), Some(last)) = (computed, self.out.environment.user_code.registered.last_mut()) {
            last.contents = Contents::Refused;
        }
    }
}

impl Computed {
    /// What to tell the user where there is no answer. `subject` is a phrase for what was tried.
    pub(crate) fn complaint(&self, subject: &str, at: TextRange) -> Option<Diagnostic<TextRange>> {
        let (mut diagnostic, text) = match self {
            Computed::Refused(refusal) if matches!(refusal.pig_error, Some(1045 | 1046)) => {
                return Some(crate::infer::refused(Code::BadArguments, refusal.clone(), at));
            }
            Computed::Refused(refusal) => {
                let diagnostic = Diagnostic::error(Code::UserCodeFailed, at, format!("{subject} fails"));
                (Diagnostic { pig_error: refusal.pig_error, ..diagnostic }, refusal.message.as_str())
            }
            Computed::Failed(cause) => {
                (Diagnostic::warning(Code::UserCodeUnchecked, at, format!("{subject} could not be checked")), &**cause)
            }
            _ => return None,
        };
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        diagnostic.message = format!("{}: {}", diagnostic.message, lines.next().unwrap_or_default());
        diagnostic.notes.extend(lines.map(str::to_owned));
        Some(diagnostic)
    }
}
