//! Defines and expands macros. A call is replaced by its body's text, with the arguments substituted.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use snout_data::{Name, Unseen};
use snout_syntax::{Code, Diagnostic, Dialect, FileId, MappedText, TextRange, ast};

use super::linking::EXPLAINED_DIAGNOSTICS;
use super::masking::Mask;
use super::{Piece, Walker};
use crate::analysis::call_chain;
use crate::environment::Definition;
use crate::infer::Reach;
use crate::wording::{count, list, nearest};
use crate::{CallSite, Macro};

/// What a call expands to.
pub(super) enum Expanded<'db> {
    Statement(Piece<'db>),
    /// An alias that a call was to define, where the call could not be expanded.
    StandIn(Name, Arc<Unseen>),
}

impl<'db> Walker<'db> {
    /// Notes a file's macros before it is walked, since a body may call one that is defined further down.
    /// See the conformance case validators/macro-body-calls-later-macro-defined-after-call.
    pub(super) fn announce_macros(&mut self, pieces: &[Piece<'db>]) {
        for piece in pieces {
            if let ast::Statement::Macro(definition) = &piece.statement.syntax {
                let key = (self.namespace, definition.name.text.clone());
                self.upcoming_macros.entry(key).or_insert_with(|| Arc::new(macro_of(piece, definition)));
            }
        }
    }

    pub(super) fn define_macro(&mut self, piece: &Piece<'db>, definition: &ast::MacroDefinition) {
        let name = &definition.name;
        if let Some(call) = &piece.call {
            let message = format!("a macro cannot be defined inside the macro `{}`", call.called.name);
            return self.refuse(piece, &Diagnostic::error(Code::BadMacro, name.range, message).pig_error(1200));
        }
        let now = self.now().statement;
        if let Some(first) = self.namespace().macros.before(&name.text, now) {
            let first = first.at;
            let at = piece.span_of(name.range);
            let diagnostic =
                Diagnostic::error(Code::BadMacro, at, format!("the macro `{}` is defined twice", name.text));
            // See the conformance case macros/import-twice-under-different-spellings.
            let diagnostic = if first == at {
                diagnostic.note("its file is imported under two spellings, which Pig takes for two files")
            } else {
                diagnostic.related(first, "the first definition")
            };
            return self.report(diagnostic.pig_error(1200), None, Reach::Script);
        }
        let defined = self.upcoming_macros[&(self.namespace, name.text.clone())].clone();
        self.namespace().macros.set(name.text.clone(), now, defined);
    }

    pub(super) fn call_macro(&mut self, piece: &Piece<'db>, call: &ast::MacroCall) {
        let expansion = self.expand(piece, call);
        self.walk_expansion(expansion);
    }

    fn walk_expansion(&mut self, expansion: Vec<Expanded<'db>>) {
        for expanded in expansion {
            match expanded {
                Expanded::Statement(piece) => self.statement(&piece),
                Expanded::StandIn(alias, cause) => {
                    let is_listed = !alias.starts_with(super::masking::PREFIX);
                    self.bind_stand_in(alias, cause, is_listed);
                }
            }
        }
    }

    fn expand(&mut self, piece: &Piece<'db>, call: &ast::MacroCall) -> Vec<Expanded<'db>> {
        self.db.unwind_if_revision_cancelled();
        let called = match self.callable(piece, call) {
            Ok(called) => called,
            Err(cause) => return stand_ins(call, cause),
        };
        let site = Arc::new(CallSite {
            called: called.clone(),
            at: piece.span_of(call.name.range),
            statement: self.now().statement,
            outer: piece.call.clone(),
        });
        self.parameters.push_scope();
        for (name, value) in
            called.parameters.iter().zip(&call.arguments).chain(called.results.iter().zip(&call.results))
        {
            self.parameters.bind(name, &value.text);
        }
        let body = self.substitute(&called.body, Some(&site));
        self.parameters.pop_scope();
        if self.parameters.is_past_limit() {
            return stand_ins(call, Arc::new(Unseen::Mistake));
        }
        let pieces = self.pieces(&body, Dialect::PigLatin, Some(&site));
        let expansion = self.expand_calls(pieces);

        let calls = self.macro_calls.entry((self.namespace, called.name.clone())).or_default();
        let mask = Mask::new(&called.name, *calls, passed_aliases(call));
        *calls += 1;
        let masked = self.mask(expansion, mask);
        // Past the limit each caller would rename all of it again, for a script that is refused anyway.
        if self.has_room() { masked } else { stand_ins(call, Arc::new(Unseen::Mistake)) }
    }

    fn expand_calls(&mut self, pieces: Vec<Piece<'db>>) -> Vec<Expanded<'db>> {
        let mut expansion = Vec::with_capacity(pieces.len());
        for piece in pieces {
            match &piece.statement.syntax {
                ast::Statement::MacroCall(call) => {
                    self.place(&piece);
                    expansion.extend(self.expand(&piece, call));
                }
                _ => expansion.push(Expanded::Statement(piece)),
            }
        }
        expansion
    }

    /// The macro that a call names, if the call fits it; otherwise why the call's results are unseen.
    fn callable(&mut self, piece: &Piece<'db>, call: &ast::MacroCall) -> Result<Arc<Macro>, Arc<Unseen>> {
        let name = &call.name;
        let Some(called) = self.upcoming_macros.get(&(self.namespace, name.text.clone())).cloned() else {
            return Err(self.unknown_macro(piece, name));
        };
        let outer = piece.call.as_ref();
        if call_chain(outer).any(|site| site.called.name == name.text) {
            let message = format!("the macro `{}` calls itself, which would never end", name.text);
            return Err(self.refuse_call(piece, name, &called, message));
        }
        // An unset parameter may stand for several arguments.
        if call.arguments.len() < called.parameters.len() && !self.is_speculative {
            for argument in &call.arguments {
                if let Some(cause) = self.out.environment.placeholder(&argument.text) {
                    return Err(cause);
                }
            }
        }
        if let Some(message) = wrong_count(call, &called) {
            return Err(self.refuse_call(piece, name, &called, message));
        }
        let at = piece.span_of(name.range);
        let depth = call_chain(outer).count();
        if !self.may_expand(&called, at, outer) || !self.may_nest(depth, called.body.as_str().len(), at, outer) {
            return Err(Arc::new(Unseen::Mistake));
        }
        self.check_order(piece, name, &called);
        Ok(called)
    }

    fn refuse_call(&mut self, piece: &Piece<'db>, name: &ast::Name, called: &Macro, message: String) -> Arc<Unseen> {
        let diagnostic = piece.locate(&Diagnostic::error(Code::BadMacroCall, name.range, message).pig_error(1200));
        self.report(diagnostic.related(called.at, "the macro is defined here"), piece.call.as_ref(), Reach::Script);
        Arc::new(Unseen::Mistake)
    }

    /// `pig -check` reads a script statement by statement, and so misses a macro that a run would find further down.
    fn check_order(&mut self, piece: &Piece<'db>, name: &ast::Name, called: &Macro) {
        let now = self.now().statement;
        let is_in_order = self.namespace().macros.before(&name.text, now).is_some();
        if is_in_order || self.is_speculative || called.at.file != FileId::SCRIPT {
            return;
        }
        let diagnostic = Diagnostic::error(
            Code::UndefinedMacro,
            name.range,
            format!("`{}` is called before it is defined", name.text),
        );
        let diagnostic = piece.locate(&diagnostic.pig_error(1200)).related(called.at, "move this above the call");
        self.report(diagnostic, piece.call.as_ref(), Reach::Nothing);
    }

    fn unknown_macro(&mut self, piece: &Piece<'db>, name: &ast::Name) -> Arc<Unseen> {
        let (environment, now) = (&self.out.environment, self.now());
        let definition = environment.definitions.before(&name.text, now.statement);
        if let Some(Definition::Unreadable(cause)) = definition {
            return cause.clone();
        }
        if let Some(cause) = environment.placeholder(&name.text) {
            return cause;
        }
        if environment.open(now).is_some() || self.is_speculative {
            return Arc::new(Unseen::Macro(name.text.clone()));
        }
        let mut diagnostic =
            Diagnostic::error(Code::UndefinedMacro, name.range, format!("there is no macro named `{}`", name.text));
        if let Some(meant) = self.similar_macro(&name.text) {
            diagnostic = diagnostic.fix(format!("write `{meant}`"), name.range, meant);
        } else if definition.is_some() || snout_functions::function(&name.text).is_some() {
            diagnostic = diagnostic.note("a function works on rows, so it is called inside FOREACH or FILTER");
        } else if is_command_with_alias(&name.text)
            && let ast::Statement::MacroCall(ast::MacroCall { arguments, .. }) = &piece.statement.syntax
            && let [alias] = &arguments[..]
        {
            let meant = format!("{} {};", name.text, alias.text);
            diagnostic = diagnostic.fix(format!("write `{meant}`"), TextRange::up_to(piece.range.len()), meant).safe();
        }
        self.refuse(piece, &diagnostic.pig_error(1200));
        Arc::new(Unseen::Mistake)
    }

    fn similar_macro(&self, name: &str) -> Option<&str> {
        if self.out.diagnostics.len() > EXPLAINED_DIAGNOSTICS {
            return None;
        }
        let known = self.upcoming_macros.keys().filter(|(namespace, _)| *namespace == self.namespace);
        nearest(name, known.map(|(_, name)| name.as_str()))
    }

    /// Checks the bodies of the script's own macros that nothing calls, with their parameters left unset. Pig accepts
    /// mistakes there, so they are warnings. See the conformance case macros/syntax-error-in-an-uncalled-body.
    pub(super) fn check_uncalled_macros(&mut self) {
        if self.parameters.is_past_limit() {
            return;
        }
        let mut uncalled = Vec::new();
        for (name, defined) in self.out.environment.namespaces[0].macros.all_before(usize::MAX) {
            if defined.at.file == FileId::SCRIPT && !self.macro_calls.contains_key(&(0, name.clone())) {
                uncalled.push(defined.clone());
            }
        }
        self.is_speculative = true;
        for defined in uncalled {
            self.in_own_namespace(|walker| walker.check_uncalled_body(&defined));
        }
        self.is_speculative = false;
    }

    /// Walks what a call expands to, with a made-up name for some parameters and the others left unset.
    pub(super) fn call_with_made_up_arguments(&mut self, called: &Arc<Macro>, named: &[&Name]) {
        let site = Arc::new(CallSite { called: called.clone(), at: called.at, statement: 0, outer: None });
        let body = self.body_without_call(called, named);
        let pieces = self.pieces(&body, Dialect::PigLatin, Some(&site));
        let expansion = self.expand_calls(pieces);
        let masked =
            self.mask(expansion, Mask::new(&called.name, 0, named.iter().map(|name| made_up_argument(name)).collect()));
        self.walk_expansion(masked);
    }

    fn body_without_call(&mut self, defined: &Macro, named: &[&Name]) -> Arc<MappedText> {
        self.parameters.push_scope();
        for name in defined.parameters.iter().chain(&defined.results) {
            if named.contains(&name) {
                self.parameters.bind(name, &made_up_argument(name));
            } else {
                self.parameters.bind(name, &ast::placeholder_for(name));
            }
        }
        let body = self.substitute(&defined.body, None);
        self.parameters.pop_scope();
        body
    }

    fn check_uncalled_body(&mut self, uncalled: &Macro) {
        let body = self.body_without_call(uncalled, &[]);
        // A caller may DEFINE functions and macros for the body.
        self.namespace().open = Some((0, Arc::new(Unseen::Macro(uncalled.name.clone()))));
        for piece in self.pieces(&body, Dialect::PigLatin, None) {
            if !matches!(piece.statement.syntax, ast::Statement::Macro(_)) {
                self.statement(&piece);
            }
        }
    }
}

fn macro_of(piece: &Piece<'_>, definition: &ast::MacroDefinition) -> Macro {
    Macro {
        name: definition.name.text.clone(),
        at: piece.span_of(definition.name.range),
        parameters: texts(&definition.parameters),
        results: texts(&definition.results),
        body: piece.source.slice(definition.body + piece.range.start()),
    }
}

fn made_up_argument(parameter: &str) -> Name {
    format!("argument_{parameter}").into()
}

fn texts(names: &[ast::Name]) -> Vec<Name> {
    names.iter().map(|name| name.text.clone()).collect()
}

/// What a call that cannot be expanded stands for.
fn stand_ins<'db>(call: &ast::MacroCall, cause: Arc<Unseen>) -> Vec<Expanded<'db>> {
    call.results.iter().map(|alias| Expanded::StandIn(alias.text.clone(), cause.clone())).collect()
}

/// The caller's names that Pig does not rename in the body. It compares an alias with each argument as written, so an
/// alias that is passed in quotes is renamed. See the conformance case validators/macro-quoted-alias.
fn passed_aliases(call: &ast::MacroCall) -> FxHashSet<Name> {
    let mut passed = FxHashSet::from_iter(texts(&call.results));
    for argument in &call.arguments {
        let is_quoted = argument.text.len() != usize::from(argument.range.len());
        if !is_quoted {
            passed.insert(argument.text.clone());
        }
    }
    passed
}

/// The message for a call that has the wrong number of arguments or results.
fn wrong_count(call: &ast::MacroCall, called: &Macro) -> Option<String> {
    let name = &call.name.text;
    let (passed, assigned) = (call.arguments.len(), call.results.len());
    if passed != called.parameters.len() {
        let mut takes = count(called.parameters.len(), "argument");
        if !called.parameters.is_empty() {
            takes += &format!(" ({})", list(called.parameters.iter(), "and"));
        }
        return Some(format!("`{name}` takes {takes}, but is given {passed}"));
    }
    let may_be_a_list = call.results.iter().any(|result| ast::placeholder_in(&result.text).is_some());
    if assigned != called.results.len() && !may_be_a_list {
        let returns = count(called.results.len(), "relation");
        return Some(format!("`{name}` returns {returns}, but the call assigns {assigned}"));
    }
    None
}

/// Pig reads `DUMP(a);` as a call of a macro named DUMP.
fn is_command_with_alias(name: &str) -> bool {
    ["dump", "describe", "explain", "illustrate"].iter().any(|command| name.eq_ignore_ascii_case(command))
}
