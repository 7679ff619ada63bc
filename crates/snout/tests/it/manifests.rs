//! The manifests agree with each other, with the sources and with the architecture page.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use serde_json::Value;

use crate::sandbox::{files_in, repository};

/// The words of the column "Must not know" that stand for a crate.
const KNOWLEDGE: [(&str, &str); 4] =
    [("analysis", "snout-analysis"), ("syntax", "snout-syntax"), ("salsa", "salsa"), ("lsp", "tower-lsp")];

fn text(path: impl AsRef<Path>) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

fn manifest(folder: impl AsRef<Path>) -> Value {
    toml::from_str(&text(folder.as_ref().join("Cargo.toml"))).unwrap()
}

/// The folders of the workspace's crates, by name.
fn members() -> BTreeMap<String, PathBuf> {
    let crates = fs::read_dir(repository().join("crates")).unwrap().map(|entry| entry.unwrap().path());
    let folders = crates.chain([repository().join("tree-sitter-pig")]);
    folders.map(|folder| (manifest(&folder)["package"]["name"].as_str().unwrap().to_owned(), folder)).collect()
}

/// The names in these tables of a manifest, for any platform.
fn dependencies(manifest: &Value, tables: &[&str]) -> BTreeSet<String> {
    let platforms = manifest["target"].as_object().into_iter().flat_map(|platforms| platforms.values());
    let tables = platforms.chain([manifest]).flat_map(|part| tables.iter().filter_map(|table| part[table].as_object()));
    tables.flat_map(|table| table.keys().cloned()).collect()
}

#[test]
fn every_package_has_one_version() {
    let version = env!("CARGO_PKG_VERSION");
    for (path, place) in [
        ("editors/vscode/package.json", "/version"),
        ("editors/vscode/package-lock.json", "/version"),
        ("editors/vscode/package-lock.json", "/packages//version"),
        ("tree-sitter-pig/package.json", "/version"),
        ("tree-sitter-pig/tree-sitter.json", "/metadata/version"),
    ] {
        assert_eq!(serde_json::from_str::<Value>(&text(path)).unwrap().pointer(place).unwrap(), version, "{path}");
    }
    for (name, folder) in members() {
        assert_eq!(manifest(folder)["package"]["version"]["workspace"], true, "{name}");
    }
    let wheel: Value = toml::from_str(&text("pyproject.toml")).unwrap();
    assert_eq!(wheel["project"]["dynamic"][0], "version", "the wheel takes Cargo's version");

    let (parser, part) = (text("tree-sitter-pig/src/parser.c"), Regex::new(r"(?-u)\.[a-z]+_version = (\d+),").unwrap());
    let parts: Vec<_> = part.captures_iter(&parser).map(|found| found.extract::<1>().1[0]).collect();
    assert_eq!(parts.join("."), version.split('-').next().unwrap(), "generate the parser again");
}

#[test]
fn the_grammars_packages_carry_the_licence() {
    assert_eq!(text("tree-sitter-pig/LICENSE"), text("LICENSE"));
}

#[test]
fn a_crate_uses_only_those_above_it_in_the_architecture_page() {
    let (page, members) = (text("docs/architecture.md"), members());
    let table = page.split("\n## Crates\n").nth(1).unwrap().split("\n## ").next().unwrap();
    // For each crate so far, all that it depends on, directly or through the others.
    let mut above = BTreeMap::<&str, BTreeSet<String>>::new();
    for row in table.lines().filter_map(|line| line.strip_prefix("| `")) {
        let name = row.split('`').next().unwrap();
        let folder = members.get(name).unwrap_or_else(|| panic!("the page lists {name}, which is no crate"));
        let mut known = dependencies(&manifest(folder), &["dependencies", "build-dependencies"]);
        for used in known.clone().iter().filter(|used| members.contains_key(*used)) {
            let through = above.get(used.as_str()).unwrap_or_else(|| panic!("{name} uses {used}, which is not above"));
            known.extend(through.iter().cloned());
        }
        let banned = row.rsplit('|').nth(1).unwrap().to_lowercase();
        for (word, other) in KNOWLEDGE {
            assert!(!(banned.contains(word) && known.contains(other)), "{name} must not know {other}");
        }
        above.insert(name, known);
    }
    let unlisted: Vec<_> = members.keys().filter(|name| !above.contains_key(name.as_str())).collect();
    assert!(unlisted.is_empty(), "add these to the table in docs/architecture.md: {unlisted:?}");
}

#[test]
fn every_dependency_is_used() {
    let mut shared = dependencies(&manifest("")["workspace"], &["dependencies"]);
    shared.retain(|dependency| manifest("fuzz")["dependencies"].get(dependency).is_none());
    let mut unused = Vec::new();
    for (name, folder) in members() {
        let sources = |parts: &[&str]| -> String {
            let parts = parts.iter().map(|part| folder.join(part)).filter(|part| part.is_dir());
            let files = parts.flat_map(|part| files_in(&part));
            files.filter(|file| file.extension().is_some_and(|ending| ending == "rs")).map(text).collect()
        };
        for (tables, code) in [
            (&["dependencies", "build-dependencies"][..], sources(&["src", "bindings"])),
            (&["dev-dependencies"], sources(&["src", "bindings", "tests", "benches"])),
        ] {
            for dependency in dependencies(&manifest(&folder), tables) {
                let path = Regex::new(&format!(r"(?-u)\b{}::", dependency.replace('-', "_"))).unwrap();
                unused.extend((!path.is_match(&code)).then(|| format!("{dependency} in {name}")));
                shared.remove(&dependency);
            }
        }
    }
    unused.extend(shared.iter().map(|dependency| format!("{dependency} in the workspace")));
    assert!(unused.is_empty(), "no source names these: {unused:?}");
}
