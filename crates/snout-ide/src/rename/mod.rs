//! Rename. The edits come from the references, and are given out only if the renamed text means the same.

mod meaning;
mod stored_names;
mod unseen;

use snout_analysis::{Analysis, Answer, Database, ParameterSource, Script, Target, analyze};
use snout_syntax::{Edit, FileId, Span, TextSize, apply_edits, is_reserved};

use crate::script::{line_of, references_in, text_at};
use crate::symbols::{KnownName, NameGiver, References, SymbolKind, is_in_word, order, references};

/// Why a name is not renamed, as a sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub String);

/// The references that a rename at an offset would change. It is refused if no new name could work.
pub fn prepare_rename(analysis: &Analysis, file: FileId, offset: TextSize) -> Result<References, Refusal> {
    let Some(found) = references(analysis, file, offset) else { return Err(nothing_to_rename(analysis, file, offset)) };
    check_uses(analysis, &known_from(&found), Some(&found), false)?;
    if found.kind == SymbolKind::Parameter && found.first_definition().is_none() {
        return Err(Refusal(comes_from_outside(&found.name)));
    }
    Ok(found)
}

fn known_from(found: &References) -> KnownName {
    let places = found.places.iter().map(|(at, _)| *at).collect();
    KnownName { kind: found.kind, name: found.name.clone(), places, is_in_fragment: false }
}

/// Refuses a name that cannot be changed wherever one script uses it. `found` is what that script links to the name.
pub(crate) fn check_uses(
    analysis: &Analysis,
    known: &KnownName,
    found: Option<&References>,
    is_configured: bool,
) -> Result<(), Refusal> {
    if let Some(found) = found {
        if let Some(why) = obstacle(analysis, found) {
            return Err(Refusal(why));
        }
        if found.kind == SymbolKind::Parameter && !is_configured && is_given_from_outside(analysis, known, found) {
            return Err(Refusal(comes_from_outside(&found.name)));
        }
    }
    unseen::check(analysis, known, found)
}

/// Whether the script uses a parameter that a launcher or the editor sets, or that nothing sets.
fn is_given_from_outside(analysis: &Analysis, known: &KnownName, found: &References) -> bool {
    let is_set = analysis.settings().parameters.iter().any(|source| match source {
        ParameterSource::Value(name, _) => *name == found.name,
        ParameterSource::Flag(assignment) => assignment.split('=').next() == Some(&found.name),
        ParameterSource::File(_) => false,
    });
    let is_used = analysis.parameter_uses.iter().any(|(name, ..)| *name == found.name);
    is_used && (is_set || found.first_definition().is_none() && !known.is_in_fragment)
}

fn comes_from_outside(name: &str) -> String {
    format!("`{name}` gets its value from outside the script, where it would keep its name.")
}

/// Why the name cannot be changed in all the places that give or use it.
fn obstacle(analysis: &Analysis, found: &References) -> Option<String> {
    let name = &found.name;
    if found.places.iter().any(|(at, _)| analysis.files[at.file.0 as usize].is_in_jar()) {
        return Some(format!("`{name}` is written in a macro file inside a jar, which a rename cannot change."));
    }
    if found.places.iter().any(|(at, _)| analysis.start_up_file == Some(at.file)) {
        return Some(format!("`{name}` is written in Pig's start-up file, which every script reads."));
    }
    if let Some((at, giver)) = first_name_giver(found) {
        let giver = match giver {
            NameGiver::Load => "the loader or the stored schema of the LOAD".to_owned(),
            NameGiver::Foreach => "a function, or an unseen schema, in the FOREACH".to_owned(),
            NameGiver::Operator { keyword } => format!("the {keyword}"),
        };
        return Some(format!(
            "`{name}` is named by {giver} on {}. Give it another name with AS.",
            line_of(analysis, at)
        ));
    }
    for (at, _) in &found.places {
        let written = text_at(analysis, *at);
        if written != name {
            let line = line_of(analysis, *at);
            return Some(format!("On {line}, `{name}` comes out of `{written}`, which a rename cannot change."));
        }
    }
    None
}

/// The first operator that gives a field this name without an AS.
fn first_name_giver(found: &References) -> Option<(Span, NameGiver)> {
    let givers = found.symbols.iter().filter_map(|symbol| symbol.at.zip(symbol.giver));
    givers.min_by_key(|(at, _)| order(at))
}

fn nothing_to_rename(analysis: &Analysis, file: FileId, offset: TextSize) -> Refusal {
    for placed in &analysis.statements {
        if placed.source.file() != file {
            continue;
        }
        for reference in references_in(placed) {
            if let Target::Field(used) = &reference.target
                && used.index.is_none()
                && placed.span_of(reference.range).range.contains_inclusive(offset)
            {
                return Refusal("It is not known where this field gets its name, so it cannot be renamed.".into());
            }
        }
    }
    Refusal("There is nothing here that the script names, so there is nothing to rename.".into())
}

/// The edits of a rename in one script and the files that it reads. [`crate::project_rename`] adds the other scripts.
pub fn rename(db: &Database, script: Script, file: FileId, offset: TextSize, new: &str) -> Result<Vec<Edit>, Refusal> {
    let found = prepare_rename(analyze(db, script), file, offset)?;
    let new = spelled(new, found.kind)?;
    let mut edits = check_meaning(db, script, &known_from(&found), Some(&found), new)?;
    edits.extend(found.places.iter().map(|(at, _)| Edit { at: *at, text: new.to_owned() }));
    edits.sort_by_key(|edit| (order(&edit.at), edit.at.range.end()));
    Ok(edits)
}

/// Refuses a rename after which one script would not do the same. Returns the edits that its own text needs besides.
pub(crate) fn check_meaning(
    db: &Database,
    script: Script,
    known: &KnownName,
    found: Option<&References>,
    new: &str,
) -> Result<Vec<Edit>, Refusal> {
    let before = analyze(db, script);
    let edits: Vec<Edit> = known.places.iter().map(|at| Edit { at: *at, text: new.to_owned() }).collect();
    let mut answers = script.answers(db).clone();
    for answer in answers.values_mut() {
        if let Answer::File(source) = answer
            && let Some(index) = before.files.iter().position(|known| known == source)
        {
            source.text = edited(before, FileId(index as u32), &edits).into();
        }
    }
    let mut settings = script.settings(db).clone();
    for source in &mut settings.parameters {
        if let ParameterSource::Value(name, _) = source
            && known.kind == SymbolKind::Parameter
            && *name == known.name
        {
            *name = new.to_owned();
        }
    }
    let (text, trial) = (edited(before, FileId::SCRIPT, &edits), Database::default());
    let renamed = Script::new(&trial, script.path(db).clone(), text.into(), settings, answers);
    let after = analyze(&trial, renamed);
    meaning::compare(before, after, known, found, new)?;
    stored_names::keep(before, after, known, new)
}

/// The new name as it is written in the script. A parameter's may be typed with its `$`.
pub(crate) fn spelled(new: &str, kind: SymbolKind) -> Result<&str, Refusal> {
    let new = if kind.is_parameter() { new.strip_prefix('$').unwrap_or(new) } else { new };
    let starts_well = new.starts_with(|first: char| first.is_ascii_alphabetic() || kind.is_parameter() && first == '_');
    if !starts_well || !new.chars().all(is_in_word) {
        return Err(Refusal("A name starts with a letter, and holds only letters, digits and `_`.".into()));
    }
    if kind != SymbolKind::Parameter && is_reserved(new) {
        return Err(Refusal(format!("`{new}` is a reserved word in Pig.")));
    }
    Ok(new)
}

/// A file's text after its share of the edits.
fn edited(analysis: &Analysis, file: FileId, edits: &[Edit]) -> String {
    apply_edits(&analysis.files[file.0 as usize].text, edits.iter().filter(|edit| edit.at.file == file))
}
