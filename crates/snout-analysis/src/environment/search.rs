//! Looks through the registered files, the class path and the imported packages for what a missing function or class was meant to be.

use snout_data::Name;
use snout_functions::storage::storages;
use snout_functions::{functions, is_in_piggybank};
use snout_signatures::{ClassNames, Language, Member};

use super::{Environment, Moment, split};
use crate::Jar;
use crate::infer::Search;
use crate::wording::nearest;

/// How many classes of one package are compared with a misspelt name.
const SEARCHED_CLASSES: usize = 500;

/// Shorter names that differ in one letter, such as `ABS` and `AES`, are often both meant.
const SHORTEST_TYPO: usize = 4;

impl Environment {
    /// What the registered files suggest about a name that none of them holds.
    pub(super) fn search(&self, name: &str, at: Moment) -> Option<Search> {
        self.search_late_imports(name, at)
            .or_else(|| self.search_scripts(name, at))
            .or_else(|| self.search_jars(name, at))
    }

    /// The same where `udf.import.list` is the only reason to think that the class may exist.
    pub(super) fn search_despite_imports(&self, name: &str, at: Moment) -> Option<Search> {
        if name.contains('.') {
            let search = self.search_scripts(name, at).or_else(|| self.search_jars(name, at));
            return search.or_else(|| self.search_for_typo(name, at));
        }
        let mut known: Vec<&str> = built_in_names().collect();
        for package in self.imported_packages(at) {
            let classes = self.classes_in(package, at);
            // Only the cluster has this package, and it may hold any name.
            if classes.is_empty() {
                return self.search_for_typo(name, at);
            }
            known.extend(classes);
        }
        if known.contains(&name) {
            return None;
        }
        Some(not_imported(name, nearest(name, known)))
    }

    /// Where unseen code may hold any class, only a name that is one letter away from a known one is suspect.
    pub(super) fn search_for_typo(&self, name: &str, at: Moment) -> Option<Search> {
        let (package, own) = split(name);
        let mut known = self.classes_in(package, at);
        for imported in self.imported_packages(at) {
            known.extend(self.classes_in(qualified(imported, package).trim_end_matches('.'), at));
        }
        if package.is_empty() && self.imported_packages(at).next().is_some() {
            known.extend(built_in_names());
        }
        if known.contains(&own) {
            return None;
        }
        let meant = nearest(own, known).filter(|meant| is_typo_of(own, meant))?;
        let outcome = format!("snout cannot find `{name}`, which looks like a misspelling");
        Some(Search { outcome, meant: Some(qualified(package, meant)), is_late_import: false })
    }

    fn imported_packages(&self, at: Moment) -> impl Iterator<Item = &str> {
        let packages = self.property("udf.import.list", at).unwrap_or_default().split(':');
        packages.map(|package| package.trim_end_matches('.')).filter(|package| !package.is_empty())
    }

    /// The simple names of a package's classes, from the jars and from what snout knows of Pig's own.
    fn classes_in(&self, package: &str, at: Moment) -> Vec<&str> {
        let mut names = Vec::new();
        for classes in self.user_code.jars(at.statement).filter_map(Jar::classes) {
            for member in classes.members(package).take(SEARCHED_CLASSES) {
                if let Member::Class(name) = member {
                    names.push(name);
                }
            }
        }
        if package == "org.apache.pig.builtin" || is_in_piggybank(package) {
            let bundled = functions().map(|function| function.class).chain(storages().map(|storage| storage.class));
            for (parent, name) in bundled.map(split) {
                if parent == package {
                    names.push(name);
                }
            }
        }
        names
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

    /// Looks in the jars that have the name's package or, for a name without a package, a class of that name.
    fn search_jars(&self, name: &str, at: Moment) -> Option<Search> {
        let (package, own) = split(name);
        let mut first_with_package = None;
        for jar in self.user_code.jars(at.statement) {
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
            let search = Search { outcome, meant, is_late_import: false };
            if search.meant.is_some() {
                return Some(search);
            }
            first_with_package.get_or_insert(search);
        }
        first_with_package
    }
}

/// The functions, loaders and storers that a script can name without a package.
fn built_in_names<'a>() -> impl Iterator<Item = &'a str> {
    let names = functions().map(|function| function.name()).chain(storages().map(|storage| storage.name()));
    names.filter(|name| !name.contains('.'))
}

fn not_imported(name: &str, meant: Option<&str>) -> Search {
    let outcome = format!("`{name}` is neither built in nor in a package of `udf.import.list`");
    Search { outcome, meant: meant.map(Name::from), is_late_import: false }
}

/// A number at the end marks another version of a class, as in `Parser2`.
fn is_typo_of(written: &str, known: &str) -> bool {
    let unnumbered = |name: &str| name.trim_end_matches(|last: char| last.is_ascii_digit()).to_owned();
    written.len() >= SHORTEST_TYPO
        && unnumbered(written) != unnumbered(known)
        && strsim::osa_distance(&written.to_ascii_lowercase(), &known.to_ascii_lowercase()) <= 1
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
