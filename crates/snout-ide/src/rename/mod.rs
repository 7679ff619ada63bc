//! Rename. The edits come from the references, and are given out only if the renamed text means the same.

mod meaning;
mod unseen;

use snout_analysis::{Analysis, Answer, Database, Script, Target, analyze};
use snout_syntax::{Edit, FileId, TextSize, is_reserved};

use crate::site::line_of;
use crate::symbols::{References, SymbolKind, order, references, text_at};

/// Why a name is not renamed, as a sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub String);

/// What would be renamed from a place, if any new name could do.
pub fn prepare_rename(analysis: &Analysis, file: FileId, offset: TextSize) -> Result<References, Refusal> {
    let found = references(analysis, file, offset).ok_or_else(|| nameless(analysis, file, offset))?;
    let name = &found.name;
    if found.places.iter().any(|(at, _)| analysis.files[at.file.0 as usize].is_in_jar()) {
        return Err(Refusal(format!(
            "`{name}` is written in a macro file inside a jar, which a rename cannot change."
        )));
    }
    if found.places.iter().any(|(at, _)| analysis.start_up_file == Some(at.file)) {
        return Err(Refusal(format!("`{name}` is written in Pig's start-up file, which every script reads.")));
    }
    let given = found.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::GivenField);
    if let Some(given) = given.filter_map(|symbol| symbol.at).min_by_key(order) {
        let (keyword, line) = (text_at(analysis, given).to_ascii_uppercase(), line_of(analysis, given));
        let giver = match keyword.as_str() {
            "LOAD" => "the loader or the stored schema of the",
            "FOREACH" => "a function, or a schema that is hidden, in the",
            _ => "the",
        };
        return Err(Refusal(format!(
            "`{name}` is named by {giver} {keyword} on {line}. Give it another name with AS."
        )));
    }
    if let Some((at, _)) = found.places.iter().find(|(at, _)| text_at(analysis, *at) != name) {
        let (written, line) = (text_at(analysis, *at), line_of(analysis, *at));
        return Err(Refusal(format!("On {line}, `{name}` comes out of `{written}`, which a rename cannot change.")));
    }
    if found.kind == SymbolKind::Parameter && !found.places.iter().any(|(_, is_definition)| *is_definition) {
        return Err(Refusal(format!("`{name}` gets its value from outside the script, where it would keep its name.")));
    }
    unseen::check(analysis, &found)?;
    Ok(found)
}

fn nameless(analysis: &Analysis, file: FileId, offset: TextSize) -> Refusal {
    let is_unknown_field = analysis.statements.iter().filter(|placed| placed.source.file() == file).any(|placed| {
        placed.checked.iter().flat_map(|checked| &checked.references).any(|reference| {
            matches!(&reference.target, Target::Field(used) if used.index.is_none())
                && placed.span_of(reference.range).range.contains_inclusive(offset)
        })
    });
    Refusal(match is_unknown_field {
        true => "It is not known where this field gets its name, so it cannot be renamed.".into(),
        false => "There is nothing here that the script names, so there is nothing to rename.".into(),
    })
}

pub fn rename(db: &Database, script: Script, file: FileId, offset: TextSize, new: &str) -> Result<Vec<Edit>, Refusal> {
    let before = analyze(db, script);
    let found = prepare_rename(before, file, offset)?;
    let is_parameter = matches!(found.kind, SymbolKind::Parameter | SymbolKind::MacroParameter);
    let new = new.strip_prefix('$').filter(|_| is_parameter).unwrap_or(new);
    check_spelling(new, found.kind)?;
    let edits: Vec<Edit> = found.places.iter().map(|(at, _)| Edit { at: *at, text: new.to_owned() }).collect();

    let mut answers = script.answers(db).clone();
    for answer in answers.values_mut() {
        if let Answer::File(source) = answer
            && let Some(index) = before.files.iter().position(|known| known == source)
        {
            source.text = edited(before, FileId(index as u32), &edits).into();
        }
    }
    let (text, trial) = (edited(before, FileId::SCRIPT, &edits), Database::default());
    let renamed = Script::new(&trial, script.path(db).clone(), text.into(), script.settings(db).clone(), answers);
    meaning::compare(before, analyze(&trial, renamed), &found, new)?;
    Ok(edits)
}

fn check_spelling(new: &str, kind: SymbolKind) -> Result<(), Refusal> {
    let is_parameter = matches!(kind, SymbolKind::Parameter | SymbolKind::MacroParameter);
    let starts_well = new.starts_with(|first: char| first.is_ascii_alphabetic() || is_parameter && first == '_');
    if !starts_well || !new.chars().all(|character| character.is_ascii_alphanumeric() || character == '_') {
        return Err(Refusal("A name starts with a letter, and holds only letters, digits and `_`.".into()));
    }
    if kind != SymbolKind::Parameter && is_reserved(new) {
        return Err(Refusal(format!("`{new}` is a reserved word in Pig.")));
    }
    Ok(())
}

/// A file's text after edits that are in order.
fn edited(analysis: &Analysis, file: FileId, edits: &[Edit]) -> String {
    let text = &*analysis.files[file.0 as usize].text;
    let (mut out, mut copied) = (String::new(), 0);
    for edit in edits.iter().filter(|edit| edit.at.file == file) {
        out.extend([&text[copied..edit.at.range.start().into()], &edit.text]);
        copied = edit.at.range.end().into();
    }
    out + &text[copied..]
}
