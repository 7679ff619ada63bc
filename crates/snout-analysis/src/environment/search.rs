//! Looks through the registered files for what a missing function or class was meant to be.

use snout_data::Name;
use snout_signatures::{ClassNames, Language};

use super::{Environment, Moment, split};
use crate::infer::Search;
use crate::wording::nearest;

/// How many classes of one package are compared with a misspelt name.
const SEARCHED_CLASSES: usize = 500;

impl Environment {
    /// What the registered files suggest about a name that none of them holds.
    pub(super) fn search(&self, name: &str, at: Moment) -> Option<Search> {
        self.search_late_imports(name, at)
            .or_else(|| self.search_scripts(name, at))
            .or_else(|| self.search_jars(name, at))
    }

    /// See the conformance case udf-java/import-list-by-set-comes-too-late.
    fn search_late_imports(&self, name: &str, at: Moment) -> Option<Search> {
        for package in self.properties.before("udf.import.list", at.statement)?.split(':') {
            let full_name = qualified(package.trim_end_matches('.'), name);
            if self.user_code.holds_class(&full_name, at.statement) {
                let outcome = "Pig reads `udf.import.list` at start-up, so its SET comes too late".to_owned();
                return Some(Search { outcome, meant: Some(full_name), is_late_import: true });
            }
        }
        None
    }

    fn search_scripts(&self, name: &str, at: Moment) -> Option<Search> {
        let (namespace, own) = split(name);
        let mut last_in_namespace = None;
        for registered in self.user_code.found_before(at.statement) {
            let Some(file) = registered.script() else { continue };
            let path = &registered.registration.path;
            // See the conformance case udf-jython/namespace-left-off-the-call.
            if namespace.is_empty() && file.functions.contains_key(own) {
                let outcome = format!("`{path}` is registered under a namespace");
                let meant = Some(qualified(registered.namespace(), own));
                return Some(Search { outcome, meant, is_late_import: false });
            }
            if registered.namespace() == namespace {
                last_in_namespace = Some((path, file));
            }
        }
        let (path, file) = last_in_namespace?;
        let meant = nearest(own, file.functions.keys().map(Name::as_str)).map(|meant| qualified(namespace, meant));
        let rule = if file.language == Language::StreamingPython { " with an `@outputSchema`" } else { "" };
        Some(Search { outcome: format!("`{path}` has no function `{own}`{rule}"), meant, is_late_import: false })
    }

    /// Looks in the first jar that has the name's package or, for a name without a package, a class of that name.
    fn search_jars(&self, name: &str, at: Moment) -> Option<Search> {
        let (package, own) = split(name);
        for jar in self.user_code.registered_jars(at.statement) {
            let Some(classes) = jar.classes() else { continue };
            let meant = if package.is_empty() {
                let Some(namesake) = classes.namesake(own) else { continue };
                Some(Name::from(namesake))
            } else if classes.members(package).next().is_some() {
                likely_class(classes, package, own)
            } else {
                continue;
            };
            let outcome = format!("`{}` has no class `{name}`", jar.path.file_name().unwrap_or_default().display());
            return Some(Search { outcome, meant, is_late_import: false });
        }
        None
    }
}

/// A class of the same name in another package, or else one with a similar name in this package.
fn likely_class(classes: &ClassNames, package: &str, own: &str) -> Option<Name> {
    if let Some(namesake) = classes.namesake(own) {
        return Some(namesake.into());
    }
    let neighbours = classes.members(package).take(SEARCHED_CLASSES).map(|member| member.name());
    Some(qualified(package, nearest(own, neighbours)?))
}

fn qualified(parent: &str, own: &str) -> Name {
    [parent, own].join(".").trim_start_matches('.').into()
}
