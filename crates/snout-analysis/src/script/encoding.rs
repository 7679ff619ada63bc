//! Files that are not in UTF-8. Pig reads them in the locale's encoding, and makes U+FFFD of what does not fit.

use snout_syntax::{Code, Diagnostic, MappedText, TextRange};

use super::Walker;
use crate::infer::Reach;
use crate::{Answer, Need};

const REMEDY: &str = "save the file as UTF-8, or write each such character as an escape, such as `\\u00e9` for `é`";
const MOST_SHOWN: usize = 10;

impl Walker<'_> {
    /// Comes after the file is read, so that a syntax error at such a byte gets the cause in place of a second finding.
    pub(super) fn check_encoding(&mut self, file: &MappedText, find_undecoded: fn(&str) -> Vec<TextRange>) {
        if !file.as_str().contains(char::REPLACEMENT_CHARACTER) {
            return;
        }
        let places = find_undecoded(file.as_str());
        let source = self.out.files[file.file().0 as usize].clone();
        if places.is_empty() || matches!(self.ask(Need::Encoding(source.path.clone())), None | Some(Answer::Present)) {
            return;
        }
        let mut unreported = Vec::new();
        for at in places.into_iter().take(MOST_SHOWN).map(|place| file.span(place)) {
            let mut errors = self.out.diagnostics.iter_mut().filter(|diagnostic| diagnostic.is_error());
            let note = "this byte is not UTF-8; the file may be in Latin-1 or Windows-1252".to_owned();
            let is_earlier_in_line = |error: TextRange| {
                let between = source.text.get(error.start().into()..at.range.start().into());
                between.is_some_and(|text| text.is_empty() || text.starts_with('\u{fffd}') && !text.contains('\n'))
            };
            match errors.find(|error| error.at.file == at.file && is_earlier_in_line(error.at.range)) {
                Some(error) if error.notes.contains(&note) => {}
                Some(error) => error.notes.push(note),
                None => unreported.push(at),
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
