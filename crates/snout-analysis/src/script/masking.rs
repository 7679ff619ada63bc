//! Renames a macro's own aliases to `macro_NAME_ALIAS_n`, so that they clash with no others.
//!
//! Pig does this in its grammar AliasMasker.g. See the conformance case macros/called-twice-keeps-inner-aliases-apart.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use snout_data::Name;
use snout_syntax::{Code, Diagnostic, Dialect, TextRange, TextSize, ast};

use super::macros::Expanded;
use super::{Piece, Walker};
use crate::names::{Mention, mentions};

pub(super) const PREFIX: &str = "macro_";

/// The renaming for one call.
pub(super) struct Mask {
    prefix: String,
    suffix: String,
    /// The names that the caller passes in, which are not renamed.
    passed: FxHashSet<Name>,
    /// The aliases so far. A column's name is renamed only where it is one of them.
    seen: FxHashSet<Name>,
}

impl Mask {
    pub(super) fn new(name: &str, call: usize, passed: FxHashSet<Name>) -> Mask {
        Mask { prefix: format!("{PREFIX}{name}_"), suffix: format!("_{call}"), passed, seen: FxHashSet::default() }
    }

    fn alias(&mut self, alias: &Name) -> String {
        self.seen.insert(alias.clone());
        self.renamed(alias)
    }

    fn renamed(&self, alias: &str) -> String {
        let stays = self.passed.contains(alias) || ast::placeholder_in(alias).is_some();
        if stays { alias.to_owned() } else { format!("{}{alias}{}", self.prefix, self.suffix) }
    }

    fn column(&self, name: &str) -> String {
        let part = |part: &str| if self.seen.contains(part) { self.renamed(part) } else { part.to_owned() };
        name.split("::").map(part).collect::<Vec<_>>().join("::")
    }
}

/// An alias without the prefix and the number that this macro's call gave it.
pub(super) fn unmasked<'a>(alias: &'a str, macro_name: &str) -> Option<&'a str> {
    let (_, rest) = alias.rsplit_once(&format!("{PREFIX}{macro_name}_"))?;
    let depth = alias.matches(PREFIX).count();
    rest.rsplitn(depth + 1, '_').nth(depth)
}

/// An alias of this macro as its body spells it. `None` also for an alias of a macro that this one calls.
pub(crate) fn own_alias<'a>(alias: &'a str, macro_name: &str) -> Option<&'a str> {
    unmasked(alias, macro_name).filter(|written| !written.starts_with(PREFIX))
}

/// A construct that Pig accepts everywhere but in a macro's body, because its AliasMasker.g lacks it.
/// See the conformance cases validators/macro-with-register, validators/macro-with-previous and others.
fn unmaskable(piece: &Piece<'_>) -> Option<(TextRange, &'static str)> {
    match &piece.statement.syntax {
        ast::Statement::Register(register) => Some((register.path.range, "REGISTER")),
        ast::Statement::Import(path) => Some((path.range, "IMPORT")),
        ast::Statement::Split(ast::Split { otherwise: Some(otherwise), .. }) if otherwise.all => {
            Some((otherwise.alias.range, "OTHERWISE ALL"))
        }
        statement => mentions(statement).into_iter().find_map(|mention| match mention {
            Mention::Previous(at) => Some((at, "`@`")),
            Mention::RangeArgument(at) => Some((at, "a range as a function's argument")),
            Mention::Store(ast::Store { input: ast::Relation::Inline(inline), .. }) => {
                Some((inline.keyword, "a STORE of an inline operator"))
            }
            _ => None,
        }),
    }
}

impl<'db> Walker<'db> {
    pub(super) fn mask(&mut self, expansion: Vec<Expanded<'db>>, mut mask: Mask) -> Vec<Expanded<'db>> {
        let mut masked = Vec::with_capacity(expansion.len());
        for expanded in expansion {
            masked.push(match expanded {
                Expanded::Statement(piece) => Expanded::Statement(self.mask_statement(piece, &mut mask)),
                Expanded::StandIn(alias, cause) => Expanded::StandIn(mask.alias(&alias).into(), cause),
            });
        }
        masked
    }

    fn mask_statement(&mut self, mut piece: Piece<'db>, mask: &mut Mask) -> Piece<'db> {
        self.db.unwind_if_revision_cancelled();
        if let Some((at, what)) = unmaskable(&piece) {
            let message = format!("Pig does not allow {what} inside a macro");
            self.refuse(&piece, &Diagnostic::error(Code::BadMacro, at, message).pig_error(1200));
        }
        let mut renames: Vec<(TextRange, String)> = Vec::new();
        for mention in mentions(&piece.statement.syntax) {
            let (name, renamed) = match mention {
                Mention::Alias(name) | Mention::Input(name) => (name, mask.alias(&name.text)),
                Mention::Column(name) | Mention::NestedField(name) => (name, mask.column(&name.text)),
                Mention::Declared(name)
                    if mask.seen.contains(&name.text) && ast::placeholder_in(&name.text).is_none() =>
                {
                    let message = format!("in a macro, AS cannot give a field the name of the alias `{}`", name.text);
                    self.refuse(&piece, &Diagnostic::error(Code::BadMacro, name.range, message).pig_error(1200));
                    mask.seen.remove(&name.text);
                    continue;
                }
                _ => continue,
            };
            if renamed != name.text {
                renames.push((name.range, renamed));
            }
        }
        if renames.is_empty() || !self.may_add(piece.range.len().into(), piece.span(), piece.call.as_ref()) {
            return piece;
        }
        let source = Arc::new(piece.source.slice(piece.range).replace(renames));
        let range = TextRange::up_to(TextSize::of(source.as_str()));
        let cut_diagnostics = std::mem::take(&mut piece.cut_diagnostics);
        Piece { cut_diagnostics, ..self.piece(source, range, Dialect::PigLatin, piece.call) }
    }
}
