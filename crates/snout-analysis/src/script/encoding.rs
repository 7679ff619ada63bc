//! Files that are not in UTF-8. Pig reads them in the locale's encoding, and replaces what does not fit with U+FFFD.
//! See the conformance case front-end-edges/latin-1-in-a-string.

use snout_syntax::{Code, Diagnostic, MappedText, Span, TextRange};

use super::Walker;
use crate::infer::Reach;
use crate::{Answer, Need};

const CAUSE: &str = "this byte is not UTF-8; the file may be in Latin-1 or Windows-1252";
const REMEDY: &str = "save the file as UTF-8, or write each such character as an escape, such as `\\u00e9` for `é`";
const MOST_SHOWN: usize = 10;

impl Walker<'_> {
    /// Runs after the file is walked, so that a syntax error at such a byte gets a note instead of a second diagnostic.
    pub(super) fn check_encoding(&mut self, file: &MappedText, find_undecoded: fn(&str) -> Vec<TextRange>) {
        if !file.as_str().contains(char::REPLACEMENT_CHARACTER) {
            return;
        }
        let places = find_undecoded(file.as_str());
        let source = self.out.files[file.file().0 as usize].clone();
        if places.is_empty() || matches!(self.ask(Need::Encoding(source.path.clone())), None | Some(Answer::Present)) {
            return;
        }
        let mut explained = Vec::new();
        let mut unreported = Vec::new();
        for place in places.into_iter().take(MOST_SHOWN) {
            let at = file.span(place);
            let mut diagnostics = self.out.diagnostics.iter().enumerate();
            match diagnostics.find(|(_, diagnostic)| is_caused_by(diagnostic, at, &source.text)) {
                Some((index, _)) => explained.push(index),
                None => unreported.push(at),
            }
        }
        for index in explained {
            if self.explained_by_encoding.insert(index) {
                self.out.diagnostics[index].notes.push(CAUSE.to_owned());
            }
        }
        let Some((first, others)) = unreported.split_first() else { return };
        let message = "this is not UTF-8 but perhaps Latin-1, so Pig reads it as the replacement character U+FFFD";
        let mut diagnostic = Diagnostic::warning(Code::ScriptEncoding, *first, message).note(REMEDY);
        for other in others {
            diagnostic = diagnostic.related(*other, "and here");
        }
        self.report(diagnostic, None, Reach::Nothing);
    }
}

/// Whether an error is at an undecoded byte, or at an earlier one in the same line.
fn is_caused_by(diagnostic: &Diagnostic, undecoded: Span, text: &str) -> bool {
    if !diagnostic.is_error() || diagnostic.at.file != undecoded.file {
        return false;
    }
    let Some(between) = text.get(diagnostic.at.range.start().into()..undecoded.range.start().into()) else {
        return false;
    };
    between.is_empty() || between.starts_with(char::REPLACEMENT_CHARACTER) && !between.contains('\n')
}
