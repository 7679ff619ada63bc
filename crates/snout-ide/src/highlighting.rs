//! What kind of thing each name is. A grammar can colour all the rest, but cannot tell an alias from a field.

use snout_analysis::{Analysis, Mention, Placed, Reference, Target, mentions};
use snout_syntax::ast::{self, Command, Definition, Statement};
use snout_syntax::{FileId, TextRange};

use crate::script::{is_in_script, is_typed_literally, references_in, script};
use crate::symbols::{is_in_word, name_of_use};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Alias,
    Field,
    Function,
    Storage,
    Macro,
    Parameter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColouredName {
    pub range: TextRange,
    pub kind: NameKind,
    pub is_definition: bool,
    /// The function or loader comes with Pig.
    pub is_bundled: bool,
}

/// The names of the script, in order. No name overlaps another or spans lines.
pub fn coloured_names(analysis: &Analysis) -> Vec<ColouredName> {
    let text = script(analysis);
    let mut names = parameters(analysis);
    for (index, placed) in analysis.statements.iter().enumerate() {
        if !is_in_script(placed) {
            continue;
        }
        for name in in_statement(analysis, index, placed) {
            let range = placed.span_of(name.range).range;
            // A name that comes out of a parameter keeps the parameter's colour.
            if text[range].chars().all(|character| is_in_word(character) || matches!(character, ':' | '.')) {
                names.push(ColouredName { range, ..name });
            }
        }
        for reference in references_in(placed) {
            if let Target::Field(field) = &reference.target
                && matches!(field.written, ast::Column::Position { .. })
                && is_typed_literally(analysis, placed, reference.range)
            {
                names.push(used(placed.span_of(reference.range).range, NameKind::Field));
            }
        }
    }
    names.retain(|name| !name.range.is_empty() && !text[name.range].contains(['\n', '\r']));
    names.sort_by_key(|name| name.range.start());
    names.dedup_by(|later, first| later.range.start() < first.range.end());
    names
}

fn used(range: TextRange, kind: NameKind) -> ColouredName {
    ColouredName { range, kind, is_definition: false, is_bundled: false }
}

fn defined(range: TextRange, kind: NameKind) -> ColouredName {
    ColouredName { range, kind, is_definition: true, is_bundled: false }
}

fn parameters(analysis: &Analysis) -> Vec<ColouredName> {
    let mut names = Vec::new();
    for (name, _, at) in &analysis.parameter_uses {
        let spells_the_name = name_of_use(analysis, name, *at) != *at;
        if at.file == FileId::SCRIPT && spells_the_name {
            names.push(used(at.range, NameKind::Parameter));
        }
    }
    for declared in &analysis.declarations {
        if declared.name_at.file == FileId::SCRIPT {
            names.push(defined(declared.name_at.range, NameKind::Parameter));
        }
    }
    names
}

/// Ranges count from the statement's start. Where two names have one range, the first wins.
fn in_statement(analysis: &Analysis, index: usize, placed: &Placed) -> Vec<ColouredName> {
    let mut names = outside_operators(analysis, index, &placed.statement.syntax);
    for mention in mentions(&placed.statement.syntax) {
        match mention {
            Mention::Alias(name) | Mention::NestedAlias(name) => names.push(defined(name.range, NameKind::Alias)),
            Mention::Command(name) => names.push(used(name.range, NameKind::Function)),
            _ => {}
        }
    }
    for Reference { range, target } in references_in(placed) {
        let mut name = match target {
            Target::Relation(_) | Target::Local(_) => used(*range, NameKind::Alias),
            Target::Field(_) => used(*range, NameKind::Field),
            Target::Declared(_) => defined(*range, NameKind::Field),
            Target::Function(_) | Target::UserFunction(_) => used(*range, NameKind::Function),
            Target::Storage(_) | Target::UserStorage(_) => used(*range, NameKind::Storage),
        };
        if matches!(target, Target::Function(_) | Target::Storage(_)) {
            name.is_bundled = analysis.definer_of(&placed.text()[*range], index).is_none();
        }
        names.push(name);
    }
    names
}

/// The names in definitions, macro calls and commands, for which the checker leaves no references.
fn outside_operators(analysis: &Analysis, index: usize, syntax: &Statement) -> Vec<ColouredName> {
    let mut names = Vec::new();
    match syntax {
        Statement::Define { name, definition } => {
            names.push(defined(name.range, NameKind::Function));
            if let Definition::Function(spec) = definition {
                names.push(used(spec.name.range, NameKind::Function));
            }
        }
        Statement::Macro(definition) => {
            names.push(defined(definition.name.range, NameKind::Macro));
            for name in definition.parameters.iter().chain(&definition.results) {
                names.push(defined(name.range, NameKind::Parameter));
            }
        }
        Statement::MacroCall(call) => {
            names.push(used(call.name.range, NameKind::Macro));
            for result in &call.results {
                names.push(defined(result.range, NameKind::Alias));
            }
            for argument in &call.arguments {
                if analysis.alias_before(&argument.text, index).is_some() {
                    names.push(used(argument.range, NameKind::Alias));
                }
            }
        }
        Statement::Command(Command::Dump(Some(alias)) | Command::Describe(Some(alias))) => {
            names.push(used(alias.range, NameKind::Alias));
        }
        Statement::Command(Command::Explain(inspect) | Command::Illustrate(inspect)) => {
            if let Some(alias) = &inspect.alias {
                names.push(used(alias.range, NameKind::Alias));
            }
        }
        _ => {}
    }
    names
}
