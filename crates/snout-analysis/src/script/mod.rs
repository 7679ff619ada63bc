//! The walk over a whole script: it reads files, expands macros, and joins the checked statements into a plan.

mod ancestry;
mod asking;
mod blame;
mod command_files;
mod commands;
mod encoding;
mod generated_names;
mod growth;
mod included_files;
mod lacking;
mod linking;
mod macros;
mod masking;
mod provenance;
mod reading;
mod registering;
mod replacing;
mod reporting;
mod rewording;
mod short_names;
mod strategies;
mod user_classes;
mod zones;

use std::path::Path;
use std::sync::Arc;

use ancestry::Ancestry;
use asking::Asking;
use blame::OwnMistakes;
use growth::Growth;
pub(crate) use masking::own_alias;
use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::{Name, Release, Unseen};
use snout_plan::NodeId;
use snout_syntax::{Code, Diagnostic, Dialect, FileId, MappedText, Parameters, Span, TextRange, ast};

use crate::environment::{Definition, Moment, Namespace};
use crate::infer::{Reach, written_options};
use crate::statement::{Statement, StatementText, parse};
use crate::{Analysis, Answer, Answers, CallSite, Macro, Need, Placed, Script, Settings, SourceFile};

pub(crate) fn walk(db: &dyn salsa::Database, script: Script) -> Analysis {
    walk_on(db, script, script.settings(db).release)
}

pub(crate) fn walk_on(db: &dyn salsa::Database, script: Script, release: Release) -> Analysis {
    let mut walker = Walker::new(db, script.answers(db), Settings { release, ..script.settings(db).clone() });
    let file = walker.add_file(SourceFile { path: script.path(db).clone(), text: script.text(db).clone() });
    walker.read_settings();
    walker.register_at_start();
    walker.read_start_up_file();
    for earlier in &script.settings(db).earlier {
        let earlier = walker.add_file(earlier.clone());
        walker.read(&earlier, Dialect::Grunt);
        walker.settle_stored_names();
    }
    walker.read_addition(&script.settings(db).replaced.before);
    walker.out.substituted = Some(walker.read(&file, Dialect::Grunt));
    walker.read_addition(&script.settings(db).replaced.after);
    walker.settle_stored_names();
    walker.check_uncalled_macros();
    walker.out.relations = walker.out.aliases_before(usize::MAX);
    Analysis { needs: walker.asking.needs, unanswered: walker.asking.unanswered, ..walker.out }
}

struct Walker<'db> {
    db: &'db dyn salsa::Database,
    asking: Asking<'db>,
    out: Analysis,
    parameters: Parameters,
    namespace: usize,
    /// Where `cd` has moved to.
    folder: Option<Arc<Path>>,
    /// The walk is in a macro that nothing calls, where Pig would find no fault.
    is_speculative: bool,
    /// The walk only looks for the mistakes that one macro has whatever its arguments are.
    walks_body_alone: bool,
    /// What such walks have found, by where each macro's name is defined.
    own_mistakes: FxHashMap<Span, OwnMistakes>,
    has_quit: bool,
    /// The files that are being read, outermost first.
    reading: Vec<FileId>,
    /// The paths that each namespace has imported, as they are written.
    imported: FxHashSet<(usize, String)>,
    /// The macros of the files that are being read, whether or not the walk has reached them.
    upcoming_macros: FxHashMap<(usize, Name), Arc<Macro>>,
    /// How often each macro of each namespace has been called.
    macro_calls: FxHashMap<(usize, Name), usize>,
    /// How much text macros and files have added.
    expanded_bytes: usize,
    growth: Growth,
    /// The reserved words that a DEFINE has tried to give a meaning.
    reserved_names: FxHashSet<Name>,
    /// The STOREs since the last barrier.
    pending_stores: Vec<NodeId>,
    file_ids: FxHashMap<SourceFile, FileId>,
    ancestry: Ancestry,
    /// The causes in [`Analysis::unseen`].
    noted_causes: FxHashSet<Arc<Unseen>>,
    /// A macro's body or an imported file may be walked many times, and each mistake in it is reported once.
    /// The values are indexes into [`Analysis::diagnostics`].
    reported: FxHashMap<(Code, Span, Option<Span>), usize>,
    /// The diagnostics that have a note about the file's encoding.
    explained_by_encoding: FxHashSet<usize>,
}

/// A statement that has been cut from its text and parsed.
#[derive(Clone)]
struct Piece<'db> {
    source: Arc<MappedText>,
    range: TextRange,
    text: StatementText<'db>,
    statement: &'db Arc<Statement>,
    /// The mistakes that were found while it was cut out. If one is an error, those of the parser are not reported.
    cut_diagnostics: Vec<Diagnostic>,
    call: Option<Arc<CallSite>>,
}

impl Piece<'_> {
    fn span(&self) -> Span {
        self.source.span(self.range)
    }

    fn span_of(&self, range: TextRange) -> Span {
        self.source.span(range + self.range.start())
    }

    fn was_miscut(&self) -> bool {
        self.cut_diagnostics.iter().any(Diagnostic::is_error)
    }

    fn locate(&self, diagnostic: &Diagnostic<TextRange>) -> Diagnostic {
        self.with_bag_fixes(diagnostic, self.source.locate(diagnostic, self.range.start()))
    }
}

impl<'db> Walker<'db> {
    fn new(db: &'db dyn salsa::Database, answers: &'db Answers, settings: Settings) -> Walker<'db> {
        let mut walker = Walker {
            db,
            asking: Asking::new(answers),
            out: Analysis::default(),
            parameters: Parameters::new(settings.release),
            namespace: 0,
            folder: None,
            is_speculative: false,
            walks_body_alone: false,
            own_mistakes: FxHashMap::default(),
            has_quit: false,
            reading: Vec::new(),
            imported: FxHashSet::default(),
            upcoming_macros: FxHashMap::default(),
            macro_calls: FxHashMap::default(),
            expanded_bytes: 0,
            growth: Growth::default(),
            reserved_names: FxHashSet::default(),
            pending_stores: Vec::new(),
            file_ids: FxHashMap::default(),
            ancestry: Ancestry::default(),
            noted_causes: FxHashSet::default(),
            reported: FxHashMap::default(),
            explained_by_encoding: FxHashSet::default(),
        };
        walker.out.environment.settings = settings;
        walker.out.environment.namespaces.push(Namespace::default());
        walker
    }

    fn piece(
        &self,
        source: Arc<MappedText>,
        range: TextRange,
        dialect: Dialect,
        call: Option<Arc<CallSite>>,
    ) -> Piece<'db> {
        let text = StatementText::new(self.db, &source.as_str()[range], dialect);
        Piece { statement: parse(self.db, text), text, source, range, cut_diagnostics: Vec::new(), call }
    }

    /// The point before the current statement.
    fn now(&self) -> Moment {
        Moment { namespace: self.namespace, statement: self.out.statements.len().saturating_sub(1) }
    }

    fn namespace(&mut self) -> &mut Namespace {
        &mut self.out.environment.namespaces[self.namespace]
    }

    fn is_strict(&self) -> bool {
        self.out.environment.settings.strict
    }

    fn ask(&mut self, need: Need) -> Option<&'db Answer> {
        self.asking.ask(need, self.is_speculative)
    }

    /// Records that something unseen may have defined any alias, function or macro that later statements use.
    fn note_unseen_definitions(&mut self, cause: Arc<Unseen>) {
        let statement = self.now().statement;
        self.namespace().open.get_or_insert((statement, cause));
    }

    /// Walks in a namespace of its own.
    fn in_own_namespace(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.namespace, self.out.environment.namespaces.len());
        self.out.environment.namespaces.push(Namespace::default());
        walk(self);
        self.namespace = outer;
    }

    /// Makes a piece the current statement, and reports its syntax errors.
    fn place(&mut self, piece: &Piece<'db>) {
        self.out.statements.push(Placed {
            source: piece.source.clone(),
            range: piece.range,
            statement: piece.statement.clone(),
            checked: None,
            call: piece.call.clone(),
            is_speculative: self.is_speculative,
            slots: Default::default(),
            namespace: self.namespace,
            folder: self.folder.clone(),
        });
        let parsing = if piece.was_miscut() { Vec::new() } else { self.syntax_errors(piece) };
        for diagnostic in piece.cut_diagnostics.iter().cloned().chain(parsing) {
            self.report(diagnostic, piece.call.as_ref(), Reach::Script);
        }
    }

    fn statement(&mut self, piece: &Piece<'db>) {
        self.db.unwind_if_revision_cancelled();
        let replacement = self.replacement(piece);
        let piece = replacement.as_ref().unwrap_or(piece);
        self.place(piece);
        self.check_newer_syntax(piece);
        match &piece.statement.syntax {
            ast::Statement::Empty => {}
            ast::Statement::Operator { .. } | ast::Statement::Realias { .. } | ast::Statement::Split(_) => {
                self.link(piece)
            }
            ast::Statement::Define { name, definition } => self.define(piece, name, definition),
            ast::Statement::Macro(definition) => self.define_macro(piece, definition),
            ast::Statement::MacroCall(call) => self.call_macro(piece, call),
            ast::Statement::Import(path) => self.import(piece, path),
            ast::Statement::Register(register) => self.register(piece, register),
            ast::Statement::Command(command) => {
                self.check_default_zone(piece, command);
                self.command(piece, command)
            }
            ast::Statement::Unreadable(unreadable) => self.unreadable(piece, unreadable),
        }
    }

    fn define(&mut self, piece: &Piece<'db>, name: &ast::Name, definition: &ast::Definition) {
        let now = self.now();
        let definition = match definition {
            ast::Definition::Function(function) => {
                // Pig looks for the class only where it is used, but the editor describes it here too.
                // See the conformance case udf-java/define-of-a-missing-class-that-is-never-called.
                self.fetch_class(piece, &self.out.environment.class(&function.name.text, now));
                Definition::Function { class: function.name.text.clone(), options: written_options(function).collect() }
            }
            ast::Definition::Command(command) => self.define_command(piece, command),
        };
        if let Some(cause) = self.out.environment.placeholder(&name.text) {
            self.note_unseen_definitions(cause);
        }
        self.out.environment.definitions.set(name.text.clone(), now.statement, definition);
    }

    /// Defines the names that a statement which does not parse seems to define, so that their uses are not reported.
    fn unreadable(&mut self, piece: &Piece<'db>, unreadable: &ast::Unreadable) {
        self.fetch_called_classes(piece);
        let is_reported = piece.was_miscut() || piece.statement.diagnostics.iter().any(Diagnostic::is_error);
        let cause = match self.out.environment.placeholder(piece.text.text(self.db)) {
            Some(placeholder) if !is_reported => placeholder,
            _ => Arc::new(Unseen::Mistake),
        };
        for alias in &unreadable.aliases {
            self.bind_stand_in(alias.text.clone(), cause.clone(), piece.call.is_none());
        }
        if let Some(name) = &unreadable.defined {
            let now = self.now().statement;
            self.out.environment.definitions.set(name.text.clone(), now, Definition::Unreadable(cause.clone()));
        }
        if unreadable.anything {
            self.note_unseen_definitions(cause);
        }
    }
}

fn text_of(name: &Option<ast::Name>) -> Option<Name> {
    Some(name.as_ref()?.text.clone())
}
