//! What kind of thing each name is. A grammar can colour all the rest, but cannot tell an alias from a field.

use snout_analysis::{Analysis, Mention, Placed, Target, mentions};
use snout_syntax::ast::{Command, Definition, Statement};
use snout_syntax::{FileId, Span, TextRange};

use crate::site::script;
use crate::symbols::name_of_use;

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
    /// It comes with Pig.
    pub is_bundled: bool,
}

/// In order. None overlaps another, or spans lines.
pub fn coloured_names(analysis: &Analysis) -> Vec<ColouredName> {
    let text = script(analysis);
    let parameter = |at: Span, is_definition| {
        (at.file == FileId::SCRIPT).then_some(ColouredName {
            range: at.range,
            kind: NameKind::Parameter,
            is_definition,
            is_bundled: false,
        })
    };
    let uses = analysis.parameter_uses.iter().filter(|(name, _, at)| name_of_use(analysis, name, *at) != *at);
    let mut names: Vec<ColouredName> = uses.filter_map(|(.., at)| parameter(*at, false)).collect();
    names.extend(analysis.declarations.iter().filter_map(|declared| parameter(declared.name_at, true)));
    for (index, placed) in
        analysis.statements.iter().enumerate().filter(|(_, placed)| placed.source.file() == FileId::SCRIPT)
    {
        let written = in_statement(analysis, index, placed).into_iter();
        let written = written.map(|name| ColouredName { range: placed.span_of(name.range).range, ..name });
        let is_plain = |name: &str| {
            let name = name.strip_prefix('$').filter(|rest| rest.parse::<u32>().is_ok()).unwrap_or(name);
            name.chars().all(|character| character.is_ascii_alphanumeric() || "_:.".contains(character))
        };
        names.extend(written.filter(|name| is_plain(&text[name.range])));
    }
    names.retain(|name| !name.range.is_empty() && !text[name.range].contains(['\n', '\r']));
    names.sort_by_key(|name| name.range.start());
    names.dedup_by(|later, first| later.range.start() < first.range.end());
    names
}

/// Of two at one place, the first holds.
fn in_statement(analysis: &Analysis, index: usize, placed: &Placed) -> Vec<ColouredName> {
    let used = |range, kind| ColouredName { range, kind, is_definition: false, is_bundled: false };
    let defined = |range, kind| ColouredName { is_definition: true, ..used(range, kind) };
    let mut names = Vec::new();
    match &placed.statement.syntax {
        Statement::Define { name, definition } => {
            names.push(defined(name.range, NameKind::Function));
            if let Definition::Function(spec) = definition {
                names.push(used(spec.name.range, NameKind::Function));
            }
        }
        Statement::Macro(definition) => {
            names.push(defined(definition.name.range, NameKind::Macro));
            let own = definition.parameters.iter().chain(&definition.results);
            names.extend(own.map(|name| defined(name.range, NameKind::Parameter)));
        }
        Statement::MacroCall(call) => {
            names.push(used(call.name.range, NameKind::Macro));
            names.extend(call.results.iter().map(|name| defined(name.range, NameKind::Alias)));
            let passed = call.arguments.iter().filter(|name| analysis.alias_before(&name.text, index).is_some());
            names.extend(passed.map(|name| used(name.range, NameKind::Alias)));
        }
        Statement::Command(Command::Dump(Some(alias)) | Command::Describe(Some(alias))) => {
            names.push(used(alias.range, NameKind::Alias));
        }
        Statement::Command(Command::Explain(inspect) | Command::Illustrate(inspect)) => {
            names.extend(inspect.alias.iter().map(|alias| used(alias.range, NameKind::Alias)));
        }
        _ => {}
    }
    names.extend(mentions(&placed.statement.syntax).into_iter().filter_map(|mention| match mention {
        Mention::Alias(name) | Mention::NestedAlias(name) => Some(defined(name.range, NameKind::Alias)),
        Mention::Command(name) => Some(used(name.range, NameKind::Function)),
        _ => None,
    }));
    names.extend(placed.checked.iter().flat_map(|checked| &checked.references).map(|reference| {
        let range = reference.range;
        let is_bundled = || analysis.definer_of(&placed.text()[range], index).is_none();
        match reference.target {
            Target::Relation(_) | Target::Local(_) => used(range, NameKind::Alias),
            Target::Field(_) => used(range, NameKind::Field),
            Target::Declared(_) => defined(range, NameKind::Field),
            Target::Function(_) => ColouredName { is_bundled: is_bundled(), ..used(range, NameKind::Function) },
            Target::Storage(_) => ColouredName { is_bundled: is_bundled(), ..used(range, NameKind::Storage) },
            Target::UserFunction(_) => used(range, NameKind::Function),
            Target::UserStorage(_) => used(range, NameKind::Storage),
        }
    }));
    names
}
