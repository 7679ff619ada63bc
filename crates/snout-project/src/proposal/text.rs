//! Writes a proposal as a commented `snout.toml`.

use std::collections::BTreeSet;

use toml_writer::{ToTomlKey, ToTomlValue};

use super::Proposal;

const WIDTH: usize = 100;

impl Proposal {
    pub fn to_toml(&self) -> String {
        let mut text = "# Settings for snout. Relative paths start in this file's folder.\n".to_owned();
        let comment = if self.release.is_some() { "" } else { "# " };
        let release = self.release.unwrap_or_default();
        text += &format!("\n# The release of Pig that the scripts run on.\n{comment}pig-version = \"{release}\"\n");
        let about =
            "The Oozie jobs and shell scripts that start Pig, or their folders. snout reads them and runs none.";
        text += &section(about, "launchers", &self.launchers, "bin/nightly.sh");
        text += &section("Jars whose classes the scripts use.", "class-path", &self.class_path, "lib/udfs.jar");
        text += &section("Folders that IMPORT searches.", "import-paths", &self.import_paths, "macros");
        text +=
            "\n# Values for parameters. They win over the launchers' values, and fill in what those leave unknown.\n";
        text += "[params]\n# DAY = \"2024-03-01\"\n";
        if !self.mappings.is_empty() {
            text +=
                "\n# The project's own copies of files that scripts name by their path on the cluster.\n[mappings]\n";
            for (remote, local) in &self.mappings {
                text += &format!("{} = {}\n", quoted_key(remote), local.to_toml_value());
            }
        }
        for (folder, scripts) in &self.own_import_paths {
            text += "\n# Other scripts import different files of the same names.\n[[override]]\n";
            text += &list("scripts", &scripts.iter().map(|script| globset::escape(script)).collect());
            text += &format!("import-paths = [{}]\n", folder.to_toml_value());
        }
        text
    }
}

fn quoted_key(key: &str) -> String {
    toml_writer::TomlKeyBuilder::new(key).as_basic().to_toml_key()
}

/// A key with nothing to list is shown as a comment, with an example.
fn section(about: &str, key: &str, paths: &BTreeSet<String>, example: &str) -> String {
    let entry = if paths.is_empty() { format!("# {key} = [\"{example}\"]\n") } else { list(key, paths) };
    format!("\n# {about}\n{entry}")
}

fn list(key: &str, paths: &BTreeSet<String>) -> String {
    let values: Vec<String> = paths.iter().map(ToTomlValue::to_toml_value).collect();
    let line = format!("{key} = [{}]\n", values.join(", "));
    if line.len() <= WIDTH { line } else { format!("{key} = [\n    {},\n]\n", values.join(",\n    ")) }
}
