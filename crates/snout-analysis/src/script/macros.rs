//! Defines and expands macros. A call is replaced by its body's text, with the arguments substituted.

use std::sync::Arc;

use snout_data::{Name, Unseen};
use snout_syntax::{Code, Diagnostic, Dialect, FileId, TextRange, ast};

use super::linking::EXPLAINED_DIAGNOSTICS;
use super::masking::Mask;
use super::{Piece, Walker};
use crate::environment::Definition;
use crate::infer::Reach;
use crate::wording::{count, list, nearest};
use crate::{CallSite, Macro};

/// What a call expands to.
pub(super) enum Expanded<'db> {
    Statement(Piece<'db>),
    /// An alias that a call was to define, where the call could not be expanded.
    Unknown(Name, Arc<Unseen>),
}

impl<'db> Walker<'db> {
    /// Notes a file's macros before it is walked, since a body may call one that is defined further down.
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
        if let Some(first) = self.namespace().macros.before(&name.text, now).map(|first| first.at) {
            let at = piece.span_of(name.range);
            let diagnostic =
                Diagnostic::error(Code::BadMacro, at, format!("the macro `{}` is defined twice", name.text));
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
                Expanded::Unknown(alias, cause) => {
                    let is_listed = !alias.starts_with(super::masking::PREFIX);
                    self.bind_unknown(alias, cause, is_listed);
                }
            }
        }
    }

    fn expand(&mut self, piece: &Piece<'db>, call: &ast::MacroCall) -> Vec<Expanded<'db>> {
        self.db.unwind_if_revision_cancelled();
        let unknown = |cause: Arc<Unseen>| {
            call.results.iter().map(|alias| Expanded::Unknown(alias.text.clone(), cause.clone())).collect()
        };
        let called = match self.callable(piece, call) {
            Ok(called) => called,
            Err(cause) => return unknown(cause),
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
            return unknown(Arc::new(Unseen::Mistake));
        }
        let pieces = self.pieces(&body, Dialect::PigLatin, Some(&site));
        let expansion = self.expand_calls(pieces);

        let calls = self.macro_calls.entry((self.namespace, called.name.clone())).or_default();
        // Pig compares an alias with each argument as it is written, so a quoted one protects nothing.
        let unquoted =
            call.arguments.iter().filter(|argument| argument.text.len() == usize::from(argument.range.len()));
        let mask =
            Mask::new(&called.name, *calls, unquoted.chain(&call.results).map(|name| name.text.clone()).collect());
        *calls += 1;
        let masked = self.mask(expansion, mask);
        // Past the limit each caller would rename all of it again, for a script that is refused anyway.
        if self.has_room() { masked } else { unknown(Arc::new(Unseen::Mistake)) }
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

    /// The macro that a call names, if the call fits it; otherwise what hides the call's results.
    fn callable(&mut self, piece: &Piece<'db>, call: &ast::MacroCall) -> Result<Arc<Macro>, Arc<Unseen>> {
        let name = &call.name;
        let Some(called) = self.upcoming_macros.get(&(self.namespace, name.text.clone())).cloned() else {
            return Err(self.unknown_macro(piece, name));
        };
        let callers = || std::iter::successors(piece.call.as_ref(), |site| site.outer.as_ref());
        let (passed, assigned) = (call.arguments.len(), call.results.len());
        let may_be_a_list = |names: &[ast::Name]| names.iter().any(|name| ast::placeholder_in(&name.text).is_some());
        let message = if callers().any(|site| site.called.name == name.text) {
            format!("the macro `{}` calls itself, which would never end", name.text)
        } else if passed != called.parameters.len() {
            if let Some(cause) =
                call.arguments.iter().find_map(|argument| self.out.environment.placeholder(&argument.text))
                && passed < called.parameters.len()
                && !self.is_speculative
            {
                return Err(cause);
            }
            let names = if called.parameters.is_empty() {
                String::new()
            } else {
                format!(" ({})", list(called.parameters.iter(), "and"))
            };
            format!(
                "`{}` takes {}{names}, but is given {passed}",
                name.text,
                count(called.parameters.len(), "argument")
            )
        } else if assigned != called.results.len() && !may_be_a_list(&call.results) {
            format!(
                "`{}` returns {}, but the call assigns {assigned}",
                name.text,
                count(called.results.len(), "relation")
            )
        } else if !self.may_expand(&called, piece.span_of(name.range), piece.call.as_ref()) {
            return Err(Arc::new(Unseen::Mistake));
        } else if self.may_nest(
            callers().count(),
            called.body.as_str().len(),
            piece.span_of(name.range),
            piece.call.as_ref(),
        ) {
            self.check_order(piece, name, &called);
            return Ok(called);
        } else {
            return Err(Arc::new(Unseen::Mistake));
        };
        let diagnostic = piece.locate(&Diagnostic::error(Code::BadMacroCall, name.range, message).pig_error(1200));
        self.report(diagnostic.related(called.at, "the macro is defined here"), piece.call.as_ref(), Reach::Script);
        Err(Arc::new(Unseen::Mistake))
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
        let known = self.upcoming_macros.keys().filter(|(namespace, _)| *namespace == self.namespace);
        let known = known.take_while(|_| self.out.diagnostics.len() <= EXPLAINED_DIAGNOSTICS);
        if let Some(meant) = nearest(&name.text, known.map(|(_, name)| name.as_str())) {
            diagnostic = diagnostic.fix(format!("write `{meant}`"), name.range, meant);
        } else if definition.is_some() || snout_functions::function(&name.text).is_some() {
            diagnostic = diagnostic.note("a function works on rows, so it is called inside FOREACH or FILTER");
        } else if ["dump", "describe", "explain", "illustrate"]
            .iter()
            .any(|command| name.text.eq_ignore_ascii_case(command))
            && let ast::Statement::MacroCall(ast::MacroCall { arguments, .. }) = &piece.statement.syntax
            && let [alias] = &arguments[..]
        {
            let meant = format!("{} {};", name.text, alias.text);
            diagnostic = diagnostic.fix(format!("write `{meant}`"), TextRange::up_to(piece.range.len()), meant).safe();
        }
        self.refuse(piece, &diagnostic.pig_error(1200));
        Arc::new(Unseen::Mistake)
    }

    /// Checks the bodies of the script's own macros that nothing calls, with their parameters left open.
    pub(super) fn check_uncalled_macros(&mut self) {
        if self.parameters.is_past_limit() {
            return;
        }
        let defined = self.out.environment.namespaces[0].macros.all_before(usize::MAX);
        let is_uncalled = |called: &&Arc<Macro>| {
            called.at.file == FileId::SCRIPT && !self.macro_calls.contains_key(&(0, called.name.clone()))
        };
        let uncalled: Vec<Arc<Macro>> = defined.map(|(_, defined)| defined).filter(is_uncalled).cloned().collect();
        self.is_speculative = true;
        for uncalled in uncalled {
            self.apart(|walker| {
                walker.parameters.push_scope();
                for name in uncalled.parameters.iter().chain(&uncalled.results) {
                    walker.parameters.bind(name, &format!("${{{name}}}"));
                }
                let body = walker.substitute(&uncalled.body, None);
                walker.parameters.pop_scope();
                // The caller may DEFINE functions and macros for it.
                walker.namespace().open = Some((0, Arc::new(Unseen::Macro(uncalled.name.clone()))));
                let pieces = walker.pieces(&body, Dialect::PigLatin, None);
                let statements =
                    pieces.into_iter().filter(|piece| !matches!(piece.statement.syntax, ast::Statement::Macro(_)));
                walker.walk_expansion(statements.map(Expanded::Statement).collect());
            });
        }
        self.is_speculative = false;
    }
}

fn macro_of(piece: &Piece<'_>, definition: &ast::MacroDefinition) -> Macro {
    let texts = |names: &[ast::Name]| names.iter().map(|name| name.text.clone()).collect();
    Macro {
        name: definition.name.text.clone(),
        at: piece.span_of(definition.name.range),
        parameters: texts(&definition.parameters),
        results: texts(&definition.results),
        body: piece.source.slice(definition.body + piece.range.start()),
    }
}
