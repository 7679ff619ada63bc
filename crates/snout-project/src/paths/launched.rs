//! Keeps the path of a moved script right in the workflows and shell scripts that launch it.

use std::path::Path;

use snout_analysis::SourceFile;
use snout_syntax::{TextRange, TextSize};

use super::{Moves, relative_to};
use crate::{Buffers, Launch, buffer_or, read_text};

impl Moves {
    /// The edit of one launch. Only the end of the path that spells the script's own folders changes, so variables stay.
    pub fn follow_in_launcher(&self, launch: &Launch, buffers: &Buffers) -> Option<(SourceFile, TextRange, String)> {
        let text = buffer_or(buffers, &launch.launcher, read_text).ok()?;
        let word = script_word(&text, launch)?;
        let (mut start, mut spelled) = (&*launch.script, 0);
        for part in text[word].rsplit('/') {
            if start.file_name()? != part {
                break;
            }
            (start, spelled) = (start.parent()?, spelled + part.len() + 1);
        }
        let at = TextRange::new(word.end() - TextSize::new(spelled as u32 - 1), word.end());
        let new = relative_to(&self.after(start), &self.after(&launch.script));
        let new = new.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
        // XML and the shell would each need other escapes for any other character.
        let is_plain = new.chars().all(|character| character.is_alphanumeric() || "/._-".contains(character));
        (is_plain && new != text[at]).then(|| (SourceFile { path: launch.launcher.clone(), text }, at, new))
    }
}

/// The first path in the action or command that ends in the script's name.
fn script_word(text: &str, launch: &Launch) -> Option<TextRange> {
    let mut start: usize = text.split_inclusive('\n').take(launch.line.saturating_sub(1)).map(str::len).sum();
    for word in text[start..].split(|character: char| character.is_ascii_whitespace() || "<>\"'=;".contains(character))
    {
        if Path::new(word).file_name() == launch.script.file_name() && !word.ends_with(['/', '.']) {
            return Some(TextRange::at(TextSize::new(start as u32), TextSize::of(word)));
        }
        start += word.len() + 1;
    }
    None
}
