//! Functions, loaders, storers, commands and macros.

use snout_analysis::{Definition, Macro, UserFunction};
use snout_data::Unseen;
use snout_functions::storage::storage;
use snout_functions::{function, is_bundled_class, releases};

use super::schemas::explain_unseen;
use crate::Markup;
use crate::cursor::Cursor;
use crate::markup::abridged;

const DEFINITION_BYTES: usize = 500;

pub(crate) fn macro_signature(defined: &Macro) -> String {
    let results = if defined.results.is_empty() { "void".to_owned() } else { defined.results.join(", ") };
    format!("{}({}) RETURNS {results}", defined.name, defined.parameters.join(", "))
}

pub(super) fn macro_named(cursor: &Cursor<'_>, name: &str) -> Option<Markup> {
    let defined = cursor.analysis.macro_named(name)?;
    let mut markup = Markup::default();
    markup.code("pig", &format!("DEFINE {}", macro_signature(defined)));
    Some(markup)
}

/// A DEFINEd name or a class, where the checker has not said which class it is.
pub(super) fn named(cursor: &Cursor<'_>, name: &str, is_storage: bool) -> Option<Markup> {
    match definition(cursor, name) {
        Some(Definition::Function { class: defined, .. }) => Some(class(cursor, name, defined, is_storage)),
        Some(Definition::Command(stream)) => {
            let mut markup = Markup::default();
            markup.code("pig", &abridged(format_args!("DEFINE {name} `{}`", stream.command), DEFINITION_BYTES));
            Some(markup)
        }
        Some(Definition::Unreadable(_)) => None,
        None => Some(class(cursor, name, name, is_storage)),
    }
}

/// A class, which the script may call by another name.
pub(super) fn class(cursor: &Cursor<'_>, name: &str, class: &str, is_storage: bool) -> Markup {
    let mut markup = Markup::default();
    if let Some(Definition::Function { class, options }) = definition(cursor, name) {
        let options: Vec<String> = options.iter().map(|option| format!("'{}'", option.escape_debug())).collect();
        markup.code("pig", &abridged(format_args!("DEFINE {name} {class}({})", options.join(", ")), DEFINITION_BYTES));
    }
    if let Some(own) = user_function(cursor, class) {
        crate::user_functions::describe(&mut markup, class, own);
    } else if let Some(function) = function(class) {
        let function = function.in_release(cursor.analysis.release());
        markup.code("pig", &function.signatures.join("\n")).documentation(function.documentation);
        add_release_notes(&mut markup, cursor, function.class);
        if let Some(example) = function.example {
            let define = match function.example_define() {
                Some(define) => format!("{define}\n"),
                None => String::new(),
            };
            markup.code("pig", &format!("{define}{}  -- {}", example.expression, example.result));
        }
    } else if let Some(storage) = storage(class) {
        markup.code("pig", &storage.signatures.join("\n")).documentation(storage.documentation);
        add_release_notes(&mut markup, cursor, storage.class);
    } else if let Some(schema) = cursor.analysis.declared_schema(class) {
        markup.code("pig", &abridged(format_args!("{class} -> {schema}"), DEFINITION_BYTES));
        markup.paragraph().words("The schema is declared in snout.toml.");
    } else {
        markup.paragraph().name(class).words(" does not come with Pig.");
        explain_unseen(
            &mut markup,
            &if is_storage { Unseen::Loader(class.into()) } else { Unseen::Function(class.into()) },
        );
    }
    markup
}

fn add_release_notes(markup: &mut Markup, cursor: &Cursor<'_>, class: &str) {
    for note in releases::notes(cursor.analysis.release(), class) {
        markup.paragraph().text(&note.replace('`', ""));
    }
}

/// The user's own function or class of a name, unless a built-in or a declared schema takes precedence.
fn user_function<'a>(cursor: &Cursor<'a>, class: &str) -> Option<UserFunction<'a>> {
    if cursor.analysis.declared_schema(class).is_some() {
        return None;
    }
    let own = cursor.analysis.user_function(cursor.definitions_before(), class)?;
    // A script's function shadows a built-in, and a class in a jar does not. See Pig's PigContext.
    let shadows_built_ins = matches!(own, UserFunction::Script(function) if function.is_certain);
    (shadows_built_ins || !is_bundled_class(class)).then_some(own)
}

/// What a name is DEFINEd as, by the cursor's statement or an earlier one.
fn definition<'a>(cursor: &Cursor<'a>, name: &str) -> Option<&'a Definition> {
    let before = if cursor.placed?.call.is_some() { cursor.before } else { cursor.definitions_before() };
    cursor.analysis.definition_before(name, before.saturating_add(1))
}
