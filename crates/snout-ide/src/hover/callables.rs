//! Functions, loaders, storers, commands and macros.

use snout_analysis::{Definition, Macro, UserFunction};
use snout_data::Unseen;
use snout_functions::storage::storage;
use snout_functions::{function, is_bundled_class};

use super::schemas::explain_hidden;
use crate::Markup;
use crate::markup::abridged;
use crate::site::Site;

const DEFINITION_BYTES: usize = 500;

pub(crate) fn macro_signature(defined: &Macro) -> String {
    let results = if defined.results.is_empty() { "void".to_owned() } else { defined.results.join(", ") };
    format!("{}({}) RETURNS {results}", defined.name, defined.parameters.join(", "))
}

pub(super) fn macro_named(site: &Site<'_>, name: &str) -> Option<Markup> {
    let defined = site.analysis.macro_named(name)?;
    let mut markup = Markup::default();
    markup.code("pig", &format!("DEFINE {}", macro_signature(defined)));
    Some(markup)
}

/// A DEFINEd name or a class, where the checker has not said which class it is.
pub(super) fn named(site: &Site<'_>, name: &str, is_storage: bool) -> Option<Markup> {
    match definition(site, name) {
        Some(Definition::Function { class: defined, .. }) => Some(class(site, name, defined, is_storage)),
        Some(Definition::Command(stream)) => {
            let mut markup = Markup::default();
            markup.code("pig", &abridged(format_args!("DEFINE {name} `{}`", stream.command), DEFINITION_BYTES));
            Some(markup)
        }
        Some(Definition::Unreadable(_)) => None,
        None => Some(class(site, name, name, is_storage)),
    }
}

/// A class, which the script may call by another name.
pub(super) fn class(site: &Site<'_>, name: &str, class: &str, is_storage: bool) -> Markup {
    let mut markup = Markup::default();
    if let Some(Definition::Function { class, options }) = definition(site, name) {
        let options: Vec<String> = options.iter().map(|option| format!("'{}'", option.escape_debug())).collect();
        markup.code("pig", &abridged(format_args!("DEFINE {name} {class}({})", options.join(", ")), DEFINITION_BYTES));
    }
    // A script's function hides a built-in, and a class in a jar does not.
    let own = site.analysis.user_function(site.definitions_before(), class);
    let hides = |own: &UserFunction<'_>| matches!(own, UserFunction::Script(function) if function.is_certain);
    if let Some(own) = own.filter(|own| hides(own) || !is_bundled_class(class))
        && site.analysis.declared_schema(class).is_none()
    {
        crate::user_functions::describe(&mut markup, class, own);
    } else if let Some(function) = function(class) {
        markup.code("pig", &function.signatures.join("\n")).documentation(function.documentation);
        if let Some(example) = function.example {
            let define = function.example_define().map(|define| format!("{define}\n")).unwrap_or_default();
            markup.code("pig", &format!("{define}{}  -- {}", example.expression, example.result));
        }
    } else if let Some(storage) = storage(class) {
        markup.code("pig", &storage.signatures.join("\n")).documentation(storage.documentation);
    } else if let Some(schema) = site.analysis.declared_schema(class) {
        markup.code("pig", &abridged(format_args!("{class} -> {schema}"), DEFINITION_BYTES));
        markup.paragraph().words("The schema is declared in snout.toml.");
    } else {
        markup.paragraph().name(class).words(" does not come with Pig.");
        explain_hidden(
            &mut markup,
            &if is_storage { Unseen::Loader(class.into()) } else { Unseen::Function(class.into()) },
        );
    }
    markup
}

/// What a name is DEFINEd as, by the statement in hand or before it.
fn definition<'a>(site: &Site<'a>, name: &str) -> Option<&'a Definition> {
    let before = if site.placed?.call.is_some() { site.before } else { site.definitions_before() };
    site.analysis.definition_before(name, before.saturating_add(1))
}
