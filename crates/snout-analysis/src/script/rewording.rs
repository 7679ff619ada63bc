//! Puts findings in the user's terms, where Pig reads another text than the one that was written.

use std::sync::Arc;

use snout_syntax::skim::suspect_words;
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::masking::{PREFIX, unmasked};
use super::{Piece, Walker};
use crate::CallSite;
use crate::analysis::call_chain;
use crate::infer::{Finding, answers_to, has_field};
use crate::names::{Mention, mentions};

impl Walker<'_> {
    /// A statement's syntax errors, without those that only repeat the mistake of an earlier DEFINE.
    pub(super) fn syntax_errors(&mut self, piece: &Piece<'_>) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for diagnostic in &piece.statement.diagnostics {
            if diagnostic.is_error() && self.follows_reserved_name(piece, diagnostic.at) {
                continue;
            }
            errors.push(self.with_escape_from_parameter(piece, diagnostic));
        }
        let defined = match &piece.statement.syntax {
            ast::Statement::Define { name, .. } | ast::Statement::Macro(ast::MacroDefinition { name, .. }) => {
                Some(name)
            }
            ast::Statement::Unreadable(unreadable) => unreadable.defined.as_ref(),
            _ => None,
        };
        if let Some(name) = defined
            && piece
                .statement
                .diagnostics
                .iter()
                .any(|error| error.code == Code::ReservedWord && error.at == name.range)
        {
            self.reserved_names.insert(name.text.clone());
        }
        errors
    }

    /// Whether a place lies in a call of a reserved word that was DEFINEd, which the parser reads as the keyword.
    fn follows_reserved_name(&self, piece: &Piece<'_>, at: TextRange) -> bool {
        if self.reserved_names.is_empty() {
            return false;
        }
        suspect_words(piece.text.text(self.db), at).into_iter().any(|word| self.reserved_names.contains(word))
    }

    /// The usual advice, to double a backslash, is wrong for one that came through a parameter.
    fn with_escape_from_parameter(&self, piece: &Piece<'_>, diagnostic: &Diagnostic<TextRange>) -> Diagnostic {
        let mut located = piece.locate(diagnostic);
        let escape = piece.text.text(self.db).get(std::ops::Range::from(diagnostic.at)).unwrap_or_default();
        let Some(escaped) = escape.strip_prefix('\\') else { return located };
        let Some((name, ..)) = self.out.parameter_uses.iter().rfind(|(.., at)| *at == located.at) else {
            return located;
        };
        located.message =
            format!(r"the value of `{name}` leaves `\{escaped}` here, which is not an escape that Pig knows");
        located.notes = vec![format!(
            r"substitution and the string each remove one level of backslashes, so the value needs four: `\\\\{escaped}`"
        )];
        match self.out.declarations.iter().rfind(|declared| declared.name == *name && declared.takes_effect) {
            Some(declared) => located.related(declared.value_at, "the value is given here"),
            None => located,
        }
    }

    /// Says why a macro's field is not found, where Pig has renamed it along with an alias of the same name.
    /// See the conformance case validators/macro-field-named-like-own-alias.
    pub(super) fn renamed_field(&self, piece: &Piece<'_>, finding: &Finding) -> Option<Diagnostic> {
        let (call, at) = (piece.call.as_ref()?, finding.diagnostic.at);
        if !matches!(finding.diagnostic.code, Code::UnknownField | Code::RelationAsValue) {
            return None;
        }
        let masked = mentions(&piece.statement.syntax).into_iter().find_map(|mention| match mention {
            Mention::Column(name) | Mention::NestedField(name) if name.range == at => Some(&name.text),
            _ => None,
        })?;
        let written = as_written(masked, call)?;
        let slots = &self.out.statements[self.now().statement].slots;
        let mut fields = slots.iter().filter_map(|node| self.out.schema(*node)).flat_map(|schema| schema.iter());
        if !fields.any(|field| answers_to(field, written) || has_field(field.ty.fields(), written)) {
            return None;
        }
        Some(Diagnostic {
            message: format!("the macro's alias `{written}` hides the field `{written}`"),
            notes: vec![format!(
                "Pig renames a macro's aliases wherever their names stand, so give the alias `{written}` another name"
            )],
            fixes: Vec::new(),
            ..piece.locate(&finding.diagnostic)
        })
    }
}

impl Piece<'_> {
    /// A fix is dropped where a call has replaced the text. This restores those that point to a bag: as fixes if only
    /// the macro's own aliases are involved, and as notes if the right spelling depends on the call.
    pub(super) fn with_bag_fixes(&self, found: &Diagnostic<TextRange>, mut located: Diagnostic) -> Diagnostic {
        let is_about_bag = matches!(found.code, Code::BadArguments | Code::NotABag);
        if self.call.is_none() || !is_about_bag || !located.fixes.is_empty() {
            return located;
        }
        for fix in &found.fixes {
            let [edit] = &fix.edits[..] else { continue };
            let Some((bag, column)) = edit.text.split_once('.') else { continue };
            let range = edit.at + self.range.start();
            let mut replaced = self.source.replacements(range).map(|(here, _)| &self.source.as_str()[here]);
            let mut aliases = column.rsplit("::").skip(1).chain([bag]);
            if replaced.all(|name| name.starts_with(PREFIX)) && aliases.all(|name| name.starts_with(PREFIX)) {
                located = located.fix(fix.title.clone(), self.source.span(range), edit.text.clone());
            } else {
                located = located.note(format!("in this call, the bag's column is `{}`", edit.text));
            }
        }
        located
    }
}

/// An alias of a macro, or of one that led to its call, as that macro's body spells it.
fn as_written<'a>(alias: &'a str, call: &Arc<CallSite>) -> Option<&'a str> {
    if !alias.starts_with(PREFIX) {
        return None;
    }
    call_chain(Some(call)).find_map(|call| unmasked(alias, &call.called.name))
}
